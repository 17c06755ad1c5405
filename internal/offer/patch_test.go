package offer_test

import (
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/offer"
)

func TestPatch(t *testing.T) {
	needsTime := offer.Patch{Imports: map[string]string{"time": ""}, Text: "var d time.Duration"}
	for _, c := range []struct {
		name      string
		patch     offer.Patch
		old, want string
	}{
		{"keeps a BOM and CRLF", offer.Patch{Text: "type B int"}, "\ufeffpackage p\r\n", "\ufeffpackage p\r\n\r\ntype B int\r\n"},
		{"opens a one-line struct", offer.Patch{Into: "B", Text: "n int"}, "package p\ntype B struct{ a int }", "package p\n\ntype B struct {\n\ta int\n\tn int\n}\n"},
		{"adds after a closing comment", offer.Patch{Into: "B.M", Text: "g()"}, "package p\nfunc (B) M() {\nf() // why\n}", "package p\n\nfunc (B) M() {\n\tf() // why\n\tg()\n}\n"},
		{"keeps the comment of what it replaces", offer.Patch{Into: "F", Whole: true, Text: "func F(n int) {}"}, "package p\n\n// F is.\nfunc F() {}", "package p\n\n// F is.\nfunc F(n int) {}\n"},
		{"groups imports", needsTime, "package p\nimport \"a.b/c\"", "package p\n\nimport (\n\t\"time\"\n\n\t\"a.b/c\"\n)\n\nvar d time.Duration\n"},
		{"leaves cgo's preamble with its import", needsTime, "package p\n\n// int n;\nimport \"C\"", "package p\n\nimport \"time\"\n\n// int n;\nimport \"C\"\n\nvar d time.Duration\n"},
		{"refuses to declare twice", offer.Patch{Text: "func F() {}"}, "package p\nfunc F() {}", ""},
		{"refuses when its place is gone", offer.Patch{Into: "B", Text: "n int"}, "package p", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, err := c.patch.Apply("p.go", []byte(c.old)); string(got) != c.want || (err != nil) != (c.want == "") {
				t.Errorf("got %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

func FuzzPatchLosesNoDeclaration(f *testing.F) {
	for _, src := range []string{
		"package p", "package p; import \"os\"; func F() {}", "package p; func F() {\n}", "package p /* a\nb */\nimport ()\ntype T struct{}",
		"package p\nimport (\n\"os\" // why\n)\nvar v = `a\nb`",
	} {
		f.Add(src)
	}
	names := func(src []byte) (all []string, err error) {
		file, err := parser.ParseFile(token.NewFileSet(), "", src, 0)
		if err != nil {
			return nil, err
		}
		for name := range file.Scope.Objects {
			all = append(all, name)
		}
		for _, s := range file.Imports {
			all = append(all, strings.Trim(s.Path.Value, "`\""))
		}
		return all, nil
	}
	f.Fuzz(func(t *testing.T, src string) {
		before, err := names([]byte(src))
		if err != nil {
			return
		}
		out, err := (&offer.Patch{Imports: map[string]string{"time": ""}, Text: "var added time.Duration"}).Apply("p.go", []byte(src))
		if err != nil {
			return
		}
		after, err := names(out)
		for _, name := range append(before, "added", "time") {
			if !slices.Contains(after, name) {
				t.Errorf("%s is missing (%v) from\n%s", name, err, out)
			}
		}
	})
}
