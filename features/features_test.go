// Package features_test runs pawl's own features against the built command.
package features_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/cli"
	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story"
	"github.com/pawlspec/pawl/story/control"
)

// asPawl makes the test binary be the command, so that nothing more has to be built.
const asPawl = "PAWL_FEATURES_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asPawl) != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

// A world is one project, and the last command that was typed in it.
type world struct {
	dir, cache string

	before map[string]string // the files
	exit   int
	stdout []byte
	events []map[string]json.RawMessage
}

func TestFeatures(t *testing.T) {
	cache := t.TempDir()
	s := story.New(func(t *spec.T) *world {
		w := &world{dir: t.TempDir(), cache: cache}
		t.Attach("stdout", func() []byte { return w.stdout })
		return w
	})
	s.Parallel = true
	projectSteps(s)
	commandSteps(s)
	s.Run(t, ".")
}

func projectSteps(s *story.Suite[*world]) {
	s.Given("a module in which Add is tested", func(w *world) error { return os.CopyFS(w.dir, os.DirFS("testdata/add")) })

	s.Given("the file {string}:", func(w *world, name string, doc story.DocString) error {
		path := filepath.Join(w.dir, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(doc.Content+"\n"), 0o666))
	})

	s.Given("{string} in {string} becomes {string}", func(w *world, old, name, text string) error {
		content := w.files()[name]
		if !strings.Contains(content, old) {
			return fmt.Errorf("%s does not hold %q", name, old)
		}
		return os.WriteFile(filepath.Join(w.dir, name), []byte(strings.Replace(content, old, text, 1)), 0o666)
	})

	s.Then("no file has changed", func(t *spec.T, w *world) { spec.Expect(t, w.files()).ToEqual(w.before) })
}

func commandSteps(s *story.Suite[*world]) {
	s.When(`^I type "pawl (.*)"$`, func(w *world, args string) error { return w.pawl(append(strings.Fields(args), "--format=agent")) })

	s.When("I run it again as the briefing says", func(w *world) error {
		var args []string
		if err := json.Unmarshal(w.summary()["rerun_argv"], &args); err != nil {
			return fmt.Errorf("the summary has no rerun_argv: %w", err)
		}
		return w.pawl(args)
	})

	s.Then("the exit code is {int}", func(t *spec.T, w *world, code int) { spec.Expect(t, w.exit).ToEqual(code) })

	s.Then("I am offered {string}", func(t *spec.T, w *world, action string) {
		spec.ExpectString(t, string(w.summary()["offers"])).ToContain(`"action":"` + action + `"`)
	})

	s.Then("the events include:", func(t *spec.T, w *world, rows []map[string]string) {
		for _, row := range rows {
			var seen []map[string]string
			for _, e := range w.events {
				fields := map[string]string{}
				for name := range row {
					fields[name] = strings.Trim(string(e[name]), `"`)
				}
				seen = append(seen, fields)
			}
			spec.ExpectSlice(t, seen).ToContain(row)
		}
	})
}

func (w *world) summary() map[string]json.RawMessage { return w.events[len(w.events)-1] }

func (w *world) pawl(args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, args...)
	cmd.Dir = w.dir
	// What selects among these scenarios is not meant for the project's.
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), control.Sets), asPawl+"=1", "PAWL_CACHE="+w.cache, "GORACE=atexit_sleep_ms=0")
	w.before, w.events = w.files(), nil
	if w.stdout, err = cmd.Output(); cmd.ProcessState == nil {
		return err
	}
	w.exit = cmd.ProcessState.ExitCode()
	for line := range bytes.Lines(w.stdout) {
		var e map[string]json.RawMessage
		if err := json.Unmarshal(line, &e); err != nil {
			return fmt.Errorf("stdout is not JSON Lines: %w", err)
		}
		w.events = append(w.events, e)
	}
	return nil
}

func (w *world) files() map[string]string {
	files, root := map[string]string{}, os.DirFS(w.dir)
	_ = fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(root, name) // a folder has none
		files[name] = string(content)
		return nil
	})
	return files
}
