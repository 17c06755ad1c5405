package report

import (
	"bufio"
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

//go:embed page.html
var pageTemplate string

// html writes one page that needs no other file. Each example is rendered as
// it arrives, since its markup is smaller than its event.
type html struct {
	w        io.Writer
	template *template.Template
	source   source
	err      error

	started  event.RunStarted
	problems []template.HTML
	chapters map[chapterKey]*chapter
	features features
	checks   checklist
	trace    traceTables
	remarks  []string
	fatal    []event.Fatal
	mutants  mutantsByFile
}

// A chapter is a feature with its scenarios, or a package with its tests.
type chapter struct {
	chapterKey
	Summary event.Summary
	Text    string // a feature's description
	entries []htmlEntry
}

type chapterKey struct {
	Title     string
	IsFeature bool
}

type htmlEntry struct {
	at     string
	markup template.HTML
	rule   heading
}

// An htmlExample is what the template shows of an example.
type htmlExample struct {
	event.Example
	Title    string
	Prose    prose
	Explain  []span
	Excerpts []htmlExcerpt
}

type htmlExcerpt struct {
	At    string
	Lines []span
}

func newHTML(w io.Writer, _ Options) Reporter {
	t, err := template.New("page").Funcs(template.FuncMap{
		"safe": safe, "printed": printed, "mark": mark, "checkMark": checkMark, "proofMark": proofMark, "counts": counts, "duration": duration, "plural": event.Count, "rerun": rerun,
	}).Parse(pageTemplate)
	return &html{w: w, template: template.Must(t, err), chapters: map[chapterKey]*chapter{}, mutants: mutantsByFile{}, features: features{}}
}

func (h *html) Close() error { return h.err }

func (h *html) Report(e event.Event) {
	switch e := e.(type) {
	case event.RunStarted:
		h.started, h.source.root = e, e.Root
	case event.Example:
		h.add(e)
	case event.Mutant:
		h.mutants.add(e)
	case event.Scenario:
		h.trace.add(e)
	case event.Finding:
		h.checks.named(e.Check).addFinding(e)
	case event.Check:
		h.checks.named(e.Name).verdict = e
	case event.Fatal:
		h.fatal = append(h.fatal, e)
	case event.Summary:
		h.write(e)
	default:
		if text := remark(e); text != "" {
			h.remarks = append(h.remarks, text)
		}
	}
}

func (h *html) render(name string, e htmlExample) template.HTML {
	var b strings.Builder
	h.err = cmp.Or(h.err, h.template.ExecuteTemplate(&b, name, e))
	return template.HTML(b.String()) //nolint:gosec // the template has escaped it
}

func (h *html) add(e event.Example) {
	first, rest, _ := strings.Cut(e.Name, event.Separator)
	key, view := chapterKey{Title: first}, htmlExample{Example: e, Title: cmp.Or(rest, first)}
	if e.Feature != "" {
		key = chapterKey{e.Feature, true}
		if _, scenario, ok := strings.Cut(view.Title, e.Feature+event.Separator); ok {
			view.Title = scenario
		}
		view.Prose = h.features.around(&h.source, e.Declared)
		view.Title = strings.TrimPrefix(view.Title, view.Prose.Rule.Title+event.Separator)
	}
	c := h.chapters[key]
	if c == nil {
		c = &chapter{chapterKey: key}
		h.chapters[key] = c
	}
	c.Summary.Count(e)
	c.Text = cmp.Or(c.Text, view.Prose.Feature)
	c.entries = append(c.entries, htmlEntry{cmp.Or(e.Declared, e.Spec), h.render("entry", view), view.Prose.Rule})
	if e.State.Actionable() && len(h.problems) < maxHeld {
		view.Explain = explain(e)
		for _, at := range places(e) {
			view.Excerpts = append(view.Excerpts, htmlExcerpt{at, h.source.excerpt(at)})
		}
		h.problems = append(h.problems, h.render("problem", view))
	}
}

// A passage is the examples under one rule, or under none.
type passage struct {
	Rule    heading
	Entries []template.HTML
}

// Passages returns the chapter's examples in the order of their source.
func (c *chapter) Passages() (all []passage) {
	slices.SortStableFunc(c.entries, func(a, b htmlEntry) int {
		fileA, lineA, _ := event.SplitAt(a.at)
		fileB, lineB, _ := event.SplitAt(b.at)
		return cmp.Or(strings.Compare(fileA, fileB), lineA-lineB)
	})
	for _, e := range c.entries {
		if len(all) == 0 || all[len(all)-1].Rule != e.rule {
			all = append(all, passage{Rule: e.rule})
		}
		last := &all[len(all)-1]
		last.Entries = append(last.Entries, e.markup)
	}
	return all
}

type htmlCheck struct {
	event.Check
	Findings []event.Finding
}

func (h *html) write(s event.Summary) {
	data := struct {
		event.RunStarted
		Summary            event.Summary
		Against, Took      string
		Mutants            []span
		Mutated            []markedFile
		Fatal              []event.Fatal
		Checks             []htmlCheck
		Problems           []template.HTML
		Features, Packages []*chapter
		Remarks            []string
		Trace              traceTables
	}{Trace: h.trace, RunStarted: h.started, Summary: s, Against: baseOf(h.started), Took: duration(float64(s.DurationMS)), Fatal: h.fatal, Problems: h.problems, Remarks: h.remarks}
	if s.Mutants != nil {
		data.Mutants, data.Mutated = mutantTotals(*s.Mutants), h.mutants.marked(&h.source)
	}
	for _, item := range h.checks.items {
		item.verdict.Name, item.verdict.State = item.name, cmp.Or(item.verdict.State, event.CheckFailed)
		data.Checks = append(data.Checks, htmlCheck{item.verdict, item.findings})
	}
	for _, c := range slices.SortedFunc(maps.Values(h.chapters), func(a, b *chapter) int { return strings.Compare(a.Title, b.Title) }) {
		if c.IsFeature {
			data.Features = append(data.Features, c)
		} else {
			data.Packages = append(data.Packages, c)
		}
	}
	w := bufio.NewWriter(h.w)
	h.err = cmp.Or(h.err, h.template.Execute(w, data), w.Flush())
}
