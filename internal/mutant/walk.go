package mutant

import (
	"crypto/sha256"
	"encoding/hex"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A walker visits one file, and offers each node to each kind.
type walker struct {
	*checked
	options Options
	file    *File
	syntax  *ast.File
	tokens  *token.File
	kinds   []Kind
	ignores map[int]string // by line

	// The rest describes the node being visited.
	stack []ast.Node // its ancestors
	kind  string
	name  string // of its declaration
	leaks bool
	// terminal holds the statements without which a function would lack its final return.
	terminal map[ast.Stmt]bool
	contexts map[ast.Node]string
	seen     map[string]int
}

func (w *walker) walk() {
	w.readIgnores()
	for _, decl := range w.syntax.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d.Body != nil && !fragile(d) {
				w.declaration(FuncName(d), d)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if v, ok := spec.(*ast.ValueSpec); ok && d.Tok == token.VAR && v.Names[0].Name != "_" {
					w.declaration(v.Names[0].Name, v)
				}
			}
		}
	}
	w.file.Mutants = slices.DeleteFunc(w.file.Mutants, func(m *Mutant) bool { return !m.among(w.options) })
}

// FuncName names a function "F", and a method "T.M".
func FuncName(d *ast.FuncDecl) string {
	name := d.Name.Name
	if d.Recv != nil && len(d.Recv.List) > 0 {
		for n := range ast.Preorder(d.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name + "." + name
			}
		}
	}
	return name
}

// fragile reports whether a function runs where a call to the probe is not safe.
func fragile(d *ast.FuncDecl) bool {
	return d.Doc != nil && slices.ContainsFunc(d.Doc.List, func(c *ast.Comment) bool {
		return strings.HasPrefix(c.Text, "//go:nosplit") || strings.HasPrefix(c.Text, "//go:systemstack") ||
			strings.HasPrefix(c.Text, "//go:nowritebarrier")
	})
}

func (w *walker) declaration(name string, root ast.Node) {
	w.name, w.leaks = name, w.writesShared(root)
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		w.stack = stack
		if len(stack) > 0 && w.leftAlone(n) {
			return false
		}
		w.note(n)
		for _, k := range w.kinds {
			w.kind = k.Name
			k.find(w, n)
		}
		// A call inside a constant would stop it being one.
		e, ok := n.(ast.Expr)
		return !ok || w.constant(e) == nil
	})
}

// note records what the node means for the limits and for termination.
func (w *walker) note(n ast.Node) {
	count := func(pos token.Pos, entry string) {
		w.file.ticks = append(w.file.ticks, tick{w.offset(pos), entry})
	}
	function := func(t *ast.FuncType, body *ast.BlockStmt) {
		count(body.Lbrace+1, w.name)
		if t.Results.NumFields() > 0 {
			w.markTerminal(body)
		}
	}
	switch n := n.(type) {
	case *ast.FuncDecl:
		function(n.Type, n.Body)
	case *ast.FuncLit:
		function(n.Type, n.Body)
	case *ast.ForStmt:
		count(n.Body.Lbrace+1, "")
	case *ast.RangeStmt:
		count(n.Body.Lbrace+1, "")
	case *ast.BranchStmt:
		if n.Tok == token.GOTO {
			count(n.Pos(), "")
		}
	}
}

func (w *walker) parent() ast.Node {
	for _, n := range slices.Backward(w.stack) {
		if _, ok := n.(*ast.ParenExpr); !ok {
			return n
		}
	}
	return nil
}

func (w *walker) offset(pos token.Pos) int { return w.tokens.Offset(pos) }

func (w *walker) between(from, to token.Pos) string {
	return w.file.Source[w.offset(from):w.offset(to)]
}

func (w *walker) text(n ast.Node) string { return w.between(n.Pos(), n.End()) }

func (w *walker) position(pos token.Pos) Position {
	p := w.tokens.PositionFor(pos, false)
	return Position{p.Line, p.Column}
}

