//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A terminal is pawl on a pseudo-terminal, with an emulator for its screen.
type terminal struct {
	*testing.T
	tty *os.File
	cmd *exec.Cmd

	mu     sync.Mutex
	screen *vt.Emulator
}

// pairProject returns a project whose one example fails, and an environment with none of the user's settings.
func pairProject(t *testing.T) (dir string, env []string) {
	dir, home := t.TempDir(), t.TempDir()
	for name, content := range map[string]string{
		"go.mod":         "module shop\n\ngo 1.26\n",
		"basket.go":      "package shop\n\nfunc Total() int { return 0 }\n",
		"basket_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total() != 5 {\n\t\tt.Fail()\n\t}\n}\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	return dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TERM=xterm-256color", "GOTOOLCHAIN=local", "GOCACHE=" + strings.TrimSpace(string(cache))}
}

func openTerminal(t *testing.T, dir string, env []string, args ...string) *terminal {
	term := &terminal{T: t, cmd: exec.CommandContext(t.Context(), "pawl", args...), screen: vt.NewEmulator(80, 24)}
	term.cmd.Dir, term.cmd.Env = dir, env
	var err error
	if term.tty, err = pty.StartWithSize(term.cmd, &pty.Winsize{Cols: 80, Rows: 24}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = term.tty.Close() })
	go func() { _, _ = io.Copy(io.Discard, term.screen) }() // its replies to queries
	go func() { _, _ = io.Copy(term, term.tty) }()
	return term
}

func (t *terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Write(p)
}

func (t *terminal) press(keys string) {
	if _, err := t.tty.WriteString(keys); err != nil {
		t.Fatal(err)
	}
}

func (t *terminal) resize(columns, rows uint16) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(int(columns), int(rows))
	if err := pty.Setsize(t.tty, &pty.Winsize{Cols: columns, Rows: rows}); err != nil {
		t.Fatal(err)
	}
}

// shows waits until a row, counted from 1, holds the text. Row 0 is any.
func (t *terminal) shows(row int, text string) {
	t.Helper()
	for giveUp := time.Now().Add(3 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		t.mu.Lock()
		screen := t.screen.String()
		t.mu.Unlock()
		if rows := strings.Split(screen, "\n"); row == 0 && strings.Contains(screen, text) || row > 0 && row <= len(rows) && strings.Contains(rows[row-1], text) {
			return
		}
		if time.Now().After(giveUp) {
			t.Fatalf("no %q in row %d of:\n%s", text, row, screen)
		}
	}
}

func TestPairInATerminal(t *testing.T) {
	dir, env := pairProject(t)
	recording := filepath.Join(t.TempDir(), "in.jsonl")
	if err := os.WriteFile(recording, []byte(`
		{"v":1,"reply":{"calls":[{"name":"suggest","input":{"what":"return 5","why":"Fake it first."}}]}}
		{"v":1,"reply":{"calls":[{"name":"propose","input":{"summary":"Fakes it.","path":"basket.go","old":"0","new":"5"}}]}}
		{"v":1,"reply":{"text":"Noted."}}`), 0o666); err != nil {
		t.Fatal(err)
	}
	term := openTerminal(t, dir, env, "pair", "--replay", recording)
	term.shows(0, "make this example pass: shop > TestTotal")
	term.shows(24, "navigator │ red: 1 of 1 │ replay")
	term.shows(23, "> /next")
	term.press("\t\r")
	term.shows(23, "> /generate code to make basket_test.go")
	term.press("\x1b[C\r") // Right, Enter
	term.shows(0, "Write basket.go?")
	term.resize(60, 30)
	term.shows(30, "navigator │ red")
	term.shows(26, "> 1. Yes")
	term.press("\tfor now\r")
	term.shows(0, "Noted.")
	term.shows(30, "green: 1 passing")
	term.shows(29, "> /refactor")
	term.press("\x04")
	if err := term.cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	term.shows(0, "> yes, for now") // the transcript stays behind
}

func TestTheBinaryTalksToAProvider(t *testing.T) {
	const key = "xai-dummy-key"
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if request, _ := io.ReadAll(r.Body); r.Header.Get("Authorization") != "Bearer "+key || !strings.Contains(string(request), "func TestTotal") {
			t.Errorf("got %v with %s", r.Header, request)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, `data: {"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"propose",`+
			`"arguments":"{\"summary\":\"s\",\"path\":\"basket.go\",\"old\":\"0\",\"new\":\"5\"}"}}]},"finish_reason":"tool_calls"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	defer provider.Close()
	dir, env := pairProject(t)
	term := openTerminal(t, dir, append(env, "PAWL_AI_PROVIDER=grok", "XAI_API_KEY="+key, "PAWL_AI_BASE_URL="+provider.URL), "generate")
	term.shows(0, "> 1. Yes")
	term.press("y")
	term.shows(0, "Suite: green: 1 passing")
	if err := term.cmd.Wait(); err != nil {
		t.Fatal(err)
	}
}
