//go:build unix

package all

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

// hooks times a turn of Claude Code's. The peer is the least that a hook written for Node can take.
func (p *project) hooks() {
	send := func(event, tool, input string) action {
		payload := fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":%q,"tool_use_id":"t","tool_name":%q,"tool_input":%s}`, p.dir, event, tool, input)
		return func() rig.Result {
			return rig.Command{Dir: p.dir, Args: []string{"pawl", "hook", "claude"}, Stdin: payload}.Run(p)
		}
	}
	timed := func(event, situation, peer string, do action) {
		p.add(row{via: "hook", command: "hook " + event, situation: situation, peer: peer, ours: p.repeat(situation, do)})
	}
	after := func(first, then action) action { return func() rig.Result { first(); return then() } }
	timed("SessionStart", "", node, send("SessionStart", "", "{}"))
	timed("UserPromptSubmit", "", node, send("UserPromptSubmit", "", "{}"))
	timed("Stop", unchanged, node, send("Stop", "", "{}"))

	const shell = `{"command":"make test"}`
	timed("PreToolUse", "a shell command", node, after(send("PostToolUse", "Bash", shell), send("PreToolUse", "Bash", shell)))
	timed("PostToolUse", "a shell command", node, after(send("PreToolUse", "Bash", shell), send("PostToolUse", "Bash", shell)))
	edit := fmt.Sprintf(`{"file_path":%q,"old_string":"core.F1(n)","new_string":"core.F1(n) + 0"}`, filepath.Join(p.dir, "p000", "p000.go"))
	timed("PreToolUse", "an edit", node, send("PreToolUse", "Edit", edit))
	timed("PostToolUse", edited, "go vet ./p000", after(send("PreToolUse", "Edit", edit), send("PostToolUse", "Edit", edit)))
	timed("Stop", edited, goCheck, send("Stop", "", "{}"))
	// An agent runs check, ends its turn, and commits: three verdicts on one tree.
	timed("Stop", "after check", goCheck, func() rig.Result {
		p.edit()
		p.sh("pawl check")()
		return send("Stop", "", "{}")()
	})
	p.undo()
}

// tools times calls to one MCP server. Their CPU time is not known.
func (p *project) tools() {
	p.add(row{via: "MCP", command: "mcp", situation: "start and initialize", peer: node, ours: p.repeat("", func() rig.Result {
		start := time.Now()
		defer p.connect().close()
		return rig.Result{Wall: time.Since(start)}
	})})
	server := p.connect()
	defer server.close()
	server.time("api", "", "", `{}`)
	server.time("status", "", gitStatus, `{}`)
	server.time("run", unchanged, goTest, `{}`)
	server.time("check", unchanged, goCheck, `{}`)
	server.time("run", edited, goTest, `{}`)
	server.time("check", edited, goCheck, `{}`)
	server.time("mutate", edited, "", `{"changed":true}`)
	p.undo()
	p.put("fee_test.txt", "fees/fee_test.go")
	offer := offerIn(server.call("run", `{"selectors":["fees"]}`).Stdout)
	server.time("offers", "", "", `{}`)
	p.add(row{via: "MCP", command: "accept", ours: server.call("accept", `{"ids":["`+offer+`"]}`)})
	p.add(row{via: "MCP", command: "escalate", ours: server.call("escalate", `{"why":"why"}`)})
	p.undo()
}

// watch times from a save to the end of the run that it starts.
func (p *project) watch() {
	watcher := p.start("watch", "--format=agent")
	defer watcher.close()
	const summary = `"event":"summary"`
	watcher.await(summary)
	p.add(row{via: "CLI", command: "watch", situation: edited, peer: goTest, ours: p.repeat(edited, func() rig.Result { return watcher.await(summary) })})
	p.check(watcher.cmd.Process.Signal(os.Interrupt))
}

// A running is a pawl that stays up.
type running struct {
	p   *project
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	id  int
}

func (p *project) start(args ...string) *running {
	cmd := exec.CommandContext(p.Context(), "pawl", args...)
	cmd.Dir, cmd.Stderr = p.dir, os.Stderr
	in, err := cmd.StdinPipe()
	p.check(err)
	out, err := cmd.StdoutPipe()
	p.check(err)
	p.check(cmd.Start())
	return &running{p: p, cmd: cmd, in: in, out: bufio.NewReader(out)}
}

// await reads up to a line that holds the text.
func (r *running) await(text string) rig.Result {
	for start := time.Now(); ; {
		line, err := r.out.ReadString('\n')
		if r.p.check(err); strings.Contains(line, text) {
			return rig.Result{Wall: time.Since(start), Stdout: line}
		}
	}
}

func (r *running) close() {
	if _ = r.in.Close(); r.p.Failed() {
		_ = r.cmd.Process.Signal(os.Interrupt)
	}
	_ = r.cmd.Wait() // an interrupted watch has an exit code of its own
}

func (p *project) connect() *running {
	r := p.start("mcp")
	r.request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	_, err := fmt.Fprintln(r.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	p.check(err)
	return r
}

func (r *running) request(method, params string) rig.Result {
	r.id++
	start := time.Now()
	_, err := fmt.Fprintf(r.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", r.id, method, params)
	r.p.check(err)
	reply := r.await(fmt.Sprintf(`"id":%d,`, r.id)).Stdout
	return rig.Result{Wall: time.Since(start), Stdout: reply}
}

// call uses a tool. The result's Stdout is the agent stream.
func (r *running) call(tool, arguments string) rig.Result {
	result := r.request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
	var reply struct {
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	if json.Unmarshal([]byte(result.Stdout), &reply) != nil || reply.Result.IsError || len(reply.Result.Content) == 0 {
		r.p.Fatalf("the tool %s: %s", tool, result.Stdout)
	}
	result.Stdout = reply.Result.Content[0].Text
	return result
}

// time adds a row for a tool, which must find nothing to act on.
func (r *running) time(tool, situation, peer, arguments string) {
	result := r.p.repeat(situation, func() rig.Result { return r.call(tool, arguments) })
	if !strings.Contains(result.Stdout, `"actionable":0,`) {
		r.p.Fatalf("the tool %s: %s", tool, result.Stdout)
	}
	r.p.add(row{via: "MCP", command: tool, situation: situation, peer: peer, ours: result})
}
