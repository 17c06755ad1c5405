package story_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story"
)

type world struct {
	n int
	t testing.TB
}

func (w *world) isPositive() {
	if w.n <= 0 {
		w.t.Error("not positive")
	}
}

func counter() *story.Suite[*world] {
	s := story.New(func(*spec.T) *world { return &world{} })
	s.When("I add {int}", func(w *world, n int) { w.n += n })
	s.Then("I have {int}", func(t *spec.T, w *world, n int) { spec.Expect(t, w.n).ToEqual(n) })
	return s
}

func runCounter(t *testing.T) { counter().Run(t) }

// scenarios writes a feature from lines of "title: step; step".
func scenarios(lines ...string) setting {
	text := "Feature: F\n"
	for _, line := range lines {
		title, steps, _ := strings.Cut(line, ": ")
		if tags, rest, ok := strings.Cut(title, "|"); ok {
			text, title = text+tags+"\n", rest
		}
		text += "Scenario: " + title + "\n" + strings.ReplaceAll(steps, "; ", "\n") + "\n"
	}
	return features(text)
}

func expectStates(t *testing.T, r result, want ...string) {
	t.Helper()
	spec.Expect(t, r.states()).ToEqual(want)
}

func TestEachWayOfEndingHasItsOwnStateAndTheRestGoOn(t *testing.T) {
	each := scenarios(
		"fails: When I add 1; Then I have 2; And I have 1",
		"early: Given I have 2; Then I have 0",
		"returns: Then it errs",
		"panics: When it panics; Then I have 0",
		"undefined: When I do 3 \"x\"; Then I have 0",
		"pending: When it waits; Then I have 0",
		"ambiguous: When I add 7; Then I have 7",
		"skips: When it skips; Then I have 1",
		"overflows: When I add 99999999999999999999",
		"unread: Then I have 0; | a |",
		"passes: When I add 1; Then I have 1",
	)
	suite := func(t *testing.T) {
		s := counter()
		s.Step("it errs", func(*world) error { return errors.New("no connection") })
		s.Step("it panics", func(w *world) { w.n /= w.n })
		s.Step("it waits", func(*world) error { return fmt.Errorf("%w: on the API", story.ErrPending) })
		s.Step("it skips", func(t *spec.T, _ *world) { t.Skip("no database") })
		s.Step(regexp.MustCompile(`add 7`), func(*world) {})
		s.Run(t)
	}
	r := apart(t, each, suite)
	each.bare = true
	expectStates(t, r, "F/fails failing", "F/early error setup", "F/returns error setup", "F/panics error panic", "F/undefined pending",
		"F/pending pending", "F/ambiguous error ambiguous", "F/skips skipped", "F/overflows error setup", "F/unread error setup", "F/passes")
	contains(t, apart(t, each, suite).output, "--- FAIL: "+t.Name()+"/F/undefined", "--- FAIL: "+t.Name()+"/F/pending", "--- SKIP: "+t.Name()+"/F/skips",
		"features/a.feature:4: Then I have 2", `pending step "it waits": on the API`, ": I add {int}", ": add 7", "value out of range",
		`s.When("I do {int} {string}", func(t *spec.T, w *world, n int, text string) {`, "the step has a table")
	fails := r.records[0]
	contains(t, fails.Spec+" "+fails.Declared+" "+fails.At+" "+r.records[3].At[strings.LastIndex(r.records[3].At, "/"):], "a.feature:4 ", "a.feature:2 ", "story_test.go:32 /story_test.go:")
	spec.Expect(t, []string{fails.Steps[0].State, fails.Steps[1].State, fails.Steps[2].State, string(fails.Expectation.Actual)}).
		ToEqual([]string{"passing", "failing", "skipped", "1"})
}

func TestAllOutcomesAreEvaluatedOnRequest(t *testing.T) {
	s := scenarios("x: Then I have 1; And I have 0; When I add 2; Then I have 3; Given I have 9; Then I have 2")
	s.env = []string{"PAWL_ALL_OUTCOMES=1"}
	r := apart(t, s, runCounter)
	expectStates(t, r, "F/x failing")
	var states []string
	for _, step := range r.records[0].Steps {
		states = append(states, step.State)
	}
	spec.Expect(t, states).ToEqual([]string{"failing", "passing", "passing", "failing", "error", "skipped"})
}

