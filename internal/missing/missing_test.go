package missing_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/library"
	"github.com/pawlspec/pawl/internal/missing"
	"github.com/pawlspec/pawl/internal/offer"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/internal/typed"
)

var module = &library.Module{Dir: ".", Path: "example.com/shop", Go: "go1.24"}

// The helpers have testify's shapes. The body of TestShop starts on line 2.
const (
	testHead = `package shop; import ("context"; "testing"; "time"); func TestShop(t *testing.T) {
`
	testFoot = `
}
var _, _ = context.Background, time.Now
func Equal(t *testing.T, expected, actual any, msg ...any) {}
func NoError(t *testing.T, err error, msg ...any) {}
func True(t *testing.T, value bool, msg ...any) {}
func Len(t *testing.T, object any, length int, msg ...any) {}
`
)

func load(t *testing.T, code, test, helpers string) (store.Tree, *typed.Package) {
	t.Helper()
	tree := store.Tree{Root: t.TempDir()}
	for name, content := range map[string]string{
		"go.mod": "module example.com/shop\ngo 1.24\n", "shop.go": "package shop\n" + code, "shop_test.go": testHead + test + testFoot + helpers,
	} {
		if err := os.WriteFile(filepath.Join(tree.Root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p, err := typed.Load(t.Context(), typed.Request{Dir: tree.Root, ImportPath: module.Path})
	if err != nil || p.Unparsed != nil {
		t.Fatal(err, p.Unparsed)
	}
	return tree, p
}

// accept returns the code, on one line, as the offers leave it, and what is then wrong with the package.
func accept(t *testing.T, tree store.Tree, p *typed.Package, offers ...offer.Offer) (code string, after *typed.Package) {
	t.Helper()
	d, overlay := offer.NewDraft(tree), map[string][]byte{}
	if err := d.Take(t.Context(), offers...); err != nil {
		t.Fatal(err)
	}
	for _, e := range d.Edits() {
		overlay[tree.Abs(e.Path)], code = e.New, code+string(e.New)
	}
	after, err := p.With(t.Context(), overlay)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(code), " "), after
}

func TestDeclarationsAreInferredFromTheirUse(t *testing.T) {
	const basket = "type Basket struct{}\n"
	for _, c := range []struct{ name, code, test, helpers, want string }{
		{name: "a function compared by hand", test: `if got := Tax(100, 0.2); got != 20 { t.Fail() }`, want: "func Tax(n int, n2 float64) int { return 0 }"},
		{name: "names and errors", test: `sku := "pen"; price, err := Price(t.Context(), sku); NoError(t, err); Equal(t, 1.5, price)`,
			want: "func Price(ctx context.Context, sku string) (float64, error) { return 0, nil }"},
		{name: "an import", test: `Equal(t, time.Second, Delay())`, want: `import "time" func Delay() time.Duration`},
		{name: "a table", test: `for _, c := range []struct{ text string; want []byte }{} { Equal(t, c.want, Encode(c.text)) }`, want: "func Encode(text string) []byte"},
		{name: "a row without keys", test: `_ = []*struct{ n int; got string }{{1, Spell(1)}}`, want: "func Spell(n int) string"},
		{name: "a key", test: `_ = map[string]bool{}[Key()]`, want: "func Key() string"},
		{name: "the exported twin of a method", code: basket + "func (Basket) walk() {}", test: `Basket{}.Walk()`, want: ") Walk()"},
		{name: "variadic", test: `Equal(t, 3, Sum(1, 2)); Equal(t, 1, Sum(1))`, want: "func Sum(values ...int) int"},
		{name: "a constructor, its type and its methods", test: `b := NewBasket(); b.Add("pen"); True(t, b.Has("pen"))`,
			want: "type Basket struct{} func NewBasket() *Basket { return &Basket{} } func (b *Basket) Add(s string) { } func (b *Basket) Has(s string) bool { return false }"},
		{name: "fields", test: `p := Product{Name: "pen"}; Equal(t, 15, p.Cents)`, want: "type Product struct { Name string Cents int }"},
		{name: "a result with fields", code: basket, test: `receipt := new(Basket).Pay(); Equal(t, 15, receipt.Total)`, want: "type Receipt struct { Total int }"},
		{name: "the receiver of the other methods", code: basket + "func (bk Basket) A() {}", test: `var b Basket; b.B()`, want: "func (bk Basket) B()"},
		{name: "a generic type", test: `s := NewStack[string](); s.Push("a"); Equal(t, "a", s.Pop())`, want: "func (s *Stack[T]) Pop() T { return *new(T) }"},
		{name: "a sentinel", test: `NoError(t, ErrOutOfStock)`, want: `var ErrOutOfStock = errors.New("out of stock")`},
		{name: "an interface for a fake", code: basket, test: `_ = NewBasket(&fakeLedger{})`, helpers: "type fakeLedger struct{}\nfunc (*fakeLedger) Record(cents int) error { return nil }",
			want: "type Basket struct { ledger Ledger } type Ledger interface { Record(cents int) error } func NewBasket(ledger Ledger) *Basket { return &Basket{ledger: ledger} }"},
		{name: "what an interface asks for", code: basket + "type Payer interface{ Pay(cents int) error }", test: `var _ Payer = &Basket{}`, want: "func (b *Basket) Pay(cents int) error"},
		{name: "through a fixture whose subject is missing too", test: `f := fixture{NewBasket()}; Equal(t, 0, f.Total())`, helpers: "type fixture struct{ *Basket }", want: "func (b *Basket) Total() int"},
		{name: "a stub that is outgrown", code: basket + "// Add adds.\nfunc (b *Basket) Add() {}", test: `NoError(t, new(Basket).Add("pen"))`,
			want: "// Add adds. func (b *Basket) Add(s string) error { return nil }"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree, p := load(t, c.code, c.test, c.helpers)
			offers, err := missing.Declarations(t.Context(), tree, module, p)
			if err != nil {
				t.Fatal(err)
			}
			if code, after := accept(t, tree, p, offers...); !strings.Contains(code, c.want) || len(after.Errors) > 0 {
				t.Errorf("got  %s\nwant %s\nerrors: %v", code, c.want, after.Errors)
			}
			for _, o := range offers {
				_, after := accept(t, tree, p, o)
				for _, e := range after.Errors {
					if !after.InTest(e.Pos) {
						t.Errorf("accepted alone, %s %s breaks the code: %v", o.Action, o.Target, e)
					}
				}
			}
		})
	}
}

func TestNothingIsOfferedThatWouldDoHarm(t *testing.T) {
	for _, c := range []struct{ name, code, test string }{
		{name: "a package that is not imported", test: `_ = strings.ToUpper("a")`},
		{name: "another module's type", test: `time.Now().Tomorrow()`},
		{name: "a slip of case", code: "type B struct{}\nfunc (B) Total() {}", test: `B{}.total()`},
		{name: "a mistyped variable", test: `count := 1; Equal(t, count, cuont)`},
		{name: "a function with a body", code: "func Add() { println() }", test: `Add(1)`},
		{name: "a stub that the code calls", code: "func Add() {}\nfunc Use() { Add() }", test: `Add(1)`},
		{name: "a stub that is meant", code: "func Add() {\n// nothing to do\n}", test: `Add(1)`},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree, p := load(t, c.code, c.test, "")
			if offers, err := missing.Declarations(t.Context(), tree, module, p); err != nil || len(offers) > 0 || len(p.Errors) == 0 {
				t.Errorf("offers %+v, error %v, for %v", offers, err, p.Errors)
			}
		})
	}
}

