package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
)

// misuse adds the fix to one of cobra's errors.
func misuse(cmd *cobra.Command, err error) error {
	if _, ok := errors.AsType[*event.Misuse](err); ok {
		return err
	}
	message, remedy := strings.Join(strings.Fields(err.Error()), " "), "see `"+cmd.CommandPath()+" --help`"
	if typed, ok := strings.CutPrefix(message, "unknown flag: "); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		if best := near.Names(typed, names, 1); len(best) > 0 {
			remedy = "did you mean " + best[0] + "?"
		}
	} else if what, _, ok := strings.Cut(message, " flag: strconv.Parse"); ok && !strings.Contains(message, "ParseBool") {
		message, remedy = what, "it takes a number"
	} else if rest, ok := strings.CutPrefix(message, `unknown command "`); ok {
		typed, _, _ := strings.Cut(rest, `"`)
		return unknownCommand(cmd, typed)
	}
	return &event.Misuse{Message: message, Remedy: remedy}
}

func unknownCommand(root *cobra.Command, typed string) error {
	remedy := "see `pawl help`"
	if best := near.Names(typed, namesUnder(root), 1); len(best) > 0 {
		remedy = "did you mean `pawl " + best[0] + "`?"
	}
	return event.Misusef(remedy, "unknown command %q", typed)
}

func namesUnder(parent *cobra.Command) (names []string) {
	for _, cmd := range parent.Commands() {
		names = append(names, cmd.Name())
	}
	return names
}

// explainArgs has every command under parent name a wrong argument and show its usage, where cobra would only count.
func explainArgs(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		explainArgs(cmd)
		valid := cmd.Args
		if valid == nil {
			continue
		}
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if valid(cmd, args) == nil {
				return nil
			}
			usage := "usage: " + strings.TrimSuffix(cmd.UseLine(), " [flags]")
			for n := len(args) - 1; n >= 0; n-- {
				if valid(cmd, args[:n]) == nil {
					return event.Misusef(usage, "unexpected argument %q", args[n])
				}
			}
			return event.Misusef(usage, "an argument is missing")
		}
	}
}

// requireTopic makes help about nothing a misuse, like any other mistyped command.
func requireTopic(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		if _, _, err := root.Find(args); err != nil {
			return unknownCommand(root, args[0])
		}
		return nil
	}
}
