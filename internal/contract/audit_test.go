package contract

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
)

const (
	quota    = "a.feature"
	tests    = "q/q_test.go"
	second   = "  Scenario: two\n    Then c\n"
	intruder = "package q\nfunc init() {}\n"
)

func atRed(t *testing.T) *work {
	return start(t, quota, draft, tests, test).move(quota, Specified, Red)
}

func TestWhatDepartsFromAnApprovalIsFoundUntilAPersonConsents(t *testing.T) {
	w := atRed(t).audits(quota)
	w.edit(quota, "Then b", "Then c").audits(quota, "locked a.feature a.feature has changed since…pawl reopen a").consent(quota).audits(quota)
	w.edit(tests, "got, 1", "got, 0").set("q/b_test.go", intruder, "q/b.go", intruder, "r/b_test.go", intruder)
	w.audits(quota, "frozen q/b_test.go:2 frozen for a: func init is new", `frozen q/q_test.go:3 …if the test is wrong, run pawl escalate a "why", and a person…approve edit q/q_test.go`)
	b, c := w.at(quota)
	found, _ := b.Audit(c)
	reworked, _ := b.Reworked(c)
	equal(t, fmt.Sprint(found[0].Files, reworked), "[q/b_test.go] [q/b_test.go q/q_test.go]")
	w.consent("q/b_test.go").consent(tests).audits(quota).set(quota, "").audits(quota, "locked a.feature a.feature was approved, and is gone")

	early := start(t, quota, draft).move(quota, Specified)
	locked := early.now[quota]
	early.edit(quota, "Then b", "Then c").consent(quota).set(quota, locked).move(quota, Red).edit(quota, "Then b", "Then c").audits(quota, "locked")
}

func TestTagsThatDoNotMirrorTheLedgerAreFound(t *testing.T) {
	w := start(t, quota, done).lists("a:draft").owns(quota, "one |").audits(quota, "tag a.feature a has no @draft or @wip tag…tag it @draft @wip…pawl approve spec a")
	w.set(quota, "@wip\n"+done).audits(quota, "tag a.feature a lacks @draft…put it back…pawl approve spec a")
	w.set(quota, strings.Replace(done, "  Scenario", "@draft\nScenario", 1)+"@wip\n"+second).audits(quota, "tag a.feature a lacks @draft")
	w.Config.Workflow.Approvals = false
	w.audits(quota).set(quota, done).lists("a:done")
	w.Config.Workflow.Approvals = true
	w.set(quota, "@wip\n"+done).commit().audits(quota).edit(quota, "Then b", "Then c").audits(quota)
	w.set(quota, draft).audits(quota).commit().edit(quota, "@draft ", "").audits(quota, "tag a.feature a lacks")
	w.set(quota, draft).move(quota, Specified).set(quota, done).audits(quota, "tag a.feature:2 @wip is gone…as specified; put it back: it comes off after pawl approve red a and pawl approve done a")
	w.set(quota, draft).audits(quota, "tag a.feature:3 a is tagged @draft, and the ledger has it as specified; take @draft off…pawl reopen a")
	w.move(quota, Red).set(quota, done).audits(quota, "tag a.feature:2 @wip is gone…as red; …pawl approve done a")
	w.move(quota, Draft).lists("a:draft").audits(quota)
	equal(t, w.now[quota], draft)
	w.set(quota, done).lists("a:draft").owns(quota, "one |").audits(quota, "tag a.feature a lacks").edit(quota, "one", "other").owns(quota, "other |")
}

