// Package cukexpr matches the text of a step against Cucumber Expressions, such
// as "I have {int} cucumber(s) in my bag/basket", and against regular expressions.
package cukexpr

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// A Type is what a parameter, such as {int}, matches.
type Type struct {
	Name    string
	Regexps []string
	// GoType is how a step function declares its value.
	GoType string

	groups []group
	count  int // of groups at any depth
	// length, if set, measures the usual form of a value at the start of a text.
	length func(text string) int
}

// Types holds parameter types by name. The zero value has the built-in ones.
type Types struct{ custom []*Type }

const (
	floatPattern  = `[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[Ee][-+]?\d+)?`
	stringPattern = `"([^"\\]*(\\.[^"\\]*)*)"|'([^'\\]*(\\.[^'\\]*)*)'`
)

func builtin(name string) *Type {
	integer := func(goType string) *Type {
		return &Type{Name: name, GoType: goType, Regexps: []string{`-?\d+`, `\d+`}, length: integerLength}
	}
	simple := func(goType, pattern string) *Type {
		return &Type{Name: name, GoType: goType, Regexps: []string{pattern}}
	}
	switch name {
	case "int":
		return integer("int")
	case "byte":
		return integer("int8")
	case "short":
		return integer("int16")
	case "long":
		return integer("int64")
	case "biginteger":
		return integer("*big.Int")
	case "float", "double":
		return simple("float64", floatPattern)
	case "bigdecimal":
		return simple("*big.Rat", floatPattern)
	case "word":
		t := simple("string", `[^\s]+`)
		t.length = wordLength
		return t
	case "":
		return simple("string", `.*`)
	case "string":
		t := simple("string", stringPattern)
		t.groups, t.count = []group{{1, []group{{2, nil}}}, {3, []group{{4, nil}}}}, 4
		t.length = quotedLength
		return t
	}
	return nil
}

// Lookup returns the type with that name, or nil.
func (ts *Types) Lookup(name string) *Type {
	if i := slices.IndexFunc(ts.custom, func(t *Type) bool { return t.Name == name }); i >= 0 {
		return ts.custom[i]
	}
	return builtin(name)
}

// Define adds a type that matches any of the regular expressions.
func (ts *Types) Define(name, goType string, regexps ...string) (*Type, error) {
	if strings.ContainsAny(name, `{}()\/`) {
		return nil, fmt.Errorf(`the name of parameter type %q may not contain {, }, (, ), \ or /`, name)
	}
	if ts.Lookup(name) != nil {
		return nil, fmt.Errorf("there is already a parameter type {%s}", name)
	}
	t := &Type{Name: name, GoType: goType, Regexps: regexps}
	for _, r := range regexps {
		if _, err := syntax.Parse(r, syntax.Perl); err != nil {
			return nil, fmt.Errorf("parameter type {%s}: %w", name, err)
		}
	}
	tree, err := syntax.Parse(t.pattern(), syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("parameter type {%s}: %w", name, err)
	}
	t.groups, t.count = groupsOf(tree), tree.MaxCap()
	ts.custom = append(ts.custom, t)
	return t, nil
}

// Groups is the number of outermost capture groups in the type's regular expressions.
func (t *Type) Groups() int { return len(t.groups) }

func (t *Type) pattern() string {
	if len(t.Regexps) == 1 {
		return t.Regexps[0]
	}
	return "(?:" + strings.Join(t.Regexps, ")|(?:") + ")"
}

// An Expr is a compiled pattern. It is safe for concurrent use.
type Expr struct {
	Source   string
	IsRegexp bool
	// Params has the type of each argument; for a regular expression each is nil.
	Params []*Type

	pattern  string
	re       func() *regexp.Regexp
	groups   []group
	literals []string // text that every match contains
}

// A group is a capture group, by its number, and those inside it.
type group struct {
	index    int
	children []group
}

func groupsOf(re *syntax.Regexp) (groups []group) {
	for _, sub := range re.Sub {
		groups = append(groups, groupsOf(sub)...)
	}
	if re.Op == syntax.OpCapture {
		return []group{{re.Cap, groups}}
	}
	return groups
}

func shift(groups []group, by int) (shifted []group) {
	for _, g := range groups {
		shifted = append(shifted, group{g.index + by, shift(g.children, by)})
	}
	return shifted
}

// FromRegexp makes an Expr whose arguments are the outermost capture groups.
func FromRegexp(re *regexp.Regexp) *Expr {
	e := &Expr{Source: re.String(), IsRegexp: true, pattern: re.String(), re: func() *regexp.Regexp { return re }}
	if tree, err := syntax.Parse(e.pattern, syntax.Perl); err == nil {
		e.groups, e.literals = groupsOf(tree), literalsOf(tree)
	}
	e.Params = make([]*Type, len(e.groups))
	return e
}

func literalsOf(re *syntax.Regexp) (literals []string) {
	switch {
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0:
		return []string{string(re.Rune)}
	case re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus:
		for _, sub := range re.Sub {
			literals = append(literals, literalsOf(sub)...)
		}
	}
	return literals
}

