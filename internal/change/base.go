package change

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// A Base is the commit that a change is measured from.
type Base struct {
	Commit string // empty in a repository with no commits
	Reason string
}

// Short is the name that reports give the base.
func (b Base) Short() string { return cmp.Or(b.Commit[:min(7, len(b.Commit))], "none") }

// InCI reports whether pawl runs in continuous integration.
func InCI() bool {
	return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(os.Getenv("CI")))
}

const deepen = "fetch the history (`fetch-depth: 0` for actions/checkout, `GIT_DEPTH: 0` on GitLab, or `git fetch --unshallow`), or give --base REV"

// Base chooses the base. rev is the value of --base, and may be empty.
func (r *Repo) Base(ctx context.Context, rev string, cache store.Cache) (Base, error) {
	if rev != "" {
		commit := r.Commit(ctx, rev)
		if commit == "" {
			remedy := "name a commit, branch or tag that `git log` can show"
			if r.Shallow {
				remedy = deepen
			}
			return Base{}, event.Misusef(remedy, "the base %q is not a commit in this repository", rev)
		}
		// A branch that has moved on holds work that is not part of this change.
		return Base{cmp.Or(r.forkPoint(ctx, commit), commit), "--base " + rev}, nil
	}
	head := r.Commit(ctx, "HEAD")
	if head == "" {
		return Base{Reason: "no commits yet"}, nil
	}
	name, refs, err := r.defaultBranch(ctx)
	if err != nil {
		return Base{}, err
	}
	branch := cmp.Or(r.Branch(ctx), os.Getenv("CI_COMMIT_BRANCH"))
	upstream := "@{upstream}"
	if branch == "" && name != "" && !InCI() && r.Commit(ctx, "refs/heads/"+name) == head { // detaching lets no commit off
		branch, upstream = name, name+upstream
	}
	if name != "" && branch != name {
		if fork := r.forkPoint(ctx, refs...); fork != "" {
			return Base{fork, "fork point from " + name}, nil
		}
		if r.Shallow || len(refs) == 0 {
			return Base{}, event.Misusef(deepen, "the base is missing: this clone does not reach the fork point from %s", name)
		}
		return Base{}, event.Misusef("give --base REV", "the base is missing: this branch shares no history with %s", name)
	}
	if before := pushedOnto(); before != "" {
		if commit := r.Commit(ctx, before); commit != "" {
			return Base{commit, "the commit before the push"}, nil
		}
		return Base{}, event.Misusef(deepen, "the base is missing: this clone lacks %.7s, the commit before the push", before)
	}
	if InCI() && r.Shallow {
		return Base{}, event.Misusef(deepen, "the base is missing: this clone is shallow")
	}
	if fork := r.forkPoint(ctx, upstream); fork != "" {
		return Base{fork, "upstream of " + branch}, nil
	}
	if passed, ok := cache.Get(passedEntry); ok {
		if fork := r.forkPoint(ctx, string(passed)); fork != "" {
			return Base{fork, "last commit at which check passed"}, nil
		}
	} else if _, err := os.Stat(cache.Path(passedEntry)); err == nil { // HEAD would let off whatever was committed since
		return Base{}, event.Misusef("give --base REV, or delete "+cache.Path(passedEntry)+" to judge from HEAD", "the record of the last commit at which check passed is damaged")
	}
	return Base{head, "HEAD"}, nil
}

// forkPoint returns the newest commit that the working tree shares with any of revs.
func (r *Repo) forkPoint(ctx context.Context, revs ...string) string {
	if len(revs) == 0 {
		return ""
	}
	// During a merge the working tree already holds the other side.
	if _, err := os.Stat(r.GitDir + "/MERGE_HEAD"); err == nil {
		var forks []string
		for _, side := range []string{"HEAD", "MERGE_HEAD"} {
			if fork, err := r.Git(ctx, append([]string{"merge-base", side}, revs...)...); err == nil {
				forks = append(forks, fork)
			}
		}
		newest, _ := r.Git(ctx, append([]string{"merge-base", "--independent"}, forks...)...)
		fork, _, _ := strings.Cut(newest, "\n")
		return fork
	}
	fork, _ := r.Git(ctx, append([]string{"merge-base", "HEAD"}, revs...)...)
	return fork
}

// defaultBranch returns the branch that changes merge into, and its local and remote refs.
func (r *Repo) defaultBranch(ctx context.Context) (name string, refs []string, err error) {
	out, err := r.Git(ctx, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes/origin", "refs/remotes/upstream")
	if err != nil {
		return "", nil, err
	}
	targets := map[string]string{}
	for line := range strings.Lines(out) {
		ref, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		targets[ref] = target
	}
	refsOf := func(name string) []string {
		return slices.DeleteFunc([]string{"refs/heads/" + name, "refs/remotes/origin/" + name, "refs/remotes/upstream/" + name}, func(ref string) bool {
			_, exists := targets[ref]
			return !exists
		})
	}
	name = strings.TrimPrefix(targets["refs/remotes/origin/HEAD"], "refs/remotes/origin/")
	if InCI() {
		name = cmp.Or(os.Getenv("GITHUB_BASE_REF"), os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
			os.Getenv("CI_DEFAULT_BRANCH"), readGitHubEvent().Repository.DefaultBranch, name)
	}
	if name != "" {
		return name, refsOf(name), nil
	}
	for _, name := range []string{"main", "master", "trunk", "develop"} {
		if refs := refsOf(name); len(refs) > 0 {
			return name, refs, nil
		}
	}
	return "", nil, nil
}

type gitHubEvent struct {
	Before     string `json:"before"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
}

func readGitHubEvent() gitHubEvent {
	var e gitHubEvent
	if data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(data, &e) // an event without these fields says nothing about the base
	}
	return e
}

// pushedOnto returns the commit that a CI push started from, if this is one.
func pushedOnto() string {
	before := os.Getenv("CI_COMMIT_BEFORE_SHA")
	if os.Getenv("GITHUB_EVENT_NAME") == "push" {
		before = readGitHubEvent().Before
	}
	if !InCI() || strings.Trim(before, "0") == "" { // zeros stand for a new branch
		return ""
	}
	return before
}

const passedEntry = "passed"

// RememberPass records that check passed, so that HEAD can be a later base. It does
// not when uncommitted edits cover files of the commits judged: those were not seen.
func (r *Repo) RememberPass(ctx context.Context, base Base, cache store.Cache) error {
	head := r.Commit(ctx, "HEAD")
	if head == "" {
		return nil
	}
	if head != base.Commit {
		committed, err := r.differing(ctx, base.Commit, head)
		if err != nil {
			return err
		}
		uncommitted, err := r.candidates(ctx, head)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(committed, func(path string) bool { _, found := slices.BinarySearch(uncommitted, path); return found }) {
			return nil
		}
	}
	return cache.Put(passedEntry, []byte(head))
}
