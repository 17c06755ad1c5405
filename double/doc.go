// Package double is the run-time half of the typed doubles that `pawl double` writes.
//
// For an interface Ledger with a method Record, the generated LedgerDouble has:
//
//	ledger := NewLedgerDouble(t)                    // or a *LedgerDouble field of a spec's subject
//	ledger.OnRecord().Return(nil)                   // a stub: any arguments, any number of calls
//	ledger.OnRecord().With("pen", 1500).Return(err) // by argument; contexts and funcs are left out
//	ledger.OnRecord().Return(err).Return(nil)       // in sequence; the last one repeats
//	ledger.OnRecord().Do(func(item string, cents int) error { … })
//	ledger.ExpectRecord().Matching(double.Any, double.Eq(1500)).Times(2) // checked when the example ends
//	ledger.RecordCalls()                            // the calls so far, typed
//	ledger.Strict()                                 // a method without a rule fails too
//
// A method without rules returns zero values. Once it has one, a call that
// matches none fails the example. Doubles are safe for concurrent use.
package double
