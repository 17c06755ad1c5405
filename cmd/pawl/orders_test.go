package main

import (
	"path/filepath"
	"testing"

	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/store"
)

func TestTheOrdersExampleHasAFreshCopyOfTheLibrary(t *testing.T) {
	root, err := filepath.Abs("../../examples/orders")
	if err != nil {
		t.Fatal(err)
	}
	files := store.Tree{Root: root}
	m, err := library.Find(files, ".")
	if err != nil {
		t.Fatal(err)
	}
	if content, _ := files.Read(library.Folder + "/story/story.go"); content == nil {
		t.Fatal("examples/orders has no copy of the story library")
	}
	if drifts, err := m.Drifts(files); err != nil || len(drifts) > 0 {
		t.Errorf("refresh it with: go run ./cmd/pawl lib -C examples/orders story stub\n%v %v", drifts, err)
	}
}
