// Package affect works out which tests a change can break. It follows names through the
// source from each edited declaration to the tests, and remembers which functions a
// package's tests really entered. Wherever it cannot tell, it chooses more.
package affect

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/gotest"
)

// A Choice says what to run in a package. The zero value is to compile it and run nothing.
type Choice struct {
	All   bool
	Tests []string
}

// Choose returns the packages that the files' changes can affect.
func Choose(w *gotest.Workspace, files []change.File) map[*gotest.Package]Choice {
	chosen := map[*gotest.Package]Choice{}
	if len(files) == 0 {
		return chosen
	}
	e := sortEdits(w, files)
	var holders []*gotest.Package
	for _, p := range w.Packages {
		switch deps := p.TestDeps(); {
		case e.everything, looksAround(p) && len(e.code)+len(e.opaque) > 0, w.MayRead(p, e.data, true), w.MayRead(p, e.paths, false), holds(deps, e.opaque):
			chosen[p] = Choice{All: true}
		case holds(deps, e.code):
			holders = append(holders, p)
		}
	}
	if len(holders) == 0 {
		return chosen
	}
	g := newGraph(w, holders)
	r := g.spread(e.code)
	for _, p := range holders {
		if choice, ok := r.in(p); ok {
			chosen[p] = choice
		}
	}
	return chosen
}

// edits are a change's files, sorted by how much can be told from them.
type edits struct {
	// code holds Go files, and opaque whatever else is compiled, by the folder of their package.
	code, opaque map[string][]change.File
	// data holds the other files, and paths all of them, as absolute paths.
	data, paths []string
	everything  bool
}

func sortEdits(w *gotest.Workspace, files []change.File) edits {
	e := edits{code: map[string][]change.File{}, opaque: map[string][]change.File{}}
	owners, packages := map[string][]string{}, map[string]bool{}
	for _, p := range w.Packages {
		for _, dep := range p.TestDeps() {
			if !packages[dep.Dir] {
				packages[dep.Dir] = true
				for _, path := range dep.OtherInputs() {
					owners[path] = append(owners[path], dep.Dir)
				}
			}
		}
	}
	for _, f := range files {
		abs := w.Project.Abs(f.Path)
		dir, isGo := filepath.Dir(abs), strings.HasSuffix(f.Path, ".go") && !strings.Contains("/"+f.Path, "/testdata/")
		for _, owner := range owners[abs] {
			e.opaque[owner] = append(e.opaque[owner], f)
		}
		switch e.paths = append(e.paths, abs); {
		case isGo && packages[dir] && len(f.New)+len(f.Old) > 0 && (len(f.New) > 0 || f.Deleted()):
			e.code[dir] = append(e.code[dir], f)
		case isGo && (packages[dir] || f.Deleted()), // too large to read, or its package is gone
			slices.Contains([]string{"go.mod", "go.sum", "go.work", "modules.txt", "pawl.toml"}, path.Base(f.Path)):
			e.everything = true
		case f.Deleted(): // it may have been embedded, by a package above it
			for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
				if packages[above] && !strings.Contains("/"+f.Path, "/testdata/") {
					e.opaque[above] = append(e.opaque[above], f)
				}
			}
			fallthrough
		default:
			e.data = append(e.data, abs)
		}
	}
	return e
}

func holds(deps map[string]*gotest.Package, dirs map[string][]change.File) bool {
	for _, dep := range deps {
		if dirs[dep.Dir] != nil {
			return true
		}
	}
	return false
}

// looksAround reports whether a package's tests can get at code without naming it: by starting
// a program, their own binary included, or by reading Go source.
func looksAround(p *gotest.Package) bool {
	deps := p.TestDeps()
	return slices.ContainsFunc(slices.Concat(p.TestImports, p.XTestImports), func(path string) bool {
		helper := deps[path]
		return gotest.StartsPrograms(path) || path == "go/parser" || strings.HasSuffix(path, "/go/packages") ||
			helper != nil && !helper.Standard && slices.Contains(helper.Imports, "testing") && slices.Contains(helper.Imports, "os/exec") && !helper.DepOnly
	})
}
