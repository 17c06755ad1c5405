package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/contract/freeze"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

const (
	approved = "@wip\nFeature: Quota\nScenario: one\nThen a\n"
	frozen   = "package q\n\nfunc TestQuota(t *testing.T) {\n\tgot := 0 // TODO(impl)\n\tcheck(t, got, 1)\n}\n"
	logic    = "package q\n\nfunc F() { if true {} }\n"
)

func put(t testing.TB, path, text string) {
	t.Helper()
	if err := store.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// guarded returns a scratch project, beside a scratch home, in which two features and a spec are red.
func guarded(t *testing.T) *Guard {
	t.Helper()
	top := store.Resolve(t.TempDir())
	t.Setenv("HOME", filepath.Join(top, "home"))
	t.Setenv("USERPROFILE", filepath.Join(top, "home"))
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	p := &project.Project{Tree: store.Tree{Root: filepath.Join(top, "shop"), Cache: store.Cache(filepath.Join(top, "cache"))}, Config: config.Default()}
	p.Config.Workflow = config.Workflow{Approvals: true, Signers: "people"}
	p.Config.Paths.Src, p.Config.Paths.UnitTests = config.Globs{"src/**"}, config.Globs{"unit/**"}
	for name, text := range map[string]string{
		"go.mod": "module m\n", "pawl.toml": "version = 1\n", "a.feature": approved, "f/b c.feature": approved, "specs/x/spec.md": approved, "draft.feature": "@draft " + approved,
		"q/q_test.go": frozen, "q/unit_test.go": "package q\n", "src/a.go": logic, "docs/a.md": "a", "gate": "a", "internal/pawl/spec/a.go": "a",
	} {
		put(t, p.Abs(name), text)
	}
	for file, kind := range map[string]string{"a.feature": contract.FeatureKind, "f/b c.feature": contract.FeatureKind, "specs/x/spec.md": contract.SpecKind} {
		r := contract.Record{Kind: kind, Locked: map[string]string{file: ledger.Digest(file, []byte(approved))}, Frozen: freeze.Whole(freeze.Read("q/q_test.go", []byte(frozen)))}
		for _, action := range []ledger.Action{ledger.Spec, ledger.Red} {
			e := r.Entry(file, action)
			e.By, e.At = "A <a@example.com>", time.Now()
			edit, err := ledger.Append(p.Tree, e, nil)
			if err != nil {
				t.Fatal(err)
			}
			put(t, p.Abs(edit.Path), string(edit.New))
		}
	}
	book, err := contract.Open(p)
	if err != nil {
		t.Fatal(err)
	}
	return &Guard{Project: p, Book: book, InHand: func() []InHand { return nil }, Gate: []string{p.Abs("gate")}}
}

// expect wants no refusal, or one with a remedy that holds want in "RULE: REASON".
func expect(t *testing.T, r *contract.Refusal, want string, about any) {
	t.Helper()
	if (r == nil) != (want == "") || r != nil && (!strings.Contains(r.Rule+": "+r.Reason, want) || r.Remedy == "") {
		t.Errorf("%+v: got %+v, want %q", about, r, want)
	}
}

func TestNoAgentChangesWhatKeepsPawlInPlace(t *testing.T) {
	g := guarded(t)
	for file, want := range map[string]string{
		"pawl.toml": "pawl: pawl.toml is pawl's config", "sub/PAWL.toml": "pawl's config", "testdata/pawl.toml": "", "../other/pawl.toml": "",
		"gate": "gate is git's commit gate", ".git/config": "part of git's commit gate", "../.git/hooks/pre-commit": "part of git's commit gate",
		".git/info/exclude": "", "sub/.git/config": "", "../cache/sessions/a": "part of pawl itself", "../cache/other": "", "pawl-notes": "",
		"../home/.claude/settings.json": "can turn pawl's hooks off", "../other/settings.json": "", ".claude/settings.json": "holds pawl's hooks",
		".claude/agents/pawl-test.md": "pawl's set-up", ".claude/agents/mine.md": "", ".pawl/prompts/a.md": "pawl's set-up", ".pawl": "pawl: .pawl is the record",
		".pawl/approvals/a.jsonl": "ledger: ", ".PAWL/approvals/a.jsonl": "pawl: .PAWL/approvals/a.jsonl is the record of approvals",
		"a.feature": "locked: ", "../other/a.feature": "", "docs/a.md": "",
	} {
		path := g.Project.Abs(file)
		expect(t, g.Judge(Write{Path: path, New: []byte("x")}), want, file)
		expect(t, g.Judged(path, Read(path), []byte("x")), want, file)
	}
	expect(t, g.Judged(g.Project.Abs(".claude/settings.json"), []byte("{}"), []byte(`{"permissions": {}}`)), "", "the host notes a permission")
}

func TestAWriteIsJudgedByWhatCanBeKnownOfIt(t *testing.T) {
	g := guarded(t)
	for _, c := range []struct {
		w    Write
		want string
	}{
		{Write{Path: "pawl.toml", New: []byte("version = 1\n")}, ""},
		{Write{Path: "pawl.toml", New: []byte("version = 1\n"), Unknown: true}, "pawl: "},
		{Write{Path: "sub/pawl.toml", New: []byte{}}, "pawl: "},
		{Write{Path: "gate", Chmod: true}, "commit gate"},
		{Write{Path: "pawl.toml", Chmod: true}, ""},
		{Write{Path: "internal/pawl/spec/a.go", New: []byte("b")}, "pawl: internal/pawl/spec/a.go is in pawl's copy"},
		{Write{Path: "internal/pawl/spec/a.go", Unknown: true}, "pawl's copy"},
		{Write{Path: "internal/pawl/spec/a.go", New: []byte("b"), Undoes: true}, ""},
		{Write{Path: "internal/pawl/spec/a.go"}, ""},
		{Write{Path: "a.feature", Unknown: true}, "locked: "},
		{Write{Path: "new.feature", Unknown: true}, ""},
		{Write{Path: "draft.feature", Unknown: true, Script: "s/a/b/"}, ""},
		{Write{Path: "draft.feature", Unknown: true, Script: "s/@draft//"}, "tag: "},
		{Write{Path: "draft.feature", Unknown: true, Script: "s/@wip//"}, "tag: "},
		{Write{Path: "q/q_test.go", Unknown: true, Script: "s/draft/0/"}, "frozen: q/q_test.go holds frozen tests"},
		{Write{Path: "q/q_test.go", Unknown: true, Script: "s/0 .. TODO.*/F()/"}, ""},
		{Write{Path: "q/unit_test.go", Unknown: true}, ""},
		{Write{Path: "q", Folder: true}, "frozen: "},
		{Write{Path: ".claude", Folder: true}, ""},
		{Write{Path: "docs", Folder: true}, ""},
		{Write{Path: "../cache", Folder: true}, "part of pawl itself"},
		{Write{Path: "../other", Folder: true}, ""},
	} {
		c.w.Path = g.Project.Abs(c.w.Path)
		expect(t, g.Judge(c.w), c.want, c.w)
	}
}

func TestAnAgentKeepsToItsLaneOrToThatOfTheWorkInHand(t *testing.T) {
	g := guarded(t)
	specified, red := InHand{Path: "a.feature", Phase: contract.Specified}, InHand{Phase: contract.Red}
	for _, c := range []struct {
		agent string
		hand  []InHand
		w     Write
		want  string
	}{
		{Tester, nil, Write{Path: "src/a.go"}, "lane: lane test"},
		{Tester, nil, Write{Path: "src", Folder: true}, "lane: lane test"},
		{Tester, nil, Write{Path: "src", Folder: true, Undoes: true}, ""},
		{Tester, nil, Write{Path: "q/unit_test.go"}, ""},
		{"pawl-spec", nil, Write{Path: "src/a.go", Unknown: true}, "lane: lane spec"},
		{"pawl-spec", nil, Write{Path: "src/new.go", Unknown: true}, "lane: lane spec"},
		{"pawl-impl", nil, Write{Path: "draft.feature", Unknown: true}, "lane: lane impl"},
		{"pawl-impl", nil, Write{Path: "new.feature", Unknown: true}, ""},
		{"pawl-impl", []InHand{specified}, Write{Path: "src/a.go"}, ""},
		{Reviewer, nil, Write{Path: "docs/a.md", Undoes: true}, "lane: the reviewer changes no file"},
		{Reviewer, nil, Write{Path: ".notes/a", New: []byte("a")}, ""},
		{"", nil, Write{Path: "src/a.go"}, ""},
		{"", []InHand{specified}, Write{Path: "src/a.go"}, "lane: a.feature is specified, and lane test"},
		{"", []InHand{specified, red}, Write{Path: "src/a.go"}, ""},
		{"", []InHand{{Phase: contract.Draft}}, Write{Path: "src/a.js", New: []byte("a")}, "lane spec"},
		{"", []InHand{{Phase: contract.Draft}}, Write{Path: "unit/a.js", New: []byte("a")}, "lane spec"},
		{"", []InHand{{Phase: contract.Draft}}, Write{Path: "q/unit_test.go"}, "lane spec"},
		{"", []InHand{{Phase: contract.Draft}}, Write{Path: "src/a.md", New: []byte("a")}, ""},
		{"", []InHand{{Phase: contract.Draft}}, Write{Path: "Makefile", New: []byte("a")}, ""},
	} {
		g.Agent, g.InHand, c.w.Path = c.agent, func() []InHand { return c.hand }, g.Project.Abs(c.w.Path)
		expect(t, g.Judge(c.w), c.want, c)
	}
	g.Agent = Tester
	expect(t, g.Judged(g.Project.Abs("src/a.go"), []byte(logic), nil), "lane test", "after the call")
}

func TestEveryProtectedFileIsWatched(t *testing.T) {
	g := guarded(t)
	g.InHand = func() []InHand { return []InHand{{Files: []string{"draft.feature", "a.feature"}}} }
	for file := range strings.FieldsSeq(".agentlog/a.md .claude/agents/pawl-a.md .claude/agents/mine.md .claude/commands/pawl-a.md .claude/skills/pawl-a/SKILL.md") {
		put(t, g.Project.Abs(file), "a")
	}
	watched := g.Watched()
	for want, files := range map[bool]string{
		true: "a.feature q/q_test.go draft.feature pawl.toml people gate .claude/settings.json .pawl/approvals/specs/x/spec.md.jsonl .agentlog/a.md " +
			".claude/agents/pawl-a.md .claude/commands/pawl-a.md .claude/skills/pawl-a/SKILL.md",
		false: ". src/a.go .claude/agents/mine.md .claude/skills/pawl-a",
	} {
		for file := range strings.FieldsSeq(files) {
			if slices.Contains(watched, g.Project.Abs(file)) != want {
				t.Errorf("%s is watched: %v", file, !want)
			}
		}
	}
	if !slices.IsSorted(watched) || len(slices.Compact(slices.Clone(watched))) != len(watched) {
		t.Errorf("out of order, or twice: %q", watched)
	}
}

func TestASealedAgentIsGivenAPathAndNothingElse(t *testing.T) {
	g := guarded(t)
	for _, c := range []struct{ agent, prompt, want, refusal string }{
		{Tester, "See docs/a.md and draft.feature, then do `a.feature`. Return 7.", "a.feature", ""},
		{Tester, "Do a.feature.", "a.feature", ""},
		{Tester, "Do f/b c.feature now", "f/b c.feature", ""},
		{Tester, "Do specs/x", "specs/x/spec.md", ""},
		{Tester, "Do x/spec.md", "specs/x/spec.md", ""},
		{Tester, "Do draft.feature", "", "sealed: pawl-test works on a contract that a person has approved and that is not done, and draft.feature"},
		{Tester, "Do docs/a.md", "", "sealed: pawl-test is given a path"},
		{Reviewer, "See docs/a.md and draft.feature", "draft.feature", ""},
		{Reviewer, "See docs in go.mod and docs/a.md", "go.mod", ""},
		{Reviewer, "See docs/", "docs", ""},
		{Reviewer, "See ../shop/ and ../cache/ and missing.md", "", "names none"},
	} {
		got, r := g.Brief(c.agent, c.prompt, g.Project.Abs("specs"))
		if expect(t, r, c.refusal, c); got != c.want {
			t.Errorf("%q: got %q, want %q", c.prompt, got, c.want)
		}
	}
	if !Sealed(Tester) || !Sealed(Reviewer) || Sealed("pawl-impl") {
		t.Error("the tester and the reviewer are sealed, and no other")
	}
	expect(t, RefuseMessage(Tester), "sealed: pawl-test is given a path and nothing else, so it takes no messages", "a message")
}

func TestASnapshotKeepsFilesAsTheyWere(t *testing.T) {
	dir, cache := t.TempDir(), store.Cache(t.TempDir())
	a, b, missing := filepath.Join(dir, "a"), filepath.Join(dir, "b"), filepath.Join(dir, "missing")
	files := []string{missing, dir, a, b}
	put(t, a, "1")
	put(t, b, "2")
	first, errFirst := Take(cache, files, nil)
	put(t, a, "3")
	second, errSecond := Take(cache, files, first)
	name, errSave := second.Save(cache)
	if errFirst != nil || errSecond != nil || errSave != nil || len(first) != 2 {
		t.Fatal(first, errFirst, errSecond, errSave)
	}
	holds := func(s Shot, want string, wantOK bool) {
		t.Helper()
		if data, ok := s.Content(cache); string(data) != want || ok != wantOK {
			t.Errorf("got %q, %v; want %q, %v", data, ok, want, wantOK)
		}
	}
	loaded := Load(cache, name)
	holds(first[a], "1", true)
	holds(loaded[a], "3", true)
	holds(loaded[b], "2", true)
	holds(loaded[missing], "", true)
	if first[a].Same(Look(a)) || !loaded[a].Same(Look(a)) || first[b].Pack != second[b].Pack || Load(cache, "lost") != nil {
		t.Errorf("first %v, then %v", first, loaded)
	}
	first.Discard(cache)
	holds(first[a], "", false)
	if err := os.Chmod(a, 0o700); err != nil || filepath.Separator != '/' {
		t.Skip("no modes here", err)
	}
	now := LookAt(files, loaded)
	name, _ = now.Save(cache)
	if shot := Load(cache, name)[a]; shot.Same(loaded[a]) || !shot.Executable {
		t.Errorf("a new mode goes unseen in %+v", shot)
	}
}

func TestPawlsOwnWritesAreToldFromAnAgents(t *testing.T) {
	p := &project.Project{Tree: store.Tree{Root: t.TempDir(), Cache: store.Cache(t.TempDir())}}
	edit, now := store.Edit{Path: "a", New: []byte("1")}, time.Now()
	if Receive(p, edit); Received(p, p.Abs("a"), edit.New, now) {
		t.Error("a receipt was left where no hook has run")
	}
	put(t, p.Cache.Path(Sessions, "a"), "")
	if Receive(p, edit); !Received(p, p.Abs("a"), edit.New, now) {
		t.Error("there is no receipt")
	}
	if Received(p, p.Abs("a"), []byte("2"), now) || Received(p, p.Abs("b"), edit.New, now) || Received(p, p.Abs("a"), edit.New, now.Add(time.Hour)) {
		t.Error("a receipt covers other content, another file or a later time")
	}
}
