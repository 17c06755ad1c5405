package app

import (
	"path"
	"strings"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/project"
)

// approvedFeatures returns the features that the ledger knows. They only make a command
// more helpful, so a ledger that cannot be read is left for `pawl check` to report.
func approvedFeatures(p *project.Project) (features []contract.Standing) {
	book, err := contract.Open(p)
	if err != nil {
		return nil
	}
	for _, s := range book.Standings {
		if s.Kind == contract.FeatureKind {
			features = append(features, s)
		}
	}
	return features
}

// featureNamed returns the path of the one approved feature of that name. Anything else,
// such as the name of a file or folder, it returns as typed.
func featureNamed(p *project.Project, typed string) string {
	if _, _, exists := p.Find(typed); exists || strings.ContainsAny(typed, `./\@:`) {
		return typed
	}
	var found []string
	for _, s := range approvedFeatures(p) {
		if name, _, _ := strings.Cut(path.Base(s.Path), "."); name == typed {
			found = append(found, s.Path)
		}
	}
	if len(found) != 1 {
		return typed
	}
	return p.Abs(found[0])
}

// noteUnfinished keeps a run of everything from looking as if it had covered the work in hand.
func (r *run) noteUnfinished() {
	o, p := r.Options, r.Workspace.Project
	if len(o.Selectors)+len(o.Unfinished)+len(o.Saved) > 0 || o.Filter+o.Tags+o.Shard != "" || o.Failed || o.Spec || o.List || o.DryRun {
		return
	}
	for _, s := range approvedFeatures(p) {
		if s.Phase.InFlight() {
			r.Emit(event.Note{Message: "@wip scenarios were left out; run them with: pawl run " + event.Quote(s.Path)})
		}
	}
}
