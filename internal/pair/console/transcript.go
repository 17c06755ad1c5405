package console

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A transcript is all that has been said, wrapped to the screen's width.
type transcript struct {
	color bool
	width int
	lines []line
	rows  []string
	// open is set while the last line is prose that may go on. It starts at row lastRow.
	open    bool
	lastRow int
	// below is how many rows lie under the window. At zero, the window follows new rows.
	below int
}

type line struct {
	tone Tone
	text string
}

func (t *transcript) say(tone Tone, text string) {
	t.endProse()
	for _, text := range linesOf(text) {
		t.add(line{tone, text})
	}
}

func (t *transcript) stream(piece string) {
	if piece == "" {
		t.endProse()
		return
	}
	if t.open {
		piece = t.pop().text + piece
	}
	for text := range strings.SplitSeq(strings.ReplaceAll(piece, "\r\n", "\n"), "\n") {
		t.add(line{Plain, text})
	}
	t.open = true
}

func (t *transcript) endProse() {
	if t.open && t.lines[len(t.lines)-1].text == "" {
		t.pop()
	}
	t.open = false
}

func (t *transcript) pop() line {
	last := t.lines[len(t.lines)-1]
	if t.below > 0 {
		t.below = max(t.below-(len(t.rows)-t.lastRow), 1)
	}
	t.lines, t.rows = t.lines[:len(t.lines)-1], t.rows[:t.lastRow]
	return last
}

func (t *transcript) add(l line) {
	t.lines, t.lastRow = append(t.lines, l), len(t.rows)
	text := strings.ReplaceAll(paint(l.tone, l.text, t.color), "\t", "    ")
	rows := strings.Split(ansi.Wrap(text, max(t.width, 1), ""), "\n")
	if end := strings.IndexByte(text, 'm'); len(rows) > 1 && l.tone != Painted && strings.HasPrefix(text, "\x1b[") {
		for i := range rows { // each row has to stand alone at the window's edge
			rows[i] = text[:end+1] + rows[i] + "\x1b[m"
		}
	}
	if t.rows = append(t.rows, rows...); t.below > 0 {
		t.below += len(rows)
	}
}

func (t *transcript) resize(width int) {
	lines := t.lines
	t.width, t.lines, t.rows, t.below = width, nil, nil, 0
	for _, l := range lines {
		t.add(l)
	}
}

func (t *transcript) scroll(up, height int) {
	t.below = max(min(t.below+up, len(t.rows)-height), 0)
}

// window returns exactly height rows.
func (t *transcript) window(height int) []string {
	end := max(len(t.rows)-t.below, min(height, len(t.rows)))
	rows := make([]string, height)
	copy(rows, t.rows[max(end-height, 0):end])
	return rows
}
