name: NAME

on:
  push:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  check:
    # Other branches are checked through their pull requests.
    if: github.event_name != 'push' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the check needs the base of the change
      - uses: actions/setup-go@v5
        with:
          go-version-file: GOMOD
      - name: Install pawl
        # From a variable, so that a change cannot choose the program that judges it.
        env:
          PAWL_INSTALL: ${{ vars.PAWL_INSTALL }}
        run: bash -ec "${PAWL_INSTALL:?set the repository variable PAWL_INSTALL to a command that puts pawl on the PATH}"
      - run: pawl check --format=github
        working-directory: DIR
