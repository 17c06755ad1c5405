package cukexpr

import (
	"fmt"
	"strings"
	"unicode"
)

// MaxLength is the number of characters that an expression may have.
const MaxLength = 4000

type kind int

// Tokens, then the nodes that only the parser makes.
const (
	startOfLine kind = iota
	endOfLine
	space
	beginOptional
	endOptional
	beginParameter
	endParameter
	slash
	text
	optional
	parameter
	alternation
	alternative
	expression
)

// A node is a token or a part of the tree. Its offsets count characters.
type node struct {
	kind       kind
	start, end int
	text       string
	nodes      []node
}

// An Error points at the fault in an expression. Its wording is Cucumber's.
type Error struct {
	Expression string
	Start, End int // in characters
	Problem    string
	Solution   string
	// UndefinedType is the name of the parameter type, when the fault is that there is none.
	UndefinedType string
}

func (e *Error) Error() string {
	pointer := strings.Repeat(" ", e.Start) + "^"
	if e.End-e.Start > 1 {
		pointer += strings.Repeat("-", e.End-e.Start-2) + "^"
	}
	return fmt.Sprintf("This Cucumber Expression has a problem at column %d:\n\n%s\n%s\n%s.\n%s",
		e.Start+1, e.Expression, pointer, e.Problem, e.Solution)
}

func fault(n node, problem, solution string) *Error {
	return &Error{Start: n.start, End: n.end, Problem: problem, Solution: solution}
}

func kindOf(r rune) kind {
	if i := strings.IndexRune("(){}/", r); i >= 0 {
		return beginOptional + kind(i)
	}
	if unicode.IsSpace(r) {
		return space
	}
	return text
}

func tokenize(source string) ([]node, *Error) {
	runes := []rune(source)
	if len(runes) > MaxLength {
		return nil, fault(node{}, fmt.Sprintf("It has more than %d characters", MaxLength), "Pass long text as a doc string")
	}
	tokens := []node{{kind: startOfLine}}
	var pending []rune // the text of the last token
	for i := 0; i < len(runes); i++ {
		start, k := i, kindOf(runes[i])
		if runes[i] == '\\' {
			if i++; i == len(runes) {
				return nil, fault(node{start: start}, "The end of line can not be escaped", `You can use '\\' to escape the '\'`)
			}
			if runes[i] != '\\' && kindOf(runes[i]) == text {
				return nil, fault(node{start: i}, `Only the characters '{', '}', '(', ')', '\', '/' and whitespace can be escaped`,
					`If you did mean to use an '\' you can use '\\' to escape it`)
			}
		}
		if last := &tokens[len(tokens)-1]; last.kind != k || k != text && k != space {
			last.text, pending = string(pending), pending[:0]
			tokens = append(tokens, node{kind: k, start: start})
		}
		pending = append(pending, runes[i])
		tokens[len(tokens)-1].end = i + 1
	}
	tokens[len(tokens)-1].text = string(pending)
	return append(tokens, node{kind: endOfLine, start: len(runes), end: len(runes)}), nil
}

type parser struct {
	tokens []node
	err    *Error
}

func parse(source string) (node, *Error) {
	tokens, err := tokenize(source)
	if err != nil {
		return node{}, err
	}
	p := parser{tokens: tokens[1:]}
	root := node{kind: expression, end: tokens[len(tokens)-1].end}
	for p.err == nil && p.tokens[0].kind != endOfLine {
		if k := p.tokens[0].kind; k == space || k == beginParameter {
			root.nodes = append(root.nodes, p.item())
		} else {
			root.nodes = append(root.nodes, p.word()...)
		}
	}
	return root, p.err
}

// word reads up to a space or parameter; with a slash in it, that is an alternation.
func (p *parser) word() []node {
	start := p.tokens[0].start
	options := []node{{kind: alternative, start: start, end: start}}
	for k := p.tokens[0].kind; p.err == nil && k != space && k != beginParameter && k != endOfLine; k = p.tokens[0].kind {
		n := p.item()
		if k == slash {
			options = append(options, node{kind: alternative, start: n.end, end: n.end})
			continue
		}
		last := &options[len(options)-1]
		last.nodes, last.end = append(last.nodes, n), n.end
	}
	if len(options) == 1 {
		return options[0].nodes
	}
	return []node{{kind: alternation, start: start, end: options[len(options)-1].end, nodes: options}}
}

// item reads an optional, a parameter or one token of text.
func (p *parser) item() node {
	open := p.tokens[0]
	p.tokens = p.tokens[1:]
	switch open.kind {
	case beginOptional:
		return p.group(open, optional, endOptional)
	case beginParameter:
		return p.group(open, parameter, endParameter)
	default:
		open.kind = text
		return open
	}
}

func (p *parser) group(open node, k, closer kind) node {
	n := node{kind: k, start: open.start}
	for p.err == nil {
		switch next := p.tokens[0]; {
		case next.kind == closer:
			n.end, p.tokens = next.end, p.tokens[1:]
			return n
		case next.kind == endOfLine && k == optional:
			p.err = fault(open, "The '(' does not have a matching ')'", `If you did not intend to use optional text you can use '\(' to escape the optional text`)
		case next.kind == endOfLine:
			p.err = fault(open, "The '{' does not have a matching '}'", `If you did not intend to use a parameter you can use '\{' to escape the a parameter`)
		case k == parameter && next.kind != text && next.kind != space:
			p.err = fault(next, `Parameter names may not contain '{', '}', '(', ')', '\' or '/'`, "Did you mean to use a regular expression?")
		case next.kind == slash:
			p.err = fault(next, "An alternation can not be used inside an optional",
				`If you did not mean to use an alternation you can use '\/' to escape the '/'. Otherwise rephrase your expression or consider using a regular expression instead.`)
		default:
			n.nodes = append(n.nodes, p.item())
		}
	}
	return n
}
