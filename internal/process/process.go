// Package process starts programs so that none outlives pawl, nor leaves children behind.
package process

import (
	"context"
	"os/exec"
	"runtime"
	"time"
)

// Command is exec.CommandContext for a program in a process group of its own.
// Ending the context kills the whole group.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = attributes()
	cmd.Cancel = func() error { return KillGroup(cmd) }
	cmd.WaitDelay = 2 * time.Second // a child left running may hold the pipes open
	return cmd
}

// Shell is Command for a line of the system's shell.
func Shell(ctx context.Context, line string) *exec.Cmd {
	if runtime.GOOS == "windows" {
		return Command(ctx, "cmd", "/C", line)
	}
	return Command(ctx, "sh", "-c", line)
}
