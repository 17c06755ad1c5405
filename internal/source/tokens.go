package source

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
)

// A Token is one word of Go source.
type Token struct {
	Kind   token.Token
	Text   string
	Line   int
	Offset int
}

// Tokens returns what src says apart from its format: no white space, no semicolons or
// commas that only layout calls for, and no comments but those that tools act on.
func Tokens(src []byte) []Token {
	file := token.NewFileSet().AddFile("", -1, len(src))
	var s scanner.Scanner
	s.Init(file, src, nil, scanner.ScanComments)
	var tokens []Token
	cgo := bytes.Contains(src, []byte("import \"C\"")) // there a comment may be C code
	inOutput := false                                  // within the comment that gives an Example's output
	for {
		pos, kind, text := s.Scan()
		switch {
		case kind == token.EOF:
			return tokens
		case kind == token.COMMENT:
			words := strings.ToLower(strings.TrimSpace(text[2:]))
			inOutput = inOutput || strings.HasPrefix(words, "output:") || strings.HasPrefix(words, "unordered output:")
			if !inOutput && !cgo && !IsDirective(text) {
				continue
			}
			text = strings.TrimSpace(text)
		case kind == token.SEMICOLON && text == "\n":
			text = ";"
		case kind == token.INT || kind == token.FLOAT || kind == token.IMAG:
			text = strings.ToLower(text) // as gofmt has prefixes and exponents
		case text == "":
			text = kind.String()
		}
		inOutput = inOutput && kind == token.COMMENT
		if last := len(tokens) - 1; last >= 0 && (kind == token.RBRACE || kind == token.RPAREN || kind == token.RBRACK) &&
			(tokens[last].Kind == token.COMMA || tokens[last].Kind == token.SEMICOLON) {
			tokens = tokens[:last]
		}
		tokens = append(tokens, Token{kind, text, file.PositionFor(pos, false).Line, file.Offset(pos)})
	}
}

// IsDirective reports whether a comment is one that the go command or pawl acts on.
func IsDirective(comment string) bool {
	return slices.ContainsFunc([]string{"//go:", "//line ", "//export ", "// +build", "//pawl:", "// Code generated "}, func(prefix string) bool {
		return strings.HasPrefix(comment, prefix)
	})
}

// IsGo reports whether a path is Go source that is compiled. Under testdata it is data, comments and all.
func IsGo(path string) bool {
	return strings.HasSuffix(path, ".go") && !strings.Contains("/"+path, "/testdata/")
}

// Canonical returns text that is equal for two sources exactly when their Tokens are,
// but for the order and grouping of their imports.
func Canonical(src []byte) string {
	var imports []string
	var rest []Token
	depth, within := 0, false
	start := 0
	tokens := Tokens(src)
	for i, t := range tokens {
		switch {
		case t.Kind == token.IMPORT:
			within, start = true, i+1
		case !within || t.Kind == token.COMMENT:
			rest = append(rest, t)
		case t.Kind == token.STRING:
			imports = append(imports, Join(tokens[start:i+1]))
		case t.Kind == token.LPAREN:
			depth, start = depth+1, i+1
		case t.Kind == token.RPAREN:
			depth--
		case t.Kind == token.SEMICOLON:
			within, start = depth > 0, i+1
		case t.Kind != token.IDENT && t.Kind != token.PERIOD: // a syntax error
			within, rest = false, append(rest, t)
		}
	}
	slices.Sort(imports)
	return strings.Join(imports, "") + Join(rest)
}

// Join spells out tokens, with a space between them.
func Join(tokens []Token) string {
	var b strings.Builder
	for _, t := range tokens {
		b.WriteString(t.Text)
		b.WriteByte(' ')
	}
	return b.String()
}

// A Decl is one thing declared at a package's level.
type Decl struct {
	Name string // a method is Type.Method
	Node ast.Node
}

// Declared returns what a declaration declares. Imports are not among it.
func Declared(decl ast.Decl) []Decl {
	var found []Decl
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		found = append(found, Decl{FuncName(decl), decl})
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				found = append(found, Decl{spec.Name.Name, spec})
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					found = append(found, Decl{name.Name, spec})
				}
			}
		}
	}
	return found
}

