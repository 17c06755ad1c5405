package red

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/contract/freeze"
)

// A reading is one function's variables, and the places at which it can fail.
type reading struct {
	*testPackage
	fn function
	// fixed holds the names whose values the code under test cannot affect.
	fixed map[string]bool
	sites []site
	depth int
}

// A site is a statement that can fail.
type site struct {
	from, to int
	// reads is set if what it checks, or whether it is reached, depends on the world.
	reads bool
	// certain is set if nothing that depends on the world leads to it, and it fails whenever it is reached.
	certain bool
	// ofError is set for a fatal check that an error is nil.
	ofError bool
}

func (p *testPackage) read(fn function, fixed map[string]bool, depth int) *reading {
	r := &reading{testPackage: p, fn: fn, fixed: map[string]bool{}, depth: depth}
	for _, field := range fn.kind.Params.List {
		for _, name := range field.Names {
			r.fixed[name.Name] = fixed[name.Name] || isT(field)
		}
	}
	r.findFixed()
	r.findSites(fn.body.List, false, false, false)
	return r
}

func isT(param *ast.Field) bool {
	kind := types.ExprString(param.Type)
	return strings.HasSuffix(kind, ".T") || strings.HasSuffix(kind, ".TB") || strings.HasSuffix(kind, ".TestingT")
}

// helper returns the function of the test files that a call surely calls. A method is known
// by its name only on the world: a parameter, or the receiver.
func (r *reading) helper(call *ast.CallExpr) (function, bool) {
	named, owner := r.funcs[calleeName(call.Fun)], receiverOf(call)
	if len(named) != 1 || r.depth >= maxDepth || (owner == nil) != (named[0].receiver == nil) {
		return function{}, false
	}
	fields := r.fn.kind.Params.List
	if r.fn.receiver != nil {
		fields = slices.Concat(fields, r.fn.receiver.List)
	}
	return named[0], owner == nil || slices.ContainsFunc(fields, func(f *ast.Field) bool {
		return types.ExprString(f.Type) == types.ExprString(named[0].receiver.List[0].Type) && len(f.Names) > 0 && f.Names[0].Name == types.ExprString(owner)
	})
}

// findFixed takes each local variable for fixed, until something shows that it is not.
func (r *reading) findFixed() {
	for n := range ast.Preorder(r.fn.body) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				if id, ok := target.(*ast.Ident); ok && n.Tok == token.DEFINE {
					r.fixed[id.Name] = true
				}
			}
		case *ast.ValueSpec:
			for _, id := range n.Names {
				r.fixed[id.Name] = true
			}
		}
	}
	for changed := true; changed; {
		changed = false
		unfix := func(targets ...ast.Expr) {
			for _, target := range targets {
				for n := range ast.Preorder(target) {
					if id, ok := n.(*ast.Ident); ok {
						changed, r.fixed[id.Name] = changed || r.fixed[id.Name], false
						break
					}
				}
			}
		}
		ast.PreorderStack(r.fn.body, nil, func(n ast.Node, stack []ast.Node) bool {
			nested := func() bool { return slices.ContainsFunc(stack[1:], r.steers) }
			switch n := n.(type) {
			case *ast.AssignStmt:
				if slices.ContainsFunc(n.Rhs, r.reads) || n.Tok != token.DEFINE && nested() {
					unfix(n.Lhs...)
				}
			case *ast.IncDecStmt:
				if nested() {
					unfix(n.X)
				}
			case *ast.ValueSpec:
				// One with a type of its own may be a buffer or a counter that others fill.
				if slices.ContainsFunc(n.Values, r.reads) || n.Type != nil && types.Universe.Lookup(types.ExprString(n.Type)) == nil {
					for _, id := range n.Names {
						unfix(id)
					}
				}
			case *ast.UnaryExpr:
				if n.Op == token.AND {
					unfix(n.X)
				}
			}
			return true
		})
	}
}

// steers reports whether the world may decide that what is inside a node runs.
func (r *reading) steers(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.IfStmt:
		return r.reads(n.Cond)
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt, *ast.FuncLit:
		return true
	}
	return false
}

