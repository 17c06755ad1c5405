package gotest

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/source"
)

// A framework holds examples of its own inside a Go test. Its adapter reports them
// with testing.PawlSend, as subtests are reported, and may add a "detail" record.
// Each function may be nil but uses.
type framework struct {
	name string
	// uses reports whether an import of a package's tests is the framework.
	uses func(importPath string) bool
	// overlay adds to or rewrites the package's test files.
	overlay func(p *Package, files Overlay) error
	// hosts reports whether a test is one that runs the framework's examples.
	hosts func(t source.Test) bool
	// prepare turns a selection into the binary's environment and arguments.
	prepare func(p *Package, s Selection) (env, args []string)
	// list names the examples without running them.
	list func(p *Package, s Selection) []event.Example
}

// frameworks is the table of frameworks.
func frameworks() []framework {
	return []framework{ginkgo(), godog(), storyFramework()}
}

func (p *Package) frameworks() []framework {
	return slices.DeleteFunc(frameworks(), func(f framework) bool {
		uses := f.uses
		if f.name == Stories { // a helper package may be the one that builds the suite
			uses = p.Module.leadsToStory
		}
		if f.name == "godog" {
			uses = func(path string) bool {
				return f.uses(path) || p.Module.listed[path] != nil && slices.ContainsFunc(p.Module.listed[path].Imports, f.uses)
			}
		}
		return !slices.ContainsFunc(p.TestImports, uses) && !slices.ContainsFunc(p.XTestImports, uses)
	})
}

// Hosts returns the names of the tests that run a framework's examples, and
// whether the package uses a framework at all.
func (p *Package) Hosts() (names []string, uses bool) {
	for _, f := range p.frameworks() {
		uses = true
		for _, t := range p.Tests() {
			if f.hosts != nil && f.hosts(t) {
				names = append(names, t.Name)
			}
		}
	}
	return names, uses
}

// frameworkOverlay returns files with the adapters that the packages need.
func frameworkOverlay(packages []*Package, files Overlay) (Overlay, error) {
	overlay := Overlay{}
	maps.Copy(overlay, files)
	for _, p := range packages {
		for _, f := range p.frameworks() {
			if f.overlay == nil {
				continue
			}
			if err := f.overlay(p, overlay); err != nil {
				return nil, err
			}
		}
	}
	return overlay, nil
}

// List returns the selected examples that can be named without running them: tests,
// and subtests and rows whose names are constants.
func (p *Package) List(s Selection) []event.Example {
	var found []event.Example
	hosts, _ := p.Hosts()
	for _, t := range p.Tests() {
		if slices.Contains(hosts, t.Name) {
			continue
		}
		for _, c := range t.Leaves() {
			e := p.example(c.Name, c.Labels)
			e.Declared = event.At(path.Join(p.Rel, filepath.Base(c.File)), c.Line)
			if s.Holds(c.Name) && s.keeps(e) {
				found = append(found, e)
			}
		}
	}
	for _, f := range p.frameworks() {
		if f.list != nil {
			found = append(found, f.list(p, s)...)
		}
	}
	return found
}
