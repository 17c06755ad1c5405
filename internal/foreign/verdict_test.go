package foreign

import (
	"testing"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/result"
	"github.com/pawlspec/pawl/internal/project"
)

func TestOnlyAnAssertionIsFailing(t *testing.T) {
	t.Setenv("PAWL_CACHE", t.TempDir())
	p, err := project.Open(t.Context(), t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		kind, message string
		want          event.State
	}{
		{"org.opentest4j.AssertionFailedError", "expected: <1> but was: <2>", event.Failing},
		{"org.scalatest.exceptions.TestFailedException", "1 did not equal 2", event.Failing},
		{"RSpec::Expectations::ExpectationNotMetError", "no", event.Failing},
		{"Error", `expected 200 "OK", got 404 "Not Found"`, event.Failing},
		{"Error", "Snapshot `a 1` mismatched", event.Failing},
		{"", "the total is wrong", event.Failing},
		{"Error", "not implemented", event.Error},
		{"NotFound", "no such order", event.Error},
		{"scala.NotImplementedError", "an implementation is missing", event.Error},
		{"", "shop.errors.Refused", event.Error},
		{"", "StopIteration", event.Error},
		{"", "Failed: Timeout (>1.0s) from pytest-timeout.", event.Error},
	} {
		if got := New(p).judge(result.Outcome{Status: result.Failed, Type: c.kind, Message: c.message}, ""); got.state != c.want {
			t.Errorf("%s %q is %s, want %s", c.kind, c.message, got.state, c.want)
		}
	}
}
