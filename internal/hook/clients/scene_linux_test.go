package clients

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/sys/unix"

	"github.com/pawlspec/pawl/internal/process"
	"github.com/pawlspec/pawl/internal/store"
)

// builtPawl, in the environment, says that this process is inside the namespace, and where pawl is.
const builtPawl = "PAWL_CLIENTS_BIN"

// unavailable says why the tests cannot run, if they cannot.
var unavailable string

func TestMain(m *testing.M) {
	var err error
	switch {
	case os.Getenv(builtPawl) != "":
		err = raiseLoopback()
	case os.Getenv("PAWL_FULL") == "" || os.Getenv("PAWL_CLIENTS") == "":
		unavailable = "it needs PAWL_FULL, and the coding agents in PAWL_CLIENTS"
	default:
		if err = isolated(); err == nil {
			return
		}
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	m.Run()
}

// isolated builds pawl, and runs these tests again in a network namespace of their own.
func isolated() error {
	bin, err := os.MkdirTemp("", "pawl-clients")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(bin) }()
	if out, err := exec.Command("go", "build", "-o", bin, "../../../cmd/pawl").CombinedOutput(); err != nil {
		return fmt.Errorf("building pawl: %w\n%s", err, out)
	}
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), builtPawl+"="+bin)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if a := cmd.SysProcAttr; os.Geteuid() != 0 {
		a.Cloneflags |= syscall.CLONE_NEWUSER
		a.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		a.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("the clients run only in a network namespace, and none could be made: %w", err)
	}
	return cmd.Wait()
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, _ := unix.NewIfreq("lo") // the name is short enough
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// A scene is one client in a scratch project, with a home of its own.
type scene struct {
	*testing.T
	client
	root, home string
	env        []string
	// tools is the PATH without pawl.
	tools string
}

// each runs f for every client that is installed, in a project whose contract is specified.
func each(t *testing.T, f func(*scene)) {
	if unavailable != "" {
		t.Skip(unavailable)
	}
	for _, c := range clients() {
		t.Run(c.name, func(t *testing.T) {
			if _, err := os.Stat(filepath.Join(os.Getenv("PAWL_CLIENTS"), c.name)); err != nil {
				t.Skip("it is not in PAWL_CLIENTS")
			}
			s := &scene{T: t, client: c, root: store.Resolve(t.TempDir()), home: t.TempDir(), tools: os.Getenv("PAWL_CLIENTS")}
			for _, name := range []string{"node", "go", "git", "sh"} {
				path, err := exec.LookPath(name)
				s.must(err)
				s.tools += ":" + filepath.Dir(path)
			}
			cache, err := exec.Command("go", "env", "GOCACHE").Output()
			s.must(err)
			s.env = []string{"HOME=" + s.home, "TMPDIR=" + s.home, "GOCACHE=" + strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local", "GOPROXY=off", "TERM=dumb"}
			s.usePawl(os.Getenv(builtPawl))
			archive, err := txtar.ParseFile("../../../cmd/pawl/testdata/fixture/quota.txtar")
			s.must(err)
			s.must(txtar.Write(archive, s.root))
			s.sh(`git init -q -b main && git config user.name tester && git config user.email tester@example.com &&
				pawl init --host ` + c.name + ` && git add -A && git commit -qnm start && git checkout -qb work`)
			s.person("approve", "spec", "quota")
			f(s)
		})
	}
}

func (s *scene) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s *scene) usePawl(folder string) { s.env = append(s.env, "PATH="+folder+":"+s.tools) }

func (s *scene) write(path, content string) { s.must(store.WriteFile(path, []byte(content), 0o777)) }

func (s *scene) abs(path string) string { return filepath.Join(s.root, path) }

func (s *scene) sh(command string) string {
	s.Helper()
	cmd := process.Shell(s.Context(), command)
	cmd.Dir, cmd.Env = s.root, s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

// person runs pawl on a terminal, and answers yes.
func (s *scene) person(args ...string) {
	s.Helper()
	cmd := exec.Command(filepath.Join(os.Getenv(builtPawl), "pawl"), args...)
	cmd.Dir, cmd.Env = s.root, s.env
	terminal, err := pty.Start(cmd)
	s.must(err)
	defer func() { _ = terminal.Close() }()
	_, err = terminal.WriteString("y\n")
	s.must(err)
	var shown strings.Builder
	_, _ = terminal.WriteTo(&shown) // a terminal ends with an error
	if err := cmd.Wait(); err != nil {
		s.Fatalf("pawl %s: %v\n%s", args, err, &shown)
	}
}

// play gives the client a prompt, and has the model answer by the scripts, to their end.
func (s *scene) play(prompt string, scripts map[string][]step) (turns int) {
	s.Helper()
	m := &model{t: s.T, scripts: scripts, last: map[string]string{}}
	server := httptest.NewServer(m)
	defer server.Close()
	env, args := s.setUp(s, server.URL)
	if folder := os.Getenv("PAWL_RECORD"); folder != "" && !strings.Contains(s.Name(), "WithoutPawl") {
		s.write(filepath.Join(s.home, "bin/pawl"), fmt.Sprintf("#!/bin/sh\n[ \"$2\" = %s ] || exec %[2]s \"$@\"\np=$(cat)\nprintf '%%s\\n' \"$p\" | sed 's|%s|/project|g; s|%s|/home|g' >> %s\nprintf %%s \"$p\" | %[2]s \"$@\"\n",
			s.name, filepath.Join(os.Getenv(builtPawl), "pawl"), s.root, s.home, filepath.Join(folder, s.name+".jsonl")))
		s.usePawl(filepath.Join(s.home, "bin"))
	}
	ctx, cancel := context.WithTimeout(s.Context(), 6*time.Minute)
	defer cancel()
	cmd := process.Command(ctx, filepath.Join(os.Getenv("PAWL_CLIENTS"), s.name), append(args, prompt)...)
	cmd.Dir, cmd.Env = s.root, slices.Concat(env, s.env)
	out, err := cmd.CombinedOutput()
	_ = process.KillGroup(cmd) // what it has left running
	m.mu.Lock()
	defer m.mu.Unlock()
	for agent, left := range m.scripts {
		if len(left) > 0 || err != nil {
			s.Fatalf("%v: agent %q had %d steps to go. The client said:\n%s", err, agent, len(left), out)
		}
	}
	return m.turns
}

// then is the step that makes a move once the model has been told something.
func then(told string, mv move) step {
	return step{told: told, move: func([]string) move { return mv }}
}
