package host

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

const geminiFirstUse = "start it in the project's root, trust the folder, and acknowledge pawl's agents when it asks"

func gemini() Host {
	return Host{
		Name: "gemini", Title: "Gemini CLI", Folder: ".gemini", SkipsGitHooks: true, BriefsLate: true, FirstUse: geminiFirstUse,
		forgetsHolds: true,
		signs:        []string{"GEMINI.md"},
		instructions: []string{"GEMINI.md"},
		settings:     ".gemini/settings.json",
		userSwitches: func() []string { return []string{geminiHome("settings.json"), geminiTrustFile()} },
		hooks: []hook{
			{"SessionStart", Start}, {"BeforeAgent", Prompt}, {"BeforeTool", Before}, {"AfterTool", After}, {"AfterAgent", Stop},
		},
		handler: func(_ Moment, command string) handler {
			return handler{Name: "pawl", Type: "command", Command: command, Timeout: Patience.Milliseconds()}
		},
		agent: func(t text) file {
			// By default it stops a sub-agent after 30 turns or 10 minutes.
			f := markdown(".gemini/agents/"+t.name+".md", t.body, "name", t.name, "description", t.description)
			f.content = strings.Replace(f.content, "\n---\n", "\nmax_turns: 200\ntimeout_mins: 60\n---\n", 1)
			return f
		},
		command: func(t text) file {
			return tomlFile(".gemini/commands/"+t.name+".toml", struct {
				Description string `toml:"description"`
				Prompt      string `toml:"prompt,multiline"`
			}{t.description, strings.ReplaceAll(t.body, "$ARGUMENTS", "{{args}}")})
		},
		tool:      geminiTool,
		rewrite:   newInput,
		off:       geminiOff,
		obstacles: geminiObstacles,
	}
}

func geminiTool(name string, in input) (Tool, error) {
	switch name {
	case "run_shell_command":
		return in.as(run)
	case "write_file":
		return in.as(write)
	case "replace":
		return in.as(replace)
	case "invoke_agent":
		return in.as(func(a arguments) Tool { return Tool{Kind: Delegate, Agent: a.Named, Text: a.Prompt} })
	}
	return harmlessIf(name, `read_file read_many_files list_directory glob grep_search web_fetch google_web_search write_todos ask_user
		update_topic activate_skill enter_plan_mode exit_plan_mode list_background_processes read_background_output complete_task`)
}

func geminiHome(file string) string { return home("GEMINI_CLI_HOME", "", ".gemini", file) }

func geminiTrustFile() string {
	return cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), geminiHome("trustedFolders.json"))
}

type geminiSettings struct {
	HooksConfig struct {
		Enabled  *bool
		Disabled []string
	}
	Security struct{ FolderTrust struct{ Enabled *bool } }
}

func geminiOff(_ string, data []byte) string {
	var s geminiSettings
	switch _ = json.Unmarshal(uncommented(data), &s); { // it does not start with a file that does not parse
	case s.HooksConfig.Enabled != nil && !*s.HooksConfig.Enabled:
		return "it turns hooksConfig.enabled off"
	case slices.Contains(s.HooksConfig.Disabled, "pawl"):
		return "it lists pawl under hooksConfig.disabled"
	}
	return ""
}

func geminiObstacles(_ context.Context, h Host, root, dir string) []event.Finding {
	found := h.inSubfolder(root, dir)
	if _, err := os.Stat(geminiHome("")); err == nil && !geminiTrusts(root) {
		found = append(found, event.Finding{Rule: "untrusted", At: geminiTrustFile(), Message: "Gemini CLI does not trust this folder, so it loads none of its hooks", Remedy: geminiFirstUse})
	}
	return found
}

// geminiTrusts applies the rule with the longest path that covers root.
func geminiTrusts(root string) bool {
	var s geminiSettings
	var rules map[string]string
	settings, _ := os.ReadFile(geminiHome("settings.json")) // missing or damaged, they trust nothing
	trusted, _ := os.ReadFile(geminiTrustFile())
	_, _ = json.Unmarshal(uncommented(settings), &s), json.Unmarshal(uncommented(trusted), &rules)
	if on := s.Security.FolderTrust.Enabled; on != nil && !*on || os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" {
		return true
	}
	longest, trusts := -1, false
	for path, rule := range rules {
		covered := path
		if rule == "TRUST_PARENT" {
			covered = filepath.Dir(path)
		}
		covered, _ = filepath.EvalSymlinks(covered)
		if _, inside := store.Inside(covered, root); inside && len(path) > longest {
			longest, trusts = len(path), rule != "DO_NOT_TRUST"
		}
	}
	return trusts
}
