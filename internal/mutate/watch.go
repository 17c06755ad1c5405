package mutate

import (
	"context"
	"sync"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/probe"
)

// Watch runs the examples of o.Tests to their end under each mutant that could affect them,
// and gives every result to see, one at a time, until that has seen enough. It leaves out the
// mutants that need a build of their own. If the tests do not pass with none, the error is a *Red.
func Watch(ctx context.Context, w *gotest.Workspace, files []*mutant.File, o Options, see func(*mutant.Mutant, event.Example) (enough bool)) error {
	j, err := newJudge(w, files, o)
	if err != nil {
		return err
	}
	defer j.close()
	open := func(d *dossier) []*suite {
		if j.sites[d.Mutant] == 0 || d.invalid != "" {
			return nil
		}
		return d.suites
	}
	if err := j.prepare(ctx, j.needed(open)); err != nil {
		return err
	}
	var mu sync.Mutex
	enough := false
	return each(ctx, cap(j.folders), j.cases, func(ctx context.Context, d *dossier) error {
		for _, s := range open(d) {
			mu.Lock()
			stop := enough
			mu.Unlock()
			if stop || s.profile == nil || s.switchedOn == nil {
				continue
			}
			if r := s.profile.sites[j.sites[d.Mutant]]; r == nil || !r.always && len(r.affected) == 0 {
				continue
			}
			b := s.switchedOn
			l := b.long(b.whole)
			l.Patient = true
			newBoard := func(dir string) (*probe.Board, error) {
				return probe.Switch(dir, j.sites[d.Mutant], l.Limits)
			}
			err := s.start(ctx, b, shot{cost: b.whole}, newBoard, func(options gotest.ExecOptions, _ *probe.Board) error {
				options.Timeout = l.timeout
				_, err := b.Try(ctx, options, func(e event.Example) {
					mu.Lock()
					defer mu.Unlock()
					enough = see(d.Mutant, e) || enough
				})
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
