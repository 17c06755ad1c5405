package story

import (
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"runtime"
	"sync"

	"github.com/pawlspec/pawl/spec/drive"
)

// cannotFail says why a scenario that passed could not have failed, or returns
// "" if it could. A check that holds may leave no trace, so without one the
// source decides, and any doubt goes to the scenario.
func (a *attempt) cannotFail() string {
	outcomes := 0
	for i := range a.stages {
		if s := &a.stages[i]; s.checks {
			if outcomes++; s.Checks > 0 || s.Touched {
				return ""
			}
		}
	}
	switch {
	case a.scenario.Pickle == nil:
		return "this outline has no rows of examples, so nothing runs"
	case outcomes == 0:
		return "this scenario has no outcome step (Then), so it cannot fail"
	}
	for i := range a.stages {
		if s := &a.stages[i]; s.checks && a.mayFail(a.run.definition(s)) {
			return ""
		}
	}
	return "no outcome step checks anything, so this scenario cannot fail"
}

func (a *attempt) mayFail(d *definition) bool {
	c := &a.run.checks
	body := c.read(d)
	if !body.found || body.returnsError || !c.sources.Inert(d.written) {
		return true
	}
	if !body.calls {
		return false
	}
	// What it calls may check through a t that the world was given elsewhere.
	holders := []any{a.run.glue.written}
	for _, hooks := range a.run.glue.hooks {
		for _, h := range hooks {
			holders = append(holders, h.written)
		}
	}
	for i := range a.stages {
		if s := &a.stages[i]; s.step != nil {
			holders = append(holders, a.run.definition(s).written)
		}
	}
	for _, fn := range holders {
		if !c.sources.Inert(fn) {
			return true
		}
	}
	return false
}

// checks reads the source of step functions, each once.
type checks struct {
	sources drive.Sources
	mu      sync.Mutex
	fset    token.FileSet
	files   map[string]*ast.File
	bodies  map[*definition]body
}

// A body is what a function's source shows.
type body struct {
	found        bool
	returnsError bool // something other than nil
	calls        bool // something other than t's own methods
}

func (c *checks) read(d *definition) body {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bodies == nil {
		c.files, c.bodies = map[string]*ast.File{}, map[*definition]body{}
	}
	b, known := c.bodies[d]
	if !known {
		b = c.find(d.fn)
		c.bodies[d] = b
	}
	return b
}

// find judges the innermost function of the right shape around the entry line.
func (c *checks) find(fn reflect.Value) (b body) {
	f := runtime.FuncForPC(fn.Pointer())
	name, line := f.FileLine(f.Entry())
	file, parsed := c.files[name]
	if !parsed {
		file, _ = parser.ParseFile(&c.fset, name, nil, parser.SkipObjectResolution)
		c.files[name] = file
	}
	if file == nil {
		return b
	}
	ast.Inspect(file, func(n ast.Node) bool {
		if n == nil || c.fset.Position(n.Pos()).Line > line || c.fset.Position(n.End()).Line < line {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil && n.Recv.NumFields()+n.Type.Params.NumFields() == fn.Type().NumIn() && n.Type.Results.NumFields() == fn.Type().NumOut() {
				b = judge(n.Type, n.Body)
			}
		case *ast.FuncLit:
			if n.Type.Params.NumFields() == fn.Type().NumIn() && n.Type.Results.NumFields() == fn.Type().NumOut() {
				b = judge(n.Type, n.Body)
			}
		}
		return true
	})
	return b
}

func judge(signature *ast.FuncType, code *ast.BlockStmt) body {
	b := body{found: true}
	returns := signature.Results.NumFields() > 0
	b.returnsError = returns && len(signature.Results.List[0].Names) > 0 // a deferred function may set it
	ast.Inspect(code, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			b.returnsError = b.returnsError || returns && (len(n.Results) != 1 || !isName(n.Results[0], "nil"))
		case *ast.CallExpr:
			method, ok := n.Fun.(*ast.SelectorExpr)
			b.calls = b.calls || !ok || !isName(method.X, "t") && !isName(method.X, "fmt") && !isName(method.X, "spec")
		}
		return true
	})
	return b
}

func isName(e ast.Expr, name string) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == name
}
