Feature: From a feature to its steps
  A feature comes first, and pawl writes the code that its steps start from.

  Background:
    Given a module in which Add is tested
    And the file "features/add.feature":
      """gherkin
      Feature: Adding
        Scenario: Two numbers
          When I add 1 and 2
          Then I get 3
      """

  Scenario: A feature that nothing runs is not green, and nothing is written unasked
    When I type "pawl run features/add.feature"
    Then the exit code is 1
    And I am offered "create_steps"
    And no file has changed

  Scenario: A malformed feature gets its line, and no code
    Given "Then" in "features/add.feature" becomes "Thne"
    When I type "pawl steps features/add.feature"
    Then the events include:
      | event   | rule      | at                     |
      | finding | malformed | features/add.feature:4 |
    And no file has changed
