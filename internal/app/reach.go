package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/mutate"
	"github.com/pawlspec/pawl/internal/store"
)

// reachFile is what --coverage-json writes.
type reachFile struct {
	Version  int          `json:"version"`
	Examples []reachEntry `json:"examples"`
}

type reachEntry struct {
	ID      string `json:"id"`
	Example string `json:"example"`
	// Lines holds the first line of each statement that it ran, by file.
	Lines map[string][]int `json:"lines"`
}

// writeReach runs the jobs again, with a probe at each statement, and saves which example reaches which line.
func (r *run) writeReach(ctx context.Context, jobs []gotest.Job) error {
	w := r.Workspace
	held := map[string]bool{}
	for _, job := range jobs {
		for path := range job.Package.TestDeps() {
			held[path] = true
		}
	}
	code := slices.DeleteFunc(slices.Clone(w.Packages), func(p *gotest.Package) bool { return !held[p.ImportPath] && p.Name != "main" })
	traces, err := mutate.Reach(ctx, w, code, mutate.Options{Tests: append([]gotest.Job{}, jobs...), Parallel: r.Options.Parallel})
	if _, ok := errors.AsType[*mutate.Red](err); ok {
		return errors.New(r.Options.CoverageJSON + " was not written, as the tests do not build")
	} else if err != nil {
		return err
	}
	file := reachFile{Version: 1, Examples: []reachEntry{}}
	for _, t := range traces {
		e := t.Package.Example(t.Name)
		entry := reachEntry{e.ID, e.Name, map[string][]int{}}
		for path, lines := range t.Lines {
			entry.Lines[w.Project.Rel(path)] = lines
		}
		file.Examples = append(file.Examples, entry)
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(file); err != nil {
		return err
	}
	return store.WriteFile(w.Project.Typed(r.Options.CoverageJSON), data.Bytes(), 0o666)
}
