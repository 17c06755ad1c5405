package features_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"example.com/orders/api"
	"example.com/orders/internal/pawl/spec"
	"example.com/orders/internal/pawl/story"
	"example.com/orders/internal/pawl/stub"
)

// A world is one service, which its steps reach through HTTP only.
type world struct {
	clock *stub.Clock
	// service starts it at the first call, so that Given steps can configure it until then.
	service func() (*httptest.Server, error)
	answers []answer // to the requests of the When step
}

type answer struct {
	status     int
	retryAfter string
}

func TestFeatures(t *testing.T) {
	s := story.New(newWorld)
	s.Parallel = true
	rateLimitSteps(s)
	s.Run(t, ".")
}

func newWorld(t *spec.T) *world {
	w := &world{clock: &stub.Clock{}}
	w.service = sync.OnceValues(func() (*httptest.Server, error) {
		server := httptest.NewServer(api.New(w.clock.Now))
		t.Cleanup(server.Close)
		// A request without a key counts against no one's limit.
		if a, err := send(server, ""); err != nil {
			return nil, fmt.Errorf("the service is not ready: %w", err)
		} else if a.status != http.StatusUnauthorized {
			return nil, fmt.Errorf("the service is not ready: a request without a key got status %d", a.status)
		}
		return server, nil
	})
	return w
}

func (w *world) request(key string) (answer, error) {
	server, err := w.service()
	if err != nil {
		return answer{}, err
	}
	return send(server, key)
}

func send(server *httptest.Server, key string) (answer, error) {
	request, err := http.NewRequest(http.MethodGet, server.URL+"/orders", nil)
	if err != nil {
		return answer{}, err
	}
	request.Header.Set(api.KeyHeader, key)
	response, err := server.Client().Do(request)
	if err != nil {
		return answer{}, err
	}
	return answer{response.StatusCode, response.Header.Get("Retry-After")}, response.Body.Close()
}
