package control

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/story/feature"
	"github.com/pawlspec/pawl/story/tagexpr"
)

// A Selection decides which scenarios run.
type Selection struct {
	paths, unfinished []selector
	own, asked        tagexpr.Expr // the suite's tags, and the environment's
	// Depth is how many levels under the suite's test go test's -run spells out.
	// A scenario that it spells out in full runs even if it is @draft or @wip.
	Depth int
}

// A selector is a folder, a file, or a line of a file.
type selector struct {
	path   string // see identity
	line   int
	folder bool
}

// Select returns the selection for a suite that has the given tag expression of its own.
func (o Options) Select(tags string) (s Selection, err error) {
	if s.own, err = tagexpr.Parse(tags); err != nil {
		return s, err
	}
	if s.asked, err = tagexpr.Parse(o.Tags); err != nil {
		return s, fmt.Errorf("%s: %w", EnvTags, err)
	}
	if s.paths, err = selectors(EnvPaths, o.Paths); err != nil {
		return s, err
	}
	s.unfinished, err = selectors(EnvUnfinished, o.Unfinished)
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
	for dir := Absolute("."); dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if info, err := os.Stat(filepath.Join(dir, path)); err == nil {
			return filepath.Join(dir, path), info, nil
		}
	}
	return "", nil, err
}

// Absolute returns the path from the root, or as it is if that cannot be known.
func Absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// identity is the same for every path to one file.
func identity(path string) string {
	path = Absolute(path)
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

// Reaches reports whether any scenario of the file may be selected.
func (s *Selection) Reaches(path string) bool {
	return len(s.paths) == 0 || len(within(s.paths, path)) > 0
}

// Pick returns the file's scenarios that run, and counts those left out for being @draft or @wip.
func (s *Selection) Pick(f *feature.File) (picked []*feature.Scenario, unfinished int) {
	paths, added := within(s.paths, f.Path), within(s.unfinished, f.Path)
	byTag := s.own.AsksFor(feature.WIP) || s.own.AsksFor(feature.Draft) || s.asked.AsksFor(feature.WIP) || s.asked.AsksFor(feature.Draft)
	for i := range f.Scenarios {
		sc := &f.Scenarios[i]
		covers := func(p selector) bool { return p.line == 0 || sc.Covers(p.line) }
		names := func(p selector) bool { return !p.folder && covers(p) }
		switch {
		case len(s.paths) > 0 && !slices.ContainsFunc(paths, covers), !s.own.Match(sc.Tags), !s.asked.Match(sc.Tags):
		case !sc.Unfinished(), byTag, slices.ContainsFunc(paths, names), slices.ContainsFunc(added, covers), s.Depth > strings.Count(sc.Name, "/"):
			picked = append(picked, sc)
		default:
			unfinished++
		}
	}
	return picked, unfinished
}
