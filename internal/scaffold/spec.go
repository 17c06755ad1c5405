package scaffold

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/typed"
)

// A Spec is the test function that describes a type, on disk or about to be.
type Spec struct {
	// File is an absolute path, and Exists says whether the spec is in it already.
	File   string
	Exists bool

	pkg      *typed.Package
	typeName string
	function string
	// suite is the variable that examples are declared on, and library the file's name for package spec.
	suite, library string
	subject        string // the subject's type, as the file spells it
	examples       map[string]bool
	// A new spec has these too.
	start, construct string
	constructed      bool
	w                *typed.Writer
}

// Find returns a type's spec, or the plan for one if it has none.
func Find(p *typed.Package, m *library.Module, typeName string) (*Spec, error) {
	if p.Unparsed != nil {
		return nil, fmt.Errorf("%w; put that right first", p.Unparsed)
	}
	s := &Spec{pkg: p, typeName: typeName, examples: map[string]bool{}}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil && fn.Recv == nil && p.InTest(fn.Pos()) && s.adopt(fn) {
				return s, nil
			}
		}
	}
	return s, s.plan(m)
}

func (s *Spec) testName() string { return "Test" + typed.Upper(s.typeName) }

// adopt reports whether a function describes the type, by its own name or by its subject's.
func (s *Spec) adopt(fn *ast.FuncDecl) bool {
	for _, stmt := range fn.Body.List {
		suite, qualifier, subject := s.describes(stmt)
		named := strings.TrimSuffix(fn.Name.Name, "Spec") == s.testName()
		if subject == "" || !named && !s.isOwn(subject) {
			continue
		}
		s.File, s.Exists, s.function = s.pkg.Filename(fn.Pos()), true, fn.Name.Name
		s.suite, s.library, s.subject = suite, qualifier, subject
		for n := range ast.Preorder(fn) {
			if call, ok := n.(*ast.CallExpr); ok && len(call.Args) > 0 {
				method, _ := call.Fun.(*ast.SelectorExpr)
				name, _ := call.Args[0].(*ast.BasicLit)
				if method != nil && name != nil && (method.Sel.Name == "It" || method.Sel.Name == "Pending") {
					s.examples[name.Value] = true
				}
			}
		}
		return true
	}
	return false
}

// isOwn reports whether a subject's type is the described one, and not a fixture around it.
func (s *Spec) isOwn(subject string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(subject, "*"), "[")
	return strings.TrimPrefix(name, s.pkg.Types.Name()+".") == s.typeName
}

// describes reads `suite := spec.Describe(t, subject)`. It goes by syntax, since the type may not exist yet.
func (s *Spec) describes(stmt ast.Stmt) (suite, qualifier, subject string) {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.DEFINE {
		return "", "", ""
	}
	call, ok := assign.Rhs[0].(*ast.CallExpr)
	if !ok || len(call.Args) != 2 {
		return "", "", ""
	}
	if qualifier, ok = strings.CutSuffix(types.ExprString(call.Fun), "Describe"); !ok {
		return "", "", ""
	}
	switch maker := call.Args[1].(type) {
	case *ast.FuncLit:
		subject = resultOf(maker.Type)
	case *ast.IndexExpr:
		subject = "*" + types.ExprString(maker.Index)
	case *ast.Ident:
		for _, file := range s.pkg.Files {
			for _, decl := range file.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == maker.Name {
					subject = resultOf(fn.Type)
				}
			}
		}
	}
	return types.ExprString(assign.Lhs[0]), qualifier, subject
}

func resultOf(fn *ast.FuncType) string {
	if fn.Results.NumFields() != 1 {
		return ""
	}
	return types.ExprString(fn.Results.List[0].Type)
}

