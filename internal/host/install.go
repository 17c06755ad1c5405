package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/prompts"
	"github.com/pawlspec/pawl/internal/store"
)

// Record is the file that says what pawl has added for each host, so that it can take out just that.
const Record = ".pawl/hosts.json"

const recordVersion = 1

type record struct {
	Version int              `json:"version"`
	Hosts   map[string]added `json:"hosts"`
	// Created lists the settings and instructions files that were not there.
	Created []string `json:"created,omitempty"`
}

// added is what pawl put in for one host.
type added struct {
	// Files gives the digest of each file that pawl wrote whole.
	Files map[string]string `json:"files"`
	// Keys are the containers that it made in the settings.
	Keys []string `json:"keys,omitempty"`
	// Section is the file that has its instructions.
	Section string `json:"section"`
}

// A Plan gathers the edits that put hosts' hooks, agents and commands into a project, or take them out.
type Plan struct {
	// Kept names the files that are left alone because someone has edited them.
	Kept []string

	tree   store.Tree
	record record
	edits  map[string]store.Edit
	err    error
}

// NewPlan starts from what the project has.
func NewPlan(tree store.Tree) (*Plan, error) {
	p := &Plan{tree: tree, edits: map[string]store.Edit{}, record: record{Version: recordVersion}}
	if data := p.read(Record); data != nil {
		if err := json.Unmarshal(plain(data), &p.record); err != nil || p.record.Version != recordVersion {
			return nil, event.Misusef("restore it with git, or use the pawl that wrote it", "%s is damaged, or from a newer pawl", Record)
		}
	}
	if p.record.Hosts == nil {
		p.record.Hosts = map[string]added{}
	}
	return p, p.err
}

// Installed returns the hosts that have pawl in them.
func (p *Plan) Installed() []Host {
	return slices.DeleteFunc(All(), func(h Host) bool {
		_, recorded := p.record.Hosts[h.Name]
		data, _ := p.tree.Read(cmp.Or(h.settings, opencodePluginPath))
		return !recorded && !strings.Contains(string(data), "pawl hook "+h.Name)
	})
}

// Add puts pawl into a host, or brings it up to date.
func (p *Plan) Add(h Host) {
	was := p.record.Hosts[h.Name]
	now := added{Files: map[string]string{}, Keys: was.Keys}
	files, err := h.files(p.tree.Root)
	p.err = cmp.Or(p.err, err)
	for _, f := range files {
		now.Files[f.path] = digest([]byte(f.content))
		switch old := p.read(f.path); {
		case old != nil && digest(old) == now.Files[f.path]:
		case old == nil || digest(old) == was.Files[f.path] || f.path == opencodePluginPath && was.Files != nil:
			p.write(f.path, []byte(f.content))
		default:
			p.Kept = append(p.Kept, f.path)
			if now.Files[f.path] = was.Files[f.path]; was.Files[f.path] == "" {
				delete(now.Files, f.path)
			}
		}
	}
	for path, sum := range was.Files {
		if _, still := now.Files[path]; !still {
			p.removeFile(path, sum)
		}
	}
	if h.settings != "" {
		p.amend(h.settings, func(text string) (string, error) {
			d := document{text}
			if strings.TrimSpace(store.Text([]byte(text))) == "" {
				d.text += "{}\n"
			}
			made, err := h.addHooks(&d)
			now.Keys = append(now.Keys, slices.DeleteFunc(made, func(key string) bool { return slices.Contains(now.Keys, key) })...)
			return d.text, err
		})
	}
	i := slices.IndexFunc(h.instructions, func(path string) bool { return p.read(path) != nil })
	if now.Section = h.instructions[max(i, 0)]; slices.Contains(h.instructions, was.Section) {
		now.Section = was.Section
	}
	section, err := prompts.Text(p.tree.Root, "instructions.md")
	p.err = cmp.Or(p.err, err)
	p.amend(now.Section, func(text string) (string, error) { return withSection(text, section) })
	p.record.Hosts[h.Name] = now
}

