package story

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story/cukexpr"
	"github.com/pawlspec/pawl/story/feature"
	"github.com/pawlspec/pawl/story/tagexpr"
)

// glue is the code that ties features to the system: definitions, parameter types and hooks.
type glue struct {
	world   reflect.Type
	create  func(*spec.T) any // returns a pointer to the world
	written any               // create, as the user wrote it

	types       cukexpr.Types
	transforms  []*transform
	definitions []*definition
	waiting     []*definition // for a parameter type that may yet be defined
	patterns    map[string]place
	hooks       [hookKinds][]*Hook
	count       int // of all three, which numbers them in the order of their registration
	faults      []string
}

func (g *glue) next() int {
	g.count++
	return g.count
}

func (g *glue) faultf(at place, format string, args ...any) {
	g.faults = append(g.faults, short(at)+": "+fmt.Sprintf(format, args...))
}

func (g *glue) define(kind feature.Kind, pattern, fn any, at place) {
	d := &definition{id: g.next(), kind: kind, at: at, written: fn}
	switch p := pattern.(type) {
	case string:
		d.source = p
		if strings.HasPrefix(p, "^") {
			re, err := regexp.Compile(p)
			if err != nil {
				g.faultf(at, "%v", err)
				return
			}
			d.expr = cukexpr.FromRegexp(re)
		}
	case *regexp.Regexp:
		d.source, d.expr = p.String(), cukexpr.FromRegexp(p)
	default:
		g.faultf(at, "a step's pattern is a string or a *regexp.Regexp, not %T", pattern)
		return
	}
	if first, taken := g.patterns[d.source]; taken {
		g.faultf(at, "duplicate step %q: it is already defined at %s; remove one", d.source, short(first))
	} else {
		if g.patterns == nil {
			g.patterns = map[string]place{}
		}
		g.patterns[d.source] = at
	}
	g.admit(d)
}

func (g *glue) admit(d *definition) {
	if d.expr == nil {
		expr, err := cukexpr.Compile(d.source, &g.types)
		switch {
		case err != nil && err.UndefinedType != "":
			d.missing = err
			g.waiting = append(g.waiting, d)
			return
		case err != nil:
			g.faultf(d.at, "%v", err)
			return
		}
		d.expr = expr
	}
	if err := d.bind(g); err != nil {
		g.faultf(d.at, "step %q: %v", d.source, err)
	}
	g.definitions = append(g.definitions, d)
}

// problems lists what is wrong with the glue, now that all of it is known.
func (g *glue) problems() string {
	all := append([]string(nil), g.faults...)
	for _, d := range g.waiting {
		all = append(all, short(d.at)+": "+d.missing.Error())
	}
	return strings.Join(all, "\n")
}

// A transform turns the text of a custom parameter into its value.
type transform struct {
	id int
	at place
	*cukexpr.Type
	fn reflect.Value
}

func (g *glue) defineType(name, pattern string, fn any, at place) {
	f := reflect.ValueOf(fn)
	if f.Kind() != reflect.Func || f.IsNil() || !transforms(f.Type()) {
		g.faultf(at, "parameter type {%s}: want a func(string, ...) (T[, error]), not %T", name, fn)
		return
	}
	t, err := g.types.Define(name, f.Type().Out(0).String(), pattern)
	if err != nil {
		g.faultf(at, "%v", err)
		return
	}
	if n := f.Type().NumIn(); n != 1 && n != t.Groups() {
		g.faultf(at, "parameter type {%s}: its function takes %d strings, but its regular expression has %d groups", name, n, t.Groups())
	}
	g.transforms = append(g.transforms, &transform{g.next(), at, t, f})
	waiting := g.waiting
	g.waiting = nil
	for _, d := range waiting {
		g.admit(d)
	}
}

func transforms(f reflect.Type) bool {
	for i := 0; i < f.NumIn(); i++ {
		if f.In(i) != typeOf[string]() {
			return false
		}
	}
	return f.NumIn() > 0 && (f.NumOut() == 1 || f.NumOut() == 2 && f.Out(1) == typeOf[error]())
}

func (t *transform) apply(arg cukexpr.Arg) (reflect.Value, error) {
	parts := arg.Children
	if t.fn.Type().NumIn() != len(parts) {
		parts = []cukexpr.Arg{arg}
	}
	in := make([]reflect.Value, len(parts))
	for i, part := range parts {
		in[i] = reflect.ValueOf(part.Text)
	}
	out := t.fn.Call(in)
	if len(out) == 2 && !out[1].IsNil() {
		return reflect.Value{}, out[1].Interface().(error)
	}
	return out[0], nil
}

// spell names a type as the code of a function would, given that function's full name.
func spell(t reflect.Type, in string) string {
	named := t
	for named.Name() == "" && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, named.Kind()) {
		named = named.Elem()
	}
	// In a function's name, the last part of its package's path has its dots escaped.
	if named.PkgPath() == "" || !strings.HasPrefix(strings.ReplaceAll(in, "%2e", "."), named.PkgPath()+".") {
		return t.String()
	}
	qualifier, _, _ := strings.Cut(named.String(), ".")
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(qualifier)+`\.`).ReplaceAllString(t.String(), "")
}

type hookKind int

const (
	beforeAll hookKind = iota
	afterAll
	before
	after
	beforeStep
	afterStep
	hookKinds
)

// A Hook is code that runs around the suite, a scenario or a step.
type Hook struct {
	glue       *glue
	id         int
	kind       hookKind
	at         place
	name, tags string
	condition  tagexpr.Expr
	written    any
	call       func(t *spec.T, world any, step *Step)
}

// Tagged limits the hook to scenarios that match a tag expression. A hook of
// the suite then runs only if some selected scenario matches.
func (h *Hook) Tagged(expression string) *Hook {
	var err error
	if h.condition, err = tagexpr.Parse(expression); err != nil {
		h.glue.faultf(caller(), "%v", err)
	}
	h.tags = expression
	return h
}

// Named gives the hook a name for reports.
func (h *Hook) Named(name string) *Hook {
	h.name = name
	return h
}

// hook keeps hooks in the order in which they run.
func (g *glue) hook(kind hookKind, written any, at place, call func(*spec.T, any, *Step)) *Hook {
	h := &Hook{glue: g, id: g.next(), kind: kind, at: at, written: written, call: call}
	if kind == afterAll || kind == after || kind == afterStep {
		g.hooks[kind] = append([]*Hook{h}, g.hooks[kind]...)
	} else {
		g.hooks[kind] = append(g.hooks[kind], h)
	}
	return h
}

func (h *Hook) title() string {
	return strings.TrimSpace([...]string{"BeforeAll", "AfterAll", "Before", "After", "BeforeStep", "AfterStep"}[h.kind] + " hook " + h.name)
}
