package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
)

func (c *cli) approve() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve",
		Short: "Record a person's approval; only on a terminal, and never under a coding agent",
		Args:  cobra.ArbitraryArgs,
	}
	cmd.AddCommand(
		c.approveSpec(),
		c.approveRed(),
		c.approveDone(),
		c.approveDesign(),
		c.approveEscalation(),
		c.approveEdit(),
	)
	cmd.RunE = c.do(func(_ context.Context, _ *app.Session, args []string) error {
		return event.Misusef(near.Hint(strings.Join(args, " "), namesUnder(cmd)), "say what to approve")
	})
	return cmd
}

func (c *cli) approveEdit() *cobra.Command {
	var o app.ApproveEditOptions
	cmd := &cobra.Command{
		Use:   "edit [PATH…]",
		Short: "Consent to the present content of the files behind kept, contracts and policy findings",
		Example: `  pawl approve edit
  pawl approve edit basket/basket_test.go`,
		RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
			o.Paths = args
			return app.ApproveEdit(ctx, s, o)
		}),
	}
	cmd.Flags().StringVar(&o.Base, "base", "", "measure the change from `REV`")
	cmd.Flags().BoolVar(&o.Refactor, "refactor", false, "take the findings of check --refactor too")
	return cmd
}

func (c *cli) log() *cobra.Command {
	return &cobra.Command{
		Use:   "log [CONTRACT|PATH]",
		Short: "Show who approved what, and when",
		Example: `  pawl log
  pawl log features/limit.feature`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
			return app.Log(ctx, s, strings.Join(args, ""))
		}),
	}
}
