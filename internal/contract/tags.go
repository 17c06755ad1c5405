package contract

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/story/feature"
)

const bom = "\uFEFF"

// mentionsPhase is a quick test that is false for any text with no phase tag.
func mentionsPhase(data []byte) bool {
	return bytes.Contains(data, []byte(feature.Draft)) || bytes.Contains(data, []byte(feature.WIP))
}

// A text is a document cut into lines that keep their ends, so that an edit keeps every other byte.
type text struct {
	bom      string
	lines    []string
	markdown bool
}

func newText(file string, data []byte) *text {
	t := &text{markdown: hasSuffixFold(file, ".md")}
	rest, found := strings.CutPrefix(string(data), bom)
	if found {
		t.bom = bom
	}
	end := "\n"
	if !strings.Contains(rest, end) && strings.Contains(rest, "\r") {
		end = "\r"
	}
	t.lines = strings.SplitAfter(rest, end)
	return t
}

func (t *text) bytes() []byte { return []byte(t.bom + strings.Join(t.lines, "")) }

// tagLines yields the index and words of each line of tags, outside doc strings.
func (t *text) tagLines() iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		fence := ""
		for i, line := range t.lines {
			switch bare := strings.TrimSpace(line); {
			case fence != "":
				if strings.HasPrefix(bare, fence) {
					fence = ""
				}
			case strings.HasPrefix(bare, `"""`), strings.HasPrefix(bare, "```"):
				fence = bare[:3]
			case strings.HasPrefix(bare, "@"), strings.HasPrefix(bare, "`@"):
				// Gherkin takes "@a@b" as two tags.
				if bare[0] == '@' {
					tags, comment, commented := strings.Cut(bare, " #")
					if bare = strings.ReplaceAll(tags, "@", " @"); commented {
						bare += " #" + comment
					}
				}
				if !yield(i, strings.Fields(bare)) {
					return
				}
			}
		}
	}
}

func isTag(tag string) func(string) bool {
	return func(word string) bool { return strings.Trim(word, "`") == tag }
}

func hasTagLine(data []byte, tag string) bool {
	if !bytes.Contains(data, []byte(tag)) {
		return false
	}
	for _, words := range newText("", data).tagLines() {
		if slices.ContainsFunc(words, isTag(tag)) {
			return true
		}
	}
	return false
}

func (t *text) spell(tags ...string) []string {
	words := slices.Clone(tags)
	for i := range words {
		if t.markdown {
			words[i] = "`" + words[i] + "`"
		}
	}
	return words
}

// like returns a line of words with the indentation and the end of line i.
func (t *text) like(i int, words []string) string {
	line := t.lines[i]
	body := strings.TrimRight(line, "\r\n")
	end := line[len(body):]
	if end == "" {
		end = "\n"
	}
	return body[:len(body)-len(strings.TrimLeft(body, " \t"))] + strings.Join(words, " ") + end
}

// mirror makes each line that has a phase tag show the phase. A line left empty keeps its index.
func (t *text) mirror(phase Phase) {
	for i, words := range t.tagLines() {
		isPhase := func(word string) bool { return isTag(feature.Draft)(word) || isTag(feature.WIP)(word) }
		at := slices.IndexFunc(words, isPhase)
		if at < 0 {
			continue
		}
		mirrored := slices.Insert(slices.DeleteFunc(slices.Clone(words), isPhase), at, t.spell(phaseTags(phase)...)...)
		if len(mirrored) == 0 {
			t.lines[i] = ""
		} else if !slices.Equal(mirrored, words) {
			t.lines[i] = t.like(i, mirrored)
		}
	}
}

// tag puts tags on the heading at a line, counted from 1.
func (t *text) tag(line int, tags ...string) {
	if len(tags) == 0 || line < 1 || line > len(t.lines) {
		return
	}
	for i, words := range t.tagLines() {
		if i == line-2 && !slices.ContainsFunc(words, func(word string) bool { return word[0] == '#' }) {
			t.lines[i] = t.like(i, append(words, t.spell(tags...)...))
			return
		}
	}
	t.lines[line-1] = t.like(line-1, t.spell(tags...)) + t.lines[line-1]
}

func phaseTags(phase Phase) []string {
	return map[Phase][]string{Draft: {feature.Draft, feature.WIP}, Specified: {feature.WIP}, Red: {feature.WIP}}[phase]
}
