package mutate_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/mutate"
)

const everyKind = `
-- sum.go --
package m

import "errors"

var errNegative = errors.New("negative")

// Sum adds the odd numbers below a limit.
func Sum[T ~int](numbers []T, limit T) (total T, err error) {
	for i := 0; i < len(numbers); i++ {
		n := numbers[i]
		if n < 0 && limit > 0 {
			return -n, errNegative
		}
		if n&1 == 0 {
			continue
		}
		total += min(n, limit-1)
	}
	err = nil
	return total, err
}
-- sum_test.go --
package m

import "testing"

func TestSum(t *testing.T) {
	for _, row := range []struct{ in []int; want int }{{nil, 0}, {[]int{1, 2, 3}, 4}, {[]int{-2}, 2}} {
		t.Run("", func(t *testing.T) {
			if got, _ := Sum(row.in, 10); got != row.want {
				t.Errorf("got %d, want %d", got, row.want)
			}
		})
	}
}
`

func TestVerdictsEqualThoseOfCompilingEachMutantAlone(t *testing.T) {
	w := load(t, everyKind)
	files := find(t, w)
	fast := must(mutate.Judge(t.Context(), w, files, mutate.Options{}))
	naive := must(mutate.Judge(t.Context(), w, files, mutate.Options{Naive: true}))
	kinds, caught := map[string]bool{}, map[bool]int{}
	for i, v := range fast {
		kinds[v.Kind] = true
		caught[v.Caught()]++
		if v.Caught() != naive[i].Caught() || naive[i].State == event.Invalid {
			t.Errorf("line %d, %s → %s: %s, but %s when compiled alone", v.At.Line, v.Original(), v.Replacement, v.State, naive[i].State)
		}
	}
	if len(kinds) != len(mutant.Kinds()) || caught[true] == 0 || caught[false] == 0 {
		t.Errorf("the sample has %d kinds, %d caught and %d missed", len(kinds), caught[true], caught[false])
	}
}

// judge returns the verdict and its reason for each mutant of some kinds, by its line and replacement, and the notes.
func judge(t *testing.T, archive string, kinds ...string) (verdicts map[string]string, notes string) {
	t.Helper()
	w := load(t, archive)
	verdicts = map[string]string{}
	for _, v := range must(mutate.Judge(t.Context(), w, find(t, w, kinds...), mutate.Options{Sink: func(e event.Event) {
		if note, ok := e.(event.Note); ok {
			notes += note.Message + "\n"
		}
	}})) {
		verdicts[fmt.Sprint(v.At.Line, " ", v.Replacement)] = strings.TrimSpace(fmt.Sprint(v.State, " ", v.Reason))
	}
	return verdicts, notes
}

func expect(t *testing.T, got map[string]string, want map[string]string) {
	t.Helper()
	for key, verdict := range want {
		if got[key] != verdict {
			t.Errorf("%s: %q, want %q; all are %q", key, got[key], verdict, got)
		}
	}
}

func TestARunawayMutantIsStopped(t *testing.T) {
	got, _ := judge(t, `
-- a.go --
package m
func Loop(n int) (turns int) { for i := 0; i < n; i = i + 1 { turns = i }; return turns }
func Deep(n int) int { if n == 0 { return 0 }; return Deep(n - 1) }
func Hog(n int) (all [][]byte) { for len(all) < n { all = append(all, make([]byte, 1<<20)) }; return all }
func Grow(n uint16) int { return len(Hog(int(n + 2))) }
-- a_test.go --
package m
import "testing"
func TestLoop(t *testing.T) { Loop(3) }
func TestDeep(t *testing.T) { Deep(3) }
func TestGrow(t *testing.T) { Grow(0) }
`, "arithmetic")
	expect(t, got, map[string]string{"2 i - 1": "timeout an endless loop", "3 n + 1": "timeout endless recursion", "5 n - 2": "timeout runaway memory"})
}

