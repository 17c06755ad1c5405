package foreign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/foreign/measure"
	"github.com/pawlspec/pawl/internal/foreign/result"
	"github.com/pawlspec/pawl/story/feature"
)

// Options say what a run runs.
type Options struct {
	Selection
	// FailFast starts no further command after a failure.
	FailFast bool
	// Messages has a report in Cucumber Messages emitted too.
	Messages bool
}

// A testCommand is one of the project's two.
type testCommand struct {
	key, command string
	tool
	// own are the paths of its tests, and others those of the other command's, if there is one.
	own, others config.Globs
}

func (r *Runner) testCommands() ([]testCommand, error) {
	c := r.project.Config
	unit := testCommand{key: "commands.test_unit", command: c.Commands.TestUnit, own: c.Paths.UnitTests}
	acceptance := testCommand{key: "commands.test_acceptance", command: c.Commands.TestAcceptance, own: slices.Concat(c.Paths.AcceptanceTests, c.Paths.Features)}
	unit.others, acceptance.others = when(acceptance.command != "", acceptance.own), when(unit.command != "", unit.own)
	var commands []testCommand
	for _, t := range []testCommand{unit, acceptance} {
		if t.command = strings.TrimSpace(t.command); t.command == "" {
			continue
		}
		if t.tool = recognise(r.project.Tree, t.command); !strings.Contains(t.command, "{report}") && len(c.Paths.Reports) == 0 {
			return nil, event.Misusef(cmp.Or(when(t.report != "", "add to it: "+t.report), "make it write JUnit XML to {report}, or set paths.reports to where it writes"),
				"%s: %s names no {report}, and an exit code alone does not say what ran", r.project.ConfigFile, t.key)
		}
		commands = append(commands, t)
	}
	if commands == nil {
		return nil, event.Misusef("set commands.test_unit to a command that writes JUnit XML to {report}", "%s: a %s project needs a test command", r.project.ConfigFile, c.Language)
	}
	return commands, nil
}