func TestAScenarioIsRiskyOnlyWhenItCertainlyCannotFail(t *testing.T) {
	r := apart(t, scenarios(
		"no outcome: When I add 1", "empty: Then nothing", "nil: Then nil", "logs: Then a log", "bare: Then t.Error", "error: Then an error",
		"world: Given a t; Then the world checks", "one of two: Then nothing; And I have 0", "bullets: * I add 1; * I have 1",
		"no rows: Then I have <n>; Examples:; | n |",
	), func(t *testing.T) {
		s := counter()
		s.Then("nothing", func(*world) {})
		s.Then("nil", func(w *world) error {
			w.n++
			return nil
		})
		s.Then("a log", func(t *spec.T, w *world) { t.Log(w.n) })
		s.Then("t.Error", func(t *spec.T, w *world) {
			if w.n != 0 {
				t.Error("not zero")
			}
		})
		s.Then("an error", func(w *world) error {
			if w.n != 0 {
				return errors.New("not zero")
			}
			return nil
		})
		s.Given("a t", func(t *spec.T, w *world) { w.t, w.n = t, 1 })
		s.Then("the world checks", func(w *world) { w.isPositive() })
		s.Run(t)
	})
	expectStates(t, r, "F/no_outcome risky", "F/empty risky", "F/nil risky", "F/logs risky", "F/bare", "F/error", "F/world",
		"F/one_of_two", "F/bullets", "F/no_rows risky")
}

func TestSelection(t *testing.T) {
	for i, c := range []struct{ env, run, want string }{
		{"", "", "F/a F/b G/d"},
		{"PAWL_TAGS=~@slow", "", "F/a G/d"},
		{"PAWL_TAGS=@wip", "", "F/c"},
		{"PAWL_TAGS=not @draft", "", "F/a F/b G/d"},
		{"PAWL_PATHS=features", "", "F/a F/b G/d"},
		{"PAWL_PATHS=features/a.feature", "", "F/a F/b F/c"},
		{"PAWL_PATHS=features/a.feature:9,features/g", "", "F/c G/d"},
		{"PAWL_UNFINISHED=features", "", "F/a F/b F/c G/d"},
		{"PAWL_UNFINISHED=features/g", "", "F/a F/b G/d"},
		{"", "/F", "F/a F/b"},
		{"", "/F/(c|x/y)", "F/c"},
		{"PAWL_TAGS=@typo", "", "none of the 4 scenarios in features is selected"},
		{"PAWL_PATHS=features/a.feature:99", "", "none of the 4 scenarios"},
		{"PAWL_PATHS=typo.feature", "", "PAWL_PATHS: stat typo.feature"},
		{"PAWL_TAGS=@a and", "", "PAWL_TAGS: Tag expression"},
		{"PAWL_FORMAT=xml", "", `PAWL_FORMAT: unknown format "xml"`},
	} {
		t.Run(fmt.Sprint("case", i), func(t *testing.T) {
			s := scenarios("a: Then I have 0", "@slow|b: Then I have 0", "@draft @wip|c: Then I have 0")
			s.files["features/g/d.feature"] = "Feature: G\nScenario: d\nThen I have 0"
			s.args, s.bare = []string{"-test.run=" + t.Name() + "$" + c.run}, c.want[0] != 'F'
			if c.env != "" {
				s.env = []string{c.env}
			}
			r := apart(t, s, runCounter)
			if spec.Expect(t, r.failed).ToEqual(s.bare); s.bare {
				contains(t, r.output, c.want)
			} else {
				expectStates(t, r, strings.Fields(c.want)...)
			}
		})
	}
}

func TestFaultyDefinitionsAreAllNamedAndNothingRuns(t *testing.T) {
	r := apart(t, scenarios("x: When I add 1; Then it ran"), func(t *testing.T) {
		s := counter()
		s.Then("it ran", func(*world) { fmt.Println("RAN") })
		s.Given("I have {int}", func(*world, int) {})
		s.Given("a {int}", func(*world) {})
		s.Given("b", func(world) {})
		s.Given("c {float}", func(*world, int) {})
		s.Given("d (", func(*world) {})
		s.Given("^e (", func(*world) {})
		s.Given("f {colour}", func(*world, string) {})
		s.Given("g", func(*world, string) {})
		s.Before(func(*spec.T, *world) {}).Tagged("or")
		s.Run(t)
	})
	expectStates(t, r, "error setup")
	contains(t, r.output, `duplicate step "I have {int}": it is already defined at `, "story_test.go:32; remove one", "gives 1 arguments, but the function takes 0",
		"not func(story_test.world)", "{float} gives a float64, not a int", "does not have a matching ')'", "missing closing )",
		"Undefined parameter type 'colour'", "gives 0 arguments", "Expected operand")
	spec.Expect(t, r.failed && !strings.Contains(r.output, "RAN")).ToEqual(true)
}

func TestAMalformedFeatureFailsAloneWithItsLine(t *testing.T) {
	s := scenarios("x: Then I have 0")
	s.files["features/b.feature"] = "Feature: B\nScenario: y\nGiven a\nTehn b"
	r := apart(t, s, runCounter)
	expectStates(t, r, "b.feature error setup", "F/x")
	contains(t, r.records[0].Message, `b.feature:4: cannot read "Tehn b"`)
}

