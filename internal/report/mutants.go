package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// Without Verbose, a terminal gets this many survivors and uncovered functions, and this many lines of a diff's side.
const (
	maxSurvivors = 30
	maxUncovered = 30
	maxDiffLines = 6
)

// A mutantList is the mutants' part of the pretty and dot formats.
type mutantList struct{ survived, uncovered []event.Mutant }

func (l *mutantList) add(r *pretty, m event.Mutant) {
	switch m.State {
	case event.Survived:
		l.survived = append(l.survived, m)
	case event.Uncovered:
		l.uncovered = append(l.uncovered, m)
	default:
	}
	if m.State == "" || r.Verbose && m.State != event.Survived {
		r.write(func(p *page) {
			p.line(span{faint, m.ID + "  "}, span{link, m.At + "  "}, span{faint, m.Kind + "  "}, span{plain, mutation(m)},
				span{faint, prefixed("  ", string(m.State)) + prefixed(": ", cmp.Or(m.Reason, m.KilledBy))})
		})
	}
}

func (l *mutantList) flush(r *pretty) {
	if len(l.survived) > 0 {
		r.heading("Mutants that survived")
	}
	for i, m := range l.survived {
		if i == maxSurvivors && !r.Verbose {
			r.section(func(p *page) { p.line(more(len(l.survived) - i)) })
			break
		}
		r.section(func(p *page) {
			p.indent = "  "
			p.line(span{link, m.At}, span{plain, prefixed("  in ", m.Function)}, span{faint, "  " + m.Kind + "  " + m.ID})
			p.indented(2, func() {
				p.lines(r.source.diff(m))
				if past := ranPast(m); past != "" {
					p.line(span{faint, past})
				}
			})
		})
	}
	if len(l.uncovered) > 0 {
		r.heading("Code that no example runs")
		r.section(func(p *page) { writeUncovered(p, l.uncovered, r.Verbose) })
	}
	*l = mutantList{}
}

func more(n int) span {
	return span{faint, fmt.Sprintf("  … and %d more; -v lists them, and --out html=FILE marks them in the source", n)}
}

// writeUncovered gives each function one line.
func writeUncovered(p *page, mutants []event.Mutant, all bool) {
	for shown := 0; len(mutants) > 0; shown++ {
		if shown == maxUncovered && !all {
			p.line(more(len(mutants)))
			return
		}
		file, first, _ := event.SplitAt(mutants[0].At)
		n, last := 0, first
		for ; n < len(mutants) && mutants[n].Function == mutants[0].Function && strings.HasPrefix(mutants[n].At, file+":"); n++ {
			_, last, _ = event.SplitAt(mutants[n].At)
		}
		extent := ""
		if last > first {
			extent = fmt.Sprint(", up to line ", last)
		}
		p.line(span{link, "  " + event.At(file, first)}, span{plain, prefixed("  in ", mutants[0].Function)}, span{faint, "  " + event.Count(n, "mutant") + extent})
		mutants = mutants[n:]
	}
}

// mutation words a mutant on one line.
func mutation(m event.Mutant) string {
	short := func(code string) string { return clip(strings.Join(strings.Fields(code), " "), 70) }
	if m.Replacement == "" {
		return "remove " + short(m.Original)
	}
	return short(m.Original) + " → " + short(m.Replacement)
}

func ranPast(m event.Mutant) string {
	names := slices.Clone(m.RanPast)
	for i := 1; i < len(names); i++ { // a package is named once
		within, _, _ := strings.Cut(m.RanPast[i-1], event.Separator)
		names[i] = strings.TrimPrefix(names[i], within+event.Separator)
	}
	text := strings.Join(names, ", ")
	if n := m.RanPastCount - len(m.RanPast); n > 0 {
		text += fmt.Sprintf(" and %d more", n)
	}
	return prefixed("ran past it: ", text)
}

