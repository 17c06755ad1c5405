package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// A page builds text for a terminal. All of users' text passes through line, which makes it safe.
type page struct {
	strings.Builder
	color  bool
	indent string
	source *source
}

func (p *page) line(spans ...span) {
	if len(spans) > 1 || len(spans) == 1 && spans[0].Text != "" {
		p.WriteString(p.indent)
		p.spans(spans...)
	}
	p.WriteByte('\n')
}

func (p *page) spans(spans ...span) {
	for _, s := range spans {
		if code := s.Tone.code(); p.color && code != "" && s.Text != "" {
			p.WriteString("\x1b[" + code + "m" + safeLine(s.Text) + "\x1b[0m")
		} else {
			p.WriteString(safeLine(s.Text))
		}
	}
}

func (t tone) code() string {
	switch t {
	case good:
		return "32"
	case bad:
		return "31"
	case warn:
		return "33"
	case faint:
		return "2"
	case strong:
		return "1"
	case link:
		return "36"
	}
	return ""
}

// text writes several lines in one tone.
func (p *page) text(t tone, text string) {
	for line := range strings.Lines(text) {
		p.line(span{t, strings.TrimRight(line, "\r\n")})
	}
}

func (p *page) lines(lines []span) {
	for _, l := range lines {
		p.line(l)
	}
}

// gap leaves one empty line after what is there.
func (p *page) gap() {
	if p.Len() > 0 && !strings.HasSuffix(p.String(), "\n\n") {
		p.WriteByte('\n')
	}
}

func (p *page) indented(by int, write func()) {
	outer := p.indent
	p.indent += strings.Repeat(" ", by)
	write()
	p.indent = outer
}

// briefing writes all that is known about why an example did not pass.
func (p *page) briefing(e event.Example) {
	if len(e.Steps) > 0 {
		p.steps(e.Steps)
		p.gap()
	}
	p.lines(explain(e))
	p.gap()
	p.quote("define it with", snippets(e.Steps))
	for _, at := range places(e) {
		p.line(span{link, at})
		if len(e.Steps) == 0 || at != e.Spec {
			p.lines(p.source.excerpt(at))
		}
		p.gap()
	}
	p.quote("output", e.Output)
	for _, a := range e.Attachments {
		p.quote(a.Name, a.Body)
	}
	if again := rerun(e); again != "" {
		p.line(span{faint, "rerun: "}, span{plain, again})
	}
}

// places lists where to look, the line that went wrong first.
func places(e event.Example) []string {
	spec := cmp.Or(e.Spec, e.Declared)
	switch {
	case e.At != "" && spec != "" && e.At != spec:
		return []string{e.At, spec}
	case e.At != "" || spec != "":
		return []string{cmp.Or(e.At, spec)}
	}
	return nil
}

func (p *page) steps(steps []event.Step) {
	for _, s := range steps {
		m := mark(s.State)
		text, after := span{m.Tone, " " + strings.TrimSpace(strings.TrimSpace(s.Keyword)+" "+s.Text)}, ""
		if s.State == event.Passing {
			text.Tone = plain
		}
		if s.Undefined {
			after = "  (undefined)"
		}
		p.line(m, text, span{faint, after})
		p.indented(4, func() { p.text(faint, event.Cut(s.Argument)) })
	}
}

// snippets joins the definitions that the undefined steps need.
func snippets(steps []event.Step) string {
	var all []string
	for _, s := range steps {
		if s.Snippet != "" && !slices.Contains(all, s.Snippet) {
			all = append(all, s.Snippet)
		}
	}
	return strings.Join(all, "\n")
}

func (p *page) quote(title, body string) {
	if body = printed(body); body == "" {
		return
	}
	p.line(span{faint, title + ":"})
	for line := range strings.Lines(body) {
		p.line(span{faint, "│ "}, span{plain, strings.TrimRight(line, "\r\n")})
	}
	p.gap()
}

func (p *page) finding(f event.Finding) {
	headline, rest, _ := strings.Cut(f.Message, "\n")
	p.line(span{bad, "✗ "}, span{link, suffixed(f.At, "  ")}, span{plain, headline}, span{faint, prefixed("  ", f.Rule)})
	p.indented(2, func() {
		p.text(plain, rest)
		for line := range strings.Lines(printed(f.Detail)) {
			p.line(span{faint, "│ "}, span{plain, strings.TrimRight(line, "\r\n")})
		}
		p.remedy(f.Remedy)
	})
}

func (p *page) remedy(remedy string) {
	if first, rest, _ := strings.Cut(remedy, "\n"); remedy != "" {
		p.line(span{warn, "→ "}, span{plain, first})
		p.indented(2, func() { p.text(plain, rest) })
	}
}

func (p *page) note(n event.Note) {
	first, rest, _ := strings.Cut(n.Message, "\n")
	p.line(span{faint, "note: "}, span{link, suffixed(n.At, "  ")}, span{plain, first})
	p.indented(6, func() { p.text(plain, rest) })
}

func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}

func suffixed(s, suffix string) string {
	if s == "" {
		return ""
	}
	return s + suffix
}

// title is an example's name with what sets it apart: its cause, and how many it stands for.
func title(e event.Example) []span {
	var notes []string
	if e.Cause != "" {
		notes = append(notes, string(e.Cause))
	}
	if e.Count > 1 {
		notes = append(notes, event.Count(e.Count, "example"))
	}
	return []span{{strong, e.Name}, {mark(e.State).Tone, prefixed("  ", strings.Join(notes, ", "))}}
}
