package mutate

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/probe"
)

func tooMany(sites uint32) error {
	if sites+4 >= probe.MaxSites {
		return event.Misusef("name fewer packages, or use --shard", "%d mutants are more than one build can hold", sites)
	}
	return nil
}

// compile builds the suites with some files replaced.
func (j *judge) compile(ctx context.Context, suites []*suite, files gotest.Overlay) (map[*suite]*build, []gotest.BuildFailure, error) {
	overlay := gotest.Overlay{}
	maps.Copy(overlay, j.Overlay)
	maps.Copy(overlay, files)
	byPackage := map[*gotest.Package]*suite{}
	for _, s := range suites {
		byPackage[s.job.Package] = s
		maps.Copy(overlay, probe.Overlay(s.job.Package.Module.GOROOT))
	}
	builds := map[*suite]*build{}
	failures, err := j.w.Build(ctx, slices.Collect(maps.Keys(byPackage)), gotest.BuildOptions{Race: j.Race, Overlay: overlay},
		func(b *gotest.Binary) { builds[byPackage[b.Package]] = &build{Binary: b} })
	for s, b := range builds {
		if s.buildsPrograms && err == nil {
			b.env, err = j.goFlags(files, s.job.Package.Module)
		}
	}
	return builds, failures, err
}

// goFlags returns the environment in which a test's own `go build` sees the files.
func (j *judge) goFlags(files gotest.Overlay, m *gotest.Module) ([]string, error) {
	overlay := gotest.Overlay(probe.Runtime(m.GOROOT))
	maps.Copy(overlay, files)
	dir, err := os.MkdirTemp(j.scratch, "")
	if err != nil {
		return nil, err
	}
	path, _, err := overlay.Write(dir)
	return []string{fmt.Sprintf(`GOFLAGS=%s "-overlay=%s"`, os.Getenv("GOFLAGS"), path)}, err
}

// prepare builds the suites with the switch in, and runs each once to see what it reaches.
func (j *judge) prepare(ctx context.Context, suites []*suite) error {
	suites = slices.DeleteFunc(slices.Clone(suites), func(s *suite) bool { return s.switchedOn != nil })
	for round, left := 0, suites; len(left) > 0; round++ {
		files := gotest.Overlay{}
		for _, f := range j.files {
			if round <= wholeFiles || slices.ContainsFunc(f.Mutants, func(m *mutant.Mutant) bool { return j.sites[m] != 0 }) {
				files[f.Path] = f.Switched(j.sites)
			}
		}
		builds, failures, err := j.compile(ctx, left, files)
		if err != nil {
			return err
		}
		for s, b := range builds {
			s.switchedOn, b.instrumented = b, true
		}
		left = slices.DeleteFunc(slices.Clone(left), func(s *suite) bool { return builds[s] != nil })
		if len(failures) == 0 {
			break
		}
		if err := j.preparePlain(ctx, left); err != nil {
			return err
		}
		if !j.evict(failures, round) && round > wholeFiles {
			return fmt.Errorf("the code does not build with pawl's switch in it, which is a bug in pawl; --naive does without:\n%s", failures[0].Output)
		}
	}
	return each(ctx, j.Parallel, suites, func(ctx context.Context, s *suite) error {
		if s.switchedOn == nil {
			return fmt.Errorf("%s has no tests to build", s.job.Package.ImportPath)
		}
		return s.baseline(ctx)
	})
}

// wholeFiles is the round from which a file that does not compile loses all its switches.
// The compiler reports ten errors at a time, so a few rounds go by lines.
const wholeFiles = 4

// evict takes the mutants that the compiler objects to from behind the switch. They are then built alone.
func (j *judge) evict(failures []gotest.BuildFailure, round int) (evicted bool) {
	for _, failure := range failures {
		for _, d := range gotest.Diagnostics(failure.Output) {
			path, line, _ := event.SplitAt(d.At)
			for _, f := range j.files {
				for _, m := range f.Mutants {
					if f.Path == j.w.Project.Abs(path) && j.sites[m] != 0 && (round >= wholeFiles || m.Spans(line)) {
						delete(j.sites, m)
						evicted = true
					}
				}
			}
		}
	}
	return evicted
}

// preparePlain builds the suites as they are written, and refuses them unless they pass.
func (j *judge) preparePlain(ctx context.Context, suites []*suite) error {
	suites = slices.DeleteFunc(slices.Clone(suites), func(s *suite) bool { return s.plain != nil })
	if len(suites) == 0 {
		return nil
	}
	builds, failures, err := j.compile(ctx, suites, nil)
	if err != nil {
		return err
	} else if len(failures) > 0 {
		return redBuild(failures)
	}
	return each(ctx, j.Parallel, suites, func(ctx context.Context, s *suite) error {
		if builds[s] == nil {
			return fmt.Errorf("%s has no tests to build", s.job.Package.ImportPath)
		}
		o, err := s.record(ctx, builds[s], shot{}, nil)
		if err == nil && o.Failed {
			err = s.explain(ctx, builds[s], o)
		}
		s.plain = builds[s]
		s.plain.whole, s.plain.heap = cost{took: o.Took}, o.Heap
		s.restOn(o.Reads)
		return err
	})
}

// explain runs failing tests again, this time for the whole story, and returns it as a *Red.
func (s *suite) explain(ctx context.Context, b *build, first outcome) error {
	red := &Red{}
	err := s.start(ctx, b, shot{}, func(dir string) (*probe.Board, error) { return probe.Switch(dir, 0, probe.Limits{}) },
		func(o gotest.ExecOptions, _ *probe.Board) error {
			return b.Exec(ctx, o, func(e event.Example) {
				if e.State == event.Failing || e.State == event.Error {
					red.Examples = append(red.Examples, e)
				}
			})
		})
	if len(red.Examples) == 0 {
		e := s.job.Package.Example(first.culprit())
		e.State, e.Message = event.Failing, "it failed once and then passed, so it is flaky"
		red.Examples = append(red.Examples, e)
	}
	if err != nil {
		return err
	}
	return red
}

// separately judges what is left, with a build for each mutant.
func (j *judge) separately(ctx context.Context) error {
	for needed := j.needed(j.open); len(needed) > 0; needed = j.needed(j.open) {
		if err := j.preparePlain(ctx, needed); err != nil {
			return err
		}
		compilers := make(chan struct{}, j.Parallel)
		err := j.eachCase(ctx, j.open, func(ctx context.Context, d *dossier, s *suite) error {
			if d.invalid != "" {
				return nil
			}
			compilers <- struct{}{}
			builds, failures, err := j.compile(ctx, []*suite{s}, gotest.Overlay{d.File.Path: d.Applied()})
			if <-compilers; err != nil {
				return err
			}
			if len(failures) > 0 {
				d.invalid = gotest.Diagnostics(failures[0].Output + " ")[0].Message
				return nil
			}
			b := builds[s]
			defer os.RemoveAll(filepath.Dir(b.Path)) //nolint:errcheck // swept later if this fails
			b.whole, b.heap = s.plain.whole, s.plain.heap
			return s.finish(ctx, subject{d.Mutant, b, 0, s.plain})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
