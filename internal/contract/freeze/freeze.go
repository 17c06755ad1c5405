// Package freeze owns what it means for a test to be frozen. A file is cut into
// named parts; a frozen part must stay as it is, apart from its wiring points, and
// whatever else the file gains is free unless it could reach into a frozen part.
package freeze

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/ledger"
	"github.com/pawlspec/pawl/internal/source"
)

// Marker, at the start of a comment, opens a wiring point.
const Marker = "TODO(impl)"

// whole names the only part of a file that is data.
const whole = "the file"

// A Set holds the shape of each frozen part, by file and then by the part's name.
type Set map[string]map[string]string

// Lines writes the set for the ledger.
func (s Set) Lines() []string {
	var lines []string
	for file, parts := range s {
		for name, shape := range parts {
			lines = append(lines, file+"\t"+name+"\t"+shape)
		}
	}
	slices.Sort(lines)
	return lines
}

// Parse reads what Lines wrote.
func Parse(lines []string) (Set, error) {
	s := Set{}
	for _, line := range lines {
		first, last := strings.IndexByte(line, '\t'), strings.LastIndexByte(line, '\t')
		if first == last {
			return nil, fmt.Errorf("%.60q does not name a frozen part", line)
		}
		s.put(line[:first], line[first+1:last], line[last+1:])
	}
	return s, nil
}

func (s Set) put(file, name, shape string) {
	if s[file] == nil {
		s[file] = map[string]string{}
	}
	s[file][name] = shape
}

// Files returns the frozen files, sorted.
func (s Set) Files() []string { return slices.Sorted(maps.Keys(s)) }

// Beside reports whether a Go test file is compiled together with a frozen one.
func (s Set) Beside(file string) bool {
	if !isGoTest(file) {
		return false
	}
	for frozen := range s {
		if isGoTest(frozen) && path.Dir(frozen) == path.Dir(file) {
			return true
		}
	}
	return false
}

func isGoTest(file string) bool { return source.IsGo(file) && strings.HasSuffix(file, "_test.go") }

// A File is a file cut into parts.
type File struct {
	Path  string
	parts []*part
	index map[string]*part
	// markers are the lines that open a wiring point.
	markers []int
	// faults are wiring points that may not be frozen as they are.
	faults []Breach
	// broken is set for Go that does not parse.
	broken bool
	digest string
}

// A part is a declaration, a step definition, or a block of another language's code.
type part struct {
	name      string
	line, end int
	words     []word
	code      *goPart // nil in other languages
}

// Read cuts a file into parts. Nil data is a missing file.
func Read(file string, data []byte) *File {
	f := &File{Path: file, index: map[string]*part{}, digest: ledger.Digest(file, data)}
	switch {
	case data == nil:
	case slices.Contains(strings.Split(file, "/"), "testdata"):
	case source.IsGo(file):
		f.readGo(data)
	case isCode(file):
		f.readText(data)
	}
	return f
}

func (f *File) add(p *part) *part {
	name := p.name
	for n := 2; f.index[p.name] != nil; n++ {
		p.name = fmt.Sprintf("%s #%d", name, n)
	}
	f.parts, f.index[p.name] = append(f.parts, p), p
	return p
}

// Markers returns the places of the file's wiring points.
func (f *File) Markers() []string {
	var places []string
	for _, line := range f.markers {
		places = append(places, event.At(f.Path, line))
	}
	return places
}

// A Breach is one way in which a file departs from what was frozen.
type Breach struct {
	At      string
	Message string
	// Print is the same for the same departure, wherever it has moved.
	Print string
}

