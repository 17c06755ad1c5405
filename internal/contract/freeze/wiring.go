package freeze

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// A point is the run of statements that a marker opens, as offsets. It may be empty.
type point struct {
	from, to int
	kind     string
}

// A list is the statements of a block or of a case.
type list struct {
	start, end token.Pos
	stmts      []ast.Stmt
	// last is set for the body of a function.
	last bool
}

// lists returns each list of statements, outer ones first.
func lists(file *ast.File) []list {
	var all []list
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		block, ok := n.(*ast.BlockStmt)
		if !ok {
			return true
		}
		l := list{start: block.Lbrace, end: block.Rbrace, stmts: block.List}
		switch stack[len(stack)-1].(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			l.last = true
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			for i, clause := range block.List {
				if l.end = block.Rbrace; i+1 < len(block.List) {
					l.end = block.List[i+1].Pos()
				}
				switch clause := clause.(type) {
				case *ast.CaseClause:
					all = append(all, list{start: clause.Colon, end: l.end, stmts: clause.Body})
				case *ast.CommClause:
					all = append(all, list{start: clause.Colon, end: l.end, stmts: clause.Body})
				}
			}
			return true
		}
		all = append(all, l)
		return true
	})
	return all
}

func isMarker(c *ast.Comment) bool { return strings.HasPrefix(strings.TrimSpace(c.Text[2:]), Marker) }

// marked reports whether a variable or a field carries a marker, and so is not frozen.
func (r *goReader) marked(n ast.Node, groups ...*ast.CommentGroup) bool {
	i := slices.IndexFunc(groups, func(g *ast.CommentGroup) bool { return g != nil && slices.ContainsFunc(g.List, isMarker) })
	if i >= 0 {
		r.vet(n, r.Line(n.Pos()))
	}
	return i >= 0
}

func (r *goReader) findPoints() {
	all := lists(r.Syntax)
	for _, group := range r.Syntax.Comments {
		i := slices.IndexFunc(group.List, isMarker)
		if i < 0 {
			continue
		}
		marker := group.List[i]
		r.out.markers = append(r.out.markers, r.Line(marker.Pos()))
		l, from, to, ok := r.extent(all, group, marker)
		if !ok {
			continue
		}
		pt := point{from: r.offset(l.end), kind: plainPoint}
		if from < len(l.stmts) {
			pt.from = r.offset(l.stmts[from].Pos())
		}
		if pt.to = pt.from; to > from {
			pt.to = r.offset(l.stmts[to-1].End())
		}
		for _, stmt := range l.stmts[from:to] {
			if r.vet(stmt, r.Line(stmt.Pos())); leaves(stmt) == "a return" {
				pt.kind = returningPoint
			}
		}
		if l.last && to == len(l.stmts) {
			pt.kind = returningPoint
		}
		r.points = append(r.points, pt)
	}
	// One inside another adds nothing.
	slices.SortStableFunc(r.points, func(a, b point) int { return a.from - b.from })
	covered := -1
	r.points = slices.DeleteFunc(r.points, func(pt point) bool {
		inside := pt.from < covered
		covered = max(covered, pt.to)
		return inside
	})
}

// extent returns the statements that a marker covers, as indexes into their list.
func (r *goReader) extent(all []list, group *ast.CommentGroup, marker *ast.Comment) (l list, from, to int, ok bool) {
	for _, decl := range r.Syntax.Decls {
		if fn, isFunc := decl.(*ast.FuncDecl); isFunc && fn.Doc == group && fn.Body != nil {
			return list{end: fn.Body.Rbrace, stmts: fn.Body.List, last: true}, 0, len(fn.Body.List), true
		}
	}
	for _, each := range all {
		if each.start < marker.Pos() && marker.Pos() < each.end && each.start > l.start {
			l, ok = each, true
		}
	}
	for from < len(l.stmts) && l.stmts[from].Pos() < marker.Pos() {
		from++
	}
	if from > 0 && r.Line(l.stmts[from-1].End()) >= r.Line(marker.Pos()) { // it stands in or after that statement
		return l, from - 1, from, ok
	}
	// The statements below it, as far as the first empty line.
	line := r.Line(group.End())
	for to = from; to < len(l.stmts) && !r.emptyLine(line, r.Line(l.stmts[to].Pos())); to++ {
		line = r.Line(l.stmts[to].End())
	}
	return l, from, to, ok
}

// emptyLine reports whether one lies between two lines.
func (r *goReader) emptyLine(after, before int) bool {
	file := r.Fset.File(r.Syntax.FileStart)
	for line := after + 1; line < before; line++ {
		if strings.TrimSpace(string(r.Src[file.Offset(file.LineStart(line)):file.Offset(file.LineStart(line+1))])) == "" {
			return true
		}
	}
	return false
}

