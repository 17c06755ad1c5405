//go:build unix

package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Writable returns the cache, or a stand-in among the temporary files if the user's own cannot
// be written, as in a coding agent's sandbox. It then finds Go's build cache a place there too.
func (c Cache) Writable() Cache {
	if os.Getenv("PAWL_CACHE") != "" || writable(string(c)) {
		return c
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("pawl-%d", os.Getuid()))
	_ = os.Mkdir(dir, 0o700) // what is there is checked next, since any user could have made it
	info, err := os.Lstat(dir)
	if err != nil || info.Mode()&^fs.ModeSetgid != fs.ModeDir|0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return c
	}
	if !writable(cmp.Or(os.Getenv("GOCACHE"), filepath.Join(filepath.Dir(string(c)), "go-build"))) {
		_ = os.Setenv("GOCACHE", filepath.Join(dir, "go-build"))
	}
	return Cache(dir)
}

// writable reports whether a folder can be written, or made.
func writable(dir string) bool {
	const forWriting = 2
	err := syscall.Access(dir, forWriting)
	if errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		return writable(filepath.Dir(dir))
	}
	return err == nil
}
