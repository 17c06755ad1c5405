package spec_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	_ "github.com/pawlspec/pawl/internal/seeded"
	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/spec/drive"
)

func try(t *testing.T, check func(t *spec.T)) drive.Outcome {
	ex := drive.Hold(t)
	defer ex.Close()
	return ex.Run(func() { check(&spec.T{TB: ex}) })
}

type node struct {
	name string
	next *node
	hook func()
}

func TestMatchersThatHold(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	ring := &node{name: "a", hook: func() {}}
	ring.next = ring
	wrapped := fmt.Errorf("load: %w", &fs.PathError{Op: "open", Path: "x", Err: io.EOF})
	var pathErr *fs.PathError

	spec.Expect(t, ring).ToEqual(ring)
	spec.Expect(t, node{name: "a"}).ToEqual(node{name: "A"}, cmp.Comparer(strings.EqualFold))
	spec.Expect(t, noon).ToEqual(noon.Local())
	spec.Expect(t, ring).ToBe(ring.next)
	spec.Expect(t, &node{}).Not().ToBe(&node{})
	spec.Expect(t, []int(nil)).ToBeNil()
	spec.Expect(t, node{}).ToBeZero()
	spec.Expect(t, false).ToBeFalse()
	spec.Expect(t, strings.NewReader("ab")).ToHaveLen(2)
	spec.ExpectNumber(t, int64(3)).ToBeBetween(3, 3)
	spec.ExpectNumber(t, 3).ToBeAtLeast(3)
	spec.ExpectNumber(t, 3).ToBeAtMost(3)
	spec.ExpectNumber(t, uint(3)).ToBeCloseTo(5, 2)
	spec.ExpectNumber(t, int8(-128)).Not().ToBeCloseTo(127, 1)
	spec.ExpectNumber(t, math.NaN()).Not().ToBeCloseTo(math.NaN(), 1)
	spec.ExpectOrdered(t, "a").ToBeLessThan("b")
	spec.ExpectTime(t, noon).ToBeCloseTo(noon.Add(time.Second), time.Second)
	spec.ExpectSlice(t, []time.Time{noon, {}}).ToConsistOf(time.Time{}, noon.In(time.FixedZone("", 3600)))
	spec.ExpectMap(t, map[string]int{"a": 1}).ToHaveEntry("a", 1)
	spec.ExpectError(t, wrapped).ToMatch(io.EOF)
	spec.ExpectError(t, wrapped).ToMatchAs(&pathErr)
	spec.Expect(t, pathErr.Path).ToEqual("x")
	spec.ExpectFunc(t, func() { panic(wrapped) }).ToPanicWith(io.EOF)
	spec.Expect(t, `{"b": 1.0, "a": [null]}`).ToEqualJSON(`{"a":[null],"b":1}`)
}

