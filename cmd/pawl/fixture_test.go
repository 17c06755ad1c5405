package main

import (
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

// fixture unpacks a project that several scripts share into a folder of its name, and commits it there.
func fixture(ts *testscript.TestScript, _ bool, args []string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "fixture", args[0]+".txtar"))
	ts.Check(err)
	ts.Check(txtar.Write(archive, ts.MkAbs(args[0])))
	ts.Check(ts.Chdir(args[0]))
	commit(ts, false, nil)
}

// undo takes the working tree back to the last commit.
func undo(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "reset", "-q", "--hard"))
	ts.Check(ts.Exec("git", "clean", "-qfdx"))
}
