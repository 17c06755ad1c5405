package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
)

func (c *cli) run() *cobra.Command {
	var o app.RunOptions
	cmd := &cobra.Command{
		Use:   "run [selector…] [-- go test flags]",
		Short: "Run examples and say what needs attention",
		Example: `  pawl run                             everything in the project
  pawl run basket                      a folder, or a package pattern
  pawl run basket/basket_test.go:14    the test, subtest or table row on that line
  pawl run features/pay.feature:9      the scenario or row on that line
  pawl run basket@3b1c09a7d2e4         one example, as a briefing names it
  pawl run --failed -- -tags=slow      what failed last time, with flags for go test`,
	}
	cmd.RunE = c.do(func(ctx context.Context, s *app.Session, args []string) error {
		if err := readRunArgs(cmd, args, &o); err != nil {
			return err
		}
		o.Messages = c.wantsMessages()
		return app.Run(ctx, s, o)
	})
	c.runFlags(cmd, &o)
	flags := cmd.Flags()
	flags.BoolVar(&o.List, "list", false, "name the examples without running them")
	flags.BoolVar(&o.DryRun, "dry-run", false, "check the features' syntax and list undefined steps, running none")
	flags.BoolVar(&o.Failed, "failed", false, "only the examples that failed last time")
	flags.BoolVar(&o.Changed, "changed", false, "only the examples that the change can affect")
	flags.StringVar(&o.Base, "base", "", "with --changed, measure the change from `REV`")
	flags.StringVar(&o.CoverageJSON, "coverage-json", "", "write which example reaches which line to `FILE`")
	flags.StringVar(&o.Shard, "shard", "", "run only part `I/N` of the packages")
	flags.BoolVar(&o.AcceptOffers, "accept-offers", false, "write everything that the run offers")
	flags.BoolVar(&o.Fake, "fake", false, "offer to fill empty functions with the values that examples expect")
	return cmd
}

// runFlags adds the flags that run and watch share.
func (c *cli) runFlags(cmd *cobra.Command, o *app.RunOptions) {
	flags := cmd.Flags()
	flags.StringVar(&o.Filter, "filter", "", "only examples whose full name matches `REGEXP`")
	flags.StringVar(&o.Tags, "tags", "", "only examples whose tags match `EXPR`, such as \"@fast and not @db\"")
	flags.BoolVar(&o.Story, "story", false, "only the scenarios of features")
	flags.BoolVar(&o.Spec, "spec", false, "only the examples that are not scenarios")
	flags.BoolVar(&o.FailFast, "fail-fast", false, "stop at the first failure")
	flags.BoolVar(&o.Race, "race", false, "use the race detector")
	flags.BoolVar(&o.NoCache, "no-cache", false, "run even what passed before on the same inputs")
	flags.DurationVar(&o.Timeout, "timeout", 0, "limit each package to `DURATION` (default go.timeout, 10m)")
	flags.Int64Var(&o.Seed, "seed", 0, "shuffle the tests with seed `N`")
	flags.IntVar(&o.Parallel, "parallel", 0, "run `N` packages at once (default one for each processor)")
	flags.IntVar(&c.slowest, "profile", 0, "show the slowest examples: 10, or with --profile=`N` that many")
	flags.Lookup("profile").NoOptDefVal = "10"
}

func readRunArgs(cmd *cobra.Command, args []string, o *app.RunOptions) error {
	o.Selectors = args
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		o.Selectors, o.GoFlags = args[:dash], args[dash:]
	}
	if o.Parallel < 0 || o.Timeout < 0 {
		return event.Misusef("give a positive value", "--parallel and --timeout cannot be negative")
	}
	return nil
}
