package capability

import (
	"strings"
)

// A Delta is what one change does to one capability.
type Delta struct {
	*Doc
	Capability string
	// Sections are the headings such as "## ADDED Requirements".
	Sections        []Heading
	Added, Modified []Block
	// Removed holds a bare heading, one line long, for a name given in a list.
	Removed []Requirement
	Renamed []Rename
	// RemovedScenarios and RenamedScenarios own up to what Modified leaves out.
	RemovedScenarios []Name
	RenamedScenarios []Rename

	// Unpaired are the FROM and TO lines that lack their other half.
	Unpaired []Name
	// Outside are the requirements under no section of a delta.
	Outside []Name
	// Dividers are the other headings that come before a section's first requirement.
	Dividers []Heading
}

// A Block is a requirement, with the headings of its own level or above that
// stand between it and the next one.
type Block struct {
	Requirement
	Tail []Requirement
}

// A Name is a name and the number of the line that gives it.
type Name struct {
	Name string
	Line int
}

// A Rename is a FROM line and its TO line.
type Rename struct{ From, To Name }

// NewDelta reads a document as a delta.
func NewDelta(capability string, doc *Doc) *Delta {
	d := &Delta{Doc: doc, Capability: capability}
	section, from := Heading{}, 0
	for i, h := range doc.Headings {
		if h.Level == 2 {
			section.To = h.From
			d.read(section, doc.Headings[from:i])
			section, from = h, i+1
		}
	}
	section.To = len(doc.Lines)
	d.read(section, doc.Headings[from:])
	return d
}

// read takes in one section, given the headings within it.
func (d *Delta) read(section Heading, within []Heading) {
	switch strings.ToLower(section.Title) {
	case "added requirements":
		d.Added = append(d.Added, d.blocks(within)...)
	case "modified requirements":
		d.Modified = append(d.Modified, d.blocks(within)...)
	case "removed requirements":
		d.readRemoved(section, within)
	case "renamed requirements":
		d.Renamed = append(d.Renamed, d.renames(section, "###", requirementLabel)...)
	default:
		d.readOther(section, within)
		return
	}
	d.Sections = append(d.Sections, section)
}

func (d *Delta) readOther(section Heading, within []Heading) {
	switch strings.ToLower(section.Title) {
	case "removed scenarios":
		d.eachItem(section, func(i int, item string) {
			if name, ok := quoted(item, "####", scenarioLabel); ok {
				d.RemovedScenarios = append(d.RemovedScenarios, Name{name, i + 1})
			}
		})
	case "renamed scenarios":
		d.RenamedScenarios = append(d.RenamedScenarios, d.renames(section, "####", scenarioLabel)...)
	}
	for _, h := range within {
		if name, ok := h.RequirementName(); ok {
			d.Outside = append(d.Outside, Name{name, h.Line()})
		}
	}
}

func (d *Delta) blocks(within []Heading) []Block {
	var blocks []Block
	for _, h := range within {
		if h.Level > 3 {
			continue
		}
		switch r := d.requirement(h); {
		case r.Labelled:
			blocks = append(blocks, Block{Requirement: r})
		case blocks == nil:
			d.Dividers = append(d.Dividers, h)
		default:
			last := &blocks[len(blocks)-1]
			last.Tail = append(last.Tail, r)
		}
	}
	return blocks
}

func (d *Delta) readRemoved(section Heading, within []Heading) {
	headings := map[int]Heading{}
	for _, h := range within {
		headings[h.From] = h
	}
	d.eachItem(section, func(i int, item string) {
		name, ok := quoted(item, "###", requirementLabel)
		if h, isHeading := headings[i]; ok && isHeading {
			d.Removed = append(d.Removed, d.requirement(h))
		} else if ok {
			d.Removed = append(d.Removed, Requirement{Heading: Heading{Span: Span{i, i + 1}, Title: requirementLabel + " " + name}, Name: name, Labelled: true})
		}
	})
}

func (d *Delta) renames(section Heading, hashes, label string) []Rename {
	var pairs []Rename
	var from Name
	abandon := func() {
		if from.Line != 0 {
			d.Unpaired = append(d.Unpaired, from)
		}
	}
	d.eachItem(section, func(i int, item string) {
		side, rest, _ := strings.Cut(item, ":")
		name, ok := quoted(rest, hashes, label)
		switch {
		case !ok:
		case side == "FROM":
			abandon()
			from = Name{name, i + 1}
		case side == "TO" && from.Line == 0:
			d.Unpaired = append(d.Unpaired, Name{name, i + 1})
		case side == "TO":
			pairs, from = append(pairs, Rename{from, Name{name, i + 1}}), Name{}
		}
	})
	abandon()
	return pairs
}

// eachItem calls f with each line under the heading that is not code, less its bullet.
func (d *Delta) eachItem(section Heading, f func(i int, item string)) {
	for i := section.From + 1; i < section.To; i++ {
		if line := d.Lines[i]; !line.Code {
			item := strings.TrimSpace(line.Text)
			if item != "" && strings.ContainsAny(item[:1], "-*+") {
				item = strings.TrimSpace(item[1:])
			}
			f(i, item)
		}
	}
}

// quoted reads the name in a heading that may stand between backticks.
func quoted(text, hashes, label string) (string, bool) {
	text = strings.TrimSpace(text)
	if inner, ok := strings.CutPrefix(text, "`"); ok {
		text = strings.TrimSuffix(inner, "`")
	}
	title, isHeading := strings.CutPrefix(text, hashes)
	name, ok := labelled(strings.TrimSpace(title), label)
	return name, isHeading && ok && name != ""
}

// Size is the number of requirements that the delta adds, modifies, removes and renames.
func (d *Delta) Size() int { return len(d.Added) + len(d.Modified) + len(d.Removed) + len(d.Renamed) }

// Disowned returns the names of the scenarios that the delta removes or renames on purpose.
func (d *Delta) Disowned() map[string]bool {
	names := map[string]bool{}
	for _, n := range d.RemovedScenarios {
		names[n.Name] = true
	}
	for _, r := range d.RenamedScenarios {
		names[r.From.Name] = true
	}
	return names
}
