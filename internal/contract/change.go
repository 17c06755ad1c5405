package contract

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/openspec"
	"github.com/pawlspec/pawl/story/capability"
	"github.com/pawlspec/pawl/story/feature"
)

// An OpenSpec change is the folder openspec/changes/<name>. It has no tags: its phase is in the ledger alone.

const changesDir = openspec.Dir + "/changes"

func changeKind() *Kind {
	return &Kind{
		Name: ChangeKind, Owner: changeOwner, Slug: path.Base,
		Roots:      func(*config.Config) []string { return []string{changesDir} },
		Unrecorded: unrecordedChange, Read: readChange,
		Free: func(_ *config.Config, file string) (bool, bool) {
			name, within := inChange(file)
			return name != "", name != "" && within == "tasks.md"
		},
	}
}

// inChange returns the open change that holds a file, and the file's path within it.
func inChange(file string) (name, within string) {
	name = (&capability.Folder{Dir: openspec.Dir}).ChangeOf(file)
	return name, strings.TrimPrefix(file, changesDir+"/"+name+"/")
}

func changeOwner(_ *config.Config, file string) string {
	name, within := inChange(file)
	if name != "" && (within == "proposal.md" || within == "design.md" || strings.HasPrefix(within, "specs/") && strings.HasSuffix(within, "/spec.md")) {
		return changesDir + "/" + name
	}
	return ""
}

// specFolder is the openspec folder, which contracts that are read side by side take turns with.
type specFolder struct {
	mu      sync.Mutex
	project *openspec.Project
}

func (b *Book) withSpecs(use func(*openspec.Project) error) (err error) {
	b.specs.mu.Lock()
	defer b.specs.mu.Unlock()
	if b.specs.project == nil {
		if b.specs.project, err = openspec.Open(b.Tree.Root, openspec.Dir); err != nil {
			return err
		}
	}
	return use(b.specs.project)
}

func changeDocuments(p *openspec.Project, home string) []string {
	return slices.DeleteFunc(slices.Clone(p.Files(home)), func(file string) bool { return changeOwner(nil, file) == "" })
}

// ChangePhase returns the phase of the open OpenSpec change at a path, or "" if it needs no approval:
// approvals are off, or it says that it changes no behaviour. One edited since it was done is a draft again.
func (b *Book) ChangePhase(home string) (phase Phase, err error) {
	r, err := b.Record(home)
	if err != nil {
		return "", err
	}
	if r.Binds() {
		return r.Phase, nil
	} else if !b.Config.Workflow.Approvals {
		return "", nil
	}
	var files []string
	err = b.withSpecs(func(p *openspec.Project) error {
		if !p.SkipsSpecs(path.Base(home)) {
			files = changeDocuments(p, home)
		}
		return nil
	})
	if len(files) == 0 {
		return "", err
	}
	for file := range r.Locked {
		files = append(files, file)
	}
	for _, file := range files {
		data, err := b.Tree.Read(file)
		if err != nil || r.Phase != Done || ledger.Digest(file, data) != r.Locked[file] && !b.consented(r, file, data) {
			return Draft, err
		}
	}
	return Done, nil
}

func unrecordedChange(b *Board, c *Contract) (Phase, error) {
	if i, _ := slices.BinarySearch(b.Files, c.Path+"/"); !c.Changed && (i == len(b.Files) || !strings.HasPrefix(b.Files[i], c.Path+"/")) {
		return "", nil // long archived, and its record is not worth reading
	}
	return b.ChangePhase(c.Path)
}

func readChange(b *Board, c *Contract) error {
	name := path.Base(c.Path)
	return b.withSpecs(func(p *openspec.Project) error {
		if c.Title, c.Files = name, changeDocuments(p, c.Path); len(c.Files) == 0 {
			return b.readArchived(c, p)
		}
		for _, issue := range p.Issues(context.Background(), openspec.Item{ID: name, Kind: openspec.ChangeKind}) {
			// VetScenarios has its own word for a scenario with no outcome.
			if c.Phase == Draft && issue.Fails(!issue.Cosmetic()) && issue.Rule != "no-then" {
				c.Faults = append(c.Faults, issue.Finding("contracts"))
			}
		}
		effect, _ := p.Effect(name) // a file that cannot be read is among the issues
		isNew := map[string]bool{}
		for _, e := range effect.New {
			isNew[Scenario{File: e.Doc.Path, Line: e.Line()}.At()] = true
		}
		for _, e := range effect.Gone {
			c.Replaces = append(c.Replaces, e.ID())
		}
		for _, delta := range p.Capabilities(name) {
			file := p.SpecPath(name, delta)
			data, err := b.Read(file)
			if err != nil {
				return err
			}
			for _, s := range deltaScenarios(file, data, c.Phase) {
				// What was approved stays the contract, whatever the main specs have gained since.
				if _, approved := c.Record.Scenarios[s.Key]; isNew[s.At()] || approved && c.Phase != Draft {
					c.Scenarios = append(c.Scenarios, s)
				} else {
					c.Others = append(c.Others, s)
				}
			}
		}
		if c.Sections = changeSections(p, name); c.Phase == Draft {
			b.VetScenarios(c)
		}
		return nil
	})
}

// readArchived finds the scenarios of a done change in the archive, which is where they may go.
func (b *Board) readArchived(c *Contract, p *openspec.Project) error {
	for _, home := range p.ArchivedAs(path.Base(c.Path)) {
		for file := range c.Record.Locked {
			data, err := b.Read(home + strings.TrimPrefix(file, c.Path))
			if err != nil {
				return err
			}
			c.Others = append(c.Others, deltaScenarios(file, data, Done)...)
		}
	}
	return nil
}

func deltaScenarios(file string, data []byte, phase Phase) []Scenario {
	f, err := feature.Parse(file, data)
	if err != nil {
		return nil
	}
	doc, _ := capability.Parse(file, string(data)) // it has just been parsed
	written, delta := map[int][]string{}, capability.NewDelta(f.Title, doc)
	for _, block := range slices.Concat(delta.Added, delta.Modified) {
		for _, s := range block.Scenarios {
			written[s.Line()] = capability.Entry{Scenario: s, Capability: f.Title, Requirement: block.Requirement}.Claims()
		}
	}
	all := scenariosOf(f)
	for i, s := range f.Scenarios {
		all[i].Tags = phaseTags(phase)
		all[i].Claims = written[s.Line]
	}
	return all
}

// changeSections returns what a person reads of a change besides its scenarios.
func changeSections(p *openspec.Project, name string) (sections []Section) {
	for _, part := range [][2]string{{"proposal.md", "What Changes"}, {"design.md", "Decisions"}} {
		s := Section{Title: part[1]}
		if doc, err := p.Doc(p.Path("changes", name, part[0])); err == nil {
			for _, it := range itemsUnder(doc, s.Title) {
				s.Items = append(s.Items, it.text())
			}
		}
		sections = append(sections, s)
	}
	requirements := Section{Title: "Requirements"}
	if shown, err := p.Show(openspec.Item{ID: name, Kind: openspec.ChangeKind}, openspec.ShowOptions{}); err == nil {
		for _, d := range shown.Deltas {
			line := d.Spec + ": " + d.Description
			if r := d.Requirement; r != nil {
				line = d.Operation + " " + d.Spec + "/" + r.Name + ": " + capability.Plain(strings.ReplaceAll(r.Text, "\n", " "))
			}
			requirements.Items = append(requirements.Items, line)
		}
	}
	return slices.DeleteFunc(append(sections, requirements), func(s Section) bool { return len(s.Items) == 0 })
}
