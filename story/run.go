package story

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
	"github.com/pawlspec/pawl/story/control"
	"github.com/pawlspec/pawl/story/cukexpr"
	"github.com/pawlspec/pawl/story/feature"
	"github.com/pawlspec/pawl/story/snippet"
)

// A run is one call of Suite.Run.
type run struct {
	Options
	t        *testing.T
	glue     *glue
	declared place
	home     string // the function that called Run
	env      control.Options

	files     []*feature.File
	scenarios []scenario // those selected, in the order in which they run
	index     *cukexpr.Index
	problems  string // with the glue; nothing runs if there are any
	snippets  func() map[string][]string
	checks    checks

	notes   []detail.Note // they go to pawl with the first scenario that ends
	noted   sync.Once
	details *detail.Writer
	reports *reports
}

// A scenario is a Scenario with its file.
type scenario struct {
	*Scenario
	file *feature.File
	path string // absolute, since a step may change the working folder
}

func (s scenario) at(line int) string { return s.path + ":" + strconv.Itoa(line) }

func (r *run) all(paths []string) {
	r.t.Helper()
	var err error
	if r.details, err = detail.Open(); err != nil {
		r.t.Fatal(err)
	}
	defer r.details.Close() //nolint:errcheck // each record was written whole, or reported
	r.env = control.Read()
	if r.reports, err = openReports(r); err != nil {
		r.abort(err.Error())
	}
	defer r.reports.close()

	nothing, err := r.load(paths)
	if err != nil {
		r.abort(err.Error())
	}
	r.prepare()
	r.reports.begin()
	if o := drive.Hold(r.t).Run(r.arrange); o.State != drive.Passed {
		r.abort(strings.TrimPrefix(o.Message(), "panic: "))
	}
	switch {
	case r.problems != "":
		r.reports.announce()
		r.each()
		r.fail(r.problems)
		r.t.FailNow()
	case nothing != "":
		r.t.Skip(nothing)
	case r.env.DryRun:
		r.reports.announce()
		r.each()
	default:
		r.withHooks()
	}
}

// load reads and selects the scenarios. If none is left and that is no fault, it says why.
func (r *run) load(paths []string) (nothing string, err error) {
	chosen, err := r.env.Select(r.Tags)
	if err != nil {
		return "", err
	}
	chosen.Depth = runDepth(testFlag("run")) - strings.Count(r.t.Name(), "/") - 1
	found, err := feature.Find(paths...)
	if err != nil {
		return "", fmt.Errorf("cannot read the features: %w (paths are relative to the test's package)", err)
	}
	var reader feature.Reader
	for _, path := range found {
		f, err := reader.Read(path)
		if err == nil {
			r.files = append(r.files, f)
		} else if chosen.Reaches(path) {
			r.malformed(path, err)
		}
	}
	if len(r.files) > 1 {
		feature.Distinguish(r.files)
	}
	unfinished, total := 0, 0
	for _, f := range r.files {
		picked, left := chosen.Pick(f)
		unfinished, total = unfinished+left, total+len(f.Scenarios)
		path := control.Absolute(f.Path)
		for _, sc := range picked {
			r.scenarios = append(r.scenarios, scenario{sc, f, path})
		}
		for _, doubt := range f.Doubts {
			if chosen.Reaches(f.Path) {
				r.say(doubt.Error())
				r.notes = append(r.notes, detail.Note{At: scenario{path: path}.at(doubt.Line), Message: doubt.Cause})
			}
		}
	}
	left := fmt.Sprintf("left out as @draft or @wip: %d of %d scenarios", unfinished, total)
	switch where := strings.Join(paths, ", "); {
	case len(r.scenarios) > 0 && unfinished > 0:
		r.say(left)
		r.notes = append(r.notes, detail.Note{At: r.declared.String(), Message: left})
	case len(r.scenarios) > 0:
	case unfinished > 0:
		return left, nil
	case r.t.Failed():
		return "no feature could be read", nil
	case total == 0:
		return "", fmt.Errorf("there are no scenarios in %s", where)
	case r.details != nil && (r.env.Tags != "" || len(r.env.Paths) > 0):
		return control.NoneSelected, nil // pawl asks every suite, and knows whether any answered
	default:
		return "", fmt.Errorf("none of the %d scenarios in %s is selected; check the suite's Tags, %s and %s", total, where, control.EnvTags, control.EnvPaths)
	}
	return "", nil
}

