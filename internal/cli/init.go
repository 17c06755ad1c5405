package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
)

func (c *cli) initialise() *cobra.Command {
	var o app.InitOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Turn the workflow on: write pawl.toml and the commit gate",
		Example: `  pawl init
  pawl init --ci`,
		Args: cobra.NoArgs,
		RunE: c.do(func(ctx context.Context, s *app.Session, _ []string) error { return app.Init(ctx, s, o) }),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.CI, "ci", false, "also write a GitHub Actions workflow that runs pawl check")
	flags.BoolVar(&o.OpenSpec, "openspec", false, "also start an openspec folder, with guidance for agents")
	flags.BoolVar(&o.Remove, "remove", false, "take out what init added, but for pawl.toml")
	return cmd
}
