package kept

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/source"
)

// declarers are the functions whose first argument names a subtest, a group or a step.
func declarers() []string {
	return []string{"Run", "It", "Specify", "Context", "Describe", "DescribeTable", "Entry", "Given", "When", "Then", "Step"}
}

// words spells tokens without separators, and without the text of labels and failure messages.
func words(tokens []source.Token) []string {
	var all []string
	for i, t := range tokens {
		if t.Kind == token.STRING && i > 1 && tokens[i-1].Kind == token.LPAREN {
			switch callee := tokens[i-2].Text; callee {
			case "Error", "Errorf", "Fatal", "Fatalf", "Log", "Logf":
				// The code under test may have such methods too, and then the text is a test's input.
				if i > 3 && slices.Contains([]string{"t", "tb", "tt", "b", "f", "c", ")"}, tokens[i-4].Text) {
					t.Text = `""`
				}
			case "Run":
				if i+2 < len(tokens) && tokens[i+1].Kind == token.COMMA && (tokens[i+2].Kind == token.FUNC || i > 3 && tokens[i-4].Text == "t") {
					t.Text = `""`
				}
			case "It", "Specify", "Context", "Describe", "DescribeTable", "Entry":
				t.Text = `""`
			}
		}
		if t.Kind != token.COMMA && t.Kind != token.SEMICOLON {
			all = append(all, t.Text)
		}
	}
	return all
}

func labelOf(tokens []source.Token) string {
	if i := slices.IndexFunc(tokens, func(t source.Token) bool { return t.Kind == token.STRING }); i >= 0 {
		return tokens[i].Text
	}
	return ""
}

// A Reader gives the content of a workspace's examples: what each does, apart from what it is called.
type Reader struct {
	w     *gotest.Workspace
	churn map[string]bool
	files map[string]*source.File
	cases map[string]map[string]source.Case
}

// NewReader is not safe for concurrent use.
func NewReader(w *gotest.Workspace, r *Renames) *Reader {
	return &Reader{w, r.churn, map[string]*source.File{}, map[string]map[string]source.Case{}}
}

func (r *Reader) file(path string) *source.File {
	if r.files[path] == nil {
		src, _ := r.w.Project.Read(path) // it was just compiled
		r.files[path] = source.Parse(path, src)
	}
	return r.files[path]
}

// named returns the case of the source that has a name, if there is one.
func (r *Reader) named(dir, name string) (source.Case, bool) {
	if p := r.w.PackageIn(dir); r.cases[dir] == nil && p != nil {
		r.cases[dir] = map[string]source.Case{}
		for _, t := range p.Tests() {
			for _, c := range append([]source.Case{t.Case}, t.Cases...) {
				r.cases[dir][c.Name] = c
			}
		}
	}
	c, ok := r.cases[dir][name]
	return c, ok
}

// Content is nil for an example whose name is made at run time.
func (r *Reader) Content(e event.Example) []string {
	if len(e.Steps) > 0 {
		var steps []string
		for _, step := range e.Steps {
			steps = append(steps, step.Text+"\n"+step.Argument)
		}
		return steps
	}
	var tokens []source.Token
	label := ""
	if c, ok := r.named(e.Dir, e.Test); ok {
		f := r.file(c.File)
		tokens, label = slices.Clone(f.Within(c.Offset, c.EndOffset)), c.Labels[len(c.Labels)-1]
	} else if file, line, _ := event.SplitAt(e.Declared); e.Kind != "" && strings.HasSuffix(file, ".go") {
		f := r.file(r.w.Project.Abs(file))
		for n := range ast.Preorder(f.Syntax) {
			if call, ok := n.(*ast.CallExpr); ok && tokens == nil && len(call.Args) > 0 && f.Line(call.Lparen) == line {
				if _, constant := source.ConstantString(call.Args[0]); constant {
					tokens = slices.Clone(f.TokensOf(call))
				}
			}
		}
	}
	labelled := false
	for i, t := range tokens {
		if text, _ := strconv.Unquote(t.Text); !labelled && label != "" && (text == label || t.Text == label) {
			tokens[i].Text, labelled = `""`, true
		} else if r.churn[t.Text] {
			tokens[i].Text = "?"
		}
	}
	return words(tokens)
}

// Place is the line that declares an example, or the nearest test above it that the source names.
func (r *Reader) Place(dir, name string) string {
	for ; ; name = name[:strings.LastIndexByte(name, '/')] {
		if c, ok := r.named(dir, name); ok {
			return event.At(r.w.Project.Rel(c.File), c.Line)
		}
		if !strings.Contains(name, "/") {
			return ""
		}
	}
}
