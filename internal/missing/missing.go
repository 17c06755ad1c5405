// Package missing turns what tests ask for and the code lacks into offers: the
// declarations that make them compile, and the values that make them pass.
package missing

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/doubles"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/typed"
)

// A finder reads one package's tests.
type finder struct {
	*typed.Package
	tree    *offer.Draft
	module  *library.Module
	doubles []doubles.Double

	parents map[ast.Node]ast.Node
	uses    map[types.Object][]*ast.Ident
	idents  map[token.Pos]*ast.Ident
}

func newFinder(tree *offer.Draft, m *library.Module, p *typed.Package) *finder {
	f := &finder{
		Package: p, tree: tree, module: m, doubles: doubles.In(p),
		parents: map[ast.Node]ast.Node{}, uses: map[types.Object][]*ast.Ident{}, idents: map[token.Pos]*ast.Ident{},
	}
	for _, file := range p.Files {
		if !p.InTest(file.Pos()) || ast.IsGenerated(file) {
			continue
		}
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if len(stack) > 0 {
				f.parents[n] = stack[len(stack)-1]
			}
			if id, ok := n.(*ast.Ident); ok {
				f.idents[id.Pos()] = id
				f.uses[p.Info.Uses[id]] = append(f.uses[p.Info.Uses[id]], id)
			}
			return true
		})
	}
	delete(f.uses, nil)
	return f
}

// parent returns what holds n, looking through parentheses, and the child that leads to n.
func (f *finder) parent(n ast.Node) (parent, child ast.Node) {
	for {
		if _, paren := f.parents[n].(*ast.ParenExpr); !paren {
			return f.parents[n], n
		}
		n = f.parents[n]
	}
}

func enclosing[N ast.Node](f *finder, n ast.Node) (found N, ok bool) {
	for ; n != nil && !ok; n = f.parents[n] {
		found, ok = n.(N)
	}
	return found, ok
}

// A gap is one missing name, with every place that uses it.
type gap struct {
	pkg   *types.Package
	owner *types.Named // for a field or a method
	name  string
	sites []ast.Expr // each the whole of the name: x, pkg.X or x.Name
}

// declarations returns the offers that can be worked out from the code as it stands.
func declarations(tree *offer.Draft, m *library.Module, p *typed.Package) []offer.Offer {
	if p.Unparsed != nil {
		return nil
	}
	f := newFinder(tree, m, p)
	ready := f.staleDoubles()
	sets := f.outgrown()
	for _, g := range f.gaps() {
		b := &builder{finder: f}
		b.fill(g)
		sets = append(sets, b.offerSet)
	}
	var guessed []offer.Offer
	for _, set := range sets {
		if set.guessed {
			guessed = append(guessed, set.offers...)
		} else {
			ready = append(ready, set.offers...)
		}
	}
	ready = append(ready, f.unimplemented()...)
	if len(ready) == 0 {
		ready = guessed
	}
	return offer.Distinct(ready)
}

func (f *finder) gaps() (all []*gap) {
	type key struct {
		pkg   *types.Package
		owner *types.TypeName
		name  string
	}
	index := map[key]*gap{}
	for _, e := range f.Errors {
		id := f.idents[e.Pos]
		if id == nil || !saysMissing(e.Msg, id.Name) {
			continue
		}
		g, ok := f.gapAt(id)
		if !ok {
			continue
		}
		k := key{pkg: g.pkg, name: g.name}
		if g.owner != nil {
			k.owner = g.owner.Obj()
		}
		if first := index[k]; first != nil {
			first.sites = append(first.sites, g.sites...)
		} else {
			index[k], all = &g, append(all, &g)
		}
	}
	return all
}

// saysMissing leaves out a name that differs from a real method only in case, which is a slip.
func saysMissing(message, name string) bool {
	_, similar, slip := strings.Cut(message, "but does have method ")
	slip = slip && (token.IsExported(similar) || !token.IsExported(name)) // Walk may well call walk
	return strings.HasPrefix(message, "undefined: ") || strings.HasPrefix(message, "unknown field ") ||
		strings.Contains(message, " undefined (type ") && strings.Contains(message, "has no field or method") && !slip
}

