// Package source reads Go syntax: which tests a package declares, and what an
// edit changed apart from format and comments.
package source

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Case is a test, or a subtest or table row whose name is a constant.
type Case struct {
	Name          string   // as t.Name returns it
	Labels        []string // as written, outermost first
	File          string
	Line, EndLine int
	// Offset and EndOffset enclose its text.
	Offset, EndOffset int
}

// A Test is a Test, Fuzz or runnable Example function.
type Test struct {
	Case
	// Cases are its subtests and rows, as far as the source names them.
	Cases []Case
	// MayNest is set when it may start subtests.
	MayNest bool
	Decl    *ast.FuncDecl
	Syntax  *ast.File
	// Uses are the package's other test declarations that it mentions, directly or not.
	Uses []Case
	// Imports are the paths of the packages that it and its Uses mention.
	Imports []string

	fset *token.FileSet
}

// LineOf returns the line of a position in the test's Syntax.
func (t Test) LineOf(pos token.Pos) int { return t.fset.PositionFor(pos, false).Line }

// Leaves returns the test's innermost known cases, or the test itself if it has none.
func (t Test) Leaves() []Case {
	if len(t.Cases) == 0 {
		return []Case{t.Case}
	}
	parents := map[string]bool{}
	for _, c := range t.Cases {
		parents[strings.Join(c.Labels[:len(c.Labels)-1], "\x00")] = true
	}
	return slices.DeleteFunc(slices.Clone(t.Cases), func(c Case) bool { return parents[strings.Join(c.Labels, "\x00")] })
}

// Holds reports whether a line of a file lies within the case.
func (c Case) Holds(file string, line int) bool {
	return c.File == file && c.Line <= line && line <= c.EndLine
}

// Tests returns the tests that a package's test files declare. It reads what it can of
// a file with syntax errors, which the build will report.
func Tests(paths []string) []Test {
	s := suite{fset: token.NewFileSet(), decls: map[string][]ast.Node{}, methods: map[string][]*ast.FuncDecl{}, imports: map[string][]string{}}
	var files []*ast.File
	for _, path := range paths {
		if file, _ := parser.ParseFile(s.fset, path, nil, parser.ParseComments|parser.SkipObjectResolution); file != nil {
			files = append(files, file)
			s.index(file)
		}
	}
	var tests []Test
	for _, file := range files {
		runnable := map[string]bool{}
		for _, example := range doc.Examples(file) {
			runnable["Example"+example.Name] = example.Output != "" || example.EmptyOutput
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Body != nil && (IsTest(fn) || runnable[fn.Name.Name]) {
				tests = append(tests, s.test(file, fn))
			}
		}
	}
	return tests
}

// IsTest reports whether go test takes a function for a test or a fuzz target.
func IsTest(fn *ast.FuncDecl) bool {
	for _, prefix := range []string{"Test", "Fuzz"} {
		if rest, ok := strings.CutPrefix(fn.Name.Name, prefix); ok && fn.Name.Name != "TestMain" {
			first, _ := utf8.DecodeRuneInString(rest)
			return !unicode.IsLower(first)
		}
	}
	return false
}

// A suite is the declarations of a package's test files.
type suite struct {
	fset    *token.FileSet
	decls   map[string][]ast.Node      // by name; a type's methods are listed under the type
	methods map[string][]*ast.FuncDecl // by receiver type
	imports map[string][]string        // paths, by the name that some file gives them
}

func (s *suite) index(file *ast.File) {
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		name := path[strings.LastIndexByte(path, '/')+1:]
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if !slices.Contains(s.imports[name], path) {
			s.imports[name] = append(s.imports[name], path)
		}
	}
	for _, decl := range file.Decls {
		for _, d := range Declared(decl) {
			owner, _, isMethod := strings.Cut(d.Name, ".")
			s.decls[owner] = append(s.decls[owner], d.Node)
			if fn, ok := d.Node.(*ast.FuncDecl); ok && isMethod {
				s.methods[owner] = append(s.methods[owner], fn)
			}
		}
	}
}

