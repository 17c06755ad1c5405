// Package tagexpr reads and evaluates tag expressions, such as
// "@billing and not (@slow or @flaky)".
//
// It also takes godog's spelling: "~" for not, "&&" for and, and a comma for
// an or that binds tighter than "&&". The "@" of a tag may be left out.
package tagexpr

import (
	"fmt"
	"strings"
	"unicode"
)

// MaxTokens is the number of tags, operators and brackets that an expression may hold.
const MaxTokens = 10000

// An Expr is a parsed tag expression. The zero value matches everything.
type Expr struct{ root *node }

type kind int

// The binary operators come first, loosest first.
const (
	or kind = iota
	and
	comma
	not
	tag
	opening
	closing
	end
)

type node struct {
	kind        kind
	tag         string
	left, right *node
}

// Parse reads an expression. An empty one matches everything.
func Parse(text string) (Expr, error) {
	root, problem := parse(text)
	if problem != "" {
		//nolint:staticcheck // Cucumber's wording, which its other implementations share
		return Expr{}, fmt.Errorf(`Tag expression "%s" could not be parsed because of syntax error: %s.`, text, problem)
	}
	return Expr{root}, nil
}

// Match reports whether something with these tags satisfies the expression.
func (e Expr) Match(tags []string) bool { return e.root == nil || e.root.match(tags) }

// AsksFor reports whether the expression names the tag other than to exclude it.
func (e Expr) AsksFor(tag string) bool { return e.root != nil && e.root.asksFor(tag, true) }

// String writes the expression in Cucumber's spelling, fully bracketed.
func (e Expr) String() string {
	var b strings.Builder
	if e.root != nil {
		e.root.write(&b)
	}
	return b.String()
}

func same(a, b string) bool { return strings.TrimPrefix(a, "@") == strings.TrimPrefix(b, "@") }

func (n *node) match(tags []string) bool {
	switch n.kind {
	case not:
		return !n.left.match(tags)
	case and:
		return n.left.match(tags) && n.right.match(tags)
	case or, comma:
		return n.left.match(tags) || n.right.match(tags)
	default:
		for _, t := range tags {
			if same(t, n.tag) {
				return true
			}
		}
		return false
	}
}

func (n *node) asksFor(name string, positive bool) bool {
	switch n.kind {
	case tag:
		return positive && same(name, n.tag)
	case not:
		return n.left.asksFor(name, !positive)
	default:
		return n.left.asksFor(name, positive) || n.right.asksFor(name, positive)
	}
}

func (n *node) write(b *strings.Builder) {
	switch {
	case n.kind == tag:
		for _, r := range n.tag {
			if escapable(r) {
				b.WriteByte('\\')
			}
			b.WriteRune(r)
		}
	case n.kind == not && n.left.kind < not:
		b.WriteString("not ")
		n.left.write(b)
	case n.kind == not:
		b.WriteString("not ( ")
		n.left.write(b)
		b.WriteString(" )")
	default:
		b.WriteString("( ")
		n.left.write(b)
		if n.kind == and {
			b.WriteString(" and ")
		} else {
			b.WriteString(" or ")
		}
		n.right.write(b)
		b.WriteString(" )")
	}
}

func escapable(r rune) bool { return strings.ContainsRune(`\(),~&|`, r) || unicode.IsSpace(r) }

var (
	words   = map[string]kind{"and": and, "or": or, "not": not}
	symbols = map[string]kind{"(": opening, ")": closing, ",": comma, "~": not, "&&": and, "||": or}
)

func scan(text string) (tokens []node, problem string) {
	var word []rune
	flush := func() {
		if k, ok := words[string(word)]; ok {
			tokens = append(tokens, node{kind: k})
		} else if len(word) > 0 {
			tokens = append(tokens, node{kind: tag, tag: string(word)})
		}
		word = word[:0]
	}
	runes := []rune(text)
	for i := 0; i < len(runes); i++ {
		r := runes[i]
		symbol := string(r)
		if (r == '&' || r == '|') && i+1 < len(runes) && runes[i+1] == r {
			symbol += symbol
			i++
		}
		k, isSymbol := symbols[symbol]
		switch {
		case r == '\\' && i+1 == len(runes):
			return nil, "Illegal escape at the end"
		case r == '\\':
			i++
			if !escapable(runes[i]) {
				return nil, fmt.Sprintf(`Illegal escape before "%c"`, runes[i])
			}
			word = append(word, runes[i])
		case unicode.IsSpace(r):
			flush()
		case isSymbol && (k != not || len(word) == 0):
			flush()
			tokens = append(tokens, node{kind: k})
		default:
			word = append(word, r)
		}
		if len(tokens) > MaxTokens {
			return nil, fmt.Sprintf("More than %d tags and operators", MaxTokens)
		}
	}
	flush()
	return tokens, ""
}

type parser struct {
	tokens  []node
	problem string
}

func parse(text string) (*node, string) {
	tokens, problem := scan(text)
	if len(tokens) == 0 {
		return nil, problem
	}
	p := parser{tokens: append(tokens, node{kind: end})}
	root := p.until(end)
	return root, p.problem
}

func (p *parser) next() *node {
	n := &p.tokens[0]
	if n.kind != end {
		p.tokens = p.tokens[1:]
	}
	return n
}

func (p *parser) fail(problem string) {
	if p.problem == "" {
		p.problem = problem
	}
}

// until reads a whole expression and the token that must close it.
func (p *parser) until(closer kind) *node {
	n := p.binary(or)
	switch p.next().kind {
	case closer:
	case end:
		p.fail("Unmatched (")
	case closing:
		p.fail("Unmatched )")
	default:
		p.fail("Expected operator")
	}
	return n
}

func (p *parser) binary(op kind) *node {
	if op == not {
		return p.operand()
	}
	left := p.binary(op + 1)
	for p.tokens[0].kind == op {
		n := p.next()
		n.left, n.right = left, p.binary(op+1)
		left = n
	}
	return left
}

func (p *parser) operand() *node {
	n := p.next()
	switch n.kind {
	case tag:
	case not:
		n.left = p.operand()
	case opening:
		return p.until(closing)
	default:
		p.fail("Expected operand")
	}
	return n
}
