// Package host knows the coding agents that pawl runs inside: the form of their hook
// payloads and answers, and the files that put pawl into them. It holds no rule.
// Each host is one file and one line of the table in this one.
package host

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
)

// A Host is one coding agent.
type Host struct {
	Name  string // as pawl's commands take it; also the name of its program
	Title string
	// Folder holds its settings, in a project's root.
	Folder string
	// SkipsGitHooks is set if git's own hooks do not run in its shell.
	SkipsGitHooks bool
	// BriefsLate is set if text for the agent at a session's start would go in front of the
	// first prompt, and so keep a slash command in it from being one.
	BriefsLate bool
	// FirstUse is what a person must do before the host will run a project's hooks.
	FirstUse string

	// forgetsHolds is set if it does not say that a stop follows a refused one, when tool calls came between.
	forgetsHolds bool
	// signs are files besides Folder that show the host to be in use.
	signs []string
	// instructions are the files that it reads for standing orders, the favourite first.
	instructions []string
	// settings is the JSON file that takes hooks, if it has one.
	settings string
	// switches are the project's other files that can turn hooks off, and userSwitches the user's.
	switches     []string
	userSwitches func() []string
	hooks        []hook
	// handler is the entry in settings that runs a command.
	handler func(Moment, string) handler
	// agent and command put a text into the host's form. plugin gives any other file.
	agent, command func(text) file
	plugin         func() file
	// tool reads a call of one of its tools.
	tool func(name string, in input) (Tool, error)
	// rewrite is the answer that starts a sub-agent with another prompt.
	rewrite func(in map[string]json.RawMessage, prompt json.RawMessage) specific
	// off says why a settings file with this content stops the hooks, if it does.
	off func(path string, data []byte) string
	// obstacles lists what else would stop the hooks of the project at root.
	obstacles func(ctx context.Context, h Host, root, dir string) []event.Finding
}

// All is the table of hosts.
func All() []Host { return []Host{claude(), codex(), gemini(), opencode()} }

// Names lists the hosts.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// Named returns a host.
func Named(name string) (Host, error) {
	for _, h := range All() {
		if strings.EqualFold(h.Name, strings.TrimSpace(name)) {
			return h, nil
		}
	}
	return Host{}, event.Misusef(near.Hint(name, Names())+" Other clients can use `pawl mcp`", "pawl has no hooks for %q", name)
}

// Detect returns the hosts that the project at root shows signs of.
func Detect(root string) []Host {
	return slices.DeleteFunc(All(), func(h Host) bool {
		return !slices.ContainsFunc(append(h.signs, h.Folder), func(sign string) bool { return exists(filepath.Join(root, sign)) })
	})
}

// Switches lists the files of a project that hold the hosts' hooks or can turn them off.
func Switches() []string {
	var files []string
	for _, h := range All() {
		if files = append(files, h.switches...); h.settings != "" {
			files = append(files, h.settings)
		}
	}
	return files
}

// UserSwitches is Switches for the user's own files.
func UserSwitches() []string {
	var files []string
	for _, h := range All() {
		files = append(files, h.userSwitches()...)
	}
	return files
}

// Owns reports whether a path from a project's root is that of one of pawl's agents or commands.
func Owns(path string) bool {
	parts := strings.Split(path, "/")
	return len(parts) > 2 && strings.HasPrefix(parts[2], Prefix) && slices.Contains([]string{"agents", "commands", "skills"}, parts[1]) &&
		slices.ContainsFunc(All(), func(h Host) bool { return h.Folder == parts[0] })
}

// Prefix starts the names of pawl's agents and commands.
const Prefix = "pawl-"

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// home places a host's folder for the user: where the variable says, or else under their home.
func home(variable, folder string, file ...string) string {
	dir := os.Getenv(variable)
	if dir == "" {
		dir, _ = os.UserHomeDir() // without a home, there is no such file
		dir = filepath.Join(dir, folder)
	}
	return filepath.Join(append([]string{dir}, file...)...)
}
