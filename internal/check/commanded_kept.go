package check

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/kept"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/project"
)

// A textKeeper is one run of the kept check in a project whose tests pawl knows only as text.
type textKeeper struct {
	*commanded
	Result
	kept.Foreign
	files []change.File
	// movedTo holds the present path of each file that has moved.
	movedTo map[string]string
	now     kept.Inventory
	was     []event.Example
}

func (s *commanded) kept(ctx context.Context) (Result, error) {
	k := &textKeeper{commanded: s, files: s.own(ctx), movedTo: map[string]string{}}
	if skipped, err := k.needless(ctx); skipped != "" || err != nil {
		return Result{Skipped: skipped}, err
	}
	if k.Foreign = kept.SortForeign(s.Project.Config, k.files); s.Refactoring(ctx) {
		k.Findings = kept.Refactor(k.files, k.IsTest)
	}
	suite, err := s.Suite(ctx)
	if err != nil {
		return k.Result, err
	}
	if len(suite.Unbuilt) > 0 {
		return s.RedSuite(), nil
	}
	base, err := s.atBase(ctx, []string{"."})
	if err != nil {
		return k.Result, err
	}
	for _, f := range k.files {
		if f.From != nil {
			k.movedTo[f.From.Path] = f.Path
		}
	}
	k.was, k.now = (&Suite{Examples: base}).All(), kept.Inventory{Examples: append(suite.All(), suite.Excused...), Content: kept.TextContent(k.present)}
	// A new file of tests changes no old one, but a new helper or setting may.
	k.Edited = slices.DeleteFunc(k.Edited, func(f change.File) bool {
		return f.Added() && (suite.Examples[f.Path] != nil || path.Ext(f.Path) == ".feature" || slices.ContainsFunc(suite.Excused, func(e event.Example) bool { return e.Dir == f.Path }))
	})
	k.lost(ctx, k.was)
	if unloaded := slices.DeleteFunc(slices.Clone(k.was), func(e event.Example) bool { return e.Test != "" || foreign.OfCommand(e) }); len(unloaded) > 0 {
		k.Notes = append(k.Notes, event.Note{At: unloaded[0].Dir, Message: event.Count(len(unloaded), "file") + " of the base's tests did not load in a copy, so their examples were not compared: " + unloaded[0].Message})
	}
	k.Detail = event.Count(len(k.was), "example") + " of the base compared; no existing test was edited"
	if len(k.Edited) > 0 {
		k.Detail = "the base's tests ran against the new code; whether the edited ones catch less is not measured"
		err = k.replay(ctx, base)
	} else if i := slices.IndexFunc(k.was, foreign.OfCommand); i >= 0 {
		k.Skipped = "no test was edited, and the base's could not be run in a copy: " + k.was[i].Message
	}
	for i, f := range k.Findings {
		k.Findings[i].Remedy = orApprove(f.Remedy, f.Files...)
	}
	return k.Result, err
}

// needless says why there is nothing to compare, if that is so.
func (k *textKeeper) needless(ctx context.Context) (string, error) {
	isTest := func(file string) bool { return kept.IsForeignTest(k.Project.Config, k.sides, file) }
	switch {
	case k.Change.Base.Commit == "":
		return "there is no commit yet, so no test to keep", nil
	case len(k.files) == 0:
		return "nothing has changed", nil
	case !slices.ContainsFunc(k.files, func(f change.File) bool { return isTest(f.Path) || path.Ext(f.Path) != ".md" && !ledger.Holds(f.Path) }):
		return "only documents have changed", nil
	}
	files, err := k.Change.Repo.FilesAt(ctx, k.Change.Base.Commit)
	if !k.sides.Inline && len(k.sides.Extensions) > 0 && !slices.ContainsFunc(files, isTest) {
		return "the base has no file of tests", err
	}
	return "", err
}

func (k *textKeeper) present(file string) []byte {
	data, _ := k.Project.Read(file) // then its tests match by name alone
	return data
}

// match finds each of the base's examples among the present ones.
func (k *textKeeper) match(ctx context.Context, examples []event.Example) ([]kept.Pair, func(event.Example) []string) {
	before := kept.Inventory{Examples: slices.Clone(examples), Content: kept.TextContent(func(file string) []byte {
		data, _ := k.Change.AtBase(ctx, file) // as above
		return data
	})}
	for i, e := range examples {
		before.Examples[i].Dir = cmp.Or(k.movedTo[e.Dir], e.Dir)
	}
	return kept.Match(before, k.now, func(event.Example) bool { return true }), before.Content
}

func (k *textKeeper) place(p kept.Pair) string {
	if p.Now != nil {
		return cmp.Or(p.Now.Declared, p.Now.Dir)
	}
	return cmp.Or(p.Was.Declared, p.Was.Dir)
}

// report adds findings, for the files that most likely caused them to settle.
func (k *textKeeper) report(findings ...event.Finding) {
	paths := func(files []change.File, keep func(string) bool) (names []string) {
		for _, f := range files {
			if keep(f.Path) && !ledger.Holds(f.Path) && path.Ext(f.Path) != ".md" {
				names = append(names, f.Path)
			}
		}
		return names
	}
	for _, f := range findings {
		file, _, _ := event.SplitAt(f.At)
		if _, changed := k.Change.File(file); changed {
			f.Files = []string{file}
		} else if f.Files = paths(k.Edited, func(string) bool { return true }); f.Files == nil {
			f.Files = paths(k.files, func(string) bool { return true })
		}
		k.Findings = append(k.Findings, f)
	}
}

