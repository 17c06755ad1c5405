package double

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pawlspec/pawl/spec/drive"
)

// A Core holds one double's rules and calls. It is for generated code.
type Core struct {
	t    testing.TB
	name string

	choosing sync.Mutex // makes choosing a rule and counting its call one step

	mu     sync.Mutex
	strict bool
	rules  map[string][]*rule
	calls  []call
}

type call struct {
	method string
	args   []any
}

// Unmade is what a nil double panics with. It is for generated code.
const Unmade = "this double is nil: a subject's doubles are created after its function returns, " +
	"so hand them on in a Before hook, or make the subject with spec.New"

// BindDouble ties the double to its test.
func (c *Core) BindDouble(t testing.TB, name string) {
	c.t, c.name, c.rules = t, name, map[string][]*rule{}
}

// Strict makes a call fail when its method has no rule.
func (c *Core) Strict() {
	c.bound()
	c.t.Helper() // any call can now fail the example, so it is not risky
	c.mu.Lock()
	defer c.mu.Unlock()
	c.strict = true
}

// Calls returns the arguments of each call of a method.
func (c *Core) Calls(method string) (all [][]any) {
	for _, made := range c.history() {
		if made.method == method {
			all = append(all, made.args)
		}
	}
	return all
}

func (c *Core) history() []call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.calls)
}

func (c *Core) bound() {
	if c.t == nil {
		panic("this double belongs to no test: make it with its New function")
	}
}

// place returns the line that called the generated method, which is skip frames up.
func place(skip int) string {
	var pc [1]uintptr
	runtime.Callers(skip+3, pc[:])
	return drive.Place(drive.Frame(pc[0]))
}

func (c *Core) add(method string) *rule {
	c.bound()
	r := &rule{core: c, method: method, at: place(2)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rules[method] = append(c.rules[method], r)
	return r
}

// expect turns a rule into an expectation, once.
func (r *rule) expect() {
	var already bool
	r.edit(func(t *terms) { already, t.expected = t.expected, true })
	if already {
		return
	}
	t := r.core.t
	if ex := drive.Of(t); ex != nil {
		ex.Checked()
		ex.OnVerify(r.verify)
		return
	}
	t.Cleanup(func() {
		if !t.Skipped() {
			r.verify()
		}
	})
}

func (r *rule) verify() {
	if now := r.read(); r.made() < now.least {
		r.core.fail(r.at, r.missed(now))
	}
}

// A match is a rule that accepts a call's arguments, as it was at that moment.
type match struct {
	*rule
	now terms
}

// Call records a call and returns its results, or nil for zero values. Neither
// matchers nor answers run under a lock, so they may call the double again.
func (c *Core) Call(method string, args ...any) []any {
	c.bound()
	made := call{method, snapshot(args)}
	c.mu.Lock()
	c.calls = append(c.calls, made)
	rules, strict := slices.Clip(c.rules[method]), c.strict
	c.mu.Unlock()

	var expectations, stubs []match
	for _, r := range rules {
		switch now := r.read(); {
		case len(mismatches(now.patterns, args)) > 0:
		case now.expected:
			expectations = append(expectations, match{r, now})
		default:
			stubs = append(stubs, match{r, now})
		}
	}
	if len(expectations) > 0 {
		m, n, outOfTurn := c.take(expectations)
		if n > m.now.most {
			c.fail(place(1), m.exceeded(made, n))
		} else if outOfTurn != "" {
			c.fail(place(1), m.misplaced(made, outOfTurn))
		}
		if len(m.now.answers) > 0 {
			return m.answer(n, args)
		}
	}
	if len(stubs) > 0 {
		m := stubs[len(stubs)-1]
		return m.answer(int(m.calls.Add(1)), args)
	}
	// Ruling some calls out says nothing about the rest.
	if len(expectations) == 0 && (strict || slices.ContainsFunc(rules, (*rule).allowsCalls)) {
		c.fail(place(1), c.unexpected(made, rules))
	}
	return nil
}

func (r *rule) allowsCalls() bool { return r.read().most > 0 }

// take gives a call to the expectation that has the best claim to it.
func (c *Core) take(candidates []match) (best match, n int, outOfTurn string) {
	c.choosing.Lock()
	defer c.choosing.Unlock()
	best = slices.MaxFunc(candidates, func(a, b match) int { return slices.Compare(a.claim(), b.claim()) })
	return best, int(best.calls.Add(1)), best.outOfTurn()
}

// claim ranks expectations for one call; among equals the first declared wins.
func (m match) claim() []int {
	var claim []int
	for _, holds := range []bool{m.now.most == 0, m.made() < m.now.most, m.outOfTurn() == "", m.made() < m.now.least} {
		if claim = append(claim, 0); holds {
			claim[len(claim)-1] = 1
		}
	}
	specific := 0
	for _, p := range m.now.patterns {
		if p.test != nil {
			specific++
		}
	}
	return append(claim, specific)
}

// outOfTurn says why a call now would break an InOrder, if it would.
func (m match) outOfTurn() string {
	for _, earlier := range m.now.after {
		if now := earlier.read(); earlier.made() < now.least {
			return "before " + earlier.describe(now)
		}
	}
	for _, later := range m.now.before {
		if later.made() > 0 {
			return "after " + later.describe(later.read())
		}
	}
	return ""
}

func (m match) answer(n int, args []any) []any {
	if len(m.now.answers) == 0 {
		return nil
	}
	return m.now.answers[min(n, len(m.now.answers))-1](args)
}

// fail never stops the caller, which may be the subject's own goroutine.
func (c *Core) fail(at string, f drive.Failure) {
	if f.At = at; strings.Contains(at, "_test.go:") {
		f.Spec = at
	}
	drive.Fail(c.t, f)
}

// snapshot copies slices, whose callers often reuse them.
func snapshot(args []any) []any {
	kept := slices.Clone(args)
	for i, arg := range kept {
		if v := reflect.ValueOf(arg); v.Kind() == reflect.Slice && v.Len() > 0 {
			clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
			reflect.Copy(clone, v)
			kept[i] = clone.Interface()
		}
	}
	return kept
}
