package cli

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/model/hosted"
	"github.com/pawlspec/pawl/internal/pair"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/report"
)

func (c *cli) pair() *cobra.Command {
	var o pair.Options
	var prompt string
	cmd := &cobra.Command{
		Use:   "pair",
		Short: "Work with a model, one verified step at a time",
		Example: `  pawl pair
  pawl pair --prompt "what should the next example be?"
  pawl pair --replay session.jsonl        play a recording, with no key`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = c.do(func(ctx context.Context, s *app.Session, _ []string) error {
		lines := c.pairing(s, &o)
		o.Asks = true // piped input answers too
		switch {
		case cmd.Flags().Changed("prompt") && strings.TrimSpace(prompt) == "":
			return event.Misusef("give it some words, or a command", "--prompt is empty")
		case prompt != "":
			return withPair(ctx, s, o, func(p *pair.Pair) error { return p.Prompt(ctx, prompt) })
		case !lines.Terminal:
			return withPair(ctx, s, o, func(p *pair.Pair) error { return p.Converse(ctx, false) })
		}
		return console.Run(ctx, c.stdin, c.stdout, lines.Color, func(ctx context.Context, screen *console.Screen) error {
			plain := o.Report
			o.Console, o.Emit, o.Report = screen, nil, func() report.Options {
				options := plain()
				options.Width = screen.Width()
				return options
			}
			return withPair(ctx, s, o, func(p *pair.Pair) error { return p.Converse(ctx, true) })
		})
	})
	cmd.Flags().StringVar(&prompt, "prompt", "", "take one turn with `TEXT`, and exit")
	return recordingFlags(cmd, &o)
}

func (c *cli) next() *cobra.Command {
	return c.modelCommand(&cobra.Command{
		Use:     "next",
		Short:   "Name the best next step, and the command that takes it",
		Example: "  pawl next",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, p *pair.Pair, _ []string) error { return p.Next(ctx) })
}

func (c *cli) generate() *cobra.Command {
	var kill string
	cmd := c.modelCommand(&cobra.Command{
		Use:   "generate INSTRUCTION",
		Short: "Make one feature, steps file, example or piece of code",
		Example: `  pawl generate "a feature for paying by card"
  pawl generate steps for features/pay.feature          needs no model
  pawl generate "an empty basket totals 0, in basket/basket_test.go"
  pawl generate --kill m_51d0c2aa                       an example that catches a mutant`,
	}, func(ctx context.Context, p *pair.Pair, args []string) error {
		if kill != "" {
			return p.Kill(ctx, kill, strings.Join(args, " "))
		}
		return p.Generate(ctx, strings.Join(args, " "))
	})
	cmd.Flags().StringVar(&kill, "kill", "", "write an example that passes on the code and fails on `MUTANT`")
	return cmd
}

func (c *cli) refactor() *cobra.Command {
	var noInteraction bool
	cmd := c.modelCommand(&cobra.Command{
		Use:   "refactor [type | method | file]",
		Short: "Improve a design in small steps that each leave the suite green",
		Example: `  pawl refactor                      the source that was changed last
  pawl refactor basket.Basket.Total
  pawl refactor basket/basket.go --no-interaction`,
		Args: cobra.MaximumNArgs(1),
	}, func(ctx context.Context, p *pair.Pair, args []string) error {
		// An agent gets an offer whatever it passes.
		return p.Refactor(ctx, strings.Join(args, ""), noInteraction && c.stdoutFormat() != "agent")
	})
	cmd.Flags().BoolVarP(&noInteraction, "no-interaction", "n", false, "make every step without asking")
	return cmd
}

func (c *cli) review() *cobra.Command {
	return c.modelCommand(&cobra.Command{
		Use:     "review PATH",
		Short:   "Have a model read a contract or design cold, and say what it had to guess",
		Example: "  pawl review features/pay.feature\n  pawl review specs/refunds",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, p *pair.Pair, args []string) error { return p.Review(ctx, args[0]) })
}

// modelCommand completes a command that may use a model.
func (c *cli) modelCommand(cmd *cobra.Command, run func(context.Context, *pair.Pair, []string) error) *cobra.Command {
	var o pair.Options
	cmd.RunE = c.do(func(ctx context.Context, s *app.Session, args []string) error {
		c.pairing(s, &o)
		return withPair(ctx, s, o, func(p *pair.Pair) error { return run(ctx, p, args) })
	})
	return recordingFlags(cmd, &o)
}

func recordingFlags(cmd *cobra.Command, o *pair.Options) *cobra.Command {
	cmd.Flags().StringVar(&o.Replay, "replay", "", "take the model's replies from the recording in `FILE`")
	cmd.Flags().StringVar(&o.Record, "record", "", "keep the recording in `FILE`, and not in the cache")
	return cmd
}

func withPair(ctx context.Context, s *app.Session, o pair.Options, work func(*pair.Pair) error) error {
	p, err := pair.Open(ctx, s, o)
	if err != nil {
		return err
	}
	defer p.Close()
	return work(p)
}

// pairing connects pair mode to this invocation's streams.
func (c *cli) pairing(s *app.Session, o *pair.Options) *console.Lines {
	lines := &console.Lines{In: c.stdin, Out: c.stdout}
	options := report.Options{Verbose: c.verbose}
	if c.stdoutFormat() != "pretty" {
		lines.Emit = func(text string) { s.Emit(event.Text{Text: text}) }
	} else if out := c.live(); out != nil {
		lines.Terminal, lines.Color = s.Ask != nil, os.Getenv("NO_COLOR") == ""
		options.Color = lines.Color
		options.Width, _, _ = term.GetSize(int(out.Fd()))
	}
	o.Console, o.Asks, o.Emit, o.Dial = lines, s.Ask != nil, s.Emit, hosted.New
	o.Report = func() report.Options { return options }
	o.Exec = func(ctx context.Context, args []string, sink event.Sink) (verbose bool, profile int) {
		var help strings.Builder
		inner := &cli{stdin: strings.NewReader(""), stdout: &help, stderr: io.Discard, instead: sinkReporter(sink)}
		inner.execute(ctx, append([]string{"--dir=" + c.dir, "--config=" + c.configFile}, args...))
		if help.Len() > 0 {
			sink(event.Text{Text: help.String()})
		}
		return inner.verbose, inner.slowest
	}
	return lines
}

// A sinkReporter hands on the events of a command that runs inside a session.
type sinkReporter event.Sink

func (r sinkReporter) Report(e event.Event) { r(e) }
func (sinkReporter) Close() error           { return nil }
