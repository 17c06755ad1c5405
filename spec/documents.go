package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// text returns the value if it is a string or bytes.
func (e Expectation[V]) text() (text string, ok bool) {
	switch v := reflect.ValueOf(e.actual); {
	case v.Kind() == reflect.String:
		return v.String(), true
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return string(v.Bytes()), true
	}
	return "", false
}

// document returns a string or bytes as they are, and anything else as indented JSON.
func (e Expectation[V]) document(matcher string) string {
	if text, ok := e.text(); ok {
		return text
	}
	data, err := json.MarshalIndent(e.actual, "", "  ")
	if err != nil {
		e.t.Helper()
		e.refuse(matcher, "%v", err)
	}
	return string(data) + "\n"
}

// A jsonText is a valid document, which prints on one line.
type jsonText string

func (j jsonText) MarshalJSON() ([]byte, error) { return []byte(j), nil }

func (j jsonText) String() string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, []byte(j))
	return compact.String()
}

func decodeJSON(text string) (value any, err error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return value, decoder.Decode(&value)
}

// sameNumber compares without float64's rounding, so that large ids stay distinct.
func sameNumber(a, b json.Number) bool {
	const precision = 512
	x, _, errX := big.ParseFloat(string(a), 10, precision, big.ToNearestEven)
	y, _, errY := big.ParseFloat(string(b), 10, precision, big.ToNearestEven)
	return a == b || errX == nil && errY == nil && !x.IsInf() && x.Cmp(y) == 0
}

// ToEqualJSON compares documents, ignoring layout and the order of keys. A string
// or bytes is taken as JSON text; any other value is marshalled.
func (e Expectation[V]) ToEqualJSON(want string) {
	e.t.Helper()
	have := e.document("ToEqualJSON")
	wantValue, err := decodeJSON(want)
	if err != nil {
		e.refuse("ToEqualJSON", "the expected text is not JSON: %v", err)
	}
	haveValue, err := decodeJSON(have)
	if err != nil {
		e.refuse("ToEqualJSON", "the actual text is not JSON: %v", err)
	}
	opts := []cmp.Option{cmp.Comparer(sameNumber)}
	if e.misses(Equal(haveValue, wantValue, opts...)) {
		shown := Expectation[jsonText]{e.t, jsonText(have), e.negated}
		shown.fail(miss{"ToEqualJSON", "equal the JSON", []any{jsonText(want)}, difference(wantValue, haveValue, opts)})
	}
}

// ToMatchGolden compares with a file such as "testdata/receipt.txt", ignoring line ends. A value
// other than a string or bytes is compared as indented JSON. With PAWL_UPDATE=1 a file that
// differs is rewritten; that run still fails, so an update never passes for a check.
func (e Expectation[V]) ToMatchGolden(path string) {
	e.t.Helper()
	have := e.document("ToMatchGolden")
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.refuse("ToMatchGolden", "%v", err)
	}
	want, shown := plainLines(string(data)), Expectation[string]{e.t, plainLines(have), e.negated}
	same := err == nil && want == shown.actual
	if !same && !e.negated && os.Getenv("PAWL_UPDATE") == "1" {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(have), 0o644)); err != nil { //nolint:gosec // a source file
			e.refuse("ToMatchGolden", "%v", err)
		}
		e.refuse("ToMatchGolden", "wrote %s; review it and run again", path)
	}
	if err != nil {
		e.refuse("ToMatchGolden", "%s does not exist; run with PAWL_UPDATE=1 to write it", path)
	}
	if e.misses(same) {
		note := difference(want, shown.actual, nil) + "\nto accept the new text, run with PAWL_UPDATE=1"
		shown.fail(miss{"ToMatchGolden", "match " + path + ":", []any{want}, strings.TrimSpace(note)})
	}
}

// plainLines undoes what editors and checkouts on Windows do to a text file.
func plainLines(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}
