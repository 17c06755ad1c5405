package spec_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/spec/detail"
)

type diary struct{ entries []string }

func (d *diary) note(entry string) { d.entries = append(d.entries, entry) }

// A report is what a suite that ran in a process of its own left behind.
type report struct {
	output  string
	records map[string]detail.Record // by the name under the top-level test
}

// apart runs suite in a child process, where it is free to fail. In the child it returns nil.
func apart(t *testing.T, suite func(t *testing.T)) *report {
	if os.Getenv("SPEC_TEST_CHILD") != "" {
		suite(t)
		return nil
	}
	details := filepath.Join(t.TempDir(), "details")
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "SPEC_TEST_CHILD=1", detail.Env+"="+details)
	out, _ := cmd.CombinedOutput()
	data, err := os.ReadFile(details)
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	r := &report{string(out), map[string]detail.Record{}}
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var record detail.Record
		if err := decoder.Decode(&record); err != nil {
			t.Fatal(err)
		}
		r.records[strings.TrimPrefix(strings.TrimPrefix(record.Test, t.Name()), "/")] = record
	}
	return r
}

// expect checks an example's verdict from testing, and its record's state, cause and message.
func (r *report) expect(t *testing.T, name, verdict, state, message string) detail.Record {
	t.Helper()
	record := r.records[name]
	spec.ExpectString(t, r.output).ToContain("--- " + verdict + ": " + strings.TrimSuffix(t.Name()+"/"+name, "/") + " (")
	spec.Expect(t, strings.TrimSpace(record.State+" "+record.Cause)).ToEqual(state)
	spec.ExpectString(t, record.Message).ToContain(message)
	return record
}

func lineAt(t *testing.T, place string) string {
	i := strings.LastIndex(place, ":")
	line, _ := strconv.Atoi(place[i+1:])
	data, err := os.ReadFile(filepath.Base(place[:i]))
	spec.Expect(t, err).ToBeNil()
	return strings.Split(string(data), "\n")[line-1]
}

func TestHooksWrapAFreshSubject(t *testing.T) {
	var all diary
	t.Run("group", func(t *testing.T) {
		s := spec.Describe(t, spec.New[diary])
		s.BeforeAll(func(t *spec.T) { all.note("once"); t.Cleanup(func() { all.note("end") }) })
		s.Before(func(_ *spec.T, d *diary) { d.note("outer") })
		s.After(func(_ *spec.T, d *diary) { all.note(strings.Join(d.entries, " ")) })
		s.Context("nested", func(s *spec.Suite[*diary]) {
			s.Before(func(_ *spec.T, d *diary) { d.note("inner") })
			s.After(func(_ *spec.T, d *diary) { d.note("after") })
			s.It("runs outer hooks first", func(t *spec.T, d *diary) {
				spec.Expect(t, d.entries).ToEqual([]string{"outer", "inner"})
			})
		})
		rows := spec.Table(s, func(t *spec.T, d *diary, entry string) {
			d.note(entry)
			spec.Expect(t, d.entries).ToHaveLen(2)
		})
		rows.Row("first", "a")
		rows.Row("second", "b")
	})
	spec.Expect(t, all.entries).ToEqual([]string{"once", "outer inner after", "outer a", "outer b", "end"})
}

