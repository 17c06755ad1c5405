package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/check"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/contract/red"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/store"
)

// PhaseOptions are the arguments of the commands by which a person moves a contract.
type PhaseOptions struct {
	Contract string
	Base     string
}

// A move is a person's approval, on its way to the ledger.
type move struct {
	subject  *check.Subject
	board    *contract.Board
	contract *contract.Contract
	action   ledger.Action
	record   contract.Record
	// holds are the scenarios that the person agrees may pass at red.
	holds    []contract.Scenario
	review   strings.Builder
	question string
}

var errRefused = errors.New("refused; nothing was written")

// begin finds the contract of an approval, and refuses if the ledger cannot be trusted.
func (s *Session) begin(ctx context.Context, o PhaseOptions, action ledger.Action, prefer func(*contract.Contract) bool) (*move, error) {
	if err := s.NeedPerson(); err != nil {
		return nil, err
	}
	subject, b, c, err := s.openContract(ctx, o.Base, o.Contract, prefer)
	if err != nil {
		return nil, err
	}
	unsound, err := subject.Unsound(ctx)
	if err == nil {
		err = s.refuseFor(unsound)
	}
	return &move{subject: subject, board: b, contract: c, action: action}, err
}

// refuseFor emits the findings, and returns an error if there are any.
func (s *Session) refuseFor(findings []event.Finding) error {
	for _, f := range findings {
		s.Emit(f)
	}
	if len(findings) > 0 {
		return errRefused
	}
	return nil
}

func (m *move) say(format string, args ...any) { fmt.Fprintf(&m.review, format+"\n", args...) }

// list adds a titled list to the review, unless it is empty.
func (m *move) list(title string, items []string) {
	if len(items) > 0 {
		m.say("\n%s:", title)
	}
	for _, item := range items {
		m.say("  - %s", strings.ReplaceAll(item, "\n", "\n    "))
	}
}

// record shows the review, asks, and writes the ledger and the tags together.
func (s *Session) record(ctx context.Context, m *move) error {
	b, c, r := m.board, m.contract, &m.record
	var reported []string
	for _, e := range c.Escalations {
		reported, r.Resolved = append(reported, e.Why), append(r.Resolved, e.ID)
	}
	m.list("Escalations, which this resolves", reported)
	edits, err := b.Seal(c, r, m.holds)
	if err != nil {
		return err
	}
	s.Emit(event.Text{Text: m.review.String()})
	// Edits that change nothing still make sure that the files are as they were shown.
	var changes, unchanged []store.Edit
	for _, e := range edits {
		if e.Action() == "unchanged" {
			unchanged = append(unchanged, e)
		} else {
			changes = append(changes, e)
		}
	}
	ask := s.Ask
	defer func() { s.Ask = ask }()
	var stale error
	s.Ask = func(question string) bool {
		if !ask(question) {
			return false
		}
		stale = s.project.Apply(ctx, unchanged)
		return stale == nil
	}
	if err := s.Approve(ctx, m.subject, "\n"+m.question, r.Entry(c.Path, m.action), changes...); err != nil {
		return cmp.Or(stale, err)
	}
	return s.sayNext(ctx, c.Path)
}

func (s *Session) sayNext(ctx context.Context, path string) error {
	b, err := s.Board(ctx)
	if err != nil || b.At(path) == nil {
		return err
	}
	status, err := b.Status(b.At(path))
	s.Emit(status)
	return err
}

// ApproveSpec records that a person agrees with a draft, and locks it.
func ApproveSpec(ctx context.Context, s *Session, o PhaseOptions) error {
	return s.approveText(ctx, o, ledger.Spec)
}

// ApproveDesign records that a person accepts a design, and locks it.
func ApproveDesign(ctx context.Context, s *Session, o PhaseOptions) error {
	return s.approveText(ctx, o, ledger.Design)
}

