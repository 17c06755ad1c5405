// Package status measures `pawl status` in a project with many contracts.
package status

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

const (
	scenarios = 6
	rounds    = 21
)

// The files of one contract. Each copy has another folder and name in place of "quota".
const (
	featureFile = "features/quota.feature"
	testFile    = "quota/a_test.go"
	ledgerFile  = ".pawl/approvals/features/quota.feature.jsonl"
)

// phases takes one contract through the workflow, and returns its files in each phase.
func phases(b *testing.B) map[string]map[string]string {
	dir, cache := b.TempDir(), "PAWL_CACHE="+b.TempDir()
	feature, test := "@draft @wip\nFeature: Left\n", "package a\n\nimport \"testing\"\n\nfunc TestLeft(t *testing.T) {\n"
	for i := 1; i <= scenarios; i++ {
		feature += fmt.Sprintf("\n  Scenario: %d used\n    Given a limit of 10\n    When %[1]d are used\n    Then %d are left\n", i, 10-i)
		test += fmt.Sprintf("\tt.Run(\"[scenario: Left/%d used]\", func(t *testing.T) {\n\t\tif n := Left(%[1]d); n != %d {\n\t\t\tt.Error(n)\n\t\t}\n\t})\n", i, 10-i)
	}
	rig.Write(b, dir, map[string]string{"go.mod": "module a\n\ngo 1.26.0\n", "pawl.toml": config})
	rig.Commit(b, dir)
	found := map[string]map[string]string{}
	for _, step := range []struct {
		approval, phase string
		files           map[string]string
	}{
		{"", "draft", map[string]string{featureFile: feature}},
		{"spec", "specified", nil},
		{"red", "red", map[string]string{testFile: test + "}\n", "quota/a.go": "package a\n\nfunc Left(used int) int { return 0 }\n"}},
		{"done", "done", map[string]string{"quota/a.go": "package a\n\nfunc Left(used int) int { return 10 - used }\n"}},
	} {
		if rig.Write(b, dir, step.files); step.approval != "" {
			rig.Approve(b, dir, []string{cache}, step.approval, "quota")
		}
		found[step.phase] = map[string]string{}
		for _, name := range []string{featureFile, testFile, ledgerFile} {
			if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				found[step.phase][name] = string(data)
			}
		}
	}
	return found
}

const config = "[paths]\nfeatures = [\"features/**\"]\n\n[workflow]\napprovals = true\n"

var previous = regexp.MustCompile(`"previous":"\w+"`)

// rename moves a ledger to another contract, and links its entries again.
func rename(ledger, name string) string {
	var renamed strings.Builder
	last := ""
	for line := range strings.Lines(strings.ReplaceAll(ledger, "quota", name)) {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s", len(last), last))
		last = previous.ReplaceAllString(strings.TrimSpace(line), fmt.Sprintf(`"previous":"%x"`, sum[:16]))
		renamed.WriteString(last + "\n")
	}
	return renamed.String()
}

// BenchmarkStatus compares `pawl status` with `git status`, on a branch. Every contract has
// six scenarios. Those that are not done are draft, specified and red in turn.
func BenchmarkStatus(b *testing.B) {
	byPhase := phases(b)
	for _, c := range []struct{ contracts, unfinished int }{{500, 15}, {500, 500}, {5000, 150}} {
		b.Run(fmt.Sprintf("contracts=%d/unfinished=%d", c.contracts, c.unfinished), func(b *testing.B) {
			dir, files := b.TempDir(), map[string]string{"pawl.toml": config}
			for i := range c.contracts {
				name, phase := fmt.Sprint("quota", i), "done"
				if i < c.unfinished {
					phase = []string{"draft", "specified", "red"}[i%3]
				}
				for file, text := range byPhase[phase] {
					if file == ledgerFile {
						text = rename(text, name)
					}
					files[strings.Replace(file, "quota", name, 1)] = text
				}
			}
			rig.Write(b, dir, files)
			time.Sleep(time.Second) // git reads a file again while it is too fresh to tell by its time
			rig.Commit(b, dir)
			rig.Command{Dir: dir, Args: []string{"git", "switch", "-qc", "work"}}.Run(b)
			status := rig.Command{Dir: dir, Env: []string{"PAWL_CACHE=" + b.TempDir()}, Args: []string{rig.Pawl(b), "status", "--format=pretty"}}
			first := status.Run(b)
			if done := strings.Count("\n"+first.Stdout, "\ndone "); done != c.contracts-c.unfinished || strings.Count(first.Stdout, "  next ") != c.unfinished || strings.Contains(first.Stdout, "blocked") {
				b.Fatalf("%.2000s", first.Stdout)
			}
			ours, peer := rig.Compare(rounds, func() rig.Result { return status.Run(b) }, func() rig.Result { return rig.Command{Dir: dir, Args: []string{"git", "status"}}.Run(b) })
			rig.Report(b, ours, peer)
			b.ReportMetric(ours.CPU.Seconds(), "pawl-cpu-s")
			b.ReportMetric(first.Wall.Seconds(), "first-s")
			b.ReportMetric(first.CPU.Seconds(), "first-cpu-s")
		})
	}
}
