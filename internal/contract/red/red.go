// Package red decides whether a scenario fails for the right reason: on an assertion,
// in an outcome step, about something that the code under test did.
package red

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
)

// A Result is what became of one scenario.
type Result struct {
	contract.Scenario
	State    event.RedState
	Examples []event.Example
	// Fault says why it is not red, and what to do.
	Fault event.Finding
	// Held has the text of each outcome step that did not fail.
	Held []string
}

// Files gives the judge the project's files, by path from its root.
type Files interface {
	// Siblings returns the content of a Go file and of the others that are compiled with it, by path.
	Siblings(file string) map[string][]byte
	// InGo reports whether the project is in Go, the one language for which pawl writes steps and stubs.
	InGo() bool
}

const stubRemedy = "give the code under test a stub with the real signature and a wrong value"

// Judge returns a result for each of the scenarios, from the examples of a run that evaluated every outcome step.
func Judge(c *contract.Contract, scenarios []contract.Scenario, examples []event.Example, files Files) []Result {
	j := judge{contract: c, code: newCode(files), inGo: files.InGo()}
	j.unbuilt = slices.ContainsFunc(examples, func(e event.Example) bool { return e.Cause == event.Build })
	results := make([]Result, len(scenarios))
	for i, s := range scenarios {
		results[i] = j.scenario(s, s.Runs(examples))
	}
	return results
}

type judge struct {
	contract *contract.Contract
	code     *code
	unbuilt  bool
	inGo     bool
}

// offer returns the part of a remedy that names what pawl can write.
func (j judge) offer(text string) string {
	if !j.inGo {
		return ""
	}
	return text
}

func fault(rule, at, remedy, format string, args ...any) event.Finding {
	return event.Finding{Check: "red", Rule: rule, At: at, Message: fmt.Sprintf(format, args...), Remedy: remedy}
}

func (j judge) scenario(s contract.Scenario, runs []event.Example) Result {
	r := Result{Scenario: s, State: event.NotRed, Examples: runs}
	switch {
	case len(runs) == 0 && j.unbuilt:
		r.Fault = fault("build", "", stubRemedy+j.offer("; accept pawl's offer, if it makes one"), "the tests do not build, which is not red")
		return r
	case len(runs) == 0:
		remedy := "write its steps" + j.offer(", which `pawl steps "+event.Quote(s.File)+"` starts")
		if len(s.Claims) > 0 {
			remedy += ", or a test named [scenario: " + s.Claims[0] + "]"
		}
		r.Fault = fault("no-example", s.At(), remedy, "nothing runs %q", s.Title)
		return r
	}
	for _, e := range runs {
		if r.Fault = j.example(s, e); r.Fault.Rule != "" {
			return r
		}
	}
	for _, e := range runs {
		for _, step := range e.Steps {
			if step.Outcome && step.State != event.Failing && !slices.Contains(r.Held, step.Text) {
				r.Held = append(r.Held, step.Text)
			}
		}
	}
	switch {
	case slices.ContainsFunc(runs, func(e event.Example) bool { return e.State == event.Failing }):
		r.State = event.IsRed
	case j.contract.MayHold(s):
		r.State = event.Holds
	default:
		r.State = event.Passes
		r.Fault = fault("passes", s.At(), "make its assertion or the stub such that it fails; if it is rightly true already, like the allowed side of a limit, "+
			"a person marks it @holds in `"+j.contract.Command("approve red")+"`", "%q passes before any work is done", s.Title)
	}
	return r
}

// example returns the reason, if there is one, that an example is neither a true red nor a true pass.
func (j judge) example(s contract.Scenario, e event.Example) event.Finding {
	for _, step := range e.Steps {
		if f := j.step(e, step); f.Rule != "" {
			return f
		}
	}
	at, message := cmp.Or(e.At, e.Spec, s.At()), event.FirstLine(e.Message)
	switch e.State {
	case event.Passing:
	case event.Failing:
		if len(e.Steps) == 0 {
			return j.failure(cmp.Or(e.Spec, at), "", e.Message, fmt.Sprintf("%q", s.Title))
		}
		if !slices.ContainsFunc(e.Steps, func(step event.Step) bool { return step.Outcome && step.State == event.Failing }) {
			return broke(event.Setup, at, fmt.Sprintf("%q", s.Title), message)
		}
	case event.Error:
		return broke(e.Cause, at, fmt.Sprintf("%q", s.Title), message)
	case event.Pending:
		return fault("pending", at, "write it: drive the code, and assert on what it does", "%q is pending", s.Title)
	case event.Risky:
		return fault("cannot-fail", at, "assert on what the code does", "%q cannot fail: %s", s.Title, message)
	case event.Skipped, event.NotRun:
		return fault("skipped", at, "make it run; if it cannot be asserted, run: "+j.contract.Command("escalate")+` "why"`, "%q was skipped, or did not get to run", s.Title)
	}
	return event.Finding{}
}

