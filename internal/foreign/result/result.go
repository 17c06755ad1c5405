// Package result reads the reports that test runners write, one case at a time, in
// memory that does not grow with the report. It says what a report says, and judges nothing.
package result

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pawlspec/pawl/internal/store"
)

// Status is how a case or a step ended, in the report's own terms.
type Status int

// The statuses. Of several, the later one counts.
const (
	Passed Status = iota
	Skipped
	Pending
	Undefined
	Ambiguous
	Failed
	Errored // the report itself says that this is no failed assertion
)

// An Outcome is a status with its evidence.
type Outcome struct {
	Status Status
	// Type names the exception, and Text is all that was printed of it. Any may be empty.
	Type, Message, Text string
}

// A Case is one test, or one scenario.
type Case struct {
	Outcome
	// Suites enclose it, outermost first.
	Suites      []string
	Class, Name string
	// File is as the report spells it.
	File string
	Line int
	// Unloaded is set when the case stands for a file whose tests could not be loaded.
	Unloaded bool
	Output   string
	Seconds  float64

	// Scenario is set for Gherkin. Class is then the feature's title, and Outcome that of its hooks.
	Scenario bool
	Tags     []string
	Steps    []Step
}

// A Step is one line of a scenario.
type Step struct {
	Outcome
	Keyword, Title string
	Line           int
	// Then is set for an outcome step, where the report tells.
	Then bool
	// Defined is the place of its definition.
	Defined string
}

// A Format is a kind of report.
type Format string

// The formats that Read knows.
const (
	JUnit    Format = "JUnit XML"
	Cucumber Format = "Cucumber JSON"
	Messages Format = "Cucumber Messages"
	Jest     Format = "Jest JSON"
	Libtest  Format = "cargo test output"
)

// A Report is what is known of a report once its cases have been read.
type Report struct {
	Format Format
	// Red is set when the report's own totals say that something failed.
	Red bool
}

// What can be wrong with a report, besides its syntax.
var (
	ErrEmpty   = errors.New("is empty")
	ErrCut     = errors.New("is cut short")
	ErrUnknown = errors.New("is not JUnit XML, Cucumber JSON, Cucumber Messages, Jest's JSON or the output of cargo test")
)

// Read tells a report's format from its content, and calls each with its cases, in order.
// An error completes the sentence "the report …".
func Read(r io.Reader, each func(Case)) (report Report, err error) {
	in := bufio.NewReaderSize(store.TextReader(r), 64<<10)
	head, _ := in.Peek(in.Size()) // a short report is all there
	switch head = bytes.TrimSpace(head); {
	case len(head) == 0:
		return report, ErrEmpty
	case head[0] == '<':
		report.Format = JUnit
		report.Red, err = readJUnit(in, each)
	case head[0] == '[':
		report.Format, err = Cucumber, readCucumber(in, each)
	case head[0] == '{' && isEnvelope(head):
		report.Format = Messages
		report.Red, err = readMessages(in, each)
	case head[0] == '{':
		report.Format = Jest
		report.Red, err = readJest(in, each)
	default:
		report.Format, err = Libtest, readLibtest(in, each)
	}
	return report, Explain(err)
}

// Explain words a decoder's error so that it completes the sentence "the report …".
func Explain(err error) error {
	syntax, isXML := errors.AsType[*xml.SyntaxError](err)
	switch {
	case err == nil, errors.Is(err, ErrCut), errors.Is(err, ErrUnknown):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), isXML && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return ErrCut
	}
	return fmt.Errorf("is malformed: %w", err)
}
