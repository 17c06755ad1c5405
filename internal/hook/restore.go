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
	c := &call{project: p, cache: store.Cache(p.Cache.Path(guard.Sessions, filepath.Base(id)))}
	if _, ok := c.cache.Get(memoryName); !ok {
		return event.Misusef("give the id that the hook's message named, in the same project", "there is no session %q", id)
	}
	return c.update(ctx, func(m *memory) error {
		m.settle()
		var edits []store.Edit
		for _, t := range m.Tampered {
			old, ok := t.Before.Content(c.cache)
			if !ok {
				return fmt.Errorf("pawl's copy of %s is lost; ask a person to restore it", p.Rel(t.File))
			}
			edit, err := p.Edit(p.Rel(t.File), old)
			if err != nil {
				return err
			}
			guard.Receive(p, edit)
			if edits = append(edits, edit); edit.Old != nil {
				if err := c.cache.PutFile(filepath.Join("replaced", t.After.Digest, filepath.Base(t.File)), edit.Old); err != nil {
					return err
				}
			}
		}
		if err := p.Apply(ctx, edits); err != nil {
			return err
		}
		for i, t := range m.Tampered {
			wrote := event.Wrote{Path: edits[i].Path, Action: edits[i].Action()}
			if edits[i].Old != nil {
				wrote.Detail = "what it held is in " + c.cache.Path("replaced", t.After.Digest, filepath.Base(t.File))
			}
			if s.Emit(wrote); t.Before.Executable {
				if err := os.Chmod(t.File, 0o755); err != nil {
					return err
				}
			}
		}
		if len(edits) == 0 {
			s.Emit(event.Note{Message: "there is nothing to put back"})
		}
		m.Tampered = nil
		return nil
	})
}
