package story

import (
	"flag"
	"fmt"
	"math/rand"
	"strconv"
	"time"
)

// runDepth is the number of levels that every alternative of a -run pattern
// spells out. It splits the pattern where the testing package does.
func runDepth(pattern string) int {
	fewest, levels, classes, groups := len(pattern), 1, 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			classes++
		case c == ']':
			classes = max(classes-1, 0)
		case classes > 0:
		case c == '(':
			groups++
		case c == ')':
			groups--
		case groups > 0:
		case c == '/' && i+1 < len(pattern):
			levels++
		case c == '|':
			fewest, levels = min(fewest, levels), 1
		}
	}
	return min(fewest, levels)
}

func testFlag(name string) string {
	if f := flag.Lookup("test." + name); f != nil {
		return f.Value.String()
	}
	return ""
}

// arrange puts the scenarios in the order in which they run.
func (r *run) arrange() {
	shuffle := testFlag("shuffle")
	seed, err := strconv.ParseInt(shuffle, 10, 64)
	switch {
	case r.Order != nil:
		order, whole := make([]*Scenario, len(r.scenarios)), make(map[*Scenario]scenario, len(r.scenarios))
		for i, sc := range r.scenarios {
			order[i], whole[sc.Scenario] = sc.Scenario, sc
		}
		r.Order(order)
		for i, sc := range order {
			if r.scenarios[i] = whole[sc]; r.scenarios[i].Scenario == nil {
				panic("Order may only rearrange the scenarios, not replace or repeat one")
			}
			delete(whole, sc)
		}
		return
	case err == nil:
	case r.Shuffle || shuffle == "on":
		seed = time.Now().UnixNano()
		r.say(fmt.Sprintf("scenarios are shuffled; repeat their order with -shuffle=%d", seed))
	default:
		return
	}
	rand.New(rand.NewSource(seed)).Shuffle(len(r.scenarios), func(i, j int) { //nolint:gosec // an order, not a secret
		r.scenarios[i], r.scenarios[j] = r.scenarios[j], r.scenarios[i]
	})
}
