package freeze

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/source"
)

// A goPart is what is known of a part that is Go.
type goPart struct {
	node ast.Node
	// declares holds the names by which other code reaches it; a method has only its own.
	declares []string
	// receiver is the type that has it as a method or field.
	receiver string
	// within is the function to which it was added, if it is a definition.
	within *part
	// pattern is a step definition's, and label a subtest's.
	pattern, label string
	// handler is the function that a step definition names, if it is not a literal.
	handler string
	// apart are the definitions inside it, which are parts of their own.
	apart []ast.Stmt
	// imports is set for an import, and header for the package clause.
	imports, header bool
}

func (g *goPart) isFunc() bool {
	if g == nil {
		return true
	}
	_, ok := g.node.(*ast.FuncDecl)
	return ok
}

// A goReader cuts up one Go file.
type goReader struct {
	*source.File
	out *File
	// starts has each statement of a list by its offset, and ends the offsets at which lists end.
	starts map[int]ast.Stmt
	ends   map[int]bool
	points []point
}

func (r *goReader) offset(pos token.Pos) int { return r.Fset.PositionFor(pos, false).Offset }

func (f *File) readGo(data []byte) {
	r := &goReader{File: source.Parse(f.Path, data), out: f, starts: map[int]ast.Stmt{}, ends: map[int]bool{}}
	if f.broken = r.Broken; f.broken {
		return
	}
	for _, l := range lists(r.Syntax) {
		r.ends[r.offset(l.end)] = true
		for _, stmt := range l.stmts {
			r.starts[r.offset(stmt.Pos())] = stmt
		}
	}
	r.findPoints()
	r.add("the package clause", &goPart{header: true}, r.Syntax.FileStart, r.Syntax.Name.End())
	for _, decl := range r.Syntax.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			r.function(decl)
		case *ast.GenDecl:
			r.general(decl)
		}
	}
}

// withDoc returns where a declaration starts, counting its directives.
func withDoc(n ast.Node, docs ...*ast.CommentGroup) token.Pos {
	for _, doc := range docs {
		if doc != nil {
			return doc.Pos()
		}
	}
	return n.Pos()
}

func (r *goReader) function(fn *ast.FuncDecl) {
	name := source.FuncName(fn)
	g := &goPart{node: fn, declares: []string{fn.Name.Name}}
	if receiver, _, isMethod := strings.Cut(name, "."); isMethod {
		g.receiver = receiver
	}
	var inner []*goPart
	if fn.Body != nil {
		inner = definitions(fn)
	}
	for _, d := range inner {
		g.apart = append(g.apart, d.node.(ast.Stmt))
	}
	outer := r.add("func "+name, g, withDoc(fn, fn.Doc), fn.End())
	for _, d := range inner {
		what := "the call of " + d.handler
		if d.pattern != "" {
			what = "the step " + strconv.Quote(d.pattern)
		} else if d.label != "" {
			what = "the example " + strconv.Quote(d.label)
		}
		d.within = outer
		r.add(what+" in "+name, d, d.node.Pos(), d.node.End())
	}
}

func (r *goReader) general(decl *ast.GenDecl) {
	var doc *ast.CommentGroup
	if !decl.Lparen.IsValid() {
		doc = decl.Doc
	}
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			name := importName(spec)
			r.add("the import of "+name, &goPart{node: spec, imports: true, declares: []string{name}}, spec.Pos(), spec.End())
		case *ast.TypeSpec:
			r.typeSpec(spec)
		case *ast.ValueSpec:
			g := &goPart{node: spec}
			for _, name := range spec.Names {
				g.declares = append(g.declares, name.Name)
			}
			from := withDoc(spec, spec.Doc, doc)
			if decl.Tok == token.CONST && (len(spec.Values) == 0 || mentions(spec, "iota")) {
				from = decl.Specs[0].Pos() // its value depends on those before it
			}
			if !r.marked(spec, spec.Doc, doc, spec.Comment) {
				r.add(decl.Tok.String()+" "+spec.Names[0].Name, g, from, spec.End())
			}
		}
	}
}

// typeSpec makes a part of each field of a struct, so that fields may be added.
func (r *goReader) typeSpec(spec *ast.TypeSpec) {
	name := spec.Name.Name
	fields, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		r.add("type "+name, &goPart{node: spec, declares: []string{name}}, spec.Pos(), spec.End())
		return
	}
	r.add("type "+name, &goPart{node: spec.Name, declares: []string{name}}, spec.Pos(), fields.Fields.Opening)
	for _, field := range fields.Fields.List {
		if r.marked(field, field.Doc, field.Comment) {
			continue
		}
		if len(field.Names) == 0 {
			r.add("what "+name+" embeds", &goPart{node: field, receiver: name}, field.Pos(), field.End())
		}
		for _, each := range field.Names {
			r.add("the field "+name+"."+each.Name, &goPart{node: field.Type, receiver: name, declares: []string{each.Name}}, field.Type.Pos(), field.End())
		}
	}
}

