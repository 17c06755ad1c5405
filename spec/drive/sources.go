package drive

import (
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"runtime"
	"strings"
	"sync"
)

// Sources reads functions' source to tell whether they could fail a test. Ask
// it only when an outcome shows no check: it parses a file the first time that
// it meets it. The zero value is ready, and safe for concurrent use.
type Sources struct {
	mu    sync.Mutex
	files map[string]map[int]bool // by file and line, whether a function that starts there is inert
}

// Inert reports whether the function fn certainly never fails a test nor hands
// its t to anything that could. When the source is not to be had, it is false.
// An inert function can still check through a value that was given t elsewhere,
// so ask about the function that made the subject or world as well.
func (s *Sources) Inert(fn any) bool {
	f := runtime.FuncForPC(reflect.ValueOf(fn).Pointer())
	if f == nil {
		return false
	}
	file, line := f.FileLine(f.Entry())
	s.mu.Lock()
	defer s.mu.Unlock()
	lines, ok := s.files[file]
	if !ok {
		if s.files == nil {
			s.files = map[string]map[int]bool{}
		}
		lines = inertLines(file)
		s.files[file] = lines
	}
	return lines[line]
}

// inertLines judges each function in a file. A function's entry is on its first
// line, or on that of its first statement when it needs no prologue; where two
// functions claim a line, both must be inert.
func inertLines(filename string) map[int]bool {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, filename, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	lines := map[int]bool{}
	for _, decl := range file.Decls {
		carriers := carriersIn(decl)
		ast.Inspect(decl, func(n ast.Node) bool {
			var body *ast.BlockStmt
			switch fn := n.(type) {
			case *ast.FuncDecl:
				body = fn.Body
			case *ast.FuncLit:
				body = fn.Body
			}
			if body == nil {
				return true
			}
			inert, last := !mayFail(body, carriers), n.Pos()
			if inert || !holdsFunc(body) {
				last = body.End()
			}
			for line := fset.Position(n.Pos()).Line; line <= fset.Position(last).Line; line++ {
				others, claimed := lines[line]
				lines[line] = inert && (others || !claimed)
			}
			return true
		})
	}
	return lines
}

func holdsFunc(body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		_, isFunc := n.(*ast.FuncLit)
		found = found || isFunc
		return !found
	})
	return found
}

// carriersIn returns the names in a declaration that may hold a test's t:
// parameters of such a type, and variables that were made from them.
func carriersIn(decl ast.Decl) map[string]bool {
	names := map[string]bool{}
	ast.Inspect(decl, func(n ast.Node) bool {
		var targets, values []ast.Expr
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv != nil && len(n.Recv.List) > 0 && len(n.Recv.List[0].Names) > 0 {
				names[n.Recv.List[0].Names[0].Name] = true // a suite, perhaps
			}
		case *ast.Field:
			for _, name := range n.Names {
				names[name.Name] = names[name.Name] || isTestType(n.Type)
			}
		case *ast.AssignStmt:
			targets, values = n.Lhs, n.Rhs
		case *ast.ValueSpec:
			for _, name := range n.Names {
				targets = append(targets, name)
			}
			values = n.Values
		}
		for _, value := range values {
			for _, target := range targets {
				if name, ok := target.(*ast.Ident); ok && mayFail(value, names) {
					names[name.Name] = true
				}
			}
		}
		return true
	})
	delete(names, "_")
	return names
}

func isTestType(expr ast.Expr) bool {
	if star, ok := expr.(*ast.StarExpr); ok {
		expr = star.X
	}
	if sel, ok := expr.(*ast.SelectorExpr); ok {
		expr = sel.Sel
	}
	name, ok := expr.(*ast.Ident)
	return ok && (name.Name == "T" || name.Name == "TB" || name.Name == "TestingT")
}

// mayFail reports whether code uses a carrier for more than logging and the
// like, or calls something whose name says that it checks.
func mayFail(code ast.Node, carriers map[string]bool) (may bool) {
	var visit func(n ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ExprStmt:
			if call, ok := n.X.(*ast.CallExpr); ok && lacksMatcher(call) {
				ast.Inspect(call.Args[1], visit)
				return false
			}
		case *ast.SelectorExpr:
			if _, plain := n.X.(*ast.Ident); plain && harmless(n.Sel.Name) {
				return false
			}
		case *ast.Ident:
			may = may || carriers[n.Name] || soundsLikeCheck(n.Name)
		}
		return !may
	}
	ast.Inspect(code, visit)
	return may
}

// lacksMatcher reports a call such as spec.Expect(t, x) that stands alone.
func lacksMatcher(call *ast.CallExpr) bool {
	sel, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) != 2 {
		return false
	}
	pkg, ok := sel.X.(*ast.Ident)
	return ok && pkg.Name == "spec" && strings.HasPrefix(sel.Sel.Name, "Expect")
}

func harmless(method string) bool {
	switch method {
	case "Log", "Logf", "Name", "Attach", "AttachAs", "TempDir", "Setenv", "Chdir", "Context", "Cleanup",
		"Skip", "Skipf", "SkipNow", "Pending":
		return true
	}
	return false
}

func soundsLikeCheck(name string) bool {
	name = strings.ToLower(name)
	for _, prefix := range []string{"assert", "require", "expect", "must", "verify", "fatal", "panic", "eventually", "consistently"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
