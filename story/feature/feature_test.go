package feature_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pawlspec/pawl/story/feature"
)

const shop = `@shop
Feature: Shop
  Background:
    Given a shop

  Scenario: buying
    When I buy
    Then I own
    * I paid

  @rule
  Rule: Returns
    Scenario Outline: returning <what>
      When I return <what>
      Then I get <refund>

      Examples:
        | what | refund |
        | pen  | 5      |
        | ink  | 7      |

      @wip
      Examples:
        | what | refund |
        | ink  | 7      |
`

func parse(t *testing.T, path, text string) *feature.File {
	t.Helper()
	f, err := feature.Parse(path, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func outline(f *feature.File) string {
	var b strings.Builder
	for _, s := range f.Scenarios {
		fmt.Fprintf(&b, "%d %s %v\n", s.Line, s.Name, s.Tags)
		for _, step := range s.Steps {
			fmt.Fprintf(&b, "  %d %c %s %s%s\n", step.Line, "?cao"[step.Kind], step.Keyword, step.Text, step.Argument())
		}
	}
	return b.String()
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestScenariosGetTheirBackgroundsRowsAndTags(t *testing.T) {
	want := `6 Shop/buying [@shop]
  4 c Given a shop
  7 a When I buy
  8 o Then I own
  9 o * I paid
19 Shop/Returns/returning pen: refund=5 [@shop @rule]
  4 c Given a shop
  14 a When I return pen
  15 o Then I get 5
20 Shop/Returns/returning ink: refund=7 [@shop @rule]
  4 c Given a shop
  14 a When I return ink
  15 o Then I get 7
25 Shop/Returns/returning ink: refund=7 ~2 [@shop @rule @wip]
  4 c Given a shop
  14 a When I return ink
  15 o Then I get 7
`
	for _, text := range []string{shop, "\uFEFF" + strings.ReplaceAll(shop, "\n", "\r\n"), strings.ReplaceAll(shop, "\n", "\r"), strings.ReplaceAll(shop, "  ", "\u00a0")} {
		same(t, outline(parse(t, "A.FEATURE", text)), want)
	}
}

func TestALineSelectsWhatItLiesIn(t *testing.T) {
	f := parse(t, "a.feature", shop)
	for line, want := range map[int][]int{
		1: {6, 19, 20, 25}, 4: {6, 19, 20, 25}, 6: {6}, 10: {6}, 11: {19, 20, 25}, 14: {19, 20, 25},
		18: {19, 20}, 19: {19}, 21: {20}, 22: {25}, 25: {25}, 26: nil,
	} {
		var got []int
		for i := range f.Scenarios {
			if f.Scenarios[i].Covers(line) {
				got = append(got, f.Scenarios[i].Line)
			}
		}
		if !cmp.Equal(got, want) {
			t.Errorf("line %d selects %v, want %v", line, got, want)
		}
	}
}

func TestAMalformedFeatureNamesItsLineAndCause(t *testing.T) {
	const head = "Feature: x\nScenario: y\nGiven z\n"
	for text, want := range map[string]string{
		"Scenario: y":                `:1: cannot read "Scenario: y"; expected "Feature:", tags or`,
		head + "Tehn w":              `:4: cannot read "Tehn w"; expected a step`,
		head + "|a|\n|a|b|":          ":5: inconsistent cell count",
		head + "\"\"\"\nx\n":         ":4: this doc string is never closed",
		head + "@a\n":                ":4: the file ends where it needs",
		"@a b\nFeature: x":           ":1: A tag may not contain whitespace",
		"# language: xx\nFeature: x": `:1: Gherkin has no language "xx"`,
		head + "Then caf\xe9":        ":4: the text is not UTF-8",
		"\xff\xfeF\x00":              ":1: the text is not UTF-8",
		head + strings.Repeat("And <a>\n", 2000) + "Examples:\n" + strings.Repeat("|a|\n", 2000): ":1: the scenarios come to more than",
	} {
		if _, err := feature.Parse("a.feature", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "a.feature"+want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestASmallFileThatWouldFillMemoryIsRefused(t *testing.T) {
	const head = "Feature: x\nScenario Outline: y\n"
	for _, text := range []string{
		head + "Then " + strings.Repeat("<a>", 30000) + "\nExamples:\n|a|\n" + strings.Repeat("|"+strings.Repeat("x", 1000)+"|\n", 100),
		head + "Then <a>\nExamples:\n|a|b|c|\n|" + strings.Repeat("<b>", 1000) + "|" + strings.Repeat("<c>", 1000) + "|" + strings.Repeat("x", 1000) + "|\n",
		strings.Repeat("@t ", 5000) + "\nFeature: x\n" + strings.Repeat("Scenario: y\n", 5000),
	} {
		if _, err := feature.Parse("a.feature", []byte(text)); err == nil || !strings.Contains(err.Error(), "more than 256 MiB") {
			t.Errorf("%.60q: got %v", text, err)
		}
	}
}

func TestAnOutlineWithoutRowsIsStillListed(t *testing.T) {
	f := parse(t, "a.feature", "Feature: x\nScenario Outline: y\nThen <z>\nExamples:\n|z|\n")
	same(t, outline(f), "2 x/y []\n")
}

func TestStepsThatBecameProseAreDoubted(t *testing.T) {
	f := parse(t, "a.feature", "Feature: x\nWhen in doubt, ask.\nSenario: lost\nGiven a\nScenario: y\n\ngiven b\nThen c")
	var lines []int
	for _, d := range f.Doubts {
		lines = append(lines, d.Line)
	}
	same(t, lines, []int{3, 7})
}

func TestLongLinesAndDocStringsAreRead(t *testing.T) {
	body := strings.Repeat("x", 1<<17) + strings.Repeat("\nline", 200_000)
	f := parse(t, "a.feature", "Feature: x\nScenario: y\nGiven z\n\"\"\"\n"+body+"\n\"\"\"")
	if f.Scenarios[0].Steps[0].DocString.Content != body {
		t.Error("the doc string changed")
	}
}

const markdown = `<!-- language: fr -->
# Notes de la boutique

~~~
## Scénario: dans un bloc
~~~

'@a' et '@b'
## Plan du scénario: acheter

Du texte, avec '@pas-un-tag'.

- Soit un ticket
  ''''md
  '''
  ''''
- une simple puce
* Alors je paie <prix>
  | x |
  | - |
  | - |

<!--
* Et ceci est en commentaire
-->
### Exemples:
  | prix |
  | ---: |
  | 3    |

| ignoré |
`

func TestMarkdownKeepsItsLinesAndDropsItsProse(t *testing.T) {
	f := parse(t, "a.feature.md", strings.ReplaceAll(markdown, "'", "`"))
	same(t, outline(f), "29 Notes de la boutique/acheter: prix=3 [@a @b]\n"+
		"  13 c Soit un ticket\"\"\"md\n```\n\"\"\"\n  18 o Alors je paie 3| x |\n| - |\n")
}

func TestFindWalksFoldersOnceAndSkipsWhatIsHidden(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.feature", "a/c.feature.md", "a/notes.md", ".old/d.feature", ".#b.feature"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := feature.Find(dir, filepath.Join(dir, "b.feature"))
	if err != nil {
		t.Fatal(err)
	}
	same(t, got, []string{filepath.Join(dir, "a", "c.feature.md"), filepath.Join(dir, "b.feature")})
}

func FuzzParse(f *testing.F) {
	f.Add(shop)
	f.Add(strings.ReplaceAll(markdown, "'", "`"))
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range []string{"a.feature", "a.feature.md"} {
			file, err := feature.Parse(path, []byte(text))
			if err != nil {
				continue
			}
			for i := range file.Scenarios {
				if s := &file.Scenarios[i]; !s.Covers(s.Line) {
					t.Errorf("%s is not selected by its own line", s.Name)
				}
			}
		}
	})
}
