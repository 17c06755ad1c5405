package check

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
)

func build(ctx context.Context, s *Subject) (Result, error) {
	w, err := s.Workspace(ctx)
	if err != nil {
		return Result{}, err
	}
	r := Result{Detail: event.Count(len(w.Packages), "package")}
	if len(w.Packages) == 0 {
		return Result{Skipped: "the project has no Go packages"}, nil
	}
	diagnostics, err := w.Vet(ctx, w.Packages)
	if err != nil {
		return r, err
	}
	var dirs []string
	for _, d := range diagnostics {
		if file, _, _ := event.SplitAt(d.At); d.Analyzer != "" {
			dirs = append(dirs, path.Dir(s.pathAtBase(file)))
		}
	}
	old := diagnostics
	if slices.Sort(dirs); len(s.Change.Files) > 0 {
		if old, err = s.Past.Vet(ctx, slices.Compact(dirs)); err != nil {
			return r, err
		}
	}
	known := map[string]int{}
	for _, d := range old {
		known[vetKey(d)]++
	}
	// Those on untouched lines come first, so that they are the ones taken for old.
	slices.SortStableFunc(diagnostics, func(a, b gotest.Diagnostic) int { return s.touches(a.At) - s.touches(b.At) })
	for _, d := range diagnostics {
		switch key := vetKey(d); {
		case d.Analyzer == "":
			r.Findings = append(r.Findings, event.Finding{Rule: "compile", At: d.At, Message: d.Message, Remedy: "make it compile"})
		case known[key] > 0:
			known[key]--
			r.Notes = append(r.Notes, event.Note{At: d.At, Message: "go vet objected at the base too: " + d.Message})
		default:
			r.Findings = append(r.Findings, event.Finding{Rule: "vet", At: d.At, Message: d.Message, Remedy: "correct it; `go tool vet help " + d.Analyzer + "` explains the rule"})
		}
	}
	return r, nil
}

// vetKey is the same for an objection wherever its code has moved.
func vetKey(d gotest.Diagnostic) string {
	return d.Analyzer + " " + strings.Join(strings.FieldsFunc(d.Message, unicode.IsDigit), "")
}

// pathAtBase follows a moved file back.
func (s *Subject) pathAtBase(file string) string {
	if f, ok := s.Change.File(file); ok && f.From != nil {
		return f.From.Path
	}
	return file
}

// touches is 1 if the change added or edited the line, and otherwise 0.
func (s *Subject) touches(at string) int {
	file, line, _ := event.SplitAt(at)
	if f, ok := s.Change.File(file); ok && f.Lines().Overlaps(line, line) {
		return 1
	}
	return 0
}
