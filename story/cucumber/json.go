// Package cucumber works on streams of Cucumber Messages: it joins those of
// several suites, and turns one into Cucumber JSON.
package cucumber

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	messages "github.com/cucumber/messages/go/v34"
)

// Meta is the message that opens a stream.
func Meta() *messages.Meta {
	return &messages.Meta{
		ProtocolVersion: "34.2.1",
		Implementation:  &messages.Product{Name: "pawl"},
		Runtime:         &messages.Product{Name: "go", Version: runtime.Version()},
		Os:              &messages.Product{Name: runtime.GOOS},
		Cpu:             &messages.Product{Name: runtime.GOARCH},
	}
}

// The shapes of Cucumber JSON.
type (
	heading struct {
		ID          string `json:"id,omitempty"`
		Keyword     string `json:"keyword"`
		Name        string `json:"name"`
		Description string `json:"description"`
		Line        int64  `json:"line"`
		Tags        []tag  `json:"tags,omitempty"`
	}
	feature struct {
		URI string `json:"uri"`
		heading
		Elements []*element `json:"elements"`
	}
	element struct {
		heading
		Type   string  `json:"type"`
		Before []*step `json:"before,omitempty"`
		Steps  []*step `json:"steps"`
		After  []*step `json:"after,omitempty"`
	}
	tag struct {
		Name string `json:"name"`
		Line int64  `json:"line"`
	}
	step struct {
		Keyword    string      `json:"keyword,omitempty"`
		Name       string      `json:"name,omitempty"`
		Line       int64       `json:"line,omitempty"`
		DocString  *docString  `json:"doc_string,omitempty"`
		Rows       []row       `json:"rows,omitempty"`
		Match      *match      `json:"match,omitempty"`
		Result     result      `json:"result"`
		Embeddings []embedding `json:"embeddings,omitempty"`
	}
	docString struct {
		Value       string `json:"value"`
		ContentType string `json:"content_type,omitempty"`
		Line        int64  `json:"line"`
	}
	row struct {
		Cells []string `json:"cells"`
	}
	match struct {
		Location string `json:"location"`
	}
	result struct {
		Status   string `json:"status"`
		Duration int64  `json:"duration,omitempty"` // in nanoseconds
		Error    string `json:"error_message,omitempty"`
	}
	embedding struct {
		MimeType string `json:"mime_type"`
		Data     string `json:"data"`
		Name     string `json:"name,omitempty"`
	}
)

// A converter holds what it has read of a stream, by id.
type converter struct {
	features  []*feature
	byURI     map[string]*feature
	scenarios map[string]*messages.Scenario
	steps     map[string]*messages.Step
	tagLines  map[string]int64
	pickles   map[string]*messages.Pickle
	glue      map[string]*match
	hooks     map[string]*messages.Hook
	cases     map[string]*messages.TestCase
	running   map[string]*started
	hookRuns  map[string]string
}

type started struct {
	in      *feature
	element *element
	steps   map[string]*step
}

// WriteJSON writes a stream of messages as Cucumber JSON. Background steps are
// listed in each scenario, and of a retried scenario only the last attempt. A
// failure outside any scenario is written as a scenario of its own, since the
// format has no other place for one.
func WriteJSON(w io.Writer, stream io.Reader) error {
	c := converter{
		features: []*feature{}, byURI: map[string]*feature{}, scenarios: map[string]*messages.Scenario{}, steps: map[string]*messages.Step{},
		tagLines: map[string]int64{}, pickles: map[string]*messages.Pickle{}, glue: map[string]*match{}, hooks: map[string]*messages.Hook{},
		cases: map[string]*messages.TestCase{}, running: map[string]*started{}, hookRuns: map[string]string{},
	}
	for decoder := json.NewDecoder(stream); ; {
		var e messages.Envelope
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("cannot read Cucumber Messages: %w", err)
		}
		c.declare(&e)
		c.follow(&e)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(c.features)
}

func (c *converter) declare(e *messages.Envelope) {
	switch {
	case e.GherkinDocument != nil && e.GherkinDocument.Feature != nil:
		c.document(e.GherkinDocument)
	case e.Pickle != nil:
		c.pickles[e.Pickle.Id] = e.Pickle
	case e.StepDefinition != nil:
		c.glue[e.StepDefinition.Id] = locate(e.StepDefinition.SourceReference)
	case e.Hook != nil:
		c.glue[e.Hook.Id], c.hooks[e.Hook.Id] = locate(e.Hook.SourceReference), e.Hook
	case e.TestCase != nil:
		c.cases[e.TestCase.Id] = e.TestCase
	case e.TestRunHookStarted != nil:
		c.hookRuns[e.TestRunHookStarted.Id] = e.TestRunHookStarted.HookId
	}
}

