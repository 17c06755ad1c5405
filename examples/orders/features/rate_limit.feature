Feature: Rate limit
  Each API key may make 100 requests in a window of 60 seconds, which opens
  with its first request, so that no caller can crowd out the others.

  Rule: A key gets 100 requests in a window

    Scenario: The hundredth request is allowed
      Given "alpha" has made 99 requests
      When "alpha" makes a request
      Then the request is allowed

    Scenario: The next is refused, and told how long to wait
      Given "alpha" has made 100 requests
      And 20 seconds have passed
      When "alpha" makes a request
      Then the request is refused with status 429
      And it may be retried after 40 seconds

    Scenario: Another key is unaffected
      Given "alpha" has made 100 requests
      When "beta" makes a request
      Then the request is allowed

    Scenario: Requests that arrive together are counted one by one
      When "alpha" makes 150 requests at once
      Then 100 are allowed and 50 are refused

  Rule: The window ends after 60 seconds

    Background:
      Given the service starts at 2030-05-01T09:00:30Z
      And "alpha" has made 100 requests

    Scenario: Still limited just before the end
      Given 59.999 seconds have passed
      When "alpha" makes a request
      Then the request is refused with status 429
      And it may be retried after 1 second

    Scenario: Allowed again at the end
      Given 60 seconds have passed
      When "alpha" makes a request
      Then the request is allowed
