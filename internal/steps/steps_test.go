package steps

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/spec"
)

func TestASuiteLivesWhereGoWillFindIt(t *testing.T) {
	tree := store.Tree{Root: t.TempDir()}
	for file, want := range map[string]string{
		"features/a.feature":                 "features runs features",
		"pay/features/cards/a.feature":       "pay/features runs pay/features",
		"pay/testdata/features/a.feature":    "features runs pay/testdata/features",
		"specs/pay/features/a.feature":       "features runs specs",
		"openspec/changes/x/specs/a/spec.md": "features runs openspec/specs/a",
		"docs/a.feature.md":                  "features runs docs",
		"a.feature":                          "features runs a.feature",
	} {
		dir, runs := Home(tree, &library.Module{Dir: "."}, file)
		spec.Expect(t, dir+" runs "+runs).ToEqual(want)
		dir, runs = Home(tree, &library.Module{Dir: "sub"}, "sub/"+file)
		spec.Expect(t, dir+" runs "+runs).ToEqual("sub/" + strings.Replace(want, "runs ", "runs sub/", 1))
	}
}

func TestAGodogDefinitionMatchesItsStep(t *testing.T) {
	in := initializer{receiver: "sc", godog: "godog"}
	for step, want := range map[event.Step]string{
		{Text: `"a 1" pays -2.50 (net) for 3 of v2`}: "sc.Step(`^\"([^\"]*)\" pays (-?\\d+\\.\\d+) \\(net\\) for (-?\\d+) of v2$`, func(text string, x float64, n int) error {",
		{Text: "rows 1-2:", Argument: "| a |"}:       "sc.Step(`^rows (-?\\d+)-(-?\\d+):$`, func(n int, n2 int, table *godog.Table) error {",
		{Text: "run `x`", Argument: `"""`}:           "sc.Step(\"^run `x`$\", func(doc *godog.DocString) error {",
	} {
		if got, _, _ := strings.Cut(in.snippet(step), "\n"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAnyFileNameGivesAGoName(t *testing.T) {
	for file, want := range map[string]string{
		"Rate limit.feature.md": "rate_limit rateLimitSteps", "01-login.feature": "feature_01_login feature01LoginSteps",
		"_.feature": "feature featureSteps", "specs/user-auth/spec.md": "user_auth userAuthSteps", "支払い.feature": "支払い 支払いSteps",
	} {
		stem, function := namesFor(file)
		spec.Expect(t, stem+" "+function).ToEqual(want)
	}
}

func TestDefinitionsFitTheRunnerAsItWasWritten(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":            "module shop\n",
		"pay_steps_test.go": "package shop\n\nfunc paySteps() {}\n",
		"a_test.go": "\ufeff//go:build slow\r\n\r\npackage shop\r\n\r\nimport \"shop/kit\"\r\n\r\n" +
			"func TestA(t *testing.T) {\r\n\tt.Run(\"x\", func(t *testing.T) { kit.Suite().Run(t) })\r\n}\r\n",
	} {
		spec.Expect(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o666)).ToEqual(nil)
	}
	d := offer.NewDraft(store.Tree{Root: root})
	err := Define(d, []Need{{Runner: "a_test.go:8", Feature: "pay.feature", Snippets: []string{`s.When("x", func(t *spec.T, w *kit.World) {})`}}})
	spec.Expect(t, err).ToEqual(nil)
	edits := d.Edits()
	spec.Expect(t, edits[1].Path).ToEqual("pay_2_steps_test.go")
	spec.ExpectString(t, string(edits[0].New)).ToMatch(`^\x{feff}//go:build slow\r\n(?s:.*)suite := kit.Suite\(\)\r\n\s*paySteps2\(suite\)\r\n\s*suite.Run\(t\)`)
	spec.ExpectString(t, string(edits[1].New)).ToMatch(`^//go:build slow\n(?s:.*)"shop/kit"(?s:.*)func paySteps2\(s \*story.Suite\[\*kit.World\]\)`)
}
