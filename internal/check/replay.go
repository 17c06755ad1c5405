package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/kept"
	"github.com/pawlspec/pawl/internal/past"
)

// replay runs the base's versions of the edited tests against the new code, in the copy.
func (k *keeper) replay(ctx context.Context) error {
	var dirs []string
	for _, dir := range slices.Sorted(maps.Keys(k.edits)) {
		running := map[string]bool{}
		for _, e := range k.suite.Examples[dir] {
			top, _, _ := strings.Cut(e.Test, "/")
			running[top] = true
		}
		// A test that is there in the text may still be in a file that is not built.
		if edit := k.edits[dir]; !k.suite.Unbuilt[dir] && (edit.Replay || slices.ContainsFunc(edit.Had, func(name string) bool { return !running[name] })) {
			dirs = append(dirs, dir)
		}
	}
	var broken []kept.Pair
	mayRegenerate := slices.ContainsFunc(k.Change.Files, func(f change.File) bool { return k.isTest[f.Path] && kept.Generated(f) })
	for _, regenerated := range []bool{false, true} {
		if len(dirs) == 0 {
			break
		}
		err := k.Past.With(ctx, kept.Replay(k.Change.Files, k.putBack(), k.renames, regenerated), dirs, func(w *gotest.Workspace) error {
			results, err := past.Run(ctx, w, nil)
			if err != nil || w == nil {
				dirs = nil
				return err
			}
			var examples []event.Example
			dirs = slices.DeleteFunc(dirs, func(dir string) bool {
				i := slices.IndexFunc(results[dir], func(e event.Example) bool { return e.Cause == event.Build })
				switch {
				case i < 0:
					k.replayed[dir], examples = nil, append(examples, results[dir]...)
				case regenerated || !mayRegenerate:
					k.replayed[dir] = nil
					k.report(dir, k.unbuilt(dir, results[dir][i]))
				default:
					return false
				}
				return true
			})
			more, err := k.compare(ctx, w, examples)
			broken = append(broken, more...)
			return err
		})
		if err != nil {
			return err
		}
	}
	return k.confirm(ctx, broken)
}

func (k *keeper) unbuilt(dir string, failure event.Example) event.Finding {
	at := cmp.Or(failure.Spec, failure.At, k.edits[dir].Files[0].Path)
	if k.w.PackageIn(dir) == nil {
		return event.Finding{Rule: "gone", At: k.edits[dir].Files[0].Path, Message: packageIn(dir) + " is gone, with its tests", Remedy: "put it back"}
	}
	return event.Finding{Rule: "api", At: at, Detail: strings.TrimSpace(failure.Message + "\n" + failure.Output),
		Message: "the tests of " + packageIn(dir) + " were edited, and as they were at the base they do not compile against the new code",
		Remedy:  "keep the API that they used"}
}

// compare reports the base's examples that are lost or weakened, and returns those that fail.
func (k *keeper) compare(ctx context.Context, w *gotest.Workspace, base []event.Example) ([]kept.Pair, error) {
	now := kept.Inventory{Content: k.reader.Content}
	for _, dir := range slices.Sorted(maps.Keys(k.edits)) {
		now.Examples = append(now.Examples, k.suite.Examples[dir]...)
	}
	pairs := kept.Match(kept.Inventory{Examples: base, Content: kept.NewReader(w, k.renames).Content}, now, func(e event.Example) bool {
		_, replayed := k.replayed[e.Dir]
		return replayed || k.isNew(e) || len(e.Steps) > 0 && k.touches(e.Declared) == 1
	})
	k.release(pairs)
	for _, p := range pairs {
		k.replayed[p.Was.Dir] = append(k.replayed[p.Was.Dir], p)
	}
	var whole []string
	for _, p := range w.Packages {
		lost := kept.Lost(k.replayed[p.Rel], k.place)
		if k.report(p.Rel, lost...); len(lost) == 0 && len(kept.Broken(k.replayed[p.Rel])) == 0 && len(k.replayed[p.Rel]) > 0 {
			whole = append(whole, p.Rel)
		}
	}
	// Where there is a finding already, the same approval would settle any more.
	return kept.Broken(pairs), k.weakened(ctx, w, whole)
}

// confirm reports the base's examples that fail, once the present ones are seen to pass in the copy.
// A test that needs something which the copy lacks, such as .git, fails there whichever version it is.
func (k *keeper) confirm(ctx context.Context, broken []kept.Pair) error {
	if len(broken) == 0 {
		return nil
	}
	only := map[string][]string{}
	for _, p := range broken {
		top, _, _ := strings.Cut(p.Now.Test, "/")
		only[p.Now.Dir] = append(only[p.Now.Dir], top)
	}
	var control map[string][]event.Example
	err := k.Past.With(ctx, kept.Present(k.Change.Files), slices.Sorted(maps.Keys(only)), func(w *gotest.Workspace) (err error) {
		control, err = past.Run(ctx, w, only)
		return err
	})
	var doubtful []string
	for dir, examples := range control {
		if slices.ContainsFunc(examples, kept.Failed) {
			doubtful = append(doubtful, k.renames.Before(dir))
		}
	}
	base, errBase := k.Past.Examples(ctx, doubtful)
	fails := func(examples []event.Example, name string) bool {
		return slices.ContainsFunc(examples, func(e event.Example) bool { return e.Test == name && kept.Failed(e) })
	}
	findings, seen := map[string][]event.Finding{}, map[string]int{}
	for _, p := range broken {
		dir := p.Was.Dir
		top, _, _ := strings.Cut(p.Was.Test, "/")
		if fails(control[p.Now.Dir], p.Now.Test) && fails(base[k.renames.Before(dir)], p.Was.Test) {
			k.Notes = append(k.Notes, event.Note{At: k.place(p), Message: kept.Title(p.Was) + " was not replayed: no version of it passes in a copy of the project"})
		} else if seen[dir+" "+top+p.Was.Feature]++; seen[dir+" "+top+p.Was.Feature] <= 3 {
			findings[dir] = append(findings[dir], kept.Behaviour(p, k.place(p)))
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(findings)) {
		k.report(dir, findings[dir]...)
	}
	if err = errors.Join(err, errBase); err != nil {
		return fmt.Errorf("replaying the base's tests: %w", err)
	}
	return nil
}

func packageIn(dir string) string {
	if dir == "." {
		return "the root package"
	}
	return "the package in " + dir
}
