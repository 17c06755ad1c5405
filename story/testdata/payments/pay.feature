Feature: Paying by card

  Scenario: A bank that is busy is asked again
    Given the shop tries 2 times
    And the bank is busy once
    When I pay €5.00
    Then the bank has been asked 2 times for 500 cents