func TestAScenarioCannotComeToLookDoneWithoutAnApproval(t *testing.T) {
	const mixed = done + "@draft\n" + second
	for _, c := range []struct{ why, base, now, phase, own string }{
		{"a tag is taken off", mixed, done + second, "draft", "two | one"},
		{"and it is renamed", mixed, done + "Scenario: 2\nThen c\n", "draft", "2 | one"},
		{"and it is edited", mixed, done + "Scenario: two\nThen d\n", "draft", "two | one"},
		{"a draft is rewritten", draft, "Feature: F\n" + second, "draft", "two |"},
		{"it no longer parses", done, done + "what\n", "draft", "|"},
		{"a draft is dropped", mixed, done, "done", "| one"},
		{"a draft gives way to another scenario", mixed, done + "Scenario: 3\nThen d\n", "done", "| one 3"},
		{"a finished feature grows", done, done + second, "done", "| one two"},
		{"an empty one does", "Feature: F\n", done, "done", "| one"},
		{"only @wip", done, done + "@wip\n" + second, "draft", "two | one"},
	} {
		t.Run(c.why, func(t *testing.T) {
			start(t, quota, c.base).commit().set(quota, c.now).lists("a:"+c.phase).owns(quota, c.own)
		})
	}
	start(t, quota, done).commit().set(quota, "", "b.feature", done).lists("b:done")
	start(t, quota, draft).commit().set(quota, "", "b.feature", done).lists("b:draft").consent("b.feature").lists("b:done")
}

func TestWhatWasDoneInThisChangeStaysUntilTheBaseHasIt(t *testing.T) {
	w := atRed(t).move(quota, Done).lists("a:done").owns(quota, "one |").audits(quota)
	w.edit(quota, "one", "renamed").audits(quota)
	w.edit(quota, "Then b", "Then c").audits(quota, `locked a.feature "Quota/one" was approved as done in this change`)
	w.set(quota, "").lists("a:done").audits(quota, "locked a.feature")
	w.set("b.feature", done).consent("b.feature").audits(quota).set("b.feature", "").consent(quota).audits(quota)
	w.set(quota, done).commit().edit(quota, "Then b", "Then d").audits(quota).set(quota, "").lists("")
}

func TestADamagedLedgerAndALostEscalationAreFound(t *testing.T) {
	const log = ".agentlog/a.md"
	when := time.Unix(0, 0)
	text := string(WithEscalation(WithEscalation(nil, quota, "why\n\n## not a heading", when), General, "other", when))
	equal(t, text, "## Escalation: a.feature, 1970-01-01T00:00:00Z\n\n> why\n>\n> ## not a heading\n\n## Escalation: general, 1970-01-01T00:00:00Z\n\n> other\n")
	w := start(t, quota, draft, log, "> stray\n"+string(WithAnswer([]byte(text), General, "no", when)), ".agentlog/b.txt", text, "b.md", text).commit()
	b, c := w.at(quota)
	if len(c.Escalations) != 1 || len(b.Loose) != 1 {
		t.Fatal(c.Escalations, b.Loose)
	}
	equal(t, []string{c.Escalations[0].At, c.Escalations[0].Why, b.Loose[0].Why, b.LogPath("a")}, "[.agentlog/a.md:2 why\n## not a heading other .agentlog/a.md]")
	match(t, spell(w.set("b.md", "").look().Erased()))
	w.edit(log, "> why", "> no")
	match(t, spell(w.look().Erased()), "escalation .agentlog/a.md an escalation that no person has resolved is gone")
	w.record((&Record{Resolved: []string{c.Escalations[0].ID}}).Entry(quota, Resolve))
	match(t, spell(w.look().Erased()))
	if _, c = w.set(log, text).at(quota); c.Escalations != nil || c.Phase != Draft {
		t.Errorf("it is %s, with %v", c.Phase, c.Escalations)
	}
	b = w.set(ledger.Path(quota), "{").lists("").look()
	match(t, spell(b.Erased()), "ledger .pawl/approvals/a.feature.jsonl:1 the ledger is damaged")
	_, err := b.Find("a", "a", nil)
	match(t, []string{fmt.Sprint(err)}, "…damaged")
}

