package cukexpr

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Suggestion is an expression that matches a step's text.
type Suggestion struct {
	Expression string
	Params     []*Type
}

// A Suggester proposes expressions for steps that have none.
type Suggester struct {
	types   []*Type
	regexps []*regexp.Regexp
}

// Suggester looks for the custom types, numbers and quoted text, in that order of preference.
func (ts *Types) Suggester() *Suggester {
	s := &Suggester{types: append(append([]*Type(nil), ts.custom...), builtin("int"), builtin("float"), builtin("string"))}
	for _, t := range s.types {
		re := regexp.MustCompile("^(?:" + t.pattern() + ")")
		re.Longest()
		s.regexps = append(s.regexps, re)
	}
	return s
}

// Suggest returns the likeliest expression first. When that has whole numbers, a
// second one takes them as {float}.
func (s *Suggester) Suggest(text string) []Suggestion {
	first, second := s.suggest(text, ""), s.suggest(text, "int")
	if first.Expression == second.Expression {
		return []Suggestion{first}
	}
	return []Suggestion{first, second}
}

func (s *Suggester) suggest(text, without string) Suggestion {
	var b strings.Builder
	var params []*Type
	previous := ' '
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if t, n := s.longest(text, without, previous); t != nil {
			b.WriteString("{" + t.Name + "}")
			params, size, r = append(params, t), n, 'x'
		} else {
			b.WriteString(Quote(string(r)))
		}
		text, previous = text[size:], r
	}
	return Suggestion{b.String(), params}
}

// longest finds the parameter that starts the text and is not part of a word.
func (s *Suggester) longest(text, without string, previous rune) (found *Type, length int) {
	if inWord(previous) {
		return nil, 0
	}
	for i, t := range s.types {
		n := len(s.regexps[i].FindString(text))
		next, _ := utf8.DecodeRuneInString(text[n:])
		if t.Name != without && n > length && !inWord(next) {
			found, length = t, n
		}
	}
	return found, length
}

// inWord leaves out the scripts that put no space around a number.
func inWord(r rune) bool {
	return r == '_' || unicode.IsDigit(r) || unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// Quote returns an expression that matches exactly the text.
func Quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strings.ContainsRune(`\({/`, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
