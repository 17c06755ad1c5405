package stub

import "testing"

func FuzzAPatternMatchesTheRequestThatItSpells(f *testing.F) {
	f.Add("GET /orders/{id}/a%2Fb?x=1&x=2", "/orders")
	f.Add("/files/{rest...}", "/files/a/b")
	f.Fuzz(func(t *testing.T, text, other string) {
		p, err := parsePattern(text)
		if err != nil {
			return
		}
		p.matches(Request{segments: segments(other)})
		if !p.matches(Request{Method: p.method, Query: p.query, segments: p.segments}) {
			t.Errorf("%q does not match itself", text)
		}
	})
}
