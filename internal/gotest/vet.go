package gotest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/project"
)

// Vet runs `go vet` on the packages and their tests. It also returns what does not compile.
func (w *Workspace) Vet(ctx context.Context, packages []*Package) ([]Diagnostic, error) {
	var found []Diagnostic
	for _, m := range w.Modules {
		paths := m.importPaths(packages)
		if len(paths) == 0 {
			continue
		}
		more, err := w.vet(ctx, m, paths)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return inOrder(found), nil
}

// VetFolder is Vet for one folder, given by its absolute path, without the wait for a list of packages.
func VetFolder(ctx context.Context, p *project.Project, dir string) (found []Diagnostic, err error) {
	_, err = load(ctx, p, LoadOptions{Patterns: []string{dir}, Sealed: true}, func(w *Workspace, ctx context.Context, m *Module, patterns []string) (err error) {
		found, err = w.vet(ctx, m, patterns)
		return err
	})
	return inOrder(found), err
}

func (w *Workspace) vet(ctx context.Context, m *Module, paths []string) ([]Diagnostic, error) {
	cmd := m.Command(ctx, m.Dir, slices.Concat([]string{"vet", "-json"}, m.Flags.Build, paths)...)
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	err := cmd.Run()
	objections, rest := w.objections(output.String())
	if err := starved(rest); err != nil {
		return nil, err
	}
	var broken []Diagnostic
	if err != nil {
		broken = Diagnostics(w.tidy(m, rest))
	}
	if err != nil && (ctx.Err() != nil || len(broken)+len(objections) == 0) {
		return nil, fmt.Errorf("go vet: %w", err)
	}
	return append(broken, objections...), nil
}

func inOrder(found []Diagnostic) []Diagnostic {
	slices.SortFunc(found, func(a, b Diagnostic) int {
		aFile, aLine, _ := event.SplitAt(a.At)
		bFile, bLine, _ := event.SplitAt(b.At)
		return cmp.Or(cmp.Compare(aFile, bFile), aLine-bLine, cmp.Compare(a.At, b.At), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(found)
}

// objections takes vet's JSON objects, one for each package, out of its output.
func (w *Workspace) objections(output string) (found []Diagnostic, rest string) {
	var text strings.Builder
	for output != "" {
		var packages map[string]map[string][]struct{ Posn, Message string }
		decoder := json.NewDecoder(strings.NewReader(output))
		if output[0] != '{' || decoder.Decode(&packages) != nil {
			line, after, _ := strings.Cut(output, "\n")
			if output = after; line != "" {
				text.WriteString(line + "\n")
			}
			continue
		}
		output = output[decoder.InputOffset():]
		for _, analyzers := range packages {
			for analyzer, objections := range analyzers {
				for _, o := range objections {
					found = append(found, Diagnostic{At: w.Project.Rel(o.Posn), Message: o.Message, Analyzer: analyzer})
				}
			}
		}
	}
	return found, text.String()
}

// importPaths returns the paths of those packages that belong to the module.
func (m *Module) importPaths(packages []*Package) []string {
	var paths []string
	for _, p := range packages {
		if p.Module == m {
			paths = append(paths, p.ImportPath)
		}
	}
	return paths
}
