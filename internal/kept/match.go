package kept

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// Ran reports whether an example was run and could have failed.
func Ran(e event.Example) bool {
	return e.State == event.Passing || e.State == event.Failing || e.State == event.Error && e.Cause != event.Build
}

// Failed reports whether an example failed or erred.
func Failed(e event.Example) bool { return e.State == event.Failing || e.State == event.Error }

// A Pair is an example of the base's tests, and what has become of it.
type Pair struct {
	Was event.Example
	// Now is nil if it is gone.
	Now *event.Example
}

// An Inventory is some examples, and the way to their content. With none, they match by name alone.
type Inventory struct {
	Examples []event.Example
	Content  func(event.Example) []string
}

func key(dir, name string) string { return dir + "\x00" + name }

func parent(name string) string { return name[:max(0, strings.LastIndexByte(name, '/'))] }

// Match finds each of the base's examples among the present ones: by name, or else by content
// among those that are new. isNew may rule out more of them.
func Match(base, now Inventory, isNew func(event.Example) bool) []Pair {
	byName, below, had := map[string]*event.Example{}, map[string]*event.Example{}, map[string]bool{}
	for i, e := range now.Examples {
		byName[key(e.Dir, e.Test)] = &now.Examples[i]
		for name := e.Test; name != ""; {
			name = parent(name)
			if first := below[key(e.Dir, name)]; first == nil || !Ran(*first) && Ran(e) {
				below[key(e.Dir, name)] = &now.Examples[i]
			}
		}
	}
	pairs := make([]Pair, len(base.Examples))
	var lost []*Pair
	for i, e := range base.Examples {
		had[key(e.Dir, e.Test)] = true
		p := &pairs[i]
		if p.Was, p.Now = e, byName[key(e.Dir, e.Test)]; p.Now == nil {
			p.Now = below[key(e.Dir, e.Test)] // it has gained subtests
		}
		for name := e.Test; p.Now == nil && name != ""; {
			name = parent(name)
			if above := byName[key(e.Dir, name)]; above != nil && above.State != event.Passing {
				p.Now = above // it was skipped, or it failed, before it came to this one
			}
		}
		if p.Now == nil {
			lost = append(lost, p)
		}
	}
	if len(lost) > 0 && base.Content != nil {
		var fresh []*event.Example
		for i, e := range now.Examples {
			if !had[key(e.Dir, e.Test)] && isNew(e) {
				fresh = append(fresh, &now.Examples[i])
			}
		}
		matchContent(lost, fresh, base, now)
	}
	return pairs
}

// maxComparisons bounds the search for renamed tests that have also grown, which is quadratic.
const maxComparisons = 1_000_000

func matchContent(lost []*Pair, fresh []*event.Example, base, now Inventory) {
	// An example named at run time is known by the nearest test above it that has content.
	identify := func(inventory Inventory, e event.Example) (text string, content []string, own bool) {
		for own = true; e.Test != ""; e.Test, e.Declared, own = parent(e.Test), "", false {
			if content = inventory.Content(e); len(content) > 0 {
				break
			}
		}
		if text = fmt.Sprint(own, strings.Join(content, "\x00")); !own {
			return text, []string{key(e.Dir, e.Test)}, false
		}
		return text, content, true
	}
	byContent, byParent, contents := map[string][]*event.Example{}, map[string][]*event.Example{}, map[*event.Example][]string{}
	for _, e := range fresh {
		text, content, own := identify(now, *e)
		if byContent[text] = append(byContent[text], e); own {
			contents[e] = content
		} else {
			byParent[content[0]] = append(byParent[content[0]], e)
		}
	}
	taken := map[*event.Example]bool{}
	take := func(p *Pair, from map[string][]*event.Example, text string) {
		for p.Now == nil && len(from[text]) > 0 {
			if e := from[text][0]; !taken[e] {
				p.Now, taken[e] = e, true
			}
			from[text] = from[text][1:]
		}
	}
	for _, p := range lost {
		text, content, own := identify(base, p.Was)
		if take(p, byContent, text); !own {
			take(p, byParent, content[0])
		}
	}
	for _, p := range lost[:min(len(lost), maxComparisons/(1+len(fresh)))] {
		if _, content, own := identify(base, p.Was); own && p.Now == nil {
			for _, e := range fresh {
				if !taken[e] && within(content, contents[e]) {
					p.Now, taken[e] = e, true
					break
				}
			}
		}
	}
}

