package app

import (
	"context"
	"maps"
	"slices"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/selector"
	"github.com/pawlspec/pawl/internal/store"
)

// runForeign is Run for a project that is not in Go.
func (s *Session) runForeign(ctx context.Context, o RunOptions, selectors []selector.Selector) (err error) {
	p := s.project
	onlyGo := map[string]bool{"--list": o.List, "--dry-run": o.DryRun, "--race": o.Race, "--shard": o.Shard != "", "what follows --": len(o.GoFlags) > 0}
	for _, flag := range slices.Sorted(maps.Keys(onlyGo)) {
		if onlyGo[flag] {
			return event.Misusef("leave it out; `pawl run -v` names every example, and the runner's own flags go in [commands]", "%s is for Go projects, and this is a %s project", flag, p.Config.Language)
		}
	}
	options := foreign.Options{Selection: foreign.Selection{Spec: o.Spec, Story: o.Story}, FailFast: o.FailFast, Messages: o.Messages}
	if options.Filter, options.Tags, err = o.expressions(); err != nil {
		return err
	}
	for _, abs := range o.Unfinished {
		options.Unfinished = append(options.Unfinished, p.Rel(abs))
	}
	r := &run{Session: s, Ran: Ran{Options: o}, memory: selector.Recall(p.Cache)}
	for _, chosen := range selectors {
		file, inside := store.Inside(p.Root, chosen.Path)
		if chosen.Path == "" || !inside {
			s.Emit(event.Finding{Check: "tests", Rule: "no-match", Message: "the project has no file or folder " + chosen.Typed, Remedy: "to choose examples by name, use --filter"})
			return nil
		}
		options.Targets = append(options.Targets, foreign.Target{File: file, Line: chosen.Line, ID: chosen.ID, Test: r.memory.Names[chosen.ID]})
	}
	if o.Failed {
		options.Targets = failedAmong(options.Targets, r.memory)
	}
	runner := foreign.New(p)
	runner.Timeout = o.Timeout
	if !o.Failed || len(options.Targets) > 0 {
		err = runner.Run(ctx, options, func(e event.Event) {
			if example, ok := e.(event.Example); ok {
				r.example(example)
			} else {
				s.Emit(e)
			}
		})
	}
	if err != nil {
		return err
	}
	r.requireExamples()
	whole := o.Filter == "" && o.Tags == "" && !o.Spec && !o.Story && !o.FailFast
	return r.memory.Store(ctx, p.Cache, func(f selector.Failure) bool {
		return whole && (len(options.Targets) == 0 || slices.ContainsFunc(options.Targets, func(t foreign.Target) bool { return t.Names(f.Dir, f.Test) }))
	})
}

// failedAmong returns a target for each example under the given ones that called for action when it last ran.
func failedAmong(given []foreign.Target, memory *selector.Memory) (failed []foreign.Target) {
	for _, id := range slices.Sorted(maps.Keys(memory.Failed)) {
		f := memory.Failed[id]
		if len(given) == 0 || slices.ContainsFunc(given, func(t foreign.Target) bool { return t.Names(f.Dir, f.Test) }) {
			failed = append(failed, foreign.Target{File: f.Dir, ID: event.ID(f.Dir, f.Test), Test: f.Test})
		}
	}
	return failed
}
