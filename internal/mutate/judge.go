package mutate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
)

// Options say how mutants are judged.
type Options struct {
	// Tests are the packages, and the examples in them, that may catch a mutant. Nil means all.
	Tests []gotest.Job
	// Overlay replaces test files, or other files that hold no mutant.
	Overlay gotest.Overlay
	// Env is added to the environment of the tests.
	Env []string
	// Reaches, if set, may rule out that a package's tests run a mutant. They are then not built for it.
	Reaches func(*gotest.Package, *mutant.Mutant) bool
	// AllKillers goes on past the first example that catches a mutant. It costs a run for each.
	AllKillers bool
	// Naive compiles each mutant alone and runs every test.
	Naive bool
	Race  bool
	// Fresh ignores the verdicts of earlier commands.
	Fresh bool
	// Parallel is how many binaries run at once. Zero means one for each processor.
	Parallel int
	// Sink, if set, receives progress and notes, one at a time.
	Sink event.Sink
}

// A Test names one example, or with no name something outside all of a package's examples.
type Test struct {
	Package *gotest.Package
	Name    string
}

// A Verdict is what the examples made of a mutant.
type Verdict struct {
	*mutant.Mutant
	State event.MutantState
	// KilledBy holds the example that caught it, or with AllKillers each one.
	KilledBy []Test
	// Reason says which limit it ran into, why it does not compile, or why it is ignored.
	Reason string
	// Past holds the first few of the Passed examples that ran a survivor's code.
	Past   []Test
	Passed int
	// Cached is set if nothing had to run.
	Cached bool
}

// Caught reports whether an example noticed the mutant.
func (v Verdict) Caught() bool { return v.State == event.Killed || v.State == event.TimedOut }

// maxPast is how many examples a verdict names for a survivor.
const maxPast = 3

// A judge is one call of Judge or Reach.
type judge struct {
	Options
	w       *gotest.Workspace
	files   []*mutant.File
	suites  []*suite
	scratch string
	temp    string // the tests' temporary folder, which a killed test does not tidy
	// sites numbers the mutants that are behind the switch.
	sites map[*mutant.Mutant]uint32
	last  uint32
	// slots holds a token for each binary that may run, and folders a scratch folder for each that does.
	slots   chan struct{}
	folders chan string

	mu       sync.Mutex
	cases    []*dossier
	progress event.Progress
	saved    time.Time
}

// A dossier is one mutant and the suites that hold its code, nearest first.
type dossier struct {
	*mutant.Mutant
	suites  []*suite
	invalid string // the compiler's complaint
	counted bool
}

// Judge returns a verdict for each of the files' mutants, in order. If the tests do not pass
// with no mutant, the error is a *Red. Verdicts are kept as they come, so a later call resumes.
func Judge(ctx context.Context, w *gotest.Workspace, files []*mutant.File, o Options) ([]Verdict, error) {
	j, err := newJudge(w, files, o)
	if err != nil {
		return nil, err
	}
	defer j.close()
	j.recall()
	defer j.remember()
	if len(j.cases) > 0 {
		j.Sink(j.progress)
	}
	for _, d := range j.cases {
		j.count(d)
	}
	// A package's own tests catch most of its mutants, and then no others need be built.
	own := func(d *dossier, s *suite) bool { return s.job.Package.ImportPath == d.File.Package }
	for _, among := range []func(*dossier, *suite) bool{own, func(*dossier, *suite) bool { return true }} {
		if err := j.switched(ctx, among); err != nil {
			return nil, err
		}
	}
	if err := j.separately(ctx); err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(j.cases))
	for i, d := range j.cases {
		verdicts[i] = d.verdict()
	}
	return verdicts, nil
}

