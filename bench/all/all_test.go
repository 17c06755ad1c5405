//go:build unix

// Package all times every pawl command, through each interface, on a small project and on one of
// 200,000 lines, and prints a Markdown table:
//
//	go test ./all -run '^$' -bench . -benchtime 1x [-small]
//
// It approves contracts in its scratch projects, so it needs a person's shell and not a coding agent's.
package all

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

var (
	small = flag.Bool("small", false, "time the small project alone")
	large = flag.Bool("large", false, "time the large project alone")
	keep  = flag.String("keep", "", "make the projects in this `folder` and leave them, so that Go's cache serves the next run")
)

func BenchmarkAll(b *testing.B) {
	b.Setenv("PATH", filepath.Dir(rig.Pawl(b))+string(os.PathListSeparator)+os.Getenv("PATH"))
	b.Setenv("XDG_CONFIG_HOME", b.TempDir()) // no model but the recordings
	b.Setenv("PAWL_AI_PROVIDER", "")
	b.Setenv("CI", "")
	var projects []*project
	for _, p := range []*project{{name: "small", module: rig.Small}, {name: "large", module: rig.Large}} {
		if p.B = b; p.name == "large" && *small || p.name == "small" && *large {
			continue
		}
		p.create()
		for _, part := range []func(){p.scaffold, p.read, p.runs, p.checks, p.hooks, p.tools, p.models, p.workflow} {
			part()
		}
		p.requireEveryCommand()
		projects = append(projects, p)
	}
	fmt.Print(table(projects))
	b.ReportMetric(0, "ns/op")
}

// requireEveryCommand fails if pawl has gained a command that has no row.
func (p *project) requireEveryCommand() {
	for line := range strings.Lines(p.sh("pawl __complete ''")().Stdout) {
		name, _, isCommand := strings.Cut(line, "\t")
		if isCommand && !slices.ContainsFunc(p.rows, func(r row) bool { return strings.Fields(r.command)[0] == name }) {
			p.Errorf("pawl %s is not timed", name)
		}
	}
}
