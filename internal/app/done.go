package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/check"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/mutate"
	"github.com/pawlspec/pawl/internal/store"
)

// ApproveDone records that a person accepts a contract's green result, or that a design is implemented.
func ApproveDone(ctx context.Context, s *Session, o PhaseOptions) error {
	if err := s.NeedPerson(); err != nil {
		return err
	}
	finishing := func(c *contract.Contract) bool {
		return c.Phase == contract.Red || c.IsDesign() && c.Phase == contract.Specified
	}
	if o.Base == "" {
		if o.Base = s.baseOfWork(ctx, o.Contract, finishing); o.Base != "" {
			s.baseReason = "where the work began"
		}
	}
	m, err := s.begin(ctx, o, ledger.Done, finishing)
	if err != nil {
		return err
	}
	c := m.contract
	if !finishing(c) {
		return outOfTurn(m.board, c, s.Started.Command)
	}
	m.subject.Leeway = func(other *contract.Contract) check.Leeway {
		if other == c {
			return check.Approving
		}
		return check.Unfinished
	}
	checks := check.All()
	if c.IsDesign() {
		checks, _ = check.Select([]string{"designs"}, nil)
	}
	if err := check.Run(ctx, m.subject, checks); err != nil {
		return err
	}
	if s.Actionable() > 0 {
		return errRefused
	}
	was := c.Record
	m.record = contract.Record{Phase: contract.Done, Base: was.Base, Seen: was.Seen}
	if m.record.Frozen, err = m.board.Wired(c); err != nil {
		return err
	}
	m.say("%s  %s", c.Title, c.Path)
	if c.IsDesign() {
		m.say("%s\n\nAll that it names is there and passes. From now on `pawl check` requires that.", c.Outline())
		m.question = "Is this design implemented?"
		return s.record(ctx, m)
	}
	m.say("\nEvery check passes, with its %s.", contract.Count(len(c.Scenarios), "scenario"))
	if err := errors.Join(m.reviewWiring(), m.reviewHeld(ctx)); err != nil {
		return err
	}
	m.question = "Is this done?"
	return s.record(ctx, m)
}

// baseOfWork returns the base from when the contract was approved, if the present one is
// past that. On the default branch the base moves with each commit, and would leave out the work.
func (s *Session) baseOfWork(ctx context.Context, name string, prefer func(*contract.Contract) bool) string {
	b, err := s.Board(ctx)
	if err != nil || b.Change == nil {
		return "" // the approval will say what is wrong
	}
	c, err := s.find(b, name, prefer)
	if err != nil || c.Record.Base == "" || c.IsDesign() {
		return ""
	}
	if f, changed := b.Change.File(ledger.Path(c.Path)); changed {
		added, _ := ledger.Added(f.Path, f.Old, f.New)
		if slices.ContainsFunc(added, func(e ledger.Entry) bool { return e.Action == ledger.Spec }) {
			return ""
		}
	}
	return b.Change.Repo.Commit(ctx, c.Record.Base)
}

// reviewWiring shows the code at the wiring points, which no person has seen yet.
func (m *move) reviewWiring() error {
	var wired []string
	frozen := m.contract.Record.Frozen
	for _, file := range frozen.Files() {
		f, err := m.board.Cut(file)
		if err != nil {
			return err
		}
		data, _ := m.board.Read(file) // Cut has read it
		lines := strings.Split(store.Lines(data), "\n")
		for _, fill := range frozen.Fills(f) {
			text := event.At(file, fill.Line)
			first := lines[min(fill.Line, len(lines))-1]
			indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
			for _, line := range lines[min(fill.Line, len(lines))-1 : min(fill.End, len(lines))] {
				text += "\n" + strings.TrimPrefix(line, indent)
			}
			wired = append(wired, text)
		}
	}
	m.list("Wired since the freeze", wired)
	return nil
}

// reviewHeld says which of the scenarios and steps that held at red no mutant of the change makes fail.
func (m *move) reviewHeld(ctx context.Context) error {
	c := m.contract
	unseen := c.Unproven()
	total := len(unseen)
	if total == 0 {
		return nil
	}
	if m.subject.Project.Config.Language == "go" {
		err := watchMutants(ctx, m.subject, unseen, func(e event.Example) bool {
			unseen = slices.DeleteFunc(unseen, func(u contract.Unproven) bool { return u.FailsIn(e) })
			return len(unseen) == 0
		})
		if red, ok := errors.AsType[*mutate.Red](err); ok {
			m.say("\nNo mutant could be tried: %v", red)
		} else if err != nil {
			return err
		}
	}
	seen := fmt.Sprint(total-len(unseen), " have")
	if total-len(unseen) == 1 {
		seen = "1 has"
	}
	m.say("\nOf %s that held at red, %s been seen to fail under a mutant of the change.", contract.Count(total, "outcome"), seen)
	var names []string
	for _, u := range unseen {
		if name := fmt.Sprintf("%s  %s", u.Title, u.At()); u.Step == "" {
			names = append(names, name)
		} else {
			names = append(names, name+"\n"+u.Step)
		}
	}
	m.list("Never seen to fail, so these may check nothing", names)
	return nil
}

// watchMutants runs the examples of some scenarios under each mutant of the change, until see has seen enough.
func watchMutants(ctx context.Context, subject *check.Subject, unseen []contract.Unproven, see func(event.Example) bool) error {
	w, err := subject.Workspace(ctx)
	if err != nil {
		return err
	}
	suite, err := subject.Suite(ctx)
	if err != nil {
		return err
	}
	files, err := mutate.Find(ctx, w, mutate.Scope{Packages: w.Packages}.OnLines(w, subject.Touched()))
	if err != nil || len(files) == 0 {
		return err
	}
	jobs := []gotest.Job{}
	for _, p := range w.Packages {
		job := gotest.Job{Package: p}
		for _, u := range unseen {
			for _, e := range u.Runs(suite.Examples[p.Rel]) {
				if story := &job.Select.Story; !slices.Contains(job.Select.Only, e.Test) {
					job.Select.Only = append(job.Select.Only, e.Test)
					story.AllOutcomes, story.Unfinished = true, append(story.Unfinished, subject.Project.Abs(u.File))
				}
			}
		}
		if job.Select.Only != nil {
			jobs = append(jobs, job)
		}
	}
	return mutate.Watch(ctx, w, files, mutate.Options{Tests: jobs, Sink: subject.Emit}, func(_ *mutant.Mutant, e event.Example) bool { return see(e) })
}
