package steps

import (
	"bytes"
	"cmp"
	_ "embed" // for the runner's template
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/cukexpr"
	"github.com/pawlspec/pawl/story/feature"
	"github.com/pawlspec/pawl/story/snippet"
)

//go:embed runner.tmpl
var runnerTemplate string

// Home says in which folder the suite of a feature belongs, and which file or
// folder that suite runs. All three are given from the project's root.
func Home(tree store.Tree, m *library.Module, file string) (dir, runs string) {
	if capability := feature.Home(tree.Abs(file)); capability != tree.Abs(file) { // archiving does not move it
		runs, _ = store.Inside(tree.Root, capability)
		return path.Join(m.Dir, "features"), runs
	}
	prefix := strings.TrimPrefix(m.Dir+"/", "./")
	parts := strings.Split(strings.TrimPrefix(path.Dir(file)+"/", prefix), "/")
	for i, part := range parts {
		if part == "features" && parts[0] != "specs" && parts[0] != "openspec" {
			runs = path.Join(m.Dir, path.Join(parts[:i+1]...))
			if slices.ContainsFunc(parts[:i], holdsNoCode) {
				return path.Join(m.Dir, "features"), runs
			}
			return runs, runs
		}
	}
	switch runs = path.Dir(file); parts[0] {
	case "specs":
		runs = path.Join(m.Dir, parts[0])
	case "", ".":
		runs = file
	}
	return path.Join(m.Dir, "features"), runs
}

// holdsNoCode reports whether go ignores a folder, or cannot import from it.
func holdsNoCode(name string) bool {
	return name == "testdata" || strings.Contains(name, " ") || name[0] == '.' || name[0] == '_'
}

func relative(d *offer.Draft, from, to string) string {
	rel, _ := filepath.Rel(d.Abs(from), d.Abs(to))
	return filepath.ToSlash(rel)
}

// Extend has the suite that is run at "file:line" run more files or folders.
func Extend(d *offer.Draft, at string, paths []string) error {
	r, err := openRunner(d, at)
	if err != nil {
		return err
	}
	return r.addPaths(paths)
}

// NewSuite adds a test in dir that runs the paths, and returns what the features need
// of it. Their Paths are from the project's root.
func NewSuite(d *offer.Draft, m *library.Module, dir string, paths []string, features []*feature.File) ([]Need, error) {
	f, err := readFolder(d, dir)
	if err != nil {
		return nil, err
	}
	for _, imported := range f.imports {
		if imported == m.Import("story") {
			return nil, event.Misusef("if build tags leave it out, set go.tags in pawl.toml; otherwise add the feature's folder to its Run",
				"%s has a suite already, which does not run %s", dir, features[0].Path)
		}
	}
	data := struct {
		BuildLine, Package, Spec, Story, World, Test string
		Paths                                        []string
	}{m.BuildLine(), cmp.Or(f.pkg, "features") + "_test", m.Import("spec"), m.Import("story"), f.names.Take("world"), f.names.Take("TestFeatures"), nil}
	var all []*feature.File
	for _, p := range paths {
		data.Paths = append(data.Paths, relative(d, dir, p))
		found, _ := feature.Find(d.Abs(p))
		for _, name := range found {
			if other, err := feature.Read(name); err == nil { // its steps, too, must each match one definition
				all = append(all, other)
			}
		}
	}
	var text bytes.Buffer
	if err := template.Must(template.New("").Parse(runnerTemplate)).Execute(&text, data); err != nil {
		return nil, err
	}
	file := path.Join(dir, f.freeStem("features", "_test.go")+"_test.go")
	code := snippet.Writer{World: "*" + data.World, Types: &cukexpr.Types{}}.Write(stepsOf(slices.Concat(features, all)...))
	scenarios := event.Example{Runner: event.At(file, bytes.Count(text.Bytes(), []byte("\n"))-1)}
	for _, f := range features {
		for _, step := range stepsOf(f) {
			scenarios.Steps = append(scenarios.Steps, event.Step{At: event.At(f.Path, step.Line), Snippet: code[step.Text][0]})
		}
	}
	return Undefined([]event.Example{scenarios}), d.Write(file, text.Bytes(), "the runner")
}
