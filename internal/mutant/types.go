package mutant

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
)

func (w *walker) constant(e ast.Expr) constant.Value { return w.info.Types[e].Value }

// equals reports whether e is the constant n.
func (w *walker) equals(e ast.Expr, n int64) bool {
	v := w.constant(e)
	return v != nil && constant.ToComplex(v).Kind() == constant.Complex && constant.Compare(v, token.EQL, constant.MakeInt64(n))
}

// typeOf returns the type that e ends up with. It is invalid where cgo hides it.
func (w *walker) typeOf(e ast.Expr) types.Type {
	if t := w.info.TypeOf(e); t != nil {
		return types.Default(t)
	}
	return types.Typ[types.Invalid]
}

// is reports whether t, or each type that a type parameter allows, has one of the properties.
func is(t types.Type, properties types.BasicInfo) bool {
	if _, ok := types.Unalias(t).(*types.TypeParam); !ok {
		b, ok := t.Underlying().(*types.Basic)
		return ok && b.Info()&properties != 0
	}
	var terms []*types.Term
	for _, b := range types.Typ {
		if b.Info()&properties != 0 && b.Info()&types.IsUntyped == 0 {
			terms = append(terms, types.NewTerm(true, b))
		}
	}
	return types.Satisfies(t, types.NewInterfaceType(nil, []types.Type{types.NewUnion(terms)}).Complete())
}

// plainBool reports whether e can be given to, and taken from, a function on bool.
// Where cgo hides the type it is taken to be, and the compiler has the last word.
func (w *walker) plainBool(e ast.Expr) bool {
	return types.Identical(w.typeOf(e), types.Typ[types.Bool]) || w.typeOf(e) == types.Typ[types.Invalid]
}

// eval type-checks an expression as if it stood at pos.
func (w *walker) eval(pos token.Pos, expr string) (types.TypeAndValue, bool) {
	tv, err := types.Eval(w.fset, w.pkg, pos, expr)
	return tv, err == nil
}

// spell returns how t is written at pos, or "" if it is hidden, private or not imported there.
func (w *walker) spell(t types.Type, pos token.Pos) string {
	name := types.TypeString(t, func(p *types.Package) string {
		for _, spec := range w.syntax.Imports {
			if imported := w.info.PkgNameOf(spec); imported != nil && imported.Imported() == p && imported.Name() != "_" && imported.Name() != "." {
				return imported.Name()
			}
		}
		return ""
	})
	if tv, ok := w.eval(pos, name); ok && tv.IsType() && types.Identical(tv.Type, t) {
		return name
	}
	return ""
}

// contextual reports whether e may take its type from its surroundings, as 1<<n does.
func (w *walker) contextual(e ast.Expr) bool {
	if w.constant(e) != nil {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && w.contextual(e.X)
	case *ast.BinaryExpr:
		return (isShift(e.Op) || w.contextual(e.Y)) && w.contextual(e.X)
	}
	return false
}

func isShift(op token.Token) bool { return op == token.SHL || op == token.SHR }

// zero returns how t's zero value is written at pos, or "".
func (w *walker) zero(t types.Type, pos token.Pos) string {
	_, parameter := types.Unalias(t).(*types.TypeParam)
	switch u := t.Underlying().(type) {
	case *types.Basic:
		switch {
		case u.Info()&types.IsBoolean != 0:
			return strconv.FormatBool(false)
		case u.Info()&types.IsString != 0:
			return `""`
		case u.Info()&types.IsNumeric != 0:
			return "0"
		case u.Kind() == types.Invalid:
			return ""
		}
	case *types.Struct, *types.Array:
		if name := w.spell(t, pos); name != "" {
			return name + "{}"
		}
		return ""
	}
	if !parameter {
		return "nil"
	}
	if name := w.spell(t, pos); name != "" {
		return "*new(" + name + ")"
	}
	return ""
}
