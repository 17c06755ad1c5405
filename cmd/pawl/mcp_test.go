package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"
)

// mcpServer returns `pawl mcp`, not started, in a committed project with more files.
func mcpServer(t *testing.T, files string) *exec.Cmd {
	dir := t.TempDir()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "fixture", "quota.txtar"))
	if err == nil {
		archive.Files = append(archive.Files, txtar.Parse([]byte(files)).Files...)
		err = txtar.Write(archive, dir)
	}
	for _, args := range []string{"init -q -b main", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm start"} {
		if err == nil {
			err = exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).Run()
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("pawl", "mcp", "-C", dir)
	cmd.Env, cmd.Stderr = append(os.Environ(), "PAWL_CACHE="+t.TempDir(), "CI="), os.Stderr
	return cmd
}

func connect(t *testing.T, server *exec.Cmd, o *mcp.ClientOptions) *mcp.ClientSession {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, o).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestMCPServesTheCommandsButNoApproval(t *testing.T) {
	session := connect(t, mcpServer(t, `-- quota/quota_test.go --
package quota

import "testing"

func TestSpent(t *testing.T) {
	if Spent(5) != 2 {
		t.Error("not two")
	}
}
`), nil)
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != "accept api check escalate mutate offers red run status" {
		t.Errorf("tools: %s", got)
	}
	call := func(tool, arguments, want string, isError bool) string {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		found := regexp.MustCompile(want).FindString(text)
		if found == "" || result.IsError != isError {
			t.Fatalf("%s %s: want %q and error %v, got %v:\n%s", tool, arguments, want, isError, result.IsError, text)
		}
		return found
	}
	call("run", `{}`, `undefined: Spent`, false)
	call("accept", `{"ids":["`+call("offers", `{}`, `o_\w+`, false)+`"]}`, `"event":"wrote"`, false)
	call("run", `{"selectors":["quota"]}`, `(?s)"state":"(failing|error)".*"actionable":1`, false)
	call("check", `{"only":["build"]}`, `"actionable":0`, false)
	call("mutate", `{"ids":["m_0"]}`, `"event":"summary"`, true)
	call("red", `{"contract":"quotas"}`, `did you mean quota`, true)
	call("escalate", `{"contract":"quota","why":"what is a quota?"}`, `agentlog/quota.md`, false)
	call("status", `{}`, `"phase":"draft".*what is a quota`, false)
	call("api", `{"packages":["spec"]}`, `func Expect`, false)
	call("run", `{"go_flags":["-exec=true"]}`, `go_flags`, true)
}

// hanging returns a project whose test connects to the listener and stays until it is killed.
func hanging(t *testing.T) (*exec.Cmd, net.Listener) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return mcpServer(t, fmt.Sprintf(`-- quota/quota_test.go --
package quota

import (
	"net"
	"testing"
)

func TestHangs(t *testing.T) {
	c, err := net.Dial("tcp", %q)
	if err == nil {
		_, err = c.Read(make([]byte, 1))
	}
	t.Fatal(err)
}
`, listener.Addr())), listener
}

// ends waits for the test to start, and then for it to be gone once stop has been called.
func ends(t *testing.T, listener net.Listener, stop func()) {
	c, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	stop()
	_, _ = io.ReadAll(c)
}

func TestMCPReportsProgressAndCancels(t *testing.T) {
	server, listener := hanging(t)
	progress := make(chan float64, 1000)
	session := connect(t, server, &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
		progress <- r.Params.Progress
	}})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	params := &mcp.CallToolParams{Name: "run"}
	params.SetProgressToken("token")
	go func() { _, _ = session.CallTool(ctx, params) }()
	if first, second := <-progress, <-progress; second <= first {
		t.Errorf("progress went from %v to %v", first, second)
	}
	ends(t, listener, cancel)
	if result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "status"}); err != nil || result.IsError {
		t.Errorf("after a cancellation: %v, %v", result, err)
	}
}

func TestMCPEndsItsWorkWhenTheClientGoes(t *testing.T) {
	server, listener := hanging(t)
	in, err := server.StdinPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run"}}`)
	ends(t, listener, func() { _ = in.Close() })
	if err := server.Wait(); err != nil {
		t.Error(err)
	}
}
