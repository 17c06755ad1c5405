package config

import (
	"fmt"
	"maps"
	"slices"
)

// A Loosening is one way in which a configuration asks for less than an earlier one.
type Loosening struct {
	Key string
	How string
}

// A list is a key whose value is globs. Either more of them or fewer is stricter.
type list struct {
	key         string
	globs       *Globs
	moreIsLoose bool
}

func (c *Config) lists() []list {
	return []list{
		{"paths.specs", &c.Paths.Specs, false},
		{"paths.features", &c.Paths.Features, false},
		{"paths.acceptance_tests", &c.Paths.AcceptanceTests, false},
		{"paths.unit_tests", &c.Paths.UnitTests, false},
		{"paths.src", &c.Paths.Src, false},
		{"paths.designs", &c.Paths.Designs, false},
		{"paths.reports", &c.Paths.Reports, false},
		{"coverage.strict", &c.Coverage.Strict, false},
		{"mutation.strict", &c.Mutation.Strict, false},
		{"lanes.spec", &c.Lanes.Spec, true},
		{"lanes.test", &c.Lanes.Test, true},
		{"lanes.impl", &c.Lanes.Impl, true},
	}
}

// Stricter returns the rules that judge a change: for each key, the stricter of the
// base's value and the present one. It also lists where the present one is looser.
func Stricter(base, now Config) (Config, []Loosening) {
	var loose []Loosening
	note := func(key, format string, args ...any) {
		loose = append(loose, Loosening{key, fmt.Sprintf(format, args...)})
	}
	atLeast := func(key string, was float64, is *float64) {
		if *is < was {
			note(key, "went from %v to %v", was, *is)
			*is = was
		}
	}
	atLeast("coverage.min", base.Coverage.Min, &now.Coverage.Min)
	atLeast("mutation.min", base.Mutation.Min, &now.Mutation.Min)

	fixed := func(key, was string, is *string) {
		if was != "" && *is != was {
			note(key, "went from %q to %q", was, *is)
			*is = was
		}
	}
	fixed("language", base.Language, &now.Language)
	fixed("commands.build", base.Commands.Build, &now.Commands.Build)
	fixed("commands.lint", base.Commands.Lint, &now.Commands.Lint)
	fixed("commands.test_unit", base.Commands.TestUnit, &now.Commands.TestUnit)
	fixed("commands.test_acceptance", base.Commands.TestAcceptance, &now.Commands.TestAcceptance)
	fixed("commands.coverage", base.Commands.Coverage, &now.Commands.Coverage)
	fixed("commands.mutation", base.Commands.Mutation, &now.Commands.Mutation)
	fixed("workflow.signers", base.Workflow.Signers, &now.Workflow.Signers)
	if base.Workflow.Approvals && !now.Workflow.Approvals {
		note("workflow.approvals", "was turned off")
		now.Workflow.Approvals = true
	}
	if was := base.Workflow.ReviewBudget; now.Workflow.ReviewBudget > was {
		note("workflow.review_budget", "went from %d to %d", was, now.Workflow.ReviewBudget)
		now.Workflow.ReviewBudget = was
	}
	if base.Go.Shuffle && !now.Go.Shuffle {
		note("go.shuffle", "was turned off")
		now.Go.Shuffle = true
	}
	if lost := without(base.Go.Tags, now.Go.Tags); len(lost) > 0 {
		note("go.tags", "lost %q", lost)
		now.Go.Tags = base.Go.Tags
	}

	was := base.lists()
	for i, is := range now.lists() {
		if added := without(*is.globs, *was[i].globs); is.moreIsLoose && len(added) > 0 {
			note(is.key, "gained %q", added)
			*is.globs = without(*is.globs, added)
		}
		if lost := without(*was[i].globs, *is.globs); !is.moreIsLoose && len(lost) > 0 {
			note(is.key, "lost %q", lost)
			*is.globs = slices.Concat(*is.globs, lost)
		}
	}

	now.Layers = maps.Clone(now.Layers)
	for _, name := range slices.Sorted(maps.Keys(base.Layers)) {
		was, key := base.Layers[name], "layers."+name
		is, ok := now.Layers[name]
		lostFiles, gained, lostBans := without(was.Files, is.Files), without(is.MayImport, was.MayImport), without(was.MayNotImport, is.MayNotImport)
		switch {
		case !ok:
			note(key, "was removed")
		case len(lostFiles) > 0:
			note(key+".files", "lost %q", lostFiles)
		case was.MayImport != nil && is.MayImport == nil:
			note(key+".may_import", "was removed")
		case was.MayImport != nil && len(gained) > 0:
			note(key+".may_import", "gained %q", gained)
		case len(lostBans) > 0:
			note(key+".may_not_import", "lost %q", lostBans)
		default:
			continue
		}
		is.Files, is.MayNotImport = slices.Concat(is.Files, lostFiles), slices.Concat(is.MayNotImport, lostBans)
		if was.MayImport != nil {
			is.MayImport = was.MayImport
		}
		if now.Layers == nil {
			now.Layers = map[string]Layer{}
		}
		now.Layers[name] = is
	}
	return now, loose
}

// without returns the elements of a that are not in b.
func without(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return slices.Contains(b, s) })
}
