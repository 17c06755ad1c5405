package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/past"
	"github.com/pawlspec/pawl/internal/policy"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/selector"
)

// commanded judges a project in any other language, with the commands in its pawl.toml.
type commanded struct {
	*Subject
	sides foreign.Sides
	base  lazy[map[string][]event.Example]
	// Commands run one at a time, and the mutants wait for these, which are far quicker.
	built, linted, covered lazy[Result]
}

func newCommanded(s *Subject) *commanded {
	c := &commanded{Subject: s, sides: foreign.NewSides(s.Project.Config)}
	s.Past.Equip = func(ctx context.Context, top string) error { return c.runner().Lend(ctx, s.Change.Repo, top) }
	return c
}

// runner returns a new one, since checks run side by side.
func (s *commanded) runner() *foreign.Runner {
	r := foreign.New(s.Project)
	r.Sealed = true
	return r
}

// own returns the changed files, less those of other projects within this one.
func (s *commanded) own(ctx context.Context) []change.File {
	return slices.DeleteFunc(slices.Clone(s.Change.Files), func(f change.File) bool { return s.elsewhere(ctx, f.Path) })
}

func (s *commanded) run(ctx context.Context, suite *Suite, memory *selector.Memory, emit event.Sink) error {
	if s.CoverProfile != "" {
		return event.Misusef("run commands.coverage yourself for its report", "--coverprofile is for Go projects")
	}
	due, _, err := s.Scenarios(ctx)
	if err != nil {
		return err
	}
	var o foreign.Options
	for _, sc := range due {
		o.Unfinished = append(o.Unfinished, sc.At())
	}
	err = s.runner().Run(ctx, o, func(e event.Event) {
		if example, ok := e.(event.Example); ok && example.Test == "" {
			suite.Unbuilt[example.Dir] = true
		}
		emit(e)
	})
	if err != nil {
		return err
	}
	return memory.Store(ctx, s.Project.Cache, func(selector.Failure) bool { return true })
}

func (*commanded) remark(_ context.Context, r *Result, examples int) error {
	r.Detail = event.Count(examples, "example")
	return nil
}

// runCopy runs the tests of a copy of the project, or those in some files.
func (s *commanded) runCopy(ctx context.Context, copied *project.Project, files []string) (map[string][]event.Example, error) {
	var o foreign.Options
	for _, file := range files {
		o.Targets = append(o.Targets, foreign.Target{File: file})
	}
	examples := map[string][]event.Example{}
	return examples, s.runner().In(copied).Run(ctx, o, func(e event.Event) {
		if e, ok := e.(event.Example); ok {
			e.Rerun, e.RerunArgv = "", nil
			examples[e.Dir] = append(examples[e.Dir], e)
		}
	})
}

func (s *commanded) atBase(ctx context.Context, dirs []string) (map[string][]event.Example, error) {
	if len(dirs) == 0 {
		return nil, nil
	}
	return s.base.get(func() (map[string][]event.Example, error) {
		c := s.Project.Config
		return past.Recall(ctx, s.Past, fmt.Sprint("examples", c.Language, c.Commands, c.Paths), func(copied *project.Project) (map[string][]event.Example, bool, error) {
			examples, err := s.runCopy(ctx, copied, nil)
			// What did not load may do so once something has been installed.
			return examples, !slices.ContainsFunc((&Suite{Examples: examples}).All(), func(e event.Example) bool { return e.Test == "" }), err
		})
	})
}

func (*commanded) unknown(e event.Example) bool { return foreign.OfCommand(e) }

func (*commanded) mayHaveProved(context.Context, *Suite) ([]string, error) { return []string{"."}, nil }

func (*commanded) judges(context.Context, string) (bool, error) { return false, nil }

func (s *commanded) loosened(ctx context.Context) ([]event.Finding, error) {
	return policy.Foreign(s.own(ctx), s.Project.Config, s.Project.ConfigFile), nil
}

func (s *commanded) layers(context.Context) (Result, error) {
	return Result{Skipped: "pawl reads only Go's imports; in " + s.Project.Config.Language + ", make the boundary a rule of the linter"}, nil
}

func (s *commanded) build(ctx context.Context) (Result, error) {
	return s.built.get(func() (Result, error) {
		return s.complaints(ctx, "commands.build", s.Project.Config.Commands.Build, "compile", func(string) bool { return true })
	})
}

func (s *commanded) lint(ctx context.Context) (Result, error) {
	if len(s.Change.Files) == 0 {
		return Result{Skipped: "nothing has changed"}, nil
	}
	return s.linted.get(func() (Result, error) {
		return s.complaints(ctx, "commands.lint", s.Project.Config.Commands.Lint, "command", func(at string) bool { return s.touches(at) == 1 })
	})
}

