package gotest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/feature"
	"github.com/pawlspec/pawl/story/tagexpr"
)

// A Selection narrows a run within one package. The zero value selects everything.
type Selection struct {
	// Only and Skip hold exact names, as t.Name returns them. Each covers all under it.
	Only, Skip []string
	// Places are for frameworks: absolute files or folders, or "file:line".
	Places []string
	// Filter and Tags must hold for an example to be reported; a framework also
	// applies them before it runs one.
	Filter *regexp.Regexp
	Tags   string
	// IDs, if any, are the only examples reported. They serve where a name is not known.
	IDs []string
	// Kind, if set, is the only kind of example reported: Stories or Specs.
	Kind string
	// Story steers the suites of the story library.
	Story StoryOptions
}

// All reports whether the selection leaves nothing out.
func (s Selection) All() bool {
	return len(s.Only)+len(s.Skip)+len(s.Places)+len(s.IDs) == 0 && s.Filter == nil && s.Tags == "" && s.Kind == "" && s.Story.plain()
}

// Holds reports whether Only covers a name.
func (s Selection) Holds(name string) bool {
	return len(s.Only) == 0 || slices.ContainsFunc(s.Only, func(only string) bool {
		return name == only || strings.HasPrefix(name, only+"/")
	})
}

// above reports whether a test has to run for a name in Only to be reached.
func (s Selection) above(name string) bool {
	return slices.ContainsFunc(s.Only, func(only string) bool { return strings.HasPrefix(only, name+"/") })
}

// keeps reports whether an example passes the conditions that need its result.
func (s Selection) keeps(e event.Example) bool {
	if s.Tags != "" {
		if expr, err := tagexpr.Parse(s.Tags); err != nil || !expr.Match(e.Tags) {
			return false
		}
	}
	return (s.Filter == nil || s.Filter.MatchString(e.Name) || s.Filter.MatchString(e.Test)) &&
		(len(s.IDs) == 0 || slices.Contains(s.IDs, e.ID)) && (s.Kind == "" || (s.Kind == Stories) == isScenario(e.Kind))
}

// asksForUnfinished reports whether the tags ask for @draft or @wip scenarios.
func (s Selection) asksForUnfinished() bool {
	expr, err := tagexpr.Parse(s.Tags)
	return err == nil && (expr.AsksFor(feature.WIP) || expr.AsksFor(feature.Draft))
}

// encode writes the file that the patched testing package reads.
func (s Selection) encode() []byte {
	var b []byte
	for _, name := range s.Only {
		b = fmt.Appendf(b, "only %q\n", name)
	}
	for _, name := range s.Skip {
		b = fmt.Appendf(b, "skip %q\n", name)
	}
	return b
}

// example returns the entry for a test of the package, or with no name for the package itself.
func (p *Package) example(test string, labels []string) event.Example {
	e := event.Example{
		ID:      event.ID(p.ImportPath, test),
		Name:    strings.Join(append([]string{p.ImportPath}, labels...), event.Separator),
		Package: p.ImportPath, Dir: p.Rel, Test: test,
	}
	selector := p.Rel + "@" + e.ID
	if strings.HasPrefix(selector, "-") {
		selector = "./" + selector
	}
	e.Rerun, e.RerunArgv = "run "+event.Quote(selector), []string{"run", selector, "--format=agent"}
	return e
}

// AddRerunFlags makes an example's rerun take flags that it needs to fail the same way.
func AddRerunFlags(e *event.Example, flags ...string) {
	e.RerunArgv = append(slices.Clip(e.RerunArgv), flags...)
	for _, flag := range flags {
		e.Rerun += " " + event.Quote(flag)
	}
}
