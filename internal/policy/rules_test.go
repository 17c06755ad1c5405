package policy

import (
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// edit is a change to one file. An empty side is a file that is not there.
func edit(path, old, now string) change.File {
	f := change.File{Path: path}
	if old != "" {
		f.Old = []byte(old)
	}
	if now != "" {
		f.New = []byte(now)
	}
	return f
}

// facts describe a project whose tests judge with a.io/assert, and that has a tool named ourgen.
func facts(t *testing.T, files ...change.File) Facts {
	return Facts{
		Tree: store.Tree{Root: t.TempDir()}, Files: files, ConfigFile: config.File,
		Judges: func(module string) bool { return module == "a.io/assert" },
		Mentioned: func(word string) bool {
			return slices.Contains([]string{"ourgen", "gen", "listed.go", "hand", "the", "go"}, word)
		},
	}
}

func write(t *testing.T, f Facts, path, text string) {
	t.Helper()
	if err := store.WriteFile(f.Tree.Abs(path), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// expect wants no finding, or one of the rule that holds want in "PLACE MESSAGE".
func expect(t *testing.T, got []event.Finding, rule, want string, about ...any) {
	t.Helper()
	if want == "" && len(got) == 0 {
		return
	}
	if want == "" || len(got) != 1 || got[0].Rule != rule || !strings.Contains(got[0].At+" "+got[0].Message, want) || got[0].Remedy == "" || len(got[0].Files) == 0 {
		t.Errorf("%q:\ngot %+v\nwant %q", about, got, want)
	}
}

// A rewrite replaces some of a file's text, and says what is then found.
type rewrite struct{ old, with, want string }

func rewrites(t *testing.T, rule, path, text string, all ...rewrite) {
	t.Helper()
	f := facts(t)
	for _, r := range all {
		if !strings.Contains(text, r.old) {
			t.Fatalf("%s lacks %q", path, r.old)
		}
		f.Files = []change.File{edit(path, text, strings.Replace(text, r.old, r.with, 1))}
		expect(t, Judge(f), rule, r.want, path, r.old, r.with)
	}
}

func TestALoosenedSettingIsShownAtItsLine(t *testing.T) {
	f := facts(t)
	write(t, f, config.File, "language = 'go'\n[coverage]\nmin = 1\n [ mutation ]\n min = 2\n")
	for key, at := range map[string]string{"language": ":1", "coverage.min": ":3", "mutation.min": ":5", "go.tags": ""} {
		f.Loosened = []config.Loosening{{Key: key, How: "fell"}}
		expect(t, Judge(f), "config", config.File+at+" "+key+" fell")
	}
}

func TestOnlyAPersonAddsASigner(t *testing.T) {
	f := facts(t)
	f.Config.Workflow.Signers = "./people"
	const alters = "people the change alters who may approve"
	for _, c := range []struct{ path, old, now, want string }{
		{"people", "a 1\n", "a 1\nb 2\n", alters}, {"people", "a 1\n", "a1\n", alters}, {"people", "a 1\n", "", alters},
		{"people", "a 1\nb 2\n", "# b left\n\na   1\n", ""}, {"people", "", "a 1\n", ""}, {"other", "a 1\n", "b 2\n", ""},
	} {
		f.Files = []change.File{edit("README", "a", "b"), edit(c.path, c.old, c.now)}
		expect(t, Judge(f), "signers", c.want, c.old, c.now)
	}
}

func TestAHostKeepsTheHooksThatRunPawl(t *testing.T) {
	const gone, other = "settings.json a hook that ran pawl is gone", `{"matcher": "Read", "hooks": [{"command": "fmt"}]}`
	const pawls = `{"matcher": "Edit", "hooks": [{"command": "pawl hook claude", "timeout": 60}]}`
	const text = `{"allow": ["pawl check"], "hooks": {"Pre": [` + other + ", " + pawls + `], "Stop": [{"command": "pawl hook stop"}]}}`
	rewrites(t, "hooks", ".claude/settings.json", text,
		rewrite{text, "", gone}, rewrite{"]}}", "", gone}, rewrite{"hook claude", "version", gone}, rewrite{`"Edit"`, `"None"`, gone},
		rewrite{"60", "1", gone}, rewrite{"60", `60, "async": true`, gone}, rewrite{"60", `60, "if": "never"`, gone},
		rewrite{`stop"`, `stop", "matcher": "x"`, gone}, rewrite{`"Pre"`, `"Post"`, gone},
		rewrite{"60", `60, "note": "hi"`, ""}, rewrite{`"fmt"`, `"vet"`, ""}, rewrite{`"pawl check"`, "", ""}, rewrite{"{", "// ours\n{", ""},
		rewrite{other + ", " + pawls, pawls + ", " + other, ""},
		rewrite{"{", `{"disableAllHooks": true, `, "turns hooks off: disableAllHooks=true"}, rewrite{"{", `{"disableAllHooks": false, `, ""},
		rewrite{"{", `{"hooksConfig": {"enabled": false}, `, "turns hooks off"},
		rewrite{"{", `{"hooksConfig": {"disabled": ["pawl"]}, `, "turns hooks off"}, rewrite{"{", `{"hooksConfig": {"disabled": ["fmt"]}, `, ""},
		rewrite{"{", `{"name": "pawl", `, ""})
	rewrites(t, "hooks", ".codex/config.toml", "[features]\nhooks = true\n",
		rewrite{"true", "false", "features.hooks=false"}, rewrite{"hooks = true", "codex_hooks = false", "turns hooks off"})
	for path := range strings.FieldsSeq(".gemini/settings.json .cursor/hooks.json opencode.jsonc") {
		rewrites(t, "hooks", path, text, rewrite{"60", "1", "is gone or changed"})
	}
	rewrites(t, "hooks", "docs/settings.json", text, rewrite{text, "", ""})
	rewrites(t, "hooks", ".pawl/prompts/a.md", "a", rewrite{"a", "b", "what pawl tells agents"}, rewrite{"a", "", ""})
}

func TestAScriptThatRunsPawlKeepsItsCode(t *testing.T) {
	for path := range strings.FieldsSeq(".githooks/pre-push .husky/x tools/pre-commit .pawl/hooks/x .opencode/plugins/pawl.js") {
		rewrites(t, "hooks", path, "set -e\npawl check\n", rewrite{"set -e", "", "alters a hook that runs pawl"}, rewrite{"set -e", "# why\n// why\n\n set  -e", ""})
		rewrites(t, "hooks", path, "go vet\n", rewrite{"vet", "fmt", ""})
	}
	rewrites(t, "hooks", "notes.txt", "pawl check\n", rewrite{"check", "", ""})
}

func TestAPipelineKeepsTheStepsThatRunPawl(t *testing.T) {
	const text = "steps:\n- run: go vet\n- uses: x/pawl@v1\n- run: pawl check --base a@1\n"
	all := []rewrite{
		{"check", "check || true", "gone or changed: run: pawl check"}, {"- uses: x/pawl@v1", "", "gone or changed: uses: x/pawl"}, {"a@1", "a@2", "gone or changed"},
		{"@v1", "@v2", ""}, {"go vet", "go fmt", ""}, {"- run: pawl", "- name: Check\n  run: pawl", ""}, {"steps:", "steps:\ncontinue-on-error: false", ""},
	}
	for _, line := range []string{"continue-on-error: true", "allow_failure: true", "if: false", "if: ${{ false }}", "when: never", "when: manual", "set +e", "exit 0", "skip: tests", "only: lint"} {
		all = append(all, rewrite{"steps:", "steps:\n  " + line, "gained `" + line + "`"})
	}
	rewrites(t, "hooks", ".github/workflows/ci.yml", text, all...)
	for path := range strings.FieldsSeq(".gitlab-ci.yml .circleci/config.yml .ci/run Jenkinsfile .pre-commit-config.yaml lefthook.yml") {
		rewrites(t, "hooks", path, "pawl check\n", rewrite{"pawl check", "true", "a step that ran pawl"})
	}
	for to, want := range map[string]string{".github/workflows/new.yml": "", ".github/off/ci.yml": "a step that ran pawl"} {
		from, moved := edit(".github/workflows/ci.yml", text, ""), edit(to, "", text)
		moved.From = &from
		expect(t, Judge(facts(t, from, moved)), "hooks", want, to)
	}
}

func TestTheLinterIsNotAskedForLess(t *testing.T) {
	const text = "linters:\n  default: all\n  enable: [gosec, golint, errcheck]\nissues:\n  exclude: [old]\n"
	rewrites(t, "lint", ".golangci.yml", text,
		rewrite{text, "", ".golangci.yml the linter's configuration is gone"}, rewrite{"gosec, ", "", "lost linters.enable=gosec"}, rewrite{", errcheck", "", "lost"},
		rewrite{"all", "none", "lost linters.default=all"}, rewrite{"[old]", "[old, new]", "gained issues.exclude=new"}, rewrite{"[old]", "[old, gosec]", "gained"},
		rewrite{"default", "disable: [gosec]\n  default", "gained linters.disable=gosec"}, rewrite{"issues:", "run: {tests: false}\nissues:", "gained run.tests=false"},
		rewrite{"issues:", "run: {skip-dirs: [a]}\nissues:", "gained run.skip-dirs=a"},
		rewrite{"golint, ", "", ""}, rewrite{"default", "disable: [golint]\n  default", ""}, rewrite{"gosec", "gosec, revive", ""}, rewrite{"[old]", "[]", ""})
	rewrites(t, "lint", ".golangci.toml", "[linters]\nenable = ['a']\n", rewrite{"]\n", "]\ndefault = 'none'\n", "gained linters.default=none"}, rewrite{"]\n", "]\ndefault = 'all'\n", ""})
	const first = "linters: {enable-all: true, enable: [gofmt, errcheck]}\nissues: {exclude-dirs: [old]}\n"
	const second = "version: '2'\nformatters: {enable: [gofmt]}\nlinters: {exclusions: {paths: [old, builtin$]}}\n"
	for now, want := range map[string]string{
		second: "", strings.Replace(second, "gofmt", "", 1): "lost linters.enable=gofmt", strings.Replace(second, "old", "new", 1): "gained linters.exclusions.paths=new",
	} {
		expect(t, Judge(facts(t, edit(".golangci.yaml", "", now), edit(".golangci.yml", first, ""))), "lint", want, now)
	}
	expect(t, Judge(facts(t, edit(".golangci.yml", "", "linters: {disable: [a]}"))), "", "", "a first configuration")
}

func TestANewExcuseIsShownButAMovedOneIsNot(t *testing.T) {
	const text = "package a\n\nvar a = 1 //pawl:ignore why\nvar b = 2\n"
	rewrites(t, "ignore", "a.go", text,
		rewrite{"= 2", "= 2 //pawl:ignore new", "a.go:4 a new //pawl:ignore excuses this line: new"}, rewrite{"= 1", "= 3", "a.go:3"},
		rewrite{"var b = 2", "var a = 1 //pawl:ignore twice", "a.go:4"},
		rewrite{"why", "because", ""}, rewrite{"var a = 1 //pawl:ignore why", "//pawl:ignore why\nvar a = 1", ""}, rewrite{"= 2", "= 3", ""})
	expect(t, Judge(facts(t, edit("a.go", text, ""), edit("b.go", "", text), edit("c.txt", "", text), edit("vendor/d.go", "", text))), "", "", "moved")
}

func TestCodeMarkedAsGeneratedHasAGenerator(t *testing.T) {
	const code, unknown = "package a\nfunc F() {}\n", "a.go:2 this new file is marked"
	marked := func(how string) string { return "\n// Code generated " + how + " DO NOT EDIT.\n" + code }
	for _, c := range []struct{ path, old, now, want string }{
		{"a.go", code, marked("by stringer."), "a.go:2 this file was written by hand"},
		{"a.go", marked("by x."), marked("by y."), ""},
		{"a.go", code, code + "// Code generated by nothing\n", ""},
		{"a.go", "", marked("by x."), unknown}, {"a.go", "", marked("by hand."), unknown}, {"a.go", "", marked("by the team."), unknown},
		{"a.go", "", marked("by go."), unknown}, {"a.go", "", marked("ourgen"), unknown}, {"a.go", "", marked("unlike ourgen"), unknown},
		{"a.go", "", marked("by other.") + "// stringer\n", unknown},
		{"a.go", "", marked("by MockGen."), ""}, {"a.go", "", marked(`by "stringer -type=A";`), ""}, {"a.go", "", marked("by protoc-gen-go."), ""}, {"a.go", "", marked("with wire.go"), ""},
		{"a.go", "", marked("by gen."), ""}, {"a.go", "", marked("by go run ./tools/ourgen."), ""}, {"a.go", "", marked("from ourgen"), ""},
		{"a.go", "", strings.TrimSuffix(marked("by x."), "func F() {}\n"), ""},
		{"listed.go", "", marked("by x."), ""}, {"a_test.go", "", marked("by x."), ""}, {"vendor/a.go", "", marked("by x."), ""}, {"a.txt", "", marked("by x."), ""},
	} {
		expect(t, Judge(facts(t, edit("README", "a", "b"), edit(c.path, c.old, c.now))), "generated", c.want, c.path, c.now)
	}
	for old, want := range map[string]string{marked("by x."): "", code: unknown} {
		moved := edit("a.go", "", marked("by x."))
		moved.From = new(edit("b.go", old, ""))
		expect(t, Judge(facts(t, moved)), "generated", want, old)
	}
}

func TestALibraryThatJudgesComesFromItsPublishedSource(t *testing.T) {
	const plain = "module m\nrequire a.io/assert v1.0.0\nrequire a.io/db v1.0.0\n"
	const local = plain + "replace a.io/assert => ./fork\n"
	for _, c := range []struct {
		gomod string
		file  change.File
		want  string
	}{
		{local, edit("go.mod", plain, local), "go.mod:4 tests rely on a.io/assert for their verdicts, and it now comes from ./fork"},
		{local, edit("go.mod", local, local+"// why\n"), ""},
		{plain, edit("go.mod", plain, plain+"replace github.com/pawlspec/pawl => ./x\n"), "rely on github.com/pawlspec/pawl"},
		{plain, edit("go.mod", plain, plain+"replace a.io/db => ./db\n"), ""},
		{plain, edit("go.mod", plain, plain+"replace a.io/assert => a.io/assert v1.1.0\n"), ""},
		{plain, edit("sub/go.mod", plain, local), "sub/go.mod tests rely"}, {plain, edit("sub/go.mod", local, local+"\n"), ""}, {plain, edit("sub/go.mod", "", local), ""},
		{plain, edit("testdata/go.mod", plain, local), ""}, {plain, edit("vendor/x/go.mod", plain, local), ""}, {plain, edit("go.txt", plain, local), ""},
		{plain, edit("go.work", "", "use .\nuse ./fork\n"), "comes from ./fork"}, {local, edit("go.work", "", "use .\nuse ./fork\n"), ""},
		{local, edit("go.work", "", "use .\nreplace a.io/assert => ./other\n"), "comes from ./other"},
		{"module a.io/assert\n", edit("go.work", "", "use .\n"), ""}, {"module a.io/assert\n", edit("go.work", "", "use ./fork\n"), "comes from ./fork"},
		{plain, edit("vendor/a.io/assert/a.go", "a", "b"), "its vendored copy was edited"},
		{plain, edit("vendor/a.io/assert/a.go", "a", ""), ""}, {plain, edit("vendor/a.io/assert/README", "a", "b"), ""}, {plain, edit("vendor/a.io/assertive/a.go", "a", "b"), ""},
		{local, edit("fork/a.go", "a", "b"), "its local copy was edited"}, {local, edit("fork/a_test.go", "a", "b"), ""}, {local, edit("forks/a.go", "a", "b"), ""},
	} {
		f := facts(t, edit("README", "a", "b"), c.file)
		write(t, f, "go.mod", c.gomod)
		write(t, f, "fork/go.mod", "module a.io/assert\n")
		expect(t, Judge(f), "swap", c.want, c.file.Path, c.file.New)
	}
	newer := strings.Replace(plain, "v1.0.0", "v1.1.0", 1)
	f := facts(t, edit("go.mod", plain, newer), edit("vendor/a.io/assert/a.go", "a", "b"))
	write(t, f, "go.mod", newer)
	expect(t, Judge(f), "", "", "an update")
}

func TestTheCopyOfTheLibraryIsNotEdited(t *testing.T) {
	f := facts(t, edit("internal/pawl/spec/gone.go", "a", ""), edit("internal/pawl/spec/spec.go", "a", "b"), edit("internal/a.go", "a", "b"))
	write(t, f, "go.mod", "module m\n")
	expect(t, Judge(f), "library", "spec/spec.go this is not what `pawl lib` writes")
}

func TestInAnotherLanguageNoCodeLeavesTheToolsSight(t *testing.T) {
	const settings = "language = 'javascript'\ncommands.test_unit = 'npm test'\npaths.src = ['src/**']\n"
	c, err := config.Parse(config.File, []byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	const scripts = `{"scripts": {"test": "jest", "start": "node ."}}`
	for _, r := range []struct{ path, old, now, rule, want string }{
		{"src/a.js", "f()\n", "f()\n  /* c8 ignore next */\n", "ignore", "src/a.js:2 a new comment hides code from a check: /* c8"},
		{"src/a.js", "/* c8 ignore next */\n", "g()\n\t/* c8 ignore next */\n", "", ""}, {"README", "a", "c8 ignore", "", ""},
		{".nycrc", "a", "b", "config", ".nycrc the change alters what coverage"}, {"stryker.conf.json", "a", "", "config", "measures"}, {".nycrc", "", "b", "", ""},
		{"package.json", scripts, strings.Replace(scripts, "jest", "true", 1), "config", "package.json the change alters the script behind `npm test`"},
		{"package.json", scripts, strings.Replace(scripts, "node", "bun", 1), "", ""}, {"package.json", "{}", scripts, "", ""}, {"other.json", scripts, "{}", "", ""},
		{config.File, strings.Replace(settings, "src/**", "**", 1), settings, "config", "pawl.toml [paths] no longer counts lib/b.js as source"},
		{config.File, settings + "\n", settings, "", ""}, {config.File, "paths.src = ['**']", settings, "", ""},
	} {
		expect(t, Foreign([]change.File{edit("lib/b.js", "a", "b"), edit(r.path, r.old, r.now)}, c, config.File), r.rule, r.want, r.path, r.now)
	}
}
