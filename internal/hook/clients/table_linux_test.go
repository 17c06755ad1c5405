package clients

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A client is how to start one coding agent, and how a model calls its tools.
type client struct {
	name string
	// setUp writes the user's settings, and returns the variables and the arguments that start it.
	setUp    func(s *scene, url string) (env, args []string)
	shell    func(command string) move
	read     func(path string) move
	edit     func(path, old, with string) move
	delegate func(agent, prompt string) []move
	// message, where the client has one, is sent to the sub-agent whose id agentID finds.
	message func(id, text string) move
	agentID string
	// finish is a sub-agent's last move.
	finish move
}

func clients() []client {
	return []client{{
		name: "claude",
		setUp: func(_ *scene, url string) ([]string, []string) {
			return []string{"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
				[]string{"--permission-mode=acceptEdits", "--allowedTools=Bash,Agent,SendMessage", "-p"}
		},
		shell: func(command string) move { return move{tool: "Bash", input: object{"command": command}} },
		read:  func(path string) move { return move{tool: "Read", input: object{"file_path": path}} },
		edit: func(path, old, with string) move {
			return move{tool: "Edit", input: object{"file_path": path, "old_string": old, "new_string": with}}
		},
		delegate: func(agent, prompt string) []move {
			return []move{{tool: "Agent", input: object{"subagent_type": agent, "description": "work", "prompt": prompt}}}
		},
		message: func(id, text string) move {
			return move{tool: "SendMessage", input: object{"to": id, "summary": "more", "message": text}}
		},
		agentID: `agentId: (\w+)`,
	}, {
		name: "codex",
		setUp: func(s *scene, url string) ([]string, []string) {
			s.write(filepath.Join(s.home, ".codex/config.toml"), fmt.Sprintf(`model = "gpt-5.5"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "DUMMY_KEY"
[projects.%q]
trust_level = "trusted"
`, url, s.root))
			return []string{"DUMMY_KEY=dummy"}, []string{"exec", "--dangerously-bypass-hook-trust", "--sandbox=danger-full-access"}
		},
		shell: func(command string) move {
			return move{tool: "exec_command", input: object{"cmd": command, "login": false, "yield_time_ms": 30000}}
		},
		read: func(path string) move { return move{tool: "exec_command", input: object{"cmd": "cat " + path}} },
		edit: func(path, old, with string) move {
			hunk := "-" + strings.ReplaceAll(old, "\n", "\n-") + "\n+" + strings.ReplaceAll(with, "\n", "\n+")
			return move{tool: "apply_patch", input: "*** Begin Patch\n*** Update File: " + path + "\n@@\n" + hunk + "\n*** End Patch\n"}
		},
		delegate: func(agent, prompt string) []move {
			return []move{
				{item: object{"type": "tool_search_call", "call_id": "search", "execution": "client", "arguments": object{"query": "spawn agent, send input, wait"}}},
				{tool: "spawn_agent", namespace: "multi_agent_v1", input: object{"agent_type": agent, "message": prompt, "fork_context": true}},
			}
		},
		message: func(id, text string) move {
			return move{tool: "send_input", namespace: "multi_agent_v1", input: object{"target": id, "message": text}}
		},
		agentID: `agent_id\\":\\"([\w-]+)`,
	}, {
		name: "gemini",
		setUp: func(s *scene, url string) ([]string, []string) {
			agent, _ := os.ReadFile(filepath.Join(s.root, ".gemini/agents/pawl-test.md"))
			for name, content := range map[string]object{
				"settings.json":               {"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "privacy": object{"usageStatisticsEnabled": false}},
				"trustedFolders.json":         {s.root: "TRUST_FOLDER"},
				"acknowledgments/agents.json": {s.root: object{"pawl-test": fmt.Sprintf("%x", sha256.Sum256(agent))}},
			} {
				s.write(filepath.Join(s.home, ".gemini", name), encode(content))
			}
			return []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + url}, []string{"--model=gemini-2.5-pro", "--yolo", "-p"}
		},
		shell: func(command string) move { return move{tool: "run_shell_command", input: object{"command": command}} },
		read:  func(path string) move { return move{tool: "read_file", input: object{"file_path": path}} },
		edit: func(path, old, with string) move {
			return move{tool: "replace", input: object{"file_path": path, "old_string": old, "new_string": with, "instruction": "edit"}}
		},
		delegate: func(agent, prompt string) []move {
			return []move{{tool: "invoke_agent", input: object{"agent_name": agent, "prompt": prompt}}}
		},
		finish: move{tool: "complete_task", input: object{"result": farewell}},
	}, {
		name: "opencode",
		setUp: func(s *scene, url string) ([]string, []string) {
			s.write(filepath.Join(s.home, ".config/opencode/opencode.json"), encode(object{
				"model": "anthropic/claude-sonnet-4-5", "provider": object{"anthropic": object{"options": object{"baseURL": url + "/v1"}}},
			}))
			return []string{"ANTHROPIC_API_KEY=dummy", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"}, []string{"run", "--auto"}
		},
		shell: func(command string) move { return move{tool: "bash", input: object{"command": command}} },
		read:  func(path string) move { return move{tool: "read", input: object{"filePath": path}} },
		edit: func(path, old, with string) move {
			return move{tool: "edit", input: object{"filePath": path, "oldString": old, "newString": with}}
		},
		delegate: func(agent, prompt string) []move {
			return []move{{tool: "task", input: object{"subagent_type": agent, "description": "work", "prompt": prompt}}}
		},
		message: func(id, text string) move {
			return move{tool: "task", input: object{"subagent_type": "pawl-test", "description": "more", "task_id": id, "prompt": text}}
		},
		agentID: `task id=\\"(\w+)`,
	}}
}
