package pair

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawlspec/pawl/internal/pair/gate"
	"github.com/pawlspec/pawl/internal/project"
	_ "github.com/pawlspec/pawl/internal/seeded"
	"github.com/pawlspec/pawl/internal/store"
)

func TestABareLineIsACommandOnlyWhenItPlainlyIsOne(t *testing.T) {
	exists := func(word string) bool { return word == "basket" || word == "basket/basket.go" }
	for want, lines := range map[string][]string{
		"run": {"run", "Run basket", "run all specs", "run features --tags '@a and @b'", "run basket@3b1c09a7d2e4 -v", "run ./... -- -count 2",
			"run x_test.go:14", "/run me through the design"},
		"describe":  {"describe Basket", "describe shop/basket.Basket -e Add"},
		"exemplify": {"exemplify basket.Basket Total", "exemplify Basket total"},
		"refactor":  {"refactor", "refactor Basket.Total", "refactor basket/basket.go"},
		"generate":  {"generate", "generate whatever you think"},
		"next":      {"next", " /NEXT "},
		"": {"run me through the design", "run the tests", "describe the basket", "describe Basket to me", "describe", "refactor this", "refactor basket",
			"next we add tax", "help me", "quit stalling", "clear the basket", "swap these", "/etc/hosts is what?", "// a comment"},
	} {
		for _, text := range lines {
			if got := parseLine(text, exists); got.command != want || want == "" && got.rest != text {
				t.Errorf("%q: got %+v, want command %q", text, got, want)
			}
		}
	}
}

func FuzzParseLine(f *testing.F) {
	f.Add(`run --filter "a b" ./x`)
	f.Fuzz(func(t *testing.T, text string) {
		if l := parseLine(text, func(string) bool { return false }); l.command == "" && l.rest != strings.TrimSpace(text) {
			t.Errorf("the model would get %q", l.rest)
		}
	})
}

func TestAskingLeaveIsToldFromAskingSomething(t *testing.T) {
	for text, want := range map[string]bool{
		"It lacks a test. Shall I write one?": true, "Would you like me to offer that change?\n": true, "Want me to go ahead?": true,
		"Should an empty basket total zero?": false, "Shall I write one? No: you should.": false, "Can I assume that prices are in cents?": false,
	} {
		if asksLeave(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func viewOf(t *testing.T, files map[string]string) *gate.View {
	t.Helper()
	t.Setenv("PAWL_CACHE", t.TempDir())
	root := t.TempDir()
	files["go.mod"] = "module shop\n"
	for name, content := range files {
		if err := store.WriteFile(filepath.Join(root, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p, err := project.Open(t.Context(), root, "")
	if err != nil {
		t.Fatal(err)
	}
	view, err := gate.Look(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func TestAPathWinsThenTheWordsThenTheSuite(t *testing.T) {
	view := viewOf(t, map[string]string{"basket/basket.go": "", "basket/basket_test.go": "", "features/pay.feature": "", "README.md": ""})
	const byState = artifact("by state")
	for instruction, want := range map[string]aim{
		"an empty basket totals 0":                      {artifact: byState},
		"a story about refunds, with steps":             {artifact: aFeature},
		"a feature in basket/tax_test.go":               {artifact: anExample, target: "basket/tax_test.go"},
		"refunds, in `features/refund.feature`.":        {artifact: aFeature, target: "features/refund.feature"},
		"rounding in basket.go":                         {artifact: someCode, target: "basket/basket.go"},
		"an example for basket/basket.go":               {artifact: anExample, subjects: []string{"basket/basket.go"}},
		"steps for features/pay.feature":                {artifact: someSteps, subjects: []string{"features/pay.feature"}},
		"the pending steps in basket/basket_test.go":    {artifact: someSteps, target: "basket/basket_test.go"},
		"code to make basket/basket_test.go:14 pass: x": {artifact: someCode, subjects: []string{"basket/basket_test.go"}},
		"make the basket test pass":                     {artifact: someCode},
		"a feature from README.md for basket.Basket":    {artifact: aFeature, subjects: []string{"README.md"}},
	} {
		if got := aimAt(instruction, view, byState); got.artifact != want.artifact || got.target != want.target || !slices.Equal(got.subjects, want.subjects) {
			t.Errorf("%q: got %q, target %q, subjects %q", instruction, string(got.artifact), got.target, got.subjects)
		}
	}
}

func TestATargetIsAFileATypeOrAMethod(t *testing.T) {
	view := viewOf(t, map[string]string{
		"shop/basket/a.go": "package basket\ntype Basket struct{}\nfunc (Basket) Add() { _ = 1 }\n",
		"shop/basket/b.go": "package basket\nfunc (*Basket) Total() { _ = 1 }\n",
		"till/a.go":        "package till\ntype Till struct{}\nfunc (Till) Total() { _ = 1 }\n",
	})
	for typed, want := range map[string]string{
		"Basket": "shop/basket/a.go shop/basket/b.go", "basket.Basket.Total": "shop/basket/b.go", "Add": "shop/basket/a.go", "till/a.go": "till/a.go",
		"Total": "Total is the name of 2 things", "till/none.go": "till/none.go is not one of",
	} {
		target, err := findTarget(t.Context(), view, typed)
		if got := strings.Join(target.files(), " "); err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %s, %v", typed, got, err)
		}
	}
}

func TestUndoingAStepKeepsWhatAPersonWroteSince(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := strings.SplitAfter("a\nb\nc\nd\ne\nf\n", "\n")[:6]
		step, person := rapid.IntRange(0, 5).Draw(t, "step"), rapid.IntRange(0, 5).Draw(t, "person")
		with := func(changes map[int]string) []byte {
			changed := slices.Clone(lines)
			for i, line := range changes {
				changed[i] = line
			}
			return []byte(strings.Join(changed, ""))
		}
		now := map[int]string{step: "step\n"}
		now[person] = "person\n"
		back, ok := unmake(edit{Old: with(nil), New: with(map[int]string{step: "step\n"})}, with(now))
		if ok && string(back) != string(with(map[int]string{person: "person\n"})) || !ok && max(step-person, person-step) > 1 || ok && step == person {
			t.Fatalf("got %q, %v", back, ok)
		}
	})
}
