package gotest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// A Workspace is the Go packages of a project.
type Workspace struct {
	Project *project.Project
	Modules []*Module
	// Packages are the project's own, sorted by folder.
	Packages []*Package

	sealed bool
	tree   func() (string, error) // a digest of every file's size and time
}

// A Module is a folder in which the go command runs.
type Module struct {
	Dir string
	*Toolchain
	// listed holds all that go list named, dependencies and test variants included.
	listed map[string]*Package
	// loaded is a time before go list began.
	loaded time.Time
	// storyUsers remembers leadsToStory's answers.
	storyUsers sync.Map
}

// A Package is what `go list` says of one. Its file names are relative to Dir.
type Package struct {
	ImportPath, Name, Dir, ForTest string
	Standard, DepOnly              bool

	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles, IgnoredGoFiles []string
	CFiles, CXXFiles, MFiles, HFiles, FFiles, SFiles, SysoFiles  []string
	EmbedFiles, TestEmbedFiles, XTestEmbedFiles                  []string
	Imports, TestImports, XTestImports                           []string
	Error                                                        *struct{ Err string }

	// Rel is Dir from the project's root.
	Rel    string  `json:"-"`
	Module *Module `json:"-"`
	// Tests returns the tests as the source declares them.
	Tests func() []source.Test `json:"-"`
}

const listFields = "ImportPath,Name,Dir,ForTest,Standard,DepOnly,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,IgnoredGoFiles," +
	"CFiles,CXXFiles,MFiles,HFiles,FFiles,SFiles,SysoFiles,EmbedFiles,TestEmbedFiles,XTestEmbedFiles,Imports,TestImports,XTestImports,Error"

// LoadOptions say which packages to load, and how the go command is set up.
type LoadOptions struct {
	// Patterns are as go list takes them, with folders absolute. None means all the project.
	Patterns []string
	// Also names files or folders whose modules are loaded too, if they are nested ones.
	Also []string
	// Flags are the user's flags for `go test`.
	Flags []string
	// Sealed ignores whatever in the environment could narrow a run.
	Sealed bool
}

// Load lists a project's packages.
func Load(ctx context.Context, p *project.Project, o LoadOptions) (*Workspace, error) {
	return load(ctx, p, o, (*Workspace).list)
}

// load sets up the go command for each module, and gives visit the patterns that are the module's.
func load(ctx context.Context, p *project.Project, o LoadOptions, visit func(*Workspace, context.Context, *Module, []string) error) (*Workspace, error) {
	if p.Config.Language != "go" {
		return nil, event.Misusef("pawl run and pawl check work here; for mutants, use: pawl check --only mutants", "this is for Go projects, and %s says that the language is %s", p.ConfigFile, p.Config.Language)
	}
	if tags := p.Config.Go.Tags; len(tags) > 0 {
		o.Flags = append([]string{"-tags=" + strings.Join(tags, ",")}, o.Flags...)
	}
	patterns, err := patternsByModule(p, o)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Project: p, sealed: o.Sealed}
	loaded := time.Now()
	w.tree = sync.OnceValues(func() (string, error) { return treeDigest(p, loaded) })
	for dir, patterns := range patterns {
		m := &Module{Dir: dir, listed: map[string]*Package{}, loaded: loaded}
		if m.Toolchain, err = findToolchain(ctx, dir, o, p.Shared); err != nil {
			return nil, err
		}
		if err := visit(w, ctx, m, patterns); err != nil {
			return nil, err
		}
		w.Modules = append(w.Modules, m)
	}
	slices.SortFunc(w.Modules, func(a, b *Module) int { return cmp.Compare(a.Dir, b.Dir) })
	slices.SortFunc(w.Packages, func(a, b *Package) int { return cmp.Compare(a.Dir, b.Dir) })
	w.Packages = slices.CompactFunc(w.Packages, func(a, b *Package) bool { return a.Dir == b.Dir })
	return w, nil
}

func (w *Workspace) list(ctx context.Context, m *Module, patterns []string) error {
	out, err := m.output(ctx, m.Dir, slices.Concat([]string{"list", "-e", "-deps", "-test", "-json=" + listFields}, m.Flags.Build, patterns)...)
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := &Package{Module: m}
		if err := decoder.Decode(p); err != nil {
			return fmt.Errorf("go list: %w", err)
		}
		m.listed[p.ImportPath] = p
		p.Rel = w.Project.Rel(p.Dir)
		p.Tests = sync.OnceValue(func() []source.Test { return source.Tests(p.TestFiles()) })
		isMain := p.Name == "main" && strings.HasSuffix(p.ImportPath, ".test") && m.listed[strings.TrimSuffix(p.ImportPath, ".test")] != nil
		hasFiles := len(p.GoFiles)+len(p.CgoFiles)+len(p.TestGoFiles)+len(p.XTestGoFiles) > 0
		if isMain {
			p.GoFiles = nil // generated, from the other files
		} else if !p.DepOnly && p.ForTest == "" && hasFiles {
			w.Packages = append(w.Packages, p)
		}
	}
	return nil
}

