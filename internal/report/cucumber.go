package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/cucumber"
)

// WantsMessages reports whether a format is made from event.Messages.
func WantsMessages(format string) bool { return format == "messages" || format == "cucumber" }

// A joiner writes the Cucumber Messages of several suites as one run.
type joiner struct {
	out     *bufio.Writer
	finish  func() error
	began   time.Time
	started bool
	streams int
	// written holds the features' own messages, which a suite repeats when it starts again after a crash.
	written map[string]bool
	// crashes say why scenarios never ended, by their place; faults are troubles that no step shows.
	crashes map[string]string
	faults  []string
	err     error
}

func newMessages(w io.Writer, _ Options) Reporter { return newJoiner(w, func() error { return nil }) }

func newCucumber(w io.Writer, _ Options) Reporter {
	var stream bytes.Buffer
	return newJoiner(&stream, func() error { return cucumber.WriteJSON(w, &stream) })
}

func newJoiner(w io.Writer, finish func() error) *joiner {
	j := &joiner{out: bufio.NewWriter(w), finish: finish, began: time.Now(), written: map[string]bool{}, crashes: map[string]string{}}
	j.put(messages.Envelope{Meta: cucumber.Meta()})
	return j
}

const joinedRun = "run"

func (j *joiner) Report(e event.Event) {
	switch e := e.(type) {
	case event.Messages:
		j.streams++
		j.err = cmp.Or(j.err, j.join(e))
	case event.Example:
		if e.State.Actionable() && e.Runner != "" && len(e.Steps) == 0 && e.State != event.Risky {
			j.crashes[e.Declared] = e.Message
		} else if e.State.Actionable() && (e.Runner == "" || e.State == event.Risky) {
			j.faults = append(j.faults, e.Name+": "+cmp.Or(e.Message, string(e.State)))
		}
	case event.Finding:
		j.faults = append(j.faults, e.Message)
	case event.Fatal:
		j.faults = append(j.faults, e.Message)
	case event.Summary:
		j.start()
		end := &messages.TestRunFinished{TestRunStartedId: joinedRun, Success: e.Actionable == 0, Timestamp: timestamp(time.Now())}
		if end.Message = event.Cut(strings.Join(j.faults, "\n")); end.Message != "" {
			end.Exception = &messages.Exception{Type: "Error", Message: end.Message}
		}
		j.put(messages.Envelope{TestRunFinished: end})
	}
}

func (j *joiner) Close() error { return errors.Join(j.err, j.out.Flush(), j.finish()) }

func timestamp(t time.Time) *messages.Timestamp { return new(messages.GoTimeToTimestamp(t)) }

func (j *joiner) put(envelope any) { j.err = cmp.Or(j.err, json.NewEncoder(j.out).Encode(envelope)) }

func (j *joiner) start() {
	if !j.started {
		j.started = true
		j.put(messages.Envelope{TestRunStarted: &messages.TestRunStarted{Id: joinedRun, Timestamp: timestamp(j.began)}})
	}
}

// An object is a message as JSON has it. The module's own types would drop the empty lists and zeros that the protocol requires.
type object = map[string]any

// A suiteStream is what is known of one suite's messages.
type suiteStream struct {
	dir, prefix string
	// unstarted holds pickles and test cases until they start, since pawl may select only some.
	unstarted map[string]object
	// open holds the place and the first step of each attempt that has not ended.
	open map[string][2]string
}

func (j *joiner) join(m event.Messages) error {
	file, err := os.Open(m.File)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	s := &suiteStream{dir: m.Dir, prefix: fmt.Sprintf("%d-", j.streams), unstarted: map[string]object{}, open: map[string][2]string{}}
	decoder := json.NewDecoder(file)
	decoder.UseNumber()
	for {
		var envelope map[string]object
		if decoder.Decode(&envelope) != nil { // the end, or a line that a crash cut short
			break
		}
		for kind, body := range envelope {
			s.adopt(body, kind == "gherkinDocument" || kind == "pickle")
			j.forward(s, kind, body)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.open)) {
		j.endCrashed(id, s.open[id][0], s.open[id][1])
	}
	return nil
}

func (j *joiner) forward(s *suiteStream, kind string, body object) {
	id := text(body, "id")
	switch kind {
	case "meta", "testRunFinished":
		return
	case "testRunStarted":
		j.start()
		return
	case "pickle", "testCase":
		s.unstarted[id] = body
		return
	case "source", "gherkinDocument":
		if !j.first(kind + s.dir + "\x00" + text(body, "uri")) {
			return
		}
	case "testCaseStarted":
		testCase := s.unstarted[text(body, "testCaseId")]
		pickle := s.unstarted[text(testCase, "pickleId")]
		if j.first(text(pickle, "id")) {
			j.put(object{"pickle": pickle})
		}
		if j.first(text(testCase, "id")) {
			j.put(object{"testCase": testCase})
		}
		location, _ := pickle["location"].(object)
		if steps, _ := testCase["testSteps"].([]any); len(steps) > 0 {
			step, _ := steps[0].(object)
			s.open[id] = [2]string{fmt.Sprint(pickle["uri"], ":", location["line"]), text(step, "id")}
		}
	case "testCaseFinished":
		delete(s.open, text(body, "testCaseStartedId"))
	}
	j.put(object{kind: body})
}

func (j *joiner) first(key string) bool {
	was := j.written[key]
	j.written[key] = true
	return !was
}

func text(o object, key string) string {
	s, _ := o[key].(string)
	return s
}

// endCrashed fails an attempt during which the binary ended. Which step was running is not known, so the first takes the blame.
func (j *joiner) endCrashed(attempt, place, step string) {
	now, message := timestamp(time.Now()), cmp.Or(j.crashes[place], "the test binary ended during this scenario")
	result := &messages.TestStepResult{Status: messages.TestStepResultStatus_FAILED, Duration: &messages.Duration{}, Message: message}
	j.put(messages.Envelope{TestStepStarted: &messages.TestStepStarted{TestCaseStartedId: attempt, TestStepId: step, Timestamp: now}})
	j.put(messages.Envelope{TestStepFinished: &messages.TestStepFinished{TestCaseStartedId: attempt, TestStepId: step, TestStepResult: result, Timestamp: now}})
	j.put(messages.Envelope{TestCaseFinished: &messages.TestCaseFinished{TestCaseStartedId: attempt, Timestamp: now}})
}

// adopt makes paths relative to the project's root, and ids unique: a feature's
// own by the package that read it, and the rest by the stream.
func (s *suiteStream) adopt(o object, ofFeature bool) {
	for key, value := range o {
		o[key] = s.adopted(key, value, ofFeature)
	}
}

func (s *suiteStream) adopted(key string, value any, ofFeature bool) any {
	switch v := value.(type) {
	case object:
		s.adopt(v, ofFeature)
	case []any:
		for i := range v {
			v[i] = s.adopted(key, v[i], ofFeature)
		}
	case string:
		switch isID := key == "id" || strings.HasSuffix(strings.TrimSuffix(key, "s"), "Id"); {
		case key == "uri" && !path.IsAbs(v):
			return path.Join(s.dir, v)
		case key == "testRunStartedId":
			return joinedRun
		case isID && (ofFeature || strings.HasPrefix(key, "pickle")):
			return s.dir + ":" + v
		case isID:
			return s.prefix + v
		}
	}
	return value
}
