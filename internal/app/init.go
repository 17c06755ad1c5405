package app

import (
	"context"
	"errors"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/setup"
	"github.com/pawlspec/pawl/internal/store"
)

// InitOptions are the arguments of `pawl init`.
type InitOptions struct {
	// CI asks for a GitHub Actions workflow.
	CI bool
	// OpenSpec asks for an openspec folder.
	OpenSpec bool
	// Remove takes out what init added, but for pawl.toml.
	Remove bool
	// Hosts names the coding agents to put pawl into. With Remove, nothing else is taken out.
	Hosts []string
}

// An initStep returns the edits that one part of `pawl init` needs, and none once they are made.
// With Remove, it returns those that undo them. repo is nil outside a repository.
type initStep func(ctx context.Context, s *Session, repo *change.Repo, o InitOptions) ([]store.Edit, error)

// initSteps is the table of what `pawl init` does.
func initSteps() []initStep {
	return []initStep{
		initConfig,
		initGate,
		initCI,
		initOpenSpec,
		initHosts,
	}
}

// Init sets a project up for the workflow. All its edits are made together.
func Init(ctx context.Context, s *Session, o InitOptions) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	if p.Dir != p.Root && s.ConfigFile == "" && !o.Remove && foreign.Marks(p.Dir) {
		p.StartHere() // one of several projects in a repository
		s.Started.Root = p.Root
	}
	repo, err := change.Open(ctx, p.Root)
	if _, outside := errors.AsType[*event.Misuse](err); outside {
		s.Emit(event.Note{Message: "this is not a git repository, so there is no commit gate; run `git init`, then `pawl init` again"})
	} else if err != nil {
		return err
	}
	var edits []store.Edit
	steps := initSteps()
	if o.Remove && len(o.Hosts) > 0 {
		steps = []initStep{initHosts}
	}
	for _, step := range steps {
		more, err := step(ctx, s, repo, o)
		if err != nil {
			return err
		}
		edits = append(edits, more...)
	}
	if err := s.Write(ctx, edits); err != nil || o.Remove {
		return err
	}
	start := "pawl new feature NAME"
	if o.OpenSpec {
		start = "pawl new change NAME"
	}
	s.Emit(event.Text{Text: "next: commit this, then start a contract with: " + start})
	return nil
}

func initConfig(ctx context.Context, s *Session, repo *change.Repo, o InitOptions) ([]store.Edit, error) {
	if o.Remove {
		return nil, nil
	}
	p := s.project
	list := func(context.Context) ([]string, error) { return walk(p, []string{"."}) }
	if repo != nil {
		list = repo.Files
	}
	files, err := list(ctx)
	if err != nil {
		return nil, err
	}
	edit, notes, err := setup.Config(p, files)
	for _, note := range notes {
		s.Emit(event.Note{Message: note})
	}
	return []store.Edit{edit}, err
}

func initGate(ctx context.Context, s *Session, repo *change.Repo, o InitOptions) ([]store.Edit, error) {
	if repo == nil {
		return nil, nil
	}
	edits, note, err := setup.Gate(ctx, s.project, repo, o.Remove)
	if note != "" {
		s.Emit(event.Note{Message: note})
	}
	return edits, err
}

func initCI(_ context.Context, s *Session, repo *change.Repo, o InitOptions) ([]store.Edit, error) {
	if repo == nil || !o.CI && !o.Remove {
		return nil, nil
	}
	edits, note, err := setup.CI(s.project, repo, o.Remove)
	if note != "" {
		s.Emit(event.Note{Message: note})
	}
	return edits, err
}
