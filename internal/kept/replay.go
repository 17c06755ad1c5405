package kept

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/source"
)

// Present returns the files to write over the base to have the working tree. Nil removes one.
func Present(files []change.File) map[string][]byte {
	over := map[string][]byte{}
	for _, f := range files {
		over[f.Path] = f.New
	}
	return over
}

// Replay is Present, but for the tests: those stay as they were, with the renames made.
// With regenerated, generated test code such as mocks is taken as it is now.
func Replay(files []change.File, isTest map[string]bool, r *Renames, regenerated bool) map[string][]byte {
	over, back := Present(files), map[string][]byte{}
	vendored := slices.ContainsFunc(files, func(f change.File) bool { return strings.HasSuffix(f.Path, "vendor/modules.txt") })
	for _, f := range files {
		switch name := path.Base(f.Path); {
		case isTest[f.Path] && regenerated && Generated(f):
		case isTest[f.Path]:
			if over[f.Path] = nil; source.IsGo(f.Path) && !f.Added() {
				back[r.Path(f.Path)] = r.Apply(f.Old)
			} else if !f.Added() {
				back[r.Path(f.Path)] = f.Old
			}
		case f.Added() || vendored:
		case name == "go.sum":
			over[f.Path] = slices.Concat(f.Old, []byte("\n"), f.New)
		case name == "go.mod" && !f.Deleted():
			over[f.Path] = withOldRequirements(f)
		}
	}
	for file, data := range back {
		over[file] = data
	}
	return over
}

// Generated reports whether a changed file is generated Go, and never was anything else.
func Generated(f change.File) bool {
	generated := func(src []byte) bool { return src == nil || ast.IsGenerated(source.Parse(f.Path, src).Syntax) }
	return source.IsGo(f.Path) && generated(f.Old) && generated(f.New)
}

// withOldRequirements keeps the modules that only the base's tests needed.
func withOldRequirements(f change.File) []byte {
	old, errOld := modfile.ParseLax(f.Path, f.Old, nil)
	now, errNow := modfile.Parse(f.Path, f.New, nil)
	if errOld != nil || errNow != nil {
		return f.New
	}
	for _, was := range old.Require {
		if !slices.ContainsFunc(now.Require, func(is *modfile.Require) bool { return is.Mod.Path == was.Mod.Path }) {
			now.AddNewRequire(was.Mod.Path, was.Mod.Version, was.Indirect)
		}
	}
	return modfile.Format(now.Syntax)
}

// Refactor returns a finding for each test file of the base that is not the same, format and comments aside.
func Refactor(files []change.File, isTest map[string]bool) []event.Finding {
	var findings []event.Finding
	for _, f := range files {
		moved := f.Deleted() && slices.ContainsFunc(files, func(to change.File) bool {
			return to.Added() && path.Ext(to.Path) == path.Ext(f.Path) && isTest[to.Path] && ledger.Digest(f.Path, to.New) == ledger.Digest(f.Path, f.Old)
		})
		if isTest[f.Path] && !f.Added() && !moved && !Reformatted(f) && !Generated(f) {
			line := 0
			if lines := f.Lines(); len(lines) > 0 {
				line = lines[0]
			}
			findings = append(findings, event.Finding{
				Rule: "refactor", At: event.At(f.Path, line), Files: []string{f.Path}, Detail: event.Cut(f.Patch()),
				Message: "in a refactoring the existing tests are the specification, so this edit is a change of behaviour or API, to be raised with a person",
				Remedy:  "put the file back, and write any new test in a new file",
			})
		}
	}
	return findings
}
