package stub_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/pawlspec/pawl/spec/drive"
	"github.com/pawlspec/pawl/stub"
)

func ExampleService() {
	t := drive.Hold(nil) // stands in for the t that a test is given
	defer t.Close()

	bank := stub.New(t)
	bank.On("POST /charges", stub.Status(503), stub.JSON(201, `{"id":"c1"}`))
	for range 2 {
		response, err := http.Post(bank.URL+"/charges", "application/json", strings.NewReader(`{"cents":500}`))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		fmt.Printf("%d %q\n", response.StatusCode, body)
	}
	fmt.Println(bank.ExpectRequests(t, "POST /charges", 2)[1].Body)
	// Output:
	// 503 ""
	// 201 "{\"id\":\"c1\"}"
	// {"cents":500}
}

func ExampleClock() {
	clock := stub.NewClock(time.Date(2030, time.May, 1, 9, 0, 0, 0, time.UTC))
	clock.AfterFunc(time.Hour, func() { fmt.Println("reminder at", clock.Now().Format(time.Kitchen)) })
	clock.Advance(90 * time.Minute)
	fmt.Println("now", clock.Now().Format(time.Kitchen))
	// Output:
	// reminder at 10:00AM
	// now 10:30AM
}
