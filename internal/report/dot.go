package report

import (
	"cmp"
	"io"

	"github.com/pawlspec/pawl/internal/event"
)

// newDot is pretty with a character an example in place of the live line.
func newDot(w io.Writer, o Options) Reporter {
	o.Live = false
	r := prettyFor(w, o)
	r.dots = true
	return r
}

func (r *pretty) dot(e event.Example) {
	if r.column >= min(cmp.Or(r.Width, 80), 80) {
		r.endDots()
	}
	p := &page{color: r.Color}
	p.spans(span{mark(e.State).Tone, dotFor(e.State)})
	r.out.print(p.String())
	r.column++
}

func (r *pretty) endDots() {
	if r.column > 0 {
		r.column = 0
		r.out.print("\n")
	}
}

func dotFor(s event.State) string {
	switch s {
	case event.Passing:
		return "."
	case event.Failing:
		return "F"
	case event.Error:
		return "E"
	case event.Pending:
		return "P"
	case event.Skipped:
		return "S"
	case event.Risky:
		return "R"
	}
	return "N"
}
