package selector

import (
	"slices"

	"github.com/pawlspec/pawl/internal/affect"
	"github.com/pawlspec/pawl/internal/gotest"
)

// noTest is a name that selects nothing, for a package that only has to compile.
const noTest = "-"

// Affected narrows jobs to what a change can affect. What failed last time stays in,
// so that no run looks green while it still fails.
func Affected(jobs []gotest.Job, chosen map[*gotest.Package]affect.Choice, memory *Memory) []gotest.Job {
	failed := map[string][]string{}
	for _, f := range memory.Failed {
		failed[f.Dir] = append(failed[f.Dir], f.Test)
	}
	return narrow(jobs, func(job *gotest.Job) ([]string, bool) {
		c, ok := chosen[job.Package]
		names := slices.Concat(c.Tests, failed[job.Package.Rel])
		if ok && len(names) == 0 {
			names = []string{noTest}
		}
		return names, c.All || slices.Contains(names, "")
	})
}
