package openspec

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pawlspec/pawl/internal/event"
)

// A Listing is the answer of `list`: the changes or the specs.
type Listing struct {
	Changes []ListedChange `json:"changes,omitzero"`
	Specs   []ListedSpec   `json:"specs,omitzero"`
	Root    Root           `json:"root"`
}

// A ListedChange says how far an open change has come.
type ListedChange struct {
	Name         string `json:"name"`
	Completed    int    `json:"completedTasks"`
	Total        int    `json:"totalTasks"`
	LastModified string `json:"lastModified"`
	Status       string `json:"status"` // no-tasks, in-progress or complete
}

// A ListedSpec gives a main spec's size.
type ListedSpec struct {
	ID           string `json:"id"`
	Requirements int    `json:"requirementCount"`
}

// ListChanges lists the open changes in the order "recent" or "name".
func (p *Project) ListChanges(order string) (*Listing, error) {
	if order != "recent" && order != "name" {
		return nil, event.Misusef("use recent or name", "unknown --sort %q", order)
	}
	l := &Listing{Changes: []ListedChange{}, Root: p.root()}
	for _, name := range p.Changes {
		tasks, err := p.Tasks(name)
		if err != nil {
			return nil, err
		}
		c := ListedChange{name, ticked(tasks), len(tasks), p.modified(name).UTC().Format("2006-01-02T15:04:05.000Z"), "in-progress"}
		if c.Total == 0 {
			c.Status = "no-tasks"
		} else if c.Completed == c.Total {
			c.Status = "complete"
		}
		l.Changes = append(l.Changes, c)
	}
	if order == "recent" {
		slices.SortStableFunc(l.Changes, func(a, b ListedChange) int { return cmp.Compare(b.LastModified, a.LastModified) })
	}
	return l, nil
}

// modified returns when a file of the change was last written.
func (p *Project) modified(change string) (last time.Time) {
	home := p.Path("changes", change)
	paths := slices.Concat(p.Files(home), []string{home + "/" + metadataFile})
	if len(paths) == 1 {
		paths = append(paths, home)
	}
	for _, path := range paths {
		if info, err := os.Stat(p.Abs(path)); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

// ListSpecs lists the main specs by name.
func (p *Project) ListSpecs() (*Listing, error) {
	l := &Listing{Specs: []ListedSpec{}, Root: p.root()}
	for _, name := range p.Capabilities("") {
		spec, err := p.Spec(name)
		if err != nil {
			return nil, err
		}
		l.Specs = append(l.Specs, ListedSpec{name, len(spec.Requirements)})
	}
	return l, nil
}

func (l *Listing) String() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, c := range l.Changes {
		progress := fmt.Sprintf("%d/%d tasks", c.Completed, c.Total)
		if c.Total == 0 {
			progress = "no tasks"
		} else if c.Completed == c.Total {
			progress += " ✓"
		}
		fmt.Fprintf(w, "%s\t%s\n", c.Name, progress)
	}
	for _, s := range l.Specs {
		fmt.Fprintf(w, "%s\t%s\n", s.ID, event.Count(s.Requirements, "requirement"))
	}
	_ = w.Flush() // a Builder cannot fail
	if l.Specs != nil {
		return cmp.Or(b.String(), "There are no specs yet. Archiving a change makes them.")
	}
	return cmp.Or(b.String(), "No change is open. Start one with: pawl new change NAME")
}
