// Package api serves orders over HTTP, with a rate limit for each API key.
package api

import (
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"time"

	"example.com/orders/limit"
)

// KeyHeader carries the caller's API key.
const KeyHeader = "X-API-Key"

const (
	requestsPerWindow = 100
	window            = time.Minute
	maxBody           = 1 << 16
)

// An Order is a quantity of one item.
type Order struct {
	Item     string `json:"item"`
	Quantity int    `json:"quantity"`
}

// New returns the service. It reads the time from now.
func New(now func() time.Time) http.Handler {
	b := &book{orders: map[string][]Order{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders", b.list)
	mux.HandleFunc("POST /orders", b.place)
	return limited(limit.New(requestsPerWindow, window, now), mux)
}

func limited(l *limit.Limiter, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := r.Header.Get(KeyHeader)
		if key == "" {
			http.Error(w, "send an API key in "+KeyHeader, http.StatusUnauthorized)
			return
		}
		if ok, wait := l.Allow(key); !ok {
			// Rounded up, so that a caller who waits this long is let in.
			seconds := (wait + time.Second - 1) / time.Second
			w.Header().Set("Retry-After", strconv.Itoa(int(seconds)))
			http.Error(w, "too many requests", http.StatusTooManyRequests)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// A book holds each key's orders.
type book struct {
	mu     sync.Mutex
	orders map[string][]Order
}

func (b *book) list(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	orders := append([]Order{}, b.orders[r.Header.Get(KeyHeader)]...)
	b.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(orders) // it fails only when the caller has gone
}

func (b *book) place(w http.ResponseWriter, r *http.Request) {
	var o Order
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&o); err != nil || o.Item == "" || o.Quantity < 1 {
		http.Error(w, "an order needs an item and a quantity of 1 or more", http.StatusBadRequest)
		return
	}
	key := r.Header.Get(KeyHeader)
	b.mu.Lock()
	b.orders[key] = append(b.orders[key], o)
	b.mu.Unlock()
	w.WriteHeader(http.StatusCreated)
}
