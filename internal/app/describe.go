package app

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/scaffold"
	"github.com/pawlspec/pawl/internal/typed"
)

// DescribeOptions are the arguments of `pawl describe` and `pawl exemplify`.
type DescribeOptions struct {
	// Target is FOLDER.Type.
	Target string
	// Methods each get an example.
	Methods []string
	// Run runs the folder's examples afterwards.
	Run bool
}

// Describe gives a type a spec if it has none, and adds the examples that it lacks.
func Describe(ctx context.Context, s *Session, o DescribeOptions) error {
	folder, typeName, err := scaffold.Split(o.Target)
	if err != nil {
		return err
	}
	for _, method := range o.Methods {
		if !scaffold.IsName(method) {
			return event.Misusef("give just its name, such as Total", "%q is not the name of a method", method)
		}
	}
	d, err := s.Draft(ctx)
	if err != nil {
		return err
	}
	dir, _ := findFolder(s.project, folder)
	m, pkg, err := s.loadFolder(ctx, d, dir)
	if err != nil {
		return err
	}
	spec, err := scaffold.Find(pkg, m, typeName)
	if err != nil {
		return err
	}
	file := s.project.Rel(spec.File)
	if patch, added := spec.Grow(o.Methods); patch == nil {
		s.Emit(event.Wrote{Path: file, Action: "unchanged", Detail: "it has that already"})
	} else if err := d.Patch(file, patch, specNote(spec.Exists, typeName, added)); err != nil {
		return err
	}
	if err := d.Install(ctx, m, "spec"); err != nil {
		return err
	}
	if err := s.WriteDraft(ctx, d); err != nil {
		return err
	} else if !o.Run {
		s.Emit(event.Text{Text: "next: write the examples, then run: pawl run " + event.Quote(file)})
		return nil
	}
	s.project = nil // a new go.mod may have moved the root
	return Run(ctx, s, RunOptions{Selectors: []string{spec.File}})
}

func specNote(exists bool, typeName string, added []string) string {
	var parts []string
	if !exists {
		parts = append(parts, "a spec of "+typeName)
	}
	for _, method := range added {
		parts = append(parts, "an example of "+method)
	}
	return strings.Join(parts, ", ")
}

// findFolder returns the absolute folder that the user means by a path, by an import path in
// the module, or by the name of the package where they stand. If there is none, it is a new one.
func findFolder(p *project.Project, typedPath string) (dir string, exists bool) {
	if dir, info, ok := p.Find(typedPath); ok && info.IsDir() {
		return dir, true
	}
	if typed.Listing(p.Dir, nil).Name == typedPath {
		return p.Dir, true
	}
	dir = p.Typed(typedPath)
	if m, _ := library.Find(p.Tree, p.Rel(p.Dir)); m != nil {
		if rest, ok := strings.CutPrefix(typedPath+"/", m.Path+"/"); ok && strings.Contains(m.Path, ".") {
			dir = p.Abs(path.Join(m.Dir, rest))
		}
	}
	info, err := os.Stat(dir)
	return dir, err == nil && info.IsDir()
}

// loadFolder type-checks a folder that is about to get a test file, with any other packages named.
func (s *Session) loadFolder(ctx context.Context, d *offer.Draft, dir string, also ...string) (*library.Module, *typed.Package, error) {
	rel := s.project.Rel(dir)
	if !filepath.IsLocal(rel) {
		return nil, nil, event.Misusef("run pawl there, or give it -C DIR", "%s is outside this project", dir)
	}
	if owner, _ := library.Owner(d, path.Join(rel, "any.go")); owner != nil {
		return nil, nil, event.Misusef("choose another folder", "%s belongs to pawl's copy of the library", rel)
	}
	m, err := s.Module(ctx, d, rel)
	if err != nil {
		return nil, nil, err
	}
	request := typed.Request{Dir: dir, ImportPath: m.ImportPath(d, rel), Also: also}
	if tags := s.project.Config.Go.Tags; len(tags) > 0 {
		request.Flags = []string{"-tags=" + strings.Join(tags, ",")}
	}
	pkg, err := typed.Load(ctx, request)
	return m, pkg, err
}
