package check

import (
	"context"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/store"
)

// sinceDone guards the tests of a contract that was done in this change. The base lacks
// them, so they could be gutted before the merge and `kept` would take them for new.
func (s *Subject) sinceDone(ctx context.Context, b *contract.Board, c *contract.Contract) ([]event.Finding, error) {
	reworked, err := b.Reworked(c)
	if err != nil || len(reworked) == 0 {
		return nil, err
	}
	commit, err := s.commitOfDone(ctx, c)
	if err != nil {
		return nil, err
	}
	if commit == "" {
		return []event.Finding{{
			Rule: "frozen", At: reworked[0], Files: reworked, Message: "this test has changed since " + c.Name + " was approved as done, and that approval is not committed",
			Remedy: orApprove("commit the approval with the tests as they were, which ends the freeze", reworked...),
		}}, nil
	}
	found, err := s.keptSince(ctx, commit)
	found = slices.DeleteFunc(found, func(f event.Finding) bool {
		return !slices.ContainsFunc(f.Files, func(file string) bool {
			// Another contract's approval may have shown the edit to a person.
			other := b.Covers(file)
			return slices.Contains(reworked, file) && (other == nil || other == c)
		})
	})
	for i := range found {
		found[i].Message = "since " + c.Name + " was done: " + found[i].Message
	}
	return found, err
}

// commitOfDone returns the first commit since the base that has a contract's last approval, or "".
func (s *Subject) commitOfDone(ctx context.Context, c *contract.Contract) (string, error) {
	repo, file := s.Change.Repo, ledger.Path(c.Path)
	if repo.Commit(ctx, "HEAD") == "" {
		return "", nil
	}
	commits, err := repo.Git(ctx, "log", "--reverse", "--format=%H", strings.TrimPrefix(s.Change.Base.Commit+"..HEAD", ".."), "--", file)
	for commit := range strings.FieldsSeq(commits) {
		then, err := repo.ReadAt(ctx, commit, file)
		if err != nil {
			return "", err
		}
		entries, _ := ledger.Parse(file, then[file]) // a commit with a conflict in it is not the one
		if slices.ContainsFunc(entries, func(e ledger.Entry) bool { return e.Place() == c.Record.Place && e.At.Equal(c.Record.When) }) {
			return commit, nil
		}
	}
	return "", err
}

// keptSince runs the kept check from another base, on this subject's run of the suite.
func (s *Subject) keptSince(ctx context.Context, commit string) ([]event.Finding, error) {
	since, err := s.Change.Repo.Since(ctx, change.Base{Commit: commit})
	if err != nil {
		return nil, err
	}
	p := *s.Project
	p.Cache = store.Cache(p.Cache.Path("done")) // the copy of this subject's own base is in use
	later, err := NewSubject(ctx, &p, since, s.Emit)
	if err != nil {
		return nil, err
	}
	defer later.Close()
	later.Seed, later.Leeway, later.checks = s.Seed, s.Leeway, All()
	if _, err := later.suite.get(func() (*Suite, error) { return s.Suite(ctx) }); err != nil {
		return nil, err
	}
	_, _ = later.workspace.get(func() (*gotest.Workspace, error) { return s.Workspace(ctx) }) // the check gets any error
	r, err := later.checks[slices.IndexFunc(later.checks, func(c Check) bool { return c.Name == "kept" })].Run(ctx, later)
	return r.Findings, err
}
