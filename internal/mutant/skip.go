package mutant

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// maxTable is the number of literals and names past which a composite literal is taken for data.
const maxTable = 100

// leftAlone reports whether nothing inside n is mutated.
func (w *walker) leftAlone(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.GenDecl:
		return n.Tok != token.VAR
	case *ast.FieldList:
		return true
	case ast.Stmt:
		return w.logs(n)
	case ast.Expr:
		return w.info.Types[n].IsType() || isArrayType(n) || w.fixed(n)
	}
	return false
}

// isArrayType also sees "[...]T", which the type checker does not record.
func isArrayType(e ast.Expr) bool {
	_, ok := e.(*ast.ArrayType)
	return ok
}

// fixed reports whether e stands where a change could not compile, is not
// safe, or makes no difference that an example should pin down.
func (w *walker) fixed(e ast.Expr) bool {
	constant := w.constant(e) != nil
	switch p := w.stack[len(w.stack)-1].(type) {
	case *ast.KeyValueExpr:
		return constant && p.Key == e || constant && w.inTable()
	case *ast.CaseClause:
		return constant
	case *ast.CompositeLit:
		return constant && w.inTable()
	case *ast.CallExpr:
		if t := w.info.Types[p.Fun]; t.IsType() {
			return types.Identical(t.Type.Underlying(), types.Typ[types.UnsafePointer])
		}
		switch w.callee(p) {
		case "make":
			_, isMap := w.typeOf(p).Underlying().(*types.Map)
			return len(p.Args) == 3 && e == p.Args[2] || isMap
		case "(*strings.Builder).Grow", "(*bytes.Buffer).Grow":
			return true
		case "panic", "errors.New", "fmt.Errorf":
			return constant && e == p.Args[0]
		}
	}
	return false
}

// inTable reports whether the node is part of a large composite literal.
func (w *walker) inTable() bool {
	var table ast.Node
	for _, n := range slices.Backward(w.stack) {
		if _, ok := n.(ast.Stmt); ok {
			break
		}
		if _, ok := n.(*ast.CompositeLit); ok {
			table = n
		}
	}
	count := 0
	for n := range ast.Preorder(table) {
		switch n.(type) {
		case *ast.BasicLit, *ast.Ident:
			if count++; count > maxTable {
				return true
			}
		}
	}
	return false
}

// callee gives the full name of the function that is called, or "".
func (w *walker) callee(call *ast.CallExpr) string {
	switch f := typeutil.Callee(w.info, call).(type) {
	case *types.Func:
		return f.FullName()
	case *types.Builtin:
		return f.Name()
	}
	return ""
}

// logs reports whether the statement only writes to a log.
func (w *walker) logs(s ast.Stmt) bool {
	var call *ast.CallExpr
	switch s := s.(type) {
	case *ast.ExprStmt:
		call, _ = ast.Unparen(s.X).(*ast.CallExpr)
	case *ast.DeferStmt:
		call = s.Call
	}
	if call == nil || w.options.Logging {
		return false
	}
	f, ok := typeutil.Callee(w.info, call).(*types.Func)
	// Inside a logging package, logging is the behaviour.
	if !ok || f.Pkg() == nil || isLogging(w.pkg) {
		return false
	}
	if recv := f.Signature().Recv(); recv != nil && !isLogging(f.Pkg()) {
		return strings.HasSuffix(strings.ToLower(path.Ext(recv.Type().String())), "logger") && isLevel(f.Name())
	}
	return isLogging(f.Pkg())
}

func isLogging(p *types.Package) bool {
	return slices.Contains([]string{"log", "slog", "zap", "zerolog", "logrus", "logr", "klog", "glog", "hclog", "logger", "logging"}, p.Name())
}

func isLevel(method string) bool {
	return slices.ContainsFunc([]string{"Trace", "Debug", "Info", "Warn", "Error", "Print", "Log"}, func(level string) bool {
		return strings.HasPrefix(method, level)
	})
}

// writesShared reports whether the code can leave something behind for a later test to see.
func (w *walker) writesShared(root ast.Node) bool {
	for n := range ast.Preorder(root) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			if slices.ContainsFunc(n.Lhs, w.global) {
				return true
			}
		case *ast.IncDecStmt:
			if w.global(n.X) {
				return true
			}
		case *ast.UnaryExpr:
			if (n.Op == token.AND || n.Op == token.ARROW) && w.global(n.X) {
				return true
			}
		case *ast.SendStmt:
			if w.global(n.Chan) {
				return true
			}
		case *ast.CallExpr:
			switch name := w.callee(n); name {
			case "os.Setenv", "os.Unsetenv", "os.Chdir":
				return true
			case "delete", "clear", "close", "copy":
				if w.global(n.Args[0]) {
					return true
				}
			default:
				if strings.HasPrefix(name, "(*") && !strings.HasPrefix(name, "(*regexp.") && w.global(n.Fun) {
					return true
				}
			}
		}
	}
	return false
}

// global reports whether e is a package-level variable or a part of one.
func (w *walker) global(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := w.info.Uses[e].(*types.Var)
		return ok && v.Pkg() != nil && v.Parent() == v.Pkg().Scope()
	case *ast.SelectorExpr:
		return w.global(e.Sel) || w.global(e.X)
	case *ast.IndexExpr:
		return w.global(e.X)
	case *ast.SliceExpr:
		return w.global(e.X)
	case *ast.StarExpr:
		return w.global(e.X)
	}
	return false
}

// pure reports whether evaluating e calls nothing and receives nothing.
func (w *walker) pure(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if name := w.callee(n); name != "len" && name != "cap" && !w.info.Types[n.Fun].IsType() {
				return false
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		}
	}
	return true
}
