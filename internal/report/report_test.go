package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/pawlspec/pawl/internal/event"
)

var update = flag.Bool("update", false, "rewrite the golden files and the published schema")

func golden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if d := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); d != "" {
		t.Errorf("%s is out of date; -update rewrites it (-want +got):\n%s", file, d)
	}
}

// play opens and closes the stream as a command does.
func play(t testing.TB, format string, o Options, events ...event.Event) string {
	t.Helper()
	var out bytes.Buffer
	r, err := New(format, &out, o)
	if err != nil {
		t.Fatal(err)
	}
	r.Report(event.RunStarted{Command: "check", Seed: 41, Base: "9fceb02", BaseReason: "fork point from main", Root: "testdata"})
	s := event.Summary{DurationMS: 640}
	for _, e := range events {
		r.Report(e)
		switch e := e.(type) {
		case event.Example:
			if s.Count(e); e.State.Actionable() {
				s.Actionable++
			}
		case event.Finding, event.Fatal:
			s.Actionable++
		}
	}
	r.Report(s)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sides(want, got string) *event.Expectation {
	return &event.Expectation{Matcher: "ToEqual", Expected: json.RawMessage(want), Actual: json.RawMessage(got)}
}

func example(name string, state event.State) event.Example {
	id := event.ID("shop/basket", name)
	return event.Example{
		ID: id, Name: "shop/basket > " + name, State: state, Package: "shop/basket", Dir: "basket", Test: name,
		Spec: "basket.txt:5", Rerun: "run basket@" + id, RerunArgv: []string{"run", "basket@" + id, "--format=agent"},
	}
}

func failure(name string) event.Example {
	e := example(name, event.Failing)
	e.Message, e.Expectation = "expected 3500 to equal 4000", sides("4000", "3500")
	return e
}

func everything() []event.Event {
	crash := example("TestRefund", event.Error)
	crash.Cause, crash.Message, crash.At, crash.Output = event.Panic, "panic: assignment to entry in nil map", "basket.txt:2", "refunding\n\x1b[31mpen\x1b[0m\n"
	receipt := example("TestReceipt", event.Failing)
	receipt.Message, receipt.Expectation = "the receipt differs", sides(`"pen\nink\ntotal 40"`, `"pen\nink\ntotal 35"`)
	skipped := example("TestSlow", event.Skipped)
	skipped.Message = "needs a database"
	paid := example("TestFeatures > Paying > A full basket", event.Passing)
	paid.Feature, paid.Tags, paid.DurationMS = "Paying", []string{"@money"}, 1200
	paid.Steps = []event.Step{
		{Keyword: "Given", Text: "a basket of", State: event.Passing, Argument: "| pen | 1500 |\n| ink | 2500 |"},
		{Keyword: "Then", Text: "4000 is due", State: event.Passing},
	}
	pending := example("TestFeatures > Paying > By card", event.Pending)
	pending.Feature, pending.Message = "Paying", "no step matches: I pay by card"
	pending.Steps = []event.Step{paid.Steps[0], {Keyword: "When", Text: "I pay by card", State: event.Pending, Undefined: true}, {Keyword: "Then", Text: "0 is due", State: event.Skipped}}
	return []event.Event{
		event.Check{Name: "build", State: event.CheckPassed}, event.Progress{Unit: "packages", Total: 2},
		example("TestEmpty", event.Passing), failure("TestBasket > totals its products"), crash, receipt, skipped, paid, pending,
		event.Check{Name: "tests", State: event.CheckFailed, Detail: "4 of 7 examples need attention"},
		event.Finding{Check: "coverage", Rule: "uncovered", At: "basket/basket.go:9", Message: "Pay: lines 9-11 did not run", Remedy: "add an example that reaches them"},
		event.Note{Check: "coverage", Message: "basket/gen.go is generated"},
		event.Check{Name: "coverage", State: event.CheckFailed, Detail: "3 of 6 changed statements ran"},
		event.Check{Name: "lint", State: event.CheckSkipped, Reason: "no linter is configured"},
		event.Offer{ID: "o_12ab", Action: "add steps to", Target: "basket/steps_test.go", Files: []string{"basket/steps_test.go"}},
	}
}

func TestEachFormatOfAFullCheck(t *testing.T) {
	for _, format := range []string{"pretty", "dot", "agent", "junit", "tap"} {
		golden(t, filepath.Join("testdata", format+".golden"), play(t, format, Options{}, everything()...))
	}
	golden(t, "testdata/verbose.golden", play(t, "pretty", Options{Verbose: true, Profile: 1}, everything()...))
}

func TestHTMLReadsAsDocumentation(t *testing.T) {
	page := play(t, "html", Options{}, everything()...)
	for _, want := range []string{"5 things to act on", "base 9fceb02", "<strong>A full basket</strong>", "<b>Then</b> 4000 is due", "lines 9-11 did not run", "no linter is configured", "b.Total()"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestGitHubAnnotatesFromTheRepositoryRoot(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", ".")
	out := play(t, "github", Options{}, failure("a, b: c"))
	if want := "\n::error file=testdata/basket.txt,line=5,title=shop/basket > a%2C b%3A c::expected 3500 to equal 4000%0A"; !strings.Contains(out, want) {
		t.Errorf("%q is missing from:\n%s", want, out)
	}
}

func TestThreeFailuresAmong500MakeAShortStream(t *testing.T) {
	var events []event.Event
	for i := range 497 {
		events = append(events, example(fmt.Sprint("Test", i), event.Passing))
	}
	out := play(t, "agent", Options{}, append(events, failure("TestA"), failure("TestB"), failure("TestC"))...)
	if lines := strings.Count(out, "\n"); len(out) > 2500 || lines != 5 {
		t.Errorf("%d bytes in %d lines:\n%s", len(out), lines, out)
	}
}

func TestAgentCutsLongTextWithoutChangingTheEvent(t *testing.T) {
	long := strings.Repeat("é", 50_000)
	e := failure("TestA")
	e.Output, e.Attachments, e.Expectation = long, []event.Attachment{{Name: "log", Body: long}}, sides(`"`+long+`"`, "1")
	out := play(t, "agent", Options{}, e)
	if n := strings.Count(out, "bytes cut"); n != 3 || e.Attachments[0].Body != long {
		t.Errorf("%d cuts, want 3, and the event as it was", n)
	}
}

type verse struct{}

func (verse) Event() string { return "verse" }
func (verse) Text() string  { return "one\ntwo" }

func TestCommandsWithoutExamplesPrintNoTotals(t *testing.T) {
	got := play(t, "pretty", Options{}, verse{}, event.Wrote{Path: "a.go", Action: "created"}, event.Fatal{Message: "no go.mod", Remedy: "run go mod init"})
	if want := "one\ntwo\ncreated   a.go\n\npawl: no go.mod\n  → run go mod init\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := play(t, "agent", Options{}, verse{}); !strings.Contains(got, `{"v":1,"event":"verse"}`) {
		t.Errorf("the stream lacks the event:\n%s", got)
	}
}

func TestAFailedCommandIsNeverAGreenReport(t *testing.T) {
	for _, e := range []event.Event{
		event.Fatal{Message: "stop"}, event.Finding{Check: "kept", Message: "gone"}, event.Check{Name: "kept", State: event.CheckFailed},
		example("a", event.Pending), example("a", event.Risky), example("a", event.NotRun),
	} {
		if junit := play(t, "junit", Options{}, e); !strings.Contains(junit, "<failure") && !strings.Contains(junit, "<error") {
			t.Errorf("junit passes %+v", e)
		}
		if !strings.Contains(play(t, "tap", Options{}, e), "\nnot ok 1") || !strings.Contains(play(t, "github", Options{}, e), "\n::error") {
			t.Errorf("tap or github passes %+v", e)
		}
	}
}

func TestTheFirstFailureShowsAboveTheLiveLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		r, _ := New("pretty", &out, Options{Live: true, Width: 50})
		r.Report(event.RunStarted{Command: "run"})
		for done := range 3 {
			r.Report(event.Progress{Unit: "packages", Done: done, Total: 10, Current: strings.Repeat("語", 80)})
			time.Sleep(time.Second)
		}
		r.Report(failure("TestA"))
		time.Sleep(redraw + redraw/2)
		_ = r.Close()
		frames := strings.Split(out.String(), "\r")
		failed, live := strings.Join(frames[:len(frames)-2], ""), strings.TrimSuffix(frames[len(frames)-2], "\x1b[K")
		if !strings.Contains(failed, "expected  4000") {
			t.Errorf("the failure waits: %q", failed)
		}
		if !strings.Contains(live, "2/10 packages · 1 failing · about 7s left") || columns(live) >= 50 || frames[len(frames)-1] != "\x1b[K" {
			t.Errorf("the live line is %q, then %q", live, frames[len(frames)-1])
		}
	})
}

