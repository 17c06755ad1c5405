// Package offer owns the edits that pawl proposes: what they are made of, their
// ids, where they wait, and how several become one all-or-nothing write.
package offer

import (
	"encoding/json"
	"go/format"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/store"
)

// An Offer is an edit that pawl would make.
type Offer struct {
	// ID is derived from the rest when the offer is put on a Shelf.
	ID      string   `json:"id,omitempty"`
	Action  string   `json:"action"` // such as create_method
	Target  string   `json:"target"` // such as basket.Basket.Total
	Changes []Change `json:"changes"`
	// Needs names packages of the library, by the folder of the module that must have them.
	// They are copied, with their requirements, when the offer is accepted.
	Needs map[string][]string `json:"needs,omitempty"`
}

// A Change is what an offer does to one file: it gives it Content, or applies Patch.
// Patches to one file can be accepted together or one after the other.
type Change struct {
	Path string `json:"path"` // from the project's root
	// Base is the Digest of the file that the change was made against.
	Base    string `json:"base"`
	Content []byte `json:"content,omitempty"`
	Patch   *Patch `json:"patch,omitempty"`
}

// repeats reports whether two changes are one patch, as when two offers need the same new type.
func (c Change) repeats(other Change) bool {
	return c.Patch != nil && other.Patch != nil && c.Path == other.Path && c.Patch.Into == other.Patch.Into && c.Patch.Text == other.Patch.Text
}

// Digest identifies a file's content. It is empty for nil, which stands for no file.
func Digest(content []byte) string {
	if content == nil {
		return ""
	}
	return store.Digest(content)
}

// New returns an offer that creates or rewrites whole files.
func New(action, target string, edits ...store.Edit) Offer {
	o := Offer{Action: action, Target: target}
	for _, e := range edits {
		o.Changes = append(o.Changes, Change{Path: e.Path, Base: Digest(e.Old), Content: e.New})
	}
	return o
}

// Need adds packages of the library, such as "story", to what the offer brings.
func (o *Offer) Need(m *library.Module, names ...string) {
	if m.Direct {
		return
	}
	if o.Needs == nil {
		o.Needs = map[string][]string{}
	}
	o.Needs[m.Dir] = append(o.Needs[m.Dir], names...)
}

func (o Offer) id() string {
	o.ID = ""
	content, _ := json.Marshal(o)
	return "o_" + store.Digest(content)[:8]
}

// Event returns the offer as the stream shows it.
func (o Offer) Event() event.Offer {
	e := event.Offer{ID: o.ID, Action: o.Action, Target: o.Target}
	for _, c := range o.Changes {
		e.Files = append(e.Files, c.Path)
	}
	for _, dir := range slices.Sorted(maps.Keys(o.Needs)) {
		e.Files = append(e.Files, path.Join(dir, library.Folder), path.Join(dir, "go.mod"), path.Join(dir, "go.sum"))
	}
	slices.Sort(e.Files)
	e.Files = slices.Compact(e.Files)
	return e
}

// Preview returns the source that the offer's last patch adds, or "" if it writes whole files.
func (o Offer) Preview() string {
	if len(o.Changes) == 0 || o.Changes[len(o.Changes)-1].Patch == nil {
		return ""
	}
	text := o.Changes[len(o.Changes)-1].Patch.Text
	if formatted, err := format.Source([]byte(text)); err == nil {
		text = string(formatted)
	}
	return strings.ReplaceAll(strings.TrimSpace(text), "\t", "    ")
}

// Prepend puts changes ahead of the offer's own, leaving out any that it would then have twice.
func (o *Offer) Prepend(changes []Change) {
	var all []Change
	for _, c := range slices.Concat(changes, o.Changes) {
		if !slices.ContainsFunc(all, c.repeats) {
			all = append(all, c)
		}
	}
	o.Changes = all
}

// SameJob reports whether two offers would do the same thing, if perhaps in different ways.
func (o Offer) SameJob(other Offer) bool {
	return o.Action == other.Action && o.Target == other.Target && o.folder() == other.folder()
}

func (o Offer) folder() string {
	if len(o.Changes) == 0 {
		return ""
	}
	return path.Dir(o.Changes[len(o.Changes)-1].Path)
}

// Distinct keeps the first of the offers that would do the same job.
func Distinct(offers []Offer) (kept []Offer) {
	for _, o := range offers {
		if !slices.ContainsFunc(kept, o.SameJob) {
			kept = append(kept, o)
		}
	}
	return kept
}
