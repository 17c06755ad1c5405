package feature

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"
)

// MaxSteps is the number of steps that a file may come to once its backgrounds
// and outlines are multiplied out.
const MaxSteps = 2_000_000

// MaxText is the number of bytes that they may come to, with the tags that each inherits.
const MaxText = 256 << 20

// A compiler walks a feature in step with the pickles that Gherkin made of it.
type compiler struct {
	file    *File
	pickles []*messages.Pickle
}

// A scope is what a feature or rule hands down to its scenarios.
type scope struct {
	name, rule string
	heads      []string
	tags       []*messages.Tag
	background []*messages.Step
	spans      []span
}

func compile(f *File, lastLine int, newID func() string) error {
	feature := f.Document.Feature
	if size(feature.Children, 0) > MaxSteps {
		return &Error{f.Path, 1, fmt.Sprintf("the scenarios come to more than %d steps; split the file", MaxSteps)}
	}
	if bulk(feature.Children, tagBulk*len(feature.Tags)) > MaxText {
		return &Error{f.Path, 1, fmt.Sprintf("the scenarios come to more than %d MiB of text; split the file", MaxText>>20)}
	}
	f.Title, f.Line, f.Tags = feature.Name, int(feature.Location.Line), tagNames(feature.Tags)
	c := compiler{file: f, pickles: gherkin.Pickles(*f.Document, f.Document.Uri, newID)}
	f.Scenarios = make([]Scenario, 0, len(c.pickles))
	name := orElse(feature.Name, feature.Keyword)
	c.walk(scope{name: name, heads: []string{name}, tags: feature.Tags}, feature.Children, span{1, lastLine})
	Distinguish([]*File{f})
	return nil
}

func size(children []*messages.FeatureChild, background int) (steps int) {
	for _, child := range children {
		switch {
		case child.Background != nil:
			background += len(child.Background.Steps)
		case child.Rule != nil:
			steps += size(childrenOf(child.Rule), background)
		default:
			rows := 0
			for _, table := range child.Scenario.Examples {
				rows += len(table.TableBody)
			}
			steps += max(rows, 1) * (background + len(child.Scenario.Steps))
		}
	}
	return steps
}

// tagBulk and cellBulk are about the memory that a scenario takes for a tag and a table's cell.
const tagBulk, cellBulk = 64, 48

// bulk estimates the bytes of the scenarios once they are multiplied out. It stops past MaxText.
func bulk(children []*messages.FeatureChild, inherited int) (total int) {
	for _, child := range children {
		switch {
		case total > MaxText:
			return total
		case child.Background != nil:
			_, cells := textOf(child.Background.Steps)
			inherited += cellBulk * cells
		case child.Rule != nil:
			total += bulk(childrenOf(child.Rule), inherited+tagBulk*len(child.Rule.Tags))
		case len(child.Scenario.Examples) == 0:
			total += inherited
		default:
			text, cells := textOf(child.Scenario.Steps)
			for _, table := range child.Scenario.Examples {
				total += rowsBulk(table, child.Scenario.Name+text, inherited+cellBulk*cells+tagBulk*(len(child.Scenario.Tags)+len(table.Tags)))
			}
		}
	}
	return total
}

func rowsBulk(table *messages.Examples, text string, fixed int) (total int) {
	if len(table.TableBody) == 0 {
		return 0
	}
	uses := placeholders(text)
	for _, row := range table.TableBody {
		// Columns are filled in from the left, so a cell may bring in those after it.
		filled := map[string]int{}
		size := func(text string, uses map[string]int) int {
			n := len(text)
			for name, times := range uses {
				n = min(n+times*filled[name], MaxText+1)
			}
			return n
		}
		for i := len(row.Cells) - 1; i >= 0; i-- {
			cell := row.Cells[i]
			filled[table.TableHeader.Cells[i].Value] = size(cell.Value, placeholders(cell.Value))
		}
		if total += fixed + size(text, uses); total > MaxText {
			break
		}
	}
	return total
}

