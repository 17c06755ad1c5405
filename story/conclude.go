package story

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
)

// The states and causes of a detail.Record.
const (
	passing   = "passing"
	failing   = "failing"
	errored   = "error"
	unwritten = "pending"
	passedBy  = "skipped"
	risky     = "risky"
	notRun    = "not_run"

	causeSetup     = "setup"
	causePanic     = "panic"
	causeAmbiguous = "ambiguous"
)

func (r *run) record(s scenario) *detail.Record {
	return &detail.Record{Runner: r.declared.String(), Declared: s.at(s.Line), Feature: s.file.Title, Tags: s.Tags, Labels: s.Labels()}
}

// conclude tells the testing package, its reader and pawl how the scenario ended.
func (a *attempt) conclude(t *testing.T) {
	worst := a.worst()
	state, cause := worst.state()
	message := a.explain(worst)
	switch {
	case worst.status > passed:
	case a.run.env.DryRun:
		state, message = passedBy, "dry run"
	case !t.Failed():
		if why := a.cannotFail(); why != "" {
			state, message = risky, why
		} else if a.number > 0 {
			message = fmt.Sprintf("passed only at attempt %d", a.number+1)
		}
	}
	if worst.status > skipped {
		a.print(t)
		t.Fail()
	} else if message != "" {
		drive.Print(t, "", a.where(a.scenario.Line)+": "+state+": "+message)
	}
	if a.run.details != nil {
		a.run.write(t, a.record(worst, state, cause, message))
	}
	if state == passedBy {
		t.SkipNow()
	}
}

func (s *stage) state() (state, cause string) {
	switch {
	case s.status == ambiguous:
		return errored, causeAmbiguous
	case s.status != failed:
		return [...]string{notRun, passing, passedBy, unwritten, unwritten}[s.status], ""
	case s.asserted:
		return failing, ""
	case s.State == drive.Panicked:
		return errored, causePanic
	}
	return errored, causeSetup
}

// explain says why a stage did not pass.
func (a *attempt) explain(s *stage) string {
	switch s.status {
	case undefined:
		return fmt.Sprintf("undefined step %q", s.step.Text)
	case ambiguous:
		text := fmt.Sprintf("ambiguous step %q matches %d definitions:", s.step.Text, len(s.hits))
		for _, hit := range s.hits {
			d := a.run.glue.definitions[hit.Index]
			text += fmt.Sprintf("\n%s: %s", short(d.at), d.source)
		}
		return text
	case pending:
		if s.step != nil {
			return strings.TrimSuffix(fmt.Sprintf("pending step %q: %s", s.step.Text, strings.TrimLeft(s.Reason, ": ")), ": ")
		}
	default:
	}
	return s.Message()
}

func (a *attempt) where(line int) string {
	return fmt.Sprintf("%s:%d", filepath.ToSlash(a.scenario.file.Path), line)
}

func (a *attempt) title(s *stage) string {
	switch {
	case s.step != nil:
		return a.where(s.step.Line) + ": " + s.step.Keyword + " " + s.step.Text
	case s.hook != nil:
		return a.where(a.scenario.Line) + ": " + s.hook.title()
	case a.unmade:
		return a.where(a.scenario.Line) + ": making the world"
	}
	return a.where(a.scenario.Line) + ": cleaning up"
}

// print writes each stage that went wrong to the test's log.
func (a *attempt) print(t *testing.T) {
	worst := a.worst()
	one := func(s *stage) {
		switch {
		case s.status <= skipped:
		case a.run.details != nil && s.State != drive.Panicked && (s == worst || s.step != nil): // the record says it all
		case s.status == failed:
			drive.Print(t, "", a.title(s))
			s.Report(t)
		case s.status == undefined && a.run.problems == "":
			drive.Print(t, "", a.title(s)+"\nundefined step; define it with:\n"+a.run.snippets()[s.step.Text][0])
		default:
			drive.Print(t, "", a.title(s)+"\n"+a.explain(s))
		}
	}
	for i := range a.stages {
		one(&a.stages[i])
	}
	one(&a.outside)
	if a.run.details == nil && a.worst().status == failed {
		for _, attached := range a.attached {
			drive.Print(t, "", attached.Name+": "+readable(attached).Body)
		}
	}
}

func (a *attempt) record(worst *stage, state, cause, message string) *detail.Record {
	r := a.run.record(a.scenario)
	r.Cause, r.Message, r.Spec = cause, message, r.Declared
	if state != passing && state != notRun {
		r.State = state
	}
	a.run.noted.Do(func() { r.Notes = a.run.notes })
	if state == passing && message != "" {
		r.Notes = append(r.Notes, detail.Note{At: r.Declared, Message: a.scenario.Title + " " + message})
	}
	if a.run.problems != "" {
		r.Message = a.run.problems
		if worst.status == undefined {
			r.State, r.Cause = errored, causeSetup
		}
	}
	if worst.step != nil && worst.status > passed {
		r.Spec = a.scenario.at(worst.step.Line)
	}
	if worst.status == failed {
		r.At, r.Expectation = worst.Failures[0].At, worst.Failures[0].Expectation
		for _, attached := range a.attached {
			r.Attachments = append(r.Attachments, readable(attached))
		}
	}
	r.Steps = make([]detail.Step, 0, len(a.scenario.Steps))
	for i := range a.stages {
		if s := &a.stages[i]; s.step != nil {
			r.Steps = append(r.Steps, a.recordStep(s))
		}
	}
	return r
}

func (a *attempt) recordStep(s *stage) detail.Step {
	step := detail.Step{
		Keyword: s.step.Keyword, Text: s.step.Text, Outcome: s.checks, Undefined: s.status == undefined,
		Message: a.explain(s), At: a.scenario.at(s.step.Line), Argument: s.step.Argument(),
	}
	if step.State, _ = s.state(); s.status == unreached {
		step.State = passedBy
	}
	if len(s.hits) == 1 {
		step.Defined = a.run.definition(s).at.String()
	}
	if len(s.Failures) > 0 {
		step.FailedAt = s.Failures[0].At
	}
	if step.Undefined && a.run.problems == "" {
		step.Snippet = a.run.snippets()[s.step.Text][0]
	}
	return step
}

// readable stands a description in for an attachment that is not text.
func readable(a detail.Attachment) detail.Attachment {
	if binary(a) {
		a.Body = fmt.Sprintf("(%d bytes of %s, which the messages format holds)", len(a.Body), a.MediaType)
	}
	return a
}
