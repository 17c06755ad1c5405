package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
)

func (c *cli) describe() *cobra.Command {
	var o app.DescribeOptions
	cmd := &cobra.Command{
		Use:   "describe FOLDER.Type",
		Short: "Start the spec of a type, which need not exist yet",
		Example: `  pawl describe basket.Basket
  pawl describe internal/shop/basket.Basket -e Add -e Total --run
  pawl describe Basket                       in the current folder`,
		Args: cobra.ExactArgs(1),
		RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
			o.Target = args[0]
			return app.Describe(ctx, s, o)
		}),
	}
	cmd.Flags().StringSliceVarP(&o.Methods, "example", "e", nil, "add an example of `METHOD`; may be repeated")
	cmd.Flags().BoolVar(&o.Run, "run", false, "then run the spec")
	return cmd
}

func (c *cli) exemplify() *cobra.Command {
	var o app.DescribeOptions
	cmd := &cobra.Command{
		Use:     "exemplify FOLDER.Type Method…",
		Short:   "Add an example of a method to a type's spec",
		Example: "  pawl exemplify basket.Basket Total",
		Args:    cobra.MinimumNArgs(2),
		RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
			o.Target, o.Methods = args[0], args[1:]
			return app.Describe(ctx, s, o)
		}),
	}
	cmd.Flags().BoolVar(&o.Run, "run", false, "then run the spec")
	return cmd
}
