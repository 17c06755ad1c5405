package outline_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/foreign/outline"
)

const script = `describe('a', () => {
  it('works', () => {
    expect(f(1)).toBe('x')
  })
})
describe('b', () => {
  // [scenario: shop/It works]
  it(
    "works",
    () => {
      expect(f(1)).toBe("x");
    },
  );
})
`

const rust = "fn f() {}\n\n#[cfg(test)]\nmod tests {\n    const RAW: &str = r\"\nfar left\";\n    #[test]\n    fn works() {}\n}\n\nfn g() {}\n"

func TestATestIsFoundWithinItsGroup(t *testing.T) {
	f := outline.Read([]byte(script))
	if a, b := f.Find([]string{"a", "works"}, 0), f.Find([]string{"b", "works"}, 0); a != 2 || b != 8 {
		t.Errorf("found at lines %d and %d", a, b)
	}
	if got := f.Claims(8); !slices.Equal(got, []string{"[scenario: shop/It works]"}) || f.Claims(2) != nil {
		t.Errorf("claims: %q", got)
	}
	if !f.Selects(6, 8) || !f.Selects(11, 8) || f.Selects(6, 2) || f.Selects(3, 8) {
		t.Error("a line selects other than the tests that it is in, or that its group holds")
	}
}

func TestFormatLeavesABodyTheSame(t *testing.T) {
	f := outline.Read([]byte(script))
	if a, b := f.Body(2), f.Body(8); !slices.Equal(a, b) || outline.Assertions(a) != 1 {
		t.Errorf("%q\n%q", a, b)
	}
}

func TestRustSplitsIntoCodeAndTests(t *testing.T) {
	code, tests := outline.Read([]byte(rust)).Split()
	if strings.Join(strings.Fields(code), " ") != "fn f() {} fn g() {}" || !strings.HasSuffix(tests, "fn works() {}\n}\n") {
		t.Errorf("code %q, tests %q", code, tests)
	}
}

func FuzzOutline(f *testing.F) {
	f.Add(script, 3)
	f.Add(rust, 8)
	f.Fuzz(func(t *testing.T, src string, line int) {
		file := outline.Read([]byte(src))
		for title := range file.Titles() {
			n := file.Find([]string{title}, 1)
			if first, last := file.Extent(n); first > n || last < n || !file.Selects(n, n) {
				t.Errorf("%q at line %d spans %d to %d", title, n, first, last)
			}
			file.Body(n)
			file.Claims(n)
			file.Selects(line, n)
		}
		file.InHook(line)
		file.Split()
	})
}
