package check

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/openspec"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/vacuous"
	"github.com/pawlspec/pawl/story/capability"
)

// trace answers for the scenarios that the change adds, edits or stops proving.
func trace(ctx context.Context, s *Subject) (Result, error) {
	now, base, skipped, err := s.openspec()
	if now == nil {
		return Result{Skipped: skipped}, err
	}
	suite, err := s.Suite(ctx)
	if err != nil {
		return Result{}, err
	}
	if len(suite.Unbuilt) > 0 {
		return s.RedSuite(), nil
	}
	t, err := traceOf(now, suite.All())
	if err != nil {
		return Result{Findings: []event.Finding{{Rule: "unreadable", Message: err.Error(), Remedy: "mend that file"}}}, nil //nolint:nilerr // it is the finding
	}
	if len(t.Rows)+len(t.Strays) == 0 {
		return Result{Skipped: "no main spec or started change has a scenario"}, nil
	}
	var unproven []*openspec.Row
	for _, row := range t.Rows {
		e := row.Event()
		e.Aside = true
		if s.Emit(e); e.State != event.Proven {
			unproven = append(unproven, row)
		}
	}
	r := Result{Detail: fmt.Sprintf("%d of %s proven", len(t.Rows)-len(unproven), event.Count(len(t.Rows), "scenario"))}
	owed, err := s.owedAtBase(ctx, base, unproven, t.Strays)
	old := 0
	for _, row := range unproven {
		if owed[row.Key()]--; owed[row.Key()] >= 0 {
			old++
		} else {
			r.Findings = append(r.Findings, t.Finding(row))
		}
	}
	for _, stray := range t.Strays {
		if f := t.StrayFinding(stray); owed[stray.Key()] > 0 {
			r.Notes = append(r.Notes, event.Note{At: f.At, Message: f.Message + ", as at the base"})
		} else {
			r.Findings = append(r.Findings, f)
		}
	}
	if old > 0 {
		r.Notes = append(r.Notes, event.Note{Message: event.Count(old, "scenario") + " unproven, as at the base; see them with: pawl trace"})
	}
	return r, err
}

func traceOf(p *openspec.Project, examples []event.Example) (*openspec.Trace, error) {
	stages, err := p.Stages()
	if err != nil {
		return nil, err
	}
	return Trace(p, stages, examples)
}

// Trace matches examples with scenarios, once those of Go tests that cannot fail are marked as
// risky. The tests are read through the folder, and so are the base's if it is.
func Trace(p *openspec.Project, stages map[string]capability.Stage, examples []event.Example) (*openspec.Trace, error) {
	hollow := map[string][]vacuous.Test{}
	for i, e := range examples {
		if e.State != event.Passing || e.Dir == "" || !openspec.MakesClaim(e) {
			continue
		}
		if _, known := hollow[e.Dir]; !known {
			var files []*source.File
			entries, _ := os.ReadDir(p.Abs(e.Dir)) // what cannot be read is not known to be hollow
			for _, entry := range entries {
				if file := path.Join(e.Dir, entry.Name()); strings.HasSuffix(file, "_test.go") {
					if data, _ := p.Read(file); data != nil {
						files = append(files, source.Parse(file, data))
					}
				}
			}
			hollow[e.Dir] = vacuous.Find(files)
		}
		markHollow(&examples[i], hollow[e.Dir])
	}
	return p.Trace(stages, examples)
}

// owedAtBase counts, by key, the scenarios that were unproven at the base and the claims that were stray.
func (s *Subject) owedAtBase(ctx context.Context, base *openspec.Project, unproven []*openspec.Row, strays []openspec.Stray) (map[string]int, error) {
	owed := map[string]int{}
	if len(unproven)+len(strays) == 0 {
		return owed, nil
	}
	suite, err := s.Suite(ctx)
	if err != nil {
		return owed, err
	}
	examples := suite.Examples
	if len(s.Change.Files) > 0 {
		dirs, err := s.language.mayHaveProved(ctx, suite)
		if err != nil {
			return owed, err
		}
		for _, row := range unproven {
			for _, e := range row.Examples {
				dirs = append(dirs, e.Dir)
			}
		}
		for _, stray := range strays {
			dirs = append(dirs, stray.Example.Dir)
		}
		slices.Sort(dirs)
		if examples, err = s.language.atBase(ctx, slices.Compact(dirs)); err != nil || slices.ContainsFunc(examples["."], s.language.unknown) {
			return owed, err
		}
	}
	// A base that cannot be read excuses nothing.
	if t, _ := traceOf(base, (&Suite{Examples: examples}).All()); t != nil {
		for _, row := range t.Rows {
			if row.State() != event.Proven {
				owed[row.Key()]++
			}
		}
		for _, stray := range t.Strays {
			owed[stray.Key()]++
		}
	}
	return owed, nil
}

// mayHaveProved returns the folders in which the base may have proved what nothing proves now:
// those of changed Go files, of the packages whose tests import them, and of packages with
// stories or claims, whose names may come from any file.
func (s golang) mayHaveProved(ctx context.Context, suite *Suite) ([]string, error) {
	w, err := s.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	code, data := map[string]bool{}, map[string]bool{}
	for _, f := range s.Change.Files {
		dir := path.Dir(f.Path)
		if strings.HasSuffix(f.Path, ".go") || path.Base(f.Path) == "go.mod" {
			code[dir] = true
			continue
		}
		for w.PackageIn(dir) == nil && dir != "." {
			dir = path.Dir(dir)
		}
		data[dir] = true
	}
	dirs := slices.Collect(maps.Keys(code))
	for _, p := range w.Packages {
		_, tellsStories := p.ScenarioHosts(true)
		affected := data[p.Rel] || len(data) > 0 && (tellsStories || slices.ContainsFunc(suite.Examples[p.Rel], openspec.MakesClaim))
		for _, dep := range p.TestDeps() {
			affected = affected || code[dep.Rel]
		}
		if affected && p.HasTests() {
			dirs = append(dirs, p.Rel)
		}
	}
	return dirs, nil
}
