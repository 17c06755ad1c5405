// Package outline finds tests in source text that pawl does not parse, by their
// titles and their indentation. Where the text does not say, it answers 0 or nothing.
package outline

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pawlspec/pawl/internal/store"
)

// A File is a source text. Lines count from 1.
type File struct {
	lines []string
	// parent is, for each line, the nearest one above that is indented less.
	parent []int
	// title is what each line declares, and declared the lines for each title.
	title    []string
	declared map[string][]int
}

// Read outlines a file.
func Read(src []byte) *File {
	f := &File{lines: strings.Split("\n"+store.Lines(src), "\n"), declared: map[string][]int{}}
	f.parent, f.title = make([]int, len(f.lines)), make([]string, len(f.lines))
	var open []int
	for n := range f.lines {
		bare := f.Line(n)
		if bare == "" {
			continue
		}
		for len(open) > 0 && (f.indent(open[len(open)-1]) > f.indent(n) || f.indent(open[len(open)-1]) == f.indent(n) && !closes(bare)) {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			f.parent[n] = open[len(open)-1]
		}
		if !closes(bare) {
			open = append(open, n)
		}
		if strings.HasSuffix(bare, "(") { // a formatter has put the title on the next line
			bare += f.Line(n + 1)
		}
		if f.title[n] = titleOf(bare); f.title[n] != "" {
			f.declared[f.title[n]] = append(f.declared[f.title[n]], n)
		}
	}
	return f
}

// Line returns a line without the space around it.
func (f *File) Line(n int) string {
	if n < 1 || n >= len(f.lines) {
		return ""
	}
	return strings.TrimSpace(f.lines[n])
}

func (f *File) indent(n int) int { return len(f.lines[n]) - len(strings.TrimLeft(f.lines[n], " \t")) }

func closes(bare string) bool { return strings.IndexByte(")]}", bare[0]) >= 0 || bare == "end" }

