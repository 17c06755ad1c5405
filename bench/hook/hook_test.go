// Package hook measures pawl's hooks as a coding agent calls them: a new process for each event.
package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

const (
	files     = 50_000
	contracts = 500
	rounds    = 31
)

const feature = "@draft @wip\nFeature: Quota\n  Scenario: Some is left\n    Given a quota of 5\n    When 2 are used\n    Then 3 are left\n"

const test = `package quota

import "testing"

func TestQuota(t *testing.T) {
	t.Run("[scenario: quota/Some is left]", func(t *testing.T) {
		if left := Left(5, 2); left != 3 {
			t.Errorf("%d are left, want 3", left)
		}
	})
}
`

type project struct {
	dir string
	env []string
}

func open(b *testing.B, dir string) project {
	p := project{dir, []string{"PAWL_CACHE=" + b.TempDir(), "PATH=" + filepath.Dir(rig.Pawl(b)) + string(os.PathListSeparator) + os.Getenv("PATH")}}
	rig.Commit(b, dir)
	p.run(b, "git", "config", "user.name", "bench")
	p.run(b, "git", "config", "user.email", "bench@example.com")
	p.run(b, rig.Pawl(b), "init", "--host", "claude")
	return p
}

func (p project) run(b *testing.B, args ...string) {
	rig.Command{Dir: p.dir, Env: p.env, Args: args}.Run(b)
}

// hook sends an event through the shell, as the host does.
func (p project) hook(b *testing.B, exit int, event, tool string, input map[string]string) rig.Result {
	payload, err := json.Marshal(map[string]any{"hook_event_name": event, "session_id": "s", "cwd": p.dir, "tool_name": tool, "tool_input": input, "tool_use_id": "1"})
	if err != nil {
		b.Fatal(err)
	}
	return rig.Command{Dir: p.dir, Env: p.env, Args: []string{"sh", "-c", "pawl hook claude || exit 2"}, Stdin: string(payload), Exit: exit}.Run(b)
}

// large makes the repository. Every contract is approved and unfinished, which is the
// most that there can be to protect, and one is red.
func large(b *testing.B) project {
	dir := b.TempDir()
	rig.Write(b, dir, map[string]string{
		"go.mod": "module example.com/quota\n\ngo 1.26.0\n", "features/quota.feature": feature,
		"quota/quota.go": "package quota\n\nfunc Left(quota, used int) int {\n\treturn 0\n}\n",
	})
	p := open(b, dir)
	rig.Approve(b, p.dir, p.env, "spec", "quota")
	rest := map[string]string{}
	for _, name := range []string{"features/quota.feature", ".pawl/approvals/features/quota.feature.jsonl"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			b.Fatal(err)
		}
		for i := range contracts - 1 {
			other := fmt.Sprintf("quota%d.feature", i)
			rest[strings.Replace(name, "quota.feature", other, 1)] = strings.ReplaceAll(string(data), "quota.feature", other)
		}
	}
	rig.Write(b, dir, map[string]string{"quota/quota_test.go": test})
	rig.Approve(b, p.dir, p.env, "red", "quota")
	for i := range files {
		rest[fmt.Sprintf("data/%d/%d/%d.txt", i/2000, i/50, i)] = fmt.Sprint(i % 50)
	}
	rig.Write(b, dir, rest)
	time.Sleep(2 * time.Second) // git and pawl both read a file again while it is too fresh to tell by its time
	p.run(b, "git", "add", "-A")
	p.run(b, "git", "commit", "-qnm", "contracts")
	p.run(b, "git", "checkout", "-qb", "work")
	p.hook(b, 0, "SessionStart", "", nil)
	p.hook(b, 0, "UserPromptSubmit", "", nil)
	return p
}

// BenchmarkLarge compares each hook with starting Node.js, which is the least that a hook written for it costs.
func BenchmarkLarge(b *testing.B) {
	if _, err := exec.LookPath("node"); err != nil {
		b.Skip("it needs node")
	}
	p := large(b)
	edit := func(file, old, with string) map[string]string {
		return map[string]string{"file_path": filepath.Join(p.dir, file), "old_string": old, "new_string": with}
	}
	for _, c := range []struct {
		name, event, tool string
		input             map[string]string
		exit              int
	}{
		{"before/read", "PreToolUse", "Read", map[string]string{"file_path": "pawl.toml"}, 0},
		{"before/edit", "PreToolUse", "Edit", edit("quota/quota.go", "return 0", "return quota - used"), 0},
		{"before/frozen", "PreToolUse", "Edit", edit("quota/quota_test.go", "!= 3", "!= 0"), 2},
		{"before/shell", "PreToolUse", "Bash", map[string]string{"command": "cd quota && go test ./... 2>&1 | tail -20"}, 0},
		{"stop/unchanged", "Stop", "", nil, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			ours, peer := rig.Compare(rounds, func() rig.Result {
				r := p.hook(b, c.exit, c.event, c.tool, c.input)
				if r.Stdout != "" || c.exit != 0 && !strings.Contains(r.Stderr, "is frozen") {
					b.Fatal(r.Stdout, r.Stderr)
				}
				return r
			}, func() rig.Result { return rig.Command{Args: []string{"node", "-e", "0"}}.Run(b) })
			rig.Report(b, ours, peer)
			b.ReportMetric(ours.CPU.Seconds(), "pawl-cpu-s")
		})
	}
}

// BenchmarkAfterEdit compares the findings for a new edit to a package of over 5,000 lines with `go vet` on it.
func BenchmarkAfterEdit(b *testing.B) {
	p := open(b, rig.Module{Packages: 1, Functions: 400}.Generate(b))
	n := 0
	write := func(body string) map[string]string {
		n++
		text := fmt.Sprintf("package p000\n\nimport \"fmt\"\n\nfunc New%d() string { return %s }\n", n, body)
		rig.Write(b, p.dir, map[string]string{"p000/new.go": text})
		return map[string]string{"file_path": "p000/new.go", "content": text}
	}
	for _, c := range [][3]string{{"clean", `fmt.Sprint(1)`, ""}, {"vet", `fmt.Sprintf("%d", "")`, "(vet)"}, {"type", `fmt.Sprint`, "(type)"}} {
		b.Run(c[0], func(b *testing.B) {
			ours, peer := rig.Compare(7, func() rig.Result {
				r := p.hook(b, 0, "PostToolUse", "Write", write(c[1]))
				if !strings.Contains(r.Stdout, c[2]) || c[2] == "" && r.Stdout != "" {
					b.Fatalf("got %q, want %q", r.Stdout, c[2])
				}
				return r
			}, func() rig.Result {
				write(c[1])
				return rig.Command{Dir: p.dir, Args: []string{"go", "vet", "./p000"}, Exit: rig.AnyExit}.Run(b)
			})
			rig.Report(b, ours, peer)
			b.ReportMetric(ours.CPU.Seconds(), "pawl-cpu-s")
		})
	}
}
