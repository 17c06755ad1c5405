package limit_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/orders/limit"
)

type clock struct{ elapsed time.Duration }

func (c *clock) now() time.Time { return time.Unix(1_000_000, 0).Add(c.elapsed) }

func use(l *limit.Limiter, key string, requests int) {
	for range requests {
		l.Allow(key)
	}
}

func TestAllow(t *testing.T) {
	for _, tc := range []struct {
		name   string
		before int
		after  time.Duration
		ok     bool
		wait   time.Duration
	}{
		{name: "allows the first request", ok: true},
		{name: "allows request 100", before: 99, ok: true},
		{name: "refuses request 101", before: 100, after: 20 * time.Second, wait: 40 * time.Second},
		{name: "refuses until the window ends", before: 100, after: time.Minute - time.Millisecond, wait: time.Millisecond},
		{name: "allows again once it has ended", before: 100, after: time.Minute, ok: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c := &clock{}
			l := limit.New(100, time.Minute, c.now)
			use(l, "a", tc.before)
			c.elapsed = tc.after
			if ok, wait := l.Allow("a"); ok != tc.ok || wait != tc.wait {
				t.Errorf("Allow() = %v, %v, want %v, %v", ok, wait, tc.ok, tc.wait)
			}
		})
	}
}

func TestEachKeyHasItsOwnWindow(t *testing.T) {
	c := &clock{}
	l := limit.New(100, time.Minute, c.now)
	use(l, "a", 100)
	c.elapsed = 30 * time.Second
	use(l, "b", 99)
	if ok, _ := l.Allow("b"); !ok {
		t.Error("one key's requests counted against another")
	}
	c.elapsed = time.Minute
	if _, wait := l.Allow("b"); wait != 30*time.Second {
		t.Errorf("wait = %v, want 30s", wait)
	}
	c.elapsed = 90 * time.Second
	if ok, _ := l.Allow("b"); !ok {
		t.Error("the second key's window did not end")
	}
}

func TestABurstGetsExactlyTheLimit(t *testing.T) {
	l := limit.New(100, time.Minute, (&clock{}).now)
	var allowed atomic.Int32
	var burst sync.WaitGroup
	for range 150 {
		burst.Go(func() {
			if ok, _ := l.Allow("a"); ok {
				allowed.Add(1)
			}
		})
	}
	burst.Wait()
	if got := allowed.Load(); got != 100 {
		t.Errorf("allowed = %d, want 100", got)
	}
}

func TestIdleKeysAreForgotten(t *testing.T) {
	c := &clock{}
	l := limit.New(100, time.Minute, c.now)
	l.Allow("a")
	c.elapsed = time.Minute
	l.Allow("b")
	if got := l.Keys(); got != 1 {
		t.Errorf("Keys() = %d, want 1", got)
	}
}
