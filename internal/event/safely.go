package event

import (
	"fmt"
	"runtime/debug"
)

// Safely calls f, and turns a crash of pawl itself into an error, so that the stream
// still closes. Every goroutine that does real work runs under it.
func Safely(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("pawl crashed, which is a bug in pawl: %v\n%s", r, debug.Stack())
		}
	}()
	return f()
}
