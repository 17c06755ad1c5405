package scaffold

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/typed"
)

// planSubject decides how a new spec makes its subject: with the type's constructor, if it has or is to have one.
func (s *Spec) planSubject() error {
	scope, constructor := s.pkg.Types.Scope(), typed.Prefixed("New", s.typeName)
	obj := scope.Lookup(s.typeName)
	if obj == nil {
		s.subject, s.construct, s.constructed = "*"+s.typeName, "return "+constructor+"()", true
		return nil
	}
	full := s.pkg.Types.Name() + "." + s.typeName
	if _, isType := obj.(*types.TypeName); !isType {
		return event.Misusef("describe a type; spec.Expect also works in a plain test", "%s is not a type", full)
	}
	if types.IsInterface(obj.Type()) {
		return event.Misusef("describe a type that implements it, or stand in for it with `pawl double`", "%s is an interface", full)
	}
	for _, name := range []string{constructor, "New"} {
		if fn, ok := scope.Lookup(name).(*types.Func); ok && s.useConstructor(fn, obj) {
			return nil
		}
	}
	t := obj.Type()
	if generic, ok := t.(interface{ TypeParams() *types.TypeParamList }); ok {
		if t, _ = instantiate(t, generic.TypeParams()); t == nil {
			return event.Misusef("write its spec.Describe yourself; exemplify can then add to it", "pawl cannot choose type arguments for %s", full)
		}
	}
	s.subject, s.construct = "*"+s.w.Type(t), "return new("+s.w.Type(t)+")"
	return nil
}

// useConstructor calls fn with zero values, if it returns the type, with or without an error.
func (s *Spec) useConstructor(fn *types.Func, of types.Object) bool {
	t, typeArgs := instantiate(fn.Signature(), fn.Signature().TypeParams())
	sig, ok := t.(*types.Signature)
	if !ok || !typed.Valid(sig) || sig.Results().Len() == 0 || sig.Results().Len() > 2 {
		return false
	}
	made, fallible := typed.Named(sig.Results().At(0).Type()), sig.Results().Len() == 2
	if made == nil || made.Obj() != of || fallible && sig.Results().At(1).Type().String() != "error" {
		return false
	}
	var args []string
	for i := range sig.Params().Len() {
		switch t := sig.Params().At(i).Type(); {
		case sig.Variadic() && i == sig.Params().Len()-1:
		case typed.IsContext(t):
			args = append(args, s.w.Name("context", "context")+".Background()")
		default:
			args = append(args, typed.Zero(t, s.w.Type))
		}
	}
	call := fn.Name() + typeArgs + "(" + strings.Join(args, ", ") + ")"
	s.subject, s.construct, s.constructed = s.w.Type(sig.Results().At(0).Type()), "return "+call, true
	if fallible {
		s.construct = fmt.Sprintf("\n%s, err := %s\n%sExpect(t, err).ToBeNil()\nreturn %[1]s\n", s.variable(), call, s.library)
	}
	return true
}

// instantiate gives every type parameter a plain type that suits them all. It returns nil if none does.
func instantiate(t types.Type, params *types.TypeParamList) (instance types.Type, args string) {
	if params.Len() == 0 {
		return t, ""
	}
	for _, kind := range []types.BasicKind{types.Int, types.String, types.Float64} {
		plain := types.Typ[kind]
		if instance, err := types.Instantiate(nil, t, slices.Repeat([]types.Type{plain}, params.Len()), true); err == nil {
			return instance, "[" + strings.Join(slices.Repeat([]string{plain.Name()}, params.Len()), ", ") + "]"
		}
	}
	return nil, ""
}
