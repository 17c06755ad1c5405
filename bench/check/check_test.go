// Package check measures what the checks against cheating add to `pawl check`.
package check

import (
	"flag"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

var large = flag.Bool("large", false, "also measure on a project of 200,000 lines")

// layers puts every file, tests included, in a layer.
const layers = `[layers.core]
files = ["core/**"]
may_import = ["$std"]

[layers.rest]
files = ["p*/**"]
may_import = ["$std", "core"]

[layers.unit]
files = ["**/*_test.go"]
`

func eachProject(b *testing.B, measure func(b *testing.B, m rig.Module, pawl func(args ...string) rig.Command)) {
	run := func(name string, m rig.Module) {
		b.Run(name, func(b *testing.B) {
			dir, env := m.Generate(b), []string{"PAWL_CACHE=" + b.TempDir()}
			rig.Write(b, dir, map[string]string{"pawl.toml": layers})
			rig.Commit(b, dir)
			measure(b, m, func(args ...string) rig.Command {
				return rig.Command{Dir: dir, Env: env, Args: append([]string{rig.Pawl(b)}, args...)}
			})
		})
	}
	if run("small", rig.Small); *large {
		run("large", rig.Large)
	}
}

// BenchmarkGuards is check beside check without kept, policy and layers, after an edit to one
// function and to no test. The target is under 1.10.
func BenchmarkGuards(b *testing.B) {
	eachProject(b, func(b *testing.B, m rig.Module, pawl func(...string) rig.Command) {
		whole, bare := pawl("check", "--format=agent", "-v"), pawl("check", "--format=agent", "-v", "--skip=kept,policy,layers")
		afterEdit := func(c rig.Command) func() rig.Result {
			return func() rig.Result { rig.Write(b, c.Dir, m.Edited("p000")); return c.Run(b) }
		}
		report := afterEdit(whole)().Stdout // it also warms the caches
		for _, name := range []string{"kept", "policy", "layers"} {
			if !strings.Contains(report, `"check":"`+name+`","state":"passed"`) {
				b.Fatalf("%s did not pass", name)
			}
		}
		with, without := rig.Compare(5, afterEdit(whole), afterEdit(bare))
		rig.Report(b, with, without)
	})
}

// BenchmarkLayers is a whole process that finds the one file which crosses a boundary. It judges
// all the project's files, so one file costs no more. The target is under 50 ms.
func BenchmarkLayers(b *testing.B) {
	eachProject(b, func(b *testing.B, _ rig.Module, pawl func(...string) rig.Command) {
		check := pawl("check", "--only=layers", "--format=agent")
		check.Exit = 1
		rig.Write(b, check.Dir, map[string]string{"core/up.go": "package core\n\nimport _ \"example.com/gen/p000\"\n"})
		var results []rig.Result
		for range 21 {
			results = append(results, check.Run(b))
		}
		median := rig.Median(results)
		if !strings.Contains(median.Stdout, `"at":"core/up.go:3`) {
			b.Fatalf("no finding:\n%s", median.Stdout)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median.Wall.Seconds()*1000, "wall-ms")
		b.ReportMetric(median.CPU.Seconds()*1000, "cpu-ms")
	})
}