// reads reports whether an expression's value may depend on the code under test.
func (r *reading) reads(e ast.Expr) bool {
	switch e := e.(type) {
	case nil, *ast.BasicLit:
		return false
	case *ast.Ident:
		fixed, local := r.fixed[e.Name]
		return !fixed && (local || types.Universe.Lookup(e.Name) == nil && !r.consts[e.Name])
	case *ast.ParenExpr:
		return r.reads(e.X)
	case *ast.UnaryExpr:
		return e.Op == token.ARROW || e.Op == token.AND || r.reads(e.X)
	case *ast.BinaryExpr:
		for _, side := range []ast.Expr{e.X, e.Y} {
			if text := types.ExprString(side); e.Op == token.LOR && text == "true" || e.Op == token.LAND && text == "false" {
				return false
			}
		}
		return r.reads(e.X) || r.reads(e.Y)
	case *ast.SelectorExpr:
		// The standard library's constants, such as http.StatusOK.
		if owner := r.imported(e.X); slices.Contains([]string{"net/http", "time", "math"}, owner) && !strings.HasPrefix(e.Sel.Name, "Default") {
			return false
		}
		return r.reads(e.X)
	case *ast.CallExpr:
		return r.callReads(e)
	}
	return true
}

func (r *reading) callReads(call *ast.CallExpr) bool {
	if slices.ContainsFunc(call.Args, r.reads) {
		return true
	}
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		if helper, ok := r.helper(call); ok {
			return r.enter(helper, call).touchesWorld()
		}
		return fun.Name == "make" || fun.Name == "new" || fun.Name == "recover" || types.Universe.Lookup(fun.Name) == nil && !freeze.Asserts(call) && !isMatcher(fun.Name)
	case *ast.SelectorExpr:
		if owner := r.imported(fun.X); owner != "" {
			return !slices.Contains([]string{"fmt", "errors", "strings", "strconv", "math", "spec", "assert", "require", "gomega"}, path.Base(owner)) || strings.HasPrefix(fun.Sel.Name, "New") && owner != "errors"
		}
		return r.reads(fun.X) || fun.Sel.Name == "Failed" || fun.Sel.Name == "String"
	}
	return true
}

func isMatcher(name string) bool { return name == "Equal" || strings.HasPrefix(name, "Be") }

// imported returns the path of the package that an expression names, or "".
func (r *reading) imported(e ast.Expr) string {
	id, ok := e.(*ast.Ident)
	if _, local := r.fixed[calleeName(e)]; !ok || local {
		return ""
	}
	for _, spec := range r.fn.file.Syntax.Imports {
		if name, _ := strconv.Unquote(spec.Path.Value); spec.Name == nil && path.Base(name) == id.Name || spec.Name != nil && spec.Name.Name == id.Name {
			return name
		}
	}
	return ""
}

// enter reads a helper as one call of it leaves its parameters.
func (r *reading) enter(helper function, call *ast.CallExpr) *reading {
	fixed, i := map[string]bool{}, 0
	for _, field := range helper.kind.Params.List {
		for _, name := range field.Names {
			_, variadic := field.Type.(*ast.Ellipsis)
			fixed[name.Name] = i < len(call.Args) && !variadic && !r.reads(call.Args[i])
			i++
		}
	}
	return r.read(helper, fixed, r.depth+1)
}

// touchesWorld reports whether a helper does or returns anything that depends on the world.
func (r *reading) touchesWorld() bool {
	for n := range ast.Preorder(r.fn.body) {
		if ret, ok := n.(*ast.ReturnStmt); ok && (len(ret.Results) == 0 || slices.ContainsFunc(ret.Results, r.reads)) {
			return true
		}
		if _, literal := n.(*ast.FuncLit); n != nil && (literal || r.steers(n)) {
			return true
		}
	}
	return false
}

// findSites walks statements. steered says that the world decides whether they are reached,
// branched that something does, and ofError that they follow "if err != nil".
func (r *reading) findSites(stmts []ast.Stmt, steered, branched, ofError bool) {
	for _, stmt := range stmts {
		s := site{from: r.fn.file.Line(stmt.Pos()), to: r.fn.file.Line(stmt.End()), reads: steered}
		switch stmt := stmt.(type) {
		case *ast.BlockStmt:
			r.findSites(stmt.List, steered, branched, ofError)
		case *ast.IfStmt:
			inner := steered || r.reads(stmt.Cond)
			r.findSites(stmt.Body.List, inner, true, types.ExprString(stmt.Cond) == "err != nil")
			if stmt.Else != nil {
				r.findSites([]ast.Stmt{stmt.Else}, inner, true, false)
			}
			// Only a way out that is a success makes what follows depend on the condition.
			if r.succeeds(stmt) {
				steered, branched = inner, true
			}
		case *ast.ReturnStmt:
			if r.returnsError(stmt) {
				last := stmt.Results[len(stmt.Results)-1]
				call, _ := last.(*ast.CallExpr)
				outright := call != nil && slices.Contains([]string{"errors.New", "fmt.Errorf"}, types.ExprString(call.Fun))
				r.add(s, last, outright, branched)
			}
		case *ast.ExprStmt:
			call, ok := stmt.X.(*ast.CallExpr)
			if !ok {
				break
			}
			// A helper whose error is dropped fails nothing.
			if helper, known := r.helper(call); asserts(call) || known && helper.kind.Results == nil {
				name := calleeName(call.Fun)
				s.ofError = ofError && strings.HasPrefix(name, "Fatal") || types.ExprString(call.Fun) == "require.NoError"
				r.add(s, call, r.failsOutright(call), branched)
			}
		case *ast.AssignStmt, *ast.DeclStmt, *ast.IncDecStmt:
		case *ast.DeferStmt:
			// If it recovers, then to get any further without a panic may be the failure.
			s.reads = true
			r.sites, steered = append(r.sites, s), steered || r.recovers(stmt.Call)
		default:
			s.reads = true
			r.sites, steered = append(r.sites, s), steered || r.succeeds(stmt)
		}
	}
}

