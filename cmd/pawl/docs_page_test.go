package main

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/pawlspec/pawl/internal/cli"
)

// A page is what the tests need of a Markdown file.
type page struct {
	path, name           string
	blocks               []*block
	spans, links, anchor []string
}

// A block is a block of code. One that is not fenced has no language.
type block struct {
	at, language, text string
	// used is set once a fixture has taken it.
	used bool
}

func readPages(t *testing.T, patterns ...string) (pages []*page) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join("..", "..", pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no %s: %v", pattern, err)
		}
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

func readPage(t *testing.T, path string) *page {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := &page{path: path, name: strings.TrimSuffix(filepath.Base(path), ".md")}
	addBlock := func(n ast.Node, language string) {
		line := 1
		if n.Lines().Len() > 0 {
			line = bytes.Count(source[:n.Lines().At(0).Start], []byte("\n"))
		}
		p.blocks = append(p.blocks, &block{at: fmt.Sprintf("%s:%d", filepath.Base(path), line), language: language, text: string(n.Lines().Value(source))})
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the walker returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			addBlock(n, string(n.Language(source)))
		case *ast.CodeBlock:
			addBlock(n, "")
		case *ast.CodeSpan:
			p.spans = append(p.spans, words(n, source))
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			p.addAnchor(words(n, source))
		}
		return ast.WalkContinue, nil
	})
	return p
}

func words(n ast.Node, source []byte) (all string) {
	if leaf, ok := n.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		all += words(child, source)
	}
	return all
}

// addAnchor names a heading as GitHub does.
func (p *page) addAnchor(heading string) {
	slug := strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN_ -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := slug
	for n := 1; slices.Contains(p.anchor, anchor); n++ {
		anchor = fmt.Sprint(slug, "-", n)
	}
	p.anchor = append(p.anchor, anchor)
}

func TestDocsLinkToWhatExists(t *testing.T) {
	for _, p := range readPages(t, "*.md", "docs/*.md", "examples/*/README.md") {
		for _, link := range p.links {
			target, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", p.path, err)
				continue
			} else if target.IsAbs() {
				continue
			}
			path := p.path
			if target.Path != "" {
				path = filepath.Join(filepath.Dir(p.path), target.Path)
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s links to %s, which is not there", p.path, link)
			} else if target.Fragment != "" && !slices.Contains(readPage(t, path).anchor, target.Fragment) {
				t.Errorf("%s links to %s, which is no heading", p.path, link)
			}
		}
	}
}

// This covers the commands that cannot be run as they stand: those in prose, in recipes for CI, and in help.
func TestDocsNameRealCommandsAndFlags(t *testing.T) {
	root := cli.Tree()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	// A command ends at a comment, at the next command, or where two spaces set its description apart.
	command := regexp.MustCompile(`(?m)^\s*(?:\$ |- |- run: |run: )?pawl((?: [^\s#&|;]\S*)+)`)
	for _, p := range readPages(t, "*.md", "docs/*.md", "examples/*/README.md") {
		texts := slices.Clone(p.spans)
		for _, b := range p.blocks {
			if b.language == "yaml" || p.name == "commands" {
				texts = append(texts, b.text)
			}
		}
		for _, match := range command.FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
			if unknown := unknownWord(root, strings.Fields(match[1])); unknown != "" {
				t.Errorf("%s: pawl%s: there is no %s", p.path, match[1], unknown)
			}
		}
	}
}

func unknownWord(c *cobra.Command, args []string) string {
	for len(args) > 0 && c.HasSubCommands() && regexp.MustCompile(`^[a-z]+$`).MatchString(args[0]) {
		sub, rest, err := c.Find(args[:1])
		if err == nil && len(rest) == 0 {
			c = sub
		} else if c.Name() != "hook" { // it takes a host too
			return args[0]
		}
		args = args[1:]
	}
	c.InitDefaultHelpFlag()
	c.Flags().AddFlagSet(c.InheritedFlags())
	for _, arg := range args {
		flag, _, _ := strings.Cut(strings.Trim(arg, "[]"), "=")
		name, long := strings.CutPrefix(flag, "--")
		switch {
		case flag == "--":
			return ""
		case long && c.Flags().Lookup(name) == nil, !long && len(flag) == 2 && flag[0] == '-' && c.Flags().ShorthandLookup(flag[1:]) == nil:
			return flag
		}
	}
	return ""
}
