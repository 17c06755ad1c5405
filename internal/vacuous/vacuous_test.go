package vacuous

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawlspec/pawl/internal/source"
)

func find(body, helpers string) []Test {
	return Find([]*source.File{source.Parse("x_test.go", []byte("package x\nfunc TestX(t *testing.T) {\n"+body+"\n}\n"+helpers))})
}

func TestTestsThatCannotFailAreFound(t *testing.T) {
	for _, body := range []string{
		``,
		`F(); t.Log("ran")`,
		`got := F(); _ = got`,
		`return; t.Fatal()`,
		`if true { return }; t.Fatal()`,
		`if false { t.Fatal() }`,
		`if F() != 1 && false { t.Fatal() }`,
		`got := F(); if got != got { t.Fatal() }`,
		`got := F(); want := got; if !reflect.DeepEqual(got, want) { t.Fatal() }`,
		`if 1+1 != 2 { t.Fatal() }`,
		`got := F(); assert.Equal(t, got, got)`,
		`require.True(t, true)`,
		`assert.NoError(t, nil)`,
		`got := F(); spec.Expect(t, got).ToEqual(got)`,
		`got := F(); Expect(got).To(Equal(got))`,
		`for _, row := range []int{} { t.Fatal(row) }`,
		`t.Run("a", func(t *testing.T) { F() })`,
		`quiet(t, F())`,
	} {
		if found := find(body, `func quiet(t *testing.T, n int) { t.Helper() }`); len(found) != 1 || found[0].Name != "TestX" {
			t.Errorf("%s: found %v", body, found)
		}
	}
}

func TestOneHollowSubtestIsFoundAmongOthers(t *testing.T) {
	found := find(`t.Run("a b", func(t *testing.T) { F() }); t.Run("c", func(t *testing.T) { t.Fail() })`, "")
	if len(found) != 1 || found[0].Name != "TestX/a_b" {
		t.Errorf("found %v", found)
	}
}

func TestAHollowMethodOfATestifySuiteIsFound(t *testing.T) {
	found := find(`suite.Run(t, new(S))`, `
func (s *S) TestHollow() { got := F(); s.True(true); s.Require().Equal(got, got) }
func (s *S) TestSound() { s.Equal(1, F()) }
func (s *S) TestMocked() { s.mock.On("F"); F() }
func (s *NoSuite) TestConnection() {}`)
	if len(found) != 1 || found[0].Name != "TestX/TestHollow" {
		t.Errorf("found %v", found)
	}
}

func TestAnItThatOnlyAssertsInVainIsFound(t *testing.T) {
	found := find(`s := spec.Describe(t, New)
s.It("is vain", func(t *spec.T, n int) { spec.Expect(t, n).ToEqual(n) })
s.It("is sound", func(t *spec.T, n int) { spec.Expect(t, n).ToEqual(1) })
s.It("leaves it to a hook", func(t *spec.T, n int) { F(n) })`, "")
	if len(found) != 1 || found[0].Line != 4 {
		t.Errorf("found %v", found)
	}
}

func TestWhatMayFailIsLeftAlone(t *testing.T) {
	for _, body := range []string{
		`if F() != 1 { t.Error() }`,
		`if F() != F() { t.Error() }`,
		`got := F(); want := got; got++; if got != want { t.Error() }`,
		`got := F(); want := got; G(&got); if got != want { t.Error() }`,
		`n := 0; G(func() { n++ }); if n != 1 { t.Error() }`,
		`x := F(); if x != x { t.Error("NaN") }`,
		`a := New(); b := a; a.Grow(); assert.Equal(t, a, b)`,
		`other.Check(t)`,
		`s := suite{t: t}; s.run()`,
		`loud(t)`,
		`crashes()`,
		`t.Run("a", crashes)`,
		`t.Run("a", other.Test)`,
		`regexp.MustCompile("a")`,
		`go F(); F()`,
		`F(nil) // used to panic`,
		`t.Run("a", func(*testing.T) { t.Fail() })`,
		`var _ io.Reader = New()`,
		`Expect(F()).To(Equal(1))`,
		`if testing.Short() { return }; t.Fatal()`,
		`goto end; end: t.Fatal()`,
		`t.Run("fill", func(t *testing.T) { F() }); if G() { t.Error() }`,
	} {
		if found := find(body, `func loud(t *testing.T) { t.Fail() }; func crashes() { panic(1) }`); len(found) != 0 {
			t.Errorf("%s: found %v", body, found)
		}
	}
}

// These packages are tested with care, so anything found in them is a false alarm.
func TestNoAlarmInTheStandardLibrary(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"strings", "encoding/json", "encoding/csv", "regexp", "text/template", "archive/tar"} {
		names, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(out)), "src", dir, "*_test.go"))
		if len(names) == 0 {
			t.Skip("this Go was installed without its tests")
		}
		if found := Find(parseAll(t, names)); len(found) > 0 {
			t.Errorf("%s: %s: %s", dir, found[0].Name, found[0].Why)
		}
	}
}

func parseAll(t *testing.T, names []string) []*source.File {
	t.Helper()
	var files []*source.File
	for _, name := range names {
		src, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, source.Parse(name, src))
	}
	return files
}

func FuzzAnySourceIsReadWithoutAPanic(f *testing.F) {
	f.Add("package x\nfunc TestX(t *testing.T) { a := a; if a != a { t.Run() } }")
	f.Fuzz(func(_ *testing.T, src string) {
		file := source.Parse("x_test.go", []byte(src))
		Find([]*source.File{file})
		Probes(file)
		Pins(file, source.Parse("x.go", nil), func() []*source.File { return []*source.File{file} })
	})
}
