// Pawl is a behaviour-first harness for code that agents write.
package main

import (
	"os"

	"github.com/pawlspec/pawl/internal/cli"
)

func main() { os.Exit(cli.Main()) }
