package selector

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// A Memory is what earlier runs left in the cache, and what this one adds.
type Memory struct {
	// Names holds the test behind each id that a briefing gave.
	Names map[string]string
	// Decoys holds, by id, the names that look as if they were above a test and are not.
	Decoys map[string][]string
	// Failed holds the examples that called for action when they last ran, by id.
	Failed map[string]Failure

	fresh map[string]Failure
	cured []string
}

// A Failure names an example, or with no Test a whole package.
type Failure struct{ Dir, Test string }

const (
	memoryEntry = "failures"
	maxNames    = 20000
	// maxFailures is how many of a run's failures are remembered singly; for the rest, their packages are.
	maxFailures = 2000
)

// Recall reads the memory.
func Recall(cache store.Cache) *Memory {
	m, _ := store.Load[Memory](cache, memoryEntry)
	if m.Names == nil || m.Failed == nil {
		m.Names, m.Failed = map[string]string{}, map[string]Failure{}
	}
	if m.Decoys == nil {
		m.Decoys = map[string][]string{}
	}
	m.fresh = map[string]Failure{}
	return &m
}

// Note takes in a result of this run.
func (m *Memory) Note(e event.Example) {
	if _, failed := m.Failed[e.ID]; failed && !e.State.Actionable() {
		m.cured = append(m.cured, e.ID)
	}
	if e.State.Actionable() && len(m.fresh) >= maxFailures {
		m.fresh[event.ID(e.Package, "")] = Failure{Dir: e.Dir}
	} else if e.State.Actionable() {
		m.fresh[e.ID] = Failure{e.Dir, e.Test}
		delete(m.Decoys, e.ID)
		if names := decoys(e.Test, strings.Split(e.Name, event.Separator)[1:]); len(names) > 0 && e.Kind == "" {
			m.Decoys[e.ID] = names
		}
	}
}

// decoys returns the starts of a test's name that end at a slash within one of its labels.
// Subtest "a" is no parent of subtest "a/b", though their names say so.
func decoys(test string, labels []string) (names []string) {
	if source.SubtestName(strings.Join(labels, "/")) != test {
		return nil
	}
	at := 0
	for _, label := range labels {
		label = source.SubtestName(label)
		for i := range len(label) {
			if label[i] == '/' {
				names = append(names, test[:at+i])
			}
		}
		at += len(label) + 1
	}
	return names
}

// Save stores the memory. finished are the jobs that ran to their end: what they
// did not report as failed has passed or is gone.
func (m *Memory) Save(ctx context.Context, cache store.Cache, finished []gotest.Job) error {
	selections := map[string]gotest.Selection{}
	for _, job := range finished {
		selections[job.Package.Rel] = job.Select
	}
	return m.Store(ctx, cache, func(f Failure) bool {
		s, ran := selections[f.Dir]
		only := s.Only
		s.Only = nil
		return ran && s.All() && (len(only) == 0 || slices.Contains(only, f.Test))
	})
}

// Store is Save for any language. ran reports whether the run would have told of a failure.
func (m *Memory) Store(ctx context.Context, cache store.Cache, ran func(Failure) bool) error {
	if len(m.fresh)+len(m.Failed) == 0 {
		return nil
	}
	unlock, err := cache.Lock(ctx, memoryEntry)
	if err != nil {
		return err
	}
	defer unlock()
	latest := Recall(cache) // another pawl may have saved meanwhile
	maps.DeleteFunc(latest.Failed, func(_ string, f Failure) bool { return ran(f) })
	for _, id := range m.cured {
		delete(latest.Failed, id)
	}
	if len(latest.Names) > maxNames {
		clear(latest.Names)
		clear(latest.Decoys)
	}
	for id, f := range m.fresh {
		latest.Failed[id], latest.Names[id] = f, f.Test
		if delete(latest.Decoys, id); m.Decoys[id] != nil {
			latest.Decoys[id] = m.Decoys[id]
		}
	}
	return store.Save(cache, memoryEntry, latest)
}
