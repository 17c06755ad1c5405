package source

import (
	"go/ast"
	"go/token"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
)

// A Statement is where one starts, and the declaration that holds it.
type Statement struct {
	Line, Column int
	Func         string
}

// Statements returns the statements that have code of their own on any of the lines,
// less those that //pawl:ignore excuses. What a statement holds in braces is not its own.
func (f *File) Statements(lines change.Lines) []Statement {
	var found []Statement
	ignored := f.Ignored()
	for _, d := range f.Decls() {
		add := func(start token.Pos, edited bool) {
			if at := f.Fset.PositionFor(start, false); edited && ignored[at.Line] == "" {
				found = append(found, Statement{at.Line, at.Column, d.Name})
			}
		}
		ast.PreorderStack(d.Node, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.BlockStmt, *ast.EmptyStmt, *ast.LabeledStmt:
			case *ast.CaseClause: // Go counts a case when its body is entered
				add(bodyStart(n.Colon, n.Body), lines.Overlaps(f.Line(n.Pos()), f.Line(n.Colon)) && !f.anyOn(n.Body, lines))
			case *ast.CommClause:
				add(bodyStart(n.Colon, n.Body), lines.Overlaps(f.Line(n.Pos()), f.Line(n.Colon)) && !f.anyOn(n.Body, lines))
			case ast.Stmt:
				add(n.Pos(), standsAlone(n, stack[len(stack)-1]) && f.ownsAny(n, lines))
			}
			return true
		})
	}
	return found
}

func bodyStart(colon token.Pos, body []ast.Stmt) token.Pos {
	if len(body) > 0 {
		return body[0].Pos()
	}
	return colon + 1
}

func (f *File) anyOn(body []ast.Stmt, lines change.Lines) bool {
	return len(body) > 0 && f.ownsAny(body[0], lines)
}

// standsAlone is false for the statements in another's header.
func standsAlone(s ast.Stmt, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.BlockStmt, *ast.CaseClause, *ast.LabeledStmt:
		return true
	case *ast.CommClause:
		return parent.Comm != s
	case *ast.IfStmt:
		return parent.Else == s
	}
	return false
}

// ownsAny reports whether a statement has one of the lines outside its blocks.
func (f *File) ownsAny(s ast.Stmt, lines change.Lines) bool {
	from, owns, end := s.Pos(), false, s.End()
	if branch, ok := s.(*ast.IfStmt); ok {
		end = branch.Body.End()
	}
	ast.Inspect(s, func(n ast.Node) bool {
		block, ok := n.(*ast.BlockStmt)
		if ok && block.End() <= end {
			owns, from = owns || lines.Overlaps(f.Line(from), f.Line(block.Lbrace)), block.End()
		}
		return !ok
	})
	return owns || from < end && lines.Overlaps(f.Line(from), f.Line(end))
}

// IgnoreDirective excuses a line from coverage and mutation. A reason must follow it.
const IgnoreDirective = "//pawl:ignore"

// Ignored returns the reason for each line that is excused. A directive after code
// excuses that line; one on a line of its own excuses the next line of code.
func (f *File) Ignored() map[int]string {
	ignored := map[int]string{}
	for i, t := range f.Tokens {
		reason, ok := strings.CutPrefix(t.Text, IgnoreDirective+" ")
		if t.Kind != token.COMMENT || !ok {
			continue
		}
		if (i == 0 || f.Tokens[i-1].Line != t.Line) && i+1 < len(f.Tokens) {
			t = f.Tokens[i+1]
		}
		ignored[t.Line] = strings.TrimSpace(reason)
	}
	return ignored
}
