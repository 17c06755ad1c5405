package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// pretty writes for a person. The group of the first failure or error is
// written as it grows; the other groups wait for the end.
type pretty struct {
	Options
	out     *screen
	source  source
	started event.RunStarted
	// dots makes it write a character an example, and hold every group.
	dots   bool
	column int

	groups    []*group
	streaming *group
	numbered  int
	within    string         // the parent of the last example in a verbose list
	traced    event.Scenario // the last row of a trace
	checks    checklist
	mutants   mutantList
	slowest   slowest
}

// A group is the examples in one state.
type group struct {
	state   event.State
	heading string
	limit   int // how many are shown without Verbose
	held    []event.Example
	count   int
}

func newPretty(w io.Writer, o Options) Reporter { return prettyFor(w, o) }

func prettyFor(w io.Writer, o Options) *pretty {
	return &pretty{Options: o, out: newScreen(w, o), slowest: slowest{limit: o.Profile}, groups: []*group{
		{state: event.Failing, heading: "Failures", limit: 50},
		{state: event.Error, heading: "Errors", limit: 50},
		{state: event.Pending, heading: "Pending", limit: 50},
		{state: event.Risky, heading: "Risky", limit: 50},
		{state: event.NotRun, heading: "Not run", limit: 10},
		{state: event.Skipped, heading: "Skipped", limit: 5},
	}}
}

func (r *pretty) Close() error {
	r.out.rest()
	return nil
}

// write prints lines straight after the last; section leaves an empty line on both sides.
func (r *pretty) write(draw func(*page)) {
	p := &page{color: r.Color, source: &r.source}
	if draw(p); p.Len() > 0 {
		r.endDots()
		r.out.print(p.String())
	}
}

func (r *pretty) section(draw func(*page)) {
	r.write(func(p *page) {
		if draw(p); p.Len() > 0 {
			r.endDots()
			r.out.gap()
			p.gap()
		}
	})
}

func (r *pretty) Report(e event.Event) {
	switch e := e.(type) {
	case event.RunStarted:
		r.started, r.source.root = e, e.Root
	case event.Progress:
		r.out.progress(e)
	case event.Example:
		r.example(e)
	case event.Mutant:
		r.mutants.add(r, e)
	case event.Scenario:
		r.scenario(e)
	case event.Finding:
		r.checks.named(e.Check).addFinding(e)
	case event.Check:
		r.checks.named(e.Name).verdict = e
	case event.Note:
		if e.Check != "" {
			r.checks.named(e.Check).addNote(e)
		} else {
			r.write(func(p *page) { p.note(e) })
		}
	case event.Summary:
		r.flush()
		r.summary(e)
	default:
		// A question may follow any of the rest, so what it is about has to be on the screen.
		r.flush()
		r.answer(e)
	}
}

func (r *pretty) answer(e event.Event) {
	switch e := e.(type) {
	case event.Text:
		r.write(func(p *page) { p.text(plain, e.Text) })
	case event.Listed:
		r.write(func(p *page) {
			p.line(span{faint, e.ID + "  "}, span{plain, e.Name}, span{warn, prefixed(" ", strings.Join(e.Tags, " "))}, span{link, prefixed("  ", e.Spec)})
		})
	case event.Wrote:
		t := good
		if e.Action == "unchanged" {
			t = faint
		}
		r.write(func(p *page) {
			p.line(span{t, fmt.Sprintf("%-9s ", e.Action)}, span{plain, e.Path}, span{faint, prefixed("  ", e.Detail)})
		})
	case event.Offer:
		r.section(func(p *page) {
			p.line(span{warn, "offer: "}, span{plain, e.Action + " " + e.Target}, span{faint, prefixed("  ", strings.Join(e.Files, ", "))})
			p.indented(2, func() { p.remedy(command([]string{"accept", e.ID})) })
		})
	case event.Fatal:
		r.section(func(p *page) {
			first, rest, _ := strings.Cut(e.Message, "\n")
			p.line(span{bad, "pawl: "}, span{plain, first})
			p.indented(2, func() {
				p.text(plain, rest)
				p.remedy(e.Remedy)
			})
		})
	case texter:
		r.write(func(p *page) { p.text(plain, e.Text()) })
	}
}

func (r *pretty) example(e event.Example) {
	r.slowest.add(e)
	r.out.count(e)
	if r.dots {
		r.dot(e)
	} else if r.Verbose {
		r.list(e)
	}
	i := slices.IndexFunc(r.groups, func(g *group) bool { return g.state == e.State })
	if i < 0 || e.State == event.Skipped && r.Verbose && !r.dots {
		return
	}
	g := r.groups[i]
	if g.count++; g.count > g.limit && (!r.Verbose || g.count > maxHeld) {
		return
	}
	if r.streaming == nil && !r.dots && !r.Verbose && severe(e.State) {
		r.streaming = g
		r.heading(g.heading)
	}
	if g == r.streaming {
		r.entry(e)
	} else {
		g.held = append(g.held, e)
	}
}

