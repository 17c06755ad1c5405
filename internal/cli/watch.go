package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pawlspec/pawl/internal/app"
)

func (c *cli) watch() *cobra.Command {
	var o app.RunOptions
	cmd := &cobra.Command{
		Use:   "watch [selector…] [-- go test flags]",
		Short: "Run examples, and again what each saved file affects",
		Example: `  pawl watch           everything, then what each save affects
  pawl watch basket    the same, within one folder`,
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := readRunArgs(cmd, args, &o)
		if _, unfit := c.reporters(); err == nil {
			err = unfit
		}
		if err == nil {
			err = app.Watch(cmd.Context(), app.Env{Dir: c.dir, ConfigFile: c.configFile}, o, c.round)
		}
		if err != nil {
			c.session(cmd.Context(), "watch", func(context.Context, *app.Session) error { return err })
		}
		return nil
	}
	c.runFlags(cmd, &o)
	return cmd
}

// round is one run of a watch. On a terminal it has the screen to itself.
func (c *cli) round(ctx context.Context, command func(context.Context, *app.Session) error) {
	forPerson := c.live() != nil && (c.stdoutFormat() == "pretty" || c.stdoutFormat() == "dot")
	if forPerson {
		fmt.Fprint(c.stdout, "\x1b[H\x1b[2J")
	}
	if c.session(ctx, "watch", command); forPerson && ctx.Err() == nil {
		fmt.Fprintln(c.stdout, "\nWatching for saves. Ctrl-C stops.")
	}
}
