package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// excusable reports whether an example is only a note if it was the same at the base.
func excusable(e event.Example) bool {
	return e.State == event.Pending || e.State == event.Risky || e.State == event.NotRun
}

func tests(ctx context.Context, s *Subject) (Result, error) {
	suite, err := s.Suite(ctx)
	if err != nil {
		return Result{}, err
	}
	r := Result{Failed: suite.Red > 0}
	var doubtful []event.Example
	var dirs []string
	all, ran := 0, 0
	for _, dir := range slices.Sorted(maps.Keys(suite.Examples)) {
		for _, e := range suite.Examples[dir] {
			if all += e.Weight(); excusable(e) {
				doubtful, dirs = append(doubtful, e), append(dirs, dir)
			} else if e.State != event.Skipped {
				ran += e.Weight()
			}
		}
	}
	same, err := s.asAtBase(ctx, slices.Compact(dirs))
	if err != nil {
		return r, err
	}
	for _, e := range doubtful {
		if same(e) {
			s.Emit(event.Excused{Example: e, Reason: "as it was at the base"})
		} else {
			r.Failed = true
			s.Emit(e)
		}
	}
	r.Notes = slices.Concat(suite.Notes, s.unrunFeatures(suite))
	if err := s.language.remark(ctx, &r, all); err != nil {
		return r, err
	}
	if ran == 0 && !r.Failed && !s.MayRunNothing {
		r.Findings = append(r.Findings, event.Finding{Rule: "nothing-ran", Message: "no example ran, so nothing was checked", Remedy: "write a test, or give those that are skipped what they need"})
	}
	return r, nil
}

func (s golang) remark(ctx context.Context, r *Result, all int) error {
	w, err := s.Workspace(ctx)
	if err != nil {
		return err
	}
	if c := s.Project.Config.Commands; c.Build+c.TestUnit+c.TestAcceptance+c.Coverage+c.Mutation != "" {
		r.Notes = append(r.Notes, event.Note{At: s.Project.ConfigFile, Message: "of [commands], a Go project uses only lint: pawl builds and runs its tests itself"})
	}
	ran := event.Count(all, "example") + ", shuffled"
	if s.Seed == 0 {
		ran = event.Count(all, "example") + ", in the order written"
	}
	r.Detail = ran + ", under the race detector"
	r.Notes = append(r.Notes, s.unseen(ctx, w)...)
	for _, m := range w.Modules[:min(1, len(w.Modules))] {
		if m.NoRace != "" {
			r.Detail = ran
			r.Notes = append(r.Notes, event.Note{Message: "the race detector did not run: " + m.NoRace})
		}
		if len(m.Dropped) > 0 {
			r.Notes = append(r.Notes, event.Note{Message: "check ignores these in GOFLAGS: " + strings.Join(m.Dropped, " ")})
		}
	}
	r.Findings, err = s.rigged(ctx)
	return err
}

// asAtBase returns a test of whether an example in one of dirs had the same state at the base.
func (s *Subject) asAtBase(ctx context.Context, dirs []string) (func(event.Example) bool, error) {
	if len(s.Change.Files) == 0 {
		return func(event.Example) bool { return true }, nil
	}
	base, err := s.language.atBase(ctx, dirs)
	states := map[string]event.State{}
	for dir, examples := range base {
		for _, e := range examples {
			states[dir+" "+e.Test] = e.State
			if e.Count > 1 { // it is named after whichever came first
				states[dir] = e.State
			}
		}
	}
	return func(e event.Example) bool { return states[e.Dir+" "+e.Test] == e.State || states[e.Dir] == e.State }, err
}
