package openspec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/capability"
)

// This file holds the rules by which a merge loses nothing unawares.

func (m *merge) checkScenarios(old capability.Requirement, b *capability.Block) {
	left := map[string]int{}
	for _, s := range b.Scenarios {
		left[s.Name]++
	}
	for _, s := range old.Scenarios {
		if _, disowned := m.disowned[s.Name]; left[s.Name] > 0 {
			left[s.Name]--
		} else if disowned {
			m.disowned[s.Name] = false
		} else {
			m.out.add(Error, b.Line(), "dropped-scenario",
				fmt.Sprintf(`copy it into this block; or list "- #### Scenario: %s" under "## REMOVED Scenarios"; or give FROM: and TO: under "## RENAMED Scenarios"`, s.Name),
				"requirement %q leaves out scenario %q (%s)", b.Name, s.Name, event.At(m.spec.Path, s.Line()))
		}
	}
}

// checkDisowned holds the delta to what it says it removes and renames.
func (m *merge) checkDisowned() {
	if len(m.disowned) == 0 {
		return
	}
	had, written := map[string]bool{}, map[string]bool{}
	for _, s := range m.slots {
		for _, scenario := range s.old.Scenarios {
			had[scenario.Name] = had[scenario.Name] || !s.removed
		}
	}
	for _, b := range slices.Concat(m.delta.Modified, m.delta.Added) {
		for _, s := range b.Scenarios {
			written[s.Name] = true
		}
	}
	names := slices.Clone(m.delta.RemovedScenarios)
	for _, r := range m.delta.RenamedScenarios {
		names = append(names, r.From)
		if !written[r.To.Name] {
			m.out.add(Error, r.To.Line, "unknown-scenario", "write it under that name in its MODIFIED requirement", "no requirement of this delta has a scenario %q", r.To.Name)
		}
	}
	for _, n := range names {
		if m.disowned[n.Name] && had[n.Name] {
			m.out.add(Error, n.Line, "unknown-scenario", "put its requirement under MODIFIED, without it", "no modified requirement leaves out scenario %q", n.Name)
		} else if m.disowned[n.Name] {
			m.out.add(Info, n.Line, "already-removed", "", "%s has no scenario %q, so there is nothing to remove", m.spec.Path, n.Name)
		}
	}
}

// keepNotes returns the line from which the old requirement's text outlives its
// replacement: a note after the last step stays, unless the block brings its
// own. It tells of any other note that goes.
func (m *merge) keepNotes(old capability.Requirement, b *capability.Block) int {
	written := map[string]bool{}
	for _, line := range m.delta.Lines[b.From:b.To] {
		written[strings.TrimSpace(line.Text)] = true
	}
	missing := func(l capability.Line) bool { return !l.Blank() && !written[strings.TrimSpace(l.Text)] }
	keep := m.spec.Trim(old.Span).To
	note, own := m.spec.Note(old), m.delta.Note(b.Requirement)
	if own.From == own.To && slices.ContainsFunc(m.spec.Lines[note.From:note.To], missing) {
		keep = m.spec.Trim(capability.Span{From: old.From, To: note.From}).To
		if strings.Trim(m.spec.Text(note), "-*_") != "" {
			m.out.add(Info, b.Line(), "note-kept", "delete it there if it no longer holds", "the note at %s stays under requirement %q", event.At(m.spec.Path, note.Line()), b.Name)
		}
	}
	for i := old.From + 1; i < keep; i++ {
		line := m.spec.Lines[i]
		text := strings.TrimSpace(line.Text)
		if missing(line) && (i >= note.From || !line.Code && (strings.HasPrefix(text, ">") || strings.HasPrefix(text, "<!--"))) {
			m.out.add(Info, b.Line(), "note-replaced", "copy it into this block to keep it", "requirement %q replaces the note at %s: %.60q", b.Name, event.At(m.spec.Path, i+1), text)
			break
		}
	}
	return keep
}

// retire decides what becomes of a spec that is left with no labelled requirement.
func (m *merge) retire(allowed, exists bool) {
	for _, r := range m.others {
		if len(r.Scenarios) > 0 {
			return
		}
	}
	line := m.delta.Sections[0].Line()
	if !allowed {
		m.out.add(Error, line, "emptied-spec", `to delete the spec, set "retire_capabilities: true" in the change's `+metadataFile, "%s would be left with no requirement", m.spec.Path)
		return
	}
	accounted := make([]bool, len(m.spec.Lines))
	purpose, _ := m.spec.Doc.Section("Purpose")
	spans := []capability.Span{purpose.Span, {From: m.spec.Section.From, To: min(m.spec.Section.From+1, m.spec.Section.To)}}
	if h := m.spec.Headings; len(h) > 0 && h[0].Level == 1 {
		spans = append(spans, capability.Span{From: h[0].From, To: h[0].From + 1})
	}
	for _, s := range m.slots {
		spans = append(spans, s.old.Span)
	}
	for _, s := range spans {
		for i := s.From; i < s.To; i++ {
			accounted[i] = true
		}
	}
	for i, l := range m.spec.Lines {
		if exists && !accounted[i] && !l.Blank() {
			m.out.add(Error, line, "emptied-spec", "move or delete that text first", "deleting the spec would lose %s: %.60q", event.At(m.spec.Path, i+1), l.Text)
			return
		}
	}
	m.retired = true
}
