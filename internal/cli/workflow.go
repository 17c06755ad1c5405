package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
)

func (c *cli) newCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "new", Short: "Start a draft", Args: cobra.ArbitraryArgs}
	draft := func(kind, short string) *cobra.Command {
		return &cobra.Command{
			Use: kind + " NAME", Short: short, Example: "  pawl new " + kind + " rate-limit", Args: cobra.MinimumNArgs(1),
			RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
				return app.New(ctx, s, kind, strings.Join(args, " "))
			}),
		}
	}
	cmd.AddCommand(
		draft(contract.FeatureKind, "Start a feature: scenarios, and the decisions behind them"),
		draft(contract.SpecKind, "Start a prose spec: scope, numbered criteria and edge cases"),
		draft(contract.DesignKind, "Start a design: numbered decisions, each with what verifies it"),
		c.newChange(),
	)
	cmd.RunE = c.do(func(_ context.Context, _ *app.Session, args []string) error {
		return event.Misusef(near.Hint(optional(args), namesUnder(cmd)), "say what to start")
	})
	return cmd
}

func baseFlag(cmd *cobra.Command, base *string) {
	cmd.Flags().StringVar(base, "base", "", "measure the change from `REV`")
}

// redCommand is a command that judges a contract's red.
func (c *cli) redCommand(cmd *cobra.Command, o *app.RedOptions, run func(context.Context, *app.Session, app.RedOptions) error) *cobra.Command {
	cmd.RunE = c.do(func(ctx context.Context, s *app.Session, args []string) error {
		o.Contract, o.Scenarios = optional(args), append(o.Scenarios, args[min(1, len(args)):]...)
		return run(ctx, s, *o)
	})
	cmd.Flags().StringArrayVar(&o.Scenarios, "scenario", nil, "only the scenarios with this `TITLE`, tag or file:line; may be repeated")
	baseFlag(cmd, &o.Base)
	return cmd
}

func (c *cli) red() *cobra.Command {
	var o app.RedOptions
	cmd := c.redCommand(&cobra.Command{
		Use:   "red [CONTRACT] [SCENARIO…]",
		Short: "Say whether a contract's scenarios fail for the right reason",
		Example: `  pawl red rate-limit
  pawl red rate-limit --scenario "Request 101 is refused"`,
	}, &o, app.Red)
	cmd.Flags().BoolVar(&o.AcceptOffers, "accept-offers", false, "write the stubs and steps that pawl offers, without asking")
	return cmd
}

func (c *cli) approveRed() *cobra.Command {
	return c.redCommand(&cobra.Command{
		Use:     "red [CONTRACT] [SCENARIO…]",
		Short:   "Agree with a contract's red tests, and freeze them",
		Example: "  pawl approve red rate-limit",
	}, &app.RedOptions{}, app.ApproveRed)
}

// phaseCommand is a command by which a person moves one contract.
func (c *cli) phaseCommand(use, short string, run func(context.Context, *app.Session, app.PhaseOptions) error) *cobra.Command {
	var o app.PhaseOptions
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.MaximumNArgs(1),
		RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
			o.Contract = optional(args)
			return run(ctx, s, o)
		}),
	}
	baseFlag(cmd, &o.Base)
	return cmd
}

func (c *cli) approveSpec() *cobra.Command {
	return c.phaseCommand("spec [CONTRACT]", "Agree with a draft, and lock it", app.ApproveSpec)
}

func (c *cli) approveDone() *cobra.Command {
	return c.phaseCommand("done [CONTRACT]", "Accept a contract's green result, or say that a design is implemented", app.ApproveDone)
}

func (c *cli) approveDesign() *cobra.Command {
	return c.phaseCommand("design NAME", "Accept a design, and lock it", app.ApproveDesign)
}

func (c *cli) approveEscalation() *cobra.Command {
	return &cobra.Command{
		Use:     "escalation CONTRACT [ANSWER]",
		Short:   "Resolve a contract's escalations",
		Example: `  pawl approve escalation rate-limit "Round up, to whole seconds."`,
		Args:    cobra.MaximumNArgs(2),
		RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
			return app.ApproveEscalation(ctx, s, optional(args), optional(args[min(1, len(args)):]))
		}),
	}
}

func (c *cli) reopen() *cobra.Command {
	var tests bool
	cmd := c.phaseCommand("reopen CONTRACT", "Send a contract back to draft; only a person may", func(ctx context.Context, s *app.Session, o app.PhaseOptions) error {
		return app.Reopen(ctx, s, app.ReopenOptions{PhaseOptions: o, Tests: tests})
	})
	cmd.Example = "  pawl reopen rate-limit\n  pawl reopen rate-limit --tests"
	cmd.Flags().BoolVar(&tests, "tests", false, "only unfreeze its tests, and keep the contract locked")
	return cmd
}

func (c *cli) escalate() *cobra.Command {
	return &cobra.Command{
		Use:   `escalate [CONTRACT] "WHY"`,
		Short: "Stop, and put a question to a person",
		Example: `  pawl escalate rate-limit "The spec does not say whether Retry-After rounds up."
  pawl escalate "The linter crashes on generated code."`,
		Args: cobra.RangeArgs(1, 2),
		RunE: c.do(func(ctx context.Context, s *app.Session, args []string) error {
			return app.Escalate(ctx, s, optional(args[:len(args)-1:len(args)-1]), args[len(args)-1])
		}),
	}
}

func (c *cli) gate() *cobra.Command {
	var o app.GateOptions
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Run the checks that fit each contract's phase, as the commit hook does",
		Example: `  pawl gate           may this be committed?
  pawl gate --stop    has this phase reached its goal?`,
		Args: cobra.NoArgs,
		RunE: c.do(func(ctx context.Context, s *app.Session, _ []string) error { return app.Gate(ctx, s, o) }),
	}
	cmd.Flags().BoolVar(&o.Stop, "stop", false, "judge the end of an agent's turn, not a commit")
	baseFlag(cmd, &o.Base)
	return cmd
}
