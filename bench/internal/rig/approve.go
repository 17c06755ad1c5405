package rig

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/creack/pty"
)

// Approve runs `pawl approve` in a generated project, and answers yes on a terminal.
// Of the benchmark's own environment it keeps only what git and go need.
func Approve(tb testing.TB, dir string, env []string, args ...string) {
	tb.Helper()
	cmd := exec.Command(Pawl(tb), append([]string{"approve"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"TERM=dumb", "GIT_AUTHOR_NAME=bench", "GIT_AUTHOR_EMAIL=bench@example.com"}
	for _, name := range []string{"PATH", "HOME", "GOCACHE"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	cmd.Env = append(cmd.Env, env...)
	terminal, err := pty.Start(cmd)
	if err != nil {
		tb.Fatal(err)
	}
	defer func() { _ = terminal.Close() }()
	fmt.Fprintln(terminal, "y")
	shown, _ := io.ReadAll(terminal) // a terminal ends with an error
	if err := cmd.Wait(); err != nil {
		tb.Fatalf("%v\n%s", err, shown)
	}
}
