//go:build unix && !linux

package process

import (
	"os"
	"syscall"
)

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// Discard frees the disk under part of a file that a program is writing, where the system can.
func Discard(*os.File, int64, int64) {}
