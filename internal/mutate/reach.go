package mutate

import (
	"context"
	"slices"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutant"
	"github.com/pawlspec/pawl/internal/probe"
)

// A Trace says which statements one example ran. With no name, they ran outside any
// test, in init or TestMain. A parent has a trace for what ran around its subtests.
type Trace struct {
	Test
	// Lines holds the first line of each statement, ascending, by absolute path.
	Lines map[string][]int
}

// Reach runs the examples that o.Tests selects, under o.Overlay, and says which statements of the
// packages each ran. They need not pass. Examples that run side by side share what either ran.
// If the tests do not build, the error is a *Red.
func Reach(ctx context.Context, w *gotest.Workspace, packages []*gotest.Package, o Options) ([]Trace, error) {
	files, err := Find(ctx, w, Scope{Packages: packages, Options: mutant.Options{Statements: true}})
	if err != nil {
		return nil, err
	}
	statements := []*mutant.Mutant{nil}
	for _, m := range All(files) {
		m.Ignored, statements = "", append(statements, m)
	}
	j, err := newJudge(w, files, o)
	if err != nil {
		return nil, err
	}
	defer j.close()
	overlay := gotest.Overlay{}
	for _, f := range files {
		overlay[f.Path] = f.Switched(j.sites)
	}
	suites := j.needed(j.open)
	builds, failures, err := j.compile(ctx, suites, overlay)
	if err != nil {
		return nil, err
	} else if len(failures) > 0 {
		return nil, redBuild(failures)
	}
	traces := make([][]Trace, len(suites))
	err = each(ctx, j.Parallel, suites, func(ctx context.Context, s *suite) (err error) {
		if builds[s] != nil {
			traces[slices.Index(suites, s)], err = s.trace(ctx, builds[s], statements)
		}
		return err
	})
	return slices.Concat(traces...), err
}

func (s *suite) trace(ctx context.Context, b *build, statements []*mutant.Mutant) ([]Trace, error) {
	var traces []Trace
	index := map[string]int{}
	for sh := (shot{}); ; {
		p := &profile{tests: map[string]*test{}}
		var ended []string
		o, err := s.record(ctx, b, sh, func(e event.Example) { ended = append(ended, e.Test) }, p.measure, func(span probe.Span) {
			doers := p.doers(span)
			if len(doers) == 0 {
				doers = []*test{{}}
			}
			for _, t := range doers {
				if _, ok := index[t.name]; !ok && len(span.Hits) > 0 {
					index[t.name], traces = len(traces), append(traces, Trace{Test{s.job.Package, t.name}, map[string][]int{}})
				}
				for _, hit := range span.Hits {
					if m, lines := statements[hit.Site()], traces[index[t.name]].Lines; hit.Differs() {
						lines[m.File.Path] = append(lines[m.File.Path], m.At.Line)
					}
				}
			}
		})
		if err != nil {
			return nil, err
		}
		// After a crash, go on with the examples that are left.
		if c := o.culprit(); c == "" || o.TimedOut || slices.Contains(sh.skip, c) {
			break
		}
		sh.skip = slices.Concat(sh.skip, ended, o.Blamed)
	}
	for _, t := range traces {
		for path, lines := range t.Lines {
			slices.Sort(lines)
			t.Lines[path] = slices.Compact(lines)
		}
	}
	return traces, nil
}
