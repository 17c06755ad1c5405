package check

import (
	"cmp"
	"context"
	"go/ast"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/kept"
	"github.com/pawlspec/pawl/internal/source"
)

// A keeper is one run of the kept check.
type keeper struct {
	*Subject
	Result
	w       *gotest.Workspace
	suite   *Suite
	renames *kept.Renames
	reader  *kept.Reader
	isTest  map[string]bool
	edits   map[string]*kept.Edit
	// waiting is set if the edits can be judged in full only once the tests pass.
	waiting bool
	// replayed holds, by folder, the examples of the base's tests and what has become of them.
	replayed map[string][]kept.Pair
	// replaced holds the places at the base of the OpenSpec scenarios that a person has let go.
	replaced map[string]bool
}

func keptTests(ctx context.Context, s *Subject) (Result, error) {
	switch {
	case s.Change.Base.Commit == "":
		return Result{Skipped: "there is no commit yet, so no test to keep"}, nil
	case len(s.Change.Files) == 0:
		return Result{Skipped: "nothing has changed"}, nil
	}
	k := &keeper{Subject: s, isTest: map[string]bool{}, edits: map[string]*kept.Edit{}, replayed: map[string][]kept.Pair{}}
	var err error
	if k.w, err = s.Workspace(ctx); err != nil {
		return k.Result, err
	}
	k.sortFiles(ctx)
	if s.Refactoring(ctx) {
		k.Findings = kept.Refactor(s.Change.Files, k.isTest)
	}
	if k.suite, err = s.Suite(ctx); err != nil {
		return k.Result, err
	}
	for _, step := range []func(context.Context) error{k.specEdits, k.replay, k.skips, k.unreached} {
		if err := step(ctx); err != nil {
			return k.Result, err
		}
	}
	for i, f := range k.Findings {
		k.Findings[i].Remedy = orApprove(f.Remedy, f.Files...)
	}
	if k.Detail = "no existing test was edited"; len(k.replayed) > 0 {
		k.Detail = "the base's tests of " + event.Count(len(k.replayed), "package") + " ran against the new code"
	}
	if (k.waiting || len(k.suite.Unbuilt) > 0) && len(k.Findings) == 0 {
		return s.RedSuite(), nil
	}
	return k.Result, nil
}

// Refactoring reports whether the change is declared to keep all behaviour.
func (s *Subject) Refactoring(ctx context.Context) bool {
	branch := s.Change.Repo.Branch(ctx)
	if change.InCI() {
		branch = cmp.Or(os.Getenv("GITHUB_HEAD_REF"), os.Getenv("CI_COMMIT_REF_NAME"), branch)
	}
	return s.Refactor || strings.HasPrefix(strings.ToLower(branch), "refactor/")
}

// sortFiles gives each changed test file to the packages whose tests it belongs to.
func (k *keeper) sortFiles(ctx context.Context) {
	sides, owners := kept.NewSides(k.w, k.Change.Files), map[string][]string{}
	for _, f := range k.Change.Files {
		if dirs, isTest := sides.Owners(f); isTest && !k.elsewhere(ctx, f.Path) {
			k.isTest[f.Path], owners[f.Path] = true, dirs
		}
	}
	files := k.Change.Files
	if len(k.isTest) == 0 {
		files = nil // nothing will be put back
	}
	gomod, _ := k.Project.Read("go.mod")
	k.renames = kept.FindRenames(files, func(dir string) bool { return k.w.PackageIn(dir) != nil }, modfile.ModulePath(gomod))
	k.reader = kept.NewReader(k.w, k.renames)
	for _, f := range files {
		dirs := owners[f.Path]
		if moved := k.renames.Path(f.Path); k.isTest[f.Path] && moved != f.Path {
			dirs, _ = sides.Owners(change.File{Path: moved, Old: f.Old, New: f.Old})
		}
		for _, dir := range dirs {
			if !kept.Reformatted(f) && !gotest.Hidden(dir) && !inSpecFolder(f.Path) {
				k.edits[dir] = cmp.Or(k.edits[dir], &kept.Edit{Dir: dir})
				k.edits[dir].Files = append(k.edits[dir].Files, f)
			}
		}
	}
	for dir, edit := range k.edits {
		variables := map[string]bool{}
		if p := k.w.PackageIn(dir); p != nil {
			_, before := k.testFiles(p)
			for _, f := range before {
				for _, d := range f.Decls() {
					_, variables[d.Name] = d.Node.(*ast.ValueSpec)
				}
			}
		}
		edit.Assess(k.renames, variables)
	}
}

// elsewhere reports whether a file lies in a project of its own, and did at the base.
func (s *Subject) elsewhere(ctx context.Context, file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if now, _ := s.Project.Read(path.Join(dir, config.File)); now != nil {
			old, _ := s.Change.AtBase(ctx, path.Join(dir, config.File))
			return old != nil
		}
	}
	return false
}

