package gotest

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// place returns "file:line" from the project's root, or "" if it is not the user's own file.
func (b *Binary) place(at string) string {
	file, line, _ := event.SplitAt(at)
	if file == "" {
		return ""
	}
	p := b.Package
	if !filepath.IsAbs(file) {
		if trimmed := p.Module.listed[path.Dir(file)]; trimmed != nil && hasFlag(p.Module.Flags.Build, "-trimpath") {
			file = filepath.Join(trimmed.Dir, path.Base(file))
		} else if file = filepath.Join(p.Dir, file); stamp(file) == "" {
			return ""
		}
	}
	rel, inside := store.Inside(b.workspace.Project.Root, file)
	if !inside || strings.HasPrefix(rel, "vendor/") || strings.Contains("/"+rel, "/internal/pawl/") {
		return ""
	}
	// In a project within GOROOT, the runtime and the testing package are still not the user's.
	if src := filepath.Join(p.Module.GOROOT, "src") + string(os.PathSeparator); p.Standard && filepath.Dir(file) != p.Dir &&
		(strings.HasPrefix(file, src+"runtime") || strings.HasPrefix(file, src+"testing") || strings.HasPrefix(file, src+"internal")) {
		return ""
	}
	return event.At(rel, line)
}

var stackLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]+(\S.*\.(?:go|s):\d+)(?: \+0x[0-9a-f]+.*)?\r?$`)
})

// blame points an example at the user's lines in a stack: At is the innermost, and
// Spec the innermost in a test file. It reports whether there was any.
func (b *Binary) blame(e *event.Example, stack string) bool {
	innermost, inTest := "", ""
	for _, match := range stackLine().FindAllStringSubmatch(stack, -1) {
		at := b.place(match[1])
		innermost = cmp.Or(innermost, at)
		if strings.Contains(at, "_test.go:") {
			inTest = at
			break
		}
	}
	if e.Spec = cmp.Or(inTest, e.Spec, innermost); innermost != e.Spec {
		e.At = innermost
	}
	return innermost != ""
}

// ownFrames shortens a stack to the frames in the user's files, with paths from the root.
func (b *Binary) ownFrames(stack string) string {
	var kept []string
	for line := range strings.Lines(stack) {
		line = strings.TrimRight(line, "\r\n")
		match := stackLine().FindStringSubmatch(line)
		switch {
		case match == nil:
			kept = append(kept, line)
		case b.place(match[1]) != "":
			kept = append(kept, "\t"+b.place(match[1]))
		case len(kept) > 0:
			kept = kept[:len(kept)-1] // its function's name
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n"))
}

func (b *Binary) explainRace(e *event.Example, printed string) {
	e.State, e.Cause, e.Message, e.Expectation = event.Error, event.Race, "data race", nil
	if _, report, ok := strings.Cut(printed, "WARNING: DATA RACE\n"); ok {
		report, _, _ = strings.Cut(report, "==================")
		report, _, _ = strings.Cut(report, "\nGoroutine ") // where each was created
		b.blame(e, report)
		e.Output = event.Cut(b.ownFrames(report))
	}
	AddRerunFlags(e, "--race")
}
