package mutant

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A swap is what an operator becomes, and the probe's function that does both.
type swap struct {
	to     token.Token
	helper string
}

func boundaryOf(op token.Token) swap {
	return map[token.Token]swap{
		token.LSS: {token.LEQ, "Lss"}, token.LEQ: {token.LSS, "Leq"},
		token.GTR: {token.GEQ, "Gtr"}, token.GEQ: {token.GTR, "Geq"},
	}[op]
}

func arithmeticOf(op token.Token) swap {
	return map[token.Token]swap{
		token.ADD: {token.SUB, "Add"}, token.SUB: {token.ADD, "Sub"},
		token.MUL: {token.QUO, "Mul"}, token.QUO: {token.MUL, "Quo"}, token.REM: {token.MUL, "Rem"},
	}[op]
}

func bitwiseOf(op token.Token) swap {
	return map[token.Token]swap{
		token.AND: {token.OR, "BitAnd"}, token.OR: {token.AND, "BitOr"},
		token.XOR: {token.AND, "Xor"}, token.AND_NOT: {token.AND, "AndNot"},
		token.SHL: {token.SHR, "Shl"}, token.SHR: {token.SHL, "Shr"},
	}[op]
}

func negationOf(op token.Token) token.Token {
	return map[token.Token]token.Token{
		token.EQL: token.NEQ, token.NEQ: token.EQL,
		token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR,
	}[op]
}

// binary returns n if it is an operation whose value is not a constant.
func (w *walker) binary(n ast.Node) (*ast.BinaryExpr, bool) {
	e, ok := n.(*ast.BinaryExpr)
	return e, ok && w.constant(e) == nil
}

func (w *walker) unary(n ast.Node, op token.Token) (*ast.UnaryExpr, bool) {
	e, ok := n.(*ast.UnaryExpr)
	return e, ok && e.Op == op && w.constant(e) == nil
}

func boundaries(w *walker, n ast.Node) {
	e, ok := w.binary(n)
	if !ok || !is(w.typeOf(e.X), types.IsOrdered) || !is(w.typeOf(e.Y), types.IsOrdered) {
		return
	}
	if s := boundaryOf(e.Op); s.helper != "" {
		w.operator(e, s, w.typeOf(e.X))
	}
}

func arithmetic(w *walker, n ast.Node) {
	if e, ok := w.binary(n); ok && w.swappable(e.Op, arithmeticOf(e.Op), w.typeOf(e), e.Y) {
		w.operator(e, arithmeticOf(e.Op), w.typeOf(e))
	}
}

func bitwise(w *walker, n ast.Node) {
	if e, ok := w.binary(n); ok && w.swappable(e.Op, bitwiseOf(e.Op), w.typeOf(e), e.Y) {
		w.operator(e, bitwiseOf(e.Op), w.typeOf(e))
	}
	if e, ok := w.unary(n, token.XOR); ok && is(w.typeOf(e), types.IsInteger) {
		w.dropOperator(e, "Com")
	}
}

// swappable reports whether the swap compiles and can make a difference, with y on the right.
func (w *walker) swappable(op token.Token, s swap, t types.Type, y ast.Expr) bool {
	if s.helper == "" || !is(t, types.IsNumeric) || !is(w.typeOf(y), types.IsNumeric) {
		return false
	}
	switch op {
	case token.MUL, token.QUO:
		return !w.equals(y, 0) && !w.equals(y, 1) && !w.equals(y, -1)
	case token.ADD, token.SUB, token.SHL, token.SHR:
		return !w.equals(y, 0)
	}
	return true
}

func signs(w *walker, n ast.Node) {
	if e, ok := w.unary(n, token.SUB); ok && is(w.typeOf(e), types.IsNumeric) {
		w.dropOperator(e, "Neg")
	}
	if e, ok := n.(*ast.UnaryExpr); ok && e.Op == token.SUB && w.constant(e) != nil {
		w.otherConstant(e, e.OpPos, w.text(e.X))
	}
}

func negations(w *walker, n ast.Node) {
	if e, ok := w.unary(n, token.NOT); ok {
		w.onBool(w.add(e, e.OpPos, e.Pos(), e.End(), w.text(e.X)), e, "Not")
	}
	e, ok := w.binary(n)
	if !ok || negationOf(e.Op) == token.ILLEGAL {
		return
	}
	replacement := w.swapped(e, negationOf(e.Op))
	if e.Op != token.EQL && e.Op != token.NEQ && !is(w.typeOf(e.X), types.IsInteger|types.IsString) {
		replacement = "!(" + w.text(e) + ")" // NaN is neither less nor greater
	}
	w.onBool(w.add(e, e.OpPos, e.Pos(), e.End(), replacement), e, "Not")
}

