package spec

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
)

// A Suite is a group of examples about a subject of type S.
type Suite[S any] struct {
	t    *testing.T
	plan *plan[S]
	// started is set once the group has an example, and busy while one of them or a Context runs.
	started, busy atomic.Bool
}

// A plan is what a group's examples go through. A change makes a new one, since
// parallel examples read theirs later.
type plan[S any] struct {
	*shared
	subject            func(*T) S
	once               []func() drive.Outcome
	before, after      []func(*T, S)
	parallel, synctest bool
}

// shared is what all the groups under one Describe have in common.
type shared struct {
	details *detail.Writer
	sources drive.Sources
	doubles []int // the subject's fields that hold doubles
}

// Describe starts a group. It calls subject afresh for each example, and then
// creates any nil field of the subject whose type is a generated double.
func Describe[S any](t *testing.T, subject func(t *T) S) *Suite[S] {
	t.Helper()
	if subject == nil {
		t.Fatal("spec.Describe needs a function that makes the subject; spec.New[YourType] is one")
	}
	details, err := detail.Open()
	if err != nil {
		t.Fatal(err)
	}
	if details != nil {
		t.Cleanup(func() { _ = details.Close() })
	}
	all := &shared{details: details, doubles: drive.DoubleFields(reflect.TypeFor[S]())}
	return &Suite[S]{t: t, plan: &plan[S]{shared: all, subject: subject}}
}

// New returns a zero S whose fields of generated double types are created.
// Use it as the subject function, or inside one that hands the doubles on.
func New[S any](t *T) *S {
	subject := new(S)
	drive.MakeDoubles(t, subject, drive.DoubleFields(reflect.TypeOf(subject)))
	return subject
}

// It runs an example at once, as a subtest.
func (s *Suite[S]) It(name string, body func(t *T, subject S)) {
	s.run(name, caller(), body, body)
}

// Pending declares an example that is not written yet. `go test` skips it; `pawl run` asks for it.
func (s *Suite[S]) Pending(name string) { s.run(name, caller(), nil, nil) }

// Context runs a nested group, which inherits this one's hooks and settings.
func (s *Suite[S]) Context(name string, group func(s *Suite[S])) {
	at := caller()
	if !s.enter(at) {
		return
	}
	defer s.busy.Store(false)
	s.t.Run(name, func(t *testing.T) {
		inner := &Suite[S]{t: t, plan: s.plan}
		group(inner)
		if !inner.started.Load() {
			s.plan.conclude(t, at, drive.Outcome{}, &detail.Record{State: risky, Message: "this group has no examples"})
		}
	})
}

// Before adds a hook for each example. Outer groups' hooks run first.
func (s *Suite[S]) Before(hook func(t *T, subject S)) {
	p := s.change("Before", caller())
	p.before = append(slices.Clip(p.before), hook)
}

// After adds a hook that runs after each example, whatever failed. The last one added runs first.
func (s *Suite[S]) After(hook func(t *T, subject S)) {
	p := s.change("After", caller())
	p.after = append(slices.Clip(p.after), hook)
}

// BeforeAll adds set-up that runs once, ahead of the group's first selected
// example. What it gives to t.Cleanup runs when the group ends.
func (s *Suite[S]) BeforeAll(hook func(t *T)) {
	p := s.change("BeforeAll", caller())
	ex := drive.Hold(s.t)
	s.t.Cleanup(func() { ex.Close() })
	p.once = append(slices.Clip(p.once), sync.OnceValue(func() drive.Outcome {
		defer ex.Start(s.t)
		return ex.Run(func() { hook(&T{ex}) })
	}))
}

// Parallel lets the examples of this group, and of each group in it, run side by side.
func (s *Suite[S]) Parallel() { s.change("Parallel", caller()).parallel = true }

// Synctest runs each example, with its subject and hooks, in its own testing/synctest
// bubble, where time is fake. It needs Go 1.25, and `go 1.23` or later in go.mod.
func (s *Suite[S]) Synctest() { s.change("Synctest", caller()).synctest = true }

// Rows are examples that share a body.
type Rows[S, R any] struct {
	suite *Suite[S]
	body  func(*T, S, R)
	used  atomic.Bool
}

// Table gives a body to the examples that Row then runs.
func Table[S, R any](s *Suite[S], body func(t *T, subject S, row R)) *Rows[S, R] {
	at, rows := caller(), &Rows[S, R]{suite: s, body: body}
	s.t.Cleanup(func() {
		if !rows.used.Load() && !s.t.Skipped() {
			s.misuse(at, "this table has no rows: call Row on it")
		}
	})
	return rows
}

// Row runs the table's body as one example.
func (r *Rows[S, R]) Row(name string, row R) {
	r.used.Store(true)
	r.suite.run(name, caller(), func(t *T, subject S) { r.body(t, subject, row) }, r.body)
}

// A site is where the user called the library. It is resolved only when someone asks.
type site uintptr

func caller() site {
	var pc [1]uintptr
	runtime.Callers(3, pc[:])
	return site(pc[0])
}

func (s site) String() string { return drive.Place(drive.Frame(uintptr(s))) }

func (s *Suite[S]) enter(at site) bool {
	if !s.busy.CompareAndSwap(false, true) {
		s.misuse(at, "this is declared on a group from inside one of its examples or Contexts: use the group that Context passes in")
		return false
	}
	s.started.Store(true)
	return true
}

func (s *Suite[S]) change(method string, at site) *plan[S] {
	changed := *s.plan
	switch {
	case s.busy.Load():
		s.misuse(at, method+" is called on a group from inside one of its examples or Contexts: use the group that Context passes in")
		return &changed
	case s.started.Load():
		s.misuse(at, method+" comes after an example of its group, which has run without it: move it above the first It or Context")
	}
	s.plan = &changed
	return s.plan
}

func (s *Suite[S]) misuse(at site, message string) {
	place := at.String()
	drive.Print(s.t, place, message)
	s.t.Fail()
	s.plan.write(s.t, &detail.Record{State: errored, Cause: "setup", Message: message, Spec: place})
}
