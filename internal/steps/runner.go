package steps

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/format"
	"go/token"
	"go/types"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/typed"
)

// A runner is a suite's call of Run, in its file.
type runner struct {
	*source.File
	draft   *offer.Draft
	module  *library.Module
	folder  *folder
	path    string
	content []byte

	call      *ast.CallExpr
	statement ast.Stmt // the one in a block that holds the call
	function  ast.Node // the declaration that does
}

func openRunner(d *offer.Draft, at string) (r *runner, err error) {
	file, line, _ := event.SplitAt(at)
	r = &runner{draft: d, path: file}
	if r.content, err = d.Read(file); err != nil {
		return nil, err
	}
	if r.File = source.Parse(file, r.content); r.File != nil && r.Syntax != nil {
		r.find(line)
	}
	if r.module, err = library.Find(d, path.Dir(file)); err != nil {
		return nil, err
	}
	if r.statement == nil || r.module == nil {
		return nil, event.Misusef("copy the definitions that `pawl run --dry-run` shows", "cannot find the suite's call of Run at %s", at)
	}
	r.folder, err = readFolder(d, path.Dir(file))
	return r, err
}

func (r *runner) find(line int) {
	ast.PreorderStack(r.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || r.Line(call.Lparen) != line {
			return true
		}
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Run" { // of several, the innermost
			r.call, r.function = call, stack[1]
			for i := range stack[1:] {
				if _, inBlock := stack[i].(*ast.BlockStmt); inBlock {
					r.statement, _ = stack[i+1].(ast.Stmt)
				}
			}
		}
		return true
	})
}

func (r *runner) offset(pos token.Pos) int { return int(pos - r.Syntax.FileStart) }

// buildLine returns the runner's constraint, which a file that uses its world needs too.
func (r *runner) buildLine() string {
	for _, group := range r.Syntax.Comments {
		for _, c := range group.List {
			if c.Pos() < r.Syntax.Package && constraint.IsGoBuild(c.Text) {
				return c.Text + "\n\n"
			}
		}
	}
	return r.module.BuildLine()
}

// registered finds the function of that name, or that name and a number, which the runner already calls.
func (r *runner) registered(name, suite string) (file, fn string) {
	for n := range ast.Preorder(r.function) {
		id, ok := n.(*ast.Ident)
		if !ok || strings.TrimRight(id.Name, "0123456789") != name {
			continue
		}
		known := r.folder.funcs[r.Syntax.Name.Name+"."+id.Name]
		if known.decl == nil || known.file == r.path || known.decl.Type.Params.NumFields() != 1 || known.decl.Type.Results != nil {
			continue
		}
		if p := known.decl.Type.Params.List[0]; len(p.Names) == 1 && p.Names[0].Name == "s" && types.ExprString(p.Type) == suite {
			return known.file, id.Name
		}
	}
	return "", ""
}

// register calls the functions just before the suite runs.
func (r *runner) register(funcs []string) error {
	if len(funcs) == 0 {
		return nil
	}
	receiver := r.call.Fun.(*ast.SelectorExpr).X
	start, from, to := r.offset(r.statement.Pos()), r.offset(receiver.Pos()), r.offset(receiver.End())
	suite, lines := string(r.content[from:to]), ""
	if _, named := receiver.(*ast.Ident); !named {
		made := suite
		suite = r.folder.names.Take("suite")
		lines = suite + " := " + made + "\n"
	}
	for _, fn := range funcs {
		lines += fn + "(" + suite + ")\n"
	}
	return r.rewrite(string(r.content[:start])+lines+string(r.content[start:from])+suite+string(r.content[to:]), "calls "+strings.Join(funcs, ", "))
}

// addPaths has the suite run more files or folders, given from the project's root.
func (r *runner) addPaths(paths []string) error {
	more := ""
	if len(r.call.Args) == 1 {
		more = `, "features"`
	}
	for _, p := range paths {
		more += ", " + strconv.Quote(relative(r.draft, path.Dir(r.path), p))
	}
	end := r.offset(r.call.Args[len(r.call.Args)-1].End())
	return r.rewrite(string(r.content[:end])+more+string(r.content[end:]), "runs "+strings.Join(paths, ", "))
}

// rewrite formats the file, and keeps its line ends and byte order mark.
func (r *runner) rewrite(text, note string) error {
	body, marked := strings.CutPrefix(text, "\ufeff")
	formatted, err := format.Source([]byte(body))
	if err != nil {
		return fmt.Errorf("cannot add to %s: %w", r.path, err)
	}
	if body = string(formatted); strings.Contains(text, "\r\n") {
		body = strings.ReplaceAll(body, "\n", "\r\n")
	}
	if marked {
		body = "\ufeff" + body
	}
	return r.draft.Write(r.path, []byte(body), note)
}

// A folder is what the Go files of one already use, which new code must keep clear of.
type folder struct {
	files   []string
	pkg     string // without "_test"
	names   typed.Names
	imports map[string]string   // paths, by their last element
	funcs   map[string]function // by "package.name"
}

type function struct {
	file string
	decl *ast.FuncDecl
}

func readFolder(d *offer.Draft, dir string) (*folder, error) {
	f := &folder{names: typed.Names{}, imports: map[string]string{}, funcs: map[string]function{}}
	entries, _ := os.ReadDir(d.Abs(dir)) // it may be new
	for _, entry := range entries {
		f.files = append(f.files, entry.Name())
	}
	for _, e := range d.Edits() {
		if path.Dir(e.Path) == dir && e.Old == nil {
			f.files = append(f.files, path.Base(e.Path))
		}
	}
	for _, name := range f.files {
		if !source.IsGo(name) {
			continue
		}
		content, err := d.Read(path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if file := source.Parse(name, content); file != nil && file.Syntax != nil {
			f.add(path.Join(dir, name), file.Syntax)
		}
	}
	return f, nil
}

func (f *folder) add(name string, file *ast.File) {
	f.pkg = cmp.Or(f.pkg, strings.TrimSuffix(file.Name.Name, "_test"))
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.Ident:
			f.names[n.Name] = true
		case *ast.ImportSpec:
			imported, _ := strconv.Unquote(n.Path.Value)
			f.imports[path.Base(imported)] = imported
		case *ast.FuncDecl:
			f.funcs[file.Name.Name+"."+source.FuncName(n)] = function{name, n}
		}
	}
}

// freeStem returns the stem, numbered if a file with that suffix has it, and holds the name from then on.
func (f *folder) freeStem(stem, suffix string) string {
	stem = typed.Unique(stem+"_", func(s string) bool {
		return slices.ContainsFunc(f.files, func(file string) bool { return strings.EqualFold(file, strings.TrimSuffix(s, "_")+suffix) })
	})
	stem = strings.TrimSuffix(stem, "_")
	f.files = append(f.files, stem+suffix)
	return stem
}
