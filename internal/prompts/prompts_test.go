package prompts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/store"
)

func project(t *testing.T, name, content string) string {
	t.Helper()
	root := t.TempDir()
	if err := store.WriteFile(filepath.Join(root, Dir, name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestAProjectsTextReplacesOnlyTheOneItNames(t *testing.T) {
	root := project(t, "lanes/spec.md", "\ufeffAsk {{.}}.\r\n")
	if got, err := Render(root, "lanes/spec.md", "twice"); got != "Ask twice.\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := Text(root, "lanes/test.md"); !strings.Contains(got, "`test` lane") || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if names := Names("lanes"); !slices.Contains(names, "lanes/impl.md") {
		t.Errorf("names: %q", names)
	}
}

func TestAnUnusableTextIsRefusedByName(t *testing.T) {
	linked := project(t, "lanes/test.md", "")
	if err := os.Symlink(filepath.Join(project(t, "private", "x"), Dir, "private"), filepath.Join(linked, Dir, "lanes/spec.md")); err != nil {
		t.Skip(err)
	}
	for name, root := range map[string]string{
		"a link out of the project": linked,
		"a broken template":         project(t, "lanes/spec.md", "{{"),
		"too large":                 project(t, "lanes/spec.md", strings.Repeat("x", MaxSize+1)),
	} {
		if _, err := Render(root, "lanes/spec.md", ""); err == nil || !strings.Contains(err.Error(), ".pawl/prompts/lanes/spec.md") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
