// Package mutate judges mutants: it builds them all into a package's tests once,
// learns which examples each could affect, and runs those in a fresh process.
package mutate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/sync/errgroup"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
)

// A Scope says which mutants to find.
type Scope struct {
	Packages []*gotest.Package
	mutant.Options
	// Keep, if set, chooses among them. It is called from several goroutines.
	Keep func(*mutant.Mutant) bool
}

// A Red is the error for code that does not build, or for tests that fail with no mutant.
type Red struct{ Examples []event.Example }

func (*Red) Error() string {
	return "the tests must build and pass before mutants can be judged; put them right first"
}

func redBuild(failures []gotest.BuildFailure) *Red {
	red := &Red{}
	for _, f := range failures {
		red.Examples = append(red.Examples, f.Example())
	}
	return red
}

// Find returns the files of each package that has a mutant in scope.
func Find(ctx context.Context, w *gotest.Workspace, s Scope) ([]*mutant.File, error) {
	found := make([][]*mutant.File, len(s.Packages))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, m := range w.Modules {
		exports, err := m.Exports(ctx, slices.DeleteFunc(slices.Clone(s.Packages), func(p *gotest.Package) bool { return p.Module != m }))
		if err != nil {
			return nil, err
		}
		for i, p := range s.Packages {
			if p.Module == m {
				group.Go(func() error {
					return event.Safely(func() (err error) {
						found[i], err = s.find(p, exports)
						return err
					})
				})
			}
		}
	}
	if err := group.Wait(); err != nil {
		// The compiler has the better words for it, and the last word on it.
		if failures, _ := w.Build(ctx, s.Packages, gotest.BuildOptions{}, func(*gotest.Binary) {}); len(failures) > 0 {
			return nil, redBuild(failures)
		}
		return nil, err
	}
	return slices.Concat(found...), ctx.Err()
}

func (s Scope) find(p *gotest.Package, exports map[string]string) ([]*mutant.File, error) {
	input := mutant.Package{ImportPath: p.ImportPath, Files: map[string]string{}, Exports: exports}
	for _, path := range p.SourceFiles() {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		input.Files[path] = string(data)
	}
	data, _ := os.ReadFile(filepath.Join(gotest.ModuleOf(p.Dir), "go.mod")) // go list has read it
	if file, err := modfile.ParseLax("go.mod", data, nil); err == nil && file.Go != nil {
		input.Language = file.Go.Version
	}
	files, err := mutant.Find(input, s.Options)
	if err != nil {
		return nil, fmt.Errorf("cannot work out the types in %s (a pawl built with a newer Go may): %w", p.ImportPath, err)
	}
	for _, f := range files {
		f.Mutants = slices.DeleteFunc(f.Mutants, func(m *mutant.Mutant) bool { return s.Keep != nil && !s.Keep(m) })
	}
	if len(All(files)) == 0 {
		return nil, nil
	}
	return files, nil
}

// All returns the files' mutants, in order.
func All(files []*mutant.File) []*mutant.Mutant {
	var all []*mutant.Mutant
	for _, f := range files {
		all = append(all, f.Mutants...)
	}
	return all
}
