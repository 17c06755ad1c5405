package mutant

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

const on = probe + "On(" + site + ")"

// listed reports whether the statement stands in a list, and not in the header of another.
func (w *walker) listed(s ast.Stmt) bool {
	switch p := w.stack[len(w.stack)-1].(type) {
	case *ast.BlockStmt, *ast.CaseClause, *ast.LabeledStmt:
		return true
	case *ast.CommClause:
		return p.Comm != s
	}
	return false
}

// instead adds the mutant that runs another statement in place of s, when the condition holds.
func (w *walker) instead(s ast.Stmt, at token.Pos, other, condition string) *Mutant {
	m := w.add(s, at, s.Pos(), s.End(), other)
	before, after := " if"+condition+" {"+other+"} else {", "}"
	if !w.listed(s) {
		before, after = " func() {"+before, "}}()"
	}
	w.wrap(m, s.Pos(), s.End(), before, after)
	return m
}

// remove adds the mutant of n that skips the statements.
func (w *walker) remove(n ast.Node, at token.Pos, list []ast.Stmt) *Mutant {
	from, to := list[0].Pos(), list[len(list)-1].End()
	m := w.add(n, at, from, to, "")
	m.compiled = "if 0 != 0 {" + m.Original() + "}"
	w.wrap(m, from, to, " if !"+on+" {", "}")
	return m
}

func statements(w *walker, n ast.Node) {
	if s, ok := n.(ast.Stmt); ok && w.removable(s) && w.listed(s) {
		w.remove(s, s.Pos(), []ast.Stmt{s})
	}
}

func (w *walker) removable(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ExprStmt:
		return !w.terminal[s] && !w.logs(s)
	case *ast.DeferStmt, *ast.GoStmt, *ast.SendStmt:
		return !w.logs(s)
	case *ast.AssignStmt:
		named := func(e ast.Expr) bool { id, ok := e.(*ast.Ident); return !ok || id.Name != "_" }
		effect := func(e ast.Expr) bool { return !w.pure(e) }
		return s.Tok != token.DEFINE && (slices.ContainsFunc(s.Lhs, named) || slices.ContainsFunc(s.Rhs, effect))
	}
	return false
}

func branches(w *walker, n ast.Node) {
	body := func(at token.Pos, list []ast.Stmt) {
		kinds := w.removers(list)
		if len(kinds) == 0 {
			return
		}
		m := w.remove(n, at, list)
		m.twins = kinds[1:]
		if m.Ignored == "" && len(list) == 1 {
			m.Ignored = w.ignores[m.Start.Line]
		}
	}
	switch n := n.(type) {
	case *ast.IfStmt:
		body(n.Body.Lbrace, n.Body.List)
		if other, ok := n.Else.(*ast.BlockStmt); ok {
			body(other.Lbrace, other.List)
		}
	case *ast.RangeStmt:
		body(n.Body.Lbrace, n.Body.List)
	case *ast.CaseClause:
		body(n.Pos(), n.Body)
	case *ast.CommClause:
		body(n.Pos(), n.Body)
	}
}

// removers names the kinds that remove all of a body: none, or branch and perhaps statement.
func (w *walker) removers(list []ast.Stmt) []string {
	if w.onlyLogs(list) || w.terminal[list[len(list)-1]] {
		return nil
	}
	if jump, ok := unlabelled(list[len(list)-1]).(*ast.BranchStmt); ok && jump.Tok == token.FALLTHROUGH {
		return nil
	}
	if len(list) == 1 && w.removable(list[0]) {
		return []string{"branch", "statement"}
	}
	return []string{"branch"}
}

func (w *walker) onlyLogs(list []ast.Stmt) bool {
	return !slices.ContainsFunc(list, func(s ast.Stmt) bool {
		_, empty := s.(*ast.EmptyStmt)
		return !empty && !w.logs(s)
	})
}

func unlabelled(s ast.Stmt) ast.Stmt {
	if l, ok := s.(*ast.LabeledStmt); ok {
		return unlabelled(l.Stmt)
	}
	return s
}

// markTerminal marks s, and the statements inside it that make it terminating.
func (w *walker) markTerminal(s ast.Stmt) {
	w.terminal[s] = true
	var inner []ast.Stmt
	last := func(list []ast.Stmt) []ast.Stmt { return list[max(len(list)-1, 0):] }
	switch s := s.(type) {
	case *ast.BlockStmt:
		inner = last(s.List)
	case *ast.CaseClause:
		inner = last(s.Body)
	case *ast.CommClause:
		inner = last(s.Body)
	case *ast.LabeledStmt:
		inner = []ast.Stmt{s.Stmt}
	case *ast.IfStmt:
		inner = []ast.Stmt{s.Body, s.Else}
	case *ast.SwitchStmt:
		inner = s.Body.List
	case *ast.TypeSwitchStmt:
		inner = s.Body.List
	case *ast.SelectStmt:
		inner = s.Body.List
	}
	for _, s := range inner {
		w.markTerminal(s)
	}
}

