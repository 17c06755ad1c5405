package typed

import (
	"go/token"
	"go/types"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Writer writes types as one file must spell them, and collects the imports that this takes.
type Writer struct {
	// Path is the import path of the file's package.
	Path string
	// Taken reports the names that an import may not have.
	Taken func(name string) bool
	// Known maps the paths that the file already imports to their names there.
	Known map[string]string
	// Imports is what the text so far needs: names by path, with "" for a package's own name.
	Imports map[string]string

	names map[string]string // by path
}

// Name returns the name under which the file knows a package, importing it if need be.
func (w *Writer) Name(path, name string) string {
	if path == w.Path {
		return ""
	}
	if known, ok := w.Known[path]; ok {
		return strings.TrimPrefix(known, ".")
	}
	if w.names[path] == "" {
		if w.names == nil {
			w.names, w.Imports = map[string]string{}, map[string]string{}
		}
		free := Unique(name, func(n string) bool {
			return w.Taken(n) || types.Universe.Lookup(n) != nil || holds(w.names, n) || holds(w.Known, n)
		})
		w.names[path], w.Imports[path] = free, ""
		if free != name {
			w.Imports[path] = free
		}
	}
	return w.names[path]
}

func holds(names map[string]string, name string) bool {
	for _, n := range names {
		if n == name {
			return true
		}
	}
	return false
}

// Type returns a type's source.
func (w *Writer) Type(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string { return w.Name(pkg.Path(), pkg.Name()) })
}

// Hidden returns a part of t that the package at path cannot name, or nil.
func Hidden(t types.Type, path string) types.Type {
	for part := range Parts(t) {
		switch part := part.(type) {
		case interface{ Obj() *types.TypeName }:
			if obj := part.Obj(); !visible(obj, path) && !isParam(obj) {
				return obj.Type()
			}
		case *types.Struct:
			for field := range part.Fields() {
				if !visible(field, path) {
					return part
				}
			}
		case *types.Interface:
			for method := range part.ExplicitMethods() {
				if !visible(method, path) {
					return part
				}
			}
		}
	}
	return nil
}

func isParam(obj *types.TypeName) bool {
	_, is := obj.Type().(*types.TypeParam)
	return is
}

func visible(obj types.Object, path string) bool {
	return obj.Pkg() == nil || obj.Pkg().Path() == path || obj.Exported() && Importable(obj.Pkg().Path(), path)
}

// Importable applies Go's rule for folders named internal.
func Importable(imported, by string) bool {
	i := strings.LastIndex("/"+imported+"/", "/internal/")
	return !strings.HasPrefix(imported, "vendor/") && (i < 0 || i > 0 && strings.HasPrefix(strings.TrimSuffix(by, "_test")+"/", imported[:i]))
}

// Valid reports whether the checker could make sense of all of t.
func Valid(t types.Type) bool {
	for part := range Parts(t) {
		if part == nil || part == types.Typ[types.Invalid] {
			return false
		}
	}
	return true
}

// Parts yields t and every type that its source spells out.
func Parts(t types.Type) iter.Seq[types.Type] {
	return func(yield func(types.Type) bool) {
		for todo := []types.Type{t}; len(todo) > 0; todo = todo[1:] {
			if !yield(todo[0]) {
				return
			}
			todo = append(todo, children(todo[0])...)
		}
	}
}

func children(t types.Type) (all []types.Type) {
	switch t := t.(type) {
	case interface{ TypeArgs() *types.TypeList }:
		for arg := range t.TypeArgs().Types() {
			all = append(all, arg)
		}
	case *types.Map:
		all = append(all, t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		all = append(all, t.Elem())
	case *types.Signature:
		all = append(all, t.Params(), t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			all = append(all, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			all = append(all, field.Type())
		}
	case *types.Interface:
		for method := range t.ExplicitMethods() {
			all = append(all, method.Type())
		}
		for embedded := range t.EmbeddedTypes() {
			all = append(all, embedded)
		}
	case *types.Union:
		for term := range t.Terms() {
			all = append(all, term.Type())
		}
	}
	return all
}

// Unique returns name, with a number after it if that is taken or a keyword.
func Unique(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free) || token.IsKeyword(free); n++ {
		free = name + strconv.Itoa(n)
	}
	return free
}

// Names hands out identifiers that differ from all those that it holds.
type Names map[string]bool

// Take returns Unique(name) and holds it from then on.
func (n Names) Take(name string) string {
	name = Unique(name, func(s string) bool { return n[s] })
	n[name] = true
	return name
}

// Reserve holds every identifier that occurs in a piece of source.
func (n Names) Reserve(source string) {
	for word := range strings.FieldsFuncSeq(source, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		n[word] = true
	}
}

// Upper makes a name's first letter a capital.
func Upper(name string) string {
	r, n := utf8.DecodeRuneInString(name)
	if n == 0 {
		return ""
	}
	return string(unicode.ToUpper(r)) + name[n:]
}

// Lower makes a name's first word small: URLParser becomes urlParser.
func Lower(name string) string {
	runes := []rune(name)
	for i, r := range runes {
		if !unicode.IsUpper(r) || i > 0 && i+1 < len(runes) && unicode.IsLower(runes[i+1]) {
			break
		}
		runes[i] = unicode.ToLower(r)
	}
	return string(runes)
}

// Prefixed puts a word before a name, exported if the name is: NewBasket, newBasket.
func Prefixed(word, name string) string {
	if !token.IsExported(name) {
		word = Lower(word)
	}
	return word + Upper(name)
}

// FileStem names the file for a declaration. It has no underscore, which could
// make a suffix such as _linux or _test.
func FileStem(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// IsContext reports whether t is context.Context.
func IsContext(t types.Type) bool {
	return types.TypeString(types.Unalias(t), nil) == "context.Context"
}

// Named returns the named type that t is or points to, or nil.
func Named(t types.Type) *types.Named {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	n, _ := types.Unalias(t).(*types.Named)
	return n
}

// Zero returns the source of a type's zero value. It calls spell only if that has to name the type.
func Zero(t types.Type, spell func(types.Type) string) string {
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return spell(t) + "{}"
	case *types.Basic:
		switch {
		case u.Info()&types.IsString != 0:
			return `""`
		case u.Info()&types.IsBoolean != 0:
			return "false"
		case u.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}
