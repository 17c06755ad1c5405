package contract

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/ledger"
)

const (
	prosePath = "specs/pay/spec.md"
	prose     = "`@draft` `@wip`\n# Pay\n## Scope\nall\n## Acceptance criteria\n1. a\n2. b\n"
)

func wholeOf(file, text string) freeze.Set { return freeze.Whole(freeze.Read(file, []byte(text))) }

func (w *work) reads(path, title, outline string) {
	w.t.Helper()
	_, c := w.at(path)
	equal(w.t, c.Title+c.Outline(), title+outline)
}

func TestTheReviewOfAFeatureShowsAllThatIsApproved(t *testing.T) {
	const finished = "Scenario: same\nThen 1\nScenario: rewritten\nThen 2\nScenario: edited\nThen 3\nScenario: removed\nThen 4\n@wip\nScenario: dropped\nThen 5\n"
	start(t, quota, "Feature: Q\n"+finished).commit().set(quota, `Feature: Q
# not one
# Decisions: first
# - second,
#   continued
# -
#   - third
# fourth

# not one either
Scenario: same
Then 1
Scenario: edited
Then 33
Rule: r
Background:
Given shared
@draft @wip @slow
Scenario: rewritten
Then a table
|x|
@draft
Scenario: rows
Then <n>
Examples:
|n|
|1|
|2|
`).reads(quota, "Q", `
Decisions:
  - first
  - second, continued
  - third
  - fourth

Background:
  Given shared

rewritten @slow
  Then a table
    | x |

rows: n=1
  Then 1
  likewise rows: n=2

Finished scenarios that this replaces:
  - rewritten (removed)
  - edited (edited, and not tagged)
  - removed (removed)`)
	start(t, quota, done).commit().set(quota, strings.Replace(draft, "Then b", "Then c", 1)).
		reads(quota, "Quota", "\none\n  Given a\n  Then c\n\nFinished scenarios that this replaces:\n  - one (rewritten above)")
}

func TestADraftsFaultsPointAtTheirLines(t *testing.T) {
	w := start(t, quota, done).commit()
	w.Config.Workflow.ReviewBudget = 2
	for body, want := range map[string][]string{
		"@draft\nScenario: a\n* c\n@draft @Slow\nScenario: b\nThen <n>\nExamples:\n|n|\n|1|\n|2|": nil,
		"@draft\nScenario: TODO\nThen c":                                                 {`placeholder a.feature:6 "TODO" still has`},
		"@draft\nScenario: a\nThen TODO":                                                 {"placeholder"},
		"@draft\nScenario: a\nGiven <n>\nExamples:\n|n|\n|1|\n|1|":                       {"no-outcome a.feature:6 …has no outcome"},
		"@draft\nScenario: a\nGiven a\nThen b":                                           {`duplicate a.feature:6 "a" has the same steps as a.feature:2`},
		"@draft\nScenario: ONE\nThen c":                                                  {`duplicate a.feature:6 "ONE" has the same title as a.feature:2`},
		"@draft @WIP\nScenario: a\nThen c":                                               {"syntax a.feature:5 @WIP is not @wip"},
		"@draft\nScenario: a\nThen c\nwhat":                                              {"syntax a.feature:8 "},
		"@draft\nScenario: a\nThen c" + strings.Repeat("\nAnd d", 21):                    nil,
		"@draft\nScenario: a\nThen c" + strings.Repeat("\nAnd d", 22):                    {"budget a.feature its review runs to 25 lines, and the budget is 24"},
		"@draft\nRule: r\nScenario: a\nThen c\nScenario: b\nThen d\nScenario: c\nThen e": {"budget a.feature it has 3 scenarios, and the review budget is 2; split"},
	} {
		w.set(quota, done+body).faults(quota, want...)
	}
}

func TestASpecsSectionsAreReadAsPeopleWriteThem(t *testing.T) {
	w := start(t, prosePath, "`@draft`\n# Pay\n## scope\nCards,\nand cash.\n\nNot loans.\n- a\n- b\n\n  more\n## Acceptance Criteria\n- **AC-1:** one\n  1. inner\n2) two\n### AC3: three\n\n1. step\n\nprose\n### Notes\n## Edge cases\n* edge\n## Decisions\nD1. d\n")
	w.faults(prosePath).reads(prosePath, "Pay", "\nScope:\n  - Cards, and cash.\n  - Not loans.\n  - a\n  - b more\n\nAcceptance criteria:\n  - 1. one inner\n  - 2. two\n  - 3. three step prose\n  - Notes\n\nEdge cases:\n  - edge\n\nDecisions:\n  - 1. d")
	w.Config.Workflow.ReviewBudget = 2
	for _, c := range []struct{ old, with, want string }{
		{"all\n", "", `empty specs/pay/spec.md it has nothing under "Scope"; …## Scope`},
		{"1. a\n2. b\n", "", `empty…"Acceptance criteria"`},
		{"1. a\n2. b\n", "- a\n", "empty…have no numbers"},
		{"2. b", "1. b", "duplicate specs/pay/spec.md:7 …two items numbered 1"},
		{"2. b", "2.", "placeholder specs/pay/spec.md:7 …an empty item"},
		{"all", "TODO", "placeholder specs/pay/spec.md:4"},
		{"2. b", "2. b\n3. c", "budget…3 criteria"},
		{"all", "\xff", "syntax…not UTF-8"},
		{"all", "\x00", "syntax…not UTF-8"},
	} {
		w.set(prosePath, prose).edit(prosePath, c.old, c.with).faults(prosePath, c.want)
	}
}

