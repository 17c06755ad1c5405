package gotest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A machine that runs short makes builds and tests fail. Taken for a fact about the code, that
// would be remembered: as a mutant that was caught, or a test that never ran at the base.

// starved returns an error if the go command's output blames the machine.
func starved(output string) error {
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if slices.ContainsFunc([]string{
			": no space left on device", ": disk quota exceeded", ": disc quota exceeded", ": file too large", ": There is not enough space on the disk.",
			": cannot allocate memory", ": out of memory", ": signal: killed", ": too many open files", ": resource temporarily unavailable",
		}, func(cause string) bool { return strings.HasSuffix(strings.ToLower(line), strings.ToLower(cause)) }) {
			return fmt.Errorf("this machine ran short during a build, so nothing is known of the code: %s", line)
		}
	}
	return nil
}

// roomIn returns an error if the disk under a test's scratch folder is full.
func roomIn(scratch string) error {
	probe := filepath.Join(scratch, "room")
	defer os.Remove(probe) //nolint:errcheck // it goes with the folder
	if err := os.WriteFile(probe, make([]byte, 8<<10), 0o600); err != nil {
		return fmt.Errorf("cannot write pawl's cache (PAWL_CACHE moves it), which may be why a test failed: %w", err)
	}
	return nil
}
