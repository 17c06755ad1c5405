// Package prompts owns the texts that pawl gives to models. They are embedded from
// texts/, and a file of the same name under a project's .pawl/prompts/ takes one's place.
package prompts

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"text/template"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// Dir is the folder of a project's own texts, from its root.
const Dir = ".pawl/prompts"

// MaxSize is the size in bytes past which a project's text is refused.
const MaxSize = 256 << 10

//go:embed texts
var texts embed.FS

// Names lists the embedded texts in a folder, as Text takes them: "lanes/spec.md".
func Names(folder string) []string {
	entries, _ := texts.ReadDir(path.Join("texts", folder)) // no such folder has no texts
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return names
}

// Text returns the named text for the project at root.
func Text(root, name string) (string, error) {
	data, err := override(root, path.Join(Dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		data, err = texts.ReadFile(path.Join("texts", name))
	} else if err != nil {
		return "", event.Misusef("correct the file, or remove it to use pawl's own text", "cannot use %s/%s: %v", Dir, name, err)
	}
	return store.Lines(data), err
}

// Builtin returns pawl's own text, whatever the project has.
func Builtin(name string) ([]byte, error) { return texts.ReadFile(path.Join("texts", name)) }

// Render is Text for a text/template, which it fills from data.
func Render[T any](root, name string, data T) (string, error) {
	text, err := Text(root, name)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	t, err := template.New(path.Join(Dir, name)).Option("missingkey=error").Parse(text)
	if err == nil {
		err = t.Execute(&out, data)
	}
	if err != nil {
		return "", event.Misusef("correct the file, or remove it to use pawl's own text", "%v", err)
	}
	return out.String(), nil
}

// override reads through os.Root, so that a cloned project cannot link a
// prompt to one of the user's other files and have it sent to a model.
func override(root, name string) ([]byte, error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	info, err := dir.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > MaxSize:
		return nil, errors.New("it is larger than 256 KiB")
	}
	return dir.ReadFile(name)
}
