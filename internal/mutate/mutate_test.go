package mutate_test

import (
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/mutate"
	"github.com/pawlspec/pawl/internal/project"
)

func TestMain(m *testing.M) {
	gotest.Keep()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// load makes a module of a txtar archive.
func load(t *testing.T, archive string) *gotest.Workspace {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("PAWL_CACHE", t.TempDir())
	if err := os.CopyFS(dir, must(txtar.FS(txtar.Parse([]byte("-- go.mod --\nmodule m\ngo 1.24\n"+archive))))); err != nil {
		t.Fatal(err)
	}
	return must(gotest.Load(t.Context(), must(project.Open(t.Context(), dir, "")), gotest.LoadOptions{}))
}

func find(t *testing.T, w *gotest.Workspace, kinds ...string) []*mutant.File {
	t.Helper()
	return must(mutate.Find(t.Context(), w, mutate.Scope{Packages: w.Packages, Options: mutant.Options{Kinds: kinds}}))
}

const limit = `
-- limit.go --
package m

func Allowed(n int) bool {
	if n < 0 {
		return false
	}
	return n <= 100
}
`

const limitTests = `
-- limit_test.go --
package m

import (
	"os"
	"testing"
)

func TestTable(t *testing.T) {
	for _, row := range []struct {
		name string
		n    int
		want bool
	}{{"below", -1, false}, {"low", 1, true}, {"edge", 100, true}} {
		t.Run(row.name, func(t *testing.T) {
			if Allowed(row.n) != row.want {
				t.Fail()
			}
		})
	}
}

func TestOnRequest(t *testing.T) {
	if os.Getenv("ASKED") != "" && !Allowed(100) {
		panic("refused")
	}
}
`

func killers(v mutate.Verdict) (names []string) {
	for _, test := range v.KilledBy {
		names = append(names, test.Name)
	}
	return slices.Sorted(slices.Values(names))
}

func TestAllKillersAreNamedAmongTheChosenExamples(t *testing.T) {
	w := load(t, limit+limitTests)
	verdicts := must(mutate.Judge(t.Context(), w, find(t, w, "boundary", "negation"), mutate.Options{
		Tests:      []gotest.Job{{Package: w.Packages[0], Select: gotest.Selection{Only: []string{"TestTable/low", "TestTable/edge", "TestOnRequest"}}}},
		AllKillers: true, Env: []string{"ASKED=1"},
	}))
	got := map[string][]string{}
	for _, v := range verdicts {
		got[v.Replacement] = killers(v)
	}
	all := []string{"TestOnRequest", "TestTable/edge", "TestTable/low"}
	if diff := cmp.Diff(map[string][]string{"n >= 0": all, "n <= 0": nil, "n > 100": all, "n < 100": all[:2]}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnOverlaidTestIsJudgedAsItStands(t *testing.T) {
	w := load(t, limit)
	files := find(t, w, "boundary")
	for n, want := range map[string]event.MutantState{"100": event.Killed, "99": event.Survived} {
		test := "package m\nimport \"testing\"\nfunc TestNew(t *testing.T) { if !Allowed(" + n + ") { t.Fail() } }"
		verdicts := must(mutate.Judge(t.Context(), w, files, mutate.Options{Overlay: gotest.Overlay{w.Project.Abs("new_test.go"): []byte(test)}}))
		if got := verdicts[1].State; got != want {
			t.Errorf("a test of %s: %s, want %s", n, got, want)
		}
	}
}

func TestReachNamesEachExamplesStatements(t *testing.T) {
	w := load(t, limit+limitTests)
	got := map[string][]int{}
	for _, trace := range must(mutate.Reach(t.Context(), w, w.Packages, mutate.Options{})) {
		got[trace.Name] = trace.Lines[w.Project.Abs("limit.go")]
	}
	if diff := cmp.Diff(map[string][]int{"TestTable/below": {4, 5}, "TestTable/low": {4, 7}, "TestTable/edge": {4, 7}}, got); diff != "" {
		t.Error(diff)
	}
}
