package contract

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/story/feature"
)

// stands wants "TURN: NEXT (TASK) [BLOCKERS] [ESCALATIONS]" of the first contract, the same from the cache as afresh.
func (w *work) stands(pattern string) *work {
	w.t.Helper()
	b := w.look()
	fresh, err := b.Status(b.Contracts[0])
	w.must(err)
	match(w.t, []string{fmt.Sprintf("%s: %s (%s) %v %v", fresh.Turn, fresh.Next, fresh.Task, fresh.Blockers, fresh.Escalations)}, pattern)
	book, err := Open(w.Project)
	w.must(err)
	b, err = book.Survey(w.t.Context(), b.Files, b.Change)
	w.must(err)
	all, err := b.Statuses(b.Contracts)
	w.must(err)
	equal(w.t, all[0], fmt.Sprint(fresh))
	return w
}

func (w *work) tried(a Attempt) *work {
	b := w.look()
	w.must(b.Remember(b.Contracts[0], a))
	return w
}

func TestStatusSaysWhoseTurnItIsFromDraftToDone(t *testing.T) {
	w := start(t, quota, "@draft\nFeature: F\n", tests, test, "q/q.go", "a", "README.md", "a")
	w.stands("spec: pawl status a (write a scenario…) [a.feature: the draft has no scenario]")
	w.set(quota, draft).stands("person: pawl approve spec a () [] []").stands("person: pawl approve spec a")
	w.set(".agentlog/a.md", string(WithEscalation(nil, quota, "why", w.clock))).stands("person: pawl approve escalation a (answer…) [] [why]").set(".agentlog/a.md", "")
	w.move(quota, Specified).stands("test: pawl red a (write steps…) []")
	w.tried(Attempt{Goal: Red, Blockers: []string{"x"}}).stands("test: pawl red a…[x]")
	w.tried(Attempt{Goal: Red, Ready: true, Flags: " --only"}).set("README.md", "b").stands("person: pawl approve red a --only ()")
	w.set("q/q.go", "b").stands("test: ").tried(Attempt{Goal: Red, Ready: true})
	w.move(quota, Red).stands("impl: pawl check (make its scenarios pass) [q/q_test.go:4: a TODO(impl) point of a remains]")
	w.tried(Attempt{Goal: Done}).stands("impl: pawl check (make its scenarios pass) []")
	w.edit(tests, " // TODO(impl)", "").stands("impl: pawl check (make its scenarios pass) []")
	w.set("q/b_test.go", intruder).stands("impl: pawl check (undo that…) [q/b_test.go:2: frozen").set("q/b_test.go", "")
	w.commit().tried(Attempt{Goal: Done, Ready: true}).stands("person: pawl approve done a ()").set(tests, w.now[tests]+"\n").stands("impl: ")
	w.set(quota, done).stands("person: pawl approve done a () [a.feature:2: @wip is gone")
	w.move(quota, Done).stands(":  () [] []").commit().stands(":  () [] []")
}

func TestRedMayBeApprovedAPartAtATime(t *testing.T) {
	w := start(t, quota, draft+second).move(quota, Specified).seal(quota, ledger.Red, Record{Phase: Red, Red: []string{"Quota/one"}})
	w.stands("impl: pawl check…[the red of 1 scenario is not approved yet]")
	w.tried(Attempt{Goal: Done, Ready: true}).stands("test: pawl red a").tried(Attempt{Goal: Red}).stands("test: pawl red a")
	w.seal(quota, ledger.Red, Record{Phase: Red}).stands("impl: …[the red of 2 scenarios is")
}

