package contract

import (
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/feature"
)

// placeholder starts each line of a template that must be replaced.
const placeholder = "TODO"

// vet notes what is wrong with the features of a contract that is about to be approved.
func (b *Board) vet(c *Contract, files []*feature.File) {
	for _, f := range files {
		for _, doubt := range f.Doubts {
			c.fault("syntax", event.At(f.Path, doubt.Line), "correct it", "%s", doubt.Cause)
		}
		for i, words := range newText(f.Path, []byte(f.Source.Data)).tagLines() {
			for _, word := range words {
				if tag := strings.Trim(word, "`"); tag != strings.ToLower(tag) && slices.Contains([]string{feature.Draft, feature.WIP, Holds}, strings.ToLower(tag)) {
					c.fault("syntax", event.At(f.Path, i+1), "write it in lower case", "%s is not %s: tags are case-sensitive", tag, strings.ToLower(tag))
				}
			}
		}
	}
	if len(c.Scenarios) == 0 && c.Kind.Name == FeatureKind {
		c.fault("empty", c.Path, "write a scenario: Given a state, When something happens, Then what can be seen", "the draft has no scenario")
	}
	b.VetScenarios(c)
}

// VetScenarios notes scenarios with no outcome, duplicates, and a contract too large to review.
func (b *Board) VetScenarios(c *Contract) {
	titles, demands, seen := map[string]Scenario{}, map[string]Scenario{}, map[string]bool{}
	for _, s := range c.Others {
		titles[fold(s.Title)], demands[s.Digest()] = s, s
	}
	for _, s := range c.Scenarios {
		heading := event.At(s.File, s.Heading)
		again := seen[heading] // another row of the same outline
		seen[heading] = true
		outcome := slices.ContainsFunc(s.Steps, func(st feature.Step) bool { return !st.Background && (st.Kind == feature.Outcome || st.Keyword == "*") })
		sameTitle, titleTaken := titles[fold(s.Title)]
		sameSteps, stepsTaken := demands[s.Digest()]
		titles[fold(s.Title)], demands[s.Digest()] = s, s
		switch {
		case strings.HasPrefix(s.Title, placeholder) || slices.ContainsFunc(s.Steps, func(st feature.Step) bool { return strings.HasPrefix(st.Text, placeholder) }):
			c.fault("placeholder", s.At(), "replace it with an example of the behaviour", "%q still has the template's TODO", s.Title)
		case !outcome && !again:
			c.fault("no-outcome", heading, "add a Then step that says what can be seen, and rows if it is an outline", "%q has no outcome, so it cannot fail", s.Title)
		case outcome && stepsTaken:
			c.fault("duplicate", s.At(), "remove one, or make them differ", "%q has the same steps as %s", s.Title, sameSteps.At())
		case titleTaken && (sameTitle.File != s.File || sameTitle.Heading != s.Heading) && !again && parent(sameTitle) == parent(s):
			c.fault("duplicate", s.At(), "rename one", "%q has the same title as %s", s.Title, sameTitle.At())
		}
	}
	b.budget(c, len(seen), "scenarios")
}

// parent is the feature and rule under which a scenario's title must be unique.
func parent(s Scenario) string {
	before, _, _ := strings.Cut(strings.ToLower(s.Key), strings.ToLower(s.Title))
	return before
}

// linesPerItem is how many lines of review the budget allows, on average, for each scenario or criterion.
const linesPerItem = 12

// budget notes a contract that has more in it than a person will really read.
func (b *Board) budget(c *Contract, items int, what string) {
	most := b.Config.Workflow.ReviewBudget
	remedy := "split it into contracts that can be approved one at a time, or ask a person to raise workflow.review_budget"
	if lines := len(c.outline()); items > most {
		c.fault("budget", c.Path, remedy, "it has %d %s, and the review budget is %d", items, what, most)
	} else if lines > most*linesPerItem {
		c.fault("budget", c.Path, remedy, "its review runs to %d lines, and the budget is %d", lines, most*linesPerItem)
	}
}

// outline writes what a person reads to approve the contract.
func (c *Contract) outline() []string {
	var lines []string
	for _, section := range c.Sections {
		lines = append(lines, "", section.Title+":")
		for _, item := range section.Items {
			lines = append(lines, "  - "+item)
		}
	}
	var background []string
	for i, s := range c.Scenarios {
		var shared, own []string
		for _, step := range s.Steps {
			written := []string{"  " + step.Keyword + " " + step.Text}
			for line := range strings.Lines(step.Argument()) {
				written = append(written, "    "+strings.TrimSuffix(line, "\n"))
			}
			if step.Background {
				shared = append(shared, written...)
			} else {
				own = append(own, written...)
			}
		}
		if !slices.Equal(shared, background) && shared != nil {
			lines = append(append(lines, "", "Background:"), shared...)
		}
		background = shared
		title := strings.TrimSpace(s.Title + " " + strings.Join(slices.DeleteFunc(slices.Clone(s.Tags), func(tag string) bool { return tag == feature.Draft || tag == feature.WIP }), " "))
		// A row's title shows its cells, but marks a long one as cut.
		if i > 0 && s.Heading == c.Scenarios[i-1].Heading && s.File == c.Scenarios[i-1].File && !strings.Contains(s.Title, "~") {
			lines = append(lines, "  likewise "+title)
		} else {
			lines = append(append(lines, "", title), own...)
		}
	}
	if len(c.Replaces) > 0 {
		lines = append(lines, "", "Finished scenarios that this replaces:")
		for _, title := range c.Replaces {
			lines = append(lines, "  - "+title)
		}
	}
	return lines
}

// Outline is the review of a contract's text: its decisions or criteria, and its scenarios.
func (c *Contract) Outline() string { return strings.Join(c.outline(), "\n") }
