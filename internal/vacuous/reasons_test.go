package vacuous

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/source"
)

const helpers = `
func quiet(t *testing.T, n int) { t.Helper() }
func loud(_ int, tb testing.TB) { tb.Fail() }
func untyped(n int, r reporter) { r.Report() }
func several(n int, rs ...reporter) { rs[0].Report() }
func again(t *testing.T) { again(t) }
func checkNothing() {}
func (f fake) Get() { panic(1) }
func (f fake) Put() {}
func outside()
`

func TestEachTestThatCannotFailSaysWhy(t *testing.T) {
	for why, bodies := range map[string][]string{
		"it reaches no assertion": {
			`again(t)`, `checkNothing()`, `x.Put()`, `outside()`, `untyped(1, nil)`, `F(); return`, `for i := 0; i < 3; i++ { F(-i) }`, `var a int; var b = F(a)`,
			`t.Parallel(); t.Setenv("a", t.TempDir()); t.Cleanup(func() { F() })`, `if true { F() } else { t.Fail() }`, `if !true { t.Fail() }`,
			`ok := false; if ok { t.Fail() }`, `if F() || true {} else { t.Fail() }`, `if false && F() { t.Fail() }`, `if false || (false) { t.Fail() }`,
			`require.False(t, false)`, `assert.Nil(t, nil)`, `assert.Truef(t, true && true, "a")`, `Expect(true).To(BeTrue())`, `Expect(nil).Should(gomega.BeNil())`,
			`spec.Expect(t, false).ToBeFalse()`, `func(t *testing.T) { t.Log() }(nil)`,
		},
		"it returns before any assertion": {`return; t.Fail()`, `for range 3 { continue; t.Fail() }`},
		"its table is empty":              {`rows := []int{}; for range rows { t.Fail() }`},
		"it only compares constants":      {`if 2*3 != 7-1 { t.Fail() }`, `n := 1; if n > 2 { t.Fail() }`, `assert.Equal(t, 1+1, 2)`},
		withItself: {
			`a := F(); if a < a || a > a { t.Fail() }`, `a := F(); assert.True(t, a <= a && a >= a)`, `a := F(); if len(a) != len(a) { t.Fail() }`,
			`a := F(); b := a; c := b; assert.Same(t, a, c)`, `a := []int{1}; b := a; assert.ElementsMatch(t, a, b)`, `a := F(); if !bytes.Equal(a, a) { t.Fail() }`,
			`if "NaN" != "NaN" { t.Fail() }`, `a := F(); b := a; G(-a, &T{}); assert.Exactly(t, a, b)`, `a := F(); b := a; m[a] = 1; assert.EqualValues(t, a, b)`,
		},
	} {
		for _, body := range bodies {
			if found := find(body, helpers); len(found) != 1 || found[0].Why != why {
				t.Errorf("%s: found %v, want %q", body, found, why)
			}
		}
	}
}

