package foreign

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/result"
	"github.com/pawlspec/pawl/story/feature"
	"github.com/pawlspec/pawl/story/tagexpr"
)

// A Target is a folder, a file, a line of one, or one example.
type Target struct {
	// File is from the project's root.
	File string
	Line int
	// ID names one example, and Test is its name if an earlier run has told.
	ID, Test string

	titles []string
	// declared is the line that declares the one example, if it is known.
	declared int
	isDir    bool
}

// A Selection says which examples run. The zero value is all but the @draft and @wip scenarios.
type Selection struct {
	Targets []Target
	Filter  *regexp.Regexp
	Tags    tagexpr.Expr
	// Spec and Story each keep one kind of example: scenarios, or all the rest.
	Spec, Story bool
	// Unfinished adds the @draft and @wip scenarios at these places: folders, files or "file:line".
	Unfinished []string
}

func under(dir, file string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}

// resolve works out what the targets are called in their files.
func (r *Runner) resolve(targets []Target) (resolved []Target) {
	for _, t := range targets {
		info, err := os.Stat(r.project.Abs(t.File))
		t.isDir, t.titles = err == nil && info.IsDir(), titlesOf(t.Test)
		switch {
		case t.isDir, t.ID == "" && t.Line == 0:
		case feature.Is(t.File):
			n, before := newNamer(), len(resolved)
			for _, s := range r.scenarios(t.File).Scenarios {
				e, _ := n.example(identity{file: t.File, titles: s.Labels()})
				if one := t; e.ID == t.ID || t.ID == "" && s.Covers(t.Line) {
					one.declared, one.Line = s.Line, s.Line
					resolved = append(resolved, one)
				}
			}
			if len(resolved) > before {
				continue
			}
		case len(t.titles) > 0:
			id := r.name(r, result.Case{File: t.File, Class: t.titles[0], Name: t.titles[len(t.titles)-1]})
			t.declared = r.Outline(t.File).Find(id.written, 0)
		}
		resolved = append(resolved, t)
	}
	return resolved
}

// holds reports whether an example is among what the target names.
func (r *Runner) holds(t Target, e event.Example) bool {
	_, line, _ := event.SplitAt(e.Declared)
	switch {
	case e.Test == "": // what kept a file from loading kept all its examples from running
		return under(t.File, e.Dir) || e.Dir == "."
	case t.ID != "" && t.ID != event.ID(t.File, ""):
		return e.ID == t.ID
	case t.Line == 0 || t.isDir:
		return under(t.File, e.Dir)
	case e.Feature != "":
		return e.Dir == t.File && line == t.declared
	}
	return e.Dir == t.File && (line == 0 || r.Outline(t.File).Selects(t.Line, line))
}

// keeps reports whether an example is selected.
func (r *Runner) keeps(s Selection, e event.Example) bool {
	held := slices.DeleteFunc(slices.Clone(s.Targets), func(t Target) bool { return !r.holds(t, e) })
	switch {
	case len(s.Targets) > 0 && len(held) == 0:
		return false
	case e.Test == "":
		return true
	case s.Filter != nil && !s.Filter.MatchString(e.Name), !s.Tags.Match(e.Tags), s.Spec != s.Story && s.Story != (e.Feature != ""):
		return false
	case !slices.ContainsFunc(e.Tags, func(tag string) bool {
		return strings.EqualFold(tag, feature.Draft) || strings.EqualFold(tag, feature.WIP)
	}):
		return true
	}
	return s.asksForUnfinished() || slices.ContainsFunc(held, func(t Target) bool { return !t.isDir }) ||
		slices.ContainsFunc(s.Unfinished, func(at string) bool { return at == e.Declared || under(at, e.Dir) })
}

func (s Selection) asksForUnfinished() bool {
	return s.Tags.AsksFor(feature.WIP) || s.Tags.AsksFor(feature.Draft)
}

// hasScenario reports whether the selection may hold a scenario. Runners treat having none as a fault.
func (r *Runner) hasScenario(s Selection) bool {
	for _, file := range walk(r.project.Tree) {
		// Any feature counts: the runner's own settings say where it looks, not paths.features.
		if !feature.Is(file) || !strings.Contains(strings.ToLower(file), ".feature") {
			continue
		}
		f, n := r.scenarios(file), newNamer()
		if f.Path == "" && (len(s.Targets) == 0 || slices.ContainsFunc(s.Targets, func(t Target) bool { return under(t.File, file) })) {
			return true // the runner will say what is wrong with it
		}
		for _, sc := range f.Scenarios {
			e, _ := n.example(identity{file: file, titles: sc.Labels()})
			if e.Feature, e.Tags, e.Declared = file, sc.Tags, event.At(file, sc.Line); r.keeps(s, e) {
				return true
			}
		}
	}
	return false
}

// Names reports whether the target is sure to hold the example that has this Dir and Test.
func (t Target) Names(file, test string) bool {
	return t.ID == event.ID(file, test) || t.Line == 0 && (t.ID == "" || t.ID == event.ID(t.File, "")) && under(t.File, file)
}
