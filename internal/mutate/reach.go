package mutate

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/probe"
)

// A Trace says which statements one example ran. With no name, they ran outside any
// test, in init or TestMain. A parent has a trace for what ran around its subtests.
type Trace struct {
	Test
	// Lines holds the first line of each statement, ascending, by absolute path.
	Lines map[string][]int
}

// Reach runs the examples that o.Tests selects, under o.Overlay, and says which statements of the
// packages each ran. They need not pass.
// If the tests do not build, the error is a *Red.
func Reach(ctx context.Context, w *gotest.Workspace, packages []*gotest.Package, o Options) ([]Trace, error) {
	files, err := Find(ctx, w, Scope{Packages: packages, Options: mutant.Options{Statements: true}})
	if err != nil {
		return nil, err
	}
	statements := []*mutant.Mutant{nil}
	for _, m := range All(files) {
		m.Ignored, statements = "", append(statements, m)
	}
	j, err := newJudge(w, files, o)
	if err != nil {
		return nil, err
	}
	defer j.close()
	overlay := gotest.Overlay{}
	for _, f := range files {
		overlay[f.Path] = f.Switched(j.sites)
	}
	suites := j.needed(j.open)
	builds, failures, err := j.compile(ctx, suites, overlay)
	if err != nil {
		return nil, err
	} else if len(failures) > 0 {
		return nil, redBuild(failures)
	}
	traces := make([][]Trace, len(suites))
	err = each(ctx, j.Parallel, suites, func(ctx context.Context, s *suite) (err error) {
		if builds[s] != nil {
			traces[slices.Index(suites, s)], err = s.trace(ctx, builds[s], statements)
		}
		return err
	})
	return slices.Concat(traces...), err
}

// maxApart is how long it may take to start a suite's binary once more for each of its tests.
const maxApart = 20 * time.Second

// trace runs the suite, and then each test in a process of its own: code that runs only once,
// or fills a cache, is otherwise put down to the first test that needs it.
func (s *suite) trace(ctx context.Context, b *build, statements []*mutant.Mutant) ([]Trace, error) {
	t := &tracer{statements: statements, ran: map[string]map[uint32]bool{}}
	b.args = []string{"-test.parallel=1"}
	whole, err := t.follow(ctx, s, b, shot{})
	if err != nil {
		return nil, err
	}
	if tests := whole.units; len(tests) > 1 && time.Duration(len(tests))*whole.startup.took < maxApart {
		err = each(ctx, s.Parallel, tests, func(ctx context.Context, top *test) error {
			_, err := t.follow(ctx, s, b, shot{tests: []string{top.name}})
			return err
		})
	}
	return t.traces(s.job.Package), err
}

// A tracer gathers the sites that a suite's tests run.
type tracer struct {
	statements []*mutant.Mutant // by site
	mu         sync.Mutex
	ran        map[string]map[uint32]bool
}

// follow records a shot. After a crash it goes on with the examples that are left.
func (t *tracer) follow(ctx context.Context, s *suite, b *build, sh shot) (*profile, error) {
	for p := (&profile{tests: map[string]*test{}}); ; {
		var ended []string
		var inTests time.Duration
		o, err := s.record(ctx, b, sh, func(e event.Example) { ended = append(ended, e.Test) }, p.measure, func(span probe.Span) {
			doers := p.doers(span)
			if len(doers) == 0 {
				doers = []*test{{}}
			} else {
				inTests += span.Took
			}
			t.add(doers, span.Hits)
		})
		p.startup.took = o.Took - inTests
		crashed := func(name string) bool {
			return name != "" && !slices.Contains(ended, name) && !slices.Contains(sh.skip, name)
		}
		if err != nil || o.TimedOut || !slices.ContainsFunc(o.Blamed, crashed) {
			return p, err
		}
		sh.skip = slices.Concat(sh.skip, ended, o.Blamed)
	}
}

func (t *tracer) add(doers []*test, hits []probe.Hit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, doer := range doers {
		for _, hit := range hits {
			if t.ran[doer.name] == nil {
				t.ran[doer.name] = map[uint32]bool{}
			}
			t.ran[doer.name][hit.Site()] = true
		}
	}
}

func (t *tracer) traces(p *gotest.Package) (traces []Trace) {
	for _, name := range slices.Sorted(maps.Keys(t.ran)) {
		lines := map[string][]int{}
		for _, site := range slices.Sorted(maps.Keys(t.ran[name])) { // which is the order of the source
			m := t.statements[site]
			if known := lines[m.File.Path]; len(known) == 0 || known[len(known)-1] != m.At.Line {
				lines[m.File.Path] = append(known, m.At.Line)
			}
		}
		traces = append(traces, Trace{Test{p, name}, lines})
	}
	return traces
}
