package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/offer"
)

// Accept writes the waiting offers with the given ids, all or none.
func Accept(ctx context.Context, s *Session, ids []string) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	offers, err := offer.Shelf{Cache: p.Cache}.Get(ids...)
	if err != nil {
		return err
	}
	return s.accept(ctx, offers)
}

// Offers shows the offers that are waiting, each with what it would write.
func Offers(ctx context.Context, s *Session) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	for _, o := range (offer.Shelf{Cache: p.Cache}).All() {
		if s.Emit(o.Event()); o.Preview() != "" {
			s.Emit(event.Text{Text: o.ID + ":\n" + o.Preview()})
		}
	}
	return nil
}

func (s *Session) accept(ctx context.Context, offers []offer.Offer) error {
	d := offer.NewDraft(s.project.Tree)
	if err := d.Take(ctx, offers...); err != nil {
		return err
	}
	if len(d.Edits()) == 0 {
		s.Emit(event.Note{Message: "nothing was left to write: an offer that you accepted earlier included this"})
	}
	if err := s.WriteDraft(ctx, d); err != nil {
		return err
	}
	return offer.Shelf{Cache: d.Cache}.Settle(offers, d.Edits())
}

// Offer puts offers to the user, and returns how many were written: all of them if acceptAll
// is set, or else those that a person at a terminal agrees to. The rest wait under their ids.
func (s *Session) Offer(ctx context.Context, offers []offer.Offer, acceptAll bool) (written int, err error) {
	p, err := s.Project(ctx)
	if err != nil || len(offers) == 0 {
		return 0, err
	}
	if err := (offer.Shelf{Cache: p.Cache}).Put(offers); err != nil {
		return 0, err
	}
	var taken, waiting []offer.Offer
	for _, o := range offers {
		if acceptAll || s.Ask != nil && ctx.Err() == nil && s.agrees(o) {
			taken = append(taken, o)
		} else {
			waiting = append(waiting, o)
		}
	}
	if err = ctx.Err(); err == nil && len(taken) > 0 {
		err = s.accept(ctx, taken)
	}
	if err != nil {
		taken, waiting = nil, offers
	}
	for _, o := range waiting {
		s.Emit(o.Event())
	}
	return len(taken), err
}

func (s *Session) agrees(o offer.Offer) bool {
	if preview := o.Preview(); preview != "" {
		s.Emit(event.Text{Text: "\n    " + strings.ReplaceAll(preview, "\n", "\n    ")})
	}
	return s.Ask(fmt.Sprintf("%s %s in %s?", inWords(o.Action), o.Target, strings.Join(o.Event().Files, ", ")))
}

// inWords turns create_method into "Create method".
func inWords(action string) string {
	return strings.ToUpper(action[:1]) + strings.ReplaceAll(action[1:], "_", " ")
}