func TestASpecGathersItsFeaturesUntilItIsDone(t *testing.T) {
	scenario := func(tags, name string) string {
		return tags + "\nFeature: F\nScenario: " + name + "\nThen " + name + "\n"
	}
	w := start(t, "other.feature", done, prosePath, strings.Replace(prose, "all", "TODO", 1)).commit().move(prosePath, Specified).lists("other:done pay:specified")
	w.faults(prosePath, `criterion specs/pay/spec.md:6 no scenario claims criterion 1; write a scenario tagged @AC-1 in a feature tagged @wip @spec:pay; if…pawl escalate pay "why"`, "criterion…2")
	w.set("other.feature", "").stands("test: pawl red pay (write its features")
	w.set("pay.feature", scenario("@wip @AC-1", "a"), "specs/pay/b.feature", scenario("@wip @ac_2 @slow", "b"), "x.feature", scenario("@spec:pay @9", "c"))
	w.lists("pay:specified").owns(prosePath, "a b | c").audits(prosePath).faults(prosePath, "criterion x.feature:3 @9 claims a criterion that specs/pay/spec.md does not have")
	w.set("x.feature", scenario("@spec:pay", "a")).faults(prosePath, "duplicate pay.feature:3").set("x.feature", "@spec:pay\nwhat").faults(prosePath, "syntax x.feature:2")
	w.set("x.feature", scenario("@spec:pay", "c"))
	b := w.look()
	if c, err := b.Find("", "x.feature", nil); err != nil || c.Path != prosePath || !c.Scenarios[1].ClaimedBy("[scenario: pay/b]") {
		t.Errorf("got %+v, %v", c, err)
	}
	_, c := w.move(prosePath, Specified).at(prosePath)
	equal(t, fmt.Sprint(len(c.Record.Locked), c.Record.Scenarios), "1 map[]")
	w.move(prosePath, Red).audits(prosePath).edit("pay.feature", "@wip ", "").owns(prosePath, "a b | c").audits(prosePath, "tag pay.feature:3")
	w.move(prosePath, Done).lists("pay:done").audits(prosePath)
	match(t, []string{w.now[prosePath], w.now["specs/pay/b.feature"]}, "# Pay", "@ac_2 @slow\n")
	w.commit().set("other.feature", done).commit().lists("other:done pay.feature:done b:done specs/pay/spec.md:done x:done").owns(prosePath, "a b | c")
	w.move(prosePath, Draft).lists("other:done pay:draft")
	match(t, []string{w.now[prosePath], w.now["specs/pay/b.feature"]}, "`@draft` `@wip`\n# Pay", "@ac_2 @slow\n")

	w = start(t, prosePath, "# Pay\n").audits(prosePath, "tag…no person has approved it").consent(prosePath).lists("pay:done")
	for _, tag := range []string{"`@draft`\n", "`@wip`\n"} {
		w.set(prosePath, tag+"# P\n").commit().lists("pay:draft").set(prosePath, "# P\n").lists("pay:draft").commit().set(prosePath, "# Q\n").lists("pay:done")
	}
	w.set(prosePath, "").lists("")
	w = start(t, prosePath, prose, "pay.feature", done).commit().move(prosePath, Specified).owns(prosePath, "one |").move(prosePath, Red)
	equal(t, w.now["pay.feature"], "@wip\n"+done)
}

