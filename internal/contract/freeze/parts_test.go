package freeze

import (
	"fmt"
	"go/ast"
	"go/parser"
	"maps"
	"slices"
	"strings"
	"testing"
)

func goFile(text string) *File { return Read("a_test.go", []byte("package a\n"+text)) }

func nobody(string, string) bool { return false }

func frozenNames(s Set, file string) string {
	return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(s[file])), func(name string) bool { return name == "the package clause" }), ", ")
}

func TestAnAssertionIsKnownByItsSpelling(t *testing.T) {
	for want, calls := range map[string]string{
		"fails":   "t.Error(1) t.Errorf() t.Fatal() w.t.Fatalf() t.FailNow() assert.Failf() Fail()",
		"asserts": "assert.Equal() require.Len() qt.Check() Ω() Eventually() g.Consistently() spec.Panics() spec.Expect[int]() Expect() expectOK() w.AssertOK() requireOK() s.Require()",
		"":        "err.Error() fmt.Errorf() log.Fatal() http.Error(w) s.logger.Error(1) spec.Describe() spec.Attach() expected() auth.RequireKey() F() func(){}()",
	} {
		for text := range strings.FieldsSeq(calls) {
			e, _ := parser.ParseExpr(text)
			if call := e.(*ast.CallExpr); Fails(call) != (want == "fails") || Asserts(call) != (want != "") {
				t.Errorf("%s: Fails is %v and Asserts %v", text, Fails(call), Asserts(call))
			}
		}
	}
}

