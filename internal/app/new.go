package app

import (
	"context"
	"time"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// New starts a draft of a feature, a spec or a design.
func New(ctx context.Context, s *Session, kind, name string) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	book, err := contract.Open(p)
	if err != nil {
		return err
	}
	edit, err := book.New(kind, name)
	if err == nil {
		err = s.Write(ctx, []store.Edit{edit})
	}
	if err == nil {
		s.Emit(event.Text{Text: "next: replace each TODO in it, then run: pawl status"})
	}
	return err
}

// maxWhy bounds an escalation, which status shows in full.
const maxWhy = 4000

// Escalate puts a question to a person. name may be empty, for work that has no contract.
func Escalate(ctx context.Context, s *Session, name, why string) error {
	b, err := s.Board(ctx)
	if err != nil {
		return err
	}
	path, slug := contract.General, contract.General
	open := func(c *contract.Contract) bool { return c.Phase.InFlight() && !c.IsDesign() }
	if c, err := s.find(b, name, open); err == nil {
		path, slug = c.Path, c.Kind.Slug(c.Path)
	} else if name != "" && name != contract.General && len(b.Damage) == 0 { // a damaged ledger is a reason to escalate
		return err
	}
	if contract.Slug(why) == "" || len(why) > maxWhy {
		return event.Misusef(`write it as: pawl escalate CONTRACT "what cannot be done, and why"`, "an escalation needs a reason, of at most %d bytes", maxWhy)
	}
	if _, err := b.Find(why, why, open); err == nil && name == "" {
		return event.Misusef("write it as: pawl escalate "+event.Quote(why)+` "why"`, "an escalation needs a reason")
	}
	// Two agents may escalate at once, and neither should lose.
	unlock, err := s.project.Cache.Lock(ctx, "escalate")
	if err != nil {
		return err
	}
	defer unlock()
	edit, err := s.project.Edit(b.LogPath(slug), nil)
	if err != nil {
		return err
	}
	edit.New = contract.WithEscalation(edit.Old, path, why, time.Now())
	if err := s.Write(ctx, []store.Edit{edit}); err != nil {
		return err
	}
	s.Emit(event.Text{Text: "You may stop now. Tell the person why; `pawl status` shows it until they resolve it."})
	return nil
}
