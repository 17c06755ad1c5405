package expectation

import (
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// A testifyBlock is the table of labels and values that testify logs.
type testifyBlock struct {
	problem  string // under "Error:", without the diff
	diff     string
	messages string // the user's own words
}

// readTestify reads the first block. Its lines are a label or padding, a tab, and text.
func readTestify(message string) (testifyBlock, bool) {
	if !strings.HasPrefix(message, "Error Trace:") {
		return testifyBlock{}, false
	}
	fields := map[string][]string{}
	label := ""
	for line := range strings.SplitSeq(message, "\n") {
		line = strings.TrimPrefix(strings.TrimLeft(line, " "), "\t")
		head, rest, _ := strings.Cut(line, "\t")
		if head = strings.TrimSpace(head); head != "" {
			if fields[head] != nil {
				break
			}
			label = head
		}
		fields[label] = append(fields[label], rest)
	}
	problem, diff, _ := strings.Cut(strings.Join(fields["Error:"], "\n"), "\n\nDiff:\n")
	return testifyBlock{
		problem:  strings.TrimSpace(problem),
		diff:     strings.TrimSpace(diff),
		messages: strings.TrimSpace(strings.Join(fields["Messages:"], "\n")),
	}, fields["Error:"] != nil
}

// sides reads a title followed by "expected: …" and "actual  : …".
func (b testifyBlock) sides() (title, want, got string, ok bool) {
	lines := strings.Split(b.problem, "\n")
	if len(lines) != 3 {
		return "", "", "", false
	}
	want, hasWant := strings.CutPrefix(lines[1], "expected: ")
	got, hasGot := strings.CutPrefix(lines[2], "actual  : ")
	return strings.TrimSpace(lines[0]), want, got, hasWant && hasGot
}

func (b testifyBlock) expectation() *event.Expectation {
	if title, want, got, ok := b.sides(); ok {
		matcher := "Equal"
		if title == "Error message not equal:" {
			matcher = "EqualError"
		}
		return pair(matcher, value(want), value(got))
	}
	switch b.problem {
	case "Should be true":
		return pair("True", value("true"), value("false"))
	case "Should be false":
		return pair("False", value("false"), value("true"))
	}
	if got, ok := strings.CutPrefix(b.problem, "Expected nil, but got: "); ok {
		return pair("Nil", value("nil"), value(got))
	}
	if got, ok := strings.CutPrefix(b.problem, "Should not be: "); ok {
		return &event.Expectation{Matcher: "Equal", Expected: value(got), Actual: value(got), Negated: true}
	}
	if rest, got, ok := cutLast(b.problem, " item(s), but has "); ok {
		if _, want, ok := cutLast(rest, " should have "); ok && isNumber(want) && isNumber(got) {
			return pair("Len", value(want), value(got))
		}
	}
	return nil
}

// oneLine is the most that two values may take and still share a line.
const oneLine = 100

func (b testifyBlock) headline() string {
	s := b.problem
	title, want, got, ok := b.sides()
	switch {
	case ok && len(want)+len(got) <= oneLine:
		s = title + " expected " + want + ", actual " + got
	case ok && b.diff != "":
		s = title + "\n" + b.diff
	case b.diff != "":
		s += "\n" + b.diff
	case strings.Count(s, "\n") == 1:
		s = strings.Replace(s, ":\n", ": ", 1)
	}
	if b.messages != "" {
		return b.messages + "\n" + s
	}
	return s
}

func cutLast(s, sep string) (before, after string, found bool) {
	i := strings.LastIndex(s, sep)
	if i < 0 {
		return s, "", false
	}
	return s[:i], s[i+len(sep):], true
}
