package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// writer follows the programs whose changes can be read from their arguments, and
// reports whether the named one is among them.
func (r *reader) writer(s *scope, name string, args []string, stdin string) bool {
	each := func(op Op, text string, files []string) {
		for _, file := range files {
			r.change(s, Change{Op: op, Path: file, Text: text})
		}
	}
	switch name {
	case "mkdir", "rmdir":
		r.madeFolder = true
	case "rm", "unlink", "shred", "trash":
		each(Remove, "", Split(args, "").Operands)
	case "touch":
		each(Touch, "", Split(args, "d r t date reference").Operands)
	case "chmod":
		each(Chmod, "", Split(args, "").Operands) // the mode is taken for a file, which does no harm
	case "truncate":
		each(Edit, "", Split(args, "s r size reference").Operands)
	case "tee", "sponge":
		a, op := Split(args, ""), Replace
		if a.Has("a", "append") {
			op = Append
		}
		each(op, stdin, a.Operands)
	case "cp", "mv", "ln", "install", "rsync":
		r.transfer(s, name, args)
	case "dd":
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg, "of="); ok {
				each(Edit, "", []string{file})
			}
		}
	case "sort":
		each(Edit, "", Split(args, "o k t S T output").Values("o", "output"))
	case "uniq":
		files := Split(args, "f s w").Operands
		each(Edit, "", files[min(1, len(files)):])
	case "sed", "gsed":
		a := Split(args, "e f i? l expression file")
		script, files := program(a, "e", "f", "expression", "file")
		if a.Has("i", "in-place") {
			each(Edit, script, files)
		}
		r.Opaque = r.Opaque || a.Has("f", "file") || strings.ContainsAny(script, "wWe") // commands that write or run
	case "perl", "ruby":
		if a := SplitLeading(args, "e E i? I M?"); a.Has("i") {
			script, files := program(a, "e", "E")
			each(Edit, script, files)
		}
		return false
	case "awk", "gawk":
		if a := Split(args, "f v F i"); slices.Contains(a.Flags["i"], "inplace") {
			script, files := program(a, "f")
			each(Edit, script, files)
		}
		return false
	case "ed", "ex", "vi", "vim", "nvim", "nano":
		each(Edit, stdin, slices.DeleteFunc(Split(args, "c p u").Operands, func(file string) bool { return strings.HasPrefix(file, "+") }))
		return false
	case "gofmt":
		// Formatting changes nothing that is frozen, but a rewrite rule may.
		if a := Split(args, "r"); a.Has("w") && a.Has("r") {
			each(Edit, a.Flags["r"][0], a.Operands)
		}
		return false
	case "curl", "wget":
		each(Edit, "", Split(args, "o O? output").Values("o", "output"))
		return false
	case "apply_patch", "applypatch":
		each(Patch, first(args, stdin), []string{"."})
	case "patch":
		a := Split(args, "p i d o input directory")
		for _, file := range a.Values("i", "input") {
			stdin = r.content(s, file)
		}
		if files := a.Operands; len(files) > 0 && !a.Has("dry-run") {
			each(Edit, stdin, files[:1])
		} else if !a.Has("dry-run") {
			each(Edit, stdin, patched(stdin))
		}
		return false
	default:
		return false
	}
	return true
}

// program separates an editor's script from its files.
func program(a Args, flags ...string) (script string, files []string) {
	files = slices.DeleteFunc(a.Operands, func(arg string) bool { return arg == "" }) // BSD's sed -i ''
	if a.Has(flags...) || len(files) == 0 {
		return strings.Join(a.Values(flags...), "\n"), files
	}
	return files[0], files[1:]
}

// patched lists the files that a unified diff changes.
func patched(diff string) []string {
	var files []string
	previous := ""
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ") {
			for _, header := range []string{previous, line} {
				file, _, _ := strings.Cut(strings.TrimSpace(header[4:]), "\t")
				files = append(files, strings.TrimPrefix(strings.TrimPrefix(file, "a/"), "b/"))
			}
		}
		previous = line
	}
	return slices.Compact(files)
}