func newJudge(w *gotest.Workspace, files []*mutant.File, o Options) (*judge, error) {
	o.Parallel = cmp.Or(o.Parallel, runtime.GOMAXPROCS(0))
	if o.Tests == nil {
		o.Tests = gotest.Jobs(w.Packages)
	}
	if o.Sink == nil {
		o.Sink = func(event.Event) {}
	}
	j := &judge{Options: o, w: w, files: files, sites: map[*mutant.Mutant]uint32{}, saved: time.Now(),
		slots: make(chan struct{}, o.Parallel), folders: make(chan string, workersPerSlot*o.Parallel)}
	holders := j.findSuites()
	for _, m := range All(files) {
		d := &dossier{Mutant: m}
		if j.cases = append(j.cases, d); m.Ignored != "" {
			continue
		}
		d.suites = slices.DeleteFunc(slices.Clone(holders[m.File.Package]), func(s *suite) bool {
			return o.Reaches != nil && !s.buildsPrograms && !o.Reaches(s.job.Package, m)
		})
		if m.Switchable() && !o.Naive {
			j.last++
			j.sites[m] = j.last
		}
	}
	j.progress = event.Progress{Unit: "mutants", Total: len(j.cases)}
	if err := tooMany(j.last); err != nil {
		return nil, err
	}
	var err error
	if j.scratch, err = w.Project.Shared.Scratch(); err == nil {
		j.temp, err = os.MkdirTemp("", "pawl") // not under the cache, as a socket's path must be short
	}
	for i := 0; i < cap(j.folders) && err == nil; i++ {
		var dir string
		dir, err = os.MkdirTemp(j.scratch, "")
		j.folders <- dir
	}
	if err != nil {
		j.close()
	}
	return j, err
}

// journal holds the project's files as they were before any test wrote to them.
func (j *judge) journal() gotest.Journal {
	return gotest.Journal{Dir: j.scratch, Root: j.w.Project.Root}
}

func (j *judge) close() {
	if err := j.journal().Undo(); err != nil && j.scratch != "" {
		j.Sink(event.Note{Check: "mutants", Message: "a file that mutated code wrote could not be put back: " + err.Error()})
	}
	_, _ = os.RemoveAll(j.scratch), os.RemoveAll(j.temp)
}

// findSuites makes a suite of each job, and returns those that hold each package, nearest first.
func (j *judge) findSuites() map[string][]*suite {
	holders := map[string][]*suite{}
	for _, job := range j.Tests {
		if job.Package = j.withOverlaidTests(job.Package); !job.Package.HasTests() {
			continue
		}
		s := newSuite(j, job)
		j.suites = append(j.suites, s)
		for _, p := range s.programs {
			for path := range p.TestDeps() {
				if n := len(holders[path]); n == 0 || holders[path][n-1] != s {
					holders[path] = append(holders[path], s)
				}
			}
		}
	}
	for path, suites := range holders {
		distance := func(s *suite) int {
			switch p := s.job.Package; {
			case p.ImportPath == path:
				return 0
			case s.buildsPrograms:
				return 3
			case slices.Contains(slices.Concat(p.Imports, p.TestImports, p.XTestImports), path):
				return 1
			}
			return 2
		}
		slices.SortStableFunc(suites, func(a, b *suite) int { return distance(a) - distance(b) })
	}
	return holders
}

// withOverlaidTests returns p, or a copy that has tests if only the overlay gives it any.
func (j *judge) withOverlaidTests(p *gotest.Package) *gotest.Package {
	for path, data := range j.Overlay {
		if strings.HasSuffix(path, "_test.go") && data != nil && filepath.Dir(path) == p.Dir && !p.HasTests() {
			tested := *p
			tested.TestGoFiles = []string{filepath.Base(path)}
			return &tested
		}
	}
	return p
}

// open returns the suites that have yet to judge the mutant.
func (j *judge) open(d *dossier) (open []*suite) {
	if d.invalid != "" {
		return nil
	}
	for _, s := range d.suites {
		switch r, ok := s.result(d.Mutant); {
		case !ok:
			open = append(open, s)
		case r.caught() && !j.AllKillers:
			return nil
		}
	}
	return open
}

