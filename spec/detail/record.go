// Package detail carries what the library knows about an example, beyond pass
// or fail, to the pawl command. It is not meant for use in tests.
//
// The library appends one Record a line to the file that Env names, before the
// example's subtest ends. A record can explain or worsen a result that the
// testing package reports; it never turns a failure into a pass.
package detail

import "encoding/json"

// Env is the variable that names the file. Without it nothing is written.
const Env = "PAWL_DETAILS"

// A Record describes one example. Places are "file:line", with the file absolute
// or relative to the package's folder. Empty fields leave the tool's own reading.
type Record struct {
	Test        string       `json:"test"`           // as t.Name returns it
	Kind        string       `json:"kind,omitempty"` // spec or story
	State       string       `json:"state,omitempty"`
	Cause       string       `json:"cause,omitempty"`
	Message     string       `json:"message,omitempty"`
	Expectation *Expectation `json:"expectation,omitempty"`
	Declared    string       `json:"declared,omitempty"`
	Spec        string       `json:"spec,omitempty"`
	At          string       `json:"at,omitempty"`
	Feature     string       `json:"feature,omitempty"`
	Tags        []string     `json:"tags,omitempty"`
	Steps       []Step       `json:"steps,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Runner is the line at which a scenario's suite is run.
	Runner string `json:"runner,omitempty"`
	// Labels are the parts of the subtest's own name, where slashes join several.
	Labels []string `json:"labels,omitempty"`
	Notes  []Note   `json:"notes,omitempty"`
	// Provisional marks a record written at the start, in case the example never ends.
	Provisional bool `json:"provisional,omitempty"`
}

// A Note is worth knowing, however the example ended.
type Note struct {
	At      string `json:"at,omitempty"`
	Message string `json:"message"`
}

// An Expectation holds the two sides of a failed assertion as JSON values.
type Expectation struct {
	Matcher  string          `json:"matcher,omitempty"`
	Expected json.RawMessage `json:"expected,omitempty"`
	Actual   json.RawMessage `json:"actual,omitempty"`
	Negated  bool            `json:"negated"`
}

// A Step is one line of a scenario.
type Step struct {
	Keyword   string `json:"keyword"`
	Text      string `json:"text"`
	Outcome   bool   `json:"outcome,omitempty"`
	State     string `json:"state"`
	Undefined bool   `json:"undefined,omitempty"`
	Message   string `json:"message,omitempty"`
	At        string `json:"at,omitempty"`
	Defined   string `json:"defined,omitempty"`
	FailedAt  string `json:"failed_at,omitempty"`
	Argument  string `json:"argument,omitempty"`
	// Snippet is Go code that would define an undefined step.
	Snippet string `json:"snippet,omitempty"`
}

// An Attachment is context that an example gave for its failure.
type Attachment struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type,omitempty"`
	Body      string `json:"body"`
}
