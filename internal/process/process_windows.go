package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }

// KillGroup kills a started command and whatever it started.
func KillGroup(cmd *exec.Cmd) error {
	if cmd.ProcessState != nil { // its number may be another's by now
		return os.ErrProcessDone
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}

// Inherit lets a command have f, and returns the number by which it finds it.
func Inherit(cmd *exec.Cmd, f *os.File) (string, error) {
	handle := syscall.Handle(f.Fd())
	cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, handle)
	return strconv.FormatUint(uint64(handle), 10), syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
}

// Discard frees the disk under part of a file that a program is writing, where the system can.
func Discard(*os.File, int64, int64) {}
