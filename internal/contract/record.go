package contract

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/ledger"
)

// Resolve is the action of a person who answers a contract's escalations. It moves no phase.
const Resolve ledger.Action = "resolve"

// A Record is what people have approved of one contract. Each entry of the ledger
// holds all of it but Resolved, so the last one that moves the phase stands alone.
type Record struct {
	Kind string
	// Phase is empty if no approval is recorded.
	Phase Phase
	// Locked gives the digest of each document, and Scenarios that of each scenario by its key.
	Locked, Scenarios map[string]string
	// Red holds the keys of the scenarios approved as red, and Holds those among them that passed.
	Red, Holds []string
	// Held are the outcome steps that did not fail at red.
	Held   []Held
	Frozen freeze.Set
	// Seen holds the whole of each test file whose edits a person saw at red, so that `kept` need not ask again.
	Seen freeze.Set
	// Near holds the folders of the code that the frozen tests import. If it is empty, any code may be.
	Near []string
	// Base is the commit from which the work is measured.
	Base string
	// Resolved holds the ids of the escalations that a person has answered.
	Resolved []string

	// When and Place are those of the last entry that moved the phase.
	When  time.Time
	Place string
}

// A Held is an outcome step of a scenario.
type Held struct{ Scenario, Step string }

// Entry writes the record as an entry of the contract's ledger.
func (r *Record) Entry(contract string, action ledger.Action) ledger.Entry {
	e := ledger.Entry{Contract: contract, Action: action, Files: r.Locked, Lists: map[string][]string{
		"kind": {r.Kind}, "phase": {string(r.Phase)}, "red": r.Red, "holds": r.Holds, "frozen": r.Frozen.Lines(), "resolved": r.Resolved,
		"scenarios": pairs(r.Scenarios), "seen": r.Seen.Lines(), "near": r.Near, "base": strings.Fields(r.Base),
	}}
	for _, h := range r.Held {
		e.Lists["held"] = append(e.Lists["held"], h.Scenario+"\n"+h.Step)
	}
	maps.DeleteFunc(e.Lists, func(_ string, list []string) bool { return len(list) == 0 || list[0] == "" })
	return e
}

func pairs(digests map[string]string) []string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(digests)) {
		list = append(list, digests[key]+" "+key)
	}
	return list
}

func unpair(list []string) map[string]string {
	digests := map[string]string{}
	for _, pair := range list {
		digest, key, _ := strings.Cut(pair, " ")
		digests[key] = digest
	}
	return digests
}

// after returns the phase that an entry leads to, or "" if it may not follow that phase.
func after(from Phase, e ledger.Entry) Phase {
	design := slices.Contains(e.Lists["kind"], DesignKind)
	switch {
	case e.Action == ledger.Spec && from != Red && !design, e.Action == ledger.Design && design:
		return Specified
	case e.Action == ledger.Red && from.InFlight() && !design:
		return Red
	case e.Action == ledger.Done && (from == Red || from == Specified && design):
		return Done
	case e.Action == ledger.Reopen && slices.Contains(e.Lists["phase"], string(Specified)):
		if from == Red {
			return Specified
		}
	case e.Action == ledger.Reopen:
		return Draft
	}
	return ""
}

// replay works out a record from a contract's entries. Its error is a *ledger.Damage.
func replay(entries []ledger.Entry) (*Record, error) {
	r := &Record{}
	var last *ledger.Entry
	for i, e := range entries {
		if r.Resolved = append(r.Resolved, e.Lists["resolved"]...); e.Action == Resolve {
			continue
		}
		next := after(r.Phase, e)
		if next == "" {
			return nil, &ledger.Damage{At: e.Place(), Cause: fmt.Sprintf("%q cannot follow the entries before it", e.Action)}
		}
		r.Phase, last = next, &entries[i]
	}
	if last == nil {
		return r, nil
	}
	lists := last.Lists
	r.Kind, r.Base = strings.Join(lists["kind"], ""), strings.Join(lists["base"], "")
	r.Locked, r.Scenarios = last.Files, unpair(lists["scenarios"])
	r.Red, r.Holds, r.Near, r.When, r.Place = lists["red"], lists["holds"], lists["near"], last.At, last.Place()
	for _, pair := range lists["held"] {
		scenario, step, _ := strings.Cut(pair, "\n")
		r.Held = append(r.Held, Held{scenario, step})
	}
	var err error
	if r.Frozen, err = freeze.Parse(lists["frozen"]); err == nil {
		r.Seen, err = freeze.Parse(lists["seen"])
	}
	if err != nil {
		return nil, &ledger.Damage{At: r.Place, Cause: err.Error()}
	}
	if r.Kind == "" || r.Phase != Draft && len(r.Locked) == 0 {
		return nil, &ledger.Damage{At: r.Place, Cause: "the entry does not say what it approves"}
	}
	return r, nil
}
