// Package process starts programs so that none outlives pawl, nor leaves children behind.
package process

import (
	"context"
	"os"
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

// Tethered is Shell for a line whose programs must end even if pawl is killed, when the
// system would end only the shell. Calling release ends them too.
func Tethered(ctx context.Context, line string) (cmd *exec.Cmd, release func(), err error) {
	if runtime.GOOS == "windows" {
		return Shell(ctx, line), func() {}, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	// The read returns when pawl's end closes, and 0 is the shell's own process group.
	cmd = Shell(ctx, "( (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & ); exec 3<&-; "+line)
	cmd.ExtraFiles = []*os.File{r}
	return cmd, func() { _, _ = r.Close(), w.Close() }, nil
}

// Shell is Command for a line of the system's shell.
func Shell(ctx context.Context, line string) *exec.Cmd {
	if runtime.GOOS == "windows" {
		return Command(ctx, "cmd", "/C", line)
	}
	return Command(ctx, "sh", "-c", line)
}
