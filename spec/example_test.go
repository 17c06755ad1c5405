package spec_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"time"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/spec/drive"
)

// show stands in for a test: it runs a check, and prints "ok" or why it failed.
func show(check func(t *spec.T)) {
	ex := drive.Hold(nil)
	defer ex.Close()
	if outcome := ex.Run(func() { check(&spec.T{TB: ex}) }); outcome.State == drive.Passed {
		fmt.Println("ok")
	} else {
		fmt.Println(outcome.Message())
	}
}

type Basket struct{ cents int }

func (b *Basket) Add(cents int) { b.cents += cents }
func (b *Basket) Pay()          { b.cents = 0 }
func (b *Basket) Total() int    { return b.cents }

// Describe needs a real *testing.T, so its example is a test.
func TestBasket(t *testing.T) {
	basket := spec.Describe(t, func(*spec.T) *Basket { return &Basket{} })
	basket.Before(func(_ *spec.T, b *Basket) { b.Add(1500) })

	basket.It("totals its products", func(t *spec.T, b *Basket) {
		spec.Expect(t, b.Total()).ToEqual(1500)
	})
	basket.Context("once paid", func(paid *spec.Suite[*Basket]) {
		paid.Before(func(_ *spec.T, b *Basket) { b.Pay() })
		paid.It("is empty", func(t *spec.T, b *Basket) { spec.Expect(t, b.Total()).ToBeZero() })
	})

	type row struct{ add, total int }
	adding := spec.Table(basket, func(t *spec.T, b *Basket, r row) {
		b.Add(r.add)
		spec.Expect(t, b.Total()).ToEqual(r.total)
	})
	adding.Row("a product", row{500, 2000})
	adding.Row("a voucher", row{-500, 1000})
}

func ExampleExpect() {
	show(func(t *spec.T) { spec.Expect(t, 3500).ToEqual(4000) })
	show(func(t *spec.T) { spec.Expect(t, []string{"pen"}).Not().ToBeEmpty() })
	// Output:
	// expected 3500 to equal 4000
	// ok
}

func ExampleExpectSlice() {
	show(func(t *spec.T) { spec.ExpectSlice(t, []int{2, 1, 2}).ToConsistOf(1, 2, 2) })
	// Output: ok
}

func ExampleExpectError() {
	err := fmt.Errorf("load prices: %w", fs.ErrNotExist)
	show(func(t *spec.T) { spec.ExpectError(t, err).ToMatch(fs.ErrNotExist) })
	show(func(t *spec.T) { spec.ExpectError(t, errors.New("full")).Not().ToContain("full") })
	// Output:
	// ok
	// expected error("full") not to have a message that contains "full"
}

func ExampleExpectation_ToEqualJSON() {
	show(func(t *spec.T) { spec.Expect(t, `{"b": 2, "a": 1}`).ToEqualJSON(`{"a":1,"b":2}`) })
	// Output: ok
}

func ExampleMatcher() {
	multipleOf := func(n int) spec.Matcher[int] {
		return spec.Matcher[int]{Name: "be a multiple of", Want: n, Test: func(actual int) bool { return actual%n == 0 }}
	}
	show(func(t *spec.T) { spec.Expect(t, 7).To(multipleOf(5)) })
	// Output: expected 7 to be a multiple of 5
}

func ExampleEventually() {
	polls := 0
	show(func(t *spec.T) {
		spec.Eventually(t, time.Minute, func(t *spec.T) {
			polls++
			spec.ExpectOrdered(t, polls).ToBeAtLeast(3)
		})
	})
	// Output: ok
}
