// Package vacuous finds, from their syntax, tests that cannot fail. Whatever it does
// not understand is taken to be able to fail, since a false alarm costs more than a miss:
// the mutants check is there for those.
package vacuous

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/source"
)

// A Test is a test, or a subtest with a constant name, that cannot fail.
type Test struct {
	Name string // as t.Name returns it; an It is known by its place instead
	File string
	Line int
	Why  string
	// Body is the same for the same code under another name.
	Body string
}

// Find returns the tests that cannot fail among one package's test files.
func Find(files []*source.File) []Test {
	helpers := map[string][]*ast.FuncDecl{}
	for _, f := range files {
		for _, decl := range f.Syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				helpers[fn.Name.Name] = append(helpers[fn.Name.Name], fn)
			}
		}
	}
	var found []Test
	hosts := suiteHosts(helpers)
	for _, f := range files {
		ignored, floats := f.Ignored(), strings.Contains(strings.ToLower(string(f.Src)), "nan")
		judge := func(name string, at ast.Node, fn *ast.FuncType, body *ast.BlockStmt, ts []string) bool {
			w := &walker{helpers: helpers, floats: floats, entered: map[*ast.FuncDecl]bool{}, aliases: map[string]ast.Expr{}, why: "it reaches no assertion"}
			if method, ok := at.(*ast.FuncDecl); ok && method.Recv != nil && len(ts) > 0 {
				w.suite = ts[0]
			}
			if meantToCrash(name+" "+commentsOn(f, at)) || ignored[f.Line(at.Pos())] != "" || w.function(fn, body, ts) {
				return false
			}
			if _, isSpec := at.(*ast.CallExpr); isSpec && !w.vain { // its hooks and doubles may assert for it
				return false
			}
			found = append(found, Test{name, f.Path, f.Line(at.Pos()), w.why, source.Join(f.TokensOf(body))})
			return true
		}
		for n := range ast.Preorder(f.Syntax) {
			if call, ok := n.(*ast.CallExpr); ok {
				if label, body, ok := specification(call); ok {
					judge("It "+label, call, body.Type, body.Body, nil)
				}
			}
		}
		for _, decl := range f.Syntax.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if ok && fn.Body != nil && fn.Recv.NumFields() == 1 && strings.HasPrefix(fn.Name.Name, "Test") {
				var receiver []string
				for _, name := range fn.Recv.List[0].Names {
					receiver = append(receiver, name.Name)
				}
				for _, host := range hosts[strings.TrimPrefix(types.ExprString(fn.Recv.List[0].Type), "*")] {
					judge(host+"/"+fn.Name.Name, fn, fn.Type, fn.Body, receiver)
				}
			}
			if !ok || fn.Body == nil || !strings.HasPrefix(fn.Name.Name, "Test") || !source.IsTest(fn) || fn.Recv != nil || judge(fn.Name.Name, fn, fn.Type, fn.Body, nil) {
				continue
			}
			// A subtest may be a step towards an assertion that comes later, in state that they share.
			if slices.ContainsFunc(fn.Body.List, func(s ast.Stmt) bool { _, _, ok := subtest(s); return !ok && !isParallel(s) }) {
				continue
			}
			for _, s := range fn.Body.List {
				if label, body, ok := subtest(s); ok {
					judge(fn.Name.Name+"/"+source.SubtestName(label), s, body.Type, body.Body, testNames(fn.Type))
				}
			}
		}
	}
	return found
}

// suiteHosts returns, for each name in a call of testify's suite.Run, the tests that make the call.
func suiteHosts(functions map[string][]*ast.FuncDecl) map[string][]string {
	hosts := map[string][]string{}
	for name, fns := range functions {
		for _, s := range fns[0].Body.List {
			call := called(s, "Run")
			if call == nil || len(call.Args) != 2 || types.ExprString(call.Fun) != "suite.Run" || !source.IsTest(fns[0]) {
				continue
			}
			for n := range ast.Preorder(call.Args[1]) {
				if id, ok := n.(*ast.Ident); ok {
					hosts[id.Name] = append(hosts[id.Name], name)
				}
			}
		}
	}
	return hosts
}

