package change

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pawlspec/pawl/internal/event"
)

// MaxFile is the size in bytes past which a changed file's content is not read.
const MaxFile = 32 << 20

// A Change is everything that differs between the base and the working tree,
// staged and untracked files included.
type Change struct {
	Repo  *Repo
	Base  Base
	Files []File // sorted by path
}

// A File is one file of a change. A moved file is two: one deleted and one added.
type File struct {
	Path string
	// Old and New are nil where the file does not exist. New is empty past MaxFile.
	Old, New []byte
	// From is the deleted file that an added one mostly repeats, if there is one.
	From *File
}

// Added reports whether the base lacks the file.
func (f File) Added() bool { return f.Old == nil }

// Deleted reports whether the working tree lacks the file.
func (f File) Deleted() bool { return f.New == nil }

// Before returns the content at the base, following a move.
func (f File) Before() []byte {
	if f.From != nil {
		return f.From.Old
	}
	return f.Old
}

// Lines returns the lines of the file that the change added or edited.
func (f File) Lines() Lines { return Diff(string(unixLines(f.Before())), string(unixLines(f.New))) }

// File returns the change to one file, if there is any.
func (c *Change) File(path string) (File, bool) {
	i, ok := slices.BinarySearchFunc(c.Files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return File{}, false
	}
	return c.Files[i], true
}

// AtBase returns a file's content at the base, or nil if it was not there.
func (c *Change) AtBase(ctx context.Context, path string) ([]byte, error) {
	if f, ok := c.File(path); ok {
		return f.Old, nil
	}
	files, err := c.Repo.ReadAt(ctx, c.Base.Commit, path)
	return files[path], err
}

// Since returns the change from base to the working tree, within the project.
// A file that differs only in its line ends is not part of it.
func (r *Repo) Since(ctx context.Context, base Base) (*Change, error) {
	paths, err := r.candidates(ctx, base.Commit)
	if err != nil {
		return nil, err
	}
	return r.compare(ctx, base, paths)
}

// compare returns the change to those of the paths, which are sorted, that differ from the base.
func (r *Repo) compare(ctx context.Context, base Base, paths []string) (*Change, error) {
	old, err := r.ReadAt(ctx, base.Commit, paths...)
	if err != nil {
		return nil, err
	}
	c := &Change{Repo: r, Base: base}
	for _, path := range paths {
		f := File{Path: path, Old: old[path]}
		if f.New, err = read(filepath.Join(r.Root, path)); err != nil {
			return nil, err
		}
		if f.Added() != f.Deleted() || !bytes.Equal(unixLines(f.Old), unixLines(f.New)) {
			c.Files = append(c.Files, f)
		}
	}
	findMoves(c.Files)
	return c, nil
}

// candidates lists, sorted, the files that may differ from a commit.
func (r *Repo) candidates(ctx context.Context, commit string) ([]string, error) {
	paths, err := r.differing(ctx, commit)
	if err != nil {
		return nil, err
	}
	out, err := r.Git(ctx, "ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	for _, entry := range split(out) {
		tag, path := entry[0], entry[2:]
		// git diff does not look at files marked assume-unchanged (lower case) or
		// skip-worktree (S). Only a sparse checkout has a reason to lack the latter.
		if tag == 'S' {
			if _, err := os.Lstat(filepath.Join(r.Root, path)); err != nil {
				continue
			}
		}
		if (commit == "" || tag != 'H') && !strings.HasSuffix(path, "/") {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// differing lists the files that differ between two commits, or one and the working tree.
func (r *Repo) differing(ctx context.Context, commits ...string) ([]string, error) {
	if commits[0] == "" {
		return nil, nil
	}
	args := []string{"diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--relative", "--ignore-submodules"}
	out, err := r.Git(ctx, slices.Concat(args, commits, []string{"--"})...)
	return split(out), err
}

// read returns a file as git would store it, or nil if it is not there.
func read(path string) ([]byte, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return []byte(target), err
	case !info.Mode().IsRegular():
		return nil, nil
	case info.Size() > MaxFile && filepath.Ext(path) == ".go": // it would be built, and not judged
		return nil, event.Misusef("split it, or move its data to a file that it embeds", "%s is over the limit of %d MiB for a changed Go file", path, MaxFile>>20)
	case info.Size() > MaxFile:
		return []byte{}, nil
	}
	return os.ReadFile(path)
}

func unixLines(data []byte) []byte {
	if !bytes.Contains(data, []byte("\r\n")) {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}
