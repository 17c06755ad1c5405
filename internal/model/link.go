package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
)

// A Link is the way to the user's model. It rides out what passes by itself,
// explains what does not, and records everything.
type Link struct {
	Settings Settings
	Client   Client
	Recorder *Recorder
	// Pause waits before another attempt. Nil means real time.
	Pause func(context.Context, time.Duration) error
}

// A Listener hears a reply as it arrives, and why it is delayed.
type Listener struct {
	Text   func(string)
	Notice func(string)
}

const (
	maxAttempts = 4
	maxWait     = time.Minute
	// bytesPerToken errs low, as it does for code.
	bytesPerToken = 3
)

// Ask sends the request and appends the reply to its messages. It may first forget
// the oldest of them, if the conversation has outgrown the model.
func (l *Link) Ask(ctx context.Context, r *Request, to Listener) (Message, error) {
	r.System = l.Settings.Redact(r.System)
	for window := l.Settings.Provider.window * bytesPerToken; window > 0 && r.size() > window && r.forget(); {
		to.Notice("the conversation is long, so the model forgets its oldest part")
	}
	raised := false
	for attempt := 1; ; {
		reply, err := l.send(ctx, r, to.Text)
		if err == nil {
			return reply, nil
		}
		failure, ok := errors.AsType[*Failure](err)
		if !ok || ctx.Err() != nil {
			return Message{}, cmp.Or(ctx.Err(), err)
		}
		passing := failure.Kind == RateLimited || failure.Kind == Overloaded || failure.Kind == Dropped
		switch {
		case failure.Kind == TooLong && r.forget():
			to.Notice("the conversation is too long for the model, so it forgets the oldest part")
		case failure.Kind == CutOff && l.Settings.MaxTokens == 0 && !raised:
			raised, r.MaxTokens = true, 2*r.MaxTokens
			to.Notice(fmt.Sprintf("the reply was cut off; asking again with room for %d tokens", r.MaxTokens))
		case passing && attempt < maxAttempts && failure.Wait <= maxWait:
			wait := cmp.Or(failure.Wait, time.Second<<(attempt-1)+rand.N(time.Second/4))
			to.Notice(fmt.Sprintf("%s: %s; trying again in %s", l.Settings.Provider.Name, &Failure{Kind: failure.Kind}, wait.Round(100*time.Millisecond)))
			if err := l.pause(ctx, wait); err != nil {
				return Message{}, err
			}
			attempt++
		default:
			return Message{}, l.explain(failure, r)
		}
	}
}

func (l *Link) send(ctx context.Context, r *Request, stream func(string)) (Message, error) {
	for i := range r.Messages { // a test's output may hold a key
		m := &r.Messages[i]
		m.Text = l.Settings.Redact(m.Text)
		for j := range m.Results {
			m.Results[j].Text = l.Settings.Redact(m.Results[j].Text)
		}
	}
	reply, err := l.Client.Send(ctx, *r, stream)
	reply.Role = Assistant
	if recordErr := l.Recorder.exchange(*r, reply, err); err != nil || recordErr != nil {
		return Message{}, cmp.Or(recordErr, err)
	}
	if reply.Text != "" || len(reply.Calls) > 0 { // providers refuse an empty message
		r.Messages = append(r.Messages, reply)
	}
	return reply, nil
}

func (l *Link) pause(ctx context.Context, d time.Duration) error {
	if l.Pause != nil {
		return l.Pause(ctx, d)
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// explain turns a failure into an error that names the setting at fault, and the fix.
func (l *Link) explain(f *Failure, r *Request) error {
	s, name := l.Settings, l.Settings.Provider.Name
	said := ""
	if f.Message != "" {
		said = " (" + event.Cut(s.Redact(f.Message)) + ")"
	}
	local := name == "ollama"
	switch {
	case f.Kind == BadKey:
		return event.Misusef("check that the key is current and may use "+r.Model, "%s refused the key in %s%s", name, s.keyFrom, said)
	case f.Kind == NoSuchModel && local:
		return event.Misusef("run `ollama pull "+r.Model+"`, or set ai.model; an endpoint of your own must end in /v1", "ollama has no model %q%s", r.Model, said)
	case f.Kind == NoSuchModel:
		return event.Misusef("set ai.model to one that it has, and check the endpoint if you set one", "%s has no model %q%s", name, r.Model, said)
	case f.Kind == Unreachable && local:
		return event.Misusef("start it with `ollama serve`, or set PAWL_AI_BASE_URL", "cannot reach ollama at %s%s", s.BaseURL, said)
	case f.Kind == Unreachable:
		return fmt.Errorf("cannot reach %s at %s%s; check the network, and PAWL_AI_BASE_URL if it is set", name, s.BaseURL, said)
	case f.Kind == NoCredit:
		return fmt.Errorf("the %s account is out of credit%s; add some, or change ai.provider", name, said)
	case f.Kind == CutOff:
		return fmt.Errorf("the reply was cut off at %d tokens, so none of it was used; raise ai.max_tokens, lower ai.effort, or ask for less", r.MaxTokens)
	case f.Kind == TooLong:
		return fmt.Errorf("the request is too long for %s%s; name fewer files, or set ai.model to one with a larger context", r.Model, said)
	case f.Kind == Filtered:
		return fmt.Errorf("%s declined to answer%s", name, said)
	case f.Kind == Rejected && r.Effort != "" && mentions(f.Message, "effort", "thinking", "reasoning"):
		return event.Misusef("change ai.effort, or leave it out", "%s does not take effort %q%s", r.Model, r.Effort, said)
	case f.Kind == Rejected && mentions(f.Message, "max_tokens", "max_output_tokens", "maxoutputtokens"):
		return event.Misusef("set ai.max_tokens to what the model allows", "%s does not take max_tokens %d%s", r.Model, r.MaxTokens, said)
	case f.Kind == Rejected:
		return fmt.Errorf("%s rejected the request%s", name, said)
	case f.Wait > maxWait:
		return fmt.Errorf("%s: %w%s; try again in %s", name, &Failure{Kind: f.Kind}, said, f.Wait.Round(time.Second))
	}
	return fmt.Errorf("%s: %w%s; try again later", name, &Failure{Kind: f.Kind}, said)
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(text), word) })
}

func (r *Request) size() int {
	n := len(r.System)
	for _, m := range r.Messages {
		n += len(m.Text)
		for _, c := range m.Calls {
			n += len(c.Input)
		}
		for _, result := range m.Results {
			n += len(result.Text)
		}
	}
	return n
}

const forgotten = "[forgotten, to save room]"

// forget drops the older half of the conversation's turns, so that no call loses its result.
// With one turn left it drops the oldest long result instead. It reports whether it found any.
func (r *Request) forget() bool {
	var turns []int
	for i, m := range r.Messages {
		if m.Role == User && !m.Aside {
			turns = append(turns, i)
		}
	}
	if len(turns) > 1 {
		r.Messages = r.Messages[turns[len(turns)/2]:]
		return true
	}
	for _, m := range r.Messages {
		for i := range m.Results {
			if len(m.Results[i].Text) > 10*len(forgotten) {
				m.Results[i].Text = forgotten
				return true
			}
		}
	}
	return false
}
