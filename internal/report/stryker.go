package report

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"unicode/utf16"

	"github.com/pawlspec/pawl/internal/event"
)

// stryker writes mutants in the JSON of Stryker's mutation-testing-report-schema, version 2.
type stryker struct {
	w       io.Writer
	source  source
	mutants mutantsByFile
	err     error
}

type strykerReport struct {
	SchemaVersion string                  `json:"schemaVersion"`
	Thresholds    map[string]int          `json:"thresholds"`
	Framework     map[string]string       `json:"framework"`
	Files         map[string]strykerFile  `json:"files"`
	TestFiles     map[string]strykerTests `json:"testFiles,omitempty"`
}

type strykerFile struct {
	Language string          `json:"language"`
	Source   string          `json:"source"`
	Mutants  []strykerMutant `json:"mutants"`
}

type strykerMutant struct {
	ID          string                     `json:"id"`
	Mutator     string                     `json:"mutatorName"`
	Replacement string                     `json:"replacement"`
	Location    map[string]strykerPosition `json:"location"`
	Status      string                     `json:"status"`
	Reason      string                     `json:"statusReason,omitempty"`
	KilledBy    []string                   `json:"killedBy,omitempty"`
	CoveredBy   []string                   `json:"coveredBy,omitempty"`
}

type strykerPosition struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

type strykerTests struct {
	Tests []strykerTest `json:"tests"`
}

type strykerTest struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func newStryker(w io.Writer, _ Options) Reporter { return &stryker{w: w, mutants: mutantsByFile{}} }

func (s *stryker) Close() error { return s.err }

func (s *stryker) Report(e event.Event) {
	switch e := e.(type) {
	case event.RunStarted:
		s.source.root = e.Root
	case event.Mutant:
		s.mutants.add(e)
	case event.Summary:
		s.err = json.NewEncoder(s.w).Encode(s.report())
	}
}

func (s *stryker) report() strykerReport {
	r := strykerReport{SchemaVersion: "2", Thresholds: map[string]int{"high": 80, "low": 60}, Framework: map[string]string{"name": "pawl"}, Files: map[string]strykerFile{}}
	status := map[event.MutantState]string{"": "Pending", event.Killed: "Killed", event.TimedOut: "Timeout", event.Survived: "Survived",
		event.Uncovered: "NoCoverage", event.Invalid: "CompileError", event.Ignored: "Ignored"}
	names := map[string]bool{}
	for file, mutants := range s.mutants {
		text := s.source.exact(file)
		f := strykerFile{Language: "go", Source: text.content}
		for _, m := range mutants {
			at := cmp.Or(m.Range, &event.Range{})
			one := strykerMutant{ID: m.ID, Mutator: m.Kind, Replacement: m.Replacement, Status: status[m.State], Reason: m.Reason,
				Location: map[string]strykerPosition{"start": text.position(at.Line, at.Column), "end": text.position(at.EndLine, at.EndColumn)}}
			if m.KilledBy != "" {
				one.KilledBy, names[m.KilledBy] = []string{m.KilledBy}, true
			}
			for _, name := range m.RanPast {
				one.CoveredBy, names[name] = append(one.CoveredBy, name), true
			}
			f.Mutants = append(f.Mutants, one)
		}
		r.Files[file] = f
	}
	var tests []strykerTest
	for _, name := range slices.Sorted(maps.Keys(names)) {
		tests = append(tests, strykerTest{name, name})
	}
	if len(tests) > 0 {
		r.TestFiles = map[string]strykerTests{"": {tests}} // the schema's name for no file in particular
	}
	return r
}

// position counts a column as JavaScript does, in which the report's readers are written.
func (t exactText) position(line, column int) strykerPosition {
	if line >= 1 && line <= len(t.starts) && column >= 1 && column-1 <= len(t.content)-t.starts[line-1] {
		column = 1 + len(utf16.Encode([]rune(t.content[t.starts[line-1]:][:column-1])))
	}
	return strykerPosition{max(line, 1), max(column, 1)}
}
