package steps

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/source"
)

// UndefinedInGodog returns the steps that godog's suites lack, by the folder of the suite, in the order written.
func UndefinedInGodog(examples []event.Example) map[string][]event.Step {
	lacking := map[string][]event.Step{}
	for _, e := range examples {
		for _, s := range e.Steps {
			if e.Kind == "godog" && s.Undefined {
				lacking[e.Dir] = append(lacking[e.Dir], s)
			}
		}
	}
	for _, steps := range lacking {
		slices.SortStableFunc(steps, func(a, b event.Step) int {
			fileA, lineA, _ := event.SplitAt(a.At)
			fileB, lineB, _ := event.SplitAt(b.At)
			return cmp.Or(cmp.Compare(fileA, fileB), lineA-lineB)
		})
	}
	return lacking
}

// DefineInGodog adds pending definitions to the function among files that registers the most steps.
func DefineInGodog(d *offer.Draft, files []string, steps []event.Step) error {
	best := initializer{receiver: "sc", godog: "godog", calls: -1}
	for _, file := range files {
		content, err := d.Read(file)
		if err != nil {
			return err
		}
		for _, found := range initializers(file, content) {
			if found.calls > best.calls {
				best = found
			}
		}
	}
	var snippets []string
	for _, step := range steps {
		if snippet := best.snippet(step); !slices.Contains(snippets, snippet) {
			snippets = append(snippets, snippet)
		}
	}
	text := strings.Join(snippets, "\n")
	if best.file == "" {
		return event.Misusef("add these to the suite's ScenarioInitializer", "godog runs these steps, and no function beside its suite takes a *godog.ScenarioContext\n%s", text)
	}
	return d.Patch(best.file, &offer.Patch{Into: best.name, Text: "\n" + text}, pendingSteps(len(snippets)))
}

// An initializer is a function that takes godog's ScenarioContext, and returns nothing.
type initializer struct {
	file, name string
	// receiver and godog are its names for the context and for the package.
	receiver, godog string
	calls           int
}

func initializers(file string, content []byte) (found []initializer) {
	f := source.Parse(file, content)
	if f == nil || f.Syntax == nil {
		return nil
	}
	for _, decl := range f.Syntax.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Body == nil || fn.Type.Results != nil {
			continue
		}
		for _, p := range fn.Type.Params.List {
			pkg, ok := strings.CutSuffix(types.ExprString(p.Type), ".ScenarioContext")
			if !ok || len(p.Names) != 1 || p.Names[0].Name == "_" {
				continue
			}
			in := initializer{file: file, name: source.FuncName(fn), receiver: p.Names[0].Name, godog: strings.TrimPrefix(pkg, "*")}
			for n := range ast.Preorder(fn.Body) {
				if method, ok := n.(*ast.SelectorExpr); ok && slices.Contains([]string{"Step", "Given", "When", "Then"}, method.Sel.Name) {
					in.calls++
				}
			}
			found = append(found, in)
		}
	}
	return found
}

func (in initializer) snippet(step event.Step) string {
	var params []string
	used := map[string]int{}
	param := func(name, goType string) {
		if used[name]++; used[name] > 1 {
			name += strconv.Itoa(used[name])
		}
		params = append(params, name+" "+goType)
	}
	pattern, from := "^", 0
	for _, at := range regexp.MustCompile(`"[^"]*"|(?:\B-)?\b\d+(?:\.\d+)?\b`).FindAllStringIndex(step.Text, -1) {
		pattern, from = pattern+regexp.QuoteMeta(step.Text[from:at[0]]), at[1]
		switch value := step.Text[at[0]:at[1]]; {
		case value[0] == '"':
			pattern += `"([^"]*)"`
			param("text", "string")
		case strings.Contains(value, "."):
			pattern += `(-?\d+\.\d+)`
			param("x", "float64")
		default:
			pattern += `(-?\d+)`
			param("n", "int")
		}
	}
	pattern += regexp.QuoteMeta(step.Text[from:]) + "$"
	if strings.HasPrefix(step.Argument, `"""`) {
		param("doc", "*"+in.godog+".DocString")
	} else if step.Argument != "" {
		param("table", "*"+in.godog+".Table")
	}
	literal := "`" + pattern + "`"
	if !strconv.CanBackquote(pattern) {
		literal = strconv.Quote(pattern)
	}
	return fmt.Sprintf("%s.Step(%s, func(%s) error {\n\treturn %s.ErrPending\n})", in.receiver, literal, strings.Join(params, ", "), in.godog)
}
