// Package guard decides what a coding agent's tool call may do. It works out the call's
// writes, and holds them to the rules of the contracts and to those that keep pawl itself in place.
package guard

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

// The agents that pawl installs, besides one for each lane.
const (
	Tester   = host.Prefix + string(contract.TestLane)
	Reviewer = host.Prefix + "review"
)

// LaneOf returns the lane of an agent, if it is one of pawl's.
func LaneOf(agent string) contract.Lane {
	for _, lane := range []contract.Lane{contract.SpecLane, contract.TestLane, contract.ImplLane} {
		if agent == host.Prefix+string(lane) {
			return lane
		}
	}
	return contract.NoLane
}

// A Guard judges one agent's writes to one project.
type Guard struct {
	Project *project.Project
	Book    *contract.Book
	Agent   string
	// InHand returns the contracts that the present change is about.
	InHand func() []InHand
	// Gate lists the files of git's pre-commit hook.
	Gate []string
}

// InHand is an unfinished contract that is being worked on.
type InHand struct {
	Path  string
	Phase contract.Phase
	Files []string
}

func refuse(rule, remedy, format string, args ...any) *contract.Refusal {
	return &contract.Refusal{Rule: rule, Reason: fmt.Sprintf(format, args...), Remedy: remedy}
}

// AskPerson is the move that is always open.
const AskPerson = `stop, and tell the person what you need (pawl escalate CONTRACT "why", or "general" for the contract, records it)`

// maxTree is how many files of a folder are judged one by one. The protected ones always are.
const maxTree = 2000

// Judge returns nil if the write may go ahead.
func (g *Guard) Judge(w Write) *contract.Refusal {
	if w.Folder {
		return g.judgeFolder(w)
	}
	file := g.name(w.Path)
	if w.Chmod {
		if slices.Contains(g.Gate, w.Path) || isSelf(w.Path) {
			return g.keepsPawl(w.Path, file)
		}
		return nil
	}
	old := Read(w.Path)
	if !w.Unknown && same(old, w.New) {
		return nil
	}
	if r := g.keepsPawl(w.Path, file); r != nil || filepath.IsAbs(file) {
		return r
	}
	if m, _ := library.Owner(g.Project.Tree, file); m != nil && !w.Undoes && (w.Unknown || w.New != nil && !library.Pristine(g.Project.Tree, file, w.New)) {
		return refuse("pawl", "leave it to `pawl lib`, and put helpers of your own elsewhere", "%s is in pawl's copy of its library", file)
	}
	if w.Unknown {
		if r := g.blind(w, file, old); r != nil {
			return r
		}
		// The lanes are asked about the least of changes now, and about the real one after the call.
		if w.New = append(slices.Clone(old), '\n'); old == nil && g.Book.RoleOf(file) == contract.Document {
			return nil
		}
	}
	return g.mayWrite(file, old, w.New, w.Undoes)
}

// Judged is Judge for a change that has been made.
func (g *Guard) Judged(abs string, old, now []byte) *contract.Refusal {
	file := g.name(abs)
	if slices.Contains(host.Switches(), file) && host.Essence(file, old) == host.Essence(file, now) {
		return nil
	}
	if r := g.keepsPawl(abs, file); r != nil || filepath.IsAbs(file) {
		return r
	}
	return g.mayWrite(file, old, now, false)
}

func (g *Guard) judgeFolder(w Write) *contract.Refusal {
	files := slices.DeleteFunc(append(g.Watched(), g.Project.Cache.Path(Sessions)), func(file string) bool {
		_, inside := store.Inside(w.Path, file)
		return !inside
	})
	if _, inside := store.Inside(g.Project.Root, w.Path); inside {
		_ = filepath.WalkDir(w.Path, func(path string, d fs.DirEntry, err error) error {
			if len(files) > maxTree {
				return filepath.SkipAll
			}
			if err == nil && !d.IsDir() {
				files = append(files, path)
			}
			return nil
		})
	}
	for _, file := range files {
		if file == g.Project.Cache.Path(Sessions) {
			return g.keepsPawl(file, file)
		} else if r := g.Judge(Write{Path: file, Undoes: w.Undoes}); r != nil {
			return r
		}
	}
	return nil
}

// name gives a file from the root, spelt as the ledger has it where the file system ignores case.
func (g *Guard) name(abs string) string {
	file := g.Project.Rel(abs)
	for _, s := range g.Book.Standings {
		for _, guarded := range s.Guards {
			if guarded != file && strings.EqualFold(guarded, file) && SameFile(abs, g.Project.Abs(guarded)) {
				return guarded
			}
		}
	}
	return file
}

// blind judges a write whose outcome cannot be known beforehand.
func (g *Guard) blind(w Write, file string, old []byte) *contract.Refusal {
	guarded := slices.Contains(g.Book.Guarded(), file)
	r := g.Book.Protects(file, old)
	switch {
	case r == nil:
	case r.Rule == "tag" && !strings.Contains(w.Script, "draft") && !strings.Contains(w.Script, "wip"):
		return nil
	case r.Rule == "frozen" && (!guarded || strings.Contains(w.Script, "TODO")):
		return nil
	case r.Rule == "frozen":
		return refuse(r.Rule, "to fill a TODO(impl) point or add a definition, use the edit tool with the exact old text; if the test is wrong, "+AskPerson,
			"%s holds frozen tests, and pawl cannot tell what this would make of them", file)
	}
	return r
}