func (s *Session) approveText(ctx context.Context, o PhaseOptions, action ledger.Action) error {
	fits := func(c *contract.Contract) bool { return c.IsDesign() == (action == ledger.Design) }
	m, err := s.begin(ctx, o, action, func(c *contract.Contract) bool { return fits(c) && c.Phase == contract.Draft })
	if err != nil {
		return err
	}
	c := m.contract
	if !fits(c) || c.Phase != contract.Draft {
		return outOfTurn(m.board, c, s.Started.Command)
	}
	if err := s.refuseFor(c.Faults); err != nil {
		return err
	}
	m.say("%s  %s\n%s", c.Title, c.Path, c.Outline())
	m.record = contract.Record{Phase: contract.Specified, Base: m.subject.Change.Base.Commit}
	if m.question = "Is this the behaviour that you want?"; c.IsDesign() {
		m.question = "Accept these decisions?"
	}
	return s.record(ctx, m)
}

// ApproveRed records that a person agrees with a contract's red tests, and freezes them.
func ApproveRed(ctx context.Context, s *Session, o RedOptions) error {
	if err := s.NeedPerson(); err != nil {
		return err
	}
	t, err := s.try(ctx, o)
	if err != nil {
		return err
	}
	defer t.subject.Close()
	c := t.contract
	if c.Phase == contract.Draft {
		return outOfTurn(t.board, c, s.Started.Command)
	}
	if !t.onlyPasses() {
		s.reportTrial(t)
		return errRefused
	}
	m := &move{subject: t.subject, board: t.board, contract: c, action: ledger.Red, question: "Do these tests say what the contract says?"}
	if err := m.reviewRed(t); err != nil {
		return err
	}
	return s.record(ctx, m)
}

// reviewRed adds the trial to what earlier approvals of the contract's red have recorded.
func (m *move) reviewRed(t *trial) error {
	c, was, r := m.contract, m.contract.Record, &m.record
	*r = contract.Record{Phase: contract.Red, Base: was.Base, Frozen: t.frozen}
	r.Near = slices.Compact(slices.Sorted(slices.Values(slices.Concat(was.Near, t.near))))
	tried := func(key string) bool {
		return slices.ContainsFunc(t.results, func(result red.Result) bool { return result.Key == key })
	}
	if c.Phase == contract.Red {
		r.Red, r.Holds = slices.DeleteFunc(slices.Clone(was.Red), tried), slices.DeleteFunc(slices.Clone(was.Holds), tried)
		r.Held = slices.DeleteFunc(slices.Clone(was.Held), func(h contract.Held) bool { return tried(h.Scenario) })
		if err := m.board.KeepFrozen(c, r.Frozen); err != nil {
			return err
		}
	}
	m.say("%s  %s", c.Title, c.Path)
	if len(c.Later) > 0 {
		m.say("%s", c.Outline()) // no person has seen these scenarios yet
	}
	m.say("")
	var passing []string
	for _, result := range t.results {
		m.say("%s", result.Event().Text())
		if r.Red = append(r.Red, result.Key); result.State != event.IsRed {
			r.Holds = append(r.Holds, result.Key)
		}
		for _, step := range result.Held {
			r.Held = append(r.Held, contract.Held{Scenario: result.Key, Step: step})
		}
		if result.State != event.IsRed {
			m.holds = append(m.holds, result.Scenario)
		}
		if result.State == event.Passes {
			passing = append(passing, result.Title)
		}
	}
	m.list("These pass already. Approving marks them "+contract.Holds+": rightly true before the work", passing)
	if n := len(passing); n > 0 {
		m.question = fmt.Sprintf("Do these tests say what the contract says, and may %s pass already?", contract.Count(n, "scenario"))
	}
	var points []string
	for _, file := range r.Frozen.Files() {
		f, err := m.board.Cut(file)
		if err != nil {
			return err
		}
		points = append(points, r.Frozen.Unwired(f)...)
	}
	files := r.Frozen.Files()
	if len(files) > maxListed {
		files = append(files[:maxListed], fmt.Sprintf("and %d more", len(files)-maxListed))
	}
	m.list("To be frozen", files)
	m.list("Wiring points, where the code may still change", points)
	var err error
	if r.Seen, err = m.board.Edited(r.Frozen); len(r.Seen) > 0 {
		m.say("\nTests that were there before, and are edited:")
	}
	for _, file := range slices.Sorted(maps.Keys(r.Seen)) {
		f, _ := m.subject.Change.File(file)
		m.say("%s", f.Patch())
	}
	return err
}

