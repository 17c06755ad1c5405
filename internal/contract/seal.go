package contract

import (
	"maps"
	"slices"

	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/store"
)

// Seal completes the record of a move to its phase, with the digests of the documents as they
// will be. It returns an edit for each file that the move covers, most of which change nothing.
func (b *Board) Seal(c *Contract, r *Record, holds []Scenario) (edits []store.Edit, err error) {
	contents := map[string][]byte{}
	if c.Kind.Mirror != nil {
		if contents, err = c.Kind.Mirror(b, c, r.Phase, holds); err != nil {
			return nil, err
		}
	}
	locked, scenarios := c.Files, c.Scenarios
	if r.Phase == Red || r.Phase == Done {
		locked = slices.Concat(c.Files, c.Later)
	} else if len(c.Later) > 0 {
		scenarios = nil // they are lane test's to write
	}
	r.Kind, r.Locked, r.Scenarios = c.Kind.Name, map[string]string{}, map[string]string{}
	for _, s := range scenarios {
		r.Scenarios[s.Key] = s.Digest()
	}
	files := slices.Concat(locked, slices.Collect(maps.Keys(contents)), r.Frozen.Files())
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		e := store.Edit{Path: file}
		if e.Old, err = b.Read(file); err != nil {
			return nil, err
		}
		if e.New = contents[file]; e.New == nil {
			e.New = e.Old
		}
		if edits = append(edits, e); r.Phase != Draft && slices.Contains(locked, file) {
			r.Locked[file] = ledger.Digest(file, e.New)
		}
	}
	return edits, nil
}

// KeepFrozen adds to a set the parts that an earlier approval of the contract froze.
func (b *Board) KeepFrozen(c *Contract, set freeze.Set) error {
	for file := range c.Record.Frozen {
		f, err := b.Cut(file)
		if err != nil {
			return err
		}
		set.Keep(c.Record.Frozen, f)
	}
	return nil
}

// Wired returns the parts that a contract has frozen, as they are now that they are wired.
func (b *Board) Wired(c *Contract) (freeze.Set, error) {
	wired := freeze.Set{}
	for file, parts := range c.Record.Frozen {
		f, err := b.Cut(file)
		if err != nil {
			return nil, err
		}
		now := freeze.Whole(f)[file]
		maps.DeleteFunc(now, func(name, _ string) bool { return parts[name] == "" })
		wired[file] = now
	}
	return wired, nil
}

// Reworked returns the files in which a done contract's tests differ from those of its last approval.
func (b *Board) Reworked(c *Contract) ([]string, error) {
	var files []string
	for _, file := range b.frozenAndBeside(c.Record.Frozen) {
		f, err := b.Cut(file)
		if err != nil {
			return nil, err
		}
		if len(c.Record.Frozen.Breaches(f, b.frozenElsewhere(file))) > 0 {
			files = append(files, file)
		}
	}
	return files, nil
}

// An Unproven is a scenario, or one outcome step of it, that did not fail at red.
type Unproven struct {
	Scenario
	Step string
}

// Unproven returns all that held at red, and so has yet to be seen to fail.
func (c *Contract) Unproven() []Unproven {
	var all []Unproven
	for _, s := range c.Scenarios {
		before := len(all)
		for _, h := range c.Record.Held {
			if h.Scenario == s.Key {
				all = append(all, Unproven{s, h.Step})
			}
		}
		if len(all) == before && slices.Contains(c.Record.Holds, s.Key) {
			all = append(all, Unproven{s, ""})
		}
	}
	return all
}

// FailsIn reports whether an example shows it failing on an assertion.
func (u Unproven) FailsIn(e event.Example) bool {
	if !u.RunBy(e) || u.Step == "" {
		return u.RunBy(e) && e.State == event.Failing
	}
	return slices.ContainsFunc(e.Steps, func(s event.Step) bool { return s.Outcome && s.Text == u.Step && s.State == event.Failing })
}

// Spans reports whether a line lies between the scenario's heading and its last step, or is its row.
func (s Scenario) Spans(line int) bool {
	last := s.Heading
	if n := len(s.Steps); n > 0 {
		last = max(last, s.Steps[n-1].Line)
	}
	return line == s.Line || s.Heading <= line && line <= last
}
