package double_test

import "context"

//go:generate go run ../cmd/pawl double Ledger

// A Ledger is what the tests and examples stand in for.
type Ledger interface {
	Record(ctx context.Context, item string, cents int) error
	Balance() int
	Tag(labels ...string)
}
