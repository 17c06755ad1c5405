package host

import (
	"context"
	_ "embed"
	"os"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

//go:embed opencode.js
var opencodePlugin string

const opencodePluginPath = ".opencode/plugins/pawl.js"

// opencode has no hooks that run a command. Its plugin sends these events in their place.
func opencode() Host {
	return Host{
		Name: "opencode", Title: "OpenCode", Folder: ".opencode",
		FirstUse:     "start it without --pure, which leaves plugins out",
		signs:        []string{"opencode.json", "opencode.jsonc"},
		instructions: []string{"AGENTS.md", "CLAUDE.md"}, // it reads the second only without the first
		switches:     []string{opencodePluginPath},
		userSwitches: func() []string { return nil },
		hooks: []hook{
			{"session.start", Start}, {"chat.message", Prompt},
			{"tool.execute.before", Before}, {"tool.execute.after", After}, {"session.idle", Stop},
		},
		agent: func(t text) file {
			return markdown(".opencode/agents/"+t.name+".md", t.body, "description", t.description, "mode", "all")
		},
		command: func(t text) file {
			return markdown(".opencode/commands/"+t.name+".md", t.body, "description", t.description)
		},
		plugin: func() file {
			return file{opencodePluginPath, strings.Replace(opencodePlugin, "PATIENCE", strconv.FormatInt(Patience.Milliseconds(), 10), 1)}
		},
		tool:    opencodeTool,
		rewrite: newInput,
		off:     func(string, []byte) string { return "" },
		obstacles: func(context.Context, Host, string, string) (found []event.Finding) {
			for _, name := range []string{"OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"} {
				if isOn(os.Getenv(name)) {
					found = append(found, event.Finding{Rule: "off", Message: name + " is set, so OpenCode does not load the project's plugins", Remedy: "unset it"})
				}
			}
			return found
		},
	}
}

func opencodeTool(name string, in input) (Tool, error) {
	switch name {
	case "bash":
		return in.as(run)
	case "write":
		return in.as(write)
	case "edit", "multiedit":
		return in.as(replace)
	case "apply_patch", "patch":
		return in.as(func(a arguments) Tool { return Tool{Kind: Patch, Text: a.PatchText} })
	case "task":
		return in.as(func(a arguments) Tool {
			if a.Task != "" {
				return Tool{Kind: Message, Agent: a.Subagent, To: a.Task}
			}
			return Tool{Kind: Delegate, Agent: a.Subagent, Text: a.Prompt}
		})
	}
	return harmlessIf(name, "read glob grep list lsp skill todowrite todoread webfetch websearch codesearch question")
}