func TestAnythingThatCouldFailIsEnough(t *testing.T) {
	for _, body := range []string{
		`loud(1, t)`, `untyped(1, t)`, `several(1, nil, t)`, `x.Get()`, `quiet(t, MustF())`, `t.Log(MustF())`, `MustF().Go()`, `fs[MustF()]()`, `other.Use(loud)`, `F(func() { t.Fail() })`,
		`t.Cleanup(other.Close)`, `t.Run()`, `mustF(); F()`, `os.Exit(1)`, `wg.Wait()`, `<-c`, `F(-<-c)`, `c <- 1`, `select {}`, `_ = a.(T)`, `for F() {}`, `var a = MustF()`,
		`for i := 0; i < 3; i++ { t.Fail() }`, `for range []int{1} { t.Fail() }`, `for range [2]int{} { t.Fail() }`, `for range (rows{}) { t.Fail() }`, `for range F() { t.Fail() }`,
		`if MustF(); false {}`, `if MustF() {}`, `if true { t.Fail() }`, `if false {} else { t.Fail() }`, `if F() {} else { t.Fail() }`,
		`if false { return }; t.Fail()`, `if true { F() }; t.Fail()`, `if a == 1 && true { t.Fail() }`, `if false || F() { t.Fail() }`, `if F() || false { t.Fail() }`,
		`if true && F() {} else { t.Fail() }`, `if ok { t.Fail() }`, `if 1 < 2 { t.Fail() }`, `if 4/2 != a { t.Fail() }`, `if 1+a != 2 { t.Fail() }`, `if "a" < 1 { t.Fail() }`,
		`if !Equal(a, a) { t.Fail() }`, `if !bytes.Equal(a, b) { t.Fail() }`, `if !cmp.Equal(a, a, opts) { t.Fail() }`, `if &a != &a { t.Fail() }`, `if (T{1}) != (T{2}) { t.Fail() }`,
		`assert.True(t, false)`, `assert.False(t, true)`, `assert.False(t, ok)`, `assert.Nil(t, err)`, `assert.Equal(t, 1, 2)`, `assert.NotEqual(t, a, a)`, `assert.Equal(t, a)`,
		`assert.True(t)`, `other.Equal(t, a, a)`, `Expect(a).To(matcher)`, `Expect(a).NotTo(Equal(a))`, `Expect().To(Equal(a))`, `Other(t, a).ToEqual(a)`,
		`a := 1; a = F(); assert.Equal(t, a, 1)`, `a := 1; a, b := F(); assert.Equal(t, a, 1)`, `a := 1; { a := F(); assert.Equal(t, a, 1) }`, `a = 1; F(); assert.Equal(t, a, 1)`,
		`a := 1; for a = range F() {}; assert.Equal(t, a, 1)`, `a := 1; for _, a = range F() {}; assert.Equal(t, a, 1)`, `a := 1; F(func(a int) { assert.Equal(t, a, 1) })`,
		`a := 1; { var a int; assert.Equal(t, a, 1) }`, `a := F(); b := a; a.n = 1; assert.Equal(t, a, b)`, `a := global; F(); assert.Equal(t, a, global)`,
		`t.Run(name, func(t *testing.T) {}); t.Run("b", func(t *testing.T) { t.Fail() })`, `t.Run("a", func(*testing.T) { t.Fail() }); t.Run("b", func(u *T) { u.Helper(); u.Report() })`,
	} {
		if found := find(body, helpers); len(found) != 0 {
			t.Errorf("%s: found %v", body, found)
		}
	}
}

func TestOnlyWhatRunsAsATestAndIsNotMeantToCrashIsJudged(t *testing.T) {
	for text, want := range map[string]string{
		"func TestA(t *testing.T) {}":                                  "TestA:2",
		"func TestEmbrace(t *testing.T) {}":                            "TestEmbrace:2",
		"// It panics.\n\nfunc TestA(t *testing.T) {}\n// So does it.": "TestA:4",
		"func TestA(t *testing.T) {}\n// It panics.":                   "TestA:2",
		"func TestNoPanic(t *testing.T) {}":                            "",
		"func Test_no_race(t *testing.T) {}":                           "",
		"//hangs\nfunc TestA(t *testing.T) {}":                         "",
		"func TestA(t *testing.T) {} //pawl:ignore why":                "",
		"func BenchmarkA(b *testing.B) {}\nfunc Testing() {}":          "",
		"func TestA(t *testing.T)":                                     "",
		"func (s S) TestA(t *testing.T) {}":                            "",

		"func TestA(t *testing.T) { t.Parallel(); t.Run(`a`, func(t *testing.T) {}); t.Run(`b`, G) }":                             "",
		"func TestA(t *testing.T) { t.Parallel(); t.Run(`a`, func(t *testing.T) {}); t.Run(`b`, func(*testing.T) { t.Fail() }) }": "TestA/a:2",
		"func TestA(t *testing.T) { t.Run(`a`, func(t *testing.T) {}) }":                                                          "TestA:2",
		"func TestA(t *testing.T) { suite.Run(t, &S{}) }\nfunc (S) TestB() {}\nfunc (S) SetUp() {}":                               "TestA/TestB:3",
		"func TestA(t *testing.T) { other.Run(t, &S{}) }\nfunc (S) TestB() {}":                                                    "",
		"func run(t *testing.T) { suite.Run(t, &S{}) }\nfunc (S) TestB() {}":                                                      "",
		"var _ = It(`a`, func() { Expect(1).To(Equal(1)) })":                                                                      "It a:2",
		"var _ = It(name, func() { Expect(1).To(Equal(1)) })\nvar _ = It(`a`, f)\nvar _ = It(`a`)":                                "",
		"var _ = When(`a`, func() { Expect(1).To(Equal(1)) })":                                                                    "",
	} {
		var got []string
		for _, f := range Find([]*source.File{source.Parse("x_test.go", []byte("package x\n"+text))}) {
			got = append(got, fmt.Sprint(f.Name, ":", f.Line))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: found %q, want %q", text, got, want)
		}
	}
}

