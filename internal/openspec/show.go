package openspec

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/capability"
)

// ShowOptions shape the answer of `show`.
type ShowOptions struct {
	Diff        bool // of each modified requirement
	NoScenarios bool
	Requirement int // only this one, counting from 1
}

// Shown is the answer of `show`. One of its two parts is set.
type Shown struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	*ShownSpec
	*ShownChange
	Root Root `json:"root"`

	text string
}

func (s *Shown) String() string { return s.text }

// A ShownSpec is a main spec.
type ShownSpec struct {
	Overview     string             `json:"overview"`
	Count        int                `json:"requirementCount"`
	Requirements []ShownRequirement `json:"requirements"`
	Metadata     struct {
		Version string `json:"version"`
		Format  string `json:"format"`
	} `json:"metadata"`
}

// A ShownRequirement is a statement and its scenarios.
type ShownRequirement struct {
	Name      string          `json:"name"`
	Text      string          `json:"text"`
	Scenarios []ShownScenario `json:"scenarios"`
}

// A ShownScenario is a scenario as it is written.
type ShownScenario struct {
	Name    string `json:"name"`
	RawText string `json:"rawText"`
}

// A ShownChange is what a change does to requirements.
type ShownChange struct {
	DeltaCount int          `json:"deltaCount"`
	Deltas     []ShownDelta `json:"deltas"`
}

// A ShownDelta is one operation on one requirement.
type ShownDelta struct {
	Spec         string             `json:"spec"`
	Operation    string             `json:"operation"`
	Description  string             `json:"description"`
	Requirement  *ShownRequirement  `json:"requirement,omitempty"`
	Requirements []ShownRequirement `json:"requirements,omitempty"`
	Rename       *ShownRename       `json:"rename,omitempty"`
	Diff         string             `json:"diff,omitempty"`
}

// A ShownRename gives both names of a requirement.
type ShownRename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Show describes an item.
func (p *Project) Show(item Item, o ShowOptions) (*Shown, error) {
	s := &Shown{ID: item.ID, Title: item.ID, Root: p.root()}
	if item.Kind == ChangeKind {
		return s, p.showChange(s, o)
	}
	spec, err := p.Spec(item.ID)
	if err != nil {
		return nil, err
	}
	requirements := spec.Requirements
	s.ShownSpec, s.text = &ShownSpec{Requirements: []ShownRequirement{}}, whole(spec.Doc)
	if n := o.Requirement; n < 0 || n > len(requirements) {
		return nil, event.Misusef("count from 1", "%s has %s, so there is no number %d", spec.Path, event.Count(len(requirements), "requirement"), n)
	} else if n > 0 {
		requirements, s.text = requirements[n-1:n], spec.Text(requirements[n-1].Span)
	}
	if purpose, ok := spec.Doc.Section("Purpose"); ok {
		s.Overview = spec.Text(spec.Body(purpose))
	}
	for _, r := range requirements {
		shown := showRequirement(spec.Doc, r)
		if o.NoScenarios {
			shown.Scenarios = []ShownScenario{}
		}
		s.Requirements = append(s.Requirements, shown)
	}
	s.Count, s.Metadata.Version, s.Metadata.Format = len(requirements), "1.0.0", "openspec"
	return s, nil
}

func whole(d *capability.Doc) string { return d.Text(capability.Span{To: len(d.Lines)}) }

func showRequirement(d *capability.Doc, r capability.Requirement) ShownRequirement {
	shown := ShownRequirement{Name: r.Name, Text: d.Statement(r), Scenarios: []ShownScenario{}}
	if shown.Text == "" {
		shown.Text = r.Title
	}
	for _, s := range r.Scenarios {
		if text := d.Text(d.Body(s.Heading)); text != "" {
			shown.Scenarios = append(shown.Scenarios, ShownScenario{s.Name, text})
		}
	}
	return shown
}

func (p *Project) showChange(s *Shown, o ShowOptions) error {
	proposal, err := p.Doc(p.Path("changes", s.ID, "proposal.md"))
	if err != nil {
		return err
	}
	if h := proposal.Headings; len(h) > 0 && h[0].Level == 1 && !strings.EqualFold(h[0].Title, "Proposal") {
		s.Title = strings.TrimSpace(strings.TrimPrefix(h[0].Title, "Change:"))
	}
	s.ShownChange = &ShownChange{Deltas: []ShownDelta{}}
	for _, name := range p.Capabilities(s.ID) {
		deltas, err := p.showDelta(s.ID, name, o.Diff)
		if err != nil {
			return err
		}
		s.Deltas = append(s.Deltas, deltas...)
	}
	s.DeltaCount = len(s.Deltas)
	var b strings.Builder
	if len(proposal.Lines) == 0 {
		fmt.Fprintf(&b, "There is no proposal yet. See: pawl instructions proposal --change %s", s.ID)
	}
	b.WriteString(whole(proposal) + "\n")
	for i, d := range s.Deltas {
		if i == 0 || d.Spec != s.Deltas[i-1].Spec {
			fmt.Fprintf(&b, "\n%s\n", d.Spec)
		}
		if d.Rename != nil {
			fmt.Fprintf(&b, "  %-8s  %s → %s\n", d.Operation, d.Rename.From, d.Rename.To)
		} else {
			fmt.Fprintf(&b, "  %-8s  %s\n", d.Operation, d.Requirement.Name)
		}
		for line := range strings.Lines(d.Diff) {
			fmt.Fprintf(&b, "    %s\n", strings.TrimSuffix(line, "\n"))
		}
	}
	s.text = b.String()
	return nil
}

func (p *Project) showDelta(change, name string, withDiff bool) ([]ShownDelta, error) {
	delta, err := p.Delta(change, name)
	if err != nil {
		return nil, err
	}
	spec, err := p.Spec(name)
	if err != nil {
		return nil, err
	}
	current := map[string]capability.Requirement{}
	for _, r := range spec.Requirements {
		current[r.Name] = r
	}
	for _, r := range delta.Renamed {
		if old, ok := current[r.From.Name]; ok {
			current[r.To.Name] = old
		}
	}
	var all []ShownDelta
	add := func(operation, verb string, r capability.Requirement) {
		shown := showRequirement(delta.Doc, r)
		all = append(all, ShownDelta{Spec: name, Operation: operation, Description: verb + " requirement: " + shown.Text, Requirement: &shown, Requirements: []ShownRequirement{shown}})
	}
	for _, b := range delta.Added {
		add("ADDED", "Add", b.Requirement)
	}
	for _, b := range delta.Modified {
		if add("MODIFIED", "Modify", b.Requirement); withDiff {
			unified := udiff.Unified("a", "b", spec.Text(current[b.Name].Span)+"\n", delta.Text(b.Span)+"\n")
			all[len(all)-1].Diff = strings.TrimSuffix(strings.TrimPrefix(unified, "--- a\n+++ b\n"), "\n")
		}
	}
	for _, r := range delta.Removed {
		add("REMOVED", "Remove", r)
	}
	for _, r := range delta.Renamed {
		all = append(all, ShownDelta{Spec: name, Operation: "RENAMED", Description: fmt.Sprintf(`Rename requirement from "%s" to "%s"`, r.From.Name, r.To.Name), Rename: &ShownRename{r.From.Name, r.To.Name}})
	}
	return all, nil
}
