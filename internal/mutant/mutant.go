// Package mutant finds the small changes that can be made to Go code, and
// writes the code with one of them applied or with all of them behind a switch.
// It runs no tests.
package mutant

import (
	"go/ast"
	"slices"
)

// A Kind is a family of mutants.
type Kind struct {
	Name, Doc string
	find      func(*walker, ast.Node)
}

// Kinds returns every kind. Where two wrap the same code, the earlier is the outer.
func Kinds() []Kind {
	return []Kind{
		{"branch", "the body of an if, else, case or range is removed", branches},
		{"statement", "a call, assignment, send, go or defer is removed", statements},
		{"return", "a result becomes its zero value; an error is swallowed", returns},
		{"loop", "break and continue change places", loops},
		{"assignment", "+= becomes -=, and the like", assignments},
		{"increment", "++ and -- change places", increments},
		{"condition", "a condition is forced true or false", conditions},
		{"negation", "a comparison is negated, or a ! is dropped", negations},
		{"boundary", "< and <= change places, as do > and >=", boundaries},
		{"logical", "&& and || change places", logicals},
		{"arithmetic", "+ and - change places, as do * and /; % becomes *", arithmetic},
		{"bitwise", "& and | change places, as do << and >>; ^ and &^ become &", bitwise},
		{"sign", "a minus sign is dropped", signs},
		{"literal", "a number is off by one, a string is emptied or filled, true and false change places", literals},
	}
}

// A File is a source file and the mutants in it.
type File struct {
	Path    string // absolute
	Package string // import path
	Source  string
	Mutants []*Mutant
	// Bare lists the lines of //pawl:ignore directives that give no reason, and so excuse nothing.
	Bare []int

	frame frame
	ticks []tick
}

// A Position counts lines and bytes from 1.
type Position struct{ Line, Column int }

// A Mutant is one change to a File.
type Mutant struct {
	// ID stays the same while the function keeps its name and the statement its tokens.
	ID string
	// Key is the long form of ID, which two mutants never share.
	Key  string
	Kind string
	File *File
	// Func names the function or variable that holds it.
	Func string
	// At is the operator or keyword. Start and End enclose the text that is replaced.
	At, Start, End Position
	Replacement    string
	// Ignored is the reason that a //pawl:ignore directive gives.
	Ignored string
	// Leaks is set when its function writes state that outlives a test.
	Leaks bool

	start, end int
	// compiled stands in for Replacement where that would leave a variable or an import unused.
	compiled string
	// splices put the mutant behind the switch. It has none if it does not fit.
	splices []splice
	// twins are kinds that hold a mutant with the same effect.
	twins []string
}

// Original is the text that the mutant replaces.
func (m *Mutant) Original() string { return m.File.Source[m.start:m.end] }

// Offset is where Original starts in the file's source.
func (m *Mutant) Offset() int { return m.start }

// Switchable reports whether the mutant can share a build with others.
func (m *Mutant) Switchable() bool { return len(m.splices) > 0 }

// among reports whether the mutant is wanted.
func (m *Mutant) among(o Options) bool {
	wanted := func(kind string) bool { return len(o.Kinds) == 0 || slices.Contains(o.Kinds, kind) }
	return wanted(m.Kind) && (o.Twins || !slices.ContainsFunc(m.twins, wanted))
}
