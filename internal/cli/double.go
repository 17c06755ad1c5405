package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
)

func (c *cli) double() *cobra.Command {
	var o app.DoubleOptions
	cmd := &cobra.Command{
		Use:   "double PACKAGE.Interface",
		Short: "Write a typed double of an interface into a test file",
		Example: `  pawl double basket.Ledger                      beside the interface
  pawl double ledger.Ledger --in basket          for another package's tests
  pawl double net/http.RoundTripper --in client  any package that the module can import`,
		Args: cobra.ExactArgs(1),
		RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
			o.Target = args[0]
			return app.Double(ctx, s, o)
		}),
	}
	cmd.Flags().StringVar(&o.In, "in", "", "write it for the tests in `FOLDER` (default the interface's, or else the current one)")
	cmd.Flags().StringVar(&o.Name, "name", "", "call it `NAME` (default the interface's name, then Double)")
	return cmd
}