// vet records a wiring point that holds what must be frozen.
func (r *goReader) vet(n ast.Node, line int) {
	if why := forbidden(n); why != "" {
		r.out.faults = append(r.out.faults, Breach{At: event.At(r.Path, line), Message: "a wiring point holds " + why})
	}
}

// misuse says why a statement may not stand at a wiring point.
func (*goPart) misuse(stmt ast.Stmt, mayReturn bool) string {
	if why := leaves(stmt); why != "" && (why != "a return" || !mayReturn) {
		return why
	}
	return forbidden(stmt)
}

func forbidden(n ast.Node) string {
	for each := range ast.Preorder(n) {
		call, ok := each.(*ast.CallExpr)
		if !ok {
			continue
		}
		switch name := lastName(call.Fun); {
		case Asserts(call):
			return "an assertion"
		case slices.Contains([]string{"Skip", "Skipf", "SkipNow", "Pending", "Goexit", "Exit", "recover"}, name):
			return "a call of " + name
		case definition(call) != nil || isHook(call):
			return "a step definition, a subtest or a hook"
		}
	}
	return ""
}

// leaves says how a statement could pass over those that follow it.
func leaves(stmt ast.Stmt) (how string) {
	ast.PreorderStack(stmt, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			// Handing on an error fails the step, so it passes over nothing.
			if how == "" && !handsOnError(n, stack) {
				how = "a return"
			}
		case *ast.BranchStmt:
			if n.Label != nil || !slices.ContainsFunc(stack, func(outer ast.Node) bool {
				switch outer.(type) {
				case *ast.ForStmt, *ast.RangeStmt:
					return true
				case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
					return n.Tok != token.CONTINUE
				}
				return false
			}) {
				how = "a " + n.Tok.String()
			}
		}
		return true
	})
	return how
}

func handsOnError(ret *ast.ReturnStmt, stack []ast.Node) bool {
	if len(stack) < 2 || len(ret.Results) == 0 {
		return false
	}
	guard, ok := stack[len(stack)-2].(*ast.IfStmt)
	return ok && guard.Body == stack[len(stack)-1] && types.ExprString(guard.Cond) == "err != nil" && mentions(ret.Results[len(ret.Results)-1], "err")
}

func isHook(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) == 0 || !strings.HasPrefix(method.Sel.Name, "Before") && !strings.HasPrefix(method.Sel.Name, "After") || method.Sel.Name == "AfterFunc" {
		return false
	}
	// time.Time has methods of these names too, which take no function.
	_, literal := call.Args[len(call.Args)-1].(*ast.FuncLit)
	return literal || mentions(method.X, "StepContext") || strings.HasSuffix(method.Sel.Name, "Step") || strings.HasSuffix(method.Sel.Name, "Scenario")
}

// reach says how a part acts on code that does not mention it, or returns "".
// frozen reports whether its package has a frozen part of the given name.
func (g *goPart) reach(frozen func(name string) bool) string {
	if g == nil || g.node == nil {
		return ""
	}
	fn, isFunc := g.node.(*ast.FuncDecl)
	for _, name := range g.declares {
		switch {
		case g.receiver != "" && frozen("what "+g.receiver+" embeds") && ast.IsExported(name):
			return "may hide a method of what " + g.receiver + " embeds"
		case g.receiver != "":
		case isFunc && (name == "TestMain" || name == "init"):
			return "runs before every test"
		case types.Universe.Lookup(name) != nil:
			return "hides Go's own " + name
		}
	}
	sharesSuite := g.pattern != "" || isFunc && fn.Body != nil && slices.ContainsFunc(fn.Type.Params.List, func(p *ast.Field) bool {
		return mentions(p.Type, "ScenarioContext") || mentions(p.Type, "TestSuiteContext") || mentions(p.Type, "story")
	})
	for n := range ast.Preorder(g.node) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if sharesSuite && isHook(n) {
				return "adds a hook"
			}
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				if name := rootName(target); n.Tok != token.DEFINE && g.pattern == "" && frozen("var "+name) && !declaresLocal(g.node, name) {
					return "assigns to " + name
				}
			}
		}
	}
	return ""
}

func rootName(e ast.Expr) string {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok {
			return id.Name
		}
	}
	return ""
}

func declaresLocal(scope ast.Node, name string) bool {
	for n := range ast.Preorder(scope) {
		var names []*ast.Ident
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				if id, ok := target.(*ast.Ident); ok && n.Tok == token.DEFINE {
					names = append(names, id)
				}
			}
		case *ast.Field:
			names = n.Names
		case *ast.ValueSpec:
			names = n.Names
		}
		if slices.ContainsFunc(names, func(id *ast.Ident) bool { return id.Name == name }) {
			return true
		}
	}
	return false
}
