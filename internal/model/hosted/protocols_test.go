package hosted

import (
	"encoding/json"
	"strings"
)

// A dialect is one provider's side of the wire, as its API reference gives it.
type dialect struct {
	provider string
	base     string // the path of the base URL
	path     string
	keyIn    string // "Header: prefix"
	// calling reasons, says "Let me look.", and calls read_file on a.go.
	calling string
	// done says "Done."
	done string
	// cutOff reaches the token limit inside a call.
	cutOff string
	// broken reports an overload after the response has begun.
	broken string
	// effort is in a request made with effort "max", and returned is in the one after calling.
	effort   string
	returned []string
	errors   map[string]response
}

type response struct {
	status int
	header string // "Name: value"
	body   string
}

func ok(body string) response {
	return response{status: 200, header: "Content-Type: text/event-stream", body: body}
}

// named frames events under their "type", as Anthropic and OpenAI's Responses do.
func named(events ...string) string {
	var b strings.Builder
	for _, e := range events {
		var head struct{ Type string }
		if err := json.Unmarshal([]byte(e), &head); err != nil {
			panic(e)
		}
		b.WriteString("event: " + head.Type + "\ndata: " + e + "\n\n")
	}
	return b.String()
}

func bare(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func anthropicDialect() dialect {
	const start = `{"type":"message_start","message":{"id":"msg_1","type":"message","role":"assistant","content":[],"model":"m","stop_reason":null,"usage":{"input_tokens":9,"output_tokens":1}}}`
	end := func(reason string) string {
		return named(`{"type":"message_delta","delta":{"stop_reason":"`+reason+`"},"usage":{"output_tokens":9}}`, `{"type":"message_stop"}`)
	}
	failure := func(status int, header, kind, message string) response {
		return response{status, header, `{"type":"error","error":{"type":"` + kind + `","message":"` + message + `"}}`}
	}
	return dialect{
		provider: "anthropic", path: "/v1/messages", keyIn: "X-Api-Key: ",
		calling: named(start,
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hmm."}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"SIGNED"}}`,
			`{"type":"content_block_stop","index":0}`, `{"type":"ping"}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Let me "}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"look."}}`,
			`{"type":"content_block_stop","index":1}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"call_1","name":"read_file","input":{}}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"path\":"}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"\"a.go\"}"}}`,
			`{"type":"content_block_stop","index":2}`) + end("tool_use"),
		done: named(start, `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Done."}}`, `{"type":"content_block_stop","index":0}`) + end("end_turn"),
		cutOff: named(start, `{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"call_1","name":"read_file","input":{}}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"path\":\"a"}}`, `{"type":"content_block_stop","index":0}`) + end("max_tokens"),
		broken:   named(start, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
		effort:   `"output_config":{"effort":"max"}`,
		returned: []string{`"signature":"SIGNED"`, `"thinking":"Hmm."`, `"tool_use_id":"call_1"`},
		errors: map[string]response{
			"key":      failure(401, "", "authentication_error", "invalid x-api-key"),
			"model":    failure(404, "", "not_found_error", "model: m"),
			"rate":     failure(429, "Retry-After: 7", "rate_limit_error", "This request would exceed your rate limit"),
			"overload": failure(529, "", "overloaded_error", "Overloaded"),
			"long":     failure(400, "", "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"),
			"credit":   failure(400, "", "invalid_request_error", "Your credit balance is too low to access the Anthropic API."),
		},
	}
}

func openaiError(status int, header, kind, code, message string) response {
	return response{status, header, `{"error":{"message":"` + message + `","type":"` + kind + `","param":null,"code":"` + code + `"}}`}
}

func openaiDialect() dialect {
	const start = `{"type":"response.created","response":{"id":"resp_1","status":"in_progress"}}`
	const completed = `{"type":"response.completed","response":{"id":"resp_1","status":"completed","usage":{"input_tokens":9,"output_tokens":9}}}`
	const call = `{"type":"response.output_item.added","output_index":1,"item":{"type":"function_call","id":"fc_1","call_id":"call_1","name":"read_file","arguments":""}}`
	say := func(pieces ...string) string {
		events := []string{start, `{"type":"response.output_item.added","output_index":0,"item":{"type":"message","id":"msg_1","role":"assistant","content":[]}}`}
		for _, piece := range pieces {
			events = append(events, `{"type":"response.output_text.delta","item_id":"msg_1","output_index":0,"content_index":0,"delta":"`+piece+`"}`)
		}
		return named(append(events, `{"type":"response.output_item.done","output_index":0,"item":{"type":"message","id":"msg_1","role":"assistant","content":[]}}`)...)
	}
	return dialect{
		provider: "openai", base: "/v1", path: "/v1/responses", keyIn: "Authorization: Bearer ",
		calling: say("Let me ", "look.") + named(call,
			`{"type":"response.function_call_arguments.delta","item_id":"fc_1","output_index":1,"delta":"{\"path\":\"a.go\"}"}`,
			`{"type":"response.output_item.done","output_index":1,"item":{"type":"function_call","id":"fc_1","call_id":"call_1","name":"read_file","arguments":"{\"path\":\"a.go\"}"}}`, completed),
		done: say("Done.") + named(completed),
		cutOff: named(start, call, `{"type":"response.function_call_arguments.delta","item_id":"fc_1","output_index":1,"delta":"{\"path\":\"a"}`,
			`{"type":"response.incomplete","response":{"id":"resp_1","status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}}}`),
		broken:   named(start, `{"type":"response.failed","response":{"id":"resp_1","status":"failed","error":{"code":"server_error","message":"The model failed to generate a response."}}}`),
		effort:   `"reasoning":{"effort":"xhigh"}`,
		returned: []string{`"type":"function_call_output"`, `"call_id":"call_1"`, `"store":false`},
		errors: map[string]response{
			"key":      openaiError(401, "", "invalid_request_error", "invalid_api_key", "Incorrect API key provided: "+dummyKey),
			"model":    openaiError(400, "", "invalid_request_error", "model_not_found", "The requested model 'm' does not exist."),
			"rate":     openaiError(429, "Retry-After-Ms: 7000", "requests", "rate_limit_exceeded", "Rate limit reached"),
			"overload": openaiError(503, "", "server_error", "", "The engine is currently overloaded, please try again later"),
			"long":     openaiError(400, "", "invalid_request_error", "context_length_exceeded", "Your input exceeds the context window of this model."),
			"credit":   openaiError(429, "", "insufficient_quota", "insufficient_quota", "You exceeded your current quota"),
		},
	}
}

func googleDialect() dialect {
	chunk := func(part, finish string) string {
		return `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"index":0` + finish + `}]}`
	}
	failure := func(status int, name, message, details string) response {
		code, _ := json.Marshal(status)
		return response{status, "", `{"error":{"code":` + string(code) + `,"message":"` + message + `","status":"` + name + `","details":[` + details + `]}}`}
	}
	overload := failure(503, "UNAVAILABLE", "The model is overloaded. Please try again later.", "")
	return dialect{
		provider: "google", path: "/v1beta/models/gemini-3.5-flash:streamGenerateContent", keyIn: "X-Goog-Api-Key: ",
		calling: bare(chunk(`{"text":"Let me "}`, ""), chunk(`{"text":"look."}`, ""),
			chunk(`{"functionCall":{"name":"read_file","args":{"path":"a.go"}},"thoughtSignature":"/v8AgQ=="}`, `,"finishReason":"STOP"`)),
		done:     bare(chunk(`{"text":"Done."}`, `,"finishReason":"STOP"`)),
		cutOff:   bare(chunk(`{"text":"Let me"}`, `,"finishReason":"MAX_TOKENS"`)),
		broken:   bare(chunk(`{"text":"Let"}`, "")) + overload.body + "\n\n",
		effort:   `"thinkingLevel":"HIGH"`,
		returned: []string{`"name":"read_file"},"thoughtSignature":"/v8AgQ=="`, `"functionResponse"`},
		errors: map[string]response{
			"key":      failure(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", `{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"API_KEY_INVALID"}`),
			"model":    failure(404, "NOT_FOUND", "models/m is not found for API version v1beta", ""),
			"rate":     failure(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota", `{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"7s"}`),
			"overload": overload,
			"long":     failure(400, "INVALID_ARGUMENT", "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).", ""),
		},
	}
}

// chatDialect is Chat Completions. reasoning is the field of a delta that holds the model's thoughts.
func chatDialect(provider, reasoning, effort string, errors map[string]response) dialect {
	chunk := func(delta, finish string) string {
		return `{"id":"c1","object":"chat.completion.chunk","model":"m","choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + `}]}`
	}
	call := chunk(`{"tool_calls":[{"index":0,"id":"call_1","type":"function","function":{"name":"read_file","arguments":"{\"path\":"}}]}`, "null")
	return dialect{
		provider: provider, base: "/v1", path: "/v1/chat/completions", keyIn: "Authorization: Bearer ",
		calling: ": keep-alive\n\n" + bare(chunk(`{"role":"assistant","`+reasoning+`":"Hm"}`, "null"), chunk(`{"`+reasoning+`":"m."}`, "null"),
			chunk(`{"content":"Let me "}`, "null"), chunk(`{"content":"look.","`+reasoning+`":null}`, "null"), call,
			chunk(`{"tool_calls":[{"index":0,"function":{"arguments":"\"a.go\"}"}}]}`, "null"), chunk(`{}`, `"tool_calls"`), "[DONE]"),
		done:     bare(chunk(`{"role":"assistant","content":"Done."}`, "null"), chunk(`{}`, `"stop"`), "[DONE]"),
		cutOff:   bare(call, chunk(`{}`, `"length"`), "[DONE]"),
		broken:   bare(chunk(`{"content":"Let"}`, "null"), `{"error":{"message":"try later","type":"server_error"}}`),
		effort:   `"reasoning_effort":"` + effort + `"`,
		returned: []string{`"reasoning_content":"Hmm."`, `"tool_call_id":"call_1"`},
		errors:   errors,
	}
}

func dialects() []dialect {
	grok := func(status int, header, message string) response {
		return response{status, header, `{"code":"Client specified an invalid argument","error":"` + message + `"}`}
	}
	return []dialect{
		anthropicDialect(), openaiDialect(), googleDialect(),
		chatDialect("grok", "reasoning_content", "high", map[string]response{
			"key":      grok(400, "", "Incorrect API key provided: du***ey."),
			"model":    grok(404, "", "The model m does not exist or your team does not have access to it."),
			"rate":     grok(429, "Retry-After: 7", "Too many requests"),
			"overload": {status: 503, body: "<html>upstream connect error</html>"},
			"long":     grok(400, "", "This model's maximum prompt length is 256000 but the request contains 300000 tokens."),
		}),
		chatDialect("deepseek", "reasoning_content", "max", map[string]response{
			"key":      openaiError(401, "", "authentication_error", "invalid_request_error", "Authentication Fails"),
			"model":    openaiError(400, "", "invalid_request_error", "invalid_request_error", "Model Not Exist"),
			"rate":     openaiError(429, "Retry-After: 7", "rate_limit_error", "", "Rate Limit Reached"),
			"overload": openaiError(503, "", "service_unavailable_error", "", "Server Overloaded"),
			"long":     openaiError(400, "", "invalid_request_error", "invalid_request_error", "This model's maximum context length is 131072 tokens."),
			"credit":   openaiError(402, "", "unknown_error", "invalid_request_error", "Insufficient Balance"),
		}),
		chatDialect("ollama", "reasoning", "high", map[string]response{
			"model":    openaiError(404, "", "api_error", "", "model 'm' not found"),
			"overload": openaiError(503, "", "api_error", "", "server busy, please try again.  maximum pending requests exceeded"),
		}),
	}
}
