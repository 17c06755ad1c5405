// Package snippet writes pending definitions for steps that have none.
package snippet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/story/cukexpr"
	"github.com/pawlspec/pawl/story/feature"
)

// A Writer writes definitions for one suite.
type Writer struct {
	// World is the type of the suite's world, such as "*world".
	World string
	Types *cukexpr.Types
	// Defined has the text of each step that already has a definition.
	Defined []string
}

// Write returns definitions for the text of each step, the best first. The
// first ones are safe to use together: no step would match two definitions.
func (w Writer) Write(steps []*feature.Step) map[string][]string {
	suggester := w.Types.Suggester()
	var groups []*group
	var exprs []*cukexpr.Expr
	byExpression, byText := map[string]*group{}, map[string]*group{}
	own := map[string][]cukexpr.Suggestion{}
	for _, step := range steps {
		if byText[step.Text] != nil {
			continue
		}
		options := suggester.Suggest(step.Text)
		general := options[len(options)-1].Expression // steps that differ only in {int} and {float} share it
		g := byExpression[general]
		if g == nil {
			g = &group{step: step, best: options[0]}
			byExpression[general] = g
			if e, err := cukexpr.Compile(general, w.Types); err == nil {
				groups, exprs = append(groups, g), append(exprs, e)
			}
		} else if g.best.Expression != options[0].Expression {
			g.best = options[len(options)-1]
		}
		byText[step.Text], own[step.Text] = g, options
	}
	index := cukexpr.NewIndex(exprs)
	markOverlaps := func(text string) {
		for _, hit := range index.Match(text) {
			if g := groups[hit.Index]; g != byText[text] {
				g.overlaps = true
			}
		}
	}
	for _, text := range w.Defined {
		markOverlaps(text)
	}
	for text := range byText {
		markOverlaps(text)
	}
	code := make(map[string][]string, len(byText))
	for text, g := range byText {
		others := slices.DeleteFunc(own[text], func(s cukexpr.Suggestion) bool { return s.Expression == g.best.Expression })
		options := append([]cukexpr.Suggestion{g.best}, others...)
		if g.overlaps {
			options = []cukexpr.Suggestion{{Expression: cukexpr.Quote(text)}}
		}
		for _, option := range options {
			code[text] = append(code[text], w.code(g.step, option))
		}
	}
	return code
}

// A group is the steps that one definition would serve.
type group struct {
	step     *feature.Step
	best     cukexpr.Suggestion
	overlaps bool // its expression would also match a step outside the group
}

func (w Writer) code(step *feature.Step, s cukexpr.Suggestion) string {
	params := "t *spec.T, w " + w.World
	used := map[string]int{}
	for _, p := range s.Params {
		name := nameFor(p)
		if used[name]++; used[name] > 1 {
			name += strconv.Itoa(used[name])
		}
		params += ", " + name + " " + p.GoType
	}
	if step.Table != nil {
		params += ", table story.Table"
	}
	if step.DocString != nil {
		params += ", doc story.DocString"
	}
	expression := s.Expression
	if rest, ok := strings.CutPrefix(expression, "^"); ok {
		expression = "(^)" + rest // a leading ^ would make it a regular expression
	}
	pattern := strconv.Quote(expression)
	if strings.Contains(pattern, `\`) && strconv.CanBackquote(expression) {
		pattern = "`" + expression + "`"
	}
	method := map[feature.Kind]string{feature.Unknown: "Step", feature.Context: "Given", feature.Action: "When", feature.Outcome: "Then"}
	return fmt.Sprintf("s.%s(%s, func(%s) {\n\tt.Pending()\n})", method[step.Kind], pattern, params)
}

func nameFor(t *cukexpr.Type) string {
	switch t.Name {
	case "int":
		return "n"
	case "float":
		return "x"
	case "string":
		return "text"
	}
	return "value"
}
