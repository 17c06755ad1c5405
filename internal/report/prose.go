package report

import (
	"path/filepath"
	"strings"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/feature"
)

// prose is what a feature says around a scenario's steps, for a page that is read as documentation.
type prose struct {
	Feature  string // its description
	Rule     heading
	Scenario string // its description
}

type heading struct{ Title, Text string }

// features holds the prose of each file, by the line of each scenario or row.
type features map[string]map[int]prose

func (known features) around(s *source, declared string) prose {
	file, line, _ := event.SplitAt(declared)
	if _, ok := known[file]; !ok && s.root != "" {
		name := filepath.FromSlash(file)
		known[file] = readProse(filepath.Join(s.root, name), s.read(name))
	}
	return known[file][line]
}

func readProse(path string, lines []string) map[int]prose {
	f, err := feature.Parse(path, []byte(strings.Join(lines, "\n")))
	if err != nil || f.Document == nil || f.Document.Feature == nil {
		return nil
	}
	byHeading, text := map[int]prose{}, unindented(f.Document.Feature.Description)
	add := func(rule heading, s *messages.Scenario) {
		if s != nil {
			byHeading[int(s.Location.Line)] = prose{text, rule, unindented(s.Description)}
		}
	}
	for _, child := range f.Document.Feature.Children {
		if add(heading{}, child.Scenario); child.Rule != nil {
			rule := heading{child.Rule.Name, unindented(child.Rule.Description)}
			for _, inner := range child.Rule.Children {
				add(rule, inner.Scenario)
			}
		}
	}
	byLine := map[int]prose{}
	for _, s := range f.Scenarios {
		byLine[s.Line] = byHeading[s.Heading]
	}
	return byLine
}

func unindented(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
