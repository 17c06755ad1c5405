package feature

import (
	"fmt"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"
)

// doubts finds text that Gherkin took as a description though it looks like
// steps. Any line under a heading is legal there, so a slip of the keyboard can
// silently drop a step or a whole scenario.
func doubts(f *File, lines []string) []Error {
	feature := f.Document.Feature
	dialect := gherkin.DialectsBuiltin().GetDialect(feature.Language)
	if dialect == nil {
		return nil
	}
	var found []Error
	check := func(heading *messages.Location, description string, holdsSteps bool) {
		if description == "" {
			return
		}
		prose := strings.Split(description, "\n")
		for i, line := range prose {
			line = strings.TrimSpace(line)
			cause := ""
			switch {
			case holdsSteps && i == 0 && opensStep(dialect, line):
				cause = "%.60q is read as prose, not as a step: keywords are case-sensitive"
			case !holdsSteps && i+1 < len(prose) && mistypedHeading(dialect, line) && opensStep(dialect, strings.TrimSpace(prose[i+1])):
				cause = `%.60q is read as prose, and so are the steps under it: a scenario starts with "` + dialect.ScenarioKeywords()[len(dialect.ScenarioKeywords())-1] + `:"`
			default:
				continue
			}
			at := int(heading.Line)
			for at < len(lines) && strings.TrimSpace(lines[at]) != line {
				at++
			}
			found = append(found, Error{f.Path, at + 1, fmt.Sprintf(cause, line)})
			return
		}
	}
	var walk func(children []*messages.FeatureChild)
	walk = func(children []*messages.FeatureChild) {
		for _, c := range children {
			switch {
			case c.Background != nil:
				check(c.Background.Location, c.Background.Description, true)
			case c.Scenario != nil:
				check(c.Scenario.Location, c.Scenario.Description, true)
			default:
				check(c.Rule.Location, c.Rule.Description, false)
				walk(childrenOf(c.Rule))
			}
		}
	}
	check(feature.Location, feature.Description, false)
	walk(feature.Children)
	return found
}

// opensStep reports whether the line starts with Given, When or Then in any case.
func opensStep(d *gherkin.Dialect, line string) bool {
	for _, k := range d.StepKeywords() {
		kind := d.StepKeywordType(k)
		if k != "* " && kind != messages.StepKeywordType_CONJUNCTION && len(line) >= len(k) && strings.EqualFold(line[:len(k)], k) {
			return true
		}
	}
	return false
}

// mistypedHeading reports whether the line is a heading with one fault: in its
// keyword ("Senario: x") or in its colon ("Scenario x").
func mistypedHeading(d *gherkin.Dialect, line string) bool {
	keyword, _, hasColon := strings.Cut(line, ":")
	return hasColon && len(strings.Fields(keyword)) == 1 ||
		startsWith(line, d.ScenarioKeywords(), " ") || startsWith(line, d.BackgroundKeywords(), "")
}
