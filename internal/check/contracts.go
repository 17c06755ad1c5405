package check

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/ledger"
)

// Leeway is how unfinished a contract may be. Its locks must hold whatever it is.
type Leeway int

// The amounts of leeway.
const (
	// Finished asks that it be done, or wait only for its last approval.
	Finished Leeway = iota
	// Approving is Finished for the contract that a person is about to approve as done.
	Approving
	// InPart asks that the scenarios whose red is approved pass.
	InPart
	// Unfinished asks that a draft be well formed, and lets the contract's examples fail.
	Unfinished
)

func (s *Subject) leeway(c *contract.Contract) Leeway {
	if s.Leeway == nil {
		return Finished
	}
	return s.Leeway(c)
}

// Board returns the project's contracts.
func (s *Subject) Board(ctx context.Context) (*contract.Board, error) {
	return s.board.get(func() (*contract.Board, error) { return contract.Load(ctx, s.Project, s.Change) })
}

// usesWorkflow spares a project that has no contracts the search for them.
func (s *Subject) usesWorkflow() bool {
	_, err := os.Stat(s.Project.Abs(ledger.Dir))
	return s.Project.Config.Workflow.Approvals || err == nil || s.Trial != nil
}

// due returns the scenarios of a contract that must pass, and those that need not.
func (s *Subject) due(b *contract.Board, c *contract.Contract) (due, excused []contract.Scenario) {
	switch leeway := s.leeway(c); {
	case slices.Contains(s.Trial, c):
		return c.Scenarios, nil
	case c.Phase == contract.Done:
		return nil, nil
	case leeway == Unfinished:
		return nil, c.Scenarios
	case !c.Phase.InFlight() || !b.InChange(c) && leeway != Approving:
		return nil, nil
	case leeway == InPart:
		waiting := c.Waiting()
		return slices.DeleteFunc(slices.Clone(c.Scenarios), func(sc contract.Scenario) bool {
			return slices.ContainsFunc(waiting, func(w contract.Scenario) bool { return w.Key == sc.Key })
		}), waiting
	}
	return c.Scenarios, nil
}

// Scenarios returns the unfinished scenarios that the suite must run, and a function that
// sets a result aside, and says so, if it belongs to one that need not pass.
func (s *Subject) Scenarios(ctx context.Context) (due []contract.Scenario, excuse func(*Suite, event.Example) bool, err error) {
	var excused []contract.Scenario
	if s.usesWorkflow() {
		b, err := s.Board(ctx)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range b.Contracts {
			mustPass, mayFail := s.due(b, c)
			due, excused = append(due, mustPass...), append(excused, mayFail...)
		}
	}
	return due, func(suite *Suite, e event.Example) bool {
		runs := func(sc contract.Scenario) bool { return sc.RunBy(e) }
		if !e.State.Actionable() || !slices.ContainsFunc(excused, runs) || slices.ContainsFunc(due, runs) {
			return false
		}
		if suite.Excused = append(suite.Excused, e); s.Selected("tests") {
			s.Emit(event.Excused{Example: e, Reason: "and its contract is not finished"})
		}
		return true
	}, nil
}

// jobs returns all the tests, with the unfinished scenarios that are due.
func (s *Subject) jobs(ctx context.Context, w *gotest.Workspace) ([]gotest.Job, error) {
	due, _, err := s.Scenarios(ctx)
	var places []string
	for _, sc := range due {
		places = append(places, event.At(s.Project.Abs(sc.File), sc.Line))
	}
	jobs := gotest.Jobs(w.Packages)
	for i, job := range jobs {
		if _, tellsStories := job.Package.ScenarioHosts(false); tellsStories && places != nil {
			jobs[i].Select.Story = gotest.StoryOptions{Unfinished: places, AllOutcomes: s.Trial != nil}
		}
	}
	return jobs, err
}

// PassingJobs returns the tests that the suite ran, less the examples that it excused.
func (s *Subject) PassingJobs(ctx context.Context) ([]gotest.Job, error) {
	suite, err := s.Suite(ctx)
	if err != nil {
		return nil, err
	}
	w, err := s.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	jobs, err := s.jobs(ctx, w)
	for i, job := range jobs {
		for _, e := range suite.Excused {
			if e.Dir == job.Package.Rel {
				jobs[i].Select.Skip = append(jobs[i].Select.Skip, e.Test)
			}
		}
	}
	return jobs, err
}

