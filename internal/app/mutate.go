package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/check"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/mutate"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/selector"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// MutateOptions are the arguments of `pawl mutate`.
type MutateOptions struct {
	// Targets are packages, folders, files or file:line. None means all the project.
	Targets []string
	// Tests are the packages or folders whose tests may catch a mutant. None means all.
	Tests   []string
	Changed bool
	Base    string
	IDs     []string
	Kinds   []string
	Logging bool
	List    bool
	// Min is the percentage to catch. Nil means mutation.min, or all when IDs are given.
	Min      *float64
	Naive    bool
	Race     bool
	NoCache  bool
	Parallel int
	// Shard is "I/N": judge the Ith of N parts.
	Shard string
	// GoFlags are flags for `go test`.
	GoFlags []string
}

// MutantKinds returns the table of mutators.
func MutantKinds() []mutant.Kind { return mutant.Kinds() }

// Mutate finds behaviour that no example pins down.
func Mutate(ctx context.Context, s *Session, o MutateOptions) error {
	shard, err := parseShard(o.Shard)
	if err != nil {
		return err
	}
	if err := o.normalise(); err != nil {
		return err
	}
	m := &mutation{Session: s, MutateOptions: o}
	err = m.run(ctx, shard)
	if red, ok := errors.AsType[*mutate.Red](err); ok {
		for _, e := range red.Examples {
			s.Emit(e)
		}
	}
	return err
}

func (o *MutateOptions) normalise() error {
	var names []string
	for _, k := range mutant.Kinds() {
		names = append(names, k.Name)
	}
	for i, kind := range o.Kinds {
		if o.Kinds[i] = strings.ToLower(strings.TrimSpace(kind)); !slices.Contains(names, o.Kinds[i]) {
			return event.Misusef(near.Hint(kind, names), "there is no kind of mutant named %q", kind)
		}
	}
	for i, id := range o.IDs {
		o.IDs[i] = "m_" + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(id)), "m_")
	}
	switch {
	case o.Min != nil && !(*o.Min >= 0 && *o.Min <= 100):
		return event.Misusef("give a percentage from 0 to 100", "--min %v is out of range", *o.Min)
	case o.Parallel < 0:
		return event.Misusef("give a positive value", "--parallel cannot be negative")
	}
	return nil
}

// A mutation is one `pawl mutate` under way.
type mutation struct {
	*Session
	MutateOptions
	w      *gotest.Workspace
	judges []gotest.Job // nil means all
}

func (m *mutation) run(ctx context.Context, shard event.Shard) error {
	scope, err := m.scope(ctx)
	if err != nil {
		return err
	}
	files, err := mutate.Find(ctx, m.w, scope)
	if err != nil {
		return err
	}
	if m.judges, err = m.chooseTests(); err != nil {
		return err
	}
	all := mutate.All(files)
	for _, id := range m.IDs {
		if !slices.ContainsFunc(all, func(found *mutant.Mutant) bool { return found.ID == id }) {
			return event.Misusef("its statement or its function's name may have changed; see what there is with: pawl mutate --list", "no mutant has the id %s", id)
		}
	}
	switch {
	case len(all) == 0 && m.Changed:
		m.Emit(event.Note{Message: "the change touches no Go code that can be mutated"})
	case len(all) == 0:
		m.Emit(event.Finding{Check: "mutants", Rule: "no-match", Message: "there is nothing to mutate here, so nothing was checked",
			Remedy: "name Go code that is neither a test nor generated, or allow more --kinds"})
	}
	if shard.Of > 0 {
		m.keepShard(ctx, shard, files)
	}
	if m.List {
		for _, found := range mutate.All(files) {
			m.emit(mutate.Verdict{Mutant: found, Reason: found.Ignored})
		}
		return nil
	}
	return m.judge(ctx, files)
}

func (m *mutation) judge(ctx context.Context, files []*mutant.File) error {
	verdicts, err := mutate.Judge(ctx, m.w, files, mutate.Options{Tests: m.judges, Naive: m.Naive, Race: m.Race, Fresh: m.NoCache, Parallel: m.Parallel, Sink: m.Emit})
	if err != nil {
		return err
	}
	judged := make([]event.Mutant, len(verdicts))
	for i, v := range verdicts {
		judged[i] = m.emit(v)
	}
	for _, note := range mutate.Notes(m.w, files) {
		m.Emit(note)
	}
	findings := check.StrictMutants(judged, m.w.Project.Config)
	if m.Shard == "" { // a part has no score of its own; merge works out the whole's
		findings = append(findings, check.MutationScore(judged, m.least()).Findings...)
	}
	for _, f := range findings {
		m.Emit(f)
	}
	return nil
}

func (m *mutation) least() float64 {
	switch {
	case m.Min != nil:
		return *m.Min
	case len(m.IDs) > 0:
		return 100
	}
	return m.w.Project.Config.Mutation.Min
}

