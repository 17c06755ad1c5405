package capability

import (
	"strings"
	"unicode/utf8"
)

// A Task is a checkbox in a list.
type Task struct {
	Path string
	Line int
	Text string
	Done bool
}

// Tasks returns the document's checkboxes. Only an x ticks one. Those in code
// blocks count too, so that a stray fence cannot hide work that is left.
func (d *Doc) Tasks() []Task {
	var tasks []Task
	for i, line := range d.Lines {
		if mark, text, ok := Checkbox(line.Text); ok {
			tasks = append(tasks, Task{d.Path, i + 1, text, strings.EqualFold(mark, "x")})
		}
	}
	return tasks
}

// Checkbox reads a line such as "- [x] text".
func Checkbox(line string) (mark, text string, ok bool) {
	item, listed := cutMarker(strings.TrimSpace(line))
	item, opened := strings.CutPrefix(strings.TrimSpace(item), "[")
	if !listed || !opened {
		return "", "", false
	}
	box, rest, closed := strings.Cut(item, "]")
	mark = strings.TrimSpace(box)
	isLink := (box == "" || mark != "") && (strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "["))
	return mark, strings.TrimSpace(rest), closed && !isLink && utf8.RuneCountInString(mark) <= 1
}
