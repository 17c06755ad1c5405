package stub

import (
	"slices"
	"sort"
	"sync"
	"time"
)

// A Clock tells a time that moves only when the test moves it. The zero value
// stands at the start of the year 2000, UTC. It is safe for concurrent use.
type Clock struct {
	moving sync.Mutex // held while timers fire, which may use the clock
	mu     sync.Mutex
	now    *time.Time
	timers []*timer // earliest first
}

type timer struct {
	at   time.Time
	fire func()
}

// NewClock returns a clock that stands at the given time.
func NewClock(start time.Time) *Clock { return &Clock{now: &start} }

// Now stands in for time.Now.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.read()
}

func (c *Clock) read() time.Time {
	if c.now == nil {
		return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return *c.now
}

// Since stands in for time.Since.
func (c *Clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// Advance moves the clock on by d, as Set does.
func (c *Clock) Advance(d time.Duration) {
	c.moving.Lock()
	defer c.moving.Unlock()
	c.move(c.Now().Add(d))
}

// Set moves the clock, forward or back. Timers that fall due fire before it
// returns, earliest first, each with the clock at its own time.
func (c *Clock) Set(t time.Time) {
	c.moving.Lock()
	defer c.moving.Unlock()
	c.move(t)
}

func (c *Clock) move(to time.Time) {
	for {
		c.mu.Lock()
		if len(c.timers) == 0 || c.timers[0].at.After(to) {
			c.now = &to
			c.mu.Unlock()
			return
		}
		due := c.timers[0]
		c.now, c.timers = &due.at, c.timers[1:]
		c.mu.Unlock()
		due.fire()
	}
}

// AfterFunc calls f once the clock has moved on by d, on the goroutine that
// moves it; f must not move or wait for the clock itself. With no time to
// wait, f gets a goroutine of its own. stop reports whether it prevented the call.
func (c *Clock) AfterFunc(d time.Duration, f func()) (stop func() bool) {
	if d <= 0 {
		go f()
		return func() bool { return false }
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &timer{c.read().Add(d), f}
	c.timers = slices.Insert(c.timers, sort.Search(len(c.timers), func(i int) bool { return c.timers[i].at.After(t.at) }), t)
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		i := slices.Index(c.timers, t)
		if i >= 0 {
			c.timers = slices.Delete(c.timers, i, i+1)
		}
		return i >= 0
	}
}

// After stands in for time.After.
func (c *Clock) After(d time.Duration) <-chan time.Time {
	due := make(chan time.Time, 1)
	c.AfterFunc(d, func() { due <- c.Now() })
	return due
}

// Sleep stands in for time.Sleep.
func (c *Clock) Sleep(d time.Duration) { <-c.After(d) }

// Waiting is the number of timers and sleepers that are not yet due. To be sure
// that another goroutine is asleep before Advance, poll it with spec.Eventually.
func (c *Clock) Waiting() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.timers)
}
