package model

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/store"
)

// Settings are the user's choice of a model, and the way to reach it.
type Settings struct {
	Provider Provider
	// Parameters holds only what the user set.
	Parameters
	BaseURL string
	Key     string

	keyFrom string // the variable or setting that Key came from
	secrets []string
}

// userConfig is the user's own file, the only file that may hold a key or an endpoint.
type userConfig struct {
	Version   int       `toml:"version"`
	AI        config.AI `toml:"ai"`
	Providers map[string]struct {
		APIKey  string `toml:"api_key"`
		BaseURL string `toml:"base_url"`
	} `toml:"providers"`
}

// UserFile returns the path of the user's own configuration, or "" if they have no home.
func UserFile() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "pawl", "config.toml")
}

// Resolve combines the environment, the user's file and the project's [ai] table, in
// that order of precedence. A key alone never chooses a provider: sending code away is
// something to ask for. With an error, the settings hold as much as was found.
func Resolve(project config.AI, userFile string, getenv func(string) string) (Settings, error) {
	var s Settings
	for _, p := range Providers() {
		for _, name := range p.KeyVariables {
			s.secrets = append(s.secrets, strings.TrimSpace(getenv(name)))
		}
	}
	user, err := readUserFile(userFile)
	if err != nil {
		return s, err
	}
	for _, p := range user.Providers {
		s.secrets = append(s.secrets, strings.TrimSpace(p.APIKey))
	}
	layers := []config.AI{{Provider: getenv("PAWL_AI_PROVIDER"), Model: getenv("PAWL_AI_MODEL"), Effort: getenv("PAWL_AI_EFFORT")}, user.AI, project}
	name := strings.ToLower(cmp.Or(layers[0].Provider, layers[1].Provider, layers[2].Provider))
	if name == "" {
		return s, noProvider(getenv)
	}
	var known bool
	if s.Provider, known = findProvider(func(p Provider) bool { return p.Name == name }); !known {
		return s, event.Misusef(near.Hint(name, providerNames()), "ai.provider is %q", name)
	}
	for _, layer := range layers {
		if layer.Provider == "" || strings.EqualFold(layer.Provider, name) {
			s.Model = cmp.Or(s.Model, layer.Model)
		}
		s.Effort, s.MaxTokens = cmp.Or(s.Effort, strings.ToLower(layer.Effort)), cmp.Or(s.MaxTokens, layer.MaxTokens)
	}
	s.BaseURL = cmp.Or(getenv("PAWL_AI_BASE_URL"), user.Providers[name].BaseURL, s.Provider.BaseURL)
	s.Key, s.keyFrom = strings.TrimSpace(user.Providers[name].APIKey), fmt.Sprintf("providers.%s.api_key in %s", name, userFile)
	for _, variable := range slices.Backward(s.Provider.KeyVariables) {
		if key := strings.TrimSpace(getenv(variable)); key != "" {
			s.Key, s.keyFrom = key, variable
		}
	}
	return s, cmp.Or(s.check("ai."), s.checkModel(s.Model), s.checkURL(), s.checkKey(userFile))
}

func readUserFile(path string) (userConfig, error) {
	var user userConfig
	data, err := store.ReadFile(path, config.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return user, nil
	} else if err != nil {
		return user, event.Misusef("check its permissions", "cannot read your settings: %v", err)
	}
	// The decoder's long messages quote the file, which holds keys, so only places are given.
	err = toml.NewDecoder(strings.NewReader(store.Text(data))).DisallowUnknownFields().Decode(&user)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return user, event.Misusef("[ai] takes provider, model, effort and max_tokens; [providers.NAME] takes api_key and base_url",
			"%s:%d: unknown key %q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	} else if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return user, event.Misusef(`write each setting as key = "value", and numbers without quotes`, "%s:%d: cannot read this line", path, line)
	}
	if user.Version > 1 {
		return user, event.Misusef("update pawl", "%s has version %d, and this pawl reads version 1", path, user.Version)
	}
	for name := range user.Providers {
		if !slices.Contains(providerNames(), name) {
			return user, event.Misusef(near.Hint(name, providerNames()), "%s: unknown provider in [providers.%s]", path, name)
		}
	}
	return user, err
}

// ErrNoProvider is wrapped by the error of settings that choose no model at all.
var ErrNoProvider = errors.New("no provider is set")

