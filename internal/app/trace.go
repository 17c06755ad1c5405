package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/pawlspec/pawl/internal/check"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/openspec"
	"github.com/pawlspec/pawl/story/capability"
)

// TraceOptions are the arguments of `pawl trace`.
type TraceOptions struct {
	// Name keeps the scenarios of one capability or change.
	Name, Type string
}

// Traced is the answer of `pawl trace`.
type Traced struct {
	Scenarios []event.Scenario `json:"scenarios"`
	Proven    int              `json:"proven"`
	Findings  []event.Finding  `json:"findings"`
}

// Trace runs the examples, and says which of them prove each scenario.
func Trace(ctx context.Context, s *Session, o TraceOptions) (*Traced, error) {
	p, err := s.openspec(ctx)
	if err != nil {
		return nil, err
	}
	var item openspec.Item
	if o.Name != "" {
		if item, err = p.Item(o.Name, openspec.Kind(o.Type)); err != nil {
			return nil, err
		}
	}
	stages, err := p.Stages()
	if err != nil {
		return nil, err
	}
	if stage := stages[item.ID]; item.Kind == openspec.ChangeKind {
		stage.Started = true // being named is enough
		stages[item.ID] = stage
	}
	t, err := s.trace(ctx, p, stages)
	if err != nil {
		return nil, err
	}
	rows := t.Rows
	switch item.Kind {
	case openspec.SpecKind:
		rows = slices.DeleteFunc(rows, func(r *openspec.Row) bool { return r.Capability != item.ID })
	case openspec.ChangeKind:
		if rows, err = p.Owed(t, item.ID); err != nil {
			return nil, err
		}
	}
	return s.reportTrace(t, rows), nil
}

func (s *Session) reportTrace(t *openspec.Trace, rows []*openspec.Row) *Traced {
	answer := &Traced{Scenarios: []event.Scenario{}, Findings: []event.Finding{}}
	for _, row := range rows {
		answer.Scenarios = append(answer.Scenarios, row.Event())
		if s.Emit(row.Event()); row.State() == event.Proven {
			answer.Proven++
		}
	}
	for _, stray := range t.Strays {
		answer.Findings = append(answer.Findings, t.StrayFinding(stray))
	}
	// The table has said which, so one finding stands for them all.
	if i := slices.IndexFunc(rows, func(r *openspec.Row) bool { return r.State() != event.Proven }); i >= 0 {
		f := t.Finding(rows[i])
		f.Message = fmt.Sprintf("%d of %d scenarios unproven; %s", len(rows)-answer.Proven, len(rows), f.Message)
		answer.Findings = append(answer.Findings, f)
	} else if len(rows) == 0 {
		answer.Findings = append(answer.Findings, event.Finding{Check: "trace", Rule: "nothing-traced",
			Message: "there is no scenario to trace", Remedy: "a change's scenarios count once one of its tasks is ticked, or when you name it"})
	}
	for _, f := range answer.Findings {
		s.Emit(f)
	}
	if len(answer.Findings) == 0 {
		s.Emit(event.Text{Text: fmt.Sprintf("\n%d of %d scenarios proven", answer.Proven, len(rows))})
	}
	return answer
}

// trace runs the project's examples, those of the started changes among them, and matches
// them with the scenarios. Of the run it emits only what keeps examples from being known.
func (s *Session) trace(ctx context.Context, p *openspec.Project, stages map[string]capability.Stage) (*openspec.Trace, error) {
	var o RunOptions
	for _, change := range p.Changes {
		if stage := stages[change]; stage.Started || stage.InForce {
			o.Unfinished = append(o.Unfinished, p.Abs(p.Path("changes", change)))
		}
	}
	var examples []event.Example
	quiet := &Session{Env: Env{Dir: s.Dir, ConfigFile: s.ConfigFile}, project: s.project}
	quiet.Sink = func(e event.Event) {
		switch e := e.(type) {
		case event.Progress:
			s.Emit(e)
		case event.Example:
			if examples = append(examples, e); e.Cause == event.Build {
				e.RerunArgv = nil // it has been through Emit once
				s.Emit(e)
			}
		}
	}
	if err := Run(ctx, quiet, o); err != nil {
		return nil, err
	}
	return check.Trace(p, stages, examples)
}
