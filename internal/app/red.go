package app

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/check"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/contract/red"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/story/feature"
)

// RedOptions are the arguments of `pawl red`.
type RedOptions struct {
	// Contract may end in ":LINE", which chooses the scenario there.
	Contract string
	// Scenarios choose some by title, by tag or by "file:line". None means all that are not yet approved.
	Scenarios []string
	Base      string
	// AcceptOffers takes every offer without asking.
	AcceptOffers bool
}

// A trial is one judgement of a contract's red.
type trial struct {
	subject  *check.Subject
	board    *contract.Board
	contract *contract.Contract
	suite    *check.Suite
	results  []red.Result
	// others are the examples outside any unfinished contract that are not green.
	others   []event.Example
	findings []event.Finding
	frozen   freeze.Set
	near     []string
	// flags choose the same scenarios for `pawl approve red`.
	flags string
}

// Red says whether a contract's scenarios fail for the right reason, while the rest of the suite is green.
func Red(ctx context.Context, s *Session, o RedOptions) error {
	t, err := s.try(ctx, o)
	if err != nil {
		return err
	}
	defer t.subject.Close()
	if err := s.lintBeforeFreeze(ctx, t); err != nil {
		return err
	}
	if s.reportTrial(t); s.Actionable() == 0 && t.contract.Phase != contract.Draft {
		s.Emit(event.Text{Text: "The red holds. Next, a person runs: " + t.contract.Command("approve red") + t.flags})
	}
	if err := t.remember(); err != nil {
		return err
	}
	return s.offerStubs(ctx, t, o)
}

// lintBeforeFreeze notes what the linter will ask of the tests, while they can still be edited.
// It does not refuse, since a stub can be the cause.
func (s *Session) lintBeforeFreeze(ctx context.Context, t *trial) error {
	if !t.onlyPasses() {
		return nil
	}
	r, err := t.subject.Lint(ctx)
	for _, f := range r.Findings {
		if file, _, _ := event.SplitAt(f.At); slices.Contains(t.frozen.Files(), file) {
			s.Emit(event.Note{Check: "red", At: f.At, Message: "mend this before it is frozen, or `lint` will fail: " + f.Message})
		}
	}
	return err
}

