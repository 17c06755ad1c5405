package openspec

import (
	"strings"

	"github.com/pawlspec/pawl/story/capability"
)

// write returns the spec with the merge's changes spliced in, and every other byte as it was.
func (m *merge) write() string {
	doc := m.spec.Doc
	w := splicer{doc: doc, eol: "\n"}
	w.out.WriteString(doc.BOM)
	if len(doc.Lines) > 0 && doc.Lines[0].End != "" {
		w.eol = doc.Lines[0].End
	}
	for _, s := range m.slots {
		switch {
		case s.removed: // with the blank lines before it
			w.copy(doc.Trim(capability.Span{To: s.old.From}).To)
			w.at = doc.Trim(s.old.Span).To
		case s.block != nil:
			w.copy(s.old.From)
			w.replace(s.keep, s.lines)
		case s.name != s.old.Name:
			w.copy(s.old.From)
			w.replace(s.old.From+1, []string{"### Requirement: " + s.name})
		}
	}
	if section := m.spec.Section; len(m.appended) > 0 && section.Level == 2 {
		w.copy(doc.Trim(section.Span).To)
		w.replace(w.at, m.appended)
	} else if len(m.appended) > 0 {
		w.copy(len(doc.Lines))
		w.replace(w.at, append([]string{"", "## Requirements"}, m.appended...))
	}
	w.copy(len(doc.Lines))
	return w.out.String()
}

// A splicer rewrites a document from top to bottom.
type splicer struct {
	doc     *capability.Doc
	eol     string
	out     strings.Builder
	at      int  // the first line not yet copied or passed over
	unended bool // the last line written has no end
}

func (w *splicer) put(l capability.Line) {
	if w.unended {
		w.out.WriteString(w.eol)
	}
	w.out.WriteString(l.Text)
	w.out.WriteString(l.End)
	w.unended = l.End == ""
}

func (w *splicer) copy(to int) {
	for ; w.at < to; w.at++ {
		w.put(w.doc.Lines[w.at])
	}
}

// replace writes lines in place of those up to to. A line that reads as before keeps its own end.
func (w *splicer) replace(to int, lines []string) {
	for i, text := range lines {
		if old := w.at + i; old < to && w.doc.Lines[old].Text == text {
			w.put(w.doc.Lines[old])
		} else {
			w.put(capability.Line{Text: text, End: w.eol})
		}
	}
	w.at = to
}
