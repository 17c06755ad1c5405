package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/pawlspec/pawl/internal/event"
)

const (
	valueColumns = 100 // of a value shown on one line
	diffLines    = 60
)

// compare lays out an expectation, a line a span: two aligned values, or a diff.
func compare(x *event.Expectation) []span {
	if x == nil || len(x.Expected) == 0 || len(x.Actual) == 0 {
		return nil
	}
	want, got := spread(x.Expected), spread(x.Actual)
	if !x.Negated && want != got && strings.Contains(want, "\n") && strings.Contains(got, "\n") {
		return diff(want, got)
	}
	want, got = inline(x.Expected), inline(x.Actual)
	if x.Negated {
		return []span{{good, "expected  " + clip("not "+verb(x.Matcher)+want, valueColumns)}, {bad, "     got  " + clip(got, valueColumns)}}
	}
	if v := verb(x.Matcher); v != "" {
		return []span{{good, "expected  " + clip(v+want, valueColumns)}, {bad, "     got  " + clip(got, valueColumns)}}
	}
	a, b := []rune(want), []rune(got)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same > valueColumns/2 && max(len(a), len(b)) > valueColumns {
		const lead = 30
		a, b = append([]rune("…"), a[same-lead:]...), append([]rune("…"), b[same-lead:]...)
		same = lead + 1
	}
	lines := []span{{good, "expected  " + clip(string(a), valueColumns)}, {bad, "     got  " + clip(string(b), valueColumns)}}
	if same >= 12 && want != got {
		lines = append(lines, span{faint, strings.Repeat(" ", 10+columns(string(a[:same]))) + "^"})
	}
	return lines
}

// verb words a matcher that is not plain equality, such as "ToContain", to stand before its value.
func verb(matcher string) string {
	var b strings.Builder
	for _, r := range matcher {
		if 'A' <= r && r <= 'Z' {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
	}
	words := strings.ToLower(strings.TrimSpace(b.String()))
	switch words {
	case "to equal", "to be", "to be true", "to be false", "to be nil":
		return ""
	}
	if strings.HasPrefix(words, "to ") {
		return words + " "
	}
	return ""
}

// inline writes a value on one line. Strings are quoted, so that spaces and
// escapes show, except for the text of a composite value.
func inline(v json.RawMessage) string {
	var s string
	switch {
	case string(v) == "null":
		return "nil"
	case json.Unmarshal(v, &s) != nil:
		return safeLine(string(v))
	case s != "" && strings.ContainsAny(s[len(s)-1:], ")]}") && s[0] != ' ' && safeLine(s) == s:
		return s
	}
	return strconv.Quote(s)
}

// spread writes a value over as many lines as it has parts.
func spread(v json.RawMessage) string {
	var s string
	if json.Unmarshal(v, &s) == nil {
		return s
	}
	var b bytes.Buffer
	if len(v) <= valueColumns/2 || json.Indent(&b, v, "", "  ") != nil {
		return string(v)
	}
	return b.String()
}

func diff(want, got string) []span {
	lines := []span{{good, "- expected"}, {bad, "+ got"}}
	// Carriage returns and a last line feed must show, or two texts could differ invisibly.
	want, got = strings.ReplaceAll(want, "\r", `\r`)+"\n", strings.ReplaceAll(got, "\r", `\r`)+"\n"
	body := strings.Split(strings.TrimSuffix(udiff.Unified("", "", want, got), "\n"), "\n")
	body = body[min(2, len(body)):]
	for i, line := range body {
		switch {
		case i == diffLines:
			return append(lines, span{faint, fmt.Sprintf("… %d more lines", len(body)-i)})
		case strings.HasPrefix(line, "@@") && i == 0:
			lines = append(lines, span{})
		case strings.HasPrefix(line, "@@"):
			lines = append(lines, span{faint, "  …"})
		case line != "":
			lines = append(lines, span{diffTone(line), line[:1] + " " + clip(line[1:], 2*valueColumns)})
		}
	}
	return lines
}

func diffTone(line string) tone {
	switch {
	case strings.HasPrefix(line, "-"):
		return good
	case strings.HasPrefix(line, "+"):
		return bad
	}
	return plain
}

// explain lays out an example's message and expectation, and says neither twice.
func explain(e event.Example) []span {
	var lines []span
	message := strings.TrimSpace(event.Cut(e.Message))
	hasDiff := strings.Contains(message, "\n-") && strings.Contains(message, "\n+")
	for line := range strings.Lines(message) {
		s := span{plain, strings.TrimRight(line, "\r\n")}
		if hasDiff {
			s.Tone = diffTone(line)
		}
		lines = append(lines, s)
	}
	if values := compare(e.Expectation); values != nil && !hasDiff {
		if len(lines) > 0 {
			lines = append(lines, span{})
		}
		lines = append(lines, values...)
	}
	return lines
}
