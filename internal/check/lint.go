package check

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/process"
	"github.com/pawlspec/pawl/internal/store"
)

// lintConfigs are the names under which golangci-lint looks for its configuration.
func lintConfigs() []string {
	return []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"}
}

// Lint returns the result of the lint check, without reporting it.
func (s *Subject) Lint(ctx context.Context) (Result, error) { return s.language.lint(ctx) }

func lint(ctx context.Context, s *Subject) (Result, error) {
	if command := s.Project.Config.Commands.Lint; command != "" {
		return s.lintCommand(ctx, command)
	}
	w, err := s.Workspace(ctx)
	if err != nil {
		return Result{}, err
	}
	r := Result{Skipped: "the project configures no linter"}
	for _, m := range w.Modules {
		configured := s.lintConfig(m.Dir)
		if configured == "" {
			continue
		}
		var dirs []string
		for _, f := range s.Change.Files {
			if p := w.PackageIn(path.Dir(f.Path)); p != nil && p.Module == m && !f.Deleted() && strings.HasSuffix(f.Path, ".go") && !slices.Contains(dirs, p.Dir) {
				dirs = append(dirs, p.Dir)
			}
		}
		if len(dirs) == 0 {
			r.Skipped = "the change touches no Go file"
			continue
		}
		findings, err := s.golangci(ctx, m, dirs)
		switch {
		case errors.Is(err, exec.ErrNotFound):
			findings = []event.Finding{{Rule: "not-installed", At: s.Project.Rel(configured), Message: "the project configures golangci-lint, which is not installed", Remedy: "install golangci-lint and put it on PATH"}}
		case ctx.Err() != nil:
			return r, ctx.Err()
		case err != nil:
			findings = []event.Finding{{Rule: "linter-failed", At: s.Project.Rel(configured), Message: "golangci-lint could not run", Detail: event.Cut(err.Error()), Remedy: "correct what it names, or install the version that the project uses"}}
		}
		r.Findings, r.Detail = append(r.Findings, findings...), "golangci-lint, on the changed lines"
	}
	if r.Detail != "" {
		r.Skipped = ""
	}
	return r, nil
}

// lintConfig finds the configuration in or above a module, short of another project's root.
func (s *Subject) lintConfig(module string) string {
	for dir := module; ; dir = filepath.Dir(dir) {
		_, inRepo := store.Inside(s.Change.Repo.Top, dir)
		_, inProject := store.Inside(s.Project.Root, dir)
		if !inRepo || !inProject && gotest.ModuleOf(dir) == dir {
			return ""
		}
		for _, name := range lintConfigs() {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func (s *Subject) golangci(ctx context.Context, m *gotest.Module, dirs []string) ([]event.Finding, error) {
	version, err := process.Command(ctx, "golangci-lint", "--version").Output()
	if err != nil {
		return nil, err
	}
	// The project's own settings could rewrite files, or leave findings out.
	args := []string{"run", "--fix=false", "--issues-exit-code=0", "--max-issues-per-linter=0", "--max-same-issues=0", "--allow-parallel-runners"}
	if bytes.Contains(version, []byte("version 1.")) || bytes.Contains(version, []byte("version v1.")) {
		args = append(args, "--out-format=json")
	} else {
		args = append(args, "--output.json.path=stdout", "--output.text.path="+os.DevNull, "--show-stats=false", "--path-mode=abs")
	}
	cmd := process.Command(ctx, "golangci-lint", append(args, dirs...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = m.Dir, change.WithoutRepoEnv(os.Environ()), &stderr
	out, err := cmd.Output()
	var report struct {
		Issues []struct {
			FromLinter, Text string
			Pos              struct {
				Filename string
				Line     int
			}
		}
	}
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(out)).Decode(&report)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	var findings []event.Finding
	for _, issue := range report.Issues {
		file := issue.Pos.Filename
		if !filepath.IsAbs(file) {
			file = filepath.Join(m.Dir, file)
		}
		// Code that does not compile stops the other linters, wherever it is.
		if at := event.At(s.Project.Rel(file), issue.Pos.Line); s.touches(at) == 1 || issue.FromLinter == "typecheck" && !s.Selected("build") {
			findings = append(findings, event.Finding{Rule: issue.FromLinter, At: at, Message: issue.Text, Remedy: "correct it"})
		}
	}
	return findings, nil
}

// lintCommand runs commands.lint. Complaints that name a line count if the change touched it.
func (s *Subject) lintCommand(ctx context.Context, command string) (Result, error) {
	if len(s.Change.Files) == 0 {
		return Result{Skipped: "nothing has changed"}, nil
	}
	cmd := process.Shell(ctx, command)
	cmd.Dir, cmd.Env = s.Project.Root, change.WithoutRepoEnv(os.Environ())
	out, err := cmd.CombinedOutput()
	r := Result{Detail: command}
	if err == nil || ctx.Err() != nil {
		return r, ctx.Err()
	}
	placed := false
	for _, d := range gotest.Diagnostics(store.Text(out)) {
		file, line, _ := event.SplitAt(d.At)
		if _, err := os.Stat(s.Project.Abs(file)); file == "" || err != nil {
			continue
		}
		placed = true
		if at := event.At(s.Project.Rel(s.Project.Abs(file)), line); s.touches(at) == 1 {
			r.Findings = append(r.Findings, event.Finding{Rule: "command", At: at, Message: event.Cut(d.Message), Remedy: "correct it"})
		}
	}
	if !placed {
		r.Findings = []event.Finding{{Rule: "command", Message: fmt.Sprintf("`%s` ended with %v", command, err), Detail: event.Cut(store.Text(out)), Remedy: "correct what it names"}}
	}
	return r, nil
}
