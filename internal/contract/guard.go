package contract

import (
	"bytes"
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/story/feature"
)

// A Refusal says why a write may not happen, and what may.
type Refusal struct {
	// Rule is ledger, agentlog, locked, tag, frozen or lane.
	Rule   string
	Reason string
	Remedy string
}

func (r *Refusal) Error() string { return r.Reason + "; " + r.Remedy }

func refuse(rule, remedy, format string, args ...any) *Refusal {
	return &Refusal{rule, fmt.Sprintf(format, args...), remedy}
}

func escalate(contract string) string { return "pawl escalate " + event.Quote(contract) + ` "why"` }

// MayWrite returns nil if the lane may change a file from old to now. The file is given
// from the project's root, and nil content stands for no file. It reads nothing but the
// records of the contracts that guard the file.
func (b *Book) MayWrite(lane Lane, file string, old, now []byte) *Refusal {
	if (old == nil) == (now == nil) && bytes.Equal(old, now) {
		return nil
	}
	switch signers := b.Config.Workflow.Signers; {
	case file == ledger.Dir || strings.HasPrefix(file, ledger.Dir+"/") || signers != "" && file == path.Clean(signers):
		return refuse("ledger", "stop, and ask a person to run the approval; `pawl status` names it", "%s is part of the record of approvals, which only a person writes", file)
	case b.isLog(file) && !keepsEscalations(old, now):
		return refuse("agentlog", "add to it with pawl escalate; a person resolves an entry with pawl approve escalation", "%s holds escalations, which may not be edited or removed", file)
	}
	role := b.RoleOf(file)
	for _, s := range b.Standings {
		if r := b.keeps(s, role, file, old, now); r != nil {
			return r
		}
	}
	if role == Document {
		if r := b.keepsTags(file, old, now); r != nil {
			return r
		}
	}
	return b.inLane(lane, role, file, old, now)
}

// Protects reports whether some content of a file would be refused in every lane. It is for
// a write whose outcome is not known, such as a shell command's. old is the present content.
func (b *Book) Protects(file string, old []byte) *Refusal {
	if r := b.MayWrite(NoLane, file, old, []byte("\x00")); r != nil {
		return r
	}
	return b.MayWrite(NoLane, file, old, nil)
}

// keeps judges a write by one contract's locks and freeze.
func (b *Book) keeps(s Standing, role Role, file string, old, now []byte) *Refusal {
	beside := func(guarded string) bool { return path.Dir(guarded) == path.Dir(file) }
	concerns := slices.Contains(s.Guards, file) || s.Phase == Red && strings.HasSuffix(file, "_test.go") && slices.ContainsFunc(s.Guards, beside)
	if !concerns && s.Phase.InFlight() && role == Document {
		_, owner := b.Owner(file)
		concerns = owner == s.Path
	}
	if !concerns && (!s.Damaged || role != Document && role != Test) {
		return nil
	}
	r, err := b.Record(s.Path)
	if err != nil {
		return refuse("ledger", "stop, and ask a person to repair it", "%v, so pawl cannot tell whether %s is frozen", strings.TrimSuffix(err.Error(), "; "+ledger.Remedy), file)
	}
	if role == Document || r.Locked[file] != "" {
		if digest := ledger.Digest(file, now); digest == r.Locked[file] || digest == ledger.Digest(file, old) || b.consented(r, file, now) {
			return nil
		}
		return refuse("locked", "work against it as it is; if it is wrong or leaves something to guess, run: "+escalate(s.Path), "%s is approved, and locked", file)
	}
	breaches := r.Frozen.Breaches(freeze.Read(file, now), b.frozenElsewhere(file))
	if len(breaches) == 0 || b.consented(r, file, now) {
		return nil
	}
	// What a person has already changed there is not this write's doing.
	earlier := r.Frozen.Breaches(freeze.Read(file, old), b.frozenElsewhere(file))
	for _, breach := range breaches {
		if !slices.ContainsFunc(earlier, func(e freeze.Breach) bool { return e.Print == breach.Print }) {
			return refuse("frozen", "change the source, or the code at a "+freeze.Marker+" point; if the test is wrong, run: "+escalate(s.Path),
				"%s is frozen for %s: %s", breach.At, s.Path, breach.Message)
		}
	}
	return nil
}

