package app

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/pawlspec/pawl/internal/affect"
	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/selector"
)

// worthWatching is the number of packages from which a run counts statements, to spare some of them next time.
const worthWatching = 4

// changeIf finds the change if --changed asks for it, and has the nested modules that it touches loaded.
func (s *Session) changeIf(ctx context.Context, changed bool, base string, load *gotest.LoadOptions) (c *change.Change, err error) {
	if !changed {
		if base != "" {
			err = event.Misusef("add --changed", "--base says where a change starts, and nothing here asks for one")
		}
		return nil, err
	}
	if c, err = s.Change(ctx, base); err != nil {
		return nil, err
	}
	for _, f := range c.Files {
		load.Also = append(load.Also, s.project.Abs(f.Path))
	}
	return c, nil
}

// onlyChanged narrows jobs to what the change can affect.
func (r *run) onlyChanged(ctx context.Context, jobs []gotest.Job) ([]gotest.Job, error) {
	if slices.ContainsFunc(jobs, func(job gotest.Job) bool { return job.Package.HasTests() }) {
		r.mayBeEmpty = "the change affects no example"
	}
	jobs = selector.Affected(jobs, affect.Choose(r.Workspace, r.change.Files), r.memory)
	// Shards have to agree on the jobs, and each machine has its own memory.
	if o := r.Options; len(jobs) < worthWatching || o.Shard != "" || o.NoCache || o.DryRun || len(o.GoFlags) > 0 {
		return jobs, nil
	}
	var packages []*gotest.Package
	for _, job := range jobs {
		packages = append(packages, job.Package)
	}
	var err error
	if r.visits, err = affect.Recall(ctx, r.Workspace, r.change, packages, fmt.Sprint(r.Options.Race)); err != nil {
		return nil, err
	}
	failed := selector.Failed(jobs, r.memory)
	return slices.DeleteFunc(jobs, func(job gotest.Job) bool {
		return r.visits.Spares(job) && !slices.ContainsFunc(failed, func(f gotest.Job) bool { return f.Package == job.Package })
	}), nil
}

// watchVisits has the run note which edited functions each package enters. learn ends that.
func (r *run) watchVisits(options *gotest.RunOptions) (learn func(finished []gotest.Job), err error) {
	if r.visits == nil {
		return func([]gotest.Job) {}, nil
	}
	options.Build.Cover = r.visits.Watched
	options.CoverDir, err = r.Workspace.Project.Shared.Scratch()
	return func(finished []gotest.Job) {
		defer os.RemoveAll(options.CoverDir) //nolint:errcheck // swept later if this fails
		if len(r.Unpassed) < maxUnpassed {
			r.visits.Learn(options.CoverDir, slices.DeleteFunc(slices.Clone(finished), func(job gotest.Job) bool {
				return slices.ContainsFunc(r.Unpassed, func(e event.Example) bool { return e.Dir == job.Package.Rel })
			}))
		}
	}, err
}
