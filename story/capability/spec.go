package capability

import (
	"strings"
)

const (
	requirementLabel = "Requirement:"
	scenarioLabel    = "Scenario:"
)

// A Spec is the truth about one capability.
type Spec struct {
	*Doc
	Capability string
	// Section is the "Requirements" heading. Its Level is 0 if there is none.
	Section      Heading
	Requirements []Requirement
}

// A Requirement is a heading under "Requirements", or under a section of a delta.
type Requirement struct {
	Heading
	Name string
	// Labelled is set if the heading reads "### Requirement: name". A delta can name no other.
	Labelled  bool
	Scenarios []Scenario
}

// A Scenario is a heading under a requirement.
type Scenario struct {
	Heading
	Name string
}

// NewSpec reads a document as a capability's spec.
func NewSpec(capability string, d *Doc) *Spec {
	s := &Spec{Doc: d, Capability: capability}
	for _, h := range d.Headings {
		if strings.EqualFold(h.Title, "Requirements") && (s.Section.Level == 0 || h.Level == 2 && s.Section.Level != 2) {
			s.Section = h
		}
	}
	if s.Section.Level != 0 {
		for _, h := range d.children(s.Section) {
			s.Requirements = append(s.Requirements, d.requirement(h))
		}
	}
	return s
}

// RequirementName returns the name in a heading "### Requirement: name".
func (h Heading) RequirementName() (string, bool) {
	name, ok := labelled(h.Title, requirementLabel)
	return name, ok && h.Level == 3 && name != ""
}

func (d *Doc) requirement(h Heading) Requirement {
	r := Requirement{Heading: h}
	if r.Name, r.Labelled = h.RequirementName(); !r.Labelled {
		r.Name = h.Title
	}
	for _, c := range d.children(h) {
		name, _ := labelled(c.Title, scenarioLabel)
		r.Scenarios = append(r.Scenarios, Scenario{c, name})
	}
	return r
}

// labelled returns a title without its label and its closing run of "#".
func labelled(title, label string) (name string, ok bool) {
	if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") || strings.HasSuffix(open, "\t") {
		title = open
	}
	if ok = len(title) >= len(label) && strings.EqualFold(title[:len(label)], label); ok {
		title = title[len(label):]
	}
	return strings.TrimSpace(title), ok
}

// Statement returns what a requirement demands: its prose up to the first
// scenario. Lines such as "**Priority**: high" count only if there is nothing else.
func (d *Doc) Statement(r Requirement) string {
	end := r.To
	if len(r.Scenarios) > 0 {
		end = r.Scenarios[0].From
	}
	var prose, fields []string
	for _, line := range d.Lines[r.From+1 : end] {
		switch text := strings.TrimSpace(line.Text); {
		case line.Code || text == "":
		case isField(text):
			fields = append(fields, text)
		default:
			prose = append(prose, text)
		}
	}
	if prose == nil {
		prose = fields
	}
	return strings.Join(prose, "\n")
}

func isField(text string) bool {
	rest, bold := strings.CutPrefix(text, "**")
	end := strings.IndexByte(rest, '*')
	return bold && end > 0 && strings.HasPrefix(rest[end:], "**:")
}

// Fold returns a name without differences of case and spacing.
func Fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }
