//go:build unix

package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// KillGroup kills a started command and whatever it started.
func KillGroup(cmd *exec.Cmd) error {
	if syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) != nil {
		return os.ErrProcessDone
	}
	return nil
}

// Inherit lets a command have f, and returns the number by which it finds it.
func Inherit(cmd *exec.Cmd, f *os.File) (string, error) {
	cmd.ExtraFiles = append(cmd.ExtraFiles, f)
	return strconv.Itoa(2 + len(cmd.ExtraFiles)), nil
}
