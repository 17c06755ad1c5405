// Package foreign owns projects that are not in Go: it runs the commands in their
// pawl.toml, and turns the reports that those write into events.
package foreign

import (
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/foreign/result"
)

// A Language is what pawl knows of one. A project whose language is not in the table
// works too, from its pawl.toml alone.
type Language struct {
	Name string
	// Extensions are those of its source files.
	Extensions []string
	// Markers are the files of which one shows that a project uses it.
	Markers config.Globs
	// Paths are its conventions.
	Paths config.Paths
	// Harness are the files that decide which tests run and how, and so count as tests.
	Harness config.Globs
	// Inline is set where tests live inside source files.
	Inline bool
	// detect fills in the commands.
	detect func(*survey)
	// name says where a case of a report lives, and what it is called.
	name func(*Runner, result.Case) identity
}

// Languages is the table of languages. Of those whose markers a project has, the first with source files counts.
func Languages() []Language {
	script := Language{
		Name: "javascript", Extensions: []string{".js", ".mjs", ".cjs", ".jsx"}, Markers: config.Globs{"package.json"},
		Paths: config.Paths{
			UnitTests:       config.Globs{"**/*.{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", "**/__{tests,mocks,snapshots}__/**", "{test,tests}/**"},
			AcceptanceTests: config.Globs{"features/**/*.{js,mjs,cjs,ts,mts,cts}"},
		},
		Harness: config.Globs{"**/{vitest,jest}.{config,setup,workspace}.*", "**/cucumber.{js,cjs,mjs,json,yaml,yml}"},
		detect:  detectScript, name: (*Runner).nameInScript,
	}
	typed := script
	typed.Name, typed.Extensions, typed.Markers = "typescript", []string{".ts", ".mts", ".cts", ".tsx"}, config.Globs{"tsconfig*.json"}
	jvm := func(name, extension string, markers ...string) Language {
		return Language{
			Name: name, Extensions: []string{extension}, Markers: append(markers, "pom.xml", "{build,settings}.gradle{,.kts}"),
			Paths:  config.Paths{UnitTests: config.Globs{"**/src/test/**"}, Src: config.Globs{"**/src/main/**"}},
			detect: detectJVM, name: (*Runner).nameInJVM,
		}
	}
	return []Language{
		{
			Name: "rust", Extensions: []string{".rs"}, Markers: config.Globs{"Cargo.toml"},
			Paths:   config.Paths{UnitTests: config.Globs{"**/tests/**", "**/src/**/tests.rs"}, Src: config.Globs{"**/src/**"}},
			Harness: config.Globs{".config/nextest.toml"}, Inline: true,
			detect: detectRust, name: (*Runner).nameInRust,
		},
		{
			Name: "elixir", Extensions: []string{".ex", ".exs"}, Markers: config.Globs{"mix.exs"},
			Paths:  config.Paths{UnitTests: config.Globs{"{,apps/*/}test/**"}, Src: config.Globs{"{,apps/*/}lib/**"}},
			detect: detectElixir, name: (*Runner).nameInElixir,
		},
		jvm("scala", ".scala", "build.sbt"),
		jvm("kotlin", ".kt"),
		jvm("java", ".java"),
		{
			Name: "python", Extensions: []string{".py"}, Markers: config.Globs{"pyproject.toml", "setup.{py,cfg}", "requirements*.txt", "{pytest,tox,behave}.ini", "Pipfile", "conftest.py"},
			Paths: config.Paths{
				UnitTests:       config.Globs{"**/{test_*,*_test,conftest}.py", "**/{test,tests}/**"},
				AcceptanceTests: config.Globs{"features/**/*.py"},
			},
			Harness: config.Globs{"**/conftest.py", "{,.}pytest.{ini,toml}", "behave.ini", ".behaverc"},
			detect:  detectPython, name: (*Runner).nameInPython,
		},
		typed,
		script,
	}
}

// Is reports whether a project is this package's to run.
func Is(c config.Config) bool { return c.Language != "go" }

// Named returns a language of the table, or one of which nothing is known.
func Named(name string) Language {
	for _, l := range Languages() {
		if l.Name == name {
			return l
		}
	}
	return Language{Name: name, name: (*Runner).nameByClass}
}

// Sides tells a project's tests from the code that they judge.
type Sides struct {
	Language
	tests, src config.Globs
	// kin are the extensions of the languages that mix with this one.
	kin []string
}

// NewSides takes the language's conventions for the paths that the config leaves out.
func NewSides(c config.Config) Sides {
	s := Sides{Language: Named(c.Language), src: c.Paths.Src}
	if s.tests = slices.Concat(c.Paths.UnitTests, c.Paths.AcceptanceTests); len(s.tests) == 0 {
		s.tests = slices.Concat(s.Paths.UnitTests, s.Paths.AcceptanceTests)
	}
	for _, l := range Languages() {
		if slices.Equal(l.Paths.UnitTests, s.Paths.UnitTests) {
			s.kin = append(s.kin, l.Extensions...)
		}
	}
	return s
}

// IsTest reports whether a file is a test, or serves the tests.
func (s Sides) IsTest(file string) bool { return s.tests.Match(file) || s.Harness.Match(file) }

// IsSource reports whether a file is code that the tests should run.
func (s Sides) IsSource(file string) bool {
	switch name := path.Base(file); {
	case s.IsTest(file), strings.HasSuffix(name, ".d.ts"), strings.Contains("/"+file, "/node_modules/"), s.kin != nil && !slices.Contains(s.kin, path.Ext(name)):
		return false
	case len(s.src) > 0:
		return s.src.Match(file)
	default:
		return s.kin != nil && !strings.Contains(name, ".config.") && !strings.HasPrefix(file, ".") && !s.Markers.Match(name)
	}
}
