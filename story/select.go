package story

import (
	"flag"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawlspec/pawl/story/control"
	"github.com/pawlspec/pawl/story/feature"
	"github.com/pawlspec/pawl/story/tagexpr"
)

// A selection decides which scenarios run.
type selection struct {
	paths, unfinished []selector
	own, asked        tagexpr.Expr // the suite's tags, and the environment's
	// depth is how many levels under the suite's test go test's -run spells out.
	depth int
}

// A selector is a folder, a file, or a line of a file.
type selector struct {
	path   string // see identity
	line   int
	folder bool
}

func newSelection(test, tags string, o control.Options) (s selection, err error) {
	s.depth = runDepth(testFlag("run")) - strings.Count(test, "/") - 1
	if s.own, err = tagexpr.Parse(tags); err != nil {
		return s, err
	}
	if s.asked, err = tagexpr.Parse(o.Tags); err != nil {
		return s, fmt.Errorf("%s: %w", control.EnvTags, err)
	}
	if s.paths, err = selectors(control.EnvPaths, o.Paths); err != nil {
		return s, err
	}
	s.unfinished, err = selectors(control.EnvUnfinished, o.Unfinished)
	return s, err
}

func selectors(variable string, paths []string) ([]selector, error) {
	all := make([]selector, len(paths))
	for i, path := range paths {
		if colon := strings.LastIndexByte(path, ':'); colon >= 0 {
			if line, err := strconv.Atoi(path[colon+1:]); err == nil && line > 0 {
				path, all[i].line = path[:colon], line
			}
		}
		found, info, err := lookUp(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", variable, err)
		}
		all[i].path, all[i].folder = identity(found), info.IsDir()
	}
	return all, nil
}

// lookUp also tries the folders above, since go test runs in the package's
// folder and the person who typed the path was probably higher up.
func lookUp(path string) (string, os.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil || filepath.IsAbs(path) {
		return path, info, err
	}
	for dir := absolute("."); dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if info, err := os.Stat(filepath.Join(dir, path)); err == nil {
			return filepath.Join(dir, path), info, nil
		}
	}
	return "", nil, err
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// identity is the same for every path to one file.
func identity(path string) string {
	path = absolute(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// within keeps the selectors that reach the file.
func within(all []selector, path string) (some []selector) {
	if len(all) > 0 {
		path = identity(path)
	}
	for _, s := range all {
		if path == s.path || strings.HasPrefix(path, strings.TrimSuffix(s.path, string(filepath.Separator))+string(filepath.Separator)) {
			some = append(some, s)
		}
	}
	return some
}

func (s *selection) reaches(path string) bool {
	return len(s.paths) == 0 || len(within(s.paths, path)) > 0
}

// pick returns the file's scenarios that run, and counts those left out for being @draft or @wip.
func (s *selection) pick(f *feature.File) (picked []*Scenario, unfinished int) {
	paths, added := within(s.paths, f.Path), within(s.unfinished, f.Path)
	byTag := s.own.AsksFor(feature.WIP) || s.own.AsksFor(feature.Draft) || s.asked.AsksFor(feature.WIP) || s.asked.AsksFor(feature.Draft)
	for i := range f.Scenarios {
		sc := &f.Scenarios[i]
		covers := func(p selector) bool { return p.line == 0 || sc.Covers(p.line) }
		names := func(p selector) bool { return !p.folder && covers(p) }
		switch {
		case len(s.paths) > 0 && !slices.ContainsFunc(paths, covers), !s.own.Match(sc.Tags), !s.asked.Match(sc.Tags):
		case !sc.Unfinished(), byTag, slices.ContainsFunc(paths, names), slices.ContainsFunc(added, covers), s.depth > strings.Count(sc.Name, "/"):
			picked = append(picked, sc)
		default:
			unfinished++
		}
	}
	return picked, unfinished
}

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
