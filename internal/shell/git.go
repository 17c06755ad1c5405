package shell

import (
	"os"
	"path/filepath"
	"strings"
)

// A Git is a call of git, taken apart.
type Git struct {
	Verb string
	Args []string
	Dir  string
	// Config holds the "key=value" of each -c and --config-env.
	Config []string
}

// Git takes a call of git apart.
func (c Call) Git() Git {
	a := SplitLeading(c.Args, "C c git-dir work-tree namespace config-env")
	g := Git{Dir: c.Dir, Config: a.Values("c", "config-env")}
	for _, dir := range a.Flags["C"] {
		g.Dir = enter(g.Dir, dir)
	}
	if len(a.Operands) > 0 {
		g.Verb, g.Args = a.Operands[0], a.Operands[1:]
	}
	return g
}

// git follows the verbs whose changes can be read from their arguments.
func (r *reader) git(s *scope, args []string, stdin string) string {
	g := Call{Args: args, Dir: s.dir}.Git()
	in, a := &scope{dir: g.Dir}, Split(g.Args, "")
	switch g.Verb {
	case "rev-parse":
		if a.Has("show-toplevel") {
			return top(g.Dir)
		}
	case "", "status", "diff", "log", "show", "blame", "grep", "ls-files", "ls-tree", "cat-file", "describe", "shortlog", "rev-list", "merge-base":
		r.Opaque = r.Opaque || a.Has("output") || len(g.Config) > 0
	case "rm":
		if r.Opaque = true; !a.Has("cached", "n", "dry-run") {
			r.writer(in, "rm", g.Args, stdin)
		}
	case "mv":
		r.writer(in, "mv", g.Args, stdin)
	case "apply":
		for _, file := range a.Operands {
			stdin = r.content(in, file)
		}
		if r.Opaque = true; !a.Has("check", "stat", "cached") {
			r.writer(in, "patch", nil, stdin)
		}
	default:
		r.Opaque = true
	}
	return Unknown
}

func top(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return Unknown
}

// Abbreviates reports whether one of the flags is the long flag, or a start of it that git would take.
func (a Args) Abbreviates(flag string, shortest int) bool {
	for name := range a.Flags {
		if len(name) >= shortest && strings.HasPrefix(flag, name) {
			return true
		}
	}
	return false
}