// Comment reports whether a trimmed line is a comment. An attribute is not.
func Comment(bare string) bool {
	return strings.HasPrefix(bare, "//") || strings.HasPrefix(bare, "/*") || strings.HasPrefix(bare, "*") || strings.HasPrefix(bare, "#") && !strings.HasPrefix(bare, "#[")
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func word(s string) string { return s[:len(s)-len(strings.TrimLeftFunc(s, inWord))] }

// titleOf returns the title of the test or group that a line begins, or the name that it declares.
func titleOf(bare string) string {
	switch word(bare) {
	case "it", "test", "describe", "suite", "context", "xit", "xtest", "xdescribe", "property", "scenario":
		return literal(bare)
	case "":
		if Comment(bare) {
			return ""
		} else if strings.HasSuffix(bare, " in {") {
			return literal(bare)
		}
	}
	head, _, _ := strings.Cut(bare, "(")
	for _, keyword := range []string{"def ", "fn ", "fun ", "void ", "class ", "mod "} {
		if before, name, ok := strings.Cut(head, keyword); ok && (before == "" || strings.HasSuffix(before, " ")) && !strings.ContainsAny(before, "\"'`") {
			if strings.HasPrefix(name, "`") {
				return literal(name)
			}
			return word(name)
		}
	}
	return ""
}

// literal returns the first string of a line.
func literal(line string) string {
	start := strings.IndexAny(line, "\"'`")
	var text []byte
	for i := start + 1; start >= 0 && i < len(line); i++ {
		if line[i] == line[start] {
			return string(text)
		} else if line[i] == '\\' && i+1 < len(line) {
			i++
		}
		text = append(text, line[i])
	}
	return ""
}

// Titles returns the titles that the file declares.
func (f *File) Titles() iter.Seq[string] { return maps.Keys(f.declared) }

// maxNamesakes bounds the search among tests of one title.
const maxNamesakes = 500

// Find returns the line that declares the test with these titles, outermost first. Of
// several with the same titles it returns the nth, counted from 0, or else the last.
func (f *File) Find(titles []string, nth int) int {
	if len(titles) == 0 {
		return 0
	}
	candidates := f.declared[titles[len(titles)-1]]
	if len(candidates) == 1 {
		return candidates[0]
	}
	var best []int
	top := 0
	for _, n := range candidates[:min(len(candidates), maxNamesakes)] {
		score := 0
		for above := f.parent[n]; above > 0; above = f.parent[above] {
			if slices.Contains(titles, f.title[above]) {
				score += 2
			} else if f.title[above] != "" {
				score--
			}
		}
		if best == nil || score > top {
			best, top = []int{n}, score
		} else if score == top {
			best = append(best, n)
		}
	}
	if best == nil {
		return 0
	}
	return best[min(nth, len(best)-1)]
}

// Extent returns the lines of the block that begins at a line, with the comments and attributes above it.
func (f *File) Extent(n int) (first, last int) {
	if f.Line(n) == "" {
		return n, n
	}
	for first = n; Comment(f.Line(first-1)) || f.annotates(first-1); {
		first--
	}
	last = n
	for i := n + 1; i < len(f.lines); i++ {
		if f.Line(i) != "" && f.parent[i] < n {
			break
		} else if f.Line(i) != "" {
			last = i
		}
	}
	return first, last
}

func (f *File) annotates(n int) bool {
	return (strings.HasPrefix(f.Line(n), "@") || strings.HasPrefix(f.Line(n), "#[")) && f.title[n] == ""
}

// Selects reports whether "file:line" selects the test declared at n: the line is in the test,
// or the innermost group or test that holds the line also holds this test.
func (f *File) Selects(line, n int) bool {
	if first, last := f.Extent(n); first <= line && line <= last {
		return true
	}
	group := min(line, len(f.lines)-1)
	for group > 0 && f.title[group] == "" {
		group = f.parent[group]
	}
	first, last := f.Extent(group)
	return group > 0 && first <= n && n <= last
}

// Claims returns each "[scenario: …]" in the comments above a test or in the first line of its doc string.
func (f *File) Claims(n int) (claims []string) {
	first, _ := f.Extent(n)
	for i := first; i <= n+1; i++ {
		text := f.Line(i)
		if i == n || i > n && !strings.HasPrefix(text, `"""`) {
			continue
		}
		if from, to := strings.Index(text, "[scenario:"), strings.LastIndexByte(text, ']'); from >= 0 && to > from {
			claims = append(claims, text[from:to+1])
		}
	}
	return claims
}

// Body returns the words of a test, without its title, comments, quotes and separators, which formatters change.
func (f *File) Body(n int) (words []string) {
	if f.Line(n) == "" {
		return nil
	}
	_, last := f.Extent(n)
	var text strings.Builder
	for i := n; i <= last; i++ {
		if !Comment(f.Line(i)) {
			text.WriteString(f.Line(i) + "\n")
		}
	}
	rest := text.String()
	if _, after, ok := strings.Cut(rest, f.title[n]); ok {
		rest = after
	}
	for rest != "" {
		next := word(rest)
		if next == "" {
			next = rest[:1]
		}
		if rest = rest[len(next):]; !strings.ContainsAny(next, " \t\n\"'`;,\\") {
			words = append(words, next)
		}
	}
	return words
}

// Assertions counts the words of a body that assert.
func Assertions(body []string) (n int) {
	for _, w := range body {
		if strings.HasPrefix(w, "assert") || strings.HasPrefix(w, "refute") || strings.HasPrefix(w, "should") || w == "expect" || w == "raises" {
			n++
		}
	}
	return n
}

// InHook reports whether a line is part of what sets a test up or tears it down.
func (f *File) InHook(n int) bool {
	hooks := []string{"beforeEach", "beforeAll", "afterEach", "afterAll", "before", "after", "setup", "setup_all", "setUp", "tearDown", "setUpClass", "tearDownClass"}
	for ; n > 0 && n < len(f.lines); n = f.parent[n] {
		name, rest := word(f.Line(n)), f.Line(n)[len(word(f.Line(n))):]
		called := strings.HasPrefix(rest, "(") || strings.HasSuffix(rest, " do")
		if called && slices.Contains(hooks, name) || word(f.title[n]) == f.title[n] && slices.Contains(hooks[8:], f.title[n]) {
			return true
		}
		for first, _ := f.Extent(n); first <= n; first++ {
			if strings.HasPrefix(f.Line(first), "@Before") || strings.HasPrefix(f.Line(first), "@After") {
				return true
			}
		}
	}
	return false
}

// Inline returns the first and last lines of each #[cfg(test)] item of a Rust file.
func (f *File) Inline() (spans [][2]int) {
	for n := 1; n < len(f.lines); n++ {
		if !strings.HasPrefix(f.Line(n), "#[cfg(test)]") {
			continue
		}
		item := n
		for strings.HasPrefix(f.Line(item), "#[") && strings.HasSuffix(f.Line(item), "]") || Comment(f.Line(item)) {
			item++
		}
		item = min(item, len(f.lines)-1)
		last := item
		// A raw string may hold lines that are not indented, so only the brace ends a block.
		for strings.HasSuffix(f.Line(item), "{") && last < len(f.lines)-1 && (f.Line(last) != "}" || f.indent(last) != f.indent(item)) {
			last++
		}
		spans, n = append(spans, [2]int{n, last}), last
	}
	return spans
}

// Split returns the text outside and inside those spans of Inline that are in no other item.
func (f *File) Split() (code, tests string) {
	next := 1
	for _, span := range f.Inline() {
		if f.indent(span[0]) > 0 {
			continue
		}
		code += strings.Join(f.lines[next:span[0]], "\n") + "\n"
		tests += strings.Join(f.lines[span[0]:span[1]+1], "\n") + "\n"
		next = span[1] + 1
	}
	return code + strings.Join(f.lines[next:], "\n") + "\n", tests
}
