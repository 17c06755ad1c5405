package foreign

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/store"
)

// Lend gives a copy of the repository, at top, what the working tree has installed and git does not hold.
// No link that it makes leads to a tracked file, and build outputs are not shared.
func (r *Runner) Lend(ctx context.Context, repo *change.Repo, top string) error {
	whole, err := change.Open(ctx, repo.Top)
	if err != nil {
		return err
	}
	outside, err := whole.Outside(ctx)
	if err != nil {
		return err
	}
	l := lender{from: repo.Top, to: top}
	for _, entry := range outside {
		rel := strings.TrimSuffix(entry.Path, "/")
		own, inProject := strings.CutPrefix(rel, repo.Prefix)
		switch name := path.Base(rel); {
		case name == "node_modules":
			err = l.packages(rel, 0)
		case slices.Contains([]string{".venv", "venv", "deps", ".yarn"}, name), strings.HasPrefix(name, ".env"):
			err = l.link(rel, filepath.Join(l.from, rel))
		case entry.Submodule, strings.HasPrefix(name, ".pnp."), name == "Cargo.lock",
			inProject && !installed(name) && (r.src.Match(own) || r.tests.Match(own)): // generated code and test data
			err = l.copy(rel)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type lender struct{ from, to string }

// free makes the folder for a path of the copy, unless the base has something there or a link leads out.
func (l lender) free(rel string) (*os.Root, bool) {
	root, err := os.OpenRoot(l.to)
	if err != nil {
		return nil, false
	}
	if _, err := root.Lstat(rel); err == nil || root.MkdirAll(path.Dir(rel), 0o777) != nil {
		_ = root.Close() // nothing is buffered
		return nil, false
	}
	return root, true
}

func (l lender) link(rel, target string) error {
	root, ok := l.free(rel)
	if !ok {
		return nil
	}
	defer root.Close() //nolint:errcheck // nothing is buffered
	return root.Symlink(target, rel)
}

// packages links each package by itself, so that the tools' caches are the copy's own and a
// workspace's packages lead to the copy's code.
func (l lender) packages(rel string, depth int) error {
	entries, _ := os.ReadDir(filepath.Join(l.from, rel)) // then there is nothing to lend
	for _, entry := range entries {
		name := path.Join(rel, entry.Name())
		target, err := filepath.EvalSymlinks(filepath.Join(l.from, name))
		inner, inRepo := store.Inside(l.from, target)
		switch {
		case err != nil, slices.Contains([]string{".cache", ".vite", ".vite-temp", ".tmp"}, entry.Name()):
			continue
		case inRepo && !strings.Contains("/"+inner+"/", "/node_modules/"):
			err = l.link(name, filepath.Join(l.to, inner))
		case depth == 0 && entry.Name()[0] == '@':
			err = l.packages(name, 1)
		default:
			err = l.link(name, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l lender) copy(rel string) error {
	return filepath.WalkDir(filepath.Join(l.from, rel), func(file string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && (installed(d.Name()) || d.Name() == "target") {
			return fs.SkipDir
		} else if err != nil || !d.Type().IsRegular() || d.Name() == ".git" {
			return nil // what cannot be read cannot be needed
		}
		inner, _ := store.Inside(l.from, file)
		info, err := d.Info()
		if err != nil || info.Size() > change.MaxFile {
			return nil
		}
		root, ok := l.free(inner)
		if !ok {
			return nil
		}
		defer root.Close() //nolint:errcheck // nothing is buffered
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		return root.WriteFile(inner, data, info.Mode().Perm()|0o600)
	})
}