// All returns every result, in the order of their folders.
func (suite *Suite) All() []event.Example {
	var all []event.Example
	for _, dir := range slices.Sorted(maps.Keys(suite.Examples)) {
		all = append(all, suite.Examples[dir]...)
	}
	return all
}

// Green reports whether the suite has run, and no scenario of the contract whose red is approved has failed.
func (s *Subject) Green(ctx context.Context, c *contract.Contract) bool {
	suite, err := s.Suite(ctx)
	return err == nil && len(suite.Unbuilt) == 0 && !slices.ContainsFunc(c.Scenarios, func(sc contract.Scenario) bool {
		return slices.Contains(c.Record.Red, sc.Key) && slices.ContainsFunc(sc.Runs(suite.All()), func(e event.Example) bool { return e.State.Actionable() })
	})
}

// covered says which approval of a contract, if any, stands for a person's consent to a file.
func (s *Subject) covered(ctx context.Context, file string) (by string, ok bool) {
	if !s.usesWorkflow() {
		return "", false
	}
	b, err := s.Board(ctx)
	approvals, approvalsErr := s.Approvals(ctx)
	if err != nil || approvalsErr != nil || len(approvals.Damage) > 0 {
		return "", false // the contracts check says why
	}
	if c := b.Covers(file); c != nil {
		return "the contract " + c.Name, true
	}
	for _, c := range b.Contracts {
		if c.Phase != contract.Done && s.leeway(c) == Unfinished && slices.Contains(slices.Concat(c.Files, c.Later), file) {
			return "no one yet, as " + c.Name + " is a draft", true
		}
	}
	return "", false
}

// Unsound returns a finding for each ledger file that cannot be trusted, and each escalation that was erased.
func (s *Subject) Unsound(ctx context.Context) ([]event.Finding, error) {
	b, err := s.Board(ctx)
	if err != nil {
		return nil, err
	}
	approvals, err := s.Approvals(ctx)
	found := b.Erased()
	for _, d := range approvals.Damage {
		if !slices.ContainsFunc(found, func(f event.Finding) bool { return f.At == d.At }) {
			found = append(found, event.Finding{Check: "contracts", Rule: "ledger", At: d.At, Message: "the ledger is damaged: " + d.Cause, Remedy: ledger.Remedy})
		}
	}
	if err != nil || len(found) > 0 {
		return found, err
	}
	return b.Unwritten(ctx)
}

func contracts(ctx context.Context, s *Subject) (r Result, err error) {
	if !s.usesWorkflow() {
		return Result{Skipped: "approvals are off; `pawl init` turns them on"}, nil
	}
	b, err := s.Board(ctx)
	if err != nil {
		return r, err
	}
	if r.Findings, err = s.Unsound(ctx); err != nil {
		return r, err
	}
	var judged []string
	for _, c := range b.Contracts {
		if c.IsDesign() || !b.Enforced(c) {
			continue
		}
		audit, err := b.Audit(c)
		if err != nil {
			return r, err
		}
		r.Findings = append(r.Findings, slices.DeleteFunc(audit, func(f event.Finding) bool { return f.Rule == "tag" && s.leeway(c) == Approving })...)
		if !b.InChange(c) && s.leeway(c) != Approving {
			if c.Phase.InFlight() && s.leeway(c) == Finished {
				r.Notes = append(r.Notes, event.Note{At: c.Path, Message: c.Name + " is " + string(c.Phase) + " and not part of this change, so it was not judged"})
			}
			continue
		}
		for _, e := range c.Escalations {
			r.Notes = append(r.Notes, event.Note{At: e.At, Message: "an escalation waits for a person: " + e.Why})
		}
		if judged = append(judged, c.Name+" is "+string(c.Phase)); !c.Unapproved {
			if err := s.finish(ctx, b, c, &r); err != nil {
				return r, err
			}
		}
	}
	if len(judged) == 0 && len(r.Findings) == 0 {
		r.Skipped = "the change touches no contract"
	}
	r.Detail = strings.Join(judged, ", ")
	return r, nil
}

