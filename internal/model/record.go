package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An entry is one line of a recording: an exchange, or the outcome of a call.
type entry struct {
	Version  int    `json:"v"`
	Manifest string `json:"manifest,omitempty"`
	Provider string `json:"provider,omitempty"`
	Parameters
	Tools []string `json:"tools,omitempty"`
	// System is left out while it stays the same.
	System string `json:"system,omitempty"`
	// Sent is what pawl and the user have said since the model last spoke.
	Sent    []Message `json:"sent,omitempty"`
	Reply   *Message  `json:"reply,omitempty"`
	Failure *Failure  `json:"failure,omitempty"`

	Call    string  `json:"call,omitempty"`
	Outcome *Result `json:"outcome,omitempty"`
}

// A Recorder keeps a conversation in a file of JSON Lines, and beside it a log for
// people to read. It makes them at the first exchange. A nil Recorder keeps nothing.
type Recorder struct {
	Path     string
	Settings Settings

	system  string
	started bool
}

// Used reports whether anything has been recorded.
func (r *Recorder) Used() bool { return r != nil && r.started }

// Log returns the path of the readable log.
func (r *Recorder) Log() string { return strings.TrimSuffix(r.Path, ".jsonl") + ".log" }

// Outcome records what came of a call.
func (r *Recorder) Outcome(call Call, result Result) error {
	if r == nil {
		return nil
	}
	return r.add(entry{Call: call.Name, Outcome: &result})
}

func (r *Recorder) exchange(request Request, reply Message, err error) error {
	if r == nil {
		return nil
	}
	e := entry{Manifest: request.Manifest, Provider: r.Settings.Provider.Name, Parameters: request.Parameters, Reply: &reply}
	for _, tool := range request.Tools {
		e.Tools = append(e.Tools, tool.Name)
	}
	if request.System != r.system {
		e.System, r.system = request.System, request.System
	}
	for _, m := range slices.Backward(request.Messages) {
		if m.Role != User { // results are there already, as outcomes
			break
		}
		e.Sent = slices.Insert(e.Sent, 0, m)
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		e.Reply, e.Failure = nil, failure
	} else if err != nil {
		e.Reply, e.Failure = nil, &Failure{Kind: Rejected, Message: err.Error()}
	}
	return r.add(e)
}

func (r *Recorder) add(e entry) error {
	e.Version = 1
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return err
	}
	err := errors.Join(r.append(r.Path, line.String()), r.append(r.Log(), e.readable()))
	if r.started = true; err != nil {
		return fmt.Errorf("cannot keep the recording: %w", err)
	}
	return nil
}

func (r *Recorder) append(path, text string) error {
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if !r.started {
		flags |= os.O_TRUNC
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(r.Settings.Redact(text))
	return errors.Join(err, f.Close())
}

func (e entry) readable() string {
	var b strings.Builder
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&b, "=== %s\n%s\n\n", title, strings.TrimRight(text, "\n"))
		}
	}
	section(fmt.Sprintf("instructions (%s; %s %s; tools: %s)", e.Manifest, e.Provider, e.Model, strings.Join(e.Tools, ", ")), e.System)
	for _, m := range e.Sent {
		section("to the model", m.Text)
	}
	switch {
	case e.Reply != nil:
		section("from the model", e.Reply.Text)
		for _, call := range e.Reply.Calls {
			var input bytes.Buffer
			_ = json.Indent(&input, call.Input, "", "  ") // it was encoded a moment ago
			section("call of "+call.Name, input.String())
		}
	case e.Failure != nil:
		section("failure", e.Failure.Error())
	case e.Outcome.Refused:
		section(e.Call+" refused", e.Outcome.Text)
	default:
		section("result of "+e.Call, e.Outcome.Text)
	}
	return b.String()
}
