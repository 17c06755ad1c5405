package pair

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pawlspec/pawl/internal/model"
	"github.com/pawlspec/pawl/internal/pair/console"
	"github.com/pawlspec/pawl/internal/prompts"
)

// A tool is something that a model may call.
type tool struct {
	model.Tool
	run func(context.Context, json.RawMessage) (outcome, error)
}

// An outcome is what a call came to. A tool's error is told to the model, unless it is a halt.
type outcome struct {
	text string
	// settled means that the answer is no longer due, and last that the model is not asked again.
	settled, last bool
}

// A halt is an error that ends the exchange.
type halt struct{ error }

func (h halt) Unwrap() error { return h.error }

// newTool makes a tool whose input has the schema of I.
func newTool[I any](name, description string, run func(context.Context, I) (outcome, error)) tool {
	schema, err := jsonschema.For[I](nil)
	if err != nil {
		panic(err) // I is one of this package's own structs
	}
	plainTypes(schema)
	encoded, _ := json.Marshal(schema)
	return tool{model.Tool{Name: name, Description: description, Schema: encoded}, func(ctx context.Context, raw json.RawMessage) (outcome, error) {
		var input I
		var given map[string]json.RawMessage
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err := errors.Join(decoder.Decode(&input), json.Unmarshal(raw, &given)); err != nil {
			return outcome{}, fmt.Errorf("the input does not fit the tool's schema: %w", err)
		}
		for _, field := range schema.Required {
			if given[field] == nil {
				return outcome{}, fmt.Errorf("the input lacks %q", field)
			}
		}
		return run(ctx, input)
	}}
}

// plainTypes turns "null or array" into "array", which is all that Gemini takes.
func plainTypes(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) > 0 {
		s.Type, s.Types = s.Types[len(s.Types)-1], nil
	}
	plainTypes(s.Items)
	for _, property := range s.Properties {
		plainTypes(property)
	}
}

// An exchange is one thing asked of the model, however many requests it takes.
type exchange struct {
	manifest string
	ground   ground
	// tools are those that the manifest may choose from, beside the ones that read.
	tools []tool
	// answer is the tool whose call is due. Without one, the model answers in prose.
	answer *tool
	// earlier is the conversation that this continues, if any.
	earlier *model.Request
	ask     string
	// correct returns what to tell a model whose prose will not do, or "".
	correct func(prose string) string
}

const (
	maxRequests = 25
	maxRefusals = 3
)

// manifest reads a manifest, with the project's override, and returns the tools that it chooses.
func (p *Pair) manifest(x exchange) (model.Manifest, map[string]tool, error) {
	name, origin := x.manifest+".md", path.Join(prompts.Dir, x.manifest+".md")
	builtin, errBuiltin := prompts.Builtin(name)
	own, errOwn := prompts.Text(p.project.Root, name)
	m, err := model.Manifest{Name: x.manifest}.Override(name, builtin)
	if err = errors.Join(errBuiltin, errOwn, err); err != nil {
		return m, nil, err
	}
	if m, err = m.Override(origin, []byte(own)); err != nil {
		return m, nil, err
	}
	tools, answer := map[string]tool{}, model.Prose
	for _, t := range append(readingTools(x.ground.view), x.tools...) {
		tools[t.Name] = t
	}
	if x.answer != nil {
		answer = x.answer.Name
	}
	if err := m.Within(origin, slices.Sorted(maps.Keys(tools)), answer, groundingNames()); err != nil {
		return m, nil, err
	}
	if maps.DeleteFunc(tools, func(name string, _ tool) bool { return !slices.Contains(m.Tools, name) }); x.answer != nil {
		tools[answer] = *x.answer
	}
	return m, tools, nil
}

// converse is the pipeline that every use of a model goes through.
func (p *Pair) converse(ctx context.Context, x exchange) error {
	m, tools, err := p.manifest(x)
	if err != nil {
		return err
	}
	r := x.earlier
	if r == nil {
		r = &model.Request{}
	}
	r.Manifest, r.System, r.Parameters, r.Tools = m.Name, m.Text+p.grounding(ctx, m.Grounding, x.ground), p.link.Settings.For(m.Parameters), nil
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		r.Tools = append(r.Tools, tools[name].Tool)
	}
	r.Messages = append(r.Messages, model.Message{Role: model.User, Text: x.ask})
	t := turn{Pair: p, tools: tools, due: x.answer != nil}
	listener := model.Listener{Text: p.Console.Stream, Notice: func(text string) { p.Console.Say(console.Warn, text) }}
	corrected := false
	for range maxRequests {
		reply, err := p.link.Ask(ctx, r, listener)
		p.onModel(err)
		if p.Console.Stream(""); err != nil {
			return err
		}
		if len(reply.Calls) > 0 {
			results, err := t.call(ctx, reply.Calls)
			if r.Messages = append(r.Messages, model.Message{Role: model.Tools, Results: results}); err != nil || t.over {
				return err
			}
			continue
		}
		correction := ""
		if t.due {
			correction = "Words are not read here. Answer now with one call of " + x.answer.Name + "."
		} else if x.correct != nil {
			correction = x.correct(reply.Text)
		}
		switch {
		case t.due && corrected:
			return fmt.Errorf("the model answered twice without calling %s; try again, or set ai.model to one that uses tools well", x.answer.Name)
		case correction == "" || corrected:
			if reply.Text == "" && !t.called {
				p.say(console.Faint, "(the model said nothing)")
			}
			return nil
		}
		corrected = true
		r.Messages = append(r.Messages, model.Message{Role: model.User, Text: correction, Aside: true})
	}
	return fmt.Errorf("the model has not finished after %d requests; ask for something smaller", maxRequests)
}

// A turn is the state of an exchange.
type turn struct {
	*Pair
	tools             map[string]tool
	due, over, called bool
	refusals          int
}

// call runs a reply's calls. Each gets a result whatever happens, or the conversation could not go on.
func (t *turn) call(ctx context.Context, calls []model.Call) (results []model.Result, stop error) {
	t.called = true
	for _, call := range calls {
		var o outcome
		tool, known := t.tools[call.Name]
		err := fmt.Errorf("you have no tool named %q", call.Name)
		skipped := t.over || stop != nil
		if skipped {
			err = errors.New("not run: the turn is over")
		} else if known {
			o, err = tool.run(ctx, call.Input)
		}
		result := model.Result{ID: call.ID, Text: o.text}
		h, halted := errors.AsType[halt](err)
		switch {
		case err == nil:
			t.due, t.over = t.due && !o.settled, o.last
		case skipped:
		case halted:
			stop = h.error
		case ctx.Err() != nil:
			stop = ctx.Err()
		case !isReading(call.Name):
			t.say(console.Warn, "pawl refused the model's %s: %v", call.Name, err)
			if t.refusals++; t.refusals == maxRefusals {
				stop = fmt.Errorf("the model was refused %d times, so pawl has stopped asking", maxRefusals)
			}
		}
		if err != nil {
			result.Text, result.Refused = err.Error(), true
		}
		if err := t.link.Recorder.Outcome(call, result); stop == nil {
			stop = err
		}
		results = append(results, result)
	}
	return results, stop
}
