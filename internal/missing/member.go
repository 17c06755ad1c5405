package missing

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/typed"
)

// member offers a missing field or method.
func (b *builder) member(g *gap) {
	if d := b.doubleOf(g.owner); d != nil {
		b.doubled(g, *d)
		return
	}
	b.inTest = b.InTest(g.owner.Obj().Pos())
	if u, ok := b.usage(g.sites); ok && !slices.ContainsFunc(g.sites, b.isStored) {
		b.method(g.owner, g.name, b.signature(u, g.pkg, g.name), slices.ContainsFunc(g.sites, b.onPlainValue))
		return
	}
	var hints []hint
	for _, site := range g.sites {
		hints = append(hints, b.hints(site)...)
	}
	b.guessed = typeOf(hints) == nil
	if at := b.placeOf(g.owner.Obj()); at != nil && isStruct(g.owner) {
		b.bindTypeParams(g.owner)
		change := b.fieldChange(at, g.owner, g.name, b.usable(typeOf(hints), g.pkg))
		b.offer("create_field", g.pkg, g.owner.Obj().Name()+"."+g.name, change)
	}
}

// onPlainValue reports whether a method is selected on a value whose address cannot be taken.
func (f *finder) onPlainValue(site ast.Expr) bool {
	sel, ok := site.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	_, pointer := types.Unalias(f.Info.TypeOf(sel.X)).(*types.Pointer)
	return !pointer && !f.Info.Types[sel.X].Addressable()
}

func (b *builder) bindTypeParams(owner *types.Named) {
	b.typeArgs, b.typeParams = slices.Collect(owner.TypeArgs().Types()), nil
	for param := range owner.TypeParams().TypeParams() {
		b.typeParams = append(b.typeParams, param.Obj().Name())
	}
}

// method offers a method of a type or of an interface. Its receiver follows the type's other methods.
func (b *builder) method(owner *types.Named, name string, sig *types.Signature, onValue bool) {
	at := b.placeOf(owner.Obj())
	if at == nil || !typed.Valid(sig) {
		return
	}
	b.bindTypeParams(owner)
	w, typeName := at.writer(), owner.Obj().Name()
	action := "create_method"
	var patch offer.Patch
	if types.IsInterface(owner) {
		patch = offer.Patch{Into: typeName, Text: name + b.heading(w, sig, nil)}
	} else {
		receiver, pointer := strings.ToLower(string([]rune(typeName)[0])), isStruct(owner)
		if owner.NumMethods() > 0 {
			other := owner.Origin().Method(0).Signature().Recv()
			if _, pointer = other.Type().(*types.Pointer); other.Name() != "" && other.Name() != "_" {
				receiver = other.Name()
			}
		}
		star := ""
		if pointer && !onValue {
			star = "*"
		}
		action, patch = b.declaration(action, "func ("+receiver+" "+star+typeName+b.typeParamList("")+") "+name+
			b.heading(w, sig, typed.Names{receiver: true})+b.body(w, sig, ""))
	}
	b.offer(action, at.pkg, typeName+"."+name, at.change(w, patch))
}
