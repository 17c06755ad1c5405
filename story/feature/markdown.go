package feature

import (
	"slices"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"
)

// readMarkdown reads Markdown with Gherkin. Cucumber's Go parser knows only
// plain Gherkin, so the markup and the prose are blanked out, which leaves every
// keyword at its line and column.
func readMarkdown(path string, lines []string, newID func() string) (*messages.GherkinDocument, *Error) {
	m := markdown{in: lines, out: make([]string, len(lines)), dialect: gherkin.DialectsBuiltin().GetDialect("en")}
	for i := 0; i < len(lines); i++ {
		i = m.translate(i)
	}
	return readGherkin(path, m.out, newID)
}

// What the last line of Gherkin was, which decides what may follow.
const (
	atStart = iota
	atTitle // of a feature or rule
	atScenario
	atStep
	atExamples
	atEnd // prose has ended a step or a table
)

type markdown struct {
	in, out  []string
	dialect  *gherkin.Dialect
	at       int
	inSteps  bool
	rows     int  // read so far of the current table
	ruledOff bool // inside a table of prose, below its rule
	tags     []int
	untitled int // 1 + the first line of prose, which names a feature that has no heading
}

// translate handles line i and returns the last line that it used.
func (m *markdown) translate(i int) int {
	line := m.in[i]
	text := strings.TrimLeft(line, " \t")
	indent := line[:len(line)-len(text)]
	ruledOff := m.ruledOff
	m.ruledOff = false
	switch {
	case text == "" || m.language(i, text) || m.heading(i, text):
		return i
	case strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~"):
		if end, ok := m.fence(i, indent, text); ok {
			return end
		}
	case strings.HasPrefix(text, "<!--"):
		for i+1 < len(m.in) && !strings.Contains(m.in[i], "-->") {
			i++
		}
		return i
	case text[0] == '|':
		m.row(i, indent, text, ruledOff)
		return i
	case m.inSteps && strings.ContainsRune("*+-", rune(text[0])) && startsWith(strings.TrimLeft(text[1:], " \t"), m.dialect.StepKeywords(), ""):
		m.out[i], m.at, m.rows, m.tags = indent+" "+text[1:], atStep, 0, nil
		return i
	}
	m.prose(i, text)
	return i
}

func (m *markdown) prose(i int, text string) {
	if m.at == atStep || m.rows > 0 {
		m.at = atEnd
	}
	if strings.Contains(text, "`@") {
		m.tags = append(m.tags, i)
		return
	}
	m.tags = nil
	if m.at == atStart && m.untitled == 0 {
		m.untitled = i + 1
	}
}

func (m *markdown) language(i int, text string) bool {
	code, ok := strings.CutPrefix(strings.Trim(text, "#<!-> \t"), "language:")
	if !ok || m.at != atStart || text[0] != '#' && text[0] != '<' {
		return false
	}
	m.out[i] = "# language:" + code
	if d := gherkin.DialectsBuiltin().GetDialect(strings.TrimSpace(code)); d != nil {
		m.dialect = d
	}
	return true
}

func (m *markdown) heading(i int, text string) bool {
	title := strings.TrimLeft(text, "#")
	if title == text || title == "" || title[0] != ' ' && title[0] != '\t' {
		return false
	}
	d, trimmed, first := m.dialect, strings.TrimLeft(title, " \t"), m.at == atStart
	switch {
	case startsWith(trimmed, d.FeatureKeywords(), ":"):
		m.at, first = atTitle, false
	case startsWith(trimmed, d.RuleKeywords(), ":"):
		m.at = atTitle
	case startsWith(trimmed, d.ExamplesKeywords(), ":"):
		m.at = atExamples
	case startsWith(trimmed, d.ScenarioKeywords(), ":"), startsWith(trimmed, d.ScenarioOutlineKeywords(), ":"), startsWith(trimmed, d.BackgroundKeywords(), ":"):
		m.at = atScenario
	case first && m.untitled == 0:
		m.untitled = i + 1
		m.keepTags()
		return true
	default:
		return false
	}
	if first && m.untitled != 0 {
		m.out[m.untitled-1] = d.FeatureKeywords()[0] + ":" + strings.TrimLeft(m.in[m.untitled-1], "#")
	}
	m.keepTags()
	m.out[i] = strings.Repeat(" ", len(m.in[i])-len(title)) + title
	m.inSteps, m.rows = m.at == atScenario, 0
	return true
}

// keepTags brings back the `@tags` of the lines just above a heading.
func (m *markdown) keepTags() {
	for _, i := range m.tags {
		parts := strings.Split(m.in[i], "`")
		for n, part := range parts {
			if n%2 == 0 || !strings.HasPrefix(part, "@") {
				parts[n] = strings.Repeat(" ", len([]rune(part)))
			}
		}
		m.out[i] = strings.Join(parts, " ")
	}
	m.tags = nil
}

// fence keeps the code block that opens at line i if it is a step's doc string.
func (m *markdown) fence(i int, indent, text string) (end int, ok bool) {
	info := strings.TrimLeft(text, text[:1])
	mark := text[:len(text)-len(info)]
	if strings.Contains(info, "`") {
		return 0, false
	}
	end = i + 1
	for ; end < len(m.in); end++ {
		if l := strings.TrimSpace(m.in[end]); strings.HasPrefix(l, mark) && strings.Trim(l, mark[:1]) == "" {
			break
		}
	}
	if m.at != atStep && end < len(m.in) {
		return end, true
	}
	if mark != "```" {
		mark = `"""`
	}
	m.out[i] = indent + mark + info
	for n := i + 1; n < end; n++ {
		m.out[n] = strings.ReplaceAll(m.in[n], mark, strings.Repeat(`\`+mark[:1], 3))
	}
	if end < len(m.in) {
		m.out[end] = indent + mark
	}
	return end, true
}

func (m *markdown) row(i int, indent, text string, ruledOff bool) {
	rule := strings.Contains(text, "-") && strings.Trim(text, "|-: \t") == ""
	switch {
	case (len(indent) >= 2 || indent == "\t") && (m.at == atStep || m.at == atExamples):
		if m.rows++; !rule || m.rows != 2 {
			m.out[i] = m.in[i]
		}
	case m.at == atTitle:
		// Cucumber's parser takes the body of such a table as the description.
		if m.ruledOff = rule || ruledOff; ruledOff {
			m.out[i] = m.in[i]
		}
	default:
		m.prose(i, text)
	}
}

func startsWith(text string, keywords []string, then string) bool {
	return slices.ContainsFunc(keywords, func(k string) bool {
		return strings.HasPrefix(text, k) && strings.HasPrefix(text[len(k):], then)
	})
}