func logicals(w *walker, n ast.Node) {
	e, ok := w.binary(n)
	if !ok || e.Op != token.LAND && e.Op != token.LOR {
		return
	}
	to, helper := token.LOR, "And"
	if e.Op == token.LOR {
		to, helper = token.LAND, "Or"
	}
	m := w.add(e, e.OpPos, e.Pos(), e.End(), w.swapped(e, to))
	if w.plainBool(e) {
		flip := probe + "Flip(" + site + ","
		w.wrap(m, e.Pos(), e.X.End(), probe+helper+"("+site+","+flip, ")")
		w.wrap(m, e.Y.Pos(), e.End(), flip, "))")
	}
}

func conditions(w *walker, n ast.Node) {
	e, ok := n.(ast.Expr)
	if !ok || len(w.stack) == 0 || w.constant(e) != nil {
		return
	}
	switch p := w.stack[len(w.stack)-1].(type) {
	case *ast.IfStmt:
		if p.Else == nil && w.onlyLogs(p.Body.List) {
			return
		}
		w.force(e, true)
		if m := w.force(e, false); p.Else == nil {
			m.twins = w.removers(p.Body.List)
		}
	case *ast.ForStmt:
		w.force(e, false)
	case *ast.CaseClause:
		if s, ok := w.stack[len(w.stack)-3].(*ast.SwitchStmt); ok && s.Tag == nil {
			w.force(e, true)
			w.force(e, false)
		}
	}
}

// force fixes a condition's value. The condition is still evaluated, for its effects.
func (w *walker) force(e ast.Expr, value bool) *Mutant {
	helper, literal, op := "True", "true", token.LOR
	if !value {
		helper, literal, op = "False", "false", token.LAND
	}
	whole := w.operand(e, op.Precedence()) + " " + op.String() + " " + literal
	if !w.pure(e) {
		literal = whole
	}
	m := w.add(e, e.Pos(), e.Pos(), e.End(), literal)
	m.compiled = whole
	w.onBool(m, e, helper)
	return m
}

// onBool passes e through one of the probe's functions on bool.
func (w *walker) onBool(m *Mutant, e ast.Expr, helper string) {
	if w.plainBool(e) {
		w.wrap(m, e.Pos(), e.End(), probe+helper+"("+site+",", ")")
	}
}

// operator adds the mutant that swaps e's operator, whose operands have type t.
func (w *walker) operator(e *ast.BinaryExpr, s swap, t types.Type) {
	m := w.add(e, e.OpPos, e.Pos(), e.End(), w.swapped(e, s.to))
	if is(w.typeOf(e), types.IsBoolean) && !w.plainBool(e) {
		return
	}
	if call, ok := w.generic(s.helper, e, t); ok {
		w.wrap(m, e.Pos(), e.End(), call, ")")
		w.replace(m, e.OpPos, e.Op, ",")
	}
}

func (w *walker) dropOperator(e *ast.UnaryExpr, helper string) {
	m := w.add(e, e.OpPos, e.Pos(), e.End(), w.text(e.X))
	if call, ok := w.generic(helper, e, w.typeOf(e)); ok {
		w.wrap(m, e.Pos(), e.End(), call, ")")
		w.replace(m, e.OpPos, e.Op, "")
	}
}

// generic opens a call that computes e. It names the type where the operands do not settle it.
func (w *walker) generic(helper string, e ast.Expr, t types.Type) (call string, ok bool) {
	if w.contextual(e) {
		name := w.spell(t, e.Pos())
		if name == "" {
			return "", false
		}
		helper += "[" + name + "]"
	}
	return probe + helper + "(" + site + ",", true
}

// swapped writes e with another operator, and the parentheses that keep its shape.
func (w *walker) swapped(e *ast.BinaryExpr, to token.Token) string {
	right := w.between(e.OpPos+token.Pos(len(e.Op.String())), e.Y.Pos()) + w.operand(e.Y, to.Precedence()+1)
	if strings.ContainsAny(right[:1], "+-*/&^<") {
		right = " " + right
	}
	text := w.operand(e.X, to.Precedence()) + w.between(e.X.End(), e.OpPos) + to.String() + right
	if p, ok := w.stack[len(w.stack)-1].(*ast.BinaryExpr); ok && to.Precedence() < e.Op.Precedence() {
		if p.Op.Precedence() > to.Precedence() || p.Op.Precedence() == to.Precedence() && p.Y == ast.Expr(e) {
			return "(" + text + ")"
		}
	}
	return text
}

// operand writes e so that it binds at least as tightly as the precedence.
func (w *walker) operand(e ast.Expr, precedence int) string {
	if b, ok := e.(*ast.BinaryExpr); ok && b.Op.Precedence() < precedence {
		return "(" + w.text(e) + ")"
	}
	return w.text(e)
}
