package missing

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/pawlspec/pawl/internal/typed"
)

// callee returns the name that a call uses, without its package, receiver or type arguments.
func callee(call *ast.CallExpr) *ast.Ident {
	fun := ast.Unparen(call.Fun)
	switch generic := fun.(type) {
	case *ast.IndexExpr:
		fun = generic.X
	case *ast.IndexListExpr:
		fun = generic.X
	}
	if sel, ok := fun.(*ast.SelectorExpr); ok {
		return sel.Sel
	}
	id, _ := fun.(*ast.Ident)
	return id
}

// chained returns the call of a method on e's value, as in e.Name(args).
func (f *finder) chained(e ast.Expr) (name string, call *ast.CallExpr) {
	if sel, ok := f.parents[e].(*ast.SelectorExpr); ok {
		if call, ok := f.parents[sel].(*ast.CallExpr); ok && call.Fun == sel {
			return sel.Sel.Name, call
		}
	}
	return "", nil
}

// argument returns the hints for a call's ith argument.
func (f *finder) argument(call *ast.CallExpr, i int) []hint {
	var name string
	var obj types.Object
	if id := callee(call); id != nil {
		name, obj = id.Name, f.Info.Uses[id]
	}
	if _, builtin := obj.(*types.Builtin); builtin && name == "len" {
		return container(nil, nil)
	}
	if obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == f.module.Import("spec") && strings.HasPrefix(name, "Expect") && i == 1 {
		return append(f.matched(call, name), like(fixed(parameter(obj.Type(), call, i)))...)
	}
	t := f.Info.TypeOf(call.Fun)
	if obj != nil && (t == nil || !typed.Valid(t)) {
		t = obj.Type()
	}
	if t == nil {
		return nil
	}
	if fixed := fixed(parameter(t, call, i)); fixed != nil {
		if strings.HasPrefix(name, "True") || strings.HasPrefix(name, "False") {
			return truth(name[0] == 'T', call)
		}
		return like(fixed)
	}
	return f.loose(call, t, name, i)
}

// parameter returns the type that a function takes for a call's ith argument, or nil.
func parameter(function types.Type, call *ast.CallExpr, i int) types.Type {
	sig, ok := function.Underlying().(*types.Signature)
	if !ok {
		return nil
	}
	last := sig.Params().Len() - 1
	if sig.Variadic() && i >= last && !call.Ellipsis.IsValid() {
		if list, ok := sig.Params().At(last).Type().(*types.Slice); ok {
			return list.Elem()
		}
	}
	if i > last {
		return nil
	}
	return sig.Params().At(i).Type()
}

// fixed returns t unless it is open to any type, as `any` and type parameters are.
func fixed(t types.Type) types.Type {
	if iface, ok := types.Unalias(t).(*types.Interface); t == nil || ok && iface.Empty() {
		return nil
	}
	for part := range typed.Parts(t) {
		if _, open := part.(*types.TypeParam); open {
			return nil
		}
	}
	return t
}

// loose reads a call that takes any type, such as testify's Equal or reflect.DeepEqual:
// the value is like the other one that the call takes so.
func (f *finder) loose(call *ast.CallExpr, function types.Type, name string, i int) []hint {
	sig, ok := function.Underlying().(*types.Signature)
	if !ok {
		return nil
	}
	n := sig.Params().Len()
	if sig.Variadic() {
		n--
	}
	name = strings.TrimSuffix(name, "f")
	switch {
	case i >= n:
		return nil
	case strings.HasSuffix(name, "Nil"):
		return perhaps(errorType())
	case name == "Len" || strings.HasSuffix(name, "Empty"):
		return container(nil, nil)
	}
	for j, other := range call.Args[:min(n, len(call.Args))] {
		switch {
		case j == i || fixed(sig.Params().At(j).Type()) != nil:
		case strings.HasSuffix(name, "Contains") && i < j && typeOf(f.as(other)) != types.Typ[types.String]:
			return container(nil, f.as(other))
		case name == "Diff" || strings.Contains(name, "Equal") && !strings.HasPrefix(name, "Not") && !strings.Contains(name, "OrEqual"):
			if check, ok := enclosing[*ast.IfStmt](f, call); ok && call.End() <= check.Cond.End() {
				return f.equalTo(other, check)
			}
			return f.equalTo(other, call)
		default:
			return f.as(other)
		}
	}
	return nil
}

// matched reads the matcher that follows spec.Expect or one of its kin.
func (f *finder) matched(expect *ast.CallExpr, entry string) []hint {
	matcher, call := f.chained(expect)
	if matcher != "Not" {
		return f.matcher(entry, matcher, call)
	}
	matcher, call = f.chained(call)
	hints := f.matcher(entry, matcher, call)
	for i := range hints {
		hints[i].value, hints[i].literal = nil, ""
	}
	return hints
}

func (f *finder) matcher(entry, matcher string, call *ast.CallExpr) []hint {
	var first, second []hint
	if call != nil && len(call.Args) > 0 {
		first, second = f.as(call.Args[0]), f.as(call.Args[len(call.Args)-1])
	}
	switch {
	case (matcher == "ToEqual" || matcher == "ToBe") && len(call.Args) > 0:
		return f.equalTo(call.Args[0], call)
	case matcher == "ToBeTrue" || matcher == "ToBeFalse":
		return truth(matcher == "ToBeTrue", call)
	case entry == "ExpectString" || matcher == "ToEqualJSON" || matcher == "ToMatchGolden":
		return []hint{{typ: types.Typ[types.String], rank: constant}}
	case entry == "ExpectNumber" || entry == "ExpectOrdered":
		return append(append(first, second...), perhaps(types.Typ[types.Int])...)
	case matcher == "ToHaveKey" || matcher == "ToHaveEntry":
		if key := typeOf(first); key != nil && matcher == "ToHaveKey" {
			return perhaps(types.NewMap(key, anyType()))
		} else if key != nil && typeOf(second) != nil {
			return like(types.NewMap(key, typeOf(second)))
		}
	case matcher == "ToBeNil":
		return perhaps(errorType())
	case matcher == "ToBeZero":
		return perhaps(types.Typ[types.Int])
	case matcher == "ToHaveLen" || matcher == "ToBeEmpty":
		return container(nil, nil)
	case entry == "ExpectSlice" && call != nil && call.Ellipsis.IsValid():
		return first
	case entry == "ExpectSlice":
		return container(nil, first)
	case matcher == "To":
		if own := typed.Named(typeOf(first)); own != nil && own.TypeArgs().Len() == 1 {
			return like(own.TypeArgs().At(0))
		}
	}
	return nil
}
