package check

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/contract"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

func designs(ctx context.Context, s *Subject) (r Result, err error) {
	none := Result{Skipped: "the project has no designs"}
	if _, err := os.Stat(s.Project.Abs("designs")); err != nil && len(s.Project.Config.Paths.Designs) == 0 && !s.usesWorkflow() {
		return none, nil
	}
	b, err := s.Board(ctx)
	if err != nil {
		return r, err
	}
	if !s.Selected("contracts") {
		if r.Findings, err = s.Unsound(ctx); err != nil {
			return r, err
		}
	}
	designs, verified := 0, 0
	for _, c := range b.Contracts {
		if !c.IsDesign() {
			continue
		}
		designs++
		audit, err := b.Audit(c)
		if err != nil {
			return r, err
		}
		r.Findings = append(r.Findings, audit...)
		leeway := s.leeway(c)
		if c.Phase != contract.Draft || c.Changed {
			r.Findings = append(r.Findings, slices.DeleteFunc(slices.Clone(c.Faults), func(f event.Finding) bool { return leeway == Unfinished && f.Rule == "placeholder" })...)
		}
		if c.Phase == contract.Draft && c.Changed && len(c.Faults) == 0 {
			r.Notes = append(r.Notes, event.Note{At: c.Path, Message: c.Name + " is only proposed; a person accepts it with: " + c.Command("approve design")})
		}
		if c.Phase != contract.Done && leeway != Approving {
			continue
		}
		for _, d := range c.Decisions {
			for _, v := range d.Verifiers {
				verified++
				why, err := s.unverified(ctx, b, v)
				if err != nil {
					return r, err
				}
				if why != "" {
					r.Findings = append(r.Findings, event.Finding{
						Rule: "verifier", At: d.At, Message: fmt.Sprintf("decision %d of %s is verified by %s, which %s", d.Number, c.Name, v, why),
						Remedy: "mend that; if the decision no longer stands, ask a person to run: " + c.Command("reopen"),
					})
				}
			}
		}
	}
	if designs == 0 && len(r.Findings) == 0 {
		return none, nil
	}
	r.Detail = event.Count(designs, "design") + ", " + event.Count(verified, "verifier") + " of those implemented"
	return r, nil
}

// unverified says why a verifier is missing or not passing, or returns "".
func (s *Subject) unverified(ctx context.Context, b *contract.Board, v contract.Verifier) (string, error) {
	switch v.Kind {
	case "layer":
		if _, declared := s.Project.Config.Layers[v.Name]; !declared {
			return "pawl.toml does not declare", nil
		}
		return s.failing(ctx, "layers", func(f event.Finding) bool { return strings.Contains(f.Rule+" "+f.Message, v.Name) })
	case "lint":
		if !s.lintRuleNamed(v.Name) {
			return "neither the linter's configuration nor its command names", nil
		}
		return s.failing(ctx, "lint", func(f event.Finding) bool { return strings.Contains(f.Rule+" "+f.Message+f.Detail, v.Name) })
	case "contract":
		if info, err := os.Stat(s.Project.Abs(v.Name)); err != nil || !info.IsDir() && info.Size() == 0 || strings.HasPrefix(path.Clean(v.Name), "..") {
			return "is missing or empty", nil //nolint:nilerr // that is the answer
		}
		return "", nil
	}
	suite, err := s.Suite(ctx)
	if err != nil {
		return "", err
	}
	runs := slices.DeleteFunc(append(suite.All(), suite.Excused...), func(e event.Example) bool { return !verifies(v, b, e) })
	if i := slices.IndexFunc(runs, func(e event.Example) bool { return e.State != event.Passing }); i >= 0 {
		return "is not passing: " + runs[i].Name + " is " + string(runs[i].State), nil
	}
	if len(runs) == 0 {
		return "is missing, or did not run", nil
	}
	return "", nil
}

// verifies reports whether an example is a run of a feature or a test that a decision names.
func verifies(v contract.Verifier, b *contract.Board, e event.Example) bool {
	file, _, _ := event.SplitAt(e.Declared)
	if v.Kind == "feature" {
		c, err := b.Find(v.Name, path.Clean(v.Name), func(c *contract.Contract) bool { return !c.IsDesign() })
		if err != nil {
			return file == path.Clean(v.Name)
		}
		return slices.ContainsFunc(slices.Concat(c.Scenarios, c.Others), func(sc contract.Scenario) bool { return sc.RunBy(e) })
	}
	name := source.SubtestName(v.Name)
	within := func(test string) bool { return test == name || strings.HasPrefix(test, name+"/") }
	return file == v.Name || within(e.Test) || within(path.Base(e.Dir)+"."+e.Test) || within(e.Dir+"."+e.Test) || strings.HasSuffix(e.Name, event.Separator+v.Name)
}

// failing runs another check, and says whether it objects in a way that matters.
func (s *Subject) failing(ctx context.Context, name string, matters func(event.Finding) bool) (string, error) {
	for _, c := range All() {
		if c.Name != name {
			continue
		}
		r, err := c.Run(ctx, s)
		if i := slices.IndexFunc(r.Findings, matters); i >= 0 {
			return "is not passing: " + r.Findings[i].Message, err
		}
		return "", err
	}
	return "pawl cannot check", nil
}

// lintRuleNamed reports whether a linter's configuration names a rule outside its comments and its list of those disabled.
func (s *Subject) lintRuleNamed(rule string) bool {
	text := s.Project.Config.Commands.Lint
	entries, _ := os.ReadDir(s.Project.Root) // then none is named
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if slices.ContainsFunc([]string{"lint", "golangci", "staticcheck", "revive", "ruff", "clippy", "credo", "detekt", "checkstyle", "biome", "pyproject"}, func(word string) bool { return strings.Contains(name, word) }) {
			data, _ := s.Project.Read(entry.Name()) // a folder names nothing
			text += "\n" + store.Lines(data)
		}
	}
	disabled := false
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), "#")
		if !strings.HasPrefix(line, "-") && line != "" {
			disabled = strings.HasPrefix(line, "disable:")
		}
		if words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,:=[]{}\"'", r) }); !disabled && slices.Contains(words, rule) {
			return true
		}
	}
	return false
}
