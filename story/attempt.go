package story

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
	"github.com/pawlspec/pawl/story/cukexpr"
	"github.com/pawlspec/pawl/story/feature"
)

// status is how a stage ended, in Cucumber's terms.
type status uint8

const (
	unreached status = iota // Cucumber counts it as skipped
	passed
	skipped
	pending
	undefined
	ambiguous
	failed
)

// A stage is a step or a hook, and what came of it.
type stage struct {
	hook *Hook
	step *Step
	hits []cukexpr.Hit
	// checks is set for an outcome step.
	checks bool

	drive.Outcome
	status status
	// asserted is set when its first failure is a check of the outcome that did not hold.
	asserted bool
	returned bool // its first failure is an error that it returned

	// Only reports need these.
	began, ended time.Time
	attachments  []detail.Attachment
}

func (s *stage) add(o drive.Outcome) {
	s.Add(o)
	s.status = max(s.status, [...]status{passed, skipped, pending, failed, failed}[o.State])
}

// An attempt is one run of a scenario, from making its world to cleaning up.
// It is also the testing.TB inside that run's spec.T.
type attempt struct {
	drive.Example
	run      *run
	scenario scenario
	number   int
	parallel bool
	retried  bool

	t        spec.T
	world    any // a pointer to it
	stages   []stage
	outside  stage // making the world, and cleaning up
	unmade   bool  // making the world is what went wrong
	attached []detail.Attachment
	logs     journal
}

// stages lists what a scenario is made of, with each step matched.
func (r *run) stages(sc scenario) []stage {
	hooks := &r.glue.hooks
	all := make([]stage, 0, len(hooks[before])+len(sc.Steps)+len(hooks[after]))
	addHooks := func(kind hookKind) {
		for _, h := range hooks[kind] {
			if h.condition.Match(sc.Tags) {
				all = append(all, stage{hook: h})
			}
		}
	}
	addHooks(before)
	for i := range sc.Steps {
		s := stage{step: &sc.Steps[i], hits: r.index.Match(sc.Steps[i].Text)}
		// Where "*" is all that the feature says, the definition tells what kind of step it is.
		s.checks = s.step.Kind == feature.Outcome || s.step.Kind == feature.Unknown && len(s.hits) == 1 && r.definition(&s).kind == feature.Outcome
		all = append(all, s)
	}
	addHooks(after)
	return all
}

func (r *run) definition(s *stage) *definition { return r.glue.definitions[s.hits[0].Index] }

func (a *attempt) perform(t *testing.T) {
	a.TB, a.t.TB, a.stages = t, a, a.run.stages(a.scenario)
	a.run.reports.started(a)
	defer a.finish() // also when a step ends the goroutine
	if !a.run.env.DryRun {
		a.outside.add(a.Run(func() { a.world = a.run.glue.create(&a.t) }))
		a.unmade = a.outside.status != passed
		a.collect(&a.outside)
	}
	// halt is the status that ended the scenario, if one has.
	halt, last := a.outside.status, (*stage)(nil)
	for i := range a.stages {
		s := &a.stages[i]
		switch {
		case s.hook != nil && s.hook.kind == after, halt == skipped:
			continue
		case s.step != nil && len(s.hits) == 0:
			s.status = undefined
		case s.step != nil && len(s.hits) > 1:
			s.status = ambiguous
		case halt == passed:
			a.enact(s)
			last = s
		}
		goesOn := a.run.env.AllOutcomes && s.checks && s.status != skipped
		if s.status > passed && halt <= passed && !goesOn {
			halt = s.status
		}
	}
	if last != nil && a.worst().status == passed {
		o := a.Verify()
		last.add(o)
		last.asserted = o.State == drive.Failed
		a.collect(last)
	}
}

func (a *attempt) finish() {
	defer func() {
		// After hooks see the scenario's failure, and may attach what explains it.
		if a.worst().status == failed {
			a.attached = append(a.attached, a.Attachments()...)
		}
		a.outside.add(a.Close())
	}()
	for i := range a.stages {
		if s := &a.stages[i]; s.hook != nil && s.hook.kind == after && a.world != nil {
			a.enact(s)
		}
	}
}

// enact runs one stage.
func (a *attempt) enact(s *stage) {
	s.began = a.run.reports.now()
	if s.hook != nil {
		s.add(a.Run(func() { s.hook.call(&a.t, a.world, nil) }))
	} else {
		a.stepHooks(beforeStep, s)
		if s.status <= passed {
			a.call(s)
		}
		a.stepHooks(afterStep, s)
	}
	s.ended = a.run.reports.now()
	a.collect(s)
}

func (a *attempt) call(s *stage) {
	d := a.run.definition(s)
	s.add(a.Run(func() {
		switch err := d.call(&a.t, reflect.ValueOf(a.world).Elem(), s.step, s.hits[0].Args); {
		case err == nil:
		case errors.Is(err, ErrPending):
			a.Pending(strings.TrimPrefix(err.Error(), ErrPending.Error()))
		default:
			s.add(a.Outcome())
			s.returned = s.status != failed
			a.Record(drive.Failure{Message: err.Error(), At: d.at.String()})
		}
	}))
	s.asserted = s.checks && s.State == drive.Failed && !s.returned
}

func (a *attempt) stepHooks(kind hookKind, s *stage) {
	for _, h := range a.run.glue.hooks[kind] {
		if h.condition.Match(a.scenario.Tags) && (kind == afterStep || s.status <= passed) {
			o := a.Run(func() { h.call(&a.t, a.world, s.step) })
			o.Checks, o.Touched = 0, false // they say nothing of whether the step can fail
			s.add(o)
		}
	}
}

// collect reads attachments: all of them at a failure, while the world is as
// it failed, and otherwise only the plain text and bytes that a report shows.
func (a *attempt) collect(s *stage) {
	var read []detail.Attachment
	switch {
	case s.status == failed:
		read = a.Attachments()
	case a.run.reports.detailed():
		read = a.Written()
	default:
		return
	}
	a.attached = append(a.attached, read...)
	s.attachments = append(append(s.attachments, a.logs.take()...), read...)
}

// worst returns the stage that decides the scenario's result: the first that
// failed, or else the first with the worst status.
func (a *attempt) worst() *stage {
	var worst *stage
	if a.unmade {
		worst = &a.outside
	}
	for i := range a.stages {
		if s := &a.stages[i]; worst == nil || s.status > worst.status {
			worst = s
		}
	}
	if worst == nil || a.outside.status > worst.status {
		return &a.outside
	}
	return worst
}

// Unwrap lets the rest of the library find the example.
func (a *attempt) Unwrap() testing.TB { return &a.Example }

// Log also keeps the text for reports.
func (a *attempt) Log(args ...any) { a.Logf("%s", strings.TrimSuffix(fmt.Sprintln(args...), "\n")) }

// Logf also keeps the text for reports.
func (a *attempt) Logf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	a.Example.Log(text)
	if a.run.reports.detailed() {
		a.logs.add(text)
	}
}

// Setenv refuses in a parallel scenario, as it does in a parallel test.
func (a *attempt) Setenv(key, value string) {
	a.alone("Setenv")
	a.TB.Setenv(key, value)
}

// Chdir refuses in a parallel scenario, as it does in a parallel test.
func (a *attempt) Chdir(dir string) {
	a.alone("Chdir")
	a.TB.(interface{ Chdir(string) }).Chdir(dir) // since Go 1.24
}

func (a *attempt) alone(method string) {
	if a.parallel {
		a.Fatalf("%s would affect the scenarios that run beside this one; tag it %s", method, serial)
	}
}
