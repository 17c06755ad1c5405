package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/check"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/store"
)

// NeedPerson refuses unless a person is there to answer. Call it before any slow work.
func (s *Session) NeedPerson() error {
	remedy := "stop, and ask a person to run `pawl " + s.Started.Command + "` in a terminal of their own"
	if variable := CodingAgent(); variable != "" {
		return event.Misusef(remedy, "only a person may do this, and %s shows a coding agent's environment", variable)
	}
	if s.Ask == nil {
		return event.Misusef(remedy, "only a person may do this, and there is no terminal to ask on")
	}
	return nil
}

// ErrDeclined is the error of a question that a person did not answer with yes.
var ErrDeclined = errors.New("not approved; nothing was written")

// Approve asks a person the question and, on yes, appends the entry to the ledger and
// makes the other edits, all or none. It fills in the entry's author, time and signature.
func (s *Session) Approve(ctx context.Context, subject *check.Subject, question string, e ledger.Entry, also ...store.Edit) error {
	if err := s.NeedPerson(); err != nil {
		return err
	}
	repo := subject.Change.Repo
	ident, err := repo.Git(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return event.Misusef("set them with `git config user.name NAME` and `git config user.email EMAIL`", "the ledger says who approved, and git does not know your name and email")
	}
	signers, err := subject.Signers(ctx)
	if err != nil {
		return err
	}
	if !s.Ask(question) {
		return cmp.Or(ctx.Err(), ErrDeclined)
	}
	e.By, e.At = ident[:strings.LastIndexByte(ident, '>')+1], time.Now().UTC().Truncate(time.Second)
	var sign func(string) (string, error)
	if signers != nil {
		sign = func(payload string) (string, error) { return signers.Sign(ctx, signingKey(ctx, repo), e.By, payload) }
	}
	edit, err := ledger.Append(subject.Project.Tree, e, sign)
	if err != nil {
		return err
	}
	if _, err := repo.Git(ctx, "-c", "core.fsmonitor=false", "--no-literal-pathspecs", "check-ignore", "-q", edit.Path); err == nil {
		return event.Misusef("take it out of .gitignore", "git ignores %s, so an approval there would never count", edit.Path)
	}
	return s.Write(ctx, append([]store.Edit{edit}, also...))
}

// signingKey is $PAWL_SIGNING_KEY, or the SSH key that git signs with, or ssh's default.
func signingKey(ctx context.Context, repo *change.Repo) string {
	key := os.Getenv("PAWL_SIGNING_KEY")
	if format, _ := repo.Git(ctx, "config", "gpg.format"); key == "" && format == "ssh" {
		key, _ = repo.Git(ctx, "config", "--type=path", "user.signingKey")
	}
	home, _ := os.UserHomeDir()
	return cmp.Or(key, filepath.Join(home, ".ssh", "id_ed25519"))
}

// ApproveEditOptions are the arguments of `pawl approve edit`.
type ApproveEditOptions struct {
	Paths    []string
	Base     string
	Refactor bool
}

// ApproveEdit records a person's consent to the present content of the files behind findings.
func ApproveEdit(ctx context.Context, s *Session, o ApproveEditOptions) error {
	if err := s.NeedPerson(); err != nil {
		return err
	}
	subject, err := s.subject(ctx, CheckOptions{Base: o.Base, Refactor: o.Refactor})
	if err != nil {
		return err
	}
	findings, err := check.Settleable(ctx, subject)
	if err != nil {
		return err
	}
	files, review, used := map[string][]byte{}, &strings.Builder{}, map[string]bool{}
	for _, f := range findings {
		chosen := slices.DeleteFunc(slices.Clone(f.Files), func(file string) bool {
			i := slices.IndexFunc(o.Paths, func(typed string) bool {
				_, inside := store.Inside(s.project.Typed(typed), s.project.Abs(file))
				return inside || filepath.ToSlash(typed) == file
			})
			if i >= 0 {
				used[o.Paths[i]] = true
			}
			return i < 0 && len(o.Paths) > 0
		})
		for _, file := range chosen {
			if files[file], err = s.project.Read(file); err != nil {
				return err
			}
		}
		if len(chosen) > 0 {
			fmt.Fprintf(review, "%s: %s\n  %s\n", f.Check, f.At, f.Message)
		}
	}
	if i := slices.IndexFunc(o.Paths, func(typed string) bool { return !used[typed] }); i >= 0 {
		return event.Misusef("run `pawl approve edit` with no path to see what waits", "no finding waits for an approval of %s", o.Paths[i])
	}
	if len(files) == 0 {
		s.Emit(event.Note{Message: "nothing waits for an approval"})
		return nil
	}
	var committed map[string][]byte
	if repo := subject.Change.Repo; repo.Commit(ctx, "HEAD") != "" {
		if committed, err = repo.ReadAt(ctx, "HEAD", slices.Collect(maps.Keys(files))...); err != nil {
			return err
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if f, changed := subject.Change.File(file); changed {
			f.New = files[file] // what is shown is what is recorded
			review.WriteString("\n" + f.Patch())
			// A frozen file is often new since the base, and then its one edit is lost in the whole.
			if last := committed[file]; last != nil && f.New != nil && store.Lines(last) != store.Lines(f.Old) && store.Lines(last) != store.Lines(f.New) {
				review.WriteString("\nOf that, since the last commit:\n" + change.File{Path: file, Old: last, New: f.New}.Patch())
			}
		} else {
			fmt.Fprintf(review, "\n%s has not changed.\n", file)
		}
	}
	s.Emit(event.Text{Text: review.String()})
	question := fmt.Sprintf("Approve these %d files as they are now?", len(files))
	if len(files) == 1 {
		question = "Approve this file as it is now?"
	}
	return s.Approve(ctx, subject, question, ledger.NewEdit(files, time.Now()))
}
