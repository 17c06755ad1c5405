package app

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/store"
)

// Draft starts a set of edits to the project, for WriteDraft.
func (s *Session) Draft(ctx context.Context) (*offer.Draft, error) {
	p, err := s.Project(ctx)
	if err != nil {
		return nil, err
	}
	return offer.NewDraft(p.Tree), nil
}

// Module returns the module that holds a folder, given from the project's root.
// Where the user has none yet, it adds a go.mod to the draft.
func (s *Session) Module(ctx context.Context, d *offer.Draft, dir string) (*library.Module, error) {
	if m, err := library.Find(d, dir); m != nil || err != nil {
		return m, err
	}
	content, err := library.NewModule(ctx, s.project.Dir, d.Abs(dir))
	if err == nil {
		first, _, _ := strings.Cut(string(content), "\n")
		err = d.Write(path.Join(s.project.Rel(s.project.Dir), "go.mod"), content, first)
	}
	if err != nil {
		return nil, err
	}
	return library.Find(d, dir)
}

// WriteDraft makes all of a draft's edits or none, and emits their receipts.
func (s *Session) WriteDraft(ctx context.Context, d *offer.Draft) error {
	edits := d.Edits()
	if s.held != nil {
		*s.held = edits
		return errHeld
	}
	if err := d.Apply(ctx, edits); err != nil {
		return err
	}
	for _, receipt := range receipts(d, edits) {
		s.Emit(receipt)
	}
	return nil
}

// receipts gives the many files of the library, and of a vendor folder, one line for each action.
func receipts(d *offer.Draft, edits []store.Edit) (all []event.Wrote) {
	counts := map[int]int{}
	for _, e := range edits {
		receipt := event.Wrote{Path: e.Path, Action: e.Action(), Detail: d.Note(e.Path)}
		for _, folder := range []string{library.Folder, "vendor"} {
			if i := strings.Index("/"+e.Path, "/"+folder+"/"); i >= 0 && receipt.Detail == "" {
				receipt.Path = e.Path[:i] + folder
			}
		}
		i := slices.Index(all, receipt)
		if i < 0 {
			i, all = len(all), append(all, receipt)
		}
		if receipt.Path != e.Path {
			counts[i]++
		}
	}
	for i, n := range counts {
		if all[i].Detail = fmt.Sprintf("%d files", n); n == 1 {
			all[i].Detail = "1 file"
		}
	}
	return all
}
