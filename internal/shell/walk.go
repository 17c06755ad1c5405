package shell

import (
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The functions here take a command's standard input, and return its standard output.

// script follows shell source. A script file that does not parse may be in another
// language; the command itself must parse, or its first lines would run unread.
func (r *reader) script(s *scope, source, stdin string, strict bool) string {
	if len(source) > MaxSize {
		r.steps = MaxSteps + 1
	}
	if !r.spend(len(source) / 256) {
		return Unknown
	}
	file, err := syntax.NewParser().Parse(shallow{strings.NewReader(source)}, "")
	if err != nil {
		if zsh, zshErr := syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(shallow{strings.NewReader(source)}, ""); zshErr == nil {
			file, err = zsh, nil
		}
	}
	if err != nil {
		if r.Opaque = true; strict {
			r.fail(err)
		}
		return Unknown
	}
	return r.list(s, file.Stmts, stdin)
}

// shallow stops the parser, which recurses without limit, before its stack is spent.
type shallow struct{ io.Reader }

func (s shallow) Read(p []byte) (int, error) {
	if runtime.Callers(50*MaxDepth, make([]uintptr, 1)) > 0 {
		return 0, ErrTooLarge
	}
	return s.Reader.Read(p)
}

func (r *reader) list(s *scope, stmts []*syntax.Stmt, stdin string) string {
	var out strings.Builder
	for _, stmt := range stmts {
		out.WriteString(r.stmt(s, stmt, stdin))
	}
	return out.String()
}

func (r *reader) stmt(s *scope, stmt *syntax.Stmt, stdin string) string {
	r.depth++
	defer func() { r.depth-- }()
	if stmt == nil || !r.spend(1) {
		return Unknown
	}
	if stmt.Background {
		s = s.fork()
	}
	opened := &scope{dir: s.dir} // the command may be a cd
	var stdout []Change
	for _, redirect := range stmt.Redirs {
		switch op := redirect.Op; op {
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = r.document(s, redirect)
		case syntax.WordHdoc:
			stdin = r.text(s, redirect.Word, expand.Literal) + "\n"
		case syntax.DplIn:
		case syntax.RdrIn:
			stdin = r.content(s, strings.Join(r.fields(s, redirect.Word), " "))
		default:
			for _, target := range r.fields(s, redirect.Word) {
				switch {
				case op == syntax.DplOut && strings.Trim(target, "0123456789-") == "":
				case op == syntax.RdrInOut || redirect.N != nil && redirect.N.Value != "1":
					r.change(s, Change{Op: Edit, Path: target})
				case strings.Contains(op.String(), ">>"):
					stdout = append(stdout, Change{Op: Append, Path: target})
				default:
					stdout = append(stdout, Change{Op: Replace, Path: target})
				}
			}
		}
	}
	out := r.command(s, stmt.Cmd, stdin)
	for _, c := range stdout {
		c.Text = out
		r.change(opened, c)
	}
	if stdout != nil {
		return ""
	}
	r.spend(len(out) / 256)
	return out
}

func (r *reader) document(s *scope, redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	text := redirect.Hdoc.Lit()
	if end := redirect.Word.Lit(); end != "" && !strings.Contains(end, `\`) { // not quoted
		text = r.text(s, redirect.Hdoc, expand.Document)
	}
	if redirect.Op != syntax.DashHdoc {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimLeft(line, "\t"))
	}
	return out.String()
}

func (r *reader) command(s *scope, command syntax.Command, stdin string) string {
	switch c := command.(type) {
	case nil:
		return ""
	case *syntax.CallExpr:
		args := r.fields(s, c.Args...)
		if len(args) > 0 && len(c.Assigns) > 0 {
			s = s.fork()
		}
		for _, a := range c.Assigns {
			r.assign(s, a)
		}
		return r.call(s, args, stdin)
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return r.stmt(s.fork(), c.Y, r.stmt(s.fork(), c.X, stdin))
		}
		r.depth-- // a long chain is not a deep one
		first, second := r.stmt(s, c.X, stdin), r.stmt(s, c.Y, stdin)
		if r.depth++; c.Op == syntax.AndStmt {
			return first + second
		}
	case *syntax.Block:
		return r.list(s, c.Stmts, stdin)
	case *syntax.Subshell:
		return r.list(s.fork(), c.Stmts, stdin)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			r.list(s, c.Cond, stdin)
			r.list(s, c.Then, stdin)
		}
	case *syntax.WhileClause:
		r.list(s, c.Cond, stdin)
		r.list(s, c.Do, Unknown)
	case *syntax.ForClause:
		r.loop(s, c, stdin)
	case *syntax.CaseClause:
		r.substitutions(s, c.Word)
		for _, item := range c.Items {
			r.list(s, item.Stmts, stdin)
		}
	case *syntax.FuncDecl:
		if c.Name != nil {
			s.funcs[c.Name.Value] = c.Body
		}
		return ""
	case *syntax.DeclClause:
		for _, a := range c.Args {
			r.assign(s, a)
		}
		return ""
	case *syntax.TimeClause:
		return r.stmt(s, c.Stmt, stdin)
	case *syntax.CoprocClause:
		r.stmt(s.fork(), c.Stmt, Unknown)
	default:
		r.substitutions(s, c)
	}
	return Unknown
}

// maxTurns is how many values of a loop are followed. The rest are Unknown.
const maxTurns = 2000

func (r *reader) loop(s *scope, c *syntax.ForClause, stdin string) {
	each, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		r.substitutions(s, c.Loop)
		r.list(s, c.Do, stdin)
		return
	}
	values := s.params
	if each.InPos.IsValid() {
		values = r.fields(s, each.Items...)
	}
	if len(values) > maxTurns {
		values = append(values[:maxTurns:maxTurns], Unknown)
	}
	for _, value := range values {
		s.vars[each.Name.Value] = value
		r.list(s, c.Do, stdin)
	}
}
