package spec

import (
	"cmp"
	"fmt"
	"math"
	"testing"
	"time"
)

// Number is any integer or floating-point type, time.Duration among them.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// An OrderedExpectation adds matchers for order to those of Expectation.
type OrderedExpectation[V cmp.Ordered] struct{ Expectation[V] }

// ExpectOrdered starts a check of a number's or a string's order.
func ExpectOrdered[V cmp.Ordered](t testing.TB, actual V) OrderedExpectation[V] {
	return OrderedExpectation[V]{Expect(t, actual)}
}

// Not reverses the matcher that follows.
func (e OrderedExpectation[V]) Not() OrderedExpectation[V] {
	return OrderedExpectation[V]{e.Expectation.Not()}
}

// ToBeGreaterThan holds when actual > limit.
func (e OrderedExpectation[V]) ToBeGreaterThan(limit V) {
	if e.misses(e.actual > limit) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeGreaterThan", verb: "be greater than", want: []any{limit}})
	}
}

// ToBeAtLeast holds when actual >= limit.
func (e OrderedExpectation[V]) ToBeAtLeast(limit V) {
	if e.misses(e.actual >= limit) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeAtLeast", verb: "be at least", want: []any{limit}})
	}
}

// ToBeLessThan holds when actual < limit.
func (e OrderedExpectation[V]) ToBeLessThan(limit V) {
	if e.misses(e.actual < limit) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeLessThan", verb: "be less than", want: []any{limit}})
	}
}

// ToBeAtMost holds when actual <= limit.
func (e OrderedExpectation[V]) ToBeAtMost(limit V) {
	if e.misses(e.actual <= limit) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeAtMost", verb: "be at most", want: []any{limit}})
	}
}

// ToBeBetween holds when low <= actual <= high.
func (e OrderedExpectation[V]) ToBeBetween(low, high V) {
	if e.misses(low <= e.actual && e.actual <= high) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeBetween", verb: "be in the range", want: []any{[2]V{low, high}}})
	}
}

// A NumberExpectation adds closeness to the matchers of OrderedExpectation.
type NumberExpectation[V Number] struct{ OrderedExpectation[V] }

// ExpectNumber starts a check of a number.
func ExpectNumber[V Number](t testing.TB, actual V) NumberExpectation[V] {
	return NumberExpectation[V]{ExpectOrdered(t, actual)}
}

// Not reverses the matcher that follows.
func (e NumberExpectation[V]) Not() NumberExpectation[V] {
	return NumberExpectation[V]{e.OrderedExpectation.Not()}
}

// ToBeCloseTo holds when the two differ by at most tolerance. NaN is close to nothing.
func (e NumberExpectation[V]) ToBeCloseTo(want, tolerance V) {
	gap := max(e.actual, want) - min(e.actual, want) // negative when it overflows
	near := e.actual == want || gap >= 0 && gap <= tolerance && !math.IsInf(float64(gap), 0)
	if e.misses(near) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeCloseTo", verb: fmt.Sprintf("be within %v of", tolerance), want: []any{want}})
	}
}

// A TimeExpectation adds matchers for instants to those of Expectation.
type TimeExpectation struct{ Expectation[time.Time] }

// ExpectTime starts a check of an instant.
func ExpectTime(t testing.TB, actual time.Time) TimeExpectation {
	return TimeExpectation{Expect(t, actual)}
}

// Not reverses the matcher that follows.
func (e TimeExpectation) Not() TimeExpectation { return TimeExpectation{e.Expectation.Not()} }

// ToBeBefore holds when actual is earlier than limit.
func (e TimeExpectation) ToBeBefore(limit time.Time) {
	if e.misses(e.actual.Before(limit)) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeBefore", verb: "be before", want: []any{limit}})
	}
}

// ToBeAfter holds when actual is later than limit.
func (e TimeExpectation) ToBeAfter(limit time.Time) {
	if e.misses(e.actual.After(limit)) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeAfter", verb: "be after", want: []any{limit}})
	}
}

// ToBeCloseTo holds when the two differ by at most tolerance.
func (e TimeExpectation) ToBeCloseTo(want time.Time, tolerance time.Duration) {
	if e.misses(e.actual.Sub(want).Abs() <= tolerance) {
		e.t.Helper()
		e.fail(miss{matcher: "ToBeCloseTo", verb: fmt.Sprintf("be within %v of", tolerance), want: []any{want}})
	}
}
