package pair

import (
	"context"
	"errors"
	"fmt"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/pair/console"
)

// Kill offers an example that catches a mutant, once it has been seen to
// pass on the code and to fail on the mutant. Both are tried in a copy.
func (p *Pair) Kill(ctx context.Context, id, instruction string) error {
	if err := p.needModel("generate --kill"); err != nil {
		return err
	}
	m, err := p.judge(ctx, p.env, id)
	switch {
	case err != nil:
		return err
	case caught(m):
		p.say(console.Good, "%s is caught already, so there is nothing to write.", m.ID)
		return nil
	case !survives(m):
		return event.Misusef("choose one that survives; pawl mutate lists them", "%s is %s: %s", m.ID, m.State, m.Reason)
	}
	before, err := p.suite(ctx)
	if err != nil {
		return err
	}
	vet := func(ctx context.Context, o offer.Offer) error {
		p.say(console.Faint, "trying the example on the code, and on the mutant")
		edits, err := p.editsOf(ctx, o)
		if err != nil {
			return err
		}
		var refusal error
		err = p.aside(ctx, edits, func(env app.Env) error {
			after, err := p.runSuite(ctx, env, before.view.With(edits))
			if err != nil {
				return err
			}
			if worse := after.worseThan(before); worse != "" {
				refusal = errors.New("it has to pass on the code as it is, and " + worse + "\n" + after.briefing())
				return nil
			}
			again, err := p.judge(ctx, env, m.ID)
			if !caught(again) {
				refusal = errors.New("it passes on the mutant too, so it does not tell the two apart")
			}
			return err
		})
		if err != nil {
			return halt{err}
		} else if refusal == nil {
			p.say(console.Good, "It passes on the code, and fails on %s.", m.ID)
		}
		return refusal
	}
	ask := fmt.Sprintf("No example notices this change at %s.\nThe code: %s\nThe mutant: %s\n%s", m.At, m.Original, m.Replacement, instruction)
	return p.propose(ctx, "kill", groundOf(before, fileOf(m.At), partner(fileOf(m.At))), aim{artifact: anExample}, ask, vet)
}

func caught(m event.Mutant) bool   { return m.State == event.Killed || m.State == event.TimedOut }
func survives(m event.Mutant) bool { return m.State == event.Survived || m.State == event.Uncovered }

// judge returns the verdict on one mutant.
func (p *Pair) judge(ctx context.Context, env app.Env, id string) (event.Mutant, error) {
	events, err := p.do(ctx, env, func(ctx context.Context, s *app.Session) error {
		return app.Mutate(ctx, s, app.MutateOptions{IDs: []string{id}})
	})
	if mutants := only[event.Mutant](events); err == nil && len(mutants) > 0 {
		return mutants[0], nil
	} else if err == nil {
		err = fmt.Errorf("mutant %s got no verdict", id)
	}
	return event.Mutant{}, err
}
