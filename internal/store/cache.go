package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/pawlspec/pawl/internal/event"
)

// A Cache is a folder of things that pawl can work out again.
type Cache string

// UserCache returns $PAWL_CACHE, or else pawl's folder in the user's cache.
func UserCache() (Cache, error) {
	if dir := os.Getenv("PAWL_CACHE"); dir != "" {
		abs, err := filepath.Abs(dir)
		return Cache(abs), err
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", event.Misusef("set PAWL_CACHE to a folder that pawl may write", "no cache folder: %v", err)
	}
	return Cache(filepath.Join(dir, "pawl")), nil
}

// Self tells this build of pawl from others. It belongs in the key of any verdict,
// since another pawl might come to another one.
func Self() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Sprint(os.Getpid())
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// Project returns the part of the cache that belongs to the project at root.
func (c Cache) Project(root string) Cache {
	return Cache(c.Path("projects", filepath.Base(root)+"-"+Digest(root)[:12]))
}

// Path names a file in the cache.
func (c Cache) Path(elem ...string) string {
	return filepath.Join(append([]string{string(c)}, elem...)...)
}

// Put stores data under a name, with a checksum. It skips the sync that
// WriteFile pays for, since Get notices a torn entry.
func (c Cache) Put(name string, data []byte) error {
	sum := sha256.Sum256(data)
	return c.PutFile(name, append(sum[:], data...))
}

// PutFile stores data as it is, for other programs to read at Path(name).
func (c Cache) PutFile(name string, data []byte) error {
	path := c.Path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return unwritable(err)
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return unwritable(err)
	}
	_, err = f.Write(data)
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return unwritable(err)
	}
	return nil
}

// Get returns what Put stored. A missing or damaged entry is a miss.
func (c Cache) Get(name string) ([]byte, bool) {
	data, err := os.ReadFile(c.Path(name))
	if err != nil || len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != [sha256.Size]byte(data) {
		return nil, false
	}
	return data[sha256.Size:], true
}

// Save is Put for a value, as JSON.
func Save[T any](c Cache, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.Put(name, data)
}

// Load is Get for a value that Save stored.
func Load[T any](c Cache, name string) (T, bool) {
	var value, zero T
	data, ok := c.Get(name)
	if !ok || json.Unmarshal(data, &value) != nil {
		return zero, false
	}
	return value, true
}

// Scratch makes a folder for one job, which the caller removes. It also sweeps
// away the folders that killed pawls left more than a day ago.
func (c Cache) Scratch() (string, error) {
	if err := os.MkdirAll(c.Path("tmp"), 0o700); err != nil {
		return "", unwritable(err)
	}
	c.Sweep("tmp", 24*time.Hour)
	dir, err := os.MkdirTemp(c.Path("tmp"), "")
	if err != nil {
		return "", unwritable(err)
	}
	return dir, nil
}

// Sweep removes the entries of a folder that have not changed for the given time.
func (c Cache) Sweep(folder string, age time.Duration) {
	entries, _ := os.ReadDir(c.Path(folder))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.RemoveAll(c.Path(folder, entry.Name()))
		}
	}
}

// Lock waits until no other pawl holds the named lock. A kill releases it.
func (c Cache) Lock(ctx context.Context, name string) (unlock func(), err error) {
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return nil, unwritable(err)
	}
	lock := flock.New(c.Path(name + ".lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

func unwritable(err error) error {
	return fmt.Errorf("cannot write pawl's cache (PAWL_CACHE moves it): %w", err)
}
