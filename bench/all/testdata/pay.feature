Feature: Paying
  Scenario: In part
    When I pay 200 of 500
    Then 300 is due
