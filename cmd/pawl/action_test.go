package main

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v4"
)

// actionStep writes the script of one of the GitHub Action's steps to a file: action-step NAME FILE.
func actionStep(ts *testscript.TestScript, _ bool, args []string) {
	var action struct {
		Runs struct {
			Steps []struct{ Name, Run string }
		}
	}
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(ts.Getenv("PAWL_SOURCE")+"/action.yml")), &action))
	for _, step := range action.Runs.Steps {
		if step.Name == args[0] {
			ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(step.Run), 0o666))
			return
		}
	}
	ts.Fatalf("the action has no step %q", args[0])
}
