// Package rig holds what the benchmarks share: a built pawl, a way to measure a
// command, and generated projects to run it on.
package rig

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Root is the folder of pawl's repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

var built struct {
	sync.Once
	output []byte
	err    error
}

// Pawl builds pawl from this checkout, once a process, and returns its path.
func Pawl(tb testing.TB) string {
	tb.Helper()
	path := filepath.Join(Root(), "bench", ".bin", "pawl")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	built.Do(func() {
		built.output, built.err = exec.Command("go", "build", "-C", Root(), "-o", path, "./cmd/pawl").CombinedOutput()
	})
	if built.err != nil {
		tb.Fatalf("building pawl: %v\n%s", built.err, built.output)
	}
	return path
}

// A Command is a program to measure.
type Command struct {
	Dir   string
	Args  []string // the program first
	Env   []string // added to the benchmark's own
	Stdin string
	// Exit is the exit code that it must end with, or AnyExit.
	Exit int
}

// AnyExit accepts every exit code.
const AnyExit = -1

// A Result is what a command cost.
type Result struct {
	Wall time.Duration
	// CPU is user and system time, of the command and the children that it waited for.
	CPU time.Duration
	// Peak is the resident memory, in bytes, of the largest of those processes. It is 0 on Windows.
	Peak int64
	// OwnPeak is that of the command's own process, sampled every few milliseconds. It is 0 outside Linux.
	OwnPeak        int64
	Stdout, Stderr string
	Exit           int
}

// Run runs the command to its end. A wrong exit code fails the benchmark: what
// went wrong is not worth timing.
func (c Command) Run(tb testing.TB) Result {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), c.Env...)
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	ownPeak := watchMemory(cmd.Process.Pid)
	err := cmd.Wait()
	wall, state := time.Since(start), cmd.ProcessState
	r := Result{
		Wall: wall, CPU: state.UserTime() + state.SystemTime(), Peak: peak(state), OwnPeak: ownPeak(),
		Stdout: stdout.String(), Stderr: stderr.String(), Exit: state.ExitCode(),
	}
	if c.Exit != AnyExit && r.Exit != c.Exit {
		tb.Fatalf("%q: exit code %d, want %d (%v)\n%s%s", c.Args, r.Exit, c.Exit, err, tail(r.Stdout), tail(r.Stderr))
	}
	return r
}

func tail(s string) string { return s[max(0, len(s)-4000):] }

// Median returns the result with the middle wall time.
func Median(results []Result) Result {
	return slices.SortedFunc(slices.Values(results), func(a, b Result) int { return int(a.Wall - b.Wall) })[len(results)/2]
}

// Compare runs the two in turn, so that a change in the machine's load falls on
// both, and returns each one's median.
func Compare(rounds int, ours, peer func() Result) (Result, Result) {
	var a, b []Result
	for range rounds {
		a, b = append(a, ours()), append(b, peer())
	}
	return Median(a), Median(b)
}

// Report gives both wall times, and ours as a multiple of the peer's in wall and CPU time.
func Report(b *testing.B, ours, peer Result) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Wall.Seconds(), "pawl-s")
	b.ReportMetric(peer.Wall.Seconds(), "peer-s")
	b.ReportMetric(ours.Wall.Seconds()/peer.Wall.Seconds(), "wall/peer")
	b.ReportMetric(ours.CPU.Seconds()/peer.CPU.Seconds(), "cpu/peer")
}

// Write puts files, named by slash-separated paths, under dir.
func Write(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			tb.Fatal(err)
		}
	}
}

// Commit records all of dir on the branch main, making the repository if need be.
func Commit(tb testing.TB, dir string) {
	tb.Helper()
	git := []string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"}
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-q", "--allow-empty", "-m", "bench"}} {
		Command{Dir: dir, Args: slices.Concat(git, args)}.Run(tb)
	}
}
