package layers

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

func shop(t *testing.T) store.Tree {
	t.Helper()
	tree := store.Tree{Root: t.TempDir()}
	if err := os.CopyFS(tree.Root, fstest.MapFS{
		"go.mod": {Data: []byte("module a.io/shop\n")}, "tools/go.mod": {Data: []byte("module tools\n")},
		"cart/cart.go": {}, "accept/doc.go": {}, "accept/steps.go": {}, "accept/a_test.go": {}, "accept/notes.txt": {}, "e2e/other_test.go": {},
	}); err != nil {
		t.Fatal(err)
	}
	return tree
}

func importing(path string) []byte { return fmt.Appendf(nil, "package p_test\n\nimport %q\n", path) }

func TestAPatternStandsForItsImports(t *testing.T) {
	imports := strings.Fields("fmt net/http b.io/x a.io/shopping a.io/shop a.io/shop/cart a.io/shop/db a.io/shop/db/sql a.io/shop/internal")
	tree := shop(t)
	for pattern, want := range map[string]string{
		"$std":         "fmt net/http",
		"$third_party": "b.io/x a.io/shopping",
		"$project":     "a.io/shop a.io/shop/cart a.io/shop/db a.io/shop/db/sql a.io/shop/internal",
		"$public":      "a.io/shop a.io/shop/cart a.io/shop/db a.io/shop/db/sql",
		"$self":        "a.io/shop/cart",
		"storage":      "a.io/shop/db a.io/shop/db/sql",
		"$storage":     "a.io/shop/db a.io/shop/db/sql",
		"root":         "a.io/shop",
		"oneFile":      "",
		"db":           "a.io/shop/db",
		"./db/...":     "a.io/shop/db a.io/shop/db/sql",
		"net":          "",
		"net/**":       "net/http",
	} {
		j := New(tree, map[string]config.Layer{
			"domain":  {Files: config.Globs{"cart/**"}, MayNotImport: []string{pattern}},
			"storage": {Files: config.Globs{"db/**"}}, "root": {Files: config.Globs{"*.go"}}, "oneFile": {Files: config.Globs{"db/a.go"}},
		})
		got := slices.DeleteFunc(slices.Clone(imports), func(path string) bool { return j.File("cart/cart.go", importing(path)) == nil })
		if strings.Join(got, " ") != want {
			t.Errorf("%s bans %q, want %q", pattern, got, want)
		}
	}
}

func TestAnImportAcrossABoundaryIsNamedWithItsRule(t *testing.T) {
	j := New(shop(t), map[string]config.Layer{
		"domain": {Files: config.Globs{"cart/**", "cart/*_test.go"}, MayImport: []string{"$std", "money"}, MayNotImport: []string{"os", "cart/old"}},
		"sealed": {Files: config.Globs{"money/**"}, MayImport: []string{}},
		"unit":   {Files: config.Globs{"unit/**"}, MayImport: []string{}},
		"tools":  {Files: config.Globs{"tools/gen/**"}, MayNotImport: []string{"tools/lint", "cart"}},
	})
	for _, c := range []struct{ file, imports, why string }{
		{"cart/a.go", "fmt", ""},
		{"cart/a.go", "a.io/shop/money", ""},
		{"cart/a.go", "a.io/shop/cart/line", ""},
		{"cart/a.go", "a.io/shop/cart/old", "it may not import cart/old"},
		{"cart/a.go", "os", "it may not import os"},
		{"cart/a.go", "b.io/x", "it may import $std, money"},
		{"cart/a.go", "a.io/shop/internal/pawl/spec", "it may import $std, money"},
		{"cart/a_test.go", "a.io/shop/internal/pawl/spec", ""},
		{"cart/a_test.go", "b.io/x", "it may import $std, money"},
		{"unit/helper.go", "a.io/shop/internal/pawl", ""},
		{"cart/a.txt", "os", ""},
		{"other/a.go", "os", ""},
		{"money/a.go", "fmt", "it may import nothing"},
		{"money/a_test.go", "fmt", ""},
		{"unit/a_test.go", "fmt", "it may import nothing"},
		{"tools/gen/a.go", "a.io/shop/cart", "it may not import cart"},
		{"tools/gen/a.go", "tools/lint", "it may not import tools/lint"},
	} {
		got := j.File(c.file, importing(c.imports))
		if c.why == "" && got == nil {
			continue
		}
		if c.why == "" || len(got) != 1 || !says(got[0], c.file+":3", "imports "+c.imports+", but "+c.why, "change [layers."+got[0].Rule+"] first") {
			t.Errorf("%s importing %s: got %+v, want %q", c.file, c.imports, got, c.why)
		}
	}
}

func says(f event.Finding, at, message, remedy string) bool {
	return f.Check == "layers" && f.At == at && strings.Contains(f.Message, message) && strings.HasSuffix(f.Remedy, remedy)
}

func TestABehaviourTestStaysOutsideTheCodeThatItJudges(t *testing.T) {
	j := New(shop(t), map[string]config.Layer{
		"behaviour": {Files: config.Globs{"**/a_test.go", "accept/steps.go", "cart/steps.go"}}, "unit": {Files: config.Globs{"cart/b_test.go"}},
	})
	if got := j.File("cart/a_test.go", []byte("\npackage cart\n")); len(got) != 1 || !says(got[0], "cart/a_test.go:2", "in package cart can reach", "package cart_test") {
		t.Errorf("got %+v", got)
	}
	for file, name := range map[string]string{"cart/a_test.go": "cart_test", "cart/b_test.go": "cart", "cart/steps.go": "cart", "accept/a_test.go": "accept", "e2e/a_test.go": "e2e"} {
		if got := j.File(file, []byte("package "+name)); got != nil {
			t.Errorf("%s in package %s: %+v", file, name, got)
		}
	}
}

func TestLayersAreListedByName(t *testing.T) {
	all := map[string]config.Layer{"typo": {Files: config.Globs{"crat/**"}}}
	for _, name := range strings.Fields("e d c b a") {
		all[name] = config.Layer{Files: config.Globs{"cart/**"}}
	}
	if of, unused := Of(all, "cart/a.go"), Unused(all, []string{"cart/a.go"}); fmt.Sprint(of, unused) != "[a b c d e] [typo]" {
		t.Errorf("the file is in %v, and %v are unused", of, unused)
	}
}
