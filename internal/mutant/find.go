package mutant

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

// A Package is what the go command says of a package, with its files' content.
type Package struct {
	ImportPath string
	// Files holds the source of each non-test Go file, by absolute path.
	Files map[string]string
	// Language is the version in its go.mod, such as "1.22".
	Language string
	// Exports gives the file of export data for each path that it imports.
	Exports map[string]string
}

// Options narrows what Find looks for.
type Options struct {
	// Kinds are names from Kinds; none means all.
	Kinds []string
	// Logging also mutates calls that only write to a log.
	Logging bool
	// Twins keeps a mutant even where one of another kind has the same effect.
	Twins bool
	// Statements asks for no changes, but for a mutant of kind "reach" in front
	// of each statement. A record of those says which statements ran.
	Statements bool
}

// checked is a package with its types.
type checked struct {
	fset *token.FileSet
	pkg  *types.Package
	info *types.Info
	cgo  bool
}

// Find returns the package's files, in order, with their mutants. Generated files are left out.
func Find(p Package, options Options) ([]*File, error) {
	c, syntax, err := check(p)
	if err != nil {
		return nil, err
	}
	kinds := Kinds()
	if options.Statements {
		kinds, options = []Kind{{Name: "reach", find: reaches}}, Options{Logging: true}
	}
	var files []*File
	for _, f := range syntax {
		if ast.IsGenerated(f) {
			continue
		}
		tokens := c.fset.File(f.FileStart)
		file := &File{Path: tokens.Name(), Package: p.ImportPath, Source: p.Files[tokens.Name()]}
		file.frame = frameOf(tokens, f, file.Source, c.info.FileVersions[f])
		w := walker{
			checked: c, options: options, file: file, syntax: f, tokens: tokens, kinds: kinds,
			ignores: map[int]string{}, terminal: map[ast.Stmt]bool{}, contexts: map[ast.Node]string{}, seen: map[string]int{},
		}
		w.walk()
		slices.SortStableFunc(file.Mutants, func(a, b *Mutant) int {
			return cmp.Or(a.At.Line-b.At.Line, a.At.Column-b.At.Column)
		})
		files = append(files, file)
	}
	return files, nil
}

// check parses the package, and checks it against its imports' export data.
func check(p Package) (*checked, []*ast.File, error) {
	c := &checked{fset: token.NewFileSet(), info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}}
	var syntax []*ast.File
	for path, source := range p.Files {
		f, err := parser.ParseFile(c.fset, path, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, nil, err
		}
		syntax = append(syntax, f)
		c.cgo = c.cgo || slices.ContainsFunc(f.Imports, func(s *ast.ImportSpec) bool { return s.Path.Value == `"C"` })
	}
	slices.SortFunc(syntax, func(a, b *ast.File) int {
		return strings.Compare(c.fset.File(a.FileStart).Name(), c.fset.File(b.FileStart).Name())
	})
	config := types.Config{
		Importer:    &importer{c.fset, p.Exports, map[string]*types.Package{}},
		FakeImportC: true,
		Sizes:       types.SizesFor("gc", runtime.GOARCH),
		GoVersion:   "go" + cmp.Or(p.Language, "1.16"), // as the go command assumes
		Error:       func(error) {},
	}
	var err error
	// What comes from C has no types here, and so no mutants.
	if c.pkg, err = config.Check(p.ImportPath, c.fset, syntax, c.info); err != nil && !c.cgo {
		return nil, nil, err
	}
	return c, syntax, nil
}

type importer struct {
	fset     *token.FileSet
	exports  map[string]string
	packages map[string]*types.Package
}

func (i *importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if p := i.packages[path]; p != nil && p.Complete() {
		return p, nil
	}
	f, err := os.Open(i.exports[path])
	if err != nil {
		return nil, fmt.Errorf("%s does not build", path)
	}
	defer f.Close()                     //nolint:errcheck // only read
	r, err := gcexportdata.NewReader(f) //nolint:staticcheck // Go before 1.28 wraps export data in an archive
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(r, i.fset, i.packages, path)
}

func reaches(w *walker, n ast.Node) {
	s, ok := n.(ast.Stmt)
	if !ok || !w.listed(s) {
		return
	}
	switch s.(type) {
	case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
		return
	}
	// Nothing may come between a label and its loop.
	if _, labelled := w.parent().(*ast.LabeledStmt); !labelled {
		w.wrap(w.add(s, s.Pos(), s.Pos(), s.End(), ""), s.Pos(), s.End(), probe+"Hit("+site+");", "")
	}
}
