package capability

import (
	"strings"
	"sync"
	"unicode"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"
)

// A Step is one bullet of a scenario.
type Step struct {
	Line int
	// Keyword is as written, or "*" for a bullet that has none.
	Keyword string
	Type    messages.StepKeywordType
	// Text is Markdown, joined into one line. Plain strips it.
	Text string
	// Table holds the table under the bullet, or its sub-bullets as rows of one cell.
	Table []Row
	// Code is the fenced block under the bullet.
	Code *Code
	last int // the index of its last line
}

// A Row is one line of a step's table.
type Row struct {
	Line  int
	Cells []string
}

// Code is a fenced block.
type Code struct {
	Line            int
	Fence, Language string
	Lines           []string
}

// Steps reads a scenario's bullets. A bullet with no keyword is a step as well,
// so that nothing which the scenario demands goes unchecked.
func (d *Doc) Steps(s Scenario) []Step {
	var steps []Step
	depth := 0                     // the indent of the last step
	comment, noted := false, false // noted is set when prose has come after it
	for i := s.From + 1; i < s.To; i++ {
		line := d.Lines[i]
		var step *Step
		if len(steps) > 0 {
			step = &steps[len(steps)-1]
		}
		if line.Code {
			if noted { // the block illustrates the note
				step = nil
			}
			i = d.readCode(step, i, s.To)
			continue
		}
		text := strings.TrimSpace(line.Text)
		if text == "" || inComment(text, &comment) || isRule(text) {
			continue
		}
		item, bullet := ListItem(text)
		keyword, kind, rest := cutKeyword(item, bullet)
		switch {
		case keyword != "":
			steps, depth = append(steps, Step{Line: i + 1, Keyword: keyword, Type: kind, Text: rest}), indent(line.Text)
		case bullet && (step == nil || indent(line.Text) <= depth):
			steps, depth = append(steps, Step{Line: i + 1, Keyword: "*", Type: messages.StepKeywordType_CONJUNCTION, Text: item}), indent(line.Text)
		case step == nil:
			continue
		case bullet:
			step.Table = append(step.Table, Row{i + 1, []string{item}})
		case text[0] == '|':
			if strings.Trim(text, "|-: \t") != "" || !strings.Contains(text, "-") || len(step.Table) != 1 {
				step.Table = append(step.Table, Row{i + 1, cells(text)})
			}
		case step.last != i-1 || step.Code != nil || text[0] == '>' || text[0] == '#':
			noted = true
			continue
		case step.Table != nil:
			row := step.Table[len(step.Table)-1].Cells
			row[len(row)-1], i = d.wrapped(row[len(row)-1], i, s.To)
		default:
			step.Text, i = d.wrapped(step.Text, i, s.To)
		}
		steps[len(steps)-1].last, noted = i, false
	}
	return steps
}

// wrapped joins to text the lines from i on that only carry its sentence on, and returns the last.
func (d *Doc) wrapped(text string, i, end int) (string, int) {
	parts := []string{text, strings.TrimSpace(d.Lines[i].Text)}
	for ; i+1 < end && !d.Lines[i+1].Code; i++ {
		next := strings.TrimSpace(d.Lines[i+1].Text)
		_, bullet := ListItem(next)
		if keyword, _, _ := cutKeyword(next, false); next == "" || bullet || keyword != "" || strings.ContainsAny(next[:1], "|>#<") || isRule(next) {
			break
		}
		parts = append(parts, next)
	}
	return strings.TrimSpace(strings.Join(parts, " ")), i
}

// readCode gives the step the block that opens at line i, and returns the block's last line.
func (d *Doc) readCode(step *Step, i, end int) int {
	code := &Code{Line: i + 1}
	code.Fence, code.Language = fenceOf(d.Lines[i].Text)
	margin := indent(d.Lines[i].Text)
	for i++; i < end && !d.Lines[i].Fence; i++ {
		text := d.Lines[i].Text
		code.Lines = append(code.Lines, text[min(margin, indent(text)):])
	}
	if step != nil {
		step.last = min(i, end-1)
		if step.Code == nil {
			step.Code = code
		} else {
			step.Code.Lines = append(step.Code.Lines, code.Lines...)
		}
	}
	return i
}

