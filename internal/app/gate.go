package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/check"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
)

// GateOptions say what the gate guards.
type GateOptions struct {
	// Stop judges the end of an agent's turn, which must reach the goal of its phase or have
	// escalated. Otherwise it judges a commit, which may be of unfinished work.
	Stop bool
	// Lane, if known, is who is stopping. Only the contracts in that lane's phase must reach their goal.
	Lane contract.Lane
	Base string
	// Earlier holds the ids of the escalations that were open before this turn. They do not excuse its stop.
	Earlier []string
	// Unstaged leaves git's index out of it, for a commit that has yet to be staged.
	Unstaged bool
}

// Gate runs the checks that fit the phases of the contracts in the change. It passes
// if it emits nothing that calls for action.
//
//	                     commit                          stop
//	only documents       they are well formed            the same
//	no contract, draft   every check                     the same
//	specified            it builds, the locks hold,      that, and `red` holds
//	red                  and only its examples fail      every check
func Gate(ctx context.Context, s *Session, o GateOptions) error {
	subject, err := s.subject(ctx, CheckOptions{Base: o.Base})
	if err != nil {
		return err
	}
	b, err := subject.Board(ctx)
	if err != nil {
		return err
	}
	var specified, red []*contract.Contract
	for _, c := range b.Contracts {
		switch {
		case !inFlight(c) || !b.InChange(c) && o.Lane != c.Phase.Lane():
		case c.Phase == contract.Red:
			red = append(red, c)
		default:
			specified = append(specified, c)
		}
	}
	if e := escalated(b, o.Earlier); o.Stop && e != nil {
		s.Emit(event.Note{At: e.At, Message: "an escalation waits for a person: " + e.Why})
		return nil
	}
	if !o.Stop && !o.Unstaged {
		if err := s.requireStaged(ctx, b); err != nil {
			return err
		}
	}
	g := gate{Session: s, judged: subject, leeway: map[string]check.Leeway{}}
	code := slices.ContainsFunc(b.Change.Files, func(f change.File) bool {
		role := b.RoleOf(f.Path)
		c := b.At(f.Path)
		return role == contract.Source || role == contract.Test || role == contract.Document && (f.Deleted() || c != nil && c.Phase == contract.Done)
	})
	switch {
	case !code && (!o.Stop || len(red) == 0 && o.Lane != contract.TestLane || len(specified)+len(red) == 0):
		return g.run(ctx, "policy", "contracts", "specs", "designs")
	case len(specified)+len(red) == 0:
		return g.run(ctx)
	case o.Stop && len(red) > 0 && o.Lane != contract.SpecLane && o.Lane != contract.TestLane:
		return g.green(ctx, o, red, specified)
	case o.Stop && o.Lane != contract.SpecLane && o.Lane != contract.ImplLane:
		if waiting := slices.DeleteFunc(slices.Concat(specified, red), func(c *contract.Contract) bool { return len(c.Waiting()) == 0 && c.Phase == contract.Red }); len(waiting) > 0 {
			return g.red(ctx, b, waiting)
		}
	}
	return g.run(ctx, "policy", "layers", "build", "specs", "tests", "contracts", "designs")
}

// escalated returns an open escalation that the change has made, or that is about a contract in it.
func escalated(b *contract.Board, earlier []string) *contract.Escalation {
	open := b.Loose
	for _, c := range b.Contracts {
		open = append(open, c.Escalations...)
	}
	for _, e := range open {
		if slices.Contains(earlier, e.ID) {
			continue
		}
		file, _, _ := event.SplitAt(e.At)
		if _, changed := b.Change.File(file); changed || b.At(e.Contract) != nil && inFlight(b.At(e.Contract)) && b.InChange(b.At(e.Contract)) {
			return &e
		}
	}
	return nil
}

type gate struct {
	*Session
	judged *check.Subject
	// leeway is by path. A contract that is not in it may be unfinished.
	leeway map[string]check.Leeway
}

// run runs those of the named checks that there are, or all of them.
func (g gate) run(ctx context.Context, names ...string) error {
	g.judged.Leeway = func(c *contract.Contract) check.Leeway {
		if leeway, ok := g.leeway[c.Path]; ok {
			return leeway
		}
		return check.Unfinished
	}
	g.judged.MayRunNothing = true
	g.judged.Emit = func(e event.Event) {
		if verdict, ok := e.(event.Check); !ok || verdict.State != event.CheckSkipped { // at every commit, these are noise
			g.Emit(e)
		}
	}
	return check.Run(ctx, g.judged, slices.DeleteFunc(check.All(), func(c check.Check) bool { return names != nil && !slices.Contains(names, c.Name) }))
}

// red requires a true red of each contract on which work has begun, or of the first if there is none.
func (g gate) red(ctx context.Context, b *contract.Board, waiting []*contract.Contract) error {
	g.judged.Trial, g.judged.Leeway = waiting, func(*contract.Contract) check.Leeway { return check.Unfinished }
	var trials []*trial
	for _, c := range waiting {
		t, err := judgeRed(ctx, g.judged, b, c, c.Waiting())
		if err != nil {
			return err
		}
		t.narrow()
		trials = append(trials, t)
	}
	begun := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !t.begun() })
	if len(begun) == 0 {
		begun = trials[:1]
	}
	for _, t := range begun {
		// A scenario that passes is for a person to allow, and the agent has to stop for them to do it.
		if t.onlyPasses() && t.anyRed() {
			g.Emit(event.Note{At: t.contract.Path, Message: "next, a person runs: " + t.contract.Command("approve red") + t.flags})
		} else {
			g.reportTrial(t)
		}
		if err := t.remember(); err != nil {
			return err
		}
	}
	return g.run(ctx, "policy", "layers", "specs", "contracts", "designs")
}

