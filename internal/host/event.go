package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Moment is a point at which a host calls pawl.
type Moment int

// The moments.
const (
	Unheeded   Moment = iota // one that pawl has no use for
	Start                    // of a session
	Prompt                   // the start of a turn
	Before                   // a tool call
	After                    // a tool call
	AgentStart               // of a sub-agent
	Stop                     // the end of a turn, or of a sub-agent's
	Reload                   // of a settings file that has changed
)

// A hook is a host's name for a moment.
type hook struct {
	event  string
	moment Moment
}

// An Event is one call of a hook.
type Event struct {
	Moment  Moment
	Session string
	Dir     string
	// Agent is the type of the sub-agent at work, if the host says, and AgentID which one it is.
	Agent, AgentID string
	// CallID is the same before and after one tool call.
	CallID string
	Tool   Tool
	// Started is the id of the sub-agent that the tool call began.
	Started string
	// Again is set on a stop that follows a refused one.
	Again bool
	// Waiting is set on a stop from which a running sub-agent will wake the agent.
	Waiting bool
	// File is the settings file of a Reload.
	File string

	name  string
	input json.RawMessage
}

// A Kind is a sort of tool.
type Kind int

// The kinds. A tool that pawl does not know is Other, and may write anything.
const (
	Other    Kind = iota
	Harmless      // changes no file
	Shell         // runs Command
	Write         // gives Path the content Text
	Replace       // makes Replacements in Path, or some other edit if there are none
	Patch         // applies Text, in Codex's format
	Delegate      // starts Agent, with Text as its prompt
	Message       // adds to the prompt of the sub-agent To
)

// A Tool is one tool call, in no host's form.
type Tool struct {
	Kind Kind
	// Dir is where it runs, if not in the event's folder.
	Dir          string
	Command      string
	Path, Text   string
	Replacements []Replacement
	// Agent is a type of sub-agent. To is the name or id of one.
	Agent, To string
}

// A Replacement puts New in the place of the first Old, or of every one.
type Replacement struct {
	Old, New string
	All      bool
}

// payload is what the hosts send. They agree on all but the names of events and tools.
type payload struct {
	Event    string          `json:"hook_event_name"`
	Session  string          `json:"session_id"`
	Cwd      string          `json:"cwd"`
	Agent    string          `json:"agent_type,omitempty"`
	AgentID  string          `json:"agent_id,omitempty"`
	Tool     string          `json:"tool_name,omitempty"`
	Input    json.RawMessage `json:"tool_input,omitempty"`
	CallID   string          `json:"tool_use_id,omitempty"`
	Response json.RawMessage `json:"tool_response,omitempty"`
	Again    bool            `json:"stop_hook_active,omitempty"`
	File     string          `json:"file_path,omitempty"`
	Tasks    []task          `json:"background_tasks,omitempty"`
}

type task struct{ Type, Status string }

// Decode reads a hook's payload. With an error, the event holds what could be read.
func (h Host) Decode(data []byte) (Event, error) {
	var p payload
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte(bom)), &p)
	e := Event{
		Session: p.Session, Dir: p.Cwd, Agent: p.Agent, AgentID: p.AgentID, Again: p.Again, File: p.File,
		CallID: cmp.Or(p.CallID, p.Tool+string(p.Input)), name: p.Event, input: p.Input,
		Waiting: p.AgentID == "" && slices.Contains(p.Tasks, task{"subagent", "running"}),
	}
	if i := slices.IndexFunc(h.hooks, func(k hook) bool { return k.event == p.Event }); i >= 0 {
		e.Moment = h.hooks[i].moment
	}
	switch {
	case err != nil:
		return e, err
	case p.Event == "":
		return e, errors.New("it has no hook_event_name")
	case e.Moment == Unheeded && slices.ContainsFunc(All(), func(other Host) bool { return slices.Contains(other.hooks, hook{p.Event, Before}) }):
		return e, fmt.Errorf("%s sends no %s event; the hook names the wrong host", h.Title, p.Event)
	case e.Moment != Before && e.Moment != After:
		return e, nil
	case p.Tool == "":
		return e, errors.New("it has no tool_name")
	}
	if e.Tool, err = h.tool(p.Tool, input{p.Input}); err != nil {
		return e, fmt.Errorf("the input of %s: %w", p.Tool, err)
	}
	if e.Tool.Kind == Delegate {
		e.Started = startedBy(p.Response)
	}
	return e, nil
}

// startedBy finds the id of a new sub-agent. Codex sends its JSON inside a string.
func startedBy(response json.RawMessage) string {
	var text string
	if json.Unmarshal(response, &text) == nil {
		response = []byte(text)
	}
	var ids struct {
		Snake string `json:"agent_id"`
		Camel string `json:"agentId"`
	}
	_ = json.Unmarshal(response, &ids) // other hosts give none
	return cmp.Or(ids.Snake, ids.Camel)
}

