package mutate

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"time"

	"github.com/pawlspec/pawl/internal/event"
)

// trust is what has been seen of a suite's steadiness. A failure counts as a kill only if the
// mutant ran, the failure repeats, and the same tests pass with no mutant: that is a control.
type trust struct {
	// epoch counts the times that all kills so far were thrown away.
	epoch int
	// serial is set if its tests may get in the way of another run of themselves.
	serial bool
	// ordered is set if some of its tests fail without those before them.
	ordered bool
	// controls counts those that passed, by shot and by top-level test; kills counts by shot.
	controls, kills map[string]int
	// alone holds the most ticks that a shot's controls took. It is more than the profile
	// says when a test has to fill a cache that it finds full in the whole suite.
	alone map[string]uint64
}

// A hearing is what one shot proved.
type hearing struct {
	result
	epoch int
	// inconclusive is set if only the whole suite can tell.
	inconclusive bool
}

func (s *suite) isOrdered() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ordered
}

// hear runs a shot against the mutant, and puts a failure to the proof.
func (s *suite) hear(ctx context.Context, sub subject, sh shot) (hearing, error) {
	for {
		s.mu.Lock()
		h := hearing{epoch: s.epoch}
		ordered := s.ordered
		s.mu.Unlock()
		if ordered && len(sh.tests) > 0 {
			return hearing{inconclusive: true}, nil
		}
		first, err := s.run(ctx, sub.build, sub.site, sh, sub.build.short(sh.cost))
		if err != nil || !first.Failed {
			return h, err
		}
		// The failing test alone is the cheapest proof. Failing that, the shot is tried a few times more.
		proofs := []shot{sh}
		if name := first.culprit(); name != "" && !ordered {
			proofs = []shot{s.only(sub, name, sh), sh}
		}
		repeats, failed := 1, outcome{}
		for i := 0; i < len(proofs)+3 && !failed.Failed; i++ {
			proof := proofs[min(i, len(proofs)-1)]
			var again outcome
			if again, failed, err = s.repeat(ctx, sub, proof, first.TimedOut, i >= len(proofs)); err != nil {
				return h, err
			}
			switch {
			case failed.Failed:
				err = s.distrust(ctx, sub.control, proof, failed, h.epoch)
			case again.Failed && again.Fired:
				if repeats--; repeats == 0 {
					h.result = again.kill()
					return h, nil
				}
			case (first.TimedOut || first.Stopped != "") && i >= len(proofs)-1:
				return h, nil // the leash was too short, or the machine slow
			case i == len(proofs)-1:
				repeats = 2
			}
		}
		if err != nil || !failed.Failed {
			return h, err
		}
	}
}

// only returns the shot for one test of a larger one.
func (s *suite) only(sub subject, name string, sh shot) shot {
	one := shot{tests: []string{name}, skip: sh.skip, cost: sh.cost}
	if sub.site != 0 && s.profile.tests[name] != nil {
		one.cost = s.profile.shot(s.profile.tests[name]).cost
	}
	return one
}

func (o outcome) kill() result {
	r := result{State: event.TimedOut, Tests: []string{o.culprit()}, Limit: o.Stopped}
	if o.TimedOut {
		r.Limit = cmp.Or(r.Limit, "a hang")
	} else if o.Stopped == "" {
		r.State = event.Killed
	}
	return r
}

// repeat runs the controls that are due and then, unless one failed, the mutant.
func (s *suite) repeat(ctx context.Context, sub subject, sh shot, timedOut, doubt bool) (again, failed outcome, err error) {
	key, top := sub.control.Key+sh.key(), sub.control.Key+"\x01"
	if len(sh.tests) == 1 {
		top += topOf(sh.tests[0])
	}
	s.mu.Lock()
	s.kills[key]++
	// One for each doubling of the kills that rest on it, and at first some more, if they are quick.
	due := max(bits.Len(uint(s.kills[key]))/2-s.controls[key], 1-s.controls[key], min(int(300*time.Millisecond/sh.took), 5)-s.controls[top])
	if timedOut || doubt || s.serial {
		due = max(due, 1)
	}
	s.controls[key] += max(due, 0)
	s.controls[top] += max(due, 0)
	s.mu.Unlock()
	took := sh.took
	for range due {
		control, err := s.control(ctx, sub.control, sh)
		if err != nil || control.Failed {
			return again, control, err
		}
		took = max(took, control.Took)
		s.mu.Lock()
		s.alone[key] = max(s.alone[key], control.Ticks, sh.ticks)
		s.mu.Unlock()
	}
	s.mu.Lock()
	ticks, known := s.alone[key]
	s.mu.Unlock()
	if !known { // another worker's control is still running
		ticks = sh.ticks + sub.build.whole.ticks/100
	}
	// The control has just shown how fast the machine is now.
	again, err = s.run(ctx, sub.build, sub.site, sh, sub.build.long(cost{took, ticks}))
	if again.TimedOut && !timedOut && err == nil {
		return s.repeat(ctx, sub, sh, true, doubt)
	}
	return again, failed, err
}

func (s *suite) control(ctx context.Context, b *build, sh shot) (outcome, error) {
	return s.run(ctx, b, 0, sh, leash{timeout: 20*b.whole.took + time.Minute})
}

// distrust finds out why a shot failed with no mutant, and throws away the kills that may be false.
func (s *suite) distrust(ctx context.Context, b *build, sh shot, failed outcome, epoch int) error {
	s.mu.Lock()
	stale, serial := s.epoch != epoch, s.serial
	s.serial = true
	s.mu.Unlock()
	if stale {
		return nil // another worker has dealt with it
	}
	// From here on it runs apart from other runs of itself. Failing every time, it needs other
	// tests before it; failing never, it was in its own way; anything between is flaky.
	const tries = 8
	passes, failures := 0, 0
	if serial {
		failures++
	}
	for range tries {
		o, err := s.control(ctx, b, sh)
		if err != nil {
			return err
		}
		if o.Failed {
			failures++
		} else {
			passes++
		}
		if passes > 0 && failures > 0 {
			break
		}
	}
	name := failed.culprit()
	flaky := failures > 0 && (passes > 0 || len(sh.tests) == 0)
	if flaky && name == "" && len(sh.tests) == 0 {
		return fmt.Errorf("the tests of %s %w", s.job.Package.ImportPath, errUnsteady)
	}
	s.mu.Lock()
	if s.epoch != epoch {
		s.mu.Unlock()
		return nil
	}
	s.epoch++
	s.serial = serial || failures == 0
	if flaky = flaky && name != ""; flaky {
		s.Flaky[name] = true
	} else if failures > 0 {
		s.ordered = true
	}
	clear(s.controls)
	for key, r := range s.Results {
		if r.caught() {
			delete(s.Results, key)
		}
	}
	s.dirty = true
	s.mu.Unlock()
	if flaky {
		s.noteFlaky(name)
	}
	return nil
}

func (s *suite) noteFlaky(name string) {
	s.note("", s.job.Package.Example(name).Name+" is flaky: it both passes and fails with no mutant, so it is left out")
}
