package app

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/affect"
	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/selector"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/feature"
	"github.com/pawlspec/pawl/story/tagexpr"
)

// RunOptions are the arguments of `pawl run`.
type RunOptions struct {
	Selectors []string
	Filter    string
	Tags      string
	// Spec and Story each keep one kind of example: scenarios, or all the rest.
	Spec, Story bool
	// Messages has the suites' Cucumber Messages emitted, for a report that is made of them.
	Messages bool
	// DryRun matches the steps of scenarios with definitions, and runs nothing.
	DryRun   bool
	List     bool
	Failed   bool
	FailFast bool
	Race     bool
	NoCache  bool
	Timeout  time.Duration
	Seed     int64
	Parallel int
	// Changed runs only what the change since Base can affect.
	Changed bool
	Base    string
	// CoverageJSON, if set, receives which example reaches which line.
	CoverageJSON string
	// Saved, if any, are files just saved, as absolute paths: only what they can affect runs.
	Saved []string
	// Shard is "I/N": run the Ith of N parts.
	Shard string
	// GoFlags are flags for `go test`.
	GoFlags []string
	// Unfinished adds the @draft and @wip scenarios under these absolute paths.
	Unfinished []string
	// AcceptOffers takes every offer without asking. Fake adds those that fill in expected values.
	AcceptOffers, Fake bool
}

// A Ran is what a finished run hands to the functions that follow it.
type Ran struct {
	Options   RunOptions
	Workspace *gotest.Workspace
	Failures  []gotest.BuildFailure
	// Unpassed are the examples that call for action, up to maxUnpassed.
	Unpassed []event.Example
	// Unrun are the features that were asked for and that no suite runs.
	Unrun []*feature.File
}

const maxUnpassed = 1000

// afterRun is the table of what follows a run, such as making offers.
func afterRun() []func(context.Context, *Session, *Ran) error {
	return []func(context.Context, *Session, *Ran) error{
		offerDeclarations,
		offerFakes,
		offerSteps,
	}
}

// Run runs the selected examples and says what needs attention.
func Run(ctx context.Context, s *Session, o RunOptions) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	s.Started.Seed = o.Seed
	var selectors []selector.Selector
	for _, typed := range o.Selectors {
		selectors = append(selectors, selector.Parse(p, featureNamed(p, typed)))
	}
	load := gotest.LoadOptions{Patterns: selector.Patterns(selectors), Also: selector.Paths(selectors), Flags: o.GoFlags}
	if o.CoverageJSON != "" {
		load.Patterns = nil // the selected examples may reach any package
	}
	c, err := s.changeIf(ctx, o.Changed, o.Base, &load)
	if err != nil {
		return err
	}
	if foreign.Is(p.Config) {
		return s.runForeign(ctx, o, selectors)
	}
	w, err := gotest.Load(ctx, p, load)
	if err != nil {
		return err
	}
	r := &run{Session: s, Ran: Ran{Options: o, Workspace: w}, memory: selector.Recall(p.Cache), change: c}
	jobs, misses := selector.Resolve(w, selectors, r.memory)
	for _, miss := range misses {
		s.Emit(miss.Finding())
	}
	if jobs, err = r.narrow(ctx, jobs); err != nil || len(misses) > 0 {
		return err
	}
	if o.List {
		r.list(jobs)
	} else if err := r.execute(ctx, jobs); err != nil {
		return err
	}
	if o.CoverageJSON != "" && !o.List {
		if err := r.writeReach(ctx, jobs); err != nil {
			return err
		}
	}
	r.reportDefined()
	r.requireScenarios(selectors)
	r.requireExamples()
	r.noteUnfinished()
	for _, follow := range afterRun() {
		if err := follow(ctx, s, &r.Ran); err != nil {
			return err
		}
	}
	return nil
}

type run struct {
	*Session
	Ran
	memory *selector.Memory
	// change and visits are set for --changed.
	change *change.Change
	visits *affect.Memory
	// examples counts the entries that ran or were listed, and skipped those that were skipped.
	examples, skipped int
	// mayBeEmpty says why it is right that nothing runs, if it is.
	mayBeEmpty string
	// features holds the files whose scenarios were reported.
	features map[string]bool
	// explained is set once a finding has said why a feature did not run.
	explained bool
	// defined counts the scenarios in which a dry run found nothing amiss.
	defined int
}