func (s *suite) test(file *ast.File, fn *ast.FuncDecl) Test {
	t := Test{Case: s.at(fn, Case{}, fn.Name.Name), Decl: fn, Syntax: file, fset: s.fset, MayNest: strings.HasPrefix(fn.Name.Name, "Fuzz")}
	seen := map[string]bool{fn.Name.Name: true}
	for queue := []ast.Node{fn}; len(queue) > 0; queue = queue[1:] {
		ast.Inspect(queue[0], func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				t.MayNest = t.MayNest || strings.HasPrefix(n.Sel.Name, "Run") || n.Sel.Name == "Describe"
			case *ast.Ident:
				if !seen[n.Name] {
					seen[n.Name] = true
					t.Imports = append(t.Imports, s.imports[n.Name]...)
					for _, decl := range s.decls[n.Name] {
						queue, t.Uses = append(queue, decl), append(t.Uses, s.at(decl, Case{}, n.Name))
					}
				}
			}
			return true
		})
	}
	f := caseFinder{suite: s, counts: map[string]int{}}
	f.walk(fn.Body, t.Case, fn.Body)
	t.Cases = f.found
	return t
}

// at returns the case that a node declares under parent.
func (s *suite) at(n ast.Node, parent Case, label string) Case {
	start, end := s.fset.PositionFor(n.Pos(), false), s.fset.PositionFor(n.End(), false)
	return Case{
		Name:   strings.TrimPrefix(parent.Name+"/"+SubtestName(label), "/"),
		Labels: append(slices.Clip(parent.Labels), label),
		File:   start.Filename, Line: start.Line, EndLine: end.Line, Offset: start.Offset, EndOffset: end.Offset,
	}
}

// SubtestName returns a label as the testing package spells it in a test's name.
func SubtestName(label string) string {
	var b strings.Builder
	for _, r := range label {
		switch {
		case unicode.IsSpace(r):
			b.WriteByte('_')
		case !strconv.IsPrint(r):
			quoted := strconv.QuoteRune(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// A caseFinder collects the subtests of one test.
type caseFinder struct {
	*suite
	counts map[string]int
	found  []Case
}

func (f *caseFinder) add(n ast.Node, parent Case, label string) Case {
	c := f.at(n, parent, label)
	earlier := f.counts[c.Name]
	if f.counts[c.Name]++; earlier > 0 || label == "" {
		c = f.at(n, parent, fmt.Sprintf("%s#%02d", label, earlier))
	}
	f.found = append(f.found, c)
	return c
}

// walk finds the subtests started in node. scope is the test's body, where its tables are.
func (f *caseFinder) walk(node ast.Node, parent Case, scope ast.Node) {
	ast.PreorderStack(node, nil, func(n ast.Node, stack []ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 {
			return true
		}
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok || !slices.Contains([]string{"Run", "It", "Context", "Pending"}, method.Sel.Name) {
			return true
		}
		label, constant := ConstantString(call.Args[0])
		body, hasBody := call.Args[len(call.Args)-1].(*ast.FuncLit)
		switch {
		case constant && hasBody:
			f.walk(body, f.add(call, parent, label), scope)
		case len(call.Args) != 2 && method.Sel.Name != "Pending":
			return true
		case constant:
			f.add(call, parent, label)
		default:
			f.rows(call.Args[0], stack, parent, scope)
			f.suiteMethods(call.Args[len(call.Args)-1], parent)
		}
		return false
	})
}

// suiteMethods adds the tests of a testify suite, as in suite.Run(t, new(Suite)).
func (f *caseFinder) suiteMethods(arg ast.Expr, parent Case) {
	ast.Inspect(arg, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok {
			for _, method := range f.methods[name.Name] {
				if strings.HasPrefix(method.Name.Name, "Test") && method.Body != nil {
					f.walk(method.Body, f.add(method, parent, method.Name.Name), method.Body)
				}
			}
		}
		_, isBody := n.(*ast.FuncLit)
		return !isBody
	})
}

// ConstantString returns the value of a string literal, or of a sum of them.
func ConstantString(e ast.Expr) (string, bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		s, err := strconv.Unquote(e.Value)
		return s, err == nil && e.Kind == token.STRING
	case *ast.BinaryExpr:
		left, leftOK := ConstantString(e.X)
		right, rightOK := ConstantString(e.Y)
		return left + right, leftOK && rightOK && e.Op == token.ADD
	}
	return "", false
}