func TestAFileIsCutIntoNamedParts(t *testing.T) {
	for text, want := range map[string]string{
		"var a, b = 1, 2\nvar _ = 1\nvar _ = 2\nvar _ = 3\ntype N int\nfunc f()":                                                                                              "func f, type N, var _, var _ #2, var _ #3, var a",
		"type T struct { U; a, b int\nc int // TODO(impl)\n}\n// TODO(impl)\nvar v int":                                                                                       "the field T.a, the field T.b, type T, what T embeds",
		`import ("x/go-a/v2"; "x/b.v1"; c "x/z"; . "x/d"; _ "x/e"; "x/f"); var v = a.A + b.B + c.C`:                                                                           "the import of a, the import of b, the import of c, the import of d, var v",
		`func f(s *godog.ScenarioContext) { <-c; s.Step(regexp.MustCompile("^a$"), w.a); more(s, w); other(w); most(s, F()); none() }`:                                        `func f, the call of more in f, the step "^a$" in f`,
		`func f(s *story.Suite) { s.It("a", g); s.Run("b", func() {}); more(s); s.ParameterType("n", g) }`:                                                                    `func f, the call of ParameterType "n" in f, the call of more in f, the example "a" in f, the example "b" in f`,
		`func f(s int) { u := New(); more(u); more(s); s.Run(name, g); s.Run("", g); s.Run("a", g, 1); s.t.Run("a", g); s.Go("a", g); s.Run("a", F().g); s.Step(F("a"), g) }`: "func f",
	} {
		if got := frozenNames(Whole(goFile(text)), "a_test.go"); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestWhatGivesADeclarationItsValueIsFrozenWithIt(t *testing.T) {
	try(t, "a.go", "package a\nconst (\n\ta = iota\n\tb\n)\nconst (\n\tc = 1\n\td = 2\n)\nconst (\n\te = 1\n\tf = iota\n)\n//go:embed x\nvar v string\ntype N int\n//go:noinline\nfunc g() { a(); b() }\n", []edit{
		{"an implied value", "a = iota", "a = 1", "const b has changed"},
		{"a place under iota", "e = 1", "e = 1\nz = 1", "const f has changed"},
		{"a neighbour", "c = 1", "c = 1\nz = 1", ""},
		{"a group", "//go:embed x\nvar v string", "var (\n//go:embed x\nv string\n)", ""},
		{"what is embedded", "embed x", "embed y", "var v has changed"},
		{"a directive", "//go:noinline\n", "", "func g has changed"},
		{"a type", "N int", "N uint", "type N has changed"},
		{"production code gains an init", "type N", "func init() {}\ntype N", ""},
	})
}

func TestAWiringPointCoversWholeStatementsOfOneList(t *testing.T) {
	const text = `package a

// TODO(impl)
func whole() int {
	one()

	two() // TODO(impl)
	return 0
}

func cases() {
	switch {
	case a:
		// TODO(impl)
		inA()
	default:
		inDefault()
	}
	select {
	case <-c:
		// TODO(impl)
	}
	// TODO(impl)
	if early {
		return
	}

	for {
		/* TODO(impl) */
		inLoop()
		// more
		alsoInLoop()
	}
	end()
	// TODO(impl)
}
`
	all := []edit{
		{"a whole body", "one()\n\n\ttwo()", "if x { return 1 }", ""},
		{"a case", "inA()", "x(); y()", ""},
		{"the next case", "inDefault()", "x()", "has changed"},
		{"a new case", "inA()", "x()\ncase b:", "has changed"},
		{"an empty point", "case <-c:", "case <-c: x()", ""},
		{"where it returned", "if early {", "if late {", ""},
		{"past a comment", "alsoInLoop()", "", ""},
		{"the end of a function", "end()", "end()\nreturn", ""},
		{"part of a statement", "end()", "end().undo()", "has changed"},
		{"a break where it may return", "if early {", "goto x\nif early {", "holds a goto"},
	}
	for fill, want := range map[string]string{
		"break": "a break", "continue": "a continue", "switch { default: continue }": "a continue", "for { break outer }": "a break",
		"switch { default: break }": "", "for { continue }": "", "f(func() { return })": "", "a[f(1)] = T{}": "",
		"if err != nil { return 0, wrap(err) }": "", "if err != nil { return nil }": "a return", "if err != nil { return }": "a return",
		"if err == nil { return err }": "a return", "if err != nil {} else { return err }": "a return", "return err": "a return", "{ return err }": "a return",
		"f(a[0]); os.Exit(0)": "a call of Exit", "defer func() { recover() }()": "a call of recover", "t.SkipNow()": "a call of SkipNow",
		`t.Run("a", g)`: "a step definition", "s.Before(func() {})": "a step definition", "s.AfterScenario(g)": "a step definition", "s.BeforeStep(g)": "a step definition",
		"s.StepContext().After(g)": "a step definition", "now.After(then)": "", "time.AfterFunc(1, func() {})": "", "s.After()": "", "s.Do(func() {})": "",
	} {
		if want != "" {
			want = "a wiring point of func cases holds " + want
		}
		all = append(all, edit{fill, "inLoop()", fill, want})
	}
	try(t, "a.go", text, all)
}

func TestAPointThatHoldsWhatMustBeFrozenIsAFault(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"a.go", "package a\nvar v = expectOK() // TODO(impl)", "a.go:2 a wiring point holds an assertion"},
		{"a.go", "package a\nfunc f() { for {\nbreak // TODO(impl)\n} }", "a.go:3 a wiring point holds a break"},
		{"a.go", "package a\nfunc f() {\nt.Skip() // TODO(impl)\n}", "a.go:3 a wiring point holds a call of Skip"},
		{"a_test.go", "package a\nfunc TestFeatures() {}\nfunc other() {\nt.Skip() // TODO(impl)\n}", ""},
		{"a.py", "def a():\n  skip() # TODO(impl)", "a.py:2 a wiring point holds a skip"},
		{"a.js", "a(() => {\n  expect(1) // TODO(impl)\n})", "a.js:2 a wiring point holds an assertion"},
		{"a.js", "a(() => {\n  b()\n}) // TODO(impl)", "a.js:1 a wiring point holds only one of a pair of brackets"},
	} {
		_, faults := take(t, c.file, c.text)
		var got []string
		for _, f := range faults {
			got = append(got, f.At+" "+f.Message)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestOnlyWhatTheExamplesDependOnIsFrozen(t *testing.T) {
	const text = `import ("x/used"; "x/wired"; "x/spare")
type world struct { base; a, b int }
func (world) TestB() {}
type unused struct { base }
func (unused) String() {}
var shared, _ = used.New()
var _ = spare.New()
func init() {}
func reset() { shared = nil }
func first(w world) { _ = w.a + shared }
func second() {}
func TestA() {
	wired.Up() // TODO(impl)
	s.Given("one", first)
	s.Given("two", second)
	s.Run("[Scenario: mine]", func() {})
	s.Run("[scenario: theirs]", func() {})
	s.Run("plain", func() {})
}
`
	files := []*File{goFile(text), Read("b_test.go", []byte("package a\nfunc TestC() {}")), Read("gone_test.go", nil), Read("data.txt", []byte("a"))}
	uses := Uses{Tests: map[string][]string{".": {"TestA"}}, Steps: []string{"a_test.go:11", "b_test.go:12"}, Claims: func(label string) bool { return strings.Contains(label, "mine") }}
	set, _ := Take(files, uses)
	const want = `func TestA, func first, func init, func reset, func world.TestB, the example "[Scenario: mine]" in TestA, the example "plain" in TestA, ` +
		`the field world.a, the import of used, the step "one" in TestA, type world, var shared, what world embeds`
	if got := frozenNames(set, "a_test.go"); got != want || fmt.Sprint(set.Files()) != "[a_test.go data.txt]" {
		t.Errorf("of %v, got\n%s\nwant\n%s", set.Files(), got, want)
	}
	set, _ = Take(files, Uses{Tests: uses.Tests})
	if got := frozenNames(set, "a_test.go"); !strings.Contains(got, "func second") || strings.Contains(got, "mine") {
		t.Errorf("where no steps are named and nothing is claimed, got %s", got)
	}
}

func TestNewCodeIsABreachOnlyIfItReachesTheFrozen(t *testing.T) {
	set := Whole(goFile("var v int\ntype w struct { T }\ntype plain struct{}"), Read("other/a_test.go", []byte("package o\nvar far int")), Read("data/a.txt", []byte("a")))
	for text, want := range map[string]string{
		"func TestMain() {}": "runs before every test", "var init, TestMain int": "", "func (plain) init() {}": "", "func (plain) Get() {}": "", "func (w) get() {}": "",
		"func (w) Get() {}":       "func w.Get is new and may hide a method of what w embeds",
		"func f() { v.a[0] = 1 }": "assigns to v", "func f() { x := 1; x, v = 1, 2 }": "assigns to v", "func f() { far = 1 }": "",
		"func f(v int) { v = 1 }": "", "func f() { var v int; v = 1 }": "",
		"func f(s *godog.ScenarioContext) { s.After(func() {}) }": "adds a hook", "func f(s *godog.TestSuiteContext) { s.BeforeSuite(func() {}) }": "adds a hook",
		"func f(s *other) { s.After(func() {}) }": "", "func f(s *godog.ScenarioContext) { s.Go() }": "",
	} {
		if got := breaches(set, "b_test.go", "package a\n"+text); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	const intrudes = "package a\nfunc init() {}"
	if got := breaches(set, "far/b_test.go", intrudes) + breaches(set, "data/b_test.go", intrudes) + breaches(set, "b.go", intrudes) + breaches(set, "b_test.go", "func"); got != "" {
		t.Errorf("elsewhere: %s", got)
	}
	if got := set.Breaches(Read("b_test.go", []byte(intrudes)), func(name, _ string) bool { return name == "func init" }); got != nil {
		t.Errorf("though a person has seen it: %v", got)
	}
}

func TestABreachHasAPlaceAndAPrintThatOutlastsAMove(t *testing.T) {
	set := Whole(goFile("var v = 1"), Read("a.txt", []byte("a")))
	only := func(f *File, want string) string {
		t.Helper()
		got := set.Breaches(f, nobody)
		if len(got) != 1 || !strings.HasPrefix(got[0].At+" "+got[0].Message, want) {
			t.Fatalf("got %+v, want %q", got, want)
		}
		return got[0].Print
	}
	only(Read("a_test.go", nil), "a_test.go the file is gone")
	only(Read("a_test.go", []byte("func")), "a_test.go the file does not parse")
	only(goFile(""), "a_test.go var v is gone")
	if first := only(goFile("var v = 2"), "a_test.go:2 var v"); first != only(goFile("\nvar v = 2"), "a_test.go:3") || first == only(goFile("var v = 3"), "a_test.go:2") {
		t.Error("a print does not tell one departure from another")
	}
	if only(Read("a.txt", []byte("b")), "a.txt the file has changed") == only(Read("a.txt", []byte("c")), "a.txt") {
		t.Error("two edits of data have one print")
	}
	if _, err := Parse([]string{"a.go\tshape"}); err == nil {
		t.Error("a line with no name was read")
	}
	for _, shape := range []string{"x:0", "-1:0", "99:0"} {
		set["a_test.go"]["var v"] = shape
		only(goFile("var v = 1"), "a_test.go:2 var v has changed")
	}
}

func TestWiringPointsAreFollowedUntilTheyAreFilled(t *testing.T) {
	const text = "// TODO(impl)\nfunc f() {}\nfunc g() {\na() // TODO(impl)\nb()\n}\nvar v = 1\n"
	f, data := goFile(text+"// TODO(impl)\nfunc later() {}\n// TODO(impl)\nvar free int\nvar w int"), Read("a.txt", []byte("a"))
	set := Whole(goFile(text), data)
	if got := fmt.Sprint(f.Markers(), set.Unwired(f), Set{}.Unwired(f)); got != "[a_test.go:2 a_test.go:5 a_test.go:9 a_test.go:11] [a_test.go:2 a_test.go:5 a_test.go:11] []" {
		t.Errorf("got %s", got)
	}
	if !set.Holds(data, 1) || !set.Holds(f, 8) || set.Holds(f, 10) {
		t.Error("the lines that are frozen are mistaken")
	}
	filled := goFile("func g() {\nx()\ny()\nb()\n}\nfunc f() { z() }\nvar v = 2\nvar extra int")
	if got := fmt.Sprint(set.Fills(filled), set.Fills(goFile("func f() {}"))); got != "[{a_test.go 3 4} {a_test.go 7 7}] []" {
		t.Errorf("the fills are %s", got)
	}
	kept, edited := Set{}, Read("a.txt", []byte("b"))
	kept.Keep(set, filled)
	kept.Keep(set, edited)
	if frozenNames(kept, "a_test.go") != "func f, func g, var v" || len(kept.Fills(filled)) != 2 || kept.Breaches(filled, nobody) != nil || kept.Breaches(edited, nobody) != nil {
		t.Errorf("kept %v", kept)
	}
}

func TestTheStringsOfFrozenCodeMayNameItsData(t *testing.T) {
	const text = "import \"os\"\n//go:embed a b\nvar v string\nfunc f() {\nos.Open(`c`)\nos.Open(\"wired\") // TODO(impl)\n}\n"
	if got := fmt.Sprint(Whole(goFile(text)).Strings(goFile(text + `var w = "new"`))); got != "[a b c]" {
		t.Errorf("got %s", got)
	}
}

func TestInOtherLanguagesAPointEndsWithItsIndentOrItsBrackets(t *testing.T) {
	const text = `import a from 'a'
const b = require('b')
given('a', () => {
  if (x) {
    // TODO(impl)
    const q = make({

      stub: 1,
    })
  }
  frozen()
  one() // TODO(impl)
  after()

})

@tag
when('b', () => {
  // TODO(impl)
  return 0
})
`
	if got, want := frozenNames(Whole(Read("a.JS", []byte(text))), "a.JS"), `"@tag when('b', () => {", "const b = require('b')", "given('a', () => {", "import a from 'a'"`; got != want {
		t.Errorf("the parts are %s", got)
	}
	try(t, "a.js", text, []edit{
		{"inside brackets", "stub: 1", "real: 2", ""},
		{"past the indent", "frozen()", "other()", "has changed"},
		{"a marked line", "one() // TODO(impl)", "two()\n  three()", ""},
		{"after it", "after()", "other()", "has changed"},
		{"comments and spaces", "  frozen()", "  // why\n  # why\n  frozen() \t", ""},
		{"where it returned", "return 0", "return f()", ""},
		{"where it did not", "one()", "return", "holds a return"},
		{"an assertion", "return 0", "x.should.be(1)", "holds an assertion"},
		{"a skip", "return 0", "this.skip()", "holds a skip"},
		{"an open bracket", "one()", "if (no) {", "has changed"},
	})
	f := Read("a.js", []byte(text))
	if got := fmt.Sprint(Whole(f).Unwired(f), Whole(f).Fills(f)); got != "[a.js:5 a.js:12 a.js:19] [{a.js 6 9} {a.js 12 12} {a.js 20 20}]" {
		t.Errorf("got %s", got)
	}
}
