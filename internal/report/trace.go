package report

import (
	"fmt"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// maxClaims is how many of a scenario's examples are shown without Verbose.
const maxClaims = 3

func proofMark(s event.ProofState) span {
	switch s {
	case event.Proven:
		return mark(event.Passing)
	case event.Disproven:
		return mark(event.Failing)
	default:
		return span{warn, "○"}
	}
}

// scenario writes a row of a trace, under its capability and requirement.
func (r *pretty) scenario(s event.Scenario) {
	if s.Aside && !r.Verbose {
		return
	}
	last := r.traced
	if r.traced = s; s.Capability != last.Capability {
		r.out.gap()
	}
	r.write(func(p *page) {
		if s.Capability != last.Capability {
			p.line(span{strong, s.Capability})
		}
		if s.Capability != last.Capability || s.Requirement != last.Requirement {
			p.line(span{plain, "  " + s.Requirement})
		}
		at := ""
		if s.State != event.Proven {
			at = s.At
		}
		p.line(span{plain, "    "}, proofMark(s.State), span{plain, " " + s.Name}, span{warn, prefixed("  from ", s.Change)}, span{link, prefixed("  ", at)})
		passed := 0
		for _, e := range s.Examples {
			if e.State != event.Passing {
				p.line(span{faint, "        " + e.Name}, span{mark(e.State).Tone, "  " + strings.ReplaceAll(string(e.State), "_", " ")})
			} else if passed++; passed <= maxClaims || r.Verbose {
				p.line(span{faint, "        " + e.Name})
			}
		}
		if passed > maxClaims && !r.Verbose {
			p.line(span{faint, fmt.Sprintf("        … and %d more; -v lists them", passed-maxClaims)})
		}
	})
}

// traceTables is a trace as the HTML report shows it: a table for each capability.
type traceTables []*traceTable

type traceTable struct {
	Capability string
	Rows       []traceRow
	Proven     int
	Open       bool
	head       int // the row that names the last requirement
}

type traceRow struct {
	event.Scenario
	// Span is, on a requirement's first row, how many it has.
	Span int
}

func (ts *traceTables) add(s event.Scenario) {
	if n := len(*ts); n == 0 || (*ts)[n-1].Capability != s.Capability {
		*ts = append(*ts, &traceTable{Capability: s.Capability})
	}
	t := (*ts)[len(*ts)-1]
	if t.Rows = append(t.Rows, traceRow{Scenario: s}); t.Rows[t.head].Requirement != s.Requirement {
		t.head = len(t.Rows) - 1
	}
	t.Rows[t.head].Span++
	if s.State == event.Proven {
		t.Proven++
	}
	t.Open = t.Open || !s.Aside || s.Change != "" || s.State == event.Disproven
}
