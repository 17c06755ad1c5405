package app

import (
	"cmp"
	"context"
	"go/types"
	"slices"

	"github.com/pawlspec/pawl/internal/doubles"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/scaffold"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/internal/typed"
)

// DoubleOptions are the arguments of `pawl double`.
type DoubleOptions struct {
	// Target is FOLDER.Interface or IMPORTPATH.Interface.
	Target string
	// In is the folder whose tests get the double. The default is the interface's, if that is the project's.
	In   string
	Name string
}

// Double writes or refreshes the double of an interface.
func Double(ctx context.Context, s *Session, o DoubleOptions) error {
	from, ifaceName, err := scaffold.Split(o.Target)
	if err != nil {
		return err
	}
	name := cmp.Or(o.Name, ifaceName+doubles.Suffix)
	if !scaffold.IsName(name) {
		return event.Misusef("give one such as FakeLedger", "--name %q is not a name for a Go type", name)
	}
	d, err := s.Draft(ctx)
	if err != nil {
		return err
	}
	dir := s.project.Dir
	// A folder without Go files does not hide a package of that name, such as "log".
	if own, exists := findFolder(s.project, from); exists && typed.Listing(own, nil).Name != "" {
		m, err := s.Module(ctx, d, s.project.Rel(own))
		if err != nil {
			return err
		}
		dir, from = own, m.ImportPath(d, s.project.Rel(own))
	}
	if o.In != "" {
		dir, _ = findFolder(s.project, o.In)
	}
	m, pkg, err := s.loadFolder(ctx, d, dir, from)
	if err != nil {
		return err
	}
	iface, err := doubles.Lookup(pkg, from, ifaceName)
	if err != nil {
		return err
	}
	if pkg.Types.Name() == "" {
		return event.Misusef("name the package whose tests need it, with --in FOLDER", "%s has no Go package to put the double in", dir)
	}
	file, src, err := writeDouble(pkg, m, iface, name)
	if err != nil {
		return &event.Misuse{Message: err.Error()}
	}
	file = s.project.Rel(file)
	switch old, err := d.Read(file); {
	case err != nil:
		return err
	case !doubles.Replaceable(old):
		return event.Misusef("choose another name with --name", "%s was not written by pawl, and the double needs its place", file)
	case store.Lines(old) == string(src):
		s.Emit(event.Wrote{Path: file, Action: "unchanged", Detail: name})
	default:
		if err := d.Write(file, src, name+", made by "+typed.Prefixed("New", name)+"(t)"); err != nil {
			return err
		}
	}
	if err := d.Install(ctx, m, "double"); err != nil {
		return err
	}
	return s.WriteDraft(ctx, d)
}

// writeDouble puts the double where it already is, or else in the package that the folder's tests use.
func writeDouble(p *typed.Package, m *library.Module, iface *types.TypeName, name string) (string, []byte, error) {
	existing := doubles.In(p)
	if i := slices.IndexFunc(existing, func(d doubles.Double) bool { return d.Name == name }); i >= 0 {
		if d := existing[i]; d.Target(p) != nil && d.Target(p) != iface {
			return "", nil, event.Misusef("choose another name with --name", "%s already stands in for %s.%s", name, d.Path, d.Interface)
		}
		return doubles.Write(p, m, p.PackageOf(existing[i].File), iface, name)
	}
	listing := typed.Listing(p.Dir, p.Flags)
	external := len(listing.XTestGoFiles) > 0 && len(listing.TestGoFiles) == 0 && typed.Hidden(iface.Type(), p.External.Path()) == nil
	if external || iface.Pkg() == p.External || typed.Reaches(iface.Pkg(), p.ImportPath) { // the last would be an import cycle
		return doubles.Write(p, m, p.External, iface, name)
	}
	return doubles.Write(p, m, p.Types, iface, name)
}
