package gotest

import (
	"go/ast"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/control"
	"github.com/pawlspec/pawl/story/feature"
)

// The values of Selection.Kind.
const (
	Stories = "story" // scenarios
	Specs   = "spec"  // all the rest
)

// StoryOptions steer the suites of the story library.
type StoryOptions struct {
	// Unfinished adds the @draft and @wip scenarios under these absolute paths, or "file:line".
	Unfinished []string
	// AllOutcomes gives every outcome step a result, though one before it failed.
	AllOutcomes bool
	// DryRun matches steps with definitions, and runs none.
	DryRun bool
	// Reports are formats of the library's own, which each suite writes under ReportDir.
	Reports   []string
	ReportDir string
}

func (o StoryOptions) plain() bool {
	return len(o.Unfinished)+len(o.Reports) == 0 && !o.AllOutcomes && !o.DryRun
}

// Written lists the files that the package's suites wrote in a format, oldest first.
func (o StoryOptions) Written(p *Package, format string) []string {
	var files []string
	entries, _ := os.ReadDir(o.folder(p)) // there is none if no suite ran
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "."+format) {
			files = append(files, filepath.Join(o.folder(p), entry.Name()))
		}
	}
	return files
}

func (o StoryOptions) folder(p *Package) string {
	return filepath.Join(o.ReportDir, store.Digest(p.Dir)[:16])
}

func storyFramework() framework {
	return framework{name: Stories, uses: isStory, hosts: hostsStories, list: listScenarios,
		prepare: func(p *Package, s Selection) (env, args []string) { return s.control(p).Environ(), nil }}
}

func isStory(importPath string) bool {
	return importPath == "github.com/pawlspec/pawl/story" || strings.HasSuffix(importPath, "/internal/pawl/story")
}

func hostsStories(t source.Test) bool { return t.MayNest && slices.ContainsFunc(t.Imports, isStory) }

func isScenario(kind string) bool { return kind == Stories || kind == "godog" }

// leadsToStory reports whether a package is the story library, or imports it directly or not.
func (m *Module) leadsToStory(importPath string) bool {
	p := m.listed[importPath]
	if p == nil || p.Standard || isStory(importPath) {
		return isStory(importPath)
	}
	if known, ok := m.storyUsers.Load(importPath); ok {
		return known.(bool)
	}
	// A package with an import cycle has an Error.
	leads := p.Error == nil && slices.ContainsFunc(p.Imports, m.leadsToStory)
	m.storyUsers.Store(importPath, leads)
	return leads
}

// idleSuite reports whether a result is that of a suite which has none of the selected scenarios.
func idleSuite(e event.Example) bool {
	return e.State == event.Skipped && e.Message == control.NoneSelected
}

// suiteFault reports whether a result is about a whole suite or file, and so about whatever is selected in it.
func suiteFault(e event.Example) bool {
	return e.Kind == Stories && e.Runner == "" && len(e.Steps) == 0
}

func (s Selection) control(p *Package) control.Options {
	o := control.Options{Tags: s.Tags, Unfinished: s.Story.Unfinished, AllOutcomes: s.Story.AllOutcomes, DryRun: s.Story.DryRun}
	for _, place := range s.Places {
		if file, _, _ := event.SplitAt(place); strings.HasSuffix(file, ".go") { // any scenario may use the steps in it
			o.Paths = nil
			break
		}
		o.Paths = append(o.Paths, place)
	}
	if s.namesScenarios(p) {
		o.Unfinished = []string{filepath.VolumeName(p.Dir) + string(filepath.Separator)}
	}
	for _, format := range s.Story.Reports {
		o.Formats = append(o.Formats, format+":"+s.Story.folder(p)+string(filepath.Separator))
	}
	return o
}

