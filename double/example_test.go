package double_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/pawlspec/pawl/double"
)

// exampleT stands in for the t that a test is given.
type exampleT struct {
	testing.TB
	atEnd []func()
}

func (*exampleT) Helper()            {}
func (*exampleT) Skipped() bool      { return false }
func (t *exampleT) Cleanup(f func()) { t.atEnd = append(t.atEnd, f) }

func (t *exampleT) end() {
	for _, f := range t.atEnd {
		f()
	}
}

func Example() {
	t := new(exampleT)
	defer t.end()

	ledger := NewLedgerDouble(t)
	ledger.OnBalance().Return(100).Return(40)
	ledger.OnRecord().Return(nil)
	ledger.OnRecord().With("gold", 9000).Return(errors.New("over the limit"))

	fmt.Println(ledger.Balance(), ledger.Balance(), ledger.Balance())
	fmt.Println(ledger.Record(context.Background(), "pen", 150))
	fmt.Println(ledger.Record(context.Background(), "gold", 9000))
	fmt.Println(ledger.RecordCalls()[0].Item)
	// Output:
	// 100 40 40
	// <nil>
	// over the limit
	// pen
}

func ExampleThat() {
	t := new(exampleT)
	defer t.end()

	ledger := NewLedgerDouble(t)
	refund := double.That("a refund", func(cents int) bool { return cents < 0 })
	ledger.ExpectRecord().Matching(double.Any, double.Eq("pen"), refund).Return(errors.New("no refunds"))

	fmt.Println(ledger.Record(context.Background(), "pen", -150))
	// Output: no refunds
}

func ExampleInOrder() {
	t := new(exampleT)
	defer t.end()

	ledger := NewLedgerDouble(t)
	double.InOrder(ledger.ExpectTag().With("sale"), ledger.ExpectBalance().Return(150))

	ledger.Tag("sale")
	fmt.Println(ledger.Balance())
	// Output: 150
}
