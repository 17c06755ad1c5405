package contract

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/pawlspec/pawl/internal/event"
)

// each calls f for all the items, side by side.
func each[T any](items []T, f func(T) error) error {
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), len(items))
	for first := range workers {
		group.Go(func() error {
			return event.Safely(func() error {
				for i := first; i < len(items); i += workers {
					if err := f(items[i]); err != nil {
						return err
					}
				}
				return nil
			})
		})
	}
	return group.Wait()
}
