package guard

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/store"
)

// Sealed reports whether an agent is given a path and nothing else.
func Sealed(agent string) bool { return agent == Tester || agent == Reviewer }

// RefuseMessage is the answer to a later message for a sealed agent.
func RefuseMessage(agent string) *contract.Refusal {
	return refuse("sealed", "if it needs more, that belongs in the contract: tell the person, and start a new one afterwards", "%s is given a path and nothing else, so it takes no messages", agent)
}

// Brief cuts a sealed agent's prompt down to the path of the first contract that it names.
// The reviewer may be given any other file instead.
func (g *Guard) Brief(agent, prompt, dir string) (string, *contract.Refusal) {
	candidates := append([]string{strings.TrimSpace(prompt)}, strings.FieldsFunc(prompt, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("`'\"()[]<>,;:*@", r)
	})...)
	var other, unapproved string
	for _, s := range g.Book.Standings {
		if strings.Contains(s.Path, " ") && strings.Contains(prompt, s.Path) {
			candidates = append(candidates, s.Path)
		}
	}
	for _, word := range candidates {
		for _, from := range []string{g.Project.Root, dir} {
			word = strings.TrimRight(word, ".!?")
			abs := typed(from, word)
			file, inside := store.Inside(g.Project.Root, abs)
			info, err := os.Stat(abs)
			if !inside || err != nil || file == "." {
				continue
			}
			_, owner := g.Book.Owner(file)
			paths := []string{file, owner, file + "/spec.md"}
			if i := slices.IndexFunc(paths, func(path string) bool { return g.Book.Standing(path).Phase.InFlight() }); i >= 0 {
				return paths[i], nil
			}
			if owner != "" && unapproved == "" {
				unapproved = owner
			} else if other == "" && (!info.IsDir() || strings.Contains(word, "/")) {
				other = file
			}
		}
	}
	switch {
	case agent == Reviewer && unapproved != "":
		return unapproved, nil
	case agent == Reviewer && other != "":
		return other, nil
	case unapproved != "":
		return "", refuse("sealed", "`pawl status` says whose turn it is", "%s works on a contract that a person has approved and that is not done, and %s is not one", agent, unapproved)
	}
	return "", refuse("sealed", "give it the contract's path, which `pawl status` shows, as its whole prompt", "%s is given a path and nothing else, and this prompt names none", agent)
}
