// Package app has one function for each command. The front ends call them
// through Do, and all get the same events.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/gotest"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// Exit codes.
const (
	ExitOK     = 0 // nothing to act on
	ExitAct    = 1 // something to act on
	ExitMisuse = 2 // wrong usage or config
)

// Env is what a front end gives to a command.
type Env struct {
	Dir        string // -C; empty means the current folder
	ConfigFile string // --config
	// Sink receives the command's events, one at a time.
	Sink event.Sink
	// Ask puts a yes-or-no question to a person. It is nil without a terminal.
	Ask func(question string) bool
}

// A Session is one command under way.
type Session struct {
	Env
	// Started is the first event. A command may fill it in until it emits anything.
	Started event.RunStarted
	// baseReason, if set, says why pawl itself chose the base that it asks for.
	baseReason string

	project *project.Project
	mu      sync.Mutex
	open    bool
	noted   map[event.Note]bool
	tally   tally
	// held, if set, receives a draft's edits in place of the tree.
	held *[]store.Edit
}

// Intercept must be called first in main: the go command starts pawl again to hand over
// each test binary, and then Intercept does not return.
func Intercept() { gotest.Keep() }

// Do runs a command. Whatever happens in it, the sink gets run_started first and
// summary last. It returns the exit code.
func Do(ctx context.Context, env Env, name string, command func(context.Context, *Session) error) int {
	s := &Session{Env: env, Started: event.RunStarted{Command: name}}
	start := time.Now()
	err := event.Safely(func() error { return command(ctx, s) })
	code := ExitAct
	if misuse, ok := errors.AsType[*event.Misuse](err); ctx.Err() != nil && err != nil {
		s.Emit(event.Fatal{Message: "interrupted"})
	} else if ok {
		code = ExitMisuse
		s.Emit(event.Fatal{Message: misuse.Message, Remedy: misuse.Remedy})
	} else if refused, ok := errors.AsType[*refusal](err); ok {
		s.Emit(refused.Finding)
	} else if err != nil {
		s.Emit(event.Fatal{Message: err.Error()})
	}
	s.mu.Lock()
	summary := s.tally.close(s.argv)
	s.mu.Unlock()
	summary.DurationMS = time.Since(start).Milliseconds()
	s.Emit(summary)
	if summary.Actionable == 0 {
		return ExitOK
	}
	return code
}

// Emit sends an event to the front end and counts it. It is safe for concurrent use.
func (s *Session) Emit(e event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.open {
		s.open, s.noted = true, map[event.Note]bool{}
		s.Sink(s.Started)
	}
	s.tally.add(e)
	switch e := e.(type) {
	case event.Example:
		s.countLayer(e)
		e.RerunArgv = s.argv(e.RerunArgv)
		s.Sink(e)
		for _, note := range e.Notes {
			if !s.noted[note] { // a suite repeats them when it starts again after a crash
				s.noted[note] = true
				s.Sink(note)
			}
		}
	case event.Mutant:
		e.RerunArgv = s.argv(e.RerunArgv)
		s.Sink(e)
	case event.Excused:
		s.Sink(event.Note{Check: "tests", At: e.Spec, Message: fmt.Sprintf("%s is %s, %s", e.Name, e.State, e.Reason)})
	default:
		s.Sink(e)
	}
}

// argv makes a rerun work from where this command was typed.
func (s *Session) argv(args []string) []string {
	if len(args) == 0 {
		return nil
	}
	full := args[:1:1]
	if filepath.Clean(s.Dir) != "." {
		full = append(full, "-C", s.Dir)
	}
	if s.ConfigFile != "" {
		full = append(full, "--config", s.ConfigFile)
	}
	return append(full, args[1:]...)
}

// Actionable is the number of things to act on so far.
func (s *Session) Actionable() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tally.actionable()
}

// Project opens the project, once.
func (s *Session) Project(ctx context.Context) (*project.Project, error) {
	if s.project == nil {
		p, err := project.Open(ctx, s.Dir, s.ConfigFile)
		if err != nil {
			return nil, err
		}
		s.project, s.Started.Root = p, p.Root
	}
	return s.project, nil
}

// Change finds the present change and names its base in the stream. rev is the value of --base.
func (s *Session) Change(ctx context.Context, rev string) (*change.Change, error) {
	p, err := s.Project(ctx)
	if err != nil {
		return nil, err
	}
	repo, err := change.Open(ctx, p.Root)
	if err != nil {
		return nil, err
	}
	base, err := repo.Base(ctx, rev, p.Cache)
	if err != nil {
		return nil, err
	}
	s.Started.Base, s.Started.BaseReason = base.Short(), cmp.Or(s.baseReason, base.Reason)
	return repo.Since(ctx, base)
}

// Write makes all the edits or none, and emits a receipt for each.
func (s *Session) Write(ctx context.Context, edits []store.Edit) error {
	p, err := s.Project(ctx)
	if err != nil {
		return err
	}
	guard.Receive(p, edits...)
	if err := p.Apply(ctx, edits); err != nil {
		return err
	}
	for _, e := range edits {
		s.Emit(event.Wrote{Path: e.Path, Action: e.Action()})
	}
	return nil
}
