package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An Edit turns one file's content from Old into New. Nil stands for no file,
// so an empty file is an empty, non-nil slice.
type Edit struct {
	Path       string `json:"path"` // relative to the root, with forward slashes
	Old        []byte `json:"old"`
	New        []byte `json:"new"`
	Executable bool   `json:"executable,omitempty"` // for a file that is created
}

// Action says what the edit does: created, updated, removed or unchanged.
func (e Edit) Action() string {
	switch {
	case same(e.Old, e.New):
		return "unchanged"
	case e.Old == nil:
		return "created"
	case e.New == nil:
		return "removed"
	}
	return "updated"
}

// ErrChanged is the error of an edit whose file no longer holds Old.
var ErrChanged = errors.New("has changed since it was read")

// A Tree is a project's files, with the cache that holds its lock and journal.
type Tree struct {
	Root  string
	Cache Cache
}

// journal lists the edits under way, so that the next pawl can undo a killed one's.
type journal struct {
	Version int    `json:"version"`
	Edits   []Edit `json:"edits"`
}

const journalName = "write-journal"

// Abs returns the place on disk of a path relative to the root.
func (t Tree) Abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(t.Root, filepath.FromSlash(path))
}

// Read returns a file's content, or nil if there is no such file.
func (t Tree) Read(path string) ([]byte, error) {
	data, err := ReadFile(t.Abs(path), MaxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Edit returns the edit that gives a file the content data, or removes it if data is nil.
func (t Tree) Edit(path string, data []byte) (Edit, error) {
	old, err := t.Read(path)
	return Edit{Path: path, Old: old, New: data}, err
}

// Apply makes all the edits or none. Folders that it empties are removed.
func (t Tree) Apply(ctx context.Context, edits []Edit) error {
	unlock, err := t.Cache.Lock(ctx, "write")
	if err != nil {
		return err
	}
	defer unlock()
	if err := t.undo(); err != nil {
		return err
	}
	for _, e := range edits {
		now, err := t.Read(e.Path)
		if err != nil {
			return err
		}
		if !same(now, e.Old) {
			return fmt.Errorf("%s %w; nothing was written", e.Path, ErrChanged)
		}
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return same(e.Old, e.New) })
	if err := Save(t.Cache, journalName, journal{Version: 1, Edits: edits}); err != nil {
		return err
	}
	// Removals go last: until then, a move's content is on disk at least once.
	for _, removals := range []bool{false, true} {
		for _, e := range edits {
			if (e.New == nil) != removals {
				continue
			}
			if err := t.put(e, e.New); err != nil {
				return errors.Join(fmt.Errorf("%w; nothing was written", err), t.undo())
			}
		}
	}
	return os.Remove(t.Cache.Path(journalName))
}

// Recover undoes the edits of a pawl that was killed part of the way through Apply.
func (t Tree) Recover(ctx context.Context) error {
	if _, err := os.Stat(t.Cache.Path(journalName)); err == nil {
		return t.Apply(ctx, nil)
	}
	return nil
}

// undo puts back each file of the journal, unless someone has edited it since.
func (t Tree) undo() error {
	j, ok := Load[journal](t.Cache, journalName)
	if !ok {
		return nil
	}
	for _, e := range slices.Backward(j.Edits) {
		t.removeDrafts(e)
		if now, err := t.Read(e.Path); err == nil && same(now, e.New) {
			if err := t.put(e, e.Old); err != nil {
				return fmt.Errorf("undoing an unfinished write: %w", err)
			}
		}
	}
	return os.Remove(t.Cache.Path(journalName))
}

// removeDrafts removes what WriteFile had made for an edit before it could give the file its
// name: folders, and files named with a dot, that name and a random number.
func (t Tree) removeDrafts(e Edit) {
	path := Resolve(t.Abs(e.Path))
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		number, ok := strings.CutPrefix(entry.Name(), "."+filepath.Base(path))
		if _, err := strconv.ParseUint(number, 10, 64); !ok || err != nil {
			continue
		}
		draft := filepath.Join(filepath.Dir(path), entry.Name())
		if data, err := t.Read(draft); err == nil && (bytes.HasPrefix(e.New, data) || bytes.HasPrefix(e.Old, data)) {
			_ = os.Remove(draft) // at worst it stays
		}
	}
	if e.Old == nil {
		t.prune(filepath.Dir(path))
	}
}

func (t Tree) put(e Edit, data []byte) error {
	path := t.Abs(e.Path)
	if data != nil {
		perm := fs.FileMode(0o666)
		if e.Executable {
			perm = 0o777
		}
		return WriteFile(path, data, perm)
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	t.prune(filepath.Dir(path))
	return nil
}

// prune removes a folder of the tree if it is empty, and then those above it.
func (t Tree) prune(dir string) {
	for ; ; dir = filepath.Dir(dir) {
		rel, inside := Inside(t.Root, dir)
		if info, _ := os.Lstat(dir); !inside || rel == "." || info == nil || !info.IsDir() || os.Remove(dir) != nil {
			return
		}
	}
}

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
