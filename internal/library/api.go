package library

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/printer"
	"go/token"
	"slices"
	"strings"

	"github.com/pawlspec/pawl"
)

// API returns what one of the library's packages exports, a line for each name.
// It leaves out what only generated code uses.
func API(name, importPath string) (string, error) {
	a := api{fset: token.NewFileSet()}
	var files []*ast.File
	for _, path := range sources(name) {
		src, _ := pawl.Source.ReadFile(path)
		file, err := parser.ParseFile(a.fset, path, src, parser.ParseComments)
		if err != nil {
			return "", err
		}
		files = append(files, file)
	}
	pkg, err := doc.NewFromFiles(a.fset, files, importPath)
	if err != nil {
		return "", err
	}
	a.out.WriteString("# import \"" + importPath + "\"\n\n" + pkg.Doc + "\n")
	a.values(pkg.Consts, pkg.Vars)
	a.funcs("", pkg.Funcs)
	for _, t := range pkg.Types {
		if !isPlumbing(t.Doc) {
			a.line("", a.source(t.Decl), t.Name, t.Doc)
			a.values(t.Consts, t.Vars)
			a.funcs("  ", t.Funcs)
			a.funcs("  ", t.Methods)
		}
	}
	return a.out.String(), nil
}

type api struct {
	fset *token.FileSet
	out  strings.Builder
}

func isPlumbing(comment string) bool {
	text := strings.ToLower(oneLine(comment))
	return strings.Contains(text, "for generated code") || strings.Contains(text, "generated code makes")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (a *api) values(groups ...[]*doc.Value) {
	for _, v := range slices.Concat(groups...) {
		if !isPlumbing(v.Doc) {
			a.line("", a.source(v.Decl), v.Names[0], v.Doc)
		}
	}
}

func (a *api) funcs(indent string, funcs []*doc.Func) {
	for _, f := range funcs {
		// Every kind of expectation has its own Not, which that of Expectation stands for.
		if isPlumbing(f.Doc) || f.Name == "Not" && !strings.HasPrefix(f.Recv, "Expectation") {
			continue
		}
		signature := strings.TrimPrefix(a.source(f.Decl.Type), "func")
		if f.Recv != "" {
			a.line(indent, "."+f.Name+signature, f.Name, f.Doc)
		} else {
			a.line(indent, "func "+f.Name+signature, f.Name, f.Doc)
		}
	}
}

// source prints a declaration on one line, with the comments of its fields.
func (a *api) source(node ast.Node) string {
	var printed strings.Builder
	_ = printer.Fprint(&printed, a.fset, node)
	var lines []string
	for line := range strings.Lines(printed.String()) {
		code, comment, _ := strings.Cut(line, "//")
		code, comment = oneLine(code), oneLine(comment)
		if code != "" && code != "}" && code != ")" && len(lines) > 0 && !strings.ContainsAny(code[len(code)-1:], "{(,|") {
			code += ";"
		}
		if comment != "" && !strings.HasPrefix(comment, "contains filtered") {
			code += " /* " + comment + " */"
		}
		lines = append(lines, code)
	}
	return strings.NewReplacer("; }", " }", "; )", " )", " struct { }", "", " */ /*", "", "interface { }", "interface").Replace(oneLine(strings.Join(lines, " ")))
}

func (a *api) line(indent, source, name, comment string) {
	comment = oneLine(comment)
	for _, article := range []string{"", "A ", "An "} {
		comment = strings.TrimPrefix(comment, article+name+" ")
	}
	if comment != "" {
		source += " // " + comment
	}
	a.out.WriteString(indent + source + "\n")
}
