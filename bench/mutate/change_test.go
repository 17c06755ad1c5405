package mutate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

// BenchmarkCheck is `pawl check` on a 30-line change in a module of over 50,000 lines, beside the
// same without mutants. The target is at most 3 times the peer, and under 1 GB.
func BenchmarkCheck(b *testing.B) {
	dir := rig.Module{Packages: 9, Functions: 720}.Generate(b)
	check := rig.Command{Dir: dir, Env: []string{"PAWL_CACHE=" + b.TempDir()}, Args: []string{rig.Pawl(b), "check", "--format=agent", "--base=HEAD"}}
	// Each run has an edit of its own, so nothing of it is in any cache.
	run := func(c rig.Command) func() rig.Result {
		return func() rig.Result {
			rig.Write(b, dir, map[string]string{"p000/fee.go": fmt.Sprintf(fee, time.Now().UnixNano()), "p000/fee_test.go": feeTest})
			return c.Run(b)
		}
	}
	run(check)()
	ours, peer := rig.Compare(3, run(check), run(with(check, "--skip=mutants")))
	counts := summaryOf(b, ours).Mutants
	rig.Report(b, ours, peer)
	b.ReportMetric(float64(counts.Killed+counts.Timeout+counts.Survived), "mutants")
	b.ReportMetric(float64(ours.OwnPeak>>20), "pawl-MB")
	b.ReportMetric(float64(ours.Peak>>20), "largest-process-MB")
}

const fee = `package p000

const Edit = %d

// Fee is what an order costs to send.
func Fee(weights []int, express bool) (fee int, ok bool) {
	if len(weights) == 0 {
		return 0, false
	}
	total := 0
	for _, w := range weights {
		if w <= 0 {
			continue
		}
		total += w
	}
	switch {
	case total > 50:
		return 0, false
	case total > 10:
		fee = 500 + (total-10)*20
	default:
		fee = 400
	}
	if express && fee < 1000 {
		fee *= 2
	}
	return fee, true
}
`

const feeTest = `package p000

import "testing"

func TestFee(t *testing.T) {
	for _, row := range []struct {
		weights []int
		express bool
		want    int
	}{{nil, false, 0}, {[]int{51}, false, 0}, {[]int{-5, 1, 10}, false, 520}, {[]int{10}, true, 800}, {[]int{35}, true, 1000}, {[]int{50}, false, 1300}} {
		if got, ok := Fee(row.weights, row.express); got != row.want || ok != (row.want > 0) {
			t.Errorf("Fee(%v) = %d, want %d", row.weights, got, row.want)
		}
	}
}
`

// BenchmarkChanged breaks one function of a package that 30 others import, with nothing learned
// beforehand. The target is at most half the time of `go test ./...`, and the same failures.
func BenchmarkChanged(b *testing.B) {
	const packages = 30
	for _, users := range []int{3, packages} {
		b.Run(fmt.Sprintf("called-by-%d", users), func(b *testing.B) {
			dir := rig.Module{Packages: packages, Functions: 10}.Generate(b)
			for p := users; p < packages; p++ {
				replace(b, filepath.Join(dir, fmt.Sprintf("p%03[1]d/p%03[1]d.go", p)), "core.F7(n)", "n + 7")
			}
			rig.Commit(b, dir)
			pawl := rig.Command{Dir: dir, Env: []string{"PAWL_CACHE=" + b.TempDir()}, Args: []string{rig.Pawl(b), "run", "--format=agent"}}
			goTest := rig.Command{Dir: dir, Args: []string{"go", "test", "./..."}}
			with(pawl, "core").Run(b) // so that the standard library is compiled for both
			pawl.Exit, goTest.Exit = 1, 1
			code := "n + 7"
			run := func(c rig.Command) func() rig.Result {
				return func() rig.Result {
					before := code
					code = fmt.Sprint("n - ", time.Now().Nanosecond())
					replace(b, filepath.Join(dir, "core", "core.go"), before, code)
					return c.Run(b)
				}
			}
			ours, peer := rig.Compare(3, run(with(pawl, "--changed", "--base=HEAD")), run(goTest))
			if got, want := summaryOf(b, ours).Failing, strings.Count(peer.Stdout, "--- FAIL"); got != want {
				b.Fatalf("%d examples fail, and %d under go test", got, want)
			}
			rig.Report(b, ours, peer)
		})
	}
}

func replace(b *testing.B, path, old, with string) {
	b.Helper()
	data, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(data), old) {
		b.Fatalf("%s does not hold %q: %v", path, old, err)
	}
	rig.Write(b, filepath.Dir(path), map[string]string{filepath.Base(path): strings.Replace(string(data), old, with, 1)})
}
