package freeze

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// This file cuts up languages that pawl does not parse, by their indentation.

func isCode(file string) bool {
	return slices.Contains(strings.Fields(".js .mjs .cjs .jsx .ts .mts .cts .tsx .py .rb .rs .java .kt .scala .ex .exs .cs .php .swift"), strings.ToLower(path.Ext(file)))
}

var (
	textMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(//|#|/\*)\s*` + regexp.QuoteMeta(Marker)) })
	textImport = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(import|from|use|require|package|alias)\b|^(const|let|var) .*\brequire\(`)
	})
	textAsserts = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^.\w])(expect|[aA]ssert\w*|refute\w*|fail)\b|\.(should|assert\w*|fail)\b`)
	})
	textSkips   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(skip\w*|xfail|pending|assume\w*)\s*\(`) })
	textReturns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\breturn\b`) })
)

func textMisuse(line string, mayReturn bool) string {
	switch {
	case textAsserts().MatchString(line):
		return "an assertion"
	case textSkips().MatchString(line):
		return "a skip"
	case !mayReturn && textReturns().MatchString(line):
		return "a return"
	}
	return ""
}

// readText makes a part of each import, and of each block that starts in the first column after an empty line.
func (f *File) readText(data []byte) {
	var blocks []*part
	opens, pointIndent, point, open := true, -1, 0, 0 // open counts the brackets that a point has not closed
	for i, line := range strings.Split(store.Lines(data), "\n") {
		line = strings.TrimRight(line, " \t")
		bare := strings.TrimLeft(line, " \t")
		indent := len(line) - len(bare)
		if open <= 0 && (bare == "" || indent < pointIndent) {
			pointIndent = -1
		}
		if bare == "" {
			opens = true
			continue
		}
		imports := textImport().MatchString(line)
		if len(blocks) == 0 || indent == 0 && (opens || imports) && !strings.ContainsAny(bare[:1], "})]") {
			blocks = append(blocks, &part{line: i + 1})
		}
		p := blocks[len(blocks)-1]
		opens, p.end = imports, i+1
		trailing := false
		if at := textMarker().FindStringIndex(line); at != nil {
			f.markers = append(f.markers, i+1)
			if line = strings.TrimRight(line[:at[0]], " \t"); pointIndent < 0 && open <= 0 {
				point, p.words = len(p.words), append(p.words, word{point: plainPoint, line: i + 1})
			}
			if trailing = line != ""; !trailing {
				pointIndent = indent
				continue
			}
		} else if strings.HasPrefix(bare, "//") || strings.HasPrefix(bare, "# ") {
			continue
		}
		w := word{text: line, line: i + 1, edge: true, wired: trailing || pointIndent >= 0 || open > 0}
		w.depth = strings.Count(line, "{") + strings.Count(line, "(") - strings.Count(line, "}") - strings.Count(line, ")")
		if p.words = append(p.words, w); !w.wired {
			continue
		}
		if open = max(open+w.depth, 0); textReturns().MatchString(line) && point < len(p.words) && p.words[point].point != "" {
			p.words[point].point = returningPoint
		}
		if why := textMisuse(line, true); why != "" {
			f.faults = append(f.faults, Breach{At: event.At(f.Path, i+1), Message: "a wiring point holds " + why})
		}
	}
	for _, p := range blocks {
		// A decorator or an attribute is part of the name, so the line that follows it is too.
		var head []string
		for _, w := range p.words {
			if w.point != "" || w.wired {
				break
			}
			if head = append(head, strings.TrimSpace(w.text)); !strings.ContainsAny(w.text[:1], "@#") {
				break
			}
		}
		if p.name = fmt.Sprintf("%.100q", strings.Join(head, " ")); len(head) > 0 {
			f.add(p)
		}
	}
}
