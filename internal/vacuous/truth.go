package vacuous

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

const withItself = "it only compares a value with itself"

// findAliases notes the names in a body that stand for one value throughout.
func (w *walker) findAliases(body *ast.BlockStmt) {
	spoil := func(e ast.Expr) {
		if e == nil {
			return
		}
		for n := range ast.Preorder(e) {
			if name, ok := n.(*ast.Ident); ok {
				w.aliases[name.Name] = nil
				return
			}
		}
	}
	defined := map[string]bool{}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for i, left := range n.Lhs {
				name, plain := left.(*ast.Ident)
				if !plain || n.Tok != token.DEFINE || len(n.Lhs) != len(n.Rhs) || defined[name.Name] {
					spoil(left)
				} else if _, known := w.aliases[name.Name]; !known {
					w.aliases[name.Name] = n.Rhs[i]
				}
				if plain {
					defined[name.Name] = true
				}
			}
		case *ast.IncDecStmt:
			spoil(n.X)
		case *ast.RangeStmt:
			spoil(n.Key)
			spoil(n.Value)
		case *ast.UnaryExpr:
			if _, literal := n.X.(*ast.CompositeLit); n.Op == token.AND && !literal {
				spoil(n.X)
			}
		case *ast.Field:
			for _, name := range n.Names {
				spoil(name)
			}
		case *ast.ValueSpec:
			for _, name := range n.Names {
				spoil(name)
			}
		case *ast.CallExpr: // a method may change what it is called on
			if method, ok := n.Fun.(*ast.SelectorExpr); ok {
				spoil(method.X)
			}
		}
	}
}

// resolve follows a name to the literal, or to the other unchanging name, that it was given.
func (w *walker) resolve(e ast.Expr) ast.Expr {
	for range 10 {
		name, ok := ast.Unparen(e).(*ast.Ident)
		if !ok {
			break
		}
		switch value := w.aliases[name.Name].(type) {
		case *ast.BasicLit, *ast.CompositeLit:
			return value
		case *ast.Ident:
			if w.aliases[value.Name] == nil && value.Name != "true" && value.Name != "false" {
				return name
			}
			e = value
		default:
			return name
		}
	}
	return ast.Unparen(e)
}

// same reports whether two expressions must have one value. Two calls need not.
func (w *walker) same(a, b ast.Expr) bool {
	a, b = w.resolve(a), w.resolve(b)
	for n := range ast.Preorder(a) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if types.ExprString(n.Fun) != "len" {
				return false
			}
		case *ast.CompositeLit, *ast.FuncLit, *ast.UnaryExpr:
			if a == b {
				w.why = withItself
			}
			return a == b
		}
	}
	_, literal := a.(*ast.BasicLit)
	if types.ExprString(a) != types.ExprString(b) || w.floats && !literal {
		return false
	}
	w.why = withItself
	return true
}

// truth returns a condition's value, if that is plain from its text.
func (w *walker) truth(e ast.Expr) (value, known bool) {
	switch e := w.resolve(e).(type) {
	case *ast.Ident:
		return e.Name == "true", e.Name == "true" || e.Name == "false"
	case *ast.UnaryExpr:
		value, known = w.truth(e.X)
		return !value, known && e.Op == token.NOT
	case *ast.CallExpr:
		comparers := []string{"reflect.DeepEqual", "cmp.Equal", "bytes.Equal", "slices.Equal", "maps.Equal"}
		return true, len(e.Args) == 2 && slices.Contains(comparers, types.ExprString(e.Fun)) && w.same(e.Args[0], e.Args[1])
	case *ast.BinaryExpr:
		return w.binary(e)
	}
	return false, false
}

func (w *walker) binary(e *ast.BinaryExpr) (value, known bool) {
	switch e.Op {
	case token.LAND, token.LOR:
		decides := e.Op == token.LOR
		x, xKnown := w.truth(e.X)
		y, yKnown := w.truth(e.Y)
		if xKnown && x == decides || yKnown && y == decides {
			return decides, true
		}
		return !decides, xKnown && yKnown
	case token.EQL, token.NEQ, token.LSS, token.GTR, token.LEQ, token.GEQ:
		if w.same(e.X, e.Y) {
			return e.Op == token.EQL || e.Op == token.LEQ || e.Op == token.GEQ, true
		}
		if x, y := w.number(e.X), w.number(e.Y); x != nil && y != nil {
			w.why = "it only compares constants"
			return constant.Compare(x, e.Op, y), true
		}
	}
	return false, false
}

func (w *walker) number(e ast.Expr) constant.Value {
	switch e := w.resolve(e).(type) {
	case *ast.BasicLit:
		if e.Kind == token.INT {
			return constant.MakeFromLiteral(e.Value, e.Kind, 0)
		}
	case *ast.BinaryExpr:
		if x, y := w.number(e.X), w.number(e.Y); x != nil && y != nil && (e.Op == token.ADD || e.Op == token.SUB || e.Op == token.MUL) {
			return constant.BinaryOp(x, e.Op, y)
		}
	}
	return nil
}

// tautology reports whether a call is an assertion of testify, Gomega or spec that always holds.
func (w *walker) tautology(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	name, args := strings.TrimSuffix(method.Sel.Name, "f"), call.Args
	if subject, ok := method.X.(*ast.CallExpr); ok && strings.HasSuffix(types.ExprString(subject.Fun), "Expect") && len(subject.Args) > 0 {
		if len(args) == 1 && (name == "To" || name == "Should") {
			matcher, ok := args[0].(*ast.CallExpr)
			if !ok {
				return false
			}
			_, name, _ = strings.Cut("."+strings.TrimPrefix(types.ExprString(matcher.Fun), "gomega."), ".")
			args = matcher.Args
		}
		name, args = strings.TrimPrefix(strings.TrimPrefix(name, "To"), "Be"), append([]ast.Expr{subject.Args[len(subject.Args)-1]}, args...)
	} else if library := types.ExprString(method.X); (library == "assert" || library == "require") && len(args) > 0 {
		args = args[1:]
	} else if w.suite == "" || !slices.Contains([]string{w.suite, w.suite + ".Require()", w.suite + ".Assert()"}, library) {
		return false
	}
	switch {
	case len(args) == 0:
	case name == "True" || name == "False":
		value, known := w.truth(args[0])
		return known && value == (name == "True")
	case name == "Nil" || name == "NoError":
		return types.ExprString(args[0]) == "nil"
	case len(args) > 1 && slices.Contains([]string{"Equal", "EqualValues", "Exactly", "Same", "DeepEqual", "ElementsMatch"}, name):
		value, known := w.binary(&ast.BinaryExpr{X: args[0], Op: token.EQL, Y: args[1]})
		return known && value
	}
	return false
}
