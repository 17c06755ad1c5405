// Package contract owns the workflow: what a contract is, which phase the ledger puts
// it in, who may write what in that phase, and what must hold before it moves on.
//
// A Book answers from the ledger alone, quickly enough to be asked before every write.
// A Board also reads the contracts and the change, for status, the checks and approvals.
package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/feature"
)

// A Phase is how far a contract has come. Only a person's approval moves it forward.
type Phase string

// The phases, in order. A design is Specified once accepted, and Done once implemented.
const (
	Draft     Phase = "draft"
	Specified Phase = "specified"
	Red       Phase = "red"
	Done      Phase = "done"
)

// InFlight reports whether the phase lies between the first approval and the last.
func (p Phase) InFlight() bool { return p == Specified || p == Red }

// A Lane says who may write what. Work outside the workflow has no lane.
type Lane string

// The lanes.
const (
	NoLane   Lane = ""
	SpecLane Lane = "spec"
	TestLane Lane = "test"
	ImplLane Lane = "impl"
)

// Lane returns who works in the phase.
func (p Phase) Lane() Lane {
	return map[Phase]Lane{Draft: SpecLane, Specified: TestLane, Red: ImplLane}[p]
}

// Holds is the tag of a scenario that is rightly true before the work begins.
const Holds = "@holds"

// A Contract is behaviour that a person approves.
type Contract struct {
	Kind *Kind
	// Path is its file or folder, and its name in the ledger.
	Path string
	// Name is what commands take for it: the shortest name that no other contract has.
	Name  string
	Phase Phase
	// Record is what the ledger says. It is empty if the ledger says nothing.
	Record *Record
	// Changed is set if the change touches its documents.
	Changed bool
	// Unapproved is set for a draft whose tags say that it is further on.
	Unapproved bool
	// Escalations are those that no person has resolved.
	Escalations []Escalation
	Content

	loaded bool
}

// Content is what a contract's documents say.
type Content struct {
	Title string
	// Files are the documents that the first approval locks, and Later those that lock at red.
	Files, Later []string
	// Scenarios are those that the contract is about. Others are the rest of its files'.
	Scenarios, Others []Scenario
	// Replaces holds the titles of finished scenarios that it removes or edits without a tag.
	Replaces []string
	// Sections are the prose that a person reviews, such as decisions and criteria.
	Sections []Section
	// Faults are what keeps it from being approved.
	Faults []event.Finding
	// Decisions are a design's.
	Decisions []Decision
}

// A Section is a titled list of statements.
type Section struct {
	Title string
	Items []string
}

// A Scenario is one case of a contract.
type Scenario struct {
	// Key identifies it in the ledger. It holds no position.
	Key   string
	Title string
	File  string
	// Line is that of its row or else its heading, and Heading that of its heading.
	Line, Heading int
	Tags          []string
	Steps         []feature.Step
	// Claims are the names, each "capability/scenario", by which a plain test may claim it.
	Claims []string
}

// At is the scenario's place.
func (s Scenario) At() string { return event.At(s.File, s.Line) }

// Unfinished reports whether it is tagged @draft or @wip.
func (s Scenario) Unfinished() bool {
	return slices.Contains(s.Tags, feature.Draft) || slices.Contains(s.Tags, feature.WIP)
}

// Digest identifies what the scenario demands, whatever it is called.
func (s Scenario) Digest() string {
	var parts []string
	for _, step := range s.Steps {
		parts = append(parts, fmt.Sprint(step.Kind), step.Text, step.Argument())
	}
	return store.Digest(parts...)[:20]
}

// fold makes a name equal to what Go's testing package and other runners make of it.
func fold(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(name, "_", " ")), " ")), " / ", "/")
}

// ClaimedBy reports whether a test's name holds "[scenario: capability/name]" for the scenario.
func (s Scenario) ClaimedBy(name string) bool {
	if !strings.Contains(name, "[") {
		return false
	}
	name = strings.ReplaceAll(fold(name), "[scenario: ", "[scenario:")
	return slices.ContainsFunc(s.Claims, func(claim string) bool { return strings.Contains(name, "[scenario:"+fold(claim)+"]") })
}

// RunBy reports whether an example is a run of the scenario.
func (s Scenario) RunBy(e event.Example) bool {
	if file, line, _ := event.SplitAt(e.Declared); file == s.File {
		return line == s.Line
	}
	return s.ClaimedBy(e.Name) || s.ClaimedBy(e.Test)
}

// Owns reports whether an example is a run of one of the contract's scenarios.
func (c *Contract) Owns(e event.Example) bool {
	return slices.ContainsFunc(c.Scenarios, func(s Scenario) bool { return s.RunBy(e) })
}

// Waiting returns the scenarios whose red no person has approved yet.
func (c *Contract) Waiting() []Scenario {
	return slices.DeleteFunc(slices.Clone(c.Scenarios), func(s Scenario) bool { return c.Phase == Red && slices.Contains(c.Record.Red, s.Key) })
}

// MayHold reports whether a person has agreed that the scenario may pass before the work begins.
func (c *Contract) MayHold(s Scenario) bool {
	// A tag counts only in a document that was locked with it.
	return slices.Contains(s.Tags, Holds) && (c.Phase == Draft || c.Record.Locked[s.File] != "") || c.Phase == Red && slices.Contains(c.Record.Holds, s.Key)
}

// Command returns a pawl command line for the contract.
func (c *Contract) Command(verb string) string { return "pawl " + verb + " " + event.Quote(c.Name) }

func (c *Content) fault(rule, at, remedy, format string, args ...any) {
	c.Faults = append(c.Faults, finding(rule, at, remedy, format, args...))
}

func finding(rule, at, remedy, format string, args ...any) event.Finding {
	return event.Finding{Check: "contracts", Rule: rule, At: at, Message: fmt.Sprintf(format, args...), Remedy: remedy}
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Runs returns those of the examples that are runs of the scenario.
func (s Scenario) Runs(examples []event.Example) []event.Example {
	var runs []event.Example
	for _, e := range examples {
		if s.RunBy(e) {
			runs = append(runs, e)
		}
	}
	return runs
}
