package story

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
	"github.com/pawlspec/pawl/story/cucumber"
	"github.com/pawlspec/pawl/story/cukexpr"
	"github.com/pawlspec/pawl/story/feature"
)

// A stream writes a run as Cucumber Messages, as it happens.
type stream struct {
	run     *run
	to      io.Writer
	pending bytes.Buffer
	err     error
	begun   bool
}

const runID = "run"

func newStream(r *run, to io.Writer) *stream {
	s := &stream{run: r, to: to}
	s.put(messages.Envelope{Meta: cucumber.Meta()})
	return s
}

func (s *stream) put(envelope any) {
	if err := json.NewEncoder(&s.pending).Encode(envelope); err != nil {
		s.err = err
	}
}

func (s *stream) flush() {
	if _, err := s.pending.WriteTo(s.to); err != nil {
		s.err = err
	}
}

func stamp(t time.Time) *messages.Timestamp {
	if t.IsZero() {
		t = time.Now()
	}
	at := messages.GoTimeToTimestamp(t)
	return &at
}

func glueID(n int) string { return "glue-" + strconv.Itoa(n) }

func reference(p place) *messages.SourceReference {
	at := short(p)
	return &messages.SourceReference{Uri: at[:strings.LastIndexByte(at, ':')], Location: &messages.Location{Line: int64(p.line)}}
}

func (s *stream) parseError(path string, fault *feature.Error, err error) {
	at := &messages.SourceReference{Uri: filepath.ToSlash(path)}
	if fault != nil {
		at.Location = &messages.Location{Line: int64(fault.Line)}
	}
	s.put(messages.Envelope{ParseError: &messages.ParseError{Source: at, Message: err.Error()}})
}

func (s *stream) begin() {
	s.begun = true
	var file *feature.File
	for _, sc := range s.run.scenarios {
		if sc.file != file {
			file = sc.file
			s.put(messages.Envelope{Source: file.Source})
			s.put(messages.Envelope{GherkinDocument: file.Document})
		}
		if sc.Pickle != nil {
			s.put(messages.Envelope{Pickle: sc.Pickle})
		}
	}
	for _, e := range describe(s.run.glue) {
		if e != (messages.Envelope{}) {
			s.put(e)
		}
	}
	s.put(messages.Envelope{TestRunStarted: &messages.TestRunStarted{Id: runID, Timestamp: stamp(time.Now())}})
}

// describe lists the glue in the order of its registration, with gaps for what was refused.
func describe(g *glue) []messages.Envelope {
	all := make([]messages.Envelope, g.count+1)
	for _, t := range g.transforms {
		all[t.id].ParameterType = &messages.ParameterType{
			Id: glueID(t.id), Name: t.Name, RegularExpressions: t.Regexps, UseForSnippets: true, SourceReference: reference(t.at),
		}
	}
	for _, d := range g.definitions {
		pattern := &messages.StepDefinitionPattern{Source: d.source, Type: messages.StepDefinitionPatternType_CUCUMBER_EXPRESSION}
		if d.expr.IsRegexp {
			pattern.Type = messages.StepDefinitionPatternType_REGULAR_EXPRESSION
		}
		all[d.id].StepDefinition = &messages.StepDefinition{Id: glueID(d.id), Pattern: pattern, SourceReference: reference(d.at)}
	}
	for _, d := range g.waiting {
		all[d.id].UndefinedParameterType = &messages.UndefinedParameterType{Name: d.missing.UndefinedType, Expression: d.source}
	}
	for kind, name := range [hookKinds]messages.HookType{
		messages.HookType_BEFORE_TEST_RUN, messages.HookType_AFTER_TEST_RUN, messages.HookType_BEFORE_TEST_CASE,
		messages.HookType_AFTER_TEST_CASE, messages.HookType_BEFORE_TEST_STEP, messages.HookType_AFTER_TEST_STEP,
	} {
		for _, h := range g.hooks[kind] {
			all[h.id].Hook = &messages.Hook{Id: glueID(h.id), Name: h.name, Type: name, TagExpression: h.tags, SourceReference: reference(h.at)}
		}
	}
	return all
}

