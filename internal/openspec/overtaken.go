package openspec

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/story/capability"
)

// A MODIFIED block replaces a whole requirement, so one that was copied before
// another change was archived would undo that change without a trace.

// A receipt is left in an archived change that modified a requirement which
// other open changes also modify or remove.
type receipt struct {
	Version int `json:"version"`
	// Open names those changes.
	Open []string `json:"open"`
	// Before holds, by capability, the text that the requirements had.
	Before map[string]string `json:"before"`
}

const receiptFile = ".pawl-merge.json"

// receipt returns what archiving the change has to record, or nil.
func (p *Project) receipt(change string, merges []*merge) []byte {
	r := receipt{Version: 1, Before: map[string]string{}}
	for _, m := range merges {
		name := m.spec.Capability
		for _, other := range p.Changes {
			delta, err := p.Delta(other, name)
			if other == change || err != nil {
				continue
			}
			touched := map[string]bool{}
			for _, b := range delta.Modified {
				touched[b.Name] = true
			}
			for _, removed := range delta.Removed {
				touched[removed.Name] = true
			}
			for _, renamed := range delta.Renamed {
				touched[renamed.From.Name] = touched[renamed.To.Name]
			}
			if slices.ContainsFunc(m.slots, func(s *slot) bool { return s.block != nil && (touched[s.name] || touched[s.old.Name]) }) {
				r.Open = append(r.Open, other)
				r.Before[name] = m.before()
			}
		}
	}
	if r.Open == nil {
		return nil
	}
	slices.Sort(r.Open)
	r.Open = slices.Compact(r.Open)
	data, _ := json.MarshalIndent(r, "", "  ") // strings cannot fail
	return append(data, '\n')
}

// before returns the requirements that the merge modifies, as they were, as a spec.
func (m *merge) before() string {
	parts := []string{"## Requirements"}
	for _, s := range m.slots {
		if s.block != nil {
			parts = append(parts, "### Requirement: "+s.name, m.spec.Text(m.spec.Body(s.old.Heading)))
		}
	}
	return strings.Join(parts, "\n")
}

// A rival is an archived change's delta to a capability.
type rival struct {
	name     string // of its folder
	delta    *capability.Delta
	modified map[string]capability.Requirement
	receipt  receipt
}

// archived returns the names of the archived changes, oldest first.
func (p *Project) archived() []string {
	if p.history.archived == nil {
		entries, _ := os.ReadDir(p.Abs(p.Path("changes", "archive")))
		p.history.archived = []string{}
		for _, entry := range entries {
			if entry.IsDir() {
				p.history.archived = append(p.history.archived, entry.Name())
			}
		}
	}
	return p.history.archived
}

// ArchivedAs returns the folders in the archive of the changes that had a name.
func (p *Project) ArchivedAs(change string) (homes []string) {
	for _, name := range p.archived() {
		if name == change || name == dateOf(name)+"-"+change {
			homes = append(homes, p.Path("changes", "archive", name))
		}
	}
	return homes
}

// rivals returns the archived changes that modified a requirement of the capability.
func (p *Project) rivals(name string) []rival {
	if found, ok := p.history.rivals[name]; ok {
		return found
	}
	if p.history.rivals == nil {
		p.history.rivals, p.history.byCapability = map[string][]rival{}, map[string][]string{}
		for _, archived := range p.archived() {
			entries, _ := os.ReadDir(p.Abs(p.SpecsDir("archive/" + archived)))
			for _, entry := range entries {
				p.history.byCapability[entry.Name()] = append(p.history.byCapability[entry.Name()], archived)
			}
		}
	}
	var found []rival
	top, _, _ := strings.Cut(name, "/")
	for _, archived := range p.history.byCapability[top] {
		delta, err := p.Delta("archive/"+archived, name)
		if err != nil || len(delta.Modified) == 0 {
			continue
		}
		r := rival{name: archived, delta: delta, modified: map[string]capability.Requirement{}}
		for _, b := range delta.Modified {
			r.modified[b.Name] = b.Requirement
		}
		// Without a receipt that can be read, dates and git still have their say.
		data, _ := p.Read(p.Path("changes", "archive", archived, receiptFile))
		if json.Unmarshal(data, &r.receipt) != nil || r.receipt.Version != 1 {
			r.receipt = receipt{}
		}
		found = append(found, r)
	}
	p.history.rivals[name] = found
	return found
}

