package missing

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/typed"
)

// An offerSet is the offers for one gap.
type offerSet struct {
	offers []offer.Offer
	// guessed is set when an argument's own type is still missing, so waiting gives a better offer.
	guessed bool
}

// A builder makes the offers for one gap.
type builder struct {
	*finder
	offerSet
	site ast.Expr
	// replaces names the stub that the function or method takes the place of, if any.
	replaces string
	// needed are the declarations of types that the next offer rests on.
	needed []offer.Change
	// inTest is set when the declaration goes in a test file, where the test's own types are fine.
	inTest bool
	// typeArgs are the types that stand for the declaration's type parameters, named typeParams.
	typeArgs   []types.Type
	typeParams []string
}

func (b *builder) offer(action string, pkg *types.Package, name string, changes ...offer.Change) *offer.Offer {
	b.offers = append(b.offers, offer.Offer{Action: action, Target: pkg.Name() + "." + name, Changes: slices.Concat(b.needed, changes)})
	return &b.offers[len(b.offers)-1]
}

func (b *builder) fill(g *gap) {
	b.site = g.sites[0]
	if g.owner != nil {
		b.member(g)
		return
	}
	if b.double(g) || g.pkg == b.External { // what an external test lacks is its own helper
		return
	}
	_, args := b.instance(b.site)
	for i, arg := range args {
		b.typeArgs, b.typeParams = append(b.typeArgs, b.Info.TypeOf(arg)), append(b.typeParams, string(rune('T'+i)))
	}
	if slices.ContainsFunc(g.sites, b.isType) {
		b.invent(g.pkg, g.name, b.underlying(g))
	} else if u, ok := b.usage(g.sites); ok {
		b.function(g, u)
	} else if rest, ok := strings.CutPrefix(typed.Upper(g.name), "Err"); ok && token.IsExported(rest) {
		b.sentinel(g, rest)
	}
}

// isType reports whether only a type can stand where e does.
func (f *finder) isType(e ast.Expr) bool {
	switch parent, child := f.parent(e); parent := parent.(type) {
	case *ast.StarExpr, *ast.Field, *ast.MapType, *ast.ChanType, *ast.Ellipsis, *ast.TypeSpec:
		return true
	case *ast.ArrayType:
		return parent.Elt == child
	case *ast.CompositeLit:
		return parent.Type == child
	case *ast.ValueSpec:
		return parent.Type == child
	case *ast.TypeAssertExpr:
		return parent.Type == child
	case *ast.CallExpr:
		id := callee(parent)
		return id != nil && (id.Name == "new" || id.Name == "make") && indexOf(parent.Args, child) == 0
	case *ast.IndexListExpr:
		return parent.X != child || f.isType(parent)
	case *ast.IndexExpr:
		if parent.X == child {
			return f.isType(parent)
		}
		id := callee(&ast.CallExpr{Fun: parent.X})
		_, isVar := f.Info.Uses[id].(*types.Var)
		return id != nil && !isVar
	}
	return false
}

// underlying chooses what kind of type a missing one is, from the values that it is given.
func (b *builder) underlying(g *gap) types.Type {
	for _, site := range g.sites {
		var value ast.Expr
		switch parent := b.parents[site].(type) {
		case *ast.ValueSpec:
			value = append(parent.Values, nil)[0]
		case *ast.CallExpr:
			if parent.Fun == site && len(parent.Args) == 1 {
				value = parent.Args[0]
			}
		case *ast.CompositeLit:
			if len(parent.Elts) > 0 && typeOf(b.as(parent.Elts[0])) != nil { // no keys, so a list
				return types.NewSlice(b.usable(typeOf(b.as(parent.Elts[0])), g.pkg))
			}
		}
		if value == nil {
			continue
		}
		t := typeOf(b.as(value))
		if basic, ok := t.(*types.Basic); ok {
			return basic
		} else if typed.Named(t) != nil && t != errorType() {
			return types.NewInterfaceType(b.methodsOf(t), nil)
		}
	}
	if slices.ContainsFunc(b.Errors, func(e types.Error) bool { return strings.HasSuffix(e.Msg, g.name+"Double") }) {
		return types.NewInterfaceType(nil, nil)
	}
	return types.NewStruct(nil, nil)
}