// commentsOn returns the text of the comments within a node, and of a function's own.
func commentsOn(f *source.File, n ast.Node) string {
	from, text := n.Pos(), ""
	if fn, ok := n.(*ast.FuncDecl); ok && fn.Doc != nil {
		from = fn.Doc.Pos()
	}
	first, _ := slices.BinarySearchFunc(f.Syntax.Comments, from, func(c *ast.CommentGroup, pos token.Pos) int { return int(c.Pos() - pos) })
	for _, c := range f.Syntax.Comments[first:] {
		if c.Pos() > n.End() {
			break
		}
		text += " " + c.Text()
	}
	return text
}

// meantToCrash reports whether a name or a comment says that the test fails by a panic, a race or a hang.
func meantToCrash(name string) bool {
	return slices.ContainsFunc(strings.Fields("panic race concurren crash deadlock hang block smoke compile leak overflow issue bug fuzz segfault fault infinite regression"), func(word string) bool {
		for at := 0; at+len(word) <= len(name); at++ {
			startsWord := at == 0 || name[at] < 'a' || name[at-1] < 'A' || name[at-1] == '_'
			if startsWord && strings.EqualFold(name[at:at+len(word)], word) {
				return true
			}
		}
		return false
	})
}

func subtest(s ast.Stmt) (label string, body *ast.FuncLit, ok bool) {
	call := called(s, "Run")
	if call == nil || len(call.Args) != 2 {
		return "", nil, false
	}
	label, constant := source.ConstantString(call.Args[0])
	body, literal := call.Args[1].(*ast.FuncLit)
	return label, body, constant && literal
}

// specification reads a call of It, in pawl's library or in Ginkgo.
func specification(call *ast.CallExpr) (label string, body *ast.FuncLit, ok bool) {
	name, _ := call.Fun.(*ast.Ident)
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		name = method.Sel
	}
	if name == nil || name.Name != "It" || len(call.Args) != 2 {
		return "", nil, false
	}
	label, constant := source.ConstantString(call.Args[0])
	body, literal := call.Args[1].(*ast.FuncLit)
	return label, body, constant && literal
}

func isParallel(s ast.Stmt) bool { return called(s, "Parallel") != nil }

// called returns the call, if a statement is one of a method with any of the names.
func called(s ast.Stmt, names ...string) *ast.CallExpr {
	if s, ok := s.(*ast.ExprStmt); ok {
		if call, ok := s.X.(*ast.CallExpr); ok {
			if method, ok := call.Fun.(*ast.SelectorExpr); ok && slices.Contains(names, method.Sel.Name) {
				return call
			}
		}
	}
	return nil
}

// A walker looks through one test for something that can fail.
type walker struct {
	helpers map[string][]*ast.FuncDecl
	entered map[*ast.FuncDecl]bool
	// floats is set where x != x may be meant.
	floats bool
	// aliases gives the value of each name that is assigned once, and never has its address taken.
	aliases map[string]ast.Expr
	// ts are the names that stand for the test.
	ts []string
	// suite is the receiver, in a method of a testify suite.
	suite string
	// vain is set once an assertion that always holds has been met.
	vain bool
	why  string
}

func (w *walker) function(fn *ast.FuncType, body *ast.BlockStmt, inherited []string) bool {
	outer := w.ts
	defer func() { w.ts = outer }()
	w.ts = append(testNames(fn), inherited...)
	w.findAliases(body)
	return w.fails(body)
}

