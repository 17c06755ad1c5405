package gotest

import (
	"cmp"
	_ "embed"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/source"
)

//go:embed shim/ginkgo.go.txt
var ginkgoShim string

const ginkgoPath = "github.com/onsi/ginkgo/v2"

func ginkgo() framework {
	return framework{
		name:  "ginkgo",
		uses:  func(path string) bool { return path == ginkgoPath || strings.HasPrefix(path, ginkgoPath+"/dsl/") },
		hosts: hostsGinkgo,
		list:  listSpecs,
	}
}

func hostsGinkgo(t source.Test) bool { return mentions(t, "RunSpecs(") }

func ginkgoAdapter() adapter {
	return adapter{module: ginkgoPath, importPath: ginkgoPath + "/internal", shim: ginkgoShim, hooks: []hook{
		{"suite.go", "func (suite *Suite) runSpecs(", "specs = pawlChoose(suite, specs, suiteLabels, hasProgrammaticFocus)"},
		{"suite.go", "func (suite *Suite) reportEach(", "pawlBegin(spec, nodeType)"},
		{"suite.go", "func (suite *Suite) processCurrentSpecReport(", "pawlEnd(suite)"},
	}}
}

// specs turns Ginkgo's offer into guests.
func (c *collector) specs(o offer) []*guest {
	return specGuests(o.Examples, c.options.Select, c.place)
}

func specGuests(specs []offered, s Selection, place func(string) string) []*guest {
	nodes, chosen := map[string]bool{}, map[string]bool{}
	for _, e := range specs {
		for _, at := range e.Places {
			nodes[filepath.FromSlash(at)] = true
		}
	}
	for _, at := range s.Places {
		chosen[innermostNode(at, nodes)] = true
	}
	guests := make([]*guest, len(specs))
	for i, e := range specs {
		g := &guest{kind: "ginkgo", labels: e.Labels, unless: e.Unless}
		for _, tag := range e.Tags {
			g.tags = append(g.tags, "@"+strings.TrimPrefix(tag, "@"))
		}
		for _, at := range e.Places {
			file, _, _ := event.SplitAt(filepath.FromSlash(at))
			g.declared, g.placed = cmp.Or(place(at), g.declared), g.placed || chosen[filepath.FromSlash(at)] || chosen[file]
		}
		guests[i] = g
	}
	return guests
}

// innermostNode turns a line into that of the innermost container or spec whose call holds it.
func innermostNode(at string, nodes map[string]bool) string {
	name, line, _ := event.SplitAt(at)
	if line == 0 || !strings.HasSuffix(name, ".go") {
		return at
	}
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, name, nil, parser.SkipObjectResolution)
	if file == nil {
		return at
	}
	for n := range ast.Preorder(file) {
		if call, ok := n.(*ast.CallExpr); ok && fset.Position(call.Pos()).Line <= line && line <= fset.Position(call.End()).Line {
			if start := event.At(name, fset.Position(call.Lparen).Line); nodes[start] {
				at = start
			}
		}
	}
	return at
}

// verdict takes in Ginkgo's account of a spec: state, message, line, stack, kind of node.
// With no name it is that of a node of the suite itself, which is its host's trouble.
func (c *collector) verdict(r record) {
	v := verdict{state: event.Error, cause: event.Setup, message: r.field(1), spec: c.place(r.field(2)), stack: r.field(3)}
	switch state := r.field(0); {
	case state == "passed":
		return
	case state == "pending":
		v = verdict{state: event.Pending}
	case state == "skipped":
		v.state, v.cause = event.Skipped, ""
	case state == "dry":
		v = verdict{state: event.NotRun, message: "-ginkgo.dry-run is set"}
	case state == "panicked":
		v.cause, v.spec = event.Panic, ""
	case state == "timedout" || state == "interrupted":
		v.cause = event.Timeout
	case r.field(4) == "It":
		v.state, v.cause = event.Failing, ""
	}
	if n := c.nodes[r.name]; n != nil && n.guest != nil {
		n.guest.verdict = v
		return
	}
	host := c.hostOf("", "")
	e := c.entry(host)
	v.apply(c.Binary, &e)
	e.Message, host.childFailed = r.field(4)+": "+e.Message, true
	c.report(e, true)
}

// listSpecs names the specs whose texts are constants.
func listSpecs(p *Package, s Selection) []event.Example {
	i := slices.IndexFunc(p.Tests(), hostsGinkgo)
	if i < 0 {
		return nil
	}
	host, fset := p.Tests()[i], token.NewFileSet()
	var specs []offered
	for _, name := range p.TestFiles() {
		if file, _ := parser.ParseFile(fset, name, nil, parser.SkipObjectResolution); file != nil {
			for _, decl := range file.Decls {
				if _, isFunc := decl.(*ast.FuncDecl); !isFunc { // where a function's specs end up is not known
					specs = append(specs, specsIn(fset, decl, offered{})...)
				}
			}
		}
	}
	var found []event.Example
	names := guestNames{}
	for _, g := range specGuests(specs, s, func(at string) string { return path.Join(p.Rel, filepath.Base(at)) }) {
		g.labels = slices.Concat(host.Labels, g.labels)
		if names.give(g, host.Name, 1); p.selects(s, g) {
			found = append(found, p.guestEntry(g))
		}
	}
	return found
}

func specsIn(fset *token.FileSet, root ast.Node, above offered) (specs []offered) {
	ast.Inspect(root, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 {
			return true
		}
		name := strings.TrimLeft(calledName(call), "FPX")
		isSpec := slices.Contains([]string{"It", "Specify", "Entry"}, name)
		if !isSpec && !slices.Contains([]string{"Describe", "Context", "When", "DescribeTable"}, name) {
			return name != "DescribeTableSubtree"
		}
		texts := literals(call.Args[:1])
		if len(texts) == 0 {
			return false
		}
		if name == "When" {
			texts[0] = "when " + texts[0]
		}
		at := fset.Position(call.Lparen)
		next := offered{Labels: slices.Concat(above.Labels, slices.DeleteFunc(texts, func(text string) bool { return text == "" })),
			Places: append(slices.Clip(above.Places), event.At(at.Filename, at.Line)), Tags: slices.Clip(above.Tags)}
		for _, arg := range call.Args {
			if label, ok := arg.(*ast.CallExpr); ok && calledName(label) == "Label" {
				next.Tags = append(next.Tags, literals(label.Args)...)
			}
		}
		if isSpec {
			specs = append(specs, next)
			return false
		}
		for _, arg := range call.Args {
			specs = append(specs, specsIn(fset, arg, next)...)
		}
		return false
	})
	return specs
}

func calledName(call *ast.CallExpr) string {
	switch f := call.Fun.(type) {
	case *ast.Ident:
		return f.Name
	case *ast.SelectorExpr:
		return f.Sel.Name
	}
	return ""
}

func literals(args []ast.Expr) (texts []string) {
	for _, arg := range args {
		if literal, ok := arg.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			texts = append(texts, text)
		}
	}
	return texts
}
