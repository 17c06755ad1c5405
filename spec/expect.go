package spec

import (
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
	if t, ok := e.t.(*T); ok {
		if ex, ok := t.TB.(*drive.Example); ok {
			ex.Checked()
		}
	} else if ex := drive.Of(e.t); ex != nil {
		ex.Checked()
	}
	return holds == e.negated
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
