Feature: Running examples
  In any Go module, with no config, pawl run says what needs attention.
  Green means checked: a run in which nothing ran does not pass.

  Background:
    Given a module in which Add is tested

  Scenario: Tests that pass leave nothing to act on
    When I type "pawl run"
    Then the exit code is 0
    And no file has changed

  Scenario: A failure comes with the way to run it again
    Given "a + b" in "add.go" becomes "a - b"
    When I type "pawl run"
    Then the exit code is 1
    And the events include:
      | event   | state   | spec          |
      | example | failing | add_test.go:7 |
    When I run it again as the briefing says
    Then the events include:
      | event   | examples | failing |
      | summary | 1        | 1       |

  Scenario: A selection that matches nothing fails
    When I type "pawl run --filter Subtract"
    Then the exit code is 1
    And the events include:
      | event   | rule     |
      | finding | no-match |

  Scenario Outline: Wrong usage has its own exit code
    When I type "<command>"
    Then the exit code is 2
    And the events include:
      | event |
      | fatal |

    Examples:
      | command               |
      | pawl run --no-such    |
      | pawl run --shard 3/2  |
      | pawl run --tags (@a   |
