package story_test

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story"
	"github.com/pawlspec/pawl/stub"
)

// A shop is the system under test.
type shop struct {
	bank  string
	tries int
}

func (s *shop) call(path, body string) error {
	for range s.tries {
		response, err := http.Post(s.bank+path, "application/json", strings.NewReader(body))
		if err == nil && response.Body.Close() == nil && response.StatusCode < 300 {
			return nil
		}
	}
	return errors.New("the bank refuses " + path)
}

type payments struct {
	bank  *stub.Service
	tries int
	shop  func() (*shop, error) // starts it at the first call
}

func newPayments(t *spec.T) *payments {
	w := &payments{bank: stub.New(t), tries: 1}
	w.bank.On("POST /ping", stub.Status(204))
	w.shop = sync.OnceValues(func() (*shop, error) {
		s := &shop{bank: w.bank.URL, tries: w.tries}
		return s, s.call("/ping", "")
	})
	return w
}

// Run needs a real *testing.T, so its example is a test.
func TestPayments(t *testing.T) {
	s := story.New(newPayments)
	s.ParameterType("money", `€(\d+)\.(\d\d)`, func(euros, cents string) (int, error) { return strconv.Atoi(euros + cents) })

	s.Given("the shop tries {int} time(s)", func(w *payments, n int) { w.tries = n })
	s.Given("the bank is busy once", func(w *payments) { w.bank.On("POST /charges", stub.Status(503), stub.Status(201)) })
	s.When("I pay {money}", func(w *payments, cents int) error {
		shop, err := w.shop()
		if err != nil {
			return fmt.Errorf("the shop is not ready: %w", err)
		}
		return shop.call("/charges", fmt.Sprintf(`{"cents":%d}`, cents))
	})
	s.Then("the bank has been asked {int} time(s) for {int} cents", func(t *spec.T, w *payments, n, cents int) {
		for _, r := range w.bank.ExpectRequests(t, "POST /charges", n) {
			spec.Expect(t, r.Body).ToEqualJSON(fmt.Sprintf(`{"cents": %d}`, cents))
		}
	})
	s.Run(t, "testdata/payments")
}

func ExampleTable_Decode() {
	table := story.Table{
		{"item", "unit price", "ships in"},
		{"pen", "150", "24h"},
		{"ink", "400", "90m"},
	}
	var products []struct {
		Item      string
		UnitPrice int
		Wait      time.Duration `story:"ships in"`
	}
	err := table.Decode(&products)
	fmt.Println(products, err)
	// Output: [{pen 150 24h0m0s} {ink 400 1h30m0s}] <nil>
}

func ExampleTable_Transpose() {
	fmt.Println(story.Table{{"item", "pen"}, {"cents", "150"}}.Transpose())
	// Output:
	// | item | cents |
	// | pen  | 150   |
}
