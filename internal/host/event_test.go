package host

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden file")

// The payloads are as the real clients sent them to the tests in internal/hook/clients, with the paths shortened.
func TestRecordedPayloadsAreUnderstood(t *testing.T) {
	moments := []string{"unheeded", "start", "prompt", "before", "after", "agent start", "stop", "reload"}
	kinds := []string{"", "harmless", "shell", "write", "replace", "patch", "delegate", "message"}
	var got strings.Builder
	for _, h := range All() {
		data, err := os.ReadFile("testdata/" + h.Name + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			e, err := h.Decode([]byte(line))
			if err != nil || e.Session == "" || e.Dir != "/project" {
				t.Errorf("%v: %s", err, line)
			}
			got.WriteString(strings.TrimSpace(fmt.Sprintln(h.Name, moments[e.Moment], kinds[e.Tool.Kind])))
			for _, field := range [][2]string{
				{"by", e.Agent}, {"command", e.Tool.Command}, {"path", e.Tool.Path}, {"text", e.Tool.Text}, {"edits", fmt.Sprint(e.Tool.Replacements)},
				{"agent", e.Tool.Agent}, {"addressed", fmt.Sprint(e.Tool.To != "")}, {"started", fmt.Sprint(e.Started != "")},
				{"again", fmt.Sprint(e.Again)}, {"waiting", fmt.Sprint(e.Waiting)},
			} {
				if value := field[1]; value != "" && value != "[]" && value != "false" {
					fmt.Fprintf(&got, " %s=%q", field[0], value)
				}
			}
			got.WriteString("\n")
		}
	}
	const golden = "testdata/events.golden"
	if *update {
		_ = os.WriteFile(golden, []byte(got.String()), 0o666)
	}
	want, _ := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Error(diff)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"hook_event_name":"PreToolUse","tool_name":"Agent","tool_input":null}`)
	f.Add(`{"hook_event_name":"BeforeTool","tool_name":"replace","tool_input":{"file_path":"f","edits":[{}]}}`)
	f.Fuzz(func(t *testing.T, payload string) {
		for _, h := range All() {
			if e, err := h.Decode([]byte(payload)); err == nil && e.Tool.Kind == Delegate && !strings.Contains(string(h.Encode(e, Answer{Prompt: "path"})), `:"path"`) {
				t.Errorf("%s lost the prompt", h.Name)
			}
		}
	})
}
