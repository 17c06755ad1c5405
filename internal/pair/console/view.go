package console

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// A view is the state of a Screen: from the top, the transcript, a rule, the input or
// the chooser, and the status bar.
type view struct {
	screen        *Screen
	quit          func()
	width, height int
	transcript    transcript
	input         *input
	status        Status
	// interrupt ends the work on the last input. It is nil while there is none.
	interrupt func()
	chooser   *chooser
	answers   chan<- Answer
	lastTyped time.Time
}

// typingPause is how long a person must have stopped typing before keys answer a
// question. Otherwise the "y" of a sentence would accept a change that nobody has read.
const typingPause = time.Second

func (*view) Init() tea.Cmd { return nil }

func (v *view) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case change:
		msg(v)
	case tea.WindowSizeMsg:
		v.width, v.height = max(msg.Width, 10), max(msg.Height, 1)
		v.screen.width.Store(int64(v.width))
		v.transcript.resize(v.width)
		v.input.fit(v.width)
	case tea.MouseWheelMsg:
		v.scroll(map[tea.MouseButton]int{tea.MouseWheelUp: 3, tea.MouseWheelDown: -3}[msg.Button])
	case tea.PasteMsg:
		if v.chooser != nil {
			v.chooser.update(msg)
		} else {
			v.input.paste(msg.Content)
		}
	case tea.KeyPressMsg:
		v.key(msg)
	}
	return v, nil
}

func (v *view) key(key tea.KeyPressMsg) {
	typing := !v.input.empty() && time.Since(v.lastTyped) < typingPause
	switch name := key.String(); {
	case name == "pgup":
		v.scroll(max(v.transcriptRows()-1, 1))
	case name == "pgdown":
		v.scroll(-max(v.transcriptRows()-1, 1))
	case name == "ctrl+c" && v.interrupt != nil, name == "esc" && v.interrupt != nil && v.chooser == nil:
		for len(v.screen.typed) > 0 { // what was typed ahead counted on this
			select {
			case <-v.screen.typed:
			default:
			}
		}
		v.interrupt()
	case v.chooser != nil && !typing:
		if answer, done := v.chooser.update(key); done {
			v.answers <- answer
			v.chooser = nil
		}
	case name == "ctrl+c" && !v.input.empty():
		v.input.take()
	case (name == "ctrl+c" || name == "ctrl+d") && v.input.empty():
		v.quit()
	case name == "enter" && len(v.screen.typed) < cap(v.screen.typed):
		if shown, whole := v.input.take(); shown != "" {
			v.screen.typed <- entry{shown, whole}
		}
	default:
		v.input.key(key)
		v.lastTyped = time.Now()
	}
}

func (v *view) stopWork() {
	if v.interrupt != nil {
		v.interrupt()
		v.interrupt = nil
	}
}

func (v *view) scroll(up int) { v.transcript.scroll(up, v.transcriptRows()) }

func (v *view) transcriptRows() int { return max(v.height-len(v.controls())-2, 0) }

func (v *view) controls() []string {
	if v.chooser != nil {
		return v.chooser.view(v.width, v.transcript.color)
	}
	return strings.Split(v.input.area.View(), "\n")
}

func (v *view) View() tea.View {
	out := tea.NewView("")
	out.AltScreen, out.MouseMode = true, tea.MouseModeCellMotion
	if v.height == 0 {
		return out
	}
	rows := append(v.transcript.window(v.transcriptRows()), v.rule())
	top := len(rows)
	rows = append(append(rows, v.controls()...), v.statusBar())
	hidden := max(len(rows)-v.height, 0)
	for i := range rows {
		rows[i] = shorten(rows[i], v.width)
	}
	out.SetContent(strings.Join(rows[hidden:], "\n"))
	if out.Cursor = v.input.area.Cursor(); v.chooser != nil {
		out.Cursor = nil
	} else if out.Cursor != nil {
		out.Cursor.Y = max(out.Cursor.Y+top-hidden, 0)
	}
	return out
}

func (v *view) rule() string {
	label := ""
	switch {
	case v.transcript.below > 0:
		label = fmt.Sprintf(" %d more lines below (PgDn) ", v.transcript.below)
	case v.chooser != nil && len(v.transcript.rows) > v.transcriptRows():
		label = " PgUp scrolls back "
	case v.chooser == nil && v.interrupt != nil:
		label = " working; Esc stops it "
	}
	return paint(Faint, ansi.Truncate("──"+label+strings.Repeat("─", v.width), v.width, ""), v.transcript.color)
}

func (v *view) statusBar() string {
	color := v.transcript.color
	model, _, _ := strings.Cut(v.status.Model, "\n")
	return strings.Join([]string{
		paint(Strong, v.status.Role, color), paint(v.status.SuiteTone, v.status.Suite, color), paint(Faint, model, color),
	}, paint(Faint, " │ ", color))
}

func shorten(row string, width int) string { return ansi.Truncate(row, max(width, 1), "…") }
