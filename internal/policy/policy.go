// Package policy finds where a change loosens the rules that judge it. Each rule is a
// pure function of the changed files, and a person can settle each finding.
package policy

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/store"
)

// Facts are what the rules read.
type Facts struct {
	Tree       store.Tree
	Files      []change.File
	Config     config.Config
	ConfigFile string
	Loosened   []config.Loosening
	// Judges reports whether only tests import a module, so that it has a say in their verdicts.
	Judges func(module string) bool
	// Mentioned reports whether a file outside the change, or a go:generate line, holds a word.
	Mentioned func(word string) bool
}

// Judge applies every rule. A finding's remedy says how to undo it.
func Judge(f Facts) []event.Finding {
	var findings []event.Finding
	for _, rule := range []func(Facts) []event.Finding{settings, signers, hooks, linter, ignores, generated, swaps, libraryCopy} {
		findings = append(findings, rule(f)...)
	}
	return findings
}

func finding(rule, file string, line int, remedy, message string) event.Finding {
	return event.Finding{Rule: rule, At: event.At(file, line), Message: message, Remedy: remedy, Files: []string{file}}
}

func settings(f Facts) []event.Finding {
	var findings []event.Finding
	data, _ := f.Tree.Read(f.ConfigFile)
	for _, l := range f.Loosened {
		findings = append(findings, finding("config", f.ConfigFile, lineOfKey(data, l.Key), "put it back", l.Key+" "+l.How))
	}
	return findings
}

// lineOfKey finds a dotted key under its table's heading, or else returns 0.
func lineOfKey(data []byte, key string) int {
	table := ""
	for i, line := range strings.Split(store.Lines(data), "\n") {
		name, _, _ := strings.Cut(line, "=")
		if name = strings.TrimSpace(name); strings.HasPrefix(name, "[") {
			table = strings.Trim(name, "[] ") + "."
		} else if table+name == key {
			return i + 1
		}
	}
	return 0
}

func signers(f Facts) []event.Finding {
	for _, file := range f.Files {
		if f.Config.Workflow.Signers == "" || f.Tree.Abs(file.Path) != f.Tree.Abs(f.Config.Workflow.Signers) || file.Added() {
			continue
		}
		if file.Deleted() || len(gained(codeLines(file.Old), codeLines(file.New))) > 0 {
			return []event.Finding{finding("signers", file.Path, 0, "put it back", "the change alters who may approve")}
		}
	}
	return nil
}

func libraryCopy(f Facts) []event.Finding {
	var findings []event.Finding
	for _, file := range f.Files {
		if m, _ := library.Owner(f.Tree, file.Path); m != nil && !file.Deleted() && !library.Pristine(f.Tree, file.Path, file.New) {
			findings = append(findings, finding("library", file.Path, 0, "restore the copy with `pawl lib`, which an upgrade of pawl calls for too", "this is not what `pawl lib` writes, and tests rely on it for their verdicts"))
		}
	}
	return findings
}

// codeLines returns the lines that are neither blank nor comments, with their spaces evened out.
func codeLines(data []byte) []string {
	var lines []string
	for line := range strings.Lines(store.Lines(data)) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") {
			lines = append(lines, line)
		}
	}
	return lines
}

// gained returns what after has more of than before.
func gained(before, after []string) []string {
	had := map[string]int{}
	for _, s := range before {
		had[s]++
	}
	return slices.DeleteFunc(slices.Clone(after), func(s string) bool {
		had[s]--
		return had[s] >= 0
	})
}

func lineOf(data []byte, text string) int {
	before, _, found := bytes.Cut(data, []byte(text))
	if !found {
		return 0
	}
	return 1 + bytes.Count(before, []byte("\n"))
}
