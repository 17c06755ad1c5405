package foreign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/outline"
	"github.com/pawlspec/pawl/internal/process"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/feature"
)

// A Runner runs one project's commands. It is not safe for concurrent use.
type Runner struct {
	Sides
	// Sealed drops what the environment would add to a runner's arguments.
	Sealed bool
	// Timeout, if set, takes the place of commands.timeout.
	Timeout time.Duration

	project *project.Project
	// lender is the working tree's root, when the project is a copy of it.
	lender   string
	placed   map[string]string
	byName   map[string][]string
	byTitle  map[string][]string
	outlines map[string]*outline.File
	features map[string]*feature.File
}

// New returns a runner for a project.
func New(p *project.Project) *Runner {
	return &Runner{Sides: NewSides(p.Config), project: p, placed: map[string]string{}, outlines: map[string]*outline.File{}, features: map[string]*feature.File{}}
}

// In returns a runner for a copy of the project.
func (r *Runner) In(copied *project.Project) *Runner {
	other := New(copied)
	other.Sealed, other.lender = r.Sealed, r.project.Root
	return other
}

// A Finished is a command that has ended.
type Finished struct {
	// Command is as pawl.toml has it.
	Command string
	// Exit says how it ended, and is empty for exit code 0.
	Exit string
	// Output is what it printed, or the two ends of that.
	Output string
	// cause is set when it did not end by its own will, or did not start.
	cause event.Cause
	// reports are the files that it wrote, and stale counts those under paths.reports that it did not.
	reports []string
	stale   int
}

const defaultTimeout = 30 * time.Minute

// execute runs a shell line, and calls read while its reports are there. One command of a project
// runs at a time: compilers share their output folders, and mutation tools copy the tree.
func (r *Runner) execute(ctx context.Context, command, line string, read func(*Finished) error) error {
	unlock, err := r.project.Cache.Lock(ctx, "commands")
	if err != nil {
		return err
	}
	defer unlock()
	scratch, err := r.project.Shared.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // swept later if this fails
	output, err := os.Create(filepath.Join(scratch, "output"))
	if err != nil {
		return err
	}
	defer output.Close() //nolint:errcheck // only the command writes to it
	report, named := filepath.Join(scratch, "report"), strings.Contains(command, "{report}")
	var before map[string]time.Time
	if !named {
		before = r.standingReports()
	}
	configured, _ := time.ParseDuration(r.project.Config.Commands.Timeout) // config has checked it
	limit := cmp.Or(r.Timeout, configured, defaultTimeout)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd, release, err := process.Tethered(limited, strings.ReplaceAll(expand(line, "{report}", report), keptBrace, "{"))
	if err != nil {
		return err
	}
	defer release()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.project.Root, append(r.environment(scratch), recognise(r.project.Tree, command).env...), output, output
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting `%s`: %w", command, err)
	}
	err = cmd.Wait()
	_ = process.KillGroup(cmd) // a server that a test left running, if any
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f := &Finished{Command: command, Output: ends(output.Name())}
	if exit, ok := errors.AsType[*exec.ExitError](err); limited.Err() != nil && err != nil {
		f.Exit, f.cause = "was stopped after "+limit.String(), event.Timeout
	} else if ok && (exit.ExitCode() < 0 || exit.ExitCode() >= 126 && exit.ExitCode() <= 159) {
		f.Exit, f.cause = "ended with "+err.Error()+when(exit.ExitCode() == 127, ": a program that it names is not installed, or not on the path"), event.Exit
	} else if err != nil {
		f.Exit = "ended with " + err.Error()
	}
	if named {
		f.reports = filesAt(report)
	} else {
		r.freshReports(f, before)
	}
	return read(f)
}

// keptBrace hides a brace in a test's name while placeholders are filled in. No argument can hold it.
const keptBrace = "\x00"

func filesAt(root string) (files []string) {
	_ = filepath.WalkDir(root, func(file string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			files = append(files, file)
		}
		return nil
	})
	return files
}

// standingReports returns when each file under paths.reports was written.
func (r *Runner) standingReports() map[string]time.Time {
	written, globs := map[string]time.Time{}, r.project.Config.Paths.Reports
	if len(globs) == 0 {
		return nil
	}
	_ = fs.WalkDir(os.DirFS(r.project.Root), ".", func(file string, d fs.DirEntry, _ error) error {
		switch {
		case d == nil: // what cannot be read holds no report
		case d.IsDir() && (installed(d.Name()) || slices.Contains([]string{"classes", "test-classes", "debug", "release", "deps"}, d.Name())):
			if !slices.ContainsFunc(globs, func(glob string) bool { return strings.Contains(glob, d.Name()+"/") }) {
				return fs.SkipDir
			}
		case !d.IsDir() && globs.Match(file):
			if info, err := d.Info(); err == nil {
				written[r.project.Abs(file)] = info.ModTime()
			}
		}
		return nil
	})
	return written
}