func assignments(w *walker, n ast.Node) {
	s, ok := n.(*ast.AssignStmt)
	if !ok || s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		return
	}
	const compound = token.ADD_ASSIGN - token.ADD
	op := s.Tok - compound
	for _, other := range []swap{arithmeticOf(op), bitwiseOf(op)} {
		if w.swappable(op, other, w.typeOf(s.Lhs[0]), s.Rhs[0]) {
			rest := w.between(s.TokPos+token.Pos(len(s.Tok.String())), s.End())
			w.instead(s, s.TokPos, w.between(s.Pos(), s.TokPos)+(other.to+compound).String()+rest, on)
		}
	}
}

func increments(w *walker, n ast.Node) {
	if s, ok := n.(*ast.IncDecStmt); ok {
		w.instead(s, s.TokPos, w.between(s.Pos(), s.TokPos)+(token.INC+token.DEC-s.Tok).String(), on)
	}
}

func loops(w *walker, n ast.Node) {
	s, ok := n.(*ast.BranchStmt)
	if !ok || s.Tok != token.BREAK && s.Tok != token.CONTINUE {
		return
	}
	target := w.broken(s.Label)
	switch target.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		// A loop that ends a function may not gain a break.
		if !w.terminal[target] {
			other := (token.BREAK + token.CONTINUE - s.Tok).String()
			w.instead(s, s.Pos(), other+strings.TrimPrefix(w.text(s), s.Tok.String()), on)
		}
	}
}

// broken returns the statement that a break, with or without a label, would leave.
func (w *walker) broken(label *ast.Ident) ast.Stmt {
	for _, n := range slices.Backward(w.stack) {
		switch n := n.(type) {
		case *ast.LabeledStmt:
			if label != nil && n.Label.Name == label.Name {
				return n.Stmt
			}
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if label == nil {
				return n.(ast.Stmt)
			}
		}
	}
	return nil
}

func returns(w *walker, n ast.Node) {
	s, ok := n.(*ast.ReturnStmt)
	if !ok || len(s.Results) == 0 || w.function() == nil {
		return
	}
	var zeros []string
	results := w.function().Results()
	for v := range results.Variables() {
		zeros = append(zeros, w.zero(v.Type(), s.Pos()))
	}
	result := func(e ast.Expr, value, condition string) *Mutant {
		other := "return " + w.between(s.Results[0].Pos(), e.Pos()) + value + w.between(e.End(), s.End())
		m := w.instead(s, e.Pos(), other, condition)
		m.compiled = "if 0 == 0 {" + other + "} else {" + resume(w.tokens, s.Pos(), other) + m.Original() + "}"
		return m
	}
	if len(s.Results) != len(zeros) {
		if !slices.Contains(zeros, "") {
			result(s.Results[0], strings.Join(zeros, ", "), on)
		}
		return
	}
	for i, e := range s.Results {
		if zeros[i] == "" || w.isZero(e, results.At(i).Type()) {
			continue
		}
		m := result(e, zeros[i], w.differs(s, e, results.At(i).Type(), zeros[i]))
		if v := w.constant(e); v != nil && w.text(e) == "true" || isLiteral(e, token.STRING) && zeros[i] == `""` || w.text(e) == "1" && zeros[i] == "0" {
			m.twins = []string{"literal"}
		}
	}
}

func isLiteral(e ast.Expr, kind token.Token) bool {
	lit, ok := e.(*ast.BasicLit)
	return ok && lit.Kind == kind
}

// isZero reports whether e is plainly the zero value of t already.
func (w *walker) isZero(e ast.Expr, t types.Type) bool {
	if v := w.constant(e); v != nil && !types.IsInterface(t) {
		return w.equals(e, 0) || v.Kind() == constant.Bool && !constant.BoolVal(v) || v.Kind() == constant.String && constant.StringVal(v) == ""
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return w.info.Types[e].IsNil() || e.Name == "zero"
	case *ast.CompositeLit:
		return len(e.Elts) == 0 && strings.HasSuffix(w.zero(t, e.Pos()), "{}")
	}
	return w.text(e) == w.zero(t, e.Pos())
}

// differs writes the switch for a result. Where the result is a variable, the
// switch also tells whether it held anything but zero.
func (w *walker) differs(s *ast.ReturnStmt, e ast.Expr, t types.Type, zero string) string {
	_, variable := e.(*ast.Ident)
	simple := zero == "nil" || zero == `""` || zero == "0" && is(t, types.IsInteger)
	changes := slices.ContainsFunc(s.Results, func(e ast.Expr) bool { return !w.pure(e) })
	if !variable || !simple || changes || !types.Identical(w.typeOf(e), t) {
		return on
	}
	return probe + "If(" + site + "," + w.text(e) + " != " + zero + ")"
}
