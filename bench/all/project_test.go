//go:build unix

package all

import (
	"embed"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

//go:embed testdata
var testdata embed.FS

// A project is a generated module, and what has been measured on it.
type project struct {
	*testing.B
	name   string
	module rig.Module
	dir    string
	lines  int
	rows   []row
	// peers holds each peer's result, by its command and the situation.
	peers map[string]rig.Result
}

// An action does something once, and says what that cost.
type action func() rig.Result

// The peers, as command lines.
const (
	node      = "node -e 0"
	gitStatus = "git status"
	goTest    = "go test ./..."
	goCheck   = "go vet ./... && go test -race -cover ./..."
)

// The situations. Under edited, each run follows an edit that no cache has seen.
const (
	unchanged = "nothing changed"
	edited    = "one function edited"
)

func (p *project) create() {
	root := p.TempDir()
	if *keep != "" {
		root = filepath.Join(*keep, "pawl-bench-"+p.name)
		p.check(os.RemoveAll(root))
	}
	p.dir, p.peers = filepath.Join(root, "project"), map[string]rig.Result{}
	p.Setenv("PAWL_CACHE", filepath.Join(root, "cache"))
	files := p.module.Files()
	for _, text := range files {
		p.lines += strings.Count(text, "\n")
	}
	rig.Write(p, p.dir, files)
	p.commit()
	p.sh("git config user.name bench && git config user.email bench@example.com")()
}

func (p *project) check(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p *project) commit() { rig.Commit(p, p.dir) }
func (p *project) edit()   { rig.Write(p, p.dir, p.module.Edited("p000")) }
func (p *project) undo()   { p.sh("git reset -q --hard && git clean -qfd")() }

// put copies a file from testdata into the project.
func (p *project) put(from, to string) {
	data, err := testdata.ReadFile("testdata/" + from)
	p.check(err)
	rig.Write(p, p.dir, map[string]string{to: string(data)})
}

// sh runs a command line, with a shell only if it needs one.
func (p *project) sh(line string) action {
	args := strings.Fields(line)
	if strings.ContainsAny(line, "&'") {
		args = []string{"sh", "-c", line}
	}
	return func() rig.Result { return rig.Command{Dir: p.dir, Args: args}.Run(p) }
}

// person runs pawl on a terminal, and answers yes.
func (p *project) person(command string) action {
	return func() rig.Result {
		cmd := exec.CommandContext(p.Context(), "pawl", strings.Fields(command)...)
		cmd.Dir, cmd.Env = p.dir, append(os.Environ(), "TERM=dumb")
		start := time.Now()
		terminal, err := pty.Start(cmd)
		p.check(err)
		defer terminal.Close() //nolint:errcheck // nothing is buffered
		_, err = terminal.WriteString("y\n")
		p.check(err)
		shown, _ := io.ReadAll(terminal) // a terminal ends with an error
		if err := cmd.Wait(); err != nil {
			p.Fatalf("pawl %s: %v\n%s", command, err, shown)
		}
		return rig.Result{Wall: time.Since(start), CPU: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), Stdout: string(shown)}
	}
}

// repeat gives the median of up to nine runs, and starts none after two seconds.
func (p *project) repeat(situation string, do action) rig.Result {
	var results []rig.Result
	for start := time.Now(); len(results) < 9 && time.Since(start) < 2*time.Second; {
		if situation == edited {
			p.edit()
		}
		results = append(results, do())
	}
	return rig.Median(results)
}

// add records a row, and times its peer unless an earlier row has.
func (p *project) add(r row) {
	key := r.peer
	if r.situation == edited {
		key += edited
	}
	_, known := p.peers[key]
	if _, err := exec.LookPath(strings.Fields(r.peer + " none")[0]); r.peer != "" && err == nil && !known {
		p.peers[key] = p.repeat(r.situation, p.sh(r.peer))
	}
	r.theirs = p.peers[key]
	p.rows = append(p.rows, r)
	if testing.Verbose() {
		p.Log(p.name, r.via, r.command, r.situation, r.cells())
	}
}

// cli times a command that can be repeated.
func (p *project) cli(command, situation, peer string) {
	p.add(row{via: "CLI", command: command, situation: situation, peer: peer, ours: p.repeat(situation, p.sh("pawl "+command))})
}

// once times a command that moves the project on, and returns what it printed.
func (p *project) once(command, situation string) string {
	do := p.sh("pawl " + command)
	if strings.HasPrefix(command, "approve") || strings.HasPrefix(command, "reopen") {
		do = p.person(command)
	}
	result := do()
	p.add(row{via: "CLI", command: command, situation: situation, ours: result})
	return result.Stdout
}