// report adds findings about a package, for its edited test files to settle.
func (k *keeper) report(dir string, findings ...event.Finding) {
	const most = 20
	if len(findings) > most {
		rest := findings[most-1:]
		findings = append(findings[:most-1:most-1], event.Finding{Rule: rest[0].Rule, At: rest[0].At, Remedy: rest[0].Remedy,
			Message: event.Count(len(rest), "more test") + " of " + packageIn(dir) + " did not survive the change either"})
	}
	for _, f := range findings {
		if edit := k.edits[dir]; edit != nil && f.Files == nil {
			f.Files = edit.Paths()
		} else if file, _, _ := event.SplitAt(f.At); f.Files == nil {
			f.Files = []string{file}
		}
		k.Findings = append(k.Findings, f)
	}
}

// place points at an example as it is now, or at what is left of it.
func (k *keeper) place(p kept.Pair) string {
	if p.Now != nil {
		return cmp.Or(k.reader.Place(p.Now.Dir, p.Now.Test), p.Now.Declared, p.Now.Spec, p.Now.Dir)
	}
	if len(p.Was.Steps) > 0 {
		return cmp.Or(p.Was.Declared, p.Was.Spec)
	}
	return cmp.Or(k.reader.Place(p.Was.Dir, p.Was.Test), p.Was.Declared, p.Was.Spec, p.Was.Dir)
}

// skips finds the examples that ran at the base, and that the new code or a new file keeps from running.
func (k *keeper) skips(ctx context.Context) error {
	changed, everything := map[string]bool{}, false
	for _, f := range k.Change.Files {
		dir := path.Dir(f.Path)
		for !source.IsGo(f.Path) && k.w.PackageIn(dir) == nil && dir != "." { // code may embed or read it
			dir = path.Dir(dir)
		}
		if p := k.w.PackageIn(dir); p != nil && !k.isTest[f.Path] && !strings.EqualFold(path.Ext(f.Path), ".md") {
			changed[p.ImportPath] = true
		}
		everything = everything || path.Base(f.Path) == "go.mod" || path.Base(f.Path) == "go.work"
	}
	doubts := map[string][]kept.Pair{}
	var dirs []string
	for _, p := range k.w.Packages {
		pairs, replayed := k.replayed[p.Rel]
		if !replayed {
			for _, e := range k.suite.Examples[p.Rel] {
				if !kept.Ran(e) && !k.suite.Unbuilt[p.Rel] && !k.isNew(e) {
					pairs = append(pairs, kept.Pair{Was: e, Now: &e})
				}
			}
		}
		for _, pair := range pairs {
			if rule, _ := pair.Loss(); rule != "" && !kept.Ran(pair.Was) {
				doubts[p.Rel] = append(doubts[p.Rel], pair)
			}
		}
		if len(doubts[p.Rel]) > 0 && (everything || k.edits[p.Rel] != nil && !replayed || slices.ContainsFunc(slices.Collect(maps.Keys(p.TestDeps())), func(dep string) bool { return changed[dep] })) {
			dirs = append(dirs, k.renames.Before(p.Rel))
		}
	}
	base, err := k.Past.Examples(ctx, dirs)
	for _, before := range dirs {
		dir := k.renames.Dir(before)
		idle := map[string]kept.Pair{}
		for _, doubt := range doubts[dir] {
			idle[doubt.Was.Test] = doubt
		}
		var lost []kept.Pair
		for _, e := range base[before] {
			for name := e.Test; name != ""; name = name[:max(0, strings.LastIndexByte(name, '/'))] {
				if doubt, ok := idle[name]; ok {
					e.Dir = dir
					lost = append(lost, kept.Pair{Was: e, Now: doubt.Now})
					break
				}
			}
		}
		k.report(dir, kept.Lost(lost, k.place)...)
	}
	return err
}

// isNew reports whether an example is part of a test that the change adds.
func (k *keeper) isNew(e event.Example) bool {
	top, _, _ := strings.Cut(e.Test, "/")
	file, _, _ := event.SplitAt(k.reader.Place(e.Dir, top))
	_, changed := k.Change.File(file)
	return k.edits[e.Dir] != nil && changed && slices.Contains(k.edits[e.Dir].Paths(), file) && !slices.Contains(k.edits[e.Dir].Had, top)
}

// unreached finds the packages that a go.mod or go.work has put out of the project's reach.
func (k *keeper) unreached(ctx context.Context) error {
	var causes []string
	for _, f := range k.Change.Files {
		name := path.Base(f.Path)
		if !gotest.Hidden(path.Dir(f.Path)) && (name == "go.work" || name == "go.mod" && (f.Added() || f.Deleted() || strings.Contains(string(f.New), "ignore"))) {
			causes = append(causes, f.Path)
		}
	}
	if len(causes) == 0 {
		return nil
	}
	var dirs []string
	err := k.Past.Whole(ctx, func(base *gotest.Workspace) {
		own := gotest.OwnModules(k.Project.Root)
		for _, was := range base.Packages {
			p := k.w.PackageIn(k.renames.Dir(was.Rel))
			if was.HasTests() && (p == nil && k.edits[k.renames.Dir(was.Rel)] == nil || p != nil && !slices.Contains(own, p.Module.Dir)) {
				dirs = append(dirs, was.Rel)
			}
		}
	})
	if len(dirs) > 0 {
		k.Findings = append(k.Findings, event.Finding{Rule: "gone", At: causes[0], Files: causes, Remedy: "put it back as it was",
			Message: "the project's test run no longer reaches the tests in " + event.Cut(strings.Join(dirs, ", "))})
	}
	return err
}
