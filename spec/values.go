package spec

import (
	"fmt"
	"reflect"

	"github.com/pawlspec/pawl/spec/drive"
)

// ToBe checks identity: the same pointer, map, channel or stretch of an array, or else ==.
func (e Expectation[V]) ToBe(want V) {
	e.t.Helper()
	a, b := reflect.ValueOf(e.actual), reflect.ValueOf(want)
	var same bool
	switch {
	case !a.IsValid() || !b.IsValid() || a.Type() != b.Type():
		same = a.IsValid() == b.IsValid() && !a.IsValid()
	case a.Kind() == reflect.Map:
		same = a.Pointer() == b.Pointer()
	case a.Kind() == reflect.Slice:
		same = a.Pointer() == b.Pointer() && a.Len() == b.Len()
	case !a.Comparable() || !b.Comparable():
		e.refuse("ToBe", "a %s has no identity; use ToEqual", a.Type())
	default:
		same = a.Equal(b)
	}
	if e.misses(same) {
		var note string
		if !same && drive.Show(want) == drive.Show(e.actual) {
			note = "they look alike, but are not the same one"
		}
		e.fail(miss{"ToBe", "be", []any{want}, note})
	}
}

// ToBeNil holds when `actual == nil` would.
func (e Expectation[V]) ToBeNil() {
	v := reflect.ValueOf(&e.actual).Elem()
	if !drive.Nilable(v.Kind()) {
		e.t.Helper()
		e.refuse("ToBeNil", "a %s is never nil; use ToBeZero", v.Type())
	}
	if e.misses(v.IsNil()) {
		e.t.Helper()
		var note string
		if v.Kind() == reflect.Interface && !v.IsNil() && drive.Nilable(v.Elem().Kind()) && v.Elem().IsNil() {
			note = fmt.Sprintf("it is a nil %s inside a non-nil %s", v.Elem().Type(), v.Type())
		}
		e.fail(miss{"ToBeNil", "be", []any{nil}, note})
	}
}

// ToBeZero holds for the zero value of the type.
func (e Expectation[V]) ToBeZero() {
	if e.misses(reflect.ValueOf(&e.actual).Elem().IsZero()) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeZero", verb: "be the zero value"})
	}
}

// ToBeTrue checks a boolean.
func (e Expectation[V]) ToBeTrue() {
	if is, ok := e.boolean(); e.misses(is) || !ok {
		e.t.Helper()
		e.failBoolean("ToBeTrue", true)
	}
}

// ToBeFalse checks a boolean.
func (e Expectation[V]) ToBeFalse() {
	if is, ok := e.boolean(); e.misses(!is) || !ok {
		e.t.Helper()
		e.failBoolean("ToBeFalse", false)
	}
}

func (e Expectation[V]) boolean() (value, ok bool) {
	v := reflect.ValueOf(e.actual)
	ok = v.Kind() == reflect.Bool
	return ok && v.Bool(), ok
}

func (e Expectation[V]) failBoolean(matcher string, want bool) {
	e.t.Helper()
	if _, ok := e.boolean(); !ok {
		e.refuse(matcher, "a %T is not a boolean", e.actual)
	}
	e.fail(miss{matcher: matcher, verb: "be", want: []any{want}})
}

// ToHaveLen checks a string, slice, array, map or channel, or a value with a Len method.
func (e Expectation[V]) ToHaveLen(want int) {
	if n, ok := e.length(); e.misses(n == want) || !ok {
		e.t.Helper()
		e.failLength(miss{"ToHaveLen", "have length", []any{want}, fmt.Sprintf("its length is %d", n)})
	}
}

// ToBeEmpty is ToHaveLen(0).
func (e Expectation[V]) ToBeEmpty() {
	if n, ok := e.length(); e.misses(n == 0) || !ok {
		e.t.Helper()
		e.failLength(miss{matcher: "ToBeEmpty", verb: "be empty"})
	}
}

func (e Expectation[V]) length() (n int, ok bool) {
	if sized, ok := any(e.actual).(interface{ Len() int }); ok {
		return sized.Len(), true
	}
	switch v := reflect.ValueOf(e.actual); v.Kind() {
	case reflect.String, reflect.Slice, reflect.Array, reflect.Map, reflect.Chan:
		return v.Len(), true
	}
	return 0, false
}

func (e Expectation[V]) failLength(m miss) {
	e.t.Helper()
	if _, ok := e.length(); !ok {
		e.refuse(m.matcher, "a %T has no length", e.actual)
	}
	e.fail(m)
}
