package model

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
)

// resolve reads settings only. Nothing in this file has a client that could use them.
func resolve(t *testing.T, project config.AI, userFile string, env ...string) (Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(userFile), 0o600); err != nil {
		t.Fatal(err)
	}
	return Resolve(project, path, func(name string) string {
		for _, entry := range env {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	})
}

func TestAMisconfigurationNamesTheKeyAndTheFix(t *testing.T) {
	for _, c := range []struct {
		project   config.AI
		file, env string
		want      string
	}{
		{env: "XAI_API_KEY=xai-SECRET", want: `to use XAI_API_KEY, set provider = "grok"`},
		{env: "PAWL_AI_PROVIDER=antropic", want: `did you mean "anthropic"?`},
		{project: config.AI{Provider: "google"}, want: "GEMINI_API_KEY is not set"},
		{project: config.AI{Provider: "openai"}, env: "OPENAI_API_KEY=sk-ant-SECRET", want: `move this one to ANTHROPIC_API_KEY and set ai.provider = "anthropic"`},
		{project: config.AI{Provider: "anthropic"}, env: "ANTHROPIC_API_KEY=sk-SECRET", want: "like openai's or deepseek's"},
		{project: config.AI{Provider: "grok"}, file: "[providers.grok]\napi_key = 'AIzaSECRET'", want: "providers.grok.api_key in "},
		{project: config.AI{Provider: "grok"}, env: "XAI_API_KEY=Bearer SECRET", want: "holds a space"},
		{project: config.AI{Provider: "openai", Model: "claude-sonnet-5"}, want: `set ai.provider = "anthropic"`},
		{project: config.AI{Provider: "google", Model: "my-claude"}, env: "PAWL_AI_BASE_URL=http://gateway.invalid", want: "is anthropic's"},
		{project: config.AI{Provider: "ollama", Effort: "hihg"}, want: `ai.effort is "hihg"; did you mean "high"?`},
		{project: config.AI{Provider: "ollama"}, env: "PAWL_AI_BASE_URL=http://me:SECRET@gateway.invalid", want: "PAWL_AI_BASE_URL"},
		{file: "[ai]\napi_key = 'SECRET'", want: `:2: unknown key "ai.api_key"`},
		{file: "[providers.grok]\napi_key = SECRET", want: ":2: cannot read"},
		{file: "[providers.gemini]\n", want: "unknown provider"},
	} {
		_, err := resolve(t, c.project, c.file, c.env)
		if _, misuse := errors.AsType[*event.Misuse](err); !misuse || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestTheUsersChoiceBeatsTheProjectsAndTheManifests(t *testing.T) {
	s, err := resolve(t, config.AI{Provider: "openai", Model: "gpt-5.5", MaxTokens: 900},
		"\ufeff[ai]\r\nprovider = 'Grok'\r\n[providers.grok]\r\napi_key = 'xai-from-file'\r\n", "XAI_API_KEY=xai-from-env\n")
	if err != nil || s.Provider.Name != "grok" || s.Key != "xai-from-env" {
		t.Fatalf("got %+v, %v", s, err)
	}
	if got := s.For(Parameters{Model: "claude-sonnet-5", MaxTokens: 5, Effort: "low"}); got != (Parameters{Model: s.Provider.Model, MaxTokens: 900, Effort: "low"}) {
		t.Errorf("got %+v", got)
	}
	if got := s.For(Parameters{Model: "grok-small"}).Model; got != "grok-small" {
		t.Errorf("the manifest's model became %q", got)
	}
	if s.Model = "grok-mine"; s.For(Parameters{Model: "grok-small"}).Model != "grok-mine" {
		t.Error("the manifest's model beat the user's")
	}
}

func TestAnOverrideKeepsWhatItLeavesOut(t *testing.T) {
	base := Manifest{Name: "next", Tools: []string{"search"}, Answer: "suggest", Text: "Old."}
	for file, want := range map[string]Manifest{
		"New.\n": {Name: "next", Tools: []string{"search"}, Answer: "suggest", Text: "New."},
		"\ufeff\r\n---\r\ntools: []\r\neffort: Low\r\n--- \r\n": {Name: "next", Tools: []string{}, Answer: "suggest", Text: "Old.", Parameters: Parameters{Effort: "low"}},
	} {
		if got, err := base.Override("next.md", []byte(file)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", file, got, err)
		}
	}
	for file, want := range map[string]string{"---\ntools: []\n": "does not end", "---\nbase_url: x\n---\n": "base_url", "---\nversion: 2\n---\n": "version 2"} {
		if _, err := base.Override("next.md", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", file, err)
		}
	}
}

func TestARecordingReplaysAndHoldsNoKey(t *testing.T) {
	s, _ := resolve(t, config.AI{}, "", "OPENAI_API_KEY=sk-proj-SECRET")
	recording := []byte(`{"v":1,"failure":{"kind":"overloaded"}}
		{"v":1,"manifest":"next","reply":{"text":"Hello","calls":[{"name":"search","input":{"text":"a"}}]}}`)
	for range 2 { // the second time round plays what the first recorded
		link, err := Replay("in", recording, s)
		if err != nil {
			t.Fatal(err)
		}
		link.Recorder = &Recorder{Path: filepath.Join(t.TempDir(), "out.jsonl"), Settings: s}
		request := &Request{Manifest: "next", System: "Be brief.", Messages: []Message{{Role: User, Text: "my key is sk-proj-SECRET"}}}
		quiet := Listener{func(string) {}, func(string) {}}
		reply, err := link.Ask(context.Background(), request, quiet)
		if err != nil || reply.Text != "Hello" || string(reply.Calls[0].Input) != `{"text":"a"}` {
			t.Fatalf("got %+v, %v", reply, err)
		}
		recording, _ = os.ReadFile(link.Recorder.Path)
		log, _ := os.ReadFile(link.Recorder.Log())
		for _, kept := range []string{string(recording), string(log)} {
			if strings.Contains(kept, "SECRET") || !strings.Contains(kept, "my key is") || strings.Count(kept, "Be brief.") != 1 {
				t.Errorf("kept %s", kept)
			}
		}
		if _, err := link.Ask(context.Background(), request, quiet); err == nil || !strings.Contains(err.Error(), "run out") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzParsers(f *testing.F) {
	f.Add([]byte("---\ntools: [a]\n---\ntext"))
	f.Add([]byte(`{"v":1,"reply":{"text":"a"}}` + "\n{"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, badManifest := Manifest{}.Override("file", data)
		_, badRecording := Replay("file", data, Settings{})
		for _, err := range []error{badManifest, badRecording} {
			if err != nil && !strings.HasPrefix(err.Error(), "file") {
				t.Errorf("the error does not name the file: %v", err)
			}
		}
	})
}
