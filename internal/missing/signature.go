package missing

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/typed"
)

// A usage is what the calls of one missing function add up to.
type usage struct {
	args    [][]ast.Expr
	spread  bool
	results [][]hint
	given   *types.Signature // when it is used as a value of this type
}

func (u *usage) addResults(results [][]hint) {
	for i, hints := range results {
		if i == len(u.results) {
			u.results = append(u.results, nil)
		}
		u.results[i] = append(u.results[i], hints...)
	}
}

// usage reads the sites of a name as those of a function. It reports whether any is one.
func (f *finder) usage(sites []ast.Expr) (u usage, isFunc bool) {
	for _, site := range sites {
		site, _ = f.instance(site)
		parent, child := f.parent(site)
		if call, ok := parent.(*ast.CallExpr); ok && call.Fun == child {
			u.args, u.spread = append(u.args, call.Args), u.spread || call.Ellipsis.IsValid()
			u.addResults(f.results(call))
		} else if t := typeOf(f.hints(site)); t != nil && !f.isStored(site) {
			if sig, ok := t.Underlying().(*types.Signature); ok {
				u.given = sig
			}
		}
	}
	return u, u.args != nil || u.given != nil
}

// isStored reports whether a site is given a value, which only a field can be.
func (f *finder) isStored(site ast.Expr) bool {
	switch parent := f.parents[site].(type) {
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, site)
	case *ast.KeyValueExpr:
		return parent.Key == site
	}
	return false
}

// instance takes in the type arguments that follow a site, as in Stack[int].
func (f *finder) instance(site ast.Expr) (ast.Expr, []ast.Expr) {
	switch parent := f.parents[site].(type) {
	case *ast.IndexExpr:
		if _, called := f.parents[parent].(*ast.CallExpr); parent.X == site && (f.Info.Types[parent.Index].IsType() || !called && f.isType(parent)) {
			return parent, []ast.Expr{parent.Index}
		}
	case *ast.IndexListExpr:
		if parent.X == site {
			return parent, parent.Indices
		}
	}
	return site, nil
}

// signature works out a function's type. Types that it invents are declared in pkg.
func (b *builder) signature(u usage, pkg *types.Package, name string) *types.Signature {
	if u.given != nil {
		return u.given
	}
	var params, results []*types.Var
	longest, shortest := []ast.Expr(nil), 0
	if len(u.args) > 0 {
		byLength := func(a, b []ast.Expr) int { return len(a) - len(b) }
		longest, shortest = slices.MaxFunc(u.args, byLength), len(slices.MinFunc(u.args, byLength))
	}
	for i := range longest {
		params = append(params, b.parameter(u.args, i, pkg))
	}
	variadic := u.spread || shortest < len(longest)
	if !u.spread && variadic {
		rest := params[shortest].Type()
		for shortest > 0 && types.Identical(params[shortest-1].Type(), rest) {
			shortest--
		}
		params = append(params[:shortest], types.NewParam(token.NoPos, nil, "values", types.NewSlice(rest)))
	} else if _, isSlice := last(params).(*types.Slice); variadic && !isSlice {
		variadic = false
	}
	for i, hints := range u.results {
		results = append(results, types.NewParam(token.NoPos, nil, "", b.result(hints, pkg, name, i, len(u.results))))
	}
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), types.NewTuple(results...), variadic)
}

func last(params []*types.Var) types.Type {
	if len(params) == 0 {
		return nil
	}
	return params[len(params)-1].Type()
}

func (b *builder) parameter(calls [][]ast.Expr, i int, pkg *types.Package) *types.Var {
	var hints []hint
	var name string
	for _, args := range calls {
		if i >= len(args) {
			continue
		}
		if t := b.Info.TypeOf(args[i]); t == nil || !typed.Valid(t) {
			b.guessed = true
		} else if !b.Info.Types[args[i]].IsNil() {
			hints = append(hints, b.as(args[i])...)
		}
		if name == "" {
			name = b.nameOf(args[i])
		}
	}
	t := b.usable(typeOf(hints), pkg)
	if name == "" || typed.IsContext(t) {
		name = nameFor(t)
	}
	return types.NewParam(token.NoPos, nil, name, t)
}

// nameOf returns the name of the variable or field that an argument is, if it is one.
func (f *finder) nameOf(arg ast.Expr) string {
	switch arg := arg.(type) {
	case *ast.UnaryExpr:
		return f.nameOf(arg.X)
	case *ast.SelectorExpr:
		if isField(f.Info.Uses[arg.Sel]) {
			return typed.Lower(arg.Sel.Name)
		}
	case *ast.Ident:
		if _, isVar := f.Info.Uses[arg].(*types.Var); isVar {
			return typed.Lower(arg.Name)
		}
	}
	return ""
}

func nameFor(t types.Type) string {
	switch n := typed.Named(t); {
	case typed.IsContext(t):
		return "ctx"
	case t == errorType():
		return "err"
	case n != nil:
		return typed.Lower(n.Obj().Name())
	}
	switch t := t.(type) {
	case *types.Basic:
		if t.Info()&types.IsString != 0 {
			return "s"
		} else if t.Info()&types.IsNumeric != 0 {
			return "n"
		}
	case *types.Slice:
		return "values"
	case *types.Signature:
		return "f"
	}
	return "v"
}