// lost reports the examples that are gone, skipped or stripped of assertions.
func (k *textKeeper) lost(ctx context.Context, examples []event.Example) {
	// Vitest reports a group whose set-up fails as if it were a test.
	examples = slices.DeleteFunc(slices.Clone(examples), func(e event.Example) bool {
		return foreign.OfCommand(e) || e.Cause == event.Setup && slices.ContainsFunc(k.now.Examples, func(n event.Example) bool {
			return n.Dir == e.Dir && strings.Contains("/"+n.Test, "/"+e.Test+"/")
		})
	})
	pairs, content := k.match(ctx, examples)
	k.report(kept.Lost(pairs, k.place)...)
	for _, p := range pairs {
		if _, edited := k.Change.File(p.Was.Dir); !edited {
			continue
		}
		switch {
		case p.Now == nil && p.Was.Test == "":
			k.report(event.Finding{Rule: "gone", At: p.Was.Dir, Message: "the tests of " + p.Was.Dir + " are gone", Remedy: "put them back"})
		case p.Now == nil || p.Now.State != event.Passing || !kept.Ran(p.Was):
		case len(p.Was.Steps) > 0 && !kept.Extends(p.Was, *p.Now) && outcomes(*p.Now) < outcomes(p.Was), len(p.Was.Steps) == 0 && kept.Stripped(content(p.Was), k.now.Content(*p.Now)):
			k.report(event.Finding{Rule: "weakened", At: k.place(p), Message: kept.Title(p.Was) + " asserts less than it did at the base", Remedy: "restore its assertions"})
		}
	}
}

func outcomes(e event.Example) int {
	return len(slices.DeleteFunc(slices.Clone(e.Steps), func(s event.Step) bool { return !s.Outcome }))
}

// runMixed runs the tests of some files, or all, in a copy of the base with files written over it.
func (k *textKeeper) runMixed(ctx context.Context, over map[string][]byte, only []string) (all []event.Example, err error) {
	err = k.Past.Copy(ctx, over, func(copied *project.Project) error {
		examples, err := k.runCopy(ctx, copied, only)
		all = (&Suite{Examples: examples}).All()
		return err
	})
	return all, err
}

// replay runs the base's versions of the edited tests against the new code.
func (k *textKeeper) replay(ctx context.Context, base map[string][]event.Example) error {
	var only []string
	for _, f := range k.Edited {
		if only = append(only, f.Path); base[f.Path] == nil { // it may serve any test
			only = nil
			break
		}
	}
	// The files of other projects are as they are now, like all that is not a test of this one.
	over := kept.Present(k.Change.Files)
	for file, data := range k.Replay {
		over[file] = data
	}
	replayed, err := k.runMixed(ctx, over, only)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(k.was, foreign.OfCommand) && len(k.Findings) == 0 {
		k.lost(ctx, replayed)
	}
	pairs, _ := k.match(ctx, slices.DeleteFunc(slices.Clone(replayed), foreign.OfCommand))
	broken := kept.Broken(pairs)
	for _, e := range replayed {
		if foreign.OfCommand(e) {
			broken = append(broken, kept.Pair{Was: e, Now: &event.Example{Dir: "."}})
		}
	}
	return k.confirm(ctx, broken)
}

// confirm reports the base's examples that fail. One that needs what the copy lacks fails there in any version.
func (k *textKeeper) confirm(ctx context.Context, broken []kept.Pair) (err error) {
	fails := func(examples []event.Example, like event.Example) bool {
		return slices.ContainsFunc(examples, func(e event.Example) bool {
			return kept.Failed(e) && (foreign.OfCommand(e) || cmp.Or(k.movedTo[e.Dir], e.Dir) == like.Dir && (e.Test == like.Test || e.Test == ""))
		})
	}
	var control []event.Example
	if slices.ContainsFunc(broken, func(p kept.Pair) bool { return fails(k.was, p.Was) }) {
		if control, err = k.runMixed(ctx, kept.Present(k.Change.Files), nil); err != nil {
			return err
		}
	}
	const most = 5
	seen := map[string]int{}
	for _, p := range broken {
		at, what := p.Was.Dir, "the tests of "+p.Was.Dir
		if foreign.OfCommand(p.Was) {
			at, what = cmp.Or(p.Was.Spec, k.Edited[0].Path), "the tests"
		}
		detail := strings.TrimSpace(p.Was.Message + "\n" + p.Was.Output)
		switch unsure := fails(k.was, p.Was) && fails(control, *p.Now); {
		case unsure && p.Was.Test != "":
			k.Notes = append(k.Notes, event.Note{At: k.place(p), Message: kept.Title(p.Was) + " was not replayed: no version of it passes in a copy of the project"})
		case unsure:
			k.report(event.Finding{Rule: "unreplayed", At: at, Detail: detail, Remedy: "make them run from a fresh clone and its installed packages",
				Message: "tests were edited, and " + what + " do not run in a copy of the project, so the edit cannot be judged"})
		case p.Was.Test == "":
			k.report(event.Finding{Rule: "api", At: at, Detail: detail, Remedy: "keep the API that they used",
				Message: what + " were edited, and as they were at the base they do not load against the new code"})
		case seen[p.Was.Dir] < most:
			seen[p.Was.Dir]++
			k.report(kept.Behaviour(p, k.place(p)))
		}
	}
	return nil
}