// malformed reports a file that cannot be read as an example of its own, so that the other files still run.
func (r *run) malformed(path string, err error) {
	at := control.Absolute(path)
	var fault *feature.Error
	if errors.As(err, &fault) {
		at += ":" + strconv.Itoa(fault.Line)
	}
	r.reports.malformed(path, fault, err)
	ran := false
	r.t.Run(filepath.Base(path), func(t *testing.T) {
		ran = true
		drive.Print(t, "", err.Error())
		t.Fail()
		r.write(t, &detail.Record{State: errored, Cause: causeSetup, Message: err.Error(), Declared: at, Spec: at})
	})
	if !ran { // -run names a scenario, which may well be in this file
		r.say(err.Error())
	}
}

func (r *run) prepare() {
	exprs := make([]*cukexpr.Expr, len(r.glue.definitions))
	for i, d := range r.glue.definitions {
		exprs[i] = d.expr
	}
	r.index = cukexpr.NewIndex(exprs)
	r.snippets = sync.OnceValue(r.writeSnippets)
	if r.problems = r.glue.problems(); r.problems != "" {
		// Only the scenarios that the problems touch are reported, and none is run.
		r.env.DryRun = true
		r.scenarios = slices.DeleteFunc(r.scenarios, func(sc scenario) bool {
			return !slices.ContainsFunc(sc.Steps, func(step Step) bool { return len(r.index.Match(step.Text)) != 1 })
		})
	}
}

// eachStep visits the steps of all scenarios, selected or not.
func (r *run) eachStep(visit func(*Step, []cukexpr.Hit)) {
	for _, f := range r.files {
		for i := range f.Scenarios {
			for n := range f.Scenarios[i].Steps {
				step := &f.Scenarios[i].Steps[n]
				visit(step, r.index.Match(step.Text))
			}
		}
	}
}

func (r *run) writeSnippets() map[string][]string {
	w := snippet.Writer{World: spell(r.glue.world, r.home), Types: &r.glue.types}
	for _, t := range r.glue.transforms {
		t.GoType = spell(t.fn.Type().Out(0), r.home)
	}
	var undefined []*Step
	r.eachStep(func(step *Step, hits []cukexpr.Hit) {
		if len(hits) == 0 {
			undefined = append(undefined, step)
		} else {
			w.Defined = append(w.Defined, step.Text)
		}
	})
	return w.Write(undefined)
}

// withHooks runs the scenarios between the suite's hooks, which share one spec.T.
func (r *run) withHooks() {
	ex := drive.Hold(r.t)
	defer func() {
		r.suiteHooks(afterAll, ex)
		r.reportSuite("clean-up of the suite", ex.Close())
	}()
	switch o := r.suiteHooks(beforeAll, ex); o.State {
	case drive.Passed:
		r.reports.announce()
		r.each()
	case drive.Skipped:
		r.t.Skip(o.Reason)
	default:
	}
}

func (r *run) suiteHooks(kind hookKind, ex *drive.Example) (all drive.Outcome) {
	for _, h := range r.glue.hooks[kind] {
		if all.State == drive.Skipped && kind == beforeAll ||
			!slices.ContainsFunc(r.scenarios, func(sc scenario) bool { return h.condition.Match(sc.Tags) }) {
			continue
		}
		s := stage{hook: h, began: r.reports.now()}
		s.add(ex.Run(func() { h.call(&spec.T{TB: ex}, nil, nil) }))
		s.ended, s.attachments = r.reports.now(), ex.Written()
		r.reports.suiteHook(&s)
		r.reportSuite(h.title(), s.Outcome)
		all.Add(s.Outcome)
	}
	return all
}