func TestEachEndingIsReported(t *testing.T) {
	r := apart(t, func(t *testing.T) {
		s := spec.Describe(t, spec.New[diary])
		s.It("fails", func(t *spec.T, d *diary) {
			t.Attach("diary", func() int { return len(d.entries) })
			t.Cleanup(func() { d.note("cleaned"); t.Log("cleaned up") })
			spec.Expect(t, 3500).ToEqual(4000)
		})
		s.It("panics", func(_ *spec.T, d *diary) { d.note(d.entries[1]) })
		s.It("skips", func(t *spec.T, _ *diary) { t.Skip("no database") })
		s.Pending("waits")
		s.It("idles", func(_ *spec.T, d *diary) { d.note("nothing") })
		s.It("compares", func(t *spec.T, d *diary) {
			t.Attach("unread", func() int { panic("read") })
			if len(d.entries) > 0 {
				t.Error("not empty")
			}
		})
		s.It("escapes", func(t *spec.T, _ *diary) {
			t.Cleanup(func() { t.Log("cleaned up after Goexit") })
			t.Testing().FailNow()
		})
		s.Context("empty", func(*spec.Suite[*diary]) {})
		s.Context("unready", func(s *spec.Suite[*diary]) {
			s.Before(func(t *spec.T, _ *diary) { t.Error("no port") })
			s.After(func(t *spec.T, _ *diary) { t.Log("after ran") })
			s.It("waits", func(*spec.T, *diary) { panic("unreachable") })
		})
		s.Context("down", func(s *spec.Suite[*diary]) {
			s.BeforeAll(func(t *spec.T) { t.Fatal("no server") })
			s.It("a", func(*spec.T, *diary) { panic("unreachable") })
			s.It("b", func(*spec.T, *diary) { panic("unreachable") })
		})
	})
	if r == nil {
		return
	}
	failed := r.expect(t, "fails", "FAIL", "", "expected 3500 to equal 4000")
	spec.Expect(t, failed.Expectation).ToEqualJSON(`{"matcher":"ToEqual","expected":4000,"actual":3500,"negated":false}`)
	spec.Expect(t, failed.Attachments).ToEqual([]detail.Attachment{{Name: "diary", MediaType: "text/plain", Body: "0"}})
	spec.ExpectString(t, lineAt(t, failed.Spec)).ToContain("ToEqual(4000)")
	spec.ExpectString(t, lineAt(t, failed.Declared)).ToContain(`It("fails"`)
	spec.ExpectString(t, r.output).ToContain(filepath.Base(failed.Spec) + ": expected 3500")
	panicked := r.expect(t, "panics", "FAIL", "error panic", "index out of range")
	spec.ExpectString(t, lineAt(t, panicked.Spec)).ToContain("entries[1]")
	r.expect(t, "skips", "SKIP", "", "no database")
	r.expect(t, "waits", "SKIP", "pending", "")
	r.expect(t, "idles", "PASS", "risky", "checks nothing")
	spec.Expect(t, r.expect(t, "compares", "PASS", "", "").Attachments).ToBeEmpty()
	r.expect(t, "escapes", "FAIL", "", "")
	r.expect(t, "empty", "PASS", "risky", "no examples")
	r.expect(t, "unready/waits", "FAIL", "error setup", "no port")
	r.expect(t, "down/a", "FAIL", "error setup", "no server")
	r.expect(t, "down/b", "FAIL", "error setup", "no server")
	for _, logged := range []string{"cleaned up\n", "cleaned up after Goexit", "after ran"} {
		spec.ExpectString(t, r.output).ToContain(logged)
	}
}

func TestMisuseFailsTheGroup(t *testing.T) {
	r := apart(t, func(t *testing.T) {
		s := spec.Describe(t, spec.New[diary])
		s.Context("late", func(s *spec.Suite[*diary]) {
			s.Pending("first")
			s.Before(func(*spec.T, *diary) {})
		})
		s.Context("outer", func(*spec.Suite[*diary]) { s.Pending("misplaced") })
		s.Context("table", func(s *spec.Suite[*diary]) { spec.Table(s, func(*spec.T, *diary, int) {}) })
	})
	if r != nil {
		r.expect(t, "late", "FAIL", "error setup", "Before comes after an example")
		r.expect(t, "", "FAIL", "error setup", "use the group that Context passes in")
		r.expect(t, "table", "FAIL", "error setup", "no rows")
	}
}

func TestAPlainTestReportsItsExpectation(t *testing.T) {
	r := apart(t, func(t *testing.T) { spec.ExpectString(t, "pen").Not().ToContain("e") })
	if r != nil {
		record := r.expect(t, "", "FAIL", "", `expected "pen" not to contain "e"`)
		spec.Expect(t, record.Expectation.Negated).ToBeTrue()
		spec.ExpectString(t, r.output).ToMatch(`suite_test.go:\d+: expected "pen"`)
	}
}

func TestParallelExamplesWaitForTheirGroup(t *testing.T) {
	declared := false
	s := spec.Describe(t, spec.New[diary])
	s.Parallel()
	for _, name := range []string{"a", "b"} {
		s.It(name, func(t *spec.T, d *diary) {
			d.note(name)
			spec.Expect(t, declared).ToBeTrue()
			spec.Expect(t, d.entries).ToEqual([]string{name})
		})
	}
	declared = true
}

func TestEachExampleGetsItsOwnBubble(t *testing.T) {
	r := apart(t, func(t *testing.T) {
		s := spec.Describe(t, func(*spec.T) time.Time { return time.Now() })
		s.Synctest()
		s.It("deadlocks", func(*spec.T, time.Time) { select {} })
		s.It("fails", func(t *spec.T, start time.Time) { spec.Expect(t, start.Year()).ToEqual(1999) })
		s.It("sleeps", func(t *spec.T, start time.Time) {
			spec.Eventually(t, 2*time.Minute, func(t *spec.T) { spec.ExpectNumber(t, time.Since(start)).ToBeAtLeast(time.Minute) })
		})
		s.It("skips", func(t *spec.T, _ time.Time) { t.SkipNow() })
	})
	if r != nil {
		r.expect(t, "deadlocks", "FAIL", "error panic", "deadlock")
		r.expect(t, "fails", "FAIL", "", "expected 2000 to equal 1999")
		r.expect(t, "sleeps", "PASS", "", "")
		r.expect(t, "skips", "SKIP", "", "")
	}
}
