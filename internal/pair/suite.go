package pair

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/pair/gate"
	"github.com/pawlspec/pawl/internal/report"
	"github.com/pawlspec/pawl/story/feature"
)

// A suite is the result of running every example, with @wip scenarios and without drafts.
type suite struct {
	// view is the project as it was when the run began.
	view    *gate.View
	started event.RunStarted
	summary event.Summary
	// red are the examples that fail, crash or could not run, and waiting those that are pending or risky.
	red, waiting []event.Example
	findings     []event.Finding
	// unrun are the features that no suite runs, and drafts those that wait for approval.
	unrun, drafts []string
	offers        []event.Offer
}

// suite returns the present state of the suite. It runs it only if a file has changed since it last did.
func (p *Pair) suite(ctx context.Context) (*suite, error) { return p.rerun(ctx, false) }

func (p *Pair) rerun(ctx context.Context, anyway bool) (*suite, error) {
	p.running.Lock()
	defer p.running.Unlock()
	view, err := p.look(ctx)
	if err != nil {
		return nil, err
	}
	if !anyway && p.known != nil && p.known.view.Stamp == view.Stamp {
		p.onSuite(p.known)
		return p.known, nil
	}
	p.onSuite(nil)
	if p.known, err = p.runSuite(ctx, p.env, view); err != nil {
		p.onSuite(&suite{})
		return nil, err
	}
	p.onSuite(p.known)
	return p.known, nil
}

func (p *Pair) runSuite(ctx context.Context, env app.Env, view *gate.View) (*suite, error) {
	s := &suite{view: view}
	var events []event.Event
	isGo := p.project.Config.Language == "go"
	if !isGo || len(view.Files(func(file string) bool { return path.Ext(file) == ".go" })) > 0 { // an empty project has no module to load
		var err error
		events, err = p.do(ctx, env, func(ctx context.Context, s *app.Session) error {
			where, err := s.Project(ctx)
			if err != nil {
				return err
			}
			return app.Run(ctx, s, app.RunOptions{Unfinished: []string{where.Root}})
		})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			s.findings = append(s.findings, event.Finding{Check: "tests", Rule: "cannot-run", Message: err.Error()})
		}
	}
	ran := map[string]bool{}
	for _, e := range events {
		switch e := e.(type) {
		case event.RunStarted:
			s.started = e
		case event.Summary:
			s.summary.DurationMS = e.DurationMS
		case event.Offer:
			s.offers = append(s.offers, e)
		case event.Finding:
			if e.Rule != "nothing-ran" && e.Rule != "no-match" {
				s.findings = append(s.findings, e)
			}
		case event.Example:
			ran[fileOf(e.Declared)], ran[fileOf(e.Spec)] = true, true
			s.add(e)
		}
	}
	for _, file := range view.Files(view.Is(gate.Feature)) {
		data, _ := view.Read(file)
		switch f, err := feature.Parse(file, data); {
		case err != nil || len(f.Scenarios) == 0: // its suite says so, if it has one
		case slices.ContainsFunc(f.Scenarios, func(sc feature.Scenario) bool { return sc.Has(feature.Draft) }):
			s.drafts = append(s.drafts, file)
		case !ran[file] && !s.isRed() && isGo && !inOtherModule(view, file):
			s.unrun = append(s.unrun, file)
		}
	}
	return s, nil
}

// inOtherModule reports whether a file lies in a nested module, which a run of the project leaves out.
func inOtherModule(view *gate.View, file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if view.Has(dir + "/go.mod") {
			return !view.Has("go.work")
		}
	}
	return false
}

func (s *suite) add(e event.Example) {
	if slices.Contains(e.Tags, feature.Draft) {
		return
	}
	switch s.summary.Count(e); e.State {
	case event.Pending, event.Risky:
		s.waiting = append(s.waiting, e)
	case event.Failing, event.Error, event.NotRun:
		s.red = append(s.red, e)
	}
}

func fileOf(at string) string {
	file, _, _ := event.SplitAt(at)
	return file
}

func isScenario(e event.Example) bool { return len(e.Steps) > 0 }

func hasUndefined(e event.Example) bool {
	return slices.ContainsFunc(e.Steps, func(step event.Step) bool { return step.Undefined })
}

func (s *suite) isRed() bool { return len(s.red)+len(s.findings) > 0 }

// state is the suite in a few words.
func (s *suite) state() (string, console.Tone) {
	switch {
	case s.view == nil:
		return "not run", console.Faint
	case len(s.findings) > 0 || slices.ContainsFunc(s.red, func(e event.Example) bool { return e.Cause == event.Build }):
		return "red: does not build", console.Bad
	case s.isRed():
		return fmt.Sprintf("red: %d of %d", s.summary.Failing+s.summary.Errors+s.summary.NotRun, s.summary.Examples), console.Bad
	case len(s.waiting) > 0:
		return fmt.Sprintf("%d pending, %d passing", s.summary.Pending+s.summary.Risky, s.summary.Passing), console.Warn
	case len(s.unrun) > 0:
		return event.Count(len(s.unrun), "feature") + " without steps", console.Warn
	case s.summary.Passing == 0:
		return "no examples", console.Faint
	}
	return fmt.Sprintf("green: %d passing", s.summary.Passing), console.Good
}

// events are the first few things that need attention.
func (s *suite) events(most int) []event.Event {
	events := []event.Event{s.started}
	for _, f := range s.findings[:min(most, len(s.findings))] {
		events = append(events, f)
	}
	examples := slices.Concat(s.red, s.waiting)
	for _, e := range examples[:min(most, len(examples))] {
		events = append(events, e)
	}
	return events
}

// briefing is the suite as a model is told of it. The source that a report
// would quote is left out, since a failure may point into an ignored file.
func (s *suite) briefing() string {
	state, _ := s.state()
	text := "The suite: " + state + ".\n" + draw(report.Options{}, s.events(5)[1:])
	if len(s.unrun) > 0 {
		text += "\nNo steps run " + strings.Join(s.unrun, ", ") + "."
	}
	return strings.TrimSpace(text)
}

// tell shows the person how the suite stands.
func (p *Pair) tell(s *suite) {
	p.show(s.events(2))
	p.tellState(s)
}

func (p *Pair) tellState(s *suite) {
	state, tone := s.state()
	p.say(tone, "Suite: %s", state)
}

// worseThan says how the suite falls short of an earlier one, or returns "".
func (s *suite) worseThan(before *suite) string {
	switch {
	case s.isRed():
		return "the suite is red"
	case s.summary.Passing < before.summary.Passing:
		return fmt.Sprintf("only %d of the %d examples that passed are left", s.summary.Passing, before.summary.Passing)
	case len(s.waiting) > len(before.waiting):
		return "an example is now pending or cannot fail"
	}
	return ""
}

// withoutSteps returns the features that have undefined steps, or no suite at all.
func (s *suite) withoutSteps() []string {
	files := slices.Clone(s.unrun)
	for _, e := range s.waiting {
		if hasUndefined(e) {
			files = append(files, fileOf(e.Declared))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// declarations are the offers that declare what tests use and the code lacks.
func (s *suite) declarations() []event.Offer {
	return slices.DeleteFunc(slices.Clone(s.offers), func(o event.Offer) bool { return o.Action == "create_steps" })
}
