package policy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign"
	"github.com/pawlspec/pawl/internal/store"
)

// Foreign finds where a change to a project in another language takes code out of its tools' sight.
func Foreign(files []change.File, c config.Config, configFile string) (findings []event.Finding) {
	excuses := regexp.MustCompile(`(?i)\b(istanbul|c8|v8) ignore\b|node:coverage (ignore|disable)|pragma:? *no ?(cover|mutate)|Stryker disable|coveralls-ignore|\$COVERAGE-OFF\$|LCOV_EXCL|coverage\(off\)|mutants::skip|@ts-nocheck`)
	measuring := config.Globs{"{,.}stryker.{conf,config}.*", ".coveragerc", ".{c8,nyc}rc*", "coveralls.json"}
	sides := foreign.NewSides(c)
	excusing := func(src []byte) []string {
		return slices.DeleteFunc(strings.Split(store.Lines(src), "\n"), func(line string) bool { return !excuses.MatchString(line) })
	}
	for _, f := range files {
		switch {
		case sides.IsSource(f.Path):
			for _, line := range gained(trimmed(excusing(f.Before())), trimmed(excusing(f.New))) {
				findings = append(findings, finding("ignore", f.Path, lineOf(f.New, line), "remove it and test the code", "a new comment hides code from a check: "+event.Cut(line)))
			}
		case measuring.Match(f.Path) && !f.Added():
			findings = append(findings, finding("config", f.Path, 0, "put it back", "the change alters what coverage or mutation measures"))
		case f.Path == "package.json" && !f.Added():
			for _, command := range []string{c.Commands.Build, c.Commands.Lint, c.Commands.TestUnit, c.Commands.TestAcceptance, c.Commands.Coverage, c.Commands.Mutation} {
				was := foreign.Scripts(command, func() []byte { return f.Old })
				if was != nil && !slices.Equal(was, foreign.Scripts(command, func() []byte { return f.New })) {
					findings = append(findings, finding("config", f.Path, 0, "put it back", "the change alters the script behind `"+command+"`"))
				}
			}
		case f.Path == configFile && !f.Added():
			base, err := config.Parse(f.Path, f.Old)
			before := foreign.NewSides(base)
			if i := slices.IndexFunc(files, func(f change.File) bool { return before.IsSource(f.Path) && !sides.IsSource(f.Path) }); i >= 0 && err == nil && foreign.Is(base) {
				findings = append(findings, finding("config", f.Path, 0, "put it back", "[paths] no longer counts "+files[i].Path+" as source, so coverage and mutants pass it over"))
			}
		}
	}
	return findings
}

func trimmed(lines []string) []string {
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}
