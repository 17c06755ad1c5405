package main

import (
	"errors"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// person runs pawl on a terminal. What the terminal showed becomes the script's stdout.
func person(ts *testscript.TestScript, _ bool, args []string) {
	onTerminal(ts, args[0], args[1], exec.Command("pawl", args[2:]...))
}

func onTerminal(ts *testscript.TestScript, want, answer string, cmd *exec.Cmd) {
	ts.Check(ts.Exec("env", "-0"))
	cmd.Dir = ts.MkAbs(".")
	cmd.Env = append(strings.Split(strings.TrimSuffix(ts.ReadFile("stdout"), "\x00"), "\x00"), "TERM=dumb")
	terminal, err := pty.Start(cmd)
	ts.Check(err)
	defer terminal.Close() //nolint:errcheck // nothing is buffered
	_, err = io.WriteString(terminal, strings.ReplaceAll(answer, `\n`, "\n")+"\n")
	ts.Check(err)
	shown, _ := io.ReadAll(terminal) // a terminal ends with an error
	_, err = io.WriteString(ts.Stdout(), strings.ReplaceAll(string(shown), "\r\n", "\n"))
	ts.Check(err)
	if err := cmd.Wait(); !errors.As(err, new(*exec.ExitError)) {
		ts.Check(err)
	}
	if code := strconv.Itoa(cmd.ProcessState.ExitCode()); code != want {
		ts.Fatalf("exit code %s, want %s", code, want)
	}
}
