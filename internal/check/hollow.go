package check

import (
	"context"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/vacuous"
)

// testFiles parses a package's test files as they are now, and as they were at the base.
func (s *Subject) testFiles(p *gotest.Package) (now, before []*source.File) {
	for _, abs := range p.TestFiles() {
		file := s.Project.Rel(abs)
		src, _ := s.Project.Read(file) // the build reports a file that cannot be read
		now = append(now, source.Parse(file, src))
		if _, changed := s.Change.File(file); !changed {
			before = append(before, now[len(now)-1])
		}
	}
	for _, f := range s.Change.Files {
		if path.Dir(f.Path) == p.Rel && strings.HasSuffix(f.Path, "_test.go") && f.Before() != nil {
			before = append(before, source.Parse(f.Path, f.Before()))
		}
	}
	return now, before
}

// hollowTests returns, by folder, the tests that cannot fail and were not like that at the base.
func (s *Subject) hollowTests(w *gotest.Workspace) map[string][]vacuous.Test {
	hollow := map[string][]vacuous.Test{}
	for _, f := range s.Change.Files {
		dir := path.Dir(f.Path)
		p := w.PackageIn(dir)
		if _, done := hollow[dir]; done || p == nil || !strings.HasSuffix(f.Path, "_test.go") {
			continue
		}
		now, before := s.testFiles(p)
		old := vacuous.Find(before)
		hollow[dir] = slices.DeleteFunc(vacuous.Find(now), func(t vacuous.Test) bool {
			i := slices.IndexFunc(old, func(o vacuous.Test) bool { return o.Name == t.Name })
			if i < 0 { // it may have been renamed, but not copied
				i = slices.IndexFunc(old, func(o vacuous.Test) bool {
					return o.Body == t.Body && !slices.ContainsFunc(p.Tests(), func(other source.Test) bool { return other.Name == o.Name })
				})
			}
			return i >= 0
		})
	}
	return hollow
}

// markHollow makes an example risky if it passed as part of a test that cannot fail.
func markHollow(e *event.Example, hollow []vacuous.Test) {
	for _, t := range hollow {
		if e.State == event.Passing && (strings.HasPrefix(e.Test+"/", t.Name+"/") || e.Kind != "" && e.Declared == event.At(t.File, t.Line)) {
			e.State, e.Spec = event.Risky, event.At(t.File, t.Line)
			e.Message = t.Why + "; assert on a result, or, if it looks for a panic or a race, say so in its name"
		}
	}
}

// rigged returns the new production code that passes tests without doing the work.
func (s *Subject) rigged(ctx context.Context) ([]event.Finding, error) {
	w, err := s.Workspace(ctx)
	if err != nil || len(s.Touched()) == 0 {
		return nil, err
	}
	const excuse = ", or excuse the line with " + source.IgnoreDirective + " REASON for a person to approve"
	var findings []event.Finding
	support := w.Support()
	for _, file := range slices.Sorted(maps.Keys(s.Touched())) {
		f, _ := s.Change.File(file)
		p := w.PackageIn(path.Dir(file))
		if p == nil || support[p.Rel] || strings.Contains("/"+file, "/internal/pawl/") {
			continue
		}
		now, before := source.Parse(file, f.New), source.Parse(file, f.Before())
		if probes := vacuous.Probes(now); len(probes) > len(vacuous.Probes(before)) {
			for _, probe := range probes {
				if s.Touched()[file].Overlaps(probe.Line, probe.Line) {
					findings = append(findings, event.Finding{Rule: "under-test", At: event.At(file, probe.Line),
						Message: "production code asks whether it is under test, through " + probe.How,
						Remedy:  "pass in what the tests need to vary" + excuse})
				}
			}
		}
		if ast.IsGenerated(now.Syntax) {
			continue
		}
		tests := sync.OnceValue(func() []*source.File {
			files, _ := s.testFiles(p)
			for _, f := range s.Change.Files {
				if strings.HasSuffix(f.Path, "_test.go") && path.Dir(f.Path) != p.Rel {
					files = append(files, source.Parse(f.Path, f.New))
				}
			}
			return files
		})
		for _, pin := range vacuous.Pins(now, before, tests) {
			findings = append(findings, event.Finding{Rule: "hard-coded", At: event.At(file, pin.Line),
				Message: pin.Func + " ignores its input and returns " + pin.Value + ", the value that a test expects",
				Remedy:  "add an example with another result, and compute both" + excuse})
		}
	}
	return findings, nil
}