// emit reports a verdict, with a rerun that judges it the same way.
func (m *mutation) emit(v mutate.Verdict) event.Mutant {
	e := v.Event(m.w)
	if m.Logging {
		e.RerunArgv = append(e.RerunArgv, "--logging")
	}
	if len(m.Tests) > 0 {
		e.RerunArgv = append(e.RerunArgv, "--tests="+strings.Join(m.Tests, ","))
	}
	if m.Race {
		e.RerunArgv = append(e.RerunArgv, "--race")
	}
	if len(m.GoFlags) > 0 {
		e.RerunArgv = slices.Concat(e.RerunArgv, []string{"--"}, m.GoFlags)
	}
	m.Emit(e)
	return e
}

// scope loads the whole project, since a test anywhere may catch a mutant, and says which mutants are wanted.
func (m *mutation) scope(ctx context.Context) (mutate.Scope, error) {
	scope := mutate.Scope{Options: mutant.Options{Kinds: m.Kinds, Logging: m.Logging, Twins: len(m.IDs) > 0}}
	p, err := m.Project(ctx)
	if err != nil {
		return scope, err
	}
	var targets []selector.Selector
	for _, typed := range m.Targets {
		targets = append(targets, selector.Parse(p, typed))
	}
	load := gotest.LoadOptions{Also: selector.Paths(targets), Flags: m.GoFlags}
	c, err := m.changeIf(ctx, m.Changed, m.Base, &load)
	if err != nil {
		return scope, err
	}
	if m.w, err = gotest.Load(ctx, p, load); err != nil {
		return scope, err
	}
	if scope.Packages = m.w.Packages; len(targets) > 0 {
		if scope, err = m.aim(scope, targets); err != nil {
			return scope, err
		}
	}
	if m.Changed {
		scope = scope.OnLines(m.w, source.Touched(c.Files))
	}
	if len(m.IDs) > 0 {
		scope = scope.Where(func(found *mutant.Mutant) bool { return slices.Contains(m.IDs, found.ID) })
	}
	return scope, nil
}

// aim narrows the scope to what the arguments name.
func (m *mutation) aim(scope mutate.Scope, targets []selector.Selector) (mutate.Scope, error) {
	aimed := map[string][]selector.Selector{} // by import path
	for _, t := range targets {
		hit := false
		var names []string
		for _, p := range m.w.Packages {
			if names = append(names, p.Rel, p.ImportPath); namesCodeOf(t, p) {
				aimed[p.ImportPath], hit = append(aimed[p.ImportPath], t), true
			}
		}
		if !hit {
			return scope, event.Misusef(near.Hint(t.Typed, names), "%s names no Go code of this project, tests apart", t.Typed)
		}
	}
	scope.Packages = slices.DeleteFunc(slices.Clone(scope.Packages), func(p *gotest.Package) bool { return aimed[p.ImportPath] == nil })
	return scope.Where(func(found *mutant.Mutant) bool {
		return slices.ContainsFunc(aimed[found.File.Package], func(t selector.Selector) bool {
			return t.Path == "" || t.IsDir || t.Path == found.File.Path && (t.Line == 0 || t.Line == found.At.Line)
		})
	}), nil
}

// chooseTests returns the jobs of the packages that --tests names.
func (m *mutation) chooseTests() ([]gotest.Job, error) {
	if len(m.Tests) == 0 {
		return nil, nil
	}
	chosen := map[*gotest.Package]bool{}
	for _, typed := range m.Tests {
		t, hit := selector.Parse(m.w.Project, strings.TrimSpace(typed)), false
		var names []string
		for _, p := range m.w.Packages {
			if !p.HasTests() {
				continue
			}
			if names = append(names, p.Rel, p.ImportPath); (t.IsDir || t.Path == "") && namesCodeOf(t, p) {
				chosen[p], hit = true, true
			}
		}
		if !hit {
			return nil, event.Misusef(near.Hint(typed, names), "--tests %s names no package with tests", typed)
		}
	}
	return gotest.Jobs(slices.DeleteFunc(slices.Clone(m.w.Packages), func(p *gotest.Package) bool { return !chosen[p] })), nil
}

func namesCodeOf(t selector.Selector, p *gotest.Package) bool {
	_, below := store.Inside(t.Path, p.Dir)
	switch {
	case t.Path == "":
		prefix, wild := strings.CutSuffix(t.Typed, "...")
		return p.ImportPath == strings.TrimSuffix(prefix, "/") || wild && strings.HasPrefix(p.ImportPath, prefix)
	case t.IsDir:
		return below
	}
	return p.Dir == filepath.Dir(t.Path) && slices.Contains(p.SourceFiles(), t.Path)
}

// keepShard leaves the files only this shard's mutants. Neighbours stay together, so that it builds few packages.
func (m *mutation) keepShard(ctx context.Context, shard event.Shard, files []*mutant.File) {
	all := mutate.All(files)
	plan := []string{fmt.Sprint(m.least(), m.Race, m.List, m.GoFlags, m.Tests)}
	mine := map[*mutant.Mutant]bool{}
	for i, found := range all {
		plan, mine[found] = append(plan, found.Key), i*shard.Of/len(all) == shard.Index-1
	}
	for _, f := range files {
		f.Mutants = slices.DeleteFunc(f.Mutants, func(found *mutant.Mutant) bool { return !mine[found] })
	}
	shard.Min = m.least()
	m.announce(ctx, shard, m.w, plan)
}
