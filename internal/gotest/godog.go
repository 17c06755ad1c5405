package gotest

import (
	"cmp"
	_ "embed"
	"go/ast"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/expectation"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/control"
	"github.com/pawlspec/pawl/story/feature"
)

//go:embed shim/godog.go.txt
var godogShim string

const godogPath = "github.com/cucumber/godog"

func godog() framework {
	return framework{
		name:  "godog",
		uses:  func(path string) bool { return path == godogPath },
		hosts: hostsGodog,
		list:  listGodog,
		prepare: func(_ *Package, s Selection) (env, args []string) {
			return control.Options{AllOutcomes: s.Story.AllOutcomes}.Environ(), nil
		},
	}
}

// UsesGodog reports whether the package's tests run a godog suite.
func (p *Package) UsesGodog() bool {
	return slices.ContainsFunc(p.frameworks(), func(f framework) bool { return f.name == "godog" })
}

func hostsGodog(t source.Test) bool { return mentions(t, ".TestSuite{") }

func godogAdapter() adapter {
	return adapter{module: godogPath, importPath: godogPath, shim: godogShim,
		hooks: []hook{
			{"run.go", "type runner struct", "pawlTags string"},
			{"run.go", "func runWithOptions(", "pawlOptions(&runner, &opt)"},
			{"run.go", "func (r *runner) concurrent(", "pawlChoose(r)"},
			{"suite.go", "func (s *suite) runPickle(", "defer pawlRun(s, pickle)(&err)"},
			{"suite.go", "func (s *suite) runStep(", "defer pawlStep(s, pickle, step)(&err)"},
		},
		extras: []hook{
			{"testingt.go", "func (dt *testingT) Fail(", "pawlFailed(dt.name)"},
			{"testingt.go", "func (dt *testingT) isFailed(", "if pawlAllOutcomes { defer func() { dt.failed, dt.failMessages = false, nil }() }"},
			{"suite.go", "func (s *suite) runAfterStepHooks(ctx context.Context, step *Step, status StepResultStatus, err error)", "err = pawlPostpone(s, step, err)"},
		},
	}
}

// scenarios turns godog's offer into guests, named as pawl's own runner would name them.
func (c *collector) scenarios(o offer) []*guest {
	type key struct{ file, line int }
	paths, parsed := make([]string, len(o.Files)), map[key]*guest{}
	for i, f := range o.Files {
		if paths[i], _, _ = event.SplitAt(f.Path); !filepath.IsAbs(paths[i]) {
			paths[i] = filepath.Join(c.Package.Dir, paths[i])
		}
		if file, err := feature.Parse("offered.feature", []byte(f.Text)); err == nil {
			for _, s := range file.Scenarios {
				parsed[key{i, s.Line}] = scenarioGuest(paths[i], file, s, c.options.Select, c.featurePlace)
			}
		}
	}
	var guests []*guest
	for _, e := range o.Examples {
		if e.File < 0 || e.File >= len(paths) {
			break
		}
		g := parsed[key{e.File, e.Line}]
		if g == nil || len(g.steps) != len(e.Steps) { // in a dialect that only the runner names
			s := feature.Scenario{Name: strings.Join(e.Labels, "/"), Line: e.Line, Tags: e.Tags}
			for _, text := range e.Steps {
				s.Steps = append(s.Steps, feature.Step{Text: text, Line: e.Line})
			}
			g = scenarioGuest(paths[e.File], &feature.File{}, s, c.options.Select, c.featurePlace)
		}
		g.unless = cmp.Or(e.Unless, g.unless)
		guests = append(guests, g)
	}
	return guests
}

// featurePlace is place for a file that may be on no disk, as godog can be given its text.
func (c *collector) featurePlace(path string, line int) string {
	if stamp(path) == "" {
		return ""
	}
	return c.place(event.At(path, line))
}

func scenarioGuest(path string, file *feature.File, s feature.Scenario, selection Selection, place func(string, int) string) *guest {
	g := &guest{kind: "godog", feature: file.Title, tags: s.Tags, declared: place(path, s.Line), labels: slices.Clone(s.Labels())}
	if s.Unfinished() {
		g.unless = "asked"
	}
	holds := func(at string) bool {
		chosen, line, _ := event.SplitAt(at)
		_, inside := store.Inside(chosen, path)
		return inside && (line == 0 || line == s.Line || s.Covers(line))
	}
	holdsSteps := func(at string) bool { // any scenario may use the steps in a Go file
		chosen, _, _ := event.SplitAt(at)
		return strings.HasSuffix(chosen, ".go")
	}
	g.placed = slices.ContainsFunc(selection.Places, holds) || slices.ContainsFunc(selection.Places, holdsSteps)
	g.named = slices.ContainsFunc(selection.Story.Unfinished, holds)
	declaredIn, _, _ := event.SplitAt(g.declared)
	for _, step := range s.Steps {
		// With no keyword to say otherwise, as after "*", a step may be a check.
		next := event.Step{Keyword: step.Keyword, Text: step.Text, State: event.NotRun, Argument: step.Argument(),
			Outcome: step.Kind == feature.Outcome || step.Kind == feature.Unknown}
		if declaredIn != "" {
			next.At = event.At(declaredIn, step.Line)
		}
		g.steps = append(g.steps, next)
	}
	if len(g.steps) == 0 {
		g.verdict = verdict{state: event.Pending, message: "the scenario has no steps"}
	}
	return g
}

