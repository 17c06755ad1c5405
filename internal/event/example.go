package event

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// State is how an example or a step ended.
type State string

// The states of an example.
const (
	Passing State = "passing"
	Failing State = "failing" // an assertion did not hold
	Error   State = "error"   // see Cause
	Pending State = "pending" // also an undefined step
	Skipped State = "skipped"
	Risky   State = "risky" // it cannot fail
	NotRun  State = "not_run"
)

// Actionable reports whether someone has to do something about the state.
func (s State) Actionable() bool { return s != Passing && s != Skipped }

// Cause is why an example is an error.
type Cause string

// The causes of an error.
const (
	Build     Cause = "build"
	Panic     Cause = "panic"
	Timeout   Cause = "timeout"
	Race      Cause = "race"
	Exit      Cause = "exit"
	Setup     Cause = "setup"
	Ambiguous Cause = "ambiguous"
)

// Separator joins the parts of an example's full name.
const Separator = " > "

// An Example is the result of one runnable case.
type Example struct {
	ID string `json:"id"`
	// Name is the package, the test and its subtests, joined by Separator.
	Name        string       `json:"example"`
	State       State        `json:"state"`
	Cause       Cause        `json:"cause,omitempty"`
	Message     string       `json:"message,omitempty"`
	Expectation *Expectation `json:"expectation,omitempty"`
	// Spec is the line of the test or feature that failed, or else that declares it.
	Spec string `json:"spec,omitempty"`
	// At is the user's own line where it went wrong, when that is not Spec.
	At          string       `json:"at,omitempty"`
	Steps       []Step       `json:"steps,omitempty"` // all of them; the agent stream keeps the unpassed
	Output      string       `json:"output,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Count is how many examples this entry stands for, when one cause hit several.
	Count     int      `json:"count,omitempty"`
	Rerun     string   `json:"rerun,omitempty"`
	RerunArgv []string `json:"rerun_argv,omitempty"`
	Tags      []string `json:"tags,omitempty"`
	// DurationMS is left out of the agent stream unless it is verbose.
	DurationMS float64 `json:"duration_ms,omitempty"`

	// Package is the import path, or the runner's name for the suite.
	Package string `json:"package,omitempty"`
	// Dir is the package's folder.
	Dir string `json:"dir,omitempty"`
	// Test is the name that the runner selects by; for Go, what t.Name returns.
	Test string `json:"test,omitempty"`
	// Kind is what declared it: "" for a plain test, or spec, story, ginkgo or godog.
	Kind string `json:"kind,omitempty"`
	// Declared is the line that declares the example, where that is known.
	Declared string `json:"declared,omitempty"`
	// Feature is the title of a scenario's feature.
	Feature string `json:"feature,omitempty"`
	// Cached is set when the result comes from an earlier run on the same inputs.
	Cached bool `json:"cached,omitempty"`
	// Runner is the line at which a scenario's suite is run.
	Runner string `json:"-"`
	// Notes came with the result, and are reported as events of their own.
	Notes []Note `json:"-"`
}

// Listed names an example that `run --list` found and did not run.
type Listed struct {
	ID   string   `json:"id"`
	Name string   `json:"example"`
	Spec string   `json:"spec,omitempty"`
	Tags []string `json:"tags,omitempty"`
}

// Messages hands the reports that want it what one suite wrote as Cucumber Messages.
type Messages struct {
	Dir  string // the suite's package, from which its paths are given
	File string // absolute; it is removed once the event has been reported
}

func (Messages) Event() string { return "messages" }
func (Example) Event() string  { return "example" }
func (Listed) Event() string   { return "listed" }

// Weight is the number of examples that the entry stands for.
func (e Example) Weight() int { return max(e.Count, 1) }

// An Expectation holds the two sides of a failed assertion as JSON values.
type Expectation struct {
	Matcher  string          `json:"matcher,omitempty"`
	Expected json.RawMessage `json:"expected,omitempty"`
	Actual   json.RawMessage `json:"actual,omitempty"`
	Negated  bool            `json:"negated"`
}

// A Step is one line of a scenario.
type Step struct {
	Keyword string `json:"keyword"`
	Text    string `json:"text"`
	// Outcome is set for Then, and for the And and But after it.
	Outcome bool  `json:"outcome,omitempty"`
	State   State `json:"state"`
	// Undefined is set for a pending step that no definition matches.
	Undefined bool   `json:"undefined,omitempty"`
	Message   string `json:"message,omitempty"`
	At        string `json:"at,omitempty"`        // in the feature
	Defined   string `json:"defined,omitempty"`   // the step definition
	FailedAt  string `json:"failed_at,omitempty"` // the line of code that failed
	Argument  string `json:"argument,omitempty"`  // its table or doc string, as written
	// Snippet is Go code that would define an undefined step.
	Snippet string `json:"snippet,omitempty"`
}

// An Attachment is context that an example gave for its failure.
type Attachment struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type,omitempty"`
	Body      string `json:"body"`
}

// ID hashes an example's full name, so it survives moved lines.
func ID(pkg, test string) string {
	sum := sha256.Sum256([]byte(pkg + "\x00" + test))
	return hex.EncodeToString(sum[:6])
}

// MaxText is the number of characters that Cut leaves.
const MaxText = 4000

// Cut shortens s to MaxText characters. It keeps both ends, since a cause
// tends to stand at one of them, and marks the gap.
func Cut(s string) string {
	if len(s) <= MaxText || utf8.RuneCountInString(s) <= MaxText {
		return s
	}
	const keep = (MaxText - 50) / 2
	head, tail := 0, len(s)
	for range keep {
		_, n := utf8.DecodeRuneInString(s[head:])
		head += n
		_, n = utf8.DecodeLastRuneInString(s[:tail])
		tail -= n
	}
	return s[:head] + CutMark(int64(tail-head)) + s[tail:]
}

// CutMark stands where n bytes of text were left out.
func CutMark(n int64) string { return fmt.Sprintf("\n[… %d bytes cut …]\n", n) }

// Excused is an example that neither passes nor holds up the change, such as
// one that was pending at the base too. Reports get it as a Note.
type Excused struct {
	Example
	Reason string
}

func (Excused) Event() string { return "excused" }