func (r *Runner) freshReports(f *Finished, before map[string]time.Time) {
	for file, written := range r.standingReports() {
		if written.Equal(before[file]) {
			f.stale++
		} else {
			f.reports = append(f.reports, file)
		}
	}
	slices.Sort(f.reports)
}

// maxOutput is how many bytes of a command's output are read.
const maxOutput = 4 << 20

// ends returns a file's text without colours, less its middle if it is long.
func ends(file string) string {
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()                                       //nolint:errcheck // it is only read
	data, _ := io.ReadAll(io.LimitReader(f, maxOutput/2)) // what was read is enough
	if size, err := f.Seek(0, io.SeekEnd); err == nil && size > int64(len(data)) {
		from := max(size-maxOutput/2, int64(len(data)))
		rest, _ := io.ReadAll(io.NewSectionReader(f, from, size-from))
		data = slices.Concat(data, []byte(when(from > int64(len(data)), event.CutMark(from-int64(len(data))))), rest)
	}
	return strings.TrimSpace(ansi.Strip(store.Lines(data)))
}

// binFolders returns the folders of a name in a folder and above it, nearest first.
func binFolders(dir, name string) (found []string) {
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			found = append(found, filepath.Join(dir, name))
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return found
		}
	}
}

// environment puts the project's own tools first on the path, as `npm run` and an active virtualenv would.
func (r *Runner) environment(scratch string) []string {
	env := slices.DeleteFunc(change.WithoutRepoEnv(os.Environ()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "FORCE_COLOR" || r.Sealed && slices.Contains([]string{"PYTEST_ADDOPTS", "PYTEST_PLUGINS", "MAVEN_ARGS"}, name)
	})
	home := cmp.Or(r.lender, r.project.Root)
	folders := binFolders(home, "node_modules/.bin")
	for _, name := range []string{".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"} {
		if os.Getenv("VIRTUAL_ENV") == "" {
			folders = append(folders, binFolders(home, name)...)
		}
	}
	list := func(name string, first ...string) string {
		return name + "=" + strings.Join(append(first, filepath.SplitList(os.Getenv(name))...), string(filepath.ListSeparator))
	}
	env = append(env, list("PATH", folders...), "NO_COLOR=1", "COVERAGE_FILE="+filepath.Join(scratch, "coverage"))
	if r.lender == "" {
		return env
	}
	// An editable install points at the working tree, and so would a shared target folder's fingerprints.
	return append(env, list("PYTHONPATH", r.project.Abs("src"), r.project.Root), "PYTHONDONTWRITEBYTECODE=1", "UV_NO_SYNC=1",
		"npm_config_verify_deps_before_run=false", "CARGO_TARGET_DIR="+r.project.Cache.Path("copy.target"))
}

// Command runs a command that writes no report, such as a compiler or a linter.
func (r *Runner) Command(ctx context.Context, command string) (ended Finished, err error) {
	err = r.execute(ctx, command, command, func(f *Finished) error {
		ended = *f
		return nil
	})
	return ended, err
}

// Broke reports whether the command did not end by its own will, or was not found.
func (f Finished) Broke() bool { return f.cause != "" }

// A Diagnostic is one complaint of a compiler or a linter about a line of the project.
type Diagnostic struct{ At, Message string }

var (
	complaint = pattern(`^\s*(?:\[(?:ERROR|error)\] |e: |\*\* \(\w+\) )?(\S[^\n]*?\.\w+)(?::\[|:|\()(\d+)(?:[:,]\d+)?[\])]?:? (?:- )?(.+)`)
	pointer   = pattern(`^\s*(?:--> |└─ )(.+\.\w+):(\d+)`)
	listed    = pattern(`^\s+(\d+):\d+\s+(error\s.+)`)
)

// Diagnostics finds the complaints in a tool's output.
func (r *Runner) Diagnostics(output string) (found []Diagnostic) {
	seen, previous, heading := map[Diagnostic]bool{}, "", ""
	for line := range strings.SplitSeq(output, "\n") {
		var file, number, message string
		if m := listed().FindStringSubmatch(line); m != nil {
			file, number, message = heading, m[1], strings.Join(strings.Fields(m[2]), " ")
		} else if m := pointer().FindStringSubmatch(line); m != nil {
			file, number, message = m[1], m[2], previous
		} else if m := complaint().FindStringSubmatch(line); m != nil {
			file, number, message = m[1], m[2], m[3]
		} else if filepath.IsAbs(line) {
			heading = line
		}
		previous = strings.TrimSpace(line)
		if file = r.place(file); file == "" || strings.HasPrefix(message, "warning") || strings.HasPrefix(message, "note") {
			continue
		}
		if d := (Diagnostic{file + ":" + number, event.Cut(message)}); !seen[d] {
			found, seen[d] = append(found, d), true
		}
	}
	return found
}
