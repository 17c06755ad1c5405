package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/openspec"
)

// tolerate accepts switches of the openspec command that change nothing here, so that scripts carry over.
func tolerate(cmd *cobra.Command, switches ...string) {
	for _, name := range switches {
		cmd.Flags().Bool(name, false, "")
		_ = cmd.Flags().MarkHidden(name) // it has just been defined
	}
}

func optional(args []string) string { return append(args, "")[0] }

const typeUsage = "where both have the name, take the `KIND`: change or spec"

func (c *cli) validate() *cobra.Command {
	var o app.ValidateOptions
	cmd := &cobra.Command{
		Use:   "validate [NAME]",
		Short: "Check OpenSpec specs, and try changes against them",
		Example: `  pawl validate --all --strict
  pawl validate add-rate-limit`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.All, "all", false, "every spec and open change, as without a name")
	flags.BoolVar(&o.Changes, "changes", false, "every open change")
	flags.BoolVar(&o.Specs, "specs", false, "every main spec")
	flags.BoolVar(&o.Archived, "archived", false, "check that archived changes have every task ticked")
	flags.BoolVar(&o.Strict, "strict", false, "fail on warnings too")
	flags.StringVar(&o.Type, "type", "", typeUsage)
	flags.StringVar(&o.Report, "report", "full", "with --json, list `WHICH` items: full, or findings for those with issues")
	flags.Int("concurrency", 0, "")
	_ = flags.MarkHidden("concurrency") // as tolerate
	tolerate(cmd, "no-interactive")
	return answering(c, cmd, func(ctx context.Context, s *app.Session, args []string) (*openspec.Validation, error) {
		o.Name = optional(args)
		return app.Validate(ctx, s, o)
	})
}

func (c *cli) list() *cobra.Command {
	var o app.ListOptions
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List OpenSpec changes, or specs",
		Example: `  pawl list
  pawl list --specs`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().BoolVar(&o.Specs, "specs", false, "list the main specs")
	cmd.Flags().StringVar(&o.Sort, "sort", "recent", "put changes in `ORDER`: recent or name")
	tolerate(cmd, "changes")
	return answering(c, cmd, func(ctx context.Context, s *app.Session, _ []string) (*openspec.Listing, error) {
		return app.List(ctx, s, o)
	})
}

func (c *cli) show() *cobra.Command {
	var o app.ShowOptions
	cmd := &cobra.Command{
		Use:   "show NAME",
		Short: "Show an OpenSpec change or spec",
		Example: `  pawl show add-rate-limit --diff
  pawl show orders --json`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Type, "type", "", typeUsage)
	flags.BoolVar(&o.Show.Diff, "diff", false, "of a change, show how each modified requirement differs")
	flags.BoolVar(&o.Show.NoScenarios, "no-scenarios", false, "of a spec, leave the scenarios out of the JSON")
	flags.BoolVar(&o.Show.NoScenarios, "requirements", false, "the same as --no-scenarios")
	flags.IntVarP(&o.Show.Requirement, "requirement", "r", 0, "of a spec, show only requirement `N`, counting from 1")
	tolerate(cmd, "no-interactive", "deltas-only", "requirements-only")
	return answering(c, cmd, func(ctx context.Context, s *app.Session, args []string) (*openspec.Shown, error) {
		o.Name = optional(args)
		return app.Show(ctx, s, o)
	})
}

func (c *cli) instructions() *cobra.Command {
	var o app.ChangeOptions
	cmd := &cobra.Command{
		Use:   "instructions ARTIFACT|apply|archive",
		Short: "Say how to write a part of an OpenSpec change, or to apply it",
		Example: `  pawl instructions specs --change add-rate-limit
  pawl instructions apply --change add-rate-limit --json`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"proposal", "specs", "design", "tasks", "apply", "archive"},
	}
	cmd.Flags().StringVar(&o.Change, "change", "", "the change's `NAME`, unless only one is open")
	cmd.Flags().StringVar(&o.Schema, "schema", "", "follow the schema `NAME` instead of the change's own")
	return answering(c, cmd, func(ctx context.Context, s *app.Session, args []string) (*openspec.Instructions, error) {
		return app.Instructions(ctx, s, optional(args), o)
	})
}

func (c *cli) newChange() *cobra.Command {
	var o app.NewChangeOptions
	cmd := &cobra.Command{
		Use:     "change NAME",
		Short:   "Start an OpenSpec change",
		Example: `  pawl new change add-rate-limit`,
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&o.Description, "description", "", "put `TEXT` in the change's README.md")
	cmd.Flags().StringVar(&o.Goal, "goal", "", "keep `TEXT` as the change's goal")
	cmd.Flags().StringVar(&o.Schema, "schema", "", "follow the schema `NAME` instead of the project's")
	return answering(c, cmd, func(ctx context.Context, s *app.Session, args []string) (*openspec.Created, error) {
		return app.NewChange(ctx, s, args[0], o)
	})
}

func (c *cli) archive() *cobra.Command {
	var o app.ArchiveOptions
	cmd := &cobra.Command{
		Use:   "archive NAME",
		Short: "Merge a finished OpenSpec change into the specs",
		Long: `Merge a change's deltas into the main specs and move it to the archive, all or nothing.
Its tasks must be ticked and its scenarios proven. No flag lets a merge lose text.`,
		Example: `  pawl archive add-rate-limit
  pawl archive add-rate-limit --yes`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	flags.BoolVarP(&o.Yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&o.Waive.SkipSpecs, "skip-specs", false, "move the change, and merge nothing")
	flags.BoolVar(&o.Waive.NoValidate, "no-validate", false, "pass over faults that do not keep it from being merged")
	flags.BoolVar(&o.Waive.AllowUnticked, "allow-unticked", false, "go ahead though tasks are not ticked")
	flags.BoolVar(&o.AllowUnproven, "allow-unproven", false, "go ahead without running the examples")
	return answering(c, cmd, func(ctx context.Context, s *app.Session, args []string) (*app.Archived, error) {
		o.Name = optional(args)
		return app.Archive(ctx, s, o)
	})
}

func (c *cli) trace() *cobra.Command {
	var o app.TraceOptions
	cmd := &cobra.Command{
		Use:   "trace [CAPABILITY|CHANGE]",
		Short: "Show which examples prove each OpenSpec scenario",
		Long: `Run the examples, and show which of them prove each scenario. An example claims one by
having "[scenario: CAPABILITY/SCENARIO NAME]" in its name, and counts only if it passes.`,
		Example: `  pawl trace
  pawl trace add-rate-limit
  pawl trace --out html=trace.html`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&o.Type, "type", "", typeUsage)
	return answering(c, cmd, func(ctx context.Context, s *app.Session, args []string) (*app.Traced, error) {
		o.Name = optional(args)
		return app.Trace(ctx, s, o)
	})
}
