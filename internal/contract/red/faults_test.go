package red

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
)

type foreign struct{ files }

func (foreign) InGo() bool { return false }

func TestAFaultSaysWhatWentWrongWhereAndWhatToDo(t *testing.T) {
	step := func(s event.Step) event.Example {
		s.Text, s.At = "a", "q.feature:4"
		return scenario(event.Failing, "", s)
	}
	for _, c := range []struct {
		e             event.Example
		fault, remedy string
	}{
		{step(event.Step{Undefined: true}), "undefined q.feature:4 the step `a` is undefined", "define it; `pawl steps q.feature` writes"},
		{step(event.Step{State: event.Pending, Defined: "d:1"}), "pending d:1 the step `a` is pending", "write its body; where it needs code that is not there, give"},
		{step(event.Step{State: event.Error, Message: "panic: nil\nstack", FailedAt: "f:1"}), "panic f:1 the step `a` panics, and does not fail on an assertion: panic: nil", "not a panic or a nil"},
		{step(event.Step{State: event.Failing, Message: "no"}), "setup q.feature:4 the step `a` fails in set-up, and not on an assertion about the outcome: no", "only in outcome steps; usually, give"},
		{step(event.Step{State: event.Failing, Outcome: true, Message: " TODO\n", Defined: "d:1"}), "reads-nothing d:1 the step `a` only says \"TODO\"", "assert on something"},
		{step(event.Step{State: event.Passing, Outcome: true}), `setup q.feature:3 "one" fails in set-up`, "and no error"},
		{event.Example{State: event.Error, Cause: event.Build, At: "a:1", Message: "x"}, `build a:1 "one" does not build: x`, "a stub"},
		{event.Example{State: event.Error, Cause: event.Ambiguous}, `ambiguous q.feature:3 "one" is ambiguous`, "narrow"},
		{event.Example{State: event.Error, Cause: event.Timeout}, `timeout q.feature:3 "one" ends in an error (timeout)`, "mend that"},
		{event.Example{State: event.Failing, Message: "todo"}, `reads-nothing q.feature:3 "one" only says`, "a stub"},
		{event.Example{State: event.Pending}, `pending q.feature:3 "one" is pending`, "write it"},
		{event.Example{State: event.Risky, Message: "why"}, `cannot-fail q.feature:3 "one" cannot fail: why`, "assert on"},
		{event.Example{State: event.NotRun}, `skipped q.feature:3 "one" was skipped`, "run: pawl escalate"},
		{event.Example{State: event.Passing}, `passes q.feature:3 "one" passes before`, "a limit, a person marks it @holds in `pawl approve red"},
	} {
		if f := judgeOne(c.e, "").Fault; f.Check != "red" || !strings.HasPrefix(f.Rule+" "+f.At+" "+f.Message, c.fault) || !strings.Contains(f.Remedy, c.remedy) {
			t.Errorf("got %+v\nwant %q and %q", f, c.fault, c.remedy)
		}
	}
}