// keepsTags refuses a write that takes a phase tag from a scenario, or that makes a contract without one.
func (b *Book) keepsTags(file string, old, now []byte) *Refusal {
	kind, owner := b.Owner(file)
	standing := b.Standing(owner)
	if !b.Config.Workflow.Approvals && !standing.Phase.InFlight() || now == nil || standing.Phase == Done && !mentionsPhase(old) {
		return nil
	}
	ask := "keep the tags, and ask a person to approve; `pawl status` names the command"
	if kind.Name == SpecKind && standing.Phase == "" && old == nil && !hasTagLine(now, feature.Draft) {
		return refuse("tag", "start it with: pawl new spec "+kind.Slug(owner), "%s would be a spec that is not a draft", file)
	}
	if kind.Name == FeatureKind && standing.Phase == "" && old == nil && b.specOf(file, now) == "" {
		if f, err := feature.Parse(file, now); err == nil && slices.ContainsFunc(f.Scenarios, func(s feature.Scenario) bool { return !s.Has(feature.Draft) }) {
			return refuse("tag", "put `@draft @wip` above its title; `pawl new feature` does", "%s would be a new feature that is not a draft", file)
		}
	}
	for _, tag := range []string{feature.Draft, feature.WIP} {
		if tag == feature.Draft && standing.Phase.InFlight() {
			continue
		}
		if kind.Name == SpecKind && hasTagLine(old, tag) && !hasTagLine(now, tag) || kind.Name == FeatureKind && losesTag(file, old, now, tag) {
			return refuse("tag", ask, "this would take %s from %s, which only a person's approval does", tag, file)
		}
	}
	return nil
}

func losesTag(file string, old, now []byte, tag string) bool {
	if !bytes.Contains(old, []byte(tag)) {
		return false
	}
	before, errBefore := feature.Parse(file, old)
	after, errAfter := feature.Parse(file, now)
	if errBefore != nil || errAfter != nil || len(before.Scenarios) == 0 {
		return hasTagLine(old, tag) && !hasTagLine(now, tag)
	}
	// A scenario is the same by its name or by its steps. One that is neither, in a file that was all tagged, is no better.
	tagged, untagged := map[string]bool{}, map[string]bool{}
	for _, s := range scenariosOf(before) {
		if slices.Contains(s.Tags, tag) {
			tagged[s.Key], tagged[s.Digest()] = true, true
		} else {
			untagged[s.Digest()] = true
		}
	}
	return slices.ContainsFunc(scenariosOf(after), func(s Scenario) bool {
		return !slices.Contains(s.Tags, tag) && !untagged[s.Digest()] && (tagged[s.Key] || tagged[s.Digest()] || len(untagged) == 0)
	})
}

func (b *Book) inLane(lane Lane, role Role, file string, old, now []byte) *Refusal {
	lanes := b.Config.Lanes
	free, anyLane := false, false
	for _, kind := range b.kinds {
		if kind.Free != nil && !free {
			free, anyLane = kind.Free(b.Config, file)
		}
	}
	outside := func(remedy, what string) *Refusal {
		return refuse("lane", remedy, "lane %s %s, so it may not write %s", lane, what, file)
	}
	stop := `if that is not enough, run: pawl escalate CONTRACT "why"`
	switch {
	case lane == NoLane, anyLane, b.isLog(file):
	case lane == SpecLane:
		if role != Document && !free && !lanes.Spec.Match(file) {
			return outside("put what you know in the contract, then ask a person to run pawl approve spec", "writes only the contract")
		}
	case lane == TestLane && (role == Test || lanes.Test.Match(file)), lane == ImplLane && lanes.Impl.Match(file):
	case role == Document:
		if spec := b.specOf(file, now); lane != TestLane || spec == "" || !b.Standing(spec).Phase.InFlight() {
			return outside("leave contracts to lane spec; "+stop, "works against contracts")
		}
	case lane == TestLane:
		if role != Source || !onlyStubs(file, old, now) {
			return outside("add a stub with the real signature and a wrong value, and leave the logic to lane impl; "+stop, "writes steps, tests and stubs")
		}
	case role == Source || role == Test:
		waiting := slices.IndexFunc(b.Standings, func(s Standing) bool { return s.Phase == Specified && s.Kind != DesignKind })
		if waiting >= 0 && !slices.ContainsFunc(b.Standings, func(s Standing) bool { return s.Phase == Red }) {
			return outside("stop; lane test goes first, and then a person runs: pawl approve red "+event.Quote(b.Standings[waiting].Path), "starts once the red tests are approved")
		}
	}
	return nil
}

// onlyStubs reports whether an edit adds and removes no logic. In Go, logic is a function
// that branches or loops. In other languages, which pawl does not parse, it may only add lines.
func onlyStubs(file string, old, now []byte) bool {
	switch name := path.Base(file); {
	case name == "go.mod" || name == "go.sum" || strings.HasPrefix(file, "internal/pawl/"):
		return true
	case !source.IsGo(file):
		return len(change.Diff(string(now), string(old))) == 0
	}
	return slices.Equal(logic(file, old), logic(file, now))
}

func logic(file string, data []byte) []string {
	var bodies []string
	f := source.Parse(file, data)
	for _, d := range f.Decls() {
		branches := false
		for n := range ast.Preorder(d.Node) {
			switch n.(type) {
			case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
				branches = true
			}
		}
		if fn, ok := d.Node.(*ast.FuncDecl); ok && branches {
			bodies = append(bodies, source.Join(f.TokensOf(fn.Body)))
		} else if branches {
			bodies = append(bodies, source.Join(f.TokensOf(d.Node)))
		}
	}
	slices.Sort(bodies)
	return bodies
}
