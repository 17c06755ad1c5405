package measure

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/result"
	"github.com/pawlspec/pawl/internal/store"
)

// A Mutated is one file of a mutation report.
type Mutated struct {
	// File is as the report spells it, and Source the text that was mutated.
	File, Source string
	Mutants      []strykerMutant
}

type strykerMutant struct {
	MutatorName, Replacement, Status, StatusReason string
	Location                                       struct{ Start, End struct{ Line, Column int } }
}

// ReadStryker reads a report in Stryker's mutation-testing-report-schema, a file at a time.
// An error completes the sentence "the report …".
func ReadStryker(r io.Reader, each func(Mutated) error) error {
	d, known := result.NewJSON(store.TextReader(r)), false
	var refused error
	err := result.Members(d, func(key string) (bool, error) {
		if key != "files" {
			return false, nil
		}
		known = true
		return true, result.Members(d, func(file string) (bool, error) {
			var m Mutated
			if err := d.Decode(&m); err != nil {
				return true, err
			}
			m.File = file
			refused = each(m)
			return true, refused
		})
	})
	switch {
	case refused != nil:
		return refused
	case !known:
		return ErrUnknown
	}
	return explain(err)
}

// Events returns the verdicts, as those of a file of the project.
func (m Mutated) Events(file string) ([]event.Mutant, error) {
	states := map[string]event.MutantState{
		"Killed": event.Killed, "Survived": event.Survived, "NoCoverage": event.Uncovered, "Timeout": event.TimedOut,
		"CompileError": event.Invalid, "RuntimeError": event.Invalid, "Ignored": event.Ignored,
	}
	lines, seen := strings.Split(store.Lines([]byte(m.Source)), "\n"), map[string]int{}
	var events []event.Mutant
	for _, mutant := range m.Mutants {
		from, to := mutant.Location.Start, mutant.Location.End
		if states[mutant.Status] == "" {
			return nil, fmt.Errorf("gives no verdict on a mutant at %s: its status is %q", event.At(file, from.Line), mutant.Status)
		}
		r := event.Range{Line: from.Line, Column: byteColumn(lines, from.Line, from.Column), EndLine: to.Line, EndColumn: byteColumn(lines, to.Line, to.Column)}
		e := event.Mutant{
			State: states[mutant.Status], Kind: mutant.MutatorName, At: fmt.Sprintf("%s:%d:%d", file, r.Line, r.Column), Range: &r,
			Original: event.Cut(text(lines, r)), Replacement: event.Cut(mutant.Replacement),
		}
		if e.State != event.Killed {
			e.Reason = event.Cut(mutant.StatusReason)
		}
		key := store.Digest(file, e.Kind, e.Original, e.Replacement)
		e.ID = "m_" + store.Digest(key, strconv.Itoa(seen[key]))[:8]
		seen[key]++
		events = append(events, e)
	}
	return events, nil
}

// byteColumn converts a column that counts as JavaScript does.
func byteColumn(lines []string, line, column int) int {
	if line < 1 || line > len(lines) {
		return 1
	}
	for at, r := range lines[line-1] {
		if column <= 1 {
			return at + 1
		}
		column -= utf16.RuneLen(r)
	}
	return len(lines[line-1]) + 1
}

func text(lines []string, r event.Range) string {
	if r.Line < 1 || r.EndLine < r.Line || r.EndLine > len(lines) {
		return ""
	}
	whole := strings.Join(lines[r.Line-1:r.EndLine], "\n")
	end := len(whole) - len(lines[r.EndLine-1]) + r.EndColumn - 1
	return whole[min(r.Column-1, end):end]
}
