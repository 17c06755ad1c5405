package expectation

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/event"
)

var (
	legend = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([-+])([A-Za-z]+)[ ,/]+([-+])([A-Za-z]+)\)?:?`)
	})
	unequal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(.*) \((?:(.+) )?([^ ]+)\) != (.*?) \((?:([^:]+) )?([^ ]+)\)(?:: .*)?$`)
	})
)

// labelledDiff reads go-cmp's output under a legend such as "(-want +got)".
// Without a legend nothing says which side is which.
func labelledDiff(message string) (x *event.Expectation, isDiff bool) {
	for _, m := range legend().FindAllStringSubmatchIndex(message, 4) {
		first, second := sideOf(message[m[4]:m[5]]), sideOf(message[m[8]:m[9]])
		if first == neither || second == neither || first == second || message[m[2]] == message[m[6]] {
			continue
		}
		minus, plus, ok := diffSides(message[m[1]:])
		if !ok {
			return nil, true
		}
		if (first == expected) != (message[m[2]] == '-') {
			minus, plus = plus, minus
		}
		return pair("cmp.Diff", minus, plus), true
	}
	return nil, false
}

// diffSides rebuilds the two values that a go-cmp diff compares.
func diffSides(diff string) (minus, plus json.RawMessage, ok bool) {
	// go-cmp picks between a space and a no-break space at random.
	diff = strings.ReplaceAll(diff, "\u00a0", " ")
	lines := strings.Split(strings.TrimSpace(diff), "\n")
	if !strings.HasPrefix(lines[0], "- ") && !strings.HasPrefix(lines[0], "+ ") {
		lines[0] = "  " + lines[0]
	}
	var a, b []string
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "- "):
			a = append(a, line[2:])
		case strings.HasPrefix(line, "+ "):
			b = append(b, line[2:])
		case strings.HasPrefix(line, "  "):
			a, b = append(a, line[2:]), append(b, line[2:])
		default:
			return nil, nil, false
		}
	}
	return diffValue(a), diffValue(b), true
}

// diffValue unwraps a lone value, which go-cmp prints as "int(", "1," and ")".
func diffValue(lines []string) json.RawMessage {
	if len(lines) == 3 && strings.HasSuffix(lines[0], "(") && lines[2] == ")" {
		return value(strings.TrimSuffix(strings.TrimSpace(lines[1]), ","))
	}
	return text(strings.Join(lines, "\n"))
}

// gotestTools reads what follows "assertion failed: ".
func gotestTools(message string) *event.Expectation {
	if lines := strings.SplitN(strings.TrimSpace(message), "\n", 3); len(lines) == 3 {
		left, hasLeft := strings.CutPrefix(lines[0], "--- ")
		right, hasRight := strings.CutPrefix(lines[1], "+++ ")
		x, y, ok := diffSides(lines[2])
		if !hasLeft || !hasRight || !ok || strings.HasPrefix(lines[2], "@@") {
			return nil
		}
		return ordered("DeepEqual", strings.TrimPrefix(left, "←"), x, strings.TrimPrefix(right, "→"), y)
	}
	m := unequal().FindStringSubmatch(message)
	if m == nil || strings.Count(message, " != ") > 1 {
		return phrase(message)
	}
	return ordered("Equal", m[2], object{m[3], m[1]}.value(), m[5], object{m[6], m[4]}.value())
}

// ordered tells the sides by the expressions that gave them. The package's own
// order is actual, expected; a literal has no expression and is what was expected.
func ordered(matcher, xSource string, x json.RawMessage, ySource string, y json.RawMessage) *event.Expectation {
	isExpected := func(source string) bool {
		source = strings.ToLower(source)
		return source == "" || strings.Contains(source, "want") || strings.Contains(source, "expect")
	}
	if isExpected(xSource) && !isExpected(ySource) {
		return pair(matcher, x, y)
	}
	return pair(matcher, y, x)
}
