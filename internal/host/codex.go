package host

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/process"
)

const codexFirstUse = "start it in the project, trust the folder, and trust pawl's hooks under /hooks: until then it skips them"

func codex() Host {
	return Host{
		Name: "codex", Title: "Codex", Folder: ".codex", FirstUse: codexFirstUse,
		instructions: []string{"AGENTS.md"},
		settings:     ".codex/hooks.json",
		switches:     []string{".codex/config.toml"},
		userSwitches: func() []string { return []string{home("CODEX_HOME", ".codex", "config.toml")} },
		hooks: []hook{
			{"SessionStart", Start}, {"UserPromptSubmit", Prompt}, {"PreToolUse", Before}, {"PostToolUse", After},
			{"SubagentStart", AgentStart}, {"SubagentStop", Stop}, {"Stop", Stop},
		},
		handler: blocking,
		agent: func(t text) file {
			return tomlFile(".codex/agents/"+t.name+".toml", struct {
				Name         string `toml:"name"`
				Description  string `toml:"description"`
				Instructions string `toml:"developer_instructions,multiline"`
			}{t.name, t.description, t.body})
		},
		// A project cannot add slash commands to Codex. A skill is called as $name.
		command: func(t text) file {
			body := strings.ReplaceAll(t.body, "$ARGUMENTS", "what my message names.")
			return markdown(".codex/skills/"+t.name+"/SKILL.md", body, "name", t.name, "description", t.description)
		},
		tool: codexTool,
		rewrite: func(in map[string]json.RawMessage, prompt json.RawMessage) specific {
			in["message"] = prompt
			// Each of these would hand over more than the prompt.
			delete(in, "items")
			delete(in, "fork_context")
			if in["task_name"] != nil {
				in["fork_turns"] = marshal("none")
			}
			return specific{Decision: "allow", Updated: in}
		},
		off:       codexOff,
		obstacles: codexObstacles,
	}
}

func codexTool(name string, in input) (Tool, error) {
	// The tools for sub-agents may have their namespace in front.
	is := func(names ...string) bool {
		return !strings.HasPrefix(name, "mcp") && slices.ContainsFunc(names, func(end string) bool { return strings.HasSuffix(name, end) })
	}
	switch {
	case name == "Bash":
		return in.as(run)
	case name == "apply_patch":
		return in.as(func(a arguments) Tool { return Tool{Kind: Patch, Text: a.Command} })
	case is("spawn_agent"):
		return in.as(func(a arguments) Tool { return Tool{Kind: Delegate, Agent: a.Agent, Text: a.Message} })
	case is("send_input", "send_message", "followup_task"):
		return in.as(func(a arguments) Tool { return Tool{Kind: Message, To: a.Target + a.ID} })
	case is("wait_agent", "close_agent", "list_agents", "request_user_input"):
		return Tool{Kind: Harmless}, nil
	}
	return harmlessIf(name, "view_image update_plan web_search tool_search list_agent_models")
}

func codexOff(path string, data []byte) string {
	var config struct {
		Features struct {
			Hooks  *bool
			Legacy *bool `toml:"codex_hooks"`
		}
	}
	if !strings.HasSuffix(path, ".toml") {
		return ""
	}
	if err := toml.Unmarshal(plain(data), &config); err != nil {
		return "it does not parse: " + err.Error()
	}
	if f := config.Features; f.Hooks != nil && !*f.Hooks || f.Hooks == nil && f.Legacy != nil && !*f.Legacy {
		return "it turns features.hooks off"
	}
	return ""
}

// codexObstacles asks Codex itself, since trust is kept as a hash that only it can work out.
func codexObstacles(ctx context.Context, h Host, _, dir string) []event.Finding {
	hooks, err := codexHooks(ctx, dir)
	if errors.Is(err, exec.ErrNotFound) {
		return nil
	} else if err != nil {
		return []event.Finding{{Rule: "unasked", Message: "Codex did not say which hooks it runs: " + err.Error(), Remedy: "update Codex, or look under /hooks in it"}}
	}
	hooks = slices.DeleteFunc(hooks, func(k codexHook) bool { return !h.isOurs(k.Command) })
	if len(hooks) == 0 {
		return []event.Finding{{Rule: "untrusted", At: h.settings, Message: "Codex loads none of pawl's hooks here, as in a project that it does not trust", Remedy: codexFirstUse}}
	}
	var skipped []string
	for _, k := range hooks {
		if !k.Enabled || k.TrustStatus != "trusted" && k.TrustStatus != "managed" {
			skipped = append(skipped, k.EventName)
		}
	}
	if skipped == nil {
		return nil
	}
	return []event.Finding{{Rule: "untrusted", At: h.settings, Message: "Codex skips these hooks, as untrusted or turned off: " + strings.Join(skipped, ", "), Remedy: "start Codex, and trust them under /hooks"}}
}

type codexHook struct {
	EventName, Command, TrustStatus string
	Enabled                         bool
}

func codexHooks(ctx context.Context, dir string) ([]codexHook, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := process.Command(ctx, "codex", "app-server")
	cmd.Dir = dir
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	defer func() { cancel(); _ = cmd.Wait() }()
	fmt.Fprintf(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"pawl","version":"1"}}}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, marshal(dir))
	for decoder := json.NewDecoder(bufio.NewReader(out)); ; {
		var message struct {
			ID     int
			Error  *struct{ Message string }
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		switch err := decoder.Decode(&message); {
		case err != nil:
			return nil, err
		case message.Error != nil:
			return nil, errors.New(message.Error.Message)
		case message.ID == 2 && len(message.Result.Data) > 0:
			return message.Result.Data[0].Hooks, nil
		case message.ID == 2:
			return nil, nil
		}
	}
}
