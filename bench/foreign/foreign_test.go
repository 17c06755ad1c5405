// Package foreign measures what pawl adds to another language's runner, and what a huge report costs.
package foreign

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

var (
	runners   = flag.String("runners", os.Getenv("PAWL_RUNNERS"), "the folder that .ci/setup.d/runners.sh fills")
	megabytes = flag.Int("megabytes", 100, "the size of each report")
)

// A suite is 20 files of 25 quick tests: with slower ones, pawl's share would be less.
func suite(name, head, test string) map[string]string {
	files := map[string]string{}
	for i := range 20 {
		text := strings.ReplaceAll(head, "#", fmt.Sprint(i))
		for j := range 25 {
			text += strings.ReplaceAll(test, "#", fmt.Sprint(j))
		}
		files[fmt.Sprintf(name, i)] = text
	}
	return files
}

// BenchmarkOverhead compares `pawl run` with the very command that it runs. Its own
// share is timed apart, with a command that only copies the runner's report.
func BenchmarkOverhead(b *testing.B) {
	if *runners == "" {
		b.Skip("give -runners, or set PAWL_RUNNERS")
	}
	features := suite("features/f%d.feature", "Feature: F#\n", "  Scenario: S#\n    Then # is #\n")
	features["features/steps.js"] = "require('@cucumber/cucumber').Then('{int} is {int}', (a, b) => require('node:assert').equal(a, b))\n"
	for _, c := range []struct {
		name, language, command string
		files                   map[string]string
	}{
		{"vitest", "javascript", "vitest run --reporter=junit --outputFile.junit={report}", suite("t%d.test.js", "import { expect, it } from 'vitest'\n", "it('is #', () => expect(#).toBe(#))\n")},
		{"cucumber-js", "javascript", "cucumber-js --format message:{report}", features},
		{"pytest", "python", "python3 -m pytest --junitxml={report}", suite("test_%d.py", "", "def test_#():\n    assert # == #\n")},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir, report := b.TempDir(), filepath.Join(b.TempDir(), "report")
			rig.Write(b, dir, c.files)
			if err := os.Symlink(filepath.Join(*runners, "node_modules"), filepath.Join(dir, "node_modules")); err != nil {
				b.Fatal(err)
			}
			env := []string{"PAWL_CACHE=" + b.TempDir(), "PATH=" + strings.Join([]string{*runners + "/node_modules/.bin", *runners + "/python/bin", os.Getenv("PATH")}, ":")}
			ours := rig.Command{Dir: dir, Env: env, Args: []string{rig.Pawl(b), "run", "--format=agent"}}
			peer := rig.Command{Dir: dir, Env: env, Args: []string{"sh", "-c", strings.ReplaceAll(c.command, "{report}", report)}}
			configure(b, dir, c.language, c.command)
			run := func() rig.Result {
				r := ours.Run(b)
				if !strings.Contains(r.Stdout, `"passing":500,`) {
					b.Fatal(r.Stdout)
				}
				return r
			}
			whole, alone := rig.Compare(3, run, func() rig.Result { return peer.Run(b) })
			rig.Report(b, whole, alone)
			configure(b, dir, c.language, fmt.Sprintf("cp %s {report} # %s", report, c.command))
			own := rig.Median([]rig.Result{run(), run(), run()})
			b.ReportMetric(own.Wall.Seconds()*1000, "own-ms")
			b.ReportMetric(100*own.Wall.Seconds()/alone.Wall.Seconds(), "own-wall-%")
			b.ReportMetric(100*own.CPU.Seconds()/alone.CPU.Seconds(), "own-cpu-%")
		})
	}
}

func configure(b *testing.B, dir, language, command string) {
	rig.Write(b, dir, map[string]string{"pawl.toml": fmt.Sprintf("language = %q\n[commands]\ntest_unit = %q\n", language, command)})
}