func TestApprovalsFollowEachOtherInOrder(t *testing.T) {
	for actions, want := range map[string]Phase{
		"spec spec": Specified, "spec red red": Red, "spec red done spec": Specified, "spec red back": Specified, "spec red done reopen": Draft, "spec resolve": Specified,
		"red": "", "done": "", "spec done": "", "spec red spec": "", "spec back": "", "spec red done red": "", "design": "", "edit": "",
		"!design": Specified, "!design done": Done, "!done": "", "!spec": "", "!design red": "",
	} {
		r, entries := Record{Kind: FeatureKind, Locked: map[string]string{"a": "b"}}, []ledger.Entry(nil)
		if actions[0] == '!' {
			r.Kind = DesignKind
		}
		for action := range strings.FieldsSeq(strings.TrimPrefix(actions, "!")) {
			if r.Phase = ""; action == "back" {
				action, r.Phase = "reopen", Specified
			}
			entries = append(entries, r.Entry("a", ledger.Action(action)))
		}
		if got, err := replay(entries); want == "" && !strings.Contains(fmt.Sprint(err), "cannot follow") || want != "" && (err != nil || got.Phase != want) {
			t.Errorf("%s: got %+v, %v", actions, got, err)
		}
	}
	set := freeze.Set{"f": {"part": "shape"}}
	whole := Record{
		Kind: FeatureKind, Phase: Specified, Locked: map[string]string{"a": "b"}, Scenarios: map[string]string{"a b": "c"}, Red: []string{"r"}, Holds: []string{"h"},
		Held: []Held{{"s", "t"}}, Frozen: set, Seen: freeze.Set{"g": {"a": "b"}}, Near: []string{"n"}, Base: "c0", Resolved: []string{"id"}, Place: ledger.Path("a"),
	}
	got, _ := replay([]ledger.Entry{whole.Entry("a", ledger.Spec)})
	equal(t, *got, fmt.Sprint(whole))
	equal(t, (&Record{Kind: "k"}).Entry("a", ledger.Spec).Lists, "map[kind:[k]]")
	for want, spoil := range map[string]func(*ledger.Entry){
		"does not say": func(e *ledger.Entry) { e.Files = nil }, "does not say what": func(e *ledger.Entry) { e.Lists["kind"] = nil },
		`"x" does not name`: func(e *ledger.Entry) { e.Lists["frozen"] = []string{"x"} }, `"poem" is not a kind`: func(e *ledger.Entry) { e.Lists["kind"] = []string{"poem"} },
	} {
		e := whole.Entry("a", ledger.Spec)
		spoil(&e)
		match(t, spell(start(t).record(e).look().Erased()), "ledger…"+want)
	}
}

func TestAContractIsInAChangeThatTouchesItsWork(t *testing.T) {
	in := func(w *work, want bool, pairs ...string) {
		t.Helper()
		if b, c := w.commit().set(pairs...).at(quota); b.InChange(c) != want {
			t.Errorf("when %s and given %q, want %v", c.Phase, pairs, want)
		}
	}
	const text = "Feature: Quota\nScenario: old\nThen z\n@draft\nScenario: one\nGiven it is 3 requests too many\nThen it fails\n"
	w := start(t, quota, text, tests, test)
	in(w, false)
	in(w, false, quota, text+second)
	in(w, true, quota, strings.Replace(text, "fails", "stops", 1))
	in(w, true, quota, strings.Replace(w.now[quota], "@draft", "@draft @wip", 1))
	w.move(quota, Specified)
	in(w, false)
	in(w, false, "a_test.go", "it stops, it is", "a.go", "requests too many")
	in(w, true, "a_test.go", "{int} Requests  too many")
	in(w, false, "a_test.go", "{int} requests too many, again")
	in(w, true, "b_test.go", "[scenario: a/one]")
	if b, c := w.commit().move(quota, Red).at(quota); !b.InChange(c) {
		t.Error("its approval is in the change")
	}
	in(w, true)
	in(w, false, "r/r.go", "a", "q/README.md", "a")
	in(w, true, "q/q.go", "a")
	in(w, true, "q/other_test.go", "a")
}

func TestAnApprovalCoversWhatThePersonSaw(t *testing.T) {
	covers := func(w *work, file string, want bool) {
		if t.Helper(); (w.look().Covers(file) != nil) != want {
			t.Errorf("%s is covered: %v", file, !want)
		}
	}
	w := start(t, quota, draft, tests, test, "q/b_test.go", "package q\n", "q/c_test.go", "package q\n").commit().edit(tests, "got, 1", "got, 2").edit("q/b_test.go", "\n", "\nvar more int\n")
	covers(w, quota, false)
	covers(w.move(quota, Specified), quota, true)
	seen, err := w.look().Edited(freeze.Set{"a_test.go": nil, "q/b_test.go": nil, "q/c_test.go": nil, tests: nil})
	w.must(err)
	equal(t, seen.Files(), "[q/q_test.go]")
	covers(w.seal(quota, ledger.Red, Record{Phase: Red, Seen: seen}), tests, true)
	covers(w, "q/b_test.go", false)
	covers(w.move(quota, Done), quota, true)
	covers(w.commit().edit(quota, "\n", " \n"), quota, false)
	covers(w.move(quota, Specified).seal(quota, ledger.Red, Record{Phase: Red, Seen: seen}).edit(tests, "got, 2", "got, 3"), tests, false)
}

