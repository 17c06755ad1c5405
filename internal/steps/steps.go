// Package steps adds pending step definitions to a project: a file for each
// feature, the call that registers it with a suite, and the suite if there is none.
package steps

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/typed"
	"github.com/pawlspec/pawl/story/feature"
)

// A Need is the definitions that one suite lacks for one feature.
type Need struct {
	Runner   string // "file:line" of the suite's call of Run
	Feature  string
	Snippets []string
}

// Undefined gathers what the scenarios lack, each definition once for a suite.
func Undefined(examples []event.Example) []Need {
	type placed struct {
		runner, feature, snippet string
		line                     int
	}
	var all []placed
	for _, e := range examples {
		for _, s := range e.Steps {
			if file, line, _ := event.SplitAt(s.At); s.Snippet != "" && e.Runner != "" {
				all = append(all, placed{e.Runner, file, s.Snippet, line})
			}
		}
	}
	// Scenarios may have run in any order.
	slices.SortStableFunc(all, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.runner, b.runner), cmp.Compare(a.feature, b.feature), a.line-b.line)
	})
	var needs []Need
	seen := map[[2]string]bool{}
	for _, p := range all {
		if seen[[2]string{p.runner, p.snippet}] {
			continue
		}
		seen[[2]string{p.runner, p.snippet}] = true
		if n := len(needs) - 1; n < 0 || needs[n].Runner != p.runner || needs[n].Feature != p.feature {
			needs = append(needs, Need{Runner: p.runner, Feature: p.feature})
		}
		needs[len(needs)-1].Snippets = append(needs[len(needs)-1].Snippets, p.snippet)
	}
	return needs
}

// Define adds the definitions to the draft, and registers them with their suites.
func Define(d *offer.Draft, needs []Need) error {
	// A call that is added moves the lines under it, so the lowest goes first.
	needs = slices.Clone(needs)
	slices.SortStableFunc(needs, func(a, b Need) int {
		fileA, lineA, _ := event.SplitAt(a.Runner)
		fileB, lineB, _ := event.SplitAt(b.Runner)
		return cmp.Or(cmp.Compare(fileA, fileB), lineB-lineA)
	})
	for len(needs) > 0 {
		r, err := openRunner(d, needs[0].Runner)
		if err != nil {
			return err
		}
		var funcs []string
		for at := needs[0].Runner; len(needs) > 0 && needs[0].Runner == at; needs = needs[1:] {
			name, isNew, err := r.define(needs[0])
			if err != nil {
				return err
			}
			if isNew {
				funcs = append(funcs, name)
			}
		}
		if err := r.register(funcs); err != nil {
			return err
		}
	}
	return nil
}

// define writes a feature's definitions into a function named after it, which it makes if the suite calls none.
func (r *runner) define(need Need) (name string, isNew bool, err error) {
	world, imports, err := r.signatures(need.Snippets)
	if err != nil {
		return "", false, err
	}
	stem, name := namesFor(need.Feature)
	suite := "*story.Suite[" + world + "]"
	patch := &offer.Patch{Imports: imports, Text: strings.Join(need.Snippets, "\n\n")}
	note := pendingSteps(len(need.Snippets))
	if file, fn := r.registered(name, suite); fn != "" {
		patch.Into, patch.Text = fn, "\n"+patch.Text
		return fn, false, r.draft.Patch(file, patch, note)
	}
	name = r.folder.names.Take(name)
	patch.Start = r.buildLine() + "package " + r.Syntax.Name.Name
	patch.Imports[r.module.Import("story")] = ""
	patch.Text = fmt.Sprintf("func %s(s %s) {\n%s\n}", name, suite, patch.Text)
	suffix := "_steps.go"
	if strings.HasSuffix(r.path, "_test.go") {
		suffix = "_steps_test.go"
	}
	file := path.Join(path.Dir(r.path), r.folder.freeStem(stem, suffix)+suffix)
	return name, true, r.draft.Patch(file, patch, note)
}

func pendingSteps(n int) string {
	if n == 1 {
		return "1 pending step"
	}
	return fmt.Sprintf("%d pending steps", n)
}

// signatures returns the type of the world that the snippets take, and the imports that they need.
func (r *runner) signatures(snippets []string) (world string, imports map[string]string, err error) {
	imports = map[string]string{}
	for _, snippet := range snippets {
		call, err := parser.ParseExpr(snippet)
		if err != nil {
			return "", nil, fmt.Errorf("cannot write a definition for this suite's types: %w\n%s", err, snippet)
		}
		for n := range ast.Preorder(call) {
			fn, ok := n.(*ast.FuncLit)
			if !ok || len(fn.Type.Params.List) < 2 {
				continue
			}
			world = types.ExprString(fn.Type.Params.List[1].Type)
			if err := r.addImports(fn.Type, imports); err != nil {
				return "", nil, err
			}
		}
	}
	return world, imports, nil
}

func (r *runner) addImports(signature *ast.FuncType, imports map[string]string) error {
	for n := range ast.Preorder(signature) {
		qualified, ok := n.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		name := types.ExprString(qualified.X)
		imported := r.folder.imports[name]
		if slices.Contains(library.Names(), name) {
			imported = r.module.Import(name)
		}
		if imported == "" {
			return event.Misusef("copy the definitions that `pawl run --dry-run` shows", "the steps take a %s, and no file beside %s imports package %s", types.ExprString(qualified), r.path, name)
		}
		imports[imported] = ""
	}
	return nil
}

// namesFor names a feature's file of steps and its function: "rate_limit" and "rateLimitSteps".
func namesFor(file string) (stem, function string) {
	base, _, _ := strings.Cut(path.Base(file), ".")
	if strings.EqualFold(base, "spec") { // OpenSpec names the folder
		base = path.Base(path.Dir(file))
	}
	words := strings.FieldsFunc(strings.ToLower(base), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 || unicode.IsDigit([]rune(words[0])[0]) {
		words = append([]string{"feature"}, words...)
	}
	for _, word := range words[1:] {
		function += typed.Upper(word)
	}
	return strings.Join(words, "_"), words[0] + function + "Steps"
}

// Features lists the files that the needs are for.
func Features(needs []Need) []string {
	files := map[string]bool{}
	for _, need := range needs {
		files[need.Feature] = true
	}
	return slices.Sorted(maps.Keys(files))
}

// stepsOf returns every step of the files.
func stepsOf(files ...*feature.File) (steps []*feature.Step) {
	for _, f := range files {
		for i := range f.Scenarios {
			for n := range f.Scenarios[i].Steps {
				steps = append(steps, &f.Scenarios[i].Steps[n])
			}
		}
	}
	return steps
}
