package contract

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// An Attempt is how the last `pawl red` or `pawl check` of a contract ended. It only
// decides which command status suggests: an approval works everything out again.
type Attempt struct {
	// Goal is the phase that it tried for: Red or Done.
	Goal     Phase
	Blockers []string
	// Ready is set if all that is left is for a person to say.
	Ready bool
	// Flags choose the scenarios that it was about.
	Flags string
	// Record and Stamps give the size and time of the ledger file, and of the files that were judged.
	Record string
	Stamps map[string]string
}

const attempts = "attempts-1"

func (b *Book) stamp(file string) string {
	info, err := os.Stat(b.Tree.Abs(file))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Remember keeps an attempt for status, in the cache.
func (b *Board) Remember(c *Contract, a Attempt, judged ...string) error {
	a.Record, a.Stamps = b.Standing(c.Path).stamp, map[string]string{}
	for _, f := range b.Change.Files {
		if role := b.RoleOf(f.Path); role != Paper && role != Prose {
			judged = append(judged, f.Path)
		}
	}
	for _, file := range slices.Concat(judged, c.Files, c.Later, c.Record.Frozen.Files()) {
		a.Stamps[file] = b.stamp(file)
	}
	all := maps.Clone(b.attempts())
	maps.DeleteFunc(all, func(path string, _ Attempt) bool { return !b.Standing(path).Phase.InFlight() })
	all[c.Path] = a
	return store.Save(b.Tree.Cache, attempts, all)
}

func (b *Board) readAttempts() map[string]Attempt {
	if all, ok := store.Load[map[string]Attempt](b.Tree.Cache, attempts); ok && all != nil {
		return all
	}
	return map[string]Attempt{}
}

// attempt returns the last one, unless a file that it judged has changed since.
func (b *Board) attempt(c *Contract) Attempt {
	a := b.attempts()[c.Path]
	for file, stamp := range a.Stamps {
		if b.stamp(file) != stamp {
			return Attempt{}
		}
	}
	if a.Record != b.Standing(c.Path).stamp {
		return Attempt{}
	}
	return a
}

// Status says where a contract stands: what blocks it, whose turn it is, and the next command.
func (b *Board) Status(c *Contract) (event.Contract, error) {
	audit, err := b.Audit(c)
	return b.status(c, audit), err
}

func (b *Board) status(c *Contract, audit []event.Finding) event.Contract {
	s := event.Contract{Name: c.Name, Kind: c.Kind.Name, Path: c.Path, Phase: string(c.Phase)}
	turn := func(who Lane, task, verb string) { s.Turn, s.Task, s.Next = string(who), task, c.Command(verb) }
	block := func(findings []event.Finding) {
		for _, f := range findings {
			s.Blockers = append(s.Blockers, f.At+": "+f.Message)
		}
	}
	block(audit)
	if c.Phase != Done {
		block(c.Faults)
	}
	for _, e := range c.Escalations {
		s.Escalations = append(s.Escalations, e.Why)
	}
	broken := slices.IndexFunc(audit, func(f event.Finding) bool { return f.Rule != "tag" })
	switch {
	case len(c.Escalations) > 0:
		turn(event.Person, "answer the escalation, or reopen the contract", "approve escalation")
	case broken >= 0:
		s.Turn, s.Task, s.Next = string(cmp.Or(c.Phase.Lane(), ImplLane)), audit[broken].Remedy, "pawl check"
	case c.Phase == Done:
	case c.Phase == Draft && len(c.Faults) > 0:
		turn(SpecLane, c.Faults[0].Remedy, "status")
	case c.Phase == Draft && c.IsDesign():
		turn(event.Person, "", "approve design")
	case c.Phase == Draft:
		turn(event.Person, "", "approve spec")
	case c.IsDesign():
		turn(event.Person, "once what verifies it is there and passes", "approve done")
	default:
		b.inFlight(c, &s, len(audit) > 0, turn)
	}
	return s
}

func (b *Board) inFlight(c *Contract, s *event.Contract, untagged bool, turn func(who Lane, task, verb string)) {
	last, waiting := b.attempt(c), len(c.Waiting())
	s.Blockers = append(s.Blockers, last.Blockers...)
	if c.Phase == Red && waiting > 0 {
		s.Blockers = append(s.Blockers, "the red of "+Count(waiting, "scenario")+" is not approved yet")
	} else if c.Phase == Red && last.Goal != Done {
		unwired, _ := b.Unwired(c) // Audit has read the same files
		for _, f := range unwired {
			s.Blockers = append(s.Blockers, f.At+": "+f.Message)
		}
	}
	switch {
	case last.Ready && last.Goal == Red && len(c.Faults) == 0:
		turn(event.Person, "", "approve red")
		s.Next += last.Flags
	case c.Phase == Specified && len(c.Scenarios) == 0 && c.Kind.Name == ChangeKind:
		turn(event.Person, "it adds and edits no scenario, so no test has to fail first", "approve red")
	case c.Phase == Specified && len(c.Scenarios) == 0:
		turn(TestLane, "write its features, their steps, and stubs", "red")
	case c.Phase == Specified, waiting > 0 && (last.Ready || last.Goal == Red):
		turn(TestLane, "write steps and stubs, until each scenario fails on an assertion", "red")
	case waiting == 0 && (last.Ready || untagged):
		turn(event.Person, "", "approve done")
	default:
		s.Turn, s.Task, s.Next = string(ImplLane), "make its scenarios pass", "pawl check"
	}
}
