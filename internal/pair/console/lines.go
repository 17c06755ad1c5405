package console

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/pawlspec/pawl/internal/store"
)

// Lines is the Console of a single command, and of a session whose input is piped.
type Lines struct {
	In  io.Reader
	Out io.Writer
	// Emit, if set, takes each finished text in place of Out.
	Emit  func(text string)
	Color bool
	// Terminal is set when In and Out are one, so that the chooser can read keys.
	Terminal bool

	mu    sync.Mutex
	prose strings.Builder
	once  sync.Once
	input chan string
	// unread is a command that stood where an answer was due.
	unread string
}

// Say implements Console.
func (l *Lines) Say(tone Tone, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endProse()
	if l.Emit != nil {
		if text != "" {
			l.Emit(text)
		}
		return
	}
	for _, line := range linesOf(text) {
		fmt.Fprintln(l.Out, paint(tone, line, l.Color))
	}
}

// Stream implements Console.
func (l *Lines) Stream(piece string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.prose.WriteString(piece); piece == "" {
		l.endProse()
	} else if l.Emit == nil {
		fmt.Fprint(l.Out, paint(Plain, piece, false))
	}
}

func (l *Lines) endProse() {
	switch text := l.prose.String(); {
	case text == "":
	case l.Emit != nil:
		l.Emit(text)
	case !strings.HasSuffix(text, "\n"):
		fmt.Fprintln(l.Out)
	}
	l.prose.Reset()
}

// Ask implements Console.
func (l *Lines) Ask(ctx context.Context, question string) (answer Answer) {
	l.Say(Strong, question)
	if l.Terminal {
		inline := &inlineChooser{chooser: newChooser(), color: l.Color, width: 80}
		// An error leaves the question unanswered, which writes nothing.
		_, _ = tea.NewProgram(inline, tea.WithContext(ctx), tea.WithInput(l.In), tea.WithOutput(l.Out), tea.WithoutSignalHandler()).Run()
		answer = inline.answer
	} else {
		l.Say(Faint, "  1 yes   2 always   3 no   (a note may follow a comma)")
		if line, ok := l.line(ctx); ok && strings.HasPrefix(line, "/") {
			l.unread = line
		} else if ok {
			answer = parseAnswer(line)
		}
	}
	l.Say(Accent, "> "+answer.String())
	return answer
}

// Read implements Console.
func (l *Lines) Read(ctx context.Context) (string, context.Context, bool) {
	line, ok := l.line(ctx)
	if ok {
		l.Say(Accent, "> "+line)
	}
	return line, ctx, ok
}

// line returns the next line that is not blank.
func (l *Lines) line(ctx context.Context) (string, bool) {
	if line := l.unread; line != "" {
		l.unread = ""
		return line, true
	}
	l.once.Do(func() {
		l.input = make(chan string)
		go func() {
			defer close(l.input)
			for reader := bufio.NewReader(l.In); ; {
				data, err := reader.ReadBytes('\n')
				if line := strings.TrimSpace(store.Text(data)); line != "" {
					l.input <- line
				}
				if err != nil {
					return
				}
			}
		}()
	})
	select {
	case line, ok := <-l.input:
		return line, ok && ctx.Err() == nil
	case <-ctx.Done():
		return "", false
	}
}

// Show implements Console. Lines have no status bar.
func (*Lines) Show(Status) {}

// Suggest implements Console. Lines have nowhere to show a suggestion.
func (*Lines) Suggest(string) {}