// maxListed is how many files a review names.
const maxListed = 12

// ReopenOptions are the arguments of `pawl reopen`.
type ReopenOptions struct {
	PhaseOptions
	// Tests sends a red contract back only as far as specified.
	Tests bool
}

// Reopen records that a person has sent a contract back.
func Reopen(ctx context.Context, s *Session, o ReopenOptions) error {
	m, err := s.begin(ctx, o.PhaseOptions, ledger.Reopen, inFlight)
	if err != nil {
		return err
	}
	c := m.contract
	if c.Phase == contract.Draft || o.Tests && c.Phase != contract.Red {
		return outOfTurn(m.board, c, "reopen")
	}
	if c.Phase == contract.Done && len(c.Scenarios) == 0 { // it was there before the workflow, so all of it goes back
		c.Scenarios, c.Others = c.Others, nil
	}
	m.say("%s  %s\n", c.Title, c.Path)
	if m.record.Phase, m.question = contract.Draft, "Reopen it?"; o.Tests {
		audit, err := m.board.Audit(c)
		if err := cmp.Or(err, s.refuseFor(slices.DeleteFunc(audit, func(f event.Finding) bool { return f.Rule != "locked" }))); err != nil {
			return err
		}
		m.record = contract.Record{Phase: contract.Specified, Base: c.Record.Base}
		m.say("Its tests will be unfrozen, and will need `pawl approve red` again. The contract stays locked.")
	} else {
		m.say("It is %s. It will be a draft, with nothing locked or frozen, and will need each approval again.", c.Phase)
	}
	return s.record(ctx, m)
}

// ApproveEscalation records that a person has dealt with a contract's escalations. answer may be empty.
func ApproveEscalation(ctx context.Context, s *Session, name, answer string) error {
	if err := s.NeedPerson(); err != nil {
		return err
	}
	subject, err := s.subject(ctx, CheckOptions{})
	if err != nil {
		return err
	}
	b, err := subject.Board(ctx)
	if err != nil {
		return err
	}
	open := slices.DeleteFunc(slices.Clone(b.Loose), func(e contract.Escalation) bool { return e.Contract != cmp.Or(name, contract.General) })
	if len(open) == 0 && name != contract.General {
		c, err := s.find(b, name, func(c *contract.Contract) bool { return len(c.Escalations) > 0 })
		if err != nil {
			return err
		}
		open = c.Escalations
	}
	if len(open) == 0 {
		s.Emit(event.Note{Message: "no escalation waits"})
		return nil
	}
	entry, review := ledger.Entry{Contract: open[0].Contract, Action: contract.Resolve, Lists: map[string][]string{}}, ""
	for _, e := range open {
		entry.Lists["resolved"], review = append(entry.Lists["resolved"], e.ID), review+e.At+"\n  "+strings.ReplaceAll(e.Why, "\n", "\n  ")+"\n"
	}
	var also []store.Edit
	if file, _, _ := event.SplitAt(open[0].At); strings.TrimSpace(answer) != "" {
		edit, err := s.project.Edit(file, nil)
		if err != nil {
			return err
		}
		edit.New = contract.WithAnswer(edit.Old, entry.Contract, answer, time.Now())
		also = append(also, edit)
	}
	s.Emit(event.Text{Text: review})
	if err := s.Approve(ctx, subject, "\nIs this dealt with?", entry, also...); err != nil {
		return err
	}
	return s.sayNext(ctx, entry.Contract)
}
