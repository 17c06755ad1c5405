package mutate

import (
	"path"
	"slices"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
)

// OnLines narrows the scope to the mutants on the given lines of files, named from the project's root.
func (s Scope) OnLines(w *gotest.Workspace, lines map[string]change.Lines) Scope {
	touched := map[*gotest.Package]bool{}
	for file := range lines {
		touched[w.PackageIn(path.Dir(file))] = true
	}
	s.Packages = slices.DeleteFunc(slices.Clone(s.Packages), func(p *gotest.Package) bool { return !touched[p] })
	return s.Where(func(m *mutant.Mutant) bool {
		// An edit inside a body is no reason to remove all of it: the edited statement has its own mutants.
		if m.Kind == "branch" && m.Start.Line != m.End.Line {
			return lines[w.Project.Rel(m.File.Path)].Overlaps(m.At.Line, m.At.Line)
		}
		return lines[w.Project.Rel(m.File.Path)].Overlaps(min(m.At.Line, m.Start.Line), m.End.Line)
	})
}

// Where narrows the scope to the mutants that keep accepts.
func (s Scope) Where(keep func(*mutant.Mutant) bool) Scope {
	before := s.Keep
	s.Keep = func(m *mutant.Mutant) bool { return (before == nil || before(m)) && keep(m) }
	return s
}
