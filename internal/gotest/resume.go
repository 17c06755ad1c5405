package gotest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/pawlspec/pawl/internal/event"
)

// Limits on starting a binary again after a crash.
const (
	maxCrashes  = 200
	maxTimeouts = 3
)

// Exec runs the binary's tests and gives each example to emit as it ends. After a
// crash it starts the binary again for the tests that are left. Whatever goes wrong
// in the tests is an example; the error is for what goes wrong in pawl.
func (b *Binary) Exec(ctx context.Context, o ExecOptions, emit func(event.Example)) error {
	_, err := b.exec(ctx, o, emit)
	return err
}

// exec is Exec. It also returns what the binary read, if it ran once and to its end.
func (b *Binary) exec(ctx context.Context, o ExecOptions, emit func(event.Example)) (inputs []input, err error) {
	if o.Timeout == 0 {
		o.Timeout, _ = time.ParseDuration(b.workspace.Project.Config.Go.Timeout) // checked with the config
	}
	if o.Scratch == "" {
		if o.Scratch, err = b.workspace.Project.Shared.Scratch(); err != nil {
			return nil, err
		}
		defer os.RemoveAll(o.Scratch) //nolint:errcheck // swept later if this fails
	}
	r := resumer{options: o, emit: emit, interrupted: map[string]bool{}}
	for starts := 1; ; starts++ {
		a, err := b.start(ctx, r.options, r.forward)
		again := err == nil && !a.stopped && r.conclude(a, starts)
		if a != nil {
			a.details.close()
			_ = a.output.Close()
		}
		switch {
		case err != nil:
			return nil, err
		case r.damaged:
			return nil, errDamaged
		case !again && starts == 1 && a.done:
			return append(a.inputs, input{"getenv", "GODEBUG"}), nil // the runtime reads it directly
		case !again:
			return nil, nil
		}
	}
}

// A resumer carries a run from one start of a binary to the next.
type resumer struct {
	options ExecOptions
	emit    func(event.Example)
	// interrupted holds the parents that were running at a crash, and so run again.
	interrupted map[string]bool
	// unplaced is a crash among parallel tests, until running them singly repeats it.
	unplaced *event.Example
	timeouts int
	damaged  bool
}

func (r *resumer) forward(e event.Example) {
	if !r.interrupted[e.Test] || e.State != event.Passing {
		r.emit(e)
	}
}

// conclude reports what an attempt left open, and whether to start the binary again.
func (r *resumer) conclude(a *attempt, starts int) bool {
	if !a.greeted && a.Kept && a.output.size() == 0 && !a.killed {
		r.damaged = true
		return false
	}
	suspects, certain := a.suspects()
	if len(suspects) == 0 {
		r.finish(a)
		return false
	}
	if !certain && r.unplaced == nil && !r.options.FailFast {
		crash := a.crash(nil)
		crash.Message = "one of several parallel tests ended the binary, and none does so alone: " + crash.Message
		r.unplaced, suspects = &crash, nil
		r.options.Args = append(slices.Clip(r.options.Args), "-test.parallel=1")
	}
	for _, n := range suspects {
		e := a.crash(n)
		a.close(n)
		a.details.refine(&e, a.place)
		a.report(e, true)
		r.unplaced = nil
	}
	if a.timedOut || a.killed {
		r.timeouts++
	}
	skip := slices.Concat(r.options.Select.Skip, a.root.ended)
	for _, n := range a.nodes {
		skip = append(skip, n.ended...)
		r.interrupted[n.name] = r.interrupted[n.name] || n.isParent
	}
	r.options.Select.Skip = skip
	if !a.stopped && (starts > maxCrashes || r.timeouts == maxTimeouts) {
		r.leftOut(a, fmt.Sprintf("pawl gave up on the package after it had ended early %d times", starts))
		return false
	}
	return !a.stopped && len(a.left()) > 0
}

// finish deals with a binary that ended while no test was running.
func (r *resumer) finish(a *attempt) {
	if r.unplaced != nil {
		a.report(*r.unplaced, true)
	}
	switch {
	case a.root.childFailed && a.root.isHost && a.exit == "exit status 1": // TestMain passes on its suite's result
		r.leftOut(a, "TestMain ended the binary before it ran")
	case !a.done && (a.exit != "" || !a.planned):
		e := a.crash(nil)
		if e.Count = len(a.left()); !a.planned {
			e.Count = len(a.Package.Tests())
		}
		a.report(e, true)
	case !a.done:
		r.leftOut(a, "TestMain ended the binary before it ran")
	case a.exit != "" && !a.failed:
		a.report(a.crash(nil), true)
	case !hasFlag(a.Package.Module.Flags.Test, "-test.failfast") || !a.failed:
		r.leftOut(a, "the test binary ended without running it")
	}
}

func (r *resumer) leftOut(a *attempt, why string) {
	left := a.left()
	if len(left) == 0 {
		return
	}
	e := a.notRun(left[0], why)
	if len(left) > 1 {
		e.Count = len(left)
	}
	e.Output = event.Cut(a.output.read(a.lastEnd, a.output.size(), 4*event.MaxText))
	r.emit(e)
}

// left returns the planned top-level tests that have not ended.
func (a *attempt) left() []string {
	ended := map[string]bool{}
	for _, name := range a.root.ended {
		ended[name] = true
	}
	return slices.DeleteFunc(slices.Clone(a.plan), func(name string) bool { return ended[name] })
}
