package cukexpr

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "github.com/pawlspec/pawl/internal/seeded"
)

func TestTheIndexFindsWhatTryingEveryPatternFinds(t *testing.T) {
	phrase := func(words ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 0, 4), func(w []string) string { return strings.Join(w, " ") })
	}
	rapid.Check(t, func(t *rapid.T) {
		var exprs []*Expr
		for _, source := range rapid.SliceOfN(phrase("{int}", "{float}", "{string}", "{word}", "{}", "pen(s)", "ink", "a/b", "1", ".5"), 1, 20).Draw(t, "expressions") {
			e, _ := Compile(source, &Types{})
			exprs = append(exprs, e)
		}
		for _, source := range rapid.SliceOfN(phrase(`(\d+)`, "(?i:PENS)", "(ink)+", "(ink)?", "a|b", "pens"), 0, 5).Draw(t, "regexps") {
			exprs = append(exprs, FromRegexp(regexp.MustCompile(source)))
		}
		index := NewIndex(exprs)
		for _, text := range rapid.SliceOfN(phrase("1", "-12", ".5", "1.5e3", `"a b"`, `'\''`, `"`, "pen", "pens", "ink", "a", "b", "é", "\n"), 20, 20).Draw(t, "texts") {
			hits := index.Match(text)
			for i, e := range exprs {
				at := regexp.MustCompile(e.Pattern()).FindStringSubmatchIndex(text)
				if found := len(hits) > 0 && hits[0].Index == i; found != (at != nil) {
					t.Fatalf("%q against %q: found is %v", text, e.Source, found)
				} else if !found {
					continue
				}
				for n, want := range argsOf(e.groups, text, at) {
					if got := hits[0].Args[n]; !reflect.DeepEqual(got, want) {
						t.Fatalf("%q against %q: got %v, want %v", text, e.Source, got, want)
					}
				}
				hits = hits[1:]
			}
		}
	})
}

func TestSuggestionsFindParametersOnlyBetweenWords(t *testing.T) {
	var types Types
	if _, err := types.Define("colour", "Colour", "red|blue"); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		`8 red pens cost 1.5 at "Al's"`:   "{int} {colour} pens cost {float} at {string}",
		"Al's and Bo's v2 is bored (a/b)": `Al's and Bo's v2 is bored \(a\/b)`,
		"我有3个":                            "我有{int}个",
	} {
		same(t, types.Suggester().Suggest(text)[0].Expression, want)
	}
}

func FuzzASuggestionMatchesItsText(f *testing.F) {
	f.Add(`I have -3.5 "x\"y" (a/b) {c} \`)
	types := &Types{}
	suggester := types.Suggester()
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := Compile(text, types); err == nil {
			e.Match(text)
		}
		if !utf8.ValidString(text) || len(text) > 500 {
			return
		}
		for _, s := range suggester.Suggest(text) {
			e, err := Compile(s.Expression, types)
			if err != nil {
				t.Fatal(err)
			}
			if _, ok := e.Match(text); !ok {
				t.Errorf("%q does not match %q", s.Expression, text)
			}
		}
	})
}
