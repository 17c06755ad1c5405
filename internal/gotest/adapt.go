package gotest

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// An adapter makes a framework's own package report to pawl, wherever the suite
// is started from. A version that does not take it runs as the plain test that it is.
type adapter struct {
	module, importPath string
	shim               string
	// hooks must all fit; extras are for what only some versions have.
	hooks, extras []hook
}

func adapters() []adapter { return []adapter{godogAdapter(), ginkgoAdapter()} }

// patchFrameworks returns the overlay that adapts the frameworks which the module uses,
// but for those in unfit.
func (m *Module) patchFrameworks(cache store.Cache, unfit []string) (Overlay, error) {
	overlay, links := Overlay{}, map[string]string{}
	for _, a := range adapters() {
		p := m.listed[a.importPath]
		if p == nil || p.Dir == "" || slices.Contains(unfit, a.importPath) {
			continue
		}
		below := filepath.FromSlash(strings.TrimPrefix(a.importPath, a.module))
		root := strings.TrimSuffix(p.Dir, below)
		if root == ModuleOf(m.Dir) { // its own tests run suites that are meant to fail
			continue
		}
		// go refuses an overlay under the module cache, so the module is replaced by a link to itself.
		if _, cached := store.Inside(m.GOMODCACHE, root); cached {
			link := cache.Path("modules", store.Digest(root)[:12])
			if err := makeLink(root, link); err != nil {
				continue
			}
			root, links[a.module] = link, link
		}
		files := Overlay{filepath.Join(root+below, "pawl.go"): []byte(a.shim)}
		if files.insert(root+below, a.hooks...) == nil {
			for _, extra := range a.extras {
				_ = files.insert(root+below, extra)
			}
			maps.Copy(overlay, files)
		}
	}
	if len(links) == 0 {
		return overlay, nil
	}
	return overlay, m.replaceModules(overlay, links)
}

func makeLink(target, link string) error {
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return err
	}
	if now, err := os.Readlink(link); err == nil && now == target {
		return nil
	} else if !errors.Is(err, fs.ErrNotExist) { // damaged, or turned into a copy by whatever restored the cache
		_ = os.RemoveAll(link)
	}
	if err := os.Symlink(target, link); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// replaceModules adds to the overlay a go.work or go.mod that takes modules from folders.
func (m *Module) replaceModules(overlay Overlay, dirs map[string]string) error {
	path, inWorkspace := m.GOWORK, m.GOWORK != "" && m.GOWORK != "off"
	if !inWorkspace {
		path = filepath.Join(ModuleOf(m.Dir), "go.mod")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var syntax *modfile.FileSyntax
	var replace func(oldPath, oldVersion, newPath, newVersion string) error
	if inWorkspace {
		f, err := modfile.ParseWork(path, data, nil)
		if err != nil {
			return err
		}
		syntax, replace = f.Syntax, f.AddReplace
	} else {
		f, err := modfile.Parse(path, data, nil)
		if err != nil {
			return err
		}
		syntax, replace = f.Syntax, f.AddReplace
	}
	for _, module := range slices.Sorted(maps.Keys(dirs)) {
		if err := replace(module, "", dirs[module], ""); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	syntax.Cleanup()
	overlay[path] = modfile.Format(syntax)
	return nil
}

// mentions reports whether a word is in a test, or in a declaration that it uses.
func mentions(t source.Test, word string) bool {
	files := map[string][]string{}
	return slices.ContainsFunc(append([]source.Case{t.Case}, t.Uses...), func(c source.Case) bool {
		if files[c.File] == nil {
			data, _ := os.ReadFile(c.File) // the build reports a file that cannot be read
			files[c.File] = strings.Split(string(data), "\n")
		}
		lines := files[c.File]
		return slices.ContainsFunc(lines[min(c.Line-1, len(lines)):min(c.EndLine, len(lines))], func(line string) bool {
			return strings.Contains(line, word)
		})
	})
}