// patternsByModule sorts the patterns by the folder in which go must be given them.
func patternsByModule(p *project.Project, o LoadOptions) (map[string][]string, error) {
	own := OwnModules(p.Root)
	if len(own) == 0 {
		return nil, event.Misusef("run `go mod init NAME` there, or `pawl init` for another language, or point pawl at a project with -C DIR", "no go.mod in %s or in any folder under it", p.Root)
	}
	patterns := map[string][]string{}
	if len(o.Patterns) == 0 {
		o.Patterns = []string{filepath.Join(p.Root, "...")}
	}
	for _, pattern := range o.Patterns {
		dir, below := strings.CutSuffix(pattern, string(filepath.Separator)+"...")
		for _, module := range own {
			if !filepath.IsAbs(pattern) {
				patterns[module] = append(patterns[module], pattern)
			} else if _, inside := store.Inside(dir, module); inside && below {
				patterns[module] = append(patterns[module], "./...")
			}
		}
		if module := ModuleOf(dir); filepath.IsAbs(pattern) && module != "" && (!below || dir != p.Root) {
			rel, _ := store.Inside(module, pattern)
			patterns[module] = append(patterns[module], "./"+rel)
		}
	}
	for _, path := range o.Also {
		module := ModuleOf(path)
		rel, inside := store.Inside(p.Root, module)
		_, err := os.Stat(filepath.Join(module, config.File)) // with one, it is a project of its own
		if module != "" && inside && err != nil && patterns[module] == nil && !Hidden(rel) {
			patterns[module] = []string{"./..."}
		}
	}
	return patterns, nil
}

// ModuleOf returns the nearest folder at or above an absolute path that has a go.mod, or "".
func ModuleOf(path string) string {
	for ; filepath.IsAbs(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(filepath.Join(path, "go.mod")); err == nil {
			return path
		}
	}
	return ""
}

// OwnModules returns the modules that go.work uses, or else the outermost ones at or under root.
func OwnModules(root string) []string {
	var dirs []string
	if data, err := os.ReadFile(filepath.Join(root, "go.work")); err == nil {
		if work, err := modfile.ParseWork("go.work", data, nil); err == nil {
			for _, use := range work.Use {
				if filepath.IsLocal(use.Path) {
					dirs = append(dirs, filepath.Join(root, use.Path))
				}
			}
		}
	}
	if len(dirs) > 0 {
		return dirs
	}
	if ModuleOf(root) != "" {
		return []string{root}
	}
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() || path == root {
			return nil //nolint:nilerr // a folder that cannot be read holds no module for us
		}
		if hidden(d.Name()) || strings.Count(path[len(root):], string(filepath.Separator)) > 4 {
			return fs.SkipDir
		}
		if ModuleOf(path) == path {
			dirs = append(dirs, path)
			return fs.SkipDir
		}
		return nil
	})
	return dirs
}

// Hidden reports whether a folder, given from the project's root, is one that ./... leaves out.
func Hidden(dir string) bool { return slices.ContainsFunc(strings.Split(dir, "/"), hidden) }

// hidden reports whether a folder's content is not the project's own code.
func hidden(name string) bool {
	return name != "." && (name == "testdata" || name == "vendor" || name == "node_modules" || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_"))
}

// PackageIn returns the package in a folder, given from the project's root, or nil.
func (w *Workspace) PackageIn(rel string) *Package {
	i, ok := slices.BinarySearchFunc(w.Packages, w.Project.Abs(rel), func(p *Package, dir string) int { return cmp.Compare(p.Dir, dir) })
	if !ok {
		return nil
	}
	return w.Packages[i]
}

// HasTests reports whether the package has any test file.
func (p *Package) HasTests() bool { return len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 }

// TestFiles returns the absolute paths of the package's test files.
func (p *Package) TestFiles() []string { return p.abs(p.TestGoFiles, p.XTestGoFiles) }

// SourceFiles returns the absolute paths of the package's other Go files.
func (p *Package) SourceFiles() []string { return p.abs(p.GoFiles, p.CgoFiles) }

func (p *Package) abs(lists ...[]string) []string {
	files := slices.Concat(lists...)
	for i, name := range files {
		files[i] = filepath.Join(p.Dir, name)
	}
	return files
}

// TestDeps returns every package in p's test binary, p included, by import path.
func (p *Package) TestDeps() map[string]*Package {
	deps, seen := map[string]*Package{}, map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		dep := p.Module.listed[name]
		if dep == nil || seen[name] {
			return
		}
		seen[name] = true
		path, _, _ := strings.Cut(name, " ") // "path [p.test]" is path, compiled for the test
		if plain := p.Module.listed[path]; plain != nil {
			deps[path] = plain
		}
		for _, imported := range dep.Imports {
			visit(imported)
		}
	}
	visit(p.ImportPath)
	visit(p.ImportPath + ".test")
	delete(deps, p.ImportPath+".test")
	return deps
}

// HasRace reports whether all the modules can be built with the race detector.
func (w *Workspace) HasRace() bool {
	return !slices.ContainsFunc(w.Modules, func(m *Module) bool { return m.NoRace != "" })
}
