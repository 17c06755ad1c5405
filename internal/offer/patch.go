package offer

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// A Patch adds to a Go file. It finds its place by name, so patches do not disturb each other.
type Patch struct {
	// Start is what the file opens with if it has to be made: at least its package clause.
	Start string `json:"start,omitempty"`
	// Imports maps the paths that the text needs to their names, or to "" for a package's own.
	Imports map[string]string `json:"imports,omitempty"`
	// Into names the struct or interface type, or the function ("Type.Method" for a method),
	// that Text goes at the end of. If it is empty, Text is declarations for the end of the file.
	Into string `json:"into,omitempty"`
	// Replace makes Text the function's whole body.
	Replace bool `json:"replace,omitempty"`
	// Whole makes Text the function's whole declaration. Its comment stays.
	Whole bool   `json:"whole,omitempty"`
	Text  string `json:"text"`
}

// Apply returns the patched and formatted file, with the line ends and byte order mark that it had.
func (p *Patch) Apply(name string, old []byte) ([]byte, error) {
	src := p.Start + "\n"
	if old != nil {
		src = store.Lines(old)
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, fmt.Errorf("%w; put that right first", err)
	}
	offset := fset.File(file.Pos()).Offset
	switch start, open, end := braces(file, p.Into); {
	case p.Into == "":
		src += "\n" + p.Text + "\n"
	case !end.IsValid():
		return nil, fmt.Errorf("%s no longer declares %s", name, p.Into)
	case p.Whole:
		src = src[:offset(start)] + p.Text + src[offset(end)+1:]
	default:
		kept := src[:offset(end)]
		if p.Replace {
			kept = src[:offset(open)+1]
		} else if inner := src[offset(open)+1 : offset(end)]; !strings.Contains(inner, "\n") {
			kept = src[:offset(open)+1] + "\n" + inner
		}
		src = strings.TrimRight(kept, " \t\n") + "\n" + p.Text + "\n" + src[offset(end):]
	}
	out, err := format.Source([]byte(p.withImports(file, offset, src)))
	if err == nil {
		err = declaresOnce(name, out)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot add to %s: %w", name, err)
	}
	if bytes.Contains(old, []byte("\r\n")) {
		out = bytes.ReplaceAll(out, []byte("\n"), []byte("\r\n"))
	}
	if bom := []byte("\ufeff"); bytes.HasPrefix(old, bom) {
		out = append(bom, out...)
	}
	return out, nil
}

// braces finds the braces of a function's body, or of a struct or interface type, and where a function starts.
func braces(file *ast.File, name string) (start, open, end token.Pos) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if source.FuncName(n) == name && n.Body != nil {
				start, open, end = n.Pos(), n.Body.Lbrace, n.Body.Rbrace
			}
			return false
		case *ast.TypeSpec:
			if t, ok := n.Type.(*ast.StructType); ok && n.Name.Name == name {
				open, end = t.Fields.Opening, t.Fields.Closing
			} else if t, ok := n.Type.(*ast.InterfaceType); ok && n.Name.Name == name {
				open, end = t.Methods.Opening, t.Methods.Closing
			}
			return false
		}
		return true
	})
	return start, open, end
}

// withImports adds the missing imports to src, whose head is still that of file.
// The standard library's go at the top of the list and the others at its foot.
func (p *Patch) withImports(file *ast.File, offset func(token.Pos) int, src string) string {
	var standard, others string
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		line := strings.TrimSpace(p.Imports[path] + " " + strconv.Quote(path))
		switch {
		case slices.ContainsFunc(file.Imports, func(s *ast.ImportSpec) bool { return src[offset(s.Pos()):offset(s.Path.End())] == line }):
		case isStandard(path):
			standard += line + "\n"
		default:
			others += line + "\n"
		}
	}
	if standard+others == "" {
		return src
	}
	from := offset(file.Name.End())
	for _, group := range file.Comments { // those on the package clause's line stay there
		if start := offset(group.Pos()); from <= start && start <= len(src) && strings.Trim(src[from:start], " \t;") == "" {
			from = offset(group.End())
		}
	}
	to, existing, lead := from, "", "\n\n"
	for _, decl := range file.Decls {
		gen, ok := decl.(*ast.GenDecl)
		if !ok || gen.Tok != token.IMPORT || len(gen.Specs) == 0 || importPath(gen.Specs[0]) == "C" {
			continue
		}
		from, to, lead = offset(gen.Pos()), offset(gen.End()), ""
		existing = strings.Trim(src[from+len("import"):to], "() \t\n") + "\n"
		if gen.Rparen.IsValid() {
			existing = strings.TrimSpace(src[offset(gen.Lparen)+1:offset(gen.Rparen)]) + "\n"
		}
		if !isStandard(importPath(gen.Specs[0])) {
			standard += "\n"
		}
		if isStandard(importPath(gen.Specs[len(gen.Specs)-1])) {
			others = "\n" + others
		}
		break
	}
	if existing == "" {
		existing = "\n"
	}
	list := strings.TrimSpace(standard + existing + others)
	if strings.Contains(list, "\n") {
		list = "(\n" + list + "\n)"
	}
	return src[:from] + lead + "import " + list + src[to:]
}

func importPath(spec ast.Spec) (path string) {
	if s, ok := spec.(*ast.ImportSpec); ok {
		path, _ = strconv.Unquote(s.Path.Value)
	}
	return path
}

// isStandard goes by the path's looks, as goimports does; only the grouping rests on it.
func isStandard(path string) bool {
	top, _, _ := strings.Cut(path, "/")
	return !strings.Contains(top, ".") && !strings.Contains(path, "/internal/")
}

// declaresOnce catches two offers that create the same thing in different ways.
func declaresOnce(name string, src []byte) error {
	file, err := parser.ParseFile(token.NewFileSet(), name, src, parser.SkipObjectResolution)
	seen := map[string]bool{}
	declare := func(name string) {
		if seen[name] && name != "init" && !strings.HasSuffix("."+name, "._") {
			err = fmt.Errorf("it would declare %s twice; run again for a fresh offer", name)
		}
		seen[name] = true
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			declare(source.FuncName(n))
			return false
		case *ast.TypeSpec:
			declare(n.Name.Name)
			var members []*ast.Field
			if t, ok := n.Type.(*ast.StructType); ok {
				members = t.Fields.List
			} else if t, ok := n.Type.(*ast.InterfaceType); ok {
				members = t.Methods.List
			}
			for _, member := range members {
				for _, id := range member.Names {
					declare(n.Name.Name + "." + id.Name)
				}
			}
			return false
		case *ast.ValueSpec:
			return false
		}
		return true
	})
	return err
}
