package openspec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/story/capability"
)

// Counts says how many requirements a merge changed in each way.
type Counts struct {
	Added    int `json:"added"`
	Modified int `json:"modified"`
	Removed  int `json:"removed"`
	Renamed  int `json:"renamed"`
}

// A merge is one delta applied to one spec.
type merge struct {
	spec  *capability.Spec
	delta *capability.Delta
	// text is the spec afterwards, unless it is retired.
	text    string
	retired bool
	counts  Counts

	out      fileIssues
	slots    []*slot
	byName   map[string]*slot
	byFold   map[string]*slot
	others   map[string]capability.Requirement // headings among the requirements that name none
	appended []string
	disowned map[string]bool // true until a modified requirement is found to leave it out
	hints    int
}

// A slot is a requirement of the spec, and what becomes of it.
type slot struct {
	old     capability.Requirement
	name    string
	removed bool
	// block replaces it, as lines. The old text from keep on stays.
	block *capability.Block
	lines []string
	keep  int
	line  int // of the delta, where it is modified or removed
}

// merge applies renames, removals, modifications and additions, in that order.
// An operation that the spec already shows is passed over. The result is of use
// only if no error was added to issues.
func (p *Project) merge(issues *Issues, change string, meta metadata, spec *capability.Spec, delta *capability.Delta) *merge {
	m := &merge{spec: spec, delta: delta, out: issues.in(delta.Path), disowned: delta.Disowned(),
		byName: map[string]*slot{}, byFold: map[string]*slot{}, others: map[string]capability.Requirement{}}
	if !p.Has(spec.Path) && !m.start(change, p.Capabilities("")) {
		return m
	}
	var faults Issues
	checkOutline(faults.in(spec.Path), m.spec)
	checkFence(faults.in(spec.Path), Error, m.spec.Doc)
	if len(faults) > 0 {
		m.out.add(Error, delta.Sections[0].Line(), "malformed-target", faults[0].Remedy,
			"this delta cannot be merged until its spec is mended: %s: %s", event.At(spec.Path, faults[0].Line), faults[0].Message)
		return m
	}
	for _, r := range m.spec.Requirements {
		if r.Labelled {
			s := &slot{old: r}
			m.slots = append(m.slots, s)
			m.enter(s, r.Name)
		} else {
			m.others[r.Name] = r
		}
	}
	for _, r := range delta.Renamed {
		m.rename(r)
	}
	for _, r := range delta.Removed {
		m.remove(r)
	}
	for i := range delta.Modified {
		m.modify(&delta.Modified[i])
	}
	for i := range delta.Added {
		m.add(&delta.Added[i])
	}
	m.checkDisowned()
	m.checkPurpose()
	m.text = m.write()
	if len(m.byName) == 0 && !issues.Fail(false) {
		m.retire(meta.Retire, p.Has(spec.Path))
	}
	return m
}

// start makes the spec of a new capability, and reports whether the delta can go into it.
func (m *merge) start(change string, existing []string) bool {
	name := m.delta.Capability
	line := m.delta.Sections[0].Line()
	if i := slices.IndexFunc(existing, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
		m.out.add(Error, line, "unknown-capability", "rename the delta's folder to match", "capability %q differs from %q only in case", name, existing[i])
		return false
	}
	if len(m.delta.Modified)+len(m.delta.Renamed) > 0 {
		remedy := "a new capability takes only ADDED requirements; if another change adds it, archive that first"
		if best := near.Names(name, existing, 1); len(best) > 0 {
			remedy = fmt.Sprintf("did you mean %q? Otherwise, %s", best[0], remedy)
		}
		if len(m.delta.Modified) > 0 {
			line = m.delta.Modified[0].Line()
		}
		m.out.add(Error, line, "unknown-capability", remedy, "there is no %s to modify", m.spec.Path)
		return false
	}
	purpose := m.purpose()
	if purpose == "" {
		purpose = fmt.Sprintf("TBD: change %s added this capability without saying what it is for.", change)
		m.out.add(Info, 1, "no-purpose", `add "## Purpose" to this delta`, "the new spec %s would get a placeholder for its Purpose", m.spec.Path)
	}
	doc, err := capability.Parse(m.spec.Path, fmt.Sprintf("# %s Specification\n\n## Purpose\n%s\n\n## Requirements\n", name, purpose))
	if m.out.all.unreadable(m.spec.Path, err) {
		return false
	}
	m.spec = capability.NewSpec(name, doc)
	return true
}

// purpose returns the delta's Purpose, unless it holds only comments.
func (m *merge) purpose() string {
	h, ok := m.delta.Section("Purpose")
	if !ok || h.Level != 2 {
		return ""
	}
	written := false
	m.delta.Prose(m.delta.Body(h), func(_ int, text string) { written = written || strings.TrimSpace(text) != "" })
	if !written {
		return ""
	}
	return m.delta.Text(m.delta.Body(h))
}

func (m *merge) checkPurpose() {
	own, _ := m.spec.Doc.Section("Purpose")
	if given := m.purpose(); given != "" && (own.Level == 0 || given != m.spec.Text(m.spec.Body(own))) {
		h, _ := m.delta.Section("Purpose")
		m.out.add(Info, h.Line(), "purpose-ignored", "to change it, edit "+m.spec.Path, "a delta's Purpose is read only for a new capability")
	}
}

func (m *merge) enter(s *slot, name string) {
	s.name, m.byName[name], m.byFold[capability.Fold(name)] = name, s, s
}

func (m *merge) leave(s *slot) {
	delete(m.byName, s.name)
	if m.byFold[capability.Fold(s.name)] == s {
		delete(m.byFold, capability.Fold(s.name))
	}
}

