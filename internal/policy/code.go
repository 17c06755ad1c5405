package policy

import (
	"bytes"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

func vendored(file string) bool { return strings.Contains("/"+file, "/vendor/") }

// ignores finds //pawl:ignore directives that are new, or that now excuse other code.
func ignores(f Facts) []event.Finding {
	each := func(file string, src []byte, do func(line int, reason, code string)) {
		if !source.IsGo(file) || vendored(file) || !bytes.Contains(src, []byte(source.IgnoreDirective)) {
			return
		}
		parsed := source.Parse(file, src)
		ignored, code := parsed.Ignored(), map[int]string{}
		for _, t := range parsed.Tokens {
			if ignored[t.Line] != "" && t.Text != ";" && !source.IsDirective(t.Text) {
				code[t.Line] += t.Text + " "
			}
		}
		for _, line := range slices.Sorted(maps.Keys(ignored)) {
			do(line, ignored[line], code[line])
		}
	}
	had := map[string]int{}
	for _, file := range f.Files {
		each(file.Path, file.Old, func(_ int, _, code string) { had[code]++ })
	}
	var findings []event.Finding
	for _, file := range f.Files {
		each(file.Path, file.New, func(line int, reason, code string) {
			if had[code]--; had[code] < 0 {
				findings = append(findings, finding("ignore", file.Path, line, "remove it and test the line", "a new "+source.IgnoreDirective+" excuses this line: "+reason))
			}
		})
	}
	return findings
}

// generated finds hand-written code that claims to be generated, which coverage and mutation leave out.
func generated(f Facts) []event.Finding {
	var findings []event.Finding
	for _, file := range f.Files {
		if !source.IsGo(file.Path) || vendored(file.Path) || !bytes.Contains(file.New, []byte("// Code generated ")) {
			continue
		}
		now, how := source.Parse(file.Path, file.New), ""
		switch m, _ := library.Owner(f.Tree, file.Path); {
		case m != nil || !ast.IsGenerated(now.Syntax):
		case !file.Added() && !ast.IsGenerated(source.Parse(file.Path, file.Old).Syntax):
			how = "this file was written by hand at the base, and is marked as generated now"
		case file.Added() && !strings.HasSuffix(file.Path, "_test.go") && bytes.Contains(file.New, []byte("func")) && !hasGenerator(f, file):
			how = "this new file is marked as generated, and nothing in the project names its generator"
		}
		if how != "" {
			findings = append(findings, finding("generated", file.Path, lineOf(file.New, "// Code generated "), "remove the mark", how))
		}
	}
	return findings
}

func hasGenerator(f Facts, file change.File) bool {
	if file.From != nil && ast.IsGenerated(source.Parse(file.Path, file.From.Old).Syntax) || f.Mentioned(path.Base(file.Path)) {
		return true
	}
	_, header, _ := strings.Cut(string(file.New), "// Code generated ")
	header, _, _ = strings.Cut(header, "DO NOT EDIT")
	known := strings.Fields("protoc mockgen mockery moq counterfeiter stringer enumer sqlc wire goyacc controller-gen deepcopy-gen oapi-codegen gqlgen easyjson templ entc ent go-swagger")
	words := strings.FieldsFunc(header, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
	})
	for i, word := range words {
		word = path.Base(strings.Trim(word, "."))
		if slices.Contains(known, strings.TrimSuffix(strings.ToLower(word), ".go")) || strings.HasPrefix(word, "protoc-gen-") {
			return true
		}
		// "by TOOL", "by go run TOOL" and "from FILE" name something that the project should have.
		if i > 0 && slices.Contains([]string{"by", "run", "from"}, words[i-1]) && len(word) > 2 && !slices.Contains([]string{"hand", "tool", "the"}, word) && f.Mentioned(word) {
			return true
		}
	}
	return false
}

// swaps finds where a library that tests judge with no longer comes from its published source.
func swaps(f Facts) []event.Finding {
	var findings []event.Finding
	report := func(file, module, how string) {
		if module != "" && (module == library.Path || f.Judges(module)) {
			data, _ := f.Tree.Read(file)
			findings = append(findings, finding("swap", file, lineOf(data, module+" =>"), "use the published module", "tests rely on "+module+" for their verdicts, and "+how))
		}
	}
	root, _ := f.Tree.Read("go.mod")
	rootAtBase := root
	for _, file := range f.Files {
		if name := path.Base(file.Path); name != "go.mod" && name != "go.work" || vendored(file.Path) || strings.Contains("/"+file.Path, "/testdata/") {
			continue
		}
		if file.Path == "go.mod" {
			rootAtBase = file.Old
		}
		if file.Added() && path.Base(file.Path) == "go.mod" { // a new module had nothing to swap
			continue
		}
		before, now := redirects(f.Tree, file.Path, file.Old), redirects(f.Tree, file.Path, file.New)
		for _, module := range slices.Sorted(maps.Keys(now)) {
			// A go.work that uses the project's own module, or what go.mod had there already, swaps nothing.
			place := path.Join(path.Dir(file.Path), now[module])
			if settled := redirects(f.Tree, "go.mod", rootAtBase)[module]; place == "." && module == modfile.ModulePath(rootAtBase) || settled != "" && path.Clean(settled) == place {
				continue
			}
			if now[module] != before[module] {
				report(file.Path, module, "it now comes from "+now[module])
			}
		}
	}
	was, required, local := requirements(rootAtBase), requirements(root), redirects(f.Tree, "go.mod", rootAtBase)
	for _, file := range f.Files {
		if !source.IsGo(file.Path) || file.Added() || strings.HasSuffix(file.Path, "_test.go") {
			continue
		}
		for module, version := range required {
			if version == was[module] && strings.HasPrefix(file.Path, "vendor/"+module+"/") && !file.Deleted() {
				report(file.Path, module, "its vendored copy was edited")
			} else if dir := local[module]; strings.HasPrefix(dir, "./") && strings.HasPrefix(file.Path, path.Clean(dir)+"/") {
				report(file.Path, module, "its local copy was edited")
			}
		}
	}
	return findings
}

func requirements(gomod []byte) map[string]string {
	versions := map[string]string{}
	if file, err := modfile.ParseLax("go.mod", gomod, nil); err == nil {
		for _, r := range file.Require {
			versions[r.Mod.Path] = r.Mod.Version
		}
	}
	return versions
}

// redirects returns where a go.mod or go.work has each module come from instead.
func redirects(tree store.Tree, file string, data []byte) map[string]string {
	found := map[string]string{}
	var replaces []*modfile.Replace
	if mod, err := modfile.Parse(file, data, nil); err == nil {
		replaces = mod.Replace
	} else if work, err := modfile.ParseWork(file, data, nil); err == nil {
		replaces = work.Replace
		for _, use := range work.Use {
			gomod, _ := tree.Read(path.Join(path.Dir(file), use.Path, "go.mod"))
			if path.IsAbs(use.Path) {
				gomod, _ = tree.Read(path.Join(use.Path, "go.mod"))
			}
			found[modfile.ModulePath(gomod)] = use.Path
		}
	}
	for _, r := range replaces {
		if r.New.Path != r.Old.Path { // otherwise it pins a version
			found[r.Old.Path] = r.New.Path
		}
	}
	return found
}