func TestMatchersThatMissSayWhy(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	even := spec.Matcher[int]{Name: "be a multiple of", Want: 2, Test: func(n int) bool { return n%2 == 0 }}
	ring := &node{}
	ring.next = ring
	for message, check := range map[string]func(t *spec.T){
		"expected 1 not to equal 1": func(t *spec.T) { spec.Expect(t, 1).Not().ToEqual(1) },
		"int64(1)":                  func(t *spec.T) { spec.Expect[any](t, int64(1)).ToEqual(1) },
		`"pencil",`:                 func(t *spec.T) { spec.Expect(t, node{name: "pen"}).ToEqual(node{name: "pencil"}) },
		"expected nil to equal []":  func(t *spec.T) { spec.Expect(t, []int(nil)).ToEqual([]int{}) },
		"not the same one":          func(t *spec.T) { spec.Expect(t, []int{1}).ToBe([]int{1}) },
		"has no identity":           func(t *spec.T) { spec.Expect(t, node{}).Not().ToBe(node{}) },
		"next: &node{":              func(t *spec.T) { spec.Expect(t, ring).ToBeNil() },
		"nil *fs.PathError inside":  func(t *spec.T) { spec.Expect[error](t, (*fs.PathError)(nil)).ToBeNil() },
		"int is never nil":          func(t *spec.T) { spec.Expect(t, 1).Not().ToBeNil() },
		"1 to be the zero value":    func(t *spec.T) { spec.Expect(t, 1).ToBeZero() },
		"false to be true":          func(t *spec.T) { spec.Expect(t, false).ToBeTrue() },
		"true to be false":          func(t *spec.T) { spec.Expect(t, true).ToBeFalse() },
		"not a boolean":             func(t *spec.T) { spec.Expect(t, "yes").Not().ToBeTrue() },
		"its length is 1":           func(t *spec.T) { spec.Expect(t, []int{7}).ToHaveLen(2) },
		"has no length":             func(t *spec.T) { spec.Expect(t, 7).Not().ToBeEmpty() },
		`{"a": 1} to be empty`:      func(t *spec.T) { spec.Expect(t, map[string]int{"a": 1}).ToBeEmpty() },
		"3 to be a multiple of 2":   func(t *spec.T) { spec.Expect(t, 3).To(even) },
		"1s to be greater than 1s":  func(t *spec.T) { spec.ExpectNumber(t, time.Second).ToBeGreaterThan(time.Second) },
		"1 to be less than 1":       func(t *spec.T) { spec.ExpectNumber(t, 1).ToBeLessThan(1) },
		"1 to be at least 2":        func(t *spec.T) { spec.ExpectNumber(t, 1).ToBeAtLeast(2) },
		"2 to be at most 1":         func(t *spec.T) { spec.ExpectNumber(t, 2).ToBeAtMost(1) },
		"in the range [2, 3]":       func(t *spec.T) { spec.ExpectNumber(t, 4).ToBeBetween(2, 3) },
		"1 to be within 0.5 of 2":   func(t *spec.T) { spec.ExpectNumber(t, 1.0).ToBeCloseTo(2, 0.5) },
		"to be before 2030":         func(t *spec.T) { spec.ExpectTime(t, noon).ToBeBefore(noon) },
		"to be after 2030":          func(t *spec.T) { spec.ExpectTime(t, noon).ToBeAfter(noon) },
		"to be within 1s of":        func(t *spec.T) { spec.ExpectTime(t, time.Time{}).ToBeCloseTo(noon, time.Second) },
		`to start with "b"`:         func(t *spec.T) { spec.ExpectString(t, "ab").ToHavePrefix("b") },
		`to end with "a"`:           func(t *spec.T) { spec.ExpectString(t, "ab").ToHaveSuffix("a") },
		`to match "^b"`:             func(t *spec.T) { spec.ExpectString(t, "ab").ToMatch("^b") },
		"missing closing )":         func(t *spec.T) { spec.ExpectString(t, "ab").Not().ToMatch("(") },
		"[1] to contain 2":          func(t *spec.T) { spec.ExpectSlice(t, []int{1}).ToContain(2) },
		"missing: [2]\nextra: [1]":  func(t *spec.T) { spec.ExpectSlice(t, []int{1, 1}).ToConsistOf(2, 1) },
		`to have the key "b"`:       func(t *spec.T) { spec.ExpectMap(t, map[string]int{}).ToHaveKey("b") },
		`the entry {"b": 0}`:        func(t *spec.T) { spec.ExpectMap(t, map[string]int{}).ToHaveEntry("b", 0) },
		`be or wrap error("EOF")`:   func(t *spec.T) { spec.ExpectError(t, errors.New("EOF")).ToMatch(io.EOF) },
		"wrap a *fs.PathError":      func(t *spec.T) { spec.ExpectError(t, io.EOF).ToMatchAs(new(*fs.PathError)) },
		"address of an error":       func(t *spec.T) { spec.ExpectError(t, io.EOF).Not().ToMatchAs(new(int)) },
		`nil to have the message`:   func(t *spec.T) { spec.ExpectError(t, nil).ToHaveMessage("") },
		`that contains "x"`:         func(t *spec.T) { spec.ExpectError(t, io.EOF).ToContain("x") },
		"that returned to panic":    func(t *spec.T) { spec.ExpectFunc(t, func() {}).ToPanic() },
		"with 1 to panic with 2":    func(t *spec.T) { spec.ExpectFunc(t, func() { panic(1) }).ToPanicWith(2) },
		"from inside":               func(t *spec.T) { spec.ExpectFunc(t, func() { t.Fatal("from inside") }).ToPanic() },
		"the JSON 9007199254740993": func(t *spec.T) { spec.Expect(t, "9007199254740992").ToEqualJSON("9007199254740993") },
		"actual text is not JSON":   func(t *spec.T) { spec.Expect(t, "{} {}").Not().ToEqualJSON("1") },
		"Eventually, after 5ms: expected 1 to equal 2": func(t *spec.T) {
			spec.Eventually(t, 5*time.Millisecond, func(t *spec.T) { spec.Expect(t, 1).ToEqual(2) })
		},
		"expected 3 to be less than 3": func(t *spec.T) {
			n := 0
			spec.Consistently(t, time.Minute, func(t *spec.T) { n++; spec.ExpectNumber(t, n).ToBeLessThan(3) })
		},
	} {
		got := try(t, check)
		if got.State != drive.Failed || len(got.Failures) != 1 || !strings.Contains(got.Message(), message) {
			t.Errorf("want one failure with %q, got state %d and %q", message, got.State, got.Message())
		}
	}
}

func TestValuesThatJSONWouldHideReachTheStreamAsText(t *testing.T) {
	got := try(t, func(t *spec.T) { spec.Expect[any](t, node{name: "a"}).ToEqual(math.Inf(1)) })
	spec.Expect(t, got.Failures[0].Expectation).ToEqualJSON(
		`{"matcher":"ToEqual","expected":"+Inf","actual":"node{name: \"a\", next: nil, hook: nil}","negated":false}`)
}

func TestUpdatingAGoldenFileNeverPasses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "testdata", "receipt.txt")
	check := func(t *spec.T) { spec.Expect(t, "a\nb\n").ToMatchGolden(path) }
	t.Setenv("PAWL_UPDATE", "")
	spec.ExpectString(t, try(t, check).Message()).ToContain("does not exist")
	t.Setenv("PAWL_UPDATE", "1")
	spec.ExpectString(t, try(t, check).Message()).ToContain("review it")
	spec.Expect(t, try(t, check).State).ToEqual(drive.Passed)

	t.Setenv("PAWL_UPDATE", "")
	for text, want := range map[string]drive.State{"\ufeffa\r\nb\r\n": drive.Passed, "a\nc\n": drive.Failed} {
		spec.Expect(t, os.WriteFile(path, []byte(text), 0o600)).ToBeNil()
		spec.Expect(t, try(t, check).State).ToEqual(want)
	}
}

func TestConsistingOfIsEqualityOnceSorted(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		list := rapid.SliceOfN(rapid.IntRange(0, 2), 0, 4)
		a, b := list.Draw(r, "a"), list.Draw(r, "b")
		passed := try(t, func(t *spec.T) { spec.ExpectSlice(t, a).ToConsistOf(b...) }).State == drive.Passed
		slices.Sort(a)
		slices.Sort(b)
		if passed != slices.Equal(a, b) {
			r.Fatalf("passed is %v", passed)
		}
	})
}
