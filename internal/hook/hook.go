// Package hook is the front end that a coding agent calls: it reads one event, asks the
// guard or the gate, and answers in the host's form. Whatever goes wrong, it refuses the
// agent's move; it never refuses a person's prompt, and never holds a stop for ever.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/guard"
	"github.com/pawlspec/pawl/internal/host"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/store"
)

// MaxPayload is the size in bytes past which a payload is refused.
const MaxPayload = 64 << 20

// Deadline is the longest that a hook may take, which leaves it time to answer the host.
const Deadline = host.Patience - time.Minute

// Options are the arguments of `pawl hook`.
type Options struct {
	Host     string
	Dir      string // -C: the project, whatever the payload says
	Deadline time.Duration

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Main answers one event, and returns the exit code.
func Main(ctx context.Context, o Options) int {
	ctx, cancel := context.WithTimeoutCause(ctx, o.Deadline, fmt.Errorf("it took longer than %v", o.Deadline))
	defer cancel()
	h, err := host.Named(o.Host)
	var e host.Event
	var answer host.Answer
	if err == nil {
		e, err = within(ctx, func() (host.Event, error) { return read(h, o.Stdin) })
	}
	if err == nil && e.Moment != host.Unheeded {
		answer, err = within(ctx, func() (host.Answer, error) { return respond(ctx, h, e, o.Dir) })
	}
	if err != nil {
		answer = failed(h, e, err)
	}
	if answer.Refusal != "" {
		fmt.Fprintln(o.Stderr, "pawl:", answer.Refusal)
		return host.ExitRefused
	}
	if _, err := o.Stdout.Write(h.Encode(e, answer)); err != nil {
		fmt.Fprintln(o.Stderr, "pawl:", err)
		return host.ExitRefused
	}
	return 0
}

// within runs f, but gives up on it soon after the context ends, and turns a crash into an error.
func within[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var value, zero T
	done := make(chan error, 1)
	go func() {
		done <- event.Safely(func() (err error) {
			value, err = f()
			return err
		})
	}()
	select {
	case err := <-done:
		return value, cmp.Or(context.Cause(ctx), err)
	case <-ctx.Done():
	}
	select { // it has processes to end
	case err := <-done:
		return zero, cmp.Or(context.Cause(ctx), err)
	case <-time.After(3 * time.Second):
	}
	return zero, context.Cause(ctx)
}

func read(h host.Host, stdin io.Reader) (host.Event, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, MaxPayload+1))
	if len(data) > MaxPayload {
		err = errors.New("it is larger than 64 MiB")
	}
	var e host.Event
	if err == nil {
		e, err = h.Decode(data)
	}
	if err != nil {
		e.Again = e.Again || e.Moment == host.Unheeded && bytes.Contains(data, []byte(`"stop_hook_active":true`))
		return e, fmt.Errorf("the payload from %s cannot be read: %w", h.Title, err)
	}
	return e, nil
}

// failed is the answer when pawl could not judge.
func failed(h host.Host, e host.Event, err error) host.Answer {
	switch {
	case e.Moment == host.Start, e.Moment == host.Prompt, e.Moment == host.AgentStart:
		return host.Answer{ForPerson: fmt.Sprintf("pawl's hooks will block the agent until this is repaired: %v", err)}
	case h.HeldBefore(e):
		return host.Answer{ForPerson: fmt.Sprintf("pawl could not check the agent's work, which may not be done: %v", err)}
	}
	return host.Answer{Refusal: fmt.Sprintf("blocked, because pawl cannot judge this: %v\nStop, and tell the person. They can repair it in a terminal: `pawl doctor` says what is wrong, and `pawl init --remove` takes the hooks out.", err)}
}

// A call is one event being answered.
type call struct {
	host.Event
	host    host.Host
	project *project.Project
	// broken is why the project's config cannot be used, if it cannot.
	broken error
	// cache is the session's own folder.
	cache store.Cache
}

func respond(ctx context.Context, h host.Host, e host.Event, dir string) (host.Answer, error) {
	if e.Tool.Kind == host.Harmless {
		return host.Answer{}, nil
	}
	c := &call{Event: e, host: h}
	var err error
	if c.Dir, err = filepath.Abs(cmp.Or(e.Dir, dir)); err != nil {
		return host.Answer{}, err
	}
	if c.project, c.broken = open(ctx, cmp.Or(dir, c.Dir)); c.project == nil {
		return host.Answer{}, c.broken
	}
	c.cache = store.Cache(c.project.Cache.Path(guard.Sessions, store.Digest(h.Name, e.Session)[:12]))
	if e.Session == host.Probe {
		return c.probe(ctx)
	}
	switch e.Moment {
	case host.Start, host.Prompt:
		return c.start(ctx)
	case host.Before:
		return c.before(ctx)
	case host.After:
		return c.after(ctx)
	case host.AgentStart:
		return c.startAgent(ctx)
	case host.Reload:
		return c.reload(), nil
	}
	return c.stop(ctx)
}

// open finds the project that the agent is working on, even if it has left its folder.
// With a config that does not parse, it returns the project and the error.
func open(ctx context.Context, dir string) (*project.Project, error) {
	started, _ := os.Getwd() // it may have been removed
	for _, from := range []string{dir, os.Getenv("CLAUDE_PROJECT_DIR"), os.Getenv("GEMINI_PROJECT_DIR"), started} {
		if abs, err := filepath.Abs(from); err == nil && from != "" {
			if root := guard.Root(store.Resolve(abs)); root != "" {
				return project.Open(ctx, root, "")
			}
		}
	}
	return project.Open(ctx, dir, "")
}

// probe answers `pawl doctor`, by way of all that a real event needs.
func (c *call) probe(ctx context.Context) (answer host.Answer, err error) {
	defer func() { _ = os.RemoveAll(string(c.cache)) }()
	if c.Moment == host.Before {
		answer, err = c.before(ctx)
	} else {
		err = c.update(ctx, func(m *memory) error {
			_, err := c.guard(ctx, m)
			return err
		})
	}
	if answer.Refusal != "" {
		answer.Refusal += "\n" + host.ProbeReply
	}
	answer.ForPerson = host.ProbeReply
	return answer, cmp.Or(c.broken, err)
}

// reload keeps a running host from taking up settings that would stop the hooks.
func (c *call) reload() host.Answer {
	main := c.project.Rel(store.Resolve(c.File)) == c.host.Settings()
	if why := c.host.Disarms(c.File, guard.Read(c.File), main); why != "" && filepath.Ext(c.File) == ".json" {
		return host.Answer{Refusal: fmt.Sprintf("this session keeps its settings, because %s has changed and %s. A person who meant that can start a new session.", c.File, why)}
	}
	return host.Answer{}
}