// FuncName returns a function's name, or a method's as Type.Method.
func FuncName(fn *ast.FuncDecl) string {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		for n := range ast.Preorder(fn.Recv.List[0].Type) {
			if name, ok := n.(*ast.Ident); ok {
				return name.Name + "." + fn.Name.Name
			}
		}
	}
	return fn.Name.Name
}

// A File is parsed Go source.
type File struct {
	Path   string
	Src    []byte
	Fset   *token.FileSet
	Syntax *ast.File
	Tokens []Token
	// Broken is set if it has a syntax error.
	Broken bool
}

// Parse reads what it can of src. Syntax errors are the build's to report.
func Parse(path string, src []byte) *File {
	f := &File{Path: path, Src: src, Fset: token.NewFileSet(), Tokens: Tokens(src)}
	var err error
	f.Syntax, err = parser.ParseFile(f.Fset, path, append([]byte{}, src...), parser.ParseComments|parser.SkipObjectResolution)
	f.Broken = err != nil
	return f
}

// Line returns the line of a position, whatever //line directives say.
func (f *File) Line(pos token.Pos) int { return f.Fset.PositionFor(pos, false).Line }

// TokensOf returns the tokens within a node.
func (f *File) TokensOf(n ast.Node) []Token {
	from, to := f.Fset.PositionFor(n.Pos(), false), f.Fset.PositionFor(n.End(), false)
	if !to.IsValid() { // it is never closed
		to.Offset = len(f.Src)
	}
	return f.Within(from.Offset, to.Offset)
}

// Within returns the tokens that start between two offsets.
func (f *File) Within(from, to int) []Token {
	index := func(offset int) int {
		i, _ := slices.BinarySearchFunc(f.Tokens, offset, func(t Token, offset int) int { return t.Offset - offset })
		return i
	}
	first := index(from)
	return f.Tokens[first:max(first, index(to))]
}

// Decls returns all that the file declares.
func (f *File) Decls() []Decl {
	var all []Decl
	for _, decl := range f.Syntax.Decls {
		all = append(all, Declared(decl)...)
	}
	return all
}

// Touched returns, for each Go file of a change that is not a test, the lines whose code
// is new or edited. Format, comments, and declarations moved whole do not count.
func Touched(files []change.File) map[string]change.Lines {
	files = slices.DeleteFunc(slices.Clone(files), func(f change.File) bool {
		return !strings.HasSuffix(f.Path, ".go") || strings.HasSuffix(f.Path, "_test.go")
	})
	// A declaration has moved if it is here now and no longer there; a copy is new code.
	known, parsed := map[string]int{}, map[string]*File{}
	for _, f := range files {
		before := Parse(f.Path, f.Old)
		for _, d := range before.Decls() {
			known[Join(before.TokensOf(d.Node))]++
		}
		parsed[f.Path] = Parse(f.Path, f.New)
	}
	slices.SortStableFunc(files, func(a, b change.File) int { return len(b.Old) - len(a.Old) })
	touched := map[string]change.Lines{}
	for _, f := range files {
		now, kept := parsed[f.Path], map[int]bool{}
		for _, d := range now.Decls() {
			if text := Join(now.TokensOf(d.Node)); known[text] > 0 {
				known[text]--
				for line := now.Line(d.Node.Pos()); line <= now.Line(d.Node.End()); line++ {
					kept[line] = true
				}
			}
		}
		oldText, _ := codeLines(Tokens(f.Before()))
		newText, numbers := codeLines(now.Tokens)
		for _, i := range change.Diff(oldText, newText) {
			if line := numbers[i-1]; !kept[line] {
				touched[f.Path] = append(touched[f.Path], line)
			}
		}
	}
	return touched
}

// codeLines returns a line of text for each line that has tokens, and those lines' numbers.
func codeLines(tokens []Token) (string, []int) {
	var b strings.Builder
	var numbers []int
	for _, t := range tokens {
		if t.Kind == token.SEMICOLON || t.Kind == token.COMMA {
			continue
		}
		if len(numbers) == 0 || numbers[len(numbers)-1] != t.Line {
			if numbers = append(numbers, t.Line); len(numbers) > 1 {
				b.WriteByte('\n')
			}
		}
		b.WriteString(strings.ReplaceAll(t.Text, "\n", `\n`) + " ")
	}
	return b.String(), numbers
}
