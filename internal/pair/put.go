package pair

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/store"
)

type edit = store.Edit

// ask puts a question, unless the person has said always to its kind.
func (p *Pair) ask(ctx context.Context, kind, question string) console.Answer {
	if p.always[kind] && ctx.Err() == nil {
		p.say(console.Faint, "%s Yes, as always.", question)
		return console.Answer{Choice: console.Yes}
	}
	answer := p.Console.Ask(ctx, question)
	p.always[kind] = answer.Choice == console.Always
	return answer
}

// inWords is an answer as the model hears it.
func inWords(a console.Answer) string {
	text := "The user said no."
	if a.Agreed() {
		text = "The user said yes."
	} else if a.Choice == console.Unanswered {
		text = "The user gave no answer."
	}
	if a.Note != "" {
		text += " Their note: " + strings.TrimSuffix(a.Note, ".") + "."
	}
	return text
}

// newOffer wraps a model's edits, with the packages of the library that they import, and a go.mod if there is none.
func (p *Pair) newOffer(ctx context.Context, action, target string, edits []edit) (offer.Offer, error) {
	o := offer.New(action, target, edits...)
	_, err := p.do(ctx, p.env, func(ctx context.Context, s *app.Session) error {
		draft, err := s.Draft(ctx)
		if err != nil {
			return err
		}
		for _, e := range edits {
			if path.Ext(e.Path) != ".go" || e.New == nil {
				continue
			}
			m, err := s.Module(ctx, draft, path.Dir(e.Path))
			if err != nil {
				return err
			}
			for _, name := range library.Names() {
				if imported := strconv.Quote(m.Import(name)); strings.Contains(string(e.New), imported) && !strings.Contains(string(e.Old), imported) {
					o.Need(m, name)
				}
			}
		}
		o.Changes = append(o.Changes, offer.New(action, target, draft.Edits()...).Changes...)
		return nil
	})
	return o, err
}

// editsOf returns all that accepting the offers would do.
func (p *Pair) editsOf(ctx context.Context, offers ...offer.Offer) ([]edit, error) {
	draft := offer.NewDraft(p.project.Tree)
	err := draft.Take(ctx, offers...)
	return draft.Edits(), err
}

// showDiff shows edits. Those to the library and its requirements are only mentioned.
func (p *Pair) showDiff(edits []edit) {
	brought := 0
	for _, e := range edits {
		if inside := "/" + e.Path; strings.Contains(inside, "/"+library.Folder+"/") || strings.Contains(inside, "/vendor/") || path.Base(e.Path) == "go.sum" {
			brought++
			continue
		}
		p.say(console.Strong, "%s (%s)", e.Path, map[string]string{"created": "new", "updated": "changed", "removed": "removed"}[e.Action()])
		if diff := udiff.Unified("a", "b", store.Lines(e.Old), store.Lines(e.New)); diff != "" {
			p.Console.Say(console.Diff, strings.SplitN(diff, "\n", 3)[2])
		}
	}
	if brought > 0 {
		p.say(console.Faint, "with %s of pawl's library and what it requires", event.Count(brought, "file"))
	}
}

// A decision is what became of an offer.
type decision struct {
	console.Answer
	// after is the suite once the offer was written. It is nil if it was not.
	after *suite
}

func (d decision) String() string {
	if d.after == nil {
		return inWords(d.Answer) + " Nothing was written."
	}
	return inWords(d.Answer) + " It is written, and pawl ran the examples.\n" + d.after.briefing()
}

// put shows offers as one diff and asks the person. What they accept is written and verified at
// once. What nobody answers waits under its id. kind is what an answer of always applies to.
func (p *Pair) put(ctx context.Context, kind, summary string, offers ...offer.Offer) (d decision, err error) {
	edits, err := p.editsOf(ctx, offers...)
	if err != nil {
		return d, err
	}
	if summary != "" {
		p.Console.Say(console.Plain, summary)
	}
	if p.showDiff(edits); p.Asks {
		var files []string
		for _, o := range offers {
			for _, c := range o.Changes {
				if !strings.Contains("/"+c.Path, "/"+library.Folder+"/") && !strings.HasPrefix(path.Base(c.Path), "go.") {
					files = append(files, c.Path)
				}
			}
		}
		slices.Sort(files)
		d.Answer = p.ask(ctx, kind, "Write "+cmp.Or(strings.Join(slices.Compact(files), ", "), "this")+"?")
	}
	if d.Choice == console.No || ctx.Err() != nil {
		p.say(console.Faint, "Nothing was written.")
		return d, ctx.Err()
	}
	events, err := p.do(ctx, p.env, func(ctx context.Context, s *app.Session) error {
		_, err := s.Offer(ctx, offers, d.Agreed())
		return err
	})
	if err != nil {
		return d, err
	}
	p.result(slices.DeleteFunc(events, func(e event.Event) bool { return e.Event() != "wrote" && e.Event() != "offer" })...)
	if !d.Agreed() {
		return d, nil
	}
	if d.after, err = p.rerun(ctx, true); err != nil {
		return d, fmt.Errorf("the change is written, but was not verified: %w", err)
	}
	p.tell(d.after)
	p.suggest(d.after, slices.ContainsFunc(edits, func(e edit) bool { return path.Ext(e.Path) == ".go" && !strings.HasSuffix(e.Path, "_test.go") }))
	return d, nil
}

// suggest names the command that naturally follows a result.
func (p *Pair) suggest(s *suite, wroteCode bool) {
	if _, tone := s.state(); wroteCode && tone == console.Good && p.link != nil {
		p.Console.Suggest("/refactor")
	} else {
		p.Console.Suggest("/next")
	}
}

// waitingOffers returns the offers that a run has made.
func (p *Pair) waitingOffers(made []event.Offer) []offer.Offer {
	var ids []string
	for _, o := range made {
		ids = append(ids, o.ID)
	}
	offers, _ := offer.Shelf{Cache: p.project.Cache}.Get(ids...) // they are gone if someone took them
	return offers
}

// hear keeps news for the model's next turn.
func (p *Pair) hear(noted bool, format string, args ...any) {
	p.news, p.noted = append(p.news[max(len(p.news)-10, 0):], fmt.Sprintf(format, args...)), p.noted || noted
}
