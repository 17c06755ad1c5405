package measure_test

import (
	"errors"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/measure"
	"github.com/pawlspec/pawl/internal/foreign/result"
)

func byName(file string, _ []string) string { return path.Base(file) }

func load(tb testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// Vitest, coverage.py and JaCoCo wrote the reports.
func TestEachCoverageFormatTellsWhichLinesRan(t *testing.T) {
	for _, c := range []struct {
		report, file string
		ran, missed  int
	}{{"lcov.info", "basket.js", 5, 3}, {"cobertura.xml", "basket.py", 4, 3}, {"jacoco.xml", "Basket.java", 7, 5}} {
		covered, report := measure.Coverage{}, load(t, c.report)
		err := covered.Read(strings.NewReader(report), byName)
		if hit, listed := covered[c.file][c.missed]; err != nil || hit || !listed || !covered[c.file][c.ran] {
			t.Errorf("%s: %v, %v", c.report, covered, err)
		}
		if err := covered.Read(strings.NewReader(report[:len(report)-8]), byName); !errors.Is(err, result.ErrCut) {
			t.Errorf("%s, cut short: %v", c.report, err)
		}
	}
}

func mutants(report string) (all []event.Mutant, err error) {
	err = measure.ReadStryker(strings.NewReader(report), func(m measure.Mutated) error {
		more, err := m.Events(m.File)
		all = append(all, more...)
		return err
	})
	return all, err
}

const stryker = `{"files": {"a.ts": {"source": "f('😀', a < b)", "mutants": [
	{"status": "NoCoverage", "replacement": "a <= b", "location": {"start": {"line": 1, "column": 9}, "end": {"line": 1, "column": 14}}}]}}}`

func TestAMutantsColumnsCountAsJavaScriptDoes(t *testing.T) {
	all, err := mutants(stryker)
	if err != nil || len(all) != 1 || all[0].Original != "a < b" || all[0].At != "a.ts:1:11" || all[0].State != event.Uncovered {
		t.Errorf("got %+v, %v", all, err)
	}
}

func TestAMutantWithNoVerdictSpoilsTheReport(t *testing.T) {
	if _, err := mutants(strings.Replace(stryker, "NoCoverage", "Pending", 1)); err == nil || !strings.Contains(err.Error(), "no verdict") {
		t.Errorf("got %v", err)
	}
}

func FuzzReports(f *testing.F) {
	for _, seed := range []string{stryker, load(f, "lcov.info"), load(f, "cobertura.xml"), load(f, "jacoco.xml")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, report string) {
		_, errMutants := mutants(report)
		if errCoverage := (measure.Coverage{}).Read(strings.NewReader(report), byName); errMutants == nil && errCoverage == nil && !strings.Contains(report, "SF") {
			t.Error("one report reads as both kinds")
		}
	})
}
