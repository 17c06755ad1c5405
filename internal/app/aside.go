package app

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutate"
	"github.com/pawlspec/pawl/internal/past"
	"github.com/pawlspec/pawl/internal/store"
)

var errHeld = errors.New("the draft was held back")

// WouldWrite runs a command that writes a draft, and returns the edits instead of making them.
func (s *Session) WouldWrite(command func() error) (edits []store.Edit, err error) {
	s.held = &edits
	defer func() { s.held = nil }()
	if err := command(); err != nil && !errors.Is(err, errHeld) {
		return nil, err
	}
	return edits, nil
}

// Aside calls f with the root of a copy of the project in which the edits have been made.
// The working tree is not touched.
func (s *Session) Aside(ctx context.Context, edits []store.Edit, f func(root string) error) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	repo, err := change.Open(ctx, p.Root)
	if err != nil {
		return err
	}
	c, err := repo.Since(ctx, change.Base{Commit: repo.Commit(ctx, "HEAD")})
	if err != nil {
		return err
	}
	files, dirs := map[string][]byte{}, []string(nil)
	for _, file := range c.Files {
		files[file.Path] = file.New
	}
	for _, e := range edits {
		if files[e.Path] = e.New; e.New != nil {
			dirs = append(dirs, path.Dir(e.Path))
		}
	}
	copied := past.New(p, c, func(ctx context.Context) (*gotest.Workspace, error) { return gotest.Load(ctx, p, gotest.LoadOptions{}) })
	defer copied.Close()
	return copied.With(ctx, files, append(dirs, "."), func(w *gotest.Workspace) error {
		if w == nil {
			return event.Misusef("run it in a terminal, where changes are tried in place", "pawl can try a change in a copy only in a Go module")
		}
		return f(w.Project.Root)
	})
}

// Reached reports whether any example runs a statement on the given lines of the files,
// which are all of one package.
func (s *Session) Reached(ctx context.Context, lines map[string]change.Lines) (bool, error) {
	p, err := s.Project(ctx)
	if err != nil {
		return false, err
	}
	w, err := gotest.Load(ctx, p, gotest.LoadOptions{})
	if err != nil {
		return false, err
	}
	var packages []*gotest.Package
	for file := range lines {
		if pkg := w.PackageIn(path.Dir(file)); pkg != nil {
			packages = []*gotest.Package{pkg}
		}
	}
	if packages == nil {
		return false, nil
	}
	jobs := gotest.Jobs(w.Packages)
	for i := range jobs {
		jobs[i].Select.Story.Unfinished = []string{p.Root}
	}
	traces, err := mutate.Reach(ctx, w, packages, mutate.Options{Tests: jobs})
	for _, trace := range traces {
		for file, wanted := range lines {
			if slices.ContainsFunc(trace.Lines[p.Abs(file)], func(line int) bool { return wanted.Overlaps(line, line) }) {
				return true, err
			}
		}
	}
	return false, err
}
