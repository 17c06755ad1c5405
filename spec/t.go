package spec

import (
	"fmt"
	"testing"

	"github.com/pawlspec/pawl/spec/drive"
)

// T is the testing.TB of one example or scenario, so testify and other helpers take it.
type T struct{ testing.TB }

// Unwrap returns the testing.TB inside t.
func (t *T) Unwrap() testing.TB { return t.TB }

// Attach adds context for a failure: a value, or a function that returns one.
// It is read only if the example fails, and before any clean-up.
func (t *T) Attach(name string, value any) { t.AttachAs(name, "", value) }

// AttachAs is Attach with a media type, such as "text/html".
func (t *T) AttachAs(name, mediaType string, value any) { t.example().Attach(name, mediaType, value) }

// Pending stops the example and marks it as not yet written.
func (t *T) Pending(reason ...any) { t.example().Pending(fmt.Sprint(reason...)) }

// Testing returns the subtest's own *testing.T, for helpers that take nothing else.
func (t *T) Testing() *testing.T {
	tb := t.TB
	for ex := drive.Of(tb); ex != nil; ex = drive.Of(tb) {
		tb = ex.TB
	}
	std, ok := tb.(*testing.T)
	if !ok {
		t.Fatalf("this example runs under a %T, not a *testing.T", tb)
	}
	return std
}

func (t *T) example() *drive.Example {
	ex := drive.Of(t)
	if ex == nil {
		t.Fatal("this spec.T belongs to no example: use the one that It or a step is given")
	}
	return ex
}
