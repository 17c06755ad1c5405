package contract

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/story/feature"
)

// Audit returns the ways in which the files depart from what people approved of a contract.
// Tags that do not mirror the phase have the rule "tag".
func (b *Board) Audit(c *Contract) ([]event.Finding, error) {
	if c.Phase == Done && !c.IsDesign() {
		return b.auditDone(c)
	}
	found := b.auditTags(c)
	if !c.Record.Binds() {
		return found, nil
	}
	documents := slices.Concat(slices.Collect(maps.Keys(c.Record.Locked)), c.Files)
	slices.Sort(documents)
	for _, file := range slices.Compact(documents) {
		data, err := b.Read(file)
		if err != nil {
			return nil, err
		}
		if ledger.Digest(file, data) == c.Record.Locked[file] || b.consented(c.Record, file, data) {
			continue
		}
		what := "has changed since it was approved"
		if data == nil {
			what = "was approved, and is gone"
		}
		found = append(found, settled(finding("locked", file, "put it back, or ask a person to run "+c.Command("reopen"), "%s %s", file, what), file))
	}
	for _, file := range b.frozenAndBeside(c.Record.Frozen) {
		f, err := b.Cut(file)
		if err != nil {
			return nil, err
		}
		breaches := c.Record.Frozen.Breaches(f, b.frozenElsewhere(file))
		if data, _ := b.Read(file); len(breaches) == 0 || b.consented(c.Record, file, data) { // Cut has read it
			continue
		}
		for _, breach := range breaches {
			remedy := "undo that; if the test is wrong, run " + escalate(c.Name) + ", and a person can mend it and run pawl approve edit " + event.Quote(file)
			found = append(found, settled(finding("frozen", breach.At, remedy, "frozen for %s: %s", c.Name, breach.Message), file))
		}
	}
	return found, nil
}

// settled makes a finding one that `pawl approve edit` can settle.
func settled(f event.Finding, files ...string) event.Finding {
	f.Files = files
	return f
}