// add records a site that checks e, or with outright one that fails whatever e holds.
func (r *reading) add(s site, e ast.Expr, outright, branched bool) {
	helper, known := function{}, false
	call, isCall := e.(*ast.CallExpr)
	if isCall {
		helper, known = r.helper(call)
	}
	if known && !outright {
		inner := r.enter(helper, call)
		outright = slices.ContainsFunc(inner.sites, func(s site) bool { return s.certain })
		s.reads = s.reads || !inner.blind(0)
	} else if !outright {
		s.reads = s.reads || r.reads(e)
	}
	s.certain = outright && !s.reads && !branched
	r.sites = append(r.sites, s)
}

// failsOutright tells t.Error from a logger's Error, and assert.Fail from assert.Error.
func (r *reading) failsOutright(call *ast.CallExpr) bool {
	owner := receiverOf(call)
	if inner, ok := owner.(*ast.CallExpr); ok { // as in godog.T(ctx)
		owner = inner.Fun
	}
	onT := strings.EqualFold(calleeName(owner), "t") || slices.ContainsFunc(r.fn.kind.Params.List, func(f *ast.Field) bool {
		return isT(f) && len(f.Names) > 0 && f.Names[0].Name == calleeName(owner)
	})
	return freeze.Fails(call) && (onT || strings.HasPrefix(calleeName(call.Fun), "Fail"))
}

func (r *reading) recovers(deferred *ast.CallExpr) bool {
	var body ast.Node = deferred
	if helper, ok := r.helper(deferred); ok {
		body = helper.body
	} else if name, ok := deferred.Fun.(*ast.Ident); ok {
		return strings.Contains(strings.ToLower(name.Name), "panic")
	}
	for n := range ast.Preorder(body) {
		if id, ok := n.(*ast.Ident); ok && id.Name == "recover" {
			return true
		}
	}
	return false
}

func receiverOf(call *ast.CallExpr) ast.Expr {
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		return method.X
	}
	return nil
}

func asserts(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && (freeze.Asserts(call) || asserts(receiverOf(call)))
}

func (r *reading) returnsError(ret *ast.ReturnStmt) bool {
	results := r.fn.kind.Results
	return results != nil && len(ret.Results) > 0 && types.ExprString(results.List[len(results.List)-1].Type) == "error" &&
		types.ExprString(ret.Results[len(ret.Results)-1]) != "nil"
}

// succeeds reports whether a statement may leave the function without failing.
func (r *reading) succeeds(stmt ast.Stmt) bool {
	for n := range ast.Preorder(stmt) {
		if ret, ok := n.(*ast.ReturnStmt); ok {
			if !r.returnsError(ret) {
				return true
			}
			if call, ok := ret.Results[len(ret.Results)-1].(*ast.CallExpr); ok && !slices.Contains([]string{"errors.New", "fmt.Errorf"}, types.ExprString(call.Fun)) {
				return true
			}
		}
	}
	return false
}

// blind reports whether the function fails whatever the code does. line is where it failed, or 0.
func (r *reading) blind(line int) bool {
	if slices.ContainsFunc(r.sites, func(s site) bool { return s.certain }) {
		return true
	}
	candidates := slices.DeleteFunc(slices.Clone(r.sites), func(s site) bool { return line > 0 && (line < s.from || line > s.to) })
	return len(candidates) > 0 && !slices.ContainsFunc(candidates, func(s site) bool { return s.reads })
}

// early reports whether the failure at a line is a check of an error that other assertions follow.
func (r *reading) early(line int) bool {
	i := slices.IndexFunc(r.sites, func(s site) bool { return s.from <= line && line <= s.to })
	return i >= 0 && r.sites[i].ofError && slices.ContainsFunc(r.sites[i+1:], func(s site) bool { return !s.ofError })
}
