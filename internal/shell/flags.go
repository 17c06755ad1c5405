package shell

import (
	"slices"
	"strings"
)

// Args are a program's arguments, split as getopt would.
type Args struct {
	// Flags holds the values given to each flag, by its name without dashes.
	Flags    map[string][]string
	Operands []string
}

// Has reports whether any of the flags was given.
func (a Args) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return a.Flags[name] != nil })
}

// Values returns the values of all the flags.
func (a Args) Values(names ...string) []string {
	var values []string
	for _, name := range names {
		values = append(values, a.Flags[name]...)
	}
	return values
}

// Split takes flags from anywhere before "--". valued lists, with spaces between, those
// that take a value; a letter followed by "?" takes one only if it is attached.
func Split(args []string, valued string) Args { return split(args, valued, false) }

// SplitLeading is Split for a program whose flags end at its first operand.
func SplitLeading(args []string, valued string) Args { return split(args, valued, true) }

func split(args []string, valued string, leading bool) Args {
	a, takes := Args{Flags: map[string][]string{}}, strings.Fields(valued)
	for i := 0; i < len(args); i++ {
		add := func(name, value string, attached bool) {
			if !attached && slices.Contains(takes, name) && i+1 < len(args) {
				i++
				value = args[i]
			}
			a.Flags[name] = append(a.Flags[name], value)
		}
		switch arg := args[i]; {
		case arg == "--":
			a.Operands = append(a.Operands, args[i+1:]...)
			return a
		case strings.HasPrefix(arg, "--"):
			add(strings.Cut(arg[2:], "="))
		case len(arg) > 1 && arg[0] == '-':
			for rest := arg[1:]; rest != ""; rest = rest[1:] {
				if slices.Contains(takes, rest[:1]) || slices.Contains(takes, rest[:1]+"?") {
					add(rest[:1], rest[1:], len(rest) > 1)
					break
				}
				add(rest[:1], "", true)
			}
		case leading:
			a.Operands = args[i:]
			return a
		default:
			a.Operands = append(a.Operands, arg)
		}
	}
	return a
}