// frozenAndBeside returns the frozen files, and the Go tests that are compiled with them.
func (b *Board) frozenAndBeside(set freeze.Set) []string {
	files, seen := set.Files(), map[string]bool{}
	for _, file := range set.Files() {
		if dir := path.Dir(file); set.Beside(file) && !seen[dir] {
			seen[dir] = true
			files = append(files, b.testsIn(dir)...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// auditTags compares the tags with the ledger.
func (b *Board) auditTags(c *Contract) []event.Finding {
	tag := func(at, remedy, format string, args ...any) []event.Finding {
		return []event.Finding{finding("tag", at, remedy, format, args...)}
	}
	records := func(verb string) string {
		return "put it back; or, if a person meant to approve, they record that with: " + c.Command(verb)
	}
	data, _ := b.Read(c.Path) // a kind that is not one file has no tags
	tagged := c.Kind.Name == FeatureKind || c.Kind.Name == SpecKind
	f, _ := b.file(c.Path)
	switch {
	case !tagged || data == nil:
	case c.Unapproved && c.Record.Phase != Draft:
		remedy := "tag it @draft @wip; a person approves it with: " + c.Command("approve spec")
		return []event.Finding{settled(finding("tag", c.Path, remedy, "%s has no @draft or @wip tag, and no person has approved it", c.Name), c.Path)}
	case c.Phase == Draft:
		wasSo := f.Before() != nil && !hasTagLine(f.Before(), feature.Draft) && hasTagLine(f.Before(), feature.WIP)
		lacks := !hasTagLine(data, feature.Draft) || c.Kind.Name == FeatureKind && slices.ContainsFunc(c.Scenarios, func(s Scenario) bool { return !slices.Contains(s.Tags, feature.Draft) })
		if lacks && c.Changed && f.Path != "" && b.InChange(c) && !wasSo && b.Config.Workflow.Approvals && !b.adopted(c.Path) {
			return tag(c.Path, records("approve spec"), "%s lacks @draft, and the ledger has no approval of it", c.Name)
		}
	case c.Phase.InFlight():
		for _, s := range c.Scenarios {
			switch locked := c.Record.Locked[s.File] != ""; {
			case locked && !s.Unfinished() && c.Phase == Red:
				return tag(s.At(), records("approve done"), "@wip is gone from %s, and the ledger has it as red", c.Name)
			case locked && !s.Unfinished():
				return tag(s.At(), "put it back: it comes off after "+c.Command("approve red")+" and "+c.Command("approve done"), "@wip is gone from %s, and the ledger has it as specified", c.Name)
			case slices.Contains(s.Tags, feature.Draft):
				return tag(s.At(), "take @draft off; or, if a person meant to send it back, they record that with: "+c.Command("reopen"), "%s is tagged @draft, and the ledger has it as %s", c.Name, c.Phase)
			}
		}
	}
	return nil
}

// auditDone guards a contract between its last approval and the base, where `kept` takes over.
func (b *Board) auditDone(c *Contract) ([]event.Finding, error) {
	if !b.FinishedHere(c) {
		return nil, nil
	}
	present := map[string]bool{}
	for _, s := range slices.Concat(c.Scenarios, c.Others) {
		present[s.Digest()] = true
	}
	var changed []string
	for _, file := range slices.Sorted(maps.Keys(c.Record.Locked)) {
		data, err := b.Read(file)
		if err != nil {
			return nil, err
		}
		if ledger.Digest(file, data) != c.Record.Locked[file] && !b.consented(c.Record, file, data) {
			changed = append(changed, file)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Record.Scenarios)) {
		if len(changed) > 0 && !present[c.Record.Scenarios[key]] && !b.elsewhere(c.Record.Scenarios[key]) {
			remedy := "put it back, or tag the new text @draft @wip; to drop it, ask a person to run: pawl approve edit"
			return []event.Finding{settled(finding("locked", changed[0], remedy, "%q was approved as done in this change, and has changed or gone since", key), changed...)}, nil
		}
	}
	return nil, nil
}

// elsewhere reports whether a changed contract has a finished scenario with the digest.
func (b *Board) elsewhere(digest string) bool {
	return slices.ContainsFunc(b.Contracts, func(c *Contract) bool {
		return c.Changed && slices.ContainsFunc(c.Others, func(s Scenario) bool { return s.Digest() == digest })
	})
}

// Unwired returns a finding for each wiring point that is still marked.
func (b *Board) Unwired(c *Contract) ([]event.Finding, error) {
	var found []event.Finding
	for _, file := range c.Record.Frozen.Files() {
		f, err := b.Cut(file)
		if err != nil {
			return nil, err
		}
		for _, at := range c.Record.Frozen.Unwired(f) {
			found = append(found, finding("unwired", at, "wire it to the real code, and remove the comment", "a %s point of %s remains", freeze.Marker, c.Name))
		}
	}
	return found, nil
}

// Erased returns a finding for each damaged ledger file, and each open escalation that the change removes.
func (b *Board) Erased() []event.Finding {
	var found []event.Finding
	for _, d := range b.Damage {
		found = append(found, finding("ledger", d.At, ledger.Remedy, "the ledger is damaged: %s", d.Cause))
	}
	if b.Change == nil {
		return found
	}
	for _, f := range b.Change.Files {
		found = append(found, b.silenced(f)...)
	}
	return found
}

func (b *Board) silenced(f change.File) []event.Finding {
	if b.isLog(f.Path) && slices.ContainsFunc(lostEscalations(f.Path, f.Old, f.New), func(e Escalation) bool { return !b.resolved(e) }) {
		return []event.Finding{settled(finding("escalation", f.Path, "put it back; a person resolves it with pawl approve escalation", "an escalation that no person has resolved is gone"), f.Path)}
	}
	return nil
}

// Unwritten is Erased for what the last commit has and the base has not, which the change cannot show.
func (b *Board) Unwritten(ctx context.Context) ([]event.Finding, error) {
	repo := b.Change.Repo
	head := repo.Commit(ctx, "HEAD")
	// A merge may rightly take the other side's ledger.
	if head == b.Change.Base.Commit || repo.Commit(ctx, "MERGE_HEAD") != "" {
		return nil, nil
	}
	since, err := repo.Within(ctx, change.Base{Commit: head}, []string{ledger.Dir, b.logDir()}, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	var found []event.Finding
	for _, f := range since.Files {
		if _, err := ledger.Added(f.Path, f.Old, f.New); err != nil && ledger.Holds(f.Path) {
			found = append(found, finding("ledger", f.Path, "restore it with git; to abandon a contract, a person runs pawl reopen, and then its files may go",
				"the ledger is damaged: entries that it had at the last commit are gone or changed"))
		}
		found = append(found, b.silenced(f)...)
	}
	return found, nil
}

// Enforced reports whether the workflow binds a contract: approvals are on, or it has had one.
func (b *Board) Enforced(c *Contract) bool {
	return b.Config.Workflow.Approvals || b.Standing(c.Path).Phase != "" || c.IsDesign()
}

// InChange reports whether the change touches a contract's documents, its ledger or its
// tests or, once it is red, the code that they import.
func (b *Board) InChange(c *Contract) bool {
	if c.Changed && c.Phase == Draft && c.Kind.Name == FeatureKind && !c.Unapproved && len(c.Scenarios) > 0 && c.Record.Phase != Draft {
		// Work on the finished scenarios of a file leaves an old draft in it alone.
		f, _ := b.file(c.Path)
		before := scenariosIn(c.Path, f.Before())
		return slices.ContainsFunc(c.Scenarios, func(s Scenario) bool {
			return !slices.ContainsFunc(before, func(old Scenario) bool { return slices.Equal(old.Tags, s.Tags) && old.Digest() == s.Digest() })
		})
	}
	if c.Changed || !c.Phase.InFlight() || c.IsDesign() || b.Change == nil {
		return c.Changed
	}
	if c.Phase == Specified {
		return slices.ContainsFunc(b.Change.Files, func(f change.File) bool { return b.RoleOf(f.Path) == Test && c.testedBy(f) })
	}
	// On the default branch the work may all be committed, and so in the base.
	r := c.Record
	return len(b.Change.Files) == 0 || slices.ContainsFunc(b.Change.Files, func(f change.File) bool {
		role := b.RoleOf(f.Path)
		return r.Frozen[f.Path] != nil || r.Frozen.Beside(f.Path) || role == Source && (r.Near == nil || slices.Contains(r.Near, path.Dir(f.Path)))
	})
}

// testedBy guesses whether a test file was changed for a contract whose tests have not run yet:
// it claims a scenario, or has gained the longest stretch of plain words in a step.
func (c *Contract) testedBy(f change.File) bool {
	before, now := fold(string(f.Before())), fold(string(f.New))
	gained := func(text string) bool { return len(text) > 8 && strings.Count(now, text) > strings.Count(before, text) }
	return slices.ContainsFunc(c.Scenarios, func(s Scenario) bool {
		return s.ClaimedBy(now) || slices.ContainsFunc(s.Steps, func(step feature.Step) bool {
			stretches := strings.FieldsFunc(step.Text, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' })
			return gained(fold(slices.MaxFunc(append(stretches, ""), func(x, y string) int { return len(x) - len(y) })))
		})
	})
}

// Covers returns the contract in this change whose approval covers the present content
// of a file: a document as it was approved, or a test as a person saw it at red.
func (b *Board) Covers(file string) *Contract {
	data, err := b.Read(file)
	if err != nil {
		return nil
	}
	for _, c := range b.Contracts {
		r := c.Record
		if !b.InChange(c) || c.Phase == Draft || c.Phase == Done && !b.FinishedHere(c) {
			continue
		}
		if r.Locked[file] == ledger.Digest(file, data) {
			return c
		}
		if len(r.Seen[file]) > 0 && len(r.Seen.Breaches(freeze.Read(file, data), b.frozenElsewhere(file))) == 0 {
			return c
		}
	}
	return nil
}

// Strays returns a finding for each step that ran through a definition that was added after the freeze.
func (b *Board) Strays(c *Contract, scenario Scenario, e event.Example) ([]event.Finding, error) {
	var found []event.Finding
	for _, step := range e.Steps {
		file, line, _ := event.SplitAt(step.Defined)
		if c.Phase != Red || !slices.Contains(c.Record.Red, scenario.Key) || !c.Record.Frozen.Beside(file) {
			continue
		}
		f, err := b.Cut(file)
		if err != nil {
			return nil, err
		}
		if data, _ := b.Read(file); !c.Record.Frozen.Holds(f, line) && !b.consented(c.Record, file, data) { // Cut has read it
			found = append(found, settled(finding("frozen", step.Defined, "remove it, or narrow its pattern",
				"a definition that was not frozen for %s has taken over the step %q", c.Name, step.Text), file))
		}
	}
	return found, nil
}
