package expectation

import (
	"encoding/json"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// A gomegaFailure is "Expected", an object, "to <verb>" and perhaps a second object.
type gomegaFailure struct {
	before  string // the user's description, or Eventually's "Timed out after"
	verb    string
	negated bool
	got     object
	want    object
	more    bool // further explanation follows
}

// An object is what Gomega prints as "<type>: text".
type object struct{ kind, text string }

func readGomega(message string) (g gomegaFailure, ok bool) {
	lines := strings.Split(message, "\n")
	start := 0
	for start < len(lines) && strings.TrimSpace(lines[start]) != "Expected" {
		start++
	}
	if start == len(lines) {
		return g, false
	}
	g.before = strings.Join(lines[:start], "\n")
	if g.got, lines, ok = readObject(lines[start+1:]); !ok || len(lines) == 0 {
		return g, false
	}
	// Under two long strings, a bar after the verb points at the first difference.
	verb := strings.TrimRight(lines[0], " |")
	for _, prefix := range []string{"not to ", "to not ", "to "} {
		if g.verb, ok = strings.CutPrefix(verb, prefix); ok {
			g.negated = prefix != "to "
			break
		}
	}
	if !ok {
		return g, false
	}
	g.want, lines, _ = readObject(lines[1:])
	g.more = len(lines) > 0
	return g, true
}

func readObject(lines []string) (o object, rest []string, ok bool) {
	const indent = "    "
	if len(lines) == 0 || !strings.HasPrefix(lines[0], indent+"<") {
		return o, lines, false
	}
	var body []string
	for len(lines) > 0 && (lines[0] == "" || strings.HasPrefix(lines[0], indent)) {
		body, lines = append(body, strings.TrimPrefix(lines[0], indent)), lines[1:]
	}
	o.kind, o.text, ok = strings.Cut(strings.Join(body, "\n")[1:], ">:")
	o.kind, _, _ = strings.Cut(o.kind, " | ")
	o.text = strings.TrimPrefix(o.text, " ")
	return o, lines, ok
}

func (o object) value() json.RawMessage {
	if o.kind == "string" {
		return text(o.text)
	}
	return value(strings.TrimSpace(o.text))
}

// shortened reports whether Gomega printed only a part of the value.
func (o object) shortened() bool {
	return o.kind == "string" && (strings.HasPrefix(o.text, `"...`) || strings.HasSuffix(o.text, `..."`)) ||
		strings.Contains(o.text, "Gomega truncated this representation")
}

func (g gomegaFailure) expectation() *event.Expectation {
	if g.got.shortened() || g.want.shortened() {
		return nil
	}
	x := &event.Expectation{Matcher: "to " + g.verb, Actual: g.got.value(), Negated: g.negated}
	switch word, isBe := strings.CutPrefix(g.verb, "be "); {
	case g.want.kind != "":
		x.Expected = g.want.value()
		if g.want.kind != g.got.kind && g.want.text == g.got.text {
			x.Expected, x.Actual = text(g.want.typed()), text(g.got.typed())
		}
	case isBe && (word == "true" || word == "false" || word == "nil"):
		x.Expected = value(word)
	}
	return x
}

func (o object) typed() string { return o.kind + "(" + o.text + ")" }

func (g gomegaFailure) short() bool {
	both := g.got.text + g.want.text
	return !g.more && len(both) <= oneLine && !strings.Contains(both, "\n")
}

func (g gomegaFailure) headline() string {
	show := func(o object) string {
		switch {
		case o.kind == "string" && !o.shortened():
			return `"` + o.text + `"`
		case g.want.kind != g.got.kind && g.want.text == g.got.text:
			return o.typed()
		}
		return o.text
	}
	to := " to "
	if g.negated {
		to = " not to "
	}
	return strings.TrimSpace(g.before + "\nExpected " + show(g.got) + to + g.verb + " " + show(g.want))
}
