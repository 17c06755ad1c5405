package mutant

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/version"
	"slices"
	"strconv"
	"strings"
)

// probe is how instrumented code names the probe package.
const probe = " _pawl."

// site stands for the site's number in a splice. Go source cannot hold a NUL.
const site = "\x00"

// A splice inserts text, in place of cut bytes. No splice moves a line.
type splice struct {
	offset, cut int
	text        string
	// rank orders splices at one offset: what closes, from the inside out, and then what opens.
	rank int
}

// A tick is a place that counts against the limit on loops and calls.
type tick struct {
	offset int
	// entry names the function that it opens. Only functions with a mutant pay for one.
	entry string
}

// A frame holds the splices that let a file call the probe.
type frame []splice

// frameOf imports the probe. A file whose language predates generics is raised
// to go1.21, the lowest that a constraint can ask for, and the last before loop variables changed.
func frameOf(tf *token.File, f *ast.File, source, language string) frame {
	fr := frame{{offset: tf.Offset(f.Name.End()), text: `; import _pawl "pawlprobe"`}}
	if !version.IsValid(language) || version.Compare(language, "go1.18") >= 0 {
		return fr
	}
	bom := len(source) - len(strings.TrimPrefix(source, "\ufeff"))
	fr = append(fr, splice{cut: bom, text: "//go:build go1.21\n\n//line :1:1\n", rank: -1})
	for _, group := range f.Comments {
		for _, c := range group.List {
			if c.Pos() < f.Package && strings.HasPrefix(c.Text, "//go:build") {
				fr = append(fr, splice{offset: tf.Offset(c.Pos()) + len("//"), text: " "})
			}
		}
	}
	return fr
}

// apply returns the source with the splices made.
func (fr frame) apply(source string, splices []splice) []byte {
	if len(splices) == 0 {
		return []byte(source)
	}
	splices = append(splices, fr...)
	slices.SortStableFunc(splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.rank, b.rank))
	})
	out, done := make([]byte, 0, 2*len(source)), 0
	for _, s := range splices {
		out = append(append(out, source[done:s.offset]...), s.text...)
		done = s.offset + s.cut
	}
	return append(out, source[done:]...)
}

// Switched returns the file with each mutant that has a site behind the switch.
// Loops are counted in any case, since a mutant elsewhere can make them endless.
func (f *File) Switched(sites map[*Mutant]uint32) []byte {
	var splices []splice
	mutated := map[string]bool{"": true}
	for _, m := range f.Mutants {
		n, ok := sites[m]
		if !ok {
			continue
		}
		mutated[m.Func] = true
		for _, s := range m.splices {
			s.text = strings.ReplaceAll(s.text, site, strconv.Itoa(int(n)))
			splices = append(splices, s)
		}
	}
	for _, t := range f.ticks {
		if mutated[t.entry] {
			splices = append(splices, splice{offset: t.offset, text: probe + "Tick();"})
		}
	}
	return f.frame.apply(f.Source, splices)
}

// Applied returns the file with this one mutant written in, and no switch.
func (m *Mutant) Applied() []byte {
	return []byte(m.File.Source[:m.start] + cmp.Or(m.compiled, m.Replacement) + m.File.Source[m.end:])
}

// Spans reports whether the mutant's switch opens or closes on the line.
func (m *Mutant) Spans(line int) bool {
	return line == m.Start.Line || line == m.At.Line || line == m.End.Line
}

// resume returns what has to follow text, inserted at pos, so that later lines keep their numbers.
func resume(tf *token.File, pos token.Pos, text string) string {
	if !strings.Contains(text, "\n") {
		return ""
	}
	p := tf.Position(pos)
	return fmt.Sprintf("/*line :%d:%d*/", p.Line, max(p.Column, 1))
}
