package check

import (
	"context"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/layers"
	"github.com/pawlspec/pawl/internal/source"
)

func boundaries(ctx context.Context, s *Subject) (Result, error) {
	declared := s.Project.Config.Layers
	if len(declared) == 0 {
		return Result{Skipped: "pawl.toml declares no [layers]"}, nil
	}
	files, err := s.Change.Repo.Files(ctx)
	if err != nil {
		return Result{}, err
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		return !source.IsGo(file) || strings.HasPrefix(file, "vendor/") || len(layers.Of(declared, file)) == 0
	})
	slices.Sort(files)
	r, judge := Result{Detail: event.Count(len(files), "file") + " in " + event.Count(len(declared), "layer")}, layers.New(s.Project.Tree, declared)
	for _, file := range files {
		src, err := s.Project.Read(file)
		if err != nil {
			return r, err
		}
		r.Findings = append(r.Findings, judge.File(file, src)...)
	}
	for _, name := range layers.Unused(declared, files) {
		r.Notes = append(r.Notes, event.Note{At: s.Project.ConfigFile, Message: "layers." + name + ".files matches no Go file"})
	}
	if len(files) == 0 {
		r.Skipped = "no Go file is in a layer"
	}
	return r, nil
}
