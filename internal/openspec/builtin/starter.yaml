schema: spec-driven

# What an agent should know before it writes anything: the product, its users, the stack.
context: |
  Every scenario is proven by a test that ran and passed; `pawl trace` shows which.

rules:
  proposal:
    - Keep it under one page, with one purpose.
  specs:
    - At most 5 requirements and 15 scenarios in a change. Split a larger one.
    - Use concrete values, and show both sides of each limit.
  design:
    - Keep it under one page. Leave out what the scenarios already say.
  tasks:
    - At most 10 tasks, each under 200 changed lines.
    - Each task names the scenarios that it makes true.

operations:
  apply:
    guidance:
      - Do one task, then stop and report, so that a person can review it.
      - Write the test first, and see it fail on an assertion before you write the code.
      - Tick a task only when its tests pass.
      - If a task grows past 200 changed lines, stop and propose how to split it.
  archive:
    guidance:
      - Archive only after `pawl check` passes.
