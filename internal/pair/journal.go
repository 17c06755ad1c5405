package pair

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// journalFile lists the refactoring steps that were kept. It is meant to be committed.
const journalFile = ".pawl/refactorings.jsonl"

// An entry is one kept step.
type entry struct {
	Version   int    `json:"v"`
	Target    string `json:"target"`
	Technique string `json:"technique"`
	Step      string `json:"step"`
	// Does and Undoes are the prints of the step, and of its reverse.
	Does   string `json:"does"`
	Undoes string `json:"undoes"`
	// Before identifies the files as the step found them.
	Before map[string]string `json:"before"`
}

type journal []entry

func (p *Pair) readJournal() (j journal, err error) {
	data, err := p.project.Read(journalFile)
	for i, line := range strings.Split(store.Lines(data), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var e entry
		if json.Unmarshal([]byte(line), &e) != nil || e.Version != 1 {
			return nil, event.Misusef("correct or remove that line", "%s:%d is not an entry that this pawl can read", journalFile, i+1)
		}
		j = append(j, e)
	}
	return j, err
}

// record returns the edit that adds entries to the journal.
func (p *Pair) record(entries []entry) (edit, error) {
	e, err := p.project.Edit(journalFile, nil)
	if e.New = []byte(store.Text(e.Old)); len(e.New) > 0 && !bytes.HasSuffix(e.New, []byte("\n")) {
		e.New = append(e.New, '\n')
	}
	for _, entry := range entries {
		line, _ := json.Marshal(entry) // it is all strings
		e.New = append(append(e.New, line...), '\n')
	}
	return e, err
}

func newEntry(target, technique, step string, edits []edit) entry {
	e := entry{Version: 1, Target: target, Technique: technique, Step: step, Before: map[string]string{}}
	var reversed []edit
	for _, each := range edits {
		e.Before[each.Path], reversed = shape(each.Old), append(reversed, edit{Path: each.Path, Old: each.New, New: each.Old})
	}
	e.Does, e.Undoes = printOf(edits), printOf(reversed)
	return e
}

// shape identifies content, whatever its format and comments.
func shape(content []byte) string {
	return store.Digest(source.Canonical([]byte(store.Lines(content))))[:12]
}

// printOf identifies a change by the lines that it takes away and adds, so that it
// is known again after other parts of its files have changed.
func printOf(edits []edit) string {
	balance := map[string]int{}
	for _, e := range edits {
		for sign, content := range map[int][]byte{-1: e.Old, +1: e.New} {
			for line := range strings.Lines(store.Lines(content)) {
				if line = strings.Join(strings.Fields(line), ""); line != "" && !strings.HasPrefix(line, "//") {
					balance[e.Path+"\x00"+line] += sign
				}
			}
		}
	}
	var lines []string
	for _, line := range slices.Sorted(maps.Keys(balance)) {
		if balance[line] != 0 {
			lines = append(lines, fmt.Sprint(balance[line], line))
		}
	}
	if lines == nil { // it only moves lines or edits comments, and is known by its result
		for _, e := range edits {
			lines = append(lines, e.Path, store.Lines(e.New))
		}
	}
	return store.Digest(lines...)[:12]
}

// forbids returns why edits may not be made, if they repeat or reverse a kept step.
func (j journal) forbids(edits []edit) error {
	does := printOf(edits)
	for _, kept := range j {
		goesBack := !slices.ContainsFunc(edits, func(e edit) bool { return kept.Before[e.Path] != shape(e.New) || shape(e.New) == shape(e.Old) })
		switch {
		case does == kept.Does:
			return fmt.Errorf("it repeats a step that %s holds: %s", journalFile, kept)
		case does == kept.Undoes || goesBack:
			return fmt.Errorf("it reverses a step that %s holds: %s", journalFile, kept)
		}
	}
	return nil
}

func (e entry) String() string { return fmt.Sprintf("%s (%s, on %s)", e.Step, e.Technique, e.Target) }

func (j journal) String() string {
	var b strings.Builder
	for _, e := range j[max(len(j)-50, 0):] {
		fmt.Fprintln(&b, "-", e)
	}
	return b.String()
}
