package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/openspec"
)

func (c *cli) status() *cobra.Command {
	var o app.ChangeOptions
	cmd := &cobra.Command{
		Use:   "status [CONTRACT]",
		Short: "Show each contract's phase, what blocks it, and whose turn it is",
		Example: `  pawl status
  pawl status --change add-rate-limit    the artifacts of an OpenSpec change`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&o.Change, "change", "", "show which artifacts of the OpenSpec change `NAME` are written")
	cmd.Flags().StringVar(&o.Schema, "schema", "", "with --change, follow the schema `NAME` instead of the change's own")
	answering(c, cmd, func(ctx context.Context, s *app.Session, args []string) (*openspec.Status, error) {
		if cmd.Flags().Changed("change") || cmd.Flags().Changed("json") {
			return app.ChangeStatus(ctx, s, o)
		}
		return nil, app.Status(ctx, s, optional(args))
	})
	cmd.Flags().Lookup("json").Usage = "print an OpenSpec change's artifacts as one JSON document; for contracts, use --format=agent"
	return cmd
}
