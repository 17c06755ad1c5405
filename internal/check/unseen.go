package check

import (
	"context"
	"go/ast"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/story/feature"
)

// What bears on a change may lie outside the suite or outside git. Where that is often meant, it is a note.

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

// unseen names what bears on the change and is outside it.
func (s *Subject) unseen(ctx context.Context, w *gotest.Workspace) []event.Note {
	if len(s.Change.Files) == 0 {
		return nil
	}
	files, _ := s.Change.Repo.Files(ctx) // git has just listed them for the change
	slices.Sort(files)
	return append(s.unrunModules(w, files), s.ignoredCode(w, files)...)
}

// ignoredCode names the first hand-written Go file that is built and that git does not see.
func (s *Subject) ignoredCode(w *gotest.Workspace, files []string) []event.Note {
	for _, p := range w.Packages {
		for _, abs := range slices.Concat(p.SourceFiles(), p.TestFiles()) {
			file := s.Project.Rel(abs)
			i, seen := slices.BinarySearch(files, file)
			if seen || i > 0 && strings.HasPrefix(file, files[i-1]+"/") { // or in a submodule
				continue
			}
			if src, _ := s.Project.Read(file); !ast.IsGenerated(source.Parse(file, src).Syntax) {
				return []event.Note{{At: file, Message: "this file is built, but git ignores it, so no check judges it and no clone has it"}}
			}
		}
	}
	return nil
}

// strayCode finds new code that the project builds from a place where coverage and mutation do not look.
func (s *Subject) strayCode(ctx context.Context) ([]event.Finding, error) {
	var findings []event.Finding
	for _, f := range s.Change.Files {
		dir := path.Dir(f.Path)
		if path.Ext(f.Path) != ".go" || f.Deleted() || strings.Contains("/"+f.Path, "/vendor/") {
			continue
		}
		found := event.Finding{Rule: "hidden", At: f.Path, Files: []string{f.Path}}
		if info, err := os.Lstat(s.Project.Abs(f.Path)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			if !gotest.Hidden(dir) && path.Ext(string(f.New)) != ".go" {
				found.Message, found.Remedy = "this is a link to a file that no check reads as Go", "make it a file"
			}
		} else if f.Added() && (gotest.Hidden(dir) || s.startsProject(dir)) && !strings.HasSuffix(f.Path, "_test.go") && !ast.IsGenerated(source.Parse(f.Path, f.New).Syntax) {
			w, err := s.Workspace(ctx)
			if err != nil {
				return nil, err
			}
			if w.PackageIn(dir) == nil && w.Imported(dir) {
				found.Message, found.Remedy = "production code imports this package, and where it lies no check judges it", "move it to where `go test ./...` finds it"
			}
		}
		if found.Message != "" {
			findings = append(findings, found)
		}
	}
	return findings, nil
}

// startsProject reports whether the change makes a folder part of a nested project.
func (s *Subject) startsProject(dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if f, ok := s.Change.File(path.Join(dir, config.File)); ok && f.Added() {
			return true
		}
	}
	return false
}

// unrunModules names the nested modules that build on changed code, and whose tests did not run.
func (s *Subject) unrunModules(w *gotest.Workspace, files []string) []event.Note {
	changed := map[string]bool{}
	for file := range s.Touched() {
		changed[gotest.ModuleOf(s.Project.Abs(file))] = true
	}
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
