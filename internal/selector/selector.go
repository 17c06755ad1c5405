// Package selector turns what the user typed after `pawl run` into jobs, and
// remembers the names behind the ids that earlier runs gave out.
package selector

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/feature"
)

// A Selector is one argument: a package pattern, folder, file, file:line or path@id.
type Selector struct {
	Typed string
	// Path is absolute. It is empty when Typed names nothing on disk, and may be an import path.
	Path  string
	IsDir bool
	Line  int
	ID    string
}

// Parse reads one argument.
func Parse(p *project.Project, typed string) Selector {
	s, path := Selector{Typed: typed}, typed
	if _, _, exists := p.Find(typed); !exists {
		at := strings.LastIndexByte(typed, '@')
		if id, err := hex.DecodeString(typed[at+1:]); at >= 0 && err == nil && len(id) == 6 {
			// Reports give the path from the root, so that is tried first.
			path, s.ID = p.Abs(typed[:at]), hex.EncodeToString(id)
			if _, _, exists := p.Find(path); !exists {
				path = typed[:at]
			}
		} else {
			path, s.Line, _ = event.SplitAt(typed)
			path = strings.TrimSuffix(path, "...")
		}
	}
	if abs, info, exists := p.Find(cmp.Or(path, ".")); exists {
		s.Path, s.IsDir = abs, info.IsDir()
	}
	return s
}

// Patterns returns the packages to load for the selectors. Nil means all.
func Patterns(selectors []Selector) []string {
	var patterns []string
	for _, s := range selectors {
		goFiles, _ := filepath.Glob(filepath.Join(s.Path, "*.go"))
		switch {
		case s.IsDir && s.ID != "":
			patterns = append(patterns, s.Path)
		case s.IsDir && len(goFiles) > 0:
			patterns = append(patterns, filepath.Join(s.Path, "..."))
		case strings.HasSuffix(s.Path, ".go"):
			patterns = append(patterns, filepath.Dir(s.Path))
		default: // any package may be the one that runs a feature
			return nil
		}
	}
	return patterns
}

// Paths returns the places on disk that the selectors name.
func Paths(selectors []Selector) []string {
	var paths []string
	for _, s := range selectors {
		if s.Path != "" {
			paths = append(paths, s.Path)
		}
	}
	return paths
}

// A Miss is a selection that matches nothing.
type Miss struct {
	What string
	Near []string
}

// Finding reports the miss, with what is near.
func (m Miss) Finding() event.Finding {
	f := event.Finding{Check: "tests", Rule: "no-match", Message: "no example matches " + m.What, Remedy: "see what there is with: pawl run --list"}
	if len(m.Near) > 0 {
		f.Remedy = "near it: " + strings.Join(m.Near, ", ")
	}
	return f
}

// Resolve returns the jobs for the selectors, or for everything if there are none.
func Resolve(w *gotest.Workspace, selectors []Selector, memory *Memory) ([]gotest.Job, []Miss) {
	if len(selectors) == 0 {
		return gotest.Jobs(w.Packages), nil
	}
	chosen := map[*gotest.Package][]gotest.Selection{}
	var misses []Miss
	for _, s := range selectors {
		hit := false
		for _, p := range w.Packages {
			if selection, ok := s.in(p, memory); ok {
				chosen[p], hit = append(chosen[p], selection), hit || p.HasTests()
			}
		}
		if !hit && !s.OnlyFeatures(w) { // the run says why a feature gave no result
			misses = append(misses, s.miss(w))
		}
	}
	var jobs []gotest.Job
	for _, p := range w.Packages {
		if selections := chosen[p]; len(selections) > 0 {
			jobs = append(jobs, gotest.Job{Package: p, Select: union(selections)})
		}
	}
	return jobs, misses
}

// OnlyFeatures reports whether the selector names a feature, or a folder with features and no tests.
func (s Selector) OnlyFeatures(w *gotest.Workspace) bool {
	if s.ID != "" || !s.IsDir {
		return s.ID == "" && feature.Is(s.Path)
	}
	if slices.ContainsFunc(w.Packages, func(p *gotest.Package) bool {
		_, below := store.Inside(s.Path, p.Dir)
		return below && p.HasTests()
	}) {
		return false
	}
	files, _ := feature.Find(s.Path)
	return len(files) > 0
}

// in returns what the selector selects in one package.
func (s Selector) in(p *gotest.Package, memory *Memory) (gotest.Selection, bool) {
	var all gotest.Selection
	hosts, usesFramework := p.Hosts()
	inFramework := gotest.Selection{Only: hosts, Places: []string{event.At(s.Path, s.Line)}}
	_, below := store.Inside(s.Path, p.Dir)
	switch {
	case s.Path == "":
		prefix, wild := strings.CutSuffix(s.Typed, "...")
		return all, p.ImportPath == strings.TrimSuffix(prefix, "/") || wild && strings.HasPrefix(p.ImportPath, prefix)
	case s.ID != "":
		if p.Dir != s.Path && p.Dir != filepath.Dir(s.Path) || s.IsDir && p.Dir != s.Path {
			return all, false
		}
		return byID(p, s.ID, memory), true
	case s.IsDir && below:
		return all, true
	case s.IsDir:
		return inFramework, usesFramework && holdsScenarios(s.Path)
	case !strings.HasSuffix(s.Path, ".go"):
		inFramework.Story.Unfinished = inFramework.Places // they are asked for by name
		return inFramework, usesFramework
	case p.Dir != filepath.Dir(s.Path):
		return all, false
	case !strings.HasSuffix(s.Path, "_test.go"):
		return all, true
	}
	if names := testsAt(p.Tests(), s.Path, s.Line); len(names) > 0 && (s.Line > 0 || !usesFramework) {
		return gotest.Selection{Only: names}, true
	} else if len(names) > 0 { // the file may hold specs besides its tests
		inFramework.Only = slices.Concat(hosts, names)
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(hosts, name) }) {
			inFramework.Places = nil
		}
	}
	return inFramework, usesFramework && slices.Contains(p.TestFiles(), s.Path)
}

