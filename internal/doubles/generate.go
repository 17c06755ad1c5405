// Package doubles writes the source of typed doubles, and recognises it again.
package doubles

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/typed"
)

//go:embed double.tmpl
var templateText string

var layout = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(templateText)) })

// A Plan says which double to write, and for which package.
type Plan struct {
	Interface *types.TypeName
	Name      string
	// Path and Package are the import path and the name of the package that it goes in.
	Path, Package string
	// Taken reports the names that the package's other files declare.
	Taken func(name string) bool
	// Runtime is the import path of package double.
	Runtime   string
	BuildLine string
}

// file is what the template reads. Every name in it is free of clashes.
type file struct {
	Plan
	Interface, Directive, Label string
	Params, Args                string // of a generic interface, with their brackets
	New, Sealed                 string
	Core, Bound, Strict         string // members of the double
	Double, Testing             string // imports
	D, R, T, V, F               string // locals
	Methods                     []method

	w                       *typed.Writer
	global, members, locals typed.Names
}

type method struct {
	Name, On, Expect, Calls, Call, Rule string
	Params, Results                     []variable
	Compares                            bool
}

type variable struct {
	Name, Field, Type, Declared string
	Variadic, Compared          bool
}

// Generate returns the double's file.
func Generate(p Plan) ([]byte, error) {
	iface, err := p.check()
	if err != nil {
		return nil, err
	}
	f := &file{Plan: p, global: typed.Names{}, members: typed.Names{}, locals: typed.Names{}}
	f.Directive, f.Label = directive+p.Interface.Pkg().Path()+"."+p.Interface.Name(), typed.Lower(p.Interface.Name())
	f.New = typed.Prefixed("New", p.Name)
	f.w = &typed.Writer{Path: p.Path, Taken: func(name string) bool { return p.Taken(name) || f.global[name] }}
	f.global[f.Name], f.global[f.New] = true, true
	f.nameTypeParams()
	f.Double, f.Testing = f.w.Name(p.Runtime, "double"), f.w.Name("testing", "testing")
	f.Interface = strings.TrimPrefix(f.w.Name(p.Interface.Pkg().Path(), p.Interface.Pkg().Name())+"."+p.Interface.Name(), ".")
	f.locals.Reserve(strings.Join([]string{f.Params, f.Double, f.Testing, f.Name, "any append nil"}, " "))
	if err := f.addMethods(iface); err != nil {
		return nil, fmt.Errorf("cannot double %s in package %s: %w", f.Interface, p.Package, err)
	}
	var src bytes.Buffer
	if err := layout().Execute(&src, f); err != nil {
		return nil, err
	}
	return (&offer.Patch{Imports: f.w.Imports}).Apply(FileName(p.Name), src.Bytes())
}

func (p Plan) check() (*types.Interface, error) {
	name := p.Interface.Pkg().Name() + "." + p.Interface.Name()
	iface, ok := p.Interface.Type().Underlying().(*types.Interface)
	switch {
	case !ok:
		return nil, fmt.Errorf("%s is not an interface; declare one with the methods that you use, and double that", name)
	case !iface.IsMethodSet():
		return nil, fmt.Errorf("%s is a constraint, which no value can have as its type", name)
	case typed.Hidden(p.Interface.Type(), p.Path) != nil:
		return nil, fmt.Errorf("package %s cannot name %s", p.Package, name)
	case !typed.Valid(iface):
		return nil, fmt.Errorf("%s does not compile; put that right first", name)
	}
	for _, needed := range []string{p.Name, typed.Prefixed("New", p.Name)} {
		if p.Taken(needed) {
			return nil, fmt.Errorf("package %s already declares %s; choose another name with --name", p.Package, needed)
		}
	}
	return iface, nil
}

func (f *file) nameTypeParams() {
	generic, ok := f.Plan.Interface.Type().(interface{ TypeParams() *types.TypeParamList })
	if !ok || generic.TypeParams().Len() == 0 {
		return
	}
	params := slices.Collect(generic.TypeParams().TypeParams())
	for _, param := range params {
		f.global[param.Obj().Name()] = true
	}
	var declared, names []string
	for _, param := range params {
		name := param.Obj().Name()
		if name == "_" {
			name = f.declare("Unused")
		}
		declared, names = append(declared, name+" "+f.w.Type(param.Constraint())), append(names, name)
	}
	f.Params, f.Args = "["+strings.Join(declared, ", ")+",]", "["+strings.Join(names, ", ")+"]"
}

