package snippet_test

import (
	"strings"
	"testing"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story/cukexpr"
	"github.com/pawlspec/pawl/story/feature"
	"github.com/pawlspec/pawl/story/snippet"
)

func TestNoStepWouldMatchTwoOfTheDefinitions(t *testing.T) {
	want := map[string]string{
		"I owe 1":   `"I owe {float}"`,
		"I owe 1.5": `"I owe {float}"`,
		"I pay 2":   `"I pay 2"`, // {int} would also match the step that is defined
		"^ is 3":    `"(^) is {int}"`,
	}
	var steps []*feature.Step
	for text := range want {
		steps = append(steps, &feature.Step{Text: text})
	}
	code := snippet.Writer{World: "*world", Types: &cukexpr.Types{}, Defined: []string{"I pay 0"}}.Write(steps)
	for text, pattern := range want {
		head, _, _ := strings.Cut(code[text][0], ", func")
		spec.Expect(t, head).ToEqual("s.Step(" + pattern)
	}
}
