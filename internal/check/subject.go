package check

import (
	"context"
	"slices"
	"sync"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/past"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// A Subject is a change under judgement. Each fact about it is worked out once, when
// the first check asks for it.
type Subject struct {
	// Project has the rules that apply: the stricter of the base's and the working tree's.
	Project *project.Project
	Change  *change.Change
	// Loosened lists where the working tree's config asks for less than the base's.
	Loosened []config.Loosening
	Emit     event.Sink
	Seed     int64
	// Refactor declares that the change keeps all behaviour.
	Refactor bool
	// CoverProfile, if set, receives the whole project's coverage.
	CoverProfile string
	// Past builds and runs the project as it was at the base.
	Past *past.Past
	// Touched returns the lines of Go code, tests apart, that the change added or edited.
	Touched func() map[string]change.Lines

	// Leeway, if set, says how unfinished each contract may be. Trial, if set, names the
	// contracts whose scenarios run whatever their phase, with every outcome step evaluated.
	Leeway func(*contract.Contract) Leeway
	Trial  []*contract.Contract
	// MayRunNothing lets a project that has no tests yet pass the tests check.
	MayRunNothing bool

	language  language
	checks    []Check
	board     lazy[*contract.Board]
	workspace lazy[*gotest.Workspace]
	suite     lazy[*Suite]
	approvals lazy[Approvals]
	reporting sync.Mutex
}

// NewSubject prepares a change for the checks.
func NewSubject(ctx context.Context, p *project.Project, c *change.Change, emit event.Sink) (*Subject, error) {
	judged := *p
	s := &Subject{Project: &judged, Change: c, Emit: emit}
	s.Touched = sync.OnceValue(func() map[string]change.Lines { return source.Touched(c.Files) })
	// The base's pawl.toml counts even when --config names another file.
	var old []byte
	for _, name := range slices.Compact([]string{config.File, p.ConfigFile}) {
		if _, inside := store.Inside(p.Root, p.Abs(name)); inside && old == nil {
			var err error
			if old, err = c.AtBase(ctx, name); err != nil {
				return nil, err
			}
		}
	}
	if err := s.applyRules(ctx, old); err != nil {
		return nil, err
	}
	s.Past = past.New(s.Project, c, s.Workspace)
	s.language = languageOf(s)
	return s, nil
}

// Close releases what the checks held. Run calls it.
func (s *Subject) Close() { s.Past.Close() }

// Selected reports whether the named check is among those that run.
func (s *Subject) Selected(name string) bool {
	return slices.ContainsFunc(s.checks, func(c Check) bool { return c.Name == name })
}

// Workspace returns the project's Go packages, with those of any nested module that the change touches.
func (s *Subject) Workspace(ctx context.Context) (*gotest.Workspace, error) {
	return s.workspace.get(func() (*gotest.Workspace, error) {
		var changed []string
		for _, f := range s.Change.Files {
			changed = append(changed, s.Project.Abs(f.Path))
		}
		return gotest.Load(ctx, s.Project, gotest.LoadOptions{Also: changed, Sealed: true})
	})
}

// A lazy holds a fact, or the error that working it out gave.
type lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (l *lazy[T]) get(work func() (T, error)) (T, error) {
	l.once.Do(func() {
		l.err = event.Safely(func() (err error) {
			l.value, err = work()
			return err
		})
	})
	return l.value, l.err
}