// checkOvertaken finds where the merge would undo a change that was archived after this one was written.
func (p *Project) checkOvertaken(ctx context.Context, out fileIssues, change string, meta metadata, m *merge) {
	if m.counts.Modified+m.counts.Removed == 0 {
		return
	}
	for _, r := range p.rivals(m.spec.Capability) {
		date := dateOf(r.name)
		if slices.Contains(meta.BuildsOn, r.name) || slices.Contains(meta.BuildsOn, strings.TrimPrefix(r.name, date+"-")) {
			continue
		}
		slots := slices.DeleteFunc(slices.Clone(m.slots), func(s *slot) bool {
			_, shared := r.modified[s.old.Name]
			return !shared || s.block == nil && !s.removed
		})
		if len(slots) == 0 {
			continue
		}
		later := slices.Contains(r.receipt.Open, change) && meta.Created <= date || meta.Created != "" && meta.Created < date
		if !later && !p.mergedSince(ctx, r.delta.Path, m.delta.Path) {
			continue
		}
		before, known := r.receipt.Before[m.spec.Capability]
		if !known {
			before = p.before(ctx, r.delta.Path, m.spec.Path)
		}
		was := map[string]map[fact]bool{}
		if doc, err := capability.Parse("", before); err == nil {
			for _, old := range capability.NewSpec("", doc).Requirements {
				was[old.Name] = set(facts(doc, old))
			}
		}
		for _, s := range slots {
			if how := m.undoes(s, facts(r.delta.Doc, r.modified[s.old.Name]), was[s.old.Name]); how != "" {
				out.add(Error, s.line, "overtaken",
					fmt.Sprintf("bring this block up to date with %s; or, to replace that text on purpose, add %q to builds_on: [] in the change's %s", m.spec.Path, r.name, metadataFile),
					"requirement %q was modified by %s after this change was written, and archiving would %s", s.old.Name, r.name, how)
			}
		}
	}
}

// undoes says what the slot would undo of a rival's text, given that before it, which may be unknown.
func (m *merge) undoes(s *slot, theirs []fact, was map[fact]bool) string {
	var ours []fact
	if s.block != nil {
		ours = facts(m.delta.Doc, s.block.Requirement)
	}
	now, inOurs, inTheirs := set(facts(m.spec.Doc, s.old)), set(ours), set(theirs)
	for _, f := range theirs {
		if !was[f] && now[f] && !inOurs[f] {
			return fmt.Sprintf("drop its line %.80q", f.line)
		}
	}
	for _, f := range ours {
		if was[f] && !inTheirs[f] && !now[f] {
			return fmt.Sprintf("bring back the line %.80q", f.line)
		}
	}
	return ""
}

// A fact is a line of a requirement, and the scenario that it stands in.
type fact struct{ scenario, line string }

func facts(d *capability.Doc, r capability.Requirement) []fact {
	var found []fact
	scenario, next := "", r.Scenarios
	for i := r.From + 1; i < r.To; i++ {
		if len(next) > 0 && next[0].From == i {
			scenario, next = next[0].Name, next[1:]
		}
		if line := strings.Join(strings.Fields(d.Lines[i].Text), " "); line != "" {
			found = append(found, fact{scenario, line})
		}
	}
	return found
}

func set[T comparable](items []T) map[T]bool {
	s := make(map[T]bool, len(items))
	for _, item := range items {
		s[item] = true
	}
	return s
}
