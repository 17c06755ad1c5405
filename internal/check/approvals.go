package check

import (
	"context"
	"errors"
	"slices"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
)

// Approvals are what the change adds to the ledger. Those at the base were judged when they came.
type Approvals struct {
	// Entries are sound and, where signers are configured, signed by one of the base's.
	Entries []ledger.Entry
	// Damage lists the ledger files that are malformed, rewritten or wrongly signed.
	Damage []*ledger.Damage
}

// Approvals reads and verifies the ledger files that the change touches.
func (s *Subject) Approvals(ctx context.Context) (Approvals, error) {
	return s.approvals.get(func() (a Approvals, _ error) {
		signers, err := s.Signers(ctx)
		if err != nil {
			return a, err
		}
		for _, f := range s.Change.Files {
			if !ledger.Holds(f.Path) {
				continue
			}
			added, err := ledger.Added(f.Path, f.Old, f.New)
			for _, e := range added {
				if signers != nil && err == nil {
					err = signers.Verify(ctx, e)
				}
			}
			if damage, ok := errors.AsType[*ledger.Damage](err); ok {
				a.Damage = append(a.Damage, damage)
			} else if err != nil {
				return a, err
			} else {
				a.Entries = append(a.Entries, added...)
			}
		}
		return a, nil
	})
}

// Signers returns the base's list of signers, or the working tree's if the change
// brings the first one. It is nil where approvals need no signature.
func (s *Subject) Signers(ctx context.Context) (*ledger.Signers, error) {
	file := s.Project.Config.Workflow.Signers
	if file == "" {
		return nil, nil
	}
	file = s.Project.Rel(s.Project.Abs(file))
	list, err := s.Change.AtBase(ctx, file)
	if list == nil && err == nil {
		list, err = s.Project.Read(file)
	}
	if list == nil && err == nil {
		err = event.Misusef("create it, with a line `EMAIL KEY-TYPE KEY` for each person who may approve", "workflow.signers names %s, which does not exist", file)
	}
	return &ledger.Signers{File: file, List: list, Cache: s.Project.Shared}, err
}

// Consent returns the approval, made within this change, of a file's present content.
func (s *Subject) Consent(ctx context.Context, path string) (ledger.Entry, bool, error) {
	approvals, err := s.Approvals(ctx)
	if err != nil || len(approvals.Entries) == 0 {
		return ledger.Entry{}, false, err
	}
	data, err := s.Project.Read(path)
	for _, e := range slices.Backward(approvals.Entries) {
		if e.Consents(path, data) {
			return e, true, err
		}
	}
	return ledger.Entry{}, false, err
}

// settle turns each finding whose files a person has approved into a note. The
// others keep, in Files, those that still wait.
func (s *Subject) settle(ctx context.Context, name string, r Result) (Result, error) {
	var open []event.Finding
	for _, f := range r.Findings {
		by, waiting := "", []string(nil)
		for _, path := range f.Files {
			e, ok, err := s.Consent(ctx, path)
			if err != nil {
				return r, err
			}
			if by = e.By; !ok && name == "kept" {
				by, ok = s.covered(ctx, path)
			}
			if !ok {
				waiting = append(waiting, path)
			}
		}
		if len(f.Files) > 0 && waiting == nil {
			r.Notes = append(r.Notes, event.Note{At: f.At, Message: "approved by " + by + ": " + f.Message})
		} else {
			f.Files = waiting
			open = append(open, f)
		}
	}
	r.Findings = open
	return r, nil
}

// orApprove ends a remedy with the move that a person has.
func orApprove(remedy string, files ...string) string {
	command := "pawl approve edit"
	if len(files) == 1 {
		command += " " + event.Quote(files[0])
	}
	return remedy + ", or ask a person to run: " + command
}
