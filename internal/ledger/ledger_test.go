package ledger

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/pawlspec/pawl/internal/seeded"
	"github.com/pawlspec/pawl/internal/store"
)

func TestADigestIgnoresOnlyWhatCarriesNoMeaning(t *testing.T) {
	const feature = "@billing\nFeature: F\n  Scenario: S\n    Given text\n      \"\"\"\n      a\n      \"\"\"\n"
	const code = "package a\n\nimport (\n\t\"b\"\n\t\"a\"\n)\n\nvar x = []int{0XF}\n"
	for _, c := range []struct {
		path, a, b string
		same       bool
	}{
		{"a.feature", feature, "@draft @wip\n" + feature, true},
		{"a.feature", feature, "\ufeff" + strings.ReplaceAll(strings.Replace(feature, "@billing", "@wip @billing", 1), "\n", "\r\n"), true},
		{"a.feature", feature, strings.Replace(feature, "text\n", "text \t\n", 1) + "  \n", true},
		{"a.feature", feature, strings.Replace(feature, "a\n", "a \n", 1), false},
		{"a.feature", feature, "@holds\n" + feature, false},
		{"a.feature", feature, strings.Replace(feature, "      a\n", "      a\n      @wip\n", 1), false},
		{"a.go", code, "// Package a.\npackage a\nimport \"a\"\nimport \"b\"\nvar x = []int{\n\t0xF, // fifteen\n}\n", true},
		{"a.go", code, "//go:build no\n\n" + code, false},
		{"a.go", code, strings.Replace(code, `"a"`, `a "c"`, 1), false},
		{"a_test.go", "package a\nfunc Example() {\n// Output: 1\n}", "package a\nfunc Example() {\n// Output: 2\n}", false},
		{"testdata/a.go", code, code + "// want \"x\"\n", false},
		{"a.txt", "a\nb\n", "a\r\nb\r\n", true},
		{"a.bin", "\xff\n", "\xff\r\n", false},
	} {
		if same := Digest(c.path, []byte(c.a)) == Digest(c.path, []byte(c.b)); same != c.same {
			t.Errorf("%s: %q and %q: same is %v", c.path, c.a, c.b, same)
		}
	}
}

func TestAnApprovedEditDoesNotCoverANewPhaseTag(t *testing.T) {
	const done, wip = "Feature: F\nScenario: S\n", "Feature: F\n@wip\nScenario: S\n"
	approve := func(text string) Entry { return NewEdit(map[string][]byte{"a.feature": []byte(text)}, time.Now()) }
	if approve(done).Consents("a.feature", []byte(wip)) || !approve(wip).Consents("a.feature", []byte(done)) {
		t.Error("a tag may go after the approval, but not come")
	}
}

// This is format 1 as it is released. It must open in every later version.
func TestFormatOneOpens(t *testing.T) {
	const line = `{"v":1,"contract":"a.feature","action":"spec","by":"A <a@example.com>","at":"2027-01-04T10:00:00Z","files":{"a.feature":"00"}}`
	entries, err := Parse(Path("a.feature"), []byte("\ufeff"+line+"\r\n\r\n"))
	if err != nil || len(entries) != 1 || entries[0].Action != Spec || entries[0].Files["a.feature"] != "00" {
		t.Error(entries, err)
	}
}

func TestNoEntryCanBeDroppedOrMovedUnnoticed(t *testing.T) {
	tree := store.Tree{Root: t.TempDir()}
	rapid.Check(t, func(t *rapid.T) {
		var whole []byte
		_ = os.RemoveAll(tree.Abs(Dir))
		for i := range rapid.IntRange(1, 4).Draw(t, "entries") {
			edit, err := Append(tree, Entry{Contract: "c", Action: Spec, By: "A" + rapid.String().Draw(t, "by"), At: time.Unix(int64(i+1), 0)}, nil)
			if err == nil {
				err = store.Cache(tree.Root).PutFile(edit.Path, edit.New)
			}
			if added, _ := Added(edit.Path, edit.Old, edit.New); err != nil || len(added) != 1 {
				t.Fatal(added, err)
			}
			whole = edit.New
		}
		lines := slices.Collect(strings.Lines(string(whole)))
		other := rapid.Permutation(lines).Draw(t, "order")[:rapid.IntRange(0, len(lines)).Draw(t, "kept")]
		if _, err := Added(Path("c"), whole, []byte(strings.Join(other, ""))); (err == nil) != slices.Equal(other, lines) {
			t.Fatalf("%q: %v", other, err)
		}
	})
}

func FuzzParseGivesEntriesOrDamage(f *testing.F) {
	f.Add(`{"v":1,"contract":"c","action":"spec","by":"A","at":"2027-01-04T10:00:00Z"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if entries, err := Parse(Path("c"), []byte(text)); (err == nil) == (len(entries) == 0) {
			t.Error(entries, err)
		}
		Digest("a.feature", []byte(text))
		Digest("a.go", []byte(text))
	})
}
