package foreign

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/result"
	"github.com/pawlspec/pawl/story/feature"
)

// A namer gives the cases of one command their names, and numbers those that share one.
type namer struct {
	seed maphash.Seed
	seen map[uint64]uint32
}

func newNamer() *namer { return &namer{maphash.MakeSeed(), map[uint64]uint32{}} }

// example returns an entry with no result yet, and how many came before it under the same name.
func (n *namer) example(id identity) (event.Example, int) {
	e := event.Example{Dir: cmp.Or(id.file, "."), Test: testName(id.titles, 0), Package: cmp.Or(id.file, "tests")}
	titles := id.titles
	if id.rooted {
		e.Package, titles = titles[0], titles[1:]
	}
	key := maphash.Comparable(n.seed, [2]string{e.Dir, e.Test})
	nth := int(n.seen[key])
	if n.seen[key]++; nth > 0 {
		e.Test = testName(id.titles, nth)
	}
	e.ID, e.Name = event.ID(e.Dir, e.Test), strings.Join(append([]string{e.Package}, titles...), event.Separator)
	selector := argument(e.Dir) + "@" + e.ID
	e.Rerun, e.RerunArgv = "run "+event.Quote(selector), []string{"run", selector, "--format=agent"}
	return e, nth
}

// example turns a case into an event. It returns false for one that adds nothing.
func (r *Runner) example(n *namer, c result.Case) (event.Example, bool) {
	if c.Scenario {
		return r.scenario(n, c), true
	}
	id := r.name(r, c)
	e, nth := n.example(id)
	if len(id.titles) == 0 && nth > 0 {
		return e, false // jest-junit says twice that a file did not load
	}
	line := when(c.Class == "", c.Line) // JUnit's dialects disagree on what their lines count from
	if id.file != "" && len(id.titles) > 0 {
		source, written := r.Outline(id.file), id.written
		if written == nil {
			written = id.titles
		}
		if line = cmp.Or(source.Find(written, nth), line); line > 0 {
			if head, _, _ := strings.Cut(source.Line(line), "("); c.Status == result.Passed && strings.HasSuffix(head, ".todo") {
				c.Status = result.Pending // jest-junit says that it passed
			}
			claims := slices.DeleteFunc(source.Claims(line), func(claim string) bool { return strings.Contains(e.Name, claim) })
			e.Name = strings.Join(append([]string{e.Name}, claims...), " ")
		}
	}
	e.Declared, e.DurationMS = event.At(id.file, line), c.Seconds*1000
	v := r.judge(c.Outcome, id.file)
	e.State, e.Cause, e.Message, e.Spec = v.state, v.cause, v.message, e.Declared
	if e.State != event.Failing && e.State != event.Error {
		return e, true
	}
	if len(id.titles) == 0 {
		e.State, e.Cause = event.Error, event.Build
	} else if e.Cause == event.Build { // the test had begun, so its file was built
		e.Cause = event.Setup
	}
	if i := slices.IndexFunc(v.frames, func(at string) bool { return strings.HasPrefix(at, id.file+":") }); i >= 0 {
		e.Spec = v.frames[i]
	}
	if len(v.frames) > 0 && v.frames[0] != e.Spec {
		e.At = v.frames[0]
	}
	if e.Spec == "" {
		e.Spec, e.At = e.At, ""
	}
	if e.State == event.Failing {
		e.Expectation = expectation(e.Message)
	}
	e.Output = evidence(c, e)
	return e, true
}

// evidence returns what a test printed, and what its failure says beyond the message.
func evidence(c result.Case, e event.Example) string {
	var lines []string
	if _, diff, ok := strings.Cut(c.Text, "\n- Expected\n"); ok && e.Expectation == nil && !strings.Contains(e.Message, "- Expected") {
		diff, _, _ = strings.Cut(diff, "\n ❯ ")
		lines = append(lines, "- Expected\n"+diff)
	}
	if printed, _, ok := strings.Cut(c.Text, "\nthread '"); ok && c.Output == "" { // Rust
		c.Output = printed
	} else if strings.Contains(c.Output, "\nrunning 1 test\n") {
		c.Output, _, _ = strings.Cut(strings.TrimPrefix(c.Output, "\nrunning 1 test\n"), "test "+c.Name+" ... ")
	}
	for line := range strings.Lines(event.Cut(c.Output)) {
		if !strings.HasPrefix(line, "-----") || !strings.Contains(line, " Captured ") {
			lines = append(lines, line)
		}
	}
	return event.Cut(strings.TrimSpace(ansi.Strip(strings.Join(lines, ""))))
}

