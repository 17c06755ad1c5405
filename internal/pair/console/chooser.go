package console

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// A chooser is the three options of a question, and the note being written.
type chooser struct {
	at     Choice
	noting bool
	note   []rune
}

func newChooser() *chooser { return &chooser{at: Yes} }

// update takes a key or a paste, and reports whether it settles the question.
func (c *chooser) update(msg tea.Msg) (Answer, bool) {
	if paste, ok := msg.(tea.PasteMsg); ok { // a paste never answers
		c.noting, c.note = true, append(c.note, []rune(paste.Content)...)
	}
	key, ok := msg.(tea.KeyPressMsg)
	if !ok {
		return Answer{}, false
	}
	note := strings.TrimSpace(string(c.note))
	switch name := key.String(); {
	case name == "ctrl+c" || name == "ctrl+d":
		return Answer{}, true
	case name == "enter":
		return Answer{c.at, note}, true
	case name == "esc" && c.noting:
		c.noting, c.note = false, nil
	case name == "esc":
		return Answer{No, note}, true
	case name == "tab":
		c.noting = !c.noting
	case name == "up":
		c.at = max(c.at-1, Yes)
	case name == "down":
		c.at = min(c.at+1, No)
	case c.noting && name == "backspace":
		c.note = c.note[:max(len(c.note)-1, 0)]
	case c.noting:
		c.note = append(c.note, []rune(key.Text)...)
	case choiceOf(key.Text) != Unanswered:
		return Answer{choiceOf(key.Text), note}, true
	case strings.TrimSpace(key.Text) != "": // the start of a sentence, whose "a" must not mean always
		c.at, c.noting, c.note = No, true, append(c.note, []rune(key.Text)...)
	}
	return Answer{}, false
}

func (c *chooser) view(width int, color bool) (rows []string) {
	for i, label := range []string{"Yes", "Yes, always for this kind (until exit)", "No"} {
		row := paint(Plain, fmt.Sprintf("  %d. %s", i+1, label), color)
		if Choice(i+1) == c.at {
			row = paint(Accent, fmt.Sprintf("> %d. %s", i+1, label), color)
		}
		rows = append(rows, row)
	}
	last := paint(Faint, "  y/a/n, or arrows and Enter · Esc is no · Tab adds a note", color)
	if c.noting || len(c.note) > 0 {
		note := paint(Plain, strings.Join(strings.Fields(string(c.note)+"_"), " "), color)
		last = "  note: " + ansi.TruncateLeft(note, ansi.StringWidth(note)-(width-10), "…")
	}
	return append(rows, last)
}

// An inlineChooser is a chooser below the output of a command.
type inlineChooser struct {
	*chooser
	color  bool
	width  int
	done   bool
	answer Answer
}

func (*inlineChooser) Init() tea.Cmd { return nil }

func (c *inlineChooser) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if size, ok := msg.(tea.WindowSizeMsg); ok {
		c.width = size.Width
	}
	if !c.done {
		if c.answer, c.done = c.update(msg); c.done {
			return c, tea.Quit
		}
	}
	return c, nil
}

func (c *inlineChooser) View() tea.View {
	if c.done {
		return tea.NewView("")
	}
	return tea.NewView(strings.Join(c.view(c.width, c.color), "\n"))
}