// Run runs the test commands and emits the selected examples. What is wrong with a command
// as a whole comes as an example in error. An example's Dir is its file, or "." if that is unknown.
func (r *Runner) Run(ctx context.Context, o Options, emit event.Sink) error {
	commands, err := r.testCommands()
	if err != nil {
		return err
	}
	o.Targets = r.resolve(o.Targets)
	failed := false
	for i, t := range commands {
		targets := slices.DeleteFunc(slices.Clone(o.Targets), func(target Target) bool { return !t.mayRun(target) })
		if len(targets) == 0 && len(o.Targets) > 0 || t.gherkin && !r.hasScenario(o.Selection) || o.FailFast && failed {
			continue
		}
		emit(event.Progress{Unit: "commands", Done: i, Total: len(commands), Current: cmp.Or(t.name, t.key)})
		args := t.arguments(o.Selection, targets)
		line, narrowed := t.with(args)
		if len(targets) > 0 && !narrowed && slices.ContainsFunc(targets, func(t Target) bool { return t.Test != "" }) {
			emit(event.Note{Message: "pawl has no filter for " + t.key + ", so all of it runs, and only the selection is reported"})
		}
		err := r.execute(ctx, t.command, line, func(f *Finished) error {
			r.report(t, f, o, len(targets) > 0 && narrowed, func(e event.Event) {
				example, ok := e.(event.Example)
				failed = failed || ok && example.State.Actionable()
				emit(e)
			})
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// OfCommand reports whether an example stands for a command that gave no report to believe.
func OfCommand(e event.Example) bool { return e.Test == "" && e.Dir == "." }

// mayRun reports whether a target may be among the command's tests.
func (t testCommand) mayRun(target Target) bool {
	switch {
	case target.isDir:
		return true
	case t.gherkin:
		return feature.Is(target.File)
	case feature.Is(target.File):
		return t.key == "commands.test_acceptance" || t.others == nil
	}
	return t.own.Match(target.File) || !t.others.Match(target.File)
}

func (t testCommand) arguments(s Selection, targets []Target) (args []string) {
	byFile := len(targets) > 0 && !slices.ContainsFunc(targets, func(t Target) bool { return t.isDir })
	if !s.asksForUnfinished() && len(s.Unfinished) == 0 && !slices.ContainsFunc(targets, func(t Target) bool { return !t.isDir }) {
		args = t.finished
	}
	// Of folders only some runners know, and a long list would not fit a command line.
	const most = 200
	takesFolders := slices.Contains([]string{"vitest", "pytest", "mix"}, t.name) && !slices.ContainsFunc(targets, func(t Target) bool { return t.File == "." })
	if t.only != nil && len(targets) > 0 && len(targets) <= most && (byFile || takesFolders) {
		args = slices.Concat(args, t.only(targets))
	}
	return args
}

// with returns the command with arguments added, if there is a place for them.
func (t testCommand) with(args []string) (line string, added bool) {
	var quoted []string
	for _, arg := range args {
		quoted = append(quoted, strings.ReplaceAll(quoteWithin(0, strings.ReplaceAll(arg, keptBrace, "")), "{", keptBrace))
	}
	switch text := strings.Join(quoted, " "); {
	case strings.Contains(t.command, "{select}"):
		return strings.ReplaceAll(t.command, "{select}", text), len(args) > 0
	case len(args) > 0 && simple(t.command):
		return extend(t.command, text), true
	}
	return t.command, false
}

// report emits the examples of a finished command, and an error if its report cannot be believed.
func (r *Runner) report(t testCommand, f *Finished, o Options, narrowed bool, emit event.Sink) {
	n, cases, worst, red := newNamer(), 0, result.Passed, false
	unread := r.readReports(f, func(file string, in io.Reader) error {
		report, err := result.Read(in, func(c result.Case) {
			cases, worst = cases+1, max(worst, c.Status)
			for _, step := range c.Steps {
				worst = max(worst, step.Status)
			}
			if e, ok := r.example(n, c); ok && r.keeps(o.Selection, e) {
				if e.Feature != "" && e.State == event.Error && e.At == "" && t.name == "behave" { // its report says no more than that
					e.Output = event.Cut(f.Output)
				}
				emit(e)
			}
		})
		if red = red || report.Red; o.Messages && report.Format == result.Messages {
			emit(event.Messages{Dir: ".", File: file})
		}
		return err
	})
	e, _ := n.example(identity{})
	e.Name, e.Package, e.State, e.Cause, e.Output = t.key, t.key, event.Error, cmp.Or(f.cause, event.Exit), f.Output
	switch ended := cmp.Or(f.Exit, "succeeded"); {
	case f.cause != "":
		e.Message = ended
	case unread != nil:
		e.Message = ended + ", and " + unread.Error()
	case cases == 0 && (narrowed || !r.hasTests(t)) && !red:
		return
	case cases == 0:
		e.Message = ended + ", and its report holds no test"
	case f.Exit != "" && worst <= result.Skipped, f.Exit != "" && worst == result.Pending && !t.gherkin && t.name != "":
		e.Message = ended + ", though no test in its report failed"
	case f.Exit == "" && worst >= result.Failed:
		e.Message = "succeeded, though its report has failures"
	case red && worst <= result.Skipped:
		e.Message = "wrote a report that counts a failure, and names none"
	default:
		return
	}
	e.Message = "`" + f.Command + "` " + e.Message
	if errors.Is(unread, result.ErrUnknown) || errors.Is(unread, result.ErrCut) && t.name == "cargo" { // the report is where it printed
		e.Output = strings.TrimSpace(e.Output + "\n" + ends(f.reports[0]))
	}
	if found := r.Diagnostics(e.Output); cases == 0 && f.cause == "" && f.Exit != "" && (len(found) > 0 || doesNotLoad().MatchString(e.Output)) {
		if e.Cause = event.Build; len(found) > 0 {
			e.Spec, e.Message = found[0].At, found[0].Message
		}
	}
	e.Output = event.Cut(e.Output)
	emit(e)
}

var doesNotLoad = pattern(`(?m)\b(ModuleNotFoundError|ImportError|SyntaxError|IndentationError|ParserError|CompileError|COMPILATION ERROR|Compilation failed|could not compile|Cannot find (module|package))\b`)

// hasTests reports whether the project may have tests for a command. Before its first, an empty report is right.
func (r *Runner) hasTests(t testCommand) bool {
	return len(t.own) == 0 || slices.ContainsFunc(walk(r.project.Tree), func(file string) bool {
		return t.own.Match(file) && !r.Harness.Match(file) && !strings.HasSuffix(file, "__init__.py") || r.Inline && r.IsSource(file) && len(r.Outline(file).Inline()) > 0
	})
}

// readReports gives read each report that a command wrote. Those in other formats are passed over,
// unless there is no other. The error completes a sentence about the command.
func (r *Runner) readReports(f *Finished, read func(file string, in io.Reader) error) error {
	var unknown error
	others := 0
	for _, file := range f.reports {
		in, err := os.Open(file)
		if err != nil {
			return fmt.Errorf("its report cannot be read: %w", err)
		}
		err = errors.Join(read(file, in), in.Close())
		if errors.Is(err, result.ErrUnknown) || errors.Is(err, measure.ErrUnknown) {
			unknown, others = err, others+1
		} else if err != nil {
			return fmt.Errorf("its report %s%w", when(len(f.reports) > 1, r.project.Rel(file)+" "), err)
		}
	}
	switch {
	case others < len(f.reports):
		return nil
	case unknown != nil:
		return fmt.Errorf("its report %w", unknown)
	case f.stale > 0:
		return errors.New("its reports are stale: it wrote none of the files under paths.reports")
	}
	return errors.New("it wrote no report")
}