// input is a tool's arguments. Only those of a tool that pawl knows are read, since others have any shape.
type input struct{ raw json.RawMessage }

// arguments has the fields of all the hosts' tools. encoding/json ignores case, but not underscores.
type arguments struct {
	Command, Content, Prompt, Message, PatchText, Workdir, To, Target, Name, ID string
	FilePath, OldString, NewString                                              string
	ReplaceAll                                                                  bool

	Path     string      `json:"file_path"`
	Notebook string      `json:"notebook_path"`
	DirPath  string      `json:"dir_path"`
	Old      string      `json:"old_string"`
	New      string      `json:"new_string"`
	All      bool        `json:"replace_all"`
	Multiple bool        `json:"allow_multiple"`
	Subagent string      `json:"subagent_type"`
	Agent    string      `json:"agent_type"`
	Named    string      `json:"agent_name"`
	Task     string      `json:"task_id"`
	Edits    []arguments `json:"edits"`
}

// as reads the arguments into a tool, and checks that it has what its kind needs.
func (in input) as(build func(arguments) Tool) (Tool, error) {
	var a arguments
	if err := json.Unmarshal(in.raw, &a); err != nil {
		return Tool{}, err
	}
	t := build(a)
	switch {
	case (t.Kind == Write || t.Kind == Replace) && t.Path == "":
		return t, errors.New("it names no file")
	case t.Kind == Shell && t.Command == "", t.Kind == Patch && t.Text == "":
		return t, errors.New("it has no command")
	}
	return t, nil
}

// replace reads an edit, or a list of them.
func replace(a arguments) Tool {
	t := Tool{Kind: Replace, Path: cmp.Or(a.Path, a.FilePath)}
	if len(a.Edits) == 0 {
		a.Edits = []arguments{a}
	}
	for _, e := range a.Edits {
		t.Replacements = append(t.Replacements, Replacement{cmp.Or(e.Old, e.OldString), cmp.Or(e.New, e.NewString), e.All || e.ReplaceAll || e.Multiple})
	}
	return t
}

func write(a arguments) Tool {
	return Tool{Kind: Write, Path: cmp.Or(a.Path, a.FilePath), Text: a.Content}
}

func run(a arguments) Tool {
	return Tool{Kind: Shell, Command: a.Command, Dir: cmp.Or(a.DirPath, a.Workdir)}
}

// harmlessIf is a harmless tool if its name is in the list, and otherwise one that pawl does not know.
func harmlessIf(name, list string) (Tool, error) {
	if slices.Contains(strings.Fields(list), name) {
		return Tool{Kind: Harmless}, nil
	}
	return Tool{}, nil
}

// An Answer is pawl's reply to an event. With nothing set, the agent goes on.
type Answer struct {
	// Refusal stops the move, and tells the agent why.
	Refusal string
	// ForAgent is added to what the agent knows, and ForPerson is shown to the person.
	ForAgent, ForPerson string
	// Prompt replaces the prompt of the sub-agent that is about to start.
	Prompt string
}

type reply struct {
	ForPerson string    `json:"systemMessage,omitempty"`
	Specific  *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event    string                     `json:"hookEventName"`
	ForAgent string                     `json:"additionalContext,omitempty"`
	Decision string                     `json:"permissionDecision,omitempty"`
	Updated  map[string]json.RawMessage `json:"updatedInput,omitempty"`
	Input    map[string]json.RawMessage `json:"tool_input,omitempty"`
}

// newInput gives all of a call's arguments again: Gemini CLI does not merge them, whatever its manual says.
func newInput(in map[string]json.RawMessage, prompt json.RawMessage) specific {
	in["prompt"] = prompt
	return specific{Input: in}
}

// ExitRefused is the exit code by which a hook refuses. The reason is on standard error.
const ExitRefused = 2

// Encode returns the standard output for an answer that is not a refusal.
func (h Host) Encode(e Event, a Answer) []byte {
	if a == (Answer{}) {
		return nil
	}
	var s specific
	if a.Prompt != "" {
		var in map[string]json.RawMessage
		if _ = json.Unmarshal(e.input, &in); in == nil { // Decode has read it
			in = map[string]json.RawMessage{}
		}
		s = h.rewrite(in, marshal(a.Prompt))
	}
	r := reply{ForPerson: a.ForPerson}
	if s.Event, s.ForAgent = e.name, a.ForAgent; a.ForAgent != "" || a.Prompt != "" {
		r.Specific = &s
	}
	return append(marshal(r), '\n')
}

// marshal is for the types of this package, which cannot fail to encode.
func marshal[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
