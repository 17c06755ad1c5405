package affect

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/source"
)

// A ripple is all that some edits can affect.
type ripple struct {
	names map[name]bool
	// stateful holds the names that lead to a shared variable.
	stateful map[name]bool
	// By folder: loaded holds packages that behave otherwise as they load, and
	// tested those that do so in their own tests. In compiled, code may no longer compile.
	loaded, tested, compiled map[string]bool
}

// spread follows the edits to Go files, given by folder.
func (g *graph) spread(code map[string][]change.File) *ripple {
	r := &ripple{loaded: map[string]bool{}, tested: map[string]bool{}, compiled: map[string]bool{}}
	var edited, reshaped []name
	for dir, files := range code {
		r.compiled[dir] = true
		for _, f := range files {
			path := filepath.Join(dir, filepath.Base(f.Path))
			before, after := g.outline(path, f.Old), g.outline(path, f.New)
			if before.broken || after.broken || !f.Added() && !f.Deleted() && before.head != after.head || before.loads != after.loads {
				r.start(&decl{dir: dir, inTest: strings.HasSuffix(path, "_test.go")})
			}
			for _, d := range slices.Concat(before.without(after), after.without(before)) {
				if edited = append(edited, d.defines...); !before.shapes[d.shape] || !after.shapes[d.shape] {
					reshaped = append(reshaped, d.all...)
				}
				if d.starts {
					r.start(d.decl)
				}
			}
		}
	}
	var decls map[*decl]bool
	decls, r.names = g.dependents(slices.Concat(edited, reshaped))
	for _, d := range g.decls {
		if d.starts && (decls[d] || slices.ContainsFunc(d.defines, func(n name) bool { return n.id != "init" && r.names[n] })) {
			r.start(d)
		}
	}
	decls, _ = g.dependents(reshaped)
	for d := range decls {
		r.compiled[d.dir] = true
	}
	_, r.stateful = g.dependents(g.shared())
	return r
}

func (r *ripple) start(d *decl) {
	r.tested[d.dir], r.loaded[d.dir] = true, r.loaded[d.dir] || !d.inTest
}

// in says what the ripple reaches in a package, if anything.
func (r *ripple) in(p *gotest.Package) (Choice, bool) {
	all := r.tested[p.Dir]
	for _, dep := range p.TestDeps() {
		all = all || r.loaded[dep.Dir]
	}
	if all {
		return Choice{All: true}, true
	}
	tests := p.Tests()
	is := func(set map[name]bool, t source.Test) bool { return set[name{p.Dir, t.Name}] }
	shares := slices.ContainsFunc(tests, func(t source.Test) bool { return is(r.names, t) && is(r.stateful, t) })
	var c Choice
	for _, t := range tests {
		if is(r.names, t) || shares && is(r.stateful, t) {
			c.Tests = append(c.Tests, t.Name)
		}
	}
	if len(c.Tests) > 0 && len(c.Tests) == len(tests) {
		c = Choice{All: true}
	}
	return c, c.All || len(c.Tests) > 0 || r.compiled[p.Dir]
}

// An outline is one version of a file, in the terms in which versions are compared.
type outline struct {
	broken bool
	// head is its constraints and package clause, and loads the imports that may do something by being there.
	head, loads string
	decls       map[string]version // by text
	shapes      map[string]bool
}

// A version is a declaration as one version of a file has it.
type version struct {
	*decl
	// shape is what the compiler knows of it elsewhere: all but a function's body.
	shape string
	// all adds a private method's type to what it defines.
	all []name
}

func (o outline) without(other outline) (only []version) {
	for text, d := range o.decls {
		if _, ok := other.decls[text]; !ok {
			only = append(only, d)
		}
	}
	return only
}

func (g *graph) outline(path string, src []byte) outline {
	o := outline{decls: map[string]version{}, shapes: map[string]bool{}}
	if src == nil {
		return o
	}
	if _, err := parser.ParseFile(token.NewFileSet(), path, src, parser.SkipObjectResolution); err != nil {
		return outline{broken: true}
	}
	f := source.Parse(path, src)
	imports := g.imports(f.Syntax)
	for _, as := range slices.Sorted(maps.Keys(imports)) {
		for _, imported := range imports[as] {
			if first, _, _ := strings.Cut(imported, "/"); as == "_" || as == "." || imported == "C" || strings.Contains(first, ".") || g.packages[imported] != nil && !g.packages[imported].Standard {
				o.loads += imported + " "
			}
		}
	}
	// Each declaration takes the tokens since the one before, which brings in its directives.
	rest := f.Tokens
	upTo := func(end token.Pos) string {
		offset := f.Fset.PositionFor(end, false).Offset
		n, _ := slices.BinarySearchFunc(rest, offset, func(t source.Token, offset int) int { return t.Offset - offset })
		taken := rest[:n]
		rest = rest[n:]
		return source.Join(taken)
	}
	if o.head = upTo(f.Syntax.Name.End()); imports["C"] != nil {
		o.head = string(src) // its comments are code
	}
	for _, spec := range f.Syntax.Imports {
		upTo(spec.End())
	}
	starters := 0
	for _, d := range g.read(path, src, f.Syntax) {
		v := version{decl: d, all: d.defines}
		if fn, ok := d.node.(*ast.FuncDecl); ok && fn.Body != nil {
			owner, _, _ := strings.Cut(source.FuncName(fn), ".")
			v.shape, v.all = strings.TrimLeft(upTo(fn.Body.Pos()), "); "), append(slices.Clip(v.all), name{d.dir, owner})
		}
		text := strings.TrimLeft(v.shape+upTo(d.node.End()), "); ")
		for _, n := range d.mentions { // the same word may now stand for another package
			text += strings.Join(imports[n.id], " ")
		}
		if v.shape == "" {
			v.shape = text
		}
		if d.starts { // their order matters
			starters++
			text += fmt.Sprint(starters)
		}
		o.decls[text], o.shapes[v.shape] = v, true
	}
	return o
}
