package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

func newView() *view {
	v := &view{screen: &Screen{typed: make(chan entry, 10)}, quit: func() {}, input: newInput(), transcript: transcript{color: true}}
	v.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	return v
}

// press takes names of keys, or else text to type.
func (v *view) press(keys ...string) {
	named := map[string]tea.KeyPressMsg{
		"enter": {Code: tea.KeyEnter}, "shift+enter": {Code: tea.KeyEnter, Mod: tea.ModShift}, "alt+enter": {Code: tea.KeyEnter, Mod: tea.ModAlt},
		"tab": {Code: tea.KeyTab}, "esc": {Code: tea.KeyEscape}, "up": {Code: tea.KeyUp}, "down": {Code: tea.KeyDown},
		"right": {Code: tea.KeyRight}, "pgup": {Code: tea.KeyPgUp}, "ctrl+c": {Code: 'c', Mod: tea.ModCtrl},
	}
	for _, name := range keys {
		if key, ok := named[name]; ok {
			v.Update(key)
			continue
		}
		for _, r := range name {
			v.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
}

func (v *view) rows() []string { return strings.Split(ansi.Strip(v.View().Content), "\n") }

func (v *view) ask() chan Answer {
	answers := make(chan Answer, 1)
	v.chooser, v.answers = newChooser(), answers
	return answers
}

func TestTheScreenFitsAnySize(t *testing.T) {
	v := newView()
	v.status = Status{Role: "navigator", Suite: "green", Model: strings.Repeat("unavailable ", 20)}
	v.transcript.say(Diff, strings.Repeat("+\t日本語 and a long line\t"+strings.Repeat("x", 100)+"\n", 30)+"last")
	v.press("one", "shift+enter", "two")
	for _, size := range [][2]int{{80, 24}, {200, 60}, {20, 8}, {10, 2}, {80, 24}} {
		v.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
		rows := v.rows()
		if len(rows) != size[1] || !strings.HasPrefix(rows[len(rows)-1], "navigator") || !strings.Contains(rows[len(rows)-2], "two") {
			t.Errorf("%v:\n%s", size, strings.Join(rows, "\n"))
		}
		for _, row := range rows {
			if ansi.StringWidth(row) > size[0] {
				t.Errorf("%v: too wide: %q", size, row)
			}
		}
	}
}

func TestScrollingBackHoldsStillWhileTextArrives(t *testing.T) {
	v := newView()
	for i := range 100 {
		v.transcript.say(Plain, fmt.Sprint(i))
	}
	v.press("pgup")
	top := v.rows()[0]
	for range 100 {
		v.transcript.stream("word ")
	}
	if v.rows()[0] != top || top != "59" {
		t.Errorf("the top went from %q to %q", top, v.rows()[0])
	}
}

func TestAModelsTextCannotDriveTheTerminal(t *testing.T) {
	v := newView()
	v.transcript.stream("\x1b]0;title\a\x1b")
	v.transcript.stream("[2J")
	if row := v.rows()[0]; row != `\x1b]0;title\x07\x1b[2J` {
		t.Errorf("got %q", row)
	}
}

func TestInput(t *testing.T) {
	v := newView()
	sent := func(want string, keys ...string) {
		t.Helper()
		if v.press(append(keys, "enter")...); len(v.screen.typed) != 1 {
			t.Fatalf("%q sent %d lines", keys, len(v.screen.typed))
		}
		if got := (<-v.screen.typed).whole; got != want {
			t.Errorf("%q sent %q", keys, got)
		}
	}
	v.input.suggest("/next")
	if row := v.rows()[22]; !strings.HasPrefix(row, "> /next") {
		t.Errorf("the suggestion shows as %q", row)
	}
	sent("/next", "tab")
	sent("/next", "right")
	sent("a\nb\nc", "a", "shift+enter", "b", "alt+enter", "c")
	sent("/next", "up", "up", "up", "up")
	sent("draft", "draft", "up", "down")
	v.press("see ")
	v.Update(tea.PasteMsg{Content: strings.Repeat("\tline\r\n", 20000)})
	sent("see " + strings.Repeat("\tline\n", 20000))
}

func TestTheChooser(t *testing.T) {
	for keys, want := range map[string]Answer{
		"1": {Choice: Yes}, "Y": {Choice: Yes}, "enter": {Choice: Yes}, "2": {Choice: Always}, "a": {Choice: Always},
		"3": {Choice: No}, "n": {Choice: No}, "esc": {Choice: No}, "down|down|down|up|enter": {Choice: Always}, "what about tax|enter": {No, "what about tax"},
		"tab|any 1|down|down|enter": {No, "any 1"}, "tab|why|tab|y": {Yes, "why"}, "tab|oops|esc|n": {Choice: No}, "ctrl+c": {},
	} {
		v := newView()
		answers := v.ask()
		if v.press(strings.Split(keys, "|")...); len(answers) != 1 || <-answers != want {
			t.Errorf("%s did not answer %v", keys, want)
		}
	}
}

func TestNeitherTypingAheadNorAPasteAnswers(t *testing.T) {
	v := newView()
	v.press("tr")
	answers := v.ask()
	v.lastTyped = time.Now().Add(time.Hour)
	v.press("y")
	v.Update(tea.PasteMsg{Content: "y\n"})
	if len(answers) > 0 || v.input.area.Value() != "try" {
		t.Errorf("the input is %q, with %d answers", v.input.area.Value(), len(answers))
	}
}

func TestAPipedCommandIsNotTakenForAnAnswer(t *testing.T) {
	l := &Lines{In: strings.NewReader("/next\n"), Out: &strings.Builder{}}
	answer := l.Ask(t.Context(), "Well?")
	if line, _, _ := l.Read(t.Context()); answer != (Answer{}) || line != "/next" {
		t.Errorf("got %v, then %q", answer, line)
	}
}

func TestPipedAnswers(t *testing.T) {
	l := &Lines{In: strings.NewReader("\ufeff3, make it a feature\r\n\r\nYES\nyes but later\n2"), Out: &strings.Builder{}}
	for _, want := range []Answer{{No, "make it a feature"}, {Choice: Yes}, {No, "yes but later"}, {Choice: Always}, {}} {
		if got := l.Ask(t.Context(), "Well?"); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
