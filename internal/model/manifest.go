package model

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/store"
)

// Prose is the answer channel of a manifest whose model answers in words.
const Prose = "prose"

// A Manifest defines a command or a role: YAML front matter, then its instructions.
type Manifest struct {
	Name    string `yaml:"-"`
	Version int    `yaml:"version"`
	// Tools may be called on the way to the answer.
	Tools []string `yaml:"tools"`
	// Answer is the tool whose call ends the exchange, or Prose.
	Answer string `yaml:"answer"`
	// Grounding names what the model is told about the project.
	Grounding  []string `yaml:"grounding"`
	Parameters `yaml:",inline"`
	Text       string `yaml:"-"`
}

const maxFrontMatter = 8 << 10

// Override returns the manifest that a file makes of m. Keys that the file leaves out keep
// their values, and so do the instructions if it has none. Errors are said to be in origin.
func (m Manifest) Override(origin string, data []byte) (Manifest, error) {
	text := strings.TrimLeft(store.Lines(data), "\n")
	if first, rest, _ := strings.Cut(text, "\n"); strings.TrimSpace(first) == "---" {
		lines := strings.Split(rest, "\n")
		end := slices.IndexFunc(lines, func(line string) bool { return strings.TrimRight(line, " \t") == "---" })
		if end < 0 {
			return m, event.Misusef("end it with a line of ---", "%s: the front matter does not end", origin)
		}
		front := "\n" + strings.Join(lines[:end], "\n") // keeps the file's line numbers
		if len(front) > maxFrontMatter {
			return m, event.Misusef("move the prose below the second ---", "%s: the front matter is over %d bytes", origin, maxFrontMatter)
		}
		decoder := yaml.NewDecoder(strings.NewReader(front))
		decoder.KnownFields(true)
		if err := decoder.Decode(&m); err != nil && !errors.Is(err, io.EOF) {
			return m, event.Misusef("the keys are version, tools, answer, grounding, model, effort, max_tokens and temperature",
				"%s: %s", origin, strings.Join(strings.Fields(err.Error()), " "))
		}
		text = strings.Join(lines[end+1:], "\n")
	}
	if text = strings.TrimSpace(text); text != "" {
		m.Text = text
	}
	if m.Version > 1 {
		return m, event.Misusef("update pawl", "%s has version %d, and this pawl reads version 1", origin, m.Version)
	}
	m.Effort = strings.ToLower(m.Effort)
	return m, m.check(origin + ": ")
}

// Within checks that the manifest names only the given tools, answer and grounding.
func (m Manifest) Within(origin string, tools []string, answer string, grounding []string) error {
	if m.Answer != answer {
		return event.Misusef("write answer: "+answer, "%s: %s cannot answer through %q", origin, m.Name, m.Answer)
	}
	for _, name := range m.Tools {
		if !slices.Contains(tools, name) {
			return event.Misusef(near.Hint(name, tools), "%s: %s has no tool %q", origin, m.Name, name)
		}
	}
	for _, name := range m.Grounding {
		if !slices.Contains(grounding, name) {
			return event.Misusef(near.Hint(name, grounding), "%s: unknown grounding %q", origin, name)
		}
	}
	return nil
}