// declare returns a free name at the level of the package.
func (f *file) declare(name string) string {
	name = typed.Unique(name, f.w.Taken)
	f.global[name] = true
	return name
}

func (f *file) addMethods(iface *types.Interface) error {
	for m := range iface.Methods() {
		f.members[m.Name()] = true
	}
	for m := range iface.Methods() {
		if !m.Exported() && m.Pkg().Path() != f.Path {
			if f.Sealed == "" {
				f.Sealed = f.declare(typed.Lower(f.Name) + "Sealed")
			}
			continue
		}
		added, err := f.method(m)
		if err != nil {
			return err
		}
		f.Methods = append(f.Methods, added)
	}
	f.Core, f.Bound, f.Strict = f.members.Take("core"), f.members.Take("bound"), f.members.Take("Strict")
	// Variables are named last, when every name that they could shadow is known.
	f.D, f.R, f.T, f.V, f.F = f.locals.Take("d"), f.locals.Take("r"), f.locals.Take("t"), f.locals.Take("values"), f.locals.Take("answer")
	for _, m := range f.Methods {
		m.nameVariables(maps.Clone(f.locals))
	}
	return nil
}

func (f *file) method(fn *types.Func) (m method, err error) {
	name, sig := fn.Name(), fn.Signature()
	m = method{
		Name: name, On: f.members.Take(typed.Prefixed("On", name)), Expect: f.members.Take(typed.Prefixed("Expect", name)),
		Calls: f.members.Take(name + "Calls"),
		Call:  f.declare(f.Name + typed.Upper(name) + "Call"), Rule: f.declare(f.Name + typed.Upper(name) + "Rule"),
	}
	if m.Params, err = f.variables(sig.Params(), "arg"); err == nil {
		m.Results, err = f.variables(sig.Results(), "result")
	}
	if err != nil {
		return m, fmt.Errorf("its method %s %w", name, err)
	}
	if sig.Variadic() {
		last := &m.Params[len(m.Params)-1]
		last.Variadic, last.Declared = true, "..."+strings.TrimPrefix(last.Type, "[]")
	}
	m.Compares = slices.ContainsFunc(m.Params, func(v variable) bool { return v.Compared })
	return m, nil
}

func (f *file) variables(tuple *types.Tuple, unnamed string) (all []variable, err error) {
	for v := range tuple.Variables() {
		t := v.Type()
		if typed.Hidden(t, f.Path) != nil {
			t = types.Unalias(t)
		}
		if hidden := typed.Hidden(t, f.Path); hidden != nil {
			return nil, fmt.Errorf("uses %s, which cannot be named there", hidden)
		}
		if !typed.Valid(t) {
			return nil, fmt.Errorf("uses a type that does not compile; put that right first")
		}
		name := v.Name()
		if !token.IsIdentifier(name) || name == "_" { // export data names some results "#rv1"
			name = unnamed + strconv.Itoa(len(all)+1)
		}
		text := f.w.Type(t)
		f.locals.Reserve(text)
		all = append(all, variable{Name: name, Type: text, Declared: text, Compared: isCompared(t)})
	}
	return all, nil
}

// isCompared leaves out what no two calls have equal: contexts, functions and lists of functions.
func isCompared(t types.Type) bool {
	if list, ok := t.(*types.Slice); ok {
		t = list.Elem()
	}
	_, isFunc := t.Underlying().(*types.Signature)
	return !isFunc && !typed.IsContext(t)
}

func (m method) nameVariables(locals typed.Names) {
	fields := typed.Names{}
	for i, v := range m.Params {
		m.Params[i].Name, m.Params[i].Field = locals.Take(v.Name), fields.Take(typed.Upper(v.Name))
	}
	for i, v := range m.Results {
		m.Results[i].Name = locals.Take(v.Name)
	}
}
