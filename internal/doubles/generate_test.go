package doubles_test

import (
	"encoding/json"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/doubles"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/typed"
)

const here = library.Path + "/internal/doubles/testdata/awkward"

var module = &library.Module{Path: library.Path, Go: "go1.26", Direct: true}

func load(t *testing.T, also ...string) *typed.Package {
	t.Helper()
	dir, err := filepath.Abs("testdata/awkward")
	if err != nil {
		t.Fatal(err)
	}
	p, err := typed.Load(t.Context(), typed.Request{Dir: dir, ImportPath: here, Also: also})
	if err != nil || len(p.Errors) > 0 {
		t.Fatal(err, p.Errors)
	}
	return p
}

func interfacesOf(pkg *types.Package) (found []*types.TypeName) {
	for _, name := range pkg.Scope().Names() {
		if obj, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok && types.IsInterface(obj.Type()) && (obj.Exported() || pkg.Path() == here) {
			found = append(found, obj)
		}
	}
	return found
}

// mustCompile checks the doubles, each of which asserts that it implements its interface.
// The type checker always judges them, and the compiler too if asked.
func mustCompile(t *testing.T, p *typed.Package, files map[string][]byte, really bool) {
	t.Helper()
	p, err := p.With(t.Context(), files)
	if err != nil || p.Unparsed != nil {
		t.Fatal(err, p.Unparsed)
	}
	for _, e := range p.Errors {
		t.Error(e)
	}
	if got := len(doubles.In(p)); got != len(files) {
		t.Errorf("recognised %d of %d doubles", got, len(files))
	}
	if !really {
		return
	}
	dir, replace := t.TempDir(), map[string]string{}
	for path, src := range files {
		replace[path] = filepath.Join(dir, filepath.Base(path))
		if err := os.WriteFile(replace[path], src, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	if err := os.WriteFile(filepath.Join(dir, "overlay"), overlay, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := library.Go(t.Context(), p.Dir, nil, "test", "-c", "-o", filepath.Join(dir, "binary"), "-overlay", filepath.Join(dir, "overlay")); err != nil {
		t.Error(err)
	}
}

func TestAwkwardInterfacesGetDoublesThatCompile(t *testing.T) {
	p, files := load(t), map[string][]byte{}
	for _, iface := range interfacesOf(p.Types) {
		path, src, err := doubles.Write(p, module, p.Types, iface, iface.Name()+doubles.Suffix)
		if err != nil {
			t.Errorf("%s: %v", iface.Name(), err)
			continue
		}
		files[path] = src
	}
	mustCompile(t, p, files, os.Getenv("PAWL_FULL") != "")
}

// implementable reports whether a type in another package can implement the interface by its own methods.
func implementable(obj *types.TypeName) bool {
	iface := obj.Type().Underlying().(*types.Interface)
	can := iface.IsMethodSet()
	for m := range iface.Methods() {
		can = can && m.Exported()
	}
	return can
}

func TestEveryInterfaceOfTheStandardLibraryGetsADouble(t *testing.T) {
	out, err := library.Go(t.Context(), ".", nil, "list", "-f", "{{if .GoFiles}}{{.ImportPath}}{{end}}", "std")
	if err != nil {
		t.Fatal(err)
	}
	paths := slices.DeleteFunc(strings.Fields(string(out)), func(path string) bool { return !typed.Importable(path, here) })
	p, files, sealed := load(t, paths...), map[string][]byte{}, 0
	for _, path := range paths {
		pkg, err := p.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, iface := range interfacesOf(pkg) {
			file, src, err := doubles.Write(p, module, p.Types, iface, fmt.Sprint(iface.Name(), len(files), doubles.Suffix))
			switch {
			case err == nil:
				if files[file] = src; !implementable(iface) {
					sealed++
				}
			case implementable(iface):
				t.Errorf("%s.%s: %v", path, iface.Name(), err)
			default:
				t.Log("refused:", err)
			}
		}
	}
	if t.Logf("%d doubles, %d of them of interfaces with unexported methods", len(files), sealed); len(files) < 150 {
		t.Error("too few interfaces were found")
	}
	mustCompile(t, p, files, os.Getenv("PAWL_FULL") != "")
}
