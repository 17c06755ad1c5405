package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// A replay is a Client that gives a recording's replies in order, whatever it is asked.
type replay struct {
	name    string
	entries []entry
	next    int
}

// Replay returns a link that plays a recording, and needs no key. Errors are said to be in name.
func Replay(name string, data []byte, s Settings) (*Link, error) {
	r := &replay{name: name}
	text := store.Lines(data)
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var e entry
		rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\n")
		err := decoder.Decode(&e)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && e.Version != 1 {
			err = fmt.Errorf(`"v" is %d, and this pawl reads version 1`, e.Version)
		}
		if err != nil {
			line := 1 + strings.Count(text[:len(text)-len(rest)], "\n")
			return nil, event.Misusef("give --replay the .jsonl file of a recording", "%s:%d: %v", name, line, err)
		}
		if e.Reply != nil || e.Failure != nil {
			r.entries = append(r.entries, e)
		}
	}
	s.Provider = Provider{Name: "replay", Model: name}
	return &Link{Settings: s, Client: r, Pause: func(context.Context, time.Duration) error { return nil }}, nil
}

func (r *replay) Send(_ context.Context, request Request, stream func(string)) (Message, error) {
	if r.next == len(r.entries) {
		return Message{}, fmt.Errorf("%s has run out: it has no reply number %d", r.name, r.next+1)
	}
	e := r.entries[r.next]
	if r.next++; e.Manifest != "" && e.Manifest != request.Manifest {
		return Message{}, fmt.Errorf("%s has gone another way: reply %d answers %s, and pawl asks %s", r.name, r.next, e.Manifest, request.Manifest)
	}
	if e.Failure != nil {
		return Message{}, e.Failure
	}
	if e.Reply.Text != "" {
		stream(e.Reply.Text)
	}
	return *e.Reply, nil
}
