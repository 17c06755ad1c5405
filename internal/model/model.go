// Package model owns talking to a language model: which one the user chose, what a
// conversation is made of, the manifests that shape it, and its recording and replay.
// The providers' clients are in package hosted, which is slow to compile and link.
package model

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// A Client answers one request. It passes prose to stream as it arrives.
type Client interface {
	Send(ctx context.Context, r Request, stream func(text string)) (Message, error)
}

// A Request is a conversation so far, with what the model may do next.
type Request struct {
	// Manifest is the name of the manifest that the request was composed from.
	Manifest string
	System   string
	Messages []Message
	Tools    []Tool
	Parameters
}

// Parameters choose a model and how it answers. A zero field leaves the choice to others.
type Parameters struct {
	Model       string   `yaml:"model" json:"model,omitempty"`
	Effort      string   `yaml:"effort" json:"effort,omitempty"`
	MaxTokens   int      `yaml:"max_tokens" json:"max_tokens,omitempty"`
	Temperature *float64 `yaml:"temperature" json:"temperature,omitempty"`
}

// Role is who a message is from.
type Role string

// The roles. A message from Tools holds the results of the calls before it.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tools     Role = "tools"
)

// A Message is one party's turn to speak.
type Message struct {
	Role    Role     `json:"role,omitempty"`
	Text    string   `json:"text,omitempty"`
	Calls   []Call   `json:"calls,omitempty"`
	Results []Result `json:"results,omitempty"`
	// Aside marks a message of pawl's own within a turn, such as a correction.
	Aside bool `json:"aside,omitempty"`
	// Native is the message as its client keeps it. Providers sign a model's
	// reasoning, and want it back unchanged with the results of its calls.
	Native any `json:"-"`
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// A Call is the model's use of a tool.
type Call struct {
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

// A Result is what a call came to.
type Result struct {
	ID      string `json:"id,omitempty"`
	Text    string `json:"text"`
	Refused bool   `json:"refused,omitempty"`
}

// Trouble is a kind of failure, as far as it decides what to do next.
type Trouble string

// The kinds of failure.
const (
	RateLimited Trouble = "rate_limited"
	Overloaded  Trouble = "overloaded"
	Dropped     Trouble = "dropped"  // the stream ended early
	Silent      Trouble = "silent"   // nothing arrived for too long
	CutOff      Trouble = "cut_off"  // the reply reached max_tokens
	TooLong     Trouble = "too_long" // the request is larger than the model's context
	Filtered    Trouble = "filtered"
	BadKey      Trouble = "bad_key"
	NoCredit    Trouble = "no_credit"
	NoSuchModel Trouble = "no_such_model"
	Unreachable Trouble = "unreachable"
	Rejected    Trouble = "rejected"
)

// A Failure is a request that brought no usable reply.
type Failure struct {
	Kind    Trouble `json:"kind"`
	Message string  `json:"message,omitempty"`
	// Wait is how long the provider asked to be left alone.
	Wait time.Duration `json:"-"`
}

func (f *Failure) Error() string {
	return strings.TrimSuffix(strings.ReplaceAll(string(f.Kind), "_", " ")+": "+f.Message, ": ")
}
