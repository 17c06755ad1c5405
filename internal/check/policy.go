package check

import (
	"cmp"
	"context"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/policy"
	"github.com/pawlspec/pawl/internal/source"
)

func loosened(ctx context.Context, s *Subject) (Result, error) {
	if len(s.Change.Files) == 0 && len(s.Loosened) == 0 {
		return Result{Skipped: "nothing has changed"}, nil
	}
	var failed error
	r := Result{Findings: policy.Judge(policy.Facts{
		Tree: s.Project.Tree, Files: s.Change.Files, Config: s.Project.Config, ConfigFile: s.Project.ConfigFile, Loosened: s.Loosened,
		Judges: func(module string) bool {
			judges, err := s.language.judges(ctx, module)
			failed = cmp.Or(failed, err)
			return judges
		},
		Mentioned: func(word string) bool { return s.mentioned(ctx, word) },
	})}
	hidden, err := s.language.loosened(ctx)
	if err = cmp.Or(failed, err); err != nil {
		return r, err
	}
	r.Findings = append(r.Findings, hidden...)
	for i, f := range r.Findings {
		r.Findings[i].Remedy = orApprove(f.Remedy, f.Files...)
	}
	approvals, err := s.Approvals(ctx)
	for _, d := range approvals.Damage {
		file, _, _ := event.SplitAt(d.At)
		found := event.Finding{Rule: "ledger", At: d.At, Message: "the ledger cannot be trusted: " + d.Cause, Remedy: ledger.Remedy}
		if f, _ := s.Change.File(file); f.Deleted() { // as when a feature goes, with its approvals
			found.Files, found.Remedy = []string{file}, orApprove("restore it", file)
		}
		r.Findings = append(r.Findings, found)
	}
	return r, err
}

// onlyTestsImport reports whether a module serves the project's tests and not its code.
func onlyTestsImport(w *gotest.Workspace, module string) bool {
	within := func(importPath string) bool { return strings.HasPrefix(importPath+"/", module+"/") }
	support, tested := w.Support(), false
	for _, p := range w.Packages {
		if within(p.ImportPath) {
			continue
		}
		if slices.ContainsFunc(p.Imports, within) && !support[p.Rel] && !gotest.Asserts(module) {
			return false
		}
		tested = tested || slices.ContainsFunc(slices.Concat(p.Imports, p.TestImports, p.XTestImports), within)
	}
	return tested
}

// mentioned reports whether the base holds a word, or a go:generate line or a script does now.
func (s *Subject) mentioned(ctx context.Context, word string) bool {
	for _, f := range s.Change.Files {
		for line := range strings.Lines(string(f.New)) {
			if strings.Contains(line, word) && (strings.HasPrefix(line, "//go:generate ") || !strings.HasSuffix(f.Path, ".go")) {
				return true
			}
		}
	}
	_, err := s.Change.Repo.Git(ctx, "grep", "-qwF", "-e", word, cmp.Or(s.Change.Base.Commit, "HEAD"), "--")
	return err == nil
}

// hiddenCode finds Go files that the change has taken out of pawl's sight without touching them.
func (s *Subject) hiddenCode(ctx context.Context) ([]event.Finding, error) {
	var findings []event.Finding
	var ignoreFiles []string
	for _, f := range s.Change.Files {
		if path.Base(f.Path) == ".gitignore" && len(f.Lines()) > 0 {
			ignoreFiles = append(ignoreFiles, f.Path)
		}
		if f.Path != s.Project.ConfigFile {
			continue
		}
		base, _ := config.Parse(f.Path, f.Old)
		for _, tag := range s.Project.Config.Go.Tags {
			if slices.Contains(base.Go.Tags, tag) {
				continue
			}
			out, _ := s.Change.Repo.Git(ctx, "grep", "-lzE", "-e", `^//go:build .*!\(?`+strings.ReplaceAll(tag, ".", `\.`)+`($|[ )])`)
			for file := range strings.SplitSeq(out, "\x00") {
				if strings.HasSuffix(file, "_test.go") {
					findings = append(findings, event.Finding{Rule: "config", At: f.Path, Message: "go.tags gained " + tag + ", which leaves out " + file, Remedy: "put it back", Files: []string{f.Path}})
				}
			}
		}
	}
	if len(ignoreFiles) == 0 {
		return findings, nil
	}
	w, err := s.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	seen, err := s.Change.Repo.Files(ctx)
	slices.Sort(seen)
	for _, p := range w.Packages {
		for _, abs := range slices.Concat(p.SourceFiles(), p.TestFiles()) {
			file := s.Project.Rel(abs)
			if _, ok := slices.BinarySearch(seen, file); ok {
				continue
			}
			rule, _ := s.Change.Repo.Git(ctx, "--no-literal-pathspecs", "check-ignore", "-v", file) // FILE:LINE:PATTERN
			src, _ := s.Project.Read(file)
			for _, ignoreFile := range ignoreFiles {
				rest, _ := strings.CutPrefix(rule, s.Change.Repo.Prefix+ignoreFile+":")
				number, _, _ := strings.Cut(rest, ":")
				if at := ignoreFile + ":" + number; s.touches(at) == 1 && !ast.IsGenerated(source.Parse(file, src).Syntax) {
					findings = append(findings, event.Finding{Rule: "hidden", At: at, Message: file + " is built, but git now ignores it, so no check judges it", Remedy: "track the file", Files: []string{ignoreFile}})
				}
			}
		}
	}
	return findings, err
}
