package result_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawlspec/pawl/internal/conformance"
	"github.com/pawlspec/pawl/internal/foreign/result"
)

func read(report string) (cases []result.Case, err error) {
	_, err = result.Read(strings.NewReader(report), func(c result.Case) { cases = append(cases, c) })
	return cases, err
}

// reports returns what real runners wrote, by name.
func reports(tb testing.TB) map[string][]byte {
	all := map[string][]byte{}
	files, _ := filepath.Glob("../testdata/*.txtar")
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		for _, f := range archive.Files {
			if strings.HasPrefix(f.Name, "out/") {
				all[filepath.Base(file)+"/"+f.Name] = bytes.TrimSpace(f.Data)
			}
		}
	}
	return all
}

func TestNoStartOfAReportReadsAsAWholeOne(t *testing.T) {
	for name, data := range reports(t) {
		// Between two of its binaries, only cargo's exit code tells.
		for n := 0; n < len(data) && !strings.HasPrefix(name, "cargo"); n += 1 + len(data)/150 {
			if _, err := read(string(data[:n])); err == nil {
				t.Errorf("%s, cut at %d of %d bytes, reads as whole", name, n, len(data))
			}
		}
	}
	if _, err := read("running 2 tests\ntest a ... ok\n"); !errors.Is(err, result.ErrCut) {
		t.Errorf("a Rust test that exits: %v", err)
	}
}

func TestLongTextsAreCutWhereverTheLimitFalls(t *testing.T) {
	for shift := range 7 {
		long := func(unit string) string {
			return strings.Repeat("x", result.MaxText-10+shift) + strings.Repeat(unit, 50)
		}
		for _, report := range []string{
			`<testsuite><testcase name="a"><failure message="` + long("&amp;é") + `">` + long("é&lt;") + `</failure></testcase></testsuite>`,
			`<testsuite><testcase name="a"><failure><![CDATA[` + long("é<]]") + ` ]]></failure></testcase></testsuite>`,
			`{"testResults":[{"assertionResults":[{"failureMessages":["` + long(`\u00e9\"\\`) + `"],"title":"a","status":"failed"}]}]}`,
		} {
			cases, err := read(report)
			if err != nil || len(cases) != 1 || cases[0].Name != "a" || cases[0].Status != result.Failed || len(cases[0].Text) > result.MaxText+10 {
				t.Fatalf("%.50s, shifted by %d: %d cases, %v", report, shift, len(cases), err)
			}
		}
	}
}

func TestWhatXMLForbidsDoesNotSpoilAReport(t *testing.T) {
	cases, err := read("<testsuite><!-- it's --><testcase name='a\x00\xff'><failure>\x1b[31mno&#0;&#x1B;&#10;</failure></testcase></testsuite>")
	if err != nil || len(cases) != 1 || cases[0].Name != "a\ufffd" || cases[0].Text != "\x1b[31mno\n" {
		t.Errorf("got %+v, %v", cases, err)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, report := range []string{strings.Repeat("<testsuite>", 200), `{"a":` + strings.Repeat("[", 200)} {
		if _, err := read(report); err == nil || !strings.Contains(err.Error(), "nests") {
			t.Errorf("%.20s: %v", report, err)
		}
	}
}

func TestAFlakyTestThatPassedInTheEndPassed(t *testing.T) {
	cases, err := read(`<testsuite><testcase name="a"><flakyFailure><stackTrace>x</stackTrace></flakyFailure></testcase><testcase name="b"><skipped/><error/></testcase></testsuite>`)
	if err != nil || cases[0].Status != result.Passed || cases[1].Status != result.Errored {
		t.Errorf("got %+v, %v", cases, err)
	}
}

func TestTheCompatibilityKitsMessagesGiveEachScenarioOnce(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(conformance.Path(t, "cck"), "*", "*.ndjson"))
	if len(files) == 0 {
		t.Fatal("the kit has no samples")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		scenarios, worst := 0, result.Passed
		report, err := result.Read(bytes.NewReader(data), func(c result.Case) {
			if worst = max(worst, c.Status); c.Scenario {
				scenarios++
			}
			for _, s := range c.Steps {
				worst = max(worst, s.Status)
			}
		})
		want := bytes.Count(data, []byte(`"willBeRetried":false`))
		if err != nil || scenarios != want || worst > result.Skipped && !report.Red {
			t.Errorf("%s: %d scenarios, want %d; worst status %d, red %v, %v", filepath.Base(file), scenarios, want, worst, report.Red, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range reports(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if cases, _ := read(string(data)); len(cases) > len(data) {
			t.Errorf("%d cases from %d bytes", len(cases), len(data))
		}
	})
}
