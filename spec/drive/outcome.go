package drive

import (
	"flag"
	"fmt"
	"io"
	"path"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/spec/detail"
)

// State is how a piece of an example ended. A later state outranks an earlier one.
type State uint8

// The states, from best to worst.
const (
	Passed State = iota
	Skipped
	Pending
	Failed
	Panicked
)

// An Outcome is what happened during a piece of an example.
type Outcome struct {
	State State
	// Checks counts the matchers that ran and the calls that doubles were told to expect.
	Checks int
	// Touched is set when something called Helper, as most assertion
	// libraries do. `if got != want { t.Error() }` leaves no trace: see Sources.
	Touched bool
	// Reason is what Skip or Pending was given.
	Reason   string
	Failures []Failure
}

// A Failure is one failed check, or a panic. Places are "file:line".
type Failure struct {
	Message     string
	Expectation *detail.Expectation
	// At is the innermost line of the user's code that is not in a helper.
	At string
	// Spec is the innermost such line in a test file, if there is one.
	Spec string
	// Stack is set for a panic: the user's frames, innermost first.
	Stack string
}

// Add merges a later outcome into o.
func (o *Outcome) Add(later Outcome) {
	o.State = max(o.State, later.State)
	o.Checks += later.Checks
	o.Touched = o.Touched || later.Touched
	o.Failures = append(o.Failures, later.Failures...)
	if o.Reason == "" {
		o.Reason = later.Reason
	}
}

// Message is the text of every failure, or else the reason for stopping.
func (o Outcome) Message() string {
	if len(o.Failures) == 0 {
		return o.Reason
	}
	messages := make([]string, len(o.Failures))
	for i, f := range o.Failures {
		messages[i] = f.Message
	}
	return strings.Join(messages, "\n")
}

// Report prints the failures that a held Example kept, and fails tb if there are any.
func (o Outcome) Report(tb testing.TB) {
	tb.Helper()
	for _, f := range o.Failures {
		f.report(tb)
	}
}

func (f Failure) report(tb testing.TB) {
	if e := Of(tb); e != nil {
		e.Record(f)
		return
	}
	Print(tb, f.At, strings.TrimSpace(f.Message+"\n"+f.Stack))
	tb.Fail()
}

// Print logs text as tb.Log would if it were called at the given "file:line".
func Print(tb testing.TB, at, text string) {
	if e := Of(tb); e != nil {
		Print(e.TB, at, text)
		return
	}
	if full := flag.Lookup("test.fullpath"); at != "" && (full == nil || full.Value.String() != "true") {
		at = path.Base(at)
	}
	if at != "" {
		text = at + ": " + text
	}
	out, ok := tb.(interface{ Output() io.Writer }) // since Go 1.25
	if !ok {
		tb.Log(text)
		return
	}
	_, _ = fmt.Fprintln(out.Output(), strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    "))
}
