package capability

import (
	"fmt"
	"slices"
	"strings"
)

// An Entry is a scenario with all that places it.
type Entry struct {
	Scenario
	Doc         *Doc
	Capability  string
	Requirement Requirement
	// Change is the change that adds or edits it, or "" in a main spec.
	Change string
}

// ID is what an example claims the scenario by.
func (e Entry) ID() string { return e.Capability + "/" + e.Name }

// Claims returns each name by which an example may claim the scenario: with its
// requirement or without, and with its inline Markdown or without.
func (e Entry) Claims() []string {
	full := e.Capability + "/" + e.Requirement.Name + "/" + e.Name
	return []string{e.ID(), Plain(e.ID()), full, Plain(full)}
}

// Key is the same for a scenario that demands the same, wherever it is written.
func (e Entry) Key() string { return e.ID() + "\n" + e.Content() }

// Content is what the scenario demands, apart from layout and emphasis.
func (e Entry) Content() string {
	steps := e.Doc.Steps(e.Scenario)
	if len(steps) == 0 {
		return strings.Join(strings.Fields(e.Doc.Text(e.Doc.Body(e.Heading))), " ")
	}
	var b strings.Builder
	for _, step := range steps {
		fmt.Fprintln(&b, strings.ToUpper(step.Keyword), Plain(step.Text))
		for _, row := range step.Table {
			fmt.Fprintf(&b, "%q\n", row.Cells)
		}
		if step.Code != nil {
			fmt.Fprintf(&b, "%q\n", step.Code.Lines)
		}
	}
	return b.String()
}

func entries(d *Doc, capability, change string, r Requirement) []Entry {
	found := make([]Entry, len(r.Scenarios))
	for i, s := range r.Scenarios {
		found[i] = Entry{s, d, capability, r, change}
	}
	return found
}

// Entries returns the spec's scenarios.
func (s *Spec) Entries() []Entry {
	var all []Entry
	for _, r := range s.Requirements {
		all = append(all, entries(s.Doc, s.Capability, "", r)...)
	}
	return all
}

// An Effect is what a change does to scenarios.
type Effect struct {
	// New are the change's scenarios that the main specs lack, or have otherwise.
	New []Entry
	// Gone are the main specs' scenarios that it edits, renames or removes. One that a
	// modified requirement merely leaves out is not gone: that is a fault of the delta.
	Gone []Entry
}

// Effect compares a change's deltas with the main specs.
func (f *Folder) Effect(change string) (Effect, error) {
	return f.EffectOn(change, f.Capabilities(change)...)
}

// EffectOn is Effect for some of the change's capabilities.
func (f *Folder) EffectOn(change string, capabilities ...string) (Effect, error) {
	var e Effect
	for _, capability := range capabilities {
		spec, err := f.Spec(capability)
		if err != nil {
			return e, err
		}
		delta, err := f.Delta(change, capability)
		if err != nil {
			return e, err
		}
		e.add(change, spec, delta)
	}
	return e, nil
}

func (e *Effect) add(change string, spec *Spec, delta *Delta) {
	current := map[string]Requirement{}
	for _, r := range spec.Requirements {
		current[r.Name] = r
	}
	for _, rename := range delta.Renamed {
		if r, ok := current[rename.From.Name]; ok {
			delete(current, rename.From.Name)
			current[rename.To.Name] = r
		}
	}
	for _, r := range delta.Removed {
		e.Gone = append(e.Gone, entries(spec.Doc, spec.Capability, "", current[r.Name])...)
	}
	disowned := delta.Disowned()
	for _, block := range slices.Concat(delta.Modified, delta.Added) {
		old := entries(spec.Doc, spec.Capability, "", current[block.Name])
		had, named, repeated := map[[2]string]bool{}, map[string]bool{}, map[[2]string]bool{}
		for _, s := range old {
			had[[2]string{s.Name, s.Content()}] = true
		}
		for _, s := range entries(delta.Doc, delta.Capability, change, block.Requirement) {
			key := [2]string{s.Name, s.Content()}
			named[s.Name], repeated[key] = true, true
			if !had[key] {
				e.New = append(e.New, s)
			}
		}
		for _, s := range old {
			if (named[s.Name] || disowned[s.Name]) && !repeated[[2]string{s.Name, s.Content()}] {
				e.Gone = append(e.Gone, s)
			}
		}
	}
}

// A Placed is a scenario, and how the open changes bear on it.
type Placed struct {
	Entry
	// GoneBy is the change in force that edits, renames or removes this scenario of a main spec.
	GoneBy string
	// Draft is set for a scenario of a change that is not in force.
	Draft bool
}

// Scenarios returns those of the main specs and those that the open changes add or edit, by
// capability. A change that cannot be read is an error only if it is started or in force.
func (f *Folder) Scenarios(stages map[string]Stage) ([]Placed, error) {
	type place struct {
		doc  *Doc
		line int
	}
	var all, added []Placed
	gone := map[place]string{}
	for _, change := range f.Changes {
		stage := stages[change]
		effect, err := f.Effect(change)
		if err != nil && (stage.InForce || stage.Started) {
			return nil, err
		}
		for _, s := range effect.New {
			added = append(added, Placed{Entry: s, Draft: !stage.InForce})
		}
		for _, s := range effect.Gone {
			if stage.InForce {
				gone[place{s.Doc, s.From}] = change
			}
		}
	}
	for _, capability := range f.Capabilities("") {
		spec, err := f.Spec(capability)
		if err != nil {
			return nil, err
		}
		for _, s := range spec.Entries() {
			all = append(all, Placed{Entry: s, GoneBy: gone[place{s.Doc, s.From}]})
		}
	}
	all = append(all, added...)
	slices.SortStableFunc(all, func(a, b Placed) int { return strings.Compare(a.Capability, b.Capability) })
	return all, nil
}
