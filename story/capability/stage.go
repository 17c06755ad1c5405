package capability

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"
)

// A Stage says how far an open change has come.
type Stage struct {
	// Started is set once a task is ticked.
	Started bool
	// InForce is set once its deltas replace the main specs' scenarios: when a person has
	// approved it, or, with approvals off, when it is started.
	InForce bool
	// Unfinished is set while approvals are on and it lacks the last.
	Unfinished bool
}

// Stages returns the stage of each open change.
//
// It reads pawl.toml and the ledger itself, so that plain go test runs the same scenarios
// as pawl. It trusts both: that they are honest is for `pawl check` to say.
func (f *Folder) Stages() (map[string]Stage, error) {
	home, approvals, err := f.project()
	if err != nil {
		return nil, err
	}
	stages := map[string]Stage{}
	for _, change := range f.Changes {
		started, err := f.Started(change)
		if err != nil {
			return nil, err
		}
		stage := Stage{Started: started, InForce: started}
		if approvals {
			action, err := f.lastApproval(home, change)
			if err != nil {
				return nil, err
			}
			stage = Stage{Started: started || action == "done", InForce: action != "", Unfinished: action != "done"}
		}
		stages[change] = stage
	}
	return stages, nil
}

// project finds the folder that holds pawl.toml, and whether that turns approvals on.
func (f *Folder) project() (home string, approvals bool, err error) {
	for home = path.Dir(f.Dir); ; home = path.Join(home, "..") {
		if data, err := f.Read(path.Join(home, "pawl.toml")); data != nil || err != nil {
			return home, asksApproval(string(data)), err
		}
		if _, err := os.Lstat(f.Abs(path.Join(home, ".git"))); err == nil || f.Abs(home) == f.Abs(home+"/..") {
			return home, false, nil
		}
	}
}

// asksApproval looks for the one key of pawl.toml that the library needs, which has no TOML parser.
func asksApproval(config string) bool {
	bare := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "")
	for _, line := range strings.Split(config, "\n") {
		if line, _, _ = strings.Cut(line, "#"); strings.Contains(bare.Replace(line), "approvals=true") {
			return true
		}
	}
	return false
}

// lastApproval returns the last approval in a change's ledger that still stands, or "".
func (f *Folder) lastApproval(home, change string) (action string, err error) {
	contract := strings.TrimPrefix(f.Abs(f.Path("changes", change)), f.Abs(home))
	ledger := path.Join(home, ".pawl/approvals", strings.ReplaceAll(contract, string(os.PathSeparator), "/")+".jsonl")
	d, err := f.Doc(ledger)
	if err != nil {
		return "", err
	}
	for i, line := range d.Lines {
		var entry struct {
			Action string
			Lists  struct{ Phase []string }
		}
		if !line.Blank() && json.Unmarshal([]byte(line.Text), &entry) != nil {
			return "", &Error{ledger, i + 1, "the ledger is damaged; restore it with git"}
		}
		switch entry.Action {
		case "spec", "red", "done":
			action = entry.Action
		case "reopen": // it may go back only as far as specified
			if action = ""; slices.Contains(entry.Lists.Phase, "specified") {
				action = "spec"
			}
		}
	}
	return action, nil
}
