package pair

import (
	"context"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/pair/gate"
	"github.com/pawlspec/pawl/internal/source"
)

// A target is the code to refactor.
type target struct {
	name string
	// lines are those of its functions, by file. A file that has none is there too.
	lines map[string]change.Lines
}

func (t target) files() []string { return slices.Sorted(maps.Keys(t.lines)) }

// findTarget reads a file, Type, Type.Method or function, any of the last three perhaps after a folder.
func findTarget(ctx context.Context, view *gate.View, typed string) (target, error) {
	file, kind := named(typed, view)
	if typed == "" {
		if file, kind = view.Latest(ctx, view.Is(gate.Source)), gate.Source; file == "" {
			return target{}, event.Misusef("start with: pawl next", "the project has no source to refactor")
		}
	}
	if file != "" {
		if kind != gate.Source || !view.Has(file) {
			return target{}, event.Misusef("name a source file, a type or a method", "%s is not one of the project's source files", file)
		}
		t := target{name: file, lines: map[string]change.Lines{}}
		t.take(view, file, func(string) bool { return true })
		return t, nil
	}
	found := map[string]*target{} // by full name
	last := typed[strings.LastIndexAny(typed, "./")+1:]
	for _, file := range view.Files(view.Is(gate.Source)) {
		if text, _ := view.Text(file); path.Ext(file) != ".go" || last == "" || !strings.Contains(text, last) {
			continue
		}
		for _, d := range parse(view, file).Decls() {
			owner, method, _ := strings.Cut(d.Name, ".")
			for _, name := range []string{owner, d.Name} {
				full := strings.TrimPrefix(path.Dir(file)+"."+name, "..")
				if name != typed && !strings.HasSuffix("/"+full, "/"+typed) && (name != d.Name || method != typed) {
					continue
				}
				if found[full] == nil {
					found[full] = &target{name: full, lines: map[string]change.Lines{}}
				}
				if _, taken := found[full].lines[file]; !taken {
					found[full].take(view, file, func(decl string) bool { return decl == name || strings.HasPrefix(decl, name+".") })
				}
			}
		}
	}
	names := slices.Sorted(maps.Keys(found))
	switch {
	case found[typed] != nil:
		return *found[typed], nil
	case len(names) == 0:
		return target{}, event.Misusef("name a type, a method or a file, such as basket.Basket.Total", "the project's source has nothing named %s", typed)
	case len(names) > 1:
		return target{}, event.Misusef("name one of "+strings.Join(names[:min(8, len(names))], ", "), "%s is the name of %d things", typed, len(names))
	}
	return *found[names[0]], nil
}

func parse(view *gate.View, file string) *source.File {
	data, _ := view.Read(file) // what cannot be read declares nothing
	return source.Parse(file, data)
}

// take adds a file, with the lines of the functions in it that keep accepts.
func (t target) take(view *gate.View, file string, keep func(name string) bool) {
	t.lines[file] = nil
	f := parse(view, file)
	for _, d := range f.Decls() {
		if fn, ok := d.Node.(*ast.FuncDecl); ok && fn.Body != nil && len(fn.Body.List) > 0 && keep(d.Name) {
			for line := f.Line(fn.Pos()); line <= f.Line(fn.End()); line++ {
				t.lines[file] = append(t.lines[file], line)
			}
		}
	}
}

// hasExamples reports whether any example runs the target. One without functions counts as run if its package is.
func (p *Pair) hasExamples(ctx context.Context, s *suite, t target) (reached bool, err error) {
	if s.summary.Passing == 0 || p.project.Config.Language != "go" { // other languages give no coverage
		return s.summary.Passing > 0, nil
	}
	if !slices.ContainsFunc(t.files(), func(file string) bool { return len(t.lines[file]) > 0 }) {
		dir := path.Dir(t.files()[0])
		t.lines = map[string]change.Lines{}
		for _, file := range s.view.Files(func(file string) bool { return path.Dir(file) == dir && s.view.Kind(file) == gate.Source }) {
			t.take(s.view, file, func(string) bool { return true })
		}
	}
	_, err = p.do(ctx, p.env, func(ctx context.Context, s *app.Session) (err error) {
		reached, err = s.Reached(ctx, t.lines)
		return err
	})
	return reached, err
}

// firstType returns the first exported type of a Go file, as describe takes it, or "".
func firstType(view *gate.View, file string) string {
	for _, d := range parse(view, file).Decls() {
		if spec, ok := d.Node.(*ast.TypeSpec); ok && spec.Name.IsExported() && path.Ext(file) == ".go" {
			if _, abstract := spec.Type.(*ast.InterfaceType); !abstract {
				return strings.TrimPrefix(path.Dir(file)+"."+d.Name, "..")
			}
		}
	}
	return ""
}
