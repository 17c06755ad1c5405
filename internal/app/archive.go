package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/openspec"
	"github.com/pawlspec/pawl/story/capability"
)

// ArchiveOptions are the arguments of `pawl archive`.
type ArchiveOptions struct {
	Name               string
	Yes, AllowUnproven bool
	Waive              openspec.ArchiveOptions
}

// Archived is the answer of `pawl archive`.
type Archived struct {
	Archive *openspec.Archive `json:"archive"`
	Root    openspec.Root     `json:"root"`
}

// Archive merges a change's deltas into the main specs, and moves it to the archive.
// The answer is nil if it refuses.
func Archive(ctx context.Context, s *Session, o ArchiveOptions) (*Archived, error) {
	p, change, err := s.openChange(ctx, o.Name)
	if err != nil {
		return nil, err
	}
	a, err := p.Archive(ctx, change, time.Now(), o.Waive)
	if err != nil {
		return nil, err
	}
	for _, issue := range a.Issues {
		s.Emit(issue.Event("archive", false))
	}
	stages, err := p.Stages()
	if err != nil {
		return nil, err
	}
	if err := s.requireApproval(p, change); err != nil {
		return nil, err
	}
	if s.Actionable() == 0 && !o.AllowUnproven && !o.Waive.SkipSpecs {
		if err := s.requireProof(ctx, p, stages, change); err != nil {
			return nil, err
		}
	}
	if s.Actionable() > 0 || !o.Yes && !s.confirmArchive(a) {
		return nil, nil
	}
	guard.Receive(s.project, a.Edits()...)
	if err := s.project.Apply(ctx, a.Edits()); err != nil {
		return nil, err
	}
	a.Tidy(p)
	for _, spec := range a.Specs {
		s.Emit(event.Wrote{Path: spec.Path, Action: spec.Action(), Detail: spec.Counts.String()})
	}
	s.Emit(event.Wrote{Path: a.To, Action: "created", Detail: "moved from " + a.From})
	return &Archived{a, a.Root}, nil
}

// requireApproval emits a finding if the change is a contract that is not done.
func (s *Session) requireApproval(p *openspec.Project, change string) error {
	book, err := contract.Open(s.project)
	if err != nil {
		return err
	}
	phase, err := book.ChangePhase(p.Path("changes", change))
	if phase != "" && phase != contract.Done {
		s.Emit(event.Finding{Check: "archive", Rule: "unapproved", At: p.Path("changes", change), Remedy: "see whose turn it is with: pawl status",
			Message: fmt.Sprintf("no person has approved this change as done: its phase is %s", phase)})
	}
	return err
}

// requireProof emits a finding for each scenario that the change owes, and each claim that it would strand.
func (s *Session) requireProof(ctx context.Context, p *openspec.Project, stages map[string]capability.Stage, change string) error {
	stages[change] = capability.Stage{Started: true, InForce: true}
	t, err := p.Trace(stages, nil)
	if err != nil {
		return err
	}
	effect, err := p.Effect(change)
	if err != nil {
		return err
	}
	if owed, err := p.Owed(t, change); err != nil || len(owed)+len(effect.Gone) == 0 {
		return err
	}
	if t, err = s.trace(ctx, p, stages); err != nil {
		s.Emit(event.Note{Message: "the examples have to run to prove the change's scenarios; --allow-unproven archives without them"})
		return err
	}
	owed, err := p.Owed(t, change)
	for _, row := range owed {
		if row.State() != event.Proven {
			s.Emit(t.Finding(row))
		}
	}
	// Any stray may be why a scenario is unproven.
	unproven := s.Actionable() > 0
	for _, stray := range t.Strays {
		if unproven || stray.GoneBy == change {
			s.Emit(t.StrayFinding(stray))
		}
	}
	return err
}

func (s *Session) confirmArchive(a *openspec.Archive) bool {
	var plan strings.Builder
	for _, spec := range a.Specs {
		if spec.Action() != "unchanged" {
			fmt.Fprintf(&plan, "%s will be %s: %s\n", spec.Path, spec.Action(), spec.Counts)
		}
	}
	s.Emit(event.Text{Text: fmt.Sprintf("%s%s will move to %s", &plan, a.From, a.To)})
	if s.Ask != nil && s.Ask("Archive "+a.Change+"?") {
		return true
	}
	s.Emit(event.Finding{Check: "archive", Rule: "unconfirmed", Message: "nothing was written", Remedy: "to go ahead, run: pawl archive " + a.Change + " --yes"})
	return false
}
