package gate

import (
	"errors"
	"fmt"
	"go/ast"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/feature"
)

// A census is what some files hold, as far as their text tells. Each map counts.
type census struct {
	// examples are the innermost cases, and cases are those with the tests and groups around them.
	examples, cases map[string]int
	// units are what is added one at a time: examples, but an outline for all its rows.
	units map[string]int
	// skips and pendings are by the case that they are in, or by "" outside any.
	skips, pendings map[string]int
	// switches keep all of a file's or a package's examples from running.
	switches map[string]int
	// live and held are the scenarios that run and that their tags leave out, by their steps.
	live, held map[string]int
	values     map[string]int
}

func (g Gate) keepsExamples(edits []store.Edit) error {
	for _, e := range edits {
		if kind := g.Kind(e.Path); g.Refactoring && e.Old != nil && (kind == Feature || kind == TestData) {
			return fmt.Errorf("%s states behaviour, which a refactoring does not change", e.Path)
		}
	}
	before, errBefore := g.count(edits, func(e store.Edit) []byte { return e.Old })
	after, errAfter := g.count(edits, func(e store.Edit) []byte { return e.New })
	if err := errors.Join(errBefore, errAfter); err != nil {
		return err
	}
	existed := slices.ContainsFunc(edits, func(e store.Edit) bool { return e.Old != nil })
	if err := silenced(before, after, existed); err != nil {
		return err
	}
	// A test that gains its first subtest is still there.
	dropped, added := beyond(before.examples, after.cases), beyond(after.units, before.units)
	lost := beyond(before.values, after.values)
	switch {
	case g.Refactoring && len(dropped) > len(added):
		return fmt.Errorf("it drops %s; every example has to stay", quoted(dropped))
	case g.Refactoring && len(lost) > 0:
		return fmt.Errorf("the tests lose %s; a refactoring changes nothing that an example gives or expects", strings.Join(lost[:min(5, len(lost))], ", "))
	case g.Refactoring:
	case len(dropped) == 1 && len(added) == 1 && before.pendings[dropped[0]] > 0: // a placeholder gets its real name
	case len(dropped) > 0:
		return fmt.Errorf("it drops %s; every example has to stay, under its name", quoted(dropped))
	case len(added) > 1 && (existed || g.Kind(edits[0].Path) != Feature):
		return fmt.Errorf("it adds %s; add one example at a time", quoted(added))
	}
	return nil
}

// silenced refuses what leaves an example in place, but keeps it from running.
func silenced(before, after census, existed bool) error {
	for _, name := range beyond(after.switches, before.switches) {
		if existed || name == "TestMain" {
			return fmt.Errorf("it adds %s, which can keep examples from running", name)
		}
	}
	for _, name := range beyond(after.skips, before.skips) {
		if before.cases[name] > 0 || name == "" && existed {
			return errors.New("it adds a skip to examples that run now")
		}
	}
	for _, name := range beyond(after.pendings, before.pendings) {
		if before.cases[name] > 0 && strings.Contains(name, "/") { // at the top, it is a new step's
			return fmt.Errorf("it makes %q pending", name)
		}
	}
	for _, steps := range beyond(before.live, after.live) {
		if name, _, _ := strings.Cut(steps, "\n"); after.held[steps] > 0 {
			return fmt.Errorf("its tags keep %q from running", name)
		}
	}
	return nil
}

// beyond lists the names that a has more of than b.
func beyond(a, b map[string]int) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(name string) bool { return a[name] <= b[name] })
}

func quoted(names []string) string {
	text := fmt.Sprintf("%q", names[:min(3, len(names))])
	if text = strings.ReplaceAll(text[1:len(text)-1], `" "`, `", "`); len(names) > 3 {
		return fmt.Sprintf("%s and %d more", text, len(names)-3)
	}
	return text
}

func (g Gate) count(edits []store.Edit, side func(store.Edit) []byte) (census, error) {
	var c census
	for _, m := range []*map[string]int{&c.examples, &c.cases, &c.units, &c.skips, &c.pendings, &c.switches, &c.live, &c.held, &c.values} {
		*m = map[string]int{}
	}
	for _, e := range edits {
		switch content := side(e); {
		case content == nil:
		case g.Kind(e.Path) == Feature:
			c.feature(e.Path, content)
		case g.Kind(e.Path) == Test && path.Ext(e.Path) == ".go":
			if err := c.goTests(g.Project.Shared, content); err != nil {
				return c, err
			}
		}
	}
	return c, nil
}

func (c census) feature(file string, content []byte) {
	f, err := feature.Parse(file, content)
	if err != nil { // a malformed feature has nothing to lose
		return
	}
	heading := 0
	for _, s := range f.Scenarios {
		c.examples[s.Name]++
		if c.cases[s.Name]++; s.Heading != heading {
			heading = s.Heading
			c.units[s.Title]++
		}
		steps := s.Name
		for _, step := range s.Steps {
			steps += "\n" + step.Text + step.Argument()
		}
		if s.Unfinished() {
			c.held[steps]++
		} else {
			c.live[steps]++
		}
	}
}

func (c census) goTests(cache store.Cache, content []byte) error {
	dir, err := cache.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // swept later if this fails
	path := filepath.Join(dir, "any_test.go")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		return err
	}
	innermost := map[int]string{} // by line
	for _, test := range source.Tests([]string{path}) {
		for _, leaf := range test.Leaves() {
			c.examples[leaf.Name]++
			c.units[leaf.Name]++
		}
		for _, each := range append([]source.Case{test.Case}, test.Cases...) { // outermost first
			c.cases[each.Name]++
			for line := each.Line; line <= each.EndLine; line++ {
				innermost[line] = each.Name
			}
		}
	}
	file := source.Parse(path, content)
	for _, group := range file.Syntax.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:build") {
				c.switches[strings.TrimSpace(comment.Text)]++
			}
		}
	}
	ast.Inspect(file.Syntax, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ImportSpec:
			return false
		case *ast.FuncDecl:
			if n.Name.Name == "TestMain" {
				c.switches["TestMain"]++
			}
		case *ast.SelectorExpr:
			if name := n.Sel.Name; name == "Skip" || name == "Skipf" || name == "SkipNow" {
				c.skips[innermost[file.Line(n.Pos())]]++
			} else if name == "Pending" {
				c.pendings[innermost[file.Line(n.Pos())]]++
			}
		case *ast.BasicLit:
			c.values[n.Value]++
		case *ast.Ident:
			if n.Name == "true" || n.Name == "false" {
				c.values[n.Name]++
			}
		}
		return true
	})
	return nil
}
