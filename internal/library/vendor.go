package library

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/store"
)

// vendor returns the edits that `go mod vendor` would make once the copy is written, if the
// module vendors. Files of modules whose version stays are kept, since people patch them.
func (r resolver) vendor(ctx context.Context, copied []store.Edit) ([]store.Edit, error) {
	folder := path.Join(r.Dir, "vendor")
	before, err := r.files.Read(path.Join(folder, "modules.txt"))
	if err != nil || before == nil || strings.HasPrefix(string(before), "## workspace") {
		return nil, err
	}
	if err := r.writeOverlay(copied); err != nil {
		return nil, err
	}
	err = r.run(ctx, r.files.Abs(r.Dir), "mod", "vendor", "-modfile="+r.path("go.mod"), "-overlay="+r.path("overlay.json"), "-o", r.path("vendor"))
	if err != nil {
		return nil, fmt.Errorf("cannot vendor the modules that the library needs, so nothing was written: %w", err)
	}
	fresh := store.Tree{Root: r.path("vendor")}
	after, err := fresh.Read("modules.txt")
	if err != nil {
		return nil, err
	}
	moved := movedModules(store.Lines(before), string(after))
	names, err := fileNames(fresh.Root, r.files.Abs(folder))
	var edits []store.Edit
	for _, name := range names {
		old, oldErr := r.files.Read(path.Join(folder, name))
		now, nowErr := fresh.Read(name)
		err = errors.Join(err, oldErr, nowErr)
		if old == nil || name == "modules.txt" || moved(name) {
			edits = append(edits, store.Edit{Path: path.Join(folder, name), Old: old, New: now})
		}
	}
	return edits, err
}

func (r resolver) writeOverlay(edits []store.Edit) error {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for i, e := range edits {
		var stand string
		if e.New != nil {
			stand = r.path(strconv.Itoa(i) + ".overlay")
			if err := os.WriteFile(stand, e.New, 0o600); err != nil {
				return err
			}
		}
		overlay.Replace[r.files.Abs(e.Path)] = stand
	}
	data, _ := json.Marshal(overlay)
	return os.WriteFile(r.path("overlay.json"), data, 0o600)
}

// movedModules returns a test for the files of modules whose line in modules.txt has changed.
func movedModules(before, after string) func(name string) bool {
	moved := map[string]bool{}
	for line := range strings.Lines(after) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[0] == "#" {
			moved[fields[1]] = moved[fields[1]] || !strings.Contains(before, line)
		}
	}
	return func(name string) bool {
		for ; name != "."; name = path.Dir(name) {
			if is, isModule := moved[name]; isModule {
				return is
			}
		}
		return false
	}
}

// fileNames lists the files that are in any of the folders, by their paths from there.
func fileNames(dirs ...string) (names []string, err error) {
	for _, dir := range dirs {
		err = errors.Join(err, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				names = append(names, name)
			}
			return err
		}))
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
