package kept

import (
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/project"
)

const shop = `
-- go.mod --
module m
go 1.24
-- pawl.toml --
paths.unit_tests = ["cart/cases/**"]
-- cart/cart.go --
package cart
import (_ "embed"; _ "m/internal/sure")
//go:embed testdata/logo
var logo string
var page = "pages/a.html"
-- cart/testdata/logo --
-- cart/seed --
-- cart/cart_test.go --
package cart
import (_ "embed"; "testing"; _ "m/internal/carttest"; _ "m/internal/sure")
//go:embed seed
var seed string
var reads = []string{"in.csv", "*.sql", "pages/a.html", "./rows/1", "../shared/a", "..", "wide", "go.sum", "pawl.toml", ".env", "README.md"}
func TestA(t *testing.T) {
	t.Run("one", func(t *testing.T) { is(Get("one")); t.Log("a") })
	t.Run("two", func(t *testing.T) { is(Fetch("one")); t.Log("b") })
	t.Run("three", func(t *testing.T) { is(Get("three")) })
	for _, row := range []struct{ name string; n int }{
		{"x", 1},
		{"y", 1},
	} { t.Run(row.name, nil) }
}
var _ = It("a", func() { is("x") })
var _ = It("b", func() { is("x") })
var _ = It("c", func() { is("y") })
-- cart/sub/sub.go --
package sub
-- pay/pay_test.go --
package pay
var reads = "deep/er/a"
-- internal/carttest/h.go --
package carttest
-- internal/sure/sure.go --
package sure
import _ "testing"
`

func workspace(t *testing.T) *gotest.Workspace {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("PAWL_CACHE", t.TempDir())
	files, _ := txtar.FS(txtar.Parse([]byte(shop)))
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	p, err := project.Open(t.Context(), dir, "")
	if err != nil {
		t.Fatal(err)
	}
	w, err := gotest.Load(t.Context(), p, gotest.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestAFileBelongsToTheTestsThatUseIt(t *testing.T) {
	w := workspace(t)
	owners := func(s *Sides, f change.File) string {
		dirs, isTest := s.Owners(f)
		if !isTest {
			return "code"
		}
		return strings.Join(dirs, " ")
	}
	sides := NewSides(w, nil)
	for want, files := range map[string]string{
		"cart": "cart/a_test.go internal/carttest/h.go cart/testdata/a cart/testdata/a.md cart/sub/testdata/a cart/a.golden cart/cases/a cart/a.feature " +
			"cart/in.csv cart/a.sql cart/rows/2 cart/seed shared/b wide/a",
		"pay": "pay/deep/er/b pay/fixtures/a",
		"":    "other/testdata/a",
		"code": "cart/cart.go cart/cases/a.go internal/sure/sure.go internal/carttest/notes cart/testdata/logo cart/pages/a.html cart/other.csv cart/z/a.sql cart/Makefile " +
			"cart/go.sum cart/pawl.toml cart/.env cart/README.md vendor/x/a_test.go internal/pawl/spec/a_test.go elsewhere/a internal/gonetest/a.go",
	} {
		for file := range strings.FieldsSeq(files) {
			if got := owners(sides, edit(file, "a", "b")); got != want {
				t.Errorf("%s belongs to %q, want %q", file, got, want)
			}
		}
	}
	const asserts = "package p\nimport \"testing\""
	for _, c := range []struct{ file, was, want string }{
		{"internal/gone/a.go", asserts, ""}, {"internal/gone/a.go", "package p", "code"}, {"gone/a.go", asserts, "code"}, {"internal/sure/a.go", asserts, "code"},
	} {
		if got := owners(sides, edit(c.file, c.was, "")); got != c.want {
			t.Errorf("the deleted %s belongs to %q, want %q", c.file, got, c.want)
		}
	}
	if got := owners(NewSides(w, []change.File{edit("cart/cart.go", "package cart", "x")}), edit("internal/sure/sure.go", "a", "b")); got != "cart" {
		t.Errorf("assertions that production code has only now imported belong to %q", got)
	}
}

func TestAnExamplesContentLeavesOutItsNameAndMessages(t *testing.T) {
	r := NewReader(workspace(t), renames(edit("a.go", "package p\nfunc Get() {}", "package p\nfunc Fetch() {}")))
	test := func(name string) event.Example { return event.Example{Dir: "cart", Test: "TestA/" + name} }
	spec := func(line string) event.Example {
		return event.Example{Dir: "cart", Kind: "ginkgo", Declared: "cart/cart_test.go:" + line}
	}
	steps := func(text, argument string) event.Example {
		return event.Example{Steps: []event.Step{{Text: text, Argument: argument}}}
	}
	for i, c := range []struct {
		a, b event.Example
		same bool
	}{
		{test("one"), test("two"), true}, {test("one"), test("three"), false}, {test("x"), test("y"), true},
		{spec("15"), spec("16"), true}, {spec("15"), spec("17"), false}, {steps("a", "b"), steps("a", "b"), true}, {steps("a", "b"), steps("ab", ""), false},
	} {
		if a, b := r.Content(c.a), r.Content(c.b); a == nil || slices.Equal(a, b) != c.same {
			t.Errorf("%d: %q and %q", i, a, b)
		}
	}
	if got := r.Content(event.Example{Dir: "cart", Test: "TestA/0xc0", Declared: "cart/cart_test.go:7"}); got != nil {
		t.Errorf("a name made at run time has the content %q", got)
	}
	for name, want := range map[string]string{"TestA/two": "cart/cart_test.go:8", "TestA/made/up": "cart/cart_test.go:6", "TestB/a": ""} {
		if got := r.Place("cart", name); got != want || r.Place("nowhere", name) != "" {
			t.Errorf("%s is at %q, want %q", name, got, want)
		}
	}
}
