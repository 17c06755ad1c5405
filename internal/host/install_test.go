package host

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	_ "github.com/pawlspec/pawl/internal/seeded"
	"github.com/pawlspec/pawl/internal/store"
)

func tree(t *testing.T, files map[string]string) store.Tree {
	t.Helper()
	tree := store.Tree{Root: store.Resolve(t.TempDir()), Cache: store.Cache(t.TempDir())}
	for name, content := range files {
		put(t, tree, name, content)
	}
	return tree
}

func put(t *testing.T, tree store.Tree, name, content string) {
	t.Helper()
	if err := store.WriteFile(tree.Abs(name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func contents(tree store.Tree) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(tree.Root), ".", func(path string, d fs.DirEntry, _ error) error {
		if data, _ := tree.Read(path); !d.IsDir() {
			files[path] = string(data)
		}
		return nil
	})
	return files
}

func apply(t *testing.T, tree store.Tree, step func(*Plan, Host), hosts ...Host) []store.Edit {
	t.Helper()
	plan, err := NewPlan(tree)
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range hosts {
		step(plan, h)
	}
	edits, err := plan.Edits()
	if err == nil {
		err = tree.Apply(t.Context(), edits)
	}
	if err != nil {
		t.Fatal(err)
	}
	return edits
}

func TestRemovingGivesBackTheUsersFilesByteForByte(t *testing.T) {
	const own = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}`
	for name, files := range map[string]map[string]string{
		"nothing":          {},
		"empty containers": {".claude/settings.json": `{"hooks":{"Stop":[]}}`, ".codex/hooks.json": "{ }", "AGENTS.md": ""},
		"their own hooks":  {".claude/settings.json": "{\n\t\"z\": 1e3,\n\t\"hooks\": {\n\t\t\"Stop\": [" + own + "]\n\t},\n\t\"a\": \"<é>\"\n}\n", "CLAUDE.md": "# Mine"},
		"Windows":          {".claude/settings.json": "\ufeff{\r\n  \"model\": \"x\"\r\n}\r\n", "CLAUDE.md": "\ufeff# Mine\r\n\r\n"},
		"comments":         {".gemini/settings.json": "// top\n{\n  /* a, b */ \"ui\": {\"x\": \"//\"} // why, \n}", "GEMINI.md": "Mine\n"},
		"a name of pawl's": {".claude/agents/pawl-test.md": "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := tree(t, files)
			apply(t, tree, (*Plan).Add, All()...)
			for _, h := range All() {
				if data, _ := tree.Read(h.settings); h.settings != "" && h.Disarms(h.settings, data, true) != "" {
					t.Errorf("%s: %s\n%s", h.settings, h.Disarms(h.settings, data, true), data)
				}
			}
			if again := apply(t, tree, (*Plan).Add, All()...); len(again) > 0 {
				t.Errorf("a second time changed %s", again[0].Path)
			}
			apply(t, tree, (*Plan).Remove, All()...)
			if diff := cmp.Diff(files, contents(tree)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatTheUserAddsLaterOutlivesRemoval(t *testing.T) {
	tree := tree(t, nil)
	apply(t, tree, (*Plan).Add, claude())
	files := contents(tree)
	put(t, tree, ".claude/settings.json", strings.Replace(files[".claude/settings.json"], `"hooks": [`, `"hooks": [{"command": "mine"},`, 1))
	put(t, tree, "CLAUDE.md", files["CLAUDE.md"]+"Mine\n")
	put(t, tree, ".claude/agents/pawl-impl.md", "edited")
	apply(t, tree, (*Plan).Remove, claude())
	files = contents(tree)
	if got := strings.Join(strings.Fields(files[".claude/settings.json"]), ""); got != `{"hooks":{"SessionStart":[{"hooks":[{"command":"mine"}]}]}}` {
		t.Errorf("settings: %s", got)
	}
	if len(files) != 3 || files["CLAUDE.md"] != "Mine\n" || files[".claude/agents/pawl-impl.md"] != "edited" {
		t.Errorf("left: %q", files)
	}
}

func TestASectionStaysWhileAnotherHostReadsIt(t *testing.T) {
	tree := tree(t, map[string]string{"AGENTS.md": "Mine\n"})
	if err := os.Symlink("AGENTS.md", tree.Abs("CLAUDE.md")); err != nil {
		t.Skip(err)
	}
	apply(t, tree, (*Plan).Add, claude(), codex())
	apply(t, tree, (*Plan).Remove, claude())
	if text := contents(tree)["CLAUDE.md"]; strings.Count(text, sectionEnd) != 1 {
		t.Errorf("got %s", text)
	}
	if apply(t, tree, (*Plan).Remove, codex()); contents(tree)["AGENTS.md"] != "Mine\n" {
		t.Errorf("left %q", slices.Collect(maps.Keys(contents(tree))))
	}
}

func TestAProjectsTextGoesIntoEachHostsForm(t *testing.T) {
	tree := tree(t, nil)
	apply(t, tree, (*Plan).Add, All()...)
	put(t, tree, ".pawl/prompts/commands/review.md", "---\r\ndescription: 'Say: \"no\"'\r\n---\r\nRead \"\"\"$ARGUMENTS\r\n")
	apply(t, tree, (*Plan).Add, All()...)
	for path, want := range map[string]string{
		".claude/commands/pawl-review.md":   "---\ndescription: \"Say: \\\"no\\\"\"\n---\nRead \"\"\"$ARGUMENTS\n",
		".gemini/commands/pawl-review.toml": "description = 'Say: \"no\"'\nprompt = \"\"\"\nRead \\\"\\\"\\\"{{args}}\n\"\"\"\n",
	} {
		if data, _ := tree.Read(path); string(data) != want {
			t.Errorf("%s:\n%s", path, data)
		}
	}
}

func TestSettingsThatCannotBeMergedAreNamed(t *testing.T) {
	for text, want := range map[string]string{"{\n\n,}": "line 3", "[]": "not a JSON object", `{"hooks":{"Stop":null}}`: `"hooks.Stop"`, "\xff\xfe{\x00}\x00": "UTF-8"} {
		plan, _ := NewPlan(tree(t, map[string]string{filepath.Join(".claude", "settings.json"): text}))
		plan.Add(claude())
		if _, err := plan.Edits(); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), ".claude/settings.json") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func roundTrip(t interface{ Fatalf(string, ...any) }, text string) {
	d := document{text}
	made, err := gemini().addHooks(&d)
	if err != nil || strings.Contains(text, "pawl") {
		return
	}
	if !json.Valid(uncommented([]byte(d.text))) || gemini().Disarms("", []byte(d.text), true) != gemini().off("", []byte(text)) {
		t.Fatalf("merged:\n%s", d.text)
	}
	if err := gemini().dropHooks(&d, made); err != nil || d.text != text {
		t.Fatalf("%v: got %q, want %q", err, d.text, text)
	}
}

func TestMergingIsUndoneWhateverTheLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
		gap := rapid.SampledFrom([]string{"", " ", eol, eol + "\t", eol + eol + "  ", " // c," + eol, "/* ] */"})
		var text strings.Builder
		for token := range strings.FieldsSeq(rapid.SampledFrom([]string{
			`{ }`, `{ "a" : [ 1 , "}" ] }`, `{ "hooks" : { } , "b" : null }`, `{ "hooks" : { "AfterAgent" : [ ] , "BeforeTool" : [ { "hooks" : [ ] } , 7 ] } }`,
		}).Draw(t, "shape")) {
			text.WriteString(token + gap.Draw(t, "gap"))
		}
		roundTrip(t, text.String())
	})
}

func FuzzMerge(f *testing.F) {
	f.Add(`{"hooks":{"BeforeTool":[{}]}} // x`)
	f.Fuzz(func(t *testing.T, text string) { roundTrip(t, text) })
}
