package selector

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/gotest"
)

// Saved narrows jobs to the packages that saved files can affect, given as absolute paths.
// Elsewhere what failed last time stays in, so that no run looks green while it still fails.
func Saved(jobs []gotest.Job, saved []string, memory *Memory) []gotest.Job {
	packages := map[string]bool{}
	for _, job := range jobs {
		for _, dep := range job.Package.TestDeps() {
			packages[dep.Dir] = true
		}
	}
	tests, sources := map[string]bool{}, map[string]bool{}
	for _, path := range saved {
		switch dir := filepath.Dir(path); {
		case !strings.HasSuffix(path, ".go") || !packages[dir]: // any test may read it
			return jobs
		case strings.HasSuffix(path, "_test.go"):
			tests[dir] = true
		default:
			sources[dir] = true
		}
	}
	var kept, rest []gotest.Job
	for _, job := range jobs {
		affected := tests[job.Package.Dir]
		for _, dep := range job.Package.TestDeps() {
			affected = affected || sources[dep.Dir]
		}
		if affected {
			kept = append(kept, job)
		} else {
			rest = append(rest, job)
		}
	}
	return slices.Concat(kept, Failed(rest, memory))
}