func TestWhatHeldAtRedIsTaggedAndStaysUnproven(t *testing.T) {
	const text = "Feature: Q\n  @draft # why\n  Scenario: one\n    Then a\n  @wip\n  Scenario: two\n    Then <n>\n    Examples:\n    |n|\n    |1|\n    |2|\n"
	w := start(t, quota, text).move(quota, Specified)
	_, c := w.at(quota)
	one, row1, row2 := c.Scenarios[0], c.Scenarios[1], c.Scenarios[2]
	w.seal(quota, ledger.Red, Record{Phase: Red, Holds: []string{one.Key, row1.Key}, Held: []Held{{one.Key, "a"}}})
	want := strings.Replace(text, "@draft # why", "@wip # why\n  @holds", 1)
	equal(t, w.now[quota], want)
	_, c = w.at(quota)
	equal(t, []bool{c.MayHold(c.Scenarios[0]), c.MayHold(c.Scenarios[1]), c.MayHold(c.Scenarios[2]), c.MayHold(Scenario{Tags: []string{Holds}})}, "[true true false false]")
	unproven := c.Unproven()
	if len(unproven) != 2 || unproven[0].Step != "a" || unproven[1].Key != row1.Key || unproven[1].Step != "" {
		t.Fatalf("got %+v", unproven)
	}
	fails := func(u Unproven, at string, state event.State, step event.Step) bool {
		return u.FailsIn(event.Example{Declared: at, State: state, Steps: []event.Step{step}})
	}
	step, row, failing := unproven[0], unproven[1], event.Step{Text: "a", Outcome: true, State: event.Failing}
	equal(t, []bool{fails(step, step.At(), event.Failing, failing), fails(row, row.At(), event.Failing, event.Step{})}, "[true true]")
	equal(t, []bool{
		fails(step, row.At(), event.Failing, failing), fails(row, row.At(), event.Error, failing), fails(step, step.At(), event.Failing, event.Step{Text: "a", State: event.Failing}),
		fails(step, step.At(), event.Failing, event.Step{Text: "b", Outcome: true, State: event.Failing}), fails(step, step.At(), event.Failing, event.Step{Text: "a", Outcome: true}),
	}, "[false false false false false]")
	w.seal(quota, ledger.Red, Record{Phase: Red, Holds: []string{one.Key, row1.Key, row2.Key}})
	equal(t, w.now[quota], strings.Replace(want, "@wip\n", "@wip @holds\n", 1))
	equal(t, []bool{row2.Spans(5), row2.Spans(6), row2.Spans(7), row2.Spans(10), row2.Spans(11), Scenario{Heading: 1}.Spans(1)}, "[false true true false true true]")
}

func TestReopeningTagsOnlyTheContractsOwnScenarios(t *testing.T) {
	w := start(t, quota, done).commit().set(quota, done+"  @draft\n"+second).move(quota, Specified, Red, Done)
	equal(t, w.now[quota], done+second)
	equal(t, w.move(quota, Draft).now[quota], done+"  @draft @wip\n"+second)
}

func TestAScenarioIsRunByItsLineOrByATestThatClaimsIt(t *testing.T) {
	_, c := start(t, quota, draft).at(quota)
	for i, e := range []event.Example{
		{Declared: "a.feature:3"}, {Name: "[Scenario:  quota / One]"}, {Test: "TestA/[scenario:_a/one]"}, {Name: "x [scenario:a/one] y"},
		{Declared: "a.feature:4", Name: "[scenario: a/one]"}, {Declared: "b.feature:3"}, {Name: "[scenario: a/one more]"}, {Name: "[a/one]"},
	} {
		if c.Owns(e) != (i < 4) || (c.Scenarios[0].Runs([]event.Example{e}) != nil) != (i < 4) {
			t.Errorf("%+v: want %v", e, i < 4)
		}
	}
	if a, b := (Scenario{Steps: []feature.Step{{Text: "a"}}}), (Scenario{Steps: []feature.Step{{Text: "a", Kind: feature.Outcome}}}); a.Digest() == b.Digest() {
		t.Error("an outcome is taken for set-up")
	}
}

func misuse(err error) string {
	if m, ok := errors.AsType[*event.Misuse](err); ok {
		return m.Error() + "; " + m.Remedy
	}
	return fmt.Sprint(err)
}

func TestAContractIsNamedByItsSlugWhereThatIsClear(t *testing.T) {
	w := start(t, "x/Cart.feature", draft, "y/cart.feature", done, "general.feature", done, "-a.feature", done, "quota.feature.md", "# Feature: F\n", "specs/pay/spec.md", "# Pay\n").commit()
	w.lists("-a.feature:done general.feature:done quota:done pay:done x/Cart.feature:draft y/cart.feature:done")
	b := w.look()
	for _, c := range []struct {
		typed  string
		prefer Phase
		want   string
	}{
		{"Quota", Red, "quota.feature.md"}, {"y/cart.feature", Draft, "y/cart.feature"}, {"specs/pay", Red, "specs/pay/spec.md"}, {"cart", Draft, "x/Cart.feature"},
		{"cart", Red, `2 contracts are named "cart"…give its path, such as x/Cart.feature or y/cart.feature`},
		{"qouta", Red, `there is no contract named "qouta"…did you mean quota?`}, {"zzzzzzzz", Red, "there is no…pawl new feature"},
	} {
		found, err := b.Find(c.typed, c.typed, func(o *Contract) bool { return o.Phase == c.prefer })
		if err != nil {
			match(t, []string{misuse(err)}, c.want)
		} else {
			equal(t, found.Files, "["+c.want+"]")
		}
	}
	w.Config.Workflow.Approvals = false
	b, c := w.move("x/Cart.feature", Specified).at("x/Cart.feature")
	equal(t, []bool{b.Enforced(c), b.Enforced(b.Contracts[0])}, "[true false]")
}

