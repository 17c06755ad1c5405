package mutate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/probe"
)

// A profile is what a suite does with no mutant on.
type profile struct {
	// startup is the cost of a process that runs no test.
	startup cost
	tests   map[string]*test
	// units divide the suite into parts that can be expected to run on their own.
	units []*test
	sites map[uint32]*reach
	// learned is set once each unit has passed on its own, and sites knows what it does there.
	learned bool
}

// A test is a test or subtest in a profile.
type test struct {
	name   string
	top    *test
	parent bool
	// own is the cost of its own code, and total includes all under it.
	own, total cost
	// For a top-level test: the cost of all its parents' own code, and its leaves.
	frame  cost
	leaves []*test
	// split is set for a top-level test whose leaves are units.
	split bool
}

// unit returns the unit that holds the test. It is nil for the parents in a split test.
func (t *test) unit() *test {
	switch {
	case !t.top.split:
		return t.top
	case t.parent:
		return nil
	}
	return t
}

// A reach is what the tests do at one site.
type reach struct {
	// past holds the first of the passed tests that run it.
	past   []string
	passed int
	last   *test
	// affected holds the tests in which its mutant would make a difference.
	affected []*test
	// always is set if it would make one outside any test.
	always bool
}

// record runs a shot with no mutant on, and gives each stretch of it to the visitors, one after the other.
func (s *suite) record(ctx context.Context, b *build, sh shot, example func(event.Example), visitors ...func(probe.Span)) (o outcome, err error) {
	if example == nil {
		example = func(event.Example) {}
	}
	err = s.start(ctx, b, sh, func(dir string) (*probe.Board, error) { return probe.Record(dir, s.last) },
		func(options gotest.ExecOptions, board *probe.Board) (err error) {
			if o.Outcome, err = b.Observe(ctx, options, example); err == nil {
				o.Reading, err = board.Read()
			}
			for _, visit := range visitors {
				if err == nil && !o.TimedOut {
					err = board.Spans(visit)
				}
			}
			return err
		})
	return o, err
}

// maxUpsets is how often a baseline is run again without the tests that the switch upsets.
const maxUpsets = 10

// baseline makes the suite's profile.
func (s *suite) baseline(ctx context.Context) error {
	for b, round := s.switchedOn, 0; ; round++ {
		p := &profile{tests: map[string]*test{}, sites: map[uint32]*reach{}}
		families := map[string]string{}
		o, err := s.record(ctx, b, shot{}, func(e event.Example) {
			if families[e.Test] = e.Declared; e.Kind != "" {
				families[e.Test] = e.Kind
			}
		}, p.measure, p.attribute)
		if err != nil {
			return err
		}
		if !o.Failed {
			b.whole, b.heap, s.profile = cost{o.Took, o.Ticks}, o.Heap, p
			p.divide(b.whole, families)
			s.restOn(o.Reads)
			return nil
		}
		if err := s.preparePlain(ctx, []*suite{s}); err != nil {
			return err
		}
		// They pass as written, so they count allocations, say, or time. Each mutant that they
		// could notice meets them in a build of its own.
		unplaced := len(o.Blamed) == 0 || round == maxUpsets
		s.mu.Lock()
		for m, site := range s.sites {
			s.later[m] = s.later[m] || unplaced
			s.upset[m] = s.upset[m] || p.affects(site, o.Blamed)
		}
		s.mu.Unlock()
		if unplaced {
			s.note("", s.job.Package.ImportPath+" fails with pawl's switch in the code and passes without, so each mutant is built alone for it")
			return nil
		}
		s.note("", fmt.Sprintf("%s failed with pawl's switch in the code and passed without, so the mutants that only it could catch are built alone",
			s.job.Package.Example(o.culprit()).Name))
		b.skip = append(b.skip, o.Blamed...)
	}
}

// affects reports whether the site's mutant would make a difference to any of the tests.
func (p *profile) affects(site uint32, tests []string) bool {
	r := p.sites[site]
	return r != nil && (r.always || slices.ContainsFunc(r.affected, func(t *test) bool {
		return slices.ContainsFunc(tests, func(name string) bool { return topOf(name) == t.top.name })
	}))
}

