package report

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pawlspec/pawl/internal/event"
)

// streamed lists every type of line in the agent stream. After a change to one:
//
//	go test ./internal/report -run Schema -update
var streamed = []event.Event{
	event.RunStarted{},
	event.Example{},
	event.Listed{},
	Slow{},
	event.Mutant{},
	event.Shard{},
	event.Scenario{},
	event.Finding{},
	event.Check{},
	event.Note{},
	event.Text{},
	event.Wrote{},
	event.Approval{},
	event.Contract{},
	event.Red{},
	event.Next{},
	event.Fatal{},
	event.Summary{},
}

func enum[T ~string](into map[reflect.Type]*jsonschema.Schema, values ...T) {
	s := &jsonschema.Schema{Type: "string"}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	into[reflect.TypeFor[T]()] = s
}

// allowMore lets later versions add fields without breaking a reader that validates.
func allowMore(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	for _, p := range s.Properties {
		allowMore(p)
	}
	allowMore(s.Items)
}

func streamSchema(t *testing.T) *jsonschema.Schema {
	types := map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {}}
	enum(types, event.Passing, event.Failing, event.Error, event.Pending, event.Skipped, event.Risky, event.NotRun)
	enum(types, event.Build, event.Panic, event.Timeout, event.Race, event.Exit, event.Setup, event.Ambiguous)
	enum(types, event.Proven, event.Disproven, event.Unproven)
	enum(types, event.IsRed, event.Holds, event.Passes, event.NotRed)
	enum(types, event.CheckPassed, event.CheckFailed, event.CheckSkipped)
	enum(types, event.Killed, event.TimedOut, event.Survived, event.Uncovered, event.Invalid, event.Ignored)
	root := &jsonschema.Schema{
		Schema: "https://json-schema.org/draft/2020-12/schema",
		Title:  "One line of pawl's agent stream",
		Defs:   map[string]*jsonschema.Schema{},
	}
	for _, e := range streamed {
		s, err := jsonschema.ForType(reflect.TypeOf(e), &jsonschema.ForOptions{TypeSchemas: types})
		if err != nil {
			t.Fatal(err)
		}
		allowMore(s)
		s.Properties["v"] = &jsonschema.Schema{Const: new(any(event.Version))}
		s.Properties["event"] = &jsonschema.Schema{Const: new(any(e.Event()))}
		s.Required = append([]string{"v", "event"}, s.Required...)
		s.PropertyOrder = append([]string{"v", "event"}, s.PropertyOrder...)
		root.Defs[e.Event()] = s
		root.OneOf = append(root.OneOf, &jsonschema.Schema{Ref: "#/$defs/" + e.Event()})
	}
	return root
}

func TestSchemaIsPublished(t *testing.T) {
	text, err := json.MarshalIndent(streamSchema(t), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	golden(t, "../../docs/agent-stream.schema.json", string(text)+"\n")
}

func TestSchemaAcceptsTheStreamAndRefusesAWrongState(t *testing.T) {
	schema, err := streamSchema(t).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(line string) error {
		var value map[string]any
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			return err
		}
		return schema.Validate(value)
	}
	for _, verbose := range []bool{false, true} {
		for line := range strings.Lines(play(t, "agent", Options{Verbose: verbose, Profile: 1}, everything()...)) {
			if err := validate(line); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
	if validate(`{"v":1,"event":"check","check":"build","state":"fine"}`) == nil {
		t.Error("an unknown state passes")
	}
}
