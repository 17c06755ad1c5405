package change

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

// FilesIn is Files for some folders only.
func (r *Repo) FilesIn(ctx context.Context, dirs []string) ([]string, error) {
	out, err := r.Git(ctx, append([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate", "--"}, dirs...)...)
	return split(out), err
}

// Within is Since for those files under dirs that keep chooses. It is for reports that
// must be quick, and takes git's word for which tracked files have changed.
func (r *Repo) Within(ctx context.Context, base Base, dirs []string, keep func(path string) bool) (*Change, error) {
	queries := [][]string{{"ls-files", "-z", "--others", "--exclude-standard"}, {"ls-files", "-z", "--cached"}}
	if base.Commit != "" {
		queries[1] = []string{"diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--relative", "--ignore-submodules", base.Commit}
	}
	var answers [2]string
	var group errgroup.Group
	for i, query := range queries {
		group.Go(func() (err error) {
			answers[i], err = r.Git(ctx, slices.Concat(query, []string{"--"}, dirs)...)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(split(answers[0]+answers[1]), func(path string) bool { return !keep(path) })
	slices.Sort(paths)
	return r.compare(ctx, base, slices.Compact(paths))
}
