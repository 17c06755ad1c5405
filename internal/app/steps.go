package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/selector"
	"github.com/pawlspec/pawl/internal/steps"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/feature"
)

// Steps writes pending definitions for the features' undefined steps, and a runner for any that no suite runs.
func Steps(ctx context.Context, s *Session, typed []string) error {
	d, err := s.Draft(ctx)
	if err != nil {
		return err
	}
	files, err := s.readFeatures(typed)
	if err != nil || s.Actionable() > 0 {
		return err
	}
	var places []string
	for _, f := range files {
		places = append(places, d.Abs(f.Path))
	}
	var w *gotest.Workspace
	var scenarios []event.Example
	if m, err := library.Find(d, path.Dir(files[0].Path)); err != nil {
		return err
	} else if m != nil {
		if w, scenarios, err = s.dryRun(ctx, places, gotest.StoryOptions{Unfinished: places}); err != nil || s.Actionable() > 0 {
			return err
		}
	}
	run := map[string]bool{}
	for _, e := range scenarios {
		file, _, _ := event.SplitAt(e.Declared)
		run[file] = true
	}
	plan := stepsPlan{Session: s, draft: d, workspace: w, needs: steps.Undefined(scenarios), godog: steps.UndefinedInGodog(scenarios)}
	if err := plan.make(ctx, slices.DeleteFunc(files, func(f *feature.File) bool { return run[f.Path] })); err != nil {
		return err
	}
	for _, m := range plan.modules {
		if err := d.Install(ctx, m, "spec", "story"); err != nil {
			return err
		}
	}
	if len(d.Edits()) == 0 {
		s.Emit(event.Note{Message: "every step has a definition"})
		return nil
	}
	if err := s.WriteDraft(ctx, d); err != nil {
		return err
	}
	if len(plan.extended) > 0 { // only the suite knows which of their steps it has
		return Steps(ctx, s, typed)
	}
	pending, next := "t.Pending()", "pawl run "+strings.Join(typed, " ")
	if len(plan.needs) == 0 {
		pending = "godog.ErrPending"
	}
	for _, f := range approvedFeatures(s.project) {
		if f.Phase == contract.Specified && slices.Equal(places, []string{d.Abs(f.Path)}) {
			next = "pawl red " + event.Quote(f.Path)
		}
	}
	s.Emit(event.Text{Text: "next: replace each " + pending + " with what its step does, then run: " + next})
	return nil
}

// readFeatures reads the features among the typed paths, and emits a finding for each that is malformed.
func (s *Session) readFeatures(typed []string) (files []*feature.File, err error) {
	p := s.project
	var paths []string
	for _, name := range typed {
		abs, _, exists := p.Find(featureNamed(p, name))
		if _, inside := store.Inside(p.Root, abs); !exists || !inside {
			return nil, event.Misusef("name a feature or a folder of them, such as features/pay.feature", "the project has no file %s", name)
		}
		paths = append(paths, abs)
	}
	if paths, err = feature.Find(paths...); err != nil {
		return nil, err
	}
	for _, abs := range paths {
		f, err := feature.Read(abs)
		if fault, ok := errors.AsType[*feature.Error](err); ok {
			s.Emit(malformed(p.Rel(abs), fault))
		} else if err != nil {
			return nil, err
		} else if f.Path = p.Rel(abs); len(f.Scenarios) > 0 {
			files = append(files, f)
		}
	}
	if len(files) == 0 && s.Actionable() == 0 {
		return nil, event.Misusef("write a scenario in a file whose name ends in .feature", "there are no scenarios in %s", strings.Join(typed, ", "))
	}
	return files, nil
}

// dryRun matches the steps of the scenarios under places, or of all. It emits what keeps a suite from answering.
func (s *Session) dryRun(ctx context.Context, places []string, o gotest.StoryOptions) (w *gotest.Workspace, scenarios []event.Example, err error) {
	if w, err = gotest.Load(ctx, s.project, gotest.LoadOptions{Also: places, Sealed: true}); err != nil {
		return nil, nil, err
	}
	jobs := gotest.Jobs(w.Packages)
	for i := range jobs {
		jobs[i].Select = gotest.Selection{Places: places, Story: o}
	}
	var wet, dry []gotest.Job
	for _, job := range jobs {
		// godog has no dry run, so the scenarios that were asked for are run.
		if places != nil && job.Package.UsesGodog() && job.Package.Suites() == nil {
			wet = append(wet, job)
		} else {
			dry = append(dry, job)
		}
	}
	failures, err := w.Run(ctx, append(selector.Stories(dry, true), selector.Stories(wet, false)...), gotest.RunOptions{}, func(e event.Event) {
		switch example, ok := e.(event.Example); {
		case !ok, example.Runner == "" && example.Kind != "godog" && example.State.Actionable():
			s.Emit(e)
		default:
			scenarios = append(scenarios, example)
		}
	})
	for _, f := range failures {
		s.Emit(f.Example())
	}
	return w, scenarios, err
}

// A stepsPlan drafts definitions, and the suites that they need.
type stepsPlan struct {
	*Session
	draft     *offer.Draft
	workspace *gotest.Workspace // nil without a module
	needs     []steps.Need
	// godog holds the steps that its suites lack, by their folders.
	godog map[string][]event.Step
	// modules get a new suite, and so need the library.
	modules []*library.Module
	// extended are the paths that each existing suite is given, by the place of its Run.
	extended map[string][]string
}

