package story_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	messages "github.com/cucumber/messages/go/v34"
	"github.com/google/go-cmp/cmp"

	"github.com/pawlspec/pawl/internal/conformance"
	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story"
)

// TestTheCompatibilityKit runs each of Cucumber's samples and compares the messages.
func TestTheCompatibilityKit(t *testing.T) {
	samples, _ := filepath.Glob(conformance.Path(t, "cck", "*", "*.ndjson"))
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	for _, sample := range samples {
		name := filepath.Base(filepath.Dir(sample))
		t.Run(name, func(t *testing.T) {
			want, err := os.ReadFile(sample)
			must(t, err)
			dir := t.TempDir()
			must(t, os.CopyFS(filepath.Join(dir, "samples", name), os.DirFS(filepath.Dir(sample))))
			r := apart(t, setting{dir: dir, env: []string{"PAWL_FORMAT=messages:got,cucumber:json"}}, func(t *testing.T) {
				kitSuite(t, name, want).Run(t, filepath.Join("samples", name))
			})
			got, err := os.ReadFile(filepath.Join(dir, "got"))
			must(t, err)
			if diff := cmp.Diff(essence(t, want), essence(t, got)); diff != "" {
				t.Error(diff)
			}
			report, _ := os.ReadFile(filepath.Join(dir, "json"))
			bad := slices.ContainsFunc([]string{"failed", "pending", "undefined", "ambiguous"}, func(status string) bool {
				return bytes.Contains(report, []byte(`"status": "`+status))
			})
			if success := bytes.Contains(want, []byte(`"success":true`)); r.failed == success || bad == success {
				t.Errorf("success is %v, but go test failed: %v, and Cucumber JSON shows a fault: %v", success, r.failed, bad)
			}
		})
	}
}

// essence drops times, stack text and what is particular to an implementation
// or its language. Ids are renumbered in order, so references are still compared.
func essence(t *testing.T, stream []byte) (all []any) {
	ids := map[any]int{}
	var clean func(key string, value any) any
	clean = func(key string, value any) any {
		switch key {
		case "timestamp", "duration", "sourceReference", "meta", "code":
			return "present"
		}
		switch v := value.(type) {
		case []any:
			for i := range v {
				v[i] = clean(key, v[i])
			}
		case map[string]any:
			delete(v, "stackTrace")
			if _, isSnippet := v["code"]; isSnippet {
				delete(v, "language")
			}
			var keys []string
			for k := range v {
				keys = append(keys, k)
			}
			slices.Sort(keys)
			for _, k := range keys {
				v[k] = clean(k, v[k])
			}
		default:
			if n := len(key); key == "id" || n > 3 && (key[n-2:] == "Id" || key[n-3:] == "Ids") {
				if _, seen := ids[v]; !seen {
					ids[v] = len(ids)
				}
				return ids[v]
			}
		}
		return value
	}
	for d := json.NewDecoder(bytes.NewReader(stream)); d.More(); {
		var envelope any
		must(t, d.Decode(&envelope))
		all = append(all, clean("", envelope))
	}
	return all
}

type kitWorld struct {
	cucumbers, friends, cents, stock int
	sold                             bool
	table                            story.Table
}

