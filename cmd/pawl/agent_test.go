package main

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// agent sends `pawl hook claude` the event for a move, and requires an exit code. The moves:
//
//	start, prompt, stop
//	tries COMMAND | tries FILE TEXT | tries FILE OLD NEW    only the hook before a tool call
//	does ...                                                that hook, the call, and the hook after it
//	begins ..., ends ...                                    either hook, for a script to act between
//	calls TOOL JSON                                         the hook before any other tool
//
// $AGENT is the type of the sub-agent that makes it. In TEXT, OLD and NEW, \n is a newline.
func agent(ts *testscript.TestScript, _ bool, args []string) {
	code, move, rest := args[0], args[1], args[2:]
	payload := map[string]any{"session_id": "s", "cwd": ts.MkAbs("."), "tool_use_id": strings.Join(rest, " ")}
	if name := ts.Getenv("AGENT"); name != "" {
		payload["agent_type"], payload["agent_id"] = name, "id-"+name
	}
	send := func(code, event string) {
		payload["hook_event_name"] = event
		data, err := json.Marshal(payload)
		ts.Check(err)
		ts.Setenv("PAYLOAD", string(data))
		exits(ts, false, []string{code, "sh", "-c", `printf %s "$PAYLOAD" | pawl hook claude`})
	}
	if event, ok := map[string]string{"start": "SessionStart", "prompt": "UserPromptSubmit", "stop": "Stop"}[move]; ok {
		send(code, event)
		return
	}
	text := func(i int) string { return strings.ReplaceAll(rest[i], `\n`, "\n") }
	var act func()
	switch {
	case move == "calls":
		payload["tool_name"], payload["tool_input"] = rest[0], json.RawMessage(rest[1])
	case len(rest) == 1:
		payload["tool_name"], payload["tool_input"] = "Bash", map[string]string{"command": rest[0]}
		act = func() { ts.Check(ts.Exec("sh", "-c", rest[0])) }
	case len(rest) == 2:
		payload["tool_name"], payload["tool_input"] = "Write", map[string]string{"file_path": rest[0], "content": text(1)}
		act = func() { ts.Check(os.WriteFile(ts.MkAbs(rest[0]), []byte(text(1)), 0o666)) }
	default:
		payload["tool_name"], payload["tool_input"] = "Edit", map[string]string{"file_path": rest[0], "old_string": text(1), "new_string": text(2)}
		act = func() { replace(ts, false, rest) }
	}
	switch move {
	case "does":
		send("0", "PreToolUse")
		act()
		send(code, "PostToolUse")
	case "ends":
		send(code, "PostToolUse")
	default:
		send(code, "PreToolUse")
	}
}
