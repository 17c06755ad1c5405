package host

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/prompts"
)

// A text is an agent or a command, in no host's form.
type text struct{ name, description, body string }

// A file is one that pawl writes whole.
type file struct{ path, content string }

// files returns the host's agents, commands and plugin for the project at root.
func (h Host) files(root string) ([]file, error) {
	var files []file
	if h.plugin != nil {
		files = append(files, h.plugin())
	}
	for _, kind := range []struct {
		folder string
		form   func(text) file
	}{{"lanes", h.agent}, {"commands", h.command}} {
		for _, name := range prompts.Names(kind.folder) {
			t, err := readText(root, name)
			if err != nil {
				return nil, err
			}
			files = append(files, kind.form(t))
		}
	}
	return files, nil
}

func readText(root, name string) (text, error) {
	source, err := prompts.Text(root, name)
	t := text{name: Prefix + strings.TrimSuffix(path.Base(name), ".md"), body: source}
	var front struct{ Description string }
	if rest, ok := strings.CutPrefix(strings.TrimLeft(source, "\n"), "---\n"); ok {
		head, body, _ := strings.Cut(rest, "\n---\n")
		if err := yaml.Unmarshal([]byte(head), &front); err != nil || body == "" {
			return t, event.Misusef("start it with `---`, `description: …` and `---`, then the text", "the front matter of %s/%s does not parse", prompts.Dir, name)
		}
		t.body = body
	}
	if t.description = front.Description; t.description == "" { // the hosts need one
		t.description = "This project's " + t.name
	}
	return t, err
}

// markdown is a file with front matter. A JSON string is a YAML one too.
func markdown(path, body string, keysAndValues ...string) file {
	var out strings.Builder
	for i := 0; i < len(keysAndValues); i += 2 {
		fmt.Fprintf(&out, "%s: %s\n", keysAndValues[i], marshal(keysAndValues[i+1]))
	}
	return file{path, "---\n" + out.String() + "---\n" + body}
}

func tomlFile[T any](path string, value T) file {
	data, _ := toml.Marshal(value) // a struct of strings
	return file{path, string(data)}
}

// The marks around pawl's section of a file of instructions.
const (
	sectionStart = "<!-- pawl:start (pawl init rewrites this section from .pawl/prompts/instructions.md, or its own text) -->"
	sectionMark  = "<!-- pawl:start"
	sectionEnd   = "<!-- pawl:end -->"
)

// cutSection returns the text on either side of pawl's section.
func cutSection(text string) (before, after string, found bool, err error) {
	before, rest, found := strings.Cut(text, sectionMark)
	_, after, closed := strings.Cut(rest, sectionEnd)
	switch {
	case !utf8.ValidString(text):
		err = errors.New("it is not UTF-8")
	case found && !closed:
		err = errors.New("pawl's section has lost its " + sectionEnd)
	}
	return before, after, found, err
}

func withSection(text, section string) (string, error) {
	before, after, found, err := cutSection(text)
	eol := lineEnd(text)
	if !found {
		if after = eol; text != "" {
			before += eol
		}
	}
	return before + strings.ReplaceAll(sectionStart+"\n"+strings.TrimSpace(section)+"\n"+sectionEnd, "\n", eol) + after, err
}

func withoutSection(text string) (string, error) {
	before, after, found, err := cutSection(text)
	if !found {
		return text, err
	}
	eol := lineEnd(text)
	// Where the user has written on below it, its first line end is now theirs.
	if after = strings.TrimPrefix(after, eol); after == "" || strings.HasSuffix(before, eol+eol) {
		before = strings.TrimSuffix(before, eol)
	}
	return before + after, err
}