func TestTheFreezeIsFollowedThroughTheWiring(t *testing.T) {
	w := atRed(t).edit(tests, "0 // TODO(impl)", "Left()").edit(tests, "}\n", "}\nfunc later() {}\n")
	b, c := w.at(quota)
	strays := func(s Scenario) []string {
		found, err := b.Strays(c, s, event.Example{Steps: []event.Step{{Defined: tests + ":4"}, {Defined: "r/r_test.go:1"}, {Text: "a", Defined: tests + ":7"}}})
		w.must(err)
		return spell(found)
	}
	match(t, strays(c.Scenarios[0]), `frozen q/q_test.go:7 a definition that was not frozen for a has taken over the step "a"`)
	match(t, strays(Scenario{Key: "not red yet"}))
	kept := freeze.Set{}
	w.must(b.KeepFrozen(c, kept))
	equal(t, kept, fmt.Sprint(c.Record.Frozen))
	wired, err := b.Wired(c)
	w.must(err)
	equal(t, wired, fmt.Sprint(freeze.Whole(freeze.Read(tests, []byte(strings.Replace(test, "0 // TODO(impl)", "Left()", 1))))))
	b, c = w.consent(tests).at(quota)
	match(t, strays(c.Scenarios[0]))
}

func TestRedFreezesTheTestsThatRanAndTheDataThatTheyName(t *testing.T) {
	const code = "package q\nfunc TestQuota() { read(`testdata/a`, `golden/%s.txt`, `.`, `notes`, `helper.go`, `fixtures.feature`); t.Run(`[scenario: a/one]`, f); t.Run(`[scenario: b/two]`, f) }\n"
	w := start(t, quota, strings.Replace(draft, "Given a", `Given "Fixture.csv"`, 1), tests, code, "q/other_test.go", "package q\nfunc TestOther() { read(`testdata/b`) }\n")
	for file := range strings.FieldsSeq("q/testdata/a/1.go q/testdata/b q/golden/x.txt q/Fixture.csv q/notes q/helper.go q/fixtures.feature h/h.go e2e/in.json e2e/e.go e2e/unit/u.js js/old.js features/steps.js") {
		w.set(file, "package a\n")
	}
	w.Config.Paths.AcceptanceTests, w.Config.Paths.UnitTests, w.Config.Paths.Features = config.Globs{"e2e/**"}, config.Globs{"**/unit/**"}, config.Globs{"features/**", "**/*.feature"}
	frozen := func(want string, faults []string, e event.Example, helpers ...string) freeze.Set {
		t.Helper()
		b, c := w.at(quota)
		set, found, err := b.Freeze(c, []event.Example{e}, helpers, b.Files)
		w.must(err)
		equal(t, set.Files(), want)
		match(t, spell(found), faults...)
		return set
	}
	w.commit()
	e := event.Example{Name: "TestQuota/[scenario:_a/one]", Dir: "q", Test: "TestQuota/x", Declared: "q/helper.go:1"}
	set := frozen("[e2e/in.json h/h.go q/Fixture.csv q/golden/x.txt q/q_test.go q/testdata/a/1.go]", nil, e, "h/h.go", "gone.go", "q")
	if all := strings.Join(set.Lines(), ""); !strings.Contains(all, "a/one") || strings.Contains(all, "b/two") {
		t.Errorf("it froze %s", all)
	}
	w.set(tests, "package q\nfunc TestQuota() {\nt.Fail() // TODO(impl)\n}\n")
	frozen("[e2e/in.json q/Fixture.csv q/q_test.go]", []string{"wiring q/q_test.go:3 a wiring point holds an assertion, which could…TODO(impl) comment covers"}, e)

	w.commit().set("js/testdata/new", "a", "unit/a.js", "a", "unit/b.js", "a", "unit/c.js", "a").Config.Language = "javascript"
	const usual = "e2e/in.json e2e/unit/u.js features/steps.js js/testdata/new"
	frozen("["+usual+" unit/a.js unit/b.js]", nil, event.Example{Spec: "unit/a.js:1", Declared: "js/old.js:1", Steps: []event.Step{{Defined: "unit/b.js:1"}}})
	frozen("["+usual+" unit/c.js]", nil, event.Example{Declared: "unit/c.js:1"})
	frozen("["+usual+"]", nil, event.Example{})
	frozen("["+usual+"]", []string{"inline js/old.js:1 x is not in a file of tests"}, event.Example{Name: "x", Declared: "js/old.js:1"})
	w.commit().Config.Paths = config.Default().Paths
	frozen("[]", []string{"inline"}, event.Example{})
}

