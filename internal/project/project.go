// Package project finds the project that a command works on: its root, its
// configuration and its part of the cache.
package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// A Project is a folder of code with its settings.
type Project struct {
	store.Tree
	// Dir is where the user stands. Paths that they type are relative to it.
	Dir    string
	Config config.Config
	// ConfigFile is the configuration's path, whether or not the file exists:
	// relative to the root if it lies within.
	ConfigFile string
	HasConfig  bool
	// Shared is the part of the cache that all projects use.
	Shared store.Cache
}

// Open finds the project around dir. Its root is the nearest folder that holds
// pawl.toml, go.mod, go.work or .git, or else dir itself. An empty configFile
// means the root's pawl.toml.
func Open(ctx context.Context, dir, configFile string) (*Project, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if info, statErr := os.Stat(abs); err != nil || statErr != nil || !info.IsDir() {
		return nil, event.Misusef("give -C a folder that exists", "%s is not a folder", dir)
	}
	p := &Project{Dir: abs, Config: config.Default(), ConfigFile: config.File}
	p.Root = root(abs)
	if p.Shared, err = store.UserCache(); err != nil {
		return nil, err
	}
	p.Shared = p.Shared.Writable()
	p.Cache = p.Shared.Project(p.Root)
	if err := p.Recover(ctx); err != nil {
		return nil, err
	}
	if configFile != "" {
		p.ConfigFile = p.Rel(p.Typed(configFile))
	}
	data, err := store.ReadFile(p.Abs(p.ConfigFile), config.MaxSize)
	if errors.Is(err, fs.ErrNotExist) && configFile == "" {
		return p, nil
	}
	if err != nil {
		return nil, event.Misusef("check its path and permissions", "cannot read the config: %v", err)
	}
	p.HasConfig = true
	p.Config, err = config.Parse(p.ConfigFile, data)
	return p, err
}

func root(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		for _, marker := range []string{config.File, "go.mod", "go.work", ".git"} {
			if _, err := os.Lstat(filepath.Join(at, marker)); err == nil {
				return at
			}
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}

// StartHere makes the folder where the user stands the root of a project that has no config yet.
func (p *Project) StartHere() {
	p.Root, p.Cache = p.Dir, p.Shared.Project(p.Dir)
	p.Config, p.ConfigFile, p.HasConfig = config.Default(), config.File, false
}

// Typed returns the place on disk of a path that the user typed.
func (p *Project) Typed(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Dir, path)
}

// Find is Typed for a file that should exist. It also looks under the root, since
// reports give paths from there and people paste them wherever they stand.
func (p *Project) Find(path string) (string, fs.FileInfo, bool) {
	for _, abs := range []string{p.Typed(path), p.Abs(path)} {
		if info, err := os.Stat(abs); err == nil {
			if _, inside := store.Inside(p.Root, abs); !inside {
				abs, _ = filepath.EvalSymlinks(abs) // the root's links are resolved too
			}
			return abs, info, true
		}
	}
	return p.Typed(path), nil, false
}

// Rel returns a place on disk as events give it: relative to the root if it lies within.
func (p *Project) Rel(abs string) string {
	rel, _ := store.Inside(p.Root, abs)
	return rel
}
