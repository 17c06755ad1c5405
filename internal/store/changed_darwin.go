package store

import (
	"io/fs"
	"syscall"
	"time"
)

// Changed returns when a file was last changed in any way. Unlike its ModTime, no program can set it.
func Changed(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}
