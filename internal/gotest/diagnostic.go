package gotest

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/pawlspec/pawl/internal/event"
)

// A Diagnostic is one complaint of the compiler, of vet or of a linter.
type Diagnostic struct {
	At      string // file:line[:column], from the project's root; may be empty
	Message string
	// Analyzer names the vet check that objects. It is empty for code that does not compile.
	Analyzer string
}

// Dir returns the folder of the file complained about.
func (d Diagnostic) Dir() string {
	file, _, _ := event.SplitAt(d.At)
	return path.Dir(file)
}

var placed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:vet: )?(\S[^\n]*?\.(?:go|s|c|h|mod)):(\d+(?::\d+)?): `)
})

// tidy drops the headers from the go command's output, and gives its paths from the project's root.
func (w *Workspace) tidy(m *Module, output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "go: downloading ") {
			continue
		}
		if match := placed().FindStringSubmatch(line); match != nil {
			file := match[1]
			if !filepath.IsAbs(file) {
				file = filepath.Join(m.Dir, file)
			}
			line = w.Project.Rel(file) + ":" + match[2] + ": " + line[len(match[0]):]
		}
		kept.WriteString(line)
	}
	return strings.TrimSpace(kept.String())
}

// Diagnostics splits a tool's output into its complaints. Lines that name no place
// belong to the complaint before them.
func Diagnostics(output string) []Diagnostic {
	var found []Diagnostic
	for line := range strings.Lines(output) {
		if match := placed().FindStringSubmatch(line); match != nil {
			found = append(found, Diagnostic{At: match[1] + ":" + match[2], Message: line[len(match[0]):]})
		} else if len(found) > 0 {
			found[len(found)-1].Message += line
		} else {
			found = append(found, Diagnostic{Message: line})
		}
	}
	for i := range found {
		found[i].Message = strings.TrimSpace(found[i].Message)
	}
	return slices.Compact(found)
}

var unprovided = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)no required module provides package (\S+); to add it:\s+go get \S+$|package (\S+) is not in std \(.*\)$`)
})

// Absent returns the packages of the failure's own module that are imported and do not exist.
func (f BuildFailure) Absent() (importPaths []string) {
	data, _ := os.ReadFile(filepath.Join(ModuleOf(f.Packages[0].Dir), "go.mod")) // without it, no package is its own
	for _, match := range unprovided().FindAllStringSubmatch(f.Output, -1) {
		if name := match[1] + match[2]; strings.HasPrefix(name+"/", modfile.ModulePath(data)+"/") {
			importPaths = append(importPaths, name)
		}
	}
	return importPaths
}

// Example returns the one entry that stands for all the examples which the failure stops.
func (f BuildFailure) Example() event.Example {
	first := f.Packages[0]
	for _, p := range f.Packages {
		if p.ImportPath == strings.TrimSuffix(f.ImportPath, "_test") {
			first = p
		}
	}
	e := first.example("", nil)
	e.State, e.Cause = event.Error, event.Build
	for _, p := range f.Packages {
		e.Count += len(p.Tests())
	}
	if len(f.Packages) > 1 {
		e.Name = fmt.Sprintf("%s and %d more packages", e.Name, len(f.Packages)-1)
	}
	diagnostics := append(Diagnostics(f.Output), Diagnostic{})
	file, line, _ := event.SplitAt(diagnostics[0].At)
	e.Message, e.Spec = event.Cut(diagnostics[0].Message), event.At(file, line)
	for _, name := range f.Absent() { // go's advice is to download it
		if match := unprovided().FindStringSubmatch(e.Message); match != nil && match[1]+match[2] == name {
			e.Message = "package " + name + " does not exist yet in this module, nor in one that it requires"
		}
	}
	if len(diagnostics) > 2 {
		e.Output = event.Cut(f.Output)
	}
	return e
}
