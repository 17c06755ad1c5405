package check

import (
	"context"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/openspec"
)

// openspec returns the project's openspec folder as it is and as it was at the base, or else
// why the checks of one do not apply. Each caller gets its own, since they cannot be shared.
func (s *Subject) openspec() (now, base *openspec.Project, skipped string, err error) {
	dir, ok := openspec.Find(s.Project.Root, s.Project.Root)
	if slices.ContainsFunc(s.Change.Files, func(f change.File) bool { return f.Deleted() && inSpecFolder(f.Path) }) {
		dir, ok = openspec.Dir, true // though all of it may be gone
	}
	if !ok {
		return nil, nil, "there is no openspec folder", nil
	}
	if dir != openspec.Dir {
		return nil, nil, dir + " lies outside the project; put pawl.toml beside it", nil
	}
	if now, err = openspec.Open(s.Project.Root, dir); err != nil {
		return nil, nil, "", err
	}
	old := map[string][]byte{}
	for _, f := range s.Change.Files {
		old[f.Path] = f.Old
	}
	return now, openspec.Of(now.With(old)), "", nil
}

// specs validates strictly. What was as wrong at the base is only counted.
func specs(ctx context.Context, s *Subject) (Result, error) {
	now, base, skipped, err := s.openspec()
	if now == nil {
		return Result{Skipped: skipped}, err
	}
	items := now.Items(openspec.ChangeKind, openspec.SpecKind)
	if len(items) == 0 {
		return Result{Skipped: "the openspec folder has no spec or change"}, nil
	}
	r := Result{Detail: event.Count(len(now.Capabilities("")), "spec") + ", " + event.Count(len(now.Changes), "open change")}
	issues := allIssues(ctx, now)
	if !issues.Fail(true) {
		return r, ctx.Err()
	}
	// An issue that has moved, as archiving moves one, is the same issue. Those that stayed are matched first.
	stayed, moved := map[[2]string]int{}, map[string]int{}
	for _, issue := range allIssues(ctx, base) {
		stayed[[2]string{issue.Path, gist(issue)}]++
		moved[gist(issue)]++
	}
	var unmatched openspec.Issues
	old := 0
	for _, issue := range issues {
		if key := [2]string{issue.Path, gist(issue)}; issue.Fails(true) && stayed[key] > 0 {
			stayed[key]--
			moved[key[1]]--
			old++
		} else if issue.Fails(true) {
			unmatched = append(unmatched, issue)
		}
	}
	for _, issue := range unmatched {
		if moved[gist(issue)]--; moved[gist(issue)] >= 0 {
			old++
		} else if issue.Cosmetic() {
			r.Notes = append(r.Notes, issue.Note("specs"))
		} else {
			r.Findings = append(r.Findings, issue.Finding("specs"))
		}
	}
	if old > 0 {
		r.Notes = append(r.Notes, event.Note{Message: event.Count(old, "fault") + " as at the base; see them with: pawl validate --strict"})
	}
	return r, ctx.Err()
}

func allIssues(ctx context.Context, p *openspec.Project) openspec.Issues {
	issues := p.ConfigIssues()
	for _, item := range p.Items(openspec.ChangeKind, openspec.SpecKind) {
		issues = append(issues, p.Issues(ctx, item)...)
	}
	return issues
}

// gist is what an issue says, without the numbers of lines.
func gist(i openspec.Issue) string {
	return i.Rule + strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, i.Message)
}