func TestLongValuesShowWhereTheyDiffer(t *testing.T) {
	same := strings.Repeat("x", 500)
	lines := compare(sides(`"`+same+`A`+same+`"`, `"`+same+`B`+same+`"`))
	if len(lines) != 3 || []rune(lines[1].Text)[len(lines[2].Text)-1] != 'B' {
		t.Errorf("the caret misses the difference: %q", lines)
	}
}

func TestSourceOutsideTheProjectIsNotQuoted(t *testing.T) {
	if lines := (&source{root: "testdata"}).excerpt("../report.go:1"); lines != nil {
		t.Errorf("quoted %q", lines)
	}
}

func TestCloseReturnsAFailedWrite(t *testing.T) {
	for _, format := range Names() {
		reader, writer := io.Pipe()
		_ = reader.Close()
		r, _ := New(format, writer, Options{})
		r.Report(event.RunStarted{})
		r.Report(failure("TestA"))
		r.Report(event.Summary{})
		if err := r.Close(); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: Close() = %v", format, err)
		}
	}
}

func FuzzHostileTextStaysText(f *testing.F) {
	f.Add("\x1b[2J\x1b]0;x\a\x00\xff\u009b\u202e\uffff\r<script>alert(1)</script>]]>&\"\n::error::x\nok 9 # SKIP\nBail out!\n")
	f.Fuzz(func(t *testing.T, s string) {
		quoted, _ := json.Marshal(s)
		e := event.Example{
			ID: s, Name: s + " > " + s, State: event.Failing, Message: s, Spec: s, At: s + ":1", Output: s, Feature: s, Tags: []string{s}, Package: s,
			Expectation: sides(string(quoted), `"a\nb"`), RerunArgv: []string{s}, Attachments: []event.Attachment{{Name: s, Body: s}},
			Steps: []event.Step{{Keyword: s, Text: s, Argument: s}},
		}
		events := []event.Event{
			e, event.Finding{Check: s, Rule: s, At: s, Message: s, Detail: s, Remedy: s}, event.Note{At: s, Message: s}, event.Text{Text: s},
			event.Check{Name: s, Detail: s, State: event.CheckFailed}, event.Wrote{Path: s}, event.Listed{Name: s}, event.Fatal{Message: s, Remedy: s},
		}
		out := map[string]string{}
		for _, format := range []string{"pretty", "dot", "junit", "tap", "github", "html"} {
			out[format] = play(t, format, Options{Verbose: true}, events...)
			if text := strings.ReplaceAll(out[format], "\ufffd", ""); !utf8.ValidString(text) || strings.ContainsFunc(text, hostile) {
				t.Errorf("%s lets a control character through", format)
			}
		}
		for line := range strings.Lines(play(t, "agent", Options{}, events...)) {
			if !json.Valid([]byte(line)) || !utf8.ValidString(line) || strings.ContainsFunc(strings.ReplaceAll(line, "\ufffd", ""), hostile) {
				t.Errorf("agent wrote %q", line)
			}
		}
		if err := xml.Unmarshal([]byte(out["junit"]), new(struct{})); err != nil {
			t.Errorf("junit: %v", err)
		}
		if strings.Contains(out["html"], "<script") {
			t.Error("html lets markup through")
		}
		if strings.Contains(out["tap"], "\nok ") || strings.Contains(out["tap"], "\nBail") || strings.Count(out["tap"], "\nnot ok") != 3 {
			t.Errorf("tap has forged lines:\n%s", out["tap"])
		}
		token := strings.TrimPrefix(event.FirstLine(out["github"]), "::stop-commands::")
		if _, live, _ := strings.Cut(out["github"], "\n::"+token+"::\n"); strings.Count(live, "\n") != 3 {
			t.Errorf("github has forged commands:\n%s", live)
		}
	})
}
