package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
)

// maxRetried bounds the failures that are tried again. More than that are seldom a matter of order.
const maxRetried = 10

// retry runs the failed tests again without the others, and says so of each that then
// passes, since its own rerun would not show the failure. The failure stands.
func (s golang) retry(ctx context.Context, w *gotest.Workspace, suite *Suite, o gotest.RunOptions) error {
	var jobs []gotest.Job
	failed := map[string]event.Example{}
	for _, p := range w.Packages {
		job := gotest.Job{Package: p}
		for _, e := range suite.Examples[p.Rel] {
			broke := e.State == event.Failing || e.State == event.Error && e.Cause != event.Build && e.Cause != event.Timeout
			if broke && e.Test != "" && !slices.ContainsFunc(s.Trial, func(c *contract.Contract) bool { return c.Owns(e) }) {
				job.Select.Only, failed[e.ID] = append(job.Select.Only, e.Test), e
			}
		}
		if job.Select.Only != nil {
			jobs = append(jobs, job)
		}
	}
	if len(failed) == 0 || len(failed) > maxRetried {
		return nil
	}
	seed := o.Exec.Seed
	o.Exec.Seed = 0
	_, err := w.Run(ctx, jobs, o, func(e event.Event) {
		now, _ := e.(event.Example)
		was, ok := failed[now.ID]
		if !ok || now.State != event.Passing {
			return
		}
		again := "pawl run " + event.Quote(was.Dir) + " --no-cache"
		if seed != 0 {
			again = fmt.Sprintf("pawl run %s --seed=%d", event.Quote(was.Dir), seed)
		}
		if o.Build.Race {
			again += " --race"
		}
		suite.Notes = append(suite.Notes, event.Note{At: was.Declared, Message: was.Test + " passes alone, so it depends on the order of the tests, or is flaky; repeat this order with: " + again})
	})
	if suite.Notes != nil && seed != 0 {
		suite.Notes = append(suite.Notes, event.Note{Message: "until the tests are mended, a person can turn the shuffle off: set go.shuffle = false in " +
			config.File + ", then run: pawl approve edit " + config.File})
	}
	return err
}
