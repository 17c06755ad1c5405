package freeze

import (
	"go/ast"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/store"
)

// A word is a token of Go or a line of another language.
type word struct {
	text string
	line int
	// depth is 1 for an opening bracket and -1 for a closing one.
	depth int
	// edge is set where a wiring point may begin or end: before a statement, or at the end of a list of them.
	edge bool
	stmt ast.Stmt // the statement that starts here
	// wired is set for the words of a wiring point, and point for a mark that stands where one begins.
	wired bool
	point string
}

// The kinds of wiring point. One that returned, or that ends its function, may return.
const (
	plainPoint     = "|"
	returningPoint = "^"
)

// shape writes the part as the length and digest of each run of words between its
// wiring points, so that the ledger need not hold the code.
func (p *part) shape() string {
	var b strings.Builder
	var run []word
	flush := func() {
		b.WriteString(strconv.Itoa(len(run)) + ":" + sum(run))
		run = nil
	}
	for _, w := range p.words {
		if w.point != "" {
			flush()
			b.WriteString(w.point)
		} else if !w.wired {
			run = append(run, w)
		}
	}
	flush()
	return b.String()
}

func sum(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return store.Digest(texts...)[:20]
}

// A fill is the words at one wiring point.
type fill struct {
	words     []word
	mayReturn bool
}

// fit reports whether the part has the shape, and returns what fills its wiring points.
func (p *part) fit(shape string) ([]fill, bool) {
	var words []word
	for _, w := range p.words {
		if w.point == "" {
			words = append(words, w)
		}
	}
	failed := map[[2]int]bool{} // keeps the search from being exponential
	var match func(shape string, words []word) ([]fill, bool)
	match = func(shape string, words []word) ([]fill, bool) {
		end := strings.IndexAny(shape+plainPoint, plainPoint+returningPoint)
		number, digest, _ := strings.Cut(shape[:end], ":")
		n, err := strconv.Atoi(number)
		last, state := end == len(shape), [2]int{len(shape), len(words)}
		if err != nil || n < 0 || n > len(words) || last && n != len(words) || failed[state] || sum(words[:n]) != digest {
			return nil, false
		}
		if last {
			return nil, true
		}
		words = words[n:]
		for i, depth := 0, 0; i <= len(words) && depth >= 0; i++ {
			if depth == 0 && (i == len(words) || words[i].edge) {
				if rest, ok := match(shape[end+1:], words[i:]); ok {
					return append([]fill{{words[:i], shape[end:end+1] == returningPoint}}, rest...), true
				}
			}
			// A fill is whole statements of one list.
			if i == len(words) || p.code != nil && (i == 0 || depth == 0 && words[i].edge) && words[i].stmt == nil {
				break
			}
			depth += words[i].depth
		}
		failed[state] = true
		return nil, false
	}
	return match(shape, words)
}

// misuse returns the first thing in the fills that a wiring point may not hold.
func (p *part) misuse(fills []fill) (line int, why string) {
	for _, f := range fills {
		depth := 0
		for _, w := range f.words {
			if p.code == nil {
				why = textMisuse(w.text, f.mayReturn)
			} else if w.stmt != nil && depth == 0 {
				why = p.code.misuse(w.stmt, f.mayReturn)
			}
			if depth += w.depth; why != "" {
				return w.line, why
			}
		}
	}
	return 0, ""
}
