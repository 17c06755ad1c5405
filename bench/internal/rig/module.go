package rig

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
)

// A Module describes a generated project: example.com/gen, with a package core
// and packages p000, p001… that import it. Function Fi of each package calls
// core.Fi, and test TestFi checks it with a table of Rows subtests.
type Module struct {
	Packages, Functions int
	Rows                int // 0 makes each test one example
}

// Small is a module of 1,400 lines, and Large one of 204,000.
var (
	Small = Module{Packages: 3, Functions: 20, Rows: 3}
	Large = Module{Packages: 39, Functions: 300, Rows: 3}
)

// Examples is the number of examples in the module.
func (m Module) Examples() int { return (m.Packages + 1) * m.Functions * max(m.Rows, 1) }

// Files returns the module's files, for Write.
func (m Module) Files() map[string]string {
	files := map[string]string{"go.mod": "module example.com/gen\n\ngo 1.26.0\n"}
	m.add(files, "core", "", "n + %d")
	for p := range m.Packages {
		m.add(files, fmt.Sprintf("p%03d", p), "\nimport \"example.com/gen/core\"\n", "core.F%d(n)")
	}
	return files
}

// Generate writes the module into a temporary folder, commits it, and returns the folder.
func (m Module) Generate(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	Write(tb, dir, m.Files())
	Commit(tb, dir)
	return dir
}

func (m Module) add(files map[string]string, name, imports, result string) {
	var code, tests strings.Builder
	fmt.Fprintf(&code, "package %s\n%s", name, imports)
	fmt.Fprintf(&tests, "package %s\n\nimport \"testing\"\n", name)
	for i := range m.Functions {
		fmt.Fprintf(&code, "\nfunc F%d(n int) int {\n\tif n < 0 {\n\t\treturn 0\n\t}\n\treturn %s\n}\n", i, fmt.Sprintf(result, i))
		if m.Rows == 0 {
			fmt.Fprintf(&tests, plainTest, i)
		} else {
			fmt.Fprintf(&tests, tableTest, i, m.Rows)
		}
	}
	files[name+"/"+name+".go"], files[name+"/"+name+"_test.go"] = code.String(), tests.String()
}

const plainTest = `
func TestF%[1]d(t *testing.T) {
	if got, want := F%[1]d(1), 1+%[1]d; got != want {
		t.Errorf("F%[1]d(1) = %%d, want %%d", got, want)
	}
}
`

const tableTest = `
func TestF%[1]d(t *testing.T) {
	for n := range %[2]d {
		t.Run("row", func(t *testing.T) {
			if got, want := F%[1]d(n), n+%[1]d; got != want {
				t.Errorf("F%[1]d(%%d) = %%d, want %%d", n, got, want)
			}
		})
	}
}
`

// Edited returns a package's source with a new body for F0, which Go's caches have never seen.
// The tests still pass, and catch each mutant of the edit.
func (m Module) Edited(name string) map[string]string {
	file, mark := name+"/"+name+".go", rand.Text()
	code := strings.Replace(m.Files()[file], "return core.F0(n)", fmt.Sprintf("return core.F0(n) + len(mark) - %d", len(mark)), 1)
	return map[string]string{file: code + fmt.Sprintf("\nvar mark = %q\n", mark)}
}
