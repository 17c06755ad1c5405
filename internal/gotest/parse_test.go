package gotest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/source"
)

func FuzzRecordRoundTrip(f *testing.F) {
	f.Add("Test/a\tb", "line\n\"two\"\xff", int64(7))
	f.Fuzz(func(t *testing.T, name, field string, printed int64) {
		r, ok := parseRecord(fmt.Sprintf("fail\t%d\t%q\t%q\n", printed, name, field))
		if !ok || r.op != "fail" || r.printed != printed || r.name != name || !slices.Equal(r.fields, []string{field}) {
			t.Errorf("read back %+v, %v", r, ok)
		}
	})
}

// FuzzCollector feeds it any records and any output, as code under test could.
func FuzzCollector(f *testing.F) {
	const start = "start\t0\t\"T\"\t\"\"\t\"T\"\n"
	offer := func(json string) string { return fmt.Sprintf("%soffer\t0\t\"\"\t%q\nstart\t0\t\"T/a\"\n", start, json) }
	f.Add(start+"pause\t0\t\"T\"\ncont\t1\t\"T\"\nfail\t2\t\"T\"\nend\t9\t\"T\"\t\"fail\"\n", "output")
	f.Add(start+"panic\t0\t\"T\"\n", "panic: no\n\ngoroutine 1 [running]:\nm.f()\n\t/m/a_test.go:3 +0x1\n")
	f.Add(start+"timeout\t0\t\"\"\n", "WARNING: DATA RACE\n")
	f.Add(offer(`{"Kind":"ginkgo","Examples":[{"Labels":["a"]},{},{}]}`)+"verdict\t0\t\"T/a\"\t\"panicked\"\nend\t0\t\"T/a\"\t\"fail\"\n", "")
	f.Add(offer(`{"Kind":"godog","Files":[{}],"Examples":[{"Labels":["a"],"Steps":["s"]}]}`)+"fail\t0\t\"T\"\nstep\t0\t\"T/a\"\t\"passed\"\n", "")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, records, output string) {
		file, err := os.Create(filepath.Join(dir, "output"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close() //nolint:errcheck // a scratch file
		_, _ = file.WriteString(output)
		p := &Package{ImportPath: "m", Dir: dir, Rel: ".", Module: &Module{Toolchain: &Toolchain{}}, Tests: func() []source.Test { return nil }}
		b := &Binary{Package: p, workspace: &Workspace{Project: &project.Project{}}}
		emit := func(e event.Example) {
			if e.ID == "" || e.State == "" || (e.State == event.Error) != (e.Cause != "") && !strings.Contains(records, "detail") {
				t.Errorf("a malformed example: %+v", e)
			}
		}
		a := &attempt{collector: newCollector(b, ExecOptions{Scratch: dir}, outputFile{file}, emit), exit: "exit status 2"}
		for line := range strings.Lines(records) {
			if r, ok := parseRecord(line); ok && r.op == "offer" {
				a.choose(r)
			} else if ok {
				a.add(r)
			}
		}
		(&resumer{emit: emit, interrupted: map[string]bool{}}).conclude(a, 1)
	})
}

func FuzzSplitFlags(f *testing.F) {
	f.Add("-run X -tags=a,b -race -vet off -custom --test.v -args -run")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		flags, err := SplitFlags(args)
		if err != nil {
			return
		}
		if len(flags.Build)+len(flags.Test) > len(args) || hasFlag(flags.Build, "-exec", "-overlay", "-o", "-run") {
			t.Errorf("%q gives %+v", args, flags)
		}
	})
}

func FuzzDiagnostics(f *testing.F) {
	f.Add("a b/c.go:3:4: cannot use x\n\thave int\nvet: d.go:1: no\n")
	f.Fuzz(func(t *testing.T, output string) {
		found := Diagnostics(output)
		if output != "" && len(found) == 0 {
			t.Error("the output was lost")
		}
		for _, d := range found {
			if !strings.Contains(output, d.At) || !strings.Contains(output, d.Message) {
				t.Errorf("%+v is not in the output", d)
			}
		}
	})
}
