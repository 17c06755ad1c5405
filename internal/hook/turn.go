package hook

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/host"
)

// MaxHolds is how many stops in a row are refused. After that the agent stops, and the person is told.
const MaxHolds = 5

// start tells the agent where the work stands: when a session begins, and at a prompt if that has changed.
func (c *call) start(ctx context.Context) (answer host.Answer, err error) {
	if c.broken != nil || c.AgentID != "" {
		return answer, c.broken
	}
	if c.Moment == host.Start {
		c.project.Cache.Sweep(guard.Sessions, 7*24*time.Hour)
		c.project.Cache.Sweep(guard.Receipts, 7*24*time.Hour)
	}
	text, err := app.Briefing(ctx, c.project, guard.LaneOf(c.Agent))
	saved := c.update(ctx, func(m *memory) error {
		switch {
		case c.Moment == host.Start && c.host.BriefsLate:
			answer.ForPerson, m.Briefed = "The agent will be told:\n"+text, ""
		case c.Moment == host.Start || m.Briefed != text:
			answer.ForAgent, m.Briefed = text, text
		}
		return c.beginTurn(ctx, m)
	})
	return answer, cmp.Or(err, saved)
}

// startAgent is start for a sub-agent, which hears from pawl only if it has a lane.
func (c *call) startAgent(ctx context.Context) (answer host.Answer, err error) {
	err = c.update(ctx, func(m *memory) error { return m.meet(c.AgentID, c.Agent) })
	if lane := guard.LaneOf(c.Agent); err == nil && lane != contract.NoLane {
		answer.ForAgent, err = app.Briefing(ctx, c.project, lane)
	}
	return answer, err
}

// beginTurn notes how the tree stands, so that what a person has done is not laid at the agent's door.
func (c *call) beginTurn(ctx context.Context, m *memory) error {
	m.Ledger, m.Gate = "", nil
	g, err := c.survey(ctx, m)
	// This event may be a sub-agent's report, and no word of a person's: it excuses no work that is still to be judged.
	if err != nil || m.Wrote || m.Holds[""] > 0 {
		return err
	}
	open, err := g.Book.Escalations()
	m.Baseline = c.fingerprint(ctx)
	m.know(open)
	return err
}

// fingerprint is empty if git cannot give one. The gate then says why.
func (c *call) fingerprint(ctx context.Context) string {
	tree, _ := (&change.Repo{Root: c.project.Root}).Fingerprint(ctx)
	return tree
}

// stop holds the agent until the gate passes, it escalates, or it has been held MaxHolds times.
func (c *call) stop(ctx context.Context) (host.Answer, error) {
	if c.Waiting || c.AgentID != "" && guard.LaneOf(c.Agent) == contract.NoLane {
		return host.Answer{}, nil
	}
	var seen memory
	var open []contract.Escalation
	tree := c.fingerprint(ctx)
	err := c.update(ctx, func(m *memory) error {
		for _, key := range slices.Sorted(maps.Keys(m.Calls)) {
			// A shell that is still open, or a call whose end the host did not report.
			if c.AgentID == "" {
				if _, err := c.end(ctx, m, key); err != nil {
					return err
				}
			}
		}
		m.settle()
		// The count goes up first, so that it holds even if pawl is killed.
		if unknown := tree == "" && (m.Wrote || m.Briefed == ""); unknown || tree != m.Baseline || len(m.Tampered) > 0 {
			m.Holds[c.AgentID]++
			if g, err := c.survey(ctx, m); err == nil {
				open, _ = g.Book.Escalations() // the gate reports what cannot be read
			}
		} else {
			m.Wrote = m.Wrote && c.AgentID != ""
			delete(m.Holds, c.AgentID)
		}
		seen = *m
		return nil
	})
	holds := seen.Holds[c.AgentID]
	if err != nil || holds == 0 {
		return host.Answer{}, err
	}
	problem, fresh := "", seen.fresh(open)
	switch {
	case len(seen.Tampered) > 0:
		problem = c.describe(seen.Tampered)
	case len(fresh) > 0:
	case holds > MaxHolds+1:
		problem = "the checks did not come to an end"
	default:
		if text, passed := gate(ctx, c.project.Root, app.GateOptions{Stop: true, Lane: guard.LaneOf(c.Agent), Earlier: seen.Escalations}); !passed {
			problem = text
		}
	}
	if ctx.Err() != nil {
		return host.Answer{}, ctx.Err()
	}
	if problem != "" && len(fresh) == 0 && holds <= MaxHolds {
		return host.Answer{Refusal: c.held(problem, holds, seen.Wrote)}, nil
	}
	return host.Answer{ForPerson: c.notice(problem, fresh, seen.Tampered)}, c.update(ctx, func(m *memory) error {
		// A sub-agent's pass is not the main agent's: that stop has yet to tell the person.
		if delete(m.Holds, c.AgentID); c.AgentID == "" {
			m.Baseline, m.Wrote, m.Tampered = tree, false, nil
			m.know(open)
		}
		return nil
	})
}

func (c *call) held(problem string, holds int, wrote bool) string {
	text := fmt.Sprintf("this work is not done (stop %d of %d refused).\n%s\n", holds, MaxHolds, problem)
	if !wrote {
		text += "None of your calls is known to have written anything. If these are a person's edits, do not touch them: escalate.\n"
	}
	return text + `Mend that, and end your turn again. If you cannot do so honestly, run: pawl escalate CONTRACT "why" (with "general" for work that has no contract), and stop.`
}

// notice is what the person is told when the agent stops without being done.
func (c *call) notice(problem string, escalations []contract.Escalation, tampered []tampering) string {
	var lines []string
	for _, e := range escalations {
		lines = append(lines, fmt.Sprintf("pawl: the agent has stopped to ask you about %s (%s): %s", cmp.Or(e.Contract, contract.General), e.At, e.Why))
	}
	for _, t := range tampered {
		lines = append(lines, "pawl: "+c.project.Rel(t.File)+" changed while one of the agent's calls ran. If that was not you, look at it before you trust `pawl check`.")
	}
	if problem != "" && len(lines) == 0 {
		lines = append(lines, fmt.Sprintf("pawl: the agent has stopped after being held %d times, and its work is NOT done:\n%s", MaxHolds, problem))
	}
	return strings.Join(lines, "\n")
}
