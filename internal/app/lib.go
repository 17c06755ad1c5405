package app

import (
	"context"
	"path"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
)

// LibraryPackages names the packages of the library that users import.
func LibraryPackages() []string { return library.Names() }

// Lib writes or refreshes the module's copy of the library: the named packages, or else all.
func Lib(ctx context.Context, s *Session, names []string) error {
	if err := library.Known(names); err != nil {
		return err
	}
	if len(names) == 0 {
		names = library.Names()
	}
	d, err := s.Draft(ctx)
	if err != nil {
		return err
	}
	m, err := s.Module(ctx, d, s.project.Rel(s.project.Dir))
	if err != nil {
		return err
	}
	if m.Direct {
		s.Emit(event.Note{Message: "this module uses " + library.Path + " itself, so it needs no copy"})
		return nil
	}
	if err := d.Install(ctx, m, names...); err != nil {
		return err
	}
	if len(d.Edits()) == 0 {
		s.Emit(event.Wrote{Path: path.Join(m.Dir, library.Folder), Action: "unchanged"})
	}
	if err := s.WriteDraft(ctx, d); err != nil {
		return err
	}
	s.Emit(event.Note{Message: `import it as "` + m.Import(names[0]) + `"; pawl api lists what it has`})
	return nil
}

// API prints what the named packages of the library export, or else all of them.
func API(ctx context.Context, s *Session, names []string) error {
	if err := library.Known(names); err != nil {
		return err
	}
	if len(names) == 0 {
		names = library.Names()
	}
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	m, err := library.Find(p.Tree, p.Rel(p.Dir))
	if err != nil {
		return err
	} else if m == nil {
		m = &library.Module{Path: "YOUR/MODULE"}
	}
	for _, name := range names {
		text, err := library.API(name, m.Import(name))
		if err != nil {
			return err
		}
		s.Emit(event.Text{Text: text})
	}
	return nil
}
