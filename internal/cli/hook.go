package cli

import (
	"context"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/hook"
	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/mcp"
)

func (c *cli) hook() *cobra.Command {
	o := hook.Options{Stdin: c.stdin, Stdout: c.stdout, Stderr: c.stderr}
	cmd := &cobra.Command{
		Use:   "hook HOST",
		Short: "Answer one event of a coding agent (pawl init installs it)",
		Long: "Answer one event of a coding agent, read as JSON from standard input. Exit code 2 refuses the move,\n" +
			"with the reason on standard error. The hosts: " + strings.Join(host.Names(), ", ") + ".",
		Example:   "  pawl init --host claude    installs the hooks that run this\n  pawl doctor                tries them",
		ValidArgs: host.Names(),
		Args:      cobra.ArbitraryArgs,
		Run: func(cmd *cobra.Command, args []string) {
			debug.SetGCPercent(400) // most hooks then end before the first collection
			o.Host, o.Dir = strings.Join(args, " "), c.dir
			c.code = hook.Main(cmd.Context(), o)
		},
	}
	cmd.Flags().DurationVar(&o.Deadline, "deadline", hook.Deadline, "refuse the move if there is no answer within `DURATION`")
	cmd.AddCommand(&cobra.Command{
		Use:   "restore SESSION",
		Short: "Put back the protected files that an agent's tool calls changed",
		Args:  cobra.ExactArgs(1),
		RunE:  c.do(func(ctx context.Context, s *app.Session, args []string) error { return hook.Restore(ctx, s, args[0]) }),
	})
	return cmd
}

func (c *cli) doctor() *cobra.Command {
	return &cobra.Command{
		Use:       "doctor [HOST…]",
		Short:     "Try each hook, and name what would stop it running",
		Example:   "  pawl doctor          every coding agent that has pawl's hooks here\n  pawl doctor codex",
		ValidArgs: host.Names(),
		RunE:      c.do(app.Doctor),
	}
}

func (c *cli) mcp() *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve pawl's commands to an MCP client, over standard input and output",
		Example: `  {"mcpServers": {"pawl": {"command": "pawl", "args": ["mcp"]}}}    in the client's settings`,
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			if err := mcp.Serve(cmd.Context(), app.Env{Dir: c.dir, ConfigFile: c.configFile}, c.stdin, c.stdout); err != nil {
				cmd.PrintErrln("pawl mcp:", err)
				c.code = app.ExitAct
			}
		},
	}
}
