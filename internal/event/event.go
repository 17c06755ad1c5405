// Package event owns the types that every part of pawl speaks. Sensors and
// rules produce events, reports consume them, and the two never meet.
//
// Paths in events are relative to the project's root and use forward slashes.
package event

import (
	"strconv"
	"strings"
)

// Version is the "v" field of the agent stream.
const Version = 1

// An Event is one thing that happened during a command.
type Event interface {
	// Event returns the name that the agent stream gives it.
	Event() string
}

// A Sink receives events. The one that a command is given is safe for concurrent use.
type Sink func(Event)

// RunStarted opens every stream.
type RunStarted struct {
	Command string `json:"command"`
	Seed    int64  `json:"seed,omitempty"`
	Base    string `json:"base,omitempty"`
	// BaseReason says how the base was chosen, such as "fork point from main".
	BaseReason string `json:"base_reason,omitempty"`
	// Root is the project's folder, for reports that quote source lines.
	Root string `json:"-"`
}

// Progress says how far a long job has come. Only live displays show it.
type Progress struct {
	Unit        string // "packages", "mutants"
	Done, Total int
	Current     string
}

// A Note is worth knowing and asks for no action.
type Note struct {
	Check   string `json:"check,omitempty"`
	At      string `json:"at,omitempty"`
	Message string `json:"message"`
}

// Text is the answer of a command that prints a document or a table.
type Text struct {
	Text string `json:"text"`
}

// Wrote is the receipt for one file that a command changed.
type Wrote struct {
	Path   string `json:"path"`
	Action string `json:"action"` // created, updated, removed or unchanged
	Detail string `json:"detail,omitempty"`
}

// Fatal says what stopped a command.
type Fatal struct {
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// An Offer is an edit that pawl would make, waiting under an id.
type Offer struct {
	ID     string   `json:"id"`
	Action string   `json:"action"`
	Target string   `json:"target"`
	Files  []string `json:"files"`
}

func (RunStarted) Event() string { return "run_started" }
func (Progress) Event() string   { return "progress" }
func (Note) Event() string       { return "note" }
func (Text) Event() string       { return "text" }
func (Wrote) Event() string      { return "wrote" }
func (Fatal) Event() string      { return "fatal" }
func (Offer) Event() string      { return "offer" }

// At writes a place as "file:line", or as "file" when the line is 0.
func At(file string, line int) string {
	if line <= 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// SplitAt reads "file", "file:line" or "file:line:column". Missing numbers are 0.
func SplitAt(at string) (file string, line, column int) {
	file = at
	for range 2 {
		i := strings.LastIndexByte(file, ':')
		if i < 0 {
			break
		}
		n, err := strconv.ParseUint(file[i+1:], 10, 31)
		if err != nil {
			break
		}
		file, line, column = file[:i], int(n), line
	}
	return file, line, column
}
