package vacuous

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/source"
)

// A Probe is a place where production code asks whether it is under test.
type Probe struct {
	Line int
	How  string
}

// Probes returns those of a file, less the ones that //pawl:ignore excuses.
func Probes(f *source.File) []Probe {
	var asks []string
	for _, spec := range f.Syntax.Imports {
		if spec.Path.Value == `"testing"` {
			name := "testing"
			if spec.Name != nil {
				name = spec.Name.Name
			}
			asks = append(asks, strings.TrimPrefix(name+".Testing", ".."))
		}
	}
	var found []Probe
	ignored := f.Ignored()
	add := func(n ast.Node, how string) {
		if line := f.Line(n.Pos()); ignored[line] == "" {
			found = append(found, Probe{line, how})
		}
	}
	for _, d := range f.Decls() {
		text := source.Join(f.TokensOf(d.Node))
		ownName := strings.Contains(text, "os . Args") || strings.Contains(text, "os . Executable")
		ast.PreorderStack(d.Node, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr, *ast.Ident:
				if name := types.ExprString(n.(ast.Expr)); slices.Contains(asks, name) {
					add(n, name)
				}
			case *ast.BasicLit:
				value, _ := strconv.Unquote(n.Value)
				call, isArg := stack[len(stack)-1].(*ast.CallExpr)
				switch {
				case isArg && strings.HasSuffix(types.ExprString(call.Fun), ".Lookup") && strings.HasPrefix(value, "test.") && strings.Contains(text, "flag ."):
					add(n, "the flag "+value)
				case ownName && (value == ".test" || value == ".test.exe" || strings.HasPrefix(value, "-test.")):
					add(n, "its own command line")
				case value == "testing.tRunner" || value == "_test.go" && strings.Contains(text, "runtime . Caller"):
					add(n, "its callers")
				}
			}
			return true
		})
	}
	return found
}

// A Pinned is a function that ignores its input, and returns the very value that a test expects of it.
type Pinned struct {
	Line        int
	Func, Value string
}

// Pins returns the functions of a file that have become constant since before, and that
// the tests pin. It asks for the tests only if there is such a function.
func Pins(now, before *source.File, tests func() []*source.File) []Pinned {
	wasConstant := map[string]bool{}
	for _, d := range before.Decls() {
		if fn, ok := d.Node.(*ast.FuncDecl); ok && constantResult(fn) != nil {
			wasConstant[d.Name] = true
		}
	}
	var found []Pinned
	ignored := now.Ignored()
	for _, d := range now.Decls() {
		fn, ok := d.Node.(*ast.FuncDecl)
		if !ok || wasConstant[d.Name] {
			continue
		}
		value := constantResult(fn)
		if value == nil || ignored[now.Line(value.Pos())] != "" || ignored[now.Line(fn.Pos())] != "" {
			continue
		}
		// A name or a code is rightly constant. A sum of what a test has put in is not.
		takesInput, counts := fn.Type.Params.NumFields() > 0, fn.Recv != nil && value.Kind != token.STRING
		if slices.ContainsFunc(tests(), func(test *source.File) bool {
			pinned, fed := pinnedIn(test, fn.Name.Name, value.Value)
			return pinned && (takesInput || counts && fed)
		}) {
			found = append(found, Pinned{now.Line(value.Pos()), d.Name, value.Value})
		}
	}
	return found
}

// constantResult returns the literal, if all that a function does is to return one that is not zero.
func constantResult(fn *ast.FuncDecl) *ast.BasicLit {
	if fn.Body == nil || len(fn.Body.List) != 1 {
		return nil
	}
	s, ok := fn.Body.List[0].(*ast.ReturnStmt)
	if !ok || len(s.Results) == 0 || len(s.Results) > 2 || len(s.Results) == 2 && types.ExprString(s.Results[1]) != "nil" {
		return nil
	}
	value, ok := s.Results[0].(*ast.BasicLit)
	if !ok || value.Value == "0" || value.Value == `""` {
		return nil
	}
	return value
}

// pinnedIn reports whether some declaration calls name and holds the value, and whether
// it also hands arguments to another method of the same receiver.
func pinnedIn(test *source.File, name, value string) (pinned, fed bool) {
	for _, d := range test.Decls() {
		calls, holds, receiver, feeds := false, false, "", map[string]bool{}
		for n := range ast.Preorder(d.Node) {
			switch n := n.(type) {
			case *ast.BasicLit:
				holds = holds || n.Value == value
			case *ast.CallExpr:
				owner, called := "", types.ExprString(n.Fun)
				if method, ok := n.Fun.(*ast.SelectorExpr); ok {
					owner, called = types.ExprString(method.X), method.Sel.Name
				}
				if called == name {
					calls, receiver = true, owner
				} else if len(n.Args) > 0 {
					feeds[owner] = true
				}
			}
		}
		if calls && holds {
			pinned, fed = true, fed || feeds[receiver]
		}
	}
	return pinned, fed
}
