package foreign

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/result"
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// What the first line of a failure says of its kind.
var (
	assertion = pattern(`^([\w.$:]*(Assert\w*|ComparisonFailure|TestFailedException|MultipleFailures\w*|ExpectationNotMet\w*)\b|assert\b|(ASSERT FAILED|Assertion Failed)|Failed: |` +
		`(Error: )?(expect\(|expect\.|expected |Snapshot |promise (resolved|rejected)|Missing expected)|org\.mockito\.exceptions\.verification|\[XPASS\(strict\)\])`)
	unloadable = pattern(`^(ModuleNotFoundError|ImportError|SyntaxError|IndentationError|[\w.]*(NoClassDefFoundError|ClassNotFoundException))\b|^Error.*(Cannot find (module|package)|Failed to (load|resolve))`)
	timedOut   = pattern(`(?i)^(\w+: )?(thrown: ")?((test|hook|function) timed out|exceeded timeout|timeout\b)|^(\*\* \()?[\w.]*(TestTimedOutException|ExUnit\.TimeoutError)|^test timeout`)
	thrown     = pattern(`^(\*\* \(|\(|thrown: )|^[\w.$]*(Error|Exception|Throwable|Exit|Interrupt)\b|^[a-z_][\w.]*\.[A-Z]\w*(:|$)|^[A-Z][a-z]+[A-Z]\w*(: |$)`)
	framed     = pattern(`File "([^"]+)", line (\d+)|at (?:\S+/)?([\w.$]+)\.[^.(\n]+\(([\w$]+\.\w+):(\d+)\)|\((\S[^()\n]*\.\w+):(\d+):\d+\)|([^\s():"'<>]*(?::[/\\][^\s():"']*)?\.\w+):(\d+)`)
	// exUnitHeading is the number, name and place with which ExUnit begins a failure.
	exUnitHeading = pattern(`^\d+\) .*\n +\S+\.exs:\d+\n +`)
	stackLine     = pattern(`^\s*(at |❯ |⎯|Serialized Error|note: run with|stack backtrace:|stacktrace:)`)
)

// A verdict is what a failure comes to.
type verdict struct {
	state   event.State
	cause   event.Cause
	message string
	// frames are the places in the project's own files, innermost first.
	frames []string
}

// judge tells an assertion that did not hold from anything else that went wrong. test is the
// file that declares the test or the step.
func (r *Runner) judge(o result.Outcome, test string) verdict {
	switch o.Status {
	case result.Passed:
		return verdict{state: event.Passing}
	case result.Skipped:
		return verdict{state: event.Skipped, message: when(o.Message != "true", event.FirstLine(o.Message))}
	case result.Pending, result.Undefined:
		return verdict{state: event.Pending, message: when(o.Message != "true", o.Message)}
	case result.Ambiguous:
		return verdict{state: event.Error, cause: event.Ambiguous, message: event.Cut(cmp.Or(o.Message, o.Text))}
	}
	o.Message, o.Text = strings.TrimSpace(ansi.Strip(o.Message)), strings.TrimSpace(ansi.Strip(event.Cut(o.Text)))
	if heading := exUnitHeading().FindString(o.Text); heading != "" {
		o.Message, o.Text = "", strings.ReplaceAll(o.Text[len(heading):], "\n     ", "\n")
	}
	v := verdict{state: event.Error, cause: event.Panic, frames: r.frames(o.Text + "\n" + event.Cut(o.Message))}
	head, message := headline(o)
	v.message = event.Cut(message)
	file, line, _ := event.SplitAt(append(v.frames, "")[0])
	switch isRust := strings.Contains(o.Text, "panicked at") && path.Ext(file) == ".rs"; {
	case timedOut().MatchString(head), o.Type == "testTimeoutFailure":
		v.cause = event.Timeout
	case strings.HasPrefix(o.Message, "failed on "), o.Type == "hookFailed", o.Type == "cancelledByParent", strings.Contains(o.Text, ".__ex_unit_"),
		slices.ContainsFunc(v.frames, r.inHook):
		v.cause = event.Setup
	case unloadable().MatchString(head):
		v.cause = event.Build
	case strings.Contains(o.Text, "did not panic as expected"), strings.Contains(o.Text, "panic did not contain expected"):
		v.state, v.cause = event.Failing, ""
	case file != "" && r.isCode(file, line) && (file != test || r.Inline): // also an assertion of the code's own
	case isRust && !strings.Contains(r.Outline(file).Line(line), "assert"):
	case assertion().MatchString(head), isRust, o.Status == result.Failed && !thrown().MatchString(head):
		v.state, v.cause = event.Failing, ""
	}
	return v
}

