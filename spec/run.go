package spec

import (
	"strings"
	"testing"

	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
)

// The states that a record can give beyond what the testing package knows.
const (
	errored = "error"
	pending = "pending"
	risky   = "risky"
)

// An example is one run of a body, from its subject to its clean-up.
type example[S any] struct {
	*plan[S]
	at      site
	body    func(*T, S)
	written any // the body as the user wrote it

	t        T
	ex       drive.Example
	outcome  drive.Outcome
	inSetUp  bool // the body was never reached
	attached []detail.Attachment
}

func (s *Suite[S]) run(name string, at site, body func(*T, S), written any) {
	if !s.enter(at) {
		return
	}
	defer s.busy.Store(false)
	x := &example[S]{plan: s.plan, at: at, body: body, written: written}
	s.t.Run(name, x.run)
}

func (x *example[S]) run(t *testing.T) {
	if x.parallel {
		t.Parallel()
	}
	defer x.report(t)
	switch {
	case x.body == nil:
		x.outcome.State = drive.Pending
	case len(x.once) > 0 && !x.groupIsReady(t):
	case x.synctest:
		x.bubble(t)
	default:
		x.play(t)
	}
}

func (x *example[S]) groupIsReady(t *testing.T) bool {
	for _, once := range x.once {
		if x.outcome.Add(once()); x.outcome.State != drive.Passed {
			x.inSetUp = true
			x.outcome.Report(t)
			return false
		}
	}
	return true
}

// bubble plays the example under synctest, which panics when its goroutines deadlock.
func (x *example[S]) bubble(t *testing.T) {
	outer := drive.Hold(t)
	deadlock := outer.Run(func() { inBubble(t, x.play) })
	for i := range deadlock.Failures {
		deadlock.Failures[i].At = x.at.String()
	}
	deadlock.Report(t)
	x.outcome.Add(deadlock)
}

func (x *example[S]) play(t *testing.T) {
	x.ex.Start(t)
	x.t.TB = &x.ex
	var subject S
	var made bool
	defer func() { x.finish(subject, made) }() // also after FailNow on a real *testing.T
	x.inSetUp = true
	x.ex.Try(func() {
		subject = x.subject(&x.t)
		if len(x.doubles) > 0 {
			drive.MakeDoubles(&x.t, subject, x.doubles)
		}
		made = true
		for _, hook := range x.before {
			hook(&x.t, subject)
		}
		if !x.ex.Recorded() {
			x.inSetUp = false
			x.body(&x.t, subject)
		}
	})
}

func (x *example[S]) finish(subject S, made bool) {
	defer func() {
		x.outcome.Add(x.ex.Close())
		x.readAttachments()
	}()
	x.readAttachments()
	for i := len(x.after) - 1; i >= 0 && made; i-- {
		x.ex.Try(func() { x.after[i](&x.t, subject) })
	}
	if x.outcome.Add(x.ex.Outcome()); x.outcome.State == drive.Passed {
		x.outcome.Add(x.ex.Verify())
	}
	x.readAttachments()
}

func (x *example[S]) readAttachments() {
	if x.ex.HasAttachments() && x.ex.Failed() {
		x.attached = append(x.attached, x.ex.Attachments()...)
	}
}

func (x *example[S]) report(t *testing.T) {
	o := &x.outcome
	if o.State == drive.Passed && o.Checks > 0 && x.details == nil && x.attached == nil {
		return
	}
	x.explain(t)
}

func (x *example[S]) explain(t *testing.T) {
	o := x.outcome
	r := &detail.Record{Attachments: x.attached, Message: o.Message()}
	switch {
	case o.State == drive.Panicked:
		r.State, r.Cause = errored, "panic"
	case o.State == drive.Failed && x.inSetUp:
		r.State, r.Cause = errored, "setup"
	case o.State == drive.Pending:
		r.State = pending
	case o.State == drive.Passed && o.Checks == 0 && !o.Touched && !t.Failed() && !t.Skipped() && x.cannotFail():
		r.State, r.Message = risky, "this example checks nothing, so it cannot fail"
	}
	x.conclude(t, x.at, o, r)
}

// cannotFail reports whether nothing that was given the example's t could use it to fail.
func (x *example[S]) cannotFail() bool {
	funcs := []any{x.written}
	if !drive.InLibrary(x.subject) {
		funcs = append(funcs, x.subject)
	}
	for _, hook := range x.before {
		funcs = append(funcs, hook)
	}
	for _, hook := range x.after {
		funcs = append(funcs, hook)
	}
	for _, fn := range funcs {
		if !x.sources.Inert(fn) {
			return false
		}
	}
	return len(x.once) == 0
}

// conclude tells the reader of `go test`, and pawl, what testing would not.
func (s *shared) conclude(t *testing.T, at site, o drive.Outcome, r *detail.Record) {
	r.Kind, r.Declared = "spec", at.String()
	if len(o.Failures) > 0 {
		first := o.Failures[0]
		r.Expectation, r.Spec = first.Expectation, first.Spec
		if first.At != first.Spec {
			r.At = first.At
		}
	}
	if s.details == nil {
		for _, a := range r.Attachments {
			drive.Print(t, "", a.Name+": "+a.Body)
		}
	}
	if r.State == risky || r.State == pending || o.State == drive.Skipped {
		drive.Print(t, r.Declared, strings.Trim(r.State+": "+r.Message, ": "))
	}
	s.write(t, r)
	if o.State == drive.Skipped || o.State == drive.Pending {
		t.SkipNow()
	}
}

func (s *shared) write(t *testing.T, r *detail.Record) {
	r.Test = t.Name()
	if err := s.details.Write(r); err != nil {
		t.Errorf("cannot report to pawl: %v", err)
	}
}
