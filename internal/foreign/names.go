package foreign

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/outline"
	"github.com/pawlspec/pawl/internal/foreign/result"
	"github.com/pawlspec/pawl/internal/store"
)

// An identity is where a case lives, and what it is called.
type identity struct {
	// file is from the project's root, or "" if it is unknown.
	file string
	// titles name it within the file, outermost first. With none, it stands for the file.
	titles []string
	// rooted is set when the first title, a class or a crate, names it with no help from the file.
	rooted bool
	// written are the titles as the source spells them, if that differs.
	written []string
}

func (r *Runner) nameByClass(c result.Case) identity {
	id := identity{file: r.place(c.File), rooted: true, titles: []string{cmp.Or(c.Class, strings.Join(c.Suites, " "), "tests"), c.Name}}
	if c.Unloaded && id.file != "" {
		return identity{file: id.file}
	}
	return id
}

func (r *Runner) nameInScript(c result.Case) identity {
	if file := r.place(c.Class); file != "" { // Vitest
		if c.Name == c.Class {
			return identity{file: file}
		}
		return identity{file: file, titles: strings.Split(c.Name, event.Separator)}
	}
	id := identity{file: r.place(c.File), titles: append(slices.Clone(c.Suites), c.Name)}
	switch {
	case c.Unloaded || c.Class == "Test suite failed to run" || c.Class == "test" && c.Status == result.Failed && r.place(c.Name) != "":
		if id.file = cmp.Or(id.file, r.place(c.Name)); id.file != "" {
			return identity{file: id.file}
		}
	case c.Class == c.Name: // jest-junit, whose names hold their groups
		id.titles = []string{strings.TrimSpace(c.Name)}
		for rest, more := id.titles[0], true; more && id.written == nil; _, rest, more = strings.Cut(rest, " ") {
			if file := cmp.Or(id.file, r.declaring([]string{rest})); file != "" && r.Outline(file).Find([]string{rest}, 0) > 0 {
				id.file, id.written = file, []string{strings.TrimSpace(strings.TrimSuffix(c.Name, rest)), rest}
			}
		}
	case c.Class != "" && c.Class != "test":
		return r.nameByClass(c)
	case id.file == "": // Node's report names no file
		id.file = r.declaring(id.titles)
	}
	return id
}

// declaring returns the one file of tests that declares a test with these titles, or "".
func (r *Runner) declaring(titles []string) string {
	if r.byTitle == nil {
		r.byTitle = map[string][]string{}
		for _, file := range walk(r.project.Tree) {
			if r.IsTest(file) && slices.Contains(r.kin, path.Ext(file)) {
				for title := range r.Outline(file).Titles() {
					r.byTitle[title] = append(r.byTitle[title], file)
				}
			}
		}
	}
	var files []string
	for _, title := range titles {
		if declare := r.byTitle[title]; files == nil {
			files = slices.Clone(declare)
		} else if declare != nil {
			files = slices.DeleteFunc(files, func(file string) bool { return !slices.Contains(declare, file) })
		}
	}
	if len(files) != 1 {
		return ""
	}
	return files[0]
}

func (r *Runner) nameInPython(c result.Case) identity {
	dotted := strings.Split(cmp.Or(c.Class, c.Name), ".")
	for n := len(dotted); n > 0; n-- {
		file := r.place(strings.Join(dotted[:n], "/") + ".py")
		if file != "" && c.Class == "" {
			return identity{file: file}
		} else if file != "" {
			return identity{file: file, titles: append(slices.Clone(dotted[n:]), c.Name), written: append(dotted[n:], bareName(c.Name))}
		}
	}
	return r.nameByClass(c)
}

// bareName drops the parameters from the name of a test function.
func bareName(name string) string {
	if i := strings.IndexAny(name, "([{"); i >= 0 {
		return strings.TrimSpace(name[:i])
	}
	return name
}

func (r *Runner) nameInJVM(c result.Case) identity {
	id := r.nameByClass(c)
	outer, inner, _ := strings.Cut(c.Class, "$")
	for _, ext := range []string{".java", ".kt", ".scala", ".groovy"} {
		if id.file == "" && outer != "" {
			id.file = r.place(strings.ReplaceAll(outer, ".", "/") + ext)
		}
	}
	id.written = append(strings.Split(inner, "$"), bareName(c.Name))
	return id
}

func (r *Runner) nameInRust(c result.Case) identity {
	if file, item, isDoc := strings.Cut(c.Name, ".rs - "); isDoc {
		item, _, _ = strings.Cut(item, "(line ") // which moves
		return identity{file: r.place(file + ".rs"), rooted: true, titles: []string{c.Class, strings.TrimSpace("doc of " + item)}}
	}
	modules := strings.Split(c.Name, "::")
	id := identity{rooted: true, titles: append([]string{c.Class}, modules...), written: modules}
	roots := []string{c.File}
	if _, binary, ok := strings.Cut(c.Class, "::"); ok { // nextest
		roots = []string{"tests/" + binary + ".rs", "tests/" + binary + "/main.rs", "src/" + binary + ".rs", "src/main.rs"}
	} else if c.File == "" {
		roots = []string{"src/lib.rs"}
	}
	var guesses []string
	for n := len(modules) - 1; n > 0; n-- {
		for _, root := range roots {
			module := path.Join(path.Dir(root), path.Join(modules[:n]...))
			guesses = append(guesses, module+".rs", module+"/mod.rs")
		}
	}
	crate, _, _ := strings.Cut(strings.ReplaceAll(c.Class, "-", "_"), "::")
	for _, guess := range append(guesses, roots...) {
		for _, file := range r.ending(guess) { // in a workspace, each crate may have one
			if r.Outline(file).Find(modules, 0) > 0 && (id.file == "" || strings.Contains(strings.ReplaceAll("/"+file, "-", "_"), "/"+crate+"/")) {
				id.file = file
			}
		}
		if id.file != "" {
			break
		}
	}
	return id
}

