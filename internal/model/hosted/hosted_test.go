package hosted

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/model"
)

const dummyKey = "dummy-key-for-loopback"

// A rig is a provider's real client, aimed at a loopback server that gives set responses.
type rig struct {
	*model.Link
	request  *model.Request
	server   *httptest.Server
	streamed []string
	waits    []time.Duration

	mu      sync.Mutex
	bodies  []string
	headers []http.Header
}

func start(t *testing.T, d dialect, responses ...response) *rig {
	t.Helper()
	r := &rig{}
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		next := responses[min(len(r.bodies), len(responses)-1)]
		r.bodies, r.headers = append(r.bodies, string(body)), append(r.headers, request.Header)
		r.mu.Unlock()
		if request.URL.Path != d.path {
			t.Errorf("asked for %s, want %s", request.URL.Path, d.path)
		}
		if next.status == 0 { // say nothing
			<-request.Context().Done()
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if name, value, ok := strings.Cut(next.header, ": "); ok {
			w.Header().Set(name, value)
		}
		w.WriteHeader(next.status)
		for line := range strings.Lines(next.body) {
			_, _ = io.WriteString(w, line)
			w.(http.Flusher).Flush()
		}
	}))
	t.Cleanup(r.server.Close)
	// The clients read these for themselves. None of the real ones may be used.
	for _, name := range []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENAI_ORG_ID", "GEMINI_API_KEY", "GOOGLE_API_KEY"} {
		t.Setenv(name, "stray-"+name)
	}
	settings, err := model.Resolve(config.AI{Provider: d.provider, Effort: "max"}, "", func(name string) string {
		if name == "PAWL_AI_BASE_URL" {
			return r.server.URL + d.base
		} else if strings.HasSuffix(name, "_API_KEY") {
			return dummyKey
		}
		return ""
	})
	if err != nil || !strings.HasPrefix(settings.BaseURL, r.server.URL) {
		t.Fatalf("endpoint %q: %v", settings.BaseURL, err)
	}
	r.Link = &model.Link{Settings: settings, Client: New(settings), Pause: func(_ context.Context, d time.Duration) error {
		r.waits = append(r.waits, d)
		return nil
	}}
	r.request = &model.Request{
		System: "Be brief.", Parameters: settings.For(model.Parameters{}),
		Messages: []model.Message{{Role: model.User, Text: "What is in a.go?"}},
		Tools: []model.Tool{{Name: "read_file", Description: "Read a file.",
			Schema: []byte(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`)}},
	}
	return r
}

func (r *rig) ask(t *testing.T) (model.Message, error) {
	return r.Ask(t.Context(), r.request, model.Listener{Text: func(s string) { r.streamed = append(r.streamed, s) }, Notice: func(string) {}})
}

func eachProvider(t *testing.T, test func(*testing.T, dialect)) {
	if len(dialects()) != len(model.Providers()) {
		t.Fatal("a provider has no dialect here")
	}
	for _, d := range dialects() {
		t.Run(d.provider, func(t *testing.T) { test(t, d) })
	}
}

func requireAll(t *testing.T, text string, want ...string) {
	t.Helper()
	for _, w := range want {
		if !strings.Contains(text, w) {
			t.Errorf("no %s in %s", w, text)
		}
	}
}

func TestAStreamedCallIsAnsweredWithItsReasoningReturned(t *testing.T) {
	eachProvider(t, func(t *testing.T, d dialect) {
		r := start(t, d, ok(d.calling), ok(d.done))
		reply, err := r.ask(t)
		if err != nil || len(reply.Calls) != 1 || reply.Calls[0].Name != "read_file" || string(reply.Calls[0].Input) != `{"path":"a.go"}` {
			t.Fatalf("got %+v, %v", reply, err)
		}
		if !slices.Equal(r.streamed, []string{"Let me ", "look."}) || reply.Text != "Let me look." {
			t.Errorf("streamed %q, and the text is %q", r.streamed, reply.Text)
		}
		r.request.Messages = append(r.request.Messages, model.Message{Role: model.Tools, Results: []model.Result{{ID: reply.Calls[0].ID, Text: "package a"}}})
		if reply, err = r.ask(t); err != nil || reply.Text != "Done." {
			t.Fatalf("got %+v, %v", reply, err)
		}
		requireAll(t, r.bodies[0], d.effort, "Be brief.", "What is in a.go?", `"required":["path"]`, "16000")
		requireAll(t, r.bodies[1], append(d.returned, "package a")...)

		name, want, _ := strings.Cut(d.keyIn+dummyKey, ": ")
		if got := r.headers[0].Get(name); got != want && d.provider != "ollama" {
			t.Errorf("%s is %q", name, got)
		}
		for name, values := range r.headers[0] {
			if value := strings.Join(values, ""); strings.Contains(value, "stray") && d.provider != "openai" || d.provider == "ollama" && strings.Contains(value, dummyKey) {
				t.Errorf("another provider's setting was sent, as %s: %s", name, value)
			}
		}
	})
}

func TestWhatPassesByItselfIsWaitedOut(t *testing.T) {
	eachProvider(t, func(t *testing.T, d dialect) {
		dropped, _, _ := strings.Cut(d.done, "Done.")
		if d.provider == "google" {
			dropped = bare(`{"candidates":[{"content":{"role":"model","parts":[{"text":"Do"}]}}]}`)
		}
		r := start(t, d, d.errors["overload"], ok(d.broken), ok(dropped), ok(d.done))
		if reply, err := r.ask(t); err != nil || reply.Text != "Done." || len(r.waits) != 3 || !slices.IsSorted(r.waits) {
			t.Errorf("got %q, %v, after waits of %v", reply.Text, err, r.waits)
		}
		r = start(t, d, d.errors["overload"])
		if _, err := r.ask(t); err == nil || !strings.Contains(err.Error(), "overloaded") || len(r.bodies) != 4 {
			t.Errorf("got %v after %d requests", err, len(r.bodies))
		}
		if limit, ok2 := d.errors["rate"]; ok2 {
			r = start(t, d, limit, ok(d.done))
			if _, err := r.ask(t); err != nil || !slices.Equal(r.waits, []time.Duration{7 * time.Second}) {
				t.Errorf("got %v after waits of %v", err, r.waits)
			}
		}
	})
}

func TestWhatDoesNotPassIsExplainedAtOnce(t *testing.T) {
	eachProvider(t, func(t *testing.T, d dialect) {
		for name, want := range map[string]string{"key": "refused the key in ", "model": "ai.model", "credit": "out of credit", "long": "too long"} {
			if failure, ok := d.errors[name]; ok {
				r := start(t, d, failure)
				if _, err := r.ask(t); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), dummyKey) || len(r.bodies) != 1 {
					t.Errorf("%s: got %v after %d requests", name, err, len(r.bodies))
				}
			}
		}
	})
}

func TestACutOffReplyIsNeverUsed(t *testing.T) {
	eachProvider(t, func(t *testing.T, d dialect) {
		r := start(t, d, ok(d.cutOff))
		if _, err := r.ask(t); err == nil || !strings.Contains(err.Error(), "ai.max_tokens") || len(r.bodies) != 2 {
			t.Fatalf("got %v after %d requests", err, len(r.bodies))
		}
		requireAll(t, r.bodies[1], "32000")
	})
}

func TestALongConversationLosesItsOldestTurns(t *testing.T) {
	eachProvider(t, func(t *testing.T, d dialect) {
		responses, filler := []response{ok(d.done), d.errors["long"], ok(d.done)}, ""
		if d.provider == "ollama" { // it never says so, and pawl has to count
			responses, filler = responses[:1], strings.Repeat("word ", 19_200)
		}
		r := start(t, d, responses...)
		if _, err := r.ask(t); err != nil {
			t.Fatal(err)
		}
		r.request.Messages = append(r.request.Messages, model.Message{Role: model.User, Text: "And b.go? " + filler})
		_, err := r.ask(t)
		if last := r.bodies[len(r.bodies)-1]; err != nil || strings.Contains(last, "a.go?") || !strings.Contains(last, "b.go?") {
			t.Errorf("got %v after sending %.300s", err, last)
		}
	})
}

func TestASilentProviderIsGivenUpOn(t *testing.T) {
	eachProvider(t, func(t *testing.T, d dialect) {
		r := start(t, d, response{})
		_, err := client{r.Settings, time.Millisecond}.Send(t.Context(), *r.request, func(string) {})
		if failure, ok := errors.AsType[*model.Failure](err); !ok || failure.Kind != model.Silent {
			t.Errorf("got %v", err)
		}
	})
}

func TestAKeyDoesNotFollowARedirect(t *testing.T) {
	eachProvider(t, func(t *testing.T, d dialect) {
		elsewhere := start(t, d, ok(d.done))
		r := start(t, d, response{status: 307, header: "Location: " + elsewhere.server.URL + d.path})
		if _, err := r.ask(t); err == nil || len(elsewhere.bodies) > 0 {
			t.Errorf("got %v, and %d requests went elsewhere", err, len(elsewhere.bodies))
		}
	})
}