// reportSuite gives a failure of the suite's own a subtest, where those of scenarios cannot hide it.
func (r *run) reportSuite(what string, o drive.Outcome) {
	if o.State < drive.Pending {
		return
	}
	record := &detail.Record{State: errored, Cause: causeSetup, Message: what + ": " + o.Message(), Declared: r.declared.String()}
	if o.State == drive.Panicked {
		record.Cause = causePanic
	}
	if len(o.Failures) > 0 {
		record.Spec = o.Failures[0].At
	}
	report := func(t *testing.T) {
		o.Report(t)
		t.Fail()
		r.write(t, record)
	}
	if r.t.Run(what, report) { // -run left it out
		report(r.t)
	}
}

func (r *run) each() {
	workers, _ := strconv.Atoi(testFlag("parallel"))
	if !r.Parallel || workers < 2 {
		for _, sc := range r.scenarios {
			r.one(sc, false)
		}
		return
	}
	// Subtests that call t.Parallel would outlive Run, and so the caller's deferred clean-up.
	var alone []scenario
	var running sync.WaitGroup
	slots := make(chan struct{}, workers)
	for _, sc := range r.scenarios {
		if sc.Has(serial) {
			alone = append(alone, sc)
			continue
		}
		slots <- struct{}{}
		running.Add(1)
		go func(sc scenario) {
			defer func() { <-slots; running.Done() }()
			r.one(sc, true)
		}(sc)
	}
	running.Wait()
	for _, sc := range alone {
		r.one(sc, false)
	}
}

const serial = "@serial"

func (r *run) one(sc scenario, parallel bool) {
	var last *attempt
	passed := false
	defer func() {
		if last != nil {
			r.reports.finished(last, passed)
		}
	}()
	passed = r.t.Run(sc.Name, func(t *testing.T) {
		growStack(0)
		if r.details != nil { // so that pawl can place a scenario that crashes or hangs
			record := r.record(sc)
			record.Provisional = true
			r.write(t, record)
		}
		for n := 0; ; n++ {
			last = &attempt{run: r, scenario: sc, number: n, parallel: parallel}
			last.perform(t)
			if n >= r.Retries || r.env.AllOutcomes || last.worst().status != failed || t.Failed() {
				break
			}
			drive.Print(t, "", fmt.Sprintf("attempt %d failed, and the scenario is tried again: %s", n+1, last.worst().Message()))
			last.retried = true
			r.reports.finished(last, false)
		}
		last.conclude(t)
	})
}

// growStack makes room on a subtest's new goroutine. Growing later, deep inside
// a step, would copy every frame, and more than once.
//
//go:noinline
func growStack(i int) byte {
	var room [8 << 10]byte
	room[i] = 1
	return room[len(room)-1-i]
}

func (r *run) write(t *testing.T, record *detail.Record) {
	record.Test, record.Kind = t.Name(), "story"
	if err := r.details.Write(record); err != nil {
		t.Errorf("cannot report to pawl: %v", err)
	}
}

func (r *run) say(text string) { drive.Print(r.t, "", text) }

func (r *run) fail(message string) {
	r.say(message)
	r.t.Fail()
	r.write(r.t, &detail.Record{State: errored, Cause: causeSetup, Message: message, Declared: r.declared.String()})
}

// abort ends a run that cannot go on.
func (r *run) abort(message string) {
	r.fail(message)
	if r.reports != nil {
		r.reports.fatal = message
	}
	r.t.FailNow()
}

// short writes a place relative to the package's folder, for a message.
func short(p place) string {
	if rel, err := filepath.Rel(control.Absolute("."), p.file); err == nil {
		p.file = filepath.ToSlash(rel)
	}
	return p.String()
}
