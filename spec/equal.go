package spec

import (
	"reflect"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/pawlspec/pawl/spec/drive"
)

// ToEqual compares deeply, unexported fields included, and by Equal methods where types have them.
func (e Expectation[V]) ToEqual(want V, opts ...cmp.Option) {
	if e.misses(Equal(e.actual, want, opts...)) {
		e.t.Helper()
		e.fail(miss{"ToEqual", "equal", []any{want}, difference(want, e.actual, opts)})
	}
}

// Equal reports whether ToEqual holds for two values.
func Equal[V any](a, b V, opts ...cmp.Option) bool {
	if len(opts) == 0 {
		switch any(a).(type) {
		case bool, string, int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64, float32, float64:
			return any(a) == any(b)
		}
	}
	return cmp.Equal(a, b, withDefaults(opts))
}

func withDefaults(opts []cmp.Option) cmp.Option {
	unexported := cmp.Exporter(func(reflect.Type) bool { return true })
	return append(cmp.Options{unexported, cmp.FilterPath(samePointer, cmp.Ignore())}, opts...)
}

// samePointer makes a thing equal to itself even when it holds a func, as a double does.
func samePointer(p cmp.Path) bool {
	x, y := p.Last().Values()
	return x.Kind() == reflect.Pointer && y.Kind() == reflect.Pointer && !x.IsNil() && x.Pointer() == y.Pointer()
}

// difference explains two unequal values where a glance at them would not.
func difference(want, got any, opts []cmp.Option) string {
	shownWant, shownGot := drive.Show(want), drive.Show(got)
	if shownWant != shownGot && len(shownWant)+len(shownGot) < 60 {
		return ""
	}
	diff := cmp.Diff(want, got, withDefaults(opts))
	if diff == "" {
		return ""
	}
	// go-cmp swaps these two spaces at random.
	return "diff (-expected +actual):\n" + drive.Shorten(strings.ReplaceAll(diff, "\u00a0", " "), maxDiff)
}

const maxDiff = 8000
