package check

import (
	"context"
	"path"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/story/feature"
)

// Some tests bear on a change and are not in the suite. That is often meant, so they are notes.

// unrunFeatures names the new features of which no scenario ran, in a project where some did.
func (s *Subject) unrunFeatures(suite *Suite) []event.Note {
	ran := map[string]bool{}
	note := func(examples []event.Example) {
		for _, e := range examples {
			if file, _, _ := event.SplitAt(e.Declared); feature.Is(file) {
				ran[file] = true
			}
		}
	}
	for _, examples := range suite.Examples {
		note(examples)
	}
	if note(suite.Excused); len(ran) == 0 || len(suite.Unbuilt) > 0 {
		return nil
	}
	var notes []event.Note
	for _, f := range s.Change.Files {
		if !feature.Is(f.Path) || !f.Added() || ran[f.Path] || gotest.Hidden(path.Dir(f.Path)) {
			continue
		}
		if parsed, err := feature.Parse(f.Path, f.New); err != nil || slices.ContainsFunc(parsed.Scenarios, func(s feature.Scenario) bool { return !s.Unfinished() }) {
			notes = append(notes, event.Note{At: f.Path, Message: "no suite ran a scenario of this new feature, so it checks nothing"})
		}
	}
	return notes
}

// unrunModules names the nested modules that build on changed code, and whose tests did not run.
func (s *Subject) unrunModules(ctx context.Context, w *gotest.Workspace) []event.Note {
	changed := map[string]bool{}
	for file := range s.Touched() {
		changed[gotest.ModuleOf(s.Project.Abs(file))] = true
	}
	if len(changed) == 0 {
		return nil
	}
	files, _ := s.Change.Repo.Files(ctx) // git has just listed them for the change
	var notes []event.Note
	for _, file := range files {
		dir := path.Dir(file)
		if path.Base(file) != "go.mod" || gotest.Hidden(dir) || slices.ContainsFunc(w.Modules, func(m *gotest.Module) bool { return m.Dir == s.Project.Abs(dir) }) {
			continue
		}
		data, _ := s.Project.Read(file)
		mod, err := modfile.Parse(file, data, nil)
		if err == nil && slices.ContainsFunc(mod.Replace, func(r *modfile.Replace) bool { return changed[s.Project.Abs(path.Join(dir, r.New.Path))] }) {
			notes = append(notes, event.Note{At: file, Message: "this module builds on the changed code, and its tests did not run; a go.work that uses it brings them in"})
		}
	}
	return notes
}
