package past

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// keepFor is how long a fact about a base stays in the cache.
const keepFor = 14 * 24 * time.Hour

// checkout brings the copy to the base with files written over it, and returns the
// project there. The copy stays in one place, so that Go's build cache serves it.
func (p *Past) checkout(ctx context.Context, files map[string][]byte) (*project.Project, error) {
	cache, repo := p.project.Cache, p.change.Repo
	if p.unlock == nil {
		unlock, err := cache.Lock(ctx, "copy")
		if err != nil {
			return nil, err
		}
		p.unlock = unlock
	}
	// The whole repository is copied, since a module may point outside its folder.
	top := cache.Path("copy", filepath.Base(repo.Top))
	if err := repo.Export(ctx, p.change.Base.Commit, top, cache.Path("copy.index")); err != nil {
		// A killed pawl may have left the copy in any state.
		if os.RemoveAll(cache.Path("copy")) != nil || os.RemoveAll(cache.Path("copy.index")) != nil {
			return nil, err
		}
		if err := repo.Export(ctx, p.change.Base.Commit, top, cache.Path("copy.index")); err != nil {
			return nil, err
		}
	}
	top, err := filepath.EvalSymlinks(top)
	if err != nil {
		return nil, err
	}
	copied := *p.project
	copied.Root = filepath.Join(top, repo.Prefix)
	copied.Dir = copied.Root
	if p.Equip != nil {
		err = p.Equip(ctx, top)
	} else {
		err = p.copyUntracked(ctx, copied.Tree)
	}
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(top) // a link in the base must not lead a write out of the copy
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // nothing is buffered
	for path, data := range files {
		name, mode := filepath.Join(repo.Prefix, path), fs.FileMode(0o666)
		info, _ := os.Lstat(p.project.Abs(path))
		if info != nil {
			mode = info.Mode()
		}
		if err = root.RemoveAll(name); err == nil && data != nil {
			if err = root.MkdirAll(filepath.Dir(name), 0o777); err == nil && mode&fs.ModeSymlink != 0 {
				err = root.Symlink(string(data), name)
			} else if err == nil && len(data) == 0 && info != nil && info.Size() > change.MaxFile { // the change does not hold it
				err = copyLarge(root, name, p.project.Abs(path), mode.Perm()|0o600)
			} else if err == nil {
				err = root.WriteFile(name, data, mode.Perm()|0o600)
			}
		}
		if err != nil && data != nil {
			return nil, err
		}
	}
	return &copied, nil
}

func copyLarge(root *os.Root, name, from string, perm fs.FileMode) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close() //nolint:errcheck // only read
	dst, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close())
}

// copyUntracked adds what a build needs and git does not hold: ignored Go files and
// embedded ones, ignored test data, and submodules. Ignored tests are not the base's.
func (p *Past) copyUntracked(ctx context.Context, to store.Tree) error {
	now, err := p.now(ctx)
	if err != nil {
		return err
	}
	needed := now.BuildInputs()
	outside, err := p.change.Repo.Outside(ctx)
	if err != nil {
		return err
	}
	for _, top := range outside {
		err := filepath.WalkDir(p.project.Abs(top.Path), func(path string, d fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return nil //nolint:nilerr // what cannot be read cannot be needed
			case d.IsDir() && (d.Name() == "node_modules" || d.Name() == ".git" || path == string(p.project.Shared)):
				return fs.SkipDir
			case !d.Type().IsRegular() || strings.HasSuffix(path, "_test.go"):
				return nil
			case !top.Submodule && !needed[path] && !strings.Contains("/"+p.project.Rel(path), "/testdata/"):
				return nil
			}
			data, err := os.ReadFile(path)
			if old, _ := to.Read(p.project.Rel(path)); err != nil || old != nil && bytes.Equal(old, data) {
				return err
			}
			return store.Cache(to.Root).PutFile(p.project.Rel(path), data)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