// green requires that every check pass. Of several red contracts, it lets all but one be unfinished.
func (g gate) green(ctx context.Context, o GateOptions, red, specified []*contract.Contract) error {
	if len(red) > 1 {
		probe, err := g.subject(ctx, CheckOptions{Base: o.Base})
		if err != nil {
			return err
		}
		defer probe.Close()
		suite, err := probe.Suite(ctx)
		if err != nil {
			return err
		}
		all := suite.All()
		if green := slices.DeleteFunc(slices.Clone(red), func(c *contract.Contract) bool {
			return slices.ContainsFunc(all, func(e event.Example) bool { return e.State.Actionable() && c.Owns(e) })
		}); len(green) > 0 {
			specified, red = slices.Concat(specified, slices.DeleteFunc(red, func(c *contract.Contract) bool { return slices.Contains(green, c) })), green
		}
	}
	for _, c := range red {
		g.leeway[c.Path] = check.InPart
	}
	if len(specified) > 0 || slices.ContainsFunc(red, func(c *contract.Contract) bool { return len(c.Waiting()) > 0 }) {
		// The stubs of what is not begun would count against coverage and mutants.
		return g.run(ctx, "policy", "layers", "build", "specs", "tests", "kept", "contracts", "designs")
	}
	if err := g.run(ctx); err != nil {
		return err
	}
	return g.rememberCheck(ctx, g.judged)
}

// rememberCheck tells status which red contracts wait only for a person.
func (s *Session) rememberCheck(ctx context.Context, subject *check.Subject) error {
	if _, err := os.Stat(s.project.Abs(ledger.Dir)); err != nil {
		return nil //nolint:nilerr // there are no contracts
	}
	b, err := subject.Board(ctx)
	if err != nil {
		return err
	}
	for _, c := range b.Contracts {
		if c.Phase != contract.Red || !b.InChange(c) {
			continue
		}
		// The check cannot pass while other work in the change is unfinished, though this part may be.
		others := len(c.Waiting()) > 0 || slices.ContainsFunc(b.Contracts, func(other *contract.Contract) bool {
			return other != c && other.Phase != contract.Done && !other.IsDesign() && b.InChange(other)
		})
		a := contract.Attempt{Goal: contract.Done, Ready: s.Actionable() == 0 || others && subject.Green(ctx, c)}
		if s.Actionable() > 0 && !a.Ready {
			a.Blockers = []string{"`pawl check` has " + contract.Count(s.Actionable(), "thing") + " to act on"}
		}
		if err := b.Remember(c, a); err != nil {
			return err
		}
	}
	return nil
}

// requireStaged deals with a commit that holds something other than the working tree, which is what the gate judges.
func (s *Session) requireStaged(ctx context.Context, b *contract.Board) error {
	repo := b.Change.Repo
	names := func(args ...string) ([]string, error) {
		// Unlike Repo.Git, this must use the index that git gives its hook, as for `commit -a`.
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir = repo.Top
		out, err := cmd.Output()
		var inside []string
		for file := range strings.SplitSeq(string(out), "\x00") {
			if rel, ok := strings.CutPrefix(file, repo.Prefix); ok && rel != "" {
				inside = append(inside, rel)
			}
		}
		return inside, err
	}
	staged, errStaged := names("diff", "--name-only", "-z", "--no-renames", "--cached")
	unstaged, errUnstaged := names("diff", "--name-only", "-z", "--no-renames")
	untracked, errUntracked := names("ls-files", "-z", "--others", "--exclude-standard")
	if err := errors.Join(errStaged, errUnstaged, errUntracked); err != nil {
		return fmt.Errorf("asking git what is staged: %w", err)
	}
	unstaged = append(unstaged, untracked...)
	guarded := b.Guarded()
	for _, file := range staged {
		_, owner := b.Owner(file)
		if _, isGuarded := slices.BinarySearch(guarded, file); (isGuarded || ledger.Holds(file)) && slices.Contains(unstaged, file) {
			s.Emit(event.Finding{Check: "commit", Rule: "staged", At: file, Message: "what is staged of this file is not what was judged", Remedy: "stage it as it is: git add " + event.Quote(file)})
		} else if owner != "" && slices.Contains(unstaged, ledger.Path(owner)) {
			s.Emit(event.Finding{Check: "commit", Rule: "staged", At: file, Message: "the commit has this contract without its approval", Remedy: "git add " + event.Quote(ledger.Path(owner))})
		}
	}
	if s.Actionable() > 0 {
		s.Emit(event.Check{Name: "commit", State: event.CheckFailed})
	} else if len(staged) > 0 && slices.ContainsFunc(unstaged, func(file string) bool { return b.RoleOf(file) == contract.Source || b.RoleOf(file) == contract.Test }) {
		s.Emit(event.Note{Message: "the gate judges the working tree, and some of that is not staged"})
	}
	return nil
}
