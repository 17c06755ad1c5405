package stub

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

// A pattern selects requests. http.ServeMux is of no use here: it reads no
// query, redirects, and takes no methods in a module whose go line is before 1.22.
type pattern struct {
	method   string
	segments []string // nil for any path
	rest     bool     // more segments may follow
	query    url.Values
}

func parsePattern(text string) (p pattern, err error) {
	if text == "" {
		return p, nil
	}
	if method, path, ok := strings.Cut(text, " "); ok && !strings.HasPrefix(text, "/") {
		p.method, text = strings.ToUpper(method), strings.TrimSpace(path)
	}
	if !strings.HasPrefix(text, "/") {
		return p, errors.New(`write it like "GET /orders/{id}"`)
	}
	path, query, _ := strings.Cut(text, "?")
	p.segments = segments(path)
	for i, segment := range p.segments {
		if isWild(segment) && strings.HasSuffix(segment, "...}") {
			if i < len(p.segments)-1 {
				return p, errors.New(segment + " must come last")
			}
			p.rest = true
		}
	}
	p.query, err = url.ParseQuery(query)
	return p, err
}

func isWild(segment string) bool {
	return strings.HasPrefix(segment, "{") && strings.HasSuffix(segment, "}")
}

// segments splits before it unescapes, so that %2F stays within its segment.
func segments(escaped string) []string {
	parts := strings.Split(escaped, "/")
	for i, part := range parts {
		if plain, err := url.PathUnescape(part); err == nil {
			parts[i] = plain
		}
	}
	return parts
}

func (p pattern) matches(r Request) bool {
	for name, values := range p.query {
		for _, value := range values {
			if !slices.Contains(r.Query[name], value) {
				return false
			}
		}
	}
	want, got := p.segments, r.segments
	if p.rest && len(got) >= len(want) {
		want, got = want[:len(want)-1], got[:len(want)-1]
	}
	return (p.method == "" || p.method == r.Method) && (p.segments == nil || slices.EqualFunc(want, got, func(want, got string) bool {
		return want == got || isWild(want) && got != ""
	}))
}