// Compile reads a Cucumber Expression.
func Compile(source string, types *Types) (*Expr, *Error) {
	root, err := parse(source)
	c := compiler{Expr: &Expr{Source: source, literals: []string{""}}, types: types}
	if err == nil {
		err = c.all(root.nodes)
	}
	if err != nil {
		err.Expression = source
		return nil, err
	}
	for _, n := range root.nodes {
		if n.kind == text {
			c.literals[len(c.literals)-1] += n.text
		} else {
			c.literals = append(c.literals, "")
		}
	}
	pattern := "^" + c.out.String() + "$"
	c.pattern = pattern
	c.re = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return c.Expr, nil
}

type compiler struct {
	*Expr
	types    *Types
	out      strings.Builder
	captures int
}

func (c *compiler) all(nodes []node) *Error {
	for _, n := range nodes {
		if err := c.one(n); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) one(n node) *Error {
	switch n.kind {
	case optional:
		return c.optional(n)
	case alternation:
		return c.alternation(n)
	case parameter:
		return c.parameter(n)
	default:
		c.out.WriteString(regexp.QuoteMeta(n.text))
		return nil
	}
}

func find(n node, k kind) int {
	return slices.IndexFunc(n.nodes, func(child node) bool { return child.kind == k })
}

func (c *compiler) optional(n node) *Error {
	if i := find(n, parameter); i >= 0 {
		return fault(n.nodes[i], "An optional may not contain a parameter type", `If you did not mean to use an parameter type you can use '\{' to escape the '{'`)
	}
	if i := find(n, optional); i >= 0 {
		return fault(n.nodes[i], "An optional may not contain an other optional",
			`If you did not mean to use an optional type you can use '\(' to escape the '('. For more complicated expressions consider using a regular expression instead.`)
	}
	if len(n.nodes) == 0 {
		return fault(n, "An optional must contain some text", `If you did not mean to use an optional you can use '\(' to escape the '('`)
	}
	c.out.WriteString("(?:")
	defer c.out.WriteString(")?")
	return c.all(n.nodes)
}

func (c *compiler) alternation(n node) *Error {
	separator := "(?:"
	for _, option := range n.nodes {
		if len(option.nodes) == 0 {
			return fault(option, "Alternative may not be empty", `If you did not mean to use an alternative you can use '\/' to escape the '/'`)
		}
		if find(option, text) < 0 {
			return fault(option, "An alternative may not exclusively contain optionals", `If you did not mean to use an optional you can use '\(' to escape the '('`)
		}
		c.out.WriteString(separator)
		if err := c.all(option.nodes); err != nil {
			return err
		}
		separator = "|"
	}
	c.out.WriteString(")")
	return nil
}

func (c *compiler) parameter(n node) *Error {
	name := ""
	for _, part := range n.nodes {
		name += part.text
	}
	t := c.types.Lookup(name)
	if t == nil {
		err := fault(n, "Undefined parameter type '"+name+"'", "Please register a ParameterType for '"+name+"'")
		err.UndefinedType = name
		return err
	}
	c.captures++
	c.Params = append(c.Params, t)
	c.groups = append(c.groups, group{c.captures, shift(t.groups, c.captures)})
	c.captures += t.count
	c.out.WriteString("(" + t.pattern() + ")")
	return nil
}

// Pattern is the regular expression that the Expr stands for.
func (e *Expr) Pattern() string { return e.pattern }

// An Arg is the text that a parameter or a capture group matched.
type Arg struct {
	Text string
	// Start is its offset in bytes, or -1 for a group that took no part in the match.
	Start    int
	Children []Arg
}

// Match returns one Arg for each of e.Params, if the text matches.
func (e *Expr) Match(text string) ([]Arg, bool) {
	for _, literal := range e.literals {
		if !strings.Contains(text, literal) {
			return nil, false
		}
	}
	if !e.IsRegexp {
		if args, ok := e.matchDirectly(text); ok {
			return args, true
		}
	}
	at := e.re().FindStringSubmatchIndex(text)
	if at == nil {
		return nil, false
	}
	return argsOf(e.groups, text, at), true
}

func argsOf(groups []group, text string, at []int) []Arg {
	if len(groups) == 0 {
		return nil
	}
	args := make([]Arg, len(groups))
	for i, g := range groups {
		args[i] = Arg{Start: at[2*g.index], Children: argsOf(g.children, text, at)}
		if args[i].Start >= 0 {
			args[i].Text = text[at[2*g.index]:at[2*g.index+1]]
		}
	}
	return args
}

// Value is the argument's text, without the quotes and escapes of a {string}.
// The type is nil for the group of a regular expression.
func (t *Type) Value(a Arg) string {
	if t == nil || t.Name != "string" {
		return a.Text
	}
	return strings.ReplaceAll(strings.ReplaceAll(a.Text[1:len(a.Text)-1], `\"`, `"`), `\'`, `'`)
}
