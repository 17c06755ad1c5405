package app

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/project"
)

// Status says where each contract stands, or only the one that is named. Those that
// are not done come last.
func Status(ctx context.Context, s *Session, name string) error {
	b, err := s.board(ctx, (*contract.Book).Survey)
	if err != nil {
		return err
	}
	contracts := slices.Clone(b.Contracts)
	if name != "" {
		c, err := s.find(b, name, func(c *contract.Contract) bool { return c.Phase != contract.Done })
		if err != nil {
			return err
		}
		contracts = []*contract.Contract{c}
	}
	statuses, err := b.Statuses(contracts)
	if err != nil {
		return err
	}
	for _, e := range b.Loose {
		if name == "" {
			statuses = append(statuses, event.Contract{
				Name: e.Contract, Escalations: []string{e.Why}, Turn: event.Person, Next: "pawl approve escalation " + event.Quote(e.Contract),
			})
		}
	}
	for _, waits := range []bool{false, true} {
		for _, status := range statuses {
			if (status.Next != "") == waits {
				s.Emit(status)
			}
		}
	}
	for _, f := range b.Erased() {
		s.Emit(f)
	}
	if len(statuses) == 0 && s.Actionable() == 0 {
		s.Emit(event.Note{Message: "there are no contracts yet; start one with: pawl new feature NAME"})
	}
	return nil
}

// Board reads every contract and its phase, as quickly as that can be done: of the change
// it has only the contracts' own files, and it does not verify signatures.
func (s *Session) Board(ctx context.Context) (*contract.Board, error) {
	return s.board(ctx, (*contract.Book).Board)
}

func (s *Session) board(ctx context.Context, read func(*contract.Book, context.Context, []string, *change.Change) (*contract.Board, error)) (*contract.Board, error) {
	p, err := s.Project(ctx)
	if err != nil {
		return nil, err
	}
	var book *contract.Book
	var files []string
	var changed *change.Change
	var group errgroup.Group
	group.Go(func() (err error) {
		book, err = contract.Open(p)
		return err
	})
	layout := contract.Layout(p)
	roots := layout.Roots()
	group.Go(func() (err error) {
		if files, err = (&change.Repo{Root: p.Root}).FilesIn(ctx, roots); err != nil {
			files, err = walk(p, roots) // there is no repository, or no git
		}
		return err
	})
	group.Go(func() error {
		repo, err := change.Open(ctx, p.Root)
		var base change.Base
		if err == nil {
			base, err = repo.Base(ctx, "", p.Cache)
		}
		if err == nil {
			changed, err = repo.Within(ctx, base, append(slices.Clip(roots), ledger.Dir, p.Config.Paths.Agentlog), func(file string) bool {
				role := layout.RoleOf(file)
				return role == contract.Document || role == contract.Paper
			})
		}
		if _, noBase := errors.AsType[*event.Misuse](err); noBase {
			return nil // the ledger and the tags still say most of it
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return read(book, ctx, files, changed)
}

// walk lists the files under some folders, without hidden ones.
func walk(p *project.Project, roots []string) ([]string, error) {
	var files []string
	for _, root := range roots {
		err := filepath.WalkDir(p.Abs(root), func(path string, d fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case !d.IsDir():
				files = append(files, p.Rel(path))
			case path != p.Abs(root) && (strings.HasPrefix(d.Name(), ".") || d.Name() == "node_modules"):
				return fs.SkipDir
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

// find returns the contract that someone has named. With no name, it is the only one that prefer likes.
func (s *Session) find(b *contract.Board, name string, prefer func(*contract.Contract) bool) (*contract.Contract, error) {
	if name != "" {
		abs, _, _ := s.project.Find(name)
		return b.Find(name, s.project.Rel(abs), prefer)
	}
	liked := slices.DeleteFunc(slices.Clone(b.Contracts), func(c *contract.Contract) bool { return !prefer(c) })
	if len(liked) != 1 {
		return nil, event.Misusef("see them with: pawl status", "name the contract")
	}
	return liked[0], b.Fill(liked[0])
}
