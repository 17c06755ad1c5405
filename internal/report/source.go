package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// maxSource is the size past which a file is not quoted.
const maxSource = 4 << 20

// A source quotes the project's files. It keeps the last one, since failures come in runs.
type source struct {
	root  string
	file  string
	lines []string
	text  exactText
}

// excerpt returns the line at a place between its neighbours. A test can name
// any place, so only files inside the project are read.
func (s *source) excerpt(at string) []span {
	file, line, _ := event.SplitAt(at)
	if s.root == "" || line == 0 {
		return nil
	}
	if file != s.file {
		s.file, s.lines = file, s.read(filepath.FromSlash(file))
	}
	if line > len(s.lines) {
		return nil
	}
	first, last := max(line-2, 1), min(line+1, len(s.lines))
	for first < line && s.lines[first-1] == "" {
		first++
	}
	if s.lines[last-1] == "" {
		last = line
	}
	shown := s.lines[first-1 : last]
	margin := -1
	for _, text := range shown {
		if n := len(text) - len(strings.TrimLeft(text, " ")); text != "" && (margin < 0 || n < margin) {
			margin = n
		}
	}
	var out []span
	for i, text := range shown {
		t, pointer := faint, " "
		if first+i == line {
			t, pointer = strong, ">"
		}
		text = clip(text[min(max(margin, 0), len(text)):], 120)
		out = append(out, span{t, fmt.Sprintf("%s %*d │ %s", pointer, len(fmt.Sprint(last)), first+i, text)})
	}
	return out
}

// content returns a file of the project, or "" if it cannot be quoted.
func (s *source) content(file string) string {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return ""
	}
	defer root.Close() //nolint:errcheck // nothing is buffered
	if info, err := root.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSource {
		return ""
	}
	content, _ := root.ReadFile(file)
	return string(content)
}

func (s *source) read(file string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimPrefix(s.content(file), "\ufeff")) {
		lines = append(lines, strings.ReplaceAll(strings.TrimRight(line, " \t\r\n"), "\t", "    "))
	}
	return lines
}
