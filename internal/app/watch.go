package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/watch"
)

// Watch runs the selection, and then what each save affects, until ctx ends. It gives
// each run to do as a command of its own, so each has its summary and a fresh config.
func Watch(ctx context.Context, env Env, o RunOptions, do func(context.Context, func(context.Context, *Session) error)) error {
	p, err := project.Open(ctx, env.Dir, env.ConfigFile)
	if err != nil {
		return err
	}
	return watch.Run(ctx, p.Root, string(p.Shared), func(ctx context.Context, saved []string) {
		o.Saved = saved
		do(ctx, func(ctx context.Context, s *Session) error {
			if _, err := s.Project(ctx); err != nil {
				return err
			}
			if s.Started.Seed, s.Ask = o.Seed, nil; len(saved) > 0 {
				s.Emit(event.Note{Message: "saved: " + someOf(p, saved)})
			}
			return Run(ctx, s, o)
		})
	})
}

func someOf(p *project.Project, paths []string) string {
	const most = 3
	var names []string
	for _, path := range paths[:min(most, len(paths))] {
		names = append(names, p.Rel(path))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-most)
	}
	return strings.Join(names, ", ")
}
