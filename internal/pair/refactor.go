package pair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/pair/gate"
)

const maxSteps = 8

// A plan is a refactoring, as the model names it.
type plan struct {
	Technique string   `json:"technique,omitempty" jsonschema:"its usual name, such as Extract Function"`
	Reason    string   `json:"reason,omitempty" jsonschema:"what is wrong with the code now, in a sentence or two"`
	Steps     []string `json:"steps,omitempty" jsonschema:"small steps, each of one line, after each of which the suite passes"`
	Decline   string   `json:"decline,omitempty" jsonschema:"in place of the rest: why the code is best left as it is"`
}

func (p plan) String() string {
	text := p.Technique + ": " + p.Reason
	for i, step := range p.Steps {
		text += fmt.Sprintf("\n  %d. %s", i+1, step)
	}
	return text
}

// A refactoring is one run of refactor.
type refactoring struct {
	*Pair
	target  target
	plan    plan
	journal journal
	// unasked makes each step without a question. apart makes them in a copy, and offers the result.
	unasked, apart bool
	// green is the suite after the last step that was kept, and last after the last that was tried.
	green, last *suite
	notes       []string
	// unheard is the note on the last yes, until a request has carried it.
	unheard string

	progress
	entries []entry // of the steps tried
	// kept are the edits of the steps kept, and keptEntries their entries.
	kept        []edit
	keptEntries []entry
}

// Refactor improves the design of a type, method or file in small steps, each of which leaves the suite green.
// With noInteraction it asks nothing. Otherwise, with no one to ask, the whole of it becomes one offer.
func (p *Pair) Refactor(ctx context.Context, typed string, noInteraction bool) error {
	unlock, ok, err := p.lockRefactoring(ctx)
	if !ok {
		return errors.Join(errors.New("another pawl is refactoring this project; let it finish"), err)
	}
	defer unlock()
	r := &refactoring{Pair: p, unasked: noInteraction || !p.Asks, apart: !noInteraction && !p.Asks, progress: progress{Version: 1}}
	if err := r.prepare(ctx, typed); err != nil {
		return err
	}
	agreed, err := r.makePlan(ctx)
	for i := 0; agreed && err == nil && i < len(r.plan.Steps); i++ {
		agreed, err = r.step(ctx, i)
	}
	p.hear(false, "The user had pawl refactor %s. Kept: %q. Undone: %q.", r.target.name, r.Kept, r.Tried)
	if r.unheard != "" && ctx.Err() == nil {
		p.hear(true, "Their note on the last step: %s", r.unheard)
	}
	p.Console.Suggest("/next")
	if r.apart {
		return errors.Join(err, r.offer(context.WithoutCancel(ctx)))
	}
	if failure := p.settle(ctx, r.progress); failure != nil {
		p.say(console.Bad, "%v", failure) // the error alone would be lost to a Ctrl-C
		return errors.Join(err, errors.New("the refactoring could not be put in order"))
	}
	if len(r.Tried) > 0 {
		p.onSuite(r.green)
	}
	return err
}

func (r *refactoring) prepare(ctx context.Context, typed string) (err error) {
	if err := r.repairLocked(ctx); err != nil {
		return err
	}
	if r.journal, err = r.readJournal(); err != nil {
		return err
	}
	view, err := r.look(ctx)
	if err != nil {
		return err
	}
	if r.target, err = findTarget(ctx, view, typed); err != nil {
		return err
	}
	if err := r.needModel("refactor"); err != nil {
		return err
	}
	if r.green, err = r.rerun(ctx, true); err != nil {
		return err
	}
	if r.last = r.green; r.green.isRed() {
		r.tell(r.green)
		return errors.New("the suite is red, so nothing would show what a refactoring breaks; make it green first")
	}
	if reached, err := r.hasExamples(ctx, r.green, r.target); err != nil || reached {
		return err
	}
	return fmt.Errorf("no example runs %s, so nothing would show what a refactoring breaks; write one first", r.target.name)
}

// confirm is ask, where there are questions.
func (r *refactoring) confirm(ctx context.Context, kind, question string) console.Answer {
	if r.unasked {
		return console.Answer{Choice: console.Yes}
	}
	answer := r.ask(ctx, kind, question)
	if answer.Note != "" {
		r.notes = append(r.notes, answer.Note)
	}
	if answer.Agreed() {
		r.unheard = answer.Note
	}
	return answer
}

func (r *refactoring) makePlan(ctx context.Context) (agreed bool, err error) {
	answer := newTool("plan", "Name one refactoring and its steps, or decline.", func(ctx context.Context, in plan) (outcome, error) {
		done := func(step string) bool {
			return slices.ContainsFunc(r.journal, func(e entry) bool { return e.Target == r.target.name && strings.EqualFold(e.Step, step) })
		}
		switch {
		case in.Decline != "" && len(in.Steps) == 0:
			r.say(console.Plain, "The model would leave %s as it is: %s", r.target.name, in.Decline)
			return outcome{text: "Told to the user.", settled: true, last: true}, nil
		case in.Technique == "" || in.Reason == "" || len(in.Steps) == 0 || len(in.Steps) > maxSteps || slices.Contains(in.Steps, ""):
			return outcome{}, fmt.Errorf("give a technique, a reason and 1 to %d steps, or else decline", maxSteps)
		case slices.ContainsFunc(in.Steps, done):
			return outcome{}, fmt.Errorf("it repeats a step that %s holds: %s", journalFile, in.Steps[slices.IndexFunc(in.Steps, done)])
		}
		r.say(console.Plain, "%s", in)
		a := r.confirm(ctx, "plan", "Refactor "+r.target.name+" this way?")
		r.plan, agreed = in, a.Agreed()
		if a.Choice == console.No && a.Note != "" {
			return outcome{text: inWords(a) + " Plan again."}, nil
		}
		return outcome{text: inWords(a), settled: true, last: true}, ctx.Err()
	})
	err = r.converse(ctx, exchange{manifest: "refactor", ground: groundOf(r.green, r.target.files()...), answer: &answer, ask: "The target: " + r.target.name})
	return agreed, err
}

// offer turns the steps that were kept in the copy into one offer.
func (r *refactoring) offer(ctx context.Context) error {
	for _, step := range r.Kept {
		r.say(console.Good, "In the offer: %s", step)
	}
	for _, step := range r.Tried {
		r.say(console.Warn, "Left out: %s", step)
	}
	if r.say(console.Faint, "Nothing was changed."); len(r.Kept) == 0 {
		return nil
	}
	record, err := r.record(r.keptEntries)
	if err != nil {
		return err
	}
	events, err := r.do(ctx, r.env, func(ctx context.Context, s *app.Session) error {
		_, err := s.Offer(ctx, []offer.Offer{offer.New("refactor", r.target.name, append(squash(r.kept), record)...)}, false)
		return err
	})
	for _, o := range only[event.Offer](events) {
		r.result(o)
	}
	return err
}

// view is the project with the steps so far.
func (r *refactoring) view() *gate.View { return r.last.view }
