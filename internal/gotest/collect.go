package gotest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/expectation"
)

// A node is a test or subtest that has started.
type node struct {
	name     string
	labels   []string
	parent   *node
	declared string
	printed  int64     // the output's size when it started
	since    time.Time // when it last began to run

	paused, panicked bool
	isParent         bool
	resumed          bool // it is parallel, and its turn has come
	// alone is the collector's resumptions when it began to run, or -1 if others were running.
	alone       int
	running     int      // children that have started, and are neither paused nor ended
	ended       []string // children
	childFailed bool
	failures    []record
	expectation *event.Expectation
	logs        string

	guest  *guest // set if a framework runs it
	isHost bool
	owed   []*guest // the guests that it is to run
}

// A collector turns the records of one start of a binary into examples.
type collector struct {
	*Binary
	options ExecOptions
	output  outputFile
	details details
	emit    func(event.Example)

	root   node
	nodes  map[string]*node
	guests map[string]*guest // offered, chosen and not yet started
	names  guestNames
	plan   []string
	inputs []input
	last   struct{ at, place string }
	// printed is the output's size at the last record, and lastEnd at the last test's end.
	printed, lastEnd int64

	// resumed counts the parallel tests under way, and resumptions all that there have been.
	resumed, resumptions int

	greeted, planned, done, timedOut bool
	// failed is set once any example has failed or erred, and stopped if that ends the run.
	failed, stopped bool
	// doomed names the test at whose complaint a hasty run stopped.
	doomed string
}

func newCollector(b *Binary, o ExecOptions, output outputFile, emit func(event.Example)) *collector {
	return &collector{Binary: b, options: o, output: output, emit: emit, nodes: map[string]*node{},
		guests: map[string]*guest{}, names: guestNames{}, details: newDetails(o.Scratch)}
}

func (c *collector) add(r record) {
	c.printed = max(c.printed, r.printed)
	switch r.op {
	case "hello":
		c.greeted = true
	case "plan":
		c.plan, c.planned = r.fields, true
	case "start":
		c.begin(r)
	case "filtered":
		c.filtered(r.name)
	case "timeout":
		c.timedOut = true
	case "input":
		c.inputs = append(c.inputs, input{r.field(0), r.name})
	case "done":
		c.done = true
	case "verdict":
		c.verdict(r)
	case "detail":
		c.details.add([]byte(r.field(0)))
	default:
		if n := c.nodes[r.name]; n != nil {
			c.update(n, r)
		}
	}
}

func (c *collector) begin(r record) {
	if g := c.guests[r.name]; g != nil {
		delete(c.guests, r.name)
		g.host.running++
		c.nodes[r.name] = &node{name: r.name, labels: g.labels, parent: g.host, guest: g, printed: c.printed, since: time.Now()}
		return
	}
	parent := cmp.Or(c.nodes[r.field(0)], &c.root)
	label := cmp.Or(r.field(1), strings.TrimPrefix(r.name, parent.name+"/"))
	parent.running++
	parent.isParent = true
	c.nodes[r.name] = &node{name: r.name, labels: append(slices.Clip(parent.labels), label), parent: parent,
		declared: c.declared(r.field(2)), printed: c.printed, since: time.Now()}
	c.noteCompany(c.nodes[r.name])
}

// declared is place, which the rows of a table ask of one line again and again.
func (c *collector) declared(at string) string {
	if at != c.last.at {
		c.last.at, c.last.place = at, c.place(at)
	}
	return c.last.place
}

// noteCompany records whether tests other than those above n are running as it begins.
func (c *collector) noteCompany(n *node) {
	others := c.resumed
	for above := n; above != nil; above = above.parent {
		if above.resumed {
			others--
		}
	}
	if n.alone = c.resumptions; others > 0 {
		n.alone = -1
	}
}

// sharedOutput heads output that may be another test's: a process has one stdout.
const sharedOutput = "[printed while other tests were running too]\n"

func (c *collector) update(n *node, r record) {
	switch r.op {
	case "pause":
		n.paused = true
		n.parent.running--
	case "cont":
		n.paused, n.since, n.printed = false, time.Now(), c.printed
		n.parent.running++
		n.resumed = true
		c.resumed++
		c.resumptions++
		c.noteCompany(n)
	case "step":
		c.step(n, r)
	case "fail":
		if guest := c.runningGuest(n); guest != nil {
			n = guest
		}
		if n.failures = append(n.failures, r); c.options.hasty {
			c.doomed, c.stopped = n.name, true
		}
	case "output":
		want, _ := json.Marshal(r.field(0))
		got, _ := json.Marshal(r.field(1))
		n.expectation = &event.Expectation{Matcher: "Output", Expected: want, Actual: got}
		n.failures = append(n.failures, record{fields: []string{"the output differs from the example's comment"}})
	case "panic":
		n.panicked, n.logs = true, r.field(0)
	case "end":
		c.end(n, r)
	}
}

func (c *collector) end(n *node, r record) {
	c.close(n)
	c.lastEnd = c.printed
	n.isParent = n.isParent || r.field(2) == "parent"
	e := c.entry(n)
	nanoseconds, _ := strconv.ParseInt(r.field(1), 10, 64)
	e.DurationMS = float64(nanoseconds/1000) / 1000
	state := r.field(0)
	if c.settle(n); n.guest != nil && len(n.failures) > 0 {
		state = "fail"
	}
	switch state {
	case "pass":
		e.State = event.Passing
	case "skip":
		e.State, e.Message = event.Skipped, strings.TrimSpace(r.field(3))
	default:
		n.parent.childFailed, c.failed = true, true // also where a record calls it pending
		if n.childFailed && (len(n.failures) == 0 || n.isHost) {
			return // the failure is its subtest's
		}
		n.logs = r.field(3)
		c.explainFailure(n, &e)
	}
	if c.details.refine(&e, c.place); n.guest != nil && (state == "pass" || n.guest.verdict.state != event.Skipped && n.guest.verdict.state != event.Risky) {
		n.guest.verdict.apply(c.Binary, &e)
	}
	if (!n.isParent || e.State != event.Passing) && !idleSuite(e) {
		c.report(e, n.isParent || suiteFault(e))
	}
}