func TestADryRunFindsUndefinedStepsAndRunsNothing(t *testing.T) {
	s := scenarios("x: When I add 1; Then I have 5", "y: When I add 1; Then what")
	s.env = []string{"PAWL_DRY_RUN=1", "PAWL_FORMAT=unused"}
	r := apart(t, s, func(t *testing.T) {
		s := counter()
		s.BeforeAll(func(*spec.T) { os.Exit(3) })
		s.After(func(*spec.T, *world) { os.Exit(3) })
		s.Given("a spare", func(*world) {})
		s.Run(t)
	})
	expectStates(t, r, "F/x skipped", "F/y pending")
	spec.Expect(t, regexp.MustCompile(`unused step .*`).FindAllString(r.output, -1)).ToEqual([]string{`unused step "a spare"`})
}

func TestHooksAttachmentsAndCleanUpRunInOrder(t *testing.T) {
	r := apart(t, scenarios("@db|x: Then I have 1; And I have 0"), func(t *testing.T) {
		var order []string
		note := func(what string) { order = append(order, what) }
		s := counter()
		s.BeforeAll(func(t *spec.T) { note("all"); t.Cleanup(func() { note("cleanup-all") }) })
		s.BeforeAll(func(*spec.T) { note("never") }).Tagged("@web")
		s.AfterAll(func(*spec.T) { note("after-all") })
		s.Before(func(t *spec.T, _ *world) {
			note("before-" + story.Current(t).Title)
			t.Attach("log", func() string { note("read"); return "text" })
			t.Cleanup(func() { note("cleanup") })
		}).Tagged("@db")
		s.Before(func(*spec.T, *world) { note("never") }).Tagged("not @db")
		s.BeforeStep(func(_ *spec.T, _ *world, step *story.Step) { note(step.Keyword) })
		s.AfterStep(func(t *spec.T, _ *world, _ *story.Step) { note(fmt.Sprint(t.Failed())) })
		s.After(func(*spec.T, *world) { note("after-1") })
		s.After(func(*spec.T, *world) { note("after-2"); panic("boom") })
		s.Run(t)
		fmt.Println(order)
	})
	contains(t, r.output, "[all before-x Then true read after-2 after-1 cleanup after-all cleanup-all]", "panic: boom")
	expectStates(t, r, "F/x failing")
	spec.Expect(t, r.records[0].Attachments[0].Body).ToEqual("text")
}

func TestFailuresAroundTheStepsAreSetUpErrors(t *testing.T) {
	s := scenarios("world: Then I have 0", "cleanup: Then I have 0")
	s.env = []string{"PAWL_FORMAT=cucumber:out/report.json"}
	r := apart(t, s, func(t *testing.T) {
		s := story.New(func(t *spec.T) *world {
			if story.Current(t).Title == "world" {
				t.Fatal("not ready")
			}
			t.Cleanup(func() { t.Error("left a mess") })
			return &world{}
		})
		s.Then("I have 0", func(t *spec.T, w *world) { spec.Expect(t, w.n).ToEqual(0) })
		s.AfterAll(func(t *spec.T) { t.Error("still running") })
		s.Run(t)
	})
	expectStates(t, r, "F/world error setup", "F/cleanup error setup", "AfterAll_hook error setup")
	report, _ := os.ReadFile(filepath.Join(r.dir, "out", "report.json"))
	contains(t, string(report), `"error_message": "not ready"`, `"error_message": "left a mess"`, `"error_message": "still running"`)
}

func TestARetryGetsANewWorldAndIsOwnedUpTo(t *testing.T) {
	r := apart(t, scenarios("x: When I add 1; And it flakes; Then I have 1"), func(t *testing.T) {
		s, tries := counter(), 0
		s.Retries = 2
		s.When("it flakes", func(t *spec.T, _ *world) { tries++; spec.Expect(t, tries).ToEqual(2) })
		s.Run(t)
	})
	spec.Expect(t, r.failed).ToEqual(false)
	spec.Expect(t, r.records[0].Message).ToEqual("passed only at attempt 2")
}

func TestParallelScenariosMeetAndSerialOnesComeAfter(t *testing.T) {
	s := scenarios("@serial|alone: When I set; Then I have 0", "a: When we meet; Then I have 0", "b: When we meet; And I set")
	s.args = []string{"-test.parallel=2", "-test.timeout=20s"}
	r := apart(t, s, func(t *testing.T) {
		var both sync.WaitGroup
		both.Add(2)
		s := counter()
		s.Parallel = true
		s.When("we meet", func(*world) { both.Done(); both.Wait() })
		s.When("I set", func(t *spec.T, _ *world) { t.Setenv("X", "1") })
		s.Run(t)
	})
	states := r.states()
	slices.Sort(states[:2])
	spec.Expect(t, states).ToEqual([]string{"F/a", "F/b error setup", "F/alone"})
}

func TestShufflingFollowsTheSeed(t *testing.T) {
	var lines []string
	for i := 10; i < 30; i++ {
		lines = append(lines, fmt.Sprint(i, ": Then I have 0"))
	}
	s := scenarios(lines...)
	s.args = []string{"-test.shuffle=7"}
	first, second := apart(t, s, runCounter).states(), apart(t, s, runCounter).states()
	spec.Expect(t, second).ToEqual(first)
	spec.Expect(t, len(first) == 20 && !slices.IsSorted(first)).ToEqual(true)
}
