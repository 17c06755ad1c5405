// Package drive runs pieces of an example and says how each one ended. It is
// what spec, story and double are built on, and is not meant for use in tests.
//
// A runner makes an Example for each attempt, and hands users a spec.T around it:
//
//	ex := drive.Hold(t)
//	st := &spec.T{TB: ex}
//	step := ex.Run(func() { body(st) }) // as often as there are steps
//	doubles := ex.Verify()
//	attached := ex.Attachments() // before clean-up
//	cleanup := ex.Close()
//	step.Report(t) // only this fails t, so a runner can retry instead
//
// A step that calls FailNow on a real *testing.T ends the goroutine, and Run
// does not return. Defer Close, which may be called twice.
package drive

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
)

// An Example is a testing.TB that records failures, skips and clean-ups for its
// runner. What it does not record (Name, TempDir, Setenv) goes to the real test.
type Example struct {
	testing.TB

	checks  atomic.Int32
	touched atomic.Bool
	// eventful is set when Run has more to collect than the two fields above.
	eventful atomic.Bool

	mu     sync.Mutex
	live   bool // failures reach TB as they happen
	failed bool
	rare   *rare
}

// rare is what most examples never need.
type rare struct {
	outcome     Outcome // since the last Run
	skipped     bool
	helpers     map[uintptr]struct{}
	cleanups    []func()
	verifiers   []func()
	attachments []attachment
	ctx         context.Context
	cancel      context.CancelFunc
}

// Hold returns an Example that keeps its failures from tb until they are given
// to Outcome.Report. After Close, late failures go straight to tb.
func Hold(tb testing.TB) *Example { return &Example{TB: tb} }

// Start makes e an Example that prints each failure and fails tb at once, so
// that a later crash or timeout loses nothing.
func (e *Example) Start(tb testing.TB) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.TB == nil {
		e.TB = tb
	}
	e.live = true
}

// Of returns the Example behind a spec.T, or nil for a plain test.
func Of(tb testing.TB) *Example {
	for {
		switch t := tb.(type) {
		case *Example:
			return t
		case interface{ Unwrap() testing.TB }:
			tb = t.Unwrap()
		default:
			return nil
		}
	}
}

// with calls f with the lock held.
func (e *Example) with(f func(r *rare)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.rare == nil {
		e.rare = new(rare)
	}
	e.eventful.Store(true)
	f(e.rare)
}

// Run calls f on the caller's goroutine and returns all that has happened to e
// since the last outcome. FailNow, SkipNow, Pending and panics end f, not the caller.
func (e *Example) Run(f func()) Outcome {
	e.Try(f)
	return e.Outcome()
}

// Try is Run that leaves the outcome to be collected later. It reports whether
// f ran to its end.
//
//go:noinline
func (e *Example) Try(f func()) (finished bool) {
	defer func() {
		if !finished {
			e.recovered(recover())
		}
	}()
	f()
	return true
}

// Outcome returns all that has happened to e since the last outcome.
func (e *Example) Outcome() (o Outcome) {
	if e.eventful.Load() {
		e.with(func(r *rare) { o, r.outcome = r.outcome, Outcome{} })
	}
	o.Checks, o.Touched = int(e.checks.Swap(0)), e.touched.Swap(false)
	return o
}

// Checked counts one expectation, whether or not it held.
func (e *Example) Checked() { e.checks.Add(1) }

// OnVerify adds a check for the end of the example, such as a double's.
func (e *Example) OnVerify(check func()) {
	e.with(func(r *rare) { r.verifiers = append(r.verifiers, check) })
}

// Verify runs the checks given to OnVerify. A runner leaves it out when an
// earlier failure or a skip makes missed calls beside the point.
func (e *Example) Verify() Outcome {
	if e.eventful.Load() {
		e.verify()
	}
	return e.Outcome()
}

func (e *Example) verify() {
	var checks []func()
	e.with(func(r *rare) { checks, r.verifiers = r.verifiers, nil })
	for _, check := range checks {
		e.Try(check)
	}
}

// Recorded reports whether e itself has had a failure.
func (e *Example) Recorded() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.failed
}

// Close cancels the example's context and runs its clean-ups, last first, each
// whatever became of the others.
func (e *Example) Close() Outcome {
	if e.eventful.Load() {
		var cancel context.CancelFunc
		e.with(func(r *rare) { cancel = r.cancel })
		if cancel != nil {
			cancel()
		}
		e.cleanUp()
		if !e.Recorded() && !e.Skipped() {
			e.verify() // what was expected after Verify
		}
	}
	e.mu.Lock()
	e.live = true
	e.mu.Unlock()
	return e.Outcome()
}

func (e *Example) cleanUp() {
	var last func()
	e.with(func(r *rare) {
		if n := len(r.cleanups); n > 0 {
			last, r.cleanups = r.cleanups[n-1], r.cleanups[:n-1]
		}
	})
	if last != nil {
		defer e.cleanUp() // also when last ends the goroutine
		e.Try(last)
	}
}