// Note returns the text that follows a requirement's last step and is no part of it.
func (d *Doc) Note(r Requirement) Span {
	if len(r.Scenarios) > 0 {
		if steps := d.Steps(r.Scenarios[len(r.Scenarios)-1]); len(steps) > 0 {
			return d.Trim(Span{steps[len(steps)-1].last + 1, r.To})
		}
	}
	return Span{r.To, r.To}
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isRule(text string) bool { return len(text) >= 3 && strings.Trim(text, "-*_ ") == "" }

// cutMarker returns trimmed text without its "-", "*", "+", "1." or "1)".
func cutMarker(text string) (string, bool) {
	rest := strings.TrimLeft(text, "0123456789")
	markers := "-*+"
	if len(rest) < len(text) {
		markers = ".)"
	}
	if rest == "" || !strings.Contains(markers, rest[:1]) {
		return text, false
	}
	return rest[1:], true
}

// ListItem returns trimmed text without its list marker, and whether it had one.
func ListItem(text string) (string, bool) {
	if rest, ok := cutMarker(text); ok {
		if item := strings.TrimLeftFunc(rest, unicode.IsSpace); len(item) < len(rest) {
			return item, true
		}
	}
	return text, false
}

func cells(row string) []string {
	row = strings.ReplaceAll(row, `\|`, "\x00") // Parse refuses that byte
	cells := strings.Split(strings.TrimSuffix(row[1:], "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), "\x00", "|")
	}
	return cells
}

// cutKeyword reads the keyword that opens a step. In bold it may be of any case
// and of many languages. Otherwise it is English, and outside a list it is in capitals.
func cutKeyword(text string, bullet bool) (keyword string, kind messages.StepKeywordType, rest string) {
	const colons = ":： \t"
	inner := strings.TrimLeft(text, "*_")
	mark := text[:len(text)-len(inner)]
	if word, after, closed := strings.Cut(inner, mark); mark != "" && closed {
		word = strings.Trim(word, colons)
		if kind = english(word); kind == "" {
			kind = foreign()[strings.ToLower(word)]
		}
		if kind != "" {
			return word, kind, strings.TrimLeft(after, colons)
		}
	}
	// The marks may span more than the keyword, as in "**AND WHEN**".
	end := strings.IndexAny(inner, colons)
	if end < 0 {
		return "", "", ""
	}
	word := inner[:end]
	if kind = english(word); kind == "" || !bullet && word != strings.ToUpper(word) {
		return "", "", ""
	}
	return word, kind, mark + strings.TrimLeft(inner[end:], colons)
}

func english(word string) messages.StepKeywordType {
	if len(word) > len("given") {
		return ""
	}
	switch strings.ToUpper(word) {
	case "GIVEN":
		return messages.StepKeywordType_CONTEXT
	case "WHEN":
		return messages.StepKeywordType_ACTION
	case "THEN":
		return messages.StepKeywordType_OUTCOME
	case "AND", "BUT":
		return messages.StepKeywordType_CONJUNCTION
	}
	return ""
}

// foreign holds Gherkin's keywords for these languages. Where two share a word, the first has it.
var foreign = sync.OnceValue(func() map[string]messages.StepKeywordType {
	kinds := map[string]messages.StepKeywordType{}
	for _, language := range strings.Fields("zh-CN zh-TW ja ko es pt fr de it ru uk pl nl tr vi id th ar he fa hi cs sv da no fi hu ro el") {
		dialect := gherkin.DialectsBuiltin().GetDialect(language)
		for _, keyword := range dialect.StepKeywords() {
			if word := strings.ToLower(strings.TrimSpace(keyword)); word != "*" && kinds[word] == "" {
				kinds[word] = dialect.StepKeywordType(keyword)
			}
		}
	}
	return kinds
})
