package tagexpr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/story/tagexpr"
)

func Example() {
	e, _ := tagexpr.Parse("@billing and not @slow")
	fmt.Println(e.Match([]string{"@billing"}), e.Match([]string{"@billing", "@slow"}))
	// Output: true false
}

func mustParse(t *testing.T, text string) tagexpr.Expr {
	t.Helper()
	e, err := tagexpr.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestGodogSpellingKeepsItsPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"~@a && @b":   "( not ( @a ) and @b )",
		"@a,@b&&~@c":  "( ( @a or @b ) and not ( @c ) )",
		"~@a, @b":     "( not ( @a ) or @b )",
		"@a || @b":    "( @a or @b )",
		`@r&d and @~`: `( @r\&d and @\~ )`,
	} {
		if got := mustParse(t, text).String(); got != want {
			t.Errorf("%s reads as %s, want %s", text, got, want)
		}
	}
}

func TestTheAtSignIsOptional(t *testing.T) {
	if e := mustParse(t, "wip"); !e.Match([]string{"@wip"}) || e.Match([]string{"@wipe"}) {
		t.Error("wip should match @wip and no other tag")
	}
}

func TestExcludingATagDoesNotAskForIt(t *testing.T) {
	for text, want := range map[string]bool{"": false, "@wip": true, "not @wip": false, "@a or not not wip": true, "not (@a and @wip)": false} {
		if got := mustParse(t, text).AsksFor("@wip"); got != want {
			t.Errorf("%q asks for @wip: %v, want %v", text, got, want)
		}
	}
}

func TestAnEndlessExpressionIsRefused(t *testing.T) {
	if _, err := tagexpr.Parse(strings.Repeat("(", 1e6)); err == nil || !strings.HasSuffix(err.Error(), "tags and operators.") {
		t.Error("want the limit named")
	}
}

func FuzzWritingAndReadingAgree(f *testing.F) {
	f.Add(`not (a\ b or c) and ~d,e`)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := tagexpr.Parse(text)
		if err != nil || len(text) > 1000 {
			return
		}
		if again := mustParse(t, e.String()); again.String() != e.String() {
			t.Errorf("%s reads back as %s", e, again)
		}
	})
}
