package pair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/model"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/pair/console"
)

// A session is `pawl pair`: a conversation, and commands between its turns.
type session struct {
	*Pair
	conversation model.Request
	// declined holds the prints of the offers that the person has turned down.
	declined map[string]bool
	quitting bool
	// stopGreeting ends the first run of the suite, for work that should not wait for it.
	stopGreeting func()

	mu     sync.Mutex
	status console.Status
}

const (
	navigator = "navigator"
	driver    = "driver"
)

// A command is one of a session's.
type command struct {
	name, args, help string
	run              func(ctx context.Context, rest string) error
}

func (s *session) commands() []command {
	return []command{
		{"describe", "FOLDER.Type", "start the spec of a type", s.scaffold("describe")},
		{"exemplify", "FOLDER.Type Method", "add an example of a method", s.scaffold("exemplify")},
		{"run", "[selector] [option]", "run examples, as pawl run does", s.run},
		{"next", "", "name the best next step", func(ctx context.Context, _ string) error { return s.Next(ctx) }},
		{"generate", "INSTRUCTION", "make one feature, example or piece of code", s.generate},
		{"refactor", "[type|method|file]", "improve the design, in green steps", func(ctx context.Context, rest string) error { return s.Refactor(ctx, rest, false) }},
		{"swap", "", "let the model drive, or navigate again", s.swap},
		{"help", "", "show this", s.help},
		{"clear", "", "forget the conversation", s.clear},
		{"quit", "", "leave (or Ctrl-D)", func(context.Context, string) error { s.quitting = true; return nil }},
	}
}

func (p *Pair) newSession() *session {
	s := &session{Pair: p, declined: map[string]bool{}, stopGreeting: func() {}}
	p.onSuite = func(result *suite) {
		s.update(func(status *console.Status) {
			if status.Suite, status.SuiteTone = "running…", console.Faint; result != nil {
				status.Suite, status.SuiteTone = result.state()
			}
		})
	}
	p.onModel = func(err error) {
		s.update(func(status *console.Status) {
			if misuse, ok := errors.AsType[*event.Misuse](err); ok {
				status.Model = "model unavailable: " + misuse.Message
			} else if p.link == nil {
				status.Model = "model unavailable: " + err.Error()
			} else {
				status.Model = p.link.Settings.Provider.Name + " " + p.link.Settings.For(model.Parameters{}).Model
			}
		})
	}
	s.status = console.Status{Role: navigator, Suite: "running…", SuiteTone: console.Faint}
	p.onModel(p.unavailable)
	return s
}

func (s *session) update(change func(*console.Status)) console.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.status)
	s.Console.Show(s.status)
	return s.status
}

func (s *session) role() string { return s.update(func(*console.Status) {}).Role }

// Prompt takes one turn.
func (p *Pair) Prompt(ctx context.Context, text string) error {
	return p.newSession().handle(ctx, text)
}

// Converse takes turns until the person quits or the input ends. On a live screen the
// suite runs behind the prompt. Elsewhere the greeting comes first, and a failed turn is an error.
func (p *Pair) Converse(ctx context.Context, live bool) error {
	s := p.newSession()
	s.conversing = true
	s.say(console.Faint, "Say what you want to build, or /help for the commands.")
	if s.link == nil {
		s.say(console.Warn, "The model is unavailable: %v", s.unavailable)
	}
	s.Console.Suggest("/next")
	var greeting sync.WaitGroup
	behind, stop := context.WithCancel(ctx)
	s.stopGreeting = func() { stop(); greeting.Wait() }
	defer s.stopGreeting()
	greeting.Go(func() { s.report(behind, event.Safely(func() error { return s.greet(behind) })) })
	if !live {
		greeting.Wait()
	}
	failed := 0
	for !s.quitting {
		text, turn, ok := s.Console.Read(ctx)
		if !ok {
			break
		}
		detach := context.AfterFunc(turn, stop) // a turn may be waiting for the first run
		err := event.Safely(func() error { return s.handle(turn, text) })
		if detach(); err != nil && turn.Err() != nil {
			s.say(console.Warn, "Stopped.")
		} else if s.report(turn, err); err != nil {
			failed++
		}
	}
	if !live && failed > 0 {
		return fmt.Errorf("%s failed", event.Count(failed, "turn"))
	} else if !live {
		return ctx.Err()
	}
	return nil
}

func (s *session) report(ctx context.Context, err error) {
	if misuse, ok := errors.AsType[*event.Misuse](err); ok {
		s.show([]event.Event{event.Fatal{Message: misuse.Message, Remedy: misuse.Remedy}})
	} else if err != nil && ctx.Err() == nil {
		s.show([]event.Event{event.Fatal{Message: err.Error()}})
	}
}

// greet says what matters now.
func (s *session) greet(ctx context.Context) error {
	result, err := s.suite(ctx)
	if err != nil {
		return err
	}
	next := s.nearest(ctx, result)
	state, tone := result.state()
	switch {
	case next.Kind == "start" && result.summary.Examples == 0:
		s.say(console.Plain, "This project is empty. Say what it should do, or /describe its first type.")
	case next.Kind == "start" || next.Kind == "grow":
		s.say(tone, "Suite: %s. Nothing is failing or pending.", state)
	default:
		s.say(tone, "Suite: %s.", state)
		s.say(console.Plain, "%s", strings.TrimSpace(next.Text()))
	}
	return nil
}

func (s *session) handle(ctx context.Context, text string) (err error) {
	l := parseLine(text, func(word string) bool { _, _, found := s.project.Find(word); return found })
	if l.command == "exit" {
		l.command = "quit"
	}
	commands := s.commands()
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == l.command })
	switch {
	case l.command == "":
		return s.talk(ctx, l.rest)
	case i < 0:
		var names []string
		for _, c := range commands {
			names = append(names, "/"+c.name)
		}
		return event.Misusef(near.Hint("/"+l.command, names), "there is no command /%s", l.command)
	}
	if err := commands[i].run(ctx, l.rest); err != nil || !s.noted || s.link == nil {
		return err
	}
	return s.talk(ctx, "(Answer the user's note above.)")
}

func (s *session) help(context.Context, string) error {
	for _, c := range s.commands() {
		s.say(console.Plain, "  %-30s %s", "/"+c.name+" "+c.args, c.help)
	}
	s.say(console.Faint, "Anything else goes to the model. Tab or Right takes the dim suggestion.\nShift+Enter or Alt+Enter adds a line, Up recalls, PgUp scrolls, Esc stops work.")
	return nil
}

func (s *session) clear(context.Context, string) error {
	s.conversation, s.news = model.Request{}, nil
	if screen, ok := s.Console.(*console.Screen); ok {
		screen.Clear()
	}
	s.say(console.Faint, "The model has forgotten the conversation.")
	return nil
}

func (s *session) swap(context.Context, string) error {
	if err := s.needModel("/swap"); err != nil {
		return err
	}
	role, meaning := driver, "The model drives: it writes one thing a turn, once you agree."
	if s.role() == driver {
		role, meaning = navigator, "The model navigates: you write, and it advises."
	}
	s.update(func(status *console.Status) { status.Role = role })
	s.hear(false, "The user has swapped roles. You are now the %s.", role)
	s.say(console.Plain, "%s", meaning)
	return nil
}

func (s *session) generate(ctx context.Context, rest string) error {
	if id, ok := strings.CutPrefix(rest, "--kill"); ok {
		id, instruction, _ := strings.Cut(strings.TrimLeft(id, " ="), " ")
		return s.Kill(ctx, id, instruction)
	}
	return s.Generate(ctx, rest)
}
