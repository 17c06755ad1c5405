package console

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/pawlspec/pawl/internal/store"
)

// An input is the text being written, with what was sent before.
type input struct {
	area       textarea.Model
	suggestion string
	history    []string
	// recalled is the place in history being shown, and draft what was there before going back.
	recalled int
	draft    string
	// pastes pairs each long paste with the label that stands for it.
	pastes []string
}

const inputRows = 6

func newInput() *input {
	area := textarea.New()
	area.ShowLineNumbers, area.DynamicHeight = false, true
	area.MinHeight, area.MaxHeight, area.MaxContentHeight, area.MaxWidth = 1, inputRows, 10000, 0
	area.KeyMap.InsertNewline.SetKeys("shift+enter", "alt+enter", "ctrl+j")
	area.KeyMap.Paste.SetEnabled(false) // the terminal pastes; this would run a clipboard program
	area.SetPromptFunc(2, func(info textarea.PromptInfo) string {
		if info.LineNumber == 0 {
			return "> "
		}
		return "  "
	})
	area.SetStyles(textarea.Styles{
		Focused: textarea.StyleState{Placeholder: lipgloss.NewStyle().Faint(true), Selection: lipgloss.NewStyle().Reverse(true)},
		Cursor:  textarea.CursorStyle{Shape: tea.CursorBar, Blink: true},
	})
	area.SetVirtualCursor(false)
	area.SetHeight(1)
	area.Focus()
	return &input{area: area}
}

func (in *input) empty() bool { return in.area.Value() == "" }

func (in *input) suggest(command string) {
	in.suggestion = command
	in.fit(in.area.Width() + 2)
}

func (in *input) fit(width int) {
	in.area.SetWidth(width)
	in.area.Placeholder = shorten(paint(Plain, in.suggestion, false), width-3)
}

func (in *input) key(key tea.KeyPressMsg) {
	switch name := key.String(); {
	case (name == "tab" || name == "right") && in.empty():
		in.area.SetValue(in.suggestion)
	case name == "tab" && strings.HasPrefix(in.suggestion, in.area.Value()):
		in.area.SetValue(in.suggestion)
	case name == "up" && in.area.Line() == 0 && in.area.LineInfo().RowOffset == 0:
		in.recall(-1)
	case name == "down" && in.area.Line() == in.area.LineCount()-1 && in.area.LineInfo().RowOffset+1 >= in.area.LineInfo().Height:
		in.recall(+1)
	default:
		in.area, _ = in.area.Update(key)
	}
}

func (in *input) recall(step int) {
	to := in.recalled + step
	if to < 0 || to > len(in.history) {
		return
	}
	if in.recalled == len(in.history) {
		in.draft = in.area.Value()
	}
	if in.recalled = to; to == len(in.history) {
		in.area.SetValue(in.draft)
	} else {
		in.area.SetValue(in.history[to])
	}
}

// paste inserts text. The editor would turn tabs into spaces and drop lines past
// its limit, so anything but a short paste waits outside it, under a label.
func (in *input) paste(text string) {
	text = store.Lines([]byte(text))
	if lines := len(linesOf(text)); lines > inputRows || len(text) > 500 || strings.Contains(text, "\t") {
		label := fmt.Sprintf("[paste %d: %d lines]", len(in.pastes)/2+1, lines)
		in.pastes, text = append(in.pastes, label, text), label
	}
	in.area, _ = in.area.Update(tea.PasteMsg{Content: text})
}

// take empties the input, and returns it as it was shown and as it is meant.
func (in *input) take() (shown, whole string) {
	shown = strings.TrimSpace(in.area.Value())
	in.area.Reset()
	if shown != "" && (len(in.history) == 0 || in.history[len(in.history)-1] != shown) {
		in.history = append(in.history, shown)
	}
	in.recalled = len(in.history)
	return shown, strings.NewReplacer(in.pastes...).Replace(shown)
}
