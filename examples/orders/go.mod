module example.com/orders

go 1.26.0

require (
	github.com/cucumber/gherkin/go/v42 v42.0.1
	github.com/cucumber/messages/go/v34 v34.2.1
	github.com/google/go-cmp v0.7.0
)

require github.com/google/uuid v1.6.0 // indirect