func TestGitTellsWhatWasAdoptedAndWhatACommitHadRecorded(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	w := start(t, "old.feature", done, config.File, settings, "new.feature", done+second)
	git := func(args ...string) {
		out, err := exec.CommandContext(t.Context(), "git", slices.Concat([]string{"-C", w.Root, "-c", "user.name=a", "-c", "user.email=a@example.com"}, args)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	git("init", "-q")
	repo, err := change.Open(t.Context(), w.Root)
	w.must(err)
	load := func(want string) *Board {
		t.Helper()
		ch, err := repo.Since(t.Context(), change.Base{})
		w.must(err)
		b, err := Load(t.Context(), w.Project, ch)
		w.must(err)
		equal(t, []Phase{b.At("old.feature").Phase, b.At("new.feature").Phase}, want)
		return b
	}
	load("[done draft]") // by the times of the files
	w.set("new.feature", draft, "old.feature", done+"\n", ".agentlog/a.md", string(WithEscalation(nil, General, "why", w.clock))).record((&Record{}).Entry("x", Resolve))
	git("add", ".")
	git("commit", "-qm", "adopt")
	w.set("new.feature", done, ".agentlog/a.md", "notes", ledger.Path("x"), "")
	found, err := load("[done draft]").Unwritten(t.Context())
	w.must(err)
	match(t, spell(found), "escalation .agentlog/a.md", "ledger .pawl/approvals/x.jsonl the ledger is damaged: entries that it had at the last commit")
}

func TestAFileThatCannotBeReadIsAnErrorAndNeverAPass(t *testing.T) {
	spoil := func(w *work, file string) {
		w.must(os.Remove(w.Abs(file)))
		w.must(os.Mkdir(w.Abs(file), 0o777))
	}
	fails := func(_ any, err error) bool { return err != nil }
	for _, file := range []string{quota, tests} {
		w := atRed(t).commit()
		b, c := w.at(quota)
		b.contents.Clear()
		spoil(w, file)
		got := []bool{fails(b.Audit(c)), fails(b.Status(c)), fails(b.Statuses(b.Contracts)), fails(b.Seal(c, &Record{Frozen: c.Record.Frozen}, nil)), b.Covers(file) == nil}
		if file == tests {
			got = append(got, fails(b.Unwired(c)), fails(b.Wired(c)), fails(b.Reworked(c)), b.KeepFrozen(c, freeze.Set{}) != nil,
				fails(b.Strays(c, c.Scenarios[0], event.Example{Steps: []event.Step{{Defined: tests + ":1"}}})))
		}
		if slices.Contains(got, false) {
			t.Errorf("%s: %v", file, got)
		}
	}
	for file, w := range map[string]*work{
		quota: atRed(t), "b.feature": start(t, "b.feature", draft), prosePath: start(t, prosePath, prose), "designs/a.md": start(t, "designs/a.md", "# Design: A"),
		"specs/b/spec.md": start(t, "specs/b/spec.md", prose).move("specs/b/spec.md", Specified),
	} {
		b := w.commit().look()
		spoil(w, file)
		if !fails(b.Board(t.Context(), b.Files, nil)) {
			t.Errorf("%s goes unnoticed", file)
		}
	}
	if !fails(Open(start(t, ledger.Dir, "a file").Project)) {
		t.Error("a ledger that cannot be listed is taken for empty")
	}
}