// add records a mutant of node n that replaces the text from one position to another.
func (w *walker) add(n ast.Node, at, from, to token.Pos, replacement string) *Mutant {
	m := &Mutant{
		Kind: w.kind, File: w.file, Func: w.name, Replacement: replacement, Leaks: w.leaks,
		At: w.position(at), Start: w.position(from), End: w.position(to), start: w.offset(from), end: w.offset(to),
	}
	m.Ignored = w.ignores[m.At.Line]
	scope := w.name
	if scope == "init" || scope == "_" {
		scope += filepath.Base(w.file.Path)
	}
	name := strings.Join([]string{w.file.Package, scope, w.context(n), w.kind}, "\x00")
	w.seen[name]++
	sum := sha256.Sum256([]byte(name + "\x00" + strconv.Itoa(w.seen[name])))
	m.Key = hex.EncodeToString(sum[:10])
	m.ID = "m_" + m.Key[:8]
	w.file.Mutants = append(w.file.Mutants, m)
	return m
}

// wrap gives the mutant, which was the last to be added, a switch that encloses the text from one position to another.
func (w *walker) wrap(m *Mutant, from, to token.Pos, before, after string) {
	rank := len(w.file.Mutants)
	m.splices = append(m.splices,
		splice{offset: w.offset(from), text: before + resume(w.tokens, from, before), rank: rank},
		splice{offset: w.offset(to), text: after, rank: -rank})
}

// replace has the mutant's switch put text in place of the operator at pos.
func (w *walker) replace(m *Mutant, pos token.Pos, op token.Token, text string) {
	m.splices = append(m.splices, splice{offset: w.offset(pos), cut: len(op.String()), text: text, rank: len(w.file.Mutants)})
}

// context digests the tokens of the statement that holds n, up to its first block.
func (w *walker) context(n ast.Node) string {
	for i := len(w.stack) - 1; i >= 0; i-- {
		if _, ok := n.(ast.Stmt); ok {
			break
		}
		n = w.stack[i]
	}
	if digest, ok := w.contexts[n]; ok {
		return digest
	}
	end := n.End()
	switch n := n.(type) {
	case *ast.CaseClause:
		end = n.Colon
	case *ast.CommClause:
		end = n.Colon
	default:
		for inner := range ast.Preorder(n) {
			if _, ok := inner.(*ast.BlockStmt); ok {
				end = inner.Pos()
				break
			}
		}
	}
	text := []byte(w.between(n.Pos(), end))
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	h := sha256.New()
	for _, tok, lit := s.Scan(); tok != token.EOF; _, tok, lit = s.Scan() {
		if tok != token.SEMICOLON && tok != token.COMMA { // which come and go with line breaks
			h.Write(append([]byte{byte(tok)}, lit...))
		}
	}
	w.contexts[n] = string(h.Sum(nil))
	return w.contexts[n]
}

// readIgnores finds the lines that a directive excuses: its own, or the next if it stands alone.
func (w *walker) readIgnores() {
	for _, group := range w.syntax.Comments {
		for _, c := range group.List {
			rest, ok := strings.CutPrefix(c.Text, "//pawl:ignore")
			reason := strings.TrimSpace(rest)
			if !ok || reason != "" && strings.HasPrefix(rest, reason) {
				continue
			}
			line := w.position(c.Pos()).Line
			if reason == "" {
				w.file.Bare = append(w.file.Bare, line)
				continue
			}
			if strings.TrimSpace(w.between(w.tokens.LineStart(line), c.Pos())) == "" {
				line = w.position(group.End()).Line + 1
			}
			w.ignores[line] = reason
		}
	}
}

// function returns the signature of the innermost function around the node.
func (w *walker) function() *types.Signature {
	for _, n := range slices.Backward(w.stack) {
		switch n := n.(type) {
		case *ast.FuncLit:
			sig, _ := w.info.TypeOf(n).(*types.Signature)
			return sig
		case *ast.FuncDecl:
			if f, ok := w.info.Defs[n.Name].(*types.Func); ok {
				return f.Signature()
			}
		}
	}
	return nil
}