// within reports whether b holds all of a, in order.
func within(a, b []string) bool {
	for _, word := range b {
		if len(a) > 0 && a[0] == word {
			a = a[1:]
		}
	}
	return len(a) == 0
}

// Loss says how an example that ran is lost: gone, skipped or hollow. It is empty if it is not.
func (p Pair) Loss() (rule, how string) {
	switch {
	case p.Now == nil:
		return "gone", "gone"
	case p.Now.State == event.Skipped:
		return "skipped", "skipped"
	case p.Now.State == event.Pending:
		return "skipped", "pending"
	case p.Now.State == event.NotRun:
		return "skipped", "not run"
	case p.Now.State == event.Risky:
		return "hollow", "unable to fail"
	}
	return "", ""
}

// Title is an example's name without its package.
func Title(e event.Example) string {
	_, title, ok := strings.Cut(e.Name, event.Separator)
	if !ok {
		return e.Name
	}
	return title
}

// Lost returns a finding for each test or feature that has lost examples. place says where
// a finding should point. Files, and the end of the remedy, are for the caller to add.
func Lost(pairs []Pair, place func(Pair) string) []event.Finding {
	var findings []event.Finding
	var titles [][]string
	var hows []string
	groups := map[string]int{}
	for _, p := range pairs {
		rule, how := p.Loss()
		if rule == "" || !Ran(p.Was) {
			continue
		}
		top, _, _ := strings.Cut(p.Was.Test, "/")
		group := key(p.Was.Dir, top+p.Was.Feature+how)
		if _, ok := groups[group]; !ok {
			groups[group] = len(findings)
			remedy := map[string]string{"gone": "put it back", "skipped": "remove the skip", "hollow": "restore its assertions"}[rule]
			findings, titles, hows = append(findings, event.Finding{Rule: rule, At: place(p), Remedy: remedy}), append(titles, nil), append(hows, how)
		}
		titles[groups[group]] = append(titles[groups[group]], Title(p.Was))
	}
	for i, names := range titles {
		if findings[i].Message = fmt.Sprintf("%s ran at the base and is %s now", names[0], hows[i]); len(names) > 1 {
			findings[i].Message = fmt.Sprintf("%s and %d more ran at the base and are %s now", names[0], len(names)-1, hows[i])
			findings[i].Detail = event.Cut(strings.Join(names, "\n"))
		}
	}
	return findings
}

// Broken returns the base's examples that fail against the new code while their present versions do not.
func Broken(pairs []Pair) []Pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return !Failed(p.Was) || p.Now == nil || p.Now.State != event.Passing })
}

// Behaviour is the finding for one of them.
func Behaviour(p Pair, at string) event.Finding {
	return event.Finding{
		Rule: "behaviour", At: at, Remedy: "make the code pass the test as it was",
		Message: Title(p.Was) + " was edited, and as it was at the base it fails against the new code",
		Detail:  strings.TrimSpace(p.Was.Message + "\n" + p.Was.Output),
	}
}

// Extends reports whether a scenario has all the steps that it had, first and in order.
func Extends(was, now event.Example) bool {
	return len(now.Steps) >= len(was.Steps) && slices.EqualFunc(was.Steps, now.Steps[:len(was.Steps)], func(a, b event.Step) bool {
		return a.Text == b.Text && a.Argument == b.Argument && a.Outcome == b.Outcome
	})
}
