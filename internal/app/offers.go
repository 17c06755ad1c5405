package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/missing"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/typed"
)

// maxRounds bounds how often accepted offers may lead to more.
const maxRounds = 5

// offerDeclarations offers what tests that do not compile are missing. What is
// written to another package can lead to more, so it looks again when all are accepted.
func offerDeclarations(ctx context.Context, s *Session, r *Ran) error {
	var broken []*gotest.Package
	for _, f := range r.Failures {
		for _, p := range f.Packages {
			own := f.ImportPath == p.ImportPath || f.ImportPath == p.ImportPath+"_test"
			if own && !f.Vet && p.HasTests() && !slices.Contains(broken, p) {
				broken = append(broken, p)
			}
		}
	}
	total, fed, err := s.offerPackages(ctx, r)
	if err != nil {
		return err
	}
	for _, p := range fed {
		if !slices.Contains(broken, p) {
			broken = append(broken, p)
		}
	}
	for range maxRounds {
		offers, err := s.findOffers(ctx, r, broken, func(m *library.Module, p *typed.Package) ([]offer.Offer, error) {
			return missing.Declarations(ctx, s.project.Tree, m, p)
		})
		if err != nil {
			return err
		}
		written, err := s.Offer(ctx, offers, r.Options.AcceptOffers)
		if err != nil {
			return err
		}
		if total += written; written == 0 || written < len(offers) {
			break
		}
	}
	s.adviseRerun(total)
	return nil
}

// offerPackages offers the packages that are imported and do not exist. If all are
// written it returns those that import them, which can now be asked what they miss.
func (s *Session) offerPackages(ctx context.Context, r *Ran) (written int, importers []*gotest.Package, err error) {
	var offers []offer.Offer
	for _, f := range r.Failures {
		for _, importPath := range f.Absent() {
			m, err := library.Find(s.project.Tree, f.Packages[0].Rel)
			if err != nil || m == nil {
				return 0, nil, err
			}
			if o, ok := missing.Package(s.project.Tree, m, importPath); ok {
				offers, importers = append(offers, o), append(importers, f.Packages...)
			}
		}
	}
	offers = offer.Distinct(offers)
	if written, err = s.Offer(ctx, offers, r.Options.AcceptOffers); written < len(offers) {
		importers = nil
	}
	return written, slices.DeleteFunc(importers, func(p *gotest.Package) bool { return !p.HasTests() }), err
}

// offerFakes offers to fill empty functions with what failing examples expect of them.
func offerFakes(ctx context.Context, s *Session, r *Ran) error {
	if !r.Options.Fake {
		return nil
	}
	var packages []*gotest.Package
	failing := map[string][]event.Example{}
	for _, e := range r.Unpassed {
		if p := r.Workspace.PackageIn(e.Dir); p != nil && e.State == event.Failing {
			if failing[p.Dir] = append(failing[p.Dir], e); len(failing[p.Dir]) == 1 {
				packages = append(packages, p)
			}
		}
	}
	offers, err := s.findOffers(ctx, r, packages, func(m *library.Module, p *typed.Package) ([]offer.Offer, error) {
		return missing.Fakes(s.project.Tree, m, p, failing[p.Dir]), nil
	})
	if err != nil {
		return err
	}
	if len(offers) == 0 && len(packages) > 0 {
		s.Emit(event.Note{Message: "nothing to fake: no failing example expects a plain value of a function that only returns zero values"})
	}
	written, err := s.Offer(ctx, offers, r.Options.AcceptOffers)
	s.adviseRerun(written)
	return err
}

func (s *Session) adviseRerun(written int) {
	if written > 0 {
		s.Emit(event.Note{Message: "the results here are from before these edits: run again"})
	}
}

type offerFinder func(*library.Module, *typed.Package) ([]offer.Offer, error)

// findOffers type-checks the packages side by side. Where two ask for the same thing, the first one's offer stands.
func (s *Session) findOffers(ctx context.Context, r *Ran, packages []*gotest.Package, find offerFinder) ([]offer.Offer, error) {
	if len(packages) == 0 {
		return nil, nil
	}
	scratch, err := s.project.Cache.Scratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	found := make([][]offer.Offer, len(packages))
	var group errgroup.Group
	group.SetLimit(4)
	for i, p := range packages {
		group.Go(func() error {
			return event.Safely(func() error {
				m, err := library.Find(s.project.Tree, p.Rel)
				if err != nil || m == nil {
					return err
				}
				flags, err := p.Module.FlagsAsBuilt(filepath.Join(scratch, strconv.Itoa(i)), r.Options.Race)
				if err != nil {
					return err
				}
				loaded, err := typed.Load(ctx, typed.Request{Dir: p.Dir, ImportPath: p.ImportPath, Flags: flags})
				if err == nil {
					found[i], err = find(m, loaded)
				}
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return offer.Distinct(slices.Concat(found...)), nil
}
