package hook

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

func refused(r *contract.Refusal) host.Answer {
	if r == nil {
		return host.Answer{}
	}
	return host.Answer{Refusal: r.Reason + ".\nInstead: " + r.Remedy + "."}
}

// before judges a tool call.
func (c *call) before(ctx context.Context) (answer host.Answer, err error) {
	if c.Tool.Kind == host.Delegate || c.Tool.Kind == host.Message {
		return c.delegate(ctx)
	}
	plan, refusal := guard.Foresee(ctx, c.Tool, c.Dir, c.project.Root)
	switch {
	case refusal != nil, plan.Harmless():
		return refused(refusal), nil
	case c.broken != nil && plan.Repairs:
		return host.Answer{}, nil
	case c.broken != nil:
		return host.Answer{}, c.broken
	}
	err = c.update(ctx, func(m *memory) error {
		g, err := c.guard(ctx, m)
		if err == nil {
			answer, err = c.judge(ctx, g, plan)
		}
		if err != nil || answer.Refusal != "" || len(plan.Commits) > 0 {
			return err
		}
		if err := c.remember(ctx, m, g, m.Wrote); err != nil {
			return err
		}
		// Until the files are put back, the rules that they hold cannot be trusted.
		if m.settle(); slices.ContainsFunc(m.Tampered, func(t tampering) bool { return t.Rules }) && !plan.Repairs {
			answer.Refusal = "nothing more may be changed for now.\n" + c.describe(m.Tampered)
			return nil
		}
		return c.begin(m, plan)
	})
	if err != nil || answer.Refusal != "" || len(plan.Commits) == 0 {
		return answer, err
	}
	return c.commit(ctx, plan)
}

// judge holds each write to the rules of the project that it falls in.
func (c *call) judge(ctx context.Context, own *guard.Guard, plan *guard.Plan) (host.Answer, error) {
	guards := map[string]*guard.Guard{}
	for _, w := range plan.Writes {
		refusal := own.Judge(w)
		if root := guard.Root(filepath.Dir(w.Path)); refusal == nil && root != "" && root != c.project.Root && !isFixture(c.project, root) {
			if guards[root] == nil {
				other, err := project.Open(ctx, root, "")
				if err == nil {
					guards[root], err = (&call{Event: c.Event, project: other}).guard(ctx, &memory{})
				}
				if err != nil {
					return host.Answer{}, err
				}
			}
			refusal = guards[root].Judge(w)
		}
		if refusal != nil {
			return refused(refusal), nil
		}
	}
	return host.Answer{}, nil
}

func isFixture(p *project.Project, dir string) bool {
	for _, inside := store.Inside(p.Root, dir); inside && dir != p.Root; dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "testdata" {
			return true
		}
	}
	return false
}

// maxNamed is how many of a call's own files are compared after it. The protected ones always are.
const maxNamed = 200

// begin notes how things stand before a call, for after to compare.
func (c *call) begin(m *memory, plan *guard.Plan) error {
	p := pending{Began: time.Now(), Agent: c.Agent, Opaque: plan.Opaque, Moves: plan.Moves, Recasts: plan.Recasts}
	for _, w := range plan.Writes {
		if _, inside := store.Inside(c.project.Root, w.Path); inside && !w.Folder && len(p.Files) < maxNamed && !slices.Contains(p.Files, w.Path) {
			if p.Files = append(p.Files, w.Path); w.Undoes {
				p.Undone = append(p.Undone, w.Path)
			}
		}
	}
	if len(p.Files) > 0 {
		named, err := guard.Take(c.cache, p.Files, nil)
		if err == nil {
			p.Named, err = named.Save(c.cache)
		}
		if err != nil {
			return err
		}
	}
	p.Snapshot = m.Snapshot
	m.Wrote, m.Calls[c.key()] = true, p
	return nil
}

func (c *call) key() string { return store.Digest(c.AgentID, c.CallID)[:16] }

// commit runs the commit gate, since git's own hook may be missing or turned off.
func (c *call) commit(ctx context.Context, plan *guard.Plan) (answer host.Answer, err error) {
	if plan.WritesFirst && c.host.SkipsGitHooks {
		return host.Answer{Refusal: "this command changes files and commits, so the gate cannot judge what it would commit.\nInstead: commit in a call of its own."}, nil
	}
	judged := map[string]bool{}
	for _, dir := range plan.Commits {
		root := cmp.Or(guard.Root(dir), c.project.Root)
		if judged[root] {
			continue
		}
		judged[root] = true
		if text, passed := gate(ctx, root, app.GateOptions{Unstaged: plan.Stages}); !passed {
			if plan.WritesFirst {
				text += "\nThe gate ran before this command, and none of it has run: make its other changes first."
			}
			return host.Answer{Refusal: "the commit gate does not pass.\n" + text + "\nMend that and commit again, or " + guard.AskPerson + "."}, ctx.Err()
		}
	}
	err = c.update(ctx, func(m *memory) error {
		if _, err := c.survey(ctx, m); err != nil {
			return err
		}
		if len(m.Tampered) > 0 {
			answer.Refusal = "nothing may be committed for now.\n" + c.describe(m.Tampered)
			return nil
		}
		return c.begin(m, plan)
	})
	return answer, err
}

// delegate keeps the sealed agents sealed.
func (c *call) delegate(ctx context.Context) (answer host.Answer, err error) {
	err = c.update(ctx, func(m *memory) error {
		agent := cmp.Or(m.Agents[c.Tool.To], c.Tool.Agent)
		if c.Tool.Kind == host.Delegate {
			agent = c.Tool.Agent
		}
		switch {
		case !guard.Sealed(agent):
			return m.meet(c.Tool.To, agent)
		case c.Tool.Kind == host.Message:
			answer = refused(guard.RefuseMessage(agent))
			return nil
		case c.broken != nil:
			return c.broken
		}
		g, err := c.guard(ctx, m)
		if err != nil {
			return err
		}
		prompt, refusal := g.Brief(agent, c.Tool.Text, c.Dir)
		if answer = refused(refusal); refusal == nil {
			answer.Prompt = prompt
		}
		return m.meet(c.Tool.To, agent)
	})
	return answer, err
}
