package store

import (
	"errors"
	"os"
	"testing"
)

func treeWith(t *testing.T, name, content string) Tree {
	t.Helper()
	tree := Tree{Root: t.TempDir(), Cache: Cache(t.TempDir())}
	if err := WriteFile(tree.Abs(name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return tree
}

func holds(t *testing.T, tree Tree, name, want string) {
	t.Helper()
	if got, _ := tree.Read(name); string(got) != want {
		t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestAFileChangedSinceItWasReadStopsEveryEdit(t *testing.T) {
	tree := treeWith(t, "a", "theirs")
	err := tree.Apply(t.Context(), []Edit{{Path: "b", New: []byte("new")}, {Path: "a", Old: []byte("old"), New: []byte("ours")}})
	if !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	holds(t, tree, "a", "theirs")
	holds(t, tree, "b", "")
}

func TestAWriteThatFailsUndoesThoseBeforeIt(t *testing.T) {
	tree := treeWith(t, "a", "old")
	// The second edit makes a file of what the third needs as a folder.
	err := tree.Apply(t.Context(), []Edit{{Path: "a", Old: []byte("old"), New: []byte("new")}, {Path: "b", New: []byte("x")}, {Path: "b/c", New: []byte("y")}})
	if _, statErr := os.Stat(tree.Abs("b")); err == nil || statErr == nil {
		t.Errorf("got %v, and b is there", err)
	}
	holds(t, tree, "a", "old")
}

func TestTheNextPawlUndoesAKilledOnesWrite(t *testing.T) {
	tree := treeWith(t, "a", "new")
	edits := []Edit{{Path: "a", Old: []byte("old"), New: []byte("new")}, {Path: "b", New: []byte("never written")}}
	if err := errors.Join(Save(tree.Cache, journalName, journal{Version: 1, Edits: edits}), tree.Recover(t.Context())); err != nil {
		t.Fatal(err)
	}
	holds(t, tree, "a", "old")
}

func TestTheNextPawlRemovesAKilledOnesDraftsAndNothingElse(t *testing.T) {
	tree := treeWith(t, "new/deep/.a123", "half")
	edits := []Edit{{Path: "new/deep/a", New: []byte("half written")}, {Path: "b", New: []byte("ours")}}
	err := errors.Join(WriteFile(tree.Abs(".b1"), []byte("theirs"), 0o666), Save(tree.Cache, journalName, journal{Version: 1, Edits: edits}), tree.Recover(t.Context()))
	if _, statErr := os.Stat(tree.Abs("new")); err != nil || statErr == nil {
		t.Errorf("got %v, and the folder is there", err)
	}
	holds(t, tree, ".b1", "theirs")
}

func TestADamagedCacheEntryIsAMiss(t *testing.T) {
	cache := Cache(t.TempDir())
	if err := errors.Join(cache.Put("a", []byte("passed")), os.Truncate(cache.Path("a"), 35)); err != nil {
		t.Fatal(err)
	}
	if data, ok := cache.Get("a"); ok {
		t.Errorf("got %q", data)
	}
}
