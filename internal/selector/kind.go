package selector

import (
	"slices"

	"github.com/pawlspec/pawl/internal/gotest"
)

// Stories narrows jobs to scenarios. A dry run is of the story library's only, since no other can be kept from running.
func Stories(jobs []gotest.Job, dryRun bool) []gotest.Job {
	return narrow(jobs, func(job *gotest.Job) ([]string, bool) {
		job.Select.Kind, job.Select.Story.DryRun = gotest.Stories, dryRun
		hosts, uses := job.Package.ScenarioHosts(dryRun)
		return hosts, uses && len(hosts) == 0
	})
}

// Specs narrows jobs to all but scenarios.
func Specs(jobs []gotest.Job) []gotest.Job {
	return narrow(jobs, func(job *gotest.Job) ([]string, bool) {
		hosts, _ := job.Package.ScenarioHosts(false)
		job.Select.Kind, job.Select.Skip = gotest.Specs, slices.Concat(job.Select.Skip, hosts)
		return nil, true
	})
}