// switched judges the mutants behind the switch, against the suites that among allows.
func (j *judge) switched(ctx context.Context, among func(*dossier, *suite) bool) error {
	open := func(d *dossier) []*suite {
		return slices.DeleteFunc(j.open(d), func(s *suite) bool { return j.sites[d.Mutant] == 0 || !among(d, s) || s.deferred(d.Mutant) })
	}
	// It goes round again for the kills that a test lost by turning out flaky.
	for needed := j.needed(open); len(needed) > 0; needed = j.needed(open) {
		if err := j.prepare(ctx, needed); err != nil {
			return err
		}
		err := j.eachCase(ctx, open, func(ctx context.Context, d *dossier, s *suite) error { return s.attack(ctx, d.Mutant) })
		if err != nil {
			return err
		}
		left := map[*suite][]*mutant.Mutant{}
		for _, d := range j.cases {
			for _, s := range open(d) {
				left[s] = append(left[s], d.Mutant)
			}
		}
		if err := each(ctx, cap(j.folders), needed, func(ctx context.Context, s *suite) error { return s.learn(ctx, left[s]) }); err != nil {
			return err
		}
		err = j.eachCase(ctx, open, func(ctx context.Context, d *dossier, s *suite) error { return s.conclude(ctx, d.Mutant) })
		if err != nil {
			return err
		}
	}
	return nil
}

// needed returns the suites that are open for any mutant.
func (j *judge) needed(open func(*dossier) []*suite) []*suite {
	needed := map[*suite]bool{}
	for _, d := range j.cases {
		for _, s := range open(d) {
			needed[s] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(j.suites), func(s *suite) bool { return !needed[s] })
}

// eachCase takes each mutant to its open suites in turn, until one catches it.
func (j *judge) eachCase(ctx context.Context, open func(*dossier) []*suite, try func(context.Context, *dossier, *suite) error) error {
	return each(ctx, cap(j.folders), j.cases, func(ctx context.Context, d *dossier) error {
		for _, s := range open(d) {
			if err := try(ctx, d, s); err != nil {
				return err
			}
			if r, _ := s.result(d.Mutant); r.caught() && !j.AllKillers {
				break
			}
		}
		j.count(d)
		return nil
	})
}

// each calls f for the items in order, several at once, and stops at the first error.
func each[T any](ctx context.Context, workers int, items []T, f func(context.Context, T) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, item := range items {
		if running.Err() != nil {
			break
		}
		group.Go(func() error { return event.Safely(func() error { return f(running, item) }) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// count reports progress if the mutant is settled, and now and then saves the verdicts.
func (j *judge) count(d *dossier) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if d.counted || len(j.open(d)) > 0 {
		return
	}
	d.counted = true
	j.progress.Done++
	j.progress.Current = d.File.Package
	j.Sink(j.progress)
	if time.Since(j.saved) > 2*time.Second {
		j.remember()
		j.saved = time.Now()
	}
}

func (j *judge) note(at, message string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.Sink(event.Note{Check: "mutants", At: at, Message: message})
}

func (d *dossier) verdict() Verdict {
	v := Verdict{Mutant: d.Mutant, State: event.Uncovered, Cached: len(d.suites) > 0}
	switch {
	case d.Ignored != "":
		v.State, v.Reason = event.Ignored, d.Ignored
	case d.invalid != "":
		return Verdict{Mutant: d.Mutant, State: event.Invalid, Reason: d.invalid}
	}
	for _, s := range d.suites {
		r, ok := s.result(d.Mutant)
		v.Cached = v.Cached && (!ok || r.recalled)
		for _, name := range r.Tests {
			if r.caught() {
				v.KilledBy = append(v.KilledBy, Test{s.job.Package, name})
			} else if len(v.Past) < maxPast {
				v.Past = append(v.Past, Test{s.job.Package, name})
			}
		}
		if v.Passed += r.Passed; !v.Caught() && ok && r.State != event.Uncovered {
			v.State, v.Reason = r.State, r.Limit
		}
	}
	if v.Caught() {
		v.Past, v.Passed = nil, 0
	}
	return v
}

var errUnsteady = errors.New("fail now and then outside any example, with no mutant; make them steady first")