// expressions reads --filter and --tags.
func (o RunOptions) expressions() (filter *regexp.Regexp, tags tagexpr.Expr, err error) {
	if o.Filter != "" {
		if filter, err = regexp.Compile(o.Filter); err != nil {
			return nil, tags, event.Misusef("to match it as text, write "+regexp.QuoteMeta(o.Filter), "--filter: %v", err)
		}
	}
	if tags, err = tagexpr.Parse(o.Tags); err != nil {
		return nil, tags, event.Misusef(`write it like "@fast and not @db"`, "--tags: %v", err)
	}
	return filter, tags, nil
}

// narrow applies the flags that select.
func (r *run) narrow(ctx context.Context, jobs []gotest.Job) ([]gotest.Job, error) {
	o := r.Options
	for i := range jobs {
		jobs[i].Select.Story.Unfinished = slices.Concat(jobs[i].Select.Story.Unfinished, o.Unfinished)
	}
	filter, tags, err := o.expressions()
	if err != nil {
		return nil, err
	}
	if o.Filter != "" {
		jobs = selector.Filter(jobs, filter)
	}
	if o.Tags != "" {
		jobs = selector.Tags(jobs, o.Tags, tags)
	}
	if jobs, err = r.byKind(jobs); err != nil {
		return nil, err
	}
	if o.Failed {
		jobs = selector.Failed(jobs, r.memory)
	}
	if len(o.Saved) > 0 {
		hasTests := func(job gotest.Job) bool { return job.Package.HasTests() }
		had := slices.ContainsFunc(jobs, hasTests)
		if jobs = selector.Saved(jobs, o.Saved, r.memory); had && !slices.ContainsFunc(jobs, hasTests) {
			r.mayBeEmpty = "the save affects no example"
		}
	}
	if o.Changed {
		if jobs, err = r.onlyChanged(ctx, jobs); err != nil {
			return nil, err
		}
	}
	if o.Shard != "" {
		shard, err := parseShard(o.Shard)
		if err != nil {
			return nil, err
		}
		plan := []string{fmt.Sprint(o.Selectors, o.Filter, o.Tags, o.Race, o.List, o.GoFlags)}
		for _, job := range jobs {
			plan = append(plan, job.Package.ImportPath, fmt.Sprint(job.Select.Only))
		}
		r.announce(ctx, shard, r.Workspace, plan)
		if slices.ContainsFunc(jobs, func(job gotest.Job) bool { return job.Package.HasTests() }) {
			r.mayBeEmpty = "this shard has no examples"
		}
		jobs = slices.DeleteFunc(jobs, func(job gotest.Job) bool {
			hash, _ := strconv.ParseUint(store.Digest(job.Package.ImportPath)[:8], 16, 64)
			return int(hash%uint64(shard.Of)) != shard.Index-1
		})
	}
	return jobs, nil
}

func (r *run) list(jobs []gotest.Job) {
	for _, job := range jobs {
		for _, e := range job.Package.List(job.Select) {
			r.examples++
			r.noteFeature(e.Declared)
			r.Emit(event.Listed{ID: e.ID, Name: e.Name, Spec: e.Declared, Tags: e.Tags})
		}
	}
}

func (r *run) execute(ctx context.Context, jobs []gotest.Job) error {
	o := r.Options
	options := gotest.RunOptions{
		Build:    gotest.BuildOptions{Race: o.Race, Vet: true},
		Exec:     gotest.ExecOptions{Timeout: o.Timeout, Seed: o.Seed, FailFast: o.FailFast},
		Parallel: o.Parallel, Recall: !o.NoCache,
	}
	collect, err := r.askForMessages(jobs)
	if err != nil {
		return err
	}
	defer collect()
	learn, err := r.watchVisits(&options)
	if err != nil {
		return err
	}
	var finished []gotest.Job
	defer func() { learn(finished) }()
	for len(jobs) > 0 {
		reached := map[string]bool{} // by folder and name, each example and the tests above it
		failures, err := r.Workspace.Run(ctx, jobs, options, func(e event.Event) {
			example, ok := e.(event.Example)
			if !ok {
				r.Emit(e)
				return
			}
			if len(o.Selectors) > 0 || o.Failed {
				for name := example.Test; name != ""; name = parentOf(name) {
					reached[example.Dir+" "+name] = true
				}
			}
			r.example(example)
		})
		if err != nil {
			return err
		}
		r.buildFailures(failures)
		if o.FailFast && len(r.Unpassed) > 0 {
			break
		}
		if finished = append(finished, jobs...); len(failures) > 0 || o.Filter != "" || o.Tags != "" || o.Spec || o.Story || o.DryRun || len(o.Selectors) == 0 && !o.Failed {
			break
		}
		jobs = r.widen(jobs, reached)
	}
	return r.memory.Save(ctx, r.Workspace.Project.Cache, finished)
}