// The messages module leaves out an empty list and an offset of 0, which in a
// test case mean something, so these types stand in for its own.
type (
	testCase struct {
		ID        string     `json:"id"`
		PickleID  string     `json:"pickleId"`
		TestSteps []testStep `json:"testSteps"`
		RunID     string     `json:"testRunStartedId"`
	}
	testStep struct {
		ID     string `json:"id"`
		HookID string `json:"hookId,omitempty"`
		*matches
	}
	matches struct {
		PickleStepID string      `json:"pickleStepId"`
		Definitions  []string    `json:"stepDefinitionIds"`
		Arguments    []arguments `json:"stepMatchArgumentsLists"`
	}
	arguments struct {
		List []argument `json:"stepMatchArguments"`
	}
	argument struct {
		Group group   `json:"group"`
		Type  *string `json:"parameterTypeName,omitempty"`
	}
	group struct {
		Start    *int    `json:"start,omitempty"`
		Value    *string `json:"value,omitempty"`
		Children []group `json:"children,omitempty"`
	}
)

func caseID(sc scenario) string         { return sc.Pickle.Id + "-case" }
func stageID(sc scenario, n int) string { return caseID(sc) + "-" + strconv.Itoa(n) }
func attemptID(a *attempt) string       { return caseID(a.scenario) + "-try-" + strconv.Itoa(a.number) }

func pickleStepID(sc scenario, stages []stage, n int) string {
	return sc.Pickle.Steps[n-slices.IndexFunc(stages, func(s stage) bool { return s.step != nil })].Id
}

func (s *stream) testCases() {
	for _, sc := range s.run.scenarios {
		if sc.Pickle == nil {
			continue
		}
		stages := s.run.stages(sc)
		c := testCase{ID: caseID(sc), PickleID: sc.Pickle.Id, RunID: runID, TestSteps: make([]testStep, len(stages))}
		for n := range stages {
			c.TestSteps[n].ID = stageID(sc, n)
			if h := stages[n].hook; h != nil {
				c.TestSteps[n].HookID = glueID(h.id)
			} else {
				c.TestSteps[n].matches = s.matches(&stages[n], pickleStepID(sc, stages, n))
			}
		}
		s.put(map[string]testCase{"testCase": c})
	}
}

func (s *stream) matches(st *stage, id string) *matches {
	m := &matches{PickleStepID: id, Definitions: []string{}, Arguments: []arguments{}}
	for _, hit := range st.hits {
		d := s.run.glue.definitions[hit.Index]
		list := make([]argument, len(hit.Args))
		for i, arg := range hit.Args {
			list[i].Group = groupOf(arg, st.step.Text)
			if t := d.expr.Params[i]; t != nil {
				list[i].Type = &t.Name
			}
		}
		m.Definitions, m.Arguments = append(m.Definitions, glueID(d.id)), append(m.Arguments, arguments{list})
	}
	return m
}

func groupOf(arg cukexpr.Arg, text string) (g group) {
	if arg.Start >= 0 {
		start := utf8.RuneCountInString(text[:arg.Start])
		g.Start, g.Value = &start, &arg.Text
	}
	for _, child := range arg.Children {
		g.Children = append(g.Children, groupOf(child, text))
	}
	return g
}

func (s *stream) suiteHook(st *stage) {
	id := glueID(st.hook.id) + "-run"
	s.put(messages.Envelope{TestRunHookStarted: &messages.TestRunHookStarted{
		Id: id, TestRunStartedId: runID, HookId: glueID(st.hook.id), Timestamp: stamp(st.began),
	}})
	s.attach(st, messages.Attachment{TestRunHookStartedId: id})
	s.put(messages.Envelope{TestRunHookFinished: &messages.TestRunHookFinished{TestRunHookStartedId: id, Result: st.result(), Timestamp: stamp(st.ended)}})
}

func (s *stream) started(a *attempt) {
	if a.scenario.Pickle != nil {
		s.put(messages.Envelope{TestCaseStarted: &messages.TestCaseStarted{
			Id: attemptID(a), TestCaseId: caseID(a.scenario), Attempt: int64(a.number), Timestamp: stamp(time.Now()),
		}})
	}
}

