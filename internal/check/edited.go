package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/format"
	"go/scanner"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/layers"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/internal/typed"
)

// editPatience is how long an edit waits for the compiler, vet and the linter. What they
// have not found by then, the gate finds.
const editPatience = 10 * time.Second

// Edited returns the format, type, layer and lint findings for Go files that have just been
// written. The change holds those files alone.
func Edited(ctx context.Context, p *project.Project, c *change.Change) []event.Finding {
	var findings []event.Finding
	var dirs []string
	judge := layers.New(p.Tree, p.Config.Layers)
	for _, f := range c.Files {
		if slices.Contains(strings.Split(f.Path, "/"), "testdata") {
			continue
		}
		found, parses := formatted(f)
		if findings = append(findings, found...); parses {
			findings = append(findings, judge.File(f.Path, f.New)...)
			dirs = append(dirs, p.Abs(path.Dir(f.Path)))
		}
	}
	if slices.Sort(dirs); len(dirs) == 0 {
		return findings
	}
	dirs = slices.Compact(dirs)
	ctx, cancel := context.WithTimeout(ctx, editPatience)
	s := &Subject{Project: p, Change: c, checks: []Check{{Name: "build"}}}
	var vetted, linted []event.Finding
	var slow sync.WaitGroup
	defer slow.Wait()
	defer cancel()
	// What stops these two, the gate reports.
	slow.Go(func() { _ = event.Safely(func() error { vetted = s.vetFolders(ctx, dirs); return nil }) })
	slow.Go(func() { _ = event.Safely(func() error { linted = s.lintFolders(ctx, dirs); return nil }) })
	var broken []event.Finding
	for _, dir := range dirs {
		broken = append(broken, s.typeErrors(ctx, dir)...)
	}
	if len(broken) > 0 { // neither vet nor a linter can say more
		return append(findings, broken...)
	}
	slow.Wait()
	return slices.Concat(findings, vetted, slices.DeleteFunc(linted, func(f event.Finding) bool { return s.touches(f.At) == 0 }))
}

func (s *Subject) vetFolders(ctx context.Context, dirs []string) (findings []event.Finding) {
	for _, dir := range dirs {
		diagnostics, _ := gotest.VetFolder(ctx, s.Project, dir)
		for _, d := range diagnostics {
			if d.Analyzer != "" && s.touches(d.At) == 1 {
				findings = append(findings, event.Finding{Rule: "vet", At: d.At, Message: d.Message})
			}
		}
	}
	return findings
}

func (s *Subject) lintFolders(ctx context.Context, dirs []string) []event.Finding {
	if s.Project.Config.Commands.Lint == "" {
		if !slices.ContainsFunc(dirs, func(dir string) bool { return s.lintConfig(cmp.Or(gotest.ModuleOf(dir), dir)) != "" }) {
			return nil
		}
		_, _ = s.workspace.get(func() (*gotest.Workspace, error) { // or lint would list the whole project
			return gotest.Load(ctx, s.Project, gotest.LoadOptions{Patterns: dirs, Sealed: true})
		})
	}
	r, _ := lint(ctx, s)
	return r.Findings
}

func formatted(f change.File) (findings []event.Finding, parses bool) {
	text := []byte(store.Lines(f.New))
	tidy, err := format.Source(text)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return []event.Finding{{Rule: "syntax", At: event.At(f.Path, list[0].Pos.Line), Message: list[0].Msg}}, false
	} else if err != nil || bytes.Equal(tidy, text) {
		return nil, true
	}
	same := 0
	for same < min(len(text), len(tidy)) && text[same] == tidy[same] {
		same++
	}
	at := event.At(f.Path, 1+bytes.Count(text[:same], []byte("\n")))
	return []event.Finding{{Rule: "format", At: at, Message: "the file is not formatted", Remedy: "run: gofmt -w " + event.Quote(f.Path)}}, true
}

// maxTypeErrors is how many are given for a package.
const maxTypeErrors = 10

// typeErrors checks a package, and gives the errors in the edited files before those in the others.
func (s *Subject) typeErrors(ctx context.Context, dir string) []event.Finding {
	p := s.Project
	m, _ := library.Find(p.Tree, p.Rel(dir)) // the gate reports a go.mod that does not parse
	if m == nil {
		return nil
	}
	r := typed.Request{Dir: dir, ImportPath: m.ImportPath(p.Tree, p.Rel(dir))}
	if tags := p.Config.Go.Tags; len(tags) > 0 {
		r.Flags = []string{"-tags=" + strings.Join(tags, ",")}
	}
	pkg, err := typed.Load(ctx, r)
	if err != nil || pkg.Unparsed != nil {
		return nil
	}
	var own, others []event.Finding
	for _, e := range pkg.Errors {
		at := pkg.Fset.PositionFor(e.Pos, false)
		f := event.Finding{Rule: "type", At: fmt.Sprintf("%s:%d:%d", p.Rel(at.Filename), at.Line, at.Column), Message: event.Cut(e.Msg)}
		if _, edited := s.Change.File(p.Rel(at.Filename)); edited {
			own = append(own, f)
		} else {
			others = append(others, f)
		}
	}
	all := slices.Concat(own, others)
	return all[:min(len(all), maxTypeErrors)]
}
