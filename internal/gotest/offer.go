package gotest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/expectation"
	"github.com/pawlspec/pawl/internal/source"
)

// An offer is a framework's list of the examples that it is about to run. pawl names
// them and picks among them, so selecting is written once, and outside the binary.
type offer struct {
	Kind     string
	Focus    string // a spec that is focused
	Files    []struct{ Path, Text string }
	Examples []offered
}

type offered struct {
	Labels, Tags, Steps, Places []string
	File, Line                  int
	// Unless is set when the suite itself leaves the example out. It says when it may
	// run all the same: "never", if "asked" for, or if it were "focused".
	Unless string
}

// A guest is an example that a framework runs inside a test, its host.
type guest struct {
	name, kind, feature, declared string
	labels, tags                  []string
	// placed is set if the selection's places hold it, and named if they ask for it even if unfinished.
	placed, named bool
	unless        string

	host    *node
	steps   []event.Step
	next    int // the step that is running
	blamed  int // how many failures of the host's T earlier steps have taken
	verdict verdict
}

// A verdict is a framework's own account of a result. Empty fields leave pawl's reading.
type verdict struct {
	state                    event.State
	cause                    event.Cause
	message, spec, at, stack string
}

// choose answers an offer: a line with each example's name, empty if it is not to run.
func (c *collector) choose(r record) []byte {
	var o offer
	_ = json.Unmarshal([]byte(r.field(0)), &o) // an unreadable offer holds no examples, which is reported
	host, s := c.hostOf(r.name, r.field(1)), c.options.Select
	guests := c.specs(o)
	if o.Kind == "godog" {
		guests = c.scenarios(o)
	}
	var reply []byte
	var unfocused []*guest
	skip, found := map[string]bool{}, false
	for _, name := range s.Skip {
		skip[name] = true
	}
	for _, g := range guests {
		g.host, g.labels = host, slices.Concat(host.labels, g.labels)
		c.names.give(g, host.name, len(host.labels))
		name := ""
		switch found = found || g.unless != "never"; {
		case skip[g.name] || !c.Package.selects(s, g):
		case g.unless == "focused":
			unfocused = append(unfocused, g)
		default:
			name, c.guests[g.name], host.owed = g.name, g, append(host.owed, g)
			if host == &c.root {
				c.plan = append(c.plan, name)
			}
		}
		reply = append(strconv.AppendQuote(reply, name), '\n')
	}
	host.isParent, host.isHost = true, true
	c.leaveOut(unfocused, "a focused spec leaves it out: remove the focus", c.place(o.Focus))
	if !found && len(s.Places) == 0 {
		e := c.entry(host)
		e.State, e.Message = event.NotRun, fmt.Sprintf("the %s suite has nothing to run: check its paths and its filter", o.Kind)
		if o.Kind == "ginkgo" { // it offers even what it filters out, so this is a suite not yet written
			e.State, e.Message = event.Skipped, "the suite has no specs"
		}
		c.report(e, false)
	}
	if c.done { // what the binary read has been sent, and does not include this suite's files
		c.inputs = append(c.inputs, input{Op: "overflow"})
	}
	return append(reply, '\n')
}

// hostOf finds the test that has made an offer. It is the root when TestMain has.
func (c *collector) hostOf(name, function string) *node {
	host := &c.root
	for _, candidate := range slices.Sorted(maps.Keys(c.nodes)) {
		n := c.nodes[candidate]
		if n.guest == nil && !n.paused && n.running == 0 && (host == &c.root || strings.Contains(function+".", "."+n.labels[0]+".")) {
			host = n
		}
	}
	return cmp.Or(c.nodes[name], host)
}

// guestNames counts the names given, to number those that repeat.
type guestNames map[string]int

// give names a guest. The first few of its labels are its host's.
func (seen guestNames) give(g *guest, host string, first int) {
	g.name = strings.TrimPrefix(host+"/"+source.SubtestName(strings.Join(g.labels[first:], "/")), "/")
	if seen[g.name]++; seen[g.name] > 1 && len(g.labels) > first {
		g.labels[len(g.labels)-1] += " ~" + strconv.Itoa(seen[g.name])
		seen.give(g, host, first)
	}
}

func (p *Package) guestEntry(g *guest) event.Example {
	e := p.example(g.name, g.labels)
	e.Kind, e.Feature, e.Tags, e.Spec, e.Declared = g.kind, g.feature, g.tags, g.declared, g.declared
	return e
}

// selects reports whether a guest is to run.
func (p *Package) selects(s Selection, g *guest) bool {
	if g.unless == "never" || s.Story.DryRun || !s.Holds(g.name) || len(s.Places) > 0 && !g.placed || !s.keeps(p.guestEntry(g)) {
		return false
	}
	return g.unless != "asked" || g.named || len(s.IDs) > 0 || slices.Contains(s.Only, g.name) || s.asksForUnfinished()
}

// leaveOut reports selected guests that did not run, as one entry.
func (c *collector) leaveOut(guests []*guest, why, at string) {
	if len(guests) == 0 {
		return
	}
	e := c.Package.guestEntry(guests[0])
	e.State, e.Message, e.At = event.NotRun, why, at
	if len(guests) > 1 {
		e.Count = len(guests)
	}
	c.report(e, false)
}

// settle deals with the end of a host: its guests that never started did not run.
func (c *collector) settle(host *node) {
	c.leaveOut(slices.DeleteFunc(host.owed, func(g *guest) bool { return c.guests[g.name] == nil }), "its suite stopped before it ran", "")
}

// runningGuest returns the guest that a failure given to its host belongs to, if that is clear.
func (c *collector) runningGuest(host *node) *node {
	if host.isHost && host.running == 1 {
		for _, n := range c.nodes {
			if n.parent == host && n.guest != nil {
				return n
			}
		}
	}
	return nil
}

// apply gives an example the framework's account of it.
func (v verdict) apply(b *Binary, e *event.Example) {
	if v.state == "" || e.Cause == event.Race {
		return
	}
	message := strings.TrimSpace(v.message)
	e.State, e.Cause, e.Message = v.state, v.cause, event.Cut(expectation.Headline(message))
	if v.cause == event.Panic {
		b.blame(e, v.stack)
		e.Output = event.Cut(strings.TrimSpace(e.Output + "\n" + b.ownFrames(v.stack)))
	} else {
		e.Expectation = expectation.Parse(message)
	}
	if v.spec != "" {
		e.Spec, e.At = v.spec, cmp.Or(v.at, e.At)
	}
}
