package api_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/orders/api"
)

func send(h http.Handler, method, key, body string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "/orders", strings.NewReader(body))
	r.Header.Set(api.KeyHeader, key)
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestPlacingAnOrder(t *testing.T) {
	for _, tc := range []struct {
		name, key, body string
		status          int
	}{
		{"is accepted", "a", `{"item":"pen","quantity":1}`, http.StatusCreated},
		{"needs a key", "", `{"item":"pen","quantity":1}`, http.StatusUnauthorized},
		{"needs an item", "a", `{"quantity":1}`, http.StatusBadRequest},
		{"needs a quantity", "a", `{"item":"pen"}`, http.StatusBadRequest},
		{"needs JSON", "a", `one pen`, http.StatusBadRequest},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := send(api.New(time.Now), "POST", tc.key, tc.body).Code; got != tc.status {
				t.Errorf("status = %d, want %d", got, tc.status)
			}
		})
	}
}

func TestAKeySeesOnlyItsOwnOrders(t *testing.T) {
	h := api.New(time.Now)
	send(h, "POST", "a", `{"item":"pen","quantity":2}`)
	for key, want := range map[string]string{"a": `[{"item":"pen","quantity":2}]`, "b": `[]`} {
		if got := strings.TrimSpace(send(h, "GET", key, "").Body.String()); got != want {
			t.Errorf("orders of %s = %s, want %s", key, got, want)
		}
	}
}

func TestRequest101(t *testing.T) {
	for _, tc := range []struct {
		name, key  string
		after      time.Duration
		status     int
		retryAfter string
	}{
		{"is told how long to wait", "a", 20 * time.Second, http.StatusTooManyRequests, "40"},
		{"is never told to wait no time", "a", 59999 * time.Millisecond, http.StatusTooManyRequests, "1"},
		{"is served in the next window", "a", time.Minute, http.StatusOK, ""},
		{"is served under another key", "b", 0, http.StatusOK, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			now := time.Unix(1_000_000, 0)
			h := api.New(func() time.Time { return now })
			for i := range 100 {
				if got := send(h, "GET", "a", "").Code; got != http.StatusOK {
					t.Fatalf("status of request %d = %d, want 200", i+1, got)
				}
			}
			now = now.Add(tc.after)
			w := send(h, "GET", tc.key, "")
			if w.Code != tc.status {
				t.Errorf("status = %d, want %d", w.Code, tc.status)
			}
			if got := w.Header().Get("Retry-After"); got != tc.retryAfter {
				t.Errorf("Retry-After = %q, want %q", got, tc.retryAfter)
			}
		})
	}
}
