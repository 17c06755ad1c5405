package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// A checklist gathers findings and notes under their checks, which run side by side.
type checklist struct {
	items  []*checkItem
	judged int // verdicts written so far
}

type checkItem struct {
	name     string
	verdict  event.Check // its State is empty when a command has findings but no checks
	findings []event.Finding
	notes    []event.Note
}

func (c *checklist) named(name string) *checkItem {
	for _, item := range c.items {
		if item.name == name {
			return item
		}
	}
	c.items = append(c.items, &checkItem{name: name})
	return c.items[len(c.items)-1]
}

func (i *checkItem) addFinding(f event.Finding) { i.findings = append(i.findings, f) }
func (i *checkItem) addNote(n event.Note)       { i.notes = append(i.notes, n) }

// maxNotes is how many of a check's notes are shown without Verbose.
const maxNotes = 10

func (c *checklist) flush(r *pretty) {
	// The same order each time, with the failures last, where the eye lands.
	rank := map[event.CheckState]int{event.CheckSkipped: 1, event.CheckPassed: 2, event.CheckFailed: 3}
	slices.SortStableFunc(c.items, func(a, b *checkItem) int {
		if a.verdict.State == "" && b.verdict.State == "" {
			return 0
		}
		return cmp.Or(rank[a.verdict.State]-rank[b.verdict.State], cmp.Compare(a.name, b.name))
	})
	nameWidth := 0
	for _, item := range c.items {
		nameWidth = max(nameWidth, len(item.name))
	}
	r.section(func(p *page) {
		for _, item := range c.items {
			v, indent := item.verdict, 0
			if v.State != "" {
				c.judged++
				indent = 4
				about := span{plain, v.Detail}
				if v.State == event.CheckSkipped {
					about = span{faint, cmp.Or(v.Reason, v.Detail)}
				}
				if about.Text != "" {
					about.Text = strings.Repeat(" ", nameWidth-len(item.name)+2) + about.Text
				}
				took := ""
				if v.DurationMS >= 1000 {
					took = "  " + duration(float64(v.DurationMS))
				}
				p.line(checkMark(v.State), span{strong, " " + item.name}, about, span{faint, took})
			}
			p.indented(indent, func() { item.write(p, r.Verbose) })
		}
	})
	c.items = nil
}

func (i *checkItem) write(p *page, verbose bool) {
	for n, f := range i.findings {
		// A run of findings with one remedy gives it once, at the end.
		if n+1 < len(i.findings) && i.findings[n+1].Remedy == f.Remedy {
			f.Remedy = ""
		}
		p.finding(f)
	}
	for n, note := range i.notes {
		if n == maxNotes && !verbose {
			p.line(span{faint, fmt.Sprintf("… and %d more notes; -v lists them", len(i.notes)-n)})
			break
		}
		p.note(note)
	}
}
