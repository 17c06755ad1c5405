//go:build !linux && !darwin

package store

import (
	"io/fs"
	"time"
)

// Changed returns when a file was last changed, as far as this system tells.
func Changed(info fs.FileInfo) time.Time { return info.ModTime() }
