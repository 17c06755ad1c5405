package spec

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/spec/drive"
)

// An ErrorExpectation adds matchers for errors to those of Expectation.
type ErrorExpectation struct{ Expectation[error] }

// ExpectError starts a check of an error. For no error, use Expect(t, err).ToBeNil().
func ExpectError(t testing.TB, actual error) ErrorExpectation {
	return ErrorExpectation{Expect(t, actual)}
}

// Not reverses the matcher that follows.
func (e ErrorExpectation) Not() ErrorExpectation { return ErrorExpectation{e.Expectation.Not()} }

// ToMatch holds when errors.Is(actual, target) does.
func (e ErrorExpectation) ToMatch(target error) {
	if e.misses(errors.Is(e.actual, target)) {
		e.t.Helper()
		e.fail(miss{matcher: "ToMatch", verb: "be or wrap", want: []any{target}})
	}
}

// ToMatchAs holds when errors.As(actual, target) does, and sets target likewise.
func (e ErrorExpectation) ToMatchAs(target any) {
	e.t.Helper()
	v := reflect.ValueOf(target)
	if v.Kind() != reflect.Pointer || v.IsNil() ||
		v.Elem().Kind() != reflect.Interface && !v.Elem().Type().Implements(reflect.TypeFor[error]()) {
		e.refuse("ToMatchAs", "the target must be the address of an error variable, not a %T", target)
	}
	if e.misses(errors.As(e.actual, target)) {
		e.fail(miss{matcher: "ToMatchAs", verb: "be or wrap a", want: []any{v.Elem().Type()}})
	}
}

// ToHaveMessage compares the whole of the error's text.
func (e ErrorExpectation) ToHaveMessage(want string) {
	if e.misses(e.actual != nil && e.actual.Error() == want) {
		e.t.Helper()
		e.fail(miss{matcher: "ToHaveMessage", verb: "have the message", want: []any{want}})
	}
}

// ToContain looks for a part of the error's text.
func (e ErrorExpectation) ToContain(part string) {
	if e.misses(e.actual != nil && strings.Contains(e.actual.Error(), part)) {
		e.t.Helper()
		e.fail(miss{matcher: "ToContain", verb: "have a message that contains", want: []any{part}})
	}
}

// A FuncExpectation checks whether a function panics.
type FuncExpectation struct {
	of Expectation[func()]
}

// ExpectFunc starts a check of f, which the matcher calls.
func ExpectFunc(t testing.TB, f func()) FuncExpectation { return FuncExpectation{Expect(t, f)} }

// Not reverses the matcher that follows.
func (e FuncExpectation) Not() FuncExpectation { return FuncExpectation{e.of.Not()} }

// ToPanic holds when the function panics.
func (e FuncExpectation) ToPanic() {
	e.of.t.Helper()
	if how := e.call("ToPanic"); how.misses(how.actual.panicked) {
		how.fail(miss{matcher: "ToPanic", verb: "panic"})
	}
}

// ToPanicWith holds when the panic's value equals want, or is an error that wraps it or has it as its text.
func (e FuncExpectation) ToPanicWith(want any) {
	e.of.t.Helper()
	how := e.call("ToPanicWith")
	same := Equal(how.actual.value, want)
	if err, ok := how.actual.value.(error); ok && !same {
		target, isError := want.(error)
		same = isError && errors.Is(err, target) || want == any(err.Error())
	}
	if how.misses(how.actual.panicked && same) {
		how.fail(miss{matcher: "ToPanicWith", verb: "panic with", want: []any{want}})
	}
}

// An ending is how a call ended.
type ending struct {
	panicked bool
	value    any
}

func (e ending) String() string {
	if e.panicked {
		return fmt.Sprintf("a function that panicked with %s", drive.Show(e.value))
	}
	return "a function that returned"
}

func (e FuncExpectation) call(matcher string) (how Expectation[ending]) {
	e.of.t.Helper()
	if e.of.actual == nil {
		e.of.refuse(matcher, "the function is nil")
	}
	how = Expectation[ending]{t: e.of.t, negated: e.of.negated, actual: ending{panicked: true}}
	defer func() {
		if how.actual.value = recover(); drive.IsStop(how.actual.value) {
			panic(how.actual.value)
		}
	}()
	e.of.actual()
	how.actual.panicked = false
	return how
}
