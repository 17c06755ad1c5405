package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
)

func (c *cli) check() *cobra.Command {
	var o app.CheckOptions
	var about strings.Builder
	var names []string
	for _, check := range app.Checks() {
		names = append(names, check.Name)
		fmt.Fprintf(&about, "\n  %-10s %s", check.Name, check.Doc)
	}
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Say whether this change is done",
		Long:  "Say whether this change, from its base to the working tree, is done. The checks:\n" + about.String(),
		Example: `  pawl check
  pawl check --only build,tests
  pawl check --base v1.4.0`,
		Args: cobra.NoArgs,
		RunE: c.do(func(ctx context.Context, s *app.Session, _ []string) error { return app.Check(ctx, s, o) }),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&o.Only, "only", nil, "run only the checks `NAME,…`")
	flags.StringSliceVar(&o.Skip, "skip", nil, "leave out the checks `NAME,…`")
	flags.StringVar(&o.Base, "base", "", "measure the change from `REV`")
	flags.Int64Var(&o.Seed, "seed", 0, "shuffle the tests with seed `N` (default a new one)")
	flags.BoolVar(&o.Refactor, "refactor", false, "let no existing test change, as on a refactor/* branch")
	flags.StringVar(&o.CoverProfile, "coverprofile", "", "write the whole project's coverage to `FILE`, in Go's format")
	for _, flag := range []string{"only", "skip"} {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
	}
	return cmd
}