func TestAMutantThatOnlyDoesMoreWorkSurvives(t *testing.T) {
	got, _ := judge(t, `
-- a.go --
package m
func Spin(n uint16) (x int) { for range n + 1 { x = 1 }; return x }
-- a_test.go --
package m
import "testing"
func TestSpin(t *testing.T) { if Spin(0) != 1 { t.Fail() } }
`, "arithmetic")
	expect(t, got, map[string]string{"2 n - 1": "survived"})
}

func TestAFlakyTestKillsNothing(t *testing.T) {
	t.Setenv("TURNS", t.TempDir())
	got, notes := judge(t, `
-- a.go --
package m
func Add(a, b int) int { return a + b }
-- a_test.go --
package m
import ("os"; "testing")
func TestFlaky(t *testing.T) {
	Add(1, 2)
	os.CreateTemp(os.Getenv("TURNS"), "")
	if turns, _ := os.ReadDir(os.Getenv("TURNS")); len(turns)%3 != 1 { t.Fail() }
}
func TestLoose(t *testing.T) { Add(1, 2) }
`, "arithmetic")
	expect(t, got, map[string]string{"2 a - b": "survived"})
	if !strings.Contains(notes, "TestFlaky is flaky") {
		t.Errorf("notes: %q", notes)
	}
}

func TestCodeThatRunsOnceIsCaughtByALaterTest(t *testing.T) {
	got, _ := judge(t, `
-- a.go --
package m
import "sync"
var Table = sync.OnceValue(func() int { return two() + 1 })
var Early = two() * 3
func two() int { return 2 }
-- a_test.go --
package m
import ("testing"; "time")
func TestFills(t *testing.T) { Table() }
func TestIdle(t *testing.T) { time.Sleep(50 * time.Millisecond) }
func TestAsserts(t *testing.T) { if Table() != 3 || Early != 6 { t.Fail() } }
`, "arithmetic")
	expect(t, got, map[string]string{"3 two() - 1": "killed", "4 two() / 3": "killed"})
}

func TestATestThatNeedsAnEarlierOneKillsOnlyWhatItShould(t *testing.T) {
	got, _ := judge(t, `
-- a.go --
package m
func Add(a, b int) int { return a + b }
func Mul(a, b int) int { return a * b }
-- a_test.go --
package m
import ("testing"; "time")
var ready bool
func TestPrepares(t *testing.T) { ready = true; time.Sleep(50 * time.Millisecond) }
func TestUses(t *testing.T) { Mul(2, 3); if Add(1, 2) != 3 || !ready { t.Fail() } }
`, "arithmetic")
	expect(t, got, map[string]string{"2 a - b": "killed", "3 a / b": "survived"})
}

func TestAChildProcessCounts(t *testing.T) {
	got, _ := judge(t, `
-- main.go --
package main
import "fmt"
func main() { fmt.Print(add(1, 2)) }
func add(a, b int) int { return a + b }
-- main_test.go --
package main
import ("os"; "os/exec"; "testing")
func TestMain(m *testing.M) { if os.Args[1] == "child" { main(); return }; m.Run() }
func TestChild(t *testing.T) {
	cmd := exec.Command(os.Args[0], "child")
	cmd.Env = []string{}
	if out, _ := cmd.Output(); string(out) != "3" { t.Fail() }
}
-- tool/main.go --
package main
import "fmt"
func main() { n := 2; fmt.Print(n * 3) }
-- accept/accept_test.go --
package accept
import ("os/exec"; "testing")
func TestTool(t *testing.T) { if out, _ := exec.Command("go", "run", "../tool").Output(); string(out) != "6" { t.Fail() } }
`, "arithmetic")
	expect(t, got, map[string]string{"4 a - b": "killed", "3 n / 3": "killed"})
}

func TestARedSuiteIsRefused(t *testing.T) {
	w := load(t, limit+"-- a_test.go --\npackage m\nimport \"testing\"\nfunc TestRed(t *testing.T) { Allowed(1); t.Fail() }")
	_, err := mutate.Judge(t.Context(), w, find(t, w), mutate.Options{})
	if red, ok := errors.AsType[*mutate.Red](err); !ok || red.Examples[0].Test != "TestRed" {
		t.Errorf("got %v", err)
	}
}
