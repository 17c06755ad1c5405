package drive_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/spec/drive"
)

func nextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file, line+1)
}

func helper(t testing.TB) {
	t.Helper()
	t.Errorf("from a %s", "helper")
}

func TestAStepEndsWithoutFailingTheTest(t *testing.T) {
	var at string
	for _, c := range []struct {
		state   drive.State
		message string
		step    func(t *spec.T)
	}{
		{drive.Passed, "", func(t *spec.T) { spec.Expect(t, 1).ToEqual(1) }},
		{drive.Skipped, "no database", func(t *spec.T) { t.Skip("no database") }},
		{drive.Pending, "later", func(t *spec.T) { t.Pending("later") }},
		{drive.Failed, "expected 1 to equal 2", func(t *spec.T) {
			at = nextLine()
			spec.Expect(t, 1).ToEqual(2)
			t.Error("unreachable")
		}},
		{drive.Failed, "from a helper", func(t *spec.T) {
			at = nextLine()
			helper(t)
			t.Skip("a skip does not hide it")
		}},
		{drive.Failed, "swallowed", func(t *spec.T) {
			defer func() { _ = recover() }()
			at = nextLine()
			t.Fatal("swallowed")
		}},
		{drive.Failed, "elsewhere", func(t *spec.T) {
			done := make(chan struct{})
			go func(fatal func(...any)) {
				defer close(done)
				at = nextLine()
				fatal("elsewhere")
			}(t.Fatal)
			<-done
		}},
		{drive.Panicked, "panic: strings: negative Repeat count", func(t *spec.T) {
			at = nextLine()
			t.Log(strings.Repeat("x", -len(at)))
		}},
	} {
		ex := drive.Hold(t)
		got := ex.Run(func() { c.step(&spec.T{TB: ex}) })
		if got.State != c.state || got.Message() != c.message {
			t.Errorf("got %+v, want state %d and %q", got, c.state, c.message)
		}
		if c.state >= drive.Failed && got.Failures[0].At != at {
			t.Errorf("%q is at %s, want %s", c.message, got.Failures[0].At, at)
		}
		if next := ex.Run(func() {}); next.State != drive.Passed || next.Checks != 0 {
			t.Errorf("the step after %q inherited %+v", c.message, next)
		}
	}
}

func TestCleanUpsRunLastFirstWhateverFails(t *testing.T) {
	ex := drive.Hold(t)
	var order []int
	ctx := ex.Context()
	ex.Cleanup(func() { order = append(order, 1) })
	ex.Cleanup(func() { order = append(order, 2); panic("boom") })
	ex.Cleanup(func() { <-ctx.Done(); order = append(order, 3); ex.FailNow() })
	if got := ex.Close(); got.State != drive.Panicked || !slices.Equal(order, []int{3, 2, 1}) {
		t.Errorf("got %+v after clean-ups %v", got, order)
	}
}

func TestOnlyAFunctionThatCannotFailIsInert(outer *testing.T) {
	var sources drive.Sources
	check := outer.Errorf
	n := 0
	for i, fn := range []func(*spec.T){
		func(*spec.T) {},
		func(*spec.T) {
			n++
		},
		func(t *spec.T) { t.Log(n) },
		func(t *spec.T) { spec.Expect(t, n) },
	} {
		if !sources.Inert(fn) {
			outer.Errorf("function %d is not inert", i)
		}
	}
	for i, fn := range []func(*spec.T){
		func(t *spec.T) {
			if n > 0 {
				t.Error("n")
			}
		},
		func(t *spec.T) { helper(t) },
		func(*spec.T) { helper(outer) },
		func(*spec.T) { check("n") },
		func(t *spec.T) { t.Cleanup(func() { t.Fail() }) },
		func(*spec.T) { panic(n) },
	} {
		if sources.Inert(fn) {
			outer.Errorf("function %d is inert", i)
		}
	}
}
