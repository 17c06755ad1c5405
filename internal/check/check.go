// Package check owns the checks: each a named test of the change, in a file of its
// own and on one line of the table. They run side by side and share their facts.
package check

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
)

// A Check is one named test of the change.
type Check struct {
	Name string
	Doc  string
	// Run returns an error only when it could not judge. That ends the command, and never passes.
	Run func(context.Context, *Subject) (Result, error)
}

// All is the table of checks, cheapest first.
func All() []Check {
	return []Check{
		{"policy", "the change does not loosen pawl's own rules", loosened},
		{"layers", "no import crosses a declared boundary", byLanguage(language.layers)},
		{"build", "code and tests compile, and go vet has no new objection", byLanguage(language.build)},
		{"specs", "the OpenSpec specs are well formed, and each open change can be merged", specs},
		{"tests", "every example passes or is skipped: shuffled, under the race detector", tests},
		{"trace", "each OpenSpec scenario that the change adds, edits or had proven has an example that passed", trace},
		{"kept", "no test of the base is gone, skipped, changed in what it expects, or weakened", byLanguage(language.kept)},
		{"contracts", "approved and frozen files are unchanged, and each contract in the change is finished", contracts},
		{"designs", "each decision of a design names what verifies it, and that passes once it is implemented", designs},
		{"coverage", "enough of the changed statements ran", byLanguage(language.coverage)},
		{"mutants", "enough of the mutants on the changed lines were caught", byLanguage(language.mutants)},
		{"lint", "the project's linter accepts the changed lines", byLanguage(language.lint)},
	}
}

// A Result is what a check found. With nothing set, the check passed.
type Result struct {
	// Findings fail the check. Their Check field is filled in.
	Findings []event.Finding
	Notes    []event.Note
	// Failed fails the check for what it has already emitted, such as examples.
	Failed bool
	// Skipped says why the check does not apply.
	Skipped string
	// Detail says what was measured.
	Detail string
}

// Select returns the checks named in only, or all if there are none, less those in skip.
func Select(only, skip []string) ([]Check, error) {
	var names []string
	for _, c := range All() {
		names = append(names, c.Name)
	}
	named := func(list []string, name string) bool {
		return slices.ContainsFunc(list, func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), strings.TrimSpace(name)) })
	}
	for _, name := range slices.Concat(only, skip) {
		if !named(names, name) {
			return nil, event.Misusef(near.Hint(name, names), "there is no check named %q", name)
		}
	}
	checks := slices.DeleteFunc(All(), func(c Check) bool { return only != nil && !named(only, c.Name) || named(skip, c.Name) })
	if len(checks) == 0 {
		return nil, event.Misusef("name at least one of: "+strings.Join(names, ", "), "no check is left to run")
	}
	return checks, nil
}

// Run runs the checks side by side, and emits each one's findings and verdict when it ends.
func Run(ctx context.Context, s *Subject, checks []Check) error {
	defer s.Close()
	s.checks = checks
	group, running := errgroup.WithContext(ctx)
	for _, c := range checks {
		group.Go(func() error {
			return event.Safely(func() error {
				start := time.Now()
				result, err := c.Run(running, s)
				if err == nil {
					result, err = s.settle(running, c.Name, result)
				}
				if err == nil {
					s.report(c.Name, result, time.Since(start))
				}
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return s.writeCoverProfile(ctx)
}

// Settleable returns the findings that wait for `pawl approve edit`.
func Settleable(ctx context.Context, s *Subject) ([]event.Finding, error) {
	var findings []event.Finding
	emit := s.Emit
	defer func() { s.Emit = emit }()
	s.Emit = func(e event.Event) {
		switch e := e.(type) {
		case event.Progress:
			emit(e)
		case event.Finding:
			if len(e.Files) > 0 {
				findings = append(findings, e) // report holds the lock
			}
		}
	}
	err := Run(ctx, s, slices.DeleteFunc(All(), func(c Check) bool { return !slices.Contains([]string{"kept", "contracts", "policy"}, c.Name) }))
	return findings, err
}

func (s *Subject) report(name string, r Result, took time.Duration) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	verdict := event.Check{Name: name, State: event.CheckPassed, Detail: r.Detail, DurationMS: took.Milliseconds()}
	for _, note := range r.Notes {
		note.Check = name
		s.Emit(note)
	}
	for _, finding := range r.Findings {
		finding.Check = name
		s.Emit(finding)
	}
	if r.Failed || len(r.Findings) > 0 {
		verdict.State = event.CheckFailed
	} else if r.Skipped != "" {
		verdict.State, verdict.Reason = event.CheckSkipped, r.Skipped
	}
	s.Emit(verdict)
}
