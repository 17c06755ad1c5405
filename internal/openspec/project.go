// Package openspec validates an openspec folder, merges a change's deltas into
// its main specs, tells an agent what to write next, and traces scenarios to the
// examples that prove them. It writes nothing: a change to files is a list of edits.
package openspec

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/story/capability"
)

// Dir is the name of the folder.
const Dir = "openspec"

// A Project is an openspec folder with its settings. It is not safe for concurrent use.
type Project struct {
	*capability.Folder
	Config Config

	configErr error
	schemas   map[string]*Schema
	history   history
}

// Find returns the path from root of the nearest openspec folder at or above
// dir. The search ends at the top of the repository.
func Find(root, dir string) (string, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if folder := filepath.Join(dir, Dir); capability.Is(folder) {
			rel, err := filepath.Rel(root, folder)
			return filepath.ToSlash(rel), err == nil
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// Open reads the folder dir, given relative to root.
func Open(root, dir string) (*Project, error) {
	folder, err := capability.Open(root, dir)
	if err != nil {
		return nil, err
	}
	return Of(folder), nil
}

// Of returns the project that a folder holds.
func Of(folder *capability.Folder) *Project {
	p := &Project{Folder: folder, schemas: map[string]*Schema{}}
	p.Config, p.configErr = p.readConfig()
	return p
}

// Kind is what an Item is.
type Kind string

// The kinds of item.
const (
	ChangeKind Kind = "change"
	SpecKind   Kind = "spec"
)

// An Item is an open change or a main spec.
type Item struct {
	ID   string `json:"id"`
	Kind Kind   `json:"type"`

	archived bool
}

// Items returns the items of the given kinds, sorted by name.
func (p *Project) Items(kinds ...Kind) []Item {
	var items []Item
	for _, kind := range kinds {
		names := p.Changes
		if kind == SpecKind {
			names = p.Capabilities("")
		}
		for _, name := range names {
			items = append(items, Item{ID: name, Kind: kind})
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return strings.Compare(a.ID, b.ID) })
	return items
}

// Item finds an item by its name, or by the path of its folder or of a file in it.
// An empty kind means either.
func (p *Project) Item(name string, kind Kind) (Item, error) {
	kinds, what := []Kind{kind}, string(kind)
	switch kind {
	case "":
		kinds, what = []Kind{ChangeKind, SpecKind}, "change or spec"
	case ChangeKind, SpecKind:
	default:
		return Item{}, event.Misusef("use change or spec", "unknown --type %q", kind)
	}
	var found []Item
	var names []string
	typed := filepath.ToSlash(filepath.Clean(name))
	for _, item := range p.Items(kinds...) {
		names = append(names, item.ID)
		home := p.home(item)
		if typed == item.ID || typed == home || typed == home+"/spec.md" || item.Kind == ChangeKind && strings.HasPrefix(typed, home+"/") {
			found = append(found, item)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Item{}, event.Misusef("add --type change or --type spec", "%q is both a change and a spec", name)
	case len(names) == 0:
		return Item{}, event.Misusef("start one with `pawl new change NAME`", "there is no %s named %q, nor any other", what, name)
	case name == "":
		return Item{}, event.Misusef("use one of: "+strings.Join(names, ", "), "name a %s", what)
	}
	return Item{}, event.Misusef(near.Hint(name, names), "there is no %s named %q", what, name)
}

// home returns an item's folder.
func (p *Project) home(item Item) string { return p.Path(string(item.Kind)+"s", item.ID) }

// Root is the "root" field of every JSON answer.
type Root struct {
	Path   string `json:"path"`
	Source string `json:"source"`
}

func (p *Project) root() Root { return Root{filepath.Dir(p.Abs(p.Dir)), "nearest"} }
