package missing

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/internal/typed"
)

// Fakes returns offers that make a function which only returns zero values return what
// a failing example expects of it. Where examples disagree, the first one wins.
func Fakes(tree store.Tree, m *library.Module, p *typed.Package, failing []event.Example) []offer.Offer {
	b := &builder{finder: newFinder(offer.NewDraft(tree), m, p)}
	faked := map[*types.Func]bool{}
	for _, e := range failing {
		name, line, _ := event.SplitAt(e.Spec)
		for _, call := range b.callsNear(tree.Abs(name), line) {
			fn, _ := b.Info.Uses[callee(call)].(*types.Func)
			if fn == nil || faked[fn.Origin()] || b.dirOf(fn.Pkg()) == "" || b.InTest(fn.Pos()) {
				continue
			}
			for i, hints := range b.results(call) {
				j := slices.IndexFunc(hints, func(h hint) bool { return h.at != nil && b.spans(h.at, line) })
				if j >= 0 && !faked[fn.Origin()] {
					faked[fn.Origin()] = b.fake(fn.Origin(), i, hints[j], e.Expectation)
				}
			}
		}
	}
	return b.offers
}

func (f *finder) spans(n ast.Node, line int) bool {
	return f.Fset.Position(n.Pos()).Line <= line && line <= f.Fset.Position(n.End()).Line
}

// callsNear returns the calls in the test function that holds a line.
func (f *finder) callsNear(filename string, line int) (calls []*ast.CallExpr) {
	for _, file := range f.Files {
		for _, decl := range file.Decls {
			if f.Filename(file.Pos()) != filename || !f.spans(decl, line) {
				continue
			}
			for n := range ast.Preorder(decl) {
				if call, ok := n.(*ast.CallExpr); ok && f.parents[call] != nil {
					calls = append(calls, call)
				}
			}
		}
	}
	return calls
}

// fake offers to put the hinted value in place of fn's ith result, and reports whether it could.
func (b *builder) fake(fn *types.Func, i int, h hint, sides *event.Expectation) bool {
	at := b.placeOf(fn)
	if at == nil {
		return false
	}
	name := fn.Name()
	if recv := fn.Signature().Recv(); recv != nil && typed.Named(recv.Type()) != nil {
		name = typed.Named(recv.Type()).Obj().Name() + "." + name
	}
	values := zeroReturns(at.content, name)
	if len(values) != fn.Signature().Results().Len() || i >= len(values) {
		return false
	}
	w, t := at.writer(), fn.Signature().Results().At(i).Type()
	value := h.literal
	if h.value != nil && types.AssignableTo(b.Info.TypeOf(h.value), t) || h.value != nil && b.Info.Types[h.value].Value != nil {
		value = b.restate(w, h.value)
	}
	if value == "" && h.value != nil && sides != nil && !sides.Negated { // a table's row, say
		w, value = at.writer(), scalar(sides.Expected, t)
	}
	if value == "" || value == values[i] {
		return false
	}
	values[i] = value
	b.offer("fake_method", at.pkg, name, at.change(w, offer.Patch{Into: name, Replace: true, Text: "return " + strings.Join(values, ", ")}))
	return true
}

// zeroReturns returns the source of a function's results, if its whole body returns zero values.
func zeroReturns(src []byte, name string) (values []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", store.Text(src), parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	for _, decl := range file.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || source.FuncName(fn) != name || !isStub(file, fn) || len(fn.Body.List) == 0 {
			continue
		}
		for _, result := range fn.Body.List[0].(*ast.ReturnStmt).Results {
			values = append(values, text(result))
		}
	}
	return values
}

func isSomething(e ast.Expr) bool {
	if address, ok := e.(*ast.UnaryExpr); ok && address.Op == token.AND {
		e = address.X
	}
	if lit, ok := e.(*ast.CompositeLit); ok {
		return len(lit.Elts) > 0
	}
	return !slices.Contains([]string{"0", "0.0", `""`, "false", "nil"}, text(e))
}

func text(e ast.Expr) string {
	var out bytes.Buffer
	_ = format.Node(&out, token.NewFileSet(), e)
	return out.String()
}

// restate writes a test's expression for the file that w writes, or returns "" if it uses
// anything of the test's own. A variable that is set once gives way to its value.
func (f *finder) restate(w *typed.Writer, e ast.Expr) string {
	if id, ok := e.(*ast.Ident); ok {
		if value := f.onlyValue(id); value != nil {
			return f.restate(w, value)
		}
	}
	src, err := f.tree.Read(f.Filename(e.Pos()))
	if err != nil {
		return ""
	}
	offset := f.Fset.File(e.Pos()).Offset
	var out strings.Builder
	from, usable := offset(e.Pos()), true
	ast.Inspect(e, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		switch obj := f.Info.Uses[id].(type) {
		case nil:
		case *types.PkgName:
			name := w.Name(obj.Imported().Path(), obj.Imported().Name())
			out.WriteString(string(src[from:offset(id.Pos())]) + name)
			if from = offset(id.End()); name == "" {
				from = offset(f.parents[id].(*ast.SelectorExpr).Sel.Pos())
			}
		default:
			unqualified := obj.Pkg() != nil && obj.Parent() != nil && obj.Pkg().Path() != w.Path && f.PackageOf(f.fileOf(id)) == obj.Pkg()
			usable = usable && !unqualified && (obj.Pkg() == nil || !f.InTest(obj.Pos()))
		}
		return usable
	})
	if !usable {
		return ""
	}
	return strings.ReplaceAll(out.String()+string(src[from:offset(e.End())]), "\r\n", "\n")
}

func (f *finder) fileOf(n ast.Node) *ast.File {
	file, _ := enclosing[*ast.File](f, n)
	return file
}

// onlyValue returns what a test's variable or constant is declared as, if nothing assigns to it.
func (f *finder) onlyValue(id *ast.Ident) ast.Expr {
	obj := f.Info.Uses[id]
	if obj == nil || slices.ContainsFunc(f.uses[obj], func(use *ast.Ident) bool { return f.isStored(use) }) {
		return nil
	}
	switch declared := f.idents[obj.Pos()]; parent := f.parents[declared].(type) {
	case *ast.AssignStmt:
		if len(parent.Lhs) == len(parent.Rhs) {
			return parent.Rhs[indexOf(parent.Lhs, declared)]
		}
	case *ast.ValueSpec:
		if len(parent.Names) == len(parent.Values) {
			return parent.Values[slices.Index(parent.Names, declared)]
		}
	}
	return nil
}

// scalar writes a reported number, string or boolean as Go, if it suits t.
func scalar(value json.RawMessage, t types.Type) string {
	basic, ok := t.Underlying().(*types.Basic)
	if !ok {
		return ""
	}
	var s string
	switch text := string(value); {
	case basic.Info()&types.IsString != 0 && json.Unmarshal(value, &s) == nil && !strings.HasSuffix(s, "…"):
		return strconv.Quote(s)
	case basic.Info()&types.IsBoolean != 0 && text == "true", basic.Info()&types.IsNumeric != 0 && json.Unmarshal(value, new(float64)) == nil:
		return text
	}
	return ""
}