func (s *stream) finished(a *attempt, ok bool) {
	if a.scenario.Pickle == nil {
		return
	}
	id, stages := attemptID(a), a.accounted(ok)
	for n := range stages {
		st, stepID := &stages[n], stageID(a.scenario, n)
		s.put(messages.Envelope{TestStepStarted: &messages.TestStepStarted{TestCaseStartedId: id, TestStepId: stepID, Timestamp: stamp(st.began)}})
		s.attach(st, messages.Attachment{TestCaseStartedId: id, TestStepId: stepID})
		if st.status == undefined {
			suggestion := &messages.Suggestion{Id: stepID + "-snippets", PickleStepId: pickleStepID(a.scenario, stages, n)}
			for _, code := range s.run.snippets()[st.step.Text] {
				suggestion.Snippets = append(suggestion.Snippets, &messages.Snippet{Language: "go", Code: code})
			}
			s.put(messages.Envelope{Suggestion: suggestion})
		}
		s.put(messages.Envelope{TestStepFinished: &messages.TestStepFinished{
			TestCaseStartedId: id, TestStepId: stepID, TestStepResult: st.result(), Timestamp: stamp(st.ended),
		}})
	}
	s.put(messages.Envelope{TestCaseFinished: &messages.TestCaseFinished{TestCaseStartedId: id, WillBeRetried: a.retried, Timestamp: stamp(time.Now())}})
}

// accounted returns the stages with what happened outside them laid to the
// first or the last, since Cucumber has results for steps and hooks only.
func (a *attempt) accounted(ok bool) []stage {
	stages, outside := slices.Clone(a.stages), a.outside.Outcome
	if len(stages) == 0 {
		return nil
	}
	stages[0].attachments = append(slices.Clip(a.outside.attachments), stages[0].attachments...)
	if !ok && a.worst().status <= skipped {
		outside.Add(drive.Outcome{State: drive.Failed, Failures: []drive.Failure{{Message: "the test failed outside its steps, as it does on a data race; see its output"}}})
	}
	if a.unmade {
		stages[0].add(outside)
	} else if outside.State != drive.Passed {
		stages[len(stages)-1].add(outside)
	}
	return stages
}

func (s *stream) attach(st *stage, to messages.Attachment) {
	for _, a := range st.attachments {
		to.Body, to.MediaType, to.FileName, to.Timestamp = a.Body, a.MediaType, a.Name, stamp(st.ended)
		if to.ContentEncoding = messages.AttachmentContentEncoding_IDENTITY; binary(a) {
			to.Body, to.ContentEncoding = base64.StdEncoding.EncodeToString([]byte(a.Body)), messages.AttachmentContentEncoding_BASE64
		}
		s.put(messages.Envelope{Attachment: &to})
	}
}

func binary(a detail.Attachment) bool {
	return strings.HasPrefix(a.MediaType, "image/") || !utf8.ValidString(a.Body) || strings.Contains(a.Body, "\x00")
}

func (s *stage) result() *messages.TestStepResult {
	took := messages.GoDurationToDuration(max(s.ended.Sub(s.began), 0))
	r := &messages.TestStepResult{Duration: &took, Message: s.Message(), Status: [...]messages.TestStepResultStatus{
		messages.TestStepResultStatus_SKIPPED, messages.TestStepResultStatus_PASSED, messages.TestStepResultStatus_SKIPPED,
		messages.TestStepResultStatus_PENDING, messages.TestStepResultStatus_UNDEFINED, messages.TestStepResultStatus_AMBIGUOUS,
		messages.TestStepResultStatus_FAILED,
	}[s.status]}
	if r.Message == "" {
		return r
	}
	r.Exception = &messages.Exception{Type: "Error", Message: r.Message}
	switch {
	case s.State == drive.Skipped:
		r.Exception.Type = "SkippedException"
	case s.State == drive.Pending:
		r.Exception.Type = "PendingException"
	case s.asserted:
		r.Exception.Type = "AssertionError"
	}
	for _, f := range s.Failures {
		r.Exception.StackTrace += strings.TrimSpace(f.At+"\n"+f.Stack) + "\n"
	}
	return r
}

func (s *stream) end(fatal string) {
	if !s.begun {
		s.begin()
	}
	end := &messages.TestRunFinished{TestRunStartedId: runID, Success: !s.run.t.Failed(), Timestamp: stamp(time.Now()), Message: fatal}
	if fatal != "" {
		end.Exception = &messages.Exception{Type: "Error", Message: fatal}
	}
	s.put(messages.Envelope{TestRunFinished: end})
}

// A journal keeps what a scenario logs, from any goroutine, as attachments.
type journal struct {
	mu    sync.Mutex
	lines []detail.Attachment
}

func (j *journal) add(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, detail.Attachment{MediaType: "text/x.cucumber.log+plain", Body: text})
}

func (j *journal) take() (lines []detail.Attachment) {
	j.mu.Lock()
	defer j.mu.Unlock()
	lines, j.lines = j.lines, nil
	return lines
}