// headline returns the line that names a failure's kind, and the failure's message.
func headline(o result.Outcome) (head, message string) {
	text := o.Text
	if _, cause, ok := strings.Cut(text, "\n  cause: "); ok && o.Type == "testCodeFailure" { // Node wraps the error
		return event.FirstLine(cause), o.Message
	}
	if _, rest, ok := strings.Cut(text, "panicked at "); ok {
		_, text, _ = strings.Cut(rest, "\n")
		o.Message, o.Type = "", ""
	} else if i := strings.LastIndex(text, "\nE   "); i >= 0 && o.Message == "collection failure" {
		o.Message = strings.TrimSpace(text[i+2:])
	} else if i := strings.LastIndexByte(text, '\n'); strings.Contains(text, "Traceback (most recent call last)") && !strings.HasPrefix(text, "Assertion Failed") && o.Message == "" {
		o.Message = text[i+1:]
	}
	lines := strings.Split(strings.TrimSpace(strings.TrimPrefix(text, "● Test suite failed to run")), "\n")
	if end := slices.IndexFunc(lines, stackLine().MatchString); end >= 0 {
		lines = lines[:end]
	}
	message = cmp.Or(o.Message, strings.TrimSpace(strings.Join(lines, "\n")))
	if head = event.FirstLine(message); o.Type != "" && !strings.Contains(o.Type, " ") && !strings.HasPrefix(head, o.Type) {
		if head = o.Type + ": " + head; !assertion().MatchString(head) && thrown().MatchString(o.Type) {
			message = strings.TrimSuffix(o.Type+": "+message, ": ")
		}
	}
	return head, message
}

func (r *Runner) inHook(at string) bool {
	file, line, _ := event.SplitAt(at)
	return r.IsTest(file) && r.Outline(file).InHook(line)
}

// isCode reports whether a line is part of the code under test.
func (r *Runner) isCode(file string, line int) bool {
	return r.IsSource(file) && (!r.Inline || !slices.ContainsFunc(r.Outline(file).Inline(), func(span [2]int) bool { return span[0] <= line && line <= span[1] }))
}

// frames finds the project's own lines in a stack trace.
func (r *Runner) frames(text string) (frames []string) {
	for _, m := range framed().FindAllStringSubmatch(text, 200) {
		file := m[1] + m[6] + m[8]
		if m[3] != "" {
			file = path.Join(path.Dir(strings.ReplaceAll(m[3], ".", "/")), m[4])
		}
		line, _ := strconv.Atoi(m[2] + m[5] + m[7] + m[9]) // too many digits are no line
		if file = r.place(file); file != "" {
			frames = append(frames, event.At(file, line))
		}
	}
	if len(frames) > 0 && strings.Contains(frames[0], ".py:") {
		slices.Reverse(frames)
	}
	return frames
}

var (
	vitestPair = pattern(`^expected (.+?) to (not )?(be|deeply equal|strictly equal) (.+?)(?: // Object\.is equality)?$`)
	jestPair   = pattern(`^(?:Error: )?expect\(received\)\.(toBe|toEqual|toStrictEqual)\(expected\).*\n\nExpected: (.+)\nReceived: (.+)$`)
	nodePair   = pattern(`Expected values to be strictly equal:\n\n(.+) !== (.+)`)
	junitPair  = pattern(`expected: ?<(.*)> but was: ?<(.*)>$`)
)

// expectation reads the two sides out of a message that says which is which.
func expectation(message string) *event.Expectation {
	var x event.Expectation
	var expected, actual string
	if m := vitestPair().FindStringSubmatch(message); m != nil {
		x.Matcher, x.Negated = map[string]string{"be": "toBe", "deeply equal": "toEqual", "strictly equal": "toStrictEqual"}[m[3]], m[2] != ""
		actual, expected = m[1], m[4]
	} else if m := jestPair().FindStringSubmatch(message); m != nil {
		x.Matcher, expected, actual = m[1], m[2], m[3]
	} else if m := nodePair().FindStringSubmatch(message); m != nil {
		x.Matcher, actual, expected = "strictEqual", m[1], m[2]
	} else if m := junitPair().FindStringSubmatch(message); m != nil && !strings.Contains(message, "[") { // brackets mark where texts differ
		x.Matcher, expected, actual = "assertEquals", m[1], m[2]
	}
	if x.Expected, x.Actual = value(expected), value(actual); x.Expected == nil || x.Actual == nil {
		return nil
	}
	return &x
}

// value returns a number, a truth value or a whole string as JSON, and anything else as nil.
func value(text string) json.RawMessage {
	if len(text) > 1 && text[0] == '\'' && text[len(text)-1] == '\'' && !strings.ContainsAny(text[1:len(text)-1], `'"\`) {
		text = `"` + text[1:len(text)-1] + `"`
	}
	if text = strings.TrimPrefix(text, "+"); !json.Valid([]byte(text)) || strings.Contains(text, "…") {
		return nil
	}
	return json.RawMessage(text)
}
