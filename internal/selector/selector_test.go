package selector

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
	"pgregory.net/rapid"

	_ "github.com/pawlspec/pawl/internal/seeded"
)

func scratchProject(tb testing.TB) *project.Project {
	tb.Helper()
	root := tb.TempDir()
	for _, name := range []string{"shop/a_test.go", "odd@0123456789ab/a:7"} {
		if err := store.WriteFile(filepath.Join(root, name), nil, 0o666); err != nil {
			tb.Skip("this file system takes no such name: ", err)
		}
	}
	p := &project.Project{Dir: filepath.Join(root, "shop")}
	p.Root = root
	return p
}

func TestWhatIsOnDiskWinsOverSelectorSyntax(t *testing.T) {
	p := scratchProject(t)
	for typed, want := range map[string]Selector{
		"a_test.go:14":         {Path: "shop/a_test.go", Line: 14},
		"shop/a_test.go:14:3":  {Path: "shop/a_test.go", Line: 14},
		"./...":                {Path: "shop", IsDir: true},
		"shop@0123456789AB":    {Path: "shop", IsDir: true, ID: "0123456789ab"},
		"odd@0123456789ab":     {Path: "odd@0123456789ab", IsDir: true},
		"odd@0123456789ab/a:7": {Path: "odd@0123456789ab/a:7"},
	} {
		want.Typed, want.Path = typed, p.Abs(want.Path)
		if got := Parse(p, typed); got != want {
			t.Errorf("Parse(%q) = %+v, want %+v", typed, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "@", "shop@0123456789ab", "a_test.go:99999999999", "...", ":1:2:3", "\x00", "example.com/x/..."} {
		f.Add(seed)
	}
	p := scratchProject(f)
	f.Fuzz(func(t *testing.T, typed string) {
		s := Parse(p, typed)
		if _, err := os.Stat(s.Path); s.Path != "" && (err != nil || !filepath.IsAbs(s.Path)) {
			t.Errorf("%q gives the path %q: %v", typed, s.Path, err)
		}
		if s.Line < 0 || s.ID != "" && (len(s.ID) != 12 || s.Line != 0) {
			t.Errorf("%q gives %+v", typed, s)
		}
		Patterns([]Selector{s})
	})
}

func FuzzDecoys(f *testing.F) {
	f.Add("a/b c", "/d/")
	f.Fuzz(func(t *testing.T, outer, inner string) {
		parent := "Test/" + source.SubtestName(outer)
		test := parent + "/" + source.SubtestName(inner)
		names := decoys(test, []string{"Test", outer, inner})
		if len(names) != strings.Count(outer+inner, "/") || slices.Contains(names, parent) || slices.Contains(names, "Test") {
			t.Errorf("decoys of %q under %q: %q", inner, outer, names)
		}
	})
}

func TestUnionAndIntersectionHoldWhatTheyShould(t *testing.T) {
	name := rapid.StringMatching(`[ab](/[ab]){0,2}`)
	rapid.Check(t, func(t *rapid.T) {
		a := gotest.Selection{Only: rapid.SliceOfN(name, 0, 3).Draw(t, "a")}
		b := gotest.Selection{Only: rapid.SliceOfN(name, 1, 3).Draw(t, "b")}
		probe := name.Draw(t, "probe")
		if got := union([]gotest.Selection{a, b}).Holds(probe); got != (a.Holds(probe) || b.Holds(probe)) {
			t.Errorf("the union holds it: %v", got)
		}
		both := gotest.Selection{Only: intersect(a, b.Only)}
		if got := len(both.Only) > 0 && both.Holds(probe); got != (a.Holds(probe) && b.Holds(probe)) {
			t.Errorf("the intersection holds it: %v", got)
		}
	})
}
