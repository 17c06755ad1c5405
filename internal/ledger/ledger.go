// Package ledger owns the record of what people approved: one append-only file of
// JSON Lines for each contract, under .pawl/approvals, and the signatures on its entries.
package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// Dir holds the ledger, relative to the project's root.
const Dir = ".pawl/approvals"

// Version is the format of an entry.
const Version = 1

const extension = ".jsonl"

// An Action is what a person did.
type Action string

// The actions.
const (
	Spec   Action = "spec"
	Red    Action = "red"
	Done   Action = "done"
	Design Action = "design"
	Reopen Action = "reopen"
	Edit   Action = "edit"
)

// An Entry is one act of a person.
type Entry struct {
	V int `json:"v"`
	// Contract names what was approved, and so the entry's file: see Path.
	Contract string    `json:"contract"`
	Action   Action    `json:"action"`
	By       string    `json:"by"` // Name <email>
	At       time.Time `json:"at"`
	// Files gives the Digest of each file that the entry covers.
	Files map[string]string `json:"files,omitempty"`
	// Lists holds what else the action records, such as the scenarios that it covers.
	Lists map[string][]string `json:"lists,omitempty"`
	// Previous is the digest of the line before, so that none can be moved or dropped.
	Previous string `json:"previous,omitempty"`
	// Signature covers the line as it would be without it, and so must come last.
	Signature string `json:"signature,omitempty"`

	// Line is the entry's place in its file.
	Line int `json:"-"`
	text string
}

// Place is the file and line of the entry.
func (e Entry) Place() string { return event.At(Path(e.Contract), e.Line) }

// Path returns the ledger file of a contract, which is named by a path from the project's root.
func Path(contract string) string { return Dir + "/" + contract + extension }

// Holds reports whether a path is a ledger file.
func Holds(path string) bool {
	return strings.HasPrefix(path, Dir+"/") && strings.HasSuffix(path, extension)
}

// Damage is a ledger file that cannot be trusted.
type Damage struct {
	At    string
	Cause string
}

// Remedy is the way out of any Damage.
const Remedy = "restore the file with git; where two branches approved the same contract, keep one side whole, and approve again"

func (d *Damage) Error() string {
	return fmt.Sprintf("%s: the ledger is damaged: %s; %s", d.At, d.Cause, Remedy)
}

// Parse reads the ledger file at path. Its error is a *Damage.
func Parse(path string, data []byte) ([]Entry, error) {
	var entries []Entry
	previous := ""
	for i, line := range strings.Split(store.Lines(data), "\n") {
		e := Entry{Line: i + 1, text: strings.TrimSpace(line)}
		if e.text == "" {
			continue
		}
		cause, err := "", json.Unmarshal([]byte(e.text), &e)
		switch {
		case strings.HasPrefix(line, "<<<<<<<"):
			cause = "it holds a merge conflict"
		case e.V > Version:
			cause = fmt.Sprintf("the entry has format %d, which needs a newer pawl", e.V)
		case err != nil:
			cause = "the line is not an entry: " + err.Error()
		case e.V < 1 || e.Action == "" || e.By == "" || e.At.IsZero():
			cause = "the entry lacks its v, action, by or at"
		case Path(e.Contract) != path:
			cause = "the entry belongs in " + Path(e.Contract)
		case e.Previous != previous:
			cause = "the entry does not follow the one before it"
		}
		if cause != "" {
			return nil, &Damage{event.At(path, e.Line), cause}
		}
		entries, previous = append(entries, e), e.digest()
	}
	if data != nil && len(entries) == 0 {
		return nil, &Damage{path, "it is empty"}
	}
	return entries, nil
}

func (e Entry) digest() string { return store.Digest(e.text)[:digestLength] }

// Read returns a contract's entries, oldest first. It does not verify signatures.
func Read(tree store.Tree, contract string) ([]Entry, error) {
	data, err := tree.Read(Path(contract))
	if err != nil {
		return nil, err
	}
	return Parse(Path(contract), data)
}

// Contracts returns the names of all that have a ledger file, single edits among them.
func Contracts(tree store.Tree) ([]string, error) {
	var names []string
	err := filepath.WalkDir(tree.Abs(Dir), func(path string, d fs.DirEntry, err error) error {
		if rel, _ := store.Inside(tree.Abs(Dir), path); err == nil && !d.IsDir() && strings.HasSuffix(rel, extension) {
			names = append(names, strings.TrimSuffix(rel, extension))
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

// Append returns the edit that adds an entry to its contract's file. sign may be nil.
func Append(tree store.Tree, e Entry, sign func(payload string) (string, error)) (store.Edit, error) {
	edit, err := tree.Edit(Path(e.Contract), nil)
	if err != nil {
		return edit, err
	}
	earlier, err := Parse(edit.Path, edit.Old)
	if err != nil {
		return edit, err
	}
	e.V, e.Previous, e.Signature = Version, "", ""
	var text strings.Builder
	for _, before := range earlier {
		text.WriteString(before.text + "\n")
		e.Previous = before.digest()
	}
	if e.text, err = encode(e); err == nil && sign != nil {
		if e.Signature, err = sign(e.text); err == nil {
			e.text, err = encode(e)
		}
	}
	edit.New = []byte(text.String() + e.text + "\n")
	return edit, err
}

func encode(e Entry) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(e)
	return strings.TrimSpace(b.String()), err
}

// Added returns the entries that a file has gained. It is damaged if it has lost or changed any.
func Added(path string, old, now []byte) ([]Entry, error) {
	entries, err := Parse(path, now)
	if err != nil {
		return nil, err
	}
	before, _ := Parse(path, old) // what was damaged may be repaired
	// Each entry holds the digest of the one before, so the last stands for all.
	if n := len(before); n > len(entries) || n > 0 && before[n-1].text != entries[n-1].text {
		return nil, &Damage{path, "entries that it had at the base are gone or changed"}
	}
	return entries[len(before):], nil
}