func TestProductionCodeThatAsksWhetherItIsUnderTestIsFound(t *testing.T) {
	for _, c := range []struct{ imports, code, want string }{
		{`"testing"`, `testing.Testing()`, "testing.Testing"}, {`x "testing"`, `x.Testing()`, "x.Testing"}, {`. "testing"`, `Testing()`, "Testing"},
		{`"testing"`, `testing.Short()`, ""}, {`"other"`, `testing.Testing()`, ""}, {`"testing"`, "testing.Testing() //pawl:ignore why", ""},
		{`"flag"`, `flag.Lookup("test.v")`, "the flag test.v"}, {`"flag"`, `flag.Lookup("v")`, ""}, {`"flag"`, `flag.Arg("test.v")`, ""}, {`"db"`, `db.Lookup("test.v")`, ""},
		{`"os"`, `F(os.Args, ".test")`, "its own command line"}, {`"os"`, `F(os.Executable, ".test.exe")`, "its own command line"},
		{`"os"`, `os.Args[1] == "-test.v"`, "its own command line"}, {`"os"`, `F(os.Args, "-v")`, ""}, {`"os"`, `F(name, ".test")`, ""},
		{`"os"`, `F("testing.tRunner")`, "its callers"}, {`"runtime"`, `F(runtime.Caller, "_test.go")`, "its callers"}, {`"os"`, `F("_test.go")`, ""}, {`"runtime"`, `F(runtime.Caller, ".go")`, ""},
	} {
		got := Probes(source.Parse("x.go", []byte("package x\nimport "+c.imports+"\nvar v = "+c.code)))
		if c.want == "" && got != nil || c.want != "" && (len(got) != 1 || got[0] != Probe{3, c.want}) {
			t.Errorf("%s: found %v, want %q", c.code, got, c.want)
		}
	}
}

func TestAFunctionThatReturnsJustWhatItsTestExpectsIsFound(t *testing.T) {
	const constant, total = "func Sum(n int) int { return 7 }", "func (c C) Sum() int { return 7 }"
	for _, c := range []struct {
		before, now, test string
		pinned            bool
	}{
		{"", constant, "is(Sum(1), 7)", true},
		{"func Sum(n int) int { return n }", constant, "is(7, x.Sum(1), 8)", true},
		{"", "func Sum(n int) (int, error) { return 7, nil }", "is(Sum(1), 7)", true},
		{"", total, "c.Add(3); is(c.Sum(), 7)", true},
		{"", total, "d.Add(3); c.Reset(); is(c.Sum(), 7)", false},
		{"func Sum(n int) int { return 6 }", constant, "is(Sum(1), 7)", false},
		{"", constant, "is(Sum(1), 8)", false},
		{"", constant, "is(Other(1), 7)", false},
		{"", "func Sum() int { return 7 }", "is(Sum(), 7)", false},
		{"", `func (c C) Sum() string { return "7" }`, `c.Add(3); is(c.Sum(), "7")`, false},
		{"", "func Sum(n int) int { return 0 }", "is(Sum(1), 0)", false},
		{"", `func Sum(n int) string { return "" }`, `is(Sum(1), "")`, false},
		{"", "func Sum(n int) (int, error) { return 7, err }", "is(Sum(1), 7)", false},
		{"", "func Sum(n int) (a, b, c any) { return 7, nil, n }", "is(Sum(1), 7)", false},
		{"", "func Sum(n int) int { use(n); return 7 }\nfunc A(int) { return }\nfunc B(int)\nfunc C(int) { F() }\nfunc D(int) {}", "is(Sum(1), 7)", false},
		{"", "func Sum(n int) int {\nreturn 7 //pawl:ignore why\n}", "is(Sum(1), 7)", false},
		{"", "func Sum(n int) int { //pawl:ignore why\nreturn 7\n}", "is(Sum(1), 7)", false},
	} {
		parse := func(text string) *source.File {
			return source.Parse("x.go", []byte("package x\nvar v int\nfunc Other(n int) int { return n }\n"+text))
		}
		got := Pins(parse(c.now), parse(c.before), func() []*source.File { return []*source.File{parse("func TestA() { " + c.test + " }")} })
		if (got != nil) != c.pinned || c.pinned && (got[0].Line != 4 || got[0].Value != "7" || !strings.HasSuffix(got[0].Func, "Sum")) {
			t.Errorf("%s, tested by %s: found %v", c.now, c.test, got)
		}
	}
}