// transfer follows the programs that take sources and a destination.
func (r *reader) transfer(s *scope, name string, args []string) {
	valued := "t S target-directory suffix"
	switch name {
	case "install":
		valued += " m o g mode owner group"
	case "rsync":
		valued, r.Opaque = "e exclude include filter", true
	}
	a := Split(args, valued)
	sources, into := a.Operands, a.Values("target-directory")
	if name != "rsync" {
		into = append(into, a.Flags["t"]...)
	}
	intoFolder := len(into) > 0
	if !intoFolder {
		if len(sources) < 2 {
			r.Opaque = true
			return
		}
		sources, into = sources[:len(sources)-1], sources[len(sources)-1:]
		info, err := os.Stat(Join(s.dir, into[0]))
		intoFolder = (err == nil && info.IsDir() || len(sources) > 1 || strings.HasSuffix(into[0], "/")) && !a.Has("T", "no-target-directory")
	}
	for _, source := range sources {
		c := Change{Op: Copy, Path: into[0], From: source}
		if intoFolder && (name != "rsync" || !strings.HasSuffix(source, "/")) {
			c.Path = Join(into[0], filepath.Base(source))
		}
		if name == "ln" {
			c.Op, r.Opaque = Edit, true // later writes may go through the link
		}
		if r.change(s, c); name == "mv" {
			r.change(s, Change{Op: Remove, Path: source})
		}
	}
}

// find follows -delete and -exec over the files that -name, -path and -type select.
// Under any other test, the files are Unknown.
func (r *reader) find(s *scope, args []string) {
	start := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "!" || arg == "(" })
	if start < 0 {
		return
	}
	var tests [][2]string
	var commands [][]string
	plain := true
	for i := start; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-delete":
			commands = append(commands, []string{"rm", "{}"})
		case arg == "-exec" || arg == "-execdir" || arg == "-ok":
			end := i + 1
			for end < len(args) && args[end] != ";" && args[end] != "+" {
				end++
			}
			commands, i = append(commands, args[i+1:end]), end
		case (arg == "-name" || arg == "-path" || arg == "-type") && i+1 < len(args):
			tests, i = append(tests, [2]string{arg, args[i+1]}), i+1
		default:
			plain = false
			r.Opaque = r.Opaque || strings.HasPrefix(arg, "-fprint") || arg == "-fls"
		}
	}
	for _, command := range commands {
		files := []string{Unknown}
		if plain && len(command) > 0 && !onlyReads(command[0]) && command[0] != "cat" {
			files = found(s.dir, args[:start], tests)
		}
		for _, file := range files {
			r.call(s.fork(), substitute(command, "{}", file), Unknown)
		}
	}
}

func found(dir string, roots []string, tests [][2]string) []string {
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var files []string
	seen := 0
	for _, root := range roots {
		top := filepath.Clean(Join(dir, root))
		_ = filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
			if seen++; seen > MaxSteps/2 || len(files) >= maxTurns {
				files = append(files, Unknown)
				return filepath.SkipAll
			}
			typed := strings.TrimSuffix(root, "/") + strings.TrimPrefix(path, top)
			if err == nil && !slices.ContainsFunc(tests, func(test [2]string) bool { return !passes(test[0], test[1], typed, d) }) {
				files = append(files, typed)
			}
			return nil
		})
	}
	return files
}

func passes(test, value, path string, d fs.DirEntry) bool {
	switch test {
	case "-type":
		return value == "d" && d.IsDir() || value == "f" && d.Type().IsRegular()
	case "-name":
		path = d.Name()
	}
	// In find's patterns, a star matches slashes too.
	ok, _ := filepath.Match(strings.ReplaceAll(value, "/", "\x00"), strings.ReplaceAll(path, "/", "\x00"))
	return ok
}
