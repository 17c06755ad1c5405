package drive

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits on how much of a value is shown. They also end cycles.
const (
	maxShown = 4000
	maxDepth = 8
)

// Show writes a value for a person: close to Go syntax, with pointers followed
// and no addresses, so that a message is the same in every run.
func Show(value any) string {
	var p printer
	p.value(reflect.ValueOf(value), 0)
	return Shorten(p.String(), maxShown)
}

// Shorten cuts s to about limit bytes, and marks the cut.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

// JSON writes a value for the agent stream. What JSON would refuse, hide (unexported
// fields) or disguise (errors, bytes), and what is very long, becomes a string.
func JSON(value any) json.RawMessage {
	var p printer
	p.value(reflect.ValueOf(value), 0)
	if !p.beyondJSON && p.Len() <= maxShown {
		if data, ok := marshal(value); ok {
			return data
		}
	}
	text, isText := value.(string)
	if !isText {
		text = p.String()
	}
	data, _ := marshal(Shorten(text, maxShown))
	return data
}

func marshal(value any) (data []byte, ok bool) {
	defer func() { _ = recover() }() // a user's MarshalJSON must not hide the failure being reported
	data, err := json.Marshal(value)
	return data, err == nil
}

type printer struct {
	strings.Builder
	beyondJSON bool
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p *printer) value(v reflect.Value, depth int) {
	if !v.IsValid() || Nilable(v.Kind()) && v.IsNil() {
		p.printf("nil")
		return
	}
	if depth > maxDepth {
		p.printf("…")
		return
	}
	if p.described(v) {
		return
	}
	switch v.Kind() {
	case reflect.String:
		p.printf("%q", Shorten(v.String(), maxShown))
	case reflect.Interface:
		p.value(v.Elem(), depth)
	case reflect.Pointer:
		p.printf("&")
		p.value(v.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
			p.beyondJSON = true
			p.printf("[]byte(%s)", strconv.Quote(string(v.Bytes()[:min(v.Len(), maxShown)])))
			return
		}
		p.list("[", "]", v.Len(), func(i int) { p.value(v.Index(i), depth+1) })
	case reflect.Map:
		p.entries(v, depth)
	case reflect.Struct:
		p.list(v.Type().Name()+"{", "}", v.NumField(), func(i int) {
			field := v.Type().Field(i)
			p.beyondJSON = p.beyondJSON || !field.IsExported() || field.Tag.Get("json") == "-"
			p.printf("%s: ", field.Name)
			p.value(v.Field(i), depth+1)
		})
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		p.printf("%s", v.Type())
	default:
		p.printf("%v", v)
	}
}

// described prints a value that has words for itself.
func (p *printer) described(v reflect.Value) bool {
	if IsDouble(v.Type()) { // calling its Error or String would count as a call
		p.beyondJSON = true
		p.printf("&%s{…}", v.Type().Elem().Name())
		return true
	}
	if v.Kind() == reflect.Interface || !v.CanInterface() {
		return false
	}
	switch x := v.Interface().(type) {
	case error:
		p.beyondJSON = true
		p.printf("error(%q)", x)
	case fmt.Stringer:
		if _, marshals := x.(json.Marshaler); !marshals && (v.Kind() == reflect.Struct || v.Kind() == reflect.Pointer) {
			p.beyondJSON = true
		}
		p.printf("%s", x)
	default:
		return false
	}
	return true
}

func (p *printer) list(open, end string, n int, item func(i int)) {
	p.printf("%s", open)
	for i := 0; i < n && p.Len() <= maxShown; i++ {
		if i > 0 {
			p.printf(", ")
		}
		item(i)
	}
	p.printf("%s", end)
}

func (p *printer) entries(v reflect.Value, depth int) {
	type entry struct {
		key   string
		value reflect.Value
	}
	all := make([]entry, 0, v.Len())
	for it := v.MapRange(); it.Next(); {
		var key printer
		key.value(it.Key(), depth+1)
		all = append(all, entry{key.String(), it.Value()})
	}
	slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	p.list("{", "}", len(all), func(i int) {
		p.printf("%s: ", all[i].key)
		p.value(all[i].value, depth+1)
	})
}

// Nilable reports whether values of a kind can be nil.
func Nilable(k reflect.Kind) bool {
	switch k {
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Func, reflect.Chan, reflect.Interface, reflect.UnsafePointer:
		return true
	}
	return false
}
