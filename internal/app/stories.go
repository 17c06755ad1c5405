package app

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/selector"
	"github.com/pawlspec/pawl/story/feature"
)

// byKind applies --spec, --story and --dry-run.
func (r *run) byKind(jobs []gotest.Job) ([]gotest.Job, error) {
	switch o := r.Options; {
	case o.Spec && o.DryRun:
		return nil, event.Misusef("to name specs without running them, use --list", "--dry-run is for features, which --spec leaves out")
	case o.Spec && o.Story:
		return jobs, nil
	case o.Spec:
		return selector.Specs(jobs), nil
	case o.Story || o.DryRun:
		return selector.Stories(jobs, o.DryRun), nil
	}
	return jobs, nil
}

func (r *run) noteFeature(declared string) {
	if file, _, _ := event.SplitAt(declared); filepath.Ext(file) != ".go" {
		if r.features == nil {
			r.features = map[string]bool{}
		}
		r.features[file] = true
	}
}

// requireScenarios fails a run in which a feature that was named gave no result,
// whatever else passed.
func (r *run) requireScenarios(selectors []selector.Selector) {
	o, p := r.Options, r.Workspace.Project
	narrowed := o.Filter != "" || o.Tags != "" || o.Failed || o.Shard != "" || o.Spec || len(o.GoFlags) > 0
	// Trouble outside any scenario may be why there is no result.
	if narrowed || slices.ContainsFunc(r.Unpassed, func(e event.Example) bool { return o.FailFast || e.Cause != "" && e.Feature == "" }) {
		return
	}
	for _, s := range selectors {
		if file := p.Rel(s.Path); !s.IsDir && s.ID == "" && feature.Is(s.Path) && !r.features[file] {
			r.explained = true
			r.Emit(r.whyNotRun(s, file))
		}
	}
}

func (r *run) whyNotRun(s selector.Selector, file string) event.Finding {
	f, err := feature.Read(s.Path)
	if fault, ok := errors.AsType[*feature.Error](err); ok {
		return event.Finding{Check: "tests", Rule: "malformed", At: event.At(file, fault.Line), Message: fault.Cause, Remedy: "correct the feature"}
	}
	miss := selector.Miss{What: s.Typed}.Finding()
	if err == nil && slices.ContainsFunc(f.Scenarios, func(sc feature.Scenario) bool { return s.Line == 0 || sc.Covers(s.Line) }) {
		miss.Message, miss.Remedy = "no suite runs "+s.Typed, "write its runner and steps with: pawl steps "+file
	}
	return miss
}
