package source

import (
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"testing"

	"github.com/pawlspec/pawl/internal/change"
)

func TestOnlyNewCodeIsTouched(t *testing.T) {
	const a, b = "func A() int {\n\treturn 1\n}\n", "func B() int {\n\tx := 2\n\treturn x\n}\n"
	touched := Touched([]change.File{
		{Path: "a.go", Old: []byte("package p\n" + a + b), New: []byte("package p\n// A is one.\nfunc A() int {\n\treturn   1\n}\n")},
		{Path: "b.go", New: []byte("package p\n" + b + "func C() {\n\tA()\n}\n")},
	})
	if got, want := fmt.Sprint(touched), "map[b.go:1, 6-8]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzGofmtNeverChangesTheCanonicalText(f *testing.F) {
	f.Add("package p\nimport (\"b\";\"a\")\nfunc F() { x := []int{1,\n2,\n}; if x[0] > 0X1 { return }\n}")
	f.Fuzz(func(t *testing.T, src string) {
		formatted, err := format.Source([]byte(src))
		again, errAgain := format.Source(formatted)
		if Canonical([]byte(src)); err == nil && errAgain == nil && Canonical(formatted) != Canonical(again) {
			t.Errorf("%q and %q differ", formatted, again)
		}
	})
}

func FuzzTestsAreReadFromAnySource(f *testing.F) {
	f.Add("package p\nfunc TestA(t *testing.T) { for _, r := range []struct{ n string }{{\"x\"}} { t.Run(r.n, nil) } }")
	f.Fuzz(func(t *testing.T, src string) {
		path := filepath.Join(t.TempDir(), "a_test.go")
		if err := os.WriteFile(path, []byte(src), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, test := range Tests([]string{path}) {
			if len(test.Leaves()) == 0 {
				t.Errorf("%s has no leaf", test.Name)
			}
		}
		Parse(path, []byte(src)).Statements(change.Lines{1, 2})
	})
}
