package pair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/pair/gate"
)

// A proposal is one artifact, as a model gives it.
type proposal struct {
	Summary string `json:"summary" jsonschema:"what this does and why it is the next step, in a sentence or two"`
	gate.Write
}

// Generate makes one feature, steps file, example or piece of code. With no instruction, it is the next step's.
func (p *Pair) Generate(ctx context.Context, instruction string) error {
	s, err := p.suite(ctx)
	if err != nil {
		return err
	}
	next := p.nearest(ctx, s)
	if instruction = strings.TrimSpace(instruction); instruction == "" {
		if instruction = next.instruction; instruction == "" {
			return event.Misusef(`say what to make, as in: generate "a feature for paying by card"`, "nothing is waiting to be written")
		}
	}
	a := aimAt(instruction, s.view, next.artifact)
	if a.target != "" && (s.view.Kind(a.target) == gate.Other || !filepath.IsLocal(a.target)) {
		return event.Misusef("name a source file, a test or a feature of this project", "pawl does not generate %s", a.target)
	}
	offers, err := p.determined(ctx, a, s)
	if err != nil {
		return err
	}
	if len(offers) > 0 {
		d, err := p.put(ctx, "generate", "This follows from what is there, so no model is needed.", offers...)
		p.hear(d.Note != "", "The user asked pawl to generate %q, and was shown a diff. %s", instruction, d)
		if err != nil || d.Note == "" || d.Agreed() || p.link == nil {
			return err
		}
		p.noted, instruction = false, instruction+"\n\nThey turned down pawl's own skeleton. Their note: "+d.Note
		a = a.revised(d.Note, s.view)
	}
	if err := p.needModel("generating " + string(a.artifact)); err != nil {
		return err
	}
	files := slices.Concat([]string{a.target}, a.subjects, mentioned(a.rest, s.view), next.files)
	return p.propose(ctx, "generate", groundOf(s, slices.DeleteFunc(files, func(file string) bool { return file == "" })...), a, instruction, nil)
}

// revised returns the aim after a note such as "make it a feature".
func (a aim) revised(note string, view *gate.View) aim {
	if again := aimAt(note, view, a.artifact); again.artifact != a.artifact || again.target != "" {
		return again
	}
	return a
}

func (a aim) String() string {
	text := map[artifact]string{
		aFeature: "one feature file, or one more scenario in a feature", someSteps: "step definitions, in one test file",
		anExample: "one example, in a test file", someCode: "the least code that does it, in one source file",
	}[a.artifact]
	if a.target != "" {
		return "The artifact: " + text + ". It goes in " + a.target + "."
	}
	return "The artifact: " + text + "."
}

// determined returns the offers that make an artifact which leaves nothing to imagine.
func (p *Pair) determined(ctx context.Context, a aim, s *suite) ([]offer.Offer, error) {
	draft := func(action, target string, command func(context.Context, *app.Session) error) ([]offer.Offer, error) {
		var edits []edit
		_, err := p.do(ctx, p.env, func(ctx context.Context, s *app.Session) (err error) {
			edits, err = s.WouldWrite(func() error { return command(ctx, s) })
			return err
		})
		if err != nil || len(edits) == 0 {
			return nil, err
		}
		return []offer.Offer{offer.New(action, target, edits...)}, nil
	}
	var offers []offer.Offer
	var err error
	switch features := slices.DeleteFunc(slices.Clone(a.subjects), func(file string) bool { return s.view.Kind(file) != gate.Feature }); {
	case a.target != "" || p.project.Config.Language != "go":
	case a.artifact == someSteps && len(a.rest) == 0:
		if len(features) == 0 {
			features = s.withoutSteps()
		}
		if len(features) > 0 {
			offers, err = draft("create_steps", strings.Join(features, ", "), func(ctx context.Context, s *app.Session) error { return app.Steps(ctx, s, features) })
		}
	case a.artifact == anExample && a.skeleton && len(a.rest) == 1 && isTypeShaped(a.rest[0]):
		offers, err = draft("create_spec", a.rest[0], func(ctx context.Context, s *app.Session) error {
			return app.Describe(ctx, s, app.DescribeOptions{Target: a.rest[0]})
		})
	case a.artifact == someCode:
		offers = p.waitingOffers(s.declarations())
	}
	if err != nil || len(offers) == 0 {
		return nil, err
	}
	edits, err := p.editsOf(ctx, offers...)
	return offers, cmp.Or(err, s.view.Permits(slices.DeleteFunc(edits, func(e edit) bool { return s.view.Kind(e.Path) == gate.Other })))
}

// mentioned returns the source files that are named like one of the words.
func mentioned(words []string, view *gate.View) []string {
	names := map[string]bool{}
	for _, word := range words {
		for name := range strings.SplitSeq(strings.ToLower(word), ".") {
			names[name] = true
		}
	}
	files := view.Files(func(file string) bool {
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		return names[strings.ToLower(strings.ReplaceAll(name, "_", ""))] && view.Kind(file) != gate.Other
	})
	return files[:min(4, len(files))]
}

// propose asks the model for one artifact, and puts it to the person. vet may still refuse what has passed the gate.
func (p *Pair) propose(ctx context.Context, manifest string, g ground, a aim, instruction string, vet func(context.Context, offer.Offer) error) error {
	written := false
	answer := newTool("propose", "Give the one artifact that was asked for. The user sees it as a diff.", func(ctx context.Context, in proposal) (outcome, error) {
		if written {
			return outcome{}, errors.New("the artifact is written; answer the note in words")
		}
		view, err := p.look(ctx)
		if err != nil {
			return outcome{}, halt{err}
		}
		edits, err := gate.Gate{View: view}.Pass(ctx, []gate.Write{in.Write})
		if err != nil {
			return outcome{}, err
		}
		if file := edits[0].Path; a.target != "" && file != a.target || a.target == "" && view.Kind(file) != a.kind() {
			return outcome{}, fmt.Errorf("%s is not what was asked for. %s", file, a)
		}
		o, err := p.newOffer(ctx, "generate_"+string(a.artifact), edits[0].Path, edits)
		if err == nil && vet != nil {
			err = vet(ctx, o)
		}
		if err != nil {
			return outcome{}, err
		}
		d, err := p.put(ctx, "generate", in.Summary, o)
		if err != nil {
			return outcome{}, halt{err}
		}
		p.hear(false, "The user had %s generated (%s). %s", edits[0].Path, in.Summary, d)
		if written = d.Agreed(); d.Choice == console.No && d.Note != "" {
			if vet == nil {
				a = a.revised(d.Note, view)
			}
			return outcome{text: d.String() + " Propose again. " + a.String()}, nil
		}
		return outcome{text: d.String(), settled: true, last: d.Note == ""}, nil
	})
	return p.converse(ctx, exchange{manifest: manifest, ground: g, answer: &answer, ask: instruction + "\n\n" + a.String()})
}
