package expectation

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/internal/event"
)

// A mark is a word that introduces a value.
type mark struct{ start, end int }

// phrase reads "got X, want Y", "F() = X, want Y", "expected Y but got X" and
// their kin, on one line or with a line for each side.
func phrase(message string) *event.Expectation {
	wants, gots, equals := marks(message)
	if len(wants) != 1 || len(gots) > 1 {
		return nil
	}
	want := wants[0]
	if len(gots) == 0 {
		if gots = slices.DeleteFunc(equals, func(m mark) bool { return m.start > want.start }); len(gots) == 0 {
			return nil
		}
	}
	first, second := gots[len(gots)-1], want
	if want.start < first.start {
		first, second = second, first
	}
	if negates(message[:first.start]) {
		return nil
	}
	a, b := message[first.end:second.start], message[second.end:]
	var ok bool
	if ownLine(message, first) && ownLine(message, second) {
		a, b, ok = blocks(a, b)
	} else {
		a, b, ok = inline(a, b)
	}
	if !ok {
		return nil
	}
	if first == want {
		return pair("", value(a), value(b))
	}
	return pair("", value(b), value(a))
}

// marks finds the introducing words and the equals signs outside quoted strings.
func marks(s string) (wants, gots, equals []mark) {
	for i := 0; i < len(s); {
		n := tokenLength(s[i:])
		m := mark{i, i + n}
		spaced := m.end < len(s) && strings.IndexByte(" \t\n:=", s[m.end]) >= 0
		switch word := s[m.start:m.end]; {
		case spaced && sideOf(word) == expected:
			wants = append(wants, m)
		case spaced && sideOf(word) == actual:
			gots = append(gots, m)
		case word == "=" && i > 0 && strings.IndexByte("!<>", s[i-1]) < 0:
			equals = append(equals, m)
		}
		i += n
	}
	return wants, gots, equals
}

// tokenLength measures a quoted string, a word, or else one byte.
func tokenLength(s string) int {
	if s[0] == '"' {
		if q, err := strconv.QuotedPrefix(s); err == nil {
			return len(q)
		}
		return len(s) // an open quote: nothing after it is certain
	}
	n := strings.IndexFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' })
	if n < 0 {
		return len(s)
	}
	return max(n, 1)
}

func negates(before string) bool {
	before = strings.ToLower(strings.TrimSpace(before))
	return strings.HasSuffix(before, "not") || strings.HasSuffix(before, "n't") || strings.HasSuffix(before, "never")
}

func ownLine(s string, m mark) bool {
	return strings.TrimSpace(s[strings.LastIndexByte(s[:m.start], '\n')+1:m.start]) == ""
}

// blocks reads two sides that each open a line. A colon after both labels says that all the rest is the value.
func blocks(a, b string) (string, string, bool) {
	x, colonA := strings.CutPrefix(strings.TrimLeft(a, " "), ":")
	y, colonB := strings.CutPrefix(strings.TrimLeft(b, " "), ":")
	if !colonA || !colonB {
		return inline(a, b)
	}
	below := strings.HasPrefix(strings.TrimLeft(x, " "), "\n") && strings.HasPrefix(strings.TrimLeft(y, " "), "\n")
	if below {
		return strings.Trim(strings.TrimLeft(x, " "), "\n"), strings.Trim(strings.TrimLeft(y, " "), "\n"), true
	}
	x, y = strings.TrimSpace(x), strings.TrimSpace(y)
	if isTuple(x) && isTuple(y) || strings.HasSuffix(x, ",") || strings.HasSuffix(x, ";") {
		return inline(a, b)
	}
	return x, y, !strings.Contains(x+y, "\n") && !describes(x) && !describes(y)
}

// inline accepts only sides that are values from end to end, so "want at least 3" and "got 3 rows" are left alone.
func inline(a, b string) (string, string, bool) {
	a = strings.TrimRight(strings.TrimSuffix(strings.TrimSpace(a), " but"), ",; \t\n")
	a, b = trimLabel(a), trimLabel(b)
	if !isTuple(a) || !isTuple(b) || len(items(a)) != len(items(b)) {
		return "", "", false
	}
	// Beside a literal, a plain word is more likely prose ("want timeout, got nil") than a value.
	return a, b, isProse(a) == isProse(b)
}

func trimLabel(s string) string {
	s = strings.TrimSpace(s)
	for _, prefix := range []string{"error ", "err ", ":", "="} {
		s = strings.TrimSpace(strings.TrimPrefix(s, prefix))
	}
	return s
}

func isTuple(s string) bool {
	parts := items(s)
	return len(parts) > 0 && !slices.ContainsFunc(parts, describes)
}

// items splits "1, nil" into its values. It returns nil where a space stands
// outside quotes and brackets, or the brackets do not balance.
func items(s string) []string {
	var parts []string
	depth, start := 0, 0
	for i := 0; i < len(s); i += tokenLength(s[i:]) {
		switch c := s[i]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			if depth--; depth < 0 {
				return nil
			}
		case c == '"':
			if _, err := strconv.QuotedPrefix(s[i:]); err != nil {
				return nil
			}
		case depth > 0:
		case c == ',' && strings.HasPrefix(s[i:], ", "):
			parts, start = append(parts, s[start:i]), i+2
			i++
		case c == ' ' || c == '\n' || c == '\t':
			return nil
		}
	}
	if depth != 0 || start >= len(s) {
		return nil
	}
	return append(parts, s[start:])
}

// describes reports whether s stands for a kind of value instead of being one.
func describes(s string) bool {
	if s == "" {
		return false
	}
	switch strings.ToLower(s) {
	case "error", "err", "errors", "none", "nothing", "something", "anything", "some", "any", "empty", "zero", "one", "two", "success",
		"failure", "panic", "more", "less", "fewer", "same", "different", "equal", "match", "positive", "negative", "it", "_":
		return true
	}
	if s == "<nil>" || s[0] == '"' {
		return false
	}
	return strings.HasPrefix(s, "non-") || strings.HasPrefix(s, "no ") || strings.HasPrefix(s, "not ") ||
		strings.ContainsAny(s[:1], "<>!~") || strings.ContainsAny(s[len(s)-1:], ".:!?+") ||
		slices.ContainsFunc([]string{"..", "==", "!=", "<=", ">="}, func(op string) bool { return strings.Contains(s, op) })
}

func isProse(s string) bool {
	return s != "nil" && s != "true" && s != "false" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz-") == ""
}
