package contract

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// Siblings returns the Go files in a file's folder that are, like it, tests or not.
func (b *Board) Siblings(file string) map[string][]byte {
	files := map[string][]byte{}
	entries, _ := os.ReadDir(b.Tree.Abs(path.Dir(file))) // a folder that is gone has none
	for _, entry := range entries {
		name := path.Join(path.Dir(file), entry.Name())
		if source.IsGo(name) && strings.HasSuffix(name, "_test.go") == strings.HasSuffix(file, "_test.go") {
			if data, _ := b.Read(name); data != nil {
				files[name] = data
			}
		}
	}
	return files
}

// InGo reports whether the project is in Go.
func (b *Board) InGo() bool { return b.Config.Language == "go" }

// Freeze works out what approving the red of the examples would freeze: the steps and
// tests that ran, the files of the helpers given, and the data that they name. all lists
// the project's files. The findings are wiring points that must be mended first.
func (b *Board) Freeze(c *Contract, examples []event.Example, helpers, all []string) (freeze.Set, []event.Finding, error) {
	uses := freeze.Uses{Tests: map[string][]string{}, Claims: func(label string) bool {
		return slices.ContainsFunc(examples, func(e event.Example) bool { return strings.Contains(fold(e.Name), fold(label)) })
	}}
	paths, foreign, placed := slices.Clone(helpers), false, true
	for _, e := range examples {
		tests := b.Siblings(path.Join(e.Dir, "_test.go"))
		top, _, _ := strings.Cut(e.Test, "/")
		uses.Tests[e.Dir], foreign = append(uses.Tests[e.Dir], top), foreign || len(tests) == 0
		paths = slices.AppendSeq(paths, maps.Keys(tests))
		places := []string{e.Declared, e.Spec}
		for _, step := range e.Steps {
			places, uses.Steps, placed = append(places, step.Defined), append(uses.Steps, step.Defined), placed && step.Defined != ""
		}
		for _, place := range places {
			if file, _, _ := event.SplitAt(place); filepath.IsLocal(file) && b.RoleOf(file) == Test {
				paths = append(paths, file)
			}
		}
	}
	if !placed {
		uses.Steps = nil
	}
	for _, file := range all {
		// Where pawl cannot follow imports, the steps' helpers and data are whatever [paths] says.
		_, changed := b.file(file)
		unit := b.Config.Paths.UnitTests.Match(file)
		if b.RoleOf(file) == Test && !source.IsGo(file) && (b.Config.Paths.AcceptanceTests.Match(file) && (foreign || !unit) || foreign && !unit && (changed || b.Config.Paths.Features.Match(file))) {
			paths = append(paths, file)
		}
	}
	files, err := b.cutAll(paths)
	if err != nil {
		return nil, nil, err
	}
	set, faults := freeze.Take(files, uses)
	data, err := b.cutAll(b.dataOf(c, set, files, all))
	maps.Copy(set, freeze.Whole(data...))
	var findings []event.Finding
	for _, e := range examples {
		if file, _, _ := event.SplitAt(e.Declared); !b.InGo() && len(e.Steps) == 0 && (file == "" && len(set) == 0 || file != "" && b.RoleOf(file) == Source) {
			findings = append(findings, event.Finding{Check: "red", Rule: "inline", At: e.Declared, Message: e.Name + " is not in a file of tests, so it cannot be frozen",
				Remedy: "move it to a file under paths.unit_tests or paths.acceptance_tests; in Rust, that is tests/"})
		}
	}
	for _, f := range faults {
		findings = append(findings, event.Finding{Check: "red", Rule: "wiring", At: f.At, Message: f.Message + ", which could then be changed",
			Remedy: "a " + freeze.Marker + " comment covers the statement that it ends, or those below it as far as an empty line: put an empty line before this one"})
	}
	return set, findings, err
}

func (b *Board) cutAll(paths []string) ([]*freeze.File, error) {
	slices.Sort(paths)
	var files []*freeze.File
	for _, file := range slices.Compact(paths) {
		if info, err := os.Stat(b.Tree.Abs(file)); err != nil || info.Mode()&fs.ModeType != 0 {
			continue
		}
		f, err := b.Cut(file)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

// dataOf returns the test data that frozen code or a step names, as a file or by its folder.
func (b *Board) dataOf(c *Contract, set freeze.Set, files []*freeze.File, all []string) []string {
	named := map[string]bool{}
	for _, f := range files {
		texts := set.Strings(f)
		for _, s := range c.Scenarios {
			for _, step := range s.Steps {
				texts = append(texts, strings.FieldsFunc(step.Text, func(r rune) bool { return r == ' ' || r == '"' })...)
			}
		}
		for _, text := range texts {
			if fixed := strings.IndexAny(text, "%*"); fixed >= 0 {
				text = path.Dir(text[:fixed] + "x")
			}
			if len(set[f.Path]) > 0 && strings.Trim(text, "./") != "" {
				named[path.Join(path.Dir(f.Path), text)] = true
			}
		}
	}
	var data []string
	for _, file := range all {
		lower := strings.ToLower(file)
		isData := strings.Contains("/"+lower, "/testdata/") || !source.IsGo(file) && (b.RoleOf(file) == Test || b.RoleOf(file) != Document &&
			slices.ContainsFunc([]string{"fixture", "golden", "snapshot"}, func(word string) bool { return strings.Contains(lower, word) }))
		for at := file; isData && at != "." && set[file] == nil; at = path.Dir(at) {
			if named[at] {
				data = append(data, file)
				break
			}
		}
	}
	return data
}

// Edited returns those of a set's files in which the change does more than add.
func (b *Board) Edited(set freeze.Set) (freeze.Set, error) {
	seen := freeze.Set{}
	for _, file := range set.Files() {
		f, changed := b.file(file)
		if !changed || f.Old == nil || store.Lines(f.Old) == store.Lines(f.New) {
			continue
		}
		now, err := b.Cut(file)
		if err != nil {
			return nil, err
		}
		if len(freeze.Whole(freeze.Read(file, f.Old)).Breaches(now, func(string, string) bool { return true })) > 0 {
			maps.Copy(seen, freeze.Whole(now))
		}
	}
	return seen, nil
}
