package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/kept"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/mutate"
	"github.com/pawlspec/pawl/internal/source"
)

// maxMissed is how many missed mutants a package's findings show.
const maxMissed = 3

// weakened reports the mutants that the edited tests caught as they were, and that no test catches now.
// base has those tests over the new code, so a mutant there has the same key as here.
func (k *keeper) weakened(ctx context.Context, base *gotest.Workspace, dirs []string) error {
	var jobs []gotest.Job
	code, support := map[string]bool{}, k.w.Support()
	for _, dir := range dirs {
		p := base.PackageIn(dir)
		if names := k.mayBeWeaker(p); len(names) > 0 {
			jobs = append(jobs, gotest.Job{Package: p, Select: gotest.Selection{Only: names, Skip: notPassing(k.replayed[dir])}})
			deps := p.TestDeps()
			for _, own := range k.w.Packages {
				runs := deps[own.ImportPath] != nil || own.Name == "main" && mutate.BuildsPrograms(p)
				if runs && !support[own.Rel] && !strings.Contains("/"+own.Rel+"/", "/"+library.Folder+"/") {
					code[own.Rel] = true
				}
			}
		}
	}
	if len(code) == 0 || len(k.suite.Unbuilt) > 0 {
		return nil
	}
	base, err := k.Past.Load(ctx, base, slices.Concat(dirs, slices.Collect(maps.Keys(code))))
	if err != nil {
		return err
	}
	for i, job := range jobs {
		jobs[i].Package = base.PackageIn(job.Package.Rel)
	}
	before, err := k.judgeMutants(ctx, base, code, nil, jobs)
	catchers := map[string]mutate.Test{}
	clear(code)
	for _, v := range before {
		if v.Caught() && len(v.KilledBy) > 0 {
			catchers[v.Key], code[path.Dir(base.Project.Rel(v.File.Path))] = v.KilledBy[0], true
		}
	}
	var now []mutate.Verdict
	if err == nil && len(catchers) > 0 {
		now, err = k.judgeMutants(ctx, k.w, code, func(m *mutant.Mutant) bool { _, ok := catchers[m.Key]; return ok }, nil)
	}
	if _, red := errors.AsType[*mutate.Red](err); red && k.suite.Red > 0 {
		k.waiting = true
		return nil
	}
	if red, ok := errors.AsType[*mutate.Red](err); ok {
		for _, dir := range dirs {
			k.report(dir, event.Finding{Rule: "unjudged", At: k.edits[dir].Files[0].Path, Remedy: "make the tests pass each time that they run",
				Message: "tests were edited, and pawl cannot tell whether they are weaker, since one fails with no mutant", Detail: describe(red.Examples)})
		}
		return nil
	}
	missed := map[string][]event.Finding{}
	for _, v := range now {
		if by := catchers[v.Key]; v.State == event.Survived || v.State == event.Uncovered {
			missed[by.Package.Rel] = append(missed[by.Package.Rel], k.missed(v, by))
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(missed)) {
		if more := len(missed[dir]) - maxMissed; more > 0 {
			missed[dir] = missed[dir][:maxMissed]
			missed[dir][maxMissed-1].Message += fmt.Sprintf(" (and %d more)", more)
		}
		k.report(dir, missed[dir]...)
	}
	return err
}

func (k *keeper) judgeMutants(ctx context.Context, w *gotest.Workspace, dirs map[string]bool, keep func(*mutant.Mutant) bool, jobs []gotest.Job) ([]mutate.Verdict, error) {
	packages := slices.DeleteFunc(slices.Clone(w.Packages), func(p *gotest.Package) bool { return !dirs[p.Rel] })
	files, err := mutate.Find(ctx, w, mutate.Scope{Packages: packages, Keep: keep})
	if err != nil {
		return nil, err
	}
	return mutate.Judge(ctx, w, files, mutate.Options{Tests: jobs, Sink: func(e event.Event) {
		if _, ok := e.(event.Progress); ok {
			k.Emit(e)
		}
	}})
}

func (k *keeper) missed(v mutate.Verdict, by mutate.Test) event.Finding {
	at := event.At(k.Project.Rel(v.File.Path), v.At.Line)
	test := k.reader.Place(by.Package.Rel, by.Name)
	if test == "" {
		test = k.edits[by.Package.Rel].Files[0].Path
	}
	return event.Finding{
		Rule: "weakened", At: test, Remedy: "restore the assertion (`pawl mutate --id " + v.ID + "` tries the mutant)",
		Message: fmt.Sprintf("as it was at the base, %s caught a mutant at %s that no test catches now", by.Name, at),
		Detail:  event.Cut("- " + v.Original() + "\n+ " + v.Replacement),
	}
}

// mayBeWeaker returns the names of a package's tests, as they were, that the edits bear on.
func (k *keeper) mayBeWeaker(p *gotest.Package) []string {
	edit := k.edits[p.Rel]
	var names []string
	everything := edit.Everything
	for _, pair := range k.replayed[p.Rel] {
		if len(pair.Was.Steps) > 0 && pair.Now != nil && (!kept.Extends(pair.Was, *pair.Now) || k.redefined(pair)) {
			names = append(names, pair.Was.Test)
		}
	}
	for _, name := range edit.Weaker {
		if !k.isTest[name] {
			continue
		}
		// A data file bears on the examples that are named after it, or else on any.
		stem, _, _ := strings.Cut(path.Base(name), ".")
		n := len(names)
		for _, pair := range k.replayed[p.Rel] {
			if last, _, _ := strings.Cut(path.Base(pair.Was.Test), "."); last == source.SubtestName(stem) {
				names = append(names, pair.Was.Test)
			}
		}
		everything = everything || len(names) == n
	}
	for _, t := range p.Tests() {
		if everything || slices.ContainsFunc(append(t.Uses, t.Case), func(c source.Case) bool { return slices.Contains(edit.Weaker, c.Name) }) {
			names = append(names, t.Name)
		}
	}
	return names
}

// redefined reports whether one of a scenario's old steps has a definition that the change wrote.
// In godog the first one that matches wins, so a new one can take the place of a stricter one.
func (k *keeper) redefined(pair kept.Pair) bool {
	return slices.ContainsFunc(pair.Now.Steps[:len(pair.Was.Steps)], func(s event.Step) bool {
		file, _, _ := event.SplitAt(s.Defined)
		f, changed := k.Change.File(file)
		return changed && !kept.Reformatted(f) && k.touches(s.Defined) == 1
	})
}

func notPassing(pairs []kept.Pair) []string {
	var names []string
	for _, p := range pairs {
		if p.Was.State.Actionable() && p.Was.Test != "" {
			names = append(names, p.Was.Test)
		}
	}
	return names
}

func describe(examples []event.Example) string {
	var b strings.Builder
	for _, e := range examples {
		fmt.Fprintf(&b, "%s: %s\n", e.Name, e.Message)
	}
	return event.Cut(strings.TrimSpace(b.String()))
}
