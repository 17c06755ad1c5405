package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
)

// Log shows who approved what and when, newest first. With a filter, it shows only the
// entries whose contract or files have that in their path.
func Log(ctx context.Context, s *Session, filter string) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	if abs, _, ok := p.Find(filter); ok && filter != "" {
		filter = strings.TrimSuffix(p.Rel(abs), ".")
	}
	names, err := ledger.Contracts(p.Tree)
	if err != nil {
		return err
	}
	var all []event.Approval
	for _, name := range names {
		entries, err := ledger.Read(p.Tree, name)
		if damage, ok := errors.AsType[*ledger.Damage](err); ok {
			s.Emit(event.Finding{Check: "policy", Rule: "ledger", At: damage.At, Message: "the ledger is damaged: " + damage.Cause, Remedy: ledger.Remedy})
		} else if err != nil {
			return err
		}
		for _, e := range slices.Backward(entries) {
			a := event.Approval{Action: string(e.Action), By: e.By, When: e.At, Signed: e.Signature != "", Files: slices.Sorted(maps.Keys(e.Files)), At: e.Place()}
			if !ledger.IsEdit(name) {
				a.Contract = name
			}
			if slices.ContainsFunc(append(a.Files, a.Contract), func(path string) bool { return strings.Contains(path, filter) }) {
				all = append(all, a)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b event.Approval) int { return b.When.Compare(a.When) })
	for _, a := range all {
		s.Emit(a)
	}
	if len(all) == 0 && s.Actionable() == 0 {
		s.Emit(event.Note{Message: strings.TrimSuffix("no approval is recorded for "+filter, " for ")})
	}
	return nil
}
