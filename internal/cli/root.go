// Package cli is the command line: it parses flags into options, calls app, and
// sends the events to the reports that were asked for. Each command has a file.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/report"
)

// commands is the table of commands, in the order that help gives them.
func (c *cli) commands() []*cobra.Command {
	return []*cobra.Command{
		c.run(),
		c.watch(),
		c.check(),
		c.mutate(),
		c.describe(),
		c.exemplify(),
		c.double(),
		c.accept(),
		c.steps(),
		c.lib(),
		c.api(),
		c.initialise(),
		c.status(),
		c.newCommand(),
		c.red(),
		c.approve(),
		c.reopen(),
		c.escalate(),
		c.gate(),
		c.log(),
		c.validate(),
		c.list(),
		c.show(),
		c.instructions(),
		c.trace(),
		c.archive(),
		c.pair(),
		c.next(),
		c.generate(),
		c.refactor(),
		c.review(),
		c.hook(),
		c.mcp(),
		c.doctor(),
		c.merge(),
		c.version(),
	}
}

// A cli is one invocation: its streams, the flags that every command takes, and its exit code.
type cli struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	dir, configFile string
	format          string
	outs            []string
	verbose         bool
	slowest         int
	// instead, if set, has stdout in place of the format's report.
	instead report.Reporter

	code int
}

// Main runs pawl as a process and returns its exit code.
func Main() int {
	app.Intercept()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends pawl at once
	c := &cli{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	return c.execute(ctx, os.Args[1:])
}

// Tree returns the commands, for the manual to describe.
func Tree() *cobra.Command { return new(cli).root() }

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "pawl",
		Short: "A behaviour-first harness for code that agents write",
		Example: `  pawl run      run the examples, and say what needs attention
  pawl check    is this change done?`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&c.dir, "dir", "C", "", "work as if started in `DIR`")
	flags.StringVar(&c.configFile, "config", "", "read `FILE` instead of pawl.toml")
	flags.StringVar(&c.format, "format", "", "report as `FORMAT`: "+strings.Join(report.Names(), ", "))
	flags.StringArrayVar(&c.outs, "out", nil, "also write a report, as `FORMAT=FILE`; may be repeated")
	flags.BoolVarP(&c.verbose, "verbose", "v", false, "also show what passed")
	_ = root.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Names(), cobra.ShellCompDirectiveNoFileComp))
	root.AddCommand(c.commands()...)
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	return root
}

func (c *cli) execute(ctx context.Context, args []string) int {
	root := c.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return c.code
	}
	// Parsing may have stopped before --format, and an agent still needs its stream.
	c.format, c.outs = formatIn(args), nil
	c.session(ctx, name(cmd), func(context.Context, *app.Session) error { return misuse(cmd, err) })
	return c.code
}

// do returns a command's RunE. It calls f inside a session, with the arguments.
func (c *cli) do(f func(ctx context.Context, s *app.Session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c.session(cmd.Context(), name(cmd), func(ctx context.Context, s *app.Session) error { return f(ctx, s, args) })
		return nil
	}
}

func name(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), "pawl ") }

func formatIn(args []string) string {
	for i, arg := range args {
		format, ok := strings.CutPrefix(arg, "--format=")
		if arg == "--format" && i+1 < len(args) {
			format, ok = args[i+1], true
		}
		if ok && slices.Contains(report.Names(), format) {
			return format
		}
	}
	return ""
}

// misuse adds the fix to one of cobra's errors.
func misuse(cmd *cobra.Command, err error) error {
	message, remedy := strings.Join(strings.Fields(err.Error()), " "), "see `"+cmd.CommandPath()+" --help`"
	if typed, ok := strings.CutPrefix(message, "unknown flag: "); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		if best := near.Names(typed, names, 1); len(best) > 0 {
			remedy = "did you mean " + best[0] + "?"
		}
	}
	return &event.Misuse{Message: message, Remedy: remedy}
}
