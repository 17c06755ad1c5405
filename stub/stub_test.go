package stub_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/spec/drive"
	"github.com/pawlspec/pawl/stub"
)

// send returns "status body", or "error".
func send(ctx context.Context, s *stub.Service, request, body string) string {
	method, path, _ := strings.Cut(request, " ")
	r, _ := http.NewRequestWithContext(ctx, method, s.URL+path, strings.NewReader(body))
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return "error"
	}
	defer response.Body.Close() //nolint:errcheck // only read
	text, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(fmt.Sprintf("%d %s%s", response.StatusCode, text, response.Header.Get("Retry-After")))
}

// failures runs an example and returns what it failed with.
func failures(t *testing.T, example func(t *spec.T)) string {
	ex := drive.Hold(t)
	o := ex.Run(func() { example(&spec.T{TB: ex}) })
	o.Add(ex.Close())
	return o.Message()
}

func TestAnswersComeInOrderAndALaterScriptWins(t *testing.T) {
	s := stub.New(t)
	s.On("POST /charges", stub.Status(503).Header("Retry-After", "7"), stub.Drop(), stub.JSON(201, map[string]int{"id": 1}))
	var got []string
	for i := range 4 {
		got = append(got, send(t.Context(), s, "POST /charges", fmt.Sprint(i)))
	}
	s.On("/charges", stub.Handler(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
	got = append(got, send(t.Context(), s, "POST /charges", "echo"))
	spec.Expect(t, got).ToEqual([]string{"503 7", "error", `201 {"id":1}`, `201 {"id":1}`, "200 echo"})
	spec.Expect(t, s.ExpectRequests(t, "POST /charges", 5)[2].Body).ToEqual("2")
}

func TestPatterns(t *testing.T) {
	s := stub.New(t)
	s.On("", stub.Answer{})
	for _, request := range []string{"GET /a", "PUT /a/1", "GET /a/", "GET /a/1/b?x=1&y=2", "GET /a/p%2Fq", "GET /caf%C3%A9"} {
		send(t.Context(), s, request, "")
	}
	for pattern, want := range map[string]int{
		"": 6, "/a": 1, "/": 0, "/a/{id}": 2, "put /a/{id}": 1, "/a/{rest...}": 4, "/{all...}": 6,
		"/a/1/b?y=2": 1, "/a/1/b?y=1": 0, "/a/p/q": 0, "/café": 1,
	} {
		if got := len(s.Requests(pattern)); got != want {
			t.Errorf("%q matches %d requests, want %d", pattern, got, want)
		}
	}
}

func TestMistakesFailTheExample(t *testing.T) {
	ctx := t.Context()
	for want, example := range map[string]func(*spec.T, *stub.Service){
		"no answer to GET /x?a=1": func(_ *spec.T, s *stub.Service) { send(ctx, s, "GET /x?a=1", "") },
		`write it like`:           func(_ *spec.T, s *stub.Service) { s.Requests("charges") },
		"must come last":          func(_ *spec.T, s *stub.Service) { s.Requests("/{a...}/b") },
		"42 is not the status":    func(_ *spec.T, s *stub.Service) { s.On("/", stub.Text(42, "")) },
		"unsupported type":        func(_ *spec.T, s *stub.Service) { s.On("/", stub.JSON(200, func() {})) },
		"up to 32 MiB": func(_ *spec.T, s *stub.Service) {
			s.On("/", stub.Status(200))
			send(ctx, s, "POST /", strings.Repeat("x", stub.MaxBody+1))
		},
		"panicked: oops": func(_ *spec.T, s *stub.Service) {
			s.On("/", stub.Handler(func(http.ResponseWriter, *http.Request) { panic("oops") }))
			send(ctx, s, "POST /", "")
		},
		"expected 1 request matching \"POST /\", but got 0; the stub received:\nGET /": func(t *spec.T, s *stub.Service) {
			s.On("/", stub.Status(200))
			send(ctx, s, "GET /", "")
			s.ExpectRequest(t, "POST /")
		},
	} {
		spec.ExpectString(t, failures(t, func(t *spec.T) { example(t, stub.New(t)) })).ToContain(want)
	}
}

func TestADelayEndsWhenTheCallerGivesUpOrTheServiceStops(t *testing.T) {
	s := stub.New(t)
	s.On("/slow", stub.Status(200).After(time.Hour))
	s.On("/never", stub.Hang())
	s.On("/soon", stub.Status(204).After(time.Millisecond))
	spec.Expect(t, send(t.Context(), s, "GET /soon", "")).ToEqual("204")

	ctx, giveUp := context.WithCancel(t.Context())
	results := make(chan string, 2)
	go func() { results <- send(ctx, s, "POST /slow", "a body") }()
	go func() { results <- send(t.Context(), s, "POST /never", "") }()
	spec.Eventually(t, time.Minute, func(t *spec.T) { s.ExpectRequests(t, "POST /{any}", 2) })
	giveUp()
	spec.Eventually(t, time.Minute, func(t *spec.T) { spec.Expect(t, s.ExpectRequest(t, "/slow").Abandoned).ToEqual(true) })
	s.Close()
	spec.Expect(t, <-results+<-results).ToEqual("errorerror")
	spec.Expect(t, s.ExpectRequest(t, "/never").Abandoned).ToEqual(false)
}

func TestConcurrentRequestsEachTakeOneAnswer(t *testing.T) {
	s := stub.New(t)
	s.On("/", stub.Status(201), stub.Status(409))
	var group sync.WaitGroup
	results := make([]string, 20)
	for i := range results {
		group.Go(func() { results[i] = send(t.Context(), s, "POST /", "") })
	}
	group.Wait()
	spec.Expect(t, strings.Count(strings.Join(results, " "), "201")).ToEqual(1)
	s.ExpectRequests(t, "/", 20)
}

func TestTimersFireInOrderEachAtItsOwnTime(t *testing.T) {
	var c stub.Clock
	start := c.Now()
	var fired []time.Duration
	note := func() { fired = append(fired, c.Since(start)) }
	c.AfterFunc(3, note)
	c.AfterFunc(1, func() { note(); c.AfterFunc(1, note) })
	c.AfterFunc(6, note)
	stop := c.AfterFunc(4, note)
	spec.Expect(t, []bool{stop(), stop()}).ToEqual([]bool{true, false})
	c.Advance(5)
	spec.Expect(t, append(fired, c.Since(start))).ToEqual([]time.Duration{1, 2, 3, 5})
	c.Set(start)
	spec.Expect(t, c.Waiting()).ToEqual(1)
}

func TestASleeperWakesOnlyWhenItsTimeHasCome(t *testing.T) {
	c, woke := new(stub.Clock), make(chan bool)
	c.Sleep(0)
	go func() { c.Sleep(time.Minute); woke <- true }()
	spec.Eventually(t, time.Minute, func(t *spec.T) { spec.Expect(t, c.Waiting()).ToEqual(1) })
	c.Advance(time.Minute - 1)
	spec.Expect(t, c.Waiting()).ToEqual(1)
	c.Advance(1)
	<-woke
}
