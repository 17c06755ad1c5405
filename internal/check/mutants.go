package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/mutate"
)

func mutants(ctx context.Context, s *Subject) (Result, error) {
	none := Result{Skipped: "the change touches no Go code that can be mutated"}
	if len(s.Touched()) == 0 {
		return none, nil
	}
	w, err := s.Workspace(ctx)
	if err != nil {
		return Result{}, err
	}
	files, findErr := mutate.Find(ctx, w, mutate.Scope{Packages: w.Packages}.OnLines(w, s.Touched()))
	if findErr == nil && len(files) == 0 {
		return none, nil
	}
	suite, err := s.Suite(ctx)
	switch {
	case err != nil:
		return Result{}, err
	case suite.Red > 0:
		return s.RedSuite(), nil
	case findErr != nil:
		return Result{}, findErr
	}
	jobs, err := s.PassingJobs(ctx)
	if err != nil {
		return Result{}, err
	}
	verdicts, err := mutate.Judge(ctx, w, files, mutate.Options{Tests: jobs, Sink: s.Emit, Reaches: func(p *gotest.Package, m *mutant.Mutant) bool {
		return suite.Coverage.MayReach(p, s.Project.Rel(m.File.Path), m.At.Line, m.At.Column)
	}})
	if red, ok := errors.AsType[*mutate.Red](err); ok {
		return unsteady(red), nil
	} else if err != nil {
		return Result{}, err
	}
	judged := make([]event.Mutant, len(verdicts))
	for i, v := range verdicts {
		judged[i] = v.Event(w)
		s.Emit(judged[i])
	}
	r := MutationScore(judged, s.Project.Config.Mutation.Min)
	r.Findings = append(r.Findings, StrictMutants(judged, s.Project.Config)...)
	r.Notes = mutate.Notes(w, files)
	return r, nil
}

// unsteady is the result when examples that have just passed fail with no mutant.
func unsteady(red *mutate.Red) (r Result) {
	for _, e := range red.Examples {
		r.Findings = append(r.Findings, event.Finding{
			Rule: "red", At: e.Spec, Detail: e.Output,
			Message: fmt.Sprintf("%s fails when the tests run in order and without the race detector, so no mutant can be judged: %s", e.Name, e.Message),
			Remedy:  "make it pass each time; see it with: pawl run --no-cache " + e.Dir,
		})
	}
	return r
}

const missedRemedy = "add an example that fails under each mutant that was missed; if one changes nothing that can be seen, put //pawl:ignore REASON on its line"

// MutationScore fails if under least percent of the mutants were caught.
func MutationScore(judged []event.Mutant, least float64) (r Result) {
	var c event.MutantCounts
	for _, m := range judged {
		c.Add(m.State)
	}
	caught := c.Killed + c.Timeout
	all := caught + c.Survived + c.Uncovered
	if all == 0 {
		return Result{Skipped: "every mutant is ignored or does not compile"}
	}
	r.Detail = fmt.Sprintf("%d of %s caught: %v%%, and %v%% is required", caught, event.Count(all, "mutant"), c.Score, least)
	if float64(100*caught) < least*float64(all) {
		r.Findings = []event.Finding{{Check: "mutants", Rule: "score", Message: r.Detail, Remedy: missedRemedy}}
	}
	return r
}

// StrictMutants returns a finding for each strict file in which a mutant was missed.
func StrictMutants(judged []event.Mutant, c config.Config) []event.Finding {
	missed := map[string][]event.Mutant{}
	var files []string
	for _, m := range judged {
		if file, _, _ := event.SplitAt(m.At); m.State.Missed() && c.StrictMutation(file) {
			files, missed[file] = append(files, file), append(missed[file], m)
		}
	}
	var findings []event.Finding
	for _, file := range slices.Compact(files) {
		findings = append(findings, event.Finding{
			Check: "mutants", Rule: "strict", At: missed[file][0].At, Remedy: missedRemedy,
			Message: fmt.Sprintf("the examples miss %s in %s, which is strict", event.Count(len(missed[file]), "mutant"), file),
		})
	}
	return findings
}
