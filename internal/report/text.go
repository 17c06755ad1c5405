package report

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/pawlspec/pawl/internal/event"
)

// safe spells out whatever a terminal or an XML parser would act on or refuse,
// so that users' text stays text. Line feeds and tabs remain.
func safe(s string) string {
	if !strings.ContainsFunc(s, hostile) {
		return s
	}
	var b strings.Builder
	for s = strings.ReplaceAll(s, "\r\n", "\n"); s != ""; {
		r, n := utf8.DecodeRuneInString(s)
		switch {
		case n == 1 && hostile(r):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case r != utf8.RuneError && hostile(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}

func hostile(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0x2028 || r == 0x2029 || utf8.RuneError <= r && r <= 0xffff
}

// safeLine is safe for text that has to stay on one line.
func safeLine(s string) string { return strings.ReplaceAll(safe(s), "\n", `\n`) }

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

// printed tidies what a test wrote. Its colours go, since they would show as codes.
func printed(output string) string {
	if strings.Contains(output, "\x1b[") {
		output = colourCode().ReplaceAllString(output, "")
	}
	return strings.TrimRight(event.Cut(output), " \r\n")
}

func runeColumns(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.Is(unicode.Mn, r):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

func columns(s string) (n int) {
	for _, r := range s {
		n += runeColumns(r)
	}
	return n
}

// clip shortens s to n columns.
func clip(s string, n int) string {
	if len(s) <= n || columns(s) <= n {
		return s
	}
	for i, r := range s {
		if n -= runeColumns(r); n < 1 {
			return s[:i] + "…"
		}
	}
	return s
}

func duration(ms float64) string {
	switch {
	case ms < 1000:
		return fmt.Sprintf("%.0fms", ms)
	case ms < 60_000:
		return fmt.Sprintf("%.1fs", ms/1000)
	}
	return (time.Duration(ms) * time.Millisecond).Round(time.Second).String()
}

// command writes a rerun as a person would type it into a shell.
func command(argv []string) string {
	words := []string{"pawl"}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
	}
	for _, arg := range argv {
		switch {
		case arg == "--format=agent":
		case arg == "" || strings.ContainsFunc(arg, special):
			words = append(words, "'"+strings.ReplaceAll(arg, "'", `'\''`)+"'")
		default:
			words = append(words, arg)
		}
	}
	return strings.Join(words, " ")
}

// rerun is the command that runs one example again, or "".
func rerun(e event.Example) string {
	switch {
	case len(e.RerunArgv) > 0:
		return command(e.RerunArgv)
	case e.Rerun != "":
		return "pawl " + e.Rerun
	}
	return ""
}

// A tone is the meaning of a piece of text, which a terminal and a page each turn into a colour.
type tone string

const (
	plain  tone = ""
	good   tone = "good"
	bad    tone = "bad"
	warn   tone = "warn"
	faint  tone = "faint"
	strong tone = "strong"
	link   tone = "link"
)

// A span is text in one tone.
type span struct {
	Tone tone
	Text string
}

func mark(s event.State) span {
	switch s {
	case event.Passing:
		return span{good, "✓"}
	case event.Failing, event.Error:
		return span{bad, "✗"}
	case event.Pending:
		return span{warn, "?"}
	case event.Risky:
		return span{warn, "!"}
	}
	return span{faint, "-"}
}

func checkMark(s event.CheckState) span {
	switch s {
	case event.CheckPassed:
		return mark(event.Passing)
	case event.CheckFailed:
		return mark(event.Failing)
	}
	return mark(event.Skipped)
}

// counts lists the totals that are not zero.
func counts(s event.Summary) []span {
	var parts []span
	add := func(n int, t tone, text string) {
		if n > 0 {
			parts = append(parts, span{t, text})
		}
	}
	add(s.Passing, good, fmt.Sprint(s.Passing, " passing"))
	add(s.Failing, bad, fmt.Sprint(s.Failing, " failing"))
	add(s.Errors, bad, event.Count(s.Errors, "error"))
	add(s.Pending, warn, fmt.Sprint(s.Pending, " pending"))
	add(s.Risky, warn, fmt.Sprint(s.Risky, " risky"))
	add(s.NotRun, warn, fmt.Sprint(s.NotRun, " not run"))
	add(s.Skipped, faint, fmt.Sprint(s.Skipped, " skipped"))
	return parts
}

// baseOf names the base of a command, or is "" if it has none.
func baseOf(e event.RunStarted) string {
	switch {
	case e.Base != "" && e.BaseReason != "":
		return "base " + e.Base + " (" + e.BaseReason + ")"
	case e.Base != "":
		return "base " + e.Base
	}
	return e.BaseReason
}

// A texter is an event from outside this package's knowledge that can describe itself.
type texter interface{ Text() string }

// Safe spells out the characters of s that a terminal would act on.
func Safe(s string) string { return safe(s) }

// Command writes pawl's arguments as a line for a shell.
func Command(argv []string) string { return command(argv) }