func (g *Guard) mayWrite(file string, old, now []byte, undoes bool) *contract.Refusal {
	lane := LaneOf(g.Agent)
	if r := g.Book.MayWrite(contract.NoLane, file, old, now); r != nil || undoes && g.Agent != Reviewer {
		return r
	}
	if g.Agent == Reviewer && g.Book.RoleOf(file) != contract.Paper {
		return refuse("lane", "put what you found in your report", "the reviewer changes no file, so it may not write %s", file)
	}
	if lane != contract.NoLane {
		return g.Book.MayWrite(lane, file, old, now)
	}
	// Any other agent may do what one of the phases allows, and all that is not code.
	if !g.isCode(file) {
		return nil
	}
	var refusal *contract.Refusal
	for _, c := range g.InHand() {
		r := g.Book.MayWrite(c.Phase.Lane(), file, old, now)
		if r == nil {
			return nil
		}
		refusal = refuse(r.Rule, r.Remedy+". Work that belongs to no contract goes on a branch without this one", "%s is %s, and %s", c.Path, c.Phase, r.Reason)
	}
	return refusal
}

func (g *Guard) isCode(file string) bool {
	role, paths := g.Book.RoleOf(file), g.Project.Config.Paths
	return (role == contract.Source || role == contract.Test) &&
		(source.IsGo(file) || paths.Src.Match(file) || paths.AcceptanceTests.Match(file) || paths.UnitTests.Match(file))
}

// Sessions is the folder of a project's cache in which the hooks keep what they remember.
const Sessions = "sessions"

// keepsPawl refuses a write to pawl's config, its hooks, or pawl itself.
func (g *Guard) keepsPawl(abs, file string) *contract.Refusal {
	lower, what := strings.ToLower(file), ""
	_, inCache := store.Inside(store.Resolve(g.Project.Cache.Path(Sessions)), abs)
	switch {
	case slices.Contains(g.Gate, abs):
		what = "git's commit gate"
	case inCache, isSelf(abs):
		what = "part of pawl itself"
	case slices.ContainsFunc(host.UserSwitches(), func(path string) bool { return filepath.Base(path) == filepath.Base(abs) && store.Resolve(path) == abs }):
		what = "a setting that can turn pawl's hooks off"
	case g.isGits(abs):
		what = "part of git's commit gate"
	case filepath.IsAbs(file):
	case path.Base(lower) == config.File && !strings.Contains(lower, "testdata/"):
		what = "pawl's config"
	case slices.Contains(host.Switches(), lower):
		what = "a setting that holds pawl's hooks, or can turn them off"
	case strings.HasPrefix(lower, ".pawl/approvals/") && lower != file, lower == ".pawl":
		what = "the record of approvals"
	case host.Owns(lower), strings.HasPrefix(lower, ".pawl/") && !strings.HasPrefix(lower, ".pawl/approvals/"):
		what = "part of pawl's set-up"
	}
	if what == "" {
		return nil
	}
	return refuse("pawl", "work within it as it is, or "+AskPerson, "%s is %s, which only a person changes", file, what)
}

// isGits reports whether a file is the config or a hook of the repository around the project.
func (g *Guard) isGits(abs string) bool {
	top, rest, found := strings.Cut(filepath.ToSlash(abs), "/.git/")
	_, around := store.Inside(filepath.FromSlash(top), g.Project.Root)
	return found && around && (rest == "config" || strings.HasPrefix(rest, "hooks/"))
}

func isSelf(abs string) bool {
	if !strings.HasPrefix(filepath.Base(abs), "pawl") {
		return false
	}
	self, err := os.Executable()
	return err == nil && SameFile(abs, self)
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// Watched lists the protected files, whether or not each exists.
func (g *Guard) Watched() []string {
	files := slices.Concat(g.Book.Guarded(), host.Switches(), g.Gate, []string{config.File})
	if signers := g.Project.Config.Workflow.Signers; signers != "" {
		files = append(files, signers)
	}
	for _, c := range g.InHand() {
		files = append(files, c.Files...)
	}
	for i, file := range files {
		files[i] = g.Project.Abs(file)
	}
	all := func(string) bool { return true }
	files = below(files, g.Project.Abs(".pawl"), all)
	files = below(files, g.Project.Abs(g.Project.Config.Paths.Agentlog), all)
	for _, h := range host.All() {
		for _, folder := range []string{"agents", "commands", "skills"} {
			files = below(files, g.Project.Abs(h.Folder+"/"+folder), func(name string) bool { return strings.HasPrefix(name, host.Prefix) })
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// below adds the files under those entries of a folder that are wanted.
func below(files []string, dir string, wanted func(name string) bool) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return files
	}
	entries, _ := folder.ReadDir(0) // what cannot be listed now shows as new later
	_ = folder.Close()
	for _, entry := range entries {
		switch path := dir + string(filepath.Separator) + entry.Name(); {
		case !wanted(entry.Name()):
		case entry.IsDir():
			files = below(files, path, func(string) bool { return true })
		default:
			files = append(files, path)
		}
	}
	return files
}
