package kept

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/story/feature"
)

// An Edit is what a change did to the tests of one package.
type Edit struct {
	Dir string
	// Files are the changed files that belong to its tests, apart from those with only a new format.
	Files []change.File
	// Had names the tests that those files declared at the base.
	Had []string
	// Replay is set unless the base's tests are plainly all there, doing what they did.
	Replay bool
	// Weaker names the declarations and data files whose edits may have weakened a test.
	Weaker []string
	// Everything is set if one of the edits bears on all the package's tests.
	Everything bool
}

// Paths returns the files whose approval settles a finding about the edit.
func (e *Edit) Paths() []string {
	var paths []string
	for _, f := range e.Files {
		paths = append(paths, f.Path)
	}
	return paths
}

// Reformatted reports whether a file says what it said at the base, comments aside.
func Reformatted(f change.File) bool {
	if f.Added() || f.Deleted() {
		return false
	}
	if feature.Is(f.Path) {
		before, errBefore := scenarios(f.Path, f.Old)
		now, errNow := scenarios(f.Path, f.New)
		return errBefore == nil && errNow == nil && slices.Equal(before, now)
	}
	if strings.EqualFold(path.Ext(f.Path), ".md") {
		return false
	}
	return ledger.Digest(f.Path, f.Old) == ledger.Digest(f.Path, f.New)
}

// scenarios spells each scenario of a feature: its steps on one line, then its name and tags.
func scenarios(file string, data []byte) ([]string, error) {
	if data == nil {
		return nil, nil
	}
	parsed, err := feature.Parse(file, data)
	if err != nil {
		return nil, err
	}
	var all []string
	for _, s := range parsed.Scenarios {
		text := ""
		for _, step := range s.Steps {
			text += string(rune('0'+step.Kind)) + step.Text + "\x00" + step.Argument() + "\x00"
		}
		all = append(all, text+"\x01"+s.Name+" "+strings.Join(s.Tags, " "))
	}
	return all, nil
}

// Assess works out what the edit's files did to the tests. declared holds the
// names of the variables that the package's tests had at the base.
func (e *Edit) Assess(r *Renames, variables map[string]bool) {
	before, now := map[string]declaration{}, map[string]declaration{}
	for _, f := range e.Files {
		if !source.IsGo(f.Path) {
			e.assessData(f)
			continue
		}
		if !f.Added() {
			collect(before, source.Parse(r.Path(f.Path), r.Apply(f.Old)))
		}
		if !f.Deleted() {
			collect(now, source.Parse(f.Path, f.New))
		}
	}
	bodies := map[string]bool{}
	for key, d := range now {
		bodies[d.setting()+d.loose(nil)] = true
		if _, old := before[key]; old {
			continue
		}
		if d.intrudes(before, now, variables) && !d.continues(before) {
			e.Replay, e.Everything = true, true
		}
		// It may stand in for the code under test, or set what the old tests read.
		e.Replay = e.Replay || r.removed[path.Dir(d.file.Path)+" "+d.Name] || d.setsProcess()
	}
	for key, old := range before {
		if old.isTest() {
			e.Had = append(e.Had, old.Name)
		}
		d, there := now[key]
		if there && d.exact() == old.exact() {
			continue
		}
		e.Replay = true
		if bodies[old.setting()+old.loose(nil)] || there && d.grows(old) || old.global() && old.growsInto(now) {
			continue
		}
		e.Weaker, e.Everything = append(e.Weaker, strings.Split(old.Name, ".")[0]), e.Everything || old.global() || path.Dir(old.file.Path) != e.Dir
	}
	slices.Sort(e.Had)
	slices.Sort(e.Weaker)
}

func (e *Edit) assessData(f change.File) {
	if feature.Is(f.Path) {
		before, errBefore := scenarios(f.Path, f.Old)
		now, errNow := scenarios(f.Path, f.New)
		// A scenario with other steps is picked out when it has run again.
		e.Replay = e.Replay || errBefore != nil || errNow != nil || slices.ContainsFunc(before, func(s string) bool { return !slices.Contains(now, s) })
		return
	}
	if e.Replay = true; !f.Added() && !slices.ContainsFunc(e.Files, func(to change.File) bool {
		return to.From != nil && to.From.Path == f.Path && slices.Equal(to.New, f.Old)
	}) {
		e.Weaker = append(e.Weaker, f.Path)
	}
}

