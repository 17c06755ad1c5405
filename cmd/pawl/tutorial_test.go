package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestTutorial does what docs/tutorial.md says. A block under a line that ends in "`NAME`:" is
// written to that file. In a console block each "$" line is run, and must print the lines
// under it in that order, where "…" stands for anything. It must fail if they show a ✗.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	var archive txtar.Archive
	say := func(format string, args ...any) { archive.Comment = fmt.Appendf(archive.Comment, format+"\n", args...) }
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
	say("mkdir orders\ncd orders")
	blocks := regexp.MustCompile("(?s)(?:`([^`\n]+)`:\n\n)?```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	for i, block := range blocks {
		if file, body := block[1], block[3]; block[2] != "console" {
			archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprint("block", i), Data: []byte(body)})
			say("cp $WORK/block%d %s", i, file)
			continue
		}
		for _, exchange := range strings.Split("\n"+block[3], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(strings.TrimSpace(exchange), "\n")
			code := 0
			if strings.Contains(shown, "✗") {
				code = 1
			}
			if args, ok := strings.CutPrefix(command, "pawl approve "); ok {
				say("person %d y approve %s", code, args)
				shown = strings.ReplaceAll(shown, "[y/N] y", "[y/N]\n") // the answer is typed ahead
			} else {
				say("exits %d sh -c %s", code, quote(command))
			}
			say("stdout %s", quote(shownPattern(shown)))
		}
	}
	if len(blocks) < 10 {
		t.Fatalf("the tutorial has only %d blocks", len(blocks))
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "orders.txtar"), txtar.Format(&archive), 0o600); err != nil {
		t.Fatal(err)
	}
	runScripts(t, dir)
}

// shownPattern matches output that has the lines which a page shows, in order. In them "…" stands for anything.
func shownPattern(shown string) string {
	pattern := "(?s)"
	for line := range strings.Lines(shown) {
		pattern += strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "…", `[^\n]*`) + ".*"
	}
	return pattern
}
