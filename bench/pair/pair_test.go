//go:build unix

// Package pair measures how soon `pawl pair` takes a keystroke.
package pair

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

const rounds = 15

// BenchmarkPrompt times from the start of the process until a key that was typed at once has been
// drawn, on a screen whose status bar says that the suite is running. The peer is `node -e 0`: the
// least that a terminal assistant which runs on Node can take.
func BenchmarkPrompt(b *testing.B) {
	pawl := rig.Pawl(b)
	provider := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { b.Error("starting called the model") }))
	defer provider.Close()
	for _, packages := range []int{10, 1000} {
		b.Run(fmt.Sprint(packages, "-packages"), func(b *testing.B) {
			dir := b.TempDir()
			files := map[string]string{"go.mod": "module shop\n\ngo 1.26\n"}
			for i := range packages {
				files[fmt.Sprintf("p%d/p_test.go", i)] = "package p\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\nfunc TestSlow(*testing.T) { time.Sleep(time.Minute) }\n"
			}
			rig.Write(b, dir, files)
			rig.Commit(b, dir)
			env := []string{"TERM=xterm-256color", "PAWL_CACHE=" + b.TempDir(), "XDG_CONFIG_HOME=" + b.TempDir(),
				"PAWL_AI_PROVIDER=anthropic", "ANTHROPIC_API_KEY=dummy-key", "PAWL_AI_BASE_URL=" + provider.URL}
			var ours, peer []rig.Result
			for range rounds {
				ours = append(ours, rig.Result{Wall: timeToPrompt(b, pawl, dir, env)})
				if node, err := exec.LookPath("node"); err == nil {
					peer = append(peer, rig.Command{Args: []string{node, "-e", "0"}}.Run(b))
				}
			}
			median := rig.Median(ours).Wall
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median.Seconds()*1000, "prompt-ms")
			if len(peer) > 0 {
				b.ReportMetric(float64(median)/float64(rig.Median(peer).Wall), "x-node")
			}
		})
	}
}

func timeToPrompt(b *testing.B, pawl, dir string, env []string) time.Duration {
	cmd := exec.CommandContext(b.Context(), pawl, "pair", "--format=pretty")
	cmd.Dir, cmd.Env = dir, append(cmd.Environ(), env...)
	start := time.Now()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		b.Fatal(err)
	}
	defer tty.Close() //nolint:errcheck // nothing is buffered
	var seen []byte
	await := func(text string) {
		for chunk := make([]byte, 4096); !bytes.Contains(seen, []byte(text)); {
			n, err := tty.Read(chunk)
			if seen = append(seen, chunk[:n]...); err != nil {
				b.Fatalf("no %q in %q: %v", text, seen, err)
			}
		}
	}
	await("\x1b[?") // pawl has the terminal, which no longer echoes by itself
	_, _ = tty.WriteString("§")
	await("§")
	await("running")
	took := time.Since(start)
	_, _ = tty.WriteString("\x03\x04") // clear the input, and quit
	_, _ = io.Copy(io.Discard, tty)
	if err := cmd.Wait(); err != nil {
		b.Fatal(err)
	}
	return took
}