func (c *converter) follow(e *messages.Envelope) {
	switch {
	case e.TestCaseStarted != nil:
		c.running[e.TestCaseStarted.Id] = c.start(c.cases[e.TestCaseStarted.TestCaseId])
	case e.Attachment != nil && e.Attachment.TestStepId != "":
		a, s := e.Attachment, c.running[e.Attachment.TestCaseStartedId].steps[e.Attachment.TestStepId]
		if a.ContentEncoding != messages.AttachmentContentEncoding_BASE64 {
			a.Body = base64.StdEncoding.EncodeToString([]byte(a.Body))
		}
		s.Embeddings = append(s.Embeddings, embedding{a.MediaType, a.Body, a.FileName})
	case e.TestStepFinished != nil:
		r := e.TestStepFinished.TestStepResult
		c.running[e.TestStepFinished.TestCaseStartedId].steps[e.TestStepFinished.TestStepId].Result = result{
			strings.ToLower(string(r.Status)), int64(messages.DurationToGoDuration(*r.Duration)), r.Message,
		}
	case e.TestCaseFinished != nil && !e.TestCaseFinished.WillBeRetried:
		s := c.running[e.TestCaseFinished.TestCaseStartedId]
		s.in.Elements = append(s.in.Elements, s.element)
	case e.ParseError != nil:
		c.fault(e.ParseError.Source.Uri, "reading the feature", e.ParseError.Message)
	case e.TestRunHookFinished != nil && e.TestRunHookFinished.Result.Status == messages.TestStepResultStatus_FAILED:
		hook := c.hooks[c.hookRuns[e.TestRunHookFinished.TestRunHookStartedId]]
		c.fault(hook.SourceReference.Uri, "a hook of the suite", e.TestRunHookFinished.Result.Message)
	case e.TestRunFinished != nil && e.TestRunFinished.Exception != nil:
		c.fault("", "running the suite", e.TestRunFinished.Message)
	}
}

func (c *converter) fault(uri, what, message string) {
	h := heading{ID: slug(what), Keyword: "Scenario", Name: what, Line: 1}
	e := &element{heading: h, Type: "scenario", Steps: []*step{{Keyword: "* ", Name: what, Line: 1, Result: result{Status: "failed", Error: message}}}}
	h.Keyword = "Feature"
	c.features = append(c.features, &feature{URI: uri, heading: h, Elements: []*element{e}})
}

func locate(r *messages.SourceReference) *match {
	return &match{fmt.Sprintf("%s:%d", r.Uri, r.Location.Line)}
}

func slug(name string) string { return strings.ReplaceAll(strings.ToLower(name), " ", "-") }

func (c *converter) tags(written []*messages.Tag) (tags []tag) {
	for _, t := range written {
		c.tagLines[t.Id] = t.Location.Line
		tags = append(tags, tag{t.Name, t.Location.Line})
	}
	return tags
}

func (c *converter) document(doc *messages.GherkinDocument) {
	f := doc.Feature
	h := heading{slug(f.Name), f.Keyword, f.Name, f.Description, f.Location.Line, c.tags(f.Tags)}
	if c.byURI[doc.Uri] == nil {
		c.byURI[doc.Uri] = &feature{URI: doc.Uri, heading: h, Elements: []*element{}}
		c.features = append(c.features, c.byURI[doc.Uri])
	}
	for _, child := range f.Children {
		c.child(child.Background, child.Scenario)
		if child.Rule != nil {
			c.tags(child.Rule.Tags)
			for _, inner := range child.Rule.Children {
				c.child(inner.Background, inner.Scenario)
			}
		}
	}
}

func (c *converter) child(background *messages.Background, scenario *messages.Scenario) {
	var steps []*messages.Step
	if background != nil {
		steps = background.Steps
	}
	if scenario != nil {
		steps, c.scenarios[scenario.Id] = scenario.Steps, scenario
		c.tags(scenario.Tags)
		for _, table := range scenario.Examples {
			c.tags(table.Tags)
		}
	}
	for _, s := range steps {
		c.steps[s.Id] = s
	}
}

func (c *converter) start(tc *messages.TestCase) *started {
	p := c.pickles[tc.PickleId]
	written, in := c.scenarios[p.AstNodeIds[0]], c.byURI[p.Uri]
	e := &element{Type: "scenario", Steps: []*step{}, heading: heading{
		ID: in.ID + ";" + slug(p.Name), Keyword: written.Keyword, Name: p.Name, Description: written.Description, Line: p.Location.Line,
	}}
	if len(p.AstNodeIds) > 1 {
		e.ID += fmt.Sprintf(";;%d", p.Location.Line)
	}
	for _, t := range p.Tags {
		e.Tags = append(e.Tags, tag{t.Name, c.tagLines[t.AstNodeId]})
	}
	steps := map[string]*step{}
	for _, ts := range tc.TestSteps {
		s := &step{Match: c.glue[ts.HookId], Result: result{Status: "skipped"}}
		steps[ts.Id] = s
		switch {
		case ts.HookId == "":
			c.fill(s, p.Steps[len(e.Steps)], ts.StepDefinitionIds)
			e.Steps = append(e.Steps, s)
		case c.hooks[ts.HookId].Type == messages.HookType_BEFORE_TEST_CASE:
			e.Before = append(e.Before, s)
		default:
			e.After = append(e.After, s)
		}
	}
	return &started{in, e, steps}
}

func (c *converter) fill(s *step, picked *messages.PickleStep, definitions []string) {
	written := c.steps[picked.AstNodeIds[0]]
	s.Keyword, s.Name, s.Line = written.Keyword, picked.Text, written.Location.Line
	if len(definitions) == 1 {
		s.Match = c.glue[definitions[0]]
	}
	if written.DocString != nil {
		s.DocString = &docString{picked.Argument.DocString.Content, picked.Argument.DocString.MediaType, written.DocString.Location.Line}
	}
	if written.DataTable != nil {
		for _, r := range picked.Argument.DataTable.Rows {
			cells := make([]string, len(r.Cells))
			for i, cell := range r.Cells {
				cells[i] = cell.Value
			}
			s.Rows = append(s.Rows, row{cells})
		}
	}
}
