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
	"github.com/pawlspec/pawl/internal/store"
)

// step has the model make one step of the plan, and reports whether the next may follow.
func (r *refactoring) step(ctx context.Context, i int) (goOn bool, err error) {
	type edits struct {
		Writes   []gate.Write `json:"writes,omitempty"`
		Removals []string     `json:"removals,omitempty" jsonschema:"files to remove"`
	}
	title := r.plan.Steps[i]
	r.say(console.Strong, "Step %d of %d: %s", i+1, len(r.plan.Steps), title)
	// earlier counts the edits of a step that was left red, which this one has to make green.
	earlier, fixing := len(r.Edits), false
	answer := newTool("edit", "Make this one step.", func(ctx context.Context, in edits) (outcome, error) {
		edits, err := r.pass(ctx, in.Writes, in.Removals, earlier)
		if err != nil {
			return outcome{}, err
		}
		r.showDiff(edits)
		a := r.confirm(ctx, "step", r.question(fixing))
		if a.Choice == console.No && a.Note != "" {
			return outcome{text: inWords(a) + " Nothing was written. Make the step again."}, nil
		} else if !a.Agreed() {
			return outcome{text: inWords(a), settled: true, last: true}, ctx.Err()
		}
		if err := r.try(ctx, title, edits, fixing); err != nil {
			return outcome{}, halt{err}
		}
		done := outcome{text: r.last.briefing(), settled: true, last: true}
		worse := r.last.worseThan(r.green)
		if worse == "" || earlier == 0 && !fixing && i+1 < len(r.plan.Steps) && r.onlyNewSpecIsRed(edits) {
			goOn, r.entries = true, append(r.entries, newEntry(r.target.name, r.plan.Technique, title, squash(r.Edits[earlier:])))
			if worse != "" {
				r.say(console.Warn, "Only the new spec is red. The next step has to make it green.")
			} else if err := r.keep(ctx); err != nil {
				return outcome{}, halt{err}
			}
			return done, nil
		}
		if r.tell(r.last); fixing {
			return done, halt{fmt.Errorf("after step %d and one fix, %s", i+1, worse)}
		}
		fixing = true
		r.say(console.Warn, "After this step %s. The model gets one fix.", worse)
		return outcome{text: "The step is written, and now " + worse + ".\n" + r.last.briefing() + "\n" + inWords(a) + " You have one call to fix that, on the files as they now are."}, nil
	})
	ask := fmt.Sprintf("The plan for %s. %s\n\nMake step %d, and no other: %s", r.target.name, r.plan, i+1, title)
	if r.unheard = ""; len(r.notes) > 0 {
		ask += "\n\nThe user's notes so far:\n" + strings.Join(r.notes, "\n")
	}
	files := r.target.files()
	for _, e := range slices.Concat(r.kept, r.Edits) {
		files = append(files, e.Path)
	}
	err = r.converse(ctx, exchange{manifest: "refactor-step", ground: ground{view: r.view, suite: r.last, files: files}, answer: &answer, ask: ask})
	return goOn, err
}

// pass puts a step, or the fix of one, through the gate and past the journal.
func (r *refactoring) pass(ctx context.Context, writes []gate.Write, removals []string, earlier int) ([]edit, error) {
	edits, err := gate.Gate{View: r.view(), Refactoring: true}.Pass(ctx, writes, removals...)
	if err != nil {
		return nil, err
	}
	whole := squash(slices.Concat(r.Edits[earlier:], edits))
	if len(whole) == 0 {
		return nil, errors.New("that only takes the step back")
	}
	if err := r.journal.forbids(whole); err != nil {
		return nil, err
	}
	needs, err := r.newOffer(ctx, "refactor", r.target.name, edits)
	if err != nil {
		return nil, err
	}
	library, err := r.editsOf(ctx, offer.Offer{Needs: needs.Needs})
	return append(edits, library...), err
}

func (r *refactoring) question(fixing bool) string {
	question := "Apply this step?"
	if fixing {
		question = "Apply this fix?"
	}
	if len(r.Tried) > 0 {
		question += fmt.Sprintf(` "No" undoes %q.`, strings.Join(r.Tried, `" and "`))
	}
	return strings.ReplaceAll(question, `\"`, `"`)
}

// try makes edits that may yet be undone, and runs the whole suite.
func (r *refactoring) try(ctx context.Context, title string, edits []edit, fixing bool) (err error) {
	before := r.progress
	if r.Edits = slices.Concat(r.Edits, edits); !fixing {
		r.Tried = append(slices.Clip(r.Tried), title)
	}
	var after *suite
	if r.apart {
		all := squash(slices.Concat(r.kept, r.Edits))
		err = r.aside(ctx, all, func(env app.Env) (err error) {
			after, err = r.runSuite(ctx, env, r.view().With(all))
			return err
		})
	} else if err = r.write(ctx, edits); err != nil {
		r.progress = before
	} else {
		after, err = r.rerun(ctx, true)
	}
	if err == nil {
		r.last = after
	}
	return err
}

// write saves the progress, which already holds the edits, and then makes them.
func (r *refactoring) write(ctx context.Context, edits []edit) error {
	if err := store.Save(r.project.Cache, progressFile, r.progress); err != nil {
		return err
	}
	return r.project.Apply(ctx, edits)
}

// keep makes the steps that were tried final, and puts them in the journal.
func (r *refactoring) keep(ctx context.Context) error {
	if !r.apart {
		record, err := r.record(r.entries)
		if err != nil {
			return err
		}
		r.Edits = append(r.Edits, record) // until the progress says kept, this is undone with the rest
		if err := r.write(context.WithoutCancel(ctx), []edit{record}); err != nil {
			return err
		}
		r.Edits = r.Edits[:len(r.Edits)-1]
	}
	r.kept, r.keptEntries, r.journal = append(r.kept, r.Edits...), append(r.keptEntries, r.entries...), append(r.journal, r.entries...)
	r.Kept, r.Tried, r.Edits, r.entries, r.green = append(r.Kept, r.Tried...), nil, nil, nil, r.last
	if r.tell(r.green); r.apart {
		return nil
	}
	return store.Save(r.project.Cache, progressFile, r.progress)
}

// onlyNewSpecIsRed reports whether a step only added files, and all that is red is in a test among them.
func (r *refactoring) onlyNewSpecIsRed(edits []edit) bool {
	var specs []string
	for _, e := range edits {
		if kind := r.view().Kind(e.Path); e.Old != nil && kind != gate.Other {
			return false
		} else if kind == gate.Test {
			specs = append(specs, e.Path)
		}
	}
	elsewhere := func(e event.Example) bool {
		return !slices.ContainsFunc(filesOf(e), func(file string) bool { return slices.Contains(specs, file) })
	}
	return len(r.last.red) > 0 && len(r.last.findings) == 0 && !slices.ContainsFunc(r.last.red, elsewhere)
}
