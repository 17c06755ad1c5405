package report

import (
	"fmt"

	"github.com/pawlspec/pawl/internal/event"
)

// This file is all that the formats for people know about mutants.

// A mutantList is the mutants' part of the pretty and dot formats.
type mutantList struct{ missed []event.Mutant }

func (l *mutantList) add(r *pretty, m event.Mutant) {
	if _, ok := mutantNote(m); ok {
		l.missed = append(l.missed, m)
	} else if m.State == "" || r.Verbose {
		r.write(func(p *page) {
			p.line(span{faint, m.ID + "  "}, span{link, m.At + "  "}, span{plain, m.Original + " → " + m.Replacement}, span{faint, prefixed("  ", string(m.State))})
		})
	}
}

func (l *mutantList) flush(r *pretty) {
	if len(l.missed) > 0 {
		r.heading("Mutants that no example caught")
	}
	for _, m := range l.missed {
		r.section(func(p *page) {
			p.indent = "  "
			p.line(span{link, m.At}, span{warn, "  " + string(m.State)}, span{faint, "  " + m.Kind + "  " + m.ID})
			p.line(span{good, "- " + m.Original})
			p.line(span{bad, "+ " + m.Replacement})
		})
	}
	l.missed = nil
}

// mutantNote words a mutant that was missed, for the formats that have no part for mutants.
func mutantNote(m event.Mutant) (event.Note, bool) {
	return event.Note{Check: "mutants", At: m.At, Message: fmt.Sprintf("%s mutant %s: %s → %s", m.State, m.ID, m.Original, m.Replacement)},
		m.State == event.Survived || m.State == event.Uncovered
}

func mutantTotals(c event.MutantCounts) []span {
	return []span{
		{strong, plural(c.Killed+c.Timeout+c.Survived+c.Uncovered, "mutant")},
		{plain, fmt.Sprintf(": %d caught, %d survived, %d uncovered; score %g%%", c.Killed+c.Timeout, c.Survived, c.Uncovered, c.Score)},
	}
}
