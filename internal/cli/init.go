package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/host"
)

func (c *cli) initialise() *cobra.Command {
	var o app.InitOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Turn the workflow on: write pawl.toml, the commit gate and a coding agent's hooks",
		Example: `  pawl init
  pawl init --ci
  pawl init --host claude
  pawl init --host claude --remove`,
		Args: cobra.NoArgs,
		RunE: c.do(func(ctx context.Context, s *app.Session, _ []string) error { return app.Init(ctx, s, o) }),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.CI, "ci", false, "also write a GitHub Actions workflow that runs pawl check")
	flags.BoolVar(&o.OpenSpec, "openspec", false, "also start an openspec folder, with guidance for agents")
	flags.BoolVar(&o.Remove, "remove", false, "take out what init added, but for pawl.toml")
	flags.StringSliceVar(&o.Hosts, "host", nil, "the coding agents `NAME,…` to give hooks, lanes and commands: "+strings.Join(host.Names(), ", ")+", or none (default those that the project shows signs of)")
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.FixedCompletions(host.Names(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
