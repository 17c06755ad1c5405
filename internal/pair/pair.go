// Package pair is working with a model on a short lead. The model supplies imagination;
// this package works out the step, grounds the model, passes what it writes through the
// gate, asks the person, and verifies the result. It is a front end over package app.
package pair

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/pawlspec/pawl/internal/app"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/model"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/pair/gate"
	"github.com/pawlspec/pawl/internal/project"
	"github.com/pawlspec/pawl/internal/report"
	"github.com/pawlspec/pawl/internal/store"
)

// Options are what the command line gives to each of this package's commands.
type Options struct {
	Console console.Console
	// Asks is set when there is someone to answer. Otherwise a change waits as an offer.
	Asks bool
	// Report says how results are drawn.
	Report func() report.Options
	// Dial returns a provider's client.
	Dial func(model.Settings) model.Client
	// Replay and Record are paths of recordings.
	Replay, Record string
	// Exec runs another of pawl's commands, such as run, and gives its events to sink.
	// It returns the values of the flags that say how to draw them.
	Exec func(ctx context.Context, args []string, sink event.Sink) (verbose bool, profile int)
	// Emit, if set, takes the events that are a command's result. Otherwise they go to the Console.
	Emit event.Sink
}

// A Pair is one command or session with a model.
type Pair struct {
	Options
	env     app.Env
	project *project.Project
	// link is nil if there is no model, and unavailable says why.
	link        *model.Link
	unavailable error

	// running is held while the suite runs, and guards known, its last result.
	running sync.Mutex
	known   *suite
	// onSuite hears of each result, and gets nil when a run starts.
	onSuite func(*suite)

	// onModel hears whether the provider took each request.
	onModel    func(error)
	conversing bool

	always map[string]bool // by kind of question
	// news is what the model has yet to hear, and noted is set if a note of the person's is among it.
	news  []string
	noted bool
}

// Open prepares to work on the session's project. It calls no model and runs no test.
func Open(ctx context.Context, s *app.Session, o Options) (*Pair, error) {
	project, err := s.Project(ctx)
	if err != nil {
		return nil, err
	}
	p := &Pair{Options: o, env: app.Env{Dir: s.Dir, ConfigFile: s.ConfigFile}, project: project, always: map[string]bool{},
		onSuite: func(*suite) {}, onModel: func(error) {}}
	settings, err := model.Resolve(project.Config.AI, model.UserFile(), os.Getenv)
	switch {
	case o.Replay != "":
		data, err := store.ReadFile(project.Typed(o.Replay), store.MaxFile)
		if err != nil {
			return nil, event.Misusef("give --replay the .jsonl file of a recording", "cannot read the recording: %v", err)
		}
		if p.link, err = model.Replay(o.Replay, data, settings); err != nil {
			return nil, err
		}
	case err != nil:
		p.unavailable = err
	default:
		p.link = &model.Link{Settings: settings, Client: o.Dial(settings)}
	}
	if p.link != nil {
		project.Cache.Sweep("recordings", 30*24*time.Hour)
		path := project.Cache.Path("recordings", fmt.Sprintf("%s-%s-%d.jsonl", time.Now().Format("20060102-150405"), s.Started.Command, os.Getpid()))
		if o.Record != "" {
			path = project.Typed(o.Record)
		}
		p.link.Recorder = &model.Recorder{Path: path, Settings: p.link.Settings}
	}
	return p, p.repair(ctx)
}

// Close says where the conversation was recorded, if there was one.
func (p *Pair) Close() {
	if p.link != nil && p.link.Recorder.Used() {
		p.say(console.Faint, "recorded in %s", p.link.Recorder.Path)
	}
}

// needModel returns why what cannot be done, if there is no model.
func (p *Pair) needModel(what string) error {
	if p.link != nil {
		return nil
	}
	if misuse, ok := errors.AsType[*event.Misuse](p.unavailable); ok {
		return event.Misusef(misuse.Remedy, "%s needs a model: %s", what, misuse.Message)
	}
	return fmt.Errorf("%s needs a model: %w", what, p.unavailable)
}

func (p *Pair) look(ctx context.Context) (*gate.View, error) { return gate.Look(ctx, p.project) }

func (p *Pair) say(tone console.Tone, format string, args ...any) {
	p.Console.Say(tone, fmt.Sprintf(format, args...))
}

// do runs one of app's commands, and returns its events in place of reporting them.
func (p *Pair) do(ctx context.Context, env app.Env, command func(context.Context, *app.Session) error) (events []event.Event, err error) {
	env.Sink = func(e event.Event) {
		if _, passing := e.(event.Progress); !passing {
			events = append(events, e)
		}
	}
	app.Do(ctx, env, "pair", func(ctx context.Context, s *app.Session) error {
		err = event.Safely(func() error { return command(ctx, s) })
		return nil
	})
	return events, err
}

// aside calls f with the setting for commands in a copy of the project that has the edits.
func (p *Pair) aside(ctx context.Context, edits []edit, f func(app.Env) error) error {
	_, err := p.do(ctx, p.env, func(ctx context.Context, s *app.Session) error {
		return s.Aside(ctx, edits, func(root string) error {
			env := app.Env{Dir: root}
			if p.project.HasConfig {
				env.ConfigFile = p.project.Abs(p.project.ConfigFile)
			}
			return f(env)
		})
	})
	return err
}

// result gives events that are part of a command's answer.
func (p *Pair) result(events ...event.Event) {
	if p.Emit == nil {
		p.show(events)
		return
	}
	p.Console.Stream("")
	for _, e := range events {
		p.Emit(e)
	}
}

// show draws events in the transcript, as the commands that they come from would.
func (p *Pair) show(events []event.Event) { p.showAs(p.Report(), events) }

func (p *Pair) showAs(o report.Options, events []event.Event) {
	if text := draw(o, events); text != "" {
		p.Console.Say(console.Painted, text)
	}
}

func draw(o report.Options, events []event.Event) string {
	var out bytes.Buffer
	o.Live = false
	r, _ := report.New("pretty", &out, o) // the format exists, and a buffer takes any write
	for _, e := range events {
		r.Report(e)
	}
	if len(events) > 0 {
		if _, closed := events[len(events)-1].(event.Summary); !closed {
			r.Report(event.Summary{})
		}
	}
	_ = r.Close()
	return strings.Trim(out.String(), "\n")
}

// only returns the events of one type.
func only[E event.Event](events []event.Event) (found []E) {
	for _, e := range events {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}
