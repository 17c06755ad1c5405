// Package hosted holds the providers' real clients. It alone imports the model
// library, and only the command line imports it, so that nothing else has to link that.
package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"strings"
	"time"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/google"
	"charm.land/fantasy/providers/openai"
	"charm.land/fantasy/providers/openaicompat"

	"github.com/pawlspec/pawl/internal/model"
)

type client struct {
	model.Settings
	// patience is how long a provider may send nothing at all.
	patience time.Duration
}

// New returns the client of the provider that the settings name. It makes no connection yet.
func New(s model.Settings) model.Client {
	log.SetOutput(io.Discard) // the Gemini client logs the errors that it also returns, over pawl's screen
	return client{s, 5 * time.Minute}
}

func (c client) Send(ctx context.Context, r model.Request, stream func(string)) (model.Message, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &wire{provider: c.Provider.Name, patience: c.patience}
	w.alarm = time.AfterFunc(c.patience, func() {
		stop(&model.Failure{Kind: model.Silent, Message: "nothing arrived for " + c.patience.String()})
	})
	defer w.alarm.Stop()
	reply, err := c.send(ctx, &http.Client{Transport: w}, r, stream)
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return reply, context.Cause(ctx)
	case w.failure != nil:
		return reply, w.failure
	}
	return reply, streamFailure(err)
}

func (c client) send(ctx context.Context, over *http.Client, r model.Request, stream func(string)) (model.Message, error) {
	provider, err := c.provider(over)
	if err != nil {
		return model.Message{}, err
	}
	llm, err := provider.LanguageModel(ctx, r.Model)
	if err != nil {
		return model.Message{}, err
	}
	call := fantasy.Call{Prompt: prompt(r), MaxOutputTokens: new(int64(r.MaxTokens)), Temperature: r.Temperature}
	for _, tool := range r.Tools {
		t := fantasy.FunctionTool{Name: tool.Name, Description: tool.Description}
		if err := json.Unmarshal(tool.Schema, &t.InputSchema); err != nil {
			return model.Message{}, err
		}
		if required, ok := t.InputSchema["required"].([]any); ok { // the library takes only []string
			names := make([]string, len(required))
			for i, name := range required {
				names[i], _ = name.(string)
			}
			t.InputSchema["required"] = names
		}
		call.Tools = append(call.Tools, t)
	}
	if r.Effort != "" {
		call.Temperature, call.ProviderOptions = nil, c.effort(r.Parameters)
	}
	parts, err := llm.Stream(ctx, call)
	if err != nil {
		return model.Message{}, err
	}
	return collect(parts, stream)
}

func (c client) provider(over *http.Client) (fantasy.Provider, error) {
	// Given no key, the client would send OPENAI_API_KEY to whoever this is.
	key := cmp.Or(c.Key, "none")
	switch c.Provider.Protocol {
	case model.Messages:
		return anthropic.New(anthropic.WithAPIKey(key), anthropic.WithBaseURL(strings.TrimSuffix(strings.TrimRight(c.BaseURL, "/"), "/v1")), anthropic.WithHTTPClient(over))
	case model.Responses:
		return openai.New(openai.WithAPIKey(key), openai.WithBaseURL(c.BaseURL), openai.WithHTTPClient(over),
			openai.WithUseResponsesAPI(), openai.WithResponsesAPIFunc(func(string) bool { return true }))
	case model.GenerateContent:
		return google.New(google.WithGeminiAPIKey(key), google.WithBaseURL(c.BaseURL), google.WithHTTPClient(over))
	}
	return openaicompat.New(openaicompat.WithAPIKey(key), openaicompat.WithBaseURL(c.BaseURL), openaicompat.WithHTTPClient(over))
}

// effort sets each protocol's own control. Older models take a budget of tokens, not a level.
func (c client) effort(p model.Parameters) fantasy.ProviderOptions {
	level := c.Provider.Effort(p.Effort)
	budget := max(1024, min(map[string]int64{"low": 1024, "medium": 4096, "high": 8192, "max": 24576}[p.Effort], int64(p.MaxTokens)*3/4))
	switch c.Provider.Protocol {
	case model.Messages:
		if mentions(p.Model, "claude-3", "-4-0", "-4-1", "-4-5", "-4-2025") {
			return anthropic.NewProviderOptions(&anthropic.ProviderOptions{Thinking: &anthropic.ThinkingProviderOption{BudgetTokens: budget}})
		}
		return anthropic.NewProviderOptions(&anthropic.ProviderOptions{Effort: new(anthropic.Effort(level))})
	case model.Responses:
		return openai.NewResponsesProviderOptions(&openai.ResponsesProviderOptions{ReasoningEffort: new(openai.ReasoningEffort(level))})
	case model.GenerateContent:
		thinking := &google.ThinkingConfig{ThinkingLevel: &level}
		if strings.HasPrefix(p.Model, "gemini-2") {
			thinking = &google.ThinkingConfig{ThinkingBudget: &budget}
		}
		return fantasy.ProviderOptions{google.Name: &google.ProviderOptions{ThinkingConfig: thinking}}
	}
	return openaicompat.NewProviderOptions(&openaicompat.ProviderOptions{ReasoningEffort: new(openai.ReasoningEffort(level))})
}

func prompt(r model.Request) fantasy.Prompt {
	messages := fantasy.Prompt{fantasy.NewSystemMessage(r.System)}
	for _, m := range r.Messages {
		if native, ok := m.Native.(fantasy.Message); ok {
			messages = append(messages, native)
			continue
		}
		if m.Role == model.User {
			messages = append(messages, fantasy.NewUserMessage(m.Text))
			continue
		}
		results := fantasy.Message{Role: fantasy.MessageRoleTool}
		for _, result := range m.Results {
			part := fantasy.ToolResultPart{ToolCallID: result.ID, Output: fantasy.ToolResultOutputContentText{Text: result.Text}}
			if result.Refused {
				part.Output = fantasy.ToolResultOutputContentError{Error: errors.New(result.Text)}
			}
			results.Content = append(results.Content, part)
		}
		messages = append(messages, results)
	}
	return messages
}
