// Package stub stands in for what a system under test depends on: an HTTP
// service that gives scripted answers and records what it was asked, and a clock.
//
//	bank := stub.New(t)
//	bank.On("POST /charges", stub.Status(503), stub.JSON(201, `{"id":"c1"}`))
//	pay(bank.URL)
//	charges := bank.ExpectRequests(t, "POST /charges", 2)
//	spec.Expect(t, charges[1].Body).ToEqualJSON(`{"cents":500}`)
//
// A pattern is "[METHOD ]/path[?query]". In the path, {name} stands for one
// segment and a final {name...} for the rest. A request may have more query
// parameters than its pattern. The empty pattern matches every request.
package stub

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/pawlspec/pawl/spec/detail"
	"github.com/pawlspec/pawl/spec/drive"
)

// MaxBody is the size in bytes of the largest request body that a Service takes.
const MaxBody = 32 << 20

// A Service is an HTTP server on a free loopback port. It is safe for concurrent use.
type Service struct {
	// URL is its address, such as "http://127.0.0.1:41234".
	URL string

	t       testing.TB
	server  *httptest.Server
	closing chan struct{}
	closed  sync.Once

	mu       sync.Mutex
	scripts  []*script
	requests []Request
	faults   []string
}

type script struct {
	pattern
	answers []Answer
}

// A Request is one that a Service received.
type Request struct {
	Method, Path string
	Query        url.Values
	Header       http.Header
	Body         string
	// Abandoned is set once the caller has given up waiting for a delayed answer.
	Abandoned bool

	segments []string
}

// String gives the request's first line, such as "GET /rates?from=EUR".
func (r Request) String() string {
	return strings.TrimSuffix(r.Method+" "+r.Path+"?"+r.Query.Encode(), "?")
}

// New starts a service, which stops when the test ends. A request that nothing
// is scripted for gets status 501, and fails the test.
func New(t testing.TB) *Service {
	s := &Service{t: t, closing: make(chan struct{})}
	s.server = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.server.URL
	ex := drive.Of(t)
	at := ex.Caller()
	if ex != nil {
		ex.Attach("requests to the stub", "", s.transcript)
	}
	// As a clean-up's failure, a gap in the script is not taken for an outcome that did not hold.
	t.Cleanup(func() {
		s.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.faults) > 0 {
			drive.Fail(t, drive.Failure{Message: list(s.faults), At: at})
		}
	})
	return s
}

// On scripts the answers to the requests that match: each is given once, in
// order, and the last from then on. A later On takes precedence over an earlier one.
func (s *Service) On(pattern string, first Answer, rest ...Answer) {
	answers := append([]Answer{first}, rest...)
	p := s.parse(pattern)
	for _, a := range answers {
		if a.err != nil {
			s.t.Helper()
			s.t.Fatalf("stub: an answer to %q: %v", pattern, a.err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts = append(s.scripts, &script{p, answers})
}

// Close stops the service, and ends the requests that it is delaying. Called
// early, it plays a service that is down.
func (s *Service) Close() {
	s.closed.Do(func() {
		close(s.closing)
		s.server.CloseClientConnections()
		s.server.Close()
	})
}

// Requests returns the requests so far that match, oldest first.
func (s *Service) Requests(pattern string) []Request {
	p := s.parse(pattern)
	s.mu.Lock()
	defer s.mu.Unlock()
	var matching []Request
	for _, r := range s.requests {
		if p.matches(r) {
			matching = append(matching, r)
		}
	}
	return matching
}

// ExpectRequests stops the example unless exactly n requests so far match, and returns them.
func (s *Service) ExpectRequests(t testing.TB, pattern string, n int) []Request {
	t.Helper()
	if ex := drive.Of(t); ex != nil {
		ex.Checked()
	}
	matching := s.Requests(pattern)
	if len(matching) != n {
		noun := map[bool]string{true: "request", false: "requests"}[n == 1]
		drive.Fail(t, drive.Failure{
			Message:     fmt.Sprintf("expected %d %s matching %q, but got %d; the stub received:\n%s", n, noun, pattern, len(matching), s.transcript()),
			Expectation: &detail.Expectation{Matcher: "ExpectRequests", Expected: drive.JSON(n), Actual: drive.JSON(len(matching))},
		})
		t.FailNow()
	}
	return matching
}

// ExpectRequest is ExpectRequests for exactly one.
func (s *Service) ExpectRequest(t testing.TB, pattern string) Request {
	t.Helper()
	return s.ExpectRequests(t, pattern, 1)[0]
}

func (s *Service) parse(text string) pattern {
	p, err := parsePattern(text)
	if err != nil {
		s.t.Helper()
		s.t.Fatalf("stub: pattern %q: %v", text, err)
	}
	return p
}

func (s *Service) serve(w http.ResponseWriter, r *http.Request) {
	// net/http notices that a caller has gone only once the body is read.
	body, err := io.ReadAll(io.LimitReader(r.Body, MaxBody+1))
	r.Body = io.NopCloser(bytes.NewReader(body))
	n, answer := s.receive(Request{
		Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header.Clone(), Body: string(body),
		segments: segments(r.URL.EscapedPath()),
	})
	if err == nil && answer.wait(r.Context().Done(), s.closing) {
		s.answer(answer, w, r)
		return
	}
	select {
	case <-s.closing:
	default:
		s.mu.Lock()
		s.requests[n].Abandoned = true
		s.mu.Unlock()
	}
	panic(http.ErrAbortHandler) // returning would answer 200
}

// answer turns a panic in a Handler into a fault, where net/http would only log it.
func (s *Service) answer(a Answer, w http.ResponseWriter, r *http.Request) {
	defer func() {
		v := recover()
		if v != nil && v != any(http.ErrAbortHandler) {
			s.mu.Lock()
			s.faults = append(s.faults, fmt.Sprintf("the stub's handler for %s %s panicked: %v", r.Method, r.URL.Path, v))
			s.mu.Unlock()
		}
		if v != nil {
			panic(http.ErrAbortHandler)
		}
	}()
	a.write(w, r)
}

// receive records a request, and returns its number and its answer.
func (s *Service) receive(r Request) (int, Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := len(s.requests)
	s.requests = append(s.requests, r)
	refuse := func(status int, fault string) (int, Answer) {
		s.faults = append(s.faults, fault)
		return n, Text(status, fault)
	}
	if len(r.Body) > MaxBody {
		s.requests[n].Body = ""
		return refuse(http.StatusRequestEntityTooLarge, fmt.Sprintf("the stub takes bodies of up to %d MiB, and %s sent more", MaxBody>>20, r))
	}
	for i := len(s.scripts) - 1; i >= 0; i-- {
		if script := s.scripts[i]; script.matches(r) {
			answer := script.answers[0]
			if len(script.answers) > 1 {
				script.answers = script.answers[1:]
			}
			return n, answer
		}
	}
	return refuse(http.StatusNotImplemented, fmt.Sprintf("the stub has no answer to %s; script one with On", r))
}

// transcript leaves out headers and bodies, which may hold secrets.
func (s *Service) transcript() string {
	lines := []string{"nothing"}
	for i, r := range s.Requests("") {
		lines = append(lines[:i], r.String())
	}
	return list(lines)
}

func list(lines []string) string {
	const most = 20
	if len(lines) > most {
		return fmt.Sprintf("%s\nand %d more", strings.Join(lines[:most], "\n"), len(lines)-most)
	}
	return strings.Join(lines, "\n")
}