// invent offers a new type, and makes it part of the offers that follow.
func (b *builder) invent(pkg *types.Package, name string, underlying types.Type) *types.Named {
	t := types.NewNamed(types.NewTypeName(token.NoPos, pkg, name, nil), underlying, nil)
	at := b.placeFor(pkg, name, b.site)
	if at == nil {
		return t
	}
	w, action := at.writer(), "create_type"
	text := w.Type(underlying)
	if iface, ok := underlying.(*types.Interface); ok {
		action, text = "create_interface", "interface {"
		for m := range iface.Complete().ExplicitMethods() {
			text += "\n" + m.Name() + b.heading(w, m.Signature(), typed.Names{})
		}
		text += "}"
	}
	change := at.change(w, offer.Patch{Text: "type " + name + b.typeParamList(" any") + " " + text})
	needed := b.needed
	b.needed = nil
	b.offer(action, pkg, name, change)
	b.needed = slices.Concat(needed, []offer.Change{change})
	return t
}

func (b *builder) typeParamList(constraint string) string {
	if len(b.typeParams) == 0 {
		return ""
	}
	return "[" + strings.Join(b.typeParams, ", ") + constraint + "]"
}

// pointerTo returns the usual way to pass the named type, which is invented if need be.
func (b *builder) pointerTo(pkg *types.Package, name string) types.Type {
	switch obj := pkg.Scope().Lookup(name).(type) {
	case nil:
		return types.NewPointer(b.invent(pkg, name, types.NewStruct(nil, nil)))
	case *types.TypeName:
		if isStruct(typed.Named(obj.Type())) {
			return b.usable(types.NewPointer(obj.Type()), pkg)
		}
		return b.usable(obj.Type(), pkg)
	}
	return anyType()
}

// spell writes a type, with the declaration's type parameters in place of their arguments.
func (b *builder) spell(w *typed.Writer, t types.Type) string {
	if i := slices.IndexFunc(b.typeArgs, func(arg types.Type) bool { return arg != nil && types.Identical(arg, t) }); i >= 0 {
		return b.typeParams[i]
	}
	switch t := t.(type) {
	case *types.Slice:
		return "[]" + b.spell(w, t.Elem())
	case *types.Pointer:
		return "*" + b.spell(w, t.Elem())
	case *types.Named:
		if invented := !t.Obj().Pos().IsValid() && t.Obj().Pkg() != nil; invented || t.TypeParams().Len() > t.TypeArgs().Len() {
			return t.Obj().Name() + b.typeParamList("")
		}
	}
	return w.Type(t)
}

// heading writes a signature's parameters and results. The parameters' names are added to names.
func (b *builder) heading(w *typed.Writer, sig *types.Signature, names typed.Names) string {
	params, results := b.parameters(w, sig, names), []string{}
	for v := range sig.Results().Variables() {
		results = append(results, b.spell(w, v.Type()))
	}
	return "(" + strings.Join(params, ", ") + ") (" + strings.Join(results, ", ") + ")"
}

// parameters returns each as "name type", with names that hide nothing the function's text uses.
func (b *builder) parameters(w *typed.Writer, sig *types.Signature, taken typed.Names) (params []string) {
	names := typed.Names{"nil": true, "new": true, "false": true}
	for name := range taken {
		names[name] = true
	}
	for v := range sig.Results().Variables() {
		names.Reserve(b.spell(w, v.Type()))
	}
	for i := range sig.Params().Len() {
		v := sig.Params().At(i)
		name, text := v.Name(), b.spell(w, v.Type())
		if !token.IsIdentifier(name) || name == "_" {
			name = nameFor(v.Type())
		}
		if sig.Variadic() && i == sig.Params().Len()-1 {
			text = "..." + strings.TrimPrefix(text, "[]")
		}
		params = append(params, names.Take(name)+" "+text)
	}
	return params
}

