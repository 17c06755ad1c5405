package story_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/spec/detail"
)

// A suite that is meant to fail runs in a copy of the test binary. There the
// same test runs again, and its first call to apart runs the suite.

const inChild = "STORY_TEST_CHILD"

type setting struct {
	files map[string]string // written to the folder in which the suite runs
	dir   string            // that folder, if it is not a new one
	env   []string
	args  []string
	bare  bool // without pawl's channel
}

type result struct {
	dir, output string
	failed      bool
	records     []detail.Record // the last one of each test, without the suite's name
}

func apart(t *testing.T, s setting, suite func(t *testing.T)) result {
	t.Helper()
	if os.Getenv(inChild) != "" {
		suite(t)
		t.SkipNow()
	}
	r := result{dir: s.dir}
	if r.dir == "" {
		r.dir = t.TempDir()
	}
	for name, text := range s.files {
		path := filepath.Join(r.dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(text), 0o666))
	}
	self, err := os.Executable()
	must(t, err)
	details := filepath.Join(t.TempDir(), "details")
	cmd := exec.Command(self, append([]string{"-test.v", "-test.run=^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"}, s.args...)...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), inChild+"=1", "GORACE=atexit_sleep_ms=0", detail.Env+"=", "PAWL_PATHS=", "PAWL_TAGS=", "PAWL_FORMAT=")
	if cmd.Env = append(cmd.Env, s.env...); !s.bare {
		cmd.Env = append(cmd.Env, detail.Env+"="+details)
	}
	out, err := cmd.CombinedOutput()
	r.output, r.failed = string(out), err != nil
	data, _ := os.ReadFile(details)
	at := map[string]int{}
	for d := json.NewDecoder(bytes.NewReader(data)); d.More(); {
		var record detail.Record
		must(t, d.Decode(&record))
		record.Test = strings.TrimPrefix(strings.TrimPrefix(record.Test, t.Name()), "/")
		if _, seen := at[record.Test]; !seen {
			at[record.Test], r.records = len(r.records), append(r.records, record)
		}
		r.records[at[record.Test]] = record
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the suite printed:\n| " + strings.ReplaceAll(r.output, "\n", "\n| "))
		}
	})
	return r
}

// states lists each test as "name state cause"; a pass has neither.
func (r result) states() []string {
	var all []string
	for _, record := range r.records {
		all = append(all, strings.TrimSpace(record.Test+" "+record.State+" "+record.Cause))
	}
	return all
}

func features(text string) setting {
	return setting{files: map[string]string{"features/a.feature": text}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
