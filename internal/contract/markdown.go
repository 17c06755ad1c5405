package contract

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/capability"
)

// An item is one entry of a Markdown list, or a paragraph, with the lines that continue it.
type item struct {
	// number is 0 unless it is numbered.
	number int
	line   int
	lines  []string
}

func (it item) text() string { return capability.Plain(strings.Join(it.lines, " ")) }

var numbered = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:#{3,6} +|[-*+] +)?\**(?:(\d{1,6})[.)]|(?i:AC|D)-?(\d{1,6})\**[.:)]?)\**(?: +|$)`)
})

// parseMarkdown returns nil, and notes the fault, if the file is missing or cannot be read.
func (b *Board) parseMarkdown(c *Contract) (*capability.Doc, error) {
	data, err := b.Read(c.Path)
	if data == nil || err != nil {
		return nil, err
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		c.fault("syntax", c.Path, "save the file in that encoding", "the text is not UTF-8")
		return nil, nil
	}
	doc, err := capability.Parse(c.Path, store.Lines(data))
	if err != nil {
		c.fault("syntax", c.Path, "correct it", "%v", err)
		return nil, nil
	}
	if len(doc.Headings) > 0 {
		c.Title = doc.Headings[0].Title
	}
	return doc, nil
}

// itemsUnder reads the section with the given title, in any case.
func itemsUnder(doc *capability.Doc, title string) []item {
	section, ok := doc.Section(title)
	if !ok {
		return nil
	}
	var items []item
	last, inHeading := -2, false
	doc.Prose(doc.Body(section), func(i int, text string) {
		bare := strings.TrimSpace(text)
		if bare == "" {
			return
		}
		written := doc.Lines[i].Text
		indented := strings.HasPrefix(written, "  ") || strings.HasPrefix(written, "\t")
		rest, bullet := capability.ListItem(bare)
		m := numbered().FindStringSubmatch(bare)
		switch heading := bare[0] == '#'; {
		case m != nil && !indented && (heading || !inHeading):
			number, _ := strconv.Atoi(m[1] + m[2])
			items, inHeading = append(items, item{number, i + 1, []string{bare[len(m[0]):]}}), heading
		case len(items) > 0 && !heading && (indented || inHeading || i == last+1 && !bullet):
			items[len(items)-1].lines = append(items[len(items)-1].lines, rest)
		default:
			items, inHeading = append(items, item{0, i + 1, []string{strings.TrimLeft(rest, "# ")}}), false
		}
		last = i
	})
	return items
}

// section adds a section to the review, and returns its numbered items.
func (c *Contract) section(doc *capability.Doc, title string, required bool) []item {
	var counted []item
	s, seen := Section{Title: title}, map[int]bool{}
	for _, it := range itemsUnder(doc, title) {
		text, at := it.text(), event.At(c.Path, it.line)
		if strings.HasPrefix(text, placeholder) || text == "" {
			c.fault("placeholder", at, "replace it, or remove it", "%q still has the template's TODO, or an empty item", title)
		}
		if it.number > 0 && seen[it.number] {
			c.fault("duplicate", at, "give each a number of its own", "%q has two items numbered %d", title, it.number)
		}
		if seen[it.number] = true; it.number > 0 {
			text, counted = strconv.Itoa(it.number)+". "+text, append(counted, it)
		}
		s.Items = append(s.Items, text)
	}
	if s.Items != nil {
		c.Sections = append(c.Sections, s)
	} else if required {
		c.fault("empty", c.Path, "add it under the heading: ## "+title, "it has nothing under %q", title)
	}
	return counted
}
