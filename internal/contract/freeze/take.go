package freeze

import (
	"go/ast"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
)

// Uses says what a contract's examples ran.
type Uses struct {
	// Tests holds the names of top-level Go tests, by folder.
	Tests map[string][]string
	// Steps holds the places of step definitions. If it is empty, all are taken to be in use.
	Steps []string
	// Claims reports whether a subtest's label claims one of the contract's scenarios.
	Claims func(label string) bool
}

// Take freezes files. Of Go test files it takes only the parts that the examples
// depend on, so that other work can go on in them. The breaches are wiring points
// that must be mended first.
func Take(files []*File, uses Uses) (Set, []Breach) {
	s, packages := Set{}, map[string][]*File{}
	for _, f := range files {
		switch {
		case f.digest == ledger.Absent:
		case isGoTest(f.Path) && len(f.parts) > 0:
			packages[path.Dir(f.Path)] = append(packages[path.Dir(f.Path)], f)
		default:
			maps.Copy(s, Whole(f))
		}
	}
	for dir, files := range packages {
		needed := uses.needed(files, uses.Tests[dir])
		for _, f := range files {
			if !slices.ContainsFunc(f.parts, func(p *part) bool { return needed[p] }) {
				continue
			}
			for _, p := range f.parts {
				if needed[p] || p.code.header || p.code.imports && f.needs(p, func(p *part) bool { return needed[p] }) {
					s.put(f.Path, p.name, p.shape())
				}
			}
		}
	}
	var faults []Breach
	for _, f := range files {
		for _, fault := range f.faults {
			if _, line, _ := event.SplitAt(fault.At); s.Holds(f, line) {
				faults = append(faults, fault)
			}
		}
		for _, p := range f.parts {
			if shape, frozen := s[f.Path][p.name]; frozen {
				fills, fits := p.fit(shape)
				if line, why := p.misuse(fills); !fits {
					faults = append(faults, Breach{At: event.At(f.Path, p.line), Message: "a wiring point holds only one of a pair of brackets"})
				} else if why != "" && len(f.faults) == 0 {
					faults = append(faults, Breach{At: event.At(f.Path, line), Message: "a wiring point holds " + why})
				}
			}
		}
	}
	return s, faults
}

// Whole returns a set that holds every part of the files.
func Whole(files ...*File) Set {
	s := Set{}
	for _, f := range files {
		if len(f.parts) == 0 && f.digest != ledger.Absent {
			s.put(f.Path, whole, f.digest)
		}
		for _, p := range f.parts {
			if p.code == nil || !p.code.imports || f.needs(p, func(*part) bool { return true }) {
				s.put(f.Path, p.name, p.shape())
			}
		}
	}
	return s
}

// Strings returns the string literals in the frozen parts of a Go file.
func (s Set) Strings(f *File) []string {
	var found []string
	for _, p := range f.parts {
		if _, frozen := s[f.Path][p.name]; !frozen || p.code == nil || p.code.imports {
			continue
		}
		for _, word := range p.names(false) {
			if text, err := strconv.Unquote(word); err == nil {
				found = append(found, text)
			} else if patterns, ok := strings.CutPrefix(word, "//go:embed "); ok {
				found = append(found, strings.Fields(patterns)...)
			}
		}
	}
	return found
}

// needs reports whether a frozen part uses an import outside its wiring points.
func (f *File) needs(imported *part, frozen func(*part) bool) bool {
	if name := imported.code.node.(*ast.ImportSpec).Name; name != nil && name.Name == "." {
		return true
	}
	return slices.ContainsFunc(f.parts, func(p *part) bool {
		return !p.code.imports && !p.code.header && frozen(p) && slices.Contains(p.names(false), imported.code.declares[0])
	})
}

// names returns the part's words, among which are the names that it mentions.
func (p *part) names(wired bool) []string {
	var names []string
	for _, w := range p.words {
		if wired || !w.wired {
			names = append(names, strings.TrimPrefix(w.text, "; "))
		}
	}
	return names
}

// A graph finds the parts of a package by the names that reach them.
type graph map[string][]*part

// follow marks all that the roots mention, directly or not.
func (g graph) follow(marked map[*part]bool, roots []*part, inner func(*part) []*part) {
	for ; len(roots) > 0; roots = roots[1:] {
		if p := roots[0]; !marked[p] {
			marked[p], roots = true, append(roots, inner(p)...)
			for _, name := range p.names(true) {
				roots = append(roots, g[name]...)
			}
		}
	}
}

func (u Uses) needed(files []*File, tests []string) map[*part]bool {
	g, used, spare := graph{}, map[*part][]*part{}, []*part(nil)
	var roots, members []*part
	inUse := u.inUse(files)
	for _, f := range files {
		for _, p := range f.parts {
			c := p.code
			switch {
			case c.imports || c.header:
				continue
			case c.within != nil && inUse(f, p):
				used[c.within] = append(used[c.within], p)
			case c.within != nil:
				spare = append(spare, p)
				continue
			case c.receiver != "":
				members = append(members, p)
			}
			for _, name := range c.declares {
				g[name] = append(g[name], p)
			}
			isTest := c.receiver == "" && len(c.declares) == 1 && slices.Contains(tests, c.declares[0])
			if isTest || c.within == nil && c.reach(func(string) bool { return false }) != "" {
				roots = append(roots, p)
			}
		}
	}
	delete(g, "_")
	needed, others := map[*part]bool{}, map[*part]bool{}
	g.follow(others, spare, func(*part) []*part { return nil })
	for len(roots) > 0 {
		g.follow(needed, roots, func(p *part) []*part { return used[p] })
		// A method may be called through an interface, unless it is there for another contract's steps.
		roots = slices.DeleteFunc(slices.Clone(members), func(p *part) bool {
			unnamed := p.code.isFunc() || len(p.code.declares) == 0
			return needed[p] || others[p] || !unnamed || !slices.ContainsFunc(g[p.code.receiver], func(t *part) bool { return needed[t] })
		})
	}
	// What assigns to a frozen variable must be frozen with it, or it would count as new.
	frozen := map[string]bool{}
	for p := range needed {
		frozen[p.name] = true
	}
	for _, f := range files {
		for _, p := range f.parts {
			needed[p] = needed[p] || p.code.reach(func(name string) bool { return frozen[name] }) != ""
		}
	}
	return needed
}

// inUse returns a test of whether a definition serves the contract.
func (u Uses) inUse(files []*File) func(*File, *part) bool {
	ran, handlers := map[*part]bool{}, map[string]bool{}
	for _, f := range files {
		for _, at := range u.Steps {
			if file, line, _ := event.SplitAt(at); file == f.Path {
				for _, p := range f.at(line) {
					if ran[p] = true; len(p.code.declares) == 1 {
						handlers[p.code.declares[0]] = true
					}
				}
			}
		}
	}
	return func(f *File, p *part) bool {
		switch c := p.code; {
		case c.pattern != "":
			return len(u.Steps) == 0 || ran[p] || handlers[c.handler]
		case strings.Contains(strings.ToLower(c.label), "[scenario:"):
			return u.Claims != nil && u.Claims(c.label)
		}
		return true
	}
}
