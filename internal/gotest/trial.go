package gotest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/cover"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// This file is what package mutate needs: single starts of a binary, and keys for verdicts.

// An Outcome is how one start of a binary ended.
type Outcome struct {
	Failed, TimedOut bool
	// Blamed names the tests that failed, or that were running when the binary ended.
	Blamed []string
	Took   time.Duration
	// Reads is set by Observe, after a pass.
	Reads Reads
}

// Reads are the files and variables that a run read. With no Digest, they could not be pinned down.
type Reads struct {
	Inputs []input
	Digest string
}

// Try starts the binary once, and with FailFast kills it as soon as a test is known to fail.
// o.Timeout and o.Scratch must be set.
func (b *Binary) Try(ctx context.Context, o ExecOptions, emit func(event.Example)) (Outcome, error) {
	limited, cancel := context.WithTimeout(ctx, o.Timeout)
	defer cancel()
	// With no timer of the testing package's pending, the runtime reports a deadlock at once.
	o.Args, o.hasty = append(slices.Clip(o.Args), "-test.timeout=0"), o.FailFast
	var out Outcome
	began := time.Now()
	a, err := b.start(limited, o, func(e event.Example) {
		if e.State == event.Failing || e.State == event.Error {
			out.Blamed = append(out.Blamed, e.Test)
		}
		emit(e)
	})
	if a == nil {
		return out, err
	}
	a.details.close()
	_ = a.output.Close()
	if ctx.Err() != nil || err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return out, errors.Join(err, ctx.Err())
	}
	out.Took, out.TimedOut = time.Since(began), err != nil && !a.stopped
	out.Failed = a.failed || a.stopped || a.exit != "" || out.TimedOut || len(a.nodes) > 0
	if a.doomed != "" {
		out.Blamed = append(out.Blamed, a.doomed)
	} else if out.Failed && !a.stopped {
		suspects, _ := a.suspects()
		for _, n := range suspects {
			out.Blamed = append(out.Blamed, n.name)
		}
	}
	if o.logInputs && !out.Failed && a.done {
		out.Reads.Inputs = append(a.inputs, input{"getenv", "GODEBUG"}) //nolint:gocritic // a is not used again
		if digest, err := b.digestInputs(out.Reads.Inputs, began); err == nil {
			out.Reads.Digest = digest
		}
	}
	return out, nil
}

// Observe is Try, and also finds out what the tests read.
func (b *Binary) Observe(ctx context.Context, o ExecOptions, emit func(event.Example)) (Outcome, error) {
	o.logInputs = true
	return b.Try(ctx, o, emit)
}

// Unchanged reports whether all that a package's tests read is as it was.
func (w *Workspace) Unchanged(p *Package, r Reads) bool {
	digest, err := (&Binary{Package: p, workspace: w}).digestInputs(r.Inputs, time.Now().Add(time.Hour))
	return err == nil && digest == r.Digest
}

// Keys returns a function that digests all that a package's tests are built from. For the
// project's Go files it takes what code says of them, so that may leave comments out.
func (w *Workspace) Keys(overlay Overlay, code func(path string) string) func(*Package) string {
	keyers, digests := map[*Module]*keyer{}, map[string]string{}
	return func(p *Package) string {
		if keyers[p.Module] == nil {
			keyers[p.Module] = newKeyer(w.Project.Root, p.Module, overlay)
		}
		k := keyers[p.Module]
		for _, dep := range p.TestDeps() {
			if _, own := store.Inside(w.Project.Root, dep.Dir); !own {
				continue
			}
			embedded := slices.Concat(dep.EmbedFiles, dep.TestEmbedFiles, dep.XTestEmbedFiles)
			names := dep.GoFiles // in a cgo file, comments are code
			if dep.ImportPath == p.ImportPath {
				names = slices.Concat(names, dep.TestGoFiles, dep.XTestGoFiles)
			}
			for i, path := range dep.abs(names) {
				if _, overlaid := overlay[path]; !overlaid && digests[path] == "" && !slices.Contains(embedded, names[i]) {
					digests[path] = code(path)
					k.files[path] = digests[path]
				}
			}
		}
		return k.binary(p, slices.Concat(p.Module.Flags.Build, p.Module.Flags.Test))
	}
}

// Exports compiles what the packages import, and returns each one's file of export data by import path.
func (m *Module) Exports(ctx context.Context, packages []*Package) (map[string]string, error) {
	imports := map[string]bool{}
	for _, p := range packages {
		for _, path := range p.Imports {
			imports[path] = true
		}
	}
	delete(imports, "C")
	delete(imports, "unsafe")
	exports := map[string]string{}
	if len(imports) == 0 {
		return exports, nil
	}
	out, err := m.output(ctx, m.Dir, slices.Concat([]string{"list", "-e", "-export", "-f={{.ImportPath}} {{.Export}}"}, m.Flags.Build, slices.Sorted(maps.Keys(imports)))...)
	for line := range bytes.Lines(out) {
		path, file, _ := strings.Cut(strings.TrimRight(string(line), "\r\n"), " ")
		exports[strings.TrimPrefix(path, "vendor/")] = file // as in the standard library
	}
	return exports, err
}

// Example returns the entry for a test that is known only by its name.
func (p *Package) Example(test string) event.Example {
	return p.example(test, strings.FieldsFunc(test, func(r rune) bool { return r == '/' }))
}

// MayReach is false only if it is known that a package's tests never came to a place. Go
// counts nothing in a case's condition or an initialiser, and may not count in a child process.
func (c Coverage) MayReach(p *Package, file string, line, column int) bool {
	blocks := c[file]
	next, _ := slices.BinarySearchFunc(blocks, cover.ProfileBlock{StartLine: line, StartCol: column + 1}, compareBlocks)
	if next == 0 || p.StartsPrograms() {
		return true
	}
	b := blocks[next-1]
	return cmp.Or(b.EndLine-line, b.EndCol-column) <= 0 || slices.Contains(b.Reached, p)
}
