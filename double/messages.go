package double

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
)

// Limits on a message: the calls that it lists, and the bytes of each argument.
const (
	maxListed = 5
	maxArg    = 200
)

func (c *Core) describe(made call) string {
	args := make([]string, len(made.args))
	for i, arg := range made.args {
		args[i] = "ctx"
		if _, isContext := arg.(context.Context); !isContext {
			args[i] = drive.Shorten(drive.Show(arg), maxArg)
		}
	}
	return fmt.Sprintf("%s.%s(%s)", c.name, made.method, strings.Join(args, ", "))
}

func (r *rule) describe(now terms) string {
	args := []string{"…"}
	if now.patterns != nil {
		args = nil
	}
	for _, p := range now.patterns {
		args = append(args, drive.Shorten(p.text, maxArg))
	}
	return fmt.Sprintf("%s.%s(%s)", r.core.name, r.method, strings.Join(args, ", "))
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

func (t terms) wanted() string {
	switch {
	case t.most == 0:
		return "never"
	case t.least == t.most:
		return times(t.least)
	case t.most == unlimited:
		return "at least " + times(t.least)
	case t.least == 0:
		return "at most " + times(t.most)
	}
	return fmt.Sprintf("%d to %d times", t.least, t.most)
}

func failure(matcher string, expected, actual any, lines ...string) drive.Failure {
	return drive.Failure{
		Message:     strings.Join(lines, "\n"),
		Expectation: &detail.Expectation{Matcher: matcher, Expected: drive.JSON(expected), Actual: drive.JSON(actual)},
	}
}

func differing(indexes []int) string {
	numbers := make([]string, len(indexes))
	for i, index := range indexes {
		numbers[i] = fmt.Sprint(index + 1)
	}
	if len(numbers) == 1 {
		return "argument " + numbers[0] + " differs"
	}
	return "arguments " + strings.Join(numbers, ", ") + " differ"
}

// missed lists the calls that came nearest to the rule: those of its method first, by how many arguments differ.
func (r *rule) missed(now terms) drive.Failure {
	type near struct {
		call
		distance int
		note     string
	}
	var nearest []near
	var matching int
	for _, made := range r.core.history() {
		n := near{call: made, distance: len(now.patterns) + 1}
		if made.method == r.method {
			wrong := mismatches(now.patterns, made.args)
			if n.distance = len(wrong); n.distance > 0 {
				n.note = "  (" + differing(wrong) + ")"
			} else {
				matching++
			}
		}
		nearest = append(nearest, n)
	}
	slices.SortStableFunc(nearest, func(a, b near) int { return a.distance - b.distance })

	got := "it was called " + times(r.made())
	if r.made() == 0 {
		got = "it never was"
	}
	lines := []string{fmt.Sprintf("expected %s to be called %s, but %s", r.describe(now), now.wanted(), got), "nearest calls:"}
	if len(nearest) == 0 {
		lines[1] = r.core.name + " received no calls"
	}
	listed := []string{}
	for _, n := range nearest[:min(len(nearest), maxListed)] {
		listed = append(listed, r.core.describe(n.call))
		lines = append(lines, "  "+r.core.describe(n.call)+n.note)
	}
	if more := len(nearest) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	if matching > r.made() {
		lines = append(lines, "a call counts for one expectation only, and only once that is declared")
	}
	return failure("Expect"+r.method, r.describe(now)+" "+now.wanted(), listed, lines...)
}

func (m match) exceeded(made call, n int) drive.Failure {
	text := fmt.Sprintf("expected %s to be called %s, but %s is call %d", m.describe(m.now), m.now.wanted(), m.core.describe(made), n)
	if m.now.most == 0 {
		text = fmt.Sprintf("expected %s never to be called, but got %s", m.describe(m.now), m.core.describe(made))
	}
	return m.blame(failure("Expect"+m.method, m.describe(m.now)+" "+m.now.wanted(), times(n), text))
}

func (m match) misplaced(made call, why string) drive.Failure {
	got := m.core.describe(made)
	return m.blame(failure("InOrder", m.describe(m.now)+" in its turn", got+" "+why, got+" was called out of order: "+why))
}

// blame points a failure in the subject's code back at the rule that it broke.
func (r *rule) blame(f drive.Failure) drive.Failure {
	f.Spec = r.at
	return f
}

func (c *Core) unexpected(made call, rules []*rule) drive.Failure {
	lines := []string{"unexpected call " + c.describe(made)}
	if len(rules) == 0 {
		lines = append(lines, fmt.Sprintf("%s is strict: allow the call with On%s()", c.name, made.method))
		return failure("On"+made.method, []string{}, c.describe(made), lines...)
	}
	lines = append(lines, "its rules:")
	var allowed []string
	for _, r := range rules[max(0, len(rules)-maxListed):] {
		now := r.read()
		allowed = append(allowed, r.describe(now))
		lines = append(lines, fmt.Sprintf("  %s at %s  (%s)", r.describe(now), path.Base(r.at), differing(mismatches(now.patterns, made.args))))
	}
	return rules[len(rules)-1].blame(failure("On"+made.method, allowed, c.describe(made), lines...))
}
