package gotest

import (
	"bytes"
	"encoding/gob"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/store"
)

// MayRead reports whether a package's tests read any of the files when they last passed, by
// their absolute paths. For data, it also holds for what is in the package's testdata, and
// wherever nothing is known.
func (w *Workspace) MayRead(p *Package, paths []string, data bool) bool {
	if len(paths) == 0 || !p.HasTests() {
		return false
	}
	var last pass
	kept, ok := w.Project.Cache.Get(passEntry(p))
	if !ok || gob.NewDecoder(bytes.NewReader(kept)).Decode(&last) != nil {
		return data
	}
	read, dir := map[string]bool{}, p.Dir
	for _, in := range last.Inputs {
		path := in.Name
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		switch in.Op {
		case "exec":
			if data {
				return true
			}
		case "chdir":
			dir = path
		case "open", "stat":
			read[path] = read[path] || in.Op == "open"
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		_, named := read[path]
		_, own := store.Inside(filepath.Join(p.Dir, "testdata"), path)
		for above := filepath.Dir(path); data && above != filepath.Dir(above); above = filepath.Dir(above) {
			named = named || read[above] // a folder that they list may have gained it
		}
		return named || data && own
	})
}

func passEntry(p *Package) string { return "passes/" + store.Digest(p.Dir)[:16] }

// OtherInputs returns the files besides Go source that a package and its tests are compiled from.
func (p *Package) OtherInputs() []string {
	return append(p.inputs()[len(p.GoFiles)+len(p.CgoFiles):], p.abs(p.TestEmbedFiles, p.XTestEmbedFiles)...)
}

// StartsPrograms reports whether an import is a usual way to start a process.
func StartsPrograms(importPath string) bool {
	return importPath == "os/exec" || slices.Contains([]string{"testscript", "script", "scripttest", "gexec", "icmd"}, importPath[strings.LastIndexByte(importPath, '/')+1:])
}

// StartsPrograms reports whether a package or its tests import a way to start a process.
func (p *Package) StartsPrograms() bool {
	return slices.ContainsFunc(slices.Concat(p.Imports, p.TestImports, p.XTestImports), StartsPrograms)
}
