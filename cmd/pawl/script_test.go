package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pawl": main})
}

// TestScript runs the scripts under testdata/script. Beside testscript's own, they have:
//
//	exits CODE PROGRAM ARG...  run a program, and require that exit code
//	commit [MESSAGE]           commit everything, making a repository on main if need be
//	replace FILE OLD NEW       replace the first OLD, which must be there; \n is a newline
//	fixture NAME               unpack testdata/fixture/NAME.txtar into NAME, go there and commit
//	undo                       take the working tree back to the last commit
//	person CODE ANSWER ARG...  run pawl on a terminal, type the answer, and require that exit code
//	rerun N                    run the Nth rerun_argv of the last stdout; any exit code
//	agent CODE MOVE ARG...     put a coding agent's move to `pawl hook claude`; see agent
//	[full]                     PAWL_FULL is set: third-party modules and programs may be used
//	[runners]                  $PAWL_RUNNERS holds what .ci/setup.d/runners.sh installs
//	$PAWL_SOURCE               the root of this module
func TestScript(t *testing.T) { runScripts(t, filepath.Join("testdata", "script")) }

func runScripts(t *testing.T, dir string, adjust ...func(*testscript.Params)) {
	if os.Getenv("PAWL_NO_SCRIPTS") != "" {
		t.Skip("PAWL_NO_SCRIPTS is set")
	}
	out, err := exec.CommandContext(t.Context(), "go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	var goEnv map[string]string
	if err := json.Unmarshal(out, &goEnv); err != nil {
		t.Fatal(err)
	}
	params := testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			// Beside the work folder, so that a script's repository does not hold them.
			home, err := os.MkdirTemp(filepath.Dir(env.WorkDir), "home")
			env.Defer(func() { _ = os.RemoveAll(home) })
			env.Vars = append(env.Vars,
				"HOME="+home, "TMPDIR="+home, "PAWL_CACHE="+filepath.Join(home, "cache"),
				"PAWL_SOURCE="+filepath.Dir(goEnv["GOMOD"]), "GOTOOLCHAIN=local", "GOTELEMETRY=off",
				"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(env.WorkDir),
				"GIT_AUTHOR_NAME=tester", "GIT_AUTHOR_EMAIL=tester@example.com",
				"GIT_COMMITTER_NAME=tester", "GIT_COMMITTER_EMAIL=tester@example.com")
			for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB"} {
				env.Setenv(name, goEnv[name])
			}
			for _, name := range []string{"PAWL_CONFORMANCE", "PAWL_RUNNERS", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY"} {
				env.Setenv(name, os.Getenv(name))
			}
			return err
		},
		Condition: func(name string) (bool, error) {
			if name == "runners" {
				return os.Getenv("PAWL_RUNNERS") != "", nil
			} else if name != "full" {
				return false, errors.New("unknown condition")
			}
			return os.Getenv("PAWL_FULL") != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "commit": commit, "replace": replace, "rerun": rerun, "person": person, "fixture": fixture, "undo": undo, "agent": agent, "action-step": actionStep,
		},
	}
	for _, f := range adjust {
		f(&params)
	}
	testscript.Run(t, params)
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func commit(ts *testscript.TestScript, _ bool, args []string) {
	if ts.Exec("git", "rev-parse", "--git-dir") != nil {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	}
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", append(args, "commit")[0]))
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	text, old, with := ts.ReadFile(args[0]), strings.ReplaceAll(args[1], `\n`, "\n"), strings.ReplaceAll(args[2], `\n`, "\n")
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, with, 1)), 0o666))
}

func rerun(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		var e struct {
			Argv []string `json:"rerun_argv"`
		}
		ts.Check(json.Unmarshal([]byte(line), &e))
		if len(e.Argv) == 0 {
			continue
		}
		if n--; n == 0 {
			_ = ts.Exec("pawl", e.Argv...) // the script judges by the output
			return
		}
	}
	ts.Fatalf("stdout has too few reruns")
}
