package features_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"example.com/orders/internal/pawl/spec"
	"example.com/orders/internal/pawl/story"
	"example.com/orders/internal/pawl/stub"
)

func rateLimitSteps(s *story.Suite[*world]) {
	s.ParameterType("seconds", `([\d.]+) seconds?`, func(n string) (time.Duration, error) { return time.ParseDuration(n + "s") })

	s.Given("the service starts at {}", func(w *world, start time.Time) { w.clock = stub.NewClock(start) })

	s.Given("{string} has made {int} requests", func(w *world, key string, n int) error {
		for i := range n {
			if a, err := w.request(key); err != nil {
				return err
			} else if a.status != http.StatusOK {
				return fmt.Errorf("request %d got status %d", i+1, a.status)
			}
		}
		return nil
	})

	s.Given("{seconds} have passed", func(w *world, d time.Duration) { w.clock.Advance(d) })

	s.When("{string} makes a request", func(w *world, key string) error {
		a, err := w.request(key)
		w.answers = []answer{a}
		return err
	})

	s.When("{string} makes {int} requests at once", func(w *world, key string, n int) error {
		w.answers = make([]answer, n)
		errs, start := make([]error, n), make(chan struct{})
		var group sync.WaitGroup
		for i := range n {
			group.Go(func() {
				<-start
				w.answers[i], errs[i] = w.request(key)
			})
		}
		close(start)
		group.Wait()
		return errors.Join(errs...)
	})

	s.Then("the request is allowed", func(t *spec.T, w *world) {
		spec.Expect(t, w.answers[0].status).ToEqual(http.StatusOK)
	})

	s.Then("the request is refused with status {int}", func(t *spec.T, w *world, status int) {
		spec.Expect(t, w.answers[0].status).ToEqual(status)
	})

	s.Then("it may be retried after {word} second(s)", func(t *spec.T, w *world, seconds string) {
		spec.Expect(t, w.answers[0].retryAfter).ToEqual(seconds)
	})

	s.Then("{int} are allowed and {int} are refused", func(t *spec.T, w *world, allowed, refused int) {
		counts := map[int]int{}
		for _, a := range w.answers {
			counts[a.status]++
		}
		spec.Expect(t, counts).ToEqual(map[int]int{http.StatusOK: allowed, http.StatusTooManyRequests: refused})
	})
}
