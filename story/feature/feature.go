// Package feature reads files of scenarios: Gherkin, Gherkin in Markdown, and OpenSpec.
// The story runner and the pawl command share it, so they agree on what the
// scenarios of a file are, what they are called and which steps are outcomes.
package feature

import (
	"fmt"
	"slices"
	"strings"

	messages "github.com/cucumber/messages/go/v34"
)

// A File is one feature.
type File struct {
	Path  string // as given to Parse
	Title string
	Line  int // of the title
	Tags  []string
	// Scenarios has one entry for each plain scenario and each row of examples.
	Scenarios []Scenario
	// Doubts are places that are legal but probably not what the author meant,
	// such as steps that a misspelt keyword has turned into prose.
	Doubts []Error

	Source   *messages.Source
	Document *messages.GherkinDocument
}

// A Scenario is one runnable case, with its backgrounds and its row filled in.
type Scenario struct {
	// Name is that of its subtest: the feature, rule and scenario titles joined by
	// slashes, then the row's cells. It holds no position and is unique in the file.
	Name  string
	Title string
	Rule  string
	// Line is that of the row, or else of the heading.
	Line int
	// Heading is the line of the scenario or outline.
	Heading int
	// Tags include those of its feature, rule and table, each with its "@".
	Tags  []string
	Steps []Step
	// Pickle is nil for an outline that has no rows, which has no Steps either.
	Pickle *messages.Pickle

	spans []span
	// heads are the titles of its feature and rule, with which Name starts.
	heads []string
}

// Labels returns Name in its parts, any of which may itself hold a slash.
func (s *Scenario) Labels() []string {
	return append(slices.Clip(s.heads), strings.TrimPrefix(s.Name, strings.Join(s.heads, "/")+"/"))
}

// A span is a run of lines that selects a scenario.
type span struct{ from, to int }

// Kind is the part that a step plays.
type Kind int

// And, But and "*" take the kind of the step before them.
const (
	Unknown Kind = iota
	Context      // Given
	Action       // When
	Outcome      // Then
)

// A Step is one line of a scenario.
type Step struct {
	Keyword    string // as written, without its trailing space
	Text       string
	Line       int
	Kind       Kind
	Background bool
	Table      [][]string
	DocString  *DocString
}

// A DocString is the block of text under a step.
type DocString struct {
	MediaType string
	Content   string
}

// An Error is a fault at a line of a file.
type Error struct {
	Path  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Cause) }

// The tags of scenarios that are left out of a run unless asked for.
const (
	Draft = "@draft"
	WIP   = "@wip"
)

// Has reports whether the scenario has the tag, given with its "@".
func (s *Scenario) Has(tag string) bool { return slices.Contains(s.Tags, tag) }

// Unfinished reports whether the scenario is tagged @draft or @wip.
func (s *Scenario) Unfinished() bool { return s.Has(Draft) || s.Has(WIP) }

// HasOutcome reports whether any step is an outcome.
func (s *Scenario) HasOutcome() bool {
	return slices.ContainsFunc(s.Steps, func(st Step) bool { return st.Kind == Outcome })
}

// Covers reports whether "file:line" selects the scenario: the line is its own
// row, or lies in its table's head, in the scenario, or in the head or
// background of its rule or feature.
func (s *Scenario) Covers(line int) bool {
	return slices.ContainsFunc(s.spans, func(r span) bool { return r.from <= line && line <= r.to })
}

// Argument writes the step's table and doc string as Gherkin, or returns "".
func (s *Step) Argument() string {
	var parts []string
	if s.Table != nil {
		parts = append(parts, FormatTable(s.Table))
	}
	if d := s.DocString; d != nil {
		parts = append(parts, `"""`+d.MediaType+"\n"+d.Content+"\n"+`"""`)
	}
	return strings.Join(parts, "\n")
}

// FormatTable writes rows as a Gherkin table with aligned columns.
func FormatTable(rows [][]string) string {
	escape := strings.NewReplacer(`\`, `\\`, "|", `\|`, "\n", `\n`)
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = min(max(widths[i], len([]rune(escape.Replace(cell)))), 80)
		}
	}
	var b strings.Builder
	for _, row := range rows {
		for i, cell := range row {
			fmt.Fprintf(&b, "| %-*s ", widths[i], escape.Replace(cell))
		}
		b.WriteString("|\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}