// diff shows the lines that a mutant changes, or only what it replaces if the file no longer has that.
func (s *source) diff(m event.Mutant) []span {
	file, _, _ := event.SplitAt(m.At)
	before, after := s.around(file, m)
	margin := before[:len(before)-len(strings.TrimLeft(before, " \t"))]
	var lines []span
	side := func(t tone, sign, text string) {
		if text = before + text + after; strings.TrimSpace(text) == "" {
			return
		}
		all := slices.Collect(strings.Lines(text))
		for i, line := range all {
			if i == maxDiffLines && len(all) > i+1 {
				lines = append(lines, span{t, fmt.Sprintf("%s … and %d more lines", sign, len(all)-i)})
				break
			}
			line = strings.TrimRight(strings.TrimPrefix(line, margin), " \t\r\n")
			lines = append(lines, span{t, sign + " " + clip(strings.ReplaceAll(line, "\t", "    "), 160)})
		}
	}
	side(bad, "-", m.Original)
	side(good, "+", m.Replacement)
	return lines
}

// around returns what stands before and after a mutant on its lines.
func (s *source) around(file string, m event.Mutant) (before, after string) {
	text := s.exact(file)
	if from, to, ok := text.locate(m); ok {
		after, _, _ = strings.Cut(text.content[to:], "\n")
		return text.content[text.starts[m.Range.Line-1]:from], after
	}
	return "", ""
}

// An exactText is a file byte for byte, with the offset of each line.
type exactText struct {
	file, content string
	starts        []int
}

func (s *source) exact(file string) exactText {
	if s.text.file != file {
		s.text = exactText{file: file, content: s.content(file)}
		offset := 0
		for line := range strings.Lines(s.text.content) {
			s.text.starts, offset = append(s.text.starts, offset), offset+len(line)
		}
	}
	return s.text
}

// locate returns the offsets of a mutant's code, if the text still has it in its place.
func (t exactText) locate(m event.Mutant) (from, to int, ok bool) {
	if m.Range == nil || m.Range.Line < 1 || m.Range.Line > len(t.starts) || m.Range.Column < 1 || m.Range.Column > len(t.content) {
		return 0, 0, false
	}
	from = min(t.starts[m.Range.Line-1]+m.Range.Column-1, len(t.content))
	return from, from + len(m.Original), strings.HasPrefix(t.content[from:], m.Original)
}

// mutantNote words a mutant that was missed, for the formats that have no part for mutants.
func mutantNote(m event.Mutant) (event.Note, bool) {
	return event.Note{Check: "mutants", At: m.At, Message: fmt.Sprintf("%s mutant %s: %s", m.State, m.ID, mutation(m)) + prefixed("\n", ranPast(m))}, m.State.Missed()
}

func mutantTotals(c event.MutantCounts) []span {
	line := []span{{strong, event.Count(c.Killed+c.Timeout+c.Survived+c.Uncovered+c.Invalid+c.Ignored, "mutant")}}
	add := func(n int, t tone, what string) {
		if separator := ", "; n > 0 {
			if len(line) == 1 {
				separator = ": "
			}
			line = append(line, span{plain, separator}, span{t, fmt.Sprint(n, " ", what)})
		}
	}
	add(c.Killed+c.Timeout, good, "caught")
	add(c.Survived, bad, "survived")
	add(c.Uncovered, warn, "uncovered")
	add(c.Ignored, faint, "ignored")
	add(c.Invalid, faint, "invalid")
	if c.Killed+c.Timeout+c.Survived+c.Uncovered > 0 {
		line = append(line, span{plain, fmt.Sprintf(" · score %g%%", c.Score)})
	}
	return line
}

// mutantsByFile gathers mutants for the formats that show whole files.
type mutantsByFile map[string][]event.Mutant

func (f mutantsByFile) add(m event.Mutant) {
	file, _, _ := event.SplitAt(m.At)
	f[file] = append(f[file], m)
}
