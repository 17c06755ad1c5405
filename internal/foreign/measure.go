package foreign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/measure"
	"github.com/pawlspec/pawl/internal/foreign/outline"
	"github.com/pawlspec/pawl/internal/foreign/result"
	"github.com/pawlspec/pawl/internal/store"
)

// Touched returns the lines of source that a change added or edited, less blank ones, comments and inline tests.
func (s Sides) Touched(files []change.File) map[string]change.Lines {
	touched := map[string]change.Lines{}
	for _, f := range files {
		if f.Deleted() || !s.IsSource(f.Path) {
			continue
		}
		source := outline.Read(f.New)
		tests := when(s.Inline, source.Inline())
		lines := slices.DeleteFunc(f.Lines(), func(n int) bool {
			text := source.Line(n)
			// A leading * or # is code in some of these languages, so only the sure cases go.
			return text == "" || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "# ") || slices.ContainsFunc(tests, func(span [2]int) bool { return span[0] <= n && n <= span[1] })
		})
		if len(lines) > 0 {
			touched[f.Path] = lines
		}
	}
	return touched
}

// Unmeasured is the error of a command whose report cannot be used.
type Unmeasured struct {
	Finished
	Why error
}

func (u *Unmeasured) Error() string {
	if u.Broke() {
		return "`" + u.Command + "` " + u.Exit
	}
	return fmt.Sprintf("`%s` %s, and %v", u.Command, cmp.Or(u.Exit, "succeeded"), u.Why)
}

// measure runs a command for its report. Its exit code counts for nothing, since a tool's own threshold is not pawl's.
func (r *Runner) measure(ctx context.Context, command string, touched map[string]change.Lines, read func(io.Reader) error) error {
	var ranges []string
	for _, file := range slices.Sorted(maps.Keys(touched)) {
		for _, span := range r.spans(file, touched[file]) {
			// A tool takes each for a glob, and no glob may have lines.
			if strings.ContainsAny(file, "*?[]{}(),!") {
				ranges = append(ranges, strings.Map(func(c rune) rune { return cmp.Or(when(strings.ContainsRune("*[]{}(),!", c), '?'), c) }, file))
			} else {
				ranges = append(ranges, fmt.Sprintf("%s:%d-%d", argument(file), span[0], span[1]))
			}
		}
	}
	return r.execute(ctx, command, expand(command, "{changed}", strings.Join(slices.Compact(ranges), ",")), func(f *Finished) error {
		if err := r.readReports(f, func(_ string, in io.Reader) error { return read(in) }); err != nil || f.Broke() {
			return &Unmeasured{*f, err}
		}
		return nil
	})
}

// spans joins lines into ranges, each as long as the blocks that begin in it: Stryker makes only the mutants that lie wholly within one.
func (r *Runner) spans(file string, lines change.Lines) (spans [][2]int) {
	source := r.Outline(file)
	for _, n := range lines {
		_, last := source.Extent(n)
		if end := len(spans) - 1; end >= 0 && n <= spans[end][1]+1 {
			spans[end][1] = max(spans[end][1], last)
		} else {
			spans = append(spans, [2]int{n, last})
		}
	}
	return spans
}

// Coverage runs commands.coverage, and returns what its report says of the touched files.
func (r *Runner) Coverage(ctx context.Context, touched map[string]change.Lines) (measure.Coverage, error) {
	c := measure.Coverage{}
	place := func(spelled string, roots []string) string {
		for _, root := range append(roots, "") {
			if file := r.place(path.Join(root, spelled)); file != "" {
				return when(touched[file] != nil, file)
			}
		}
		return ""
	}
	return c, r.measure(ctx, r.project.Config.Commands.Coverage, touched, func(in io.Reader) error {
		// A runner that loaded no source writes an empty LCOV, which lists no touched file.
		if err := c.Read(in, place); !errors.Is(err, result.ErrEmpty) {
			return err
		}
		return nil
	})
}

// Mutants runs commands.mutation, and returns its verdicts on the mutants that begin on touched lines.
func (r *Runner) Mutants(ctx context.Context, touched map[string]change.Lines) (judged []event.Mutant, err error) {
	err = r.measure(ctx, r.project.Config.Commands.Mutation, touched, func(in io.Reader) error {
		return measure.ReadStryker(in, func(m measure.Mutated) error {
			file := r.place(m.File)
			if touched[file] == nil {
				return nil
			}
			data, _ := r.project.Read(file) // then it differs
			if len(m.Source) < result.MaxText && strings.TrimSpace(store.Lines(data)) != strings.TrimSpace(store.Lines([]byte(m.Source))) {
				return fmt.Errorf("is stale: it is of another version of %s", file)
			}
			all, err := m.Events(file)
			for _, e := range all {
				if e.RerunArgv = []string{"check", "--only", "mutants", "--format=agent"}; touched[file].Overlaps(e.Range.Line, e.Range.Line) {
					judged = append(judged, e)
				}
			}
			return err
		})
	})
	slices.SortStableFunc(judged, func(a, b event.Mutant) int {
		fileA, _, _ := event.SplitAt(a.At)
		fileB, _, _ := event.SplitAt(b.At)
		return cmp.Or(cmp.Compare(fileA, fileB), a.Range.Line-b.Range.Line, a.Range.Column-b.Range.Column)
	})
	return judged, err
}