// complaints runs a compiler or a linter. If it fails, its complaints count where counts says, and so does a failure that names no line.
func (s *commanded) complaints(ctx context.Context, key, command, rule string, counts func(at string) bool) (Result, error) {
	if command == "" {
		return Result{Skipped: key + " is not set"}, nil
	}
	r, runner := Result{Detail: command}, s.runner()
	ended, err := runner.Command(ctx, command)
	if err != nil || ended.Exit == "" {
		return r, err
	}
	const most = 50
	found := runner.Diagnostics(ended.Output)
	for _, d := range found {
		if counts(d.At) && len(r.Findings) < most {
			r.Findings = append(r.Findings, event.Finding{Rule: rule, At: d.At, Message: d.Message, Remedy: "correct it"})
		}
	}
	if len(found) == 0 || ended.Broke() {
		r.Findings = append(r.Findings, event.Finding{Rule: rule, Message: "`" + command + "` " + ended.Exit, Detail: event.Cut(ended.Output), Remedy: "correct what it names"})
	} else if len(r.Findings) == 0 {
		r.Notes = []event.Note{{Message: event.Count(len(found), "complaint") + " about lines that the change did not touch"}}
	}
	return r, nil
}

// measured calls measure with the touched lines, once there are some and the examples pass.
func (s *commanded) measured(ctx context.Context, key, command string, measure func(map[string]change.Lines) (Result, error)) (Result, error) {
	touched := s.sides.Touched(s.own(ctx))
	switch {
	case command == "":
		return Result{Skipped: key + " is not set"}, nil
	case len(touched) == 0:
		return Result{Skipped: "the change touches no source"}, nil
	}
	suite, err := s.Suite(ctx)
	if err != nil {
		return Result{}, err
	} else if suite.Red > 0 {
		return s.RedSuite(), nil
	}
	r, err := measure(touched)
	if u, ok := errors.AsType[*foreign.Unmeasured](err); ok {
		return Result{Findings: []event.Finding{{Rule: "report", At: s.Project.ConfigFile, Message: u.Error(), Detail: event.Cut(u.Output), Remedy: "correct what it names, or " + key}}}, nil
	}
	return r, err
}

func (s *commanded) coverage(ctx context.Context) (Result, error) {
	return s.covered.get(func() (Result, error) { return s.judgeCoverage(ctx) })
}

func (s *commanded) judgeCoverage(ctx context.Context) (Result, error) {
	return s.measured(ctx, "commands.coverage", s.Project.Config.Commands.Coverage, func(touched map[string]change.Lines) (r Result, _ error) {
		covered, err := s.runner().Coverage(ctx, touched)
		if err != nil {
			return r, err
		}
		// A file of types or imports alone is rightly missing from a report.
		runs := regexp.MustCompile(`(?m)\b(def|fn|fun|function|return|if|for|while)\b.*[({:]|=> *[^ \n].*[^;\n]$|\b(const|let|var) .*=`)
		all, ran := 0, 0
		var gaps []event.Finding
		for _, file := range slices.Sorted(maps.Keys(touched)) {
			lines, listed := covered[file]
			if f, _ := s.Change.File(file); !listed && runs.Match(f.New) {
				r.Findings = append(r.Findings, event.Finding{Rule: "unmeasured", At: event.At(file, touched[file][0]), Files: []string{file},
					Message: "the coverage report does not list this file: no example loads it, or the tool's settings leave it out", Remedy: orApprove("add an example that runs it", file)})
			}
			var missed change.Lines
			for _, n := range touched[file] {
				if hit, can := lines[n]; hit {
					all, ran = all+1, ran+1
				} else if can {
					all, missed = all+1, append(missed, n)
				}
			}
			if len(missed) == 0 {
				continue
			}
			gap := event.Finding{Rule: "uncovered", At: event.At(file, missed[0]), Message: fmt.Sprintf("no example runs %s: %s", event.Count(len(missed), "changed line"), missed), Remedy: "add an example that reaches it, or remove the code"}
			if s.Project.Config.Coverage.Strict.Match(file) {
				gap.Rule = "strict"
				r.Findings = append(r.Findings, gap)
			} else {
				gaps = append(gaps, gap)
			}
		}
		if all == 0 {
			r.Skipped = "the report counts none of the changed lines"
			return r, nil
		}
		percent, least := 100*float64(ran)/float64(all), s.Project.Config.Coverage.Min
		if r.Detail = fmt.Sprintf("%d of %s ran: %d%%, and %v%% is required", ran, event.Count(all, "changed line"), int(percent), least); percent < least {
			r.Findings = append(r.Findings, gaps...)
		}
		return r, nil
	})
}

func (s *commanded) mutants(ctx context.Context) (Result, error) {
	return s.measured(ctx, "commands.mutation", s.Project.Config.Commands.Mutation, func(touched map[string]change.Lines) (Result, error) {
		for name, quicker := range map[string]func(context.Context) (Result, error){"build": s.build, "lint": s.lint, "coverage": s.coverage} {
			if s.Selected(name) {
				_, _ = quicker(ctx) // its own check reports it
			}
		}
		judged, err := s.runner().Mutants(ctx, touched)
		if err != nil || len(judged) == 0 {
			return Result{Skipped: "the report has no mutant on a changed line"}, err
		}
		for _, m := range judged {
			s.Emit(m)
		}
		r := MutationScore(judged, s.Project.Config.Mutation.Min)
		r.Findings = append(r.Findings, StrictMutants(judged, s.Project.Config)...)
		for i := range r.Findings {
			r.Findings[i].Remedy = "add an example that fails under each mutant that was missed; if one changes nothing that can be seen, disable it with the tool's own comment, for a person to approve"
		}
		return r, nil
	})
}
