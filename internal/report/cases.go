package report

import (
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// cases words findings, checks and a fatal error as examples, for the formats
// that know only test cases. A command that fails thus never gives a green report.
type cases struct {
	explained map[string]bool // the checks that have a finding
}

// suite is the package of the examples that cases makes.
const suite = "pawl"

func (c *cases) from(e event.Event) (event.Example, bool) {
	named := func(parts ...string) string {
		return strings.Join(append([]string{suite}, parts...), event.Separator)
	}
	switch e := e.(type) {
	case event.Example:
		return e, true
	case event.Finding:
		if c.explained == nil {
			c.explained = map[string]bool{}
		}
		c.explained[e.Check] = true
		return event.Example{
			Package: suite, Name: named(e.Check, e.Rule+prefixed(" at ", e.At)), State: event.Failing,
			Message: e.Message + prefixed("\n→ ", e.Remedy), Spec: e.At, Output: e.Detail,
		}, true
	case event.Check:
		x := event.Example{Package: suite, Name: named(e.Name), State: event.Passing, Message: e.Detail, DurationMS: float64(e.DurationMS)}
		switch e.State {
		case event.CheckFailed:
			x.State = event.Failing
		case event.CheckSkipped:
			x.State, x.Message = event.Skipped, e.Reason
		}
		return x, !c.explained[e.Name]
	case event.Fatal:
		return event.Example{Package: suite, Name: named("fatal"), State: event.Error, Message: e.Message + prefixed("\n→ ", e.Remedy)}, true
	}
	return event.Example{}, false
}

// remark words an event that is no test case, or is "".
func remark(e event.Event) string {
	switch e := e.(type) {
	case event.Note:
		return suffixed(e.At, ": ") + e.Message
	case event.Mutant:
		if n, missed := mutantNote(e); missed {
			return remark(n)
		}
	case event.Text:
		return e.Text
	case event.Listed:
		return e.ID + " " + e.Name
	case event.Wrote:
		return e.Action + " " + e.Path
	case texter:
		return e.Text()
	}
	return ""
}