// A declaration is one thing at the level of a package of tests.
type declaration struct {
	source.Decl
	file *source.File
}

// collect adds a file's declarations by name. Those that have no name of their own go by their text.
func collect(into map[string]declaration, f *source.File) {
	for _, d := range f.Decls() {
		key, found := path.Dir(f.Path)+" "+f.Syntax.Name.Name+" "+d.Name, declaration{d, f}
		if _, taken := into[key]; taken || d.Name == "_" || d.Name == "init" {
			key += found.exact()
		}
		into[key] = found
	}
	for _, spec := range f.Syntax.Imports {
		if spec.Name != nil && spec.Name.Name == "_" && spec.Path.Value != `"embed"` {
			into["import "+spec.Path.Value] = declaration{source.Decl{Name: "init", Node: spec}, f}
		}
	}
}

// setting spells what else decides a declaration's meaning: the file's directives, and the imports that it uses.
func (d declaration) setting() string {
	var parts []string
	for _, t := range d.file.Tokens {
		if t.Kind == token.COMMENT && !strings.HasPrefix(t.Text, "//go:generate") && source.IsDirective(t.Text) {
			parts = append(parts, t.Text)
		}
	}
	used := map[string]bool{}
	for _, t := range d.file.TokensOf(d.Node) {
		used[t.Text] = true
	}
	for _, spec := range d.file.Syntax.Imports {
		name := path.Base(majorVersion().ReplaceAllString(strings.Trim(spec.Path.Value, `"`), ""))
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == "." || used[strings.TrimPrefix(name, "go-")] {
			parts = append(parts, name+spec.Path.Value)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, " ") + "\n"
}

func (d declaration) exact() string { return d.setting() + source.Join(d.file.TokensOf(d.Node)) }

// loose spells a declaration without a test's name, its labels and messages, and the nodes to leave out.
func (d declaration) loose(omit []ast.Node) string {
	tokens := slices.Clone(d.file.TokensOf(d.Node))
	if d.isTest() && len(tokens) > 1 {
		tokens[1].Text = "Test"
	}
	for _, n := range omit {
		if gap := d.file.TokensOf(n); len(gap) > 0 {
			tokens = slices.DeleteFunc(tokens, func(t source.Token) bool { return gap[0].Offset <= t.Offset && t.Offset <= gap[len(gap)-1].Offset })
		}
	}
	return strings.Join(words(tokens), " ")
}

func (d declaration) isTest() bool {
	fn, ok := d.Node.(*ast.FuncDecl)
	return ok && fn.Recv == nil && source.IsTest(fn)
}

// global reports whether a declaration runs whichever test does.
func (d declaration) global() bool { return d.Name == "init" || d.Name == "TestMain" || d.Name == "_" }

// intrudes reports whether a new declaration can change what the tests that were there do.
func (d declaration) intrudes(before, now map[string]declaration, variables map[string]bool) bool {
	if owner, method, ok := strings.Cut(d.Name, "."); ok {
		key := path.Dir(d.file.Path) + " " + d.file.Syntax.Name.Name + " " + owner
		_, old := before[key]
		_, here := now[key]
		return (old || !here) && !strings.HasPrefix(method, "Test")
	}
	if d.Name == "init" || d.Name == "TestMain" || types.Universe.Lookup(d.Name) != nil {
		return true
	}
	intrudes := false
	ast.PreorderStack(d.Node, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr: // a variable's initialiser runs before any test
			variable, isVariable := d.Node.(*ast.ValueSpec)
			deferred := slices.ContainsFunc(stack, func(n ast.Node) bool { _, ok := n.(*ast.FuncLit); return ok })
			_, atOnce := n.Fun.(*ast.FuncLit)
			_, converts := n.Fun.(*ast.ParenExpr)
			name := types.ExprString(n.Fun)
			_, local := n.Fun.(*ast.Ident)
			forEffect := isVariable && d.Name == "_" && (local || variable.Type == nil && !converts) && !strings.Contains(name, "Describe")
			intrudes = intrudes || isVariable && !deferred && (atOnce || forEffect)
		case *ast.AssignStmt:
			for _, left := range n.Lhs {
				root, _, _ := strings.Cut(strings.ReplaceAll(types.ExprString(left), "[", "."), ".")
				intrudes = intrudes || n.Tok != token.DEFINE && root != "_" && variables[strings.TrimPrefix(root, "*")]
			}
		}
		return !intrudes
	})
	return intrudes
}

