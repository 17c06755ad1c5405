package gotest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pawlspec/pawl/internal/event"
)

var crashLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(?:panic|^fatal error): `) })

// suspects returns the tests that may have ended the binary, and whether that is certain.
func (a *attempt) suspects() (nodes []*node, certain bool) {
	var longest time.Duration
	for _, name := range slices.Sorted(maps.Keys(a.nodes)) {
		n := a.nodes[name]
		if n.panicked && !a.timedOut {
			return []*node{n}, true
		}
		if !n.paused && n.running == 0 {
			nodes, longest = append(nodes, n), max(longest, time.Since(n.since))
		}
	}
	if a.timedOut || a.killed {
		// Waiting out the timeout again for each would cost too much. Those that began late are let off.
		return slices.DeleteFunc(nodes, func(n *node) bool { return time.Since(n.since) < longest/2 }), true
	}
	return nodes, len(nodes) == 1
}

// crash returns the entry for what ended the binary: the test n, or with nil the package.
func (a *attempt) crash(n *node) event.Example {
	e, from := a.Package.example("", nil), a.lastEnd
	if n != nil {
		e, from = a.entry(n), n.printed
		e.DurationMS = float64(time.Since(n.since).Milliseconds())
	}
	printed := a.output.read(from, a.output.size(), 4<<20)
	before, report := splitCrash(printed)
	e.State = event.Error
	goroutines := strings.Split(report, "\n\ngoroutine ")
	stack := ""
	switch {
	case a.timedOut || a.killed:
		e.Cause, e.Message = event.Timeout, fmt.Sprintf("still running at the timeout of %v", a.options.Timeout)
		stack = a.hungStack(n, goroutines[1:])
		AddRerunFlags(&e, "--timeout="+a.options.Timeout.String())
	case report != "":
		message, _, _ := strings.Cut(goroutines[0], "\n[signal ")
		message, _, _ = strings.Cut(message, " [recovered")
		message, _, _ = strings.Cut(message, "\n\nruntime stack:")
		e.Cause, e.Message, stack = event.Panic, event.Cut(strings.TrimSpace(message)), "goroutine "+goroutines[min(1, len(goroutines)-1)]
	case n == nil && strings.Contains(printed, "WARNING: DATA RACE"):
		a.explainRace(&e, printed)
		return e
	case n == nil && a.done:
		e.Cause, e.Message = event.Exit, "the tests passed, but then the binary ended with "+a.exit
	case n == nil:
		e.Cause, e.Message = event.Exit, "the test binary ended outside any test, with "+cmp.Or(a.exit, "exit status 0")
	default:
		e.Cause, e.Message = event.Exit, "the test binary ended during this test, with "+cmp.Or(a.exit, "exit status 0")
	}
	if strings.Contains(e.Message, "unexpected call to os.Exit(0) during test") {
		e.Cause, e.Message = event.Exit, "os.Exit(0) was called during this test"
	}
	a.blame(&e, stack)
	if n != nil {
		before, _, _ = strings.Cut(before, "--- FAIL: ") // the testing package's own last words
		before += "\n" + dedent(n.logs)
	}
	_, frames, _ := strings.Cut(a.ownFrames(stack), "\n")
	e.Output = event.Cut(strings.TrimSpace(strings.TrimSpace(before) + "\n" + frames))
	return e
}

// hungStack picks a test's goroutine from the dump that a timeout prints.
func (a *attempt) hungStack(n *node, goroutines []string) string {
	best := ""
	for _, g := range goroutines {
		if !a.blame(&event.Example{}, g) || n != nil && strings.Contains(g, "testing.(*T).Run(") {
			continue
		}
		if n != nil && strings.Contains(g, "testing.tRunner(") && strings.Contains(g, "."+n.labels[0]) && !strings.Contains(g, "testing.(*T).Parallel(") {
			return "goroutine " + g
		}
		best = cmp.Or(best, "goroutine "+g)
	}
	return best
}

// splitCrash finds the runtime's report at the end of a binary's output. A panic
// that is indented is a later one, within the same report.
func splitCrash(printed string) (before, report string) {
	for _, match := range slices.Backward(crashLine().FindAllStringIndex(printed, -1)) {
		if at := match[0]; (at == 0 || printed[at-1] != '\t') && strings.Contains(printed[at:], "\n\ngoroutine ") {
			return printed[:at], printed[at:]
		}
	}
	return printed, ""
}
