package library_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/store"
)

func TestOnlyWhatPawlWritesIsPristine(t *testing.T) {
	tree := store.Tree{Root: t.TempDir(), Cache: store.Cache(t.TempDir())}
	if err := store.WriteFile(tree.Abs("api/go.mod"), []byte("module example.com/api\n\ngo 1.24\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := library.Find(tree, "api/basket")
	if err != nil {
		t.Fatal(err)
	}
	edits, err := m.Install(t.Context(), tree, tree.Cache, "spec")
	if err == nil {
		err = tree.Apply(t.Context(), edits)
	}
	if err != nil {
		t.Fatal(err)
	}
	const file = "api/internal/pawl/spec/expect.go"
	content, _ := tree.Read(file)
	for _, c := range []struct {
		name, file string
		content    []byte
		want       bool
	}{
		{"as written", file, content, true},
		{"checked out on Windows", file, bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n")), true},
		{"edited", file, bytes.Replace(content, []byte("holds == e.negated"), []byte("false"), 1), false},
		{"removed", file, nil, false},
		{"emptied", file, []byte{}, false},
		{"under another name", "api/internal/pawl/spec/extra.go", content, false},
		{"outside the copy", "api/basket/internal/pawl/spec/expect.go", content, false},
	} {
		if got := library.Pristine(tree, c.file, c.content); got != c.want {
			t.Errorf("%s: Pristine is %v", c.name, got)
		}
	}

	if err := os.Remove(tree.Abs(file)); err != nil {
		t.Fatal(err)
	}
	drifts, err := m.Drifts(tree)
	if err != nil || len(drifts) != 1 || drifts[0] != (library.Drift{Path: file, Standing: library.Missing}) {
		t.Errorf("drifts are %v, %v", drifts, err)
	}
}

func TestTheLibraryKeepsToItsLanguageVersion(t *testing.T) {
	var flags, patterns []string
	for _, name := range library.Names() {
		pattern := library.Path + "/" + name + "/..."
		flags, patterns = append(flags, "-gcflags="+pattern+"=-lang=go1.22"), append(patterns, pattern)
	}
	args := append(append([]string{"build"}, flags...), patterns...)
	if out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTheLibraryImportsNothingOfTheTool(t *testing.T) {
	args := []string{"list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}} {{.EmbedFiles}}{{end}}"}
	for _, name := range library.Names() {
		args = append(args, "./"+name+"/...")
	}
	root, _ := filepath.Abs("../..")
	out, err := library.Go(t.Context(), root, nil, args...)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(line, library.Path+"/internal/") || !strings.HasSuffix(line, " []\n") {
			t.Errorf("a copy would lack %s", line)
		}
	}
}
