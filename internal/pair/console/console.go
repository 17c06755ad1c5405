// Package console owns how pair mode meets a person: a full screen in a terminal, or
// plain lines anywhere else, and the one chooser that both put questions with.
package console

import (
	"context"
	"strings"

	"github.com/pawlspec/pawl/internal/report"
)

// A Console shows a conversation and takes its input. It is safe for concurrent use,
// with one caller at a time that waits for input.
type Console interface {
	// Say adds lines to the transcript.
	Say(tone Tone, text string)
	// Stream adds a piece of the model's prose. An empty piece, like anything said, ends it.
	Stream(piece string)
	// Ask waits for the answer to a question.
	Ask(ctx context.Context, question string) Answer
	// Read waits for the next input, and reports false when there is no more. The
	// context that it returns ends if the person interrupts the work on that input.
	Read(ctx context.Context) (string, context.Context, bool)
	// Show sets the status bar, and Suggest the command that Tab takes.
	Show(Status)
	Suggest(command string)
}

// Status is what the status bar says.
type Status struct {
	Role, Suite, Model string
	SuiteTone          Tone
}

// Tone is the look of some text.
type Tone int

// The tones. Only Painted text may hold escape codes: in the others they are spelt out.
const (
	Plain Tone = iota
	Faint
	Strong
	Good
	Warn
	Bad
	Accent
	Diff // a unified diff, coloured line by line
	Painted
)

// paint returns one line as it goes to a terminal.
func paint(tone Tone, line string, color bool) string {
	if tone == Painted {
		return line
	}
	line = report.Safe(line)
	if tone == Diff {
		tone = map[string]Tone{"+": Good, "-": Bad, "@": Faint}[line[:min(1, len(line))]]
	}
	code := map[Tone]string{Faint: "2", Strong: "1", Good: "32", Warn: "33", Bad: "31", Accent: "36"}[tone]
	if !color || code == "" || line == "" {
		return line
	}
	return "\x1b[" + code + "m" + line + "\x1b[m"
}

func linesOf(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

// Choice is one of the chooser's options.
type Choice int

// The choices. The zero value is that of a question which nobody answered.
const (
	Unanswered Choice = iota
	Yes
	Always // yes, and to each question of this kind until exit
	No
)

// An Answer is a choice, with any note that the person attached.
type Answer struct {
	Choice Choice
	Note   string
}

// Agreed reports whether the answer is a yes of either kind.
func (a Answer) Agreed() bool { return a.Choice == Yes || a.Choice == Always }

func (a Answer) String() string {
	word := [...]string{"no answer", "yes", "always", "no"}[a.Choice]
	if a.Note == "" {
		return word
	}
	return word + ", " + a.Note
}

func choiceOf(word string) Choice {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "1", "y", "yes":
		return Yes
	case "2", "a", "always":
		return Always
	case "3", "n", "no":
		return No
	}
	return Unanswered
}

// parseAnswer reads a line such as "3, make it a feature". One that starts with no choice is a no.
func parseAnswer(line string) Answer {
	word, note, _ := strings.Cut(line, ",")
	if choice := choiceOf(word); choice != Unanswered {
		return Answer{choice, strings.TrimSpace(note)}
	}
	return Answer{No, strings.TrimSpace(line)}
}
