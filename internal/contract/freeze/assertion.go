package freeze

import (
	"go/ast"
	"slices"
	"strings"
)

// Asserts reports whether a call is, by its spelling, one that can fail a test: testing's
// own, pawl's, testify's, Gomega's, or a helper named like assertX, expectX or requireX.
func Asserts(call *ast.CallExpr) bool {
	fun := call.Fun
	if generic, ok := fun.(*ast.IndexExpr); ok {
		fun = generic.X
	}
	name, owner := lastName(fun), ""
	if method, ok := fun.(*ast.SelectorExpr); ok {
		name, owner = method.Sel.Name, lastName(method.X)
	}
	if Fails(call) || slices.Contains([]string{"assert", "require", "qt"}, owner) || name == "Ω" || name == "Eventually" || name == "Consistently" {
		return true
	}
	if owner == "spec" {
		return !slices.Contains([]string{"Describe", "Attach"}, name)
	}
	return slices.ContainsFunc([]string{"assert", "expect", "require"}, func(verb string) bool {
		rest, ok := strings.CutPrefix(strings.ToLower(name[:min(1, len(name))])+name[min(1, len(name)):], verb)
		// Production code has such names too, as in auth.RequireKey(handler).
		return ok && (rest == "" || rest[0] < 'a') && (owner == "" || rest == "" || verb != "require")
	})
}

// Fails reports whether a call fails the test outright, as t.Fatal does. Its arguments are only a message.
func Fails(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return lastName(call.Fun) == "Fail"
	}
	if slices.Contains([]string{"fmt", "errors", "http", "log", "slog", "logger", "status"}, lastName(method.X)) {
		return false
	}
	switch method.Sel.Name {
	case "Error":
		return len(call.Args) > 0
	case "Errorf", "Fatal", "Fatalf", "Fail", "Failf", "FailNow":
		return true
	}
	return false
}
