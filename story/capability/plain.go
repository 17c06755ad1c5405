package capability

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain strips inline Markdown: emphasis, the backticks of code, the addresses of
// links, comments and backslash escapes. Marks that pair with nothing stay, as in
// snake_case and 2 * 3.
func Plain(text string) string {
	if !strings.ContainsAny(text, "*_~`[\\<") {
		return text
	}
	p := plainer{open: map[string][]int{}, absent: map[string]bool{}}
	for i := 0; i < len(text); {
		i += p.next(text[:i], text[i:])
	}
	return strings.TrimSpace(strings.Join(p.out, ""))
}

type plainer struct {
	out []string
	// open holds, for each mark, the places in out where one waits for its pair.
	open map[string][]int
	// absent holds the closing marks that the rest of the text lacks, which keeps the work linear.
	absent map[string]bool
}

// next takes one token off rest and returns its length.
func (p *plainer) next(before, rest string) int {
	run := rest[:1]
	switch c := rest[0]; {
	case c == '\\' && len(rest) > 1 && strings.IndexByte("\\`*_{}[]()#+-.!|<>~\"'", rest[1]) >= 0:
		p.out = append(p.out, rest[1:2])
		return 2
	case c == '`':
		run = rest[:len(rest)-len(strings.TrimLeft(rest, run))]
		if code, ok := p.until(rest[len(run):], run); ok {
			n := len(code) + 2*len(run)
			if len(code) > 2 && code[0] == ' ' && code[len(code)-1] == ' ' {
				code = code[1 : len(code)-1]
			}
			p.out = append(p.out, code)
			return n
		}
	case strings.HasPrefix(rest, "<!--"):
		if comment, ok := p.until(rest, "-->"); ok {
			return len(comment) + len("-->")
		}
	case c == '[':
		p.open[run] = append(p.open[run], len(p.out))
	case c == ']':
		if at, ok := p.pop("["); ok && strings.HasPrefix(rest, "](") {
			if address, ok := p.until(rest, ")"); ok {
				p.out[at] = ""
				return len(address) + 1
			}
		}
	case c == '*' || c == '_' || strings.HasPrefix(rest, "~~"):
		run = rest[:len(rest)-len(strings.TrimLeft(rest, run))]
		if p.emphasis(before, run, rest[len(run):]) {
			return len(run)
		}
	}
	p.out = append(p.out, run)
	return len(run)
}

// emphasis reports whether the run closes an earlier one, which it then erases.
func (p *plainer) emphasis(before, run, after string) bool {
	left, _ := utf8.DecodeLastRuneInString(" " + before[max(0, len(before)-utf8.UTFMax):])
	right, _ := utf8.DecodeRuneInString(after[:min(len(after), utf8.UTFMax)] + " ")
	word := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	if !unicode.IsSpace(left) && (run[0] != '_' || !word(right)) {
		if at, ok := p.pop(run); ok {
			p.out[at] = ""
			return true
		}
	}
	// A single mark within a word is arithmetic or a pattern more often than emphasis.
	if !unicode.IsSpace(right) && (run == "**" || !word(left)) && (run != "*" || !strings.ContainsRune("./", right)) {
		p.open[run] = append(p.open[run], len(p.out))
	}
	return false
}

func (p *plainer) pop(mark string) (int, bool) {
	places := p.open[mark]
	if len(places) == 0 {
		return 0, false
	}
	p.open[mark] = places[:len(places)-1]
	return places[len(places)-1], true
}

func (p *plainer) until(text, mark string) (string, bool) {
	if p.absent[mark] {
		return "", false
	}
	before, _, ok := strings.Cut(text, mark)
	p.absent[mark] = !ok
	return before, ok
}