func (p *stepsPlan) make(ctx context.Context, unrun []*feature.File) error {
	p.extended = map[string][]string{}
	paths, features := map[string][]string{}, map[string][]*feature.File{} // by the folder of a new suite
	for _, f := range unrun {
		m, err := p.Module(ctx, p.draft, path.Dir(f.Path))
		if err != nil {
			return err
		}
		dir, runs := steps.Home(p.draft.Tree, m, f.Path)
		runner, err := p.adopter(m, dir, runs, f.Path)
		switch {
		case err != nil:
			return err
		case runner != "":
			p.extended[runner] = slices.Compact(append(p.extended[runner], runs))
		default:
			paths[dir], features[dir] = slices.Compact(append(paths[dir], runs)), append(features[dir], f)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(paths)) {
		m, err := p.Module(ctx, p.draft, dir)
		if err != nil {
			return err
		}
		needs, err := steps.NewSuite(p.draft, m, dir, paths[dir], features[dir])
		if err != nil {
			return err
		}
		p.needs, p.modules = append(p.needs, needs...), append(p.modules, m)
	}
	for runner, paths := range p.extended {
		if err := steps.Extend(p.draft, runner, paths); err != nil {
			return err
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(p.godog)) {
		var files []string
		for _, file := range p.workspace.PackageIn(dir).TestFiles() {
			files = append(files, p.project.Rel(file))
		}
		if err := steps.DefineInGodog(p.draft, files, p.godog[dir]); err != nil {
			return err
		}
	}
	return steps.Define(p.draft, p.needs)
}

// adopter returns the suite that should take on a feature: the one in dir, or else
// the module's only one, unless the feature's folder can hold a suite of its own.
func (p *stepsPlan) adopter(m *library.Module, dir, runs, file string) (runner string, err error) {
	if p.workspace == nil {
		return "", nil
	}
	var others []string
	for _, pkg := range p.workspace.Packages {
		for _, suite := range pkg.Suites() {
			at := event.At(p.project.Rel(suite.Test.File), suite.Line)
			switch {
			case suite.Covers(p.draft.Abs(file)):
				return "", event.Misusef("see whether the test is skipped, or the suite's Tags leave the feature out", "the suite at %s gave no result for %s", at, file)
			case pkg.Rel == dir:
				runner = at
			case gotest.ModuleOf(pkg.Dir) == p.draft.Abs(m.Dir):
				others = append(others, at)
			}
		}
	}
	if runner == "" && len(others) == 1 && dir != runs {
		return others[0], nil
	}
	return runner, nil
}

// offerSteps offers what `pawl steps` would write for a run's undefined steps, and for features that no suite runs.
func offerSteps(ctx context.Context, s *Session, r *Ran) error {
	plan := stepsPlan{Session: s, draft: offer.NewDraft(s.project.Tree), workspace: r.Workspace, needs: steps.Undefined(r.Unpassed), godog: steps.UndefinedInGodog(r.Unpassed)}
	if len(plan.needs)+len(plan.godog)+len(r.Unrun) == 0 {
		return nil
	}
	if err := plan.make(ctx, r.Unrun); err != nil {
		s.Emit(event.Note{Message: "no steps are offered: " + err.Error()})
		return ctx.Err()
	}
	targets := steps.Features(plan.needs)
	for _, f := range r.Unrun {
		targets = append(targets, f.Path)
	}
	for _, step := range slices.Concat(slices.Collect(maps.Values(plan.godog))...) {
		file, _, _ := event.SplitAt(step.At)
		targets = append(targets, file)
	}
	slices.Sort(targets)
	if targets = slices.Compact(targets); len(targets) > 3 {
		targets = append(targets[:2], fmt.Sprintf("%d more", len(targets)-2))
	}
	o := offer.New("create_steps", strings.Join(targets, ", "), plan.draft.Edits()...)
	for _, m := range plan.modules {
		o.Need(m, "spec", "story")
	}
	written, err := s.Offer(ctx, []offer.Offer{o}, r.Options.AcceptOffers)
	s.adviseRerun(written)
	return err
}

// UnusedSteps lists the definitions that no step of any feature matches.
func UnusedSteps(ctx context.Context, s *Session) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	o := gotest.StoryOptions{Unfinished: []string{p.Root}, Reports: []string{"unused"}}
	if o.ReportDir, err = p.Shared.Scratch(); err != nil {
		return err
	}
	defer os.RemoveAll(o.ReportDir) //nolint:errcheck // swept later if this fails
	w, scenarios, err := s.dryRun(ctx, nil, o)
	switch {
	case err != nil || s.Actionable() > 0:
		return err
	case len(scenarios) == 0 && slices.ContainsFunc(w.Packages, (*gotest.Package).UsesGodog):
		return event.Misusef("move the suite to the story library first", "--unused needs a dry run, and godog has none")
	case len(scenarios) == 0:
		return event.Misusef("write a suite with: pawl steps FEATURE", "no suite of the project has a scenario")
	}
	settled := map[string]bool{} // suites may share definitions, and one that uses it is enough
	for _, e := range scenarios {
		for _, step := range e.Steps {
			settled[step.Defined] = true
		}
	}
	found := false
	for _, pkg := range w.Packages {
		for _, file := range o.Written(pkg, "unused") {
			text, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			for line := range strings.Lines(string(text)) {
				at, pattern, _ := strings.Cut(strings.TrimSpace(line), ": unused step ")
				if at = p.Rel(at); !settled[at] && !settled[line] {
					s.Emit(event.Finding{Check: "steps", Rule: "unused", At: at, Message: "no step matches " + pattern, Remedy: "remove the definition, or write a scenario that uses it"})
					settled[line], found = true, true
				}
			}
		}
	}
	if !found {
		s.Emit(event.Note{Message: "every definition is used"})
	}
	return nil
}