func TestANewContractIsADraftThatStillHasToBeWritten(t *testing.T) {
	w := start(t, "features/gone.feature", draft).move("features/gone.feature", Specified).set("features/gone.feature", "")
	for _, c := range []struct{ kind, name, file, holds string }{
		{FeatureKind, "rate-limit_2", "features/rate-limit_2.feature", "Feature: Rate limit 2\n"},
		{FeatureKind, " features/Shop/e-mail\t  für all.feature", "features/shop/e-mail-für-all.feature", "Feature: E-mail für all\n"},
		{SpecKind, "Pay", "specs/pay/spec.md", "@spec:pay."},
		{DesignKind, "ports.md", "designs/ports.md", "# Design: Ports\n"},
	} {
		edit, err := w.look().New(c.kind, c.name)
		w.must(err)
		match(t, []string{edit.Path, string(edit.New)}, c.file, "…"+c.holds)
		if _, made := w.set(edit.Path, string(edit.New)).at(c.file); made.Phase != Draft || made.Faults[0].Rule != "placeholder" {
			t.Errorf("%s is %s, with %v", c.file, made.Phase, made.Faults)
		}
	}
	refused := func(kind, name, want string) {
		t.Helper()
		_, err := w.look().New(kind, name)
		match(t, []string{misuse(err)}, want)
	}
	refused(FeatureKind, "../a", `"../a" cannot name a feature…a few words`)
	refused(FeatureKind, strings.Repeat("a", maxSlug+1), "…cannot name")
	refused(FeatureKind, "rate limit_2", "features/rate-limit_2.feature is there already…choose another name; to change it, tag")
	refused(FeatureKind, "gone", "features/gone.feature is approved, and its file is missing…restore")
	w.Config.Paths.Designs = config.Globs{"docs/adr-*.md"}
	refused(DesignKind, "a", "pawl would not look for a design at docs/a.md…add docs/** to paths.designs in pawl.toml")
}

func TestAFilesPathTellsItsRole(t *testing.T) {
	b := Layout(start(t).Project)
	roles := func(all map[Role]string) {
		t.Helper()
		for want, files := range all {
			for file := range strings.FieldsSeq(files) {
				if got := b.RoleOf(file); got != want {
					t.Errorf("%s has the role %d, want %d", file, got, want)
				}
			}
		}
	}
	roles(map[Role]string{
		Document: "a.feature x/A.FEATURE a.feature.md specs/a/spec.md designs/a.md openspec/changes/c/proposal.md openspec/changes/c/design.md openspec/changes/c/specs/a/spec.md",
		Test:     "a_test.go testdata/a.feature", Paper: ".pawl/a_test.go pawl.toml .agentlog/a.md .github/a.feature",
		Prose:  "A.MD a.rst a.adoc proposal.md x/spec.md specs/a/notes.md specs/openspec/spec.md designs2/a.md openspec/changes/c/tasks.md openspec/changes/c/specs/a.md openspec/changes/c/x/spec.md",
		Source: "a.go .env designs/a.png vendor/a.feature x/node_modules/a.feature",
	})
	equal(t, b.Roots(), "[.]")
	b.Config.Paths = config.Paths{
		Features: config.Globs{"./f/...", "g/a.feature", "../out/**", "f/**"}, Designs: config.Globs{"adr"}, Src: config.Globs{"f/src/**"},
		UnitTests: config.Globs{"u/**"}, AcceptanceTests: config.Globs{"e/**"}, Agentlog: "log",
	}
	roles(map[Role]string{Document: "f/a.feature specs/a/a.feature adr/a.md", Test: "f/a.js u/a e/a", Paper: "log/a.md", Prose: "designs/a.md", Source: "a.feature f/a.go f/src/a.js"})
	equal(t, b.Roots(), "[adr f g openspec/changes specs]")
}

