package change

import (
	"cmp"
	"context"
	"os"
	"strings"
)

// Export makes dir hold the whole repository as of a commit, and nothing else. It keeps
// its own index, so it writes only what differs, and nothing in the repository.
func (r *Repo) Export(ctx context.Context, commit, dir, index string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	_ = os.Remove(index + ".lock") // left by a kill; the caller holds the real lock
	there := &Repo{Root: dir, env: []string{"GIT_DIR=" + r.GitDir, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + index}}
	settings := []string{"-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "submodule.recurse=false"}
	if _, err := there.Git(ctx, append(settings, "read-tree", "-u", "--reset", cmp.Or(commit, "--empty"))...); err != nil {
		return err
	}
	_, err := there.Git(ctx, append(settings, "clean", "-qffdx")...)
	return err
}

// An Untracked is a file or folder of the project whose content git does not hold.
type Untracked struct {
	Path      string
	Submodule bool // otherwise it is ignored
}

// Outside lists the project's ignored files and folders, and its submodules.
func (r *Repo) Outside(ctx context.Context) ([]Untracked, error) {
	ignored, err := r.Git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	var found []Untracked
	for _, path := range split(ignored) {
		found = append(found, Untracked{Path: path})
	}
	tracked, err := r.Git(ctx, "ls-files", "-z", "--stage")
	for _, entry := range split(tracked) {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			found = append(found, Untracked{path, true})
		}
	}
	return found, err
}