func importName(spec *ast.ImportSpec) string {
	imported, _ := strconv.Unquote(spec.Path.Value)
	if spec.Name != nil && spec.Name.Name != "_" && spec.Name.Name != "." {
		return spec.Name.Name
	}
	name := path.Base(imported)
	if _, err := strconv.Atoi(strings.TrimPrefix(name, "v")); err == nil {
		name = path.Base(path.Dir(imported))
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return name
}

// add makes a part of the tokens between two positions.
func (r *goReader) add(name string, g *goPart, from, to token.Pos) *part {
	p := &part{name: name, code: g, line: r.Line(from), end: r.Line(to)}
	if fn, ok := g.node.(*ast.FuncDecl); ok {
		p.line = r.Line(fn.Pos())
	}
	start, end, apart := r.offset(from), r.offset(to), g.apart
	first, _ := slices.BinarySearchFunc(r.Tokens, start, func(t source.Token, offset int) int { return t.Offset - offset })
	points := r.points
	for _, t := range r.Tokens[first:] {
		for len(apart) > 0 && t.Offset >= r.offset(apart[0].End()) {
			apart = apart[1:]
		}
		if t.Offset >= end {
			break
		}
		inner := len(apart) > 0 && t.Offset >= r.offset(apart[0].Pos())
		keyword := len(p.words) < 2 && (t.Kind == token.VAR || t.Kind == token.CONST) // it lies after the comment, if there is one
		if inner || keyword || t.Kind == token.SEMICOLON {
			continue
		}
		w := word{text: t.Text, line: t.Line, stmt: r.starts[t.Offset]}
		if w.edge = w.stmt != nil || r.ends[t.Offset]; w.stmt != nil {
			w.text = "; " + w.text
		}
		switch t.Kind {
		case token.LPAREN, token.LBRACE, token.LBRACK:
			w.depth = 1
		case token.RPAREN, token.RBRACE, token.RBRACK:
			w.depth = -1
		default:
		}
		for ; len(points) > 0 && points[0].from <= t.Offset; points = points[1:] {
			pt := points[0]
			theirs := slices.ContainsFunc(g.apart, func(s ast.Stmt) bool { return r.offset(s.Pos()) < pt.from && pt.from < r.offset(s.End()) })
			if pt.from > start && !theirs {
				p.words = append(p.words, word{point: pt.kind, line: t.Line})
			}
		}
		w.wired = slices.ContainsFunc(r.points, func(pt point) bool { return pt.from > start && pt.from <= t.Offset && t.Offset < pt.to })
		p.words = append(p.words, w)
	}
	return r.out.add(p)
}

// definitions returns the statements of a function that may be added to without changing
// the rest: step definitions, subtests, and calls that hand the suite to another function.
func definitions(fn *ast.FuncDecl) []*goPart {
	suites := suiteNames(fn)
	var found []*goPart
	for _, stmt := range fn.Body.List {
		expr, _ := stmt.(*ast.ExprStmt)
		if expr == nil {
			continue
		}
		call, _ := expr.X.(*ast.CallExpr)
		if call == nil {
			continue
		}
		if callee, ok := call.Fun.(*ast.Ident); ok && len(call.Args) > 0 && slices.Contains(suites, lastName(call.Args[0])) &&
			!slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { _, plain := arg.(*ast.Ident); return !plain }) {
			found = append(found, &goPart{node: stmt, handler: callee.Name})
		} else if g := definition(call); g != nil {
			g.node = stmt
			found = append(found, g)
		}
	}
	return found
}

// definition reads a call such as s.Given("text", handler) or t.Run("name", func…).
func definition(call *ast.CallExpr) *goPart {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) < 2 {
		return nil
	}
	if name, ok := call.Args[0].(*ast.BasicLit); ok && method.Sel.Name == "ParameterType" {
		return &goPart{handler: "ParameterType " + name.Value}
	}
	first := call.Args[0]
	if compile, ok := first.(*ast.CallExpr); ok && lastName(compile.Fun) == "MustCompile" && len(compile.Args) == 1 {
		first = compile.Args[0]
	}
	literal, _ := first.(*ast.BasicLit)
	_, isFunc := call.Args[1].(*ast.FuncLit)
	if _, plain := method.X.(*ast.Ident); !plain || len(call.Args) > 2 || literal == nil || !isFunc && lastName(call.Args[1]) == "" {
		return nil
	}
	switch text, _ := strconv.Unquote(literal.Value); {
	case text == "":
	case slices.Contains([]string{"Given", "When", "Then", "Step"}, method.Sel.Name):
		return &goPart{pattern: text, handler: lastName(call.Args[1])}
	case method.Sel.Name == "Run" || method.Sel.Name == "It":
		return &goPart{label: text}
	}
	return nil
}

// suiteNames returns the variables of a function on which steps are defined.
func suiteNames(fn *ast.FuncDecl) []string {
	var names []string
	for _, param := range fn.Type.Params.List {
		if mentions(param.Type, "ScenarioContext") || mentions(param.Type, "story") {
			for _, name := range param.Names {
				names = append(names, name.Name)
			}
		}
	}
	for _, stmt := range fn.Body.List {
		if assign, ok := stmt.(*ast.AssignStmt); ok && len(assign.Rhs) == 1 {
			if call, ok := assign.Rhs[0].(*ast.CallExpr); ok && mentions(call.Fun, "story") {
				names = append(names, lastName(assign.Lhs[0]))
			}
		}
	}
	return names
}

// lastName returns x of "x" or "a.b.x", and otherwise "".
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		if _, called := e.X.(*ast.CallExpr); !called {
			return e.Sel.Name
		}
	}
	return ""
}

func mentions(n ast.Node, name string) bool {
	for each := range ast.Preorder(n) {
		if id, ok := each.(*ast.Ident); ok && id.Name == name {
			return true
		}
	}
	return false
}
