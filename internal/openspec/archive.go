package openspec

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/capability"
)

// ArchiveOptions waive parts of archiving. None lets a merge lose text.
type ArchiveOptions struct {
	SkipSpecs     bool // move the change, and merge nothing
	NoValidate    bool // pass over faults of the writing
	AllowUnticked bool
}

// An Archive is the plan for archiving one change.
type Archive struct {
	Change       string `json:"change"`
	ArchivedAs   string `json:"archivedAs"`
	Path         string `json:"path"`
	SpecsUpdated bool   `json:"specsUpdated"`
	Totals       Counts `json:"totals"`

	// Issues forbid the edits if any is an error.
	Issues Issues `json:"-"`
	// Specs are the edits to the main specs, and Moves those that move the change.
	Specs []SpecEdit   `json:"-"`
	Moves []store.Edit `json:"-"`
	// From and To are the change's folder before and after.
	From string `json:"-"`
	To   string `json:"-"`
	Root Root   `json:"-"`

	folders []string // within From, parents first
}

// A SpecEdit is the merge of one delta.
type SpecEdit struct {
	store.Edit
	Counts Counts
}

// Edits returns all that the archive writes.
func (a *Archive) Edits() []store.Edit {
	edits := slices.Clone(a.Moves)
	for _, spec := range a.Specs {
		edits = append(edits, spec.Edit)
	}
	return edits
}

// Tidy moves the change's empty folders, which no edit can. Left behind, they would count as an open change.
func (a *Archive) Tidy(p *Project) {
	for _, folder := range slices.Backward(a.folders) {
		if os.Remove(p.Abs(a.From+"/"+folder)) == nil {
			_ = os.MkdirAll(p.Abs(a.To+"/"+folder), 0o777) // it holds nothing
		}
	}
}

func (c Counts) String() string {
	var parts []string
	for i, n := range []int{c.Added, c.Modified, c.Removed, c.Renamed} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", []string{"added", "modified", "removed", "renamed"}[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// Archive plans to merge a change's deltas and move it to the archive of the given day.
func (p *Project) Archive(ctx context.Context, change string, day time.Time, o ArchiveOptions) (*Archive, error) {
	a := &Archive{Change: change, ArchivedAs: change, From: p.Path("changes", change), Root: p.root()}
	if dateOf(change) == "" {
		a.ArchivedAs = day.Format(time.DateOnly) + "-" + change
	}
	a.To = p.Path("changes", "archive", a.ArchivedAs)
	a.Path = p.Abs(a.To)
	if entries, _ := os.ReadDir(a.Path); len(entries) > 0 {
		a.Issues.in(p.anchor(change)).add(Error, 1, "archive-exists", "rename this change's folder", "%s already exists", a.To)
	}
	var t trial
	if !o.SkipSpecs {
		t = p.try(ctx, change)
	}
	a.Issues = append(a.Issues, t.fit...)
	for _, issue := range t.form {
		if issue.Level == Error && (o.NoValidate || issue.Rule == noDeltas) {
			issue.Level, issue.Remedy = Warning, ""
		}
		a.Issues = append(a.Issues, issue)
	}
	if !o.AllowUnticked {
		tasks, err := p.Tasks(change)
		a.Issues.unreadable(a.From+"/tasks.md", err)
		checkTicked(&a.Issues, tasks, "do them and tick them, or pass --allow-unticked")
	}
	a.Issues.sort()
	a.Issues = slices.Compact(a.Issues)
	if a.Issues.Fail(false) {
		return a, ctx.Err()
	}
	for _, m := range t.merges {
		a.addSpec(p, m)
	}
	if receipt := p.receipt(change, t.merges); receipt != nil {
		a.Moves = append(a.Moves, store.Edit{Path: a.To + "/" + receiptFile, New: receipt})
	}
	if err := a.move(p); err != nil {
		return nil, err
	}
	return a, ctx.Err()
}

func checkTicked(out *Issues, tasks []capability.Task, remedy string) {
	for _, task := range tasks {
		if !task.Done {
			out.in(task.Path).add(Error, task.Line, "unticked", remedy,
				"%d of %s not ticked, from: %.80s", len(tasks)-ticked(tasks), event.Count(len(tasks), "task"), task.Text)
			return
		}
	}
}

func (a *Archive) addSpec(p *Project, m *merge) {
	edit := SpecEdit{store.Edit{Path: m.spec.Path}, m.counts}
	if p.Has(edit.Path) {
		// The text that was merged, not the file as it is now: Apply notices a difference.
		edit.Old = append([]byte{}, m.spec.Source...)
	}
	if !m.retired {
		edit.New = []byte(m.text)
	}
	a.Specs = append(a.Specs, edit)
	a.SpecsUpdated = a.SpecsUpdated || edit.Action() != "unchanged"
	a.Totals = Counts{a.Totals.Added + m.counts.Added, a.Totals.Modified + m.counts.Modified, a.Totals.Removed + m.counts.Removed, a.Totals.Renamed + m.counts.Renamed}
}

// move adds the edits that move each file of the change, hidden ones too.
func (a *Archive) move(p *Project) error {
	return fs.WalkDir(os.DirFS(p.Abs(a.From)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			a.folders = append(a.folders, name)
			return nil
		}
		from := a.From + "/" + name
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			a.Issues.in(from).add(Error, 1, "not-a-file", "put a copy in its place", "only plain files can be archived, and this is a link or a device")
			return nil
		}
		data, err := os.ReadFile(p.Abs(from))
		if doc, parsed := p.Parsed(from); parsed {
			data = append([]byte{}, doc.Source...)
		}
		if name != receiptFile {
			a.Moves = append(a.Moves, store.Edit{Path: a.To + "/" + name, New: data, Executable: info.Mode()&0o100 != 0})
		}
		a.Moves = append(a.Moves, store.Edit{Path: from, Old: data})
		return err
	})
}
