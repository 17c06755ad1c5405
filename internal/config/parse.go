package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/store"
)

// MaxSize is the largest pawl.toml that Parse reads, in bytes.
const MaxSize = 1 << 20

// Parse reads the content of a pawl.toml. Its errors are misuses that begin with name.
func Parse(name string, data []byte) (Config, error) {
	c := Default()
	if len(data) > MaxSize {
		return c, event.Misusef("check that this is the right file", "%s: larger than the limit of 1 MiB", name)
	}
	text := store.Lines(data)
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&c); err != nil {
		return c, explain(name, err)
	}
	c.Language, c.AI.Provider = cmp.Or(strings.ToLower(strings.TrimSpace(c.Language)), "go"), strings.ToLower(c.AI.Provider)
	if key, problem, fix := c.invalid(); key != "" {
		return c, event.Misusef(fix, "%s: %q %s", name, key, problem)
	}
	return c.withUsualLists(), nil
}

func explain(name string, err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := strict.Errors[0]
		line, _ := first.Position()
		key := strings.Join(first.Key(), ".")
		return event.Misusef(hint(first.Key()), "%s:%d: unknown key %q", name, line, key)
	}
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return event.Misusef("correct the TOML", "%s: %s", name, strings.TrimPrefix(err.Error(), "toml: "))
	}
	line, _ := bad.Position()
	if kind := typeOf(bad.Key()); len(bad.Key()) > 0 && kind != nil && strings.Contains(bad.Error(), "cannot") {
		return event.Misusef("it takes "+describe(kind), "%s:%d: wrong kind of value for %q", name, line, strings.Join(bad.Key(), "."))
	}
	return event.Misusef("correct the TOML on that line", "%s:%d: %s", name, line, strings.TrimPrefix(bad.Error(), "toml: "))
}

// hint suggests the key that was meant.
func hint(key []string) string {
	last := strings.ToLower(key[len(key)-1])
	if strings.EqualFold(key[0], "ai") && (strings.Contains(last, "key") || strings.Contains(last, "url")) {
		return "remove it: keys and endpoints come from the environment, never from a project"
	}
	table := key[:len(key)-1]
	for typeOf(table) == nil || typeOf(table).Kind() != reflect.Struct {
		table = table[:len(table)-1]
	}
	var names []string
	for field := range typeOf(table).Fields() {
		names = append(names, field.Tag.Get("toml"))
	}
	if best := near.Names(key[len(table)], names, 1); len(best) > 0 {
		return fmt.Sprintf("did you mean %q?", strings.Join(append(slices.Clone(table), best[0]), "."))
	}
	return "the keys there are: " + strings.Join(names, ", ")
}

// typeOf returns the Go type behind a key, or nil if there is no such key.
func typeOf(key []string) reflect.Type {
	t := reflect.TypeFor[Config]()
	for _, part := range key {
		var next reflect.Type
		if t.Kind() == reflect.Map {
			next = t.Elem()
		} else if t.Kind() == reflect.Struct {
			for field := range t.Fields() {
				if strings.EqualFold(field.Tag.Get("toml"), part) {
					next = field.Type
				}
			}
		}
		if t = next; t == nil {
			return nil
		}
	}
	return t
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return `a list of strings, such as ["a/**"]`
	case reflect.String:
		return "a string in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Float64:
		return "a number without quotes"
	default:
		return "a table of keys"
	}
}

// invalid returns the first key whose value makes no sense.
func (c Config) invalid() (key, problem, fix string) {
	if c.Version != 1 {
		return "version", fmt.Sprintf("is %d, and this pawl reads version 1", c.Version), "write version = 1, or upgrade pawl"
	}
	thresholds := map[string]float64{"coverage.min": c.Coverage.Min, "mutation.min": c.Mutation.Min}
	for _, key := range slices.Sorted(maps.Keys(thresholds)) {
		if percent := thresholds[key]; !(percent >= 0 && percent <= 100) || percent > 0 && percent < 1 {
			return key, fmt.Sprintf("is %v", percent), "write a percentage from 0 to 100, such as 80"
		}
	}
	if d, err := time.ParseDuration(c.Go.Timeout); err != nil || d <= 0 {
		return "go.timeout", fmt.Sprintf("is %q", c.Go.Timeout), `write a duration, such as "10m"`
	}
	if d, err := time.ParseDuration(c.Commands.Timeout); c.Commands.Timeout != "" && (err != nil || d <= 0) {
		return "commands.timeout", fmt.Sprintf("is %q", c.Commands.Timeout), `write a duration, such as "30m"`
	}
	if c.Workflow.ReviewBudget < 1 {
		return "workflow.review_budget", fmt.Sprintf("is %d", c.Workflow.ReviewBudget), "write how many scenarios one approval may cover, such as 15"
	}
	providers := []string{"anthropic", "openai", "google", "grok", "deepseek", "ollama"}
	if c.AI.Provider != "" && !slices.Contains(providers, c.AI.Provider) {
		return "ai.provider", fmt.Sprintf("is %q", c.AI.Provider), near.Hint(c.AI.Provider, providers)
	}
	if c.AI.MaxTokens < 0 {
		return "ai.max_tokens", "is negative", "write a positive number, or leave it out"
	}
	globs := map[string]Globs{}
	for _, list := range c.lists() {
		globs[list.key] = *list.globs
	}
	for _, name := range slices.Sorted(maps.Keys(c.Layers)) {
		key := "layers." + name + ".files"
		if globs[key] = c.Layers[name].Files; len(globs[key]) == 0 {
			return key, "is missing", `say which files are in the layer, such as files = ["internal/domain/**"]`
		}
	}
	for _, key := range slices.Sorted(maps.Keys(globs)) {
		for _, pattern := range globs[key] {
			if !doublestar.ValidatePattern(pattern) || strings.Contains(pattern, `\`) || strings.HasPrefix(pattern, "/") {
				return key, fmt.Sprintf("holds the malformed glob %q", pattern), "write it relative to the project, with forward slashes and closed brackets"
			}
		}
	}
	return "", "", ""
}
