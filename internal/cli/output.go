package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/report"
	"github.com/pawlspec/pawl/internal/store"
)

// session runs one command with its reports, and sets the exit code.
func (c *cli) session(ctx context.Context, name string, command func(context.Context, *app.Session) error) {
	reporters, err := c.reporters()
	if len(reporters) == 0 {
		fmt.Fprintln(c.stderr, "pawl:", err)
		c.code = app.ExitMisuse
		return
	}
	if err == nil && c.wantsMessages() && name != "run" {
		err = event.Misusef("use it with pawl run", "pawl %s does not write the messages or cucumber format", name)
	}
	if err != nil {
		command = func(context.Context, *app.Session) error { return err }
	}
	stdout, files := reporters[0], reporters[1:]
	if len(files) > 0 { // a reader that closes stdout must not end pawl before they are written
		broken := make(chan os.Signal, 1)
		signal.Notify(broken, syscall.SIGPIPE)
		defer signal.Stop(broken)
	}
	var unwritten []error
	env := app.Env{Dir: c.dir, ConfigFile: c.configFile, Ask: c.asker(ctx), Sink: func(e event.Event) {
		for _, r := range files {
			r.Report(e)
		}
		// The files are written first, so that the summary can count one that was not.
		if summary, last := e.(event.Summary); last {
			for _, r := range files {
				if err := r.Close(); err != nil {
					unwritten = append(unwritten, err)
					stdout.Report(event.Fatal{Message: err.Error(), Remedy: "give --out a file that can be written"})
				}
			}
			summary.Actionable += len(unwritten)
			e = summary
		}
		stdout.Report(e)
	}}
	if c.code = app.Do(ctx, env, name, command); len(unwritten) > 0 {
		c.code = max(c.code, app.ExitAct)
	}
	if failed := stdout.Close(); failed != nil { // so what it was told may be lost too
		fmt.Fprintln(c.stderr, "pawl:", errors.Join(append(unwritten, err, failed)...))
		c.code = max(c.code, app.ExitAct)
	}
}

func (c *cli) wantsMessages() bool {
	return slices.ContainsFunc(append(slices.Clip(c.outs), c.format), func(out string) bool {
		format, _, _ := strings.Cut(out, "=")
		return report.WantsMessages(format)
	})
}

func (c *cli) stdoutFormat() string {
	switch {
	case slices.Contains(report.Names(), c.format):
		return c.format
	case app.CodingAgent() != "":
		return "agent"
	}
	return "pretty"
}

// live returns stdout if it is a terminal that can be redrawn, or else nil.
func (c *cli) live() *os.File {
	if f, ok := c.stdout.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		return f
	}
	return nil
}

// reporters returns the report for stdout, even with an error, and then those of --out.
func (c *cli) reporters() ([]report.Reporter, error) {
	plain := report.Options{Verbose: c.verbose, Profile: c.slowest}
	options := plain
	if f := c.live(); f != nil {
		options.Live, options.Color = true, os.Getenv("NO_COLOR") == ""
		options.Width, _, _ = term.GetSize(int(f.Fd()))
	}
	first, err := report.New(c.stdoutFormat(), c.stdout, options)
	if err != nil {
		return nil, err
	}
	reporters := []report.Reporter{cmp.Or(c.instead, first)}
	if c.format != "" && c.format != c.stdoutFormat() {
		return reporters, unknownFormat(c.format)
	}
	for _, out := range c.outs {
		format, path, _ := strings.Cut(out, "=")
		if path == "" {
			return reporters[:1], event.Misusef("write it as FORMAT=FILE, such as junit=report.xml", "--out %s names no file", out)
		}
		file := &fileReport{path: c.path(path)}
		if file.Reporter, err = report.New(format, &file.content, plain); err != nil {
			return reporters[:1], unknownFormat(format)
		}
		if info, err := os.Stat(file.path); err == nil && info.IsDir() {
			return reporters[:1], event.Misusef("name a file", "--out %s names a folder", out)
		}
		reporters = append(reporters, file)
	}
	return reporters, nil
}

func unknownFormat(format string) error {
	return event.Misusef(near.Hint(format, report.Names()), "unknown format %q", format)
}

// path places a file named on the command line, which -C moves like any other.
func (c *cli) path(typed string) string {
	if filepath.IsAbs(typed) {
		return typed
	}
	return filepath.Join(c.dir, typed)
}

// A fileReport appears on disk whole, when it is closed.
type fileReport struct {
	report.Reporter
	path    string
	content bytes.Buffer
}

func (f *fileReport) Close() error {
	if err := errors.Join(f.Reporter.Close(), store.WriteFile(f.path, f.content.Bytes(), 0o666)); err != nil {
		return fmt.Errorf("cannot write the report %s: %w", f.path, err)
	}
	return nil
}

// asker returns the way to ask a person, or nil if there is no one to ask.
func (c *cli) asker(ctx context.Context) func(string) bool {
	in, isFile := c.stdin.(*os.File)
	out, isFileToo := c.stdout.(*os.File)
	if !isFile || !isFileToo || !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) || c.stdoutFormat() == "agent" || c.instead != nil {
		return nil
	}
	answers := bufio.NewReader(in)
	return func(question string) bool {
		fmt.Fprintf(out, "%s [y/N] ", question)
		yes := make(chan bool, 1)
		go func() {
			answer, err := answers.ReadString('\n')
			yes <- err == nil && slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
		}()
		select {
		case answer := <-yes:
			return answer
		case <-ctx.Done():
			fmt.Fprintln(out)
			return false
		}
	}
}