// placeholders counts each <name> in a text.
func placeholders(text string) map[string]int {
	if !strings.Contains(text, "<") {
		return nil
	}
	uses := map[string]int{}
	for _, part := range strings.Split(text, "<") {
		if name, _, ok := strings.Cut(part, ">"); ok {
			uses[name]++
		}
	}
	return uses
}

func textOf(steps []*messages.Step) (text string, cells int) {
	var b strings.Builder
	for _, step := range steps {
		if b.WriteString(step.Text); step.DocString != nil {
			b.WriteString(step.DocString.MediaType + step.DocString.Content)
		}
		if step.DataTable == nil {
			continue
		}
		for _, row := range step.DataTable.Rows {
			for _, cell := range row.Cells {
				b.WriteString(cell.Value)
			}
			cells += len(row.Cells)
		}
	}
	return b.String(), cells
}

func childrenOf(rule *messages.Rule) []*messages.FeatureChild {
	children := make([]*messages.FeatureChild, len(rule.Children))
	for i, c := range rule.Children {
		children[i] = &messages.FeatureChild{Background: c.Background, Scenario: c.Scenario}
	}
	return children
}

func (c *compiler) walk(s scope, children []*messages.FeatureChild, whole span) {
	if len(children) > 0 && children[0].Background != nil {
		s.background = append(slices.Clip(s.background), children[0].Background.Steps...)
		children = children[1:]
	}
	starts := make([]int, 0, len(children)+1)
	for _, child := range children {
		if child.Rule != nil {
			starts = append(starts, firstLine(child.Rule.Location, child.Rule.Tags))
		} else {
			starts = append(starts, firstLine(child.Scenario.Location, child.Scenario.Tags))
		}
	}
	starts = append(starts, whole.to+1)
	s.spans = append(slices.Clip(s.spans), span{whole.from, starts[0] - 1})
	for i, child := range children {
		own := span{starts[i], starts[i+1] - 1}
		if rule := child.Rule; rule != nil {
			inner := s
			inner.name, inner.rule = s.name+"/"+orElse(rule.Name, rule.Keyword), rule.Name
			inner.heads = append(slices.Clip(s.heads), orElse(rule.Name, rule.Keyword))
			inner.tags = append(slices.Clip(s.tags), rule.Tags...)
			c.walk(inner, childrenOf(rule), own)
		} else {
			c.scenario(s, child.Scenario, own)
		}
	}
}

func (c *compiler) scenario(s scope, node *messages.Scenario, whole span) {
	before := len(c.file.Scenarios)
	for i, table := range node.Examples {
		head := span{whole.from, firstLine(node.Examples[0].Location, node.Examples[0].Tags) - 1}
		for n, row := range table.TableBody {
			own := span{int(row.Location.Line), whole.to}
			if n+1 < len(table.TableBody) {
				own.to = int(table.TableBody[n+1].Location.Line) - 1
			} else if i+1 < len(node.Examples) {
				own.to = firstLine(node.Examples[i+1].Location, node.Examples[i+1].Tags) - 1
			}
			tableHead := span{firstLine(table.Location, table.Tags), int(table.TableBody[0].Location.Line) - 1}
			c.add(s, node, rowName(node.Name, table.TableHeader, row), head, tableHead, own)
		}
	}
	switch {
	case len(node.Examples) == 0:
		c.add(s, node, "", whole)
	case len(c.file.Scenarios) == before:
		line := int(node.Location.Line)
		c.file.Scenarios = append(c.file.Scenarios, Scenario{
			Name: s.name + "/" + orElse(node.Name, node.Keyword), Title: node.Name, Rule: s.rule, Line: line, Heading: line,
			Tags: tagNames(append(slices.Clip(s.tags), node.Tags...)), spans: append(slices.Clip(s.spans), whole), heads: s.heads,
		})
	}
}

