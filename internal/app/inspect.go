package app

import (
	"context"
	"slices"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/check"
)

// Inspect reports what is wrong with Go files that have just been written, given by
// their absolute paths. Vet and the linter are heeded on lines that are not committed.
func Inspect(ctx context.Context, s *Session, files []string) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, p.Rel(file))
	}
	slices.Sort(paths)
	repo, err := change.Open(ctx, p.Root)
	if err != nil {
		repo = &change.Repo{Root: p.Root, Top: p.Root}
	}
	old, _ := repo.ReadAt(ctx, "HEAD", paths...) // without a commit, every line is new
	c := &change.Change{Repo: repo}
	for _, path := range paths {
		data, err := p.Read(path)
		if err != nil {
			return err
		}
		c.Files = append(c.Files, change.File{Path: path, Old: old[path], New: data})
	}
	for _, f := range check.Edited(ctx, p, c) {
		s.Emit(f)
	}
	return nil
}
