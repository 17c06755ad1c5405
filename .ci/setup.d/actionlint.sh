# actionlint checks the workflow that docs/mutation.md gives.
command -v actionlint >/dev/null || GOBIN=$PAWL_TOOLS/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
