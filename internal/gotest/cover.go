package gotest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/tools/cover"
)

// Coverage holds the blocks of each file, by its path from the project's root, merged
// over the tests of all packages.
type Coverage map[string][]Block

// A Block is a run of statements.
type Block struct {
	cover.ProfileBlock
	// Reached lists the packages whose tests ran it.
	Reached []*Package
}

func compareBlocks(a Block, b cover.ProfileBlock) int {
	return cmp.Or(a.StartLine-b.StartLine, a.StartCol-b.StartCol, a.EndLine-b.EndLine, a.EndCol-b.EndCol)
}

// Ran reports whether the statement that starts at a line and column ran.
func (c Coverage) Ran(file string, line, column int) bool {
	blocks := c[file]
	next, _ := slices.BinarySearchFunc(blocks, cover.ProfileBlock{StartLine: line, StartCol: column + 1}, compareBlocks)
	for _, b := range slices.Backward(blocks[:next]) {
		if cmp.Or(b.EndLine-line, b.EndCol-column) >= 0 {
			return b.Count > 0
		}
	}
	return false
}

// ReadCoverage merges the profiles that a run left in its CoverDir.
func (w *Workspace) ReadCoverage(dir string) (Coverage, error) {
	c := Coverage{}
	for _, p := range w.Packages {
		if err := c.add(p, CoverProfile(dir, p)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("reading the coverage of %s: %w", p.ImportPath, err)
		}
	}
	return c, nil
}

func (c Coverage) add(tested *Package, profile string) error {
	files, err := cover.ParseProfiles(profile)
	for _, f := range files {
		p := tested.Module.listed[path.Dir(f.FileName)]
		if p == nil {
			continue
		}
		name := path.Join(p.Rel, path.Base(f.FileName))
		for _, block := range f.Blocks {
			i, found := slices.BinarySearchFunc(c[name], block, compareBlocks)
			if found {
				c[name][i].Count += block.Count
			} else {
				c[name] = slices.Insert(c[name], i, Block{ProfileBlock: block})
			}
			if block.Count > 0 {
				c[name][i].Reached = append(c[name][i].Reached, tested)
			}
		}
	}
	return err
}

// Profile writes coverage in Go's format. Packages that no test holds are in it too, as not run.
func (w *Workspace) Profile(ctx context.Context, ran Coverage) ([]byte, error) {
	scratch, err := w.Project.Shared.Scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // swept later if this fails
	c, counted := maps.Clone(ran), map[string]bool{}
	for file := range c {
		counted[path.Dir(file)] = true
	}
	untested := slices.DeleteFunc(slices.Clone(w.Packages), func(p *Package) bool { return p.HasTests() || counted[p.Rel] })
	for _, m := range w.Modules {
		if paths, profile := m.importPaths(untested), filepath.Join(scratch, "untested"); len(paths) > 0 {
			// Code that does not compile is the build check's to report.
			_ = m.Command(ctx, m.Dir, slices.Concat([]string{"test", "-vet=off", "-covermode=atomic", "-coverprofile=" + profile}, m.Flags.Build, paths)...).Run()
			_ = c.add(m.listed[paths[0]], profile)
		}
	}
	out := bytes.NewBufferString("mode: atomic\n")
	for _, file := range slices.Sorted(maps.Keys(c)) {
		for _, b := range c[file] {
			if p := w.PackageIn(path.Dir(file)); p != nil {
				fmt.Fprintf(out, "%s/%s:%d.%d,%d.%d %d %d\n", p.ImportPath, path.Base(file), b.StartLine, b.StartCol, b.EndLine, b.EndCol, b.NumStmt, b.Count)
			}
		}
	}
	return out.Bytes(), ctx.Err()
}