func (f *finder) gapAt(id *ast.Ident) (g gap, ok bool) {
	from := f.PackageOf(f.fileOf(id))
	g = gap{pkg: from, name: id.Name, sites: []ast.Expr{id}}
	if id.IsExported() && f.dotImportsOwn(f.fileOf(id)) {
		g.pkg = f.Types
	}
	switch parent := f.parents[id].(type) {
	case *ast.SelectorExpr:
		if parent.X == id { // most likely a package that is not imported
			return g, false
		}
		g.sites[0] = parent
		if x, _ := parent.X.(*ast.Ident); x != nil {
			if imported, is := f.Info.Uses[x].(*types.PkgName); is {
				g.pkg = imported.Imported()
				return g, id.IsExported()
			}
		}
		if g.owner = f.subjectIn(typed.Named(f.Info.TypeOf(parent.X)), parent); g.owner == nil {
			return g, false
		}
	case *ast.KeyValueExpr:
		if lit, _ := f.parents[parent].(*ast.CompositeLit); parent.Key == id && isStruct(typed.Named(f.Info.TypeOf(lit))) {
			g.owner = typed.Named(f.Info.TypeOf(lit))
		}
	}
	if g.owner != nil {
		g.pkg = g.owner.Obj().Pkg()
	}
	return g, g.pkg != nil && (g.pkg == from || id.IsExported())
}

func (f *finder) dotImportsOwn(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(s *ast.ImportSpec) bool {
		return s.Name != nil && s.Name.Name == "." && s.Path.Value == strconv.Quote(f.ImportPath)
	})
}

// subjectIn looks through a test's fixture to the one type of the real code that it embeds.
func (f *finder) subjectIn(fixture *types.Named, site ast.Expr) *types.Named {
	if !isStruct(fixture) || !f.InTest(fixture.Obj().Pos()) {
		return fixture
	}
	if t := typeOf(f.hints(site)); t != nil && f.fromTest(t) {
		return fixture
	}
	var embedded []*types.Named
	for field := range fixture.Underlying().(*types.Struct).Fields() {
		if field.Embedded() && !typed.Valid(field.Type()) { // it may be the subject, once it exists
			return nil
		}
		if t := typed.Named(field.Type()); field.Embedded() && t != nil && !f.InTest(t.Obj().Pos()) && f.dirOf(t.Obj().Pkg()) != "" {
			embedded = append(embedded, t)
		}
	}
	if len(embedded) != 1 || f.doubleOf(fixture) != nil {
		return fixture
	}
	return embedded[0]
}

// fromTest reports whether only test files can name t.
func (f *finder) fromTest(t types.Type) bool {
	for part := range typed.Parts(t) {
		if n, ok := part.(interface{ Obj() *types.TypeName }); ok && n.Obj().Pos().IsValid() && f.InTest(n.Obj().Pos()) {
			return true
		}
	}
	return false
}

func isStruct(t *types.Named) bool {
	if t == nil {
		return false
	}
	_, is := t.Underlying().(*types.Struct)
	return is
}

// unimplemented offers the methods that a value lacks to be used as an interface.
func (f *finder) unimplemented() (offers []offer.Offer) {
	starts := map[token.Pos]bool{}
	for _, e := range f.Errors {
		if strings.Contains(e.Msg, "(missing method ") {
			starts[e.Pos] = true
		}
	}
	for pos := range starts {
		for _, e := range f.exprsAt(pos) {
			have, want := f.Info.TypeOf(e), typeOf(f.hints(e))
			owner := typed.Named(have)
			if owner == nil || want == nil || !types.IsInterface(want) || f.doubleOf(owner) != nil {
				continue
			}
			_, pointer := have.(*types.Pointer)
			for m := range want.Underlying().(*types.Interface).Methods() {
				if obj, _, _ := types.LookupFieldOrMethod(owner, true, m.Pkg(), m.Name()); obj == nil && (m.Exported() || m.Pkg() == owner.Obj().Pkg()) {
					b := &builder{finder: f}
					b.method(owner, m.Name(), m.Signature(), !pointer)
					offers = append(offers, b.offers...)
				}
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b offer.Offer) int { return strings.Compare(a.Target, b.Target) })
	return offers
}

// exprsAt returns the outermost expression that starts at pos, if it is in a test.
func (f *finder) exprsAt(pos token.Pos) (found []ast.Expr) {
	for _, file := range f.Files {
		ast.Inspect(file, func(n ast.Node) bool {
			if n == nil || pos < n.Pos() || n.End() <= pos || len(found) > 0 {
				return false
			}
			if e, ok := n.(ast.Expr); ok && n.Pos() == pos && f.parents[n] != nil && f.Info.TypeOf(e) != nil {
				found = append(found, e)
			}
			return true
		})
	}
	return found
}
