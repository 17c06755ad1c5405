package check

import (
	"context"
	"fmt"
	"go/ast"
	"maps"
	"path"
	"slices"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/source"
	"github.com/pawlspec/pawl/internal/store"
)

func coverage(ctx context.Context, s *Subject) (Result, error) {
	w, err := s.Workspace(ctx)
	if err != nil {
		return Result{}, err
	}
	var r Result
	changed := map[string][]source.Statement{}
	for _, file := range slices.Sorted(maps.Keys(s.Touched())) {
		f, _ := s.Change.File(file)
		parsed, p := source.Parse(file, f.New), w.PackageIn(path.Dir(file))
		statements := parsed.Statements(s.Touched()[file])
		switch {
		case p == nil || len(statements) == 0 || ast.IsGenerated(parsed.Syntax):
		case slices.Contains(p.SourceFiles(), s.Project.Abs(file)):
			changed[file] = statements
		default:
			r.Notes = append(r.Notes, event.Note{At: file, Message: "build constraints leave this file out here, so its changes were not run"})
		}
	}
	if len(changed) == 0 {
		r.Skipped = "the change touches no Go statement"
		return r, nil
	}
	suite, err := s.Suite(ctx)
	if err != nil {
		return r, err
	}
	if suite.Red > 0 {
		return s.RedSuite(), nil
	}
	all, ran := 0, 0
	var gaps []event.Finding
	for _, file := range slices.Sorted(maps.Keys(changed)) {
		missed := slices.DeleteFunc(slices.Clone(changed[file]), func(st source.Statement) bool { return suite.Coverage.Ran(file, st.Line, st.Column) })
		all, ran = all+len(changed[file]), ran+len(changed[file])-len(missed)
		if s.Project.Config.Coverage.Strict.Match(file) {
			r.Findings = append(r.Findings, uncovered(file, "strict", missed)...)
		} else {
			gaps = append(gaps, uncovered(file, "uncovered", missed)...)
		}
	}
	percent, least := 100*float64(ran)/float64(all), s.Project.Config.Coverage.Min
	r.Detail = fmt.Sprintf("%d of %s ran: %d%%, and %v%% is required", ran, event.Count(all, "changed statement"), int(percent), least)
	if percent < least {
		r.Findings = append(r.Findings, gaps...)
	}
	return r, nil
}

// uncovered returns a finding for each function that holds some of the statements.
func uncovered(file, rule string, missed []source.Statement) []event.Finding {
	lines := map[string]change.Lines{}
	var functions []string
	for _, st := range missed {
		if lines[st.Func] == nil {
			functions = append(functions, st.Func)
		}
		lines[st.Func] = append(lines[st.Func], st.Line)
	}
	var findings []event.Finding
	for _, name := range functions {
		which := "line"
		if len(slices.Compact(slices.Clone(lines[name]))) > 1 {
			which = "lines"
		}
		findings = append(findings, event.Finding{
			Rule: rule, At: event.At(file, lines[name][0]),
			Message: fmt.Sprintf("no example runs %s %s of %s", which, lines[name], name),
			Remedy:  "add an example that reaches it, or remove the code",
		})
	}
	return findings
}

// writeCoverProfile saves the suite's coverage where --coverprofile says.
func (s *Subject) writeCoverProfile(ctx context.Context) error {
	if s.CoverProfile == "" {
		return nil
	}
	suite, err := s.Suite(ctx)
	if err != nil {
		return err
	}
	w, err := s.Workspace(ctx)
	if err != nil {
		return err
	}
	profile, err := w.Profile(ctx, suite.Coverage)
	if err != nil {
		return err
	}
	return store.WriteFile(s.CoverProfile, profile, 0o666)
}