// openContract returns a subject, its board, and the contract that someone has named.
func (s *Session) openContract(ctx context.Context, base, name string, prefer func(*contract.Contract) bool) (*check.Subject, *contract.Board, *contract.Contract, error) {
	subject, err := s.subject(ctx, CheckOptions{Base: base})
	if err != nil {
		return nil, nil, nil, err
	}
	b, err := subject.Board(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	c, err := s.find(b, name, prefer)
	return subject, b, c, err
}

func inFlight(c *contract.Contract) bool { return c.Phase.InFlight() && !c.IsDesign() }

// outOfTurn is the error of a command that does not fit a contract's phase.
func outOfTurn(b *contract.Board, c *contract.Contract, verb string) error {
	status, _ := b.Status(c) // the phase is reason enough
	remedy := "the next command is: " + status.Next
	if status.Turn == event.Person {
		remedy = "next, a person runs: " + status.Next
	} else if status.Next == "" {
		remedy = "to change it, tag its new and edited scenarios @draft @wip, or ask a person to run: " + c.Command("reopen")
	}
	what := string(c.Phase)
	if c.IsDesign() {
		what = "a design, in phase " + what
	} else if c.Phase == contract.Draft {
		what = "a draft"
	}
	return &refusal{event.Finding{Check: "contracts", Rule: "phase", At: c.Path, Message: "`pawl " + verb + "` does not apply: " + c.Name + " is " + what, Remedy: remedy}}
}

// A refusal is an error that is reported as a finding.
type refusal struct{ event.Finding }

func (r *refusal) Error() string { return r.Message + "; " + r.Remedy }

func (s *Session) try(ctx context.Context, o RedOptions) (*trial, error) {
	name, line, _ := event.SplitAt(o.Contract)
	subject, b, c, err := s.openContract(ctx, o.Base, name, inFlight)
	if err != nil {
		return nil, err
	}
	if !inFlight(c) && (c.Phase != contract.Draft || b.Enforced(c)) {
		return nil, outOfTurn(b, c, s.Started.Command)
	}
	if line > 0 {
		o.Scenarios = append(o.Scenarios, o.Contract)
	}
	chosen, err := s.choose(c, o.Scenarios)
	if err != nil {
		return nil, err
	}
	subject.Trial, subject.Leeway = []*contract.Contract{c}, func(*contract.Contract) check.Leeway { return check.Unfinished }
	t, err := judgeRed(ctx, subject, b, c, chosen)
	for i := 0; i < len(o.Scenarios) && err == nil; i++ {
		t.flags += " --scenario " + event.Quote(o.Scenarios[i])
	}
	return t, err
}

// choose returns the scenarios that were asked for, or else those that wait, or else all.
func (s *Session) choose(c *contract.Contract, asked []string) ([]contract.Scenario, error) {
	if waiting := c.Waiting(); len(asked) == 0 && len(waiting) > 0 {
		return waiting, nil
	} else if len(asked) == 0 {
		return c.Scenarios, nil
	}
	chosen := map[string]bool{}
	for _, typed := range asked {
		file, line, _ := event.SplitAt(typed)
		abs, _, _ := s.project.Find(file)
		var titles []string
		hit := false
		for _, sc := range c.Scenarios {
			title, _, _ := strings.Cut(sc.Title, ": ")
			there := line > 0 && (sc.File == s.project.Rel(abs) || file == c.Name) && sc.Spans(line)
			if titles = append(titles, sc.Title); there || strings.EqualFold(sc.Title, typed) || sc.Line != sc.Heading && strings.EqualFold(title, typed) ||
				slices.Contains(sc.Tags, typed) || sc.ClaimedBy("[scenario: "+typed+"]") {
				chosen[sc.Key], hit = true, true
			}
		}
		if !hit {
			return nil, event.Misusef(near.Hint(typed, titles), "%s has no scenario %q", c.Name, typed)
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Scenarios), func(sc contract.Scenario) bool { return !chosen[sc.Key] }), nil
}

// judgeRed runs the subject's suite, whose Trial must hold the contract.
func judgeRed(ctx context.Context, subject *check.Subject, b *contract.Board, c *contract.Contract, chosen []contract.Scenario) (*trial, error) {
	t := &trial{subject: subject, board: b, contract: c}
	var err error
	if t.findings, err = subject.Unsound(ctx); err != nil {
		return nil, err
	}
	for _, other := range b.Contracts {
		if !inFlight(other) {
			continue
		}
		audit, err := b.Audit(other)
		if err != nil {
			return nil, err
		}
		t.findings = append(t.findings, slices.DeleteFunc(audit, func(f event.Finding) bool { return f.Rule == "tag" })...)
	}
	// An OpenSpec change may only remove, rename or reword, and then has nothing that could be red.
	if t.findings = append(t.findings, c.Faults...); len(chosen) == 0 && len(t.findings) == 0 && c.Kind.Name != contract.ChangeKind {
		t.findings = append(t.findings, event.Finding{Check: "red", Rule: "empty", At: c.Path, Message: c.Name + " has no scenario", Remedy: "ask a person to run: " + c.Command("reopen")})
	}
	if t.suite, err = subject.Suite(ctx); err != nil {
		return nil, err
	}
	all := t.suite.All()
	for _, e := range all {
		if (e.State == event.Failing || e.State == event.Error) && !slices.ContainsFunc(subject.Trial, func(c *contract.Contract) bool { return c.Owns(e) }) {
			t.others = append(t.others, e)
		}
	}
	t.results = red.Judge(c, chosen, all, b)
	var examples []event.Example
	for _, r := range t.results {
		examples = append(examples, r.Examples...)
	}
	files, err := subject.Change.Repo.Files(ctx)
	if err != nil {
		return nil, err
	}
	helpers, err := t.helperFiles(ctx, examples)
	if err != nil {
		return nil, err
	}
	frozen, faults, err := b.Freeze(c, examples, helpers, files)
	t.frozen, t.findings = frozen, append(t.findings, faults...)
	return t, err
}

// helperFiles returns the Go files of the project's packages that exist to serve the examples'
// tests. It notes the folders of all that those tests import.
func (t *trial) helperFiles(ctx context.Context, examples []event.Example) ([]string, error) {
	subject, p := t.subject, t.subject.Project
	if p.Config.Language != "go" {
		return nil, nil
	}
	w, err := subject.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	deps, seen := map[string]*gotest.Package{}, map[string]bool{}
	for _, e := range examples {
		if host := w.PackageIn(e.Dir); host != nil && !seen[e.Dir] {
			seen[e.Dir] = true
			maps.Copy(deps, host.TestDeps())
		}
	}
	var files []string
	for _, dep := range deps {
		if w.PackageIn(dep.Rel) == nil || strings.Contains("/"+dep.Rel+"/", "/internal/pawl/") {
			continue
		}
		t.near = append(t.near, dep.Rel)
		// Its name or its imports must say so: a stub, too, is imported by nothing but tests.
		name := path.Base(dep.Rel)
		helps := strings.HasPrefix(name, "test") || strings.HasSuffix(name, "test") && name != "latest" && name != "contest" || slices.ContainsFunc(dep.Imports, isTestLibrary)
		imported := slices.ContainsFunc(w.Packages, func(other *gotest.Package) bool {
			return slices.Contains(other.Imports, dep.ImportPath) && !slices.ContainsFunc(other.Imports, isTestLibrary)
		})
		for _, file := range dep.SourceFiles() {
			if rel := p.Rel(file); helps && !imported && !seen[dep.Rel] || p.Config.Paths.AcceptanceTests.Match(rel) && !p.Config.Paths.Src.Match(rel) {
				files = append(files, rel)
			}
		}
	}
	return files, nil
}

func isTestLibrary(importPath string) bool {
	return importPath == "testing" || importPath == "net/http/httptest" || slices.ContainsFunc([]string{"/cucumber/godog", "/stretchr/testify/", "/onsi/gomega", "/pawl/spec", "/pawl/story"},
		func(part string) bool { return strings.Contains(importPath, part) })
}

// faults returns all that keeps the red from holding, each cause once.
func (t *trial) faults() []event.Finding {
	faults, seen := slices.Clone(t.findings), map[string]bool{}
	for _, r := range t.results {
		key := r.Fault.Rule + r.Fault.At
		if r.Fault.Rule != "" && !seen[key] {
			faults, seen[key] = append(faults, r.Fault), true
		}
	}
	if slices.ContainsFunc(t.others, func(e event.Example) bool { return e.Cause != event.Build }) {
		faults = append(faults, event.Finding{Check: "red", Rule: "rest-of-suite", Message: "the rest of the suite is not green",
			Remedy: "mend those examples; one that pins the old behaviour is changed by lane impl, with a person's `pawl approve edit`"})
	}
	return faults
}

// onlyPasses reports whether nothing is wrong but scenarios that pass, which a person may allow.
func (t *trial) onlyPasses() bool {
	return len(t.others) == 0 && !slices.ContainsFunc(t.faults(), func(f event.Finding) bool { return f.Rule != "passes" })
}

func (t *trial) anyRed() bool {
	return slices.ContainsFunc(t.results, func(r red.Result) bool { return r.State == event.IsRed })
}

// begun reports whether any scenario has all its steps defined, or a test that claims it.
func (t *trial) begun() bool { return slices.ContainsFunc(t.results, attempted) }

func attempted(r red.Result) bool { return r.Fault.Rule != "undefined" && r.Fault.Rule != "no-example" }

// narrow leaves out the scenarios on which no work has begun, for teams that go a task at a time.
func (t *trial) narrow() {
	if t.begun() && !slices.ContainsFunc(t.results, func(r red.Result) bool { return r.Fault.Rule == "undefined" && t.contract.Phase == contract.Specified }) {
		all := len(t.results)
		t.results = slices.DeleteFunc(t.results, func(r red.Result) bool { return !attempted(r) })
		for i := 0; i < len(t.results) && len(t.results) < all; i++ {
			t.flags += " --scenario " + event.Quote(t.results[i].At())
		}
	}
}

func (s *Session) reportTrial(t *trial) {
	for _, e := range t.others {
		s.Emit(e)
	}
	for _, r := range t.results {
		if r.Fault.Rule != "build" {
			s.Emit(r.Event())
		}
	}
	for _, note := range t.suite.Notes {
		note.Check = "red"
		s.Emit(note)
	}
	verdict, counts := event.Check{Name: "red", State: event.CheckPassed}, map[event.RedState]int{}
	for _, f := range t.faults() {
		f.Check, verdict.State = "red", event.CheckFailed
		s.Emit(f)
	}
	if len(t.others) > 0 {
		verdict.State = event.CheckFailed
	}
	for _, r := range t.results {
		counts[r.State]++
	}
	verdict.Detail = fmt.Sprintf("%d of %s red", counts[event.IsRed], contract.Count(len(t.results), "scenario"))
	if n := counts[event.Holds]; n > 0 {
		verdict.Detail += fmt.Sprintf(", %d %s", n, contract.Holds)
	}
	s.Emit(verdict)
}

func (t *trial) remember() error {
	a := contract.Attempt{Goal: contract.Red, Ready: t.onlyPasses(), Flags: t.flags}
	for _, f := range t.faults() {
		if f.Check == "red" && len(a.Blockers) < 5 {
			a.Blockers = append(a.Blockers, f.Message)
		}
	}
	return t.board.Remember(t.contract, a, t.frozen.Files()...)
}

// offerStubs offers what `pawl run` would: stubs for what does not compile, and steps for what is undefined.
func (s *Session) offerStubs(ctx context.Context, t *trial, o RedOptions) error {
	if t.subject.Project.Config.Language != "go" {
		return nil
	}
	w, err := t.subject.Workspace(ctx)
	if err != nil {
		return err
	}
	ran := &Ran{Options: RunOptions{AcceptOffers: o.AcceptOffers}, Workspace: w, Failures: t.suite.Failures}
	for _, r := range t.results {
		if r.State == event.NotRed {
			ran.Unpassed = append(ran.Unpassed, r.Examples...)
		}
	}
	// A feature of which nothing ran has no suite, unless plain tests are to claim its scenarios.
	for _, file := range slices.Concat(t.contract.Files, t.contract.Later) {
		data, _ := t.board.Read(file) // the contract has been read
		f, err := feature.Parse(file, data)
		if err == nil && len(t.suite.Failures) == 0 && t.contract.Phase != contract.Red && !slices.ContainsFunc(t.results, func(r red.Result) bool { return r.File == file && len(r.Examples) > 0 }) {
			ran.Unrun = append(ran.Unrun, f)
		}
	}
	for _, follow := range afterRun() {
		if err := follow(ctx, s, ran); err != nil {
			return err
		}
	}
	return nil
}
