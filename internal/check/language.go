package check

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/selector"
)

// A language is all that the checks need to know of the one that a project is written in.
// The checks that are not among its methods know examples only as events.
type language interface {
	// run emits the suite's results, notes in suite what did not build, and saves the memory.
	run(ctx context.Context, suite *Suite, memory *selector.Memory, emit event.Sink) error
	// remark says how the examples ran, and adds what is wrong with them besides their results.
	remark(ctx context.Context, r *Result, examples int) error
	// atBase returns at least the base's results in dirs, by Dir.
	atBase(ctx context.Context, dirs []string) (map[string][]event.Example, error)
	// unknown reports whether a result stands for a run that told nothing.
	unknown(event.Example) bool
	// mayHaveProved returns where the base may have proved a scenario.
	mayHaveProved(context.Context, *Suite) ([]string, error)
	// judges reports whether only tests import a Go module.
	judges(ctx context.Context, module string) (bool, error)
	// loosened returns the findings of policy that are the language's own.
	loosened(context.Context) ([]event.Finding, error)

	build(context.Context) (Result, error)
	layers(context.Context) (Result, error)
	kept(context.Context) (Result, error)
	coverage(context.Context) (Result, error)
	mutants(context.Context) (Result, error)
	lint(context.Context) (Result, error)
}

func languageOf(s *Subject) language {
	if foreign.Is(s.Project.Config) {
		return newCommanded(s)
	}
	return golang{s}
}

func byLanguage(check func(language, context.Context) (Result, error)) func(context.Context, *Subject) (Result, error) {
	return func(ctx context.Context, s *Subject) (Result, error) { return check(s.language, ctx) }
}

// applyRules gives the project the stricter of its config and old, the base's. A first
// config applies at once, as does the repair of one that did not parse.
func (s *Subject) applyRules(ctx context.Context, old []byte) error {
	now := s.Project.Config
	base, err := config.Parse(config.File, old)
	first := old == nil || err != nil
	if first {
		base = config.Default()
	}
	// Go is only the default. Where it was a fact, a command must not take the place of its tests.
	if !foreign.Is(base) && foreign.Is(now) {
		wasGo, err := s.wasGo(ctx)
		if err != nil {
			return err
		} else if !wasGo {
			base.Language = now.Language
		}
	}
	judged, loosened := config.Stricter(base, now)
	if first {
		language := judged.Language
		judged = now
		judged.Language = language
	}
	s.Project.Config, s.Loosened = judged, loosened
	if judged.Language == now.Language && judged.Commands == now.Commands && judged.Go.Shuffle == now.Go.Shuffle {
		return nil
	}
	// The base's commands may name a runner that is gone, and its tests may never pass shuffled, so a person's consent has to count at once.
	_, consents, err := s.Consent(ctx, s.Project.ConfigFile)
	if consents {
		s.Project.Config.Language, s.Project.Config.Commands = now.Language, now.Commands
		s.Project.Config.Go.Shuffle = now.Go.Shuffle
	}
	return err
}

// wasGo reports whether the base had a module at the project's root, or Go tests in one above it.
func (s *Subject) wasGo(ctx context.Context) (bool, error) {
	if s.Change.Base.Commit == "" {
		return false, nil
	}
	files, err := s.Change.Repo.FilesAt(ctx, s.Change.Base.Commit)
	inModule := gotest.ModuleOf(s.Project.Root) != ""
	return slices.ContainsFunc(files, func(file string) bool {
		isTest, _ := path.Match("*_test.go", path.Base(file))
		return file == "go.mod" || file == "go.work" || isTest && (inModule || s.Project.HasConfig && slices.Contains(files, config.File))
	}), err
}

// golang judges a Go project, with the go command.
type golang struct{ *Subject }

func (s golang) build(ctx context.Context) (Result, error)    { return build(ctx, s.Subject) }
func (s golang) layers(ctx context.Context) (Result, error)   { return boundaries(ctx, s.Subject) }
func (s golang) kept(ctx context.Context) (Result, error)     { return keptTests(ctx, s.Subject) }
func (s golang) coverage(ctx context.Context) (Result, error) { return coverage(ctx, s.Subject) }
func (s golang) mutants(ctx context.Context) (Result, error)  { return mutants(ctx, s.Subject) }
func (s golang) lint(ctx context.Context) (Result, error)     { return lint(ctx, s.Subject) }
func (golang) unknown(event.Example) bool                     { return false }

func (s golang) atBase(ctx context.Context, dirs []string) (map[string][]event.Example, error) {
	return s.Past.Examples(ctx, dirs)
}

func (s golang) judges(ctx context.Context, module string) (bool, error) {
	w, err := s.Workspace(ctx)
	return err == nil && onlyTestsImport(w, module), err
}

func (s golang) loosened(ctx context.Context) ([]event.Finding, error) {
	findings, err := s.hiddenCode(ctx)
	stray, errStray := s.strayCode(ctx)
	findings, err = append(findings, stray...), cmp.Or(err, errStray)
	f, changed := s.Change.File(s.Project.ConfigFile)
	if base, _ := config.Parse(f.Path, f.Old); changed && base.Commands.Lint == "" && s.Project.Config.Commands.Lint != "" && s.lintConfig(s.Project.Root) != "" {
		findings = append(findings, event.Finding{Rule: "config", At: f.Path, Message: "commands.lint takes the place of golangci-lint", Remedy: "remove it", Files: []string{f.Path}})
	}
	return findings, err
}
