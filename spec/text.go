package spec

import (
	"regexp"
	"strings"
	"testing"
)

// A StringExpectation adds matchers for text to those of Expectation.
type StringExpectation[V ~string] struct{ Expectation[V] }

// ExpectString starts a check of text.
func ExpectString[V ~string](t testing.TB, actual V) StringExpectation[V] {
	return StringExpectation[V]{Expect(t, actual)}
}

// Not reverses the matcher that follows.
func (e StringExpectation[V]) Not() StringExpectation[V] {
	return StringExpectation[V]{e.Expectation.Not()}
}

// ToContain looks for a substring.
func (e StringExpectation[V]) ToContain(part string) {
	if e.misses(strings.Contains(string(e.actual), part)) {
		e.t.Helper()
		e.fail(miss{matcher: "ToContain", verb: "contain", want: []any{part}})
	}
}

// ToHavePrefix checks how the text starts.
func (e StringExpectation[V]) ToHavePrefix(prefix string) {
	if e.misses(strings.HasPrefix(string(e.actual), prefix)) {
		e.t.Helper()
		e.fail(miss{matcher: "ToHavePrefix", verb: "start with", want: []any{prefix}})
	}
}

// ToHaveSuffix checks how the text ends.
func (e StringExpectation[V]) ToHaveSuffix(suffix string) {
	if e.misses(strings.HasSuffix(string(e.actual), suffix)) {
		e.t.Helper()
		e.fail(miss{matcher: "ToHaveSuffix", verb: "end with", want: []any{suffix}})
	}
}

// ToMatch looks for a regular expression anywhere in the text.
func (e StringExpectation[V]) ToMatch(pattern string) {
	e.t.Helper()
	matches, err := regexp.MatchString(pattern, string(e.actual))
	if err != nil {
		e.refuse("ToMatch", "%v", err)
	}
	if e.misses(matches) {
		e.fail(miss{matcher: "ToMatch", verb: "match", want: []any{pattern}})
	}
}
