package check

import (
	"context"
	"os"
	"path"
	"slices"
	"strconv"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/selector"
)

// A Suite is the one run of the project's examples that all checks share.
type Suite struct {
	// Examples holds every result, by the folder of its package.
	Examples map[string][]event.Example
	// Unbuilt holds the folders whose tests do not compile.
	Unbuilt map[string]bool
	// Failures say why.
	Failures []gotest.BuildFailure
	// Excused are the unpassed examples of contracts that may be unfinished. They are not among Examples.
	Excused []event.Example
	// Red counts the examples that fail or err.
	Red int
	// Notes say which of those pass when they run alone.
	Notes []event.Note
	// Coverage is of the packages that the change touches.
	Coverage gotest.Coverage
}

// Suite runs the examples. If the tests check is selected, results are emitted as they
// come, but for those that the base may excuse.
func (s *Subject) Suite(ctx context.Context) (*Suite, error) {
	return s.suite.get(func() (*Suite, error) {
		_, excuse, err := s.Scenarios(ctx)
		if err != nil {
			return nil, err
		}
		suite := &Suite{Examples: map[string][]event.Example{}, Unbuilt: map[string]bool{}}
		memory := selector.Recall(s.Project.Cache)
		return suite, s.language.run(ctx, suite, memory, func(e event.Event) {
			example, ok := e.(event.Example)
			if !ok {
				s.Emit(e)
				return
			}
			if excuse(suite, example) {
				return
			}
			if example.State == event.Failing || example.State == event.Error {
				suite.Red += example.Weight()
			}
			if memory.Note(example); s.Selected("tests") && !excusable(example) {
				s.Emit(example)
			}
			if example.State == event.Passing {
				example.Rerun, example.RerunArgv = "", nil // there may be very many
			}
			suite.Examples[example.Dir] = append(suite.Examples[example.Dir], example)
		})
	})
}

// run runs the Go tests, shuffled and under the race detector.
func (s golang) run(ctx context.Context, suite *Suite, memory *selector.Memory, emit event.Sink) error {
	w, err := s.Workspace(ctx)
	if err != nil {
		return err
	}
	options := gotest.RunOptions{Exec: gotest.ExecOptions{Seed: s.Seed}}
	options.Build.Race = w.HasRace()
	options.Build.Cover = s.counted(w)
	if options.CoverDir, err = s.Project.Shared.Scratch(); err != nil {
		return err
	}
	defer os.RemoveAll(options.CoverDir) //nolint:errcheck // swept later if this fails
	jobs, err := s.jobs(ctx, w)
	if err != nil {
		return err
	}
	hollow := s.hollowTests(w)
	add := func(e event.Event) {
		if example, ok := e.(event.Example); ok {
			markHollow(&example, hollow[example.Dir])
			s.mark(&example)
			e = example
		}
		emit(e)
	}
	if suite.Failures, err = w.Run(ctx, jobs, options, add); err != nil {
		return err
	}
	for _, f := range suite.Failures {
		add(f.Example())
		for _, p := range f.Packages {
			suite.Unbuilt[p.Rel] = true
		}
	}
	if suite.Coverage, err = w.ReadCoverage(options.CoverDir); err != nil {
		return err
	}
	if err := s.retry(ctx, w, suite, options); err != nil {
		return err
	}
	return memory.Save(ctx, s.Project.Cache, jobs)
}

// mark adds to a result what only the check knows.
func (s *Subject) mark(e *event.Example) {
	if e.Test == "" && e.Cause != event.Build && e.State.Actionable() && s.Seed != 0 {
		gotest.AddRerunFlags(e, "--seed="+strconv.FormatInt(s.Seed, 10))
	}
}

// counted returns the import paths of the packages whose statements are counted.
func (s *Subject) counted(w *gotest.Workspace) []string {
	var paths []string
	for file := range s.Touched() {
		if p := w.PackageIn(path.Dir(file)); p != nil && (s.Selected("coverage") || s.Selected("mutants")) {
			paths = append(paths, p.ImportPath)
		}
	}
	for _, p := range w.Packages {
		if s.CoverProfile != "" {
			paths = append(paths, p.ImportPath)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// RedSuite is the result of a check that can judge only when the examples pass. If the
// tests check is not there to fail, this one does.
func (s *Subject) RedSuite() Result {
	if s.Selected("tests") {
		return Result{Skipped: "it is judged once the tests pass"}
	}
	return Result{Findings: []event.Finding{{Rule: "red", Message: "examples fail, so this cannot be judged", Remedy: "see them with: pawl run"}}}
}
