package shell

import (
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// onlyReads reports whether a program changes no file, whatever its arguments.
func onlyReads(name string) bool {
	return slices.Contains(strings.Fields(`[ basename cmp column comm cut date df diff dirname du egrep exit false fgrep
		file fold grep head hexdump hostname id jq ls md5sum nl od paste printenv ps readlink realpath return rev rg seq
		sha1sum sha256sum shasum sleep stat strings tac tail test tr type umask uname wait wc whoami`), name)
}

// wrapper gives, for a program that runs the rest of its line, the flags that take a
// value and the number of operands that come before the command.
func wrapper(name string) (valued string, skip int, ok bool) {
	switch name {
	case "builtin", "busybox", "command", "nohup", "setsid", "unbuffer", "caffeinate", "noglob":
		return "", 0, true
	case "sudo", "doas":
		return "u g h p C D U user group", 0, true
	case "nice", "ionice", "exec", "time", "stdbuf":
		return "n c a o f i e adjustment", 0, true
	case "timeout", "gtimeout", "flock", "taskset":
		return "s k w signal kill-after", 1, true
	}
	return "", 0, false
}

// call follows one simple command.
func (r *reader) call(s *scope, words []string, stdin string) string {
	r.depth++
	defer func() { r.depth-- }()
	if len(words) == 0 || !r.spend(1) {
		return ""
	}
	if body := s.funcs[words[0]]; body != nil {
		outer := s.params
		s.params, s.funcs[words[0]] = words[1:], nil // recursion adds nothing new
		defer func() { s.params, s.funcs[words[0]] = outer, body }()
		return r.stmt(s, body, stdin)
	}
	// Some file systems ignore case.
	name, args := strings.TrimSuffix(strings.ToLower(filepath.Base(words[0])), ".exe"), words[1:]
	if name == "which" || name == "command" && SplitLeading(args, "").Has("v", "V") {
		program := first(SplitLeading(args, "").Operands, "")
		if found, err := exec.LookPath(program); err == nil {
			return found
		}
		return program
	}
	if valued, skip, ok := wrapper(name); ok {
		rest := SplitLeading(args, valued).Operands
		return r.call(s, rest[min(skip, len(rest)):], stdin)
	}
	if out, ok := r.builtin(s, name, args, stdin); ok {
		return out
	}
	if out, ok := r.runner(s, name, args, stdin); ok {
		return out
	}
	r.spend(len(s.vars) / 16)
	r.Calls = append(r.Calls, Call{Name: name, Args: args, Dir: s.dir, Vars: maps.Clone(s.vars), Stdin: stdin})
	switch {
	case name == "git":
		return r.git(s, args, stdin)
	case onlyReads(name):
	case name == "pawl" && slices.Contains([]string{"status", "doctor", "version", "help", "api", "log"}, first(args, "help")) && !Split(args, "").Has("out"):
	case r.writer(s, name, args, stdin):
	default:
		if r.Opaque = true; strings.Contains(words[0], "/") {
			if source := r.content(s, words[0]); isShellScript(source) {
				r.nested(s, source, args, stdin, false)
			}
		}
	}
	return Unknown
}

// builtin follows the commands that change the shell's state, or whose output is plain.
func (r *reader) builtin(s *scope, name string, args []string, stdin string) (string, bool) {
	switch name {
	case "cd", "pushd":
		to := first(Split(args, "").Operands, s.Get("HOME").Str)
		if to == "-" {
			to = s.oldDir
		}
		if name == "pushd" {
			s.pushed = append(s.pushed, s.dir)
		}
		// A cd to a folder that nothing can have made fails, and leaves the shell where it was.
		to = enter(s.dir, to)
		if _, err := os.Stat(to); err == nil || !Known(to) || r.madeFolder || !r.ReadOnly() {
			s.dir, s.oldDir = to, s.dir
		}
	case "popd":
		if n := len(s.pushed); n > 0 {
			s.dir, s.pushed = s.pushed[n-1], s.pushed[:n-1]
		}
	case "read", "unset", "mapfile", "readarray":
		for _, variable := range Split(args, "d n p t u").Operands {
			s.vars[variable] = Unknown
		}
	case "shift":
		s.params = s.params[min(1, len(s.params)):]
	case ":", "true", "set":
	case "pwd":
		return s.dir + "\n", true
	case "echo":
		switch {
		case len(args) > 0 && args[0] == "-n":
			return strings.Join(args[1:], " "), true
		case len(args) > 0 && args[0] == "-e":
			return printf([]string{"%b\n", strings.Join(args[1:], " ")}), true
		}
		return strings.Join(args, " ") + "\n", true
	case "printf":
		return printf(args), true
	case "cat":
		a := Split(args, "")
		var out strings.Builder
		for _, file := range a.Operands {
			out.WriteString(r.content(s, file))
		}
		if len(a.Flags) > 0 {
			return Unknown, true
		} else if len(a.Operands) == 0 {
			return stdin, true
		}
		return out.String(), true
	default:
		return "", false
	}
	return "", true
}

// enter is the folder after a cd, which reads ".." as text.
func enter(dir, to string) string {
	if strings.HasPrefix(to, Unknown) || !Known(Join(dir, to)) {
		return Unknown
	}
	return filepath.Clean(Join(dir, to))
}

func printf(args []string) string {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return Unknown
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; ; {
		text, used, err := expand.Format(nil, format, append([]string{}, rest...))
		if out.WriteString(text); err != nil || out.Len() > MaxSize {
			return Unknown
		}
		if rest = rest[used:]; used == 0 || len(rest) == 0 {
			return out.String()
		}
	}
}

// runner follows the programs that run a command given to them.
func (r *reader) runner(s *scope, name string, args []string, stdin string) (string, bool) {
	switch name {
	case "env":
		a, inner := SplitLeading(args, "u C S unset chdir split-string"), s.fork()
		for _, dir := range a.Values("C", "chdir") {
			inner.dir = enter(s.dir, dir)
		}
		rest := append(strings.Fields(strings.Join(a.Values("S", "split-string"), " ")), a.Operands...)
		for ; len(rest) > 0 && (rest[0] == "-" || strings.Contains(rest[0], "=")); rest = rest[1:] {
			variable, value, _ := strings.Cut(rest[0], "=")
			inner.vars[variable] = value
		}
		if len(rest) > 0 {
			return r.call(inner, rest, stdin), true
		}
	case "sh", "bash", "zsh", "dash", "ksh":
		switch a := SplitLeading(args, "o O rcfile"); {
		case a.Has("n", "version"):
		case len(a.Operands) == 0 || a.Has("s"):
			return r.nested(s, stdin, a.Operands, Unknown, false), true
		case a.Has("c"):
			return r.nested(s, a.Operands[0], a.Operands[min(2, len(a.Operands)):], stdin, Known(a.Operands[0])), true
		default:
			return r.nested(s, r.content(s, a.Operands[0]), a.Operands[1:], stdin, false), true
		}
	case "eval":
		source := strings.Join(args, " ")
		return r.script(s, source, stdin, Known(source)), true
	case "source", ".":
		return r.script(s, r.content(s, first(args, "")), stdin, false), true
	case "trap":
		r.nested(s, first(args, ""), nil, Unknown, false)
	case "watch":
		r.nested(s, strings.Join(SplitLeading(args, "n interval").Operands, " "), nil, Unknown, false)
	case "script", "su":
		a := Split(args, "c command")
		if r.Opaque = true; a.Has("c", "command") {
			r.nested(s, a.Values("c", "command")[0], nil, stdin, false)
		} else if rest := SplitLeading(args, "").Operands; len(rest) > 1 { // as BSD has it
			r.call(s.fork(), rest[1:], stdin)
		}
	case "tmux", "screen":
		r.Opaque = true
		for i, arg := range args {
			r.nested(s, arg, nil, Unknown, false)
			if arg == "pawl" {
				r.call(s.fork(), args[i:], Unknown)
			}
		}
	case "xargs":
		r.xargs(s, args, stdin)
	case "find":
		r.find(s, args)
	case "go":
		// go run ./cmd/pawl and go tool pawl are pawl.
		i := slices.IndexFunc(args, func(arg string) bool { return path.Base(strings.Split(arg, "@")[0]) == "pawl" })
		if i < 1 || !slices.Contains(args[:i], "run") && !slices.Contains(args[:i], "tool") {
			return "", false
		}
		return r.call(s, append([]string{"pawl"}, args[i+1:]...), stdin), true
	default:
		return "", false
	}
	return Unknown, true
}

func (r *reader) nested(s *scope, source string, params []string, stdin string, strict bool) string {
	inner := s.fork()
	inner.params = params
	return r.script(inner, source, stdin, strict)
}

func (r *reader) xargs(s *scope, args []string, stdin string) {
	a := SplitLeading(args, "I n P d a E L s")
	items := strings.FieldsFunc(stdin, func(c rune) bool { return strings.ContainsRune(" \t\n\x00", c) })
	if len(a.Operands) == 0 {
		return
	}
	if !a.Has("I") {
		r.call(s.fork(), slices.Concat(a.Operands, items), Unknown)
		return
	}
	for _, item := range items {
		r.call(s.fork(), substitute(a.Operands, a.Flags["I"][0], item), Unknown)
	}
}

func substitute(words []string, mark, with string) []string {
	words = slices.Clone(words)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], mark, with)
	}
	return words
}

// maxContent is the size in bytes past which a file's content is Unknown.
const maxContent = 1 << 20

// content is what a file will hold at this point of the command.
func (r *reader) content(s *scope, file string) string {
	file = filepath.Clean(Join(s.dir, file))
	r.spend(len(r.Changes) / 64)
	for _, c := range slices.Backward(r.Changes) {
		switch {
		case c.Op == Chmod || filepath.Clean(c.Path) != file:
		case c.Op == Replace:
			return c.Text
		default:
			return Unknown
		}
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxContent || r.steps > MaxSteps/2 {
		return Unknown
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return Unknown
	}
	r.spend(len(data) / 256)
	return string(data)
}

func isShellScript(source string) bool {
	line, _, _ := strings.Cut(source, "\n")
	return strings.HasPrefix(line, "#!") && slices.ContainsFunc(strings.Fields(line), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh"}, path.Base(word))
	})
}

func first(words []string, otherwise string) string {
	if len(words) == 0 {
		return otherwise
	}
	return words[0]
}