// maxHeld bounds the memory of a verbose report, whose list names every example anyway.
const maxHeld = 2000

func severe(s event.State) bool { return s == event.Failing || s == event.Error }

// list writes an example of a verbose run under the name of its package or feature.
func (r *pretty) list(e event.Example) {
	parent, name, nested := strings.Cut(e.Name, event.Separator)
	if !nested {
		parent, name = "", e.Name
	}
	r.write(func(p *page) {
		if parent != r.within {
			r.within = parent
			p.line(span{strong, parent})
		}
		after := ""
		if e.State != event.Passing {
			after = clip(event.FirstLine(e.Message), valueColumns)
		} else if e.DurationMS >= 100 {
			after = duration(e.DurationMS)
		}
		p.line(span{plain, "  "}, mark(e.State), span{plain, " " + name}, span{faint, prefixed("  ", after)})
		if e.State == event.Passing {
			p.indented(6, func() { p.steps(e.Steps) })
		}
	})
}

func (r *pretty) heading(text string) {
	r.section(func(p *page) { p.line(span{strong, text}) })
}

func (r *pretty) entry(e event.Example) {
	if severe(e.State) || e.State == event.Pending && len(e.Steps) > 0 {
		r.numbered++
		number := fmt.Sprintf("%3d) ", r.numbered)
		r.section(func(p *page) {
			p.line(append([]span{{mark(e.State).Tone, number}}, title(e)...)...)
			p.indented(len(number), func() { p.briefing(e) })
		})
		return
	}
	r.write(func(p *page) {
		p.line(span{plain, "  "}, mark(e.State), span{plain, " " + e.Name}, title(e)[1], span{link, prefixed("  ", cmp.Or(e.Spec, e.Declared))})
		p.indented(4, func() { p.text(faint, clip(event.FirstLine(e.Message), 2*valueColumns)) })
	})
}

// flush writes all that was held.
func (r *pretty) flush() {
	r.out.rest()
	if r.streaming != nil {
		r.endGroup(r.streaming)
		r.streaming = nil
	}
	for _, g := range r.groups {
		if g.count > 0 {
			r.heading(g.heading)
			r.endGroup(g)
		}
	}
	r.mutants.flush(r)
	r.checks.flush(r)
}

func (r *pretty) endGroup(g *group) {
	slices.SortStableFunc(g.held, func(a, b event.Example) int { return strings.Compare(a.Name, b.Name) })
	for _, e := range g.held {
		r.entry(e)
	}
	if !r.Verbose && g.count > g.limit {
		r.write(func(p *page) { p.line(span{faint, fmt.Sprintf("  … and %d more; -v lists them", g.count-g.limit)}) })
	}
	g.held, g.count = nil, 0
}

func (r *pretty) summary(s event.Summary) {
	if len(r.slowest.examples) > 0 {
		r.heading("Slowest")
		r.write(func(p *page) {
			for _, e := range r.slowest.examples {
				p.line(span{warn, fmt.Sprintf("%8s  ", duration(e.DurationMS))}, span{plain, e.Name}, span{link, prefixed("  ", e.Spec)})
			}
		})
	}
	p := &page{color: r.Color}
	if s.Examples > 0 {
		p.line(totals(s)...)
	}
	if len(s.Layers) > 0 {
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(s.Layers)) {
			parts = append(parts, fmt.Sprint(s.Layers[name], " ", name))
		}
		p.line(span{faint, "by layer: " + strings.Join(parts, ", ")})
	}
	if s.Mutants != nil {
		p.line(mutantTotals(*s.Mutants)...)
	}
	if p.Len() > 0 || r.checks.judged > 0 {
		p.line(r.lastLine(s)...)
		r.endDots()
		r.out.gap()
		r.out.print(p.String())
	}
}

func totals(s event.Summary) []span {
	line := []span{{strong, event.Count(s.Examples, "example")}}
	separator := ": "
	for _, c := range counts(s) {
		line = append(line, span{plain, separator}, c)
		separator = ", "
	}
	if s.Cached > 0 {
		line = append(line, span{faint, fmt.Sprintf(" (%d cached)", s.Cached)})
	}
	return line
}

// lastLine gives the verdict of a command that has checks, and what a rerun needs to know.
func (r *pretty) lastLine(s event.Summary) []span {
	facts := duration(float64(s.DurationMS)) + prefixed(" · ", baseOf(r.started))
	if r.started.Seed != 0 {
		facts += fmt.Sprint(" · seed ", r.started.Seed)
	}
	switch {
	case r.checks.judged == 0:
		return []span{{faint, facts}}
	case s.Actionable == 0:
		return []span{{good, "✓ Nothing to act on"}, {faint, " · " + facts}}
	}
	return []span{{bad, "✗ " + event.Count(s.Actionable, "thing") + " to act on"}, {faint, " · " + facts}}
}
