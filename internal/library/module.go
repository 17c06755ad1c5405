// Package library owns a project's copy of pawl's library: writing it, the
// requirements that it adds to go.mod, whether it was edited, and its API as text.
package library

import (
	"bytes"
	"context"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/process"
	"github.com/pawlspec/pawl/internal/store"
)

const (
	// Path is the library's own module path.
	Path = "github.com/pawlspec/pawl"
	// Folder is where the copy lives in a module.
	Folder = "internal/pawl"
	// language is the version of Go that the library is written in. Each copied file says
	// so in a build line, which Go honours whatever the go line of the module is.
	language = "go1.22"
)

// Files reads a project's files by their paths from its root. A missing file is nil.
type Files interface {
	Read(path string) ([]byte, error)
	Abs(path string) string
}

// A Module is one of the user's Go modules.
type Module struct {
	Dir  string // from the project's root
	Path string
	Go   string // the go line, as "go1.21"
	// Direct is set when the module requires pawl's, or is it, and so needs no copy.
	Direct bool
}

// Find returns the module that holds a folder, which need not exist. It is nil if there is none.
func Find(files Files, dir string) (*Module, error) {
	for at := files.Abs(dir); ; at = filepath.Dir(at) {
		rel, err := filepath.Rel(files.Abs("."), at)
		if err != nil {
			return nil, err
		}
		name := path.Join(filepath.ToSlash(rel), "go.mod")
		data, err := files.Read(name)
		switch {
		case err != nil:
			return nil, err
		case data != nil:
			return parseModule(name, data)
		case at == filepath.Dir(at):
			return nil, nil
		}
	}
}

func parseModule(name string, data []byte) (*Module, error) {
	file, err := modfile.ParseLax(name, data, nil)
	if err != nil {
		return nil, event.Misusef("put that right, so that `go list` works", "%v", err)
	}
	if file.Module == nil {
		return nil, event.Misusef("add a line such as `module example.com/shop`", "%s names no module", name)
	}
	m := &Module{Dir: path.Dir(name), Path: file.Module.Mod.Path, Go: "go1.16"}
	if file.Go != nil {
		m.Go = "go" + file.Go.Version
	}
	m.Direct = m.Path == Path || slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == Path })
	return m, nil
}

// Import returns the path by which the module imports a package of the library, such as "spec".
func (m *Module) Import(name string) string {
	if m.Direct {
		return path.Join(Path, name)
	}
	return path.Join(m.Path, Folder, name)
}

// ImportPath returns the import path of one of the module's folders, given from the project's root.
func (m *Module) ImportPath(files Files, dir string) string {
	rel, _ := store.Inside(files.Abs(m.Dir), files.Abs(dir))
	return path.Join(m.Path, rel)
}

// BuildLine returns what a file that uses the library must start with: nothing,
// unless the module's go line is too old for its generic functions.
func (m *Module) BuildLine() string {
	if version.Compare(version.Lang(m.Go), "go1.21") < 0 {
		return "//go:build " + language + "\n\n"
	}
	return ""
}

// Go runs the go command in dir and returns its output. The error holds what it complained of.
func Go(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	cmd := process.Command(ctx, "go", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, slices.Concat(os.Environ(), []string{"PWD=" + dir}, env), &stderr
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		return nil, fmt.Errorf("go %s: %s", args[0], strings.TrimSpace(stderr.String()))
	} else if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, nil
}
