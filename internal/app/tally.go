package app

import (
	"cmp"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/layers"
)

// maxReruns is how many selectors the summary spells out before it says --failed.
const maxReruns = 10

// A tally turns a command's events into its summary.
type tally struct {
	summary      event.Summary
	problems     int
	failedChecks int
	missed       int // mutants; they call for action only when something has failed
	reruns       [][]string
}

func (t *tally) add(e event.Event) {
	switch e := e.(type) {
	case event.Example:
		t.summary.Count(e)
		if e.State.Actionable() {
			t.problems++
			if len(e.RerunArgv) > 1 && len(t.reruns) <= maxReruns {
				t.reruns = append(t.reruns, e.RerunArgv)
			}
		}
	case event.Red:
		t.summary.Count(event.Example{State: map[event.RedState]event.State{
			event.IsRed: event.Failing, event.Holds: event.Passing, event.Passes: event.Passing, event.NotRed: event.Error,
		}[e.State]})
	case event.Excused:
		t.summary.Count(e.Example)
	case event.Finding, event.Fatal:
		t.problems++
	case event.Check:
		if e.State == event.CheckFailed {
			t.failedChecks++
		}
	case event.Offer:
		t.summary.Offers = append(t.summary.Offers, e)
	case event.Mutant:
		if e.State == "" {
			break
		}
		if t.summary.Mutants == nil {
			t.summary.Mutants = &event.MutantCounts{}
		}
		t.summary.Mutants.Add(e.State)
		if e.State == event.Survived || e.State == event.Uncovered {
			t.missed++
		}
	}
}

func (t *tally) actionable() int {
	n := max(t.problems, t.failedChecks)
	if n == 0 {
		return 0
	}
	return n + t.missed
}

func (t *tally) close(argv func([]string) []string) event.Summary {
	s := t.summary
	s.Actionable = t.actionable()
	if s.Offers == nil {
		s.Offers = []event.Offer{}
	}
	if len(t.reruns) == 0 {
		return s
	}
	// A rerun is "run", a selector, then flags. The longest flags cover the others'.
	selectors, flags := []string{"run"}, []string(nil)
	for _, rerun := range t.reruns {
		selectors = append(selectors, rerun[1])
		if len(rerun[2:]) > len(flags) {
			flags = rerun[2:]
		}
	}
	if len(t.reruns) > maxReruns {
		selectors = []string{"run", "--failed"}
	}
	s.RerunArgv = argv(append(selectors, flags...))
	return s
}

// countLayer adds an example to the summary's count for the layer that holds its file.
func (s *Session) countLayer(e event.Example) {
	if s.project == nil || len(s.project.Config.Layers) == 0 {
		return
	}
	file, _, _ := event.SplitAt(cmp.Or(e.Declared, e.Spec))
	names := layers.Of(s.project.Config.Layers, file)
	if len(names) == 0 && len(e.Steps) > 0 && s.project.Config.Layers["behaviour"].Files != nil {
		names = []string{"behaviour"}
	}
	if len(names) > 0 && s.tally.summary.Layers == nil {
		s.tally.summary.Layers = map[string]int{}
	}
	for _, name := range names {
		s.tally.summary.Layers[name] += e.Weight()
	}
}
