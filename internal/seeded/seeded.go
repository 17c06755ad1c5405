// Package seeded makes the property tests of a package that imports it draw the same
// cases each time. `go test -rapid.seed=0` draws new ones.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // it declares the flag
)

func init() { _ = flag.Set("rapid.seed", "1") }
