package change

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
)

// Lines is a set of line numbers, counted from 1, in ascending order.
type Lines []int

// Overlaps reports whether any line from first to last is in the set.
func (l Lines) Overlaps(first, last int) bool {
	i, _ := slices.BinarySearch(l, first)
	return i < len(l) && l[i] <= last
}

// String writes the set as ranges, such as "3-5, 9".
func (l Lines) String() string {
	var ranges []string
	for i := 0; i < len(l); i++ {
		first := l[i]
		for i+1 < len(l) && l[i+1] <= l[i]+1 {
			i++
		}
		if first == l[i] {
			ranges = append(ranges, fmt.Sprint(first))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", first, l[i]))
		}
	}
	return strings.Join(ranges, ", ")
}

// Diff returns the lines of after that before lacks.
func Diff(before, after string) Lines {
	ended := func(s string) []byte {
		if s != "" && !strings.HasSuffix(s, "\n") {
			s += "\n"
		}
		return []byte(s)
	}
	var lines Lines
	line := 0
	for text := range bytes.Lines(diff.Diff("a", ended(before), "b", ended(after))) {
		switch {
		case text[0] == '@':
			var oldLine, oldCount int
			_, _ = fmt.Sscanf(string(text), "@@ -%d,%d +%d", &oldLine, &oldCount, &line)
		case line == 0: // the header
		case text[0] == '+':
			lines = append(lines, line)
			line++
		case text[0] == ' ':
			line++
		}
	}
	return lines
}

// Patch returns the change to a file as a unified diff.
func (f File) Patch() string {
	from := f
	if f.From != nil {
		from = *f.From
	}
	switch {
	case f.Deleted():
		return fmt.Sprintf("%s was deleted (%d lines).\n", f.Path, bytes.Count(f.Old, []byte("\n")))
	case !utf8.Valid(f.New) || !utf8.Valid(from.Old):
		return fmt.Sprintf("%s is not text, and went from %d to %d bytes.\n", f.Path, len(from.Old), len(f.New))
	}
	_, patch, _ := strings.Cut(string(diff.Diff(from.Path, unixLines(from.Old), f.Path, unixLines(f.New))), "\n")
	return patch
}

// findMoves pairs each added file with the deleted one that holds over half its lines.
func findMoves(files []File) {
	const common = 20 // a line in more files than this says nothing about any of them
	holders := map[string][]int{}
	for i, f := range files {
		if f.Deleted() {
			for line := range distinctLines(f.Old) {
				holders[line] = append(holders[line], i)
			}
		}
	}
	for i, f := range files {
		if !f.Added() || len(holders) == 0 {
			continue
		}
		shared, telling := map[int]int{}, 0
		for line := range distinctLines(f.New) {
			if len(holders[line]) <= common {
				telling++
				for _, j := range holders[line] {
					shared[j]++
				}
			}
		}
		best := -1
		for j, n := range shared {
			if 2*n > telling && path.Ext(files[j].Path) == path.Ext(f.Path) && (best < 0 || n > shared[best] || n == shared[best] && j < best) {
				best = j
			}
		}
		if best >= 0 {
			files[i].From = &files[best]
		}
	}
}

func distinctLines(data []byte) map[string]bool {
	lines := map[string]bool{}
	for line := range bytes.Lines(data) {
		if line = bytes.TrimSpace(line); len(line) > 1 {
			lines[string(line)] = true
		}
	}
	return lines
}
