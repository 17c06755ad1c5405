package pair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/model"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/pair/gate"
	"github.com/pawlspec/pawl/internal/report"
)

// A step is the next thing to do. Its Argv is the command for someone without a model.
type step struct {
	event.Next
	artifact
	// instruction is what generate would be told, and determined is set if it needs no model for that.
	instruction string
	determined  bool
	mutant      string
	files       []string
}

// nearest finds the next step from the suite's result alone, working outside-in.
func (p *Pair) nearest(ctx context.Context, s *suite) step {
	view := s.view
	touched := view.Latest(ctx, view.Is(gate.Source, gate.Test, gate.Feature))
	if e, ok := closest(s.red, touched, func(e event.Example) bool { return e.Cause == event.Build }); ok {
		return buildStep(e, s.declarations())
	}
	if len(s.findings) > 0 {
		f := s.findings[0]
		next := step{Next: event.Next{Kind: "build", Message: "get the suite to run: " + firstLine(f.Message), At: f.At, Argv: []string{"run"}}, artifact: someCode}
		if f.At != "" {
			next.instruction, next.files = "a correction in "+f.At, []string{fileOf(f.At)}
		}
		return next
	}
	if e, ok := closest(s.red, touched, isScenario); ok {
		if waiting := view.ContractIn(contract.Specified); waiting != "" && len(s.waiting) == 0 && view.ContractIn(contract.Red) == "" {
			return approvalStep("see that it is red for the right reasons, and freeze its tests", "red", waiting)
		}
		return exampleStep(e, "scenario", "make this scenario pass", someCode, "code to make %s pass")
	}
	every := func(event.Example) bool { return true }
	if e, ok := closest(s.red, touched, every); ok {
		return exampleStep(e, "example", "make this example pass", someCode, "code to make %s pass")
	}
	if features := s.withoutSteps(); len(features) > 0 {
		file := features[max(slices.Index(features, touched), 0)]
		return step{Next: event.Next{Kind: "steps", Message: "define the steps of " + file, Argv: []string{"steps", file}},
			artifact: someSteps, instruction: "steps for " + file, determined: true, files: []string{file}}
	}
	if e, ok := closest(s.waiting, touched, isScenario); ok {
		return pendingScenario(e)
	}
	if e, ok := closest(s.waiting, touched, every); ok && e.State == event.Risky {
		return exampleStep(e, "pending", "give this example an expectation", anExample, "the example at %s, so that it can fail")
	} else if ok {
		return exampleStep(e, "pending", "write this pending example", anExample, "the pending example at %s")
	}
	if len(s.drafts) > 0 && p.project.Config.Workflow.Approvals {
		return approvalStep("read the draft, and approve it if it says what you mean", "spec", s.drafts[0])
	}
	if green := view.ContractIn(contract.Red); green != "" {
		return approvalStep("its scenarios pass, so check the change and approve it", "done", green)
	}
	if source := view.Latest(ctx, view.Is(gate.Source)); source != "" {
		return growStep(source, view)
	}
	return step{Next: event.Next{Kind: "start", Message: "say what the project should do, in a first feature", Argv: []string{"new", "feature", "first"}}, artifact: aFeature}
}

// closest returns the example that keep accepts, and that is nearest to the file touched last.
func closest(examples []event.Example, touched string, keep func(event.Example) bool) (best event.Example, found bool) {
	most := 0
	for _, e := range examples {
		nearness := 2
		switch files := filesOf(e); {
		case e.State == event.NotRun: // another example is the cause
			nearness = 1
		case slices.Contains(files, touched) || slices.Contains(files, partner(touched)):
			nearness = 4
		case e.Dir == path.Dir(touched):
			nearness = 3
		}
		if keep(e) && nearness > most {
			best, most = e, nearness
		}
	}
	return best, most > 0
}

func exampleStep(e event.Example, kind, message string, makes artifact, instruction string) step {
	at := cmp.Or(e.Spec, e.At, e.Declared)
	s := step{artifact: makes, instruction: fmt.Sprintf(instruction, cmp.Or(at, e.Name)), files: filesOf(e)}
	s.Next = event.Next{Kind: kind, Message: message + ": " + e.Name, At: at, Detail: firstLine(e.Message), Argv: []string{"run"}}
	if len(e.RerunArgv) > 1 {
		s.Argv = slices.DeleteFunc(slices.Clone(e.RerunArgv), func(arg string) bool { return arg == "--format=agent" })
	}
	return s
}

func buildStep(e event.Example, offers []event.Offer) step {
	s := exampleStep(e, "build", "make it compile", someCode, "code to make %s compile")
	if len(offers) > 0 {
		s.Argv, s.determined = []string{"accept"}, true
		var targets []string
		for _, o := range offers {
			s.Argv, targets = append(s.Argv, o.ID), append(targets, o.Target)
		}
		s.Message = "declare what the examples use: " + strings.Join(targets, ", ")
	}
	return s
}

// approvalStep is a step that only a person can take.
func approvalStep(message, phase, path string) step {
	return step{Next: event.Next{Kind: "approve", Message: message, At: path, Argv: []string{"approve", phase, path}}, artifact: anExample, files: []string{path}}
}

