package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
)

func (c *cli) steps() *cobra.Command {
	var unused bool
	cmd := &cobra.Command{
		Use:   "steps FEATURE…",
		Short: "Write pending definitions for a feature's undefined steps",
		Example: `  pawl steps features/pay.feature    its steps, and the runner if there is none
  pawl steps pay                     the same, once the feature is approved
  pawl steps features                every feature in a folder
  pawl steps --unused                list the definitions that no step matches`,
		RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
			switch {
			case unused && len(args) > 0:
				return event.Misusef("leave out "+args[0], "--unused looks at every feature")
			case unused:
				return app.UnusedSteps(ctx, s)
			case len(args) == 0:
				return event.Misusef("as in: pawl steps features/pay.feature", "name a feature, or a folder of them")
			}
			return app.Steps(ctx, s, args)
		}),
	}
	cmd.Flags().BoolVar(&unused, "unused", false, "write nothing, and list the definitions that no step matches")
	return cmd
}
