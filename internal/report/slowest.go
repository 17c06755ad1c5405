package report

import (
	"slices"
	"sort"

	"github.com/pawlspec/pawl/internal/event"
)

// Slow is one of the slowest examples. The agent stream lists them before the
// summary when asked for a profile.
type Slow struct {
	ID         string  `json:"id"`
	Name       string  `json:"example"`
	Spec       string  `json:"spec,omitempty"`
	DurationMS float64 `json:"duration_ms"`
}

// Event returns the name that the agent stream gives it.
func (Slow) Event() string { return "slow" }

// slowest keeps the examples that took longest, the slowest first.
type slowest struct {
	limit    int
	examples []Slow
}

func (s *slowest) add(e event.Example) {
	if s.limit <= 0 || e.State == event.NotRun {
		return
	}
	i := sort.Search(len(s.examples), func(i int) bool { return s.examples[i].DurationMS < e.DurationMS })
	if i < s.limit {
		s.examples = slices.Insert(s.examples, i, Slow{e.ID, e.Name, e.Spec, e.DurationMS})
		s.examples = s.examples[:min(len(s.examples), s.limit)]
	}
}
