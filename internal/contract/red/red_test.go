package red

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
)

type files map[string][]byte

func (f files) Siblings(string) map[string][]byte { return f }

func (files) InGo() bool { return true }

func judgeOne(e event.Example, source string, tags ...string) Result {
	c := &contract.Contract{Name: "quota", Phase: contract.Specified, Record: &contract.Record{Locked: map[string]string{"q.feature": "x"}}}
	e.Declared = "q.feature:3"
	return Judge(c, []contract.Scenario{{Title: "one", File: "q.feature", Line: 3, Tags: tags}}, []event.Example{e}, files{"q_test.go": []byte(source)})[0]
}

func scenario(state event.State, cause event.Cause, steps ...event.Step) event.Example {
	return event.Example{State: state, Cause: cause, Steps: steps}
}

func TestOnlyAFailedAssertionInAnOutcomeIsRed(t *testing.T) {
	fails, holds := event.Step{Outcome: true, State: event.Failing, Message: "got 1, want 2"}, event.Step{Outcome: true, State: event.Passing, Text: "b"}
	for want, e := range map[string]event.Example{
		"":              scenario(event.Failing, "", fails, holds),
		"undefined":     scenario(event.Failing, "", fails, event.Step{Outcome: true, State: event.Pending, Undefined: true}),
		"pending":       scenario(event.Pending, "", event.Step{State: event.Pending}),
		"panic":         scenario(event.Error, event.Panic, event.Step{Outcome: true, State: event.Error}),
		"setup":         scenario(event.Failing, "", event.Step{State: event.Failing}),
		"timeout":       scenario(event.Error, event.Timeout),
		"race":          scenario(event.Error, event.Race, fails),
		"skipped":       scenario(event.Skipped, ""),
		"cannot-fail":   scenario(event.Risky, ""),
		"passes":        scenario(event.Passing, "", holds),
		"reads-nothing": {State: event.Failing, Message: "NotImplementedError: not implemented"},
	} {
		if r := judgeOne(e, ""); r.Fault.Rule != want || (r.State == event.IsRed) != (want == "") || want != "" && r.Fault.Remedy == "" {
			t.Errorf("got %s with %+v, want the rule %q", r.State, r.Fault, want)
		}
	}
	if r := judgeOne(scenario(event.Failing, "", fails, holds), ""); fmt.Sprint(r.Held) != "[b]" {
		t.Errorf("the steps that held are %q", r.Held)
	}
	if r := judgeOne(scenario(event.Passing, "", holds), "", contract.Holds); r.State != event.Holds {
		t.Errorf("a scenario tagged @holds is %s", r.State)
	}
}

const head = `package q
import ("errors"; "fmt"; "net/http"; "testing"; "x/assert"; "x/spec")
const limit = 3
var calls int
func todo(t *testing.T) { t.Helper(); t.Fatal("later") }
func zero() int { return 0 }
func check(t *testing.T, got, want int) { if got != want { t.Errorf("got %d", got) } }
func (w *world) later() error { return errors.New("later") }
`

// Each body fails at its last line.
func TestAFailureMustReadTheWorld(t *testing.T) {
	for body, blind := range map[string]bool{
		`t.Fatal("write me")`:                        true,
		`t.Fatalf("write me %v", w)`:                 true,
		"w.ask()\nt.Fail()":                          true,
		`return fmt.Errorf("no %d", w.got)`:          true,
		`return w.later()`:                           true,
		`todo(t)`:                                    true,
		`if true { t.Error("x") }`:                   true,
		`if w.got == 1 || true { t.Error("x") }`:     true,
		`spec.Expect(t, false).ToBeTrue()`:           true,
		`assert.Equal(t, http.StatusOK, want)`:       true,
		"got := 0\nspec.Expect(t, got).ToEqual(n)":   true,
		`check(t, zero(), limit)`:                    true,
		`Expect(1).To(Equal(2))`:                     true,
		"if w.err != nil { return w.err }\nt.Fail()": true,

		`spec.Expect(t, w.got).ToEqual(want)`:                              false,
		"defer func() { _ = recover() }()\nw.ask()\nt.Fatal(\"calm\")":     false,
		`check(t, w.got, want)`:                                            false,
		`if calls != want { t.Error("x") }`:                                false,
		`if Allow(want) { t.Error("x") }`:                                  false,
		`if shop.Limit != want { t.Error("x") }`:                           false,
		"if w.got == want { return nil }\nreturn errors.New(\"wrong\")":    false,
		"for range w.all { return nil }\nreturn errors.New(\"none\")":      false,
		"n := 0\nfor range w.all { n++ }\nspec.Expect(t, n).ToEqual(want)": false,
		"ok := false\nw.on(func() { ok = true })\nassert.True(t, ok)":      false,
		"var n int\nw.read(&n)\nassert.Equal(t, 1, n)":                     false,
		"var b bytes.Buffer\nw.write(b)\nassert.Equal(t, 1, b.Len())":      false,
		"seen := map[int]int{}\nw.fill(seen)\nassert.Len(t, seen, 1)":      false,
		"select { case <-w.done:\ndefault: t.Fatal(\"open\") }":            false,
		"defer func() { if recover() == nil { t.Error(\"calm\") } }()":     false,
		"_, err := w.ask()\nreturn err":                                    false,
		"if want > 0 { w.a(); return nil }\nreturn w.check(want)":          false,
	} {
		source := head + "func steps() {\ns.Then(\"a\", func(t *testing.T, w *world, want, n int) error {\n" + body + "\n})\n}\n"
		defined := strings.Count(head, "\n") + 2
		for _, failedAt := range []string{fmt.Sprint("q_test.go:", defined+1+strings.Count(body, "\n")), ""} {
			step := event.Step{Outcome: true, State: event.Failing, Defined: fmt.Sprint("q_test.go:", defined), FailedAt: failedAt}
			if r := judgeOne(scenario(event.Failing, "", step), source); (r.Fault.Rule == "reads-nothing") != blind {
				t.Errorf("failing at %q, the rule is %q for:\n%s", failedAt, r.Fault.Rule, body)
			}
		}
	}
}

func TestAPlainTestThatFailsOnTheWayIsNotRed(t *testing.T) {
	const source = "package q\nfunc TestA(t *testing.T) {\nq, err := New()\nif err != nil { t.Fatal(err) }\nif !q.Allow() { t.Error(\"no\") }\nif err := q.Close(); err != nil { t.Fatal(err) }\n}\n"
	for line, want := range map[int]string{4: "setup", 5: "", 6: ""} {
		if r := judgeOne(event.Example{State: event.Failing, Spec: fmt.Sprint("q_test.go:", line)}, source); r.Fault.Rule != want {
			t.Errorf("failing at line %d, the rule is %q, want %q", line, r.Fault.Rule, want)
		}
	}
}

func TestAnOutcomeThatChecksNothingCannotFail(t *testing.T) {
	const source = "package q\nfunc steps() {\ns.Then(\"a\", func(w *world) error { return nil })\n}\n"
	e := scenario(event.Failing, "", event.Step{Outcome: true, State: event.Failing}, event.Step{Outcome: true, State: event.Passing, Defined: "q_test.go:3"})
	if r := judgeOne(e, source); r.Fault.Rule != "cannot-fail" {
		t.Errorf("the rule is %q", r.Fault.Rule)
	}
}
