package kept

import (
	"go/ast"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/source"
)

// Renames are the names, folders and import paths that a change replaced with others.
// They need not be proven pure: the base's tests then run, with them applied.
type Renames struct {
	dirs map[string]string
	// prefixes map the start of an import path to what it has become.
	prefixes map[string]string
	names    map[string]string
	// churn holds each name that the change took away or brought, in tests too.
	churn map[string]bool
	// removed holds the names that production code has lost, each after its folder and a space.
	removed map[string]bool
	// lines holds the lines of the changed Go files as they are now, by shape.
	lines map[string][][]source.Token
}

// FindRenames reads them off a change. exists reports whether a folder still has production code,
// and module gives the path of the module at the project's root.
func FindRenames(files []change.File, exists func(dir string) bool, module string) *Renames {
	r := &Renames{dirs: map[string]string{}, prefixes: map[string]string{}, names: map[string]string{}, churn: map[string]bool{}, removed: map[string]bool{}, lines: map[string][][]source.Token{}}
	var before, now []*source.File
	for _, f := range files {
		if path.Base(f.Path) == "go.mod" && !f.Added() && !f.Deleted() {
			r.readModule(f)
		}
		if !source.IsGo(f.Path) || strings.Contains("/"+f.Path, "/vendor/") {
			continue
		}
		if f.From != nil && !exists(path.Dir(f.From.Path)) && path.Dir(f.From.Path) != path.Dir(f.Path) {
			if from := path.Dir(f.From.Path); r.dirs[from] == "" || !strings.HasSuffix(f.Path, "_test.go") {
				r.dirs[from] = path.Dir(f.Path)
			}
		}
		if !f.Added() {
			before = append(before, source.Parse(f.Path, f.Old))
		}
		if !f.Deleted() {
			now = append(now, source.Parse(f.Path, f.New))
		}
	}
	r.findSmallMoves(before, now, exists)
	oldModule := module
	for old, renamed := range r.prefixes {
		if renamed == module {
			oldModule = old
		}
	}
	for from, to := range r.dirs {
		r.prefixes[path.Join(oldModule, from)+`"`] = path.Join(module, to) + `"`
	}
	had, has := r.declared(before, true), r.declared(now, false)
	gone, come := map[string]bool{}, map[string]bool{}
	for _, side := range []struct {
		these, others map[declared]bool
		into          map[string]bool
	}{{had, has, gone}, {has, had, come}} {
		for d := range side.these {
			if !side.others[d] {
				r.churn[d.name] = true
				side.into[d.name] = side.into[d.name] || !d.inTest
			}
		}
	}
	for d := range had {
		r.removed[d.dir+" "+d.name] = r.removed[d.dir+" "+d.name] || !has[d] && !d.inTest && d.owner == ""
	}
	r.vote(before, now, gone, come)
	return r
}

var majorVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[/.]v\d+$`) })

// readModule notes a module's new name, and each dependency's next major version.
func (r *Renames) readModule(f change.File) {
	old, errOld := modfile.ParseLax(f.Path, f.Old, nil)
	now, errNow := modfile.ParseLax(f.Path, f.New, nil)
	if errOld != nil || errNow != nil || old.Module == nil || now.Module == nil {
		return
	}
	if old.Module.Mod.Path != now.Module.Mod.Path {
		r.prefixes[old.Module.Mod.Path] = now.Module.Mod.Path
	}
	for _, was := range old.Require {
		if slices.ContainsFunc(now.Require, func(is *modfile.Require) bool { return is.Mod.Path == was.Mod.Path && !is.Indirect }) {
			continue
		}
		for _, is := range now.Require {
			if !is.Indirect && majorVersion().ReplaceAllString(is.Mod.Path, "") == majorVersion().ReplaceAllString(was.Mod.Path, "") {
				r.prefixes[was.Mod.Path] = is.Mod.Path
			}
		}
	}
}

// findSmallMoves pairs folders whose files are too short, or too much renamed, for their lines to tell.
func (r *Renames) findSmallMoves(before, now []*source.File, exists func(string) bool) {
	for _, old := range before {
		from := path.Dir(old.Path)
		if r.dirs[from] != "" || exists(from) {
			continue
		}
		for _, f := range now {
			isNew := !slices.ContainsFunc(before, func(b *source.File) bool { return b.Path == f.Path })
			if isNew && path.Dir(f.Path) != from && slices.EqualFunc(old.Tokens, f.Tokens, func(a, b source.Token) bool { return a.Kind == b.Kind }) {
				r.dirs[from] = path.Dir(f.Path)
			}
		}
	}
}

// A declared is a package's name, or a name at its level, or a member of one of its types.
type declared struct {
	dir, owner, name string
	inTest           bool
}

func (r *Renames) declared(files []*source.File, atBase bool) map[declared]bool {
	all := map[declared]bool{}
	for _, f := range files {
		at := declared{dir: path.Dir(f.Path), inTest: strings.HasSuffix(f.Path, "_test.go")}
		if atBase {
			at.dir = r.Dir(at.dir)
		}
		add := func(owner, name string) { all[declared{at.dir, owner, name, at.inTest}] = true }
		all[declared{dir: at.dir, owner: "package", name: f.Syntax.Name.Name}] = true
		for _, d := range f.Decls() {
			if owner, method, ok := strings.Cut(d.Name, "."); ok {
				add(owner, method)
				continue
			}
			add("", d.Name)
			if spec, ok := d.Node.(*ast.TypeSpec); ok {
				for n := range ast.Preorder(spec.Type) {
					if field, ok := n.(*ast.Field); ok {
						for _, name := range field.Names {
							add(d.Name, name.Name)
						}
					}
				}
			}
		}
	}
	return all
}

// vote pairs each name that has gone with the new one that most often stands in its place.
func (r *Renames) vote(before, now []*source.File, gone, come map[string]bool) {
	stayed := map[string]int{}
	for _, f := range before {
		for _, line := range lines(f.Tokens) {
			stayed[source.Join(line)]++
		}
	}
	fresh := map[string][][]source.Token{}
	for _, f := range now {
		for _, line := range lines(f.Tokens) {
			shape := r.shape(line)
			r.lines[shape] = append(r.lines[shape], line)
			if stayed[source.Join(line)]--; stayed[source.Join(line)] < 0 {
				fresh[shape] = append(fresh[shape], line)
			}
		}
	}
	votes := map[[2]string]int{}
	for _, f := range before {
		for _, line := range lines(f.Tokens) {
			shape := r.shape(line)
			if stayed[source.Join(line)] <= 0 || len(fresh[shape]) == 0 {
				continue
			}
			for i, t := range fresh[shape][0] {
				if old := line[i].Text; gone[old] && come[t.Text] && strings.TrimSuffix(old, "_test") != strings.TrimSuffix(t.Text, "_test") {
					votes[[2]string{old, t.Text}]++
				}
			}
			fresh[shape] = fresh[shape][1:]
		}
	}
	for _, pair := range slices.SortedFunc(maps.Keys(votes), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		if votes[pair] > votes[[2]string{pair[0], r.names[pair[0]]}] {
			r.names[pair[0]] = pair[1]
		}
	}
}

// shape spells a line without what a rename may change: those names, and text that may quote them.
func (r *Renames) shape(line []source.Token) string {
	var b strings.Builder
	for _, t := range line {
		if t.Kind == token.STRING || r.churn[t.Text] {
			t.Text = "?"
		}
		b.WriteString(t.Text + " ")
	}
	return b.String()
}

func lines(tokens []source.Token) [][]source.Token {
	var all [][]source.Token
	start := 0
	for i := range tokens {
		if i+1 == len(tokens) || tokens[i+1].Line != tokens[i].Line {
			all, start = append(all, tokens[start:i+1]), i+1
		}
	}
	return all
}

// Dir returns where a folder of the base is now.
func (r *Renames) Dir(dir string) string {
	if moved := r.dirs[dir]; moved != "" {
		return moved
	}
	return dir
}

// Before returns where a folder was at the base.
func (r *Renames) Before(dir string) string {
	for _, from := range slices.Sorted(maps.Keys(r.dirs)) {
		if r.dirs[from] == dir {
			return from
		}
	}
	return dir
}

// Path returns where a file of the base belongs now: with the nearest folder above it that has moved.
func (r *Renames) Path(file string) string {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if moved := r.dirs[dir]; moved != "" && (dir == path.Dir(file) || !source.IsGo(file)) {
			return path.Join(moved, strings.TrimPrefix(file, dir+"/"))
		}
		if dir == "." {
			return file
		}
	}
}

// Apply returns Go source of the base with the renames made. Every line stays where it was.
func (r *Renames) Apply(src []byte) []byte {
	var out []byte
	done, importing := 0, true
	for _, line := range lines(source.Tokens(src)) {
		// The same word may be renamed in one place and not in another. The line as it is now tells.
		var model []source.Token
		for _, now := range r.lines[r.shape(line)] {
			fits := slices.EqualFunc(line, now, func(a, b source.Token) bool {
				return a.Kind == token.STRING || a.Text == b.Text || r.names[a.Text] == b.Text
			})
			if fits && (model == nil || source.Join(now) == source.Join(line)) {
				model = now
			}
		}
		for i, t := range line {
			text := t.Text
			switch importing = importing && !slices.Contains([]token.Token{token.FUNC, token.VAR, token.TYPE, token.CONST}, t.Kind); {
			case t.Kind == token.STRING && importing:
				text = r.importPath(text)
			case t.Kind == token.IDENT && model != nil:
				text = model[i].Text
			case t.Kind == token.IDENT && r.names[text] != "":
				text = r.names[text]
			}
			if text != t.Text {
				out, done = append(append(out, src[done:t.Offset]...), text...), t.Offset+len(t.Text)
			}
		}
	}
	return append(out, src[done:]...)
}

func (r *Renames) importPath(quoted string) string {
	old, err := strconv.Unquote(quoted)
	best := ""
	for prefix := range r.prefixes {
		if err == nil && len(prefix) > len(best) && (old+`"` == prefix || strings.HasPrefix(old+"/", prefix+"/")) {
			best = prefix
		}
	}
	if best == "" {
		return quoted
	}
	return `"` + r.prefixes[best] + (old + `"`)[len(best):]
}
