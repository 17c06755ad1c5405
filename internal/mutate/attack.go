package mutate

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/probe"
)

// A subject is a mutant in a build, and the build to compare it with.
type subject struct {
	*mutant.Mutant
	build   *build
	site    uint32
	control *build
}

func (s *suite) subject(m *mutant.Mutant) subject {
	return subject{m, s.switchedOn, s.sites[m], s.switchedOn}
}

// odds are a test's record against the mutants of one function.
type odds struct{ tries, kills int }

// attack runs the tests that the mutant affects, likeliest killer first. Unless that
// settles it, conclude has to follow.
func (s *suite) attack(ctx context.Context, m *mutant.Mutant) error {
	p, whole := s.profile, s.switchedOn.whole
	r := p.sites[s.sites[m]]
	if r == nil || !r.always && len(r.affected) == 0 {
		s.survive(m) // with it on, the suite would take the very steps that it took
		return nil
	}
	if s.AllKillers {
		return s.finish(ctx, s.subject(m))
	}
	// Where all the suite has to run before the mutant can be said to survive, little else is worth trying.
	budget := whole.took
	if m.Leaks || r.always {
		budget /= 3
	}
	batch := 2 * p.startup.took
	for queue := s.rank(m, s.candidates(r)); len(queue) > 0 && !s.isOrdered(); batch *= 4 {
		n, took := 1, queue[0].cost().took
		for ; n < len(queue) && took+queue[n].cost().took <= batch; n++ {
			took += queue[n].cost().took
		}
		sh := p.shot(queue[:n]...)
		if budget -= took; sh.took+p.startup.took >= whole.took || budget < 0 {
			return s.finish(ctx, s.subject(m))
		}
		if settled, err := s.fire(ctx, m, sh); settled || err != nil {
			return err
		}
		queue = queue[n:]
	}
	return nil
}

// candidates returns the units that a mutant affects, and a few quick subtests of those that are slow.
func (s *suite) candidates(r *reach) []*test {
	p := s.profile
	if r.always {
		return slices.Clone(p.units)
	}
	var found []*test
	seen, quick := map[*test]bool{}, map[*test]int{}
	add := func(tests ...*test) {
		for _, t := range tests {
			if !seen[t] {
				seen[t], found = true, append(found, t)
			}
		}
	}
	for _, t := range r.affected {
		if t.unit() == nil {
			add(t.top.leaves...)
			continue
		}
		add(t.unit())
		if !t.parent && !t.top.split && quick[t.top] < 16 && 4*p.shot(t).took+16*t.own.took < t.top.total.took {
			quick[t.top]++
			add(t)
		}
	}
	return found
}

// rank orders tests by the time that each is expected to take for a kill.
func (s *suite) rank(m *mutant.Mutant, tests []*test) []*test {
	s.mu.Lock()
	defer s.mu.Unlock()
	price := map[*test]float64{}
	for _, t := range tests {
		o := s.odds[[2]string{m.File.Package + "." + m.Func, t.name}]
		price[t] = float64(t.cost().took+s.profile.startup.took/4) * (float64(o.tries) + 1) / (float64(o.kills) + 0.5)
	}
	slices.SortStableFunc(tests, func(a, b *test) int { return cmp.Compare(price[a], price[b]) })
	return tests
}

// fire runs part of the suite, and reports whether that has settled the mutant.
func (s *suite) fire(ctx context.Context, m *mutant.Mutant, sh shot) (settled bool, err error) {
	h, err := s.hear(ctx, s.subject(m), sh)
	if err != nil {
		return false, err
	}
	if h.inconclusive {
		return true, s.finish(ctx, s.subject(m))
	}
	s.mu.Lock()
	if s.tried[m] == nil {
		s.tried[m] = map[string]bool{}
	}
	for _, name := range sh.tests {
		key := [2]string{m.File.Package + "." + m.Func, name}
		switch o := s.odds[key]; {
		case !h.caught():
			s.odds[key], s.tried[m][name] = odds{o.tries + 1, o.kills}, true
		case within(h.Tests[0], name):
			s.odds[key] = odds{o.tries + 1, o.kills + 1}
		}
	}
	s.mu.Unlock()
	if h.caught() {
		s.settle(m, h.result, h.epoch)
	}
	return h.caught(), nil
}

