// Package config owns pawl.toml: its keys, their defaults, and which of two
// configurations is the stricter.
package config

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// File is the name of a project's configuration.
const File = "pawl.toml"

// Config is the content of a pawl.toml, with defaults filled in.
type Config struct {
	Version  int              `toml:"version"`
	Language string           `toml:"language"`
	Paths    Paths            `toml:"paths"`
	Commands Commands         `toml:"commands"`
	Go       Go               `toml:"go"`
	Coverage Threshold        `toml:"coverage"`
	Mutation Threshold        `toml:"mutation"`
	Workflow Workflow         `toml:"workflow"`
	Lanes    Lanes            `toml:"lanes"`
	Layers   map[string]Layer `toml:"layers"`
	AI       AI               `toml:"ai"`
}

// Paths says where each kind of file lives.
type Paths struct {
	Specs           Globs  `toml:"specs"`
	Features        Globs  `toml:"features"`
	AcceptanceTests Globs  `toml:"acceptance_tests"`
	UnitTests       Globs  `toml:"unit_tests"`
	Src             Globs  `toml:"src"`
	Designs         Globs  `toml:"designs"`
	Agentlog        string `toml:"agentlog"`
	// Reports are where commands write that cannot be given a {report}.
	Reports Globs `toml:"reports"`
}

// Commands are the shell commands of a project in another language. A Go project uses only Lint.
type Commands struct {
	Build          string `toml:"build"`
	Lint           string `toml:"lint"`
	TestUnit       string `toml:"test_unit"`
	TestAcceptance string `toml:"test_acceptance"`
	Coverage       string `toml:"coverage"`
	Mutation       string `toml:"mutation"`
	// Timeout limits each command, as a duration such as "30m".
	Timeout string `toml:"timeout"`
}

// Go holds what the go command needs to know to build the project's tests.
type Go struct {
	Tags []string `toml:"tags"`
	// Timeout limits each package's tests, as a duration such as "10m".
	Timeout string `toml:"timeout"`
	// Shuffle has the checks run each package's tests in a random order.
	Shuffle bool `toml:"shuffle"`
}

// A Threshold is a percentage to reach, and the packages that must reach 100.
type Threshold struct {
	Min    float64 `toml:"min"`
	Strict Globs   `toml:"strict"`
}

// Workflow turns on approvals and their signatures.
type Workflow struct {
	Approvals bool   `toml:"approvals"`
	Signers   string `toml:"signers"`
	// ReviewBudget is the most scenarios, criteria or decisions that one approval may cover.
	ReviewBudget int `toml:"review_budget"`
}

// Lanes lists further files that each lane may write.
type Lanes struct {
	Spec Globs `toml:"spec"`
	Test Globs `toml:"test"`
	Impl Globs `toml:"impl"`
}

// A Layer is a set of files and what they may import.
type Layer struct {
	Files        Globs    `toml:"files"`
	MayImport    []string `toml:"may_import"`
	MayNotImport []string `toml:"may_not_import"`
}

// TestKind returns what a kind of test may touch, where its layer gives no list.
func TestKind(name string) (Layer, bool) {
	switch name {
	case "unit":
		return Layer{MayNotImport: []string{"net", "net/http", "net/http/httptest", "database/sql", "os/exec"}}, true
	case "component":
		return Layer{MayNotImport: []string{"os/exec"}}, true
	case "behaviour":
		return Layer{MayImport: []string{"$std", "$third_party", "$public"}}, true
	case "contract":
		return Layer{MayImport: []string{"$std", "$third_party", "$self"}}, true
	case "architecture":
		return Layer{MayImport: []string{"$std", "$third_party"}}, true
	}
	return Layer{}, false
}

// withUsualLists gives each kind of test its usual boundary, unless it says what it may import.
func (c Config) withUsualLists() Config {
	for name, layer := range c.Layers {
		if usual, ok := TestKind(name); ok && layer.MayImport == nil {
			layer.MayImport, layer.MayNotImport = usual.MayImport, append(layer.MayNotImport, usual.MayNotImport...)
			c.Layers[name] = layer
		}
	}
	return c
}

// AI chooses the model for pair mode. Keys and endpoints are never read from a project.
type AI struct {
	Provider  string `toml:"provider"`
	Model     string `toml:"model"`
	Effort    string `toml:"effort"`
	MaxTokens int    `toml:"max_tokens"`
}

// Default is the configuration of a project that has no pawl.toml.
func Default() Config {
	return Config{
		Version:  1,
		Language: "go",
		Paths:    Paths{Agentlog: ".agentlog"},
		Go:       Go{Timeout: "10m", Shuffle: true},
		Coverage: Threshold{Min: 80},
		Mutation: Threshold{Min: 80},
		Workflow: Workflow{ReviewBudget: 15},
	}
}

// StrictMutation reports whether no mutant may survive in a file.
func (c Config) StrictMutation(file string) bool {
	return c.Coverage.Strict.Match(file) || c.Mutation.Strict.Match(file)
}

// Globs are patterns, with ** for any folders, relative to the project's root.
type Globs []string

// Match reports whether a pattern matches the file or its folder. A pattern
// that ends in "/" or "/..." matches everything below.
func (g Globs) Match(file string) bool {
	for _, pattern := range g {
		pattern = strings.TrimPrefix(pattern, "./")
		if pattern == "..." || strings.HasSuffix(pattern, "/...") || strings.HasSuffix(pattern, "/") {
			pattern = strings.TrimSuffix(pattern, "...") + "**"
		}
		if doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern, path.Dir(file)) {
			return true
		}
	}
	return false
}
