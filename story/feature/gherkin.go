package feature

import (
	"fmt"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"
)

func readGherkin(_ string, lines []string, newID func() string) (*messages.GherkinDocument, *Error) {
	b := &builder{AstBuilder: gherkin.NewAstBuilder(newID)}
	m := &matcher{Matcher: gherkin.NewMatcher(gherkin.DialectsBuiltin())}
	parser := gherkin.NewParser(b)
	parser.StopAtFirstError(true)
	err := parser.Parse(&scanner{lines: lines}, m)
	switch {
	case m.fault != nil:
		return nil, explain(m.fault, lines)
	case err != nil && b.opened != 0:
		return nil, &Error{Line: b.opened, Cause: "this doc string is never closed"}
	case err != nil:
		return nil, explain(err, lines)
	}
	return b.GetGherkinDocument(), nil
}

// scanner stands in for Gherkin's own, which cannot read a line over 64 KiB.
type scanner struct {
	lines []string
	n     int
}

func (s *scanner) Scan() (*gherkin.Line, bool, error) {
	s.n++
	if s.n > len(s.lines) {
		return &gherkin.Line{LineNumber: s.n, AtEof: true}, true, nil
	}
	text := s.lines[s.n-1]
	return &gherkin.Line{LineText: text, LineNumber: s.n, TrimmedLineText: strings.TrimLeft(text, " \t\u00a0\u3000")}, false, nil
}

// matcher keeps the faults of single lines, which the parser would drop or replace.
type matcher struct {
	gherkin.Matcher
	fault error
}

func (m *matcher) keep(ok bool, token *gherkin.Token, err error) (bool, *gherkin.Token, error) {
	if m.fault == nil {
		m.fault = err
	}
	return ok, token, err
}

func (m *matcher) MatchTagLine(line *gherkin.Line) (bool, *gherkin.Token, error) {
	return m.keep(m.Matcher.MatchTagLine(line))
}

func (m *matcher) MatchLanguage(line *gherkin.Line) (bool, *gherkin.Token, error) {
	return m.keep(m.Matcher.MatchLanguage(line))
}

// builder joins the lines of a doc string, which Gherkin's own does in quadratic time.
type builder struct {
	gherkin.AstBuilder
	opened int // the line of the doc string being read
	body   []string
}

func (b *builder) Build(token *gherkin.Token) (bool, error) {
	switch {
	case token.Type == gherkin.TokenTypeDocStringSeparator && b.opened == 0:
		b.opened, b.body = token.Location.Line, b.body[:0]
	case token.Type == gherkin.TokenTypeDocStringSeparator:
		b.opened = 0
		if _, err := b.AstBuilder.Build(&gherkin.Token{Type: gherkin.TokenTypeOther, Text: strings.Join(b.body, "\n")}); err != nil {
			return false, err
		}
	case b.opened != 0:
		b.body = append(b.body, token.Text)
		return true, nil
	}
	return b.AstBuilder.Build(token)
}

// explain rewords the first of the parser's errors, which it gives only as text.
func explain(err error, lines []string) *Error {
	first, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "Parser errors:\n"), "\n")
	var line, column int
	_, _ = fmt.Sscanf(first, "(%d:%d)", &line, &column)
	_, cause, _ := strings.Cut(first, "): ")
	line = max(1, min(line, len(lines)))
	before, expected, found := strings.Cut(cause, "expected: ")
	switch {
	case !found:
		if rest, ok := strings.CutPrefix(cause, "Language not supported: "); ok {
			cause = fmt.Sprintf("Gherkin has no language %q; use a code such as en, fr or zh-CN", rest)
		}
	case before != "":
		cause = "the file ends where it needs " + alternatives(expected)
	default:
		expected, _, _ = strings.Cut(expected, ", got ")
		cause = fmt.Sprintf("cannot read %.80q; expected %s", strings.TrimSpace(lines[line-1]), alternatives(expected))
	}
	return &Error{Line: line, Cause: cause}
}

func alternatives(expected string) string {
	var names []string
	for _, token := range [][2]string{
		{"#FeatureLine", `"Feature:"`}, {"#StepLine", "a step (Given, When, Then, And, But)"}, {"#TableRow", "a table row"},
		{"#DocStringSeparator", "a doc string"}, {"#ExamplesLine", `"Examples:"`}, {"#BackgroundLine", `"Background:"`},
		{"#ScenarioLine", `"Scenario:"`}, {"#RuleLine", `"Rule:"`}, {"#TagLine", "tags"}, {"#Comment", "a # comment"},
	} {
		if strings.Contains(expected, token[0]) {
			names = append(names, token[1])
		}
	}
	if len(names) < 2 {
		return expected
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}
