package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// tap writes the Test Anything Protocol, with the plan last so that it streams.
type tap struct {
	w      io.Writer
	cases  cases
	n      int
	escape *strings.Replacer
}

func newTAP(w io.Writer, _ Options) Reporter {
	return &tap{w: w, escape: strings.NewReplacer(`\`, `\\`, "#", `\#`)}
}

func (t *tap) Close() error { return nil }

func (t *tap) Report(e event.Event) {
	switch e := e.(type) {
	case event.RunStarted:
		fmt.Fprintln(t.w, "TAP version 13")
		t.comment(baseOf(e))
		if e.Seed != 0 {
			t.comment(fmt.Sprint("seed ", e.Seed))
		}
	case event.Summary:
		fmt.Fprintf(t.w, "1..%d\n", t.n)
	}
	if x, ok := t.cases.from(e); ok {
		t.point(x)
	} else {
		t.comment(remark(e))
	}
}

func (t *tap) comment(text string) {
	for line := range strings.Lines(safe(text)) {
		fmt.Fprintln(t.w, "#", strings.TrimSuffix(line, "\n"))
	}
}

// point writes a pending example as "not ok" without TODO, which readers would take for a pass.
func (t *tap) point(e event.Example) {
	t.n++
	name := t.escape.Replace(safeLine(e.Name))
	switch e.State {
	case event.Passing:
		fmt.Fprintf(t.w, "ok %d - %s\n", t.n, name)
		return
	case event.Skipped:
		fmt.Fprintf(t.w, "ok %d - %s # SKIP%s\n", t.n, name, prefixed(" ", safeLine(event.FirstLine(e.Message))))
		return
	}
	var b strings.Builder
	field := func(key, value string) {
		if value != "" {
			// Go's quoting of valid text is also YAML's.
			fmt.Fprintf(&b, "  %s: %s\n", key, strconv.Quote(strings.ToValidUTF8(value, "\ufffd")))
		}
	}
	e = cut(e)
	field("state", string(e.State))
	field("cause", string(e.Cause))
	field("message", e.Message)
	if x := e.Expectation; x != nil && !x.Negated {
		field("expected", spread(x.Expected))
		field("actual", spread(x.Actual))
	}
	field("at", cmp.Or(e.At, e.Spec))
	field("output", e.Output)
	field("rerun", rerun(e))
	fmt.Fprintf(t.w, "not ok %d - %s\n  ---\n%s  ...\n", t.n, name, &b)
}
