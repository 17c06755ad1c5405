// Package watch says when files under a folder have been saved.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// quiet is how long the files must rest: one save can be several writes.
const quiet = 60 * time.Millisecond

// A Round does the work for some saved files, given as absolute paths. With none it does all of it.
type Round func(ctx context.Context, saved []string)

type watcher struct {
	*fsnotify.Watcher
	root, cache string
	// known holds each file's state when it was last acted on.
	known   map[string]string
	touched map[string]bool
	lost    bool // events were dropped, so any file may have changed
}

// Run calls round, and again after each save until ctx ends. Saving a source file ends
// the context of a round under way. Other files that change during one are taken for
// its own work, or a test that writes a log would start rounds without end.
func Run(ctx context.Context, root, cache string, round Round) error {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return cannotWatch(err)
	}
	defer notifier.Close() //nolint:errcheck // nothing more is wanted of it
	w := &watcher{Watcher: notifier, root: root, cache: cache, known: map[string]string{}, touched: map[string]bool{}}
	if err := w.add(root); err != nil {
		return err
	}
	w.take(func(string) bool { return true })
	for saved := []string(nil); ; {
		cut, err := w.during(ctx, saved, round)
		if err != nil || ctx.Err() != nil {
			return err
		}
		fresh := w.take(isSource)
		for len(fresh) == 0 && !cut && !w.lost {
			if err := w.settle(ctx, nil); err != nil || ctx.Err() != nil {
				return err
			}
			fresh = w.take(func(string) bool { return true })
		}
		switch {
		case w.lost, cut && saved == nil:
			saved, w.lost = nil, false
		case cut:
			saved = slices.Compact(slices.Sorted(slices.Values(append(saved, fresh...))))
		default:
			saved = fresh
		}
	}
}

// during runs a round, and reports whether a save cut it short.
func (w *watcher) during(ctx context.Context, saved []string, round Round) (cut bool, err error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	done := make(chan struct{})
	go func() {
		defer close(done)
		round(running, saved)
	}()
	for !cut && err == nil && ctx.Err() == nil {
		err = w.settle(ctx, done)
		select {
		case <-done:
			return false, err
		default:
		}
		for path := range w.touched {
			cut = cut || isSource(path) && w.known[path] != "" && w.known[path] != state(path)
		}
	}
	stop()
	<-done
	return cut, err
}

// settle waits for an event, or for until, and then for the files to rest.
func (w *watcher) settle(ctx context.Context, until <-chan struct{}) error {
	var rested, latest <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-rested:
			return nil
		case <-latest: // some file is written to without pause
			return nil
		case <-until:
			until = nil
		case err := <-w.Errors:
			if w.lost = true; !errors.Is(err, fsnotify.ErrEventOverflow) {
				return cannotWatch(err)
			}
		case e := <-w.Events:
			if e.Op == fsnotify.Chmod || w.ignored(e.Name) {
				continue
			}
			if err := w.note(e); err != nil {
				return err
			}
		}
		if rested = time.After(quiet); latest == nil {
			latest = time.After(10 * quiet)
		}
	}
}

func (w *watcher) note(e fsnotify.Event) error {
	if !e.Has(fsnotify.Rename) || w.known[e.Name] != "" {
		return w.add(e.Name)
	}
	for path := range w.known { // a folder has moved away
		if strings.HasPrefix(path, e.Name+string(filepath.Separator)) {
			w.touched[path] = true
		}
	}
	return nil
}

// add marks a file as touched, or watches a folder and marks all under it.
func (w *watcher) add(path string) error {
	return filepath.WalkDir(path, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err == nil && d.IsDir() && w.ignored(path):
			return fs.SkipDir
		case err == nil && d.IsDir():
			if err := w.Add(path); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
				return cannotWatch(err)
			}
		case !w.ignored(path):
			w.touched[path] = true
		}
		return nil
	})
}

// take returns the touched files that really changed and that count, and forgets the touches.
func (w *watcher) take(counts func(string) bool) (saved []string) {
	for _, path := range slices.Sorted(maps.Keys(w.touched)) {
		now := state(path)
		if now != w.known[path] && counts(path) {
			saved = append(saved, path)
		}
		if w.known[path] = now; now == "" {
			delete(w.known, path)
		}
	}
	clear(w.touched)
	return saved
}

// state is empty for what is not a file. A source file that is written again with the same text is unchanged.
func state(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if isSource(path) {
		if data, err := os.ReadFile(path); err == nil {
			return store.Digest(data)
		}
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func isSource(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return slices.Contains([]string{".go", ".feature", ".mod", ".work"}, filepath.Ext(name)) ||
		strings.HasSuffix(name, ".feature.md") || name == "spec.md" || name == "pawl.toml"
}

// ignored is true of hidden files, editors' own files, and folders that no one edits.
func (w *watcher) ignored(path string) bool {
	name := filepath.Base(path)
	return path != w.root && (strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasSuffix(name, "~") ||
		name == "node_modules" || path == w.cache)
}

func cannotWatch(err error) error {
	return event.Misusef("raise the system's limit on watched files (on Linux, fs.inotify.max_user_watches and max_user_instances)", "cannot watch the project: %v", err)
}