// BenchmarkHugeReport reads a report of each format. A # in the repeated part is its number.
func BenchmarkHugeReport(b *testing.B) {
	for _, c := range []struct{ name, head, repeated, tail string }{
		{"junit-cases", "<testsuite>", `<testcase classname="shop.BasketTest" name="totals its products #" time="0.001"/>` + "\n", "</testsuite>"},
		{"junit-output", `<testsuite><testcase name="loud"><system-out>`, "line # of what one test printed\n", "</system-out></testcase></testsuite>"},
		{"cucumber-json", `[{"uri":"a.feature","name":"A","elements":[`,
			`{"name":"S#","line":#,"type":"scenario","steps":[{"keyword":"Then ","name":"it holds","line":3,"match":{"location":"steps.js:4"},"result":{"status":"passed","duration":1}}]},`,
			`{"type":"background"}]}]`},
		{"jest", `{"testResults":[`, `{"assertionResults":[` + strings.Repeat(`{"ancestorTitles":["basket #"],"status":"passed","title":"totals","duration":1},`, 9) +
			`{"status":"passed","title":"last #"}],"name":"t.test.js","status":"passed"},`, `{}],"success":true}`},
		{"messages", `{"meta":{}}`, `
{"pickle":{"id":"0f4c9b6e-4a51-4a0e-8d0c-p#","uri":"a.feature","name":"S#","steps":[{"id":"0f4c9b6e-4a51-4a0e-8d0c-s#","text":"it holds","type":"Outcome"}]}}
{"testCase":{"id":"0f4c9b6e-4a51-4a0e-8d0c-c#","pickleId":"0f4c9b6e-4a51-4a0e-8d0c-p#","testSteps":[{"id":"0f4c9b6e-4a51-4a0e-8d0c-t#","pickleStepId":"0f4c9b6e-4a51-4a0e-8d0c-s#"}]}}` + later + `
{"testCaseStarted":{"id":"0f4c9b6e-4a51-4a0e-8d0c-a#","testCaseId":"0f4c9b6e-4a51-4a0e-8d0c-c#","timestamp":{"seconds":1799063151,"nanos":415000000}}}
{"testStepStarted":{"testCaseStartedId":"0f4c9b6e-4a51-4a0e-8d0c-a#","testStepId":"0f4c9b6e-4a51-4a0e-8d0c-t#","timestamp":{"seconds":1799063151,"nanos":415000000}}}
{"testStepFinished":{"testCaseStartedId":"0f4c9b6e-4a51-4a0e-8d0c-a#","testStepId":"0f4c9b6e-4a51-4a0e-8d0c-t#","testStepResult":{"status":"PASSED"}}}
{"testCaseFinished":{"testCaseStartedId":"0f4c9b6e-4a51-4a0e-8d0c-a#","willBeRetried":false}}`, "\n" + `{"testRunFinished":{"success":true}}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir := b.TempDir()
			write(b, filepath.Join(dir, "huge"), c.head, c.repeated, c.tail)
			configure(b, dir, "javascript", "cp huge {report}")
			r := rig.Command{Dir: dir, Env: []string{"PAWL_CACHE=" + b.TempDir()}, Args: []string{rig.Pawl(b), "run", "--format=agent"}}.Run(b)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(r.CPU.Seconds(), "cpu-s")
			b.ReportMetric(float64(r.OwnPeak)/1e6, "peak-MB")
		})
	}
}

// later parts what a report says of all its cases first from what it says of each after that.
const later = "\x00"

func write(b *testing.B, file, head, repeated, tail string) {
	f, err := os.Create(file)
	if err != nil {
		b.Fatal(err)
	}
	w := bufio.NewWriter(f)
	times := *megabytes * 1e6 / len(strings.ReplaceAll(repeated, "#", "00000"))
	_, _ = w.WriteString(head) // Flush tells
	for part := range strings.SplitSeq(repeated, later) {
		for i := range times {
			_, _ = w.WriteString(strings.ReplaceAll(part, "#", fmt.Sprint(10000+i)))
		}
	}
	_, _ = w.WriteString(tail)
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	if err := f.Close(); err != nil {
		b.Fatal(err)
	}
}
