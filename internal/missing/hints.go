package missing

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/typed"
)

// A hint is what one use of a value says about it.
type hint struct {
	typ  types.Type
	rank rank
	// value, or else literal, is what the example expects it to be; at is the check that says so.
	value   ast.Expr
	literal string
	at      ast.Node
	// selected is set when a field or method of it is used.
	selected bool
	// variable is the name that the test keeps it under.
	variable string
}

// A rank is how far a hint's type can be trusted.
type rank int

const (
	guess    rank = iota + 1 // from a name, or from nil
	whole                    // an untyped constant such as 3, which fits a float as well
	constant                 // any other untyped constant
	exact
)

func errorType() types.Type { return types.Universe.Lookup("error").Type() }
func anyType() types.Type   { return types.Universe.Lookup("any").Type() }

func typeOf(hints []hint) types.Type {
	var best hint
	for _, h := range hints {
		if h.typ != nil && h.rank > best.rank {
			best = h
		}
	}
	return best.typ
}

// like says that a value has the given type, if that is known.
func like(t types.Type) []hint {
	if t == nil || !typed.Valid(t) {
		return nil
	}
	basic, _ := t.(*types.Basic)
	switch {
	case basic == nil || basic.Info()&types.IsUntyped == 0:
		return []hint{{typ: t, rank: exact}}
	case basic.Kind() == types.UntypedNil:
		return []hint{{typ: errorType(), rank: guess}}
	case basic.Kind() == types.UntypedInt:
		return []hint{{typ: types.Default(t), rank: whole}}
	}
	return []hint{{typ: types.Default(t), rank: constant}}
}

// as is like for the type of an expression. The checker gives a constant its default type, which is no firm choice.
func (f *finder) as(e ast.Expr) []hint {
	hints := like(f.Info.TypeOf(e))
	if lit, ok := ast.Unparen(e).(*ast.BasicLit); ok && len(hints) > 0 && hints[0].rank == exact {
		if hints[0].rank = constant; lit.Kind == token.INT {
			hints[0].rank = whole
		}
	}
	return hints
}

func perhaps(t types.Type) []hint { return []hint{{typ: t, rank: guess}} }

// equalTo says that a check at the given node wants a value to equal e.
func (f *finder) equalTo(e ast.Expr, at ast.Node) []hint {
	return append(f.as(e), hint{value: e, at: at})
}

func truth(want bool, at ast.Node) []hint {
	literal := "false"
	if want {
		literal = "true"
	}
	return append(like(types.Typ[types.Bool]), hint{literal: literal, at: at})
}

// results returns the hints for each of the values that a call is used for.
func (f *finder) results(call *ast.CallExpr) (all [][]hint) {
	switch parent, _ := f.parent(call); parent := parent.(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return nil
	case *ast.AssignStmt:
		for i := 0; len(parent.Rhs) == 1 && i < len(parent.Lhs); i++ {
			all = append(all, f.target(parent.Lhs[i], nil))
		}
	case *ast.ValueSpec:
		for i := 0; len(parent.Values) == 1 && i < len(parent.Names); i++ {
			all = append(all, f.target(parent.Names[i], parent.Type))
		}
	case *ast.ReturnStmt:
		if want := f.returned(parent); len(parent.Results) == 1 {
			for v := range want.Variables() {
				all = append(all, like(v.Type()))
			}
		}
	}
	if len(all) == 0 {
		all = append(all, f.hints(call))
	}
	return all
}

func (f *finder) returned(stmt ast.Node) *types.Tuple {
	var t types.Type
	if lit, ok := enclosing[*ast.FuncLit](f, stmt); ok {
		t = f.Info.TypeOf(lit)
	} else if decl, ok := enclosing[*ast.FuncDecl](f, stmt); ok {
		t = f.Info.TypeOf(decl.Name)
	}
	if sig, ok := t.(*types.Signature); ok {
		return sig.Results()
	}
	return nil
}

// target returns the hints for a value that is stored in e, which may declare its type.
func (f *finder) target(e, declared ast.Expr) (hints []hint) {
	id, ok := e.(*ast.Ident)
	hints = like(f.Info.TypeOf(e))
	if declared != nil {
		hints = like(f.Info.TypeOf(declared))
	}
	if !ok || id.Name == "_" {
		return hints
	}
	for _, use := range f.uses[f.Info.ObjectOf(id)] {
		if assign, is := f.parents[use].(*ast.AssignStmt); is && slices.Contains(assign.Lhs, ast.Expr(use)) && use.Pos() > id.Pos() {
			break // from here on it holds something else
		}
		// Only later uses are followed, so chains of variables end.
		if stmt, _ := enclosing[ast.Stmt](f, id); use.Pos() > id.Pos() && (stmt == nil || use.Pos() >= stmt.End()) {
			hints = append(hints, f.hints(use)...)
		}
	}
	switch lower := strings.ToLower(id.Name); {
	case strings.HasPrefix(lower, "err") || strings.HasSuffix(id.Name, "Err"):
		hints = append(perhaps(errorType()), hints...)
	case lower == "ok" || lower == "found":
		hints = append(perhaps(types.Typ[types.Bool]), hints...)
	}
	return append(hints, hint{variable: id.Name})
}

