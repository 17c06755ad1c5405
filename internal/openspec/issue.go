package openspec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/capability"
)

// Level is how much an Issue matters.
type Level string

// The levels of an issue.
const (
	Error   Level = "ERROR"
	Warning Level = "WARNING" // fails only under --strict
	Info    Level = "INFO"
)

// An Issue is one thing to say about a line of a file.
type Issue struct {
	Level   Level  `json:"level"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// Fails reports whether the issue makes its item invalid.
func (i Issue) Fails(strict bool) bool { return i.Level == Error || strict && i.Level == Warning }

// Finding returns the issue as a failure of the named check.
func (i Issue) Finding(check string) event.Finding {
	return event.Finding{Check: check, Rule: i.Rule, At: event.At(i.Path, i.Line), Message: i.Message, Remedy: i.Remedy}
}

// Event returns the issue as a finding if it fails, and else as a note.
func (i Issue) Event(check string, strict bool) event.Event {
	if i.Fails(strict) {
		return i.Finding(check)
	}
	return i.Note(check)
}

// Cosmetic reports whether the issue is a warning that leaves every requirement testable.
func (i Issue) Cosmetic() bool {
	return slices.Contains([]string{"placeholder-purpose", "brief-purpose", "shared-scenario-name", "task-number"}, i.Rule)
}

// Note returns the issue as something that asks for no action.
func (i Issue) Note(check string) event.Note {
	note := event.Note{Check: check, At: event.At(i.Path, i.Line), Message: i.Message}
	if i.Remedy != "" {
		note.Message += "; " + i.Remedy
	}
	return note
}

// Issues is a list that rules add to.
type Issues []Issue

// Fail reports whether any of the issues fails.
func (is Issues) Fail(strict bool) bool {
	return slices.ContainsFunc(is, func(i Issue) bool { return i.Fails(strict) })
}

func (is Issues) sort() {
	slices.SortStableFunc(is, func(a, b Issue) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
}

// unreadable adds the error, if there is one, and reports whether there was.
func (is *Issues) unreadable(path string, err error) bool {
	if fault, ok := errors.AsType[*capability.Error](err); ok {
		is.in(fault.Path).add(Error, fault.Line, "unreadable", "", "%s", fault.Cause)
	} else if err != nil {
		is.in(path).add(Error, 1, "unreadable", "check the file's permissions", "%v", err)
	}
	return err != nil
}

func (is *Issues) in(path string) fileIssues { return fileIssues{is, path} }

// fileIssues adds issues about one file.
type fileIssues struct {
	all  *Issues
	path string
}

func (f fileIssues) add(level Level, line int, rule, remedy, format string, args ...any) {
	*f.all = append(*f.all, Issue{level, f.path, line, rule, fmt.Sprintf(format, args...), remedy})
}
