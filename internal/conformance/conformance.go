// Package conformance finds other projects' test data for the tests that hold pawl to it.
package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v4"
)

// Path names a file under $PAWL_CONFORMANCE. Without that variable it skips the test.
func Path(t testing.TB, elements ...string) string {
	t.Helper()
	root := os.Getenv("PAWL_CONFORMANCE")
	if root == "" {
		t.Skip("set PAWL_CONFORMANCE to the folder of conformance data")
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

// YAML decodes a file.
func YAML[T any](t testing.TB, path string) (value T) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(data, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}
