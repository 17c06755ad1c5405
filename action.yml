name: pawl check
description: Say whether a change is done, with annotations and a job summary. Needs Go, and a checkout with fetch-depth 0.

inputs:
  working-directory:
    description: The project's folder.
    default: "."
  only:
    description: Run only these checks, separated by commas.
  skip:
    description: Leave out these checks, separated by commas.
  base:
    description: Measure the change from this revision.

runs:
  using: composite
  steps:
    - name: Build pawl
      shell: bash
      run: |
        command -v pawl >/dev/null && exit 0
        GOTOOLCHAIN=auto GOWORK=off go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/pawl/" ./cmd/pawl
        echo "$RUNNER_TEMP/pawl" >>"$GITHUB_PATH"
    - name: Check
      shell: bash
      env:
        DIR: ${{ inputs.working-directory }}
        ONLY: ${{ inputs.only }}
        SKIP: ${{ inputs.skip }}
        BASE: ${{ inputs.base }}
      run: |
        report=$RUNNER_TEMP/pawl-report.txt code=0 verdict=passed
        rm -f "$report"
        pawl check -C "$DIR" ${ONLY:+"--only=$ONLY"} ${SKIP:+"--skip=$SKIP"} ${BASE:+"--base=$BASE"} \
          --format=github --out "pretty=$report" || { code=$? verdict=failed; }
        # Indented, the report is a block of code whatever a test printed. A summary may hold 1 MiB.
        { printf '### pawl check %s\n\n' "$verdict"; head -c 500000 "$report" | sed 's/^/    /'; } >>"$GITHUB_STEP_SUMMARY"
        exit "$code"
