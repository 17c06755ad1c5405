package cli

import (
	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
)

func (c *cli) accept() *cobra.Command {
	return &cobra.Command{
		Use:     "accept ID…",
		Short:   "Write offers that are waiting, all or none",
		Example: "  pawl accept o_51d0c2aa o_9e3b7f10",
		Args:    cobra.MinimumNArgs(1),
		RunE:    c.do(app.Accept),
	}
}