func noProvider(getenv func(string) string) error {
	remedy := "set provider under [ai] in pawl.toml, or PAWL_AI_PROVIDER, to one of " + strings.Join(providerNames(), ", ")
	if p, ok := findProvider(func(p Provider) bool { return len(p.KeyVariables) > 0 && getenv(p.KeyVariables[0]) != "" }); ok {
		remedy = fmt.Sprintf("to use %s, set provider = %q under [ai] in pawl.toml, or PAWL_AI_PROVIDER=%[2]s", p.KeyVariables[0], p.Name)
	}
	return fmt.Errorf("%.0w%w", ErrNoProvider, &event.Misuse{Message: ErrNoProvider.Error(), Remedy: remedy})
}

func (p Parameters) check(prefix string) error {
	switch {
	case p.Effort != "" && !slices.Contains(Efforts(), p.Effort):
		return event.Misusef(near.Hint(p.Effort, Efforts()), "%seffort is %q", prefix, p.Effort)
	case p.MaxTokens < 0 || p.MaxTokens > 1_000_000:
		return event.Misusef("write a number from 1 to 1000000, or leave it out", "%smax_tokens is %d", prefix, p.MaxTokens)
	}
	return nil
}

func (s Settings) checkModel(model string) error {
	// The Gemini client takes such a name as a reason to call Anthropic, whatever the endpoint.
	if s.Provider.Protocol == GenerateContent && (strings.Contains(model, "claude") || strings.Contains(model, "anthropic")) {
		return event.Misusef(`set ai.provider = "anthropic", or leave ai.model out`, "ai.model %q is anthropic's, but ai.provider is google", model)
	}
	// A gateway, like Ollama, may serve anyone's models.
	if owner, ok := modelOwner(model); ok && owner.Name != s.Provider.Name && s.BaseURL == s.Provider.BaseURL && len(s.Provider.KeyVariables) > 0 {
		return event.Misusef(fmt.Sprintf("set ai.provider = %q, or leave ai.model out", owner.Name), "ai.model %q is %s's, but ai.provider is %s", model, owner.Name, s.Provider.Name)
	}
	return nil
}

func (s Settings) checkURL() error {
	if u, err := url.Parse(s.BaseURL); err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return event.Misusef("write it like "+s.Provider.BaseURL+", with no password in it", "the endpoint in PAWL_AI_BASE_URL or providers.%s.base_url is not a plain http or https address", s.Provider.Name)
	}
	return nil
}

func (s Settings) checkKey(userFile string) error {
	p := s.Provider
	if len(p.KeyVariables) == 0 {
		return nil
	}
	owner, owned := keyOwner(s.Key)
	switch {
	case s.Key == "":
		return event.Misusef(fmt.Sprintf("set it, or api_key under [providers.%s] in %s", p.Name, userFile), "%s is not set", p.KeyVariables[0])
	case strings.ContainsFunc(s.Key, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }):
		return event.Misusef("copy the key again", "%s holds a space or a character that no key has", s.keyFrom)
	case owned && owner.Name != p.Name:
		return event.Misusef(fmt.Sprintf("put %s's key there, or move this one to %s and set ai.provider = %q", p.Name, owner.KeyVariables[0], owner.Name),
			"%s holds a key of %s's, but ai.provider is %s", s.keyFrom, owner.Name, p.Name)
	case !owned && strings.HasPrefix(s.Key, "sk-") && s.BaseURL == p.BaseURL && p.Name != "openai" && p.Name != "deepseek":
		return event.Misusef(fmt.Sprintf("put %s's key there, or change ai.provider", p.Name), "%s holds a key like openai's or deepseek's, but ai.provider is %s", s.keyFrom, p.Name)
	}
	return nil
}

// defaultMaxTokens leaves room for reasoning, which counts against the limit.
const defaultMaxTokens = 16000

// For returns the parameters of a request: the user's, then the manifest's, then the defaults.
func (s Settings) For(manifest Parameters) Parameters {
	if s.checkModel(manifest.Model) != nil { // written for another provider
		manifest.Model = ""
	}
	return Parameters{
		Model:       cmp.Or(s.Model, manifest.Model, s.Provider.Model),
		Effort:      cmp.Or(s.Effort, manifest.Effort),
		MaxTokens:   cmp.Or(s.MaxTokens, manifest.MaxTokens, defaultMaxTokens),
		Temperature: manifest.Temperature,
	}
}

// Redact removes the user's keys, for every provider, from text.
func (s Settings) Redact(text string) string {
	const shortest = 8 // a placeholder such as "none" would match ordinary words
	for _, secret := range s.secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[key removed]")
		}
	}
	return text
}
