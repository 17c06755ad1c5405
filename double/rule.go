package double

import (
	"math"
	"sync/atomic"
)

const unlimited = math.MaxInt

// A Rule is a stub or an expectation for one method. Each generated rule type R
// embeds one, and adds the typed With, Matching, Return and Do.
type Rule[R any] struct {
	self *R
	rule *rule
}

type rule struct {
	core   *Core
	method string
	at     string
	calls  atomic.Int64

	terms // guarded by core.mu
}

// terms are the parts of a rule that the user sets.
type terms struct {
	patterns      []Pattern
	answers       []func(args []any) []any
	expected      bool
	counted       bool // the user gave a count, in place of the default
	least, most   int
	after, before []*rule
}

// Times expects exactly n calls. An expectation without a count expects one for each answer, or else one.
func (r *Rule[R]) Times(n int) *R { return r.count(func(t *terms) { t.least, t.most = n, n }) }

// AtLeast expects n calls or more.
func (r *Rule[R]) AtLeast(n int) *R { return r.count(func(t *terms) { t.least = n }) }

// AtMost expects n calls or fewer.
func (r *Rule[R]) AtMost(n int) *R { return r.count(func(t *terms) { t.most = n }) }

// Never is Times(0).
func (r *Rule[R]) Never() *R { return r.Times(0) }

func (r *Rule[R]) count(set func(*terms)) *R {
	r.rule.expect()
	r.rule.edit(func(t *terms) {
		if !t.counted {
			t.counted, t.least, t.most = true, 0, unlimited
		}
		set(t)
	})
	return r.self
}

// Ordered is any generated rule.
type Ordered interface{ base() *rule }

func (r *Rule[R]) base() *rule { return r.rule }

// InOrder expects the rules' calls in this order. The rules may be of different doubles.
func InOrder(rules ...Ordered) {
	for i, ordered := range rules {
		r := ordered.base()
		r.expect()
		r.edit(func(t *terms) {
			for _, earlier := range rules[:i] {
				t.after = append(t.after, earlier.base())
			}
			for _, later := range rules[i+1:] {
				t.before = append(t.before, later.base())
			}
		})
	}
}

func (r *rule) edit(change func(*terms)) {
	r.core.mu.Lock()
	defer r.core.mu.Unlock()
	change(&r.terms)
}

func (r *rule) read() (now terms) {
	r.edit(func(t *terms) { now = *t })
	if !now.counted {
		now.least = max(1, len(now.answers))
		now.most = now.least
	}
	return now
}

func (r *rule) made() int { return int(r.calls.Load()) }

// Start ties a generated rule to its double. It is for generated code.
func Start[R any](c *Core, method string, expected bool, self *R, embedded *Rule[R]) *R {
	r := c.add(method)
	if expected {
		r.expect()
	}
	*embedded = Rule[R]{self, r}
	return self
}

// Restrict sets the arguments that a rule is for. It is for generated code.
func Restrict[R any](r *Rule[R], patterns ...Pattern) *R {
	r.rule.core.t.Helper() // other calls can now fail the example, so it is not risky
	r.rule.edit(func(t *terms) { t.patterns = patterns })
	return r.self
}

// Answer adds to a rule's sequence of answers. It is for generated code.
func Answer[R any](r *Rule[R], answer func(args []any) []any) *R {
	r.rule.edit(func(t *terms) { t.answers = append(t.answers, answer) })
	return r.self
}
