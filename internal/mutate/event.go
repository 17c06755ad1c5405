package mutate

import (
	"fmt"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
)

// Event words the verdict for the reports.
func (v Verdict) Event(w *gotest.Workspace) event.Mutant {
	e := event.Mutant{
		ID: v.ID, State: v.State, Kind: v.Kind, Function: v.Func,
		At:       fmt.Sprintf("%s:%d:%d", w.Project.Rel(v.File.Path), v.At.Line, v.At.Column),
		Range:    &event.Range{Line: v.Start.Line, Column: v.Start.Column, EndLine: v.End.Line, EndColumn: v.End.Column},
		Original: v.Original(), Replacement: v.Replacement,
		RanPastCount: v.Passed, Reason: v.Reason, Cached: v.Cached,
		RerunArgv: []string{"mutate", "--id", v.ID, "--format=agent"},
	}
	if len(v.KilledBy) > 0 {
		e.KilledBy = v.KilledBy[0].String()
	}
	for _, t := range v.Past {
		e.RanPast = append(e.RanPast, t.String())
	}
	return e
}

// String gives the example's full name.
func (t Test) String() string { return t.Package.Example(t.Name).Name }

// Notes points out the directives that excuse nothing.
func Notes(w *gotest.Workspace, files []*mutant.File) (notes []event.Note) {
	for _, f := range files {
		for _, line := range f.Bare {
			notes = append(notes, event.Note{At: event.At(w.Project.Rel(f.Path), line), Message: "this //pawl:ignore gives no reason, so it excuses nothing"})
		}
	}
	return notes
}