// finish runs the whole suite, as it is written, which always settles the mutant.
func (s *suite) finish(ctx context.Context, sub subject) error {
	var first hearing
	for sh := (shot{cost: sub.build.whole}); ; {
		h, err := s.hear(ctx, sub, sh)
		switch {
		case err != nil:
			return err
		case h.caught() && first.caught():
			if h.Tests[0] != "" && !slices.Contains(first.Tests, h.Tests[0]) {
				first.Tests = append(first.Tests, h.Tests...)
				sh.skip = first.Tests
				continue
			}
		case h.caught():
			if first, sh.skip = h, h.Tests; s.AllKillers && h.Tests[0] != "" {
				continue
			}
		case !first.caught() && sub.site != 0:
			s.survive(sub.Mutant)
			return nil
		case !first.caught():
			first.State = event.Survived
		}
		s.settle(sub.Mutant, first.result, first.epoch)
		return nil
	}
}

// survive records that no test which runs behind the switch notices the mutant.
func (s *suite) survive(m *mutant.Mutant) {
	s.mu.Lock()
	upset := s.upset[m]
	s.later[m] = upset
	s.mu.Unlock()
	switch r := s.profile.sites[s.sites[m]]; {
	case upset:
	case r == nil:
		s.settle(m, result{State: event.Uncovered}, 0)
	default:
		s.settle(m, result{State: event.Survived, Tests: r.past, Passed: r.passed}, 0)
	}
}

// learn runs each unit in a process of its own, if that is cheaper than the whole suite for each
// mutant that is left. One test may fill a cache that only another asserts on; alone, both fill it.
func (s *suite) learn(ctx context.Context, left []*mutant.Mutant) error {
	p := s.profile
	if p == nil || p.learned || s.isOrdered() {
		return nil
	}
	var price, saving time.Duration
	for _, u := range p.units {
		price += p.shot(u).took
	}
	for _, m := range left {
		if !m.Leaks {
			saving += s.switchedOn.whole.took
		}
	}
	if saving <= price {
		return nil
	}
	var mu sync.Mutex
	p.learned = true
	return each(ctx, s.Parallel, p.units, func(ctx context.Context, u *test) error {
		ran := false
		o, err := s.record(ctx, s.switchedOn, p.shot(u), nil, func(span probe.Span) {
			mu.Lock()
			defer mu.Unlock()
			ran = ran || slices.Contains(span.Running, u.name)
			for _, hit := range span.Hits {
				if r := p.sites[hit.Site()]; r != nil && hit.Differs() {
					r.affect(u)
				}
			}
		})
		mu.Lock()
		defer mu.Unlock()
		// It needs what others leave behind, or has another name each time.
		p.learned = p.learned && !o.Failed && ran
		return err
	})
}

// conclude runs whatever else could notice a mutant that attack left standing.
func (s *suite) conclude(ctx context.Context, m *mutant.Mutant) error {
	p := s.profile
	r := p.sites[s.sites[m]]
	if r == nil || !p.learned || m.Leaks || r.always || s.AllKillers || s.isOrdered() {
		return s.finish(ctx, s.subject(m))
	}
	s.mu.Lock()
	tried := s.tried[m]
	s.mu.Unlock()
	rest := slices.DeleteFunc(s.candidates(r), func(t *test) bool { return tried[t.name] || t.unit() != t })
	if len(rest) > 0 {
		if settled, err := s.fire(ctx, m, p.shot(rest...)); settled || err != nil {
			return err
		}
	}
	s.survive(m)
	return nil
}
