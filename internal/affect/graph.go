package affect

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// A name is something declared at a package's level. A private method is ".name". An exported
// one goes by its type, since any code that is handed a value can call it, through an interface or by reflection.
type name struct{ dir, id string }

// A decl is one declaration, and the names that it mentions. Scopes are ignored, which only adds mentions.
type decl struct {
	dir               string
	defines, mentions []name
	// writes are the mentions that it assigns to, takes the address of, or calls a method on.
	writes []name
	isVar  bool
	inTest bool
	// starts is set if it runs whenever its package is loaded, or can be called without being named.
	starts bool
	node   ast.Node
}

// A graph holds the declarations of the project's packages.
type graph struct {
	packages map[string]*gotest.Package // by import path
	decls    []*decl
	users    map[name][]*decl
}

func newGraph(w *gotest.Workspace, holders []*gotest.Package) *graph {
	g := &graph{packages: map[string]*gotest.Package{}, users: map[name][]*decl{}}
	var paths []string
	for _, p := range holders {
		paths = append(paths, p.TestFiles()...)
		for importPath, dep := range p.TestDeps() {
			if _, own := store.Inside(w.Project.Root, dep.Dir); own && g.packages[importPath] == nil {
				paths = append(paths, dep.SourceFiles()...)
			}
			g.packages[importPath] = dep
		}
	}
	found := make([][]*decl, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		group.Go(func() error {
			src, _ := os.ReadFile(path) // the build reports what cannot be read or parsed
			syntax, _ := parser.ParseFile(token.NewFileSet(), path, append([]byte{}, src...), parser.SkipObjectResolution)
			found[i] = g.read(path, src, syntax)
			for _, d := range found[i] {
				d.node = nil
			}
			return nil
		})
	}
	_ = group.Wait()
	for _, p := range g.packages {
		if len(p.SFiles)+len(p.CgoFiles) > 0 { // assembly and C call back
			for _, decls := range found {
				for _, d := range decls {
					d.starts = d.starts || d.dir == p.Dir
				}
			}
		}
	}
	g.decls = slices.Concat(found...)
	for _, d := range g.decls {
		for _, n := range d.mentions {
			g.users[n] = append(g.users[n], d)
		}
	}
	return g
}

// imports returns the path that each name of a file's imports stands for. Several may be "." or "_".
func (g *graph) imports(file *ast.File) map[string][]string {
	imports := map[string][]string{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		as := path.Base(imported)
		if spec.Name != nil {
			as = spec.Name.Name
		} else if p := g.packages[imported]; p != nil {
			as = p.Name
		}
		imports[as] = append(imports[as], imported)
	}
	return imports
}

// read returns a file's declarations.
func (g *graph) read(path string, src []byte, file *ast.File) (decls []*decl) {
	dir, imports := filepath.Dir(path), g.imports(file)
	linked := strings.Contains(string(src), "//go:linkname")
	for _, top := range file.Decls {
		nodes := []ast.Node{top}
		if gen, ok := top.(*ast.GenDecl); ok && gen.Tok != token.CONST { // constants take their values from those above them
			nodes = nil
			for _, spec := range gen.Specs {
				if gen.Tok != token.IMPORT {
					nodes = append(nodes, spec)
				}
			}
		}
		for _, node := range nodes {
			d := &decl{dir: dir, node: node, inTest: strings.HasSuffix(path, "_test.go"), starts: linked}
			d.define()
			g.mention(d, imports)
			decls = append(decls, d)
		}
	}
	return decls
}

func (d *decl) define() {
	add := func(id string) { d.defines = append(d.defines, name{d.dir, id}) }
	switch n := d.node.(type) {
	case *ast.FuncDecl:
		owner, method, isMethod := strings.Cut(source.FuncName(n), ".")
		if isMethod && !ast.IsExported(method) {
			owner = "." + method
		}
		add(owner)
		d.starts = d.starts || !isMethod && (owner == "init" || owner == "TestMain")
	case *ast.TypeSpec:
		add(n.Name.Name)
	case *ast.ValueSpec:
		for _, id := range n.Names {
			add(id.Name)
		}
		d.isVar, d.starts = true, d.starts || slices.ContainsFunc(n.Values, calls)
	case *ast.GenDecl:
		for _, one := range source.Declared(n) {
			add(one.Name)
		}
	}
	d.defines = slices.DeleteFunc(d.defines, func(n name) bool { return n.id == "_" })
}

// calls reports whether working out an initial value calls a function.
func calls(e ast.Expr) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			_, conversion := call.Fun.(*ast.ParenExpr)
			found = found || !conversion || len(call.Args) != 1
		}
		_, later := n.(*ast.FuncLit)
		return !later && !found
	})
	return found
}

func (g *graph) mention(d *decl, imports map[string][]string) {
	in := func(paths []string, id string) (names []name) {
		for _, path := range paths {
			if p := g.packages[path]; p != nil && !p.Standard {
				names = append(names, name{p.Dir, id})
			}
		}
		return names
	}
	resolve := func(n ast.Node) []name {
		switch n := n.(type) {
		case *ast.Ident:
			return append(in(imports["."], n.Name), name{d.dir, n.Name})
		case *ast.SelectorExpr:
			if x, ok := n.X.(*ast.Ident); ok && ast.IsExported(n.Sel.Name) {
				return in(imports[x.Name], n.Sel.Name)
			}
			return []name{{d.dir, "." + n.Sel.Name}}
		}
		return nil
	}
	write := func(targets ...ast.Expr) {
		for _, e := range targets {
			for n := range ast.Preorder(e) {
				d.writes = append(d.writes, resolve(n)...)
			}
		}
	}
	seen, skipped := map[name]bool{}, map[ast.Node]bool{}
	ast.Inspect(d.node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			skipped[n.Name] = true
		case *ast.SelectorExpr:
			skipped[n.Sel] = true
		case *ast.AssignStmt:
			if n.Tok != token.DEFINE {
				write(n.Lhs...)
			}
		case *ast.IncDecStmt:
			write(n.X)
		case *ast.SendStmt:
			write(n.Chan)
		case *ast.UnaryExpr:
			if _, literal := n.X.(*ast.CompositeLit); n.Op == token.AND && !literal {
				write(n.X)
			}
		case *ast.CallExpr:
			if method, ok := n.Fun.(*ast.SelectorExpr); ok {
				if _, chained := method.X.(*ast.CallExpr); !chained {
					write(method.X)
				}
			}
		}
		if skipped[n] {
			return false
		}
		for _, mentioned := range resolve(n) {
			if !seen[mentioned] {
				seen[mentioned], d.mentions = true, append(d.mentions, mentioned)
			}
		}
		return true
	})
}

// dependents returns the declarations that lead to any of the names, and with them all the names that do.
func (g *graph) dependents(queue []name) (map[*decl]bool, map[name]bool) {
	decls, names := map[*decl]bool{}, map[name]bool{}
	for queue = slices.Clone(queue); len(queue) > 0; queue = queue[1:] {
		if names[queue[0]] {
			continue
		}
		names[queue[0]] = true
		for _, d := range g.users[queue[0]] {
			if !decls[d] {
				decls[d], queue = true, append(queue, d.defines...)
			}
		}
	}
	return decls, names
}

// shared returns the variables that some function writes. One test can leave a value there for another.
func (g *graph) shared() (names []name) {
	written := map[name]bool{}
	for _, d := range g.decls {
		for _, n := range d.writes {
			written[n] = true
		}
	}
	for _, d := range g.decls {
		for _, n := range d.defines {
			if d.isVar && written[n] {
				names = append(names, n)
			}
		}
	}
	return names
}
