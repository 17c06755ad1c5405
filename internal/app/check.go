package app

import (
	"context"
	"math/rand/v2"

	"github.com/pawlspec/pawl/internal/check"
)

// CheckOptions are the arguments of `pawl check`.
type CheckOptions struct {
	Only, Skip   []string
	Base         string
	Seed         int64
	CoverProfile string
	Refactor     bool
}

// Checks returns the table of checks.
func Checks() []check.Check { return check.All() }

// Check says whether the present change is done.
func Check(ctx context.Context, s *Session, o CheckOptions) error {
	checks, err := check.Select(o.Only, o.Skip)
	if err != nil {
		return err
	}
	subject, err := s.subject(ctx, o)
	if err != nil {
		return err
	}
	if err := check.Run(ctx, subject, checks); err != nil {
		return err
	}
	if len(checks) == len(check.All()) {
		if err := s.rememberCheck(ctx, subject); err != nil {
			return err
		}
	}
	if s.Actionable() > 0 || len(checks) < len(check.All()) || o.Base != "" {
		return nil
	}
	return subject.Change.Repo.RememberPass(ctx, subject.Change.Base, subject.Project.Cache)
}

// subject gathers what the checks judge.
func (s *Session) subject(ctx context.Context, o CheckOptions) (*check.Subject, error) {
	c, err := s.Change(ctx, o.Base)
	if err != nil {
		return nil, err
	}
	subject, err := check.NewSubject(ctx, s.project, c, s.Emit)
	if err != nil {
		return nil, err
	}
	if o.Seed == 0 && subject.Project.Config.Go.Shuffle {
		o.Seed = 1 + rand.Int64N(99999)
	}
	s.Started.Seed = o.Seed
	subject.Seed, subject.Refactor = o.Seed, o.Refactor
	if o.CoverProfile != "" {
		subject.CoverProfile = s.project.Typed(o.CoverProfile)
	}
	return subject, nil
}
