package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"github.com/pawlspec/pawl/internal/event"
)

// A Screen is the Console that takes over a terminal.
type Screen struct {
	program *tea.Program
	// typed holds what was entered while earlier input is being worked on.
	typed chan entry
	width atomic.Int64
}

type entry struct{ shown, whole string }

// A change is a message that alters the view.
type change func(*view)

// Run shows a screen for as long as work runs, and then leaves its transcript in the
// terminal. Work's context ends when the person quits, and Run waits for it to tidy up.
func Run(ctx context.Context, in io.Reader, out io.Writer, color bool, work func(context.Context, *Screen) error) error {
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	s := &Screen{typed: make(chan entry, 100)}
	v := &view{screen: s, quit: quit, input: newInput(), transcript: transcript{color: color, width: 80}}
	s.program = tea.NewProgram(v, tea.WithInput(in), tea.WithOutput(out), tea.WithoutSignalHandler(), tea.WithFPS(120))
	done := make(chan error, 1)
	go func() {
		done <- event.Safely(func() error { return work(ctx, s) })
		s.program.Quit()
	}()
	_, err := s.program.Run()
	quit()
	err = errors.Join(err, <-done)
	for _, l := range v.transcript.lines {
		fmt.Fprintln(out, paint(l.tone, l.text, color))
	}
	return err
}

func (s *Screen) change(f change) { s.program.Send(f) }

// Width returns the number of columns, or 0 before it is known.
func (s *Screen) Width() int { return int(s.width.Load()) }

// Clear empties the transcript.
func (s *Screen) Clear() {
	s.change(func(v *view) { v.transcript = transcript{color: v.transcript.color, width: v.width} })
}

// Say implements Console.
func (s *Screen) Say(tone Tone, text string) {
	s.change(func(v *view) { v.transcript.say(tone, text) })
}

// Stream implements Console.
func (s *Screen) Stream(piece string) { s.change(func(v *view) { v.transcript.stream(piece) }) }

// Show implements Console.
func (s *Screen) Show(status Status) { s.change(func(v *view) { v.status = status }) }

// Suggest implements Console.
func (s *Screen) Suggest(command string) { s.change(func(v *view) { v.input.suggest(command) }) }

// Ask implements Console.
func (s *Screen) Ask(ctx context.Context, question string) (answer Answer) {
	s.Say(Strong, question)
	answers := make(chan Answer, 1)
	s.change(func(v *view) { v.chooser, v.answers, v.transcript.below = newChooser(), answers, 0 })
	select {
	case answer = <-answers:
	case <-ctx.Done():
		s.change(func(v *view) { v.chooser = nil })
	}
	s.Say(Accent, "> "+answer.String())
	return answer
}

// Read implements Console.
func (s *Screen) Read(ctx context.Context) (string, context.Context, bool) {
	s.change(func(v *view) { v.stopWork() })
	select {
	case e := <-s.typed:
		turn, interrupt := context.WithCancel(ctx)
		s.change(func(v *view) {
			v.interrupt, v.transcript.below = interrupt, 0
			v.input.suggest("")
			v.transcript.say(Plain, "")
			v.transcript.say(Accent, "> "+e.shown)
		})
		return e.whole, turn, true
	case <-ctx.Done():
		return "", ctx, false
	}
}