// measure is the first pass over a record: it finds the tests.
func (p *profile) measure(span probe.Span) {
	if len(span.Running) == 0 {
		return
	}
	name := span.Running[len(span.Running)-1]
	if p.tests[name] != nil {
		return
	}
	t := &test{name: name}
	p.tests[name], t.top = t, t
	for above := name; strings.Contains(above, "/"); {
		above = above[:strings.LastIndexByte(above, '/')]
		if parent := p.tests[above]; parent != nil && slices.Contains(span.Running, above) {
			parent.parent, t.top = true, parent.top
			break
		}
	}
	if t.top == t {
		p.units = append(p.units, t)
	}
	t.top.leaves = append(t.top.leaves, t)
}

// doers returns the tests that a span is put down to. Among parallel tests it is a guess,
// which only orders the work: a survivor rests on a run of the whole suite, or of each unit alone.
func (p *profile) doers(span probe.Span) []*test {
	var leaves []*test
	for _, name := range span.Running {
		if t := p.tests[name]; t != nil && !t.parent {
			leaves = append(leaves, t)
		}
	}
	if n := len(span.Running); len(leaves) == 0 && n > 0 && p.tests[span.Running[n-1]] != nil {
		return []*test{p.tests[span.Running[n-1]]}
	}
	return leaves
}

// attribute is the second pass: it puts costs and hits down to tests.
func (p *profile) attribute(span probe.Span) {
	doers, spent := p.doers(span), cost{span.Took, span.Ticks}
	if len(doers) == 0 {
		p.startup.ticks += span.Ticks
	} else {
		p.startup.took -= span.Took
	}
	for _, t := range doers {
		t.own, t.top.total = t.own.plus(spent), t.top.total.plus(spent)
	}
	for _, hit := range span.Hits {
		r := p.at(hit.Site())
		r.always = r.always || hit.Differs() && len(doers) == 0
		for _, t := range doers {
			if hit.Differs() {
				r.affect(t)
			} else if r.last != t && !slices.Contains(r.past, t.name) {
				if r.last, r.passed = t, r.passed+1; len(r.past) < maxPast {
					r.past = append(r.past, t.name)
				}
			}
		}
	}
}

func (p *profile) at(site uint32) *reach {
	if p.sites[site] == nil {
		p.sites[site] = &reach{}
	}
	return p.sites[site]
}

// maxAffected bounds a reach. Past it, a subtest stands for its whole top-level test.
const maxAffected = 500

func (r *reach) affect(t *test) {
	if len(r.affected) >= maxAffected {
		t = t.top
	}
	if !slices.Contains(r.affected[max(len(r.affected)-8, 0):], t) {
		r.affected = append(r.affected, t)
	}
}

// divide settles the costs, and splits the top-level tests that are worth it and appear to allow it:
// tables, whose rows one line declares, and a framework's specs and scenarios.
func (p *profile) divide(whole cost, families map[string]string) {
	p.startup.took = max(p.startup.took+whole.took, time.Millisecond)
	tops := p.units
	p.units = nil
	for _, top := range tops {
		top.leaves = slices.DeleteFunc(top.leaves, func(t *test) bool {
			if t.parent {
				top.frame = top.frame.plus(t.own)
			}
			return t.parent
		})
		family := families[top.leaves[0].name]
		top.split = top.parent && family != "" && !slices.ContainsFunc(top.leaves, func(t *test) bool { return families[t.name] != family }) &&
			time.Duration(len(top.leaves))*(p.startup.took+top.frame.took) < top.total.took
		if top.split {
			p.units = append(p.units, top.leaves...)
		} else {
			p.units = append(p.units, top)
		}
	}
}

// shot returns the shot that runs the tests.
func (p *profile) shot(tests ...*test) shot {
	sh, framed := shot{cost: p.startup}, map[*test]bool{}
	for _, t := range tests {
		sh.tests = append(sh.tests, t.name)
		sh.cost = sh.plus(t.cost())
		if t != t.top && !framed[t.top] {
			framed[t.top], sh.cost = true, sh.plus(t.top.frame)
		}
	}
	return sh
}

func (t *test) cost() cost {
	if t == t.top || t.parent {
		return t.top.total
	}
	return t.own
}
