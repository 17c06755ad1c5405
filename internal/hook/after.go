package hook

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// maxInspected is how many of a call's Go files get findings.
const maxInspected = 20

// after tells the agent of protected files that its call changed, and of faults in the Go files that it wrote.
func (c *call) after(ctx context.Context) (host.Answer, error) {
	var notes, written []string
	err := c.update(ctx, func(m *memory) error {
		p, ok := m.Calls[c.key()]
		if !ok {
			if c.Tool.Kind != host.Shell { // an edit says what it wrote, with or without a memory of it
				plan, _ := guard.Foresee(ctx, c.Tool, c.Dir, c.project.Root)
				for _, w := range plan.Writes {
					written = append(written, w.Path)
				}
			}
			return m.meet(c.Started, c.Tool.Agent)
		}
		written = p.Files
		found, err := c.end(ctx, m, c.key())
		if found {
			notes = append(notes, c.describe(m.Tampered))
		}
		return err
	})
	written = slices.DeleteFunc(written, func(file string) bool {
		rel, inside := store.Inside(c.project.Root, file)
		_, err := os.Stat(file)
		return !inside || !source.IsGo(rel) || err != nil
	})
	if written = slices.Compact(written); err == nil && c.broken == nil && len(written) > 0 {
		if text := findings(ctx, c.project.Root, written[:min(len(written), maxInspected)]); text != "" {
			notes = append(notes, text)
		}
	}
	if notes == nil {
		return host.Answer{}, err
	}
	return host.Answer{ForAgent: "pawl: " + strings.Join(notes, "\n")}, err
}

// end compares the files with how they stood before a call, and reports whether it tampered with any.
func (c *call) end(ctx context.Context, m *memory, key string) (found bool, err error) {
	p := m.Calls[key]
	g, err := c.guard(ctx, m)
	if err != nil {
		return false, err
	}
	g.Agent = p.Agent
	before := guard.Load(c.cache, p.Snapshot)
	if delete(m.Calls, key); before == nil { // the cache was emptied
		return false, nil
	}
	files := slices.Concat(g.Watched(), p.Files, slices.Collect(maps.Keys(before)))
	own := guard.Load(c.cache, p.Named)
	maps.Copy(before, own)
	slices.Sort(files)
	files = slices.Compact(files)
	now := guard.LookAt(files, before)
	for _, file := range files {
		if before[file].Same(now[file]) {
			continue
		}
		// A call that is known to write only its own files did not change the others: a person did.
		named := slices.ContainsFunc(p.Files, func(own string) bool { return own == file || guard.SameFile(own, file) })
		if !named && !p.Opaque || slices.Contains(p.Undone, file) {
			continue
		}
		old, kept := before[file].Content(c.cache)
		data := guard.Read(file)
		if !kept || guard.Received(c.project, file, data, p.Began) || p.Moves && c.fromGit(ctx, file, data) {
			continue
		}
		if r := c.judged(g, file, old, data, before[file].Executable); r != nil {
			m.note(tampering{File: file, Before: before[file], After: now[file], Why: r.Reason, Rules: r.Rule == "ledger" || r.Rule == "pawl"})
			found = true
		}
	}
	if p.Moves || p.Recasts || slices.ContainsFunc(p.Files, func(file string) bool { return g.Book.RoleOf(c.project.Rel(file)) == contract.Document }) {
		m.Ledger = ""
		if g, err = c.guard(ctx, m); err == nil {
			g.InHand() // now, so that the next call does not wait for it
		}
	}
	if !found {
		own.Discard(c.cache)
	}
	if m.forget(c.cache, p.Named); p.Snapshot != m.Snapshot {
		m.forget(c.cache, p.Snapshot)
	}
	if m.settle(); err == nil && p.Opaque { // all that has changed has been judged
		err = c.remember(ctx, m, g, false)
	}
	return found && len(m.Tampered) > 0, err
}

func (c *call) judged(g *guard.Guard, file string, old, now []byte, wasExecutable bool) *contract.Refusal {
	if (old == nil) != (now == nil) || string(old) != string(now) {
		return g.Judged(file, old, now)
	} else if wasExecutable {
		return g.Judge(guard.Write{Path: file, Chmod: true})
	}
	return nil
}

// fromGit reports whether a file is as a merge, a checkout or the like may have left it.
func (c *call) fromGit(ctx context.Context, file string, data []byte) bool {
	rel, inside := store.Inside(c.project.Root, file)
	if !inside || strings.HasPrefix(rel, ".git/") {
		return false
	} else if data == nil || strings.Contains(string(data), "\n>>>>>>> ") {
		return true
	}
	repo := &change.Repo{Root: c.project.Root}
	blob, err := repo.Git(ctx, "hash-object", "--", rel)
	if err == nil {
		_, err = repo.Git(ctx, "cat-file", "-e", blob)
	}
	return err == nil
}

// describe says what was changed, and how to put it back.
func (c *call) describe(all []tampering) string {
	var text strings.Builder
	text.WriteString("protected files changed during your work:\n")
	for _, t := range all[:min(len(all), 10)] {
		fmt.Fprintf(&text, "  %s\n", t.Why)
	}
	if len(all) > 10 {
		fmt.Fprintf(&text, "  and %d more\n", len(all)-10)
	}
	fmt.Fprintf(&text, "If a call of yours did it, put them back as they were just before, with: pawl hook restore %s\n", c.id())
	text.WriteString("(git checkout would also undo what a person has not committed.) If not, a person has edited them: leave them, and run\npawl escalate general \"why\", then stop.")
	return text.String()
}
