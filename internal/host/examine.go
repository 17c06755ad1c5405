package host

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/process"
	"github.com/pawlspec/pawl/internal/store"
)

// Probe is the session of the events that Examine sends. pawl answers them as it
// would an agent's, but remembers nothing of them.
const Probe = "pawl-doctor"

// Examine lists what would stop the host, started in dir, from running pawl's hooks.
// It runs each one as the host would.
func (h Host) Examine(ctx context.Context, tree store.Tree, dir string) []event.Finding {
	again := "run `pawl init --host " + h.Name + "`"
	var found []event.Finding
	for _, path := range append(append([]string{h.settings}, h.switches...), h.userSwitches()...) {
		if data, _ := tree.Read(path); data != nil && h.off(path, data) != "" {
			found = append(found, event.Finding{Rule: "off", At: path, Message: h.Title + " will not run hooks: " + h.off(path, data), Remedy: "take that out"})
		}
	}
	found = append(found, h.obstacles(ctx, h, tree.Root, dir)...)
	files, err := h.files(tree.Root)
	if err != nil {
		found = append(found, event.Finding{Rule: "prompts", Message: err.Error()})
	}
	for _, f := range files {
		switch data, _ := tree.Read(f.path); {
		case data == nil:
			found = append(found, event.Finding{Rule: "missing", At: f.path, Message: "the file is missing", Remedy: again})
		case f.path == opencodePluginPath && store.Lines(data) != f.content:
			found = append(found, event.Finding{Rule: "edited", At: f.path, Message: "the plugin is not as this pawl writes it, and OpenCode goes on without one that fails to load", Remedy: again})
		}
	}
	var d document
	if h.settings != "" {
		data, err := tree.Read(h.settings)
		d.text = string(data)
		if _, invalid := d.root(); err != nil || invalid != nil {
			return append(found, event.Finding{Rule: "unreadable", At: h.settings, Message: "the hooks cannot be read: " + cmp.Or(err, invalid).Error(), Remedy: "correct the file, and " + again})
		}
		if h.Name != "gemini" && !bytes.Equal(uncommented(data), plain(data)) {
			found = append(found, event.Finding{Rule: "unreadable", At: h.settings, Message: "the file has comments, which " + h.Title + " does not read", Remedy: "take them out"})
		}
	}
	for _, k := range h.hooks {
		line := "pawl hook " + h.Name
		if h.settings != "" {
			// Only pawl's own line is run: the file may come from anyone.
			if line = h.line(k.moment); !h.isCurrent(d, k) {
				found = append(found, event.Finding{Rule: "missing", At: h.settings, Message: "the " + k.event + " hook is missing, or is not as pawl writes it", Remedy: again})
				continue
			}
		}
		if err := h.try(ctx, tree.Root, line, k); err != nil {
			return append(found, event.Finding{Rule: "failed", At: h.settings, Message: "the " + k.event + " hook does not work", Detail: err.Error(), Remedy: "correct what it names"})
		}
	}
	return found
}

// Hooks is how many hooks pawl has in the host.
func (h Host) Hooks() int { return len(h.hooks) }

// ProbeReply is in pawl's answer to every event of the Probe session.
const ProbeReply = "pawl answered"

// try sends one event through a hook. The tool call is one that must be refused.
func (h Host) try(ctx context.Context, root, line string, k hook) error {
	p := payload{Event: k.event, Session: Probe, Cwd: root, File: filepath.Join(root, h.settings)}
	if k.moment == Before || k.moment == After {
		p.Input = marshal(map[string]string{"command": "pawl approve edit"})
		for _, p.Tool = range []string{"Bash", "bash", "run_shell_command"} {
			if t, _ := h.tool(p.Tool, input{p.Input}); t.Kind == Shell {
				break
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := process.Command(ctx, "sh", "-c", line)
	cmd.Dir, cmd.Stdin = root, bytes.NewReader(marshal(p))
	out, err := cmd.CombinedOutput()
	exit, _ := errors.AsType[*exec.ExitError](err)
	refused := exit != nil && exit.ExitCode() == ExitRefused
	switch {
	case !bytes.Contains(out, []byte(ProbeReply)), err != nil && !refused:
		return fmt.Errorf("%s", cmp.Or(strings.TrimSpace(string(out)), fmt.Sprintf("no answer (%v)", err)))
	case refused != (k.moment == Before):
		return fmt.Errorf("refused: %v; it said: %s", refused, out)
	}
	return nil
}

// inSubfolder is the obstacle of a host that reads settings only from where it starts.
func (h Host) inSubfolder(root, dir string) []event.Finding {
	if dir == root || os.Getenv("CLAUDE_PROJECT_DIR") == root {
		return nil
	}
	return []event.Finding{{Rule: "subfolder", Message: h.Title + " runs none of the project's hooks if it is started in this subfolder", Remedy: "start it in " + root}}
}
