package gate

import (
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/config"
)

// Kind is the part that a file plays.
type Kind int

// The kinds of file. A model may write all but Other.
const (
	Other Kind = iota
	Source
	Test
	Feature
	TestData
)

// Kind says what a file is. Where [paths] names the places of a kind, no other file is of it.
func (v *View) Kind(file string) Kind {
	paths := v.Project.Config.Paths
	tests := slices.Concat(paths.UnitTests, paths.AcceptanceTests)
	within := func(globs config.Globs, kind Kind) Kind {
		if len(globs) == 0 || globs.Match(file) {
			return kind
		}
		return Other
	}
	isGo := v.Project.Config.Language == "go"
	switch {
	case borrowed(file) || strings.Contains("/"+file, "/.") || secret(file) || file == v.Project.ConfigFile:
		return Other
	case under(file, "testdata"):
		return TestData
	case strings.HasSuffix(strings.TrimSuffix(strings.ToLower(file), ".md"), ".feature"):
		return within(paths.Features, Feature)
	case isGo && strings.HasSuffix(file, "_test.go"):
		if len(paths.UnitTests) == 0 || paths.Src.Match(file) { // they sit beside the source
			return Test
		}
		return within(tests, Test)
	case isGo && path.Ext(file) == ".go":
		if tests.Match(file) && !paths.Src.Match(file) {
			return Test
		}
		return within(paths.Src, Source)
	case !isGo && tests.Match(file):
		return Test
	case !isGo && paths.Src.Match(file):
		return Source
	}
	return Other
}

// Is returns a filter for files of the given kinds.
func (v *View) Is(kinds ...Kind) func(file string) bool {
	return func(file string) bool { return slices.Contains(kinds, v.Kind(file)) }
}
