// Package past builds and runs a project as it was at the base, or a mixture of then
// and now, in a copy under pawl's cache. The user's tree is never touched.
package past

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// A Past is the base of one change. What it learns stays in the cache, by commit.
type Past struct {
	project *project.Project
	change  *change.Change
	now     func(context.Context) (*gotest.Workspace, error)

	// Equip, if set, gives the copy of the repository what git does not hold, for a project that is not in Go.
	Equip func(ctx context.Context, top string) error

	mu     sync.Mutex
	unlock func()
}

// New returns the base of a change. now gives the working tree's packages.
func New(p *project.Project, c *change.Change, now func(context.Context) (*gotest.Workspace, error)) *Past {
	return &Past{project: p, change: c, now: now}
}

// Close lets other pawls use the copy.
func (p *Past) Close() {
	if p.unlock != nil {
		p.unlock()
		p.unlock = nil
	}
}

// With calls f with the base's packages in dirs, after the given files, by path from the
// project's root, have been written over the base's. Nil content removes a file.
// The workspace is nil if no module is there.
func (p *Past) With(ctx context.Context, files map[string][]byte, dirs []string, f func(*gotest.Workspace) error) error {
	return p.Copy(ctx, files, func(copied *project.Project) error {
		w, err := load(ctx, copied, dirs)
		if err != nil {
			return err
		}
		return f(w)
	})
}

// Copy is With for a project in any language.
func (p *Past) Copy(ctx context.Context, files map[string][]byte, f func(*project.Project) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	copied, err := p.checkout(ctx, files)
	if err != nil {
		return fmt.Errorf("copying the base: %w", err)
	}
	return f(copied)
}

// Recall returns a fact about the whole base from the cache. Otherwise it learns it in the copy, and keeps it if it is sure.
func Recall[T any](ctx context.Context, p *Past, fact string, learn func(*project.Project) (value T, sure bool, err error)) (T, error) {
	entry := "base/" + store.Digest(fact, p.change.Base.Commit)[:32]
	value, known := store.Load[T](p.project.Cache, entry)
	if known || p.change.Base.Commit == "" {
		return value, nil
	}
	err := p.Copy(ctx, nil, func(copied *project.Project) (err error) {
		if value, known, err = learn(copied); err != nil || !known {
			return err
		}
		p.project.Cache.Sweep("base", keepFor)
		return store.Save(p.project.Cache, entry, value)
	})
	return value, err
}

// Load lists other folders of the copy that With gave as w, and only within that call.
func (p *Past) Load(ctx context.Context, w *gotest.Workspace, dirs []string) (*gotest.Workspace, error) {
	return load(ctx, w.Project, dirs)
}

func load(ctx context.Context, copied *project.Project, dirs []string) (*gotest.Workspace, error) {
	var patterns []string
	for _, dir := range dirs {
		if gotest.ModuleOf(copied.Abs(dir)) != "" {
			patterns = append(patterns, copied.Abs(dir))
		}
	}
	if len(patterns) == 0 {
		return nil, nil
	}
	w, err := gotest.Load(ctx, copied, gotest.LoadOptions{Patterns: patterns, Sealed: true})
	if err != nil {
		return nil, fmt.Errorf("at the base: %w", err)
	}
	return w, nil
}

// Whole calls f with all the packages that a run at the base would test, if there are any.
func (p *Past) Whole(ctx context.Context, f func(*gotest.Workspace)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	copied, err := p.checkout(ctx, nil)
	if err != nil || len(gotest.OwnModules(copied.Root)) == 0 {
		return err
	}
	w, err := gotest.Load(ctx, copied, gotest.LoadOptions{Sealed: true})
	if err != nil {
		return fmt.Errorf("at the base: %w", err)
	}
	f(w)
	return nil
}

// Run runs the tests of a workspace's packages, in order, and returns their examples by folder.
// only may narrow a folder's run to some names. It uses the race detector as check does,
// since tests may be left out under it.
func Run(ctx context.Context, w *gotest.Workspace, only map[string][]string) (map[string][]event.Example, error) {
	examples := map[string][]event.Example{}
	if w == nil {
		return examples, nil
	}
	jobs := gotest.Jobs(w.Packages)
	for i, job := range jobs {
		jobs[i].Select.Only = slices.DeleteFunc(only[job.Package.Rel], func(name string) bool { return name == "" })
	}
	failures, err := w.Run(ctx, jobs, gotest.RunOptions{Build: gotest.BuildOptions{Race: w.HasRace()}}, func(e event.Event) {
		if e, ok := e.(event.Example); ok {
			e.Rerun, e.RerunArgv = "", nil
			examples[e.Dir] = append(examples[e.Dir], e)
		}
	})
	for _, f := range failures {
		for _, pkg := range f.Packages {
			examples[pkg.Rel] = append(examples[pkg.Rel], f.Example())
		}
	}
	return examples, err
}

// Examples returns the results at the base of the packages in dirs, by folder.
func (p *Past) Examples(ctx context.Context, dirs []string) (map[string][]event.Example, error) {
	return recall(ctx, p, "examples", dirs, func(ctx context.Context, w *gotest.Workspace) (map[string][]event.Example, error) {
		return Run(ctx, w, nil)
	})
}

// Vet returns what go vet said at the base of the packages in dirs.
func (p *Past) Vet(ctx context.Context, dirs []string) ([]gotest.Diagnostic, error) {
	byDir, err := recall(ctx, p, "vet", dirs, func(ctx context.Context, w *gotest.Workspace) (map[string][]gotest.Diagnostic, error) {
		found, err := w.Vet(ctx, w.Packages)
		byDir := map[string][]gotest.Diagnostic{}
		for _, d := range found {
			byDir[d.Dir()] = append(byDir[d.Dir()], d)
		}
		return byDir, err
	})
	var all []gotest.Diagnostic
	for _, dir := range dirs {
		all = append(all, byDir[dir]...)
	}
	return all, err
}

// recall returns a fact about each folder from the cache, and learns those that are not there.
func recall[T any](ctx context.Context, p *Past, fact string, dirs []string, learn func(context.Context, *gotest.Workspace) (map[string]T, error)) (map[string]T, error) {
	known := map[string]T{}
	if len(dirs) == 0 || p.change.Base.Commit == "" {
		return known, nil
	}
	now, err := p.now(ctx)
	if err != nil {
		return nil, err
	}
	entry := func(dir string) string {
		return "base/" + store.Digest(fact, p.change.Base.Commit, dir, now.Fingerprint())[:32]
	}
	unknown := slices.DeleteFunc(slices.Clone(dirs), func(dir string) (ok bool) {
		known[dir], ok = store.Load[T](p.project.Cache, entry(dir))
		return ok
	})
	if len(unknown) == 0 {
		return known, nil
	}
	return known, p.With(ctx, nil, unknown, func(w *gotest.Workspace) error {
		if w == nil {
			return nil
		}
		learnt, err := learn(ctx, w)
		p.project.Cache.Sweep("base", keepFor)
		for _, dir := range unknown {
			if known[dir] = learnt[dir]; err == nil {
				err = store.Save(p.project.Cache, entry(dir), learnt[dir])
			}
		}
		return err
	})
}