// Remove takes out what Add put in.
func (p *Plan) Remove(h Host) {
	was := p.record.Hosts[h.Name]
	delete(p.record.Hosts, h.Name)
	if was.Files == nil { // the record is lost: only what is as pawl would write it can go
		files, _ := h.files(p.tree.Root)
		was.Files = map[string]string{}
		for _, f := range files {
			was.Files[f.path] = digest([]byte(f.content))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(was.Files)) {
		p.removeFile(path, was.Files[path])
	}
	if h.settings != "" && p.read(h.settings) != nil {
		p.amend(h.settings, func(text string) (string, error) {
			d := document{text}
			err := h.dropHooks(&d, was.Keys)
			return d.text, err
		})
		p.removeIfBare(h.settings, "{}")
	}
	for _, path := range h.instructions {
		shared := slices.ContainsFunc(slices.Collect(maps.Values(p.record.Hosts)), func(other added) bool { return p.resolve(other.Section) == p.resolve(path) })
		if !shared && strings.Contains(string(p.read(path)), sectionMark) {
			p.amend(path, withoutSection)
			p.removeIfBare(path, "")
		}
	}
}

// Edits returns the plan's edits, with the one to its record.
func (p *Plan) Edits() ([]store.Edit, error) {
	data, _ := json.MarshalIndent(p.record, "", "  ") // maps and strings
	if len(p.record.Hosts) == 0 {
		p.write(Record, nil)
	} else if data = append(data, '\n'); store.Lines(p.read(Record)) != string(data) {
		p.write(Record, data)
	}
	var edits []store.Edit
	for _, path := range slices.Sorted(maps.Keys(p.edits)) {
		if e := p.edits[path]; e.Action() != "unchanged" {
			edits = append(edits, e)
		}
	}
	return edits, p.err
}

func digest(data []byte) string { return store.Digest(store.Lines(data))[:16] }

// removeFile removes one of pawl's own files. The record is not trusted to name any other.
func (p *Plan) removeFile(path, sum string) {
	if !filepath.IsLocal(path) || !Owns(filepath.ToSlash(filepath.Clean(path))) && path != opencodePluginPath {
		return
	}
	if old := p.read(path); old != nil && digest(old) != sum {
		p.Kept = append(p.Kept, path)
	} else {
		p.write(path, nil)
	}
}

// amend changes a file that is also the user's.
func (p *Plan) amend(path string, change func(string) (string, error)) {
	old := p.read(path)
	text, err := change(string(old))
	if err != nil {
		p.err = cmp.Or(p.err, event.Misusef("correct the file and try again; nothing was written", "%s: %v", path, err))
	}
	if old == nil && !slices.Contains(p.record.Created, path) {
		p.record.Created = append(p.record.Created, path)
	}
	p.write(path, append([]byte{}, text...))
}

// removeIfBare removes a file that pawl created, unless the user has put something in it.
func (p *Plan) removeIfBare(path, bare string) {
	if i := slices.Index(p.record.Created, path); i >= 0 {
		if p.record.Created = slices.Delete(p.record.Created, i, i+1); strings.TrimSpace(string(p.read(path))) == bare {
			p.write(path, nil)
		}
	}
}

// resolve follows links, since CLAUDE.md is often one to AGENTS.md.
func (p *Plan) resolve(path string) string {
	rel, _ := store.Inside(p.tree.Root, store.Resolve(p.tree.Abs(path)))
	return rel
}

func (p *Plan) read(path string) []byte {
	path = p.resolve(path)
	e, ok := p.edits[path]
	if !ok {
		data, err := p.tree.Read(path)
		e, p.err = store.Edit{Path: path, Old: data, New: data}, cmp.Or(p.err, err)
		p.edits[path] = e
	}
	return e.New
}

func (p *Plan) write(path string, data []byte) {
	p.read(path)
	e := p.edits[p.resolve(path)]
	if e.New = data; filepath.IsAbs(e.Path) && e.Action() != "unchanged" {
		p.err = cmp.Or(p.err, fmt.Errorf("%s is a link to %s, outside the project, which pawl will not change; nothing was written", path, e.Path))
	}
	p.edits[e.Path] = e
}
