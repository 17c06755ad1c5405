// Package mutate measures mutation testing beside gremlins, and `pawl run --changed` beside `go test ./...`.
//
// gremlins has to be on PATH: go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0
package mutate

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

var (
	projects = flag.String("projects", "", "also measure the modules in these `folders`, separated by commas")
	box      = flag.Int("box", 50, "stop gremlins after `N` mutants; 0 lets it finish")
	whole    = flag.Bool("whole", false, "have pawl judge all of regexp/syntax, not every 16th mutant")
)

// BenchmarkRate is mutants a second, with two workers each and no verdict cached. Mutants in code that
// no test runs cost neither tool anything, and are not counted. The target is 25 times gremlins.
func BenchmarkRate(b *testing.B) {
	b.Run("csv", func(b *testing.B) { race(b, standard(b, "encoding/csv"), 1) })
	b.Run("syntax", func(b *testing.B) { race(b, standard(b, "regexp/syntax"), map[bool]int{false: 16, true: 1}[*whole]) })
	for dir := range strings.FieldsFuncSeq(*projects, func(r rune) bool { return r == ',' }) {
		b.Run(filepath.Base(dir), func(b *testing.B) { race(b, copyOf(b, dir), 1) })
	}
}

// BenchmarkSlowTests is the same where the tests take seconds: here 12 that wait 200 ms each. The target is twice gremlins.
func BenchmarkSlowTests(b *testing.B) {
	code, tests := "package slow\n", "package slow\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n"
	for i := range 12 {
		code += fmt.Sprintf("\nfunc F%[1]d(n int) int {\n\tif n > 100 {\n\t\treturn 100\n\t}\n\treturn n + %[1]d + 1\n}\n", i)
		tests += fmt.Sprintf("\nfunc TestF%[1]d(t *testing.T) {\n\ttime.Sleep(200 * time.Millisecond)\n\tif F%[1]d(1) != %[1]d+2 || F%[1]d(200) != 100 {\n\t\tt.Fail()\n\t}\n}\n", i)
	}
	dir := b.TempDir()
	rig.Write(b, dir, map[string]string{"go.mod": "module slow\n\ngo 1.26.0\n", "slow.go": code, "slow_test.go": tests})
	race(b, dir, 1)
}

func copyOf(b *testing.B, dir string) string {
	b.Helper()
	copied := filepath.Join(b.TempDir(), "module")
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		b.Fatal(err)
	}
	return copied
}

// standard makes a module of one of the standard library's packages.
func standard(b *testing.B, importPath string) string {
	b.Helper()
	dir, module := copyOf(b, filepath.Join(build.Default.GOROOT, "src", importPath)), "example.com/"+path.Base(importPath)
	files := map[string]string{"go.mod": "module " + module + "\n\ngo 1.26.0\n"}
	tests, _ := filepath.Glob(filepath.Join(dir, "*_test.go"))
	for _, test := range tests {
		data, err := os.ReadFile(test)
		if err != nil {
			b.Fatal(err)
		}
		files[filepath.Base(test)] = strings.ReplaceAll(string(data), `"`+importPath+`"`, `"`+module+`"`)
	}
	rig.Write(b, dir, files)
	return dir
}

// race has pawl judge every nth mutant of a module, its build included, and then runs gremlins there.
func race(b *testing.B, dir string, nth int) {
	b.Helper()
	if _, err := exec.LookPath("gremlins"); err != nil {
		b.Skip("gremlins is not on PATH")
	}
	pawl := rig.Command{Env: []string{"PAWL_CACHE=" + b.TempDir()}, Args: []string{rig.Pawl(b), "mutate", "--format=agent", "--min=0", "--parallel=2"}}
	// Both find the standard library compiled, and neither the module.
	pawl.Dir = rig.Module{Functions: 1}.Generate(b)
	pawl.Run(b)
	rig.Command{Dir: pawl.Dir, Args: []string{"go", "test", "-cover", "./..."}}.Run(b)
	if pawl.Dir = dir; nth > 1 {
		for i, id := range regexp.MustCompile(`"id":"(m_\w+)"`).FindAllStringSubmatch(with(pawl, "--list").Run(b).Stdout, -1) {
			if i%nth == 0 {
				pawl = with(pawl, "--id="+id[1])
			}
		}
	}
	ours := pawl.Run(b)
	counts := summaryOf(b, ours).Mutants
	judged := float64(counts.Killed + counts.Timeout + counts.Survived)
	theirs := gremlins(b, dir)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(judged, "mutants")
	b.ReportMetric(1000*ours.CPU.Seconds()/judged, "pawl-cpu-ms/mutant")
	b.ReportMetric(1000*theirs.cpu.Seconds(), "gremlins-cpu-ms/mutant")
	b.ReportMetric(judged/ours.Wall.Seconds(), "pawl-mutants/s")
	b.ReportMetric(theirs.rate, "gremlins-mutants/s")
	b.ReportMetric(float64(theirs.timeouts), "gremlins-timeouts")
	b.ReportMetric(judged/ours.Wall.Seconds()/theirs.rate, "x-gremlins")
}

type pace struct {
	rate     float64
	cpu      time.Duration // for each mutant
	timeouts int
}

// gremlins times the peer from the end of its coverage run to its last verdict.
func gremlins(b *testing.B, dir string) (p pace) {
	b.Helper()
	cmd := exec.Command("gremlins", "unleash", "--workers=2", "--timeout-coefficient=5")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+b.TempDir())
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	judged, began := 0, time.Now()
	verdict := regexp.MustCompile(`^\s*(KILLED|LIVED|TIMED OUT|NOT VIABLE) `)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		match := verdict.FindStringSubmatch(lines.Text())
		if strings.Contains(lines.Text(), "done in") {
			began = time.Now()
		} else if match != nil && (*box == 0 || judged < *box) {
			judged++
			p.rate, p.timeouts = float64(judged)/time.Since(began).Seconds(), p.timeouts+strings.Count(match[1], "TIMED")
			if judged == *box {
				_ = cmd.Process.Signal(os.Interrupt)
			}
		}
	}
	if err := cmd.Wait(); judged == 0 {
		b.Fatalf("gremlins judged nothing: %v", err)
	}
	p.cpu = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()) / time.Duration(judged)
	return p
}

func with(c rig.Command, args ...string) rig.Command {
	c.Args = append(c.Args[:len(c.Args):len(c.Args)], args...)
	return c
}

type summary struct {
	Examples, Failing int
	Mutants           struct{ Killed, Timeout, Survived int }
}

func summaryOf(b *testing.B, r rig.Result) (s summary) {
	b.Helper()
	stream := strings.TrimSpace(r.Stdout)
	if err := json.Unmarshal([]byte(stream[strings.LastIndexByte(stream, '\n')+1:]), &s); err != nil {
		b.Fatal(err)
	}
	return s
}