// Breaches compares a file with the set. Approved says that another contract has
// frozen a part with that shape, so that a person has seen it.
func (s Set) Breaches(f *File, approved func(name, shape string) bool) []Breach {
	var found []Breach
	frozen := s[f.Path]
	breach := func(line int, print, format string, args ...any) {
		message := fmt.Sprintf(format, args...)
		found = append(found, Breach{event.At(f.Path, line), message, message + print})
	}
	switch digest, isData := frozen[whole]; {
	case len(frozen) > 0 && f.digest == ledger.Absent:
		breach(0, "", "the file is gone")
		return found
	case isData && digest != f.digest:
		breach(0, f.digest, "the file has changed")
		return found
	case isData:
		return nil
	case len(frozen) > 0 && f.broken:
		breach(0, "", "the file does not parse")
		return found
	}
	for _, name := range slices.Sorted(maps.Keys(frozen)) {
		p := f.index[name]
		if p == nil {
			breach(0, "", "%s is gone or has changed", name)
		} else if fills, ok := p.fit(frozen[name]); !ok {
			breach(p.line, p.shape(), "%s has changed outside its wiring points", name)
		} else if line, why := p.misuse(fills); why != "" {
			breach(line, p.shape(), "a wiring point of %s holds %s", name, why)
		}
	}
	if !s.Beside(f.Path) {
		return found
	}
	for _, p := range f.parts {
		if _, known := frozen[p.name]; known {
			continue
		}
		if why := p.code.reach(s.declares(path.Dir(f.Path))); why != "" && !approved(p.name, p.shape()) {
			breach(p.line, p.shape(), "%s is new and %s, which could change what the frozen tests do", p.name, why)
		}
	}
	return found
}

// declares returns a test of whether a frozen file of a folder has the named part.
func (s Set) declares(dir string) func(name string) bool {
	return func(name string) bool {
		for file, parts := range s {
			if _, ok := parts[name]; ok && path.Dir(file) == dir {
				return true
			}
		}
		return false
	}
}

// Holds reports whether a line of the file lies in a frozen part. Only the
// innermost counts, since a definition may be added to a frozen function.
func (s Set) Holds(f *File, line int) bool {
	if _, isData := s[f.Path][whole]; isData {
		return true
	}
	for _, p := range f.at(line) {
		if _, frozen := s[f.Path][p.name]; !frozen {
			return false
		}
	}
	return len(s[f.Path]) > 0
}

func (f *File) at(line int) []*part {
	return slices.DeleteFunc(slices.Clone(f.parts), func(p *part) bool { return line < p.line || line > p.end })
}

// A Fill is the code that now stands at a wiring point.
type Fill struct {
	File      string
	Line, End int
}

// Fills returns what stands at the wiring points of a file's frozen parts.
func (s Set) Fills(f *File) []Fill {
	var found []Fill
	for name, shape := range s[f.Path] {
		if p := f.index[name]; p != nil {
			fills, _ := p.fit(shape)
			for _, fill := range fills {
				if len(fill.words) > 0 {
					found = append(found, Fill{f.Path, fill.words[0].line, fill.words[len(fill.words)-1].line})
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b Fill) int { return cmp.Compare(a.Line, b.Line) })
	return found
}

// Unwired returns the places of the markers that remain in a file's frozen parts.
func (s Set) Unwired(f *File) []string {
	var places []string
	for _, line := range f.markers {
		// A marker above a declaration belongs to it.
		next := slices.IndexFunc(f.parts, func(p *part) bool { return p.line > line })
		if len(f.at(line)) == 0 && next >= 0 && !s.Holds(f, f.parts[next].line) && f.parts[next].code.isFunc() || !s.Holds(f, line) {
			continue
		}
		places = append(places, event.At(f.Path, line))
	}
	return places
}

// Keep adds the parts of a file that an earlier set has. One that still fits keeps its
// wiring points, so that what has filled them can be reviewed; a person has edited any other.
func (s Set) Keep(earlier Set, f *File) {
	for name, now := range Whole(f)[f.Path] {
		shape, frozen := earlier[f.Path][name]
		if p := f.index[name]; !frozen {
			continue
		} else if p == nil {
			shape = now
		} else if _, fits := p.fit(shape); !fits {
			shape = now
		}
		s.put(f.Path, name, shape)
	}
}
