// Package setup works out the files that `pawl init` writes: the config, git's
// commit gate and a CI workflow. Asked again, it finds nothing to change.
package setup

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// A detector fills in what it can tell of a project from its files, and returns what it cannot.
type detector func(p *project.Project, files []string, cfg *config.Config) (notes []string, err error)

// detectors is the table of what init looks for, in order.
func detectors() []detector {
	return []detector{
		language,
		features,
	}
}

// Config returns the edit that gives a project a pawl.toml with approvals on.
func Config(p *project.Project, files []string) (edit store.Edit, notes []string, err error) {
	if edit, err = p.Edit(p.ConfigFile, nil); err != nil {
		return edit, nil, err
	}
	if edit.Old != nil {
		edit.New, notes = withApprovals(p, edit.Old)
		return edit, notes, nil
	}
	cfg := config.Default()
	for _, detect := range detectors() {
		more, err := detect(p, files, &cfg)
		if err != nil {
			return edit, nil, err
		}
		notes = append(notes, more...)
	}
	edit.New = render(cfg)
	return edit, notes, nil
}

func language(p *project.Project, files []string, cfg *config.Config) ([]string, error) {
	return foreign.Detect(p.Tree, files, cfg)
}

// features finds the folders that hold features. With none, it names the usual one.
func features(_ *project.Project, files []string, cfg *config.Config) ([]string, error) {
	if len(cfg.Paths.Features) > 0 {
		return nil, nil
	}
	var globs []string
	for _, file := range files {
		lower, folders := strings.ToLower(file), strings.Split(path.Dir(file), "/")
		if !strings.HasSuffix(lower, ".feature") && !strings.HasSuffix(lower, ".feature.md") || folders[0] == "specs" ||
			slices.ContainsFunc(folders, func(f string) bool { return f == "testdata" || f == "vendor" || f == "node_modules" }) {
			continue
		}
		if i := slices.Index(folders, "features"); i >= 0 {
			globs = append(globs, escape(path.Join(folders[:i+1]...))+"/**")
		} else {
			globs = append(globs, path.Join(escape(path.Dir(file)), "*.{feature,feature.md}"))
		}
	}
	slices.Sort(globs)
	switch globs = slices.Compact(globs); {
	case len(globs) == 0:
		globs = []string{"features/**"}
	case len(globs) > maxFolders:
		globs = nil // pawl looks everywhere
	}
	cfg.Paths.Features = globs
	return nil, nil
}

// maxFolders is how many folders of features a config that is still short can name.
const maxFolders = 5

// escape makes a folder's name a glob that matches it. A config may not hold backslashes.
func escape(dir string) string {
	return strings.NewReplacer("*", "?", "[", "?", "]", "?", "{", "?", "}", "?", `\`, "?").Replace(dir)
}

// render writes the keys that differ from the defaults, and those that say what the file is for.
func render(cfg config.Config) []byte {
	var b strings.Builder
	fmt.Fprintf(&b, "version = %d\nlanguage = %q\n", cfg.Version, cfg.Language)
	table := func(name string, keys ...string) {
		if keys = slices.DeleteFunc(keys, func(line string) bool { return line == "" }); len(keys) > 0 {
			fmt.Fprintf(&b, "\n[%s]\n%s\n", name, strings.Join(keys, "\n"))
		}
	}
	text := func(key, value, usual string) string {
		if value == usual {
			return ""
		}
		return key + " = " + strconv.Quote(value)
	}
	list := func(key string, globs config.Globs) string {
		var quoted []string
		for _, glob := range globs {
			quoted = append(quoted, strconv.Quote(glob))
		}
		if quoted == nil {
			return ""
		}
		return key + " = [" + strings.Join(quoted, ", ") + "]"
	}
	paths, commands := cfg.Paths, cfg.Commands
	table("paths", list("specs", paths.Specs), list("features", paths.Features), list("acceptance_tests", paths.AcceptanceTests),
		list("unit_tests", paths.UnitTests), list("src", paths.Src), list("reports", paths.Reports),
		text("agentlog", paths.Agentlog, config.Default().Paths.Agentlog))
	table("commands", text("build", commands.Build, ""), text("lint", commands.Lint, ""),
		text("test_unit", commands.TestUnit, ""), text("test_acceptance", commands.TestAcceptance, ""),
		text("coverage", commands.Coverage, ""), text("mutation", commands.Mutation, ""))
	table("lanes", list("spec", cfg.Lanes.Spec), list("test", cfg.Lanes.Test), list("impl", cfg.Lanes.Impl))
	table("workflow", approvalsOn)
	return []byte(b.String())
}

const approvalsOn = "approvals = true # a person approves each contract, its red tests, and the result"

// withApprovals turns approvals on in a config that says nothing of them, and keeps every other byte.
func withApprovals(p *project.Project, old []byte) ([]byte, []string) {
	if p.Config.Workflow.Approvals {
		return old, nil
	}
	end := "\n"
	if strings.Contains(string(old), "\r\n") {
		end = "\r\n"
	}
	now := fmt.Appendf(slices.Clone(old), "%s[workflow]%[1]s%s%[1]s", end, approvalsOn)
	if at := regexp.MustCompile(`(?im)^[ \t]*\[[ \t]*workflow[ \t]*\].*\n`).FindIndex(old); at != nil {
		now = slices.Concat(old[:at[1]], []byte(approvalsOn+end), old[at[1]:])
	}
	if cfg, err := config.Parse(p.ConfigFile, now); err != nil || !cfg.Workflow.Approvals {
		return old, []string{"approvals stay off; to turn them on, set approvals = true under [workflow] in " + p.ConfigFile}
	}
	return now, nil
}