// lookalike returns the requirement whose name differs at most in case and spacing.
func (m *merge) lookalike(name string) *slot {
	if s := m.byName[name]; s != nil {
		return s
	}
	return m.byFold[capability.Fold(name)]
}

// maxHints bounds the searches for a nearest name, each of which reads every name.
const maxHints = 20

func (m *merge) unknown(line int, name, otherwise string) {
	var names []string
	if m.hints++; m.hints <= maxHints {
		for _, s := range m.slots {
			names = append(names, s.name)
		}
	}
	if best := near.Names(name, names, 1); len(best) > 0 {
		otherwise = fmt.Sprintf("did you mean %q?", best[0])
	}
	m.out.add(Error, line, "unknown-requirement", otherwise, "%s has no requirement %q", m.spec.Path, name)
}

func (m *merge) rename(r capability.Rename) {
	from, to := m.byName[r.From.Name], m.lookalike(r.To.Name)
	switch similar := m.lookalike(r.From.Name); {
	case from == nil && m.byName[r.To.Name] != nil && (similar == nil || similar == to):
	case from == nil:
		m.unknown(r.From.Line, r.From.Name, "name a requirement that the spec has")
	case to != nil && (to != from || r.To.Name == r.From.Name):
		m.out.add(Error, r.To.Line, "requirement-exists", "choose another name", "%s already has a requirement %q", m.spec.Path, to.name)
	default:
		m.leave(from)
		m.enter(from, r.To.Name)
		m.counts.Renamed++
	}
}

func (m *merge) remove(r capability.Requirement) {
	switch s := m.lookalike(r.Name); {
	case s == nil:
		m.out.add(Info, r.Line(), "already-removed", "", "%s has no requirement %q, so there is nothing to remove", m.spec.Path, r.Name)
	case s.name != r.Name:
		m.unknown(r.Line(), r.Name, "spell it as the spec does")
	default:
		m.leave(s)
		s.removed, s.line = true, r.Line()
		m.counts.Removed++
	}
}

func (m *merge) modify(b *capability.Block) {
	s := m.byName[b.Name]
	if s == nil {
		m.unknown(b.Line(), b.Name, "if it is new, move it under ADDED; if another change adds it, archive that first")
		return
	}
	m.checkScenarios(s.old, b)
	s.block, s.line, s.lines = b, b.Line(), m.carry(b)
	s.keep = m.keepNotes(s.old, b)
	if !slices.Equal(s.lines[1:], linesOf(m.spec.Doc, capability.Span{From: s.old.From + 1, To: s.keep})) {
		m.counts.Modified++
	}
}

func (m *merge) add(b *capability.Block) {
	s := m.lookalike(b.Name)
	if s == nil {
		m.enter(&slot{}, b.Name)
		m.appended = append(append(m.appended, ""), m.carry(b)...)
		m.counts.Added++
	} else if s.name != b.Name || s.old.Level == 0 || m.spec.Text(m.spec.Body(s.old.Heading)) != m.delta.Text(m.delta.Body(b.Heading)) {
		m.out.add(Error, b.Line(), "requirement-exists", "move it under MODIFIED with that exact name, or choose another", "%s already has a requirement %q", m.spec.Path, s.name)
	} else if extra := m.tail(b); len(extra) > 0 {
		m.appended = append(m.appended, extra...)
	}
}

// carry returns the lines of a block that go into the spec.
func (m *merge) carry(b *capability.Block) []string {
	return append(linesOf(m.delta.Doc, m.delta.Trim(b.Span)), m.tail(b)...)
}

// tail returns the lines under the further headings of a block. In the spec each
// would be read as a requirement, so it must be a sound one.
func (m *merge) tail(b *capability.Block) (lines []string) {
	for _, r := range b.Tail {
		if r.Level != 3 {
			r.To = m.delta.Trim(capability.Span{From: r.From, To: nextHeading(m.delta.Doc, r.From)}).To
			r.Scenarios = nil
		}
		body := m.delta.Text(m.delta.Body(r.Heading))
		switch had, known := m.others[r.Name]; {
		case known && body == m.spec.Text(m.spec.Body(had.Heading)):
		case known:
			m.out.add(Error, r.Line(), "stray-heading", "edit it in "+event.At(m.spec.Path, had.Line()), "%q is not a requirement, so a delta cannot change it", r.Name)
		case body == "":
			m.out.add(Info, r.Line(), "stray-heading", "", "%q is not a requirement, and will not be merged", r.Name)
		case !slices.ContainsFunc(r.Scenarios, func(s capability.Scenario) bool { return m.delta.Text(m.delta.Body(s.Heading)) != "" }):
			m.out.add(Error, r.Line(), "stray-heading", `give it a "##" section of its own, or write "### Requirement: NAME" and a scenario`,
				"in the spec, %q would be read as a requirement with no scenario", r.Name)
		default:
			checkRequirement(m.out, m.delta.Doc, r)
			lines = append(append(lines, ""), linesOf(m.delta.Doc, m.delta.Trim(r.Span))...)
		}
	}
	return lines
}

// nextHeading returns the index of the first heading after line i that is no scenario's.
func nextHeading(d *capability.Doc, i int) int {
	at, _ := slices.BinarySearchFunc(d.Headings, i+1, func(h capability.Heading, i int) int { return h.From - i })
	for _, h := range d.Headings[at:] {
		if h.Level <= 3 {
			return h.From
		}
	}
	return len(d.Lines)
}

func linesOf(d *capability.Doc, s capability.Span) []string {
	var lines []string
	for _, line := range d.Lines[s.From:max(s.From, s.To)] {
		lines = append(lines, line.Text)
	}
	return lines
}
