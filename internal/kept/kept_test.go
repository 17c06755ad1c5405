package kept

import (
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
)

const table = `package p

import "testing"

var limit = 3

func TestA(t *testing.T) {
	for _, row := range []struct{ in, want int }{{1, 2}} {
		if F(row.in) != row.want {
			t.Errorf("wrong")
		}
	}
}
`

func TestAnEditIsLookedIntoOnlyAsFarAsItCouldMatter(t *testing.T) {
	for _, c := range []struct{ old, with, want string }{
		{"var limit", "func TestB(t *testing.T) { t.Fail() }\nvar limit", "nothing"},
		{"var limit", "var other = errors.New(\"x\")\nvar limit", "nothing"},
		{"var limit", "func TestB(t *testing.T) { _ = F(0) }\nvar limit", "nothing"},
		{"{1, 2}", "{1, 2}, {3, 4}", "replay"},
		{`"wrong"`, `"F is wrong"`, "replay"},
		{"TestA", "TestF", "replay"},
		{"\t}\n}", "\t}\n\tif F(0) != 0 {\n t.Fail()\n}\n}", "replay"},
		{"var limit", "var _ Doer = (*T)(nil)\nvar limit", "nothing"},
		{"var limit", "var _ = ginkgo.Describe(\"a\", func() {})\nvar limit", "nothing"},
		{"var limit", "func TestAAA(t *testing.T) { os.Setenv(\"UPDATE\", \"1\") }\nvar limit", "replay"},
		{"var limit", "var _ = flag.Set(\"update\", \"true\")\nvar limit", "mutants"},
		{"{1, 2}", "{1, 3}", "mutants"},
		{"\t}\n}", "\t}\n\tdefer recover()\n}", "mutants"},
		{"package p", "//go:build !race\n\npackage p", "mutants"},
		{"var limit", "func init() {}\nvar limit", "mutants"},
		{"var limit", "func len(int) int { return 0 }\nvar limit", "mutants"},
		{"var limit", "func TestAAA(t *testing.T) { limit = 0 }\nvar limit", "mutants"},
		{"var limit", "var _ = func() int { return 0 }()\nvar limit", "mutants"},
		{`import "testing"`, `import testing "example.com/lenient"`, "mutants"},
		{`import "testing"`, "import \"testing\"\nimport _ \"example.com/hook\"", "mutants"},
	} {
		files := []change.File{{Path: "a_test.go", Old: []byte(table), New: []byte(strings.Replace(table, c.old, c.with, 1))}}
		e := &Edit{Dir: ".", Files: files}
		e.Assess(FindRenames(files, func(string) bool { return true }, "m"), map[string]bool{"limit": true, "_": true})
		got := "nothing"
		if e.Everything || len(e.Weaker) > 0 {
			got = "mutants"
		} else if e.Replay {
			got = "replay"
		}
		if got != c.want {
			t.Errorf("%q for %q calls for %s, want %s", c.with, c.old, got, c.want)
		}
	}
}

func TestAnInputIsNotTakenForALabelOrAMessage(t *testing.T) {
	for call, weaker := range map[string]bool{
		`calc.Run("old")`: true, `app.Run("old", "b")`: true, `logger.Log("old")`: true,
		`t.Run("old", check)`: false, `s.Run("old", func() {})`: false, `s.T().Log("old")`: false,
	} {
		old := "package p\nfunc TestA(t *testing.T) {\n" + call + "\n}\n"
		e := &Edit{Dir: ".", Files: []change.File{{Path: "a_test.go", Old: []byte(old), New: []byte(strings.Replace(old, "old", "new", 1))}}}
		if e.Assess(FindRenames(nil, nil, "m"), nil); len(e.Weaker) > 0 != weaker {
			t.Errorf("%s: may be weaker: %v", call, e.Weaker)
		}
	}
}

func TestARenameIsAppliedOnlyWhereItWasMade(t *testing.T) {
	const test = "package p\nfunc TestA(t *testing.T) {\n\thttp.Get(url)\n\tif s.Get() != 1 {\n\t\tt.Fail()\n\t}\n}\n"
	renamed := strings.Replace(test, "s.Get", "s.Fetch", 1)
	r := FindRenames([]change.File{
		{Path: "a.go", Old: []byte("package p\nfunc (s S) Get() int {\n}\n"), New: []byte("package p\nfunc (s S) Fetch() int {\n}\n")},
		{Path: "a_test.go", Old: []byte(test), New: []byte(strings.Replace(renamed, "!= 1", "!= 2", 1))},
	}, func(string) bool { return true }, "m")
	if got := string(r.Apply([]byte(test))); got != renamed {
		t.Errorf("got\n%s\nwant\n%s", got, renamed)
	}
}

func TestNamesMadeAtRunTimeAreCountedUnderTheirTest(t *testing.T) {
	inventory := func(names ...string) Inventory {
		i := Inventory{Content: func(e event.Example) []string { return map[string][]string{"TestA": {"body"}}[e.Test] }}
		for _, name := range names {
			i.Examples = append(i.Examples, event.Example{Name: name, Test: name, State: event.Passing})
		}
		return i
	}
	lost := func(now Inventory) int {
		return len(Lost(Match(inventory("TestA/0xc001", "TestA/0xc002"), now, func(event.Example) bool { return true }), func(Pair) string { return "" }))
	}
	if same, fewer := lost(inventory("TestA/0xc003", "TestA/0xc004")), lost(inventory("TestA/0xc003")); same != 0 || fewer != 1 {
		t.Errorf("%d findings for as many, and %d for fewer", same, fewer)
	}
}

func FuzzAnyEditIsAssessedAndKeepsItsLines(f *testing.F) {
	f.Add(table, strings.Replace(table, "F(", "G(", 1))
	f.Add(table, strings.Replace(table, "row.want {", "row.want }", 1))
	f.Fuzz(func(t *testing.T, old, now string) {
		files := []change.File{{Path: "a.go", Old: []byte(old), New: []byte(now)}, {Path: "a_test.go", Old: []byte(old), New: []byte(now)}}
		r := FindRenames(files, func(string) bool { return true }, "m")
		(&Edit{Dir: ".", Files: files[1:]}).Assess(r, nil)
		if got := string(r.Apply([]byte(old))); strings.Count(got, "\n") != strings.Count(old, "\n") {
			t.Errorf("%q became %q", old, got)
		}
	})
}
