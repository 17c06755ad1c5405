package offer

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/store"
)

// A Draft is a project's files with edits that are not written yet.
type Draft struct {
	store.Tree
	edits map[string]store.Edit
	notes map[string][]string
	taken []Change
}

// NewDraft returns a draft without edits.
func NewDraft(tree store.Tree) *Draft {
	return &Draft{Tree: tree, edits: map[string]store.Edit{}, notes: map[string][]string{}}
}

// Read returns a file as the draft has it, or nil if there is no such file.
func (d *Draft) Read(path string) ([]byte, error) {
	e, err := d.edit(path)
	return e.New, err
}

// edit reads a file once only, so that writing the draft notices any later change to it.
func (d *Draft) edit(path string) (store.Edit, error) {
	if e, ok := d.edits[path]; ok {
		return e, nil
	}
	old, err := d.Tree.Read(path)
	if err == nil {
		d.edits[path] = store.Edit{Path: path, Old: old, New: old}
	}
	return d.edits[path], err
}

// Write gives a file new content, or removes it if that is nil. The note is for the receipt.
func (d *Draft) Write(path string, content []byte, note string) error {
	e, err := d.edit(path)
	if err != nil {
		return err
	}
	e.New = content
	d.edits[path] = e
	if note != "" && !slices.Contains(d.notes[path], note) {
		d.notes[path] = append(d.notes[path], note)
	}
	return nil
}

// Patch applies a patch to a file.
func (d *Draft) Patch(path string, p *Patch, note string) error {
	content, err := d.Read(path)
	if err == nil {
		content, err = p.Apply(path, content)
	}
	if err != nil {
		return err
	}
	return d.Write(path, content, note)
}

// Install gives a module packages of the library, such as "spec".
func (d *Draft) Install(ctx context.Context, m *library.Module, names ...string) error {
	edits, err := m.Install(ctx, d, d.Cache, names...)
	for _, e := range edits {
		if err == nil {
			err = d.Write(e.Path, e.New, "")
		}
	}
	return err
}

// Take adds offers to the draft. It refuses if a file on disk is no longer what
// one was made against, or if two of them would undo each other's work.
func (d *Draft) Take(ctx context.Context, offers ...Offer) error {
	needs := map[string][]string{}
	for _, o := range offers {
		if err := d.Change(o); err != nil {
			return err
		}
		for dir, names := range o.Needs {
			needs[dir] = append(needs[dir], names...)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(needs)) {
		m, err := library.Find(d, dir)
		if err == nil && m == nil {
			err = fmt.Errorf("%s is no longer in a Go module", dir)
		}
		if err == nil {
			err = d.Install(ctx, m, needs[dir]...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Change is Take for one offer, without the packages that it needs.
func (d *Draft) Change(o Offer) error {
	for _, c := range o.Changes {
		if err := d.take(c, o.Action+" "+o.Target); err != nil {
			return fmt.Errorf("%s %s: %w; nothing was written", o.Action, o.Target, err)
		}
	}
	return nil
}

func (d *Draft) take(c Change, note string) error {
	e, err := d.edit(c.Path)
	switch {
	case err != nil:
		return err
	case Digest(e.Old) != c.Base:
		return fmt.Errorf("%s has changed since the offer was made, so run again for a fresh one", c.Path)
	case slices.ContainsFunc(d.taken, c.repeats):
		return nil
	case c.Patch != nil:
		d.taken = append(d.taken, c)
		return d.Patch(c.Path, c.Patch, note)
	case e.Action() != "unchanged" && !bytes.Equal(e.New, c.Content):
		return fmt.Errorf("another of the offers also writes %s, so accept one and run again", c.Path)
	}
	return d.Write(c.Path, c.Content, note)
}

// Edits returns the draft's changes, in the order of their paths.
func (d *Draft) Edits() (edits []store.Edit) {
	for _, path := range slices.Sorted(maps.Keys(d.edits)) {
		if e := d.edits[path]; e.Action() != "unchanged" {
			edits = append(edits, e)
		}
	}
	return edits
}

// Note says what was done to a file.
func (d *Draft) Note(path string) string { return strings.Join(d.notes[path], ", ") }
