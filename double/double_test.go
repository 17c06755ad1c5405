package double_test

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"

	"github.com/pawlspec/pawl/double"
	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/spec/drive"
)

var ctx = context.Background()

// failures plays an example with a ledger to its end, and returns what went wrong in it.
func failures(t *testing.T, play func(l *LedgerDouble)) []drive.Failure {
	ex := drive.Hold(t)
	outcome := ex.Run(func() { play(NewLedgerDouble(&spec.T{TB: ex})) })
	outcome.Add(ex.Close())
	return outcome.Failures
}

func TestStubs(t *testing.T) {
	type books struct{ ledger *LedgerDouble }
	stubs := spec.Describe(t, spec.New[books])

	stubs.It("return zero values without a rule", func(t *spec.T, b *books) {
		spec.Expect(t, b.ledger.Balance()).ToEqual(0)
		spec.Expect(t, b.ledger.BalanceCalls()).ToHaveLen(1)
	})
	stubs.It("answer in turn, then repeat the last", func(t *spec.T, b *books) {
		b.ledger.OnBalance().Return(1).Return(2)
		spec.Expect(t, []int{b.ledger.Balance(), b.ledger.Balance(), b.ledger.Balance()}).ToEqual([]int{1, 2, 2})
	})
	stubs.It("answer by argument, the latest rule first", func(t *spec.T, b *books) {
		b.ledger.OnRecord().Return(nil)
		b.ledger.OnRecord().With("ink", 1).Return(io.EOF)
		spec.Expect(t, b.ledger.Record(ctx, "pen", 1)).ToBeNil()
		spec.ExpectError(t, b.ledger.Record(ctx, "ink", 1)).ToMatch(io.EOF)
	})
	stubs.It("answer by a function, which may call the double", func(t *spec.T, b *books) {
		b.ledger.OnRecord().Do(func(_ context.Context, item string, _ int) error {
			b.ledger.Tag(item)
			return errors.New(item)
		})
		spec.ExpectError(t, b.ledger.Record(ctx, "pen", 1)).ToHaveMessage("pen")
		spec.Expect(t, b.ledger.TagCalls()).ToEqual([]LedgerDoubleTagCall{{Labels: []string{"pen"}}})
	})
	stubs.It("remember a slice as it was at the call", func(t *spec.T, b *books) {
		labels := []string{"a"}
		b.ledger.Tag(labels...)
		labels[0] = "b"
		spec.Expect(t, b.ledger.TagCalls()[0].Labels).ToEqual([]string{"a"})
	})
	stubs.It("give each of many goroutines its own turn", func(t *spec.T, b *books) {
		rule, want := b.ledger.ExpectBalance(), make([]int, 50)
		for i := range want {
			want[i] = i
			rule.Return(i)
		}
		var group sync.WaitGroup
		got := make([]int, len(want))
		for i := range got {
			group.Go(func() { got[i] = b.ledger.Balance() })
		}
		group.Wait()
		spec.ExpectSlice(t, got).ToConsistOf(want...)
	})
}

func TestExpectations(t *testing.T) {
	dear := double.That("dear", func(cents int) bool { return cents > 100 })
	for _, c := range []struct {
		name string
		play func(l *LedgerDouble)
		want string // nothing, for an example that passes
	}{
		{"met", func(l *LedgerDouble) { l.ExpectTag().With("a", "b"); l.Tag("a", "b") }, ""},
		{"met without variadic values", func(l *LedgerDouble) { l.ExpectTag().With(); l.Tag() }, ""},
		{"met by a matcher", func(l *LedgerDouble) {
			l.ExpectRecord().Matching(double.Any, double.Any, dear).AtLeast(1)
			_, _ = l.Record(ctx, "pen", 101), l.Record(ctx, "ink", 102)
		}, ""},
		{"met in order", func(l *LedgerDouble) { double.InOrder(l.ExpectTag(), l.ExpectBalance()); l.Tag(); l.Balance() }, ""},
		{"never called", func(l *LedgerDouble) { l.ExpectBalance() }, "expected ledger.Balance(…) to be called once, but it never was\nledger received no calls"},
		{"called only before it was declared", func(l *LedgerDouble) { l.Balance(); l.ExpectBalance() }, "only once that is declared"},
		{"missed narrowly", func(l *LedgerDouble) {
			l.OnRecord().Return(nil)
			l.ExpectRecord().With("pen", 1500)
			l.Balance()
			_, _ = l.Record(ctx, "ink", 1), l.Record(ctx, "pen", 150)
		}, "nearest calls:\n  ledger.Record(ctx, \"pen\", 150)  (argument 3 differs)\n  ledger.Record(ctx, \"ink\", 1)  (arguments 2, 3 differ)\n  ledger.Balance()"},
		{"called too seldom", func(l *LedgerDouble) { l.ExpectBalance().Times(2); l.Balance() }, "to be called 2 times, but it was called once"},
		{"called too often", func(l *LedgerDouble) { l.ExpectBalance(); l.Balance(); l.Balance() }, "is call 2"},
		{"ruled out", func(l *LedgerDouble) { l.ExpectTag().With("x").Never(); l.Tag("y"); l.Tag("x") }, `never to be called, but got ledger.Tag(["x"])`},
		{"out of order", func(l *LedgerDouble) { double.InOrder(l.ExpectTag(), l.ExpectBalance()); l.Balance(); l.Tag() }, "ledger.Balance() was called out of order"},
		{"called with other arguments", func(l *LedgerDouble) { l.OnTag().With("a"); l.Tag("b") }, "unexpected call"},
		{"strict", func(l *LedgerDouble) { l.Strict().Balance() }, "allow the call with OnBalance()"},
	} {
		t.Run(c.name, func(t *testing.T) {
			failed := failures(t, c.play)
			if c.want == "" {
				spec.Expect(t, failed).ToBeEmpty()
				return
			}
			spec.Expect(t, failed).Not().ToBeEmpty()
			spec.ExpectString(t, failed[0].Message).ToContain(c.want)
			spec.ExpectString(t, failed[0].At).ToContain("/double_test.go:")
		})
	}
}

func TestAMissedCallPointsAtItsExpectation(t *testing.T) {
	var line string
	failed := failures(t, func(l *LedgerDouble) {
		_, line = l.ExpectBalance(), (*drive.Example)(nil).Caller()
	})
	spec.Expect(t, failed[0].Spec).ToEqual(line)
}