// step takes in how a scenario's next step ended: status, message, definition, stack, frames.
func (c *collector) step(n *node, r record) {
	g := n.guest
	if g == nil || g.next == len(g.steps) {
		return
	}
	step, status, message := &g.steps[g.next], r.field(0), r.field(1)
	g.next++
	frames := r.from(4)
	status, ran := strings.CutPrefix(status, "+")                                                                    // it ran, though an outcome before it may have failed
	if len(n.failures) > g.blamed && (status == "passed" || status == "skipped") && (g.verdict.state == "" || ran) { // it failed the host's own T
		status, message, frames = "failed", n.failures[g.blamed].field(0), n.failures[g.blamed].from(1)
	}
	g.blamed = len(n.failures)
	step.Defined = c.place(r.field(2))
	v := verdict{state: event.Error, cause: event.Setup, message: message, spec: step.At, stack: r.field(3)}
	failed := g.verdict.state == event.Failing || g.verdict.state == event.Error
	switch {
	case status == "undefined":
		step.Undefined, v.state, v.cause, v.message = true, event.Pending, "", "no step definition matches: "+step.Text
	case !ran && (failed || g.verdict.state != "" && status != "hook" && status != "ambiguous"):
		step.State = event.Skipped
		return
	case status == "passed":
		step.State = event.Passing
		if g.next == len(g.steps) && !slices.ContainsFunc(g.steps, func(s event.Step) bool { return s.Outcome }) {
			g.verdict = verdict{state: event.Risky, message: "the scenario has no Then, so it checks nothing"}
		}
		return
	case status == "pending":
		v.state, v.cause = event.Pending, ""
	case status == "skipped":
		v.state, v.cause = event.Skipped, ""
	case status == "ambiguous":
		v.cause = event.Ambiguous
	case status == "panicked" && expectation.Parse(message) == nil: // Gomega fails a step by panicking
		v.cause, v.message = event.Panic, "panic: "+message
	case status != "hook" && step.Outcome:
		v.state, v.cause = event.Failing, ""
	}
	for _, match := range stackLine().FindAllStringSubmatch(v.stack, -1) {
		step.FailedAt = cmp.Or(step.FailedAt, c.place(match[1]))
	}
	step.FailedAt = cmp.Or(step.FailedAt, c.failedAt(frames))
	step.State, step.Message = v.state, event.Cut(expectation.Headline(v.message))
	if v.at = step.FailedAt; status != "hook" {
		v.at = cmp.Or(v.at, step.Defined)
	}
	if g.verdict.state == "" || g.verdict.state == event.Skipped || !failed && v.state == event.Error {
		g.verdict = v
	}
}

// listGodog names the scenarios in the folders that the runner's file mentions.
func listGodog(p *Package, s Selection) []event.Example {
	hosts := slices.DeleteFunc(slices.Clone(p.Tests()), func(t source.Test) bool { return !hostsGodog(t) })
	if len(hosts) == 0 {
		hosts = []source.Test{{}} // TestMain
	}
	place := func(path string, line int) string {
		rel, _ := filepath.Rel(p.Dir, path)
		return event.At(filepath.ToSlash(filepath.Join(p.Rel, rel)), line)
	}
	var found []event.Example
	names := guestNames{}
	for _, host := range hosts {
		for _, path := range featuresOf(p, host) {
			file, err := feature.Read(path)
			if err != nil {
				continue // running it says why
			}
			for _, scenario := range file.Scenarios {
				g := scenarioGuest(path, file, scenario, s, place)
				g.labels = slices.Concat(host.Labels, g.labels)
				if names.give(g, host.Name, len(host.Labels)); scenario.Pickle != nil && p.selects(s, g) {
					found = append(found, p.guestEntry(g))
				}
			}
		}
	}
	return found
}

// featuresOf returns the files under the Paths that a host spells out, or else under godog's default.
func featuresOf(p *Package, host source.Test) []string {
	var paths []string
	read := func(n ast.Node) bool {
		field, ok := n.(*ast.KeyValueExpr)
		if !ok {
			return true
		}
		list, isList := field.Value.(*ast.CompositeLit)
		if key, ok := field.Key.(*ast.Ident); !ok || !isList || key.Name != "Paths" {
			return true
		}
		for _, element := range list.Elts {
			if literal, ok := element.(*ast.BasicLit); ok {
				path, _ := strconv.Unquote(literal.Value)
				paths = append(paths, filepath.Join(p.Dir, path))
			}
		}
		return false
	}
	if host.Decl != nil {
		if ast.Inspect(host.Decl, read); len(paths) == 0 {
			ast.Inspect(host.Syntax, read)
		}
	}
	if len(paths) == 0 {
		paths = []string{filepath.Join(p.Dir, "features")}
	}
	files, _ := feature.Find(paths...) // running it says what is missing
	return slices.DeleteFunc(files, func(path string) bool { return !strings.HasSuffix(path, ".feature") })
}