// testNames returns the parameters that stand for a test.
func testNames(fn *ast.FuncType) []string {
	var names []string
	for _, field := range fn.Params.List {
		kind := types.ExprString(field.Type)
		for _, name := range field.Names {
			if strings.HasSuffix(kind, ".T") || strings.HasSuffix(kind, ".TB") || kind == "*T" || kind == "TB" {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

// fails reports whether running a node could fail the test.
func (w *walker) fails(root ast.Node) (can bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			can = can || w.block(n.List)
		case *ast.IfStmt:
			value, known := w.truth(n.Cond)
			can = can || n.Init != nil && w.fails(n.Init) || w.fails(n.Cond) ||
				(!known || value) && w.fails(n.Body) || n.Else != nil && (!known || !value) && w.fails(n.Else)
		case *ast.RangeStmt:
			table, literal := w.resolve(n.X).(*ast.CompositeLit)
			if !literal || len(table.Elts) > 0 || !isSlice(table.Type) {
				return !can
			}
			w.why = "its table is empty"
		case *ast.FuncLit:
			can = can || w.function(n.Type, n.Body, w.ts)
		case *ast.CallExpr:
			can = can || w.call(n)
		case *ast.Ident: // the test goes somewhere that is not followed, or a helper does
			can = can || slices.Contains(w.ts, n.Name) || w.helper(n.Name, nil)
		case *ast.GoStmt, *ast.SelectStmt, *ast.SendStmt, *ast.TypeAssertExpr: // a race, a hang or a panic may be the point
			can = true
		case *ast.ForStmt: // it may never end
			can = can || n.Init == nil
			return !can
		case *ast.UnaryExpr:
			can = can || n.Op == token.ARROW
			return !can
		case *ast.ValueSpec: // var _ I = x is checked by the compiler
			can = can || n.Type != nil && len(n.Values) > 0
			return !can
		default:
			return !can
		}
		return false
	})
	return can
}

func isSlice(e ast.Expr) bool {
	array, ok := e.(*ast.ArrayType)
	return ok && array.Len == nil
}

func (w *walker) block(list []ast.Stmt) bool {
	for i, s := range list {
		if w.fails(s) {
			return true
		}
		if w.leaves(s) && !slices.ContainsFunc(list[i:], func(s ast.Stmt) bool { _, ok := s.(*ast.LabeledStmt); return ok }) {
			if i+1 < len(list) {
				w.why = "it returns before any assertion"
			}
			break
		}
	}
	return false
}

// leaves reports whether nothing after a statement runs.
func (w *walker) leaves(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	case *ast.IfStmt:
		value, known := w.truth(s.Cond)
		return known && value && slices.ContainsFunc(s.Body.List, w.leaves)
	}
	return false
}

func (w *walker) call(call *ast.CallExpr) bool {
	if w.tautology(call) {
		w.vain = true
		return false
	}
	name, rest := "", slices.Clone(call.Args)
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		name = fun.Name
	case *ast.SelectorExpr:
		name = fun.Sel.Name
		if owner, ok := fun.X.(*ast.Ident); ok && slices.Contains(w.ts, owner.Name) {
			// TempDir and the like fail only when the machine does.
			harmless := strings.Fields("Log Logf Helper Parallel Name Skip Skipf SkipNow TempDir Setenv Chdir Context Deadline Failed Skipped Attr Output")
			if (name == "Run" || name == "Cleanup") && len(call.Args) > 0 {
				if _, literal := call.Args[len(call.Args)-1].(*ast.FuncLit); literal {
					harmless = append(harmless, name)
				}
			}
			return !slices.Contains(harmless, name) || slices.ContainsFunc(rest, func(e ast.Expr) bool { return w.fails(e) })
		}
		rest = append(rest, fun.X)
	default:
		rest = append(rest, fun)
	}
	if _, plain := call.Fun.(*ast.Ident); plain && len(w.helpers[name]) == 1 {
		// The helper is read in full, so handing it the test is not enough.
		rest = slices.DeleteFunc(rest, func(e ast.Expr) bool { id, ok := e.(*ast.Ident); return ok && slices.Contains(w.ts, id.Name) })
		if w.helper(name, call.Args) {
			return true
		}
	} else if w.helper(name, nil) || slices.ContainsFunc(strings.Fields("must expect assert require check verify eventually consistently panic fatal fail exit throw wait ω"), func(prefix string) bool {
		return strings.HasPrefix(strings.ToLower(name), prefix)
	}) {
		return true
	}
	return slices.ContainsFunc(rest, func(e ast.Expr) bool { return w.fails(e) })
}

// helper reports whether a function or method of the test files, by that name, can fail.
func (w *walker) helper(name string, args []ast.Expr) bool {
	for _, fn := range w.helpers[name] {
		if w.entered[fn] {
			continue
		}
		w.entered[fn] = true
		var params, ts []string
		for _, field := range fn.Type.Params.List {
			for _, name := range field.Names {
				params = append(params, name.Name)
			}
		}
		for i, arg := range args {
			if id, ok := arg.(*ast.Ident); ok && slices.Contains(w.ts, id.Name) && len(params) > 0 {
				ts = append(ts, params[min(i, len(params)-1)])
			}
		}
		aliases := w.aliases
		w.aliases = map[string]ast.Expr{}
		can := w.function(fn.Type, fn.Body, ts)
		if w.aliases = aliases; can {
			return true
		}
	}
	return false
}
