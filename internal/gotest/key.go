package gotest

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/store"
)

// A keyer digests everything that a test binary is built from, so that an
// unchanged one need not be linked again, nor the go command even started.
type keyer struct {
	module  *Module
	root    string
	overlay Overlay
	added   map[string][]string // the overlay's files, by folder
	shared  string
	keys    map[string]string
	files   map[string]string
	stamps  map[string]string
}

func newKeyer(root string, m *Module, overlay Overlay) *keyer {
	k := &keyer{module: m, root: root, overlay: overlay, added: map[string][]string{},
		keys: map[string]string{}, files: map[string]string{}, stamps: map[string]string{}}
	known := map[string]bool{}
	for _, p := range m.listed {
		known[p.Dir] = true
	}
	module := cmp.Or(ModuleOf(m.Dir), m.Dir)
	parts := []string{shimText(), m.settings, k.goMod(module), k.file(filepath.Join(module, "vendor", "modules.txt")), k.file(m.GOWORK)}
	for _, path := range slices.Sorted(maps.Keys(overlay)) {
		if dir := filepath.Dir(path); known[dir] {
			k.added[dir] = append(k.added[dir], path)
		} else { // a package that only the overlay has; any other may import it
			parts = append(parts, path, k.file(path))
		}
	}
	k.shared = store.Digest(parts...)
	return k
}

// binary returns the key of p's test binary when built with flags.
func (k *keyer) binary(p *Package, flags []string) string {
	parts := []string{k.shared, k.pkg(p.ImportPath), k.pkg(p.ImportPath + ".test"), strings.Join(flags, "\x00")}
	for _, path := range k.added[p.Dir] { // they may be the package's first tests
		parts = append(parts, k.file(path))
	}
	return store.Digest(parts...)[:32]
}

func (k *keyer) pkg(name string) string {
	p := k.module.listed[name]
	if key, ok := k.keys[name]; ok || p == nil {
		return key
	}
	k.keys[name] = "cycle"
	parts := []string{name, p.Dir}
	if p.Error != nil {
		parts = append(parts, p.Error.Err)
	}
	_, downloaded := store.Inside(k.module.GOMODCACHE, p.Dir)
	_, own := store.Inside(k.root, p.Dir)
	files := slices.DeleteFunc(slices.Clone(k.added[p.Dir]), func(path string) bool {
		return p.ForTest == "" && strings.HasSuffix(path, "_test.go") // no part of what others import
	})
	if own || !p.Standard && !downloaded { // otherwise the version says it all
		files = append(files, p.inputs()...)
		if p.ForTest != "" {
			files = append(files, p.abs(p.TestEmbedFiles, p.XTestEmbedFiles)...)
		}
		parts = append(parts, k.goMod(ModuleOf(p.Dir))) // its go line sets the language
	}
	for _, path := range files {
		parts = append(parts, path, k.file(path))
	}
	for _, imported := range p.Imports {
		parts = append(parts, k.pkg(imported))
	}
	k.keys[name] = store.Digest(parts...)
	return k.keys[name]
}

func (k *keyer) file(path string) string {
	if digest, ok := k.files[path]; ok {
		return digest
	}
	k.files[path] = store.Digest(k.read(path))
	return k.files[path]
}

// goMod digests a module's go.mod less its requirements. A binary's key has the folder of each
// package in it, which names the version, so a new dependency leaves the other binaries alone.
func (k *keyer) goMod(dir string) string {
	if digest, ok := k.files[dir]; ok {
		return digest
	}
	path := filepath.Join(dir, "go.mod")
	data := k.read(path)
	// The folders say nothing of a go.mod that is in the overlay, or was saved since they were listed.
	info, err := os.Stat(path)
	listed := err == nil && store.Changed(info).Before(k.module.loaded) && k.overlay[path] == nil
	if f, err := modfile.Parse(path, data, nil); err == nil && listed {
		f.SetRequire(nil)
		f.Cleanup()
		data = modfile.Format(f.Syntax)
	}
	k.files[dir] = store.Digest(data)
	return k.files[dir]
}

func (k *keyer) read(path string) []byte {
	data, overlaid := k.overlay[path]
	if !overlaid {
		k.stamps[path] = stamp(path)
		data, _ = os.ReadFile(path) // the build reports a file that cannot be read
	}
	return data
}

// current reports whether no file has been saved since it was digested.
// If one has, a binary built meanwhile may not be what its key says.
func (k *keyer) current() bool {
	for path, was := range k.stamps {
		if stamp(path) != was {
			return false
		}
	}
	return true
}

func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// inputs returns the files that a package is compiled from.
func (p *Package) inputs() []string {
	return p.abs(p.GoFiles, p.CgoFiles, p.CFiles, p.CXXFiles, p.MFiles, p.HFiles, p.FFiles, p.SFiles, p.SysoFiles, p.EmbedFiles)
}

// BuildInputs returns the absolute path of every file that the workspace is built from.
func (w *Workspace) BuildInputs() map[string]bool {
	files := map[string]bool{}
	for _, m := range w.Modules {
		files[filepath.Join(m.Dir, "vendor", "modules.txt")], files[filepath.Join(m.Dir, "go.sum")], files[m.GOWORK] = true, true, true
		for _, p := range m.listed {
			for _, path := range p.inputs() {
				files[path] = true
			}
		}
	}
	return files
}

// Fingerprint changes when the same source could give other results: with another
// toolchain, other flags or another pawl.
func (w *Workspace) Fingerprint() string {
	parts := []string{shimText(), store.Self()}
	for _, m := range w.Modules[:min(1, len(w.Modules))] {
		parts = append(parts, m.settings)
	}
	return store.Digest(parts...)
}
