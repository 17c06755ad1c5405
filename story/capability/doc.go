// Package capability reads OpenSpec folders: the spec of each capability, the
// deltas that changes propose to it, and which scenarios hold as a result. The
// story runner and the pawl command share it, so they agree on all three.
//
// Structure is read a line at a time, by the rules of the openspec command
// rather than CommonMark's, so that both tools see the same requirements.
package capability

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxSize is the size in bytes of the largest file that Parse takes.
const MaxSize = 16 << 20

const bom = "\uFEFF"

// A Doc is a Markdown file, cut into lines and headings with no byte lost.
type Doc struct {
	Path     string
	Source   string // the whole file
	BOM      string // the byte order mark, if the file has one
	Lines    []Line
	Headings []Heading
	// OpenFence is the number of the line that opens a code block which never closes, or 0.
	OpenFence int
}

// A Line is one line of a Doc.
type Line struct {
	Text string
	End  string // "\n", "\r\n", "\r", or "" at the end of the file
	// Code is set within a fenced code block, and Fence on its first and last lines too.
	Code, Fence bool
}

// Blank reports whether the line holds only white space, outside any code block.
func (l Line) Blank() bool { return !l.Code && strings.TrimSpace(l.Text) == "" }

// A Span is a run of lines: Lines[From:To]. Its first line's number is From+1.
type Span struct{ From, To int }

// Line returns the number of the span's first line.
func (s Span) Line() int { return s.From + 1 }

// A Heading spans its own line and all that is under it.
type Heading struct {
	Span
	Level int
	Title string
	index int // in Doc.Headings
}

// An Error is a fault at a line of a file.
type Error struct {
	Path  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Cause) }

// Parse reads Markdown. Its error is an *Error.
func Parse(path, text string) (*Doc, error) {
	if len(text) > MaxSize {
		return nil, tooLarge(path)
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		return nil, &Error{path, strings.Count(text[:at], "\n") + 1, "the text is not UTF-8; save the file in that encoding"}
	}
	d := &Doc{Path: path, Source: text, Lines: make([]Line, 0, strings.Count(text, "\n")+1)}
	if rest, ok := strings.CutPrefix(text, bom); ok {
		d.BOM, text = bom, rest
	}
	fence := ""
	for text != "" {
		var line Line
		line.Text, line.End, text = cutLine(text)
		switch marker, info := fenceOf(line.Text); {
		case fence == "" && marker != "":
			fence, d.OpenFence = marker, len(d.Lines)+1
			line.Code, line.Fence = true, true
		case fence != "":
			line.Code = true
			if strings.HasPrefix(marker, fence) && info == "" {
				fence, d.OpenFence, line.Fence = "", 0, true
			}
		}
		d.Lines = append(d.Lines, line)
	}
	d.outline()
	return d, nil
}

func tooLarge(path string) error {
	return &Error{path, 1, fmt.Sprintf("the file is over %d MiB; split it", MaxSize>>20)}
}

func cutLine(text string) (line, end, rest string) {
	for i := range len(text) {
		if c := text[i]; c == '\n' || c == '\r' {
			next := i + 1
			if strings.HasPrefix(text[i:], "\r\n") {
				next++
			}
			return text[:i], text[i:next], text[next:]
		}
	}
	return text, "", ""
}

// fenceOf returns the run of backticks or tildes that makes the line a fence, and what follows it.
func fenceOf(line string) (marker, info string) {
	line = strings.TrimLeftFunc(line, unicode.IsSpace)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	rest := strings.TrimLeft(line, line[:1])
	return line[:len(line)-len(rest)], strings.TrimSpace(rest)
}

func (d *Doc) outline() {
	var open []int
	for i, line := range d.Lines {
		if line.Code || !strings.HasPrefix(line.Text, "#") {
			continue
		}
		rest := strings.TrimLeft(line.Text, "#")
		level, title := len(line.Text)-len(rest), strings.TrimSpace(rest)
		first, _ := utf8.DecodeRuneInString(rest)
		_, isRequirement := labelled(title, requirementLabel)
		if level > 6 || title == "" || !unicode.IsSpace(first) && (level != 3 || !isRequirement) {
			continue
		}
		for len(open) > 0 && d.Headings[open[len(open)-1]].Level >= level {
			d.Headings[open[len(open)-1]].To, open = i, open[:len(open)-1]
		}
		open = append(open, len(d.Headings))
		d.Headings = append(d.Headings, Heading{Span{i, len(d.Lines)}, level, title, len(d.Headings)})
	}
}

// Section returns the first heading with the title, in any case.
func (d *Doc) Section(title string) (Heading, bool) {
	for _, h := range d.Headings {
		if strings.EqualFold(h.Title, title) {
			return h, true
		}
	}
	return Heading{}, false
}

// children returns the headings directly under h.
func (d *Doc) children(h Heading) []Heading {
	var found []Heading
	next := h.From
	for _, c := range d.Headings[h.index+1:] {
		if c.From >= h.To {
			break
		}
		if c.From >= next {
			found, next = append(found, c), c.To
		}
	}
	return found
}

// Trim returns the span without the blank lines at its ends.
func (d *Doc) Trim(s Span) Span {
	for s.From < s.To && d.Lines[s.To-1].Blank() {
		s.To--
	}
	for s.From < s.To && d.Lines[s.From].Blank() {
		s.From++
	}
	return s
}

// Text returns the span's lines joined by "\n", without white space at either end.
func (d *Doc) Text(s Span) string {
	var b strings.Builder
	for _, line := range d.Lines[s.From:s.To] {
		b.WriteString(line.Text)
		b.WriteByte('\n')
	}
	return strings.TrimSpace(b.String())
}

// Body returns the lines under the heading, trimmed.
func (d *Doc) Body(h Heading) Span { return d.Trim(Span{h.From + 1, h.To}) }

// Prose calls f with the index and text of each line of the span that is neither
// code nor within an HTML comment that opens a line.
func (d *Doc) Prose(s Span, f func(i int, text string)) {
	comment := false
	for i := s.From; i < s.To; i++ {
		line := d.Lines[i]
		if !line.Code && !inComment(line.Text, &comment) {
			f(i, line.Text)
		}
	}
}

func inComment(text string, open *bool) bool {
	if !*open && !strings.HasPrefix(strings.TrimSpace(text), "<!--") {
		return false
	}
	*open = !strings.Contains(text, "-->")
	return true
}
