package hook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/store"
)

// A tampering is a change that a tool call made, and that the guard would have refused.
type tampering struct {
	File          string
	Before, After guard.Shot
	Why           string
	// Rules is set if the file is one that pawl takes its rules from.
	Rules bool
}

// note adds a tampering. A file changed twice is still to go back to what it first was.
func (m *memory) note(t tampering) {
	if i := slices.IndexFunc(m.Tampered, func(earlier tampering) bool { return earlier.File == t.File }); i >= 0 {
		if m.Tampered[i].After.Same(t.Before) {
			t.Before = m.Tampered[i].Before
		}
		m.Tampered = slices.Delete(m.Tampered, i, i+1)
	}
	if !t.Before.Same(t.After) {
		m.Tampered = append(m.Tampered, t)
	}
}

// settle drops the tamperings whose files have changed again: they have been put back, or a person has taken them over.
func (m *memory) settle() {
	m.Tampered = slices.DeleteFunc(m.Tampered, func(t tampering) bool { return !t.After.Same(guard.Look(t.File)) })
}

// id names the session to `pawl hook restore`.
func (c *call) id() string { return filepath.Base(string(c.cache)) }

// Restore puts back the protected files that a session's tool calls changed. It leaves
// alone any that has changed since, and keeps in the cache what it replaces.
func Restore(ctx context.Context, s *app.Session, id string) error {
	p, err := open(ctx, s.Dir) // the config may be one of the files
	if p == nil {
		return err
	}
	// In the agent's sandbox, the hooks' cache can be read but not written.
	own, _ := store.UserCache() // open has found it
	var session store.Cache
	var m memory
	found := slices.ContainsFunc([]store.Cache{p.Cache, own.Project(p.Root)}, func(cache store.Cache) (ok bool) {
		session = store.Cache(cache.Path(guard.Sessions, filepath.Base(id)))
		m, ok = store.Load[memory](session, memoryName)
		return ok
	})
	if !found {
		return event.Misusef("give the id that the hook's message named, in the same project", "there is no session %q", id)
	}
	if m.settle(); len(m.Tampered) == 0 {
		s.Emit(event.Note{Message: "there is nothing to put back"})
	}
	var edits []store.Edit
	var receipts []event.Wrote
	for _, t := range m.Tampered {
		old, ok := t.Before.Content(session)
		if !ok {
			return fmt.Errorf("pawl's copy of %s is lost; ask a person to restore it", p.Rel(t.File))
		}
		edit, err := p.Edit(p.Rel(t.File), old)
		receipt := event.Wrote{Path: edit.Path, Action: edit.Action()}
		if kept := filepath.Join("replaced", t.After.Digest, filepath.Base(t.File)); err == nil && edit.Old != nil {
			receipt.Detail, err = "what it held is in "+p.Cache.Path(kept), p.Cache.PutFile(kept, edit.Old)
		}
		if err != nil {
			return err
		}
		edits, receipts = append(edits, edit), append(receipts, receipt)
	}
	guard.Receive(p, edits...)
	if err := p.Apply(ctx, edits); err != nil {
		return err
	}
	for i, t := range m.Tampered {
		if s.Emit(receipts[i]); t.Before.Executable {
			if err := os.Chmod(t.File, 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}