func TestAScenarioThatNothingRunsIsOfferedOnlyWhatPawlCanWrite(t *testing.T) {
	for _, c := range []struct {
		cause  event.Cause
		claims []string
		files  Files
		want   string
	}{
		{"", nil, files{}, "no-example nothing runs \"one\": write its steps, which `pawl steps q.feature` starts"},
		{"", []string{"q/one"}, foreign{}, `no-example nothing runs "one": write its steps, or a test named [scenario: q/one]`},
		{event.Build, nil, files{}, "build the tests do not build, which is not red: " + stubRemedy + "; accept pawl's offer, if it makes one"},
	} {
		f := Judge(&contract.Contract{}, []contract.Scenario{{Title: "one", File: "q.feature", Line: 3, Claims: c.claims}}, []event.Example{{Cause: c.cause}}, c.files)[0].Fault
		if got := f.Rule + " " + f.Message + ": " + f.Remedy; got != c.want {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
	}
}

func TestTheReportShowsTheStepsOrElseTheFailure(t *testing.T) {
	given, holds := event.Step{Text: "a", State: event.Passing}, event.Step{Text: "b", State: event.Passing, Outcome: true}
	steps := scenario(event.Failing, "", given, holds, holds, event.Step{State: event.Failing, Outcome: true})
	steps.Message = "the steps say it"
	for want, e := range map[string]event.Example{
		`red 4 [b] ""`:                      steps,
		`red 0 [] "got 1"`:                  {State: event.Failing, Message: "got 1"},
		`not_red 0 [] "\"one\" is pending"`: {State: event.Pending, Message: "later"},
		`passes 0 [] ""`:                    {State: event.Passing, Message: "fine"},
	} {
		r := judgeOne(e, "")
		if got := fmt.Sprintf("%s %d %v %q", r.Event().State, len(r.Event().Steps), r.Held, r.Event().Message); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

const library = `package q
import ("errors"; "fmt"; "net/http"; "os"; str "strings"; "time"; "x/assert"; "x/require")
const limit = 3
var calls int
func outside()
func same(a int) int { return a }
func count() int { return calls }
func named() (n int) { n = calls; return }
func branches() int { if calls > 0 { return 1 }; return 0 }
func pair(tb testing.TB, a, b int) { assert.Equal(tb, a, 1) }
func many(tb testing.TB, ns ...int) { assert.Len(tb, ns, 1) }
func giveUp(tb testing.TB) { tb.Fatal(calls) }
func dropped() error { return errors.New("x") }
func loop(t *testing.T) { loop(t) }
func rescue() { recover() }
func tidy() {}
func (w *world) verify() error { return w.err }
func (w *world) later() error { return errors.New("later") }
func (w *world) wraps() error { return w.later() }
func (w *world) twice() error { return errors.New("x") }
func (o other) twice() error { return errors.New("x") }
`

// ruleOf judges a failure at the line of the code that holds "//!", if any, in the step that "//def" marks, if any.
func ruleOf(code string, state event.State) string {
	text := library + code
	at := func(mark string) string {
		if before, _, ok := strings.Cut(text, mark); ok {
			return fmt.Sprint("q_test.go:", 1+strings.Count(before, "\n"))
		}
		return ""
	}
	step := event.Step{Outcome: true, State: state, Defined: at("//def"), FailedAt: at("//!")}
	return judgeOne(scenario(event.Failing, "", step, event.Step{Outcome: true, State: event.Failing}), text).Fault.Rule
}

func TestOnlyWhatTheCodeCanAffectCountsAsReadingTheWorld(t *testing.T) {
	for want, bodies := range map[string][]string{
		"reads-nothing": {
			`assert.True(t, !(n > -1))`, `assert.True(t, w.ok && false)`, `assert.Equal(t, same(n), len("a"))`, `assert.Equal(t, time.Second, table.Rows, doc.Content)`,
			`assert.Equal(t, str.ToUpper("a"), fmt.Sprint(n), errors.New("a").Error())`, `Expect(1).To(BeZero())`, `pair(t, 1, w.got)`, `giveUp(t)`, `return w.wraps()`,
			"var a int\nvar b = 1\na = b\na++\nassert.Equal(t, a, b)", "a := 0\nif n > 0 { a = 1 }\nassert.Equal(t, a, 1)", "a := 0\nif w.ok { b := 1; _ = b }\nassert.Equal(t, a, 1)",
			"a := 0\nw.use(-a)\nassert.Equal(t, a, 1)", "a := 0\nw.all[a] = w.got\nassert.Equal(t, a, 1)", `{ t.Fail() }`, `if n > 0 {} else { t.Fail() }`, `godog.T(w.ctx).Errorf("%v", w)`, `assert.Fail(t, w.name)`,
			"defer tidy()\nt.Fail()", "defer w.Close()\nt.Fail()", "defer cancel()\nt.Fail()", "if w.ok { return errors.New(\"a\") }\nt.Fail()", "for range w.all { w.a() }\nt.Fail()",
			"assert.True(t, w.ok)\nassert.True(t, false) //!", "assert.True(t, false) //!\nassert.True(t, w.ok)", "t.Fail()\nassert.True(t, w.ok) //!", "w.ask()\n<-w.c\nassert.True(t, false)",
		},
		"": {
			`assert.True(t, (!w.ok))`, `assert.True(t, w.ok || false)`, `assert.True(t, true && w.ok)`, `assert.True(t, w.ok == true)`, `assert.True(t, w.ok == false)`, `assert.Nil(t, <-n)`, `assert.Nil(t, &n)`,
			`assert.Nil(t, http.DefaultClient)`, `assert.Nil(t, os.Stdin)`, `assert.Nil(t, os.Getwd())`, `assert.Nil(t, str.NewReader("a"))`, `assert.Nil(t, make(limit))`, `assert.Nil(t, new(int))`,
			`assert.Nil(t, recover())`, `assert.Nil(t, fs[0]())`, `assert.True(t, t.Failed())`, `assert.Nil(t, n.String())`, `assert.Nil(t, w.Get())`,
			`assert.Equal(t, count(), 1)`, `assert.Equal(t, named(), 1)`, `assert.Equal(t, branches(), 1)`, `pair(t, w.got, 1)`, `many(t, 1, w.got)`, `loop(t)`, `assert.Error(t, w.err)`,
			`return w.verify()`, `return w.twice()`, `return w.db.later()`, `return n.later(w)`, `return later()`, "dropped()\nassert.True(t, w.ok)", `return nil`,
			"limit := w.got\nassert.Equal(t, limit, 1)", "time := w.clock\nassert.Equal(t, time.Second, 1)", "var a = w.got\nassert.Equal(t, a, 1)", "var b buffer\nassert.Nil(t, b)",
			"a, b := 0, 0\nb = a\na = w.got\nassert.Equal(t, b, 1)", "a := 0\nif w.ok { a = 1 }\nassert.Equal(t, a, 1)", "calls = 1\nw.ask()\nassert.Equal(t, calls, 1)",
			`if w.ok {} else { t.Fail() }`, `if w.ok { if n > 0 { t.Fail() } }`, "if n > 0 { t.Fail() }\nassert.True(t, w.ok)", "if n > 0 {} else { t.Fail() }\nassert.True(t, w.ok)",
			"if n > 0 { return w.verify() }\nt.Fail()", "defer rescue()\nt.Fail()", "defer wantPanic(t)\nt.Fail()", "defer w.verify()\nassert.True(t, false)", "for range w.all { t.Fail() }\nassert.True(t, false)",
			"assert.True(t, w.ok) //!\nassert.True(t, false)", "assert.True(t, w.ok)\nassert.True(t, false)",
		},
	} {
		for _, body := range bodies {
			code := "func (w *world) step(t *testing.T, n int, table *godog.Table, doc *godog.DocString) error { //def\n" + body + "\n}"
			if got := ruleOf(code, event.Failing); got != want {
				t.Errorf("the rule is %q, want %q, for:\n%s", got, want, body)
			}
		}
	}
}

func TestAFailureIsJudgedInTheFunctionThatItBelongsTo(t *testing.T) {
	for code, want := range map[string]string{
		"func s() {\ns.Step(`a`, w.later) //def\n}":                                               "reads-nothing",
		"func s() {\ns.Given(`a`, dropped) //def\n}":                                              "reads-nothing",
		"func s() {\nt.Fail()\ns.When(`a`, w.twice) //def\n}":                                     "",
		"func s() {\ns.Other(`a`, w.later) //def\n}":                                              "",
		"func s() {\ns.Then(`a`,\nfunc() { t.Fail(); f(func() {}) }) //def\n}":                    "reads-nothing",
		"var f = func() { t.Fail(); f(func() {}) } //def":                                         "reads-nothing",
		"var a int //!\nfunc f(t *testing.T) { //def\nassert.True(t, false)\n}":                   "reads-nothing",
		"func f(t *testing.T) { //def\nassert.True(t, false)\n}\nvar a int //!":                   "reads-nothing",
		"func TestA(t *testing.T) {\nt.Fail() //!\n}\nfunc b() {}":                                "reads-nothing",
		"func TestA(t *testing.T) {\nOn(func() {\nt.Fail() //!\n})\n}":                            "",
		"func a(t assert.TestingT) {\nrequire.NoError(t, F()) //!\nassert.True(t, G())\n}":        "setup",
		"func a(t *testing.T) { //def\nrequire.NoError(t, F()) //!\nassert.True(t, G())\n}":       "",
		"func a(t *testing.T) {\nrequire.NoError(t, F()) //!\nrequire.NoError(t, G())\n}":         "",
		"func a(t *testing.T) {\nif err != nil { t.Error(err) } //!\nassert.True(t, G())\n}":      "",
		"func a(t *testing.T) {\nif err == nil { t.Fatal() } //!\nassert.True(t, G())\n}":         "",
		"func a(t *testing.T) {\nif err != nil {} else { t.Fatal() } //!\nassert.True(t, G())\n}": "",
		"func a(t *testing.T) {\nF() //!\nrequire.NoError(t, F())\nassert.True(t, G())\n}":        "",
	} {
		if got := ruleOf(code, event.Failing); got != want {
			t.Errorf("the rule is %q, want %q, for:\n%s", got, want, code)
		}
	}
}

func TestAStepThatHeldMustHaveAWayToFail(t *testing.T) {
	for code, want := range map[string]string{
		"func f() { t.Helper(); t.Logf(`a`); return }": "cannot-fail", "func f() (int, error) { return 1, nil }": "cannot-fail",
		"func f() { check() }": "", "func f() error { return w.err }": "", "func f() (err error) { err = w.err; return }": "", "var f int": "",
	} {
		if got := ruleOf(code+" //def", event.Passing); got != want {
			t.Errorf("the rule is %q, want %q, for: %s", got, want, code)
		}
	}
}
