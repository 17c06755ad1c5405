package gotest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/spec/detail"
)

// details follows the file in which pawl's library says more about its examples.
type details struct {
	path    string
	file    *os.File
	partial []byte
	records map[string]detail.Record
}

func newDetails(scratch string) details {
	return details{path: filepath.Join(scratch, "details"), records: map[string]detail.Record{}}
}

func (d *details) add(line []byte) {
	var r detail.Record
	if json.Unmarshal(line, &r) == nil {
		d.records[r.Test] = r
	}
}

// take returns the record of a test that has ended, reading on in the file if need be.
func (d *details) take(test string) (detail.Record, bool) {
	if d.file == nil {
		d.file, _ = os.Open(d.path) // most tests write none
	}
	for r, found := d.records[test]; (!found || r.Provisional) && d.file != nil; r, found = d.records[test] {
		chunk, _ := io.ReadAll(io.LimitReader(d.file, 64<<10))
		if len(chunk) == 0 {
			break
		}
		d.partial = append(d.partial, chunk...)
		whole := bytes.LastIndexByte(d.partial, '\n') + 1
		for line := range bytes.Lines(d.partial[:whole]) {
			d.add(line)
		}
		d.partial = d.partial[whole:]
	}
	r, ok := d.records[test]
	delete(d.records, test)
	return r, ok
}

func (d *details) close() {
	if d.file != nil {
		_ = d.file.Close()
	}
}

// refine adds an example's record to it. A record never makes a result better.
func (d *details) refine(e *event.Example, place func(string) string) {
	r, ok := d.take(e.Test)
	if !ok {
		return
	}
	e.Kind, e.Feature, e.Tags, e.Runner = r.Kind, r.Feature, r.Tags, place(r.Runner)
	if above, ok := strings.CutSuffix(e.Name, strings.Join(r.Labels, "/")); ok {
		e.Name = above + strings.Join(r.Labels, event.Separator)
	}
	for _, note := range r.Notes {
		e.Notes = append(e.Notes, event.Note{At: place(note.At), Message: note.Message})
	}
	unplaced := e.Spec == e.Declared
	e.Declared = cmp.Or(place(r.Declared), e.Declared)
	if r.Kind == Stories && e.Cause != "" && !unplaced {
		e.At, unplaced = cmp.Or(e.At, e.Spec), true
	}
	if unplaced || e.State == event.Passing || e.State == event.Skipped {
		e.Spec = e.Declared
	}
	for _, s := range r.Steps {
		e.Steps = append(e.Steps, event.Step{
			Keyword: s.Keyword, Text: s.Text, Outcome: s.Outcome, State: event.State(s.State), Undefined: s.Undefined,
			Message: event.Cut(s.Message), At: place(s.At), Defined: place(s.Defined), FailedAt: place(s.FailedAt), Argument: s.Argument, Snippet: s.Snippet,
		})
	}
	for _, a := range r.Attachments {
		e.Attachments = append(e.Attachments, event.Attachment{Name: a.Name, MediaType: a.MediaType, Body: event.Cut(a.Body)})
	}
	if e.Cause != "" { // a race or a crash is known better here than in the library
		return
	}
	switch state := event.State(r.State); state {
	case event.Failing, event.Error, event.Pending, event.Risky, event.NotRun:
		e.State, e.Cause = state, event.Cause(r.Cause)
	default:
	}
	e.Message = cmp.Or(event.Cut(r.Message), e.Message)
	e.Spec, e.At = cmp.Or(place(r.Spec), e.Spec), cmp.Or(place(r.At), e.At)
	if r.Expectation != nil {
		e.Expectation = (*event.Expectation)(r.Expectation)
	}
}
