package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
)

func (c *cli) mutate() *cobra.Command {
	var o app.MutateOptions
	var least float64
	var about strings.Builder
	var names []string
	for _, kind := range app.MutantKinds() {
		names = append(names, kind.Name)
		fmt.Fprintf(&about, "\n  %-11s %s", kind.Name, kind.Doc)
	}
	cmd := &cobra.Command{
		Use:   "mutate [package…] [-- go test flags]",
		Short: "Find behaviour that no example pins down",
		Long:  "Make small changes to the code, one at a time, and show those that no example notices. The kinds:\n" + about.String(),
		Example: `  pawl mutate --changed                 the lines of this change
  pawl mutate limit                     a folder, a package pattern, a file or file:line
  pawl mutate --id m_51d0c2aa           one mutant, as a report names it
  pawl mutate --out html=mutants.html   the whole project, with survivors marked in the source`,
	}
	cmd.RunE = c.do(func(ctx context.Context, s *app.Session, args []string) error {
		o.Targets = args
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			o.Targets, o.GoFlags = args[:dash], args[dash:]
		}
		if cmd.Flags().Changed("min") {
			o.Min = &least
		}
		return app.Mutate(ctx, s, o)
	})
	flags := cmd.Flags()
	flags.BoolVar(&o.Changed, "changed", false, "only the lines that the change added or edited")
	flags.StringVar(&o.Base, "base", "", "measure the change from `REV`")
	flags.StringSliceVar(&o.IDs, "id", nil, "only the mutants `ID,…`")
	flags.StringSliceVar(&o.Kinds, "kinds", nil, "only mutants of the kinds `NAME,…`")
	flags.StringSliceVar(&o.Tests, "tests", nil, "let only the tests of `PACKAGE,…` catch mutants, to leave out a slow suite")
	flags.BoolVar(&o.Logging, "logging", false, "also mutate calls that only write to a log")
	flags.BoolVar(&o.List, "list", false, "name the mutants without judging them")
	flags.Float64Var(&least, "min", 0, "fail if under `PERCENT` are caught (default mutation.min, 80)")
	flags.BoolVar(&o.Naive, "naive", false, "compile each mutant alone and run every test; slow, for comparison")
	flags.BoolVar(&o.Race, "race", false, "use the race detector, which can catch a removed lock")
	flags.BoolVar(&o.NoCache, "no-cache", false, "judge even what was judged before on the same inputs")
	flags.IntVar(&o.Parallel, "parallel", 0, "judge `N` mutants at once (default one for each processor)")
	flags.StringVar(&o.Shard, "shard", "", "judge only part `I/N` of the mutants")
	_ = cmd.RegisterFlagCompletionFunc("kinds", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (c *cli) merge() *cobra.Command {
	return &cobra.Command{
		Use:   "merge FILE…",
		Short: "Join the shards of a run or of a mutation into one report",
		Example: `  pawl mutate --shard 1/2 --out shard=1.jsonl    on one machine
  pawl mutate --shard 2/2 --out shard=2.jsonl    on another
  pawl merge 1.jsonl 2.jsonl --out html=mutants.html`,
		RunE: c.do(app.Merge),
	}
}