// setsProcess reports whether a declaration changes something that all of a package's tests share.
func (d declaration) setsProcess() bool {
	text := source.Join(d.file.TokensOf(d.Node))
	return slices.ContainsFunc([]string{"os . Setenv", "os . Unsetenv", "os . Clearenv", "syscall . Setenv", "os . Chdir", "flag . Set (", "flag . CommandLine", "flag . Lookup"},
		func(call string) bool { return strings.Contains(text, call) })
}

// continues reports whether a nameless declaration is one of the base's, grown.
func (d declaration) continues(before map[string]declaration) bool {
	for _, old := range before {
		if old.Name == d.Name && old.global() && d.grows(old) {
			return true
		}
	}
	return false
}

func (d declaration) growsInto(now map[string]declaration) bool {
	for _, other := range now {
		if other.Name == d.Name && other.grows(d) {
			return true
		}
	}
	return false
}

// grows reports whether a declaration is an old one with only more rows, more
// subtests or step definitions, or more at the end of a test.
func (d declaration) grows(old declaration) bool {
	was := old.loose(nil)
	var added []ast.Node
	ast.PreorderStack(d.Node, nil, func(n ast.Node, stack []ast.Node) bool {
		if !isCase(n, stack) || strings.Contains(was, strings.Join(words(d.file.TokensOf(n)), " ")) {
			return true
		}
		if label := labelOf(d.file.TokensOf(n)); label != "" && !isRow(n) && strings.Contains(source.Join(old.file.TokensOf(old.Node)), label) {
			return true // a group that was there, and may have grown
		}
		added = append(added, n)
		return false
	})
	now := d.loose(added)
	sameImports := !slices.ContainsFunc(strings.Fields(old.setting()), func(part string) bool { return !strings.Contains(d.setting(), part) })
	if strings.Count(d.setting(), "//go:build") > strings.Count(old.setting(), "//go:build") {
		return false
	}
	rest, longer := strings.CutPrefix(now, strings.TrimSuffix(was, "}"))
	return sameImports && (now == was || d.isTest() && longer && token.IsIdentifier(strings.Fields(rest + " .")[0]) ||
		d.isTest() && longer && (strings.HasPrefix(rest, "if ") || strings.HasPrefix(rest, "for ")))
}

func isRow(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.KeyValueExpr:
		return isRow(n.Value)
	case *ast.UnaryExpr:
		return isRow(n.X)
	}
	_, ok := n.(*ast.CompositeLit)
	return ok
}

// isCase reports whether a node is a row of an outermost table, or declares a subtest or a step.
func isCase(n ast.Node, stack []ast.Node) bool {
	if call, ok := n.(*ast.CallExpr); ok {
		name := types.ExprString(call.Fun)
		return len(call.Args) > 1 && slices.Contains(declarers(), name[strings.LastIndexByte(name, '.')+1:])
	}
	if len(stack) == 0 || !isRow(n) {
		return false
	}
	table, ok := stack[len(stack)-1].(*ast.CompositeLit)
	if !ok || slices.ContainsFunc(stack[:len(stack)-1], isRow) {
		return false
	}
	_, isList := table.Type.(*ast.ArrayType)
	_, isMap := table.Type.(*ast.MapType)
	return isList || isMap
}
