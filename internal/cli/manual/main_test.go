package main

import (
	"os"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/store"
)

func TestTheReferenceIsUpToDate(t *testing.T) {
	want, err := render("commands.md.tmpl")
	got, errRead := os.ReadFile("../../../docs/commands.md")
	if err != nil || errRead != nil {
		t.Fatal(err, errRead)
	}
	if store.Lines(got) != string(want) {
		t.Error("docs/commands.md is out of date; run: go run ./internal/cli/manual")
	}
}

func TestAReleaseHasAManPageAndCompletions(t *testing.T) {
	files, err := release()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"man/pawl.1": "\n.SS pawl approve edit", "completions/pawl.bash": "__start_pawl", "completions/_pawl": "#compdef pawl"} {
		if !strings.Contains(string(files[name]), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}