// plan lays out a new spec, always in a new file.
func (s *Spec) plan(m *library.Module) (err error) {
	name := s.pkg.Types.Name()
	if name == "" {
		if name, err = PackageName(s.pkg.ImportPath); err != nil {
			return err
		}
	}
	declared := func(name string) bool {
		return s.pkg.Types.Scope().Lookup(name) != nil || s.pkg.External.Scope().Lookup(name) != nil
	}
	taken := func(name string) bool { return declared(name) || name == s.typeName }
	exists := func(stem string) bool {
		_, err := os.Lstat(filepath.Join(s.pkg.Dir, stem+"_test.go"))
		return err == nil
	}
	stem := typed.FileStem(s.typeName)
	if exists(stem) {
		stem = typed.Unique(stem+"_spec", exists)
	}
	if s.function = s.testName(); declared(s.function) || s.function == "TestMain" {
		s.function = typed.Unique(s.function+"Spec", declared)
	}
	s.File, s.start = filepath.Join(s.pkg.Dir, stem+"_test.go"), m.BuildLine()+"package "+name
	s.w = &typed.Writer{Path: s.pkg.ImportPath, Taken: taken}
	s.library = s.w.Name(m.Import("spec"), "spec") + "."
	if err := s.planSubject(); err != nil {
		return err
	}
	names := typed.Names{"t": true}
	names.Reserve(s.library + " " + s.subject)
	s.suite = typed.Lower(s.typeName)
	if names[s.suite] || token.IsKeyword(s.suite) || types.Universe.Lookup(s.suite) != nil {
		s.suite = names.Take("the" + typed.Upper(s.suite))
	}
	return nil
}

// Grow returns the patch that makes the spec if need be, and gives it an example for each
// method that has none by that name. It also returns those methods. The patch is nil if there is nothing to do.
func (s *Spec) Grow(methods []string) (patch *offer.Patch, added []string) {
	var text string
	for _, method := range methods {
		if name := strconv.Quote(method); !s.examples[name] {
			s.examples[name], added = true, append(added, method)
			text += "\n" + s.example(method) + "\n"
		}
	}
	switch {
	case s.Exists && text == "":
		return nil, nil
	case s.Exists:
		return &offer.Patch{Into: s.function, Text: strings.TrimSuffix(text, "\n")}, added
	case text == "" && s.constructed && strings.HasPrefix(s.subject, "*"):
		text = "\n" + s.it("can be made", fmt.Sprintf("%sExpect(t, %s).Not().ToBeNil()", s.library, s.variable())) + "\n"
	case text == "":
		text = "\n" + s.suite + ".Pending(\"has its first example\")\n"
	}
	text = fmt.Sprintf("func %s(t *%s.T) {\n%s := %sDescribe(t, func(t *%[4]sT) %s {%s})\n%s}",
		s.function, s.w.Name("testing", "testing"), s.suite, s.library, s.subject, s.construct, text)
	return &offer.Patch{Start: s.start, Imports: s.w.Imports, Text: text}, added
}

// example calls a method that is missing, so that the next run offers it.
func (s *Spec) example(method string) string {
	body := fmt.Sprintf("t.Pending(%q)", "say what "+method+" does")
	var existing types.Object
	if obj := s.pkg.Types.Scope().Lookup(s.typeName); obj != nil {
		existing, _, _ = types.LookupFieldOrMethod(obj.Type(), true, s.pkg.Types, method)
	}
	if existing == nil && s.isOwn(s.subject) {
		body = s.variable() + "." + method + "()\n" + body
	}
	return s.it(method, body)
}

func (s *Spec) it(name, body string) string {
	return fmt.Sprintf("%s.It(%q, func(t *%sT, %s %s) {\n%s\n})", s.suite, name, s.library, s.variable(), s.subject, body)
}

// variable names the subject inside an example.
func (s *Spec) variable() string {
	name := strings.TrimPrefix(strings.TrimPrefix(s.subject, "*"), s.pkg.Types.Name()+".")
	if initial := strings.ToLower(string([]rune(name)[0])); initial != "t" && IsName(initial) {
		return initial
	}
	return "subject"
}