func TestARefusalNamesTheRuleAndTheWayOn(t *testing.T) {
	const logic = "package q\nvar f = func() { for {} }\n"
	w := start(t, quota, draft, "b.feature", draft, "c.feature", done+"@wip\n"+second, prosePath, prose, tests, test, "a.go", logic, "a.js", "a\n", "go.mod", "a")
	w.Config.Workflow.Signers, w.Config.Lanes = "./people", config.Lanes{Spec: config.Globs{"s"}, Test: config.Globs{"t.go"}, Impl: config.Globs{"i.go"}}
	judge := func(lane Lane, file, old, with string, want ...string) {
		t.Helper()
		var got []string
		if r := w.look().MayWrite(lane, file, append([]byte(nil), w.now[file]...), []byte(strings.Replace(w.now[file], old, with, 1))); r != nil {
			got = append(got, r.Rule+" "+r.Error())
		}
		match(t, got, want...)
	}
	judge(NoLane, "people", "", "a", "ledger people is part of the record…; stop")
	judge(NoLane, ledger.Dir, "", "a", "ledger")
	judge(NoLane, "new.feature", "", draft)
	judge(NoLane, "new.feature", "", done, "tag new.feature would be a new feature that is not a draft; put")
	judge(NoLane, "specs/new/spec.md", "", prose)
	judge(NoLane, "specs/new/spec.md", "", "# A", "tag specs/new/spec.md would be a spec…pawl new spec new")
	judge(NoLane, prosePath, "`@draft`", "", "tag this would take @draft from…; keep the tags")
	judge(NoLane, prosePath, "all", "some")
	judge(NoLane, "designs/a.md", "", "a")
	judge(NoLane, quota, "Then b", "what")
	judge(NoLane, quota, "@draft @wip", "what", "tag")
	judge(NoLane, "c.feature", "Then b", "Then z")
	judge(NoLane, "c.feature", "@wip\n  Scenario: two", "Scenario: 2", "tag")
	judge(NoLane, "c.feature", "@wip\n"+second, "Scenario: two\nThen z", "tag")
	judge(SpecLane, "s", "", "a")
	judge(SpecLane, "specs/pay/notes.md", "", "a")
	judge(SpecLane, "openspec/changes/c/notes.md", "", "a")
	judge(SpecLane, "specs/pay/a.go", "", "a", "lane lane spec writes only the contract, so it may not write specs/pay/a.go; put what")
	judge(SpecLane, "a.go", "q", "q")
	judge(TestLane, "specs/pay/tasks.md", "", "a")
	judge(TestLane, "openspec/changes/c/tasks.md", "", "a")
	for file := range strings.FieldsSeq("specs/pay/notes.md openspec/changes/c/notes.md tasks.md") {
		judge(TestLane, file, "", "a", "lane lane test writes steps, tests and stubs…; add a stub…pawl escalate")
	}
	for file := range strings.FieldsSeq("t.go go.mod go.sum internal/pawl/a.go") {
		judge(TestLane, file, "", logic)
	}
	judge(TestLane, "go.mod", "a", "b")
	judge(TestLane, "a.go", "for {}", "for { a() }", "lane")
	judge(TestLane, "a.js", "\n", "\nb\n")
	judge(TestLane, "a.js", "a", "b", "lane")
	judge(ImplLane, quota, "Then b", "Then c", "lane lane impl works against contracts…; leave contracts to lane spec; if that")
	w.move(prosePath, Specified)
	judge(TestLane, "pay.feature", "", done)
	judge(ImplLane, "pay.feature", "", done, "lane")
	judge(ImplLane, tests, "1", "2", "lane lane impl starts once the red tests are approved…; stop…approve red specs/pay/spec.md")
	judge(ImplLane, "i.go", "", "a")
	judge(ImplLane, "README.md", "", "a")
	w.move(quota, Specified, Red)
	judge(ImplLane, "a.go", "q", "r")
	judge(NoLane, quota, "Then b", "Then c", `locked a.feature is approved, and locked; work against it…pawl escalate a.feature "why"`)
	judge(NoLane, tests, "got, 1", "got, 2", "frozen q/q_test.go:3 is frozen for a.feature: …; change the source, or the code at a TODO(impl) point; if")
	w.edit(tests, "got, 1", "got, 2").edit(quota, "Then b", "Then c") // a person's edits
	judge(NoLane, tests, "}\n", "}\nvar more int\n")
	judge(NoLane, tests, "got, 2", "got, 3", "frozen")
	judge(NoLane, quota, "Then c", "Then c ")
	judge(NoLane, quota, "Then c", "Then b")
	w.consent(tests).consent(quota).edit(tests, "got, 2", "got, 1").edit(quota, "Then c", "Then b")
	judge(NoLane, tests, "got, 1", "got, 2")
	judge(NoLane, quota, "Then b", "Then c")
	b := w.look()
	equal(t, b.Guarded(), "[a.feature q/q_test.go specs/pay/spec.md]")
	equal(t, []bool{b.Protects(tests, []byte(test)) != nil, b.Protects("q/new_test.go", nil) != nil, b.Protects("a.go", []byte(logic)) != nil}, "[true false false]")
	w.set("q/b_test.go", intruder).move("b.feature", Specified).seal("b.feature", ledger.Red, Record{Phase: Red, Frozen: wholeOf("q/b_test.go", intruder)}).set("q/b_test.go", "")
	judge(NoLane, "q/b_test.go", "", intruder) // a person saw it for b
	judge(NoLane, "q/c_test.go", "", intruder, "frozen")
	w.Config.Workflow.Approvals = false
	judge(NoLane, "new.feature", "", done)
	judge(NoLane, quota, "@wip\n", "", "tag")
	w.set(ledger.Path(quota), "{")
	judge(NoLane, "c.feature", "b", "z", "ledger …the ledger is damaged…so pawl cannot tell whether c.feature is frozen; stop")
}
