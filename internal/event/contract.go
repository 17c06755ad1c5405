package event

import (
	"fmt"
	"strings"
)

// A Contract is where one contract stands.
type Contract struct {
	Name  string `json:"contract"`
	Kind  string `json:"kind,omitempty"`
	Path  string `json:"path,omitempty"`
	Phase string `json:"phase,omitempty"`
	// Blockers are what keeps it from its next approval.
	Blockers []string `json:"blockers,omitempty"`
	// Escalations are the questions that no person has resolved.
	Escalations []string `json:"escalations,omitempty"`
	// Turn is "person", or the lane that works next: spec, test or impl. It is empty once it is done.
	Turn string `json:"turn,omitempty"`
	// Task says what is to be done before Next, if anything is.
	Task string `json:"task,omitempty"`
	// Next is the one command to run next.
	Next string `json:"next,omitempty"`
}

// Person is the Turn of a contract that waits for a person.
const Person = "person"

func (Contract) Event() string { return "contract" }

// Text is the contract as `pawl status` shows it.
func (c Contract) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%-11s %s", c.Phase, c.Name)
	if c.Path != c.Name && c.Path != "" {
		b.WriteString("  " + c.Path)
	}
	line := func(label, text string) {
		fmt.Fprintf(&b, "\n  %-9s %s", label, strings.ReplaceAll(text, "\n", "\n            "))
	}
	for _, why := range c.Escalations {
		line("escalated", why)
	}
	for _, blocker := range c.Blockers {
		line("blocked", blocker)
	}
	if c.Turn == Person {
		line("turn", strings.TrimSuffix("a person: "+c.Task, ": "))
	} else if c.Turn != "" {
		line("turn", strings.TrimSuffix("lane "+c.Turn+": "+c.Task, ": "))
	}
	if c.Next != "" {
		line("next", c.Next)
	}
	return b.String()
}

// RedState is what `pawl red` makes of a scenario.
type RedState string

// The states of a scenario at red.
const (
	IsRed  RedState = "red"     // it fails on an assertion
	Holds  RedState = "holds"   // it passes, and a person agrees that it may
	Passes RedState = "passes"  // it passes, and no person has agreed
	NotRed RedState = "not_red" // it fails for another reason, or did not run
)

// A Red is one scenario's result at red.
type Red struct {
	Scenario string   `json:"scenario"`
	At       string   `json:"at"`
	State    RedState `json:"state"`
	// Message is the failure of an example that has no steps, or why the scenario is not red.
	Message string `json:"message,omitempty"`
	// Steps are all of them. An outcome step that is passing already holds.
	Steps []Step `json:"steps,omitempty"`
}

func (Red) Event() string { return "red" }

// Text is the scenario with the result of each outcome step.
func (r Red) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%-8s %s  %s", strings.ReplaceAll(string(r.State), "_", " "), r.Scenario, r.At)
	brief := func(message string) string {
		first, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
		return fmt.Sprintf("%.160s", first)
	}
	for _, s := range r.Steps {
		switch {
		case !s.Outcome || r.State == NotRed:
		case s.State == Failing:
			fmt.Fprintf(&b, "\n  fails  %s %s\n           %s", s.Keyword, s.Text, brief(s.Message))
		case s.State == Passing:
			fmt.Fprintf(&b, "\n  holds  %s %s", s.Keyword, s.Text)
		default:
			fmt.Fprintf(&b, "\n  unrun  %s %s", s.Keyword, s.Text)
		}
	}
	if r.Message != "" {
		b.WriteString("\n         " + brief(r.Message))
	}
	return b.String()
}
