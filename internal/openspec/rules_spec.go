package openspec

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf16"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/pawlspec/pawl/story/capability"
)

// The openspec command's bounds, in UTF-16 units as it counts them.
const (
	minPurpose   = 50
	maxStatement = 500
)

const scenarioShape = `write "#### Scenario: NAME", then a "- **WHEN** …" and a "- **THEN** …" bullet`

func checkSpec(out fileIssues, spec *capability.Spec) {
	if purpose, ok := spec.Doc.Section("Purpose"); !ok || spec.Text(spec.Body(purpose)) == "" {
		out.add(Error, purpose.Line(), "no-purpose", `say what the capability is for, under "## Purpose"`, "the spec has no Purpose")
	} else {
		checkPurpose(out, Warning, spec.Doc, purpose)
	}
	if spec.Section.Level == 0 {
		out.add(Error, 1, "no-requirements", `put each "### Requirement: NAME" under "## Requirements"`, "the spec has no Requirements section")
	} else if len(spec.Requirements) == 0 {
		out.add(Error, spec.Section.Line(), "no-requirements", `add a "### Requirement: NAME"`, "the spec has no requirement")
	}
	checkOutline(out, spec)
	checkFence(out, Warning, spec.Doc)
	for _, r := range spec.Requirements {
		checkRequirement(out, spec.Doc, r)
		if length(spec.Statement(r)) > maxStatement {
			out.add(Info, r.Line(), "long-requirement", "consider splitting it", "requirement %q is over %d characters long", r.Name, maxStatement)
		}
	}
	checkNamesakes(out, spec.Requirements)
}

// checkOutline finds what keeps a delta from being merged into the spec.
func checkOutline(out fileIssues, spec *capability.Spec) {
	first := map[string]int{}
	for _, h := range spec.Headings {
		name, isRequirement := h.RequirementName()
		switch {
		case h.Level == 2 && isDeltaTitle(h.Title):
			out.add(Error, h.Line(), "delta-in-spec", `a main spec keeps all its requirements under "## Requirements"`, "%q belongs in a change", "## "+h.Title)
		case !isRequirement:
		case spec.Section.Level != 2 || h.From < spec.Section.From || h.From >= spec.Section.To:
			out.add(Error, h.Line(), "outside-requirements", "move it there", `requirement %q is not under "## Requirements", so nothing reads it`, name)
		case first[name] != 0:
			out.add(Error, h.Line(), "duplicate-requirement", "rename or merge them", "requirement %q is also on line %d", name, first[name])
		default:
			first[name] = h.Line()
		}
	}
}

func isDeltaTitle(title string) bool {
	switch capability.Fold(title) {
	case "added requirements", "modified requirements", "removed requirements", "renamed requirements":
		return true
	}
	return false
}

func checkFence(out fileIssues, level Level, d *capability.Doc) {
	if d.OpenFence != 0 {
		out.add(level, d.OpenFence, "open-fence", "close it", "this code block never ends, so all that follows is read as code")
	}
}

// A placeholder opens with TBD or TODO. In lower case it needs punctuation after it: "Todo" is a word.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:TBD|TODO)(?:$|[^\pL\pN\pM_])|(?i:tbd|todo)[ \t]*(?:$|[-\n:–—.,;()\[\]{}]))|TBD - created by archiving`)
})

func checkPurpose(out fileIssues, level Level, d *capability.Doc, purpose capability.Heading) {
	body := d.Body(purpose)
	var prose strings.Builder
	for _, line := range d.Lines[body.From:body.To] {
		if !line.Code {
			prose.WriteString(line.Text + "\n")
		}
	}
	const remedy = "say what the capability is for"
	if placeholder().MatchString(strings.TrimSpace(prose.String())) {
		out.add(level, body.Line(), "placeholder-purpose", remedy, "the Purpose is a placeholder")
	} else if length(d.Text(body)) < minPurpose {
		out.add(level, body.Line(), "brief-purpose", remedy, "the Purpose is under %d characters long", minPurpose)
	}
}

func length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

func checkRequirement(out fileIssues, d *capability.Doc, r capability.Requirement) {
	const remedy = "under the heading, say what the system SHALL or MUST do"
	if statement := d.Statement(r); r.Labelled && statement == "" {
		out.add(Error, r.Line(), "no-statement", remedy, "requirement %q has no text", r.Name)
	} else if r.Labelled && !normative(statement) {
		out.add(Warning, r.Line(), "no-shall", remedy, "requirement %q says neither SHALL nor MUST", r.Name)
	}
	filled, first := 0, map[string]int{}
	for _, s := range r.Scenarios {
		if line := first[s.Name]; line != 0 {
			out.add(Error, s.Line(), "duplicate-scenario", "rename or delete one", "scenario %q is also on line %d", s.Name, line)
		} else {
			first[s.Name] = s.Line()
		}
		if body := d.Body(s.Heading); body.From < body.To {
			filled++
			checkSteps(out, d, s)
		} else {
			out.add(Warning, s.Line(), "empty-scenario", scenarioShape, "scenario %q is empty", s.Name)
		}
	}
	switch {
	case filled > 0:
	case r.Labelled:
		out.add(Error, r.Line(), "no-scenario", scenarioShape, "requirement %q has no scenario", r.Name)
	default:
		out.add(Error, r.Line(), "no-scenario", `give it a "##" section of its own after the requirements, or a scenario`,
			"%q stands among the requirements, so it is read as one, and it has no scenario", r.Name)
	}
}

func checkSteps(out fileIssues, d *capability.Doc, s capability.Scenario) {
	when, then := false, false
	for _, step := range d.Steps(s) {
		when = when || step.Type == messages.StepKeywordType_ACTION
		then = then || step.Type == messages.StepKeywordType_OUTCOME
	}
	switch {
	case !when && !then:
		out.add(Warning, s.Line(), "no-then", scenarioShape, "scenario %q has no WHEN and no THEN", s.Name)
	case !then:
		out.add(Warning, s.Line(), "no-then", `add a "- **THEN** …" bullet with what can be observed`, "scenario %q has no THEN, so it cannot fail", s.Name)
	case !when:
		out.add(Warning, s.Line(), "no-when", `add a "- **WHEN** …" bullet with what sets it off`, "scenario %q has no WHEN", s.Name)
	}
}

// checkNamesakes finds scenarios of different requirements that one claim would name.
func checkNamesakes(out fileIssues, requirements []capability.Requirement) {
	first := map[string]capability.Requirement{}
	for _, r := range requirements {
		for _, s := range r.Scenarios {
			if other, taken := first[s.Name]; !taken {
				first[s.Name] = r
			} else if other.From != r.From {
				out.add(Warning, s.Line(), "shared-scenario-name", "rename one, or claim them as [scenario: CAPABILITY/REQUIREMENT/SCENARIO]",
					"requirement %q on line %d also has a scenario %q", other.Name, other.Line(), s.Name)
			}
		}
	}
}

// normative reports whether the text has SHALL or MUST as a word. Only ASCII
// letters extend a word, since scripts without spaces run right up to it.
func normative(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	}) {
		if word == "SHALL" || word == "MUST" {
			return true
		}
	}
	return false
}