// scenarios returns those of one of the project's features, or none if it cannot be read.
func (r *Runner) scenarios(file string) *feature.File {
	if r.features[file] == nil {
		if len(r.features) >= maxOutlines {
			clear(r.features)
		}
		r.features[file] = &feature.File{}
		if data, _ := r.project.Read(file); data != nil {
			if f, err := feature.Parse(file, data); err == nil {
				r.features[file] = f
			}
		}
	}
	return r.features[file]
}

// scenarioAt returns the scenario or the row that a line declares.
func (r *Runner) scenarioAt(file string, line int) *feature.Scenario {
	all := r.scenarios(file).Scenarios
	if i, ok := slices.BinarySearchFunc(all, line, func(s feature.Scenario, line int) int { return s.Line - line }); ok {
		return &all[i]
	}
	return nil
}

// scenario names a result as pawl's own stories are named, whichever Cucumber ran it.
func (r *Runner) scenario(n *namer, c result.Case) event.Example {
	id := identity{file: r.place(c.File), titles: []string{c.Class, c.Name}}
	written := r.scenarioAt(id.file, c.Line)
	if written != nil {
		id.titles, c.Tags = written.Labels(), written.Tags
	}
	e, _ := n.example(id)
	e.Feature, e.Tags, e.Kind, e.DurationMS = cmp.Or(c.Class, e.Package), c.Tags, "story", c.Seconds*1000
	e.Declared, e.Runner = when(id.file != "", event.At(id.file, c.Line)), config.File
	e.State, e.Spec = event.Passing, e.Declared
	for i, s := range c.Steps {
		step := event.Step{Keyword: s.Keyword, Text: s.Title, Outcome: s.Then, At: when(id.file != "", event.At(id.file, s.Line)), Undefined: s.Status == result.Undefined}
		if written != nil && len(written.Steps) == len(c.Steps) {
			step.Outcome, step.Argument = written.Steps[i].Kind == feature.Outcome, written.Steps[i].Argument()
		}
		definer, line, _ := event.SplitAt(s.Defined)
		if definer = r.place(definer); definer != "" {
			step.Defined = event.At(definer, line)
		}
		v := r.judge(s.Outcome, definer)
		if v.state == event.Failing && !step.Outcome || v.cause == event.Build || v.cause == event.Panic && !step.Outcome {
			v.state, v.cause = event.Error, event.Setup
		}
		if step.Undefined {
			v.message = "no step definition matches it"
		} else if v.state == event.Error && v.message == "" {
			v.message = "the step raised an error"
		}
		step.State, step.Message, step.FailedAt = v.state, v.message, append(v.frames, "")[0]
		if e.Steps = append(e.Steps, step); e.State == event.Passing && v.state != event.Passing || !e.State.Actionable() && v.state.Actionable() {
			e.State, e.Cause, e.Message, e.Spec, e.At = v.state, v.cause, v.message, step.At, step.FailedAt
		}
	}
	hook := r.judge(c.Outcome, "")
	switch {
	case c.Status >= result.Failed && e.State != event.Error:
		e.State, e.Cause, e.Message, e.Spec, e.At = event.Error, event.Setup, "a hook failed: "+hook.message, e.Declared, append(hook.frames, "")[0]
	case e.State == event.Passing && hook.state != event.Passing:
		e.State, e.Cause = hook.state, hook.cause
	case e.State == event.Failing:
		e.Expectation = expectation(e.Message)
	case e.State == event.Passing && written != nil && !written.HasOutcome():
		e.State, e.Message = event.Risky, "it has no outcome step, so it cannot fail"
	}
	return e
}
