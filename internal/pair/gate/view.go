// Package gate owns what a model may see of a project, and what it may write there.
package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// MaxFile is the size in bytes past which a model may neither read nor write a file.
const MaxFile = 1 << 20

// A View is the files that a model may see, at one moment: those of the project that git
// does not ignore, apart from links and files that by their names hold secrets.
type View struct {
	Project *project.Project
	// Stamp changes whenever one of the files does.
	Stamp string

	modified map[string]time.Time
	// drafted are files as they would be after edits that are not on disk. Nil is a removal.
	drafted map[string][]byte
	gitArgs []string
}

// Look lists the project's files.
func Look(ctx context.Context, p *project.Project) (*View, error) {
	v := &View{Project: p, modified: map[string]time.Time{}}
	list := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	out, err := v.git(ctx, list...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, event.Misusef("install git", "git is not installed, and pawl needs it to tell which files are ignored")
	} else if err != nil && strings.Contains(err.Error(), "not a git repository") {
		// An empty repository in the cache lets git read the .gitignore files all the same.
		empty := p.Shared.Path("empty.git")
		if _, err = os.Stat(filepath.Join(empty, "config")); err != nil {
			_, err = v.git(ctx, "init", "--quiet", "--bare", empty)
		}
		if v.gitArgs = []string{"--git-dir=" + empty, "--work-tree=" + p.Root}; err == nil {
			out, err = v.git(ctx, list...)
		}
	}
	if err != nil {
		return nil, err
	}
	var stamp strings.Builder
	for file := range strings.SplitSeq(out, "\x00") {
		_, cached := store.Inside(string(p.Shared), p.Abs(file))
		if info, err := os.Lstat(p.Abs(file)); err == nil && info.Mode().IsRegular() && !cached && !secret(file) {
			v.modified[file] = info.ModTime()
			fmt.Fprintln(&stamp, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	v.Stamp = store.Digest(stamp.String())
	return v, nil
}

func secret(file string) bool {
	name := strings.ToLower(path.Base(file))
	return strings.HasPrefix(name, ".env") || slices.Contains([]string{".netrc", ".npmrc", "id_rsa", "id_ed25519"}, name) ||
		slices.Contains([]string{".env", ".pem", ".key", ".p12", ".pfx"}, path.Ext(name))
}

func (v *View) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(v.gitArgs, args)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = v.Project.Root, &stderr
	cmd.Env = append(change.WithoutRepoEnv(os.Environ()), "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// With returns the view as it would be after the edits.
func (v *View) With(edits []store.Edit) *View {
	after := *v
	after.drafted = map[string][]byte{}
	for _, e := range edits {
		after.drafted[e.Path] = e.New
	}
	return &after
}

// Has reports whether a path from the root is that of a file in view.
func (v *View) Has(file string) bool {
	if content, ok := v.drafted[file]; ok {
		return content != nil
	}
	_, ok := v.modified[file]
	return ok
}

// Files returns the paths that keep accepts, in order. Vendored code and pawl's library are left out.
func (v *View) Files(keep func(file string) bool) (files []string) {
	for file := range v.modified {
		files = append(files, file)
	}
	for file := range v.drafted {
		files = append(files, file)
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !v.Has(file) || borrowed(file) || !keep(file) })
	slices.Sort(files)
	return slices.Compact(files)
}

func borrowed(file string) bool {
	return under(file, "vendor") || under(file, "node_modules") || under(file, library.Folder)
}

func under(file, folder string) bool { return strings.Contains("/"+file, "/"+folder+"/") }

// Clean returns a path that a model gave as one from the root, if it lies within.
func (v *View) Clean(given string) (string, error) {
	file, inside := store.Inside(v.Project.Root, v.Project.Abs(strings.ReplaceAll(given, `\`, "/")))
	if !inside {
		return "", fmt.Errorf("%s is outside the project", given)
	}
	return file, nil
}

// Read returns the content of a file in view.
func (v *View) Read(given string) ([]byte, error) {
	file, err := v.Clean(given)
	if err != nil {
		return nil, err
	}
	if !v.Has(file) || v.linked(file) { // whether an ignored file exists is not told
		return nil, fmt.Errorf("%s is not one of the project's files, or it is ignored", given)
	}
	if content, ok := v.drafted[file]; ok {
		return content, nil
	}
	if info, err := os.Stat(v.Project.Abs(file)); err == nil && info.Size() > MaxFile {
		return nil, fmt.Errorf("%s is over 1 MB", file)
	}
	return os.ReadFile(v.Project.Abs(file))
}

// Text is Read for a file of text, with plain line ends.
func (v *View) Text(given string) (string, error) {
	data, err := v.Read(given)
	if text := store.Lines(data); !strings.Contains(text, "\x00") {
		return text, err
	}
	return "", fmt.Errorf("%s is not text", given)
}

// linked reports whether a link lies on the way to a file, which need not exist.
func (v *View) linked(file string) bool {
	for ; file != "."; file = path.Dir(file) {
		if info, err := os.Lstat(v.Project.Abs(file)); err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			return true
		}
	}
	return false
}

// Latest returns the file that was touched last among those that keep accepts, or "". Times
// mean little after a checkout, so uncommitted work comes first, and then the last commits.
func (v *View) Latest(ctx context.Context, keep func(file string) bool) string {
	newest := func(files []string) (best string) {
		for _, file := range files {
			if v.Has(file) && !borrowed(file) && keep(file) && (best == "" || v.modified[file].After(v.modified[best])) {
				best = file
			}
		}
		return best
	}
	// With no commit yet these fail, and times decide.
	changed, err := v.git(ctx, "diff", "-z", "--name-only", "--relative", "HEAD", "--")
	if err == nil {
		added, _ := v.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		if file := newest(strings.Split(changed+added, "\x00")); file != "" {
			return file
		}
		committed, _ := v.git(ctx, "log", "-z", "-50", "--name-only", "--relative", "--format=", "--", ".")
		for file := range strings.SplitSeq(committed, "\x00") {
			if newest([]string{file}) != "" {
				return file
			}
		}
	}
	return newest(v.Files(keep))
}
