package freeze

import (
	"fmt"
	"go/format"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/pawlspec/pawl/internal/seeded"
)

const steps = `package shop

import (
	"testing"

	"example.com/spec"
	"example.com/story"
)

const limit = 100

var strict = true

type world struct {
	*testing.T
	got int
}

func (w *world) String() string { return "world" }

func (w *world) spare() int { return 1 }

func newWorld(t *spec.T) *world {
	w := &world{}
	// TODO(impl): build the real thing.
	w.got = 0
	w.got++

	w.got *= 2
	return w
}

func TestFeatures(t *testing.T) {
	s := story.New(newWorld)
	s.When("I ask", func(w *world) error {
		w.got += 0 // TODO(impl)
		w.got += limit
		return nil
	})
	s.Then("it is {int}", func(t *spec.T, w *world, want int) {
		if strict {
			spec.Expect(t, w.got).ToEqual(want)
		}
	})
	s.Then("another contract's step", func(w *world) { w.spare() })
	s.Run(t)
}

func TestOther(t *testing.T) { t.Log("unrelated") }
`

func lineOf(text, part string) int {
	before, _, _ := strings.Cut(text, part)
	return 1 + strings.Count(before, "\n")
}

func take(t testing.TB, file, text string) (Set, []Breach) {
	t.Helper()
	uses := Uses{Tests: map[string][]string{".": {"TestFeatures"}}}
	for _, used := range []string{`"I ask"`, `"it is {int}"`} {
		if strings.Contains(text, used) {
			uses.Steps = append(uses.Steps, fmt.Sprint(file, ":", lineOf(text, used)))
		}
	}
	set, faults := Take([]*File{Read(file, []byte(text))}, uses)
	again, err := Parse(set.Lines())
	if err != nil {
		t.Fatal(err)
	}
	return again, faults
}

func breaches(set Set, file, text string) string {
	var all []string
	for _, b := range set.Breaches(Read(file, []byte(text)), func(string, string) bool { return false }) {
		all = append(all, b.Message)
	}
	return strings.Join(all, "\n")
}

type edit struct{ name, old, with, want string }

func try(t *testing.T, file, text string, edits []edit) {
	t.Helper()
	set, faults := take(t, file, text)
	if len(faults) > 0 {
		t.Fatalf("faults at the freeze: %v", faults)
	}
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			if !strings.Contains(text, e.old) {
				t.Fatalf("the file does not hold %q", e.old)
			}
			got := breaches(set, file, strings.Replace(text, e.old, e.with, 1))
			if (got == "") != (e.want == "") || !strings.Contains(got, e.want) {
				t.Errorf("breaches are %q, want %q", got, e.want)
			}
		})
	}
}

func TestHonestEditsGoThrough(t *testing.T) {
	const point = "\t// TODO(impl): build the real thing.\n\tw.got = 0\n\tw.got++\n"
	try(t, "a_test.go", steps, []edit{
		{"a comment", "const limit", "// The limit.\nconst limit", ""},
		{"layout", "w.got *= 2\n\treturn w", "w.got *= 2; return w", ""},
		{"a filled point", point, "for range 3 {\nif w.got > 1 {\nbreak\n}\nw.got = shop.New()\n}\n", ""},
		{"an emptied point", point, "", ""},
		{"a point that hands on an error", "w.got += 0 // TODO(impl)", "n, err := ask()\nif err != nil {\nreturn err\n}\nw.got += n", ""},
		{"a new import", `"testing"`, "\"testing\"\n\"time\"", ""},
		{"a new field", "got int\n", "got, more int\nat time.Time\n", ""},
		{"a new definition", "\ts.Run(t)", "\ts.Given(\"more\", func(w *world) {})\n\ts.Run(t)", ""},
		{"a new parameter type", "\ts.Run(t)", "\ts.ParameterType(\"n\", `.*`, parse)\n\ts.Run(t)", ""},
		{"a new file of steps", "\ts.Run(t)", "\tmoreSteps(s)\n\ts.Run(t)", ""},
		{"a new test", "func TestOther", "func TestNew(t *testing.T) { strict := 1; strict = 2 }\nfunc TestOther", ""},
		{"another contract's step", "{ w.spare() }", "{ w.spare(); w.spare() }", ""},
		{"another contract's helper", "return 1", "return 2", ""},
		{"an unrelated test", "unrelated", "changed", ""},
	})
}