// kitSuite registers the glue that the sample's messages declare, in their order.
func kitSuite(t *testing.T, name string, stream []byte) *story.Suite[*kitWorld] {
	s := story.New(func(*spec.T) *kitWorld { return &kitWorld{} })
	switch name {
	case "multiple-features-reversed":
		s.Order = slices.Reverse
	case "test-run-exception":
		s.Order = func([]*story.Scenario) { panic("Whoops!") }
	case "retry", "retry-ambiguous", "retry-pending", "retry-undefined":
		s.Retries = 2
	}
	file := func(base string) []byte {
		data, err := os.ReadFile(filepath.Join("samples", name, base))
		must(t, err)
		return data
	}
	steps, hooks := kitSteps(name, file), 0
	for d := json.NewDecoder(bytes.NewReader(stream)); d.More(); {
		var e messages.Envelope
		must(t, d.Decode(&e))
		switch {
		case e.ParameterType != nil:
			s.ParameterType("flight", "([A-Z]{3})-([A-Z]{3})", func(from, to string) [2]string { return [2]string{from, to} })
		case e.UndefinedParameterType != nil:
			s.Step(e.UndefinedParameterType.Expression, func(*kitWorld, string) {})
		case e.StepDefinition != nil && steps[e.StepDefinition.Pattern.Source] != nil:
			s.Step(e.StepDefinition.Pattern.Source, steps[e.StepDefinition.Pattern.Source])
		case e.StepDefinition != nil:
			s.Step(e.StepDefinition.Pattern.Source, func(*kitWorld) {})
		case e.Hook != nil:
			hooks++
			addKitHook(s, e.Hook, kitHook(fmt.Sprint(name, " ", hooks), file))
		}
	}
	return s
}

func addKitHook(s *story.Suite[*kitWorld], h *messages.Hook, body func(*spec.T)) {
	each := func(t *spec.T, _ *kitWorld) { body(t) }
	map[messages.HookType]func() *story.Hook{
		messages.HookType_BEFORE_TEST_RUN:  func() *story.Hook { return s.BeforeAll(body) },
		messages.HookType_AFTER_TEST_RUN:   func() *story.Hook { return s.AfterAll(body) },
		messages.HookType_BEFORE_TEST_CASE: func() *story.Hook { return s.Before(each) },
		messages.HookType_AFTER_TEST_CASE:  func() *story.Hook { return s.After(each) },
	}[h.Type]().Tagged(h.TagExpression).Named(h.Name)
}

func kitHook(which string, file func(string) []byte) func(*spec.T) {
	return func(t *spec.T) {
		switch which {
		case "global-hooks-afterall-error 4":
			t.Fatal("AfterAll hook went wrong")
		case "global-hooks-beforeall-error 2":
			t.Fatal("BeforeAll hook went wrong")
		case "global-hooks-attachments 1":
			t.Attach("", "Attachment from BeforeAll hook")
		case "global-hooks-attachments 2":
			t.Attach("", "Attachment from AfterAll hook")
		case "hooks-attachment 1", "hooks-attachment 2":
			t.AttachAs("", "image/svg+xml", file("cucumber.svg"))
		case "hooks-conditional 2", "hooks-conditional 3":
			t.Fatal("Exception in conditional hook")
		case "hooks-skipped 2", "hooks-skipped 5":
			t.SkipNow()
		case "skipped-failing-hook 1":
			t.Fatal("whoops")
		}
	}
}

