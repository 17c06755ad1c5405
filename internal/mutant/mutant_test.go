package mutant_test

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/pawlspec/pawl/internal/mutant"
	_ "github.com/pawlspec/pawl/internal/seeded"
)

var exports = sync.OnceValue(func() map[string]string {
	out, err := exec.Command("go", "list", "-export", "-f", "{{.Name}}={{.Export}}",
		"errors", "iter", "time", "log", "fmt", "sync", "../probe/pawlprobe").Output()
	if err != nil {
		panic(err)
	}
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		files[name] = file
	}
	return files
})

func load(source, language string, options mutant.Options) (*mutant.File, error) {
	files, err := mutant.Find(mutant.Package{
		ImportPath: "p", Language: language, Exports: exports(), Files: map[string]string{"p.go": source},
	}, options)
	if len(files) == 0 {
		return &mutant.File{}, err
	}
	return files[0], err
}

func find(t *testing.T, source string, kinds ...string) *mutant.File {
	t.Helper()
	f, err := load(source, "1.24", mutant.Options{Kinds: kinds})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func compiler(language string) func(source []byte) (*token.FileSet, *ast.File, error) {
	fset := token.NewFileSet()
	imports := importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports()[path]) })
	return func(source []byte) (*token.FileSet, *ast.File, error) {
		f, err := parser.ParseFile(fset, "p.go", source, parser.ParseComments)
		if err == nil {
			_, err = (&types.Config{Importer: imports, GoVersion: language}).Check("p", fset, []*ast.File{f}, nil)
		}
		return fset, f, err
	}
}

func switched(f *mutant.File) []byte {
	sites := map[*mutant.Mutant]uint32{}
	for i, m := range f.Mutants {
		if m.Switchable() {
			sites[m] = uint32(i + 1)
		}
	}
	return f.Switched(sites)
}

func TestEachKindMakesItsChangesAndNoPointlessOnes(t *testing.T) {
	for _, c := range []struct{ kind, body, want string }{
		{"boundary", `ok = a < b; ok = s >= "x"; ok = a == b`, `a <= b|s > "x"`},
		{"negation", `ok = a < b; ok = err == nil; ok = !ok; ok = x < 1`, `a >= b|err != nil|ok|!(x < 1)`},
		{"logical", `ok = ok && a > 0 && b > 0`, `(ok || a > 0)|ok && a > 0 || b > 0`},
		{"arithmetic", `a = a+-b; a = a * 0; a = a / 1; a = a % b; s = s + s; a = 2 + 3`, `a- -b|a * b`},
		{"bitwise", `a = a & b * 2; a = a << 0; a = ^a`, `(a | b)|a`},
		{"assignment", `a += b; a <<= 1; s += s; a *= 0`, `a -= b|a >>= 1`},
		{"increment", `for a++; ok; b-- {}`, `a--|b++`},
		{"sign", `a = -b; a = -1; a = -0`, `b|1`},
		{"literal", `a = 1; a = a / 1; s = ""; ok = true; x = 0.5; a = 0xff; a = 60 * 2`, `0|2|"pawl"|false|1.5|0x100|61 * 2|60 * 3`},
		{"literal", `const c = 1; var r [2]uint8; r[1] = 255; err = errors.New("x"); _ = make([]int, a, 8)`, `0|254`},
		{"condition", `if a < b { a = b }; for f() { a = b }`, `true|false|f() && false`},
		{"branch", `if ok { a = b } else { log.Print(a) }; switch a { case 1: fallthrough; default: f() }`, `-a = b|-f()`},
		{"statement", `c := a; a = c; _ = a; defer f(); log.Print(f())`, `-a = c|-defer f()`},
		{"loop", `for ok { switch { case f(): break }; if f() { continue }; break }`, `break|continue`},
		{"return", `if ok { return 0, err }; if f() { return g() }`, `return 0, nil|return 0, nil`},
	} {
		t.Run(c.kind, func(t *testing.T) {
			f := find(t, `package p; import ("errors"; "log"); var _, _ = errors.New, log.Print; var f func() bool
				var a, b int; var x float64; var s string; var ok bool; var err error
				func g() (int, error) { `+c.body+`; panic(a) }`, c.kind)
			var got []string
			for _, m := range f.Mutants {
				if got = append(got, m.Replacement); m.Replacement == "" {
					got[len(got)-1] = "-" + m.Original()
				}
			}
			if strings.Join(got, "|") != c.want {
				t.Errorf("got  %s\nwant %s", strings.Join(got, "|"), c.want)
			}
		})
	}
}

