// Package limit counts each key's requests in fixed windows of time.
package limit

import (
	"maps"
	"sync"
	"time"
)

// A Limiter allows each key a number of requests in a window, which opens with
// the key's first request. It is safe for concurrent use.
type Limiter struct {
	requests int
	length   time.Duration
	now      func() time.Time

	mu        sync.Mutex
	windows   map[string]window
	nextSweep time.Time
}

type window struct {
	ends time.Time
	used int
}

// New returns a Limiter that reads the time from now.
func New(requests int, length time.Duration, now func() time.Time) *Limiter {
	return &Limiter{requests: requests, length: length, now: now, windows: map[string]window{}}
}

// Allow counts one request. When it refuses, wait is the time until the key's window ends.
func (l *Limiter) Allow(key string) (ok bool, wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	l.sweep(now)
	w := l.windows[key]
	if !now.Before(w.ends) {
		w = window{ends: now.Add(l.length)}
	}
	if w.used >= l.requests {
		return false, w.ends.Sub(now)
	}
	w.used++
	l.windows[key] = w
	return true, 0
}

// Keys is the number of keys that the limiter remembers.
func (l *Limiter) Keys() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.windows)
}

// sweep forgets ended windows, or keys that never return would fill the memory.
func (l *Limiter) sweep(now time.Time) {
	if now.Before(l.nextSweep) {
		return
	}
	maps.DeleteFunc(l.windows, func(_ string, w window) bool { return !now.Before(w.ends) })
	l.nextSweep = now.Add(l.length)
}
