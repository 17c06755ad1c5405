package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
)

func (c *cli) version() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print pawl's version",
		Args:  cobra.NoArgs,
		RunE: c.do(func(_ context.Context, s *app.Session, _ []string) error {
			app.Version(s)
			return nil
		}),
	}
}
