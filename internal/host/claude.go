package host

import (
	"context"
	"encoding/json"
	"os"
	"runtime"

	"github.com/pawlspec/pawl/internal/event"
)

func claude() Host {
	return Host{
		Name: "claude", Title: "Claude Code", Folder: ".claude",
		FirstUse:     "start it in the project's root, and not with --bare: otherwise it runs none of the project's hooks",
		signs:        []string{"CLAUDE.md"},
		instructions: []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"}, // it reads the last only without the others
		settings:     ".claude/settings.json",
		switches:     []string{".claude/settings.local.json"},
		userSwitches: func() []string {
			return []string{home("CLAUDE_CONFIG_DIR", ".claude", "settings.json"), claudeManaged()}
		},
		hooks: []hook{
			{"SessionStart", Start}, {"UserPromptSubmit", Prompt},
			{"PreToolUse", Before}, {"PostToolUse", After}, {"PostToolUseFailure", After},
			{"SubagentStart", AgentStart}, {"SubagentStop", Stop}, {"Stop", Stop}, {"ConfigChange", Reload},
		},
		handler: blocking,
		agent: func(t text) file {
			return markdown(".claude/agents/"+t.name+".md", t.body, "name", t.name, "description", t.description)
		},
		command: func(t text) file {
			return markdown(".claude/commands/"+t.name+".md", t.body, "description", t.description)
		},
		tool: claudeTool,
		rewrite: func(in map[string]json.RawMessage, prompt json.RawMessage) specific {
			in["prompt"] = prompt
			return specific{Updated: in}
		},
		off:       claudeOff,
		obstacles: claudeObstacles,
	}
}

func claudeTool(name string, in input) (Tool, error) {
	switch name {
	case "Bash":
		return in.as(run)
	case "Monitor":
		return in.as(func(a arguments) Tool {
			if a.Command == "" { // it listens to a socket
				return Tool{Kind: Harmless}
			}
			return run(a)
		})
	case "Write":
		return in.as(write)
	case "Edit", "MultiEdit":
		return in.as(replace)
	case "NotebookEdit":
		return in.as(func(a arguments) Tool { return Tool{Kind: Replace, Path: a.Notebook} })
	case "Agent", "Task":
		return in.as(func(a arguments) Tool { return Tool{Kind: Delegate, Agent: a.Subagent, Text: a.Prompt, To: a.Name} })
	case "SendMessage":
		var a struct{ To string } // its message may be an object
		err := json.Unmarshal(in.raw, &a)
		return Tool{Kind: Message, To: a.To}, err
	}
	return harmlessIf(name, `Read Glob Grep LS LSP WebFetch WebSearch TodoWrite ToolSearch AskUserQuestion ListAgents
		EnterPlanMode ExitPlanMode TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop ReportFindings`)
}

func claudeManaged() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/ClaudeCode/managed-settings.json"
	}
	return "/etc/claude-code/managed-settings.json"
}

func claudeOff(path string, data []byte) string {
	var s struct {
		DisableAllHooks, AllowManagedHooksOnly bool
		Env                                    struct {
			Simple string `json:"CLAUDE_CODE_SIMPLE"`
		}
	}
	switch _ = json.Unmarshal(plain(data), &s); { // it ignores a file that does not parse
	case s.DisableAllHooks:
		return "it sets disableAllHooks"
	case s.AllowManagedHooksOnly && path == claudeManaged():
		return "it sets allowManagedHooksOnly"
	case isOn(s.Env.Simple):
		return "it sets CLAUDE_CODE_SIMPLE, which is --bare"
	}
	return ""
}

func claudeObstacles(_ context.Context, h Host, root, dir string) []event.Finding {
	found := h.inSubfolder(root, dir)
	if isOn(os.Getenv("CLAUDE_CODE_SIMPLE")) {
		found = append(found, event.Finding{Rule: "bare", Message: "CLAUDE_CODE_SIMPLE is set, as by --bare, so Claude Code runs no hooks", Remedy: "unset it, and start Claude Code without --bare"})
	}
	return found
}

func isOn(value string) bool { return value != "" && value != "0" && value != "false" }