// namesScenarios reports whether scenarios are selected one by one, so that tags need leave none out.
func (s Selection) namesScenarios(p *Package) bool {
	if len(s.Only) == 0 {
		return len(s.IDs) > 0
	}
	hosts, _ := p.Hosts()
	return !slices.ContainsFunc(p.Tests(), func(t source.Test) bool {
		return (len(hosts) == 0 || slices.Contains(hosts, t.Name)) &&
			(slices.Contains(s.Only, t.Name) || slices.ContainsFunc(t.Cases, func(c source.Case) bool { return slices.Contains(s.Only, c.Name) }))
	})
}

// ScenarioHosts is Hosts for the frameworks that run features, or for the story library alone.
func (p *Package) ScenarioHosts(storyOnly bool) (names []string, uses bool) {
	for _, f := range p.frameworks() {
		if f.name != Stories && (storyOnly || !isScenario(f.name)) {
			continue
		}
		uses = true
		for _, t := range p.Tests() {
			if f.hosts(t) {
				names = append(names, t.Name)
			}
		}
	}
	return names, uses
}

// A Suite is a call of a story suite's Run that a test spells out, as in s.Run(t, "features").
type Suite struct {
	Test source.Test
	Line int
	// Paths are its files and folders, absolute.
	Paths []string
}

// Suites returns the package's suites, as far as its source names their features.
func (p *Package) Suites() (suites []Suite) {
	if _, uses := p.ScenarioHosts(true); !uses {
		return nil
	}
	for _, t := range p.Tests() {
		if hostsStories(t) {
			suites = append(suites, p.suitesOf(t)...)
		}
	}
	return suites
}

func (p *Package) suitesOf(t source.Test) (suites []Suite) {
	for n := range ast.Preorder(t.Decl) {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		method, isMethod := call.Fun.(*ast.SelectorExpr)
		if _, takesT := call.Args[0].(*ast.Ident); !isMethod || !takesT || method.Sel.Name != "Run" {
			continue
		}
		suite := Suite{Test: t, Line: t.LineOf(call.Lparen)}
		for _, arg := range call.Args[1:] {
			if text, ok := arg.(*ast.BasicLit); ok && text.Kind == token.STRING {
				name, _ := strconv.Unquote(text.Value)
				suite.Paths = append(suite.Paths, filepath.Join(p.Dir, name))
			}
		}
		if len(call.Args) == 1 {
			suite.Paths = []string{filepath.Join(p.Dir, "features")}
		}
		if len(suite.Paths) >= len(call.Args)-1 {
			suites = append(suites, suite)
		}
	}
	return suites
}

// Covers reports whether an absolute path is among the suite's, or under one.
func (s Suite) Covers(file string) bool {
	return slices.ContainsFunc(s.Paths, func(dir string) bool {
		_, inside := store.Inside(dir, file)
		_, atHome := store.Inside(dir, feature.Home(file))
		return inside || atHome
	})
}

func listScenarios(p *Package, s Selection) (found []event.Example) {
	chosen, err := s.control(p).Select("")
	if err != nil {
		return nil // as a run would say
	}
	for _, suite := range p.Suites() {
		var files []*feature.File
		var reader feature.Reader
		paths, _ := feature.Find(suite.Paths...)
		for _, name := range paths {
			if f, err := reader.Read(name); err == nil {
				files = append(files, f)
			}
		}
		feature.Distinguish(files)
		for _, f := range files {
			rel, _ := filepath.Rel(p.Dir, f.Path)
			picked, _ := chosen.Pick(f)
			for _, sc := range picked {
				e := p.example(suite.Test.Name+"/"+feature.Subtest(sc.Name), append([]string{suite.Test.Name}, sc.Labels()...))
				e.Kind, e.Feature, e.Tags, e.Declared = Stories, f.Title, sc.Tags, event.At(path.Join(p.Rel, filepath.ToSlash(rel)), sc.Line)
				if s.Holds(e.Test) && s.keeps(e) {
					found = append(found, e)
				}
			}
		}
	}
	return found
}
