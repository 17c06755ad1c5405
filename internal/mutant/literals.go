package mutant

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// maxConstant is the length of the longest constant expression whose literals are mutated one by one.
const maxConstant = 80

func literals(w *walker, n ast.Node) {
	e, ok := n.(ast.Expr)
	if !ok || w.constant(e) == nil {
		return
	}
	switch v := w.constant(e); {
	case v.Kind() == constant.Bool:
		if id, ok := e.(*ast.Ident); ok && (id.Name == "true" || id.Name == "false") {
			w.otherConstant(e, e.Pos(), strconv.FormatBool(!constant.BoolVal(v)))
		}
	case v.Kind() == constant.String:
		if _, ok := e.(*ast.BasicLit); ok && constant.StringVal(v) == "" {
			w.otherConstant(e, e.Pos(), `"pawl"`)
		} else if ok {
			w.otherConstant(e, e.Pos(), `""`)
		}
	case e.End()-e.Pos() <= maxConstant:
		for inner := range ast.Preorder(e) {
			if lit, ok := inner.(*ast.BasicLit); ok {
				for _, other := range neighbours(lit) {
					if w.otherConstant(e, lit.Pos(), w.between(e.Pos(), lit.Pos())+other+w.between(lit.End(), e.End())) {
						break
					}
				}
			}
		}
	}
}

// neighbours writes the numbers next to a literal, the better choice first.
func neighbours(lit *ast.BasicLit) (others []string) {
	v := constant.MakeFromLiteral(lit.Value, lit.Kind, 0)
	if v.Kind() != constant.Int && v.Kind() != constant.Float {
		return nil
	}
	for _, op := range []token.Token{token.ADD, token.SUB} {
		other := constant.BinaryOp(v, op, constant.MakeInt64(1))
		n, exact := constant.Uint64Val(constant.ToInt(other))
		lower := strings.ToLower(lit.Value)
		switch {
		case constant.Sign(other) < 0:
		case lit.Kind == token.FLOAT:
			f, _ := constant.Float64Val(other)
			text := strconv.FormatFloat(f, 'g', -1, 64)
			if !strings.ContainsAny(text, ".e") {
				text += ".0"
			}
			others = append(others, text)
		case lit.Kind == token.CHAR:
			others = append(others, strconv.QuoteRune(rune(n)))
		case exact && strings.HasPrefix(lower, "0x"):
			others = append(others, "0x"+strconv.FormatUint(n, 16))
		case exact && len(lower) > 1 && lower[0] == '0' && lower[1] != 'b':
			others = append(others, "0"+strconv.FormatUint(n, 8))
		default:
			others = append(others, other.ExactString())
		}
	}
	if lit.Value == "1" {
		slices.Reverse(others)
	}
	return others
}

// otherConstant adds the mutant that puts another constant in place of e, if
// that compiles and differs. A constant whose type cannot be named has none.
func (w *walker) otherConstant(e ast.Expr, at token.Pos, text string) bool {
	name := w.spell(w.typeOf(e), e.Pos())
	if t, ok := w.info.TypeOf(e).(*types.Basic); name == "" || w.cgo && ok && t.Info()&types.IsUntyped != 0 { // it may be one of C's
		return false
	}
	written, ok := w.eval(e.Pos(), name+"("+w.text(e)+")")
	other, ok2 := w.eval(e.Pos(), name+"("+text+")")
	if !ok || !ok2 || written.Value == nil || other.Value == nil ||
		constant.Compare(written.Value, token.EQL, other.Value) || !w.allows(e, other.Value) {
		return false
	}
	m := w.add(e, at, e.Pos(), e.End(), text)
	m.compiled = " " + text
	w.wrap(m, e.Pos(), e.End(), probe+"Pick["+name+"]("+site+",", ","+text+")"+resume(w.tokens, e.End(), text))
	return true
}

// allows reports whether the compiler would accept the value v in place of the constant e.
func (w *walker) allows(e ast.Expr, v constant.Value) bool {
	if v.Kind() == constant.String {
		_, indexed := w.parent().(*ast.IndexExpr)
		_, sliced := w.parent().(*ast.SliceExpr)
		return !sliced && (!indexed || w.parent().(*ast.IndexExpr).X != e)
	}
	divides := func(op token.Token) bool {
		return op == token.QUO || op == token.REM || op == token.QUO_ASSIGN || op == token.REM_ASSIGN
	}
	switch p := w.parent().(type) {
	case *ast.BinaryExpr:
		return p.Y != e || (!divides(p.Op) || constant.Sign(v) != 0) && (!isShift(p.Op) || constant.Sign(v) >= 0)
	case *ast.AssignStmt:
		return !divides(p.Tok) || constant.Sign(v) != 0
	case *ast.IndexExpr:
		if _, isMap := w.typeOf(p.X).Underlying().(*types.Map); !isMap {
			return w.ascending(e, v, w.length(p.X)-1, p.Index)
		}
	case *ast.SliceExpr:
		return w.ascending(e, v, w.length(p.X), p.Low, p.High, p.Max)
	case *ast.CallExpr:
		if w.callee(p) == "make" {
			return w.ascending(e, v, unbounded, p.Args[1:]...)
		}
	}
	return true
}

const unbounded = 1 << 62

// length is the number of elements in e, where the compiler knows it.
func (w *walker) length(e ast.Expr) int64 {
	if v := w.constant(e); v != nil && v.Kind() == constant.String {
		return int64(len(constant.StringVal(v)))
	}
	t := w.typeOf(e).Underlying()
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem().Underlying()
	}
	if a, ok := t.(*types.Array); ok {
		return a.Len()
	}
	return unbounded
}

// ascending reports whether the constant indexes rise from 0 to limit, once e is v.
func (w *walker) ascending(e ast.Expr, v constant.Value, limit int64, indexes ...ast.Expr) bool {
	values := []int64{0}
	for _, index := range indexes {
		c := w.constant(index)
		if index == e {
			c = v
		}
		if c != nil {
			n, _ := constant.Int64Val(constant.ToInt(c))
			values = append(values, n)
		}
	}
	return slices.IsSorted(append(values, limit))
}
