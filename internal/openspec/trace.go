package openspec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/story/capability"
)

// A Trace matches scenarios with examples. It knows examples only as events, whatever ran them.
type Trace struct {
	// Rows are the scenarios that have to be proven, by capability.
	Rows []*Row
	// Strays are the claims that name no one scenario.
	Strays []Stray

	byKey, byPlace map[string][]*Row
	hints          map[string]string
}

// A Row is a scenario and the examples that claim it.
type Row struct {
	capability.Placed
	Examples []event.Example
}

// A Stray is a claim that proves nothing.
type Stray struct {
	Example event.Example
	Claim   string
	// GoneBy is the change that takes away the scenario which it names.
	GoneBy string

	rule, problem, remedy string
}

// Trace matches the examples with the scenarios that hold when the open changes are at the
// given stages: those of the main specs that none replaces, and those of each one started.
func (p *Project) Trace(stages map[string]capability.Stage, examples []event.Example) (*Trace, error) {
	all, err := p.Scenarios(stages)
	if err != nil {
		return nil, err
	}
	t := &Trace{byKey: map[string][]*Row{}, byPlace: map[string][]*Row{}, hints: map[string]string{}}
	for _, s := range all {
		row := &Row{Placed: s}
		for key := range claimKeys(s.Entry) {
			t.byKey[key] = append(t.byKey[key], row)
		}
		t.byPlace[row.at()] = []*Row{row}
		if s.GoneBy == "" && (s.Change == "" || stages[s.Change].Started) {
			t.Rows = append(t.Rows, row)
		}
	}
	for _, e := range examples {
		rows := slices.Clone(t.byPlace[e.Declared]) // it runs the scenario itself
		for _, claim := range claims(e, func(key string) bool { return t.byKey[key] != nil }) {
			rows = append(rows, t.resolve(e, claim)...)
		}
		for row := range set(rows) {
			row.Examples = append(row.Examples, e)
		}
	}
	for _, row := range t.Rows {
		slices.SortFunc(row.Examples, func(a, b event.Example) int { return strings.Compare(a.Name, b.Name) })
	}
	slices.SortStableFunc(t.Strays, func(a, b Stray) int {
		return cmp.Or(strings.Compare(a.Key(), b.Key()), strings.Compare(a.Example.Name, b.Example.Name))
	})
	// The subtests under one claim make it once.
	t.Strays = slices.CompactFunc(t.Strays, func(a, b Stray) bool { return a.Key() == b.Key() })
	return t, nil
}

// resolve returns the rows that a claim names. There are several where a draft edits a scenario.
func (t *Trace) resolve(e event.Example, claim string) []*Row {
	named := t.byKey[claimKey(claim)]
	live := slices.DeleteFunc(slices.Clone(named), func(r *Row) bool { return r.GoneBy != "" })
	// A draft's namesake does not spoil the claims on a scenario that holds today.
	if held := slices.DeleteFunc(slices.Clone(live), func(r *Row) bool { return r.Draft }); len(held) > 0 {
		live = slices.DeleteFunc(live, func(r *Row) bool { return r.Draft && r.Requirement.Name != held[0].Requirement.Name })
	}
	stray := Stray{Example: e, Claim: claim, rule: "unknown-scenario"}
	switch {
	case len(named) == 0:
		stray.problem = "which no spec or open change has"
	case len(live) == 0:
		stray.GoneBy, stray.remedy = named[0].GoneBy, "claim the scenario that takes its place, or delete the example"
		stray.problem = "which change " + stray.GoneBy + " takes away"
	case slices.ContainsFunc(live, func(r *Row) bool { return r.Requirement.Name != live[0].Requirement.Name }):
		stray.rule, stray.problem = "ambiguous-scenario", "which several requirements have"
		stray.remedy = "name the requirement too, as in " + live[0].claim(true)
	case slices.ContainsFunc(live, func(r *Row) bool { return r.Name != live[0].Name && r.Doc == live[0].Doc }):
		stray.rule, stray.problem, stray.remedy = "ambiguous-scenario", "which fits names that differ only in case or spacing", "rename one of those scenarios"
	default:
		return live
	}
	t.Strays = append(t.Strays, stray)
	return nil
}