// add makes a Scenario of the next pickle.
func (c *compiler) add(s scope, node *messages.Scenario, row string, spans ...span) {
	p := c.pickles[0]
	c.pickles = c.pickles[1:]
	sc := Scenario{
		Name: s.name + "/" + orElse(p.Name, node.Keyword) + row, Title: p.Name, Rule: s.rule,
		Line: int(p.Location.Line), Heading: int(node.Location.Line),
		Steps: make([]Step, len(p.Steps)), Pickle: p, spans: append(slices.Clip(s.spans), spans...), heads: s.heads,
	}
	for _, tag := range p.Tags {
		sc.Tags = append(sc.Tags, tag.Name)
	}
	kind := Unknown
	for i, picked := range p.Steps {
		own := i - len(s.background)
		var written *messages.Step
		if own < 0 {
			written = s.background[i]
		} else {
			written = node.Steps[own]
		}
		if own == 0 && kind == Outcome {
			kind = Unknown // a background's check does not make outcomes of the scenario's first steps
		}
		kind = kindOf(written, kind)
		sc.Steps[i] = Step{Keyword: strings.TrimSpace(written.Keyword), Text: picked.Text, Line: int(written.Location.Line), Kind: kind, Background: own < 0}
		sc.Steps[i].setArgument(picked.Argument)
	}
	c.file.Scenarios = append(c.file.Scenarios, sc)
}

func kindOf(step *messages.Step, previous Kind) Kind {
	switch step.KeywordType {
	case messages.StepKeywordType_CONTEXT:
		return Context
	case messages.StepKeywordType_ACTION:
		return Action
	case messages.StepKeywordType_OUTCOME:
		return Outcome
	case messages.StepKeywordType_UNKNOWN:
		if step.Keyword != "* " {
			return Unknown // a few languages use one word for two kinds
		}
	case messages.StepKeywordType_CONJUNCTION:
	}
	return previous
}

func (s *Step) setArgument(arg *messages.PickleStepArgument) {
	if arg == nil {
		return
	}
	if d := arg.DocString; d != nil {
		s.DocString = &DocString{MediaType: d.MediaType, Content: d.Content}
	}
	if arg.DataTable != nil {
		for _, row := range arg.DataTable.Rows {
			cells := make([]string, len(row.Cells))
			for i, cell := range row.Cells {
				cells[i] = cell.Value
			}
			s.Table = append(s.Table, cells)
		}
	}
}

// rowName lists the cells that the title does not already show.
func rowName(title string, header, row *messages.TableRow) string {
	const longest = 40
	var b strings.Builder
	separator := ": "
	for i, column := range header.Cells {
		if strings.Contains(title, "<"+column.Value+">") {
			continue
		}
		value := row.Cells[i].Value
		if utf8.RuneCountInString(value) > longest {
			value = string([]rune(value)[:longest-12]) + "~" + digest(value)
		}
		b.WriteString(separator + column.Value + "=" + value)
		separator = ", "
	}
	return b.String()
}

// Distinguish numbers the later of the scenarios whose subtests would share a
// name. The testing package would too, but in the order in which they run.
func Distinguish(files []*File) {
	seen := map[string]int{}
	for _, f := range files {
		for i := range f.Scenarios {
			s := &f.Scenarios[i]
			name, key := s.Name, Subtest(s.Name)
			first := key
			for seen[key] > 0 {
				seen[first]++
				s.Name = name + " ~" + strconv.Itoa(seen[first])
				key = Subtest(s.Name)
			}
			seen[key] = 1
		}
	}
}

// Subtest rewrites a name as the testing package does.
func Subtest(name string) string {
	var b strings.Builder
	b.Grow(len(name))
	for _, r := range name {
		switch {
		case unicode.IsSpace(r):
			b.WriteByte('_')
		case strconv.IsPrint(r):
			b.WriteRune(r)
		default:
			quoted := strconv.QuoteRune(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		}
	}
	return b.String()
}

func firstLine(heading *messages.Location, tags []*messages.Tag) int {
	if len(tags) > 0 {
		return int(min(heading.Line, tags[0].Location.Line))
	}
	return int(heading.Line)
}

func tagNames(tags []*messages.Tag) []string {
	var names []string
	for _, tag := range tags {
		names = append(names, tag.Name)
	}
	return names
}

func orElse(s, fallback string) string {
	if s == "" {
		return fallback
	}
	return s
}