func TestFakes(t *testing.T) {
	for _, c := range []struct{ name, code, test, want string }{
		{"a constant", "func Total() int { return 0 }", `Equal(t, 1500, Total())`, "func Total() int { return 1500 }"},
		{"one of two results", `func Name() (string, error) { return "", nil }`, `want := "pen"; if got, _ := Name(); got != want { t.Fail() }`, `return "pen", nil`},
		{"a composite", "type P struct{ N int }\nfunc All() []P { return nil }", `Equal(t, []P{{N: 1}}, All())`, "return []P{{N: 1}}"},
		{"a truth", "func Paid() bool { return false }", `True(t, Paid())`, "return true"},
		{"not over real code", "func Total() int { return 1 + 1 }", `Equal(t, 1500, Total())`, ""},
		{"not with the test's own values", "func Name() string { return \"\" }", `Equal(t, t.Name(), Name())`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree, p := load(t, c.code, c.test, "")
			code, after := accept(t, tree, p, missing.Fakes(tree, module, p, []event.Example{{Spec: "shop_test.go:2"}})...)
			if !strings.Contains(code, c.want) || (code == "") != (c.want == "") || len(after.Errors) > 0 {
				t.Errorf("got  %s\nwant %s\nerrors: %v", code, c.want, after.Errors)
			}
		})
	}
}
