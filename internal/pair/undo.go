package pair

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/store"
)

// progress is how far a refactoring has come. It is saved before each write to
// the tree, so that the next pawl can undo what a killed one had not yet kept.
type progress struct {
	Version int      `json:"version"`
	Kept    []string `json:"kept"`
	// Tried names the steps that are not known to be green yet, and Edits are theirs, in order.
	Tried []string `json:"tried"`
	Edits []edit   `json:"edits"`
}

const progressFile = "refactor-progress"

// lockRefactoring returns false if another pawl is refactoring this project.
func (p *Pair) lockRefactoring(ctx context.Context) (unlock func(), ok bool, err error) {
	brief, stop := context.WithTimeout(ctx, 500*time.Millisecond)
	defer stop()
	unlock, err = p.project.Cache.Lock(brief, "refactor")
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, false, nil
	}
	return unlock, err == nil, err
}

// repair ends a refactoring that was killed.
func (p *Pair) repair(ctx context.Context) error {
	if _, err := os.Stat(p.project.Cache.Path(progressFile)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	unlock, ok, err := p.lockRefactoring(ctx)
	if !ok {
		return err
	}
	defer unlock()
	return p.repairLocked(ctx)
}

func (p *Pair) repairLocked(ctx context.Context) error {
	killed, ok := store.Load[progress](p.project.Cache, progressFile)
	if !ok || killed.Version != 1 {
		return nil
	}
	p.say(console.Warn, "The last refactoring here did not get to finish.")
	return p.settle(ctx, killed)
}

// settle undoes what was tried and not kept, and says how things stand.
func (p *Pair) settle(ctx context.Context, made progress) error {
	edits, clash, err := reverse(p.project.Tree, made.Edits)
	if err == nil && clash == "" {
		err = p.project.Apply(context.WithoutCancel(ctx), edits)
	}
	if err != nil { // the progress stays, for the next start to try again
		return fmt.Errorf("undoing the last step: %w", err)
	}
	for _, step := range made.Kept {
		p.say(console.Good, "Kept: %s", step)
	}
	if clash != "" {
		saved := "before-refactor/" + time.Now().Format("20060102-150405")
		for _, e := range slices.Backward(made.Edits) {
			if e.Old != nil {
				err = errors.Join(err, p.project.Cache.PutFile(saved+"/"+e.Path, e.Old))
			}
		}
		if err == nil {
			err = os.Remove(p.project.Cache.Path(progressFile))
		}
		return errors.Join(fmt.Errorf("%q is neither verified nor undone, since you have edited the same lines of %s; the files as they were before it are in %s",
			made.Tried[0], clash, p.project.Cache.Path(saved)), err)
	}
	for _, step := range made.Tried {
		p.say(console.Warn, "Undone: %s", step)
	}
	if len(made.Kept)+len(made.Tried) == 0 {
		p.say(console.Faint, "Nothing was changed.")
	}
	if err := os.Remove(p.project.Cache.Path(progressFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// reverse returns the edits that undo those made, around whatever a person has
// written since. If the two touch the same lines, it names that file instead.
func reverse(tree store.Tree, made []edit) (edits []edit, clash string, err error) {
	draft := offer.NewDraft(tree)
	for _, e := range slices.Backward(made) {
		now, err := draft.Read(e.Path)
		if err != nil {
			return nil, "", err
		}
		back, ok := unmake(e, now)
		if !ok {
			return nil, e.Path, nil
		}
		if err := draft.Write(e.Path, back, ""); err != nil {
			return nil, "", err
		}
	}
	return draft.Edits(), "", nil
}

func unmake(e edit, now []byte) ([]byte, bool) {
	same := func(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
	switch {
	case same(now, e.New), same(now, e.Old):
		return e.Old, true
	case e.Old == nil || e.New == nil || now == nil:
		return nil, false
	}
	both, ok := udiff.Merge(udiff.Lines(string(e.New), string(now)), udiff.Lines(string(e.New), string(e.Old)))
	back, err := udiff.Apply(string(e.New), both)
	return []byte(back), ok && err == nil
}

// squash returns one edit for each file that a series of edits changes.
func squash(series []edit) (edits []edit) {
	for _, e := range series {
		if i := slices.IndexFunc(edits, func(other edit) bool { return other.Path == e.Path }); i >= 0 {
			edits[i].New = e.New
		} else {
			edits = append(edits, e)
		}
	}
	return slices.DeleteFunc(edits, func(e edit) bool { return e.Action() == "unchanged" })
}
