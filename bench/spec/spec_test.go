// Package spec_test measures the spec library beside bare subtests and Ginkgo, and how soon offers appear.
package spec_test

import (
	"bufio"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pawlspec/pawl/bench/internal/rig"
)

var (
	examples = flag.Int("examples", 50_000, "how many examples each suite has, in groups of 100")
	lines    = flag.Int("lines", 5_000, "how long the package is that offers are made for")
)

// The three suites do the same work: each example gets a fresh basket, a hook fills it, and one check follows.
const basket = `package suite

type Basket struct{ cents int }

func (b *Basket) Add(cents int) { b.cents += cents }
func (b *Basket) Total() int    { return b.cents }
`

const bare = `package suite

import ("strconv"; "testing")

func TestBasket(t *testing.T) {
	for g := range GROUPS {
		t.Run("group "+strconv.Itoa(g), func(t *testing.T) {
			for i := range 100 {
				t.Run("example "+strconv.Itoa(i), func(t *testing.T) {
					b := &Basket{}
					b.Add(g)
					b.Add(i)
					if got := b.Total(); got != g+i {
						t.Errorf("got %d, want %d", got, g+i)
					}
				})
			}
		})
	}
}
`

const ours = `package suite

import ("strconv"; "testing"; "example.com/suite/internal/pawl/spec")

func TestBasket(t *testing.T) {
	basket := spec.Describe(t, func(t *spec.T) *Basket { return &Basket{} })
	for g := range GROUPS {
		basket.Context("group "+strconv.Itoa(g), func(group *spec.Suite[*Basket]) {
			group.Before(func(t *spec.T, b *Basket) { b.Add(g) })
			for i := range 100 {
				group.It("example "+strconv.Itoa(i), func(t *spec.T, b *Basket) {
					b.Add(i)
					spec.Expect(t, b.Total()).ToEqual(g + i)
				})
			}
		})
	}
}
`

const ginkgo = `package suite

import ("strconv"; "testing"; . "github.com/onsi/ginkgo/v2"; . "github.com/onsi/gomega")

func TestBasket(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "basket")
}

var _ = Describe("Basket", func() {
	var b *Basket
	BeforeEach(func() { b = &Basket{} })
	for g := range GROUPS {
		Context("group "+strconv.Itoa(g), func() {
			BeforeEach(func() { b.Add(g) })
			for i := range 100 {
				It("example "+strconv.Itoa(i), func() {
					b.Add(i)
					Expect(b.Total()).To(Equal(g + i))
				})
			}
		})
	}
})
`

// suite builds a test binary, after a command that sets its module up, and returns the way to run it.
func suite(b *testing.B, source string, setUp ...string) func() rig.Result {
	dir := b.TempDir()
	rig.Write(b, dir, map[string]string{
		"go.mod": "module example.com/suite\n\ngo 1.26.0\n", "basket.go": basket,
		"basket_test.go": strings.ReplaceAll(source, "GROUPS", strconv.Itoa(*examples/100)),
	})
	if len(setUp) > 0 {
		rig.Command{Dir: dir, Args: setUp}.Run(b)
	}
	binary := filepath.Join(dir, "suite.exe")
	rig.Command{Dir: dir, Args: []string{"go", "test", "-c", "-o", binary}}.Run(b)
	return func() rig.Result { return rig.Command{Dir: dir, Args: []string{binary}}.Run(b) }
}

func compare(b *testing.B, rounds int, peer func() rig.Result) {
	mine, theirs := rig.Compare(rounds, suite(b, ours, rig.Pawl(b), "lib", "spec"), peer)
	rig.Report(b, mine, theirs)
	b.ReportMetric(float64(mine.Peak)/(1<<20), "pawl-MB")
	b.ReportMetric(float64(mine.Peak)/float64(theirs.Peak), "memory/peer")
}

func BenchmarkBesideBareSubtests(b *testing.B) { compare(b, 15, suite(b, bare)) }

func BenchmarkBesideGinkgo(b *testing.B) {
	compare(b, 3, suite(b, ginkgo, "go", "get", "github.com/onsi/ginkgo/v2@v2.34.0", "github.com/onsi/gomega@v1.44.0"))
}

// BenchmarkOffers measures from the build error in the stream to the summary that lists the offers.
func BenchmarkOffers(b *testing.B) {
	for name, use := range map[string]string{
		"method": `spec.Expect(t, new(T0).Missing("pen")).ToEqual(1)`,
		"type-with-double": `ledger := NewLedgerDouble(t); ledger.ExpectRecord().With(1).Return(nil)
			spec.Expect(t, NewBasket(ledger).Total()).ToEqual(1)`,
	} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			rig.Write(b, dir, largePackage(use))
			rig.Command{Dir: dir, Args: []string{rig.Pawl(b), "lib", "spec"}}.Run(b)
			cache := b.TempDir()
			var waits []time.Duration
			for range 7 {
				waits = append(waits, waitForOffers(b, dir, cache))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(waits[0].Milliseconds()), "first-ms")
			slices.Sort(waits)
			b.ReportMetric(float64(waits[len(waits)/2].Milliseconds()), "median-ms")
		})
	}
}

func largePackage(use string) map[string]string {
	files := map[string]string{
		"go.mod": "module example.com/suite\n\ngo 1.26.0\n",
		"suite_test.go": "package suite\n\nimport (\"testing\"; \"example.com/suite/internal/pawl/spec\")\n\n" +
			"func TestNew(t *testing.T) {\n" + use + "\n}\n",
	}
	for i := range *lines / 10 {
		name := fmt.Sprintf("part%d.go", i/50)
		if files[name] == "" {
			files[name] = "package suite\n\nimport (\"fmt\"; \"net/http\"; \"strings\")\n"
		}
		files[name] += fmt.Sprintf(`
type T%[1]d struct{ names []string }

func (t *T%[1]d) Serve(w http.ResponseWriter, r *http.Request) {
	for i, name := range t.names {
		if strings.HasPrefix(r.URL.Path, name) {
			fmt.Fprintln(w, i+%[1]d, name)
		}
	}
}
`, i)
	}
	return files
}

func waitForOffers(b *testing.B, dir, cache string) (wait time.Duration) {
	cmd := exec.Command(rig.Pawl(b), "run", "--format=agent")
	cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "PAWL_CACHE="+cache)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	var failed time.Time
	for stream := bufio.NewScanner(stdout); stream.Scan(); {
		if strings.Contains(stream.Text(), `"cause":"build"`) {
			failed = time.Now()
		} else if strings.Contains(stream.Text(), `"action":"create_method"`) && !failed.IsZero() {
			wait = time.Since(failed)
		}
	}
	if _ = cmd.Wait(); wait == 0 {
		b.Fatal("no offer followed the build error")
	}
	return wait
}
