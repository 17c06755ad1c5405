package result

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// A cucumberElement is a scenario or a background. behave spells some of it its own way.
type cucumberElement struct {
	Type, Name, Location, Status string
	Line                         int
	Tags                         []tag
	Before, Steps, After         []cucumberStep
}

type cucumberStep struct {
	Keyword, Name, Location string
	StepType                string `json:"step_type"`
	Line                    int
	Hidden                  bool
	Match                   struct{ Location string }
	Before, After           []cucumberStep
	Result                  struct {
		Status   string
		Duration float64
		Error    lines `json:"error_message"`
	}
}

// A tag is an object with a name, or for behave a bare word.
type tag struct{ Name string }

func (t *tag) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*struct{ Name string })(t))
	}
	err := json.Unmarshal(data, &t.Name)
	t.Name = "@" + t.Name
	return err
}

// lines is a text, or for behave a list of its lines.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(l))
	}
	var all []string
	err := json.Unmarshal(data, &all)
	*l = lines(strings.Join(all, "\n"))
	return err
}

// gherkinStatus reads the words of every Cucumber. One that it does not know is no pass.
func gherkinStatus(word string) Status {
	switch strings.ToLower(word) {
	case "passed":
		return Passed
	case "", "skipped", "untested":
		return Skipped
	case "pending", "pending_warn", "untested_pending":
		return Pending
	case "undefined", "untested_undefined":
		return Undefined
	case "ambiguous":
		return Ambiguous
	case "failed":
		return Failed
	}
	return Errored
}

func (s cucumberStep) outcome() Outcome {
	return Outcome{Status: gherkinStatus(s.Result.Status), Text: string(s.Result.Error)}
}

// hook takes in how a hook ended.
func (c *Case) hook(o Outcome) {
	if o.Status > c.Status {
		c.Outcome = o
	}
}

func readCucumber(in io.Reader, each func(Case)) error {
	d := NewJSON(in)
	return Elements(d, func() error {
		var uri, location, title string
		texts := map[string]*string{"uri": &uri, "location": &location, "name": &title}
		var held []Case // until the feature's own keys have come
		flush := func() {
			file, _, _ := event.SplitAt(location)
			for _, c := range held {
				c.File, c.Class = cmp.Or(uri, file), title
				each(c)
			}
			held = held[:0]
		}
		var background []cucumberStep
		err := Members(d, func(key string) (bool, error) {
			if text := texts[key]; text != nil {
				return true, d.Decode(text)
			} else if key != "elements" {
				return false, nil
			}
			return true, Elements(d, func() error {
				var e cucumberElement
				if err := d.Decode(&e); err != nil {
					return err
				}
				if e.Type == "background" {
					if e.Location == "" { // behave repeats these steps in each scenario
						background = e.Steps
					}
					return nil
				}
				e.Steps, background = append(background, e.Steps...), nil
				if held = append(held, e.scenario()); uri+location != "" && title != "" {
					flush()
				}
				return nil
			})
		})
		if err == nil {
			flush()
		}
		return err
	})
}

func (e cucumberElement) scenario() Case {
	_, line, _ := event.SplitAt(e.Location)
	c := Case{Scenario: true, Name: e.Name, Line: max(e.Line, line)}
	for _, t := range e.Tags {
		c.Tags = append(c.Tags, t.Name)
	}
	hooks, worst := append(e.Before, e.After...), Passed //nolint:gocritic // e is a copy
	for _, s := range e.Steps {
		if hooks = append(append(hooks, s.Before...), s.After...); s.Hidden {
			hooks = append(hooks, s)
			continue
		}
		_, line, _ := event.SplitAt(s.Location)
		step := Step{Outcome: s.outcome(), Keyword: strings.TrimSpace(s.Keyword), Title: s.Name, Line: max(s.Line, line), Defined: s.Match.Location}
		goesOn := (step.Keyword == "And" || step.Keyword == "But") && len(c.Steps) > 0 && c.Steps[len(c.Steps)-1].Then
		step.Then = s.StepType == "then" || step.Keyword == "Then" || goesOn
		if c.Steps, worst = append(c.Steps, step), max(worst, step.Status); e.Location == "" {
			s.Result.Duration /= 1e9 // only behave counts in seconds
		}
		c.Seconds += s.Result.Duration
	}
	for _, h := range hooks {
		c.hook(h.outcome())
	}
	if status := gherkinStatus(e.Status); e.Status != "" && worst <= Skipped {
		c.hook(Outcome{Status: status, Message: "its status is " + e.Status})
	}
	return c
}