func (r *Runner) nameInElixir(c result.Case) identity {
	c.Class = strings.TrimPrefix(c.Class, "Elixir.")
	c.File, _, _ = event.SplitAt(c.File)
	id := r.nameByClass(c)
	var snake strings.Builder
	for i, letter := range c.Class {
		if 'A' <= letter && letter <= 'Z' && i > 0 && c.Class[i-1] >= 'a' {
			snake.WriteByte('_')
		}
		snake.WriteRune(letter)
	}
	file := strings.ToLower(strings.ReplaceAll(snake.String(), ".", "/")) + ".exs"
	id.file = cmp.Or(id.file, r.place(file), r.place(path.Base(file)))
	// The name is "test", the title of its describe if it has one, and its own.
	for rest, more := c.Name, id.file != ""; more && id.written == nil; {
		if _, rest, more = strings.Cut(rest, " "); r.Outline(id.file).Find([]string{rest}, 0) > 0 {
			id.written = []string{strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(c.Name, "test "), rest)), rest}
		}
	}
	return id
}

// testName joins titles as the rest of pawl expects, with slashes only between them. The
// nth test of one name, counted from 0, is marked.
func testName(titles []string, nth int) string {
	escaped := make([]string, len(titles))
	for i, title := range titles {
		escaped[i] = strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(title, "%", "%25"), "/", "%2F"), "#", "%23")
	}
	return strings.Join(escaped, "/") + when(nth > 0, "#"+strconv.Itoa(nth+1))
}

// titlesOf undoes testName.
func titlesOf(test string) []string {
	if test == "" {
		return nil
	}
	test, _, _ = strings.Cut(test, "#")
	titles := strings.Split(test, "/")
	for i, title := range titles {
		titles[i], _ = url.PathUnescape(title) // testName wrote it
	}
	return titles
}

// installed reports whether a folder of this name holds what a package manager or a tool put there.
func installed(name string) bool {
	return slices.Contains([]string{"node_modules", "site-packages", "venv", "__pycache__"}, name) || len(name) > 1 && name[0] == '.' && name != ".config"
}

// walk lists the project's own files, short of what was installed or built.
func walk(tree store.Tree) (files []string) {
	_ = fs.WalkDir(os.DirFS(tree.Root), ".", func(file string, d fs.DirEntry, _ error) error {
		switch {
		case d == nil:
		case !d.IsDir():
			files = append(files, file)
		case installed(d.Name()), slices.Contains([]string{"target", "build", "_build", "deps", "dist"}, d.Name()) &&
			!slices.ContainsFunc([]string{"src/", "test", "features/", "specs/"}, func(part string) bool { return strings.Contains(file, part) }):
			return fs.SkipDir
		}
		return nil
	})
	return files
}

// ending returns the project's files whose paths end in this one.
func (r *Runner) ending(tail string) (files []string) {
	if r.byName == nil {
		r.byName = map[string][]string{}
		for _, file := range walk(r.project.Tree) {
			r.byName[path.Base(file)] = append(r.byName[path.Base(file)], file)
		}
	}
	for _, file := range r.byName[path.Base(tail)] {
		if strings.HasSuffix("/"+file, "/"+tail) {
			files = append(files, file)
		}
	}
	return files
}

// maxRemembered bounds what a runner keeps of paths, however many a report names.
const maxRemembered = 50_000

// place returns the project's own file that a report names, or "". A relative path may be
// from a folder that the report does not tell.
func (r *Runner) place(spelled string) string {
	file, known := r.placed[spelled]
	if known || path.Ext(spelled) == "" {
		return file
	}
	file = strings.ReplaceAll(spelled, `\`, "/")
	if u, err := url.Parse(file); err == nil && (u.Scheme == "file" || u.Scheme == "classpath") {
		file = cmp.Or(u.Path, u.Opaque)
	}
	file, inside := store.Inside(r.project.Root, r.project.Abs(filepath.FromSlash(file)))
	if info, err := os.Stat(r.project.Abs(file)); !inside || strings.Contains("/"+file, "/node_modules/") || strings.Contains(file, "/site-packages/") {
		file = ""
	} else if err != nil || info.IsDir() {
		found := r.ending(file)
		if file = ""; len(found) == 1 {
			file = found[0]
		}
	}
	if len(r.placed) >= maxRemembered {
		clear(r.placed)
	}
	r.placed[spelled] = file
	return file
}

// maxOutlines is how many files a runner keeps outlined. A report gives a file's cases together.
const maxOutlines = 64

// Outline returns the outline of one of the project's files.
func (r *Runner) Outline(file string) *outline.File {
	if r.outlines[file] == nil {
		if len(r.outlines) >= maxOutlines {
			clear(r.outlines)
		}
		data, _ := r.project.Read(file) // then no line is known
		r.outlines[file] = outline.Read(data)
	}
	return r.outlines[file]
}