// hints reads the surroundings of an expression for what its value has to be.
func (f *finder) hints(e ast.Expr) []hint {
	parent, child := f.parent(e)
	switch parent := parent.(type) {
	case *ast.CallExpr:
		if i := indexOf(parent.Args, child); i >= 0 {
			return f.argument(parent, i)
		}
	case *ast.BinaryExpr:
		return f.operand(parent, child)
	case *ast.UnaryExpr:
		return f.unary(parent)
	case *ast.IfStmt:
		return truth(false, parent) // a test's `if` guards the complaint
	case *ast.ForStmt:
		return like(types.Typ[types.Bool])
	case *ast.SelectorExpr:
		if parent.Sel.Name == "Error" {
			return perhaps(errorType())
		}
		return []hint{{selected: true}}
	case *ast.AssignStmt:
		if i := indexOf(parent.Rhs, child); i >= 0 && len(parent.Lhs) == len(parent.Rhs) {
			return f.target(parent.Lhs[i], nil)
		} else if i := indexOf(parent.Lhs, child); i >= 0 && len(parent.Lhs) == len(parent.Rhs) {
			return f.as(parent.Rhs[i])
		}
	case *ast.IncDecStmt:
		return perhaps(types.Typ[types.Int])
	case *ast.ValueSpec:
		if i := indexOf(parent.Values, child); i >= 0 && len(parent.Names) == len(parent.Values) {
			return f.target(parent.Names[i], parent.Type)
		}
	case *ast.ReturnStmt:
		if want := f.returned(parent); want.Len() == len(parent.Results) {
			return like(want.At(indexOf(parent.Results, child)).Type())
		}
	case *ast.KeyValueExpr:
		if parent.Key == child {
			return f.as(parent.Value)
		} else if key, ok := parent.Key.(*ast.Ident); ok && isField(f.Info.Uses[key]) {
			return like(f.Info.TypeOf(key))
		}
		return f.hints(parent)
	case *ast.CompositeLit:
		if i := indexOf(parent.Elts, child); i >= 0 {
			return like(f.element(parent, i))
		}
	case *ast.IndexExpr:
		if parent.X == child {
			return container(typeOf(f.as(parent.Index)), f.hints(parent))
		} else if m, ok := f.underlyingOf(parent.X).(*types.Map); ok {
			return like(m.Key())
		}
		return perhaps(types.Typ[types.Int])
	case *ast.RangeStmt:
		var elements []hint
		if parent.Value != nil {
			elements = f.target(parent.Value, nil)
		}
		return container(nil, elements)
	}
	return nil
}

// element returns the type of a literal's ith element, or nil.
func (f *finder) element(lit *ast.CompositeLit, i int) types.Type {
	t := f.underlyingOf(lit)
	if pointer, ok := t.(*types.Pointer); ok { // a row of a []*T, whose & is left out
		t = pointer.Elem().Underlying()
	}
	switch t := t.(type) {
	case interface{ Elem() types.Type }:
		return t.Elem()
	case *types.Struct:
		if _, keyed := lit.Elts[i].(*ast.KeyValueExpr); !keyed && i < t.NumFields() {
			return t.Field(i).Type()
		}
	}
	return nil
}

func (f *finder) underlyingOf(e ast.Expr) types.Type {
	if t := f.Info.TypeOf(e); t != nil {
		return t.Underlying()
	}
	return nil
}

func isField(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && v.IsField()
}

func indexOf(list []ast.Expr, n ast.Node) int {
	return slices.IndexFunc(list, func(e ast.Expr) bool { return e == n })
}

// container returns a slice, or a map if the key is not an int, of the hinted elements.
func container(key types.Type, elements []hint) []hint {
	h := hint{typ: typeOf(elements), rank: constant}
	if h.typ == nil {
		h = hint{typ: anyType(), rank: guess}
	}
	if key == nil || key == types.Typ[types.Int] {
		h.typ = types.NewSlice(h.typ)
	} else {
		h.typ = types.NewMap(key, h.typ)
	}
	return []hint{h}
}

func (f *finder) operand(e *ast.BinaryExpr, child ast.Node) []hint {
	other := e.X
	if other == child {
		other = e.Y
	}
	switch e.Op {
	case token.LAND, token.LOR:
		return like(types.Typ[types.Bool])
	case token.NEQ:
		if check, ok := enclosing[*ast.IfStmt](f, e); ok && e.End() <= check.Cond.End() {
			return f.equalTo(other, check)
		}
	}
	return f.as(other)
}

func (f *finder) unary(e *ast.UnaryExpr) []hint {
	switch e.Op {
	case token.NOT:
		if check, ok := f.parents[e].(*ast.IfStmt); ok {
			return truth(true, check)
		}
		return like(types.Typ[types.Bool])
	case token.ARROW:
		if t := typeOf(f.hints(e)); t != nil {
			return like(types.NewChan(types.RecvOnly, t))
		}
		return perhaps(types.NewChan(types.RecvOnly, types.NewStruct(nil, nil)))
	case token.AND:
		if pointer, ok := typeOf(f.hints(e)).(*types.Pointer); ok {
			return like(pointer.Elem())
		}
		return nil
	}
	return like(typeOf(f.hints(e)))
}
