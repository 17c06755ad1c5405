package selector

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/story/tagexpr"
)

// Filter narrows jobs to the examples whose full name matches. Names that the source
// spells out are matched beforehand, so nothing else runs. If none of those matches,
// every test that may have subtests runs, and only the matches are reported.
func Filter(jobs []gotest.Job, filter *regexp.Regexp) []gotest.Job {
	matching := map[*gotest.Package][]string{}
	for _, job := range jobs {
		p := job.Package
		for _, t := range p.Tests() {
			for _, c := range append([]source.Case{t.Case}, t.Cases...) {
				if filter.MatchString(c.Name) || filter.MatchString(p.ImportPath+event.Separator+strings.Join(c.Labels, event.Separator)) {
					matching[p] = append(matching[p], c.Name)
				}
			}
		}
	}
	return narrow(jobs, func(job *gotest.Job) ([]string, bool) {
		job.Select.Filter = filter
		hosts, uses := job.Package.Hosts()
		names := slices.Concat(matching[job.Package], hosts)
		for _, t := range job.Package.Tests() {
			if len(matching) == 0 && t.MayNest {
				names = append(names, t.Name)
			}
		}
		return names, uses && len(hosts) == 0
	})
}

// Tags narrows jobs to the examples that a tag expression matches. A plain test has no tags.
func Tags(jobs []gotest.Job, text string, expr tagexpr.Expr) []gotest.Job {
	return narrow(jobs, func(job *gotest.Job) ([]string, bool) {
		job.Select.Tags = text
		hosts, uses := job.Package.Hosts()
		return hosts, expr.Match(nil) || uses && len(hosts) == 0
	})
}

// Failed narrows jobs to the examples that called for action when they last ran.
func Failed(jobs []gotest.Job, memory *Memory) []gotest.Job {
	names := map[string][]string{}
	for _, f := range memory.Failed {
		names[f.Dir] = append(names[f.Dir], f.Test)
	}
	return narrow(jobs, func(job *gotest.Job) ([]string, bool) {
		return names[job.Package.Rel], slices.Contains(names[job.Package.Rel], "")
	})
}

// narrow keeps of each job what it has in common with the names that choose returns, or all of it.
func narrow(jobs []gotest.Job, choose func(*gotest.Job) (names []string, all bool)) []gotest.Job {
	var kept []gotest.Job
	for _, job := range jobs {
		if names, all := choose(&job); !all {
			if job.Select.Only = intersect(job.Select, names); len(job.Select.Only) == 0 {
				continue
			}
		}
		kept = append(kept, job)
	}
	return kept
}

func intersect(s gotest.Selection, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	other := gotest.Selection{Only: names}
	return slices.Concat(
		slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !s.Holds(name) }),
		slices.DeleteFunc(slices.Clone(s.Only), func(name string) bool { return !other.Holds(name) }))
}

// Nothing describes a selection that ran no example, with names near the filter.
func Nothing(w *gotest.Workspace, what []string, filter string) Miss {
	var names []string
	for _, p := range w.Packages {
		for _, e := range p.List(gotest.Selection{}) {
			names = append(names, strings.Split(e.Name, event.Separator)[1:]...)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	m := Miss{What: strings.Join(what, " ")}
	if filter != "" {
		for _, name := range near.Names(filter, names, 3) {
			m.Near = append(m.Near, fmt.Sprintf("%q", name))
		}
	}
	return m
}

func holdsScenarios(dir string) bool {
	found := false
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if name := strings.ToLower(filepath.Base(path)); strings.Contains(name, ".feature") || name == "spec.md" {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
