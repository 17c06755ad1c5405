package spec

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pawlspec/pawl/spec/drive"
)

// A SliceExpectation adds matchers for elements to those of Expectation.
type SliceExpectation[S ~[]E, E any] struct{ Expectation[S] }

// ExpectSlice starts a check of a slice. Elements are compared as ToEqual compares.
func ExpectSlice[S ~[]E, E any](t testing.TB, actual S) SliceExpectation[S, E] {
	return SliceExpectation[S, E]{Expect(t, actual)}
}

// Not reverses the matcher that follows.
func (e SliceExpectation[S, E]) Not() SliceExpectation[S, E] {
	return SliceExpectation[S, E]{e.Expectation.Not()}
}

// ToContain looks for an element.
func (e SliceExpectation[S, E]) ToContain(want E, opts ...cmp.Option) {
	if e.misses(slices.ContainsFunc(e.actual, func(have E) bool { return Equal(have, want, opts...) })) {
		e.t.Helper()
		e.fail(miss{matcher: "ToContain", verb: "contain", want: []any{want}})
	}
}

// ToConsistOf holds for exactly these elements, each as often, in any order.
func (e SliceExpectation[S, E]) ToConsistOf(want ...E) {
	missing, extra := unpaired(want, e.actual)
	if e.misses(len(missing)+len(extra) == 0) {
		e.t.Helper()
		var notes []string
		if len(missing) > 0 {
			notes = append(notes, "missing: "+drive.Show(missing))
		}
		if len(extra) > 0 {
			notes = append(notes, "extra: "+drive.Show(extra))
		}
		e.fail(miss{"ToConsistOf", "consist of", []any{append([]E{}, want...)}, strings.Join(notes, "\n")})
	}
}

// unpaired returns the elements of each list that have no equal in the other.
// Those that print alike are paired first, which keeps long equal lists linear.
func unpaired[E any](want, have []E) (missing, extra []E) {
	alike := map[string][]int{}
	for i, element := range have {
		key := drive.Show(element)
		alike[key] = append(alike[key], i)
	}
	paired := make([]bool, len(have))
	for _, element := range want {
		key := drive.Show(element)
		if next := alike[key]; len(next) > 0 && Equal(have[next[0]], element) {
			paired[next[0]], alike[key] = true, next[1:]
		} else {
			missing = append(missing, element)
		}
	}
	for i, element := range have {
		if !paired[i] {
			extra = append(extra, element)
		}
	}
	if typ := reflect.TypeFor[E](); typ.NumMethod() == 0 && (typ.Kind() == reflect.String || typ.Kind() <= reflect.Uintptr) {
		return missing, extra // equal values of these kinds always print alike
	}
	missing = slices.DeleteFunc(missing, func(element E) bool {
		i := slices.IndexFunc(extra, func(other E) bool { return Equal(other, element) })
		if i >= 0 {
			extra = slices.Delete(extra, i, i+1)
		}
		return i >= 0
	})
	return missing, extra
}

// A MapExpectation adds matchers for keys to those of Expectation.
type MapExpectation[M ~map[K]V, K comparable, V any] struct{ Expectation[M] }

// ExpectMap starts a check of a map.
func ExpectMap[M ~map[K]V, K comparable, V any](t testing.TB, actual M) MapExpectation[M, K, V] {
	return MapExpectation[M, K, V]{Expect(t, actual)}
}

// Not reverses the matcher that follows.
func (e MapExpectation[M, K, V]) Not() MapExpectation[M, K, V] {
	return MapExpectation[M, K, V]{e.Expectation.Not()}
}

// ToHaveKey looks for a key.
func (e MapExpectation[M, K, V]) ToHaveKey(key K) {
	if _, has := e.actual[key]; e.misses(has) {
		e.t.Helper()
		e.fail(miss{matcher: "ToHaveKey", verb: "have the key", want: []any{key}})
	}
}

// ToHaveEntry looks for a key with an equal value.
func (e MapExpectation[M, K, V]) ToHaveEntry(key K, value V, opts ...cmp.Option) {
	if have, has := e.actual[key]; e.misses(has && Equal(have, value, opts...)) {
		e.t.Helper()
		e.fail(miss{matcher: "ToHaveEntry", verb: "have the entry", want: []any{map[K]V{key: value}}})
	}
}
