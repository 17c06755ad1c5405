package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/pawlspec/pawl/internal/event"
)

// agent writes JSON Lines, each with one write as its event arrives.
type agent struct {
	w       io.Writer
	verbose bool
	offers  []event.Offer
	slowest slowest
	err     error
}

func newAgent(w io.Writer, o Options) Reporter {
	return &agent{w: w, verbose: o.Verbose, offers: []event.Offer{}, slowest: slowest{limit: o.Profile}}
}

// newShard writes all of the stream, for `pawl merge` to read.
func newShard(w io.Writer, _ Options) Reporter { return newAgent(w, Options{Verbose: true}) }

func (a *agent) Report(e event.Event) {
	switch e := e.(type) {
	case event.Progress, event.Messages:
	case event.Offer:
		a.offers = append(a.offers, e)
	case event.Example:
		a.slowest.add(e)
		if a.verbose {
			a.write(cut(e))
		} else if e.State.Actionable() {
			a.write(cut(lean(e)))
		}
	case event.Mutant:
		if a.verbose {
			a.write(e)
		} else if e.State != event.Killed {
			e.Range, e.Cached, e.Original, e.Replacement = nil, false, event.Cut(e.Original), event.Cut(e.Replacement)
			a.write(e)
		}
	case event.Check:
		if !a.verbose {
			e.DurationMS = 0
		}
		if a.verbose || e.State != event.CheckPassed {
			a.write(e)
		}
	case event.Scenario:
		if a.verbose || !e.Aside {
			a.write(e)
		}
	case event.Finding:
		e.Detail = event.Cut(e.Detail)
		a.write(e)
	case event.Summary:
		for _, s := range a.slowest.examples {
			a.write(s)
		}
		if len(e.Offers) == 0 {
			e.Offers = a.offers
		}
		a.write(e)
	default:
		a.write(e)
	}
}

func (a *agent) Close() error { return a.err }

func (a *agent) write(e event.Event) {
	var body bytes.Buffer
	enc := json.NewEncoder(&body)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(e); err != nil {
		a.err = fmt.Errorf("writing a %s event: %w", e.Event(), err)
		return
	}
	fields, comma := body.Bytes()[1:], ","
	if fields[0] == '}' {
		comma = ""
	}
	fmt.Fprintf(a.w, `{"v":%d,"event":%q%s%s`, event.Version, e.Event(), comma, inertJSON(fields))
}

// inertJSON escapes the characters that JSON allows in a string and a terminal would act on.
func inertJSON(line []byte) []byte {
	active := func(r rune) bool { return r >= 0x7f && r != utf8.RuneError && hostile(r) }
	if !bytes.ContainsFunc(line, active) {
		return line
	}
	var out []byte
	for _, r := range string(line) {
		if active(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// lean drops what an agent does not need in order to act.
func lean(e event.Example) event.Example {
	if e.Spec == "" {
		e.Spec = e.Declared
	}
	e.Package, e.Dir, e.Test, e.Kind, e.Declared, e.Feature = "", "", "", "", "", ""
	e.Cached, e.DurationMS = false, 0
	all := e.Steps
	e.Steps = nil
	for _, s := range all {
		if s.State != event.Passing {
			e.Steps = append(e.Steps, s)
		}
	}
	return e
}

// cut bounds every text of an example. It copies the slices, which other reporters share.
func cut(e event.Example) event.Example {
	e.Message, e.Output = event.Cut(e.Message), event.Cut(e.Output)
	attachments, steps := e.Attachments, e.Steps
	e.Attachments, e.Steps = nil, nil
	for _, a := range attachments {
		a.Body = event.Cut(a.Body)
		e.Attachments = append(e.Attachments, a)
	}
	for _, s := range steps {
		s.Message, s.Argument = event.Cut(s.Message), event.Cut(s.Argument)
		e.Steps = append(e.Steps, s)
	}
	if e.Expectation != nil {
		x := *e.Expectation
		x.Expected, x.Actual = cutValue(x.Expected), cutValue(x.Actual)
		e.Expectation = &x
	}
	return e
}

// cutValue keeps a short JSON value as it is, and makes any other a string.
func cutValue(v json.RawMessage) json.RawMessage {
	if len(v) == 0 || len(v) <= event.MaxText && json.Valid(v) {
		return bytes.ToValidUTF8(v, []byte("\uFFFD"))
	}
	text := string(v)
	_ = json.Unmarshal(v, &text) // a string is cut by its content, anything else by its JSON
	out, _ := json.Marshal(event.Cut(text))
	return out
}
