// Package story measures the story library beside godog, on the same generated features.
package story

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

const (
	godog       = "github.com/cucumber/godog v0.16.0"
	definitions = 200
	perFile     = 50
	steps       = 6
)

// A style is a way to word step i, with its number and its name.
type style struct{ name, text string }

var styles = []style{
	{"literal-first", "the %s %s holds NUMBER items for NAME"},
	{"parameter-first", "NUMBER items for NAME are in the %s %s"},
}

func (s style) word(i int, number, name string) string {
	colours := strings.Fields("red green blue black white small large old new spare")
	things := strings.Fields("basket cart order shelf crate parcel box bag tray bin van depot store locker drawer pallet rack case tin jar")
	return strings.NewReplacer("NUMBER", number, "NAME", name).Replace(fmt.Sprintf(s.text, colours[i%10], things[i/10]))
}

// BenchmarkGodog runs 2,000 scenarios of six steps, with 200 definitions, as whole test
// binaries. Both make a subtest and a world for each scenario, and print nothing.
func BenchmarkGodog(b *testing.B) {
	for _, s := range styles {
		b.Run(s.name, func(b *testing.B) {
			dir := project(b, s, 2000)
			ours, peer := rig.Compare(7, build(b, dir, "ours", 2000), build(b, dir, "peer", 2000))
			rig.Report(b, ours, peer)
			b.ReportMetric(peer.Wall.Seconds()/ours.Wall.Seconds(), "times-faster")
		})
	}
}

// BenchmarkTenTimes compares 20,000 scenarios with 2,000. Linear growth is 10 or less.
func BenchmarkTenTimes(b *testing.B) {
	s := styles[1]
	large, small := rig.Compare(5, build(b, project(b, s, 20000), "ours", 20000), build(b, project(b, s, 2000), "ours", 2000))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(large.Wall.Seconds(), "s")
	b.ReportMetric(float64(large.Peak>>20), "MiB")
	b.ReportMetric(large.CPU.Seconds()/small.CPU.Seconds(), "cpu-growth")
	b.ReportMetric(float64(large.Peak)/float64(small.Peak), "memory-growth")
}

// build compiles a package's tests, and returns a run of them that must perform every step.
func build(b *testing.B, dir, name string, scenarios int) func() rig.Result {
	binary := filepath.Join(dir, name+".exe")
	rig.Command{Dir: dir, Args: []string{"go", "test", "-mod=mod", "-c", "-o", binary, "./" + name}}.Run(b)
	return func() rig.Result {
		r := rig.Command{Dir: dir, Args: []string{binary}}.Run(b)
		if want := fmt.Sprintf("performed %d\n", scenarios*steps); !strings.Contains(r.Stdout, want) {
			b.Fatalf("%s: want %s%s", name, want, r.Stdout)
		}
		return r
	}
}

func project(b *testing.B, s style, scenarios int) string {
	sums, err := os.ReadFile(filepath.Join(rig.Root(), "go.sum"))
	if err != nil {
		b.Fatal(err)
	}
	var expressions, regexps strings.Builder
	for i := range definitions {
		fmt.Fprintf(&expressions, "%q,\n", s.word(i, "{int}", "{string}"))
		fmt.Fprintf(&regexps, "regexp.MustCompile(%q),\n", "^"+s.word(i, `(-?\d+)`, `"([^"]*)"`)+"$")
	}
	files := map[string]string{
		"go.sum": string(sums),
		"go.mod": fmt.Sprintf("module bench\n\ngo 1.26.8\n\nrequire %s\nrequire github.com/pawlspec/pawl v0.0.0\nreplace github.com/pawlspec/pawl => %q\n", godog, rig.Root()),

		"ours/ours_test.go": fmt.Sprintf(ours, expressions.String()),
		"peer/peer_test.go": fmt.Sprintf(peer, regexps.String()),
	}
	for n := range scenarios {
		name := fmt.Sprintf("features/f%03d.feature", n/perFile)
		if n%perFile == 0 {
			files[name] = fmt.Sprintf("Feature: Stock %d\n", n/perFile)
		}
		files[name] += fmt.Sprintf("\n  Scenario: Count number %d\n", n)
		for i, keyword := range [steps]string{"Given", "And", "When", "And", "Then", "And"} {
			files[name] += fmt.Sprintf("    %s %s\n", keyword, s.word((n*steps+i)*7%definitions, fmt.Sprint(n+i+1), fmt.Sprintf(`"user%d"`, n)))
		}
	}
	dir := b.TempDir()
	rig.Write(b, dir, files)
	return dir
}

const ours = `package ours

import (
	"errors"
	"fmt"
	"testing"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story"
)

type world struct{ items int }

func TestFeatures(t *testing.T) {
	performed := 0
	s := story.New(func(*spec.T) *world { return &world{} })
	for _, pattern := range []string{%s} {
		s.Step(pattern, func(w *world, n int, name string) error {
			if performed, w.items = performed+1, w.items+n; w.items == 0 || name == "" {
				return errors.New("no arguments")
			}
			return nil
		})
	}
	s.Run(t, "features")
	fmt.Println("performed", performed)
}
`

const peer = `package peer

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"testing"

	"github.com/cucumber/godog"
)

type world struct{ items int }

var patterns = []*regexp.Regexp{%s}

func TestFeatures(t *testing.T) {
	performed := 0
	suite := godog.TestSuite{
		ScenarioInitializer: func(sc *godog.ScenarioContext) {
			w := &world{}
			step := func(n int, name string) error {
				if performed, w.items = performed+1, w.items+n; w.items == 0 || name == "" {
					return errors.New("no arguments")
				}
				return nil
			}
			for _, pattern := range patterns {
				sc.Step(pattern, step)
			}
		},
		Options: &godog.Options{Format: "progress", Output: io.Discard, Paths: []string{"features"}, Strict: true, TestingT: t},
	}
	if suite.Run() != 0 {
		t.Fail()
	}
	fmt.Println("performed", performed)
}
`
