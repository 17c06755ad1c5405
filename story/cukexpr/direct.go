package cukexpr

import "strings"

// matchDirectly reads the text in one pass, for an expression of plain text and
// {int}, {word} and {string}. Each takes all that it can, which is also a regular
// expression's first choice, so a match is the same one. A miss settles nothing.
func (e *Expr) matchDirectly(text string) ([]Arg, bool) {
	if len(e.literals) != len(e.Params)+1 || !strings.HasPrefix(text, e.literals[0]) {
		return nil, false
	}
	args, at := make([]Arg, len(e.Params)), len(e.literals[0])
	for i, t := range e.Params {
		if t.length == nil {
			return nil, false
		}
		n := t.length(text[at:])
		if n == 0 || !strings.HasPrefix(text[at+n:], e.literals[i+1]) {
			return nil, false
		}
		if args[i] = (Arg{Text: text[at : at+n], Start: at}); len(t.groups) > 0 {
			args[i].Children = quotedGroups(args[i])
		}
		at += n + len(e.literals[i+1])
	}
	return args, at == len(text)
}

func integerLength(text string) int {
	unsigned := strings.TrimPrefix(text, "-")
	if rest := strings.TrimLeft(unsigned, "0123456789"); len(rest) < len(unsigned) {
		return len(text) - len(rest)
	}
	return 0
}

func wordLength(text string) int {
	if n := strings.IndexAny(text, " \t\n\f\r"); n >= 0 {
		return n
	}
	return len(text)
}

// quotedLength leaves single quotes and escapes to the regular expression.
func quotedLength(text string) int {
	if inner, ok := strings.CutPrefix(text, `"`); ok {
		if n := strings.IndexAny(inner, `"\`); n >= 0 && inner[n] == '"' {
			return n + 2
		}
	}
	return 0
}

// quotedGroups gives the groups of stringPattern for such a text.
func quotedGroups(a Arg) []Arg {
	unused := []Arg{{Start: -1}}
	return []Arg{{a.Text[1 : len(a.Text)-1], a.Start + 1, unused}, {"", -1, unused}}
}
