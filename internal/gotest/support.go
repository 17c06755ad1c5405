package gotest

import (
	"path"
	"slices"
	"strings"
)

// Asserts reports whether an import path is that of a library for judging tests.
func Asserts(importPath string) bool {
	return strings.Contains(importPath+"/", "/internal/pawl/") || slices.ContainsFunc([]string{
		"testing", "github.com/stretchr/testify", "github.com/onsi/gomega", "github.com/onsi/ginkgo", "github.com/cucumber/godog",
		"gotest.tools", "github.com/matryer/is", "github.com/frankban/quicktest", "github.com/go-quicktest/qt", "gopkg.in/check.v1",
		"github.com/pawlspec/pawl/spec", "github.com/pawlspec/pawl/story",
	}, func(library string) bool { return strings.HasPrefix(importPath+"/", library+"/") })
}

// LooksLikeSupport reports whether a package's folder or imports suggest that it serves tests.
func LooksLikeSupport(dir string, imports []string) bool {
	name := path.Base(dir)
	return strings.HasSuffix(name, "test") || strings.HasSuffix(name, "testing") || slices.ContainsFunc(imports, Asserts) ||
		slices.ContainsFunc([]string{"test", "mock", "fake", "fixture", "steps"}, func(word string) bool { return strings.HasPrefix(name, word) })
}

// Support returns the folders of the packages that are part of the tests, although their
// files are not named so: helpers, step definitions and fakes that no production code imports.
func (w *Workspace) Support() map[string]bool {
	return w.SupportIf(func(*Package, string) bool { return true })
}

// SupportIf is Support where only some of production code's imports count.
func (w *Workspace) SupportIf(counts func(p *Package, imported string) bool) map[string]bool {
	support, tested := map[string]bool{}, map[string]bool{}
	for _, p := range w.Packages {
		for _, imported := range slices.Concat(p.TestImports, p.XTestImports) {
			tested[imported] = tested[imported] || imported != p.ImportPath
		}
	}
	for grew := true; grew; {
		grew = false
		for _, p := range w.Packages {
			// A public package with tests of its own is a product, even if its trade is testing.
			private := !p.HasTests() || strings.Contains("/"+p.Rel, "/internal/")
			if !support[p.Rel] && tested[p.ImportPath] && p.Name != "main" && private && LooksLikeSupport(p.Rel, p.Imports) {
				support[p.Rel], grew = true, true
				for _, imported := range p.Imports {
					tested[imported] = true
				}
			}
		}
	}
	for shrank := true; shrank; {
		shrank = false
		needed := map[string]bool{}
		for _, p := range w.Packages {
			for _, imported := range p.Imports {
				needed[imported] = needed[imported] || !support[p.Rel] && counts(p, imported)
			}
		}
		for _, p := range w.Packages {
			if support[p.Rel] && needed[p.ImportPath] {
				delete(support, p.Rel)
				shrank = true
			}
		}
	}
	return support
}

// Imported reports whether the project's production code imports the package in a folder.
func (w *Workspace) Imported(rel string) bool {
	support := w.Support()
	return slices.ContainsFunc(w.Packages, func(p *Package) bool {
		return !support[p.Rel] && slices.ContainsFunc(p.Imports, func(name string) bool {
			dep := p.Module.listed[name]
			return dep != nil && dep.Rel == rel
		})
	})
}