func (c *collector) close(n *node) {
	if delete(c.nodes, n.name); n.resumed {
		c.resumed--
	}
	if !n.paused {
		n.parent.running--
	}
	n.parent.ended = append(n.parent.ended, n.name)
}

func (c *collector) entry(n *node) event.Example {
	if g := n.guest; g != nil {
		e := c.Package.guestEntry(g)
		if e.Steps = g.steps; g.next < len(g.steps) && g.verdict.state == "" { // the binary ended in this step
			e.Steps[g.next].State, e.Spec = event.Error, cmp.Or(g.steps[g.next].At, e.Spec)
		}
		return e
	}
	e := c.Package.example(n.name, n.labels)
	e.Spec, e.Declared = n.declared, n.declared
	return e
}

// report emits an example if it is selected. A parent's own trouble always is: it may
// be why nothing selected under it ran.
func (c *collector) report(e event.Example, always bool) {
	bad := e.State == event.Failing || e.State == event.Error
	c.failed = c.failed || bad
	if s := c.options.Select; len(s.Places) > 0 && len(s.Only) == 0 && e.Kind == "" && e.State == event.Passing {
		return // it ran only because the source does not say which test hosts the selected examples
	}
	if s := c.options.Select; always && bad || (s.Holds(e.Test) || s.above(e.Test) && e.State != event.Passing) && s.keeps(e) {
		c.emit(e)
		c.stopped = c.stopped || bad && c.options.FailFast
	}
}

// filtered deals with a test that -test.run or -test.skip left out. Unless the user
// gave those flags, the tests' own code set them.
func (c *collector) filtered(name string) {
	if !strings.Contains(name, "/") {
		c.root.ended = append(c.root.ended, name)
	}
	if !hasFlag(slices.Concat(c.Package.Module.Flags.Test, c.options.Args), "-test.run", "-test.skip") {
		c.report(c.notRun(name, "the tests' own code set -test.run or -test.skip, which left it out"), false)
	}
}

func (c *collector) notRun(name, why string) event.Example {
	e := c.Package.example(name, strings.Split(name, "/"))
	e.State, e.Message = event.NotRun, why
	for _, t := range c.Package.Tests() {
		if t.Name == name || strings.HasPrefix(name, t.Name+"/") {
			e.Spec = event.At(c.workspace.Project.Rel(t.File), t.Line)
			e.Declared = e.Spec
		}
	}
	return e
}

const raceMessage = "race detected during execution of test"

// explainFailure fills in why a test failed, from what it logged and printed.
func (c *collector) explainFailure(n *node, e *event.Example) {
	e.State, e.Message, e.Expectation = event.Failing, "the test failed without a message", n.expectation
	logs, printed := dedent(n.logs), ""
	if n.expectation == nil {
		printed = c.output.read(n.printed, c.printed, 4*event.MaxText)
	}
	if len(n.failures) > 0 {
		first := n.failures[0]
		message := strings.TrimSpace(first.field(0))
		e.Message = event.Cut(cmp.Or(expectation.Headline(message), e.Message))
		e.Expectation = cmp.Or(e.Expectation, expectation.Parse(message))
		e.Spec = cmp.Or(c.failedAt(first.from(1)), e.Spec)
		// testify's suites recover a panic, and fail with its stack.
		if text, ok := strings.CutPrefix(message, "test panicked: "); ok && strings.Contains(text, "\ngoroutine ") {
			text, stack, _ := strings.Cut(text, "\ngoroutine ")
			_, stack, _ = strings.Cut(stack, "\npanic(")
			_, stack, _ = strings.Cut(stack, "\n")
			e.Output, e.Expectation = event.Cut(printed), nil
			verdict{state: event.Error, cause: event.Panic, message: "panic: " + text, stack: stack}.apply(c.Binary, e)
			return
		}
		// The log is worth showing only when it holds more than that message.
		if len(n.failures) == 1 && n.guest == nil && strings.Count(logs, "\n") <= strings.Count(strings.TrimSuffix(first.field(0), "\n"), "\n") {
			logs = ""
		}
	}
	if slices.ContainsFunc(n.failures, func(r record) bool { return r.field(0) == raceMessage }) {
		c.explainRace(e, c.output.read(n.printed, c.printed, 1<<20))
		return
	}
	if strings.TrimSpace(printed) != "" && n.guest == nil && n.alone != c.resumptions {
		printed, logs = logs+"\n", sharedOutput+printed
	}
	e.Output = event.Cut(strings.TrimSpace(printed + logs))
}

// failedAt picks the user's own line from a failure's stack: the first in a test
// file that is not a helper's, or else the outermost in the project.
func (c *collector) failedAt(frames []string) string {
	outermost := ""
	for _, frame := range frames {
		frame, helper := strings.CutPrefix(frame, "~")
		at := c.place(frame)
		if at != "" && !helper && strings.Contains(at, "_test.go:") {
			return at
		}
		if strings.Contains(at, "_test.go:") || !strings.Contains(outermost, "_test.go:") {
			outermost = cmp.Or(at, outermost)
		}
	}
	return outermost
}

// dedent takes off the indent that the testing package gives to logs.
func dedent(logs string) string {
	return strings.TrimRight(strings.ReplaceAll("\n"+logs, "\n    ", "\n")[1:], "\n")
}
