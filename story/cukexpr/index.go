package cukexpr

import "slices"

// An Index finds the expressions that match a text without trying them all.
//
// Each expression is filed under the rarest four bytes that its matches must
// contain, wherever they stand, so one pass over a text yields its candidates.
type Index struct {
	exprs  []*Expr
	filed  map[uint32][]int
	used   [1 << 16 / 64]uint64 // a bit for the hash of each key of filed
	always []int                // those with no four bytes to go by
}

// A Hit is one expression that matches, by its place in the index.
type Hit struct {
	Index int
	Args  []Arg
}

const gram = 4

func eachGram(s string, visit func(uint32)) {
	var g uint32
	for i := 0; i < len(s); i++ {
		if g = g<<8 | uint32(s[i]); i >= gram-1 {
			visit(g)
		}
	}
}

func slot(g uint32) (word uint32, bit uint64) {
	h := g * 0x9E3779B1 >> 16
	return h / 64, 1 << (h % 64)
}

// NewIndex files the expressions.
func NewIndex(exprs []*Expr) *Index {
	x := &Index{exprs: exprs, filed: map[uint32][]int{}}
	counts := map[uint32]int{}
	for _, e := range exprs {
		for _, literal := range e.literals {
			eachGram(literal, func(g uint32) { counts[g]++ })
		}
	}
	for i, e := range exprs {
		var rarest uint32
		fewest := 0
		for _, literal := range e.literals {
			eachGram(literal, func(g uint32) {
				if n := counts[g]; fewest == 0 || n < fewest {
					rarest, fewest = g, n
				}
			})
		}
		if fewest == 0 {
			x.always = append(x.always, i)
			continue
		}
		x.filed[rarest] = append(x.filed[rarest], i)
		word, bit := slot(rarest)
		x.used[word] |= bit
	}
	return x
}

// Match returns every expression that matches, in the order of the index.
func (x *Index) Match(text string) []Hit {
	candidates := append(make([]int, 0, 32), x.always...)
	eachGram(text, func(g uint32) {
		if word, bit := slot(g); x.used[word]&bit != 0 {
			candidates = append(candidates, x.filed[g]...)
		}
	})
	slices.Sort(candidates)
	var hits []Hit
	for _, i := range slices.Compact(candidates) {
		if args, ok := x.exprs[i].Match(text); ok {
			hits = append(hits, Hit{i, args})
		}
	}
	return hits
}
