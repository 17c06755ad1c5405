package guard

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/shell"
)

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func personOnly(command string) *contract.Refusal {
	return refuse("approval", "end your turn, and ask the person to run it in a terminal of their own", "only a person runs `pawl %s`", command)
}

// call judges one program that a command starts.
func (p *Plan) call(ctx context.Context, c shell.Call) *contract.Refusal {
	if c.Reads() {
		return nil
	}
	if c.Name == "git" {
		return p.git(ctx, c, c.Git())
	}
	a := shell.Split(c.Args, "C dir config format out")
	words := append(slices.Clone(a.Operands), "", "")
	verb, object := words[0], words[1]
	if c.Name != "pawl" {
		p.Repairs = false
		// A copy of pawl under another name, or a program that starts it.
		if verb == "approve" && oneOf(object, "spec red done design edit escalation") || !shell.Known(c.Name) && oneOf(verb, "approve reopen") || startsApproval(c) {
			return personOnly("approve")
		}
		return nil
	}
	p.Recasts = p.Recasts || oneOf(verb, "new archive generate")
	p.Repairs = p.Repairs && (oneOf(verb, "escalate status doctor") || verb == "hook")
	switch help := a.Values("h", "help"); {
	case len(help) > 0 && strings.Join(help, "") == "":
	case !shell.Known(verb):
		return refuse("approval", "write the command's name out", "pawl cannot tell which of its commands this runs")
	case oneOf(verb, "approve reopen init"), verb == "hook" && object != "restore":
		return personOnly(verb)
	}
	return nil
}

// startsApproval looks in the code given to an interpreter, which pawl cannot parse, for a
// process being started beside the words of an approval.
func startsApproval(c shell.Call) bool {
	if !strings.HasPrefix(c.Name, "python") && !oneOf(c.Name, "node bun deno perl ruby php expect") {
		return false
	}
	code := strings.Join(c.Args, " ") + "\n" + c.Stdin
	return strings.Contains(code, "pawl") && regexp.MustCompile(`(?i)(system|spawn|exec|popen|subprocess)[^\n]*pawl\W+(approve|reopen)\b`).MatchString(code)
}
