package app

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/setup"
	"github.com/pawlspec/pawl/internal/store"
)

// NoHost is the value of --host that asks for none.
const NoHost = "none"

// initHosts puts pawl into the named coding agents, or takes it out. With none named, it goes by what the project has.
func initHosts(_ context.Context, s *Session, _ *change.Repo, o InitOptions) ([]store.Edit, error) {
	names, remove := o.Hosts, o.Remove
	plan, err := host.NewPlan(s.project.Tree)
	if err != nil {
		return nil, err
	}
	installed := plan.Installed()
	hosts := installed
	if len(hosts) == 0 && !remove {
		hosts = host.Detect(s.project.Root)
	}
	if len(names) > 0 {
		hosts = nil
	}
	for _, name := range names {
		if h, err := host.Named(name); err == nil {
			hosts = append(hosts, h)
		} else if !strings.EqualFold(name, NoHost) {
			return nil, err
		}
	}
	var notes []event.Note
	for _, h := range hosts {
		if remove {
			plan.Remove(h)
			continue
		}
		if plan.Add(h); !slices.ContainsFunc(installed, func(was host.Host) bool { return was.Name == h.Name }) {
			notes = append(notes, event.Note{Message: fmt.Sprintf("%s: %s. `pawl doctor` checks the hooks", h.Title, h.FirstUse)})
		}
	}
	if len(hosts) == 0 && len(names) == 0 && !remove {
		notes = append(notes, event.Note{Message: "to hold a coding agent to the workflow: pawl init --host " + strings.Join(host.Names(), "|")})
	}
	for _, path := range plan.Kept {
		notes = append(notes, event.Note{At: path, Message: "left as it is, since it is not as pawl wrote it; a project's own texts go under .pawl/prompts/"})
	}
	edits, err := plan.Edits()
	for i := 0; err == nil && i < len(notes); i++ {
		s.Emit(notes[i])
	}
	return edits, err
}

// Doctor checks that the hooks would run and refuse, and names what would stop them.
func Doctor(ctx context.Context, s *Session, names []string) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	verdict := func(name, detail string, findings []event.Finding) {
		state := event.CheckPassed
		for _, f := range findings {
			f.Check, state = name, event.CheckFailed
			s.Emit(f)
		}
		if state == event.CheckFailed {
			detail = ""
		}
		s.Emit(event.Check{Name: name, State: state, Detail: detail})
	}
	plan, err := host.NewPlan(p.Tree)
	if err != nil {
		return err
	}
	hosts := plan.Installed()
	if len(names) > 0 {
		hosts = nil
	}
	for _, name := range names {
		h, err := host.Named(name)
		if err != nil {
			return err
		}
		hosts = append(hosts, h)
	}
	onPath, err := exec.LookPath("pawl")
	if self, _ := os.Executable(); err != nil {
		verdict("pawl", "", []event.Finding{{Rule: "path", Message: "pawl is not on PATH, so every hook will block", Remedy: "put the folder of " + self + " on the PATH that the coding agent starts with"}})
	} else if verdict("pawl", "on PATH at "+onPath, nil); !guard.SameFile(self, onPath) {
		s.Emit(event.Note{Check: "pawl", Message: "the hooks run " + onPath + ", which is not this pawl"})
	}
	verdict("git", "the commit gate is in place", s.examineGate(ctx))
	if len(hosts) == 0 {
		verdict("hosts", "", []event.Finding{{Rule: "none", Message: "no coding agent has pawl's hooks in this project", Remedy: "run `pawl init --host " + strings.Join(host.Names(), "|") + "`"}})
	}
	for _, h := range hosts {
		verdict(h.Name, fmt.Sprintf("%d hooks answer, and an approval is refused", h.Hooks()), h.Examine(ctx, p.Tree, p.Dir))
		if _, err := exec.LookPath(h.Name); err != nil {
			s.Emit(event.Note{Check: h.Name, Message: h.Title + " is not on PATH here"})
		}
		s.Emit(event.Note{Check: h.Name, Message: h.Title + ": " + h.FirstUse})
	}
	return ctx.Err()
}

// examineGate names what would let a commit past git's hook.
func (s *Session) examineGate(ctx context.Context) []event.Finding {
	repo, err := change.Open(ctx, s.project.Root)
	var file string
	if err == nil {
		file, _, err = setup.HookPath(ctx, repo)
	}
	if err != nil {
		return []event.Finding{{Rule: "repository", Message: err.Error()}}
	}
	at := s.project.Rel(file)
	if data := guard.Read(file); !setup.HasGate(repo, data) && !strings.Contains(string(data), "pawl gate") {
		return []event.Finding{{Rule: "missing", At: at, Message: "git's pre-commit hook does not run pawl's gate, as in a new clone", Remedy: "run `pawl init`"}}
	}
	if !guard.Look(file).Executable && !strings.Contains(file, ".husky") && runtime.GOOS != "windows" {
		return []event.Finding{{Rule: "off", At: at, Message: "git ignores a hook that is not executable", Remedy: "chmod +x " + event.Quote(at)}}
	}
	return nil
}
