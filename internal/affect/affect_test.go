package affect

import (
	"bytes"
	"slices"
	"testing"

	"github.com/pawlspec/pawl/internal/change"
	"github.com/pawlspec/pawl/internal/source"
)

const sample = `package p

import "math/rand"

const (
	A = iota
	B
)

var (
	//go:embed a.txt
	text  string
	count = 1
)

type T struct{}

func (T) Public() int { return rand.Int() }

func (T) private() int { return 1 }

func init() { count = 2 }

func init() { count = 3 }

func F() {}
`

func TestAnEditAffectsTheNamesThatItChanges(t *testing.T) {
	for _, c := range []struct {
		old, with string
		names     []string
		loaded    bool
	}{
		{old: "\n", with: "\r\n"},
		{old: "package", with: "\ufeff// Package p.\npackage"},
		{old: "func F() {}", with: "func F() {\n\t// nothing\n}"},
		{old: "func F() {}", with: "", names: []string{"F"}},
		{old: "A = iota", with: "A = iota + 1", names: []string{"A", "B"}},
		{old: "a.txt", with: "b.txt", names: []string{"text"}},
		{old: "count = 1", with: "count = 4", names: []string{"count"}},
		{old: "return 1", with: "return 2", names: []string{".private"}},
		{old: "private() int", with: "private() uint", names: []string{".private", "T"}},
		{old: `"math/rand"`, with: `"crypto/rand"`, names: []string{"T"}},
		{old: "count = 1", with: "count = start()", names: []string{"count", "init"}, loaded: true},
		{old: "count = 2 }\n\nfunc init() { count = 3", with: "count = 3 }\n\nfunc init() { count = 2", names: []string{"init"}, loaded: true},
		{old: "import", with: "import _ \"image/png\"\nimport", loaded: true},
		{old: "package", with: "//go:build linux\n\npackage", loaded: true},
	} {
		edited := bytes.ReplaceAll([]byte(sample), []byte(c.old), []byte(c.with))
		r := (&graph{}).spread(map[string][]change.File{"p": {{Path: "p/p.go", Old: []byte(sample), New: edited}}})
		var names []string
		for n := range r.names {
			names = append(names, n.id)
		}
		if slices.Sort(names); !slices.Equal(names, c.names) || r.loaded["p"] != c.loaded {
			t.Errorf("%q to %q affects %q, and loading: %v", c.old, c.with, names, r.loaded["p"])
		}
	}
}

func FuzzAnyTextIsRead(f *testing.F) {
	for i := 0; i <= len(sample); i += 9 {
		f.Add([]byte(sample[:i]))
		f.Add([]byte(sample[:i/2] + sample[i:]))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		g := &graph{}
		g.read("p.go", src, source.Parse("p.go", src).Syntax)
		if !bytes.Contains(src, []byte("line ")) {
			divide("p.go", src)
		}
		if r := g.spread(map[string][]change.File{"p": {{Path: "p.go", Old: src, New: src}}}); len(r.names) > 0 {
			t.Errorf("no edit affects %v", r.names)
		}
	})
}
