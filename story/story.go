// Package story runs Gherkin features inside go test, one subtest a scenario.
//
//	func TestFeatures(t *testing.T) {
//		s := story.New(func(t *spec.T) *world { return &world{} })
//		s.Given("a basket worth {int}", func(w *world, cents int) { w.basket = worth(cents) })
//		s.When("I pay", func(w *world) error { return w.basket.Pay() })
//		s.Then("{int} is due", func(t *spec.T, w *world, want int) {
//			spec.Expect(t, w.basket.Total()).ToEqual(want)
//		})
//		s.Run(t, "features")
//	}
//
// An undefined, pending or ambiguous step fails the test. Scenarios tagged
// @draft or @wip are left out unless they are selected. PAWL_PATHS, PAWL_TAGS
// and PAWL_FORMAT choose scenarios and reports.
package story

import (
	"errors"
	"reflect"
	"runtime"
	"strconv"
	"testing"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story/feature"
)

// A Suite holds the step definitions and hooks for worlds of type W.
type Suite[W any] struct {
	Options
	glue glue
}

// Options change how a suite runs. Set them on the Suite before Run.
type Options struct {
	// Tags keeps only the scenarios that match, such as "not @browser".
	Tags string
	// Parallel runs as many scenarios at once as go test's -parallel allows.
	// Those tagged @serial run alone, after the rest.
	Parallel bool
	// Shuffle runs scenarios in random order, as go test's -shuffle also does.
	Shuffle bool
	// Order, if set, rearranges the scenarios in place of shuffling.
	Order func([]*Scenario)
	// Retries is how many more times a failed scenario is tried, each in a new world.
	Retries int
}

// A Scenario is a plain scenario or one row of an outline.
type Scenario = feature.Scenario

// A Step is one line of a Scenario.
type Step = feature.Step

// A DocString is the block of text under a step. A step function takes it last.
type DocString = feature.DocString

// ErrPending, returned by a step, marks it as not yet written, as t.Pending does.
var ErrPending = errors.New("pending")

// New starts a suite. Each scenario gets a world of its own from create.
func New[W any](create func(t *spec.T) W) *Suite[W] {
	s := &Suite[W]{glue: glue{world: reflect.TypeOf((*W)(nil)).Elem(), written: create}}
	s.glue.create = func(t *spec.T) any {
		w := create(t)
		return &w
	}
	return s
}

// Given defines a step. The pattern is a Cucumber Expression, or a regular
// expression: a *regexp.Regexp, or a string that starts with ^. The function is
//
//	func([t *spec.T,] w W, arguments...) [error]
//
// with one argument for each parameter or group, then the step's Table or
// DocString. A definition matches by text, under any keyword. Run reports a
// faulty or duplicate definition before it runs anything.
func (s *Suite[W]) Given(pattern, fn any) { s.glue.define(feature.Context, pattern, fn, caller()) }

// When defines a step, as Given does.
func (s *Suite[W]) When(pattern, fn any) { s.glue.define(feature.Action, pattern, fn, caller()) }

// Then defines a step, as Given does.
func (s *Suite[W]) Then(pattern, fn any) { s.glue.define(feature.Outcome, pattern, fn, caller()) }

// Step defines a step, as Given does.
func (s *Suite[W]) Step(pattern, fn any) { s.glue.define(feature.Unknown, pattern, fn, caller()) }

// ParameterType defines {name} as the text that a regular expression matches.
// The function is func(string...) (T[, error]), and takes either that text or
// one string for each group. Steps receive its T.
func (s *Suite[W]) ParameterType(name, regexp string, fn any) {
	s.glue.defineType(name, regexp, fn, caller())
}

// BeforeAll adds a hook that runs once, ahead of all scenarios. If it fails,
// none runs. What it gives to t.Cleanup runs after the last of them.
func (s *Suite[W]) BeforeAll(fn func(t *spec.T)) *Hook {
	return s.glue.hook(beforeAll, fn, caller(), func(t *spec.T, _ any, _ *Step) { fn(t) })
}

// AfterAll adds a hook that runs once, after all scenarios. The last added runs first.
func (s *Suite[W]) AfterAll(fn func(t *spec.T)) *Hook {
	return s.glue.hook(afterAll, fn, caller(), func(t *spec.T, _ any, _ *Step) { fn(t) })
}

// Before adds a hook that runs ahead of each scenario's first step.
func (s *Suite[W]) Before(fn func(t *spec.T, w W)) *Hook {
	return s.glue.hook(before, fn, caller(), func(t *spec.T, w any, _ *Step) { fn(t, *w.(*W)) })
}

// After adds a hook that runs after each scenario that got a world, whatever
// failed. The last added runs first.
func (s *Suite[W]) After(fn func(t *spec.T, w W)) *Hook {
	return s.glue.hook(after, fn, caller(), func(t *spec.T, w any, _ *Step) { fn(t, *w.(*W)) })
}

// BeforeStep adds a hook that runs ahead of each step that runs.
func (s *Suite[W]) BeforeStep(fn func(t *spec.T, w W, step *Step)) *Hook {
	return s.glue.hook(beforeStep, fn, caller(), func(t *spec.T, w any, step *Step) { fn(t, *w.(*W), step) })
}

// AfterStep adds a hook that runs after each step that runs, whatever its result.
func (s *Suite[W]) AfterStep(fn func(t *spec.T, w W, step *Step)) *Hook {
	return s.glue.hook(afterStep, fn, caller(), func(t *spec.T, w any, step *Step) { fn(t, *w.(*W), step) })
}

// Run runs the scenarios in the given files and folders, or in "features" when
// none is given. It returns when all have ended.
func (s *Suite[W]) Run(t *testing.T, paths ...string) {
	t.Helper()
	if len(paths) == 0 {
		paths = []string{"features"}
	}
	pc, _, _, _ := runtime.Caller(1)
	(&run{t: t, glue: &s.glue, Options: s.Options, declared: caller(), home: runtime.FuncForPC(pc).Name()}).all(paths)
}

// Current returns the scenario that t belongs to, or nil if there is none.
func Current(t *spec.T) *Scenario {
	if a, ok := t.TB.(*attempt); ok {
		return a.scenario.Scenario
	}
	return nil
}

// A place is a line of Go code.
type place struct {
	file string
	line int
}

func (p place) String() string { return p.file + ":" + strconv.Itoa(p.line) }

func caller() place {
	_, file, line, _ := runtime.Caller(2)
	return place{file, line}
}
