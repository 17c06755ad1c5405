// Orders serves the orders API.
package main

import (
	"flag"
	"log"
	"net/http"
	"time"

	"example.com/orders/api"
)

func main() {
	addr := flag.String("addr", "localhost:8080", "the address to listen on")
	flag.Parse()
	server := &http.Server{Addr: *addr, Handler: api.New(time.Now), ReadHeaderTimeout: 10 * time.Second}
	log.Printf("listening on %s", *addr)
	log.Fatal(server.ListenAndServe())
}
