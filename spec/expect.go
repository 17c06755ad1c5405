package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
)

// An Expectation is a value that waits for a matcher. A matcher that does not
// hold stops the example.
type Expectation[V any] struct {
	t       testing.TB
	actual  V
	negated bool
}

// Expect starts a check of any value. It works in plain tests too.
func Expect[V any](t testing.TB, actual V) Expectation[V] {
	return Expectation[V]{t: t, actual: actual}
}

// Not reverses the matcher that follows.
func (e Expectation[V]) Not() Expectation[V] {
	e.negated = !e.negated
	return e
}

// misses counts a check and reports whether it fails.
func (e Expectation[V]) misses(holds bool) bool {
	if ex := drive.Of(e.t); ex != nil {
		ex.Checked()
	}
	return holds == e.negated
}

// refuse fails a matcher that makes no sense for the value, negated or not.
func (e Expectation[V]) refuse(matcher, format string, args ...any) {
	e.t.Helper()
	sides := &detail.Expectation{Matcher: matcher, Actual: drive.JSON(e.actual), Negated: e.negated}
	drive.Fail(e.t, drive.Failure{Message: matcher + ": " + fmt.Sprintf(format, args...), Expectation: sides})
	e.t.FailNow()
}

// A Matcher is a check of your own, for Expectation.To and double.Match.
type Matcher[V any] struct {
	// Name completes "expected 3 to …", as "be even" or "be a multiple of" does.
	Name string
	// Want, unless it is nil, is shown after the name and reported as the expected value.
	Want any
	Test func(actual V) bool
}

// To applies a matcher of your own.
func (e Expectation[V]) To(m Matcher[V]) {
	if e.misses(m.Test(e.actual)) {
		e.t.Helper()
		failed := miss{matcher: m.Name, verb: m.Name}
		if m.Want != nil {
			failed.want = []any{m.Want}
		}
		e.fail(failed)
	}
}

// A miss is what a matcher has to say when it fails.
type miss struct {
	matcher string
	verb    string // completes "expected X to …"
	want    []any  // the expected value, if there is one
	note    string // further lines
}

// maxInline is the longest value that a message's first line shows whole.
const maxInline = 200

func (e Expectation[V]) fail(m miss) {
	e.t.Helper()
	words := []string{"expected", drive.Shorten(drive.Show(e.actual), maxInline), "to", m.verb}
	if e.negated {
		words[2] = "not to"
	}
	sides := &detail.Expectation{Matcher: m.matcher, Actual: drive.JSON(e.actual), Negated: e.negated}
	for _, want := range m.want {
		words = append(words, drive.Shorten(drive.Show(want), maxInline))
		sides.Expected = drive.JSON(want)
	}
	message := strings.TrimSpace(strings.Join(words, " ") + "\n" + m.note)
	drive.Fail(e.t, drive.Failure{Message: message, Expectation: sides})
	e.t.FailNow()
}
