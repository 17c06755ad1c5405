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

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/report"
)

// A group is commands that help lists together.
type group struct {
	title    string
	commands []*cobra.Command
}

const otherGroup = "Other:"

// commands is the table of commands, in the order that help gives them.
func (c *cli) commands() []group {
	return []group{
		{"In any project, with no set-up:", []*cobra.Command{c.run(), c.check(), c.watch(), c.mutate()}},
		{"The workflow, from draft to done:", []*cobra.Command{
			c.initialise(), c.newCommand(), c.status(), c.red(), c.approve(), c.reopen(), c.escalate(), c.gate(), c.log(),
		}},
		{"Writing examples:", []*cobra.Command{c.steps(), c.describe(), c.exemplify(), c.double(), c.accept(), c.lib(), c.api()}},
		{"OpenSpec:", []*cobra.Command{c.list(), c.show(), c.instructions(), c.validate(), c.trace(), c.archive()}},
		{"With a model:", []*cobra.Command{c.pair(), c.next(), c.generate(), c.refactor(), c.review()}},
		{"Inside a coding agent:", []*cobra.Command{c.doctor(), c.hook(), c.mcp()}},
		{otherGroup, []*cobra.Command{c.merge(), c.version()}},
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
  pawl check    is this change done?
  pawl init     adopt the workflow: a person approves, agents do the rest`,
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
	cobra.EnableCommandSorting = false
	for _, g := range c.commands() {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title})
		for _, cmd := range g.commands {
			cmd.GroupID = g.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommandGroupID(otherGroup)
	root.SetCompletionCommandGroupID(otherGroup)
	explainArgs(root)
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	return root
}

func (c *cli) execute(ctx context.Context, args []string) int {
	root := c.root()
	requireTopic(root)
	if slices.Equal(args, []string{"--version"}) {
		args = []string{"version"}
	}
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
