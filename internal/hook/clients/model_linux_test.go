package clients

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// object is JSON of a provider's or a tool's own shape.
type object = map[string]any

// A move is one answer of the model: a tool call, or without a tool the end of its turn.
type move struct {
	tool, namespace string
	input           any
	item            object // sent as it is, in OpenAI's protocol
}

// A step is a move, and what the model must have been told since its last one.
type step struct {
	told, notTold string
	// move is given the submatches of told.
	move func(match []string) move
}

// A model plays a script for each agent. A sub-agent is known by a phrase of its instructions.
type model struct {
	t       *testing.T
	mu      sync.Mutex
	scripts map[string][]step
	last    map[string]string
	turns   int
}

const mainAgent = ""

func (m *model) next(request string) move {
	m.mu.Lock()
	defer m.mu.Unlock()
	agent := mainAgent
	for phrase := range m.scripts {
		if phrase != mainAgent && strings.Contains(request, phrase) {
			agent = phrase
		}
	}
	m.turns++
	previous := m.last[agent]
	if m.last[agent] = request; len(m.scripts[agent]) == 0 {
		return move{}
	}
	s := m.scripts[agent][0]
	m.scripts[agent] = m.scripts[agent][1:]
	// A request repeats the conversation, so what is new is there once more than before.
	told := regexp.MustCompile(s.told)
	matches, tail := told.FindAllStringSubmatch(request, -1), news(previous, request)
	if s.told != "" && len(matches) <= len(told.FindAllString(previous, -1)) {
		m.t.Errorf("the model was not told %q. It was told:\n%s", s.told, tail)
		return move{}
	}
	if s.notTold != "" && strings.Count(request, s.notTold) > strings.Count(previous, s.notTold) {
		m.t.Errorf("the model was told %q:\n%s", s.notTold, tail)
	}
	return s.move(matches[len(matches)-1])
}

// news is the part of a request from where it departs from the one before.
func news(previous, request string) string {
	i := 0
	for i < min(len(previous), len(request)) && previous[i] == request[i] {
		i++
	}
	return request[i:min(len(request), i+6000)]
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct{ Tools []json.RawMessage }
	if json.Unmarshal(body, &request) != nil || strings.Contains(strings.ToLower(r.URL.Path), "count") {
		http.NotFound(w, r)
		return
	}
	var mv move
	if len(request.Tools) > 0 { // and not a request for a title
		mv = m.next(string(body))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, data object) {
		if kind != "" {
			data["type"] = kind
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(data))
	}
	id := fmt.Sprintf("call_%d", len(body))
	switch {
	case strings.HasSuffix(r.URL.Path, "/messages"):
		anthropic(send, id, mv)
	case strings.HasSuffix(r.URL.Path, "/responses"):
		openAI(send, id, mv)
	default:
		google(send, mv)
	}
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

const farewell = "I have finished."

func anthropic(send func(string, object), id string, mv move) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": farewell}, "end_turn"
	if mv.tool != "" {
		block = object{"type": "tool_use", "id": id, "name": mv.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(mv.input)}, "tool_use"
	}
	send("message_start", object{"message": object{"id": "m" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}})
	send("content_block_start", object{"index": 0, "content_block": block})
	send("content_block_delta", object{"index": 0, "delta": delta})
	send("content_block_stop", object{"index": 0})
	send("message_delta", object{"delta": object{"stop_reason": reason}, "usage": usage})
	send("message_stop", object{})
}

func openAI(send func(string, object), id string, mv move) {
	item := object{"type": "function_call", "call_id": id, "name": mv.tool, "arguments": encode(mv.input)}
	switch text, custom := mv.input.(string); {
	case mv.item != nil:
		item = mv.item
	case mv.tool == "":
		item = object{"type": "message", "role": "assistant", "id": "m" + id, "content": []object{{"type": "output_text", "text": farewell}}}
	case custom:
		item = object{"type": "custom_tool_call", "call_id": id, "name": mv.tool, "input": text}
	case mv.namespace != "":
		item["namespace"] = mv.namespace
	}
	send("response.created", object{"response": object{"id": "r" + id}})
	send("response.output_item.done", object{"item": item})
	send("response.completed", object{"response": object{"id": "r" + id, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}})
}

func google(send func(string, object), mv move) {
	part := object{"text": farewell}
	if mv.tool != "" {
		part = object{"functionCall": object{"name": mv.tool, "args": mv.input}}
	}
	send("", object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}})
}
