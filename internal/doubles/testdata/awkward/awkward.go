// Package awkward has interfaces whose doubles could easily fail to compile.
package awkward

import (
	"cmp"
	"context"
	html "html/template"
	"io"
	"iter"
	"text/template"
	"unsafe"
)

// These take the names that a double's imports would have.
type (
	double  int
	testing struct{}
)

type Empty interface{}

type Embedding interface {
	io.ReadWriteCloser
	io.Reader
	error
}

type Generic[K cmp.Ordered, V any] interface {
	Get(ctx context.Context, key K) (V, bool)
	All() iter.Seq2[K, V]
	Put(...V)
}

type Instance interface{ Generic[string, []double] }

type Alias = Generic[int, testing]

type GenericAlias[T any] = Generic[int, T]

type Pointerish[T any, P interface {
	*T
	io.Reader
}] interface{ Fill(P) T }

type ParamsLikeLocals[d, r, t, values, answer any, _ any] interface {
	Use(d, r, t) (values, answer)
}

type Blanks interface {
	Skip(_ int, _ string, _ ...bool) (_ int, _ error)
	Unnamed(int, int, func(int)) (int, int)
}

type Shadows interface {
	Types(io io.Reader, template *template.Template, page *html.Template, string string, any any) (error error)
	Locals(d, r, t, values, answer, double, nil, append int) (arg1, result1 int)
	Fields(a, A int, 名前 string)
}

type Clashes interface {
	Get()
	OnGet()
	ExpectGet()
	GetCalls()
	Strict() bool
	core()
	bound()
	get()
	Rule(With, Return, Do int)
}

type Shapes interface {
	Channels(<-chan int, chan<- func(), chan (<-chan int)) [2]map[string]*int
	Literals(struct {
		A int `json:"a"`
	}, interface{ M(...any) }, unsafe.Pointer)
	Variadic(format string, args ...any)
	Options(...func(*int))
	Self() Shapes
}

type hidden interface{ secret(hidden) double }

type Éclair interface{ Écrire(é string) }
