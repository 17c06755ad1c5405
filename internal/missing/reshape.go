package missing

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/typed"
)

// outgrown offers a new signature for each stub that tests now call with arguments, or for results,
// where it has none. That is how the stubs that follow `describe` and `exemplify` start out.
func (f *finder) outgrown() (offers []offerSet) {
	misfit := slices.ContainsFunc(f.Errors, func(e types.Error) bool {
		return strings.HasPrefix(e.Msg, "too many arguments") || strings.Contains(e.Msg, "(no value)") || strings.HasPrefix(e.Msg, "assignment mismatch")
	})
	for _, file := range f.Files {
		for _, decl := range file.Decls {
			stub, ok := decl.(*ast.FuncDecl)
			if !misfit || !ok || f.InTest(stub.Pos()) || !isStub(file, stub) {
				continue
			}
			if fn, ok := f.Info.Defs[stub.Name].(*types.Func); ok {
				b := &builder{finder: f, replaces: source.FuncName(stub)}
				b.reshape(fn)
				offers = append(offers, b.offerSet)
			}
		}
	}
	return offers
}

func (b *builder) reshape(fn *types.Func) {
	g := &gap{pkg: fn.Pkg(), name: fn.Name()}
	for _, id := range b.uses[fn] {
		if sel, ok := b.parents[id].(*ast.SelectorExpr); ok && sel.Sel == id {
			g.sites = append(g.sites, sel)
		} else {
			g.sites = append(g.sites, id)
		}
	}
	u, _ := b.usage(g.sites)
	old := fn.Signature()
	// A call without arguments would make the new ones optional.
	u.args = slices.DeleteFunc(u.args, func(args []ast.Expr) bool { return len(args) == 0 })
	gains := len(u.args) > 0 || len(u.results) > old.Results().Len()
	if !gains || old.Params().Len() > 0 || old.TypeParams().Len()+old.RecvTypeParams().Len() > 0 || b.usedByCode(fn) {
		return
	}
	var kept [][]hint
	for v := range old.Results().Variables() {
		kept = append(kept, like(v.Type()))
	}
	used := u.results
	u.results, b.site = kept, g.sites[0]
	u.addResults(used)
	if old.Recv() == nil {
		b.function(g, u)
		return
	}
	_, pointer := old.Recv().Type().(*types.Pointer)
	b.method(typed.Named(old.Recv().Type()), g.name, b.signature(u, g.pkg, g.name), !pointer)
}

func (f *finder) usedByCode(fn *types.Func) bool {
	for id, obj := range f.Info.Uses {
		if obj == fn && !f.InTest(id.Pos()) {
			return true
		}
	}
	return false
}

// isStub reports whether a function's body is empty or only returns zero values, with no comment to say why.
func isStub(file *ast.File, fn *ast.FuncDecl) bool {
	if fn.Body == nil || len(fn.Body.List) > 1 {
		return false
	}
	for _, stmt := range fn.Body.List {
		if ret, ok := stmt.(*ast.ReturnStmt); !ok || slices.ContainsFunc(ret.Results, isSomething) {
			return false
		}
	}
	return !slices.ContainsFunc(file.Comments, func(c *ast.CommentGroup) bool { return fn.Pos() < c.Pos() && c.Pos() < fn.End() })
}