// kitSteps has the definitions that take an argument or do something.
func kitSteps(name string, file func(string) []byte) map[string]any {
	type w = *kitWorld
	fails := func(times int, message string) any {
		return func(w) error {
			if times--; times >= 0 {
				return errors.New(message)
			}
			return nil
		}
	}
	equal := func(t *spec.T, got, want int) {
		if got != want {
			t.Errorf("Expected values to be strictly equal:\n\n%d !== %d\n", got, want)
		}
	}
	reason := map[string]string{"pending-exception": "TODO", "skipped-exception": "skipping"}[name]
	pending, skip := func(t *spec.T, _ w) { t.Pending(reason) }, func(t *spec.T, _ w) { t.Skip(reason) }
	one, number, doc := func(w, string) {}, func(w, int) {}, func(w, story.DocString) {}
	return map[string]any{
		"^a failing step$": fails(99, "whoops"), "a step fails": fails(99, "Exception in step"), "a step throws an exception": fails(99, "BOOM"),
		"a step that passes the second time": fails(1, "Exception in step"), "a step that passes the third time": fails(2, "Exception in step"),
		"a step that always fails": fails(99, "Exception in step"),
		"^a pending step$":         pending, "a pending step": pending, "an unimplemented pending step": pending,
		"^a skipped step$": skip, "a step that skips": skip, "I skip a step": skip,
		"^an ambiguous (.*?)$": one, "^(.*?) ambiguous step$": one, "^a step with (.*?)$": one, "an order for {string}": one,
		"I have {int} <![CDATA[cukes]]> in my belly": number, "I have {int} cukes in my belly": number,
		"a doc string:": doc, "some TypeScript code:": doc, "some classic Gherkin:": doc,

		"^a (.*?) with (.*?)$":                        func(w, string, string) {},
		"^a (.*?)(?: and a (.*?))?(?: and a (.*?))?$": func(w, string, *string, *string) {},
		"{flight} has been delayed":                   func(t *spec.T, _ w, f [2]string) { spec.Expect(t, f).ToEqual([2]string{"LHR", "CDG"}) },
		"the following table is transposed:":          func(w w, table story.Table) { w.table = table.Transpose() },
		"it should be:":                               func(t *spec.T, w w, want story.Table) { spec.Expect(t, w.table).ToEqual(want) },

		"there are {int} cucumbers":           func(w w, n int) { w.cucumbers = n },
		"there are {int} friends":             func(w w, n int) { w.friends = n },
		"I eat {int} cucumbers":               func(w w, n int) { w.cucumbers -= n },
		"I should have {int} cucumbers":       func(t *spec.T, w w, n int) { equal(t, w.cucumbers, n) },
		"each person can eat {int} cucumbers": func(t *spec.T, w w, n int) { equal(t, w.cucumbers/(1+w.friends), n) },

		"the customer has {int} cents":                         func(w w, n int) { w.cents = n },
		"there are chocolate bars in stock":                    func(w w) { w.stock = 1 },
		"the customer tries to buy a {int} cent chocolate bar": func(w w, price int) { w.sold = w.stock > 0 && w.cents >= price },
		"the sale should not happen":                           func(t *spec.T, w w) { spec.Expect(t, w.sold).ToEqual(false) },
		"the sale should happen":                               func(t *spec.T, w w) { spec.Expect(t, w.sold).ToEqual(true) },

		"the string {string} is attached as {string}":   func(t *spec.T, _ w, text, as string) { t.AttachAs("", as, text) },
		"the string {string} is logged":                 func(t *spec.T, _ w, text string) { t.Log(text) },
		"the following string is attached as {string}:": func(t *spec.T, _ w, as string, d story.DocString) { t.AttachAs("", as, d.Content) },
		"a PDF document is attached and renamed":        func(t *spec.T, _ w) { t.AttachAs("renamed.pdf", "application/pdf", file("document.pdf")) },
		"a link to {string} is attached":                func(t *spec.T, _ w, url string) { t.AttachAs("", "text/uri-list", url) },
		"a JPEG image is attached":                      func(t *spec.T, _ w) { t.AttachAs("", "image/jpeg", file("cucumber.jpeg")) },
		"a PNG image is attached":                       func(t *spec.T, _ w) { t.AttachAs("", "image/png", file("cucumber.png")) },
		"text with ANSI escapes is logged": func(t *spec.T, _ w) {
			text := "This displays a "
			for i, colour := range []int{31, 91, 33, 32, 34, 95, 35} {
				text += fmt.Sprintf("\x1b[%dm%c\x1b[0m", colour, "rainbow"[i])
			}
			t.Log(text)
		},
		"an array with {int} bytes is attached as {string}": func(t *spec.T, _ w, n int, as string) {
			data := make([]byte, n)
			for i := range data {
				data[i] = byte(i)
			}
			t.AttachAs("", as, data)
		},
		"the string {string} is attached as {string} before a failure": func(t *spec.T, _ w, text, as string) error {
			t.AttachAs("", as, text)
			return errors.New("whoops")
		},
		"we use a data table and attach something and then {word}": func(t *spec.T, _ w, what string, _ story.Table) {
			t.Logf("We are logging some plain text (%s)", what)
			if what == "fail" {
				t.Fatal("You asked me to fail")
			}
		},
	}
}
