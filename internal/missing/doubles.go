package missing

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/doubles"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/internal/typed"
)

func (f *finder) doubleOf(t *types.Named) *doubles.Double {
	for i, d := range f.doubles {
		if d.Name == t.Obj().Name() && f.PackageOf(d.File) == t.Obj().Pkg() {
			return &f.doubles[i]
		}
	}
	return nil
}

// staleDoubles offers a fresh copy of each double that no longer compiles.
func (f *finder) staleDoubles() []offer.Offer {
	b := &builder{finder: f}
	for _, d := range f.doubles {
		broken := slices.ContainsFunc(f.Errors, func(e types.Error) bool { return d.File.FileStart <= e.Pos && e.Pos <= d.File.FileEnd })
		if target := d.Target(f.Package); broken && target != nil {
			b.writeDouble(f.PackageOf(d.File), target, d.Name)
		}
	}
	return b.offers
}

func (b *builder) writeDouble(pkg *types.Package, iface *types.TypeName, name string) {
	abs, src, err := doubles.Write(b.Package, b.module, pkg, iface, name)
	if err != nil { // `pawl double` gives the reason to whoever asks
		return
	}
	rel, _ := filepath.Rel(b.tree.Root, abs)
	path := filepath.ToSlash(rel)
	if old, err := b.tree.Read(path); err == nil && doubles.Replaceable(old) && store.Lines(old) != string(src) {
		b.offer("create_double", pkg, name, offer.Change{Path: path, Base: offer.Digest(old), Content: src}).Need(b.module, "double")
	}
}

// double offers a missing LedgerDouble or NewLedgerDouble. It reports whether the name is one.
func (b *builder) double(g *gap) bool {
	name := g.name
	if made, ok := constructed(name, g.pkg); ok {
		name = made
	}
	wanted, is := strings.CutSuffix(name, doubles.Suffix)
	if !is || wanted == "" || g.pkg != b.Types && g.pkg != b.External {
		return false
	}
	iface := b.findInterface(wanted, g.pkg)
	if iface == nil && b.Types.Scope().Lookup(wanted) == nil {
		iface = b.invent(b.Types, wanted, types.NewInterfaceType(nil, nil)).Obj()
	}
	if iface != nil {
		b.writeDouble(g.pkg, iface, name)
	}
	return true
}

// findInterface looks in the package, then in the project's packages that it imports, then in the others.
func (f *finder) findInterface(name string, from *types.Package) *types.TypeName {
	imports := slices.Concat(f.Types.Imports(), f.External.Imports())
	own := slices.DeleteFunc(slices.Clone(imports), func(pkg *types.Package) bool { return f.dirOf(pkg) == "" })
	for _, pkg := range slices.Concat([]*types.Package{from, f.Types}, own, imports) {
		if obj, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok && types.IsInterface(obj.Type()) {
			return obj
		}
	}
	return nil
}

// doubled offers the method that a test's use of a double asks of its interface.
func (b *builder) doubled(g *gap, d doubles.Double) {
	target := d.Target(b.Package)
	if target == nil || typed.Named(target.Type()) == nil {
		return
	}
	name := doubledMethod(g.name)
	if existing, _, _ := types.LookupFieldOrMethod(target.Type(), false, target.Pkg(), name); existing != nil {
		return // the double is stale, which has its own offer
	}
	var u usage
	for _, other := range b.gaps() {
		if other.owner == nil || other.owner.Obj() != g.owner.Obj() || doubledMethod(other.name) != name {
			continue
		}
		if other.name == name {
			direct, _ := b.usage(other.sites)
			u.args = append(u.args, direct.args...)
			u.addResults(direct.results)
			continue
		}
		for _, site := range other.sites {
			b.readRule(&u, site)
		}
	}
	iface := typed.Named(target.Type())
	if instance := typed.Named(b.interfaceFor(g.owner, g.owner, target.Pkg())); instance != nil {
		iface = instance
	}
	b.method(iface, name, b.signature(u, target.Pkg(), name), false)
}

// doubledMethod returns Record for OnRecord, ExpectRecord, RecordCalls and Record.
func doubledMethod(name string) string {
	for _, prefix := range []string{"On", "Expect"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && token.IsExported(rest) {
			return rest
		}
	}
	if rest := strings.TrimSuffix(name, "Calls"); rest != "" {
		return rest
	}
	return name
}

// readRule follows a chain such as OnRecord().With("pen", 1500).Return(nil).
func (f *finder) readRule(u *usage, site ast.Expr) {
	call, _ := f.parents[site].(*ast.CallExpr)
	for name := ""; call != nil; name, call = f.chained(call) {
		switch {
		case name == "With":
			u.args = append(u.args, call.Args)
		case name == "Return":
			var results [][]hint
			for _, arg := range call.Args {
				results = append(results, f.as(arg))
			}
			u.addResults(results)
		case name == "Do" && len(call.Args) == 1:
			if sig, ok := f.Info.TypeOf(call.Args[0]).(*types.Signature); ok && typed.Valid(sig) {
				u.given = sig
			}
		}
	}
}
