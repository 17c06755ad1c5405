package check

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/kept"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/openspec"
	"github.com/pawlspec/pawl/story/capability"
)

// Which OpenSpec scenarios run depends on deltas, ticks and the ledger together, and archiving
// moves them between files. So kept takes the folder as one, and compares what it runs.

// inSpecFolder reports whether a file has a say in which OpenSpec scenarios run.
func inSpecFolder(file string) bool {
	return strings.HasPrefix(strings.TrimPrefix(file, ledger.Dir+"/"), openspec.Dir+"/")
}

// putBack returns the files that a replay has as they were at the base.
func (k *keeper) putBack() map[string]bool {
	files := maps.Clone(k.isTest)
	for _, f := range k.Change.Files {
		if inSpecFolder(f.Path) {
			files[f.Path] = true
		}
	}
	return files
}

// specEdits asks for a replay of each suite that may have run a scenario which no longer holds
// as it did, unless a person has approved the delta that replaces it.
func (k *keeper) specEdits(ctx context.Context) error {
	now, base, _, err := k.openspec()
	if now == nil || !slices.ContainsFunc(k.Change.Files, func(f change.File) bool { return inSpecFolder(f.Path) }) {
		return err
	}
	if k.replaced, err = k.approvedReplacements(ctx, now, base); err != nil {
		return err
	}
	// A folder that cannot be read holds no scenario, and its suites say why.
	held, hiddenBy := map[string]int{}, map[string]string{}
	for _, s := range placed(now, true) {
		if s.GoneBy == "" {
			held[s.Key()]++
		} else {
			hiddenBy[s.Key()] = now.SpecPath(s.GoneBy, s.Capability)
		}
	}
	for _, s := range placed(base, false) {
		if s.GoneBy != "" || k.replaced[event.At(s.Doc.Path, s.Line())] {
			continue
		}
		if held[s.Key()]--; held[s.Key()] < 0 {
			k.replayFor(s.Doc.Path, cmp.Or(hiddenBy[s.Key()], s.Doc.Path))
		}
	}
	return nil
}

// placed returns the scenarios of the main specs, and those of the changes in force.
func placed(p *openspec.Project, unfinished bool) []capability.Placed {
	stages, _ := p.Stages()
	all, _ := p.Scenarios(stages)
	return slices.DeleteFunc(all, func(s capability.Placed) bool { return s.Draft || !unfinished && stages[s.Change].Unfinished })
}

// replayFor has the suites that may run a spec replayed, for the approval of cause to settle.
func (k *keeper) replayFor(spec, cause string) {
	for _, p := range k.w.Packages {
		suites := p.Suites()
		covers := slices.ContainsFunc(suites, func(s gotest.Suite) bool { return s.Covers(k.Project.Abs(spec)) })
		if _, tellsStories := p.ScenarioHosts(true); !tellsStories || len(suites) > 0 && !covers {
			continue
		}
		edit := cmp.Or(k.edits[p.Rel], &kept.Edit{Dir: p.Rel})
		if k.edits[p.Rel], edit.Replay = edit, true; !slices.Contains(edit.Paths(), cause) {
			edit.Files = append(edit.Files, change.File{Path: cause})
		}
	}
}

// approvedReplacements returns the places at the base of the scenarios that are edited or removed
// by a delta which a person approved within this change, whether it is open or archived by now.
func (k *keeper) approvedReplacements(ctx context.Context, now, base *openspec.Project) (map[string]bool, error) {
	approvals, err := k.Approvals(ctx)
	approved := map[string][]byte{}
	for _, e := range approvals.Entries {
		for file, digest := range e.Files {
			name := now.ChangeOf(file)
			if name == "" || e.Action == ledger.Reopen || !strings.HasPrefix(file, now.SpecsDir(name)+"/") || path.Base(file) != "spec.md" {
				continue
			}
			home := now.Path("changes", name)
			for _, folder := range append(now.ArchivedAs(name), home) {
				if data, _ := now.Read(folder + strings.TrimPrefix(file, home)); data != nil && ledger.Digest(file, data) == digest {
					approved[file] = data
				}
			}
		}
	}
	places, before := map[string]bool{}, base.With(approved)
	for file := range approved {
		name := now.ChangeOf(file)
		effect, _ := before.EffectOn(name, path.Dir(strings.TrimPrefix(file, now.SpecsDir(name)+"/"))) // what cannot be read replaces nothing
		for _, s := range effect.Gone {
			places[event.At(s.Doc.Path, s.Line())] = true
		}
	}
	return places, err
}

// release stops the scenarios that were replaced with approval from binding the change.
func (k *keeper) release(pairs []kept.Pair) {
	for i, p := range pairs {
		if k.replaced[p.Was.Declared] {
			successor := p.Was
			successor.State, pairs[i].Was.State = event.Passing, event.Skipped
			pairs[i].Now = &successor
		}
	}
}
