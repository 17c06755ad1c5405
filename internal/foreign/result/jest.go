package result

import (
	"encoding/json"
	"io"
	"strings"
)

type jestTest struct {
	AncestorTitles, FailureMessages []string
	Title, Status                   string
	Duration                        float64
	Location                        struct{ Line int }
}

// readJest reads what `jest --json` writes. Vitest's JSON has the same shape.
func readJest(in io.Reader, each func(Case)) (red bool, err error) {
	d, success, known := NewJSON(in), true, false
	err = Members(d, func(key string) (bool, error) {
		switch key {
		case "success":
			return true, d.Decode(&success)
		case "testResults":
			known = true
			return true, Elements(d, func() error { return readJestFile(d, each) })
		}
		return false, nil
	})
	if err == nil && !known {
		err = ErrUnknown
	}
	return !success, err
}

// readJestFile holds a file's cases, since its name comes after them.
func readJestFile(d *json.Decoder, each func(Case)) error {
	var tests []jestTest
	var name, status, message string
	texts := map[string]*string{"name": &name, "status": &status, "message": &message}
	err := Members(d, func(key string) (bool, error) {
		if text := texts[key]; text != nil {
			return true, d.Decode(text)
		} else if key != "assertionResults" {
			return false, nil
		}
		return true, Elements(d, func() error {
			tests = append(tests, jestTest{})
			return d.Decode(&tests[len(tests)-1])
		})
	})
	if err != nil {
		return err
	}
	explained := status != "failed"
	for _, t := range tests {
		c := Case{Suites: t.AncestorTitles, Name: t.Title, File: name, Line: t.Location.Line, Seconds: t.Duration / 1000}
		switch t.Status {
		case "passed":
		case "pending", "skipped", "disabled":
			c.Status = Skipped
		case "todo":
			c.Status = Pending
		default:
			c.Status, c.Text, explained = Failed, strings.Join(t.FailureMessages, "\n"), true
		}
		each(c)
	}
	if !explained {
		each(Case{File: name, Unloaded: len(tests) == 0, Outcome: Outcome{Status: Errored, Text: message}})
	}
	return nil
}
