package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"hash/fnv"
	"io"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// isEnvelope reports whether JSON begins as Cucumber Messages do.
func isEnvelope(head []byte) bool {
	d := json.NewDecoder(bytes.NewReader(head))
	_, _ = d.Token() // the brace
	key, _ := d.Token()
	return slices.Contains([]json.Token{"meta", "source", "gherkinDocument", "pickle", "parseError", "stepDefinition", "hook", "parameterType", "testRunStarted"}, key)
}

// An id is held as its hash: every pickle and test case comes before the first result, and most of each is ids.
type id uint64

func (i *id) UnmarshalJSON(data []byte) error {
	h := fnv.New64a()
	_, err := h.Write(data)
	*i = id(h.Sum64())
	return err
}

// An envelope has the parts of a message that pawl uses. The official types would hold sources and attachments too.
type envelope struct {
	GherkinDocument *struct {
		URI     string
		Feature node
	}
	ParseError *struct {
		Source  reference
		Message string
	}
	Pickle         *pickle
	StepDefinition *struct {
		ID              id
		SourceReference reference
	}
	TestCase         *testCase
	TestCaseStarted  *struct{ ID, TestCaseID id }
	TestStepFinished *struct {
		TestCaseStartedID, TestStepID id
		TestStepResult                stepResult
	}
	TestCaseFinished *struct {
		TestCaseStartedID id
		WillBeRetried     bool
	}
	TestRunHookFinished *struct{ Result stepResult }
	TestRunFinished     *struct{ Success *bool }
}

// A node is any part of a Gherkin document.
type node struct {
	ID                                   id
	Name, Keyword                        string
	Location                             struct{ Line int }
	Rule, Background, Scenario           *node
	Children, Steps, Examples, TableBody []node
}

type reference struct {
	URI      string
	Location struct{ Line int }
}

type pickle struct {
	ID         id
	URI, Name  string
	AstNodeIDs []id
	Tags       []tag
	Steps      []struct {
		ID         id
		Text, Type string
		AstNodeIDs []id
	}
}

type testCase struct {
	ID, PickleID id
	TestSteps    []struct {
		ID, PickleStepID  id
		StepDefinitionIDs []id
	}
}

type stepResult struct {
	Status, Message string
	Duration        struct{ Seconds, Nanos float64 }
	Exception       struct{ Type, Message, StackTrace string }
}

func (r stepResult) outcome() Outcome {
	return Outcome{gherkinStatus(r.Status), r.Exception.Type, r.Exception.Message, cmp.Or(r.Message, r.Exception.StackTrace)}
}

type written struct {
	keyword string
	line    int
}

// An attempt is one run of a test case, with its results by test step.
type attempt struct {
	testCase id
	results  map[id]stepResult
}

type messageReader struct {
	each     func(Case)
	nodes    map[id]written
	titles   map[string]string
	defined  map[id]string
	pickles  map[id]*pickle
	cases    map[id]*testCase
	attempts map[id]attempt
}

func readMessages(in io.Reader, each func(Case)) (red bool, err error) {
	m := messageReader{each, map[id]written{}, map[string]string{}, map[id]string{}, map[id]*pickle{}, map[id]*testCase{}, map[id]attempt{}}
	d, finished := NewJSON(in), false
	for {
		var e envelope
		if err := d.Decode(&e); errors.Is(err, io.EOF) && finished && (red || len(m.cases) == 0) {
			return red, nil
		} else if err != nil {
			return red, err
		}
		if m.take(e); e.TestRunFinished != nil {
			finished, red = true, red || e.TestRunFinished.Success != nil && !*e.TestRunFinished.Success
		} else if e.ParseError != nil { // nothing runs after one
			finished, red = true, true
		} else if e.TestCaseStarted != nil {
			finished = false
		}
	}
}

func (m *messageReader) take(e envelope) {
	switch {
	case e.GherkinDocument != nil:
		m.titles[e.GherkinDocument.URI] = e.GherkinDocument.Feature.Name
		m.index(&e.GherkinDocument.Feature)
	case e.ParseError != nil:
		at := e.ParseError.Source
		m.each(Case{File: at.URI, Line: at.Location.Line, Unloaded: true, Outcome: Outcome{Status: Errored, Message: e.ParseError.Message}})
	case e.Pickle != nil:
		m.pickles[e.Pickle.ID] = e.Pickle
	case e.StepDefinition != nil:
		at := e.StepDefinition.SourceReference
		m.defined[e.StepDefinition.ID] = event.At(at.URI, at.Location.Line)
	case e.TestCase != nil:
		m.cases[e.TestCase.ID] = e.TestCase
	case e.TestCaseStarted != nil:
		m.attempts[e.TestCaseStarted.ID] = attempt{e.TestCaseStarted.TestCaseID, map[id]stepResult{}}
	case e.TestStepFinished != nil:
		if a, ok := m.attempts[e.TestStepFinished.TestCaseStartedID]; ok {
			a.results[e.TestStepFinished.TestStepID] = e.TestStepFinished.TestStepResult
		}
	case e.TestCaseFinished != nil:
		a := m.attempts[e.TestCaseFinished.TestCaseStartedID]
		delete(m.attempts, e.TestCaseFinished.TestCaseStartedID)
		if t := m.cases[a.testCase]; t != nil && m.pickles[t.PickleID] != nil && !e.TestCaseFinished.WillBeRetried {
			m.each(m.scenario(t, m.pickles[t.PickleID], a))
			delete(m.cases, t.ID)
			delete(m.pickles, t.PickleID)
		}
	case e.TestRunHookFinished != nil:
		if o := e.TestRunHookFinished.Result.outcome(); o.Status >= Failed {
			o.Status = Errored
			m.each(Case{Class: "hooks", Name: "before or after all", Outcome: o})
		}
	}
}

func (m *messageReader) index(n *node) {
	if n == nil {
		return
	}
	m.nodes[n.ID] = written{n.Keyword, n.Location.Line}
	for _, inner := range []*node{n.Rule, n.Background, n.Scenario} {
		m.index(inner)
	}
	for _, list := range [][]node{n.Children, n.Steps, n.Examples, n.TableBody} {
		for i := range list {
			m.index(&list[i])
		}
	}
}

func (m *messageReader) scenario(t *testCase, p *pickle, a attempt) Case {
	c := Case{Scenario: true, File: p.URI, Class: m.titles[p.URI], Name: p.Name}
	for _, at := range p.AstNodeIDs { // the last is its row
		c.Line = m.nodes[at].line
	}
	for _, tag := range p.Tags {
		c.Tags = append(c.Tags, tag.Name)
	}
	position := map[id]int{}
	for i, s := range p.Steps {
		var at written
		if position[s.ID] = i; len(s.AstNodeIDs) > 0 {
			at = m.nodes[s.AstNodeIDs[0]]
		}
		c.Steps = append(c.Steps, Step{Outcome: Outcome{Status: Skipped}, Keyword: strings.TrimSpace(at.keyword), Title: s.Text, Line: at.line, Then: s.Type == "Outcome"})
	}
	for _, s := range t.TestSteps {
		r := a.results[s.ID]
		c.Seconds += r.Duration.Seconds + r.Duration.Nanos/1e9
		if i, ok := position[s.PickleStepID]; !ok {
			c.hook(r.outcome())
		} else if c.Steps[i].Outcome = r.outcome(); len(s.StepDefinitionIDs) == 1 {
			c.Steps[i].Defined = m.defined[s.StepDefinitionIDs[0]]
		}
	}
	return c
}
