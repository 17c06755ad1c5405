package missing

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/internal/typed"
)

// dirOf returns the folder of a package that is the user's to edit, or "".
func (f *finder) dirOf(pkg *types.Package) string {
	if pkg == f.Types || pkg == f.External {
		return f.Dir
	}
	if pkg == nil {
		return ""
	}
	rel, inside := strings.CutPrefix(pkg.Path()+"/", f.module.Path+"/")
	if !inside || strings.HasPrefix(rel, library.Folder+"/") {
		return ""
	}
	dir := f.tree.Abs(path.Join(f.module.Dir, rel))
	if _, err := os.Stat(dir); err != nil { // another module, whose path begins like this one's
		return ""
	}
	return dir
}

// A place is a file that declarations can be added to.
type place struct {
	pkg     *types.Package
	path    string // from the project's root
	content []byte
	known   map[string]string
}

// placeAt returns the named file of pkg, or nil if it is not the user's to edit.
func (f *finder) placeAt(pkg *types.Package, name string) *place {
	dir := f.dirOf(pkg)
	if dir == "" {
		return nil
	}
	rel, err := filepath.Rel(f.tree.Root, filepath.Join(dir, filepath.Base(name)))
	p := &place{pkg: pkg, path: filepath.ToSlash(rel), known: map[string]string{}}
	if err == nil {
		p.content, err = f.tree.Read(p.path)
	}
	if err != nil {
		return nil
	}
	if p.content == nil {
		return p
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, store.Text(p.content), parser.ImportsOnly|parser.ParseComments)
	if err != nil || ast.IsGenerated(file) || file.Name.Name != pkg.Name() {
		return nil
	}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name == nil {
			p.known[imported] = f.NameOf(imported)
		} else if spec.Name.Name != "_" {
			p.known[imported] = spec.Name.Name
		}
	}
	return p
}

// placeOf returns the file that declares obj.
func (f *finder) placeOf(obj types.Object) *place { return f.placeAt(obj.Pkg(), f.Filename(obj.Pos())) }

// placeFor chooses the file for a new declaration in pkg: the one that the test
// file at site is named after, or else one named after the declaration.
func (f *finder) placeFor(pkg *types.Package, name string, site ast.Node) *place {
	var names []string
	if pkg.Path() == f.Types.Path() {
		names = append(names, strings.TrimSuffix(filepath.Base(f.Filename(site.Pos())), "_test.go")+".go")
	}
	stem := typed.FileStem(name)
	listing := typed.Listing(f.dirOf(pkg), f.Flags)
	for _, name := range append(names, stem+".go", stem+"2.go") {
		if p := f.placeAt(pkg, name); p != nil && !slices.Contains(listing.IgnoredGoFiles, name) {
			return p
		}
	}
	return nil
}

// writer starts the text of one patch.
func (p *place) writer() *typed.Writer {
	return &typed.Writer{Path: p.pkg.Path(), Known: p.known, Taken: func(name string) bool { return p.pkg.Scope().Lookup(name) != nil }}
}

// change ends the patch that w wrote.
func (p *place) change(w *typed.Writer, patch offer.Patch) offer.Change {
	patch.Start, patch.Imports = "package "+p.pkg.Name(), w.Imports
	return offer.Change{Path: p.path, Base: offer.Digest(p.content), Patch: &patch}
}
