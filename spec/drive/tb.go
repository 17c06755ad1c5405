package drive

import (
	"context"
	"fmt"
	"runtime"
	"strings"
)

// stop is the panic that ends a piece early. Unlike runtime.Goexit it needs no
// goroutine for each step, and the failure is on record before anyone can recover it.
type stop struct{ example *Example }

func (stop) Error() string { return "the example was stopped by FailNow, SkipNow or Pending" }

func (e *Example) stop() {
	if insideTry() {
		panic(stop{e})
	}
	runtime.Goexit()
}

func (e *Example) recovered(value any) {
	switch s, stopped := value.(stop); {
	case value == nil && !panicking(): // runtime.Goexit is under way
	case stopped && s.example == e:
	case stopped && Of(e.TB) == s.example:
		panic(value)
	case stopped:
		e.Record(Failure{Message: "stopped through the t of another example or group: use the t that this function is given"})
	default:
		f := e.locate(true)
		f.Message = fmt.Sprintf("panic: %v", value)
		e.record(Panicked, f)
	}
}

// Record adds a failure without stopping. Unless f has a place, it gets the caller's.
func (e *Example) Record(f Failure) {
	if f.At == "" {
		here := e.locate(false)
		f.At, f.Spec = here.At, here.Spec
	}
	if f.Stack != "" {
		e.record(Panicked, f)
		return
	}
	e.record(Failed, f)
}

func (e *Example) record(state State, f Failure) {
	var live bool
	e.with(func(r *rare) {
		r.outcome.Add(Outcome{State: state, Failures: []Failure{f}})
		e.failed, live = true, e.live
	})
	if live {
		f.report(e.TB)
	}
}

// Pending stops the example as not yet written.
func (e *Example) Pending(reason string) { e.leave(Pending, reason) }

func (e *Example) leave(state State, reason string) {
	e.with(func(r *rare) {
		r.outcome.Add(Outcome{State: state, Reason: reason})
		r.skipped = true
	})
	e.stop()
}

func line(args []any) string { return strings.TrimSuffix(fmt.Sprintln(args...), "\n") }

// Fail implements testing.TB.
func (e *Example) Fail() { e.Record(Failure{Message: "failed"}) }

// FailNow implements testing.TB.
func (e *Example) FailNow() {
	var explained bool
	e.with(func(r *rare) { explained = len(r.outcome.Failures) > 0 })
	if !explained {
		e.Fail()
	}
	e.stop()
}

// Failed implements testing.TB.
func (e *Example) Failed() bool { return e.Recorded() || e.TB.Failed() }

// Error implements testing.TB.
func (e *Example) Error(args ...any) { e.Record(Failure{Message: line(args)}) }

// Errorf implements testing.TB.
func (e *Example) Errorf(format string, args ...any) {
	e.Record(Failure{Message: fmt.Sprintf(format, args...)})
}

// Fatal implements testing.TB.
func (e *Example) Fatal(args ...any) {
	e.Error(args...)
	e.stop()
}

// Fatalf implements testing.TB.
func (e *Example) Fatalf(format string, args ...any) {
	e.Errorf(format, args...)
	e.stop()
}

// Log implements testing.TB.
func (e *Example) Log(args ...any) { Print(e.TB, e.Caller(), line(args)) }

// Logf implements testing.TB.
func (e *Example) Logf(format string, args ...any) {
	Print(e.TB, e.Caller(), fmt.Sprintf(format, args...))
}

// Skip implements testing.TB.
func (e *Example) Skip(args ...any) { e.leave(Skipped, line(args)) }

// Skipf implements testing.TB.
func (e *Example) Skipf(format string, args ...any) { e.leave(Skipped, fmt.Sprintf(format, args...)) }

// SkipNow implements testing.TB.
func (e *Example) SkipNow() { e.leave(Skipped, "") }

// Skipped implements testing.TB.
func (e *Example) Skipped() (skipped bool) {
	e.with(func(r *rare) { skipped = r.skipped })
	return skipped
}

// Helper implements testing.TB.
func (e *Example) Helper() {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	e.touched.Store(true)
	e.with(func(r *rare) {
		if r.helpers == nil {
			r.helpers = map[uintptr]struct{}{}
		}
		r.helpers[pc[0]] = struct{}{}
	})
}

// Cleanup implements testing.TB.
func (e *Example) Cleanup(f func()) {
	e.with(func(r *rare) { r.cleanups = append(r.cleanups, f) })
}

// Context implements testing.TB. Close cancels it before the clean-ups run.
func (e *Example) Context() (ctx context.Context) {
	e.with(func(r *rare) {
		if r.ctx == nil {
			r.ctx, r.cancel = context.WithCancel(context.Background())
		}
		ctx = r.ctx
	})
	return ctx
}

// IsStop reports whether a recovered value is an example being stopped, which must go on its way.
func IsStop(recovered any) bool {
	_, is := recovered.(stop)
	return is
}
