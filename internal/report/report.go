// Package report turns a stream of events into text: for a person at a
// terminal, for an agent, or for a CI system. Each format is one file and one
// line of the table in this one.
package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
)

// Options adjust a format. Each format takes those that mean something to it.
type Options struct {
	// Verbose also shows what needs no action, such as passing examples.
	Verbose bool
	Color   bool
	// Live is set when the writer is a terminal on which a line can be redrawn.
	Live bool
	// Width is the terminal's width in columns, or 0 when unknown.
	Width int
	// Profile is how many of the slowest examples to show.
	Profile int
}

// A Reporter writes one command's events. It gets all of them, from RunStarted
// to Summary, one call at a time, and leaves out what its format does not show.
type Reporter interface {
	Report(event.Event)
	// Close finishes the report and returns the first error in writing it.
	// It does not close the writer.
	Close() error
}

// A format's reporter need not check its writes: New's does.
type format struct {
	name string
	open func(io.Writer, Options) Reporter
}

func formats() []format {
	return []format{
		{"pretty", newPretty},
		{"dot", newDot},
		{"agent", newAgent},
		{"junit", newJUnit},
		{"tap", newTAP},
		{"github", newGitHub},
		{"html", newHTML},
		{"stryker", newStryker},
		{"shard", newShard},
		{"messages", newMessages},
		{"cucumber", newCucumber},
	}
}

// Names lists the formats.
func Names() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// New returns a reporter that writes the named format to w.
func New(format string, w io.Writer, o Options) (Reporter, error) {
	for _, f := range formats() {
		if f.name == format {
			out := &stickyWriter{w: w}
			return checked{f.open(out, o), out}, nil
		}
	}
	return nil, fmt.Errorf("unknown format %q; choose one of %s", format, strings.Join(Names(), ", "))
}

type checked struct {
	Reporter
	out *stickyWriter
}

func (c checked) Close() error {
	if err := c.Reporter.Close(); err != nil {
		return err
	}
	return c.out.err
}

// A stickyWriter keeps its first error and writes nothing after it.
type stickyWriter struct {
	w   io.Writer
	err error
}

func (s *stickyWriter) Write(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.w.Write(p)
	}
	return n, s.err
}
