package change

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pawlspec/pawl/internal/store"
)

// Fingerprint returns a text that differs whenever the project at root has another commit
// checked out, or a file that git does not ignore has been written. It needs only r.Root.
func (r *Repo) Fingerprint(ctx context.Context) (string, error) {
	var head, untracked string
	var tracked []string
	var group errgroup.Group
	group.Go(func() (err error) {
		if head = r.Commit(ctx, "HEAD"); head == "" {
			tracked, err = r.Files(ctx)
		} else {
			tracked, err = r.differing(ctx, head)
		}
		return err
	})
	group.Go(func() (err error) {
		untracked, err = r.Git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		return err
	})
	if err := group.Wait(); err != nil {
		return "", err
	}
	var stamps strings.Builder
	for _, path := range slices.Sorted(slices.Values(append(tracked, split(untracked)...))) {
		if stamps.WriteString("\x00" + path); !strings.HasSuffix(path, "/") {
			if info, err := os.Lstat(filepath.Join(r.Root, path)); err == nil {
				fmt.Fprintln(&stamps, "", info.Size(), store.Changed(info).UnixNano())
			}
		}
	}
	return store.Digest(head, stamps.String()), nil
}