// Key is the same for the same stray claim in two runs.
func (s Stray) Key() string { return s.Example.Dir + "\x00" + claimKey(s.Claim) }

// StrayFinding says what is wrong with a claim.
func (t *Trace) StrayFinding(s Stray) event.Finding {
	return event.Finding{Check: "trace", Rule: s.rule, At: placeOf(s.Example), Remedy: cmp.Or(s.remedy, t.hint(s)),
		Message: fmt.Sprintf("%s claims %q, %s", s.Example.Name, s.Claim, s.problem)}
}

func (t *Trace) hint(s Stray) string {
	key := claimKey(s.Claim)
	if _, done := t.hints[key]; !done && s.remedy == "" && len(t.hints) < maxHints {
		t.hints[key] = ""
		if best := near.Names(key, slices.Collect(maps.Keys(t.byKey)), 1); len(best) > 0 {
			t.hints[key] = "did you mean " + t.Claim(t.byKey[best[0]][0]) + "?"
		}
	}
	return cmp.Or(t.hints[key], "write it as [scenario: CAPABILITY/SCENARIO NAME]; `pawl trace` lists the names")
}

// Claim returns what to put in an example's name to claim the row.
func (t *Trace) Claim(r *Row) string {
	return r.claim(slices.ContainsFunc(t.byKey[claimKey(r.ID())], func(other *Row) bool {
		return other.GoneBy == "" && (r.Draft || !other.Draft) && other.Requirement.Name != r.Requirement.Name
	}))
}

func (r *Row) claim(inFull bool) string {
	if inFull {
		return "[scenario: " + r.Capability + "/" + r.Requirement.Name + "/" + r.Name + "]"
	}
	return "[scenario: " + r.ID() + "]"
}

func (r *Row) at() string { return event.At(r.Doc.Path, r.Line()) }

// State says whether the row is proven.
func (r *Row) State() event.ProofState {
	state := event.Unproven
	for _, e := range r.Examples {
		if e.State == event.Failing || e.State == event.Error {
			return event.Disproven
		}
		if e.State == event.Passing {
			state = event.Proven
		}
	}
	return state
}

// Event returns the row for a report.
func (r *Row) Event() event.Scenario {
	s := event.Scenario{Capability: r.Capability, Requirement: r.Requirement.Name, Name: r.Name, At: r.at(), State: r.State(), Change: r.Change}
	for _, e := range r.Examples {
		s.Examples = append(s.Examples, event.Claim{Name: e.Name, State: e.State, At: placeOf(e)})
	}
	return s
}

func placeOf(e event.Example) string { return cmp.Or(e.Declared, e.Spec) }

// Finding says why a row is not proven.
func (t *Trace) Finding(r *Row) event.Finding {
	f := event.Finding{Check: "trace", Rule: string(r.State()), At: r.at(), Message: fmt.Sprintf("no example proves %q", r.ID()),
		Remedy: "write a test with " + t.Claim(r) + " in its name"}
	for _, e := range r.Examples {
		if failed := e.State == event.Failing || e.State == event.Error; failed || r.State() == event.Unproven {
			state := strings.NewReplacer("_", " ", "error", "in error").Replace(string(e.State))
			f.Message, f.Remedy = fmt.Sprintf("%q is not proven: %s is %s", r.ID(), e.Name, state), "make that example run and pass"
			if e.State == event.Risky {
				f.Remedy = "give it an assertion that can fail"
			}
			break
		}
	}
	return f
}

// Owed returns the rows that must be proven before a change is archived: those that it adds or
// edits, and any of its ADDED ones that were copied into the main specs ahead of time.
func (p *Project) Owed(t *Trace, change string) ([]*Row, error) {
	added := map[[2]string]bool{}
	for _, name := range p.Capabilities(change) {
		delta, err := p.Delta(change, name)
		if err != nil {
			return nil, err
		}
		for _, b := range delta.Added {
			added[[2]string{name, b.Name}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(t.Rows), func(r *Row) bool {
		return r.Change != change && (r.Change != "" || !added[[2]string{r.Capability, r.Requirement.Name}])
	}), nil
}