func tricky(t testing.TB) string {
	source, err := os.ReadFile("testdata/tricky.go")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

// compiles checks that each mutant compiles alone, that all do together, and that no line moves.
func compiles(t *testing.T, f *mutant.File, language string) {
	t.Helper()
	compile := compiler(language)
	for _, m := range f.Mutants {
		if _, _, err := compile(m.Applied()); err != nil {
			t.Errorf("%q to %q: %v", m.Original(), m.Replacement, err)
		}
	}
	lines := func(source []byte) (lines []int) {
		fset, syntax, err := compile(source)
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
		for _, d := range syntax.Decls {
			if f, ok := d.(*ast.FuncDecl); ok {
				lines = append(lines, fset.Position(f.Pos()).Line, fset.Position(f.End()).Line)
			}
		}
		return lines
	}
	if diff := cmp.Diff(lines([]byte(f.Source)), lines(switched(f))); diff != "" {
		t.Errorf("lines moved:\n%s", diff)
	}
}

func TestMutantsCompileAloneAndTogether(t *testing.T) {
	compiles(t, find(t, tricky(t)), "go1.24")
	compiles(t, find(t, "\ufeff"+strings.ReplaceAll(tricky(t), "\n", "\r\n")), "go1.24")
}

func TestCodeFromBeforeGenericsTakesTheSwitch(t *testing.T) {
	for _, head := range []string{"", "\ufeff", "//go:build !plan9\n// +build !plan9\n\n"} {
		f, err := load(head+"package p\n\nfunc f(a int) int {\n\treturn a + 1\n}\n", "1.12", mutant.Options{})
		if err != nil || len(f.Mutants) == 0 {
			t.Fatal(f, err)
		}
		compiles(t, f, "go1.12")
	}
}

func TestOnlyNamedBoolsMissTheSwitch(t *testing.T) {
	for _, m := range find(t, tricky(t)).Mutants {
		if !m.Switchable() && m.Func != "named" {
			t.Errorf("%s: %q to %q", m.Func, m.Original(), m.Replacement)
		}
	}
}

func TestIDsSurviveUnrelatedEdits(t *testing.T) {
	ids := func(source string) (ids []string) {
		for _, m := range find(t, source).Mutants {
			if m.Func != "added" {
				ids = append(ids, m.ID)
			}
		}
		return ids
	}
	source := tricky(t)
	want := ids(source)
	if distinct := slices.Compact(slices.Sorted(slices.Values(want))); len(distinct) != len(want) {
		t.Fatalf("%d mutants have %d ids", len(want), len(distinct))
	}
	edits := [][2]string{
		{"\nfunc ", "\nfunc added(a int) bool { return a < 1 }\n\nfunc "},
		{" {\n", " { // why\n\n"}, {" && ", " &&\n"}, {"\treturn ", "\t_ = size\n\treturn "}, {" + ", " + /* so */ "},
	}
	rapid.Check(t, func(t *rapid.T) {
		edit := rapid.SampledFrom(edits).Draw(t, "edit")
		parts := strings.Split(source, edit[0])
		i := rapid.IntRange(1, len(parts)-1).Draw(t, "place")
		got := ids(strings.Join(parts[:i], edit[0]) + edit[1] + strings.Join(parts[i:], edit[0]))
		if slices.ContainsFunc(want, func(id string) bool { return !slices.Contains(got, id) }) {
			t.Fatalf("ids changed:\n%s", cmp.Diff(want, got))
		}
	})
}

func TestADirectiveWithAReasonExcusesItsLineOrTheNext(t *testing.T) {
	f := find(t, `package p
func f(a int) {
	a++ //pawl:ignore a hint
	//pawl:ignore also a hint
	a++
	a++ //pawl:ignore
	a++ //pawl:ignored it
	_ = "//pawl:ignore text"; a++
}`, "increment")
	var got []string
	for _, m := range f.Mutants {
		got = append(got, m.Ignored)
	}
	if diff := cmp.Diff([]string{"a hint", "also a hint", "", "", ""}, got); diff != "" || !slices.Equal(f.Bare, []int{6}) {
		t.Errorf("bare %v\n%s", f.Bare, diff)
	}
}

func TestGeneratedFilesAndLoggingAreLeftAlone(t *testing.T) {
	const source = "package p\nimport \"log\"\nfunc f(a int) { if a > 1 { log.Print(a + 1) } }"
	count := func(source string, logging bool) int {
		f, err := load(source, "1.24", mutant.Options{Kinds: []string{"arithmetic", "statement", "condition"}, Logging: logging})
		if err != nil {
			t.Fatal(err)
		}
		return len(f.Mutants)
	}
	got := fmt.Sprint(count(source, false), count(source, true), count("// Code generated by x. DO NOT EDIT.\n"+source, true))
	if got != "0 3 0" {
		t.Errorf("got %s mutants, want 0 3 0", got)
	}
}

func TestAFunctionThatWritesPackageStateLeaks(t *testing.T) {
	f := find(t, `package p; import "sync"; var once sync.Once; var m map[int]int
		func a(n int) { n++; m[n] = n }; func b(n int) { n++; once.Do(nil) }; func c(n int) { n++; n = m[n] }`, "increment")
	if got := fmt.Sprint(f.Mutants[0].Leaks, f.Mutants[1].Leaks, f.Mutants[2].Leaks); got != "true true false" {
		t.Errorf("got %s", got)
	}
}

func FuzzWhatCompilesStillParsesWithItsMutants(f *testing.F) {
	f.Add(tricky(f))
	f.Add("package p\nfunc f(a int)int{if a<-1{return-a};return a- -1}")
	f.Fuzz(func(t *testing.T, source string) {
		file, err := load(source, "1.24", mutant.Options{})
		if err != nil || len(file.Mutants) == 0 {
			return
		}
		if _, err := parser.ParseFile(token.NewFileSet(), "p.go", switched(file), 0); err != nil {
			t.Fatalf("%v\n%s", err, switched(file))
		}
	})
}
