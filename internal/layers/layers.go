// Package layers owns the import boundaries that [layers] declares. It judges one
// file from its own text, so that a hook can ask after each edit.
package layers

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// Of returns the layers that hold a file, by name. A test file is in a layer only if
// that is a kind of test, or if its pattern ends in _test.go.
func Of(all map[string]config.Layer, file string) []string {
	var names []string
	for name, layer := range all {
		files := layer.Files
		if _, isKind := config.TestKind(name); !isKind && strings.HasSuffix(file, "_test.go") {
			files = slices.DeleteFunc(slices.Clone(files), func(pattern string) bool { return !strings.HasSuffix(pattern, "_test.go") })
		}
		if files.Match(file) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// A Judge holds a project's layers. It is not safe for concurrent use.
type Judge struct {
	tree    store.Tree
	layers  map[string]config.Layer
	modules map[string]module // by the folder asked about
}

type module struct{ dir, path string }

// New returns the judge of a project's files.
func New(tree store.Tree, all map[string]config.Layer) *Judge {
	return &Judge{tree, all, map[string]module{}}
}

// moduleOf returns the module that holds a folder, given from the project's root.
func (j *Judge) moduleOf(dir string) module {
	m, ok := j.modules[dir]
	if ok {
		return m
	}
	abs := j.tree.Abs(dir)
	if data, err := os.ReadFile(filepath.Join(abs, "go.mod")); err == nil {
		m = module{dir, modfile.ModulePath([]byte(store.Text(data)))}
	} else if abs != filepath.Dir(abs) {
		m = j.moduleOf(path.Join(dir, ".."))
	}
	j.modules[dir] = m
	return m
}

// An imported is an import path, with its folder if it is one of the project's.
type imported struct{ path, dir string }

func (j *Judge) resolve(from, importPath string) imported {
	for _, m := range []module{j.moduleOf(from), j.moduleOf(".")} {
		if rest, ok := strings.CutPrefix(importPath+"/", m.path+"/"); ok && m.path != "" {
			return imported{importPath, path.Join(m.dir, rest)}
		}
	}
	return imported{path: importPath}
}

// File returns the imports of one file that cross a boundary. Its path is from the project's root.
func (j *Judge) File(file string, src []byte) []event.Finding {
	names := Of(j.layers, file)
	if len(names) == 0 || !source.IsGo(file) {
		return nil
	}
	fset, from := token.NewFileSet(), path.Dir(file)
	syntax, _ := parser.ParseFile(fset, file, src, parser.ImportsOnly) // the build reports syntax errors
	var findings []event.Finding
	for _, name := range names {
		layer := j.layers[name]
		_, isKind := config.TestKind(name)
		for _, spec := range syntax.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			target := j.resolve(from, importPath)
			matches := func(pattern string) bool { return j.matches(pattern, from, target) }
			// A layer may use itself, and any test may use pawl's library.
			free := j.matches("$"+name, from, target) || strings.Contains("/"+target.dir+"/", "/internal/pawl/") && (isKind || strings.HasSuffix(file, "_test.go"))
			why := ""
			if i := slices.IndexFunc(layer.MayNotImport, matches); i >= 0 {
				why = "it may not import " + layer.MayNotImport[i]
			} else if layer.MayImport != nil && !free && !slices.ContainsFunc(layer.MayImport, matches) {
				why = "it may import " + cmp.Or(strings.Join(layer.MayImport, ", "), "nothing")
			}
			if why != "" {
				findings = append(findings, event.Finding{
					Check: "layers", Rule: name, At: event.At(file, fset.PositionFor(spec.Pos(), false).Line),
					Message: fmt.Sprintf("the layer %s imports %s, but %s", name, importPath, why),
					Remedy:  "go through what the layer may import, or move this code; to move the boundary, ask a person to change [layers." + name + "] first",
				})
			}
		}
		if name == "behaviour" && j.inside(file, syntax.Name.Name) {
			findings = append(findings, event.Finding{
				Check: "layers", Rule: name, At: event.At(file, fset.PositionFor(syntax.Package, false).Line),
				Message: "a behaviour test in package " + syntax.Name.Name + " can reach what that package does not export",
				Remedy:  "declare it as package " + syntax.Name.Name + "_test",
			})
		}
	}
	return findings
}

// inside reports whether a test is compiled into a package that has production code.
func (j *Judge) inside(file, pkg string) bool {
	if !strings.HasSuffix(file, "_test.go") || strings.HasSuffix(pkg, "_test") {
		return false
	}
	entries, _ := os.ReadDir(j.tree.Abs(path.Dir(file)))
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		name := e.Name()
		return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && name != "doc.go" &&
			!j.layers["behaviour"].Files.Match(path.Join(path.Dir(file), name))
	})
}

func (j *Judge) matches(pattern, from string, target imported) bool {
	first, _, _ := strings.Cut(target.path, "/")
	switch pattern {
	case "$std":
		return target.dir == "" && !strings.Contains(first, ".")
	case "$third_party":
		return target.dir == "" && strings.Contains(first, ".")
	case "$project":
		return target.dir != ""
	case "$public":
		return target.dir != "" && !strings.Contains("/"+target.dir+"/", "/internal/")
	case "$self":
		return target.dir == from
	}
	if layer, ok := j.layers[strings.TrimPrefix(pattern, "$")]; ok && target.dir != "" {
		// No real file is named, so that only patterns for whole folders match.
		if layer.Files.Match(path.Join(target.dir, "\x00.go")) {
			return true
		}
	}
	if pattern = strings.TrimPrefix(pattern, "./"); strings.HasSuffix(pattern, "/...") {
		pattern = strings.TrimSuffix(pattern, "...") + "**"
	}
	return doublestar.MatchUnvalidated(pattern, target.path) || target.dir != "" && doublestar.MatchUnvalidated(pattern, target.dir)
}

// Unused returns the layers that hold none of the files, which is most often a mistyped pattern.
func Unused(all map[string]config.Layer, files []string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return slices.ContainsFunc(files, all[name].Files.Match) })
}
