package red

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/source"
)

// This file reads the Go behind a failure. Any doubt goes to the test.

// A verdict is what the source says of a failure.
type verdict int

const (
	sound verdict = iota
	blind         // nothing that the code under test does could change it
	early         // it is the check of an error, on the way to the real assertion
)

// maxDepth is how many helpers deep a failure is followed.
const maxDepth = 4

// code holds the test packages that have been read, by folder.
type code struct {
	files    Files
	packages map[string]*testPackage
}

type testPackage struct {
	files map[string]*source.File
	// funcs has the functions and methods of the test files by their own names, and consts their constants.
	funcs  map[string][]function
	consts map[string]bool
}

// A function is a declaration or a literal.
type function struct {
	file     *source.File
	receiver *ast.FieldList
	kind     *ast.FuncType
	body     *ast.BlockStmt
}

func newCode(files Files) *code { return &code{files: files, packages: map[string]*testPackage{}} }

func (c *code) packageOf(file string) *testPackage {
	if p := c.packages[path.Dir(file)]; p != nil {
		return p
	}
	p := &testPackage{files: map[string]*source.File{}, funcs: map[string][]function{}, consts: map[string]bool{}}
	for name, data := range c.files.Siblings(file) {
		f := source.Parse(name, data)
		p.files[name] = f
		for _, decl := range f.Syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				p.funcs[fn.Name.Name] = append(p.funcs[fn.Name.Name], function{f, fn.Recv, fn.Type, fn.Body})
			} else if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.CONST {
				for _, d := range source.Declared(group) {
					p.consts[d.Name] = true
				}
			}
		}
	}
	c.packages[path.Dir(file)] = p
	return p
}

// at returns the function that holds a place. With defines, the place is a step's
// definition, which may be the call that registers its function.
func (c *code) at(place string, defines bool) (*testPackage, function, int) {
	name, line, _ := event.SplitAt(place)
	if !source.IsGo(name) {
		return nil, function{}, 0
	}
	p, found := c.packageOf(name), function{}
	file := p.files[name]
	if file == nil {
		return nil, found, 0
	}
	settled := false
	ast.Inspect(file.Syntax, func(n ast.Node) bool {
		if n == nil || settled || file.Line(n.Pos()) > line || file.Line(n.End()) < line {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncDecl:
			found = function{file, n.Recv, n.Type, n.Body}
		case *ast.FuncLit:
			found, settled = function{file, nil, n.Type, n.Body}, defines && file.Line(n.Pos()) == line
		case *ast.CallExpr:
			if method, ok := n.Fun.(*ast.SelectorExpr); defines && ok && len(n.Args) == 2 && slices.Contains([]string{"Given", "When", "Then", "Step"}, method.Sel.Name) {
				found, settled = function{}, true
				if literal, ok := n.Args[1].(*ast.FuncLit); ok {
					found = function{file, nil, literal.Type, literal.Body}
				} else if named := p.funcs[calleeName(n.Args[1])]; len(named) == 1 {
					found = named[0]
				}
			}
		}
		return true
	})
	if found.body == nil {
		return nil, found, 0
	}
	return p, found, line
}

func calleeName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// inert reports whether a step's function has no way to fail: it calls nothing, and returns only nil.
func (c *code) inert(defined string) bool {
	_, fn, _ := c.at(defined, true)
	if fn.body == nil {
		return false
	}
	for n := range ast.Preorder(fn.body) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if !strings.HasPrefix(calleeName(n.Fun), "Log") && calleeName(n.Fun) != "Helper" {
				return false
			}
		case *ast.ReturnStmt:
			if len(n.Results) == 0 && fn.kind.Results != nil || len(n.Results) > 0 && types.ExprString(n.Results[len(n.Results)-1]) != "nil" {
				return false
			}
		}
	}
	return true
}

// failure judges a failure at a line, in a step with the given definition. Either may be unknown.
func (c *code) failure(failedAt, defined string) verdict {
	if p, fn, _ := c.at(defined, true); p != nil {
		file, line, _ := event.SplitAt(failedAt)
		if file != fn.file.Path || line < fn.file.Line(fn.body.Pos()) || line > fn.file.Line(fn.body.End()) {
			line = 0
		}
		if p.read(fn, stepArguments(fn), 0).blind(line) {
			return blind
		}
		return sound
	}
	p, fn, line := c.at(failedAt, false)
	// A function that is handed no T is a callback or a fake, and to be called at all may be the failure.
	if p == nil || !slices.ContainsFunc(fn.kind.Params.List, isT) {
		return sound
	}
	switch r := p.read(fn, nil, 0); {
	case r.blind(line):
		return blind
	case defined == "" && r.early(line):
		return early
	}
	return sound
}

// stepArguments returns the parameters that come from the step's own text.
func stepArguments(fn function) map[string]bool {
	known := map[string]bool{}
	for _, field := range fn.kind.Params.List {
		kind := types.ExprString(field.Type)
		for _, name := range field.Names {
			known[name.Name] = types.Universe.Lookup(kind) != nil || strings.HasSuffix(kind, ".Table") || strings.HasSuffix(kind, ".DocString")
		}
	}
	return known
}
