package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/setup"
	"github.com/pawlspec/pawl/internal/store"
)

// memoryName carries the format's version.
const memoryName = "memory-1"

// A memory is what the hooks keep between the events of one session. Without it they
// only do more work, and judge every stop.
type memory struct {
	// Baseline is the tree's fingerprint when the turn began, or when a stop was last let through.
	Baseline string
	// Wrote is set once a call that could write has been allowed, until a stop is let through.
	Wrote bool
	// Escalations are the ids of those that the person has been shown, or that were open when the turn began.
	Escalations []string
	// Briefed is what the agent was last told of the phase.
	Briefed string
	// Holds counts the stops refused in a row, for each sub-agent and for the main one.
	Holds map[string]int
	// Agents gives the type of each sub-agent, by its id and by its name.
	Agents map[string]string

	// InHand was worked out for the ledger that has the digest Ledger. That is empty if it is stale.
	InHand []guard.InHand
	Ledger string
	Gate   []string

	// Snapshot names the latest one of the protected files.
	Snapshot string
	Calls    map[string]pending
	Tampered []tampering
}

// A pending is a tool call that has been allowed, and has not ended.
type pending struct {
	Began time.Time
	Agent string
	// Snapshot has the protected files before the call, and Named those that it says it will write.
	Snapshot, Named string
	Files           []string
	// Undone are those of the files that git puts back.
	Undone                 []string
	Opaque, Moves, Recasts bool
}

func (m *memory) meet(id, agent string) error {
	if id != "" && agent != "" {
		m.Agents[id] = agent
	}
	return nil
}

// update lets f change the memory. Hosts run tool calls, and so hooks, side by side.
func (c *call) update(ctx context.Context, f func(*memory) error) error {
	unlock, err := c.cache.Lock(ctx, memoryName)
	if err != nil {
		return err
	}
	defer unlock()
	m := memory{Holds: map[string]int{}, Agents: map[string]string{}, Calls: map[string]pending{}}
	old, _ := c.cache.Get(memoryName)
	_ = json.Unmarshal(old, &m) // Get has checked it, and a miss leaves it empty
	if err := f(&m); err != nil {
		return err
	}
	now, err := json.Marshal(m)
	if err != nil || bytes.Equal(old, now) {
		return err
	}
	return c.cache.Put(memoryName, now)
}

// survey returns the guard, once the snapshot is up to date.
func (c *call) survey(ctx context.Context, m *memory) (*guard.Guard, error) {
	g, err := c.guard(ctx, m)
	if err == nil {
		err = c.remember(ctx, m, g, m.Wrote && c.Moment != host.Start && c.Moment != host.Prompt)
	}
	m.settle()
	return g, err
}

// guard returns the guard of the session's project, for the agent of this event.
func (c *call) guard(ctx context.Context, m *memory) (*guard.Guard, error) {
	book, err := contract.Open(c.project)
	if err != nil {
		return nil, err
	}
	if m.Gate == nil {
		m.Gate = gateFiles(ctx, c.project.Root)
	}
	return &guard.Guard{Project: c.project, Book: book, Agent: c.Agent, Gate: m.Gate, InHand: sync.OnceValue(func() []guard.InHand {
		var phases strings.Builder
		for _, s := range book.Standings {
			phases.WriteString(s.Path + string(s.Phase))
		}
		// Finding them takes git, so it is done once a turn, and again after an approval.
		if digest := store.Digest(phases.String()); m.Ledger != digest {
			m.InHand, m.Ledger = app.InHand(ctx, c.project), digest
		}
		return m.InHand
	})}, nil
}

// gateFiles returns git's pre-commit hook, or none outside a repository.
func gateFiles(ctx context.Context, root string) []string {
	file, _, err := setup.HookPath(ctx, &change.Repo{Root: root})
	if err != nil {
		return []string{}
	}
	return []string{store.Resolve(file)}
}

// remember takes a snapshot of the protected files, and stores it unless it is the last one again.
// A command left in the background can write between calls. So can a person, but not to the
// ledger, except through pawl or git: within a turn, any other change to that is tampering.
func (c *call) remember(ctx context.Context, m *memory, g *guard.Guard, betweenCalls bool) error {
	last := guard.Load(c.cache, m.Snapshot)
	now, err := guard.Take(c.cache, g.Watched(), last)
	if err != nil || last != nil && maps.Equal(now, last) {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(now)) {
		if last == nil || !betweenCalls || now[file].Same(last[file]) || !ledger.Holds(c.project.Rel(file)) {
			continue
		}
		if data := guard.Read(file); !guard.Received(c.project, file, data, time.Time{}) && !c.fromGit(ctx, file, data) {
			m.note(tampering{File: file, Before: last[file], After: now[file], Rules: true, Why: c.project.Rel(file) + " is part of the record of approvals, and pawl did not write this"})
		}
	}
	m.forget(c.cache, m.Snapshot)
	if m.Snapshot, err = now.Save(c.cache); err != nil {
		return fmt.Errorf("keeping a copy of the protected files: %w", err)
	}
	return nil
}

// forget removes a stored snapshot, unless a call under way needs it.
func (m *memory) forget(cache store.Cache, snapshot string) {
	for _, p := range m.Calls {
		if p.Snapshot == snapshot {
			return
		}
	}
	if snapshot != "" {
		_ = os.Remove(cache.Path(snapshot))
	}
}

// fresh returns the open escalations that the memory does not have.
func (m *memory) fresh(open []contract.Escalation) []contract.Escalation {
	return slices.DeleteFunc(slices.Clone(open), func(e contract.Escalation) bool { return slices.Contains(m.Escalations, e.ID) })
}

func (m *memory) know(open []contract.Escalation) {
	m.Escalations = nil
	for _, e := range open {
		m.Escalations = append(m.Escalations, e.ID)
	}
}