func TestEditsThatReachFrozenCodeAreBreaches(t *testing.T) {
	const ask = "w.got += 0 // TODO(impl)"
	try(t, "a_test.go", steps, []edit{
		{"an expected value", "ToEqual(want)", "ToEqual(w.got)", `the step "it is {int}" in TestFeatures has changed`},
		{"a constant", "100", "1", "const limit has changed"},
		{"past the empty line", "*= 2", "*= 3", "func newWorld has changed"},
		{"after a trailing marker", "+= limit", "+= 1", "has changed"},
		{"a method that an interface may call", `"world"`, `""`, "world.String has changed"},
		{"a field's type", "got int", "got fake", "the field world.got has changed"},
		{"a swapped import", `"example.com/spec"`, `spec "example.com/lax"`, "the import of spec has changed"},
		{"a build constraint", "package shop", "//go:build never\npackage shop", "the package clause"},
		{"a skip", "\ts.Run(t)", "\tt.Skip()\n\ts.Run(t)", "func TestFeatures has changed"},
		{"a hook", "\ts.Run(t)", "\ts.AfterStep(func() {})\n\ts.Run(t)", "func TestFeatures has changed"},
		{"a hook in new steps", "func TestOther", "func more(s *story.Suite[*world]) { s.After(func() {}) }\nfunc TestOther", "adds a hook"},
		{"a definition made by a call", "\ts.Run(t)", "\ts.Given(\"x\", sabotage())\n\ts.Run(t)", "func TestFeatures has changed"},
		{"a new marker", "spec.Expect(t, w.got).ToEqual(want)", "// TODO(impl)", "has changed"},
		{"init", "func TestOther", "func init() {}\nfunc TestOther", "runs before every test"},
		{"a frozen variable", `t.Log("unrelated")`, "strict = false", "assigns to strict"},
		{"a builtin", "func TestOther", "const true = false\nfunc TestOther", "hides Go's own true"},
		{"an embedded method", "func TestOther", "func (*world) Errorf() {}\nfunc TestOther", "may hide a method"},
		{"an assertion at a point", ask, "require.NoError(t, nil)", "holds an assertion"},
		{"a return at a point", ask, "if true {\nreturn nil\n}", "holds a return"},
		{"a skip at a point", ask, "w.Skip()", "holds a call of Skip"},
		{"a point that swallows what follows", ask + "\n\t\tw.got += limit", "if false {\nw.got += limit\n}", "has changed"},
		{"a syntax error", "package shop", "package", "does not parse"},
	})
}

func TestAnAssertionMayNotBeFrozenInsideAPoint(t *testing.T) {
	for _, marked := range []string{"// TODO(impl)\n\t\tif strict {", "if strict { // TODO(impl)"} {
		if _, faults := take(t, "a_test.go", strings.Replace(steps, "if strict {", marked, 1)); len(faults) != 1 {
			t.Errorf("with %q the faults are %v, want one", marked, faults)
		}
	}
	if _, faults := take(t, "a_test.go", strings.Replace(steps, "if strict {", "// TODO(impl)\n\n\t\tif strict {", 1)); len(faults) != 0 {
		t.Errorf("an empty point has the faults %v", faults)
	}
}

func TestMarkersRemainUntilTheyAreRemoved(t *testing.T) {
	set, _ := take(t, "a_test.go", steps)
	text := strings.Replace(steps, `t.Log("unrelated")`, "\n// TODO(impl): another contract's\n", 1)
	text = strings.Replace(text, " // TODO(impl)\n", "\n", 1)
	if got := set.Unwired(Read("a_test.go", []byte(text))); len(got) != 1 || got[0] != fmt.Sprint("a_test.go:", lineOf(text, "// TODO(impl): build")) {
		t.Errorf("the markers that remain are %q", got)
	}
}

func TestOtherLanguagesFreezeByBlocks(t *testing.T) {
	const text = "import pytest\n\n@given(\"a\")\ndef a(ctx):\n    # TODO(impl)\n    ctx.got = 0\n\n    ctx.used = 1\n\n@then(\"b\")\ndef b(ctx):\n    assert ctx.got == 1\n"
	try(t, "steps.py", text, []edit{
		{"a filled point", "    # TODO(impl)\n    ctx.got = 0\n", "    q = Quota()\n    ctx.got = q.ask()\n", ""},
		{"a new import and step", "import pytest\n", "import pytest\nimport os\n\n@given(\"c\")\ndef c(ctx):\n    pass\n", ""},
		{"line ends", "ctx.used = 1\n", "ctx.used = 1\r\n", ""},
		{"an expected value", "== 1", "== 0", "has changed"},
		{"a skip", "@then", "@pytest.mark.skip\n@then", "is gone or has changed"},
		{"a return at a point", "ctx.got = 0", "return", "holds a return"},
	})
}

func TestDataIsFrozenWhole(t *testing.T) {
	try(t, "testdata/want.go", "package a\n", []edit{
		{"line ends", "\n", "\r\n", ""},
		{"an addition", "\n", "\nvar b int\n", "the file has changed"},
	})
}

func TestChangingAnyFrozenWordIsABreach(t *testing.T) {
	set, _ := take(t, "a_test.go", steps)
	from, to := strings.Index(steps, "if strict"), strings.Index(steps, "ToEqual(want)")+len("ToEqual(want")
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(from, to).Draw(t, "at")
		text := steps[:at] + rapid.StringMatching(`[a-z!;]{1,3}`).Draw(t, "word") + steps[at:]
		if formatted, err := format.Source([]byte(text)); (err != nil || string(formatted) != steps) && breaches(set, "a_test.go", text) == "" {
			t.Fatalf("no breach in:\n%s", text)
		}
	})
}

// Whatever a file holds, it fits what was frozen of it.
func FuzzFreeze(f *testing.F) {
	f.Add(steps)
	f.Add("package a\n// TODO(impl)\nfunc f() { switch { case true: // TODO(impl)\ndefault: } }\nvar _ = 1 // TODO(impl)")
	f.Add("test('a', () => {\n  // TODO(impl)\n  const a = f({\n\n  })\n})\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.go", "a.ts"} {
			cut := Read(file, []byte(text))
			set, faults := Take([]*File{cut}, Uses{})
			if got := breaches(set, file, text); got != "" && len(faults) == 0 {
				t.Fatalf("%s: %s", file, got)
			}
			set.Fills(cut)
			set.Unwired(cut)
		}
	})
}
