package openspec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/internal/event"
)

const (
	specPath  = "specs/cap/spec.md"
	deltaPath = "changes/c/specs/cap/spec.md"
	head      = "# Cap\n\n## Purpose\nA purpose that is long enough to satisfy the strictest reader.\n\n## Requirements\n"
)

var today = time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)

type files map[string]string

func project(t testing.TB, content files) *Project {
	t.Helper()
	root := t.TempDir()
	for name, text := range content {
		path := filepath.Join(root, Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p, err := Open(root, Dir)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// requirement writes a sound requirement with the given scenarios.
func requirement(name string, scenarios ...string) string {
	text := "\n### Requirement: " + name + "\nIt SHALL work.\n"
	for _, s := range scenarios {
		text += "\n#### Scenario: " + s + "\n- **WHEN** asked\n- **THEN** it answers\n"
	}
	return text
}

// failing lists the rule and place of each issue that fails under --strict.
func failing(issues Issues) string {
	var all []string
	for _, i := range issues {
		if i.Fails(true) {
			all = append(all, i.Rule+" "+event.At(filepath.Base(i.Path), i.Line))
		}
	}
	return strings.Join(all, ", ")
}
