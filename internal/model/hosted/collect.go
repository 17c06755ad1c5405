package hosted

import (
	"cmp"
	"encoding/json"
	"strings"

	"charm.land/fantasy"

	"github.com/pawlspec/pawl/internal/model"
)

// A block is a run of prose or reasoning, or a call, in the order that the model gave them.
type block struct {
	reasoning bool
	text      strings.Builder
	signed    fantasy.ProviderMetadata
	call      *model.Call
}

// collect reads a stream to its end. A reply that is not whole is an error.
func collect(parts fantasy.StreamResponse, stream func(string)) (model.Message, error) {
	var blocks []*block
	var prose, thought *block
	add := func(b *block) *block {
		blocks = append(blocks, b)
		return b
	}
	var finish fantasy.FinishReason
	for part := range parts {
		switch part.Type {
		case fantasy.StreamPartTypeError:
			return model.Message{}, part.Error
		case fantasy.StreamPartTypeFinish:
			finish = cmp.Or(part.FinishReason, fantasy.FinishReasonUnknown)
		case fantasy.StreamPartTypeTextDelta:
			if prose == nil {
				prose = add(&block{})
			}
			prose.text.WriteString(part.Delta)
			stream(part.Delta)
		case fantasy.StreamPartTypeTextEnd:
			prose = nil
		case fantasy.StreamPartTypeReasoningStart, fantasy.StreamPartTypeReasoningDelta, fantasy.StreamPartTypeReasoningEnd:
			if thought == nil || part.Type == fantasy.StreamPartTypeReasoningStart && thought.signed != nil {
				thought = add(&block{reasoning: true})
			}
			thought.text.WriteString(part.Delta)
			if len(part.ProviderMetadata) > 0 {
				thought.signed = part.ProviderMetadata
			}
		case fantasy.StreamPartTypeToolCall:
			input := strings.TrimSpace(part.ToolCallInput)
			if input == "" || input == "null" {
				input = "{}"
			}
			add(&block{call: &model.Call{ID: part.ID, Name: part.ToolCallName, Input: json.RawMessage(input)}})
		}
	}
	switch finish {
	case "":
		return model.Message{}, &model.Failure{Kind: model.Dropped}
	case fantasy.FinishReasonLength:
		return model.Message{}, &model.Failure{Kind: model.CutOff}
	case fantasy.FinishReasonContentFilter:
		return model.Message{}, &model.Failure{Kind: model.Filtered}
	}
	return assemble(blocks)
}

func assemble(blocks []*block) (model.Message, error) {
	var reply model.Message
	native := fantasy.Message{Role: fantasy.MessageRoleAssistant}
	for _, b := range blocks {
		text := b.text.String()
		switch {
		case b.call != nil && !json.Valid(b.call.Input):
			// Once a reply has a call, the library no longer says that it reached the limit.
			return model.Message{}, &model.Failure{Kind: model.CutOff}
		case b.call != nil:
			reply.Calls = append(reply.Calls, *b.call)
			native.Content = append(native.Content, fantasy.ToolCallPart{ToolCallID: b.call.ID, ToolName: b.call.Name, Input: string(b.call.Input)})
		case b.reasoning:
			native.Content = append(native.Content, fantasy.ReasoningPart{Text: text, ProviderOptions: fantasy.ProviderOptions(b.signed)})
		case strings.TrimSpace(text) != "":
			reply.Text += text
			native.Content = append(native.Content, fantasy.TextPart{Text: text})
		}
	}
	reply.Native = native
	return reply, nil
}
