// Package typed type-checks one package with its tests, even when they do not
// compile, and writes types back as source for a given file.
package typed

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/pawlspec/pawl/internal/library"
)

// A Package is a folder's code. Its imports come from the compiler's export data.
type Package struct {
	Request
	Fset *token.FileSet
	// Types has the test files of the same package too. External is the _test package.
	Types, External *types.Package
	Files           []*ast.File
	Info            *types.Info
	Errors          []types.Error
	// Unparsed is the first syntax error. What follows one cannot be trusted.
	Unparsed error

	listing  *build.Package
	exports  map[string]export
	imported map[string]*types.Package
}

type export struct {
	ImportPath, Export string
	Error              *struct{ Err string }
	DepsErrors         []struct{ Err string }
}

// A Request names the package to load.
type Request struct {
	Dir, ImportPath string
	// Flags are build flags for the go command.
	Flags []string
	// Also names packages that Import must find although no file imports them.
	Also []string
}

// Listing reads the names of a folder's package and of its files, under the given build flags.
// A folder without Go files, or one that does not exist, has no name.
func Listing(dir string, flags []string) *build.Package {
	ctxt := build.Default
	for i, flag := range flags {
		name, tags, joined := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if !joined && i+1 < len(flags) {
			tags = flags[i+1]
		}
		if name == "tags" {
			ctxt.BuildTags = strings.FieldsFunc(tags, func(r rune) bool { return r == ',' || r == ' ' })
		}
	}
	listing, _ := ctxt.ImportDir(dir, 0) // the compiler reports what is wrong with the files
	return listing
}

// Load checks a package. Errors in its code are in the result, not in the error.
func Load(ctx context.Context, r Request) (*Package, error) {
	return (&Package{Request: r, listing: Listing(r.Dir, r.Flags), exports: map[string]export{}}).With(ctx, nil)
}

// With checks the package again, as if the files that overlay names by their absolute
// paths had that content. Other packages stay as they are on disk.
func (p *Package) With(ctx context.Context, overlay map[string][]byte) (*Package, error) {
	p = &Package{
		Request: p.Request, listing: p.listing, exports: p.exports, Fset: token.NewFileSet(), imported: map[string]*types.Package{},
		Info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{},
		},
	}
	l := p.listing
	listed := make(chan error, 1)
	go func() { listed <- p.list(ctx, slices.Concat(l.Imports, l.TestImports, l.XTestImports, p.Also)) }()
	added := p.parse(slices.Concat(l.GoFiles, l.CgoFiles, l.TestGoFiles, l.XTestGoFiles), overlay)
	if err := errors.Join(<-listed, p.list(ctx, added)); err != nil {
		return nil, err
	}
	p.Types, p.External = types.NewPackage(p.ImportPath, l.Name), types.NewPackage(p.ImportPath+"_test", l.Name+"_test")
	p.check(p.Types)
	p.imported[p.ImportPath] = p.Types
	p.check(p.External)
	return p, nil
}

func (p *Package) list(ctx context.Context, imports []string) error {
	imports = slices.DeleteFunc(imports, func(path string) bool {
		_, known := p.exports[path]
		return known || path == p.ImportPath || path == "C" || strings.HasPrefix(path, "-")
	})
	if len(imports) == 0 {
		return nil
	}
	dir := p.Dir
	for _, err := os.Stat(dir); err != nil; _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	// -trimpath would hide the files that declare things.
	args := slices.Concat([]string{"list", "-e", "-export", "-deps", "-json=ImportPath,Export,Error,DepsErrors"}, p.Flags, []string{"-trimpath=false"}, imports)
	out, err := library.Go(ctx, dir, nil, args...)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var e export
		err = decoder.Decode(&e)
		p.exports[e.ImportPath] = e
	}
	return err
}

// parse reads the named files and the overlay's, and returns what the latter import.
func (p *Package) parse(names []string, overlay map[string][]byte) (imports []string) {
	for _, path := range slices.Sorted(maps.Keys(overlay)) {
		if filepath.Dir(path) == p.Dir && !slices.Contains(names, filepath.Base(path)) {
			names = append(names, filepath.Base(path))
		}
	}
	for _, name := range names {
		path := filepath.Join(p.Dir, name)
		var src any
		if overlay[path] != nil {
			src = overlay[path]
		}
		file, err := parser.ParseFile(p.Fset, path, src, parser.ParseComments|parser.SkipObjectResolution)
		if p.Unparsed == nil {
			p.Unparsed = err
		}
		if file == nil {
			continue
		}
		p.Files = append(p.Files, file)
		for i := 0; src != nil && i < len(file.Imports); i++ {
			imports = append(imports, strings.Trim(file.Imports[i].Path.Value, "\"`"))
		}
	}
	return imports
}

func (p *Package) check(pkg *types.Package) {
	files := slices.DeleteFunc(slices.Clone(p.Files), func(file *ast.File) bool { return p.PackageOf(file) != pkg })
	config := types.Config{Importer: p, FakeImportC: true, Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok {
			p.Errors = append(p.Errors, e)
		}
	}}
	_ = types.NewChecker(&config, p.Fset, pkg, p.Info).Files(files)
}

// Import returns the package itself, one that it imports, or one that the request named.
func (p *Package) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := p.imported[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	e := p.exports[path]
	switch {
	case e.Error != nil:
		return nil, errors.New(strings.TrimSpace(e.Error.Err))
	case e.Export == "" && len(e.DepsErrors) > 0:
		return nil, errors.New(strings.TrimSpace(e.DepsErrors[0].Err))
	case e.Export == "":
		return nil, fmt.Errorf("package %s does not build", path)
	}
	file, err := os.Open(e.Export)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := gcexportdata.NewReader(bufio.NewReader(file)) //nolint:staticcheck // needed until Go 1.28
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, p.Fset, p.imported, path)
}

// NameOf returns the name of the package at an import path, or a guess if it was not loaded.
func (p *Package) NameOf(importPath string) string {
	if pkg := p.imported[importPath]; pkg != nil {
		return pkg.Name()
	}
	return path.Base(importPath)
}

// Filename returns the file that holds a position, whatever //line comments say.
func (p *Package) Filename(pos token.Pos) string { return p.Fset.PositionFor(pos, false).Filename }

// InTest reports whether a position is in a test file.
func (p *Package) InTest(pos token.Pos) bool { return strings.HasSuffix(p.Filename(pos), "_test.go") }

// PackageOf returns Types or External, whichever a file belongs to.
func (p *Package) PackageOf(file *ast.File) *types.Package {
	if file.Name.Name == p.External.Name() {
		return p.External
	}
	return p.Types
}

// Reaches reports whether pkg imports the given path, as far as export data tells.
func Reaches(pkg *types.Package, path string) bool {
	seen := map[*types.Package]bool{}
	var visit func(*types.Package) bool
	visit = func(pkg *types.Package) bool {
		if seen[pkg] {
			return false
		}
		seen[pkg] = true
		return pkg.Path() == path || slices.ContainsFunc(pkg.Imports(), visit)
	}
	return slices.ContainsFunc(pkg.Imports(), visit)
}
