version: 2
project_name: pawl

before:
  hooks:
    - go run ./internal/cli/manual .release

builds:
  - main: ./cmd/pawl
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/pawlspec/pawl/internal/app.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*
      - src: .release/man/*
        dst: man
      - src: .release/completions/*
        dst: completions

changelog:
  disable: true
