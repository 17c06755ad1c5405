package double

import (
	"github.com/google/go-cmp/cmp"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/spec/drive"
)

// An Arg says which values of one parameter a rule is for.
type Arg[T any] func() spec.Matcher[T]

// Any matches every value. Pass it without calling it: Matching(double.Any).
func Any[T any]() spec.Matcher[T] { return spec.Matcher[T]{Name: anything} }

const anything = "_"

// Eq matches values equal to want, as spec's ToEqual compares them.
func Eq[T any](want T, opts ...cmp.Option) Arg[T] {
	return Match(spec.Matcher[T]{Name: drive.Show(want), Test: func(have T) bool { return spec.Equal(have, want, opts...) }})
}

// Each matches the values of a variadic parameter, in order.
func Each[T any](want ...T) Arg[[]T] {
	if len(want) == 0 {
		return Match(spec.Matcher[[]T]{Name: "[]", Test: func(have []T) bool { return len(have) == 0 }})
	}
	return Eq(want)
}

// That matches the values that test accepts. The name stands for them in messages.
func That[T any](name string, test func(T) bool) Arg[T] {
	return Match(spec.Matcher[T]{Name: "<" + name + ">", Test: test})
}

// Match uses a spec matcher for an argument.
func Match[T any](m spec.Matcher[T]) Arg[T] { return func() spec.Matcher[T] { return m } }

// A Pattern is an Arg without its type. Generated code makes them.
type Pattern struct {
	text string
	test func(any) bool // nil for Any
}

// Pattern drops the type. It is for generated code.
func (a Arg[T]) Pattern() Pattern {
	if a == nil {
		return Pattern{text: anything}
	}
	m := a()
	p := Pattern{text: m.Name}
	if m.Want != nil {
		p.text += " " + drive.Show(m.Want)
	}
	if m.Test != nil {
		p.test = func(v any) bool { return m.Test(As[T]([]any{v}, 0)) }
	}
	return p
}

// As returns values[i], or the zero T if there is none. It is for generated code.
func As[T any](values []any, i int) (value T) {
	if i < len(values) {
		value, _ = values[i].(T)
	}
	return value
}

// mismatches lists the arguments that their patterns refuse.
func mismatches(patterns []Pattern, args []any) (indexes []int) {
	for i, p := range patterns {
		if p.test != nil && !p.test(args[i]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