// result chooses the type of a function's ith result out of n.
func (b *builder) result(hints []hint, pkg *types.Package, function string, i, n int) types.Type {
	t := typeOf(hints)
	sure := slices.ContainsFunc(hints, func(h hint) bool { return h.rank > guess })
	if made, ok := constructed(function, pkg); ok && i == 0 && !sure {
		return b.pointerTo(pkg, made)
	}
	if slices.ContainsFunc(hints, func(h hint) bool { return h.selected }) && !sure {
		name := function + "Result"
		if j := slices.IndexFunc(hints, func(h hint) bool { return len(h.variable) > 3 && h.variable != "actual" && h.variable != "result" }); j >= 0 {
			name = typed.Upper(hints[j].variable)
		}
		if _, exists := pkg.Scope().Lookup(function).(*types.TypeName); exists {
			name = function
		} else if name == function {
			name += "Result"
		}
		return b.pointerTo(pkg, name)
	}
	switch {
	case t == nil && i > 0 && i == n-1:
		return errorType()
	case t == errorType() && !sure && i < n-1: // compared with nil, but errors come last
		return anyType()
	}
	return b.usable(t, pkg)
}

// constructed returns the type that a function of this name makes: Basket for NewBasket.
func constructed(function string, pkg *types.Package) (string, bool) {
	if function == "New" {
		return typed.Upper(pkg.Name()), true
	}
	rest, _ := strings.CutPrefix(typed.Upper(function), "New")
	if rest == typed.Upper(function) || !token.IsExported(rest) {
		return "", false
	}
	if !token.IsExported(function) && pkg.Scope().Lookup(rest) == nil {
		rest = typed.Lower(rest)
	}
	return rest, true
}

// usable returns what the real code in pkg should take in place of t: a test's own
// double or fake gives way to an interface, and what pkg cannot name gives way to any.
func (b *builder) usable(t types.Type, pkg *types.Package) types.Type {
	if t == nil {
		return anyType()
	}
	if _, isTuple := t.(*types.Tuple); isTuple {
		return anyType()
	}
	if b.inTest {
		return t
	}
	if n := typed.Named(t); n != nil && b.fromTest(t) {
		t = b.interfaceFor(n, t, pkg)
	}
	if t == nil || b.fromTest(t) || typed.Hidden(t, pkg.Path()) != nil {
		return anyType()
	}
	for part := range typed.Parts(t) {
		if n, ok := part.(*types.Named); ok && n.Obj().Pkg() != nil && n.Obj().Pkg() != pkg && typed.Reaches(n.Obj().Pkg(), pkg.Path()) {
			return anyType() // it would be an import cycle
		}
	}
	return t
}

// interfaceFor finds or invents the interface that a test's type n, used as t, stands in for.
func (b *builder) interfaceFor(n *types.Named, t types.Type, pkg *types.Package) types.Type {
	if d := b.doubleOf(n); d != nil {
		target := d.Target(b.Package)
		if target == nil {
			return nil
		}
		if n.TypeArgs().Len() == 0 {
			return target.Type()
		}
		instance, _ := types.Instantiate(nil, target.Type(), slices.Collect(n.TypeArgs().Types()), false)
		return instance
	}
	var best *types.TypeName
	most := 0
	for _, name := range pkg.Scope().Names() {
		obj, _ := pkg.Scope().Lookup(name).(*types.TypeName)
		if obj == nil || b.InTest(obj.Pos()) || isGeneric(obj) {
			continue
		}
		if iface, ok := obj.Type().Underlying().(*types.Interface); ok && iface.NumMethods() > most && types.Implements(t, iface) {
			best, most = obj, iface.NumMethods()
		}
	}
	if best != nil {
		return best.Type()
	}
	name := n.Obj().Name()
	for _, word := range []string{"Fake", "Stub", "Mock", "Spy", "Test"} {
		name = strings.TrimSuffix(strings.TrimPrefix(typed.Upper(name), word), word)
	}
	if methods := b.methodsOf(t); len(methods) > 0 && token.IsExported(name) && pkg.Scope().Lookup(name) == nil {
		return b.invent(pkg, name, types.NewInterfaceType(methods, nil))
	}
	return nil
}

func isGeneric(obj *types.TypeName) bool {
	generic, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList })
	return ok && generic.TypeParams().Len() > 0
}

// methodsOf returns the exported methods of t that real code could declare.
func (f *finder) methodsOf(t types.Type) (methods []*types.Func) {
	for selected := range types.NewMethodSet(t).Methods() {
		m := selected.Obj().(*types.Func)
		if sig := m.Signature(); m.Exported() && typed.Valid(sig) && !f.fromTest(sig) {
			bare := types.NewSignatureType(nil, nil, nil, sig.Params(), sig.Results(), sig.Variadic())
			methods = append(methods, types.NewFunc(token.NoPos, m.Pkg(), m.Name(), bare))
		}
	}
	return methods
}
