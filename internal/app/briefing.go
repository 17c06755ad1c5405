package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/project"
)

func boardOf(ctx context.Context, p *project.Project) (*contract.Board, error) {
	return (&Session{project: p}).Board(ctx)
}

// inHand reports whether the present work is about an unfinished contract.
func inHand(b *contract.Board, c *contract.Contract) bool {
	// Where the base is HEAD, nothing committed is part of the change, but all of it is this branch's own.
	ownBranch := b.Change == nil || b.Change.Base.Reason == "HEAD"
	return c.Phase != contract.Done && !c.IsDesign() && b.Enforced(c) &&
		(c.Phase == contract.Red || c.Phase == contract.Specified && ownBranch || b.InChange(c))
}

// InHand returns the contracts whose phases give a lane to an agent that has none.
func InHand(ctx context.Context, p *project.Project) []guard.InHand {
	b, err := boardOf(ctx, p)
	if err != nil {
		return nil // the locks do not depend on this, and the gate says what is wrong
	}
	var all []guard.InHand
	for _, c := range b.Contracts {
		if inHand(b, c) {
			all = append(all, guard.InHand{Path: c.Path, Phase: c.Phase, Files: slices.Concat(c.Files, c.Later)})
		}
	}
	return all
}

// maxBriefed is how many contracts a briefing names.
const maxBriefed = 3

// Briefing tells an agent, in a few lines, the phase, its lane and the next step.
func Briefing(ctx context.Context, p *project.Project, lane contract.Lane) (string, error) {
	b, err := boardOf(ctx, p)
	if err != nil {
		return "", err
	}
	var current, others []*contract.Contract
	for _, c := range b.Contracts {
		if inHand(b, c) {
			current = append(current, c)
		} else if c.Phase != contract.Done {
			others = append(others, c)
		}
	}
	all := slices.Concat(current, others)
	statuses, err := b.Statuses(all[:min(len(all), maxBriefed)])
	lines := []string{"pawl guards this project: work is done when `pawl check` passes, and only a person approves."}
	for _, s := range statuses {
		turn := "lane " + s.Turn + " (agent " + host.Prefix + s.Turn + ")"
		if s.Turn == event.Person {
			turn = "the person"
		}
		lines = append(lines, fmt.Sprintf("%s is in phase %s. Next, %s: %s", s.Path, s.Phase, turn, strings.TrimPrefix(s.Task+"; then `"+s.Next+"`", "; then ")))
	}
	if len(all) > maxBriefed {
		lines = append(lines, fmt.Sprintf("`pawl status` has %d more.", len(all)-maxBriefed))
	}
	if len(b.Damage) > 0 {
		lines = append(lines, "Tell the person: "+b.Damage[0].Error())
	}
	for _, phase := range []contract.Phase{contract.Red, contract.Specified, contract.Draft} {
		if lane == contract.NoLane && slices.ContainsFunc(current, func(c *contract.Contract) bool { return c.Phase == phase }) {
			lane = phase.Lane()
		}
	}
	return strings.Join(append(lines, map[contract.Lane]string{
		contract.NoLane:   "You have no lane, as no contract is in hand. New behaviour starts with `pawl new feature NAME`; other work needs none.",
		contract.SpecLane: "Your lane is spec: write the contract, and no code.",
		contract.TestLane: "Your lane is test: write steps, tests and stubs, and no logic.",
		contract.ImplLane: "Your lane is impl: write source and new unit tests, and frozen tests only at TODO(impl) points.",
	}[lane], `If you cannot go on honestly: pawl escalate CONTRACT "why", and stop.`), "\n"), err
}
