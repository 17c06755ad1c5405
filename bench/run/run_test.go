// Package run measures `pawl run` beside `go test ./...`.
package run

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

var project = flag.String("project", "", "measure the cached and uncached runs on the module in this `folder`, whose tests must pass")

// fifty is a module of 51 packages and 5,100 examples.
var fifty = rig.Module{Packages: 50, Functions: 20, Rows: 5}

// commands returns pawl's run and Go's in dir, with a cache for pawl that starts empty.
func commands(b *testing.B, dir string) (pawl, goTest rig.Command) {
	b.Helper()
	env := []string{"PAWL_CACHE=" + b.TempDir()}
	return rig.Command{Dir: dir, Env: env, Args: []string{rig.Pawl(b), "run", "--format=agent"}},
		rig.Command{Dir: dir, Args: []string{"go", "test", "./..."}}
}

func with(c rig.Command, args ...string) rig.Command {
	c.Args = append(c.Args[:len(c.Args):len(c.Args)], args...)
	return c
}

// BenchmarkFull runs everything. The target is at most 1.15 times the peer.
func BenchmarkFull(b *testing.B) {
	dir := *project
	if dir == "" {
		dir = fifty.Generate(b)
	}
	pawl, goTest := commands(b, dir)
	compare := func(b *testing.B, rounds int, before func(), ours, peer rig.Command) {
		b.Helper()
		run := func(c rig.Command) func() rig.Result {
			return func() rig.Result { before(); return c.Run(b) }
		}
		mine, theirs := rig.Compare(rounds, run(ours), run(peer))
		if *project == "" && !strings.Contains(mine.Stdout, fmt.Sprintf(`"passing":%d,`, fifty.Examples())) {
			b.Fatalf("not every example passed:\n%s", mine.Stdout)
		}
		rig.Report(b, mine, theirs)
	}
	pawl.Run(b)
	goTest.Run(b)
	b.Run("cached", func(b *testing.B) { compare(b, 5, func() {}, pawl, goTest) })
	// Every test runs, and nothing has to be compiled.
	b.Run("uncached", func(b *testing.B) { compare(b, 1, func() {}, with(pawl, "--no-cache"), with(goTest, "-count=1")) })
	if *project != "" {
		return
	}
	// Every package is compiled, vetted, linked and run: each side gets an edit of its own.
	b.Run("rebuilt", func(b *testing.B) {
		edits := 0
		compare(b, 5, func() {
			edits++
			rig.Write(b, dir, map[string]string{"core/edit.go": fmt.Sprintf("package core\n\nconst Edit = %q\n", fmt.Sprint(dir, edits))})
		}, pawl, goTest)
	})
}

// BenchmarkStream is the size of the report of 3 failures among 500 tests. The target is under 2.5 KB.
func BenchmarkStream(b *testing.B) {
	dir := rig.Module{Functions: 500}.Generate(b)
	code, err := os.ReadFile(filepath.Join(dir, "core", "core.go"))
	if err != nil {
		b.Fatal(err)
	}
	bugs := strings.NewReplacer("n + 17\n", "n - 17\n", "n + 170\n", "n - 170\n", "n + 371\n", "n - 371\n")
	rig.Write(b, dir, map[string]string{"core/core.go": bugs.Replace(string(code))})
	pawl, goTest := commands(b, dir)
	pawl.Exit, goTest.Exit = 1, 1
	stream := pawl.Run(b).Stdout
	if !strings.Contains(stream, `"passing":497,"failing":3,`) {
		b.Fatalf("wrong counts:\n%s", stream)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(stream)), "pawl-bytes")
	b.ReportMetric(float64(len(with(goTest, "-json").Run(b).Stdout)), "peer-bytes")
}

// BenchmarkMemory is the peak of pawl's own process. The target is under 200 MB.
func BenchmarkMemory(b *testing.B) {
	const rows = `for i := range 100_000 { t.Run(fmt.Sprint("row ", i), func(t *testing.T) { %s }) }`
	for _, c := range []struct{ name, body, want string }{
		{"100k-passing", fmt.Sprintf(rows, ""), `"passing":100000,`},
		{"100k-failing", fmt.Sprintf(rows, `t.Errorf("got %d, want -1", i)`), `"failing":100000,`},
		{"1GB-printed", `line := fmt.Sprintf("%01023d\n", 0); for range 1 << 20 { fmt.Print(line) }; t.Fail()`, `"failing":1,`},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir := b.TempDir()
			rig.Write(b, dir, map[string]string{
				"go.mod":      "module big\n\ngo 1.26.0\n",
				"big_test.go": "package big\n\nimport (\n\t\"fmt\"\n\t\"testing\"\n)\n\nfunc TestBig(t *testing.T) { " + c.body + " }\n",
			})
			pawl, _ := commands(b, dir)
			pawl.Exit = rig.AnyExit
			r := pawl.Run(b)
			if !strings.Contains(r.Stdout, c.want) {
				b.Fatalf("no %s in the summary:\n%s", c.want, r.Stdout[max(0, len(r.Stdout)-1000):])
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(r.OwnPeak)/1e6, "pawl-MB")
			b.ReportMetric(r.Wall.Seconds(), "pawl-s")
		})
	}
}
