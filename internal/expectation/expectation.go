// Package expectation reads the expected and the actual value out of a failed
// test's message. It answers only when the message leaves no doubt: a wrong
// pair would send the reader after a fault that is not there.
package expectation

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// maxMessage is the size past which a message is left unread.
const maxMessage = 1 << 20

// Parse returns the two sides of the assertion that message reports, or nil.
// The message is what the test logged, without the "file:line: " before it.
func Parse(message string) *event.Expectation {
	if len(message) > maxMessage || strings.Contains(message, " bytes cut …]") {
		return nil
	}
	message = clean(message)
	if b, ok := readTestify(message); ok {
		return b.expectation()
	}
	if g, ok := readGomega(message); ok {
		return g.expectation()
	}
	if rest, ok := strings.CutPrefix(message, "assertion failed: "); ok {
		return gotestTools(rest)
	}
	if x, isDiff := labelledDiff(message); isDiff {
		return x
	}
	return phrase(message)
}

// Headline reduces the block that testify or Gomega prints to the part that
// matters. Any other message loses only the blank space around it.
func Headline(message string) string {
	message = clean(message)
	if b, ok := readTestify(message); ok {
		return b.headline()
	}
	if g, ok := readGomega(message); ok && g.short() {
		return g.headline()
	}
	return message
}

func clean(message string) string {
	return strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n"))
}

// pair is nil for two sides that read the same: they differ in a way that the text does not show.
func pair(matcher string, expected, actual json.RawMessage) *event.Expectation {
	if bytes.Equal(expected, actual) {
		return nil
	}
	return &event.Expectation{Matcher: matcher, Expected: expected, Actual: actual}
}

// value turns printed Go into JSON: numbers, booleans, nil and quoted strings
// as themselves, and anything else as its text.
func value(s string) json.RawMessage {
	switch {
	case s == "nil" || s == "<nil>":
		return json.RawMessage("null")
	case s == "true" || s == "false" || isNumber(s):
		return json.RawMessage(s)
	}
	if u, ok := unquote(s); ok {
		return text(u)
	}
	return text(s)
}

func isNumber(s string) bool {
	return s != "" && (s[0] == '-' || isDigit(s[0])) && isDigit(s[len(s)-1]) && json.Valid([]byte(s))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// unquote leaves a string of bytes that are not text in its quoted form, which JSON can carry.
func unquote(s string) (string, bool) {
	u, err := strconv.Unquote(s)
	return u, err == nil && s[0] != '\'' && u == strings.ToValidUTF8(u, "")
}

func text(s string) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// A side is what a word such as "want" or "got" stands for.
type side int

const (
	neither side = iota
	expected
	actual
)

func sideOf(word string) side {
	switch strings.ToLower(word) {
	case "want", "wanted", "wants", "expect", "expected", "expecting", "exp":
		return expected
	case "got", "have", "actual", "received":
		return actual
	}
	return neither
}