// body returns zero values. A pointer to one of pkg's structs is not nil, so
// that the test gets as far as its assertion.
func (b *builder) body(w *typed.Writer, sig *types.Signature, fields string) string {
	var values []string
	for v := range sig.Results().Variables() {
		text := b.spell(w, v.Type())
		if _, pointer := v.Type().(*types.Pointer); pointer && isStruct(typed.Named(v.Type())) && typed.Named(v.Type()).Obj().Pkg().Path() == w.Path {
			values, fields = append(values, "&"+text[1:]+"{"+fields+"}"), ""
		} else if slices.Contains(b.typeParams, text) {
			values = append(values, "*new("+text+")")
		} else {
			values = append(values, typed.Zero(v.Type(), func(types.Type) string { return text }))
		}
	}
	if len(values) == 0 {
		return " {\n}"
	}
	return " {\nreturn " + strings.Join(values, ", ") + "\n}"
}

func (b *builder) function(g *gap, u usage) {
	sig := b.signature(u, g.pkg, g.name)
	var made *types.Named
	if _, is := constructed(g.name, g.pkg); is && sig.Results().Len() > 0 {
		made = typed.Named(sig.Results().At(0).Type())
	}
	if !isStruct(made) || made.Obj().Pkg() != g.pkg {
		made = nil
	}
	at := b.placeFor(g.pkg, g.name, b.site)
	switch {
	case b.replaces != "":
		at = b.placeOf(g.pkg.Scope().Lookup(g.name))
	case made != nil && made.Obj().Pos().IsValid():
		at = b.placeOf(made.Obj())
	case made != nil:
		at = b.placeFor(g.pkg, made.Obj().Name(), b.site)
	}
	if at == nil {
		return
	}
	w := at.writer()
	changes, fields := b.keepCollaborators(at, made, sig, b.parameters(w, sig, nil))
	text := "func " + g.name + b.typeParamList(" any") + b.heading(w, sig, nil) + b.body(w, sig, fields)
	action, patch := b.declaration("create_func", text)
	b.offer(action, g.pkg, g.name, append(changes, at.change(w, patch))...)
}

// declaration returns the action and the patch that add a function, or put it in a stub's place.
func (b *builder) declaration(action, text string) (string, offer.Patch) {
	if b.replaces != "" {
		return "update_signature", offer.Patch{Into: b.replaces, Whole: true, Text: text}
	}
	return action, offer.Patch{Text: text}
}

// keepCollaborators gives a constructor's struct a field for each interface that it is passed.
func (b *builder) keepCollaborators(at *place, made *types.Named, sig *types.Signature, params []string) (changes []offer.Change, fields string) {
	for i, param := range params {
		t, name := sig.Params().At(i).Type(), strings.Fields(param)[0]
		if made == nil || typed.Named(t) == nil || !types.IsInterface(t) || t == errorType() || typed.IsContext(t) {
			continue
		}
		switch existing, _, _ := types.LookupFieldOrMethod(made, true, at.pkg, name); {
		case existing == nil:
			home := at
			if made.Obj().Pos().IsValid() {
				home = b.placeOf(made.Obj())
			}
			if home == nil {
				continue
			}
			changes = append(changes, b.fieldChange(home, made, name, t))
		case !isField(existing) || !types.AssignableTo(t, existing.Type()):
			continue
		}
		fields += name + ": " + name + ", "
	}
	return changes, fields
}

func (b *builder) fieldChange(at *place, owner *types.Named, name string, t types.Type) offer.Change {
	w := at.writer()
	return at.change(w, offer.Patch{Into: owner.Obj().Name(), Text: name + " " + b.spell(w, t)})
}

func (b *builder) sentinel(g *gap, reason string) {
	at := b.placeFor(g.pkg, "errors", b.site)
	if at == nil {
		return
	}
	var words strings.Builder
	for i, r := range reason {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(rune(reason[i-1])) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
	}
	w := at.writer()
	text := fmt.Sprintf("var %s = %s.New(%q)", g.name, w.Name("errors", "errors"), words.String())
	b.offer("create_var", g.pkg, g.name, at.change(w, offer.Patch{Text: text}))
}
