package model

import (
	"slices"
	"strings"
)

// Protocol is the API that a provider speaks.
type Protocol int

// The protocols.
const (
	Messages        Protocol = iota // Anthropic's
	Responses                       // OpenAI's
	GenerateContent                 // Gemini's
	ChatCompletions                 // OpenAI's older one, which others have adopted
)

// A Provider is a service that runs models.
type Provider struct {
	Name     string
	Protocol Protocol
	BaseURL  string
	Model    string // the default
	// KeyVariables are where its key is looked for, in order. It needs no key if there are none.
	KeyVariables []string

	keyPrefixes   []string // that no other provider's keys have
	modelPrefixes []string
	efforts       [4]string // its own word for each of Efforts
	// window is the context, in tokens, that a conversation is kept within.
	window int
}

// Efforts are the values of the effort setting, in rising order.
func Efforts() []string { return []string{"low", "medium", "high", "max"} }

// Providers is the table of providers.
func Providers() []Provider {
	return []Provider{{
		Name: "anthropic", Protocol: Messages, BaseURL: "https://api.anthropic.com", Model: "claude-sonnet-5",
		KeyVariables: []string{"ANTHROPIC_API_KEY"}, keyPrefixes: []string{"sk-ant-"}, modelPrefixes: []string{"claude"},
		efforts: [4]string{"low", "medium", "high", "max"}, window: 200_000,
	}, {
		Name: "openai", Protocol: Responses, BaseURL: "https://api.openai.com/v1", Model: "gpt-5.5",
		KeyVariables: []string{"OPENAI_API_KEY"}, keyPrefixes: []string{"sk-proj-", "sk-svcacct-"}, modelPrefixes: []string{"gpt-"},
		efforts: [4]string{"low", "medium", "high", "xhigh"}, window: 200_000,
	}, {
		Name: "google", Protocol: GenerateContent, BaseURL: "https://generativelanguage.googleapis.com", Model: "gemini-3.5-flash",
		KeyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, keyPrefixes: []string{"AIza"}, modelPrefixes: []string{"gemini"},
		efforts: [4]string{"LOW", "MEDIUM", "HIGH", "HIGH"}, window: 200_000,
	}, {
		Name: "grok", Protocol: ChatCompletions, BaseURL: "https://api.x.ai/v1", Model: "grok-4.5",
		KeyVariables: []string{"XAI_API_KEY"}, keyPrefixes: []string{"xai-"}, modelPrefixes: []string{"grok"},
		efforts: [4]string{"low", "medium", "high", "high"}, window: 200_000,
	}, {
		Name: "deepseek", Protocol: ChatCompletions, BaseURL: "https://api.deepseek.com/v1", Model: "deepseek-v4-pro",
		KeyVariables: []string{"DEEPSEEK_API_KEY"}, modelPrefixes: []string{"deepseek"},
		efforts: [4]string{"low", "high", "high", "max"}, window: 128_000,
	}, {
		// Ollama drops the start of a long conversation without a word, so its window is kept small.
		Name: "ollama", Protocol: ChatCompletions, BaseURL: "http://localhost:11434/v1", Model: "gpt-oss:20b",
		efforts: [4]string{"low", "medium", "high", "high"}, window: 32_000,
	}}
}

// Effort returns the provider's own word for one of Efforts, or "" for anything else.
func (p Provider) Effort(effort string) string {
	if i := slices.Index(Efforts(), effort); i >= 0 {
		return p.efforts[i]
	}
	return ""
}

func providerNames() (names []string) {
	for _, p := range Providers() {
		names = append(names, p.Name)
	}
	return names
}

func findProvider(is func(Provider) bool) (Provider, bool) {
	all := Providers()
	if i := slices.IndexFunc(all, is); i >= 0 {
		return all[i], true
	}
	return Provider{}, false
}

func keyOwner(key string) (Provider, bool) {
	return findProvider(func(p Provider) bool { return startsWithAny(key, p.keyPrefixes) })
}

func modelOwner(model string) (Provider, bool) {
	return findProvider(func(p Provider) bool { return startsWithAny(model, p.modelPrefixes) })
}

func startsWithAny(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
