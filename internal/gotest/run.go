package gotest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// A Job is a package to test, and what to run in it.
type Job struct {
	Package *Package
	Select  Selection
}

// RunOptions say how to build and run the jobs.
type RunOptions struct {
	Build BuildOptions
	// Exec applies to every job, with the job's selection.
	Exec ExecOptions
	// Parallel is how many binaries run at once. Zero means one for each processor.
	Parallel int
	// Recall repeats a package's last pass when nothing that it read has changed.
	Recall bool
	// CoverDir receives a profile for each package built with Cover; see CoverProfile.
	CoverDir string
}

// CoverProfile names the profile that a package's tests leave in a CoverDir.
func CoverProfile(dir string, p *Package) string {
	return filepath.Join(dir, store.Digest(p.Dir)[:16]+".cover")
}

// Jobs returns a job for all of each package.
func Jobs(packages []*Package) []Job {
	jobs := make([]Job, len(packages))
	for i, p := range packages {
		jobs[i].Package = p
	}
	return jobs
}

// Run builds and runs the jobs, each as soon as it is built. It emits their examples
// and its progress, one event at a time, and returns what could not be built.
func (w *Workspace) Run(ctx context.Context, jobs []Job, o RunOptions, emit event.Sink) ([]BuildFailure, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	r := &runner{options: o, selections: map[*Package]Selection{}, stop: stop, sink: emit,
		slots: make(chan struct{}, cmp.Or(o.Parallel, runtime.GOMAXPROCS(0))), progress: event.Progress{Unit: "packages"}}
	var packages []*Package
	for _, job := range jobs {
		packages, r.selections[job.Package] = append(packages, job.Package), job.Select
		if job.Package.HasTests() {
			r.progress.Total++
		}
	}
	emit(r.progress)
	var failures []BuildFailure
	for len(packages) > 0 && r.err == nil {
		more, err := w.Build(running, packages, o.Build, func(b *Binary) { r.group.Go(func() { r.run(running, b) }) })
		r.group.Wait()
		failures, packages, r.damaged = append(failures, more...), r.damaged, nil
		r.err = cmp.Or(r.err, err)
	}
	if r.failedFast {
		r.err = nil
	}
	return failures, cmp.Or(ctx.Err(), r.err)
}

type runner struct {
	options    RunOptions
	selections map[*Package]Selection
	slots      chan struct{}
	group      sync.WaitGroup
	stop       func()

	mu         sync.Mutex
	sink       event.Sink
	progress   event.Progress
	damaged    []*Package // their kept binaries do not start, and must be built again
	failedFast bool
	err        error
}

func (r *runner) run(ctx context.Context, b *Binary) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	o, exec := r.options.Exec, b.Exec
	o.Select = r.selections[b.Package]
	if r.options.CoverDir != "" {
		o.CoverProfile = CoverProfile(r.options.CoverDir, b.Package)
	}
	if r.options.Recall {
		exec = b.execOrRecall
	}
	err := event.Safely(func() error { return exec(ctx, o, r.emit) })
	r.mu.Lock()
	defer r.mu.Unlock()
	if errors.Is(err, errDamaged) && b.Kept && os.RemoveAll(filepath.Dir(b.Path)) == nil {
		r.damaged = append(r.damaged, b.Package)
		return
	}
	if r.err = cmp.Or(r.err, err); err != nil {
		r.stop()
	}
	r.progress.Done++
	r.progress.Current = b.Package.ImportPath
	r.sink(r.progress)
}

func (r *runner) emit(e event.Example) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failedFast {
		return
	}
	r.sink(e)
	if r.options.Exec.FailFast && (e.State == event.Failing || e.State == event.Error) {
		r.failedFast = true
		r.stop()
	}
}
