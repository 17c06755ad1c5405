package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// A markedFile is what the HTML page shows of one file's mutants.
type markedFile struct {
	Name   string
	Counts event.MutantCounts
	Totals []span
	Open   bool
	// Lines are the source, left out if nothing in it was missed.
	Lines []markedLine
}

type markedLine struct {
	Number int
	// Class is the worst state among its mutants: survived, uncovered, caught, or none.
	Class     string
	Pieces    []markedPiece
	Survivors []markedSurvivor
}

type markedPiece struct {
	Text   string
	Marked bool
}

type markedSurvivor struct {
	event.Mutant
	Diff []span
	Past string
}

// marked returns the files by name, with their survivors marked in the source.
func (f mutantsByFile) marked(s *source) (files []markedFile) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		file := markedFile{Name: name}
		for _, m := range f[name] {
			file.Counts.Add(m.State)
		}
		if file.Totals = mutantTotals(file.Counts); file.Counts.Survived+file.Counts.Uncovered > 0 {
			file.Lines, file.Open = markLines(s, name, f[name]), len(f) <= 3
		}
		files = append(files, file)
	}
	return files
}

func markLines(s *source, file string, mutants []event.Mutant) []markedLine {
	text := s.exact(file)
	lines := make([]markedLine, max(len(text.starts), 1))
	marks := make([]bool, len(text.content))
	severity := []string{"", "caught", string(event.Uncovered), string(event.Survived)}
	for _, m := range mutants {
		_, n, _ := event.SplitAt(m.At)
		line, class := &lines[min(max(n, 1), len(lines))-1], string(m.State)
		if m.State == event.Killed || m.State == event.TimedOut {
			class = "caught"
		}
		if slices.Index(severity, class) > slices.Index(severity, line.Class) {
			line.Class = class
		}
		if m.State != event.Survived {
			continue
		}
		line.Survivors = append(line.Survivors, markedSurvivor{m, s.diff(m), ranPast(m)})
		if from, to, ok := text.locate(m); ok && m.Range.Line == m.Range.EndLine {
			copy(marks[from:to], slices.Repeat([]bool{true}, to-from))
		}
	}
	for i, start := range text.starts {
		code, _, _ := strings.Cut(text.content[start:], "\n")
		lines[i].Number = i + 1
		for code = strings.TrimRight(code, "\r"); code != ""; {
			n := slices.Index(marks[start:start+len(code)], !marks[start])
			if n < 0 {
				n = len(code)
			}
			lines[i].Pieces = append(lines[i].Pieces, markedPiece{code[:n], marks[start]})
			code, start = code[n:], start+n
		}
	}
	return lines
}
