package stub

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"time"
)

// An Answer is what a Service does with one request. The zero value is an empty 200.
type Answer struct {
	status  int
	header  [][2]string
	body    string
	delay   time.Duration
	handler http.HandlerFunc
	err     error // why it cannot be given; On reports it
}

// Status answers with a status code and no body.
func Status(code int) Answer {
	if code < 200 || code > 999 {
		return Answer{err: fmt.Errorf("%d is not the status of a response", code)}
	}
	return Answer{status: code}
}

// Text answers with plain text.
func Text(code int, body string) Answer {
	a := Status(code).Header("Content-Type", "text/plain; charset=utf-8")
	a.body = body
	return a
}

// JSON answers with a value as JSON. A string or []byte is sent as it is, valid or not.
func JSON(code int, value any) Answer {
	a := Status(code).Header("Content-Type", "application/json")
	switch v := value.(type) {
	case string:
		a.body = v
	case []byte:
		a.body = string(v)
	default:
		data, err := json.Marshal(v)
		if a.body = string(data); err != nil {
			a.err = err
		}
	}
	return a
}

// Handler answers with code of your own, which may run on several goroutines at once.
func Handler(f http.HandlerFunc) Answer { return Answer{handler: f} }

// Hang gives no answer, until the caller gives up or the service stops.
func Hang() Answer { return Answer{delay: math.MaxInt64} }

// Drop closes the connection without an answer.
func Drop() Answer {
	return Handler(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
}

// Header returns the answer with a header set.
func (a Answer) Header(name, value string) Answer {
	a.header = append(slices.Clip(a.header), [2]string{name, value})
	return a
}

// After returns the answer with a delay, in real time. The delay ends as soon as
// the caller gives up, so a test of a timeout takes only as long as that timeout.
func (a Answer) After(delay time.Duration) Answer {
	a.delay = delay
	return a
}

// wait reports whether the delay ran its course.
func (a Answer) wait(abandoned, closing <-chan struct{}) bool {
	if a.delay <= 0 {
		return true
	}
	timer := time.NewTimer(a.delay)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-abandoned:
	case <-closing:
	}
	return false
}

func (a Answer) write(w http.ResponseWriter, r *http.Request) {
	for _, h := range a.header {
		w.Header().Set(h[0], h[1])
	}
	if a.handler != nil {
		a.handler(w, r)
		return
	}
	w.WriteHeader(max(a.status, http.StatusOK))
	_, _ = io.WriteString(w, a.body) // it fails only when the caller has gone
}