func TestEachDecisionOfADesignNamesWhatVerifiesIt(t *testing.T) {
	const path, text = "designs/a.md", "# Design: A\n## Context\nwhy\n## Decisions\n1. a\n   **Verified by:** Test: `TestA`; layer db.\n"
	w := start(t, path, text, "designs/notes.md", "# Notes\n").lists("a:draft").stands("person: pawl approve design a ()")
	_, c := w.at(path)
	equal(t, fmt.Sprintf("%v %s", c.Decisions, c.Sections[0].Title), "[{1 designs/a.md:5 [test TestA layer db]}] Context")
	w.Config.Workflow.ReviewBudget = 1
	for _, c := range []struct{ old, with, want string }{
		{"layer", "layr", `verifier designs/a.md:5 decision 1 is verified by "layr db"…layer`},
		{"layer db", "lint", "verifier…does not say which lint…KIND is feature, test, layer, lint, contract"},
		{"layer db", "test TODO", "placeholder…still has"},
		{"Verified", "Seen", "unverified designs/a.md:5 decision 1 names nothing"},
		{"1. a", "- a", "empty…no numbers"},
		{"Decisions", "Other", `empty…nothing under "Decisions"`},
		{"db.", "db\n2. b. Verified by: feature a", "budget…2 decisions"},
	} {
		w.set(path, text).edit(path, c.old, c.with).faults(path, c.want)
	}
	if _, c = w.at(path); c.Faults[0].Check != "designs" {
		t.Errorf("the check is %s", c.Faults[0].Check)
	}
	w.seal(path, ledger.Design, Record{Phase: Specified}).faults(path).stands("person: pawl approve done a (once")
	if w.look().MayWrite(ImplLane, "a.go", nil, []byte("a")) != nil {
		t.Error("a design has no red to wait for")
	}
	w.move(path, Done).commit().audits(path).edit(path, "why", "other").audits(path, "locked").stands("impl: pawl check (put it back")

	w = start(t, path, text, "designs/b.md", "# Design: B\n", "designs/c.md", "Verified by: x\n").lists("a:draft b:draft c:draft")
	w.Config.Workflow.Approvals = false
	if b, c := w.lists("a:draft").at(path); !b.Enforced(c) {
		t.Error("a design binds without approvals")
	}
	w.Config.Paths.Designs = config.Globs{"designs/*"}
	w.lists("a:draft b:draft c:draft")
}

func TestAnOpenSpecChangeIsAContractFromProposalToArchive(t *testing.T) {
	const home, delta = "openspec/changes/cap", "openspec/changes/cap/specs/quota/spec.md"
	scenario := func(name string) string {
		return "\n#### Scenario: " + name + "\n- **WHEN** asked\n- **THEN** it says " + name + "\n"
	}
	const requirement = "### Requirement: Limit\nThe system SHALL\nlimit.\n"
	w := start(t, "openspec/specs/quota/spec.md", "# quota\n## Purpose\nTo limit.\n## Requirements\n"+requirement+scenario("old")+"\n### Requirement: Other\nIt SHALL.\n"+scenario("gone")).commit()
	w.set(home+"/proposal.md", "## Why\nBecause a client that asks without end takes the service from all the others.\n## What Changes\n- a cap\n", home+"/design.md", "## Decisions\n- by key\n", home+"/tasks.md", "- [ ] a\n",
		delta, "## MODIFIED Requirements\n"+requirement+scenario("old")+scenario("new")+"\n## REMOVED Requirements\n### Requirement: Other\n")
	w.lists("cap:draft").owns(home, "new | old").faults(home).audits(home)
	_, c := w.at(home)
	match(t, []string{c.Title + c.Outline()}, "cap\nWhat Changes:\n  - a cap\n\nDecisions:\n  - by key\n\nRequirements:\n  - MODIFIED quota/Limit: The system SHALL limit.\n…quota…Other…\nnew\n…replaces:…gone")
	if !c.Scenarios[0].ClaimedBy("[scenario: quota/new]") || !c.Scenarios[0].Unfinished() {
		t.Errorf("got %+v", c.Scenarios[0])
	}
	good := w.now[delta]
	w.edit(delta, "- **THEN** it says new\n", "").faults(home, "no-outcome")
	if _, c := w.set(delta, good).edit(delta, "Limit", "Unknown").at(home); len(c.Faults) == 0 {
		t.Error("a requirement that is not there may be modified")
	}
	w.set(delta, good).Config.Workflow.Approvals = false
	w.lists("").Config.Workflow.Approvals = true
	w.move(home, Specified).lists("cap:specified").set(home+"/tasks.md", "- [x] a\n").audits(home)
	if phase, _ := w.look().ChangePhase(home); phase != Specified || w.look().MayWrite(NoLane, home+"/specs/more/spec.md", nil, []byte("a")) == nil {
		t.Errorf("it is %s, or may gain a document", phase)
	}
	w.move(home, Red, Done).lists("cap:done").owns(home, "new | old")
	w.edit(home+"/design.md", "key", "name").lists("cap:draft").consent(home + "/design.md").lists("cap:done")
	w.set(home+"/design.md", "").lists("cap:draft")
	for _, name := range []string{"/proposal.md", "/tasks.md", "/specs/quota/spec.md"} {
		w.set("openspec/changes/archive/2027-01-04-cap"+name, w.now[home+name], home+name, "")
	}
	w.set(home, "").lists("cap:done").audits(home).set("openspec/changes/archive/2027-01-04-cap/specs/quota/spec.md", "").audits(home, "locked").commit().lists("")
}