// finish adds to a result what stands between a contract and done.
func (s *Subject) finish(ctx context.Context, b *contract.Board, c *contract.Contract, r *Result) error {
	leeway, before := s.leeway(c), len(r.Findings)
	unfinished := func(why, remedy string) {
		r.Findings = append(r.Findings, event.Finding{Rule: "unfinished", At: c.Path, Message: c.Name + " is not finished: " + why, Remedy: remedy})
	}
	for _, f := range c.Faults {
		// A spec's features are written a few at a time, and a template is a fair start.
		if leeway != Unfinished || c.Phase == contract.Draft && f.Rule != "placeholder" || f.Rule == "syntax" {
			r.Findings = append(r.Findings, f)
		}
	}
	switch waiting := c.Waiting(); {
	case c.Phase == contract.Done:
		if b.FinishedHere(c) && s.Selected("tests") {
			if _, err := s.ran(ctx, b, c, c.Scenarios, r); err != nil {
				return err
			}
		}
		if b.FinishedHere(c) {
			found, err := s.sinceDone(ctx, b, c)
			r.Findings = append(r.Findings, found...)
			return err
		}
		return nil
	case leeway == Unfinished:
		return nil
	case c.Phase == contract.Draft:
		unfinished("it is a draft", "stop, and ask a person to run: "+c.Command("approve spec"))
		return nil
	case c.Phase == contract.Specified:
		unfinished("its tests are not approved", "write its steps and tests until `"+c.Command("red")+"` holds, then ask a person to run: "+c.Command("approve red"))
		return nil
	case len(waiting) > 0 && leeway != InPart:
		unfinished(fmt.Sprintf("no person has approved the red of %s, such as %q", event.Count(len(waiting), "scenario"), waiting[0].Title),
			"write their steps until `"+c.Command("red")+"` holds, then ask a person to run: "+c.Command("approve red"))
	}
	due, excused := s.due(b, c)
	failing, err := s.ran(ctx, b, c, due, r)
	if err != nil {
		return err
	}
	if failing > 0 {
		unfinished(fmt.Sprintf("%d of its %s not passing", failing, event.Count(len(due), "scenario")), "change the source until they pass; if that cannot be done, run: "+c.Command("escalate")+` "why"`)
	}
	if len(excused) > 0 {
		return nil
	}
	unwired, err := b.Unwired(c)
	switch r.Findings = append(r.Findings, unwired...); {
	case len(r.Findings) > before || leeway == Approving:
	case change.InCI():
		unfinished("it is green, and no person has approved it", "ask a person to run `"+c.Command("approve done")+"`, and commit what that writes")
	default:
		r.Notes = append(r.Notes, event.Note{At: c.Path, Message: c.Name + " is green; once every check passes, a person finishes it with: " + c.Command("approve done")})
	}
	return err
}

// ran reports the scenarios that did not run as they were frozen, and counts those that ran and did not pass.
func (s *Subject) ran(ctx context.Context, b *contract.Board, c *contract.Contract, scenarios []contract.Scenario, r *Result) (failing int, err error) {
	suite, err := s.Suite(ctx)
	if err != nil {
		return 0, err
	}
	all, reported := suite.All(), map[string]bool{}
	for _, sc := range scenarios {
		runs := sc.Runs(all)
		switch {
		case len(runs) == 0 && len(suite.Unbuilt) > 0, slices.ContainsFunc(runs, func(e event.Example) bool { return e.State.Actionable() }):
			failing++
		case len(runs) == 0 || slices.ContainsFunc(runs, func(e event.Example) bool { return e.State == event.Skipped }):
			r.Findings = append(r.Findings, event.Finding{
				Rule: "not-run", At: sc.At(), Message: fmt.Sprintf("%q of %s did not run, or was skipped", sc.Title, c.Name),
				Remedy: "make its test run again; if that cannot be done, run: " + c.Command("escalate") + ` "why"`,
			})
		}
		for _, e := range runs {
			strays, err := b.Strays(c, sc, e)
			if err != nil {
				return 0, err
			}
			for _, f := range strays {
				if !reported[f.At] {
					reported[f.At], r.Findings = true, append(r.Findings, f)
				}
			}
		}
	}
	return failing, nil
}
