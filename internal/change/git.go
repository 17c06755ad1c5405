// Package change asks git what the present change is: which commit is its
// base, which files differ from there, and on which lines.
package change

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// A Repo is a git repository, seen from a project's root.
type Repo struct {
	Root   string // the project's root
	Top    string // the top of the working tree
	GitDir string
	// Prefix leads from Top to Root, and ends in a slash unless it is empty.
	Prefix  string
	Shallow bool

	env []string
}

// Open finds the repository that holds the project at root.
func Open(ctx context.Context, root string) (*Repo, error) {
	r := &Repo{Root: root}
	out, err := r.Git(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix", "--is-shallow-repository")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, event.Misusef("install git; `pawl run` works without it", "git is not installed, and pawl needs it to tell what changed")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, event.Misusef("run `git init` and commit; `pawl run` works without git", "%s is not in a git repository, so there is no change to judge", root)
	case err != nil:
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 4 {
		return nil, fmt.Errorf("git rev-parse: unexpected answer %q", out)
	}
	r.Top, r.GitDir, r.Prefix, r.Shallow = lines[0], lines[1], lines[2], lines[3] == "true"
	return r, nil
}

// Git runs git in the project's root and returns its output without the last newline.
func (r *Repo) Git(ctx context.Context, args ...string) (string, error) {
	out, err := r.pipe(ctx, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

func (r *Repo) pipe(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin = r.Root, stdin
	// Replacement objects would let a local ref rewrite what the base holds.
	cmd.Env = append(WithoutRepoEnv(os.Environ()), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
	cmd.Env = append(cmd.Env, r.env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return out, nil
}

// WithoutRepoEnv drops the variables by which git points a hook at its repository.
// They are wrong from a subfolder, and a test that runs git would follow them.
func WithoutRepoEnv(env []string) []string {
	var kept []string
	for _, entry := range env {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX":
		default:
			kept = append(kept, entry)
		}
	}
	return kept
}

// Commit returns the commit that rev names, or "" if there is none.
func (r *Repo) Commit(ctx context.Context, rev string) string {
	commit, _ := r.Git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	return commit
}

// Branch returns the name of the branch checked out, or "" on a detached HEAD.
func (r *Repo) Branch(ctx context.Context) string {
	ref, _ := r.Git(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}

// Files lists the project's tracked files and those untracked that git does not ignore.
func (r *Repo) Files(ctx context.Context) ([]string, error) {
	out, err := r.Git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	return split(out), err
}

// FilesAt lists the project's files in a commit. An empty commit has none.
func (r *Repo) FilesAt(ctx context.Context, commit string) ([]string, error) {
	if commit == "" {
		return nil, nil
	}
	out, err := r.Git(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
	return split(out), err
}

// ReadAt returns the content of files in a commit, by path from the project's
// root. A file that is not there has no entry.
func (r *Repo) ReadAt(ctx context.Context, commit string, paths ...string) (map[string][]byte, error) {
	files := map[string][]byte{}
	if commit == "" || len(paths) == 0 {
		return files, nil
	}
	var in strings.Builder
	for _, path := range paths {
		if strings.Contains(path, "\n") {
			return nil, event.Misusef("rename the file", "%q has a line break in its name", path)
		}
		fmt.Fprintf(&in, "%s:./%s\n", commit, path)
	}
	out, err := r.pipe(ctx, strings.NewReader(in.String()), "cat-file", "--batch=%(objecttype) %(objectsize)")
	if err != nil {
		return nil, err
	}
	answers := bufio.NewReader(bytes.NewReader(out))
	for _, path := range paths {
		header, err := answers.ReadString('\n')
		if err != nil {
			return nil, fmt.Errorf("git cat-file: reading %s: %w", path, err)
		}
		kind, number, _ := strings.Cut(strings.TrimSpace(header), " ")
		size, err := strconv.Atoi(number)
		if err != nil { // "<name> missing"
			continue
		}
		content := make([]byte, size+1)
		if _, err := io.ReadFull(answers, content); err != nil {
			return nil, fmt.Errorf("git cat-file: reading %s: %w", path, err)
		}
		if kind == "blob" {
			files[path] = content[:size]
		}
	}
	return files, nil
}

func split(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