func pendingScenario(e event.Example) step {
	for _, each := range e.Steps {
		if each.State == event.Pending && each.Defined != "" {
			s := exampleStep(e, "pending", "write the pending steps of this scenario", someSteps, "%s")
			s.At, s.Detail, s.instruction = each.Defined, each.Keyword+" "+each.Text, "the pending steps in "+fileOf(each.Defined)
			return s
		}
	}
	return exampleStep(e, "pending", "finish this scenario", aFeature, "the rest of the scenario at %s")
}

func growStep(source string, view *gate.View) step {
	s := step{artifact: anExample, instruction: "one more example for " + source, files: []string{source}}
	s.Next = event.Next{Kind: "grow", Message: "add one small example to what was last touched", At: source, Argv: []string{"run", path.Dir(source)}}
	if subject := firstType(view, source); subject != "" && !view.Has(partner(source)) {
		s.Message, s.Argv = "describe "+subject+", which has no spec", []string{"describe", subject}
		s.instruction, s.determined = "a spec for "+subject, true
	}
	return s
}

// mutantPatience bounds the search for a survivor, since next should answer while its asker waits.
const mutantPatience = 30 * time.Second

// survivor looks for a mutant that no example catches in the source that was touched last.
func (p *Pair) survivor(ctx context.Context, source string) (step, bool) {
	ctx, stop := context.WithTimeout(ctx, mutantPatience)
	defer stop()
	events, err := p.do(ctx, p.env, func(ctx context.Context, s *app.Session) error {
		return app.Mutate(ctx, s, app.MutateOptions{Targets: []string{p.project.Abs(source)}})
	})
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && err != nil {
		p.say(console.Faint, "The mutants of %s take a while, so they are left to: %s", source, report.Command([]string{"mutate", source}))
	}
	mutants := only[event.Mutant](events)
	for _, state := range []event.MutantState{event.Survived, event.Uncovered} {
		if i := slices.IndexFunc(mutants, func(m event.Mutant) bool { return m.State == state }); i >= 0 {
			m := mutants[i]
			return step{artifact: anExample, mutant: m.ID, files: []string{source}, Next: event.Next{
				Kind: "mutant", Message: "write an example that notices this change, or if none could, mark its line //pawl:ignore REASON", At: m.At,
				Detail: firstLine(m.Original) + "  →  " + cmp.Or(firstLine(m.Replacement), "(removed)"), Argv: []string{"mutate", "--id", m.ID},
			}}, true
		}
	}
	return step{}, false
}

// Next names the single best next step, with the command that takes it.
func (p *Pair) Next(ctx context.Context) error {
	s, err := p.suite(ctx)
	if err != nil {
		return err
	}
	next := p.nearest(ctx, s)
	if next.Kind == "grow" && s.summary.Passing > 0 && !next.determined && p.project.Config.Language == "go" {
		if found, ok := p.survivor(ctx, next.At); ok {
			next = found
		}
	}
	if p.link != nil && !next.determined && (next.instruction != "" || next.mutant != "" || next.Kind == "start") {
		if err := p.advise(ctx, s, &next); err != nil && ctx.Err() == nil {
			p.say(console.Warn, "without the model's advice: %v", err)
		}
	} else if p.link == nil && !p.conversing && !errors.Is(p.unavailable, model.ErrNoProvider) {
		p.say(console.Warn, "without the model's advice: %v", p.unavailable)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	generate := []string{"generate", next.instruction}
	if next.mutant != "" {
		generate = []string{"generate", "--kill", next.mutant}
	}
	generates := generate[1] != "" && (p.link != nil || next.determined)
	if generates && !next.determined {
		next.Argv = generate
	}
	if p.env.Dir != "" && !slices.Contains(next.Argv, "-C") {
		next.Argv = slices.Insert(next.Argv, 1, "-C", p.env.Dir)
	}
	next.Command = report.Command(next.Argv)
	if p.conversing { // inside a session, its own commands are the ones to hand
		if generates {
			next.Command = "/" + strings.Join(generate, " ")
		} else if next.Argv[0] == "run" {
			next.Command = "/" + strings.TrimPrefix(next.Command, "pawl ")
		}
		if strings.HasPrefix(next.Command, "/") {
			p.Console.Suggest(next.Command)
		}
		p.hear(false, "pawl told the user: %s", next.Text())
	}
	p.result(next.Next)
	return nil
}

// advise has the model make a step concrete. It does not get to choose another.
func (p *Pair) advise(ctx context.Context, s *suite, next *step) error {
	type advice struct {
		What string `json:"what" jsonschema:"the smallest concrete thing to write for this step, as a phrase of under twenty words"`
		Why  string `json:"why" jsonschema:"one sentence"`
	}
	answer := newTool("suggest", "Say concretely what to write for the step.", func(_ context.Context, in advice) (outcome, error) {
		what := strings.Join(strings.Fields(in.What), " ")
		if what == "" || len(what) > 300 {
			return outcome{}, errors.New("what has to be one short phrase")
		}
		next.Advice = strings.TrimRight(what, ".") + ". " + strings.Join(strings.Fields(in.Why), " ")
		next.instruction = cmp.Or(next.instruction, "a feature") + ": " + what
		return outcome{text: "Shown to the user.", settled: true, last: true}, nil
	})
	ask := fmt.Sprintf("The step: %s\n%s\n%s\n%s", next.Message, next.At, next.Detail, aim{artifact: next.artifact})
	return p.converse(ctx, exchange{manifest: "next", ground: groundOf(s, next.files...), answer: &answer, ask: ask})
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.200s", line)
}