func byID(p *gotest.Package, id string, memory *Memory) gotest.Selection {
	if id == event.ID(p.ImportPath, "") {
		return gotest.Selection{}
	}
	if name, ok := memory.Names[id]; ok {
		return gotest.Selection{Only: []string{name}, Skip: memory.Decoys[id]}
	}
	for _, t := range p.Tests() {
		for _, c := range append([]source.Case{t.Case}, t.Cases...) {
			if event.ID(p.ImportPath, c.Name) == id {
				return gotest.Selection{Only: []string{c.Name}, Skip: decoys(c.Name, c.Labels)}
			}
		}
	}
	for _, e := range p.List(gotest.Selection{}) {
		if e.ID == id {
			return gotest.Selection{Only: []string{e.Test}}
		}
	}
	return gotest.Selection{IDs: []string{id}}
}

// testsAt returns the names that a line selects: in each test, the innermost cases that
// hold it, or else the test if the line is in it or in something that it uses.
// Line 0 selects the file's tests.
func testsAt(tests []source.Test, file string, line int) []string {
	var direct, indirect []string
	for _, t := range tests {
		var innermost *source.Case
		for _, c := range t.Cases {
			if c.Holds(file, line) && (innermost == nil || c.EndLine-c.Line < innermost.EndLine-innermost.Line) {
				innermost = &c
			} else if line == 0 && c.File == file && t.File != file {
				direct = append(direct, c.Name)
			}
		}
		switch {
		case innermost != nil:
			direct = append(direct, innermost.Name)
		case t.Holds(file, line), line == 0 && t.File == file:
			direct = append(direct, t.Name)
		case slices.ContainsFunc(t.Uses, func(c source.Case) bool { return c.Holds(file, line) }):
			indirect = append(indirect, t.Name)
		}
	}
	if len(direct) > 0 {
		return direct
	}
	return indirect
}

// union joins selections within a package. Where they narrow in different ways it selects more, never less.
func union(selections []gotest.Selection) gotest.Selection {
	if len(selections) == 1 {
		return selections[0]
	}
	gather := func(field func(gotest.Selection) []string) []string {
		var all []string
		for _, s := range selections {
			if len(field(s)) == 0 {
				return nil
			}
			all = append(all, field(s)...)
		}
		return all
	}
	var story gotest.StoryOptions
	for _, s := range selections {
		story.Unfinished = append(story.Unfinished, s.Story.Unfinished...)
	}
	return gotest.Selection{
		Story:  story,
		Only:   gather(func(s gotest.Selection) []string { return s.Only }),
		Places: gather(func(s gotest.Selection) []string { return s.Places }),
		IDs:    gather(func(s gotest.Selection) []string { return s.IDs }),
	}
}

func (s Selector) miss(w *gotest.Workspace) Miss {
	m := Miss{What: s.Typed}
	var names []string
	for _, p := range w.Packages {
		if p.HasTests() {
			names = append(names, p.Rel, p.ImportPath)
		}
		if p.Dir == s.Path && !p.HasTests() {
			m.What += ", which has no tests"
		}
		for _, file := range p.TestFiles() {
			names = append(names, w.Project.Rel(file))
		}
		if slices.Contains(p.IgnoredGoFiles, filepath.Base(s.Path)) && p.Dir == filepath.Dir(s.Path) {
			m.What += ", which build constraints leave out (give tags as: -- -tags=NAME)"
		}
		tests := slices.DeleteFunc(slices.Clone(p.Tests()), func(t source.Test) bool { return t.File != s.Path && s.Path != "" })
		if s.Path == "" { // someone may have typed a test's name
			for _, t := range tests {
				names = append(names, "--filter "+t.Name)
			}
			continue
		}
		distance := func(t source.Test) int { return max(t.Line-s.Line, s.Line-t.EndLine) }
		slices.SortFunc(tests, func(a, b source.Test) int { return distance(a) - distance(b) })
		for _, t := range tests[:min(2, len(tests))] {
			m.Near = append(m.Near, fmt.Sprintf("%s:%d (%s)", w.Project.Rel(t.File), t.Line, t.Name))
		}
	}
	if len(m.Near) == 0 {
		typed, _, _ := event.SplitAt(strings.TrimSuffix(strings.TrimPrefix(s.Typed, "./"), "/..."))
		m.Near = near.Names(typed, slices.DeleteFunc(names, func(name string) bool { return name == "." }), 3)
	}
	return m
}