// widen returns jobs for the parents of selected subtests that never started. Their
// names may differ from run to run, or be put together in a way that the source hides.
func (r *run) widen(jobs []gotest.Job, reached map[string]bool) []gotest.Job {
	var wider []gotest.Job
	for _, job := range jobs {
		var parents, ran []string
		for _, name := range job.Select.Only {
			parent := parentOf(name)
			hosts, _ := job.Package.Hosts()
			if top, _, _ := strings.Cut(name, "/"); reached[job.Package.Rel+" "+name] {
				ran = append(ran, name)
			} else if parent != "" && !slices.Contains(hosts, top) && !slices.ContainsFunc(r.Unpassed, func(e event.Example) bool { return strings.HasPrefix(name, e.Test+"/") }) {
				r.Emit(event.Note{Message: fmt.Sprintf("no subtest is named %s in this run, so all of %s runs", name, parent)})
				parents = append(parents, parent)
			}
		}
		if len(parents) > 0 {
			job.Select.Only, job.Select.Skip = parents, append(job.Select.Skip, ran...)
			wider = append(wider, job)
		}
	}
	return wider
}

func parentOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

func (r *run) example(e event.Example) {
	if r.examples++; e.State == event.Skipped {
		r.skipped++
	}
	if e.State.Actionable() && len(r.Options.GoFlags) > 0 {
		gotest.AddRerunFlags(&e, append([]string{"--"}, r.Options.GoFlags...)...)
	}
	if e.State.Actionable() && len(r.Unpassed) < maxUnpassed {
		r.Unpassed = append(r.Unpassed, e)
	}
	r.noteFeature(e.Declared)
	if r.Options.DryRun && e.State == event.Skipped && e.Runner != "" {
		r.noteDefined(e)
		return
	}
	r.memory.Note(e)
	r.Emit(e)
}

func (r *run) buildFailures(failures []gotest.BuildFailure) {
	r.Failures = append(r.Failures, failures...)
	for _, f := range failures {
		if !f.Vet {
			r.example(f.Example())
			for _, p := range f.Packages {
				r.memory.Note(event.Example{ID: event.ID(p.ImportPath, ""), Dir: p.Rel, State: event.Error})
			}
			continue
		}
		for _, d := range gotest.Diagnostics(f.Output) {
			r.Emit(event.Finding{Check: "build", Rule: "vet", At: d.At, Message: d.Message, Remedy: "correct it: go test fails the package for this"})
		}
	}
}

// requireExamples fails a run in which nothing ran.
func (r *run) requireExamples() {
	o := r.Options
	what := slices.Clone(o.Selectors)
	for flag, value := range map[string]string{"--filter": o.Filter, "--tags": o.Tags, "--": strings.Join(o.GoFlags, " ")} {
		if value != "" {
			what = append(what, flag+" "+value)
		}
	}
	for flag, set := range map[string]bool{"--spec": o.Spec, "--story": o.Story, "--dry-run": o.DryRun} {
		if set {
			what = append(what, flag)
		}
	}
	slices.Sort(what[len(o.Selectors):])
	switch {
	case r.examples > r.skipped, r.explained, r.defined > 0:
	case r.mayBeEmpty != "":
		r.Emit(event.Note{Message: r.mayBeEmpty})
	case r.examples > 0:
		r.Emit(event.Finding{Check: "tests", Rule: "nothing-ran", Message: "every example was skipped, so nothing was checked", Remedy: "give the tests what they need, or select others"})
	case o.Failed:
		r.Emit(selector.Miss{What: "--failed: none failed when it last ran"}.Finding())
	case r.Workspace == nil:
		r.Emit(event.Finding{Check: "tests", Rule: "no-match", Message: "no example matches " + cmp.Or(strings.Join(what, " "), "what the test commands run"), Remedy: "see what there is with: pawl run -v"})
	case o.DryRun && slices.ContainsFunc(r.Workspace.Packages, (*gotest.Package).UsesGodog):
		r.Emit(event.Finding{Check: "tests", Rule: "no-match", Message: "--dry-run found no scenario of the story library, and godog has no dry run", Remedy: "see the undefined steps with: pawl run --story"})
	case len(what) > 0:
		r.Emit(selector.Nothing(r.Workspace, what, o.Filter).Finding())
	default:
		r.Emit(event.Finding{Check: "tests", Rule: "nothing-ran", Message: "the project has no tests", Remedy: "write one in a file whose name ends in _test.go"})
	}
}