func (j judge) step(e event.Example, step event.Step) event.Finding {
	what := "the step `" + step.Text + "`"
	switch {
	case step.Undefined:
		file, _, _ := event.SplitAt(step.At)
		return fault("undefined", step.At, "define it"+j.offer("; `pawl steps "+event.Quote(file)+"` writes what is missing"), "%s is undefined", what)
	case step.State == event.Pending:
		return fault("pending", cmp.Or(step.Defined, step.At), "write its body; where it needs code that is not there, "+stubRemedy, "%s is pending", what)
	case step.State == event.Error || step.State == event.Failing && !step.Outcome:
		cause := cmp.Or(e.Cause, event.Setup)
		if strings.HasPrefix(step.Message, "panic") {
			cause = event.Panic
		}
		return broke(cause, cmp.Or(step.FailedAt, step.Defined, step.At), what, event.FirstLine(step.Message))
	case step.State == event.Failing:
		return j.failure(step.FailedAt, step.Defined, step.Message, what)
	case step.State == event.Passing && step.Outcome && j.code.inert(step.Defined):
		return fault("cannot-fail", step.Defined, "assert on what the code does", "%s checks nothing, so it cannot fail", what)
	}
	return event.Finding{}
}

func broke(cause event.Cause, at, what, message string) event.Finding {
	switch cause {
	case event.Build:
		return fault("build", at, stubRemedy, "%s does not build: %s", what, message)
	case event.Panic:
		return fault("panic", at, stubRemedy+", not a panic or a nil", "%s panics, and does not fail on an assertion: %s", what, message)
	case event.Setup:
		return fault("setup", at, "make the set-up succeed, and assert only in outcome steps; usually, "+stubRemedy+" and no error", "%s fails in set-up, and not on an assertion about the outcome: %s", what, message)
	case event.Ambiguous:
		return fault("ambiguous", at, "narrow one of the definitions", "%s is ambiguous: %s", what, message)
	default:
		return fault(string(cause), at, "mend that, so that it fails on an assertion", "%s ends in an error (%s), and not on an assertion: %s", what, cause, message)
	}
}

var unwritten = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\w*error: *)?(todo\b.*|(step )?(is )?(not (yet )?implemented( yet)?|unimplemented|implement me)\W*(:.*)?)$`)
})

// failure judges an assertion that did not hold. failedAt and defined may each be empty.
func (j judge) failure(failedAt, defined, message, what string) event.Finding {
	remedy := "assert on something that the code under test did, and " + stubRemedy
	at := cmp.Or(failedAt, defined)
	switch verdict := j.code.failure(failedAt, defined); {
	case verdict == blind:
		return fault("reads-nothing", at, remedy, "%s fails whatever the code does: its condition reads nothing from the world", what)
	case unwritten().MatchString(event.FirstLine(message)):
		return fault("reads-nothing", at, remedy, "%s only says %q", what, event.FirstLine(message))
	case verdict == early:
		return broke(event.Setup, at, what, event.FirstLine(message))
	}
	return event.Finding{}
}

// Event is the result for the reports.
func (r Result) Event() event.Red {
	e := event.Red{Scenario: r.Title, At: r.At(), State: r.State}
	if r.State == event.NotRed {
		e.Message = r.Fault.Message
	}
	for _, example := range r.Examples {
		if e.Steps = append(e.Steps, example.Steps...); len(example.Steps) == 0 && example.State == event.Failing {
			e.Message = cmp.Or(e.Message, example.Message)
		}
	}
	return e
}
