name: spec-driven
version: 1
artifacts:
  - id: proposal
    generates: proposal.md
    description: Why the change is wanted, and which capabilities it touches
    template: proposal.md
    requires: []
    instruction: |
      Write the case for this change so that a person can accept or refuse it in two minutes.

      Run `pawl list --specs` first, and reuse a capability's exact name where one fits.
      Each capability that you list gets a delta, so list only those whose observable
      behaviour changes. If none does, set `skip_specs: true` in the change's .openspec.yaml.

      Keep to one purpose. If the summary needs the word "also", make a second change.
      Where the request leaves something open, ask; do not settle it silently.
  - id: specs
    generates: "specs/**/*.md"
    description: The behaviour that the change adds, modifies, removes or renames
    template: spec.md
    requires: [proposal]
    instruction: |
      Write one delta for each capability in the proposal, at specs/CAPABILITY/spec.md.

      Say what can be observed from outside, and nothing of how it is built. Each
      "### Requirement: NAME" states one thing that the system SHALL or MUST do, and has at
      least one "#### Scenario: NAME" with WHEN and THEN bullets. A test has to prove every
      scenario, so give concrete values, cover both sides of each limit, and name each
      scenario uniquely within its capability.

      - "## ADDED Requirements" holds new ones. A new capability also needs "## Purpose".
      - "## MODIFIED Requirements" replaces a requirement whole. Copy it from the main spec
        under the same name, with every scenario, and then edit it.
      - "## REMOVED Requirements" names each one that goes, with the reason.
      - "## RENAMED Requirements" has pairs of lines:
        "- FROM: `### Requirement: OLD`" and "- TO: `### Requirement: NEW`".
      - To leave a scenario out of a modified requirement, list "- `#### Scenario: NAME`"
        under "## REMOVED Scenarios", or a FROM and TO pair under "## RENAMED Scenarios".

      Finish with `pawl validate CHANGE --strict`.
  - id: design
    generates: design.md
    description: The decisions that no scenario can hold
    template: design.md
    requires: [proposal]
    instruction: |
      Record the choices that a reviewer could not guess from the scenarios: boundaries,
      stored data, dependencies, and how to roll out and back. For each, give the
      alternative that lost and what would show that the choice was broken.

      Read the code that it concerns first. If there is no such choice, say so in a line.
  - id: tasks
    generates: tasks.md
    description: The work, as checkboxes in the order to do them
    template: tasks.md
    requires: [specs, design]
    instruction: |
      Cut the work into tasks that each leave the suite green and can be reviewed alone.

      Only lines of the form "- [ ] 1.1 what to do" are counted. Number them after their
      "## 1." heading. In each task, name the scenarios that it makes true, and give every
      new or edited scenario to some task. Writing a test is part of its task, not a later one.
apply:
  requires: [tasks]
  tracks: tasks.md
  instruction: |
    Read the files under contextFiles, then take the first unticked task.

    Write its test before its code, and see it fail on an assertion. A test proves a scenario
    by having "[scenario: CAPABILITY/SCENARIO NAME]" in its name; where the story library runs
    the spec itself, define the scenario's steps instead. Make it pass, tick the task, and go on.

    `pawl trace` shows what is still unproven. If a scenario is wrong or leaves you guessing,
    stop and ask a person: do not edit it to fit the code.
