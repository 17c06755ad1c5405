package contract

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawlspec/pawl/internal/config"
)

// A Kind is one way of writing a contract down.
type Kind struct {
	Name string
	// Owner returns the path of the contract of which a file is a document, or "". It
	// goes by the file's name alone. Files that stay free, such as task lists, have no owner.
	Owner func(cfg *config.Config, file string) string
	// Roots returns the folders that hold such contracts.
	Roots func(cfg *config.Config) []string
	// Slug returns the short name of the contract at a path.
	Slug func(path string) string
	// Unrecorded returns the phase of a contract that the ledger has as done, or does not
	// have: Draft or Done. It returns "" if the path holds no contract, or none any more.
	// It is called for every contract, so it should not parse what it need not.
	Unrecorded func(b *Board, c *Contract) (Phase, error)
	// Read fills in the Content. What is wrong with the documents goes in its Faults.
	Read func(b *Board, c *Contract) error
	// Mirror, if set, returns the new content of the documents that show the phase, once
	// the contract is in that phase and the given scenarios are agreed to hold.
	Mirror func(b *Board, c *Contract, phase Phase, holds []Scenario) (map[string][]byte, error)
	// Free, if set, reports whether a file that has no owner is lane spec's to write. With
	// anyLane, as for a list of tasks to tick, it is every lane's.
	Free func(cfg *config.Config, file string) (free, anyLane bool)
	// Gone, if set, reports whether it is right that a done contract's documents are not there.
	Gone func(b *Board, c *Contract) bool
}

// The names of the kinds.
const (
	FeatureKind = "feature"
	SpecKind    = "spec"
	DesignKind  = "design"
	ChangeKind  = "change"
)

// Kinds is the table of kinds. The first that owns a file has it.
func Kinds() []*Kind {
	return []*Kind{
		changeKind(),
		featureKind(),
		specKind(),
		designKind(),
	}
}

// IsDesign reports whether the contract is a design, which has decisions in place of scenarios.
func (c *Contract) IsDesign() bool { return c.Kind.Name == DesignKind }

// A Role is the part that a file plays.
type Role int

// The roles.
const (
	Source   Role = iota
	Document      // of a contract
	Test          // a test, a step definition, or their data
	Prose         // any other text for people
	Paper         // records and settings: pawl's own, and those in hidden folders
)

// RoleOf tells a file's role from its path.
func (b *Book) RoleOf(file string) Role {
	paths := &b.Config.Paths
	folders := strings.Split(path.Dir(file), "/")
	switch kind, _ := b.Owner(file); {
	case kind != nil:
		return Document
	case strings.HasPrefix(file, ".pawl/"), file == config.File, b.isLog(file):
		return Paper
	case strings.HasSuffix(file, "_test.go"), slices.Contains(folders, "testdata"), paths.AcceptanceTests.Match(file), paths.UnitTests.Match(file):
		return Test
	case strings.HasPrefix(file, ".") && strings.Contains(file, "/"):
		return Paper
	case slices.Contains([]string{".md", ".rst", ".adoc"}, strings.ToLower(path.Ext(file))):
		return Prose
	case paths.Features.Match(file) && !paths.Src.Match(file) && path.Ext(file) != ".go":
		return Test
	}
	return Source
}

// Owner returns the kind and path of the contract of which a file is a document, or nil.
func (b *Book) Owner(file string) (*Kind, string) {
	for _, kind := range b.kinds {
		if owner := kind.Owner(b.Config, file); owner != "" {
			return kind, owner
		}
	}
	return nil, ""
}

// Roots returns the folders under which contracts and their records lie.
func (b *Book) Roots() []string {
	var roots []string
	for _, kind := range b.kinds {
		roots = append(roots, kind.Roots(b.Config)...)
	}
	if slices.Contains(roots, ".") {
		return []string{"."}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// rootsOf returns the folders that hold all that the globs match.
func rootsOf(globs config.Globs, fallback string) []string {
	if len(globs) == 0 {
		return []string{fallback}
	}
	var roots []string
	for _, glob := range globs {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "...")
		if base, _ := doublestar.SplitPattern(glob); strings.ContainsAny(glob, "*?[{") || path.Ext(glob) != "" {
			glob = base
		}
		if glob = path.Clean(glob); !strings.HasPrefix(glob, "..") && !path.IsAbs(glob) {
			roots = append(roots, glob)
		}
	}
	return roots
}

// Folder returns where a new contract of the kind goes.
func (b *Book) Folder(kind string) string {
	for _, root := range b.kind(kind).Roots(b.Config) {
		if root != "." {
			return root
		}
	}
	return kind + "s"
}

func (b *Book) kind(name string) *Kind {
	if i := slices.IndexFunc(b.kinds, func(k *Kind) bool { return k.Name == name }); i >= 0 {
		return b.kinds[i]
	}
	return nil
}

func under(globs config.Globs, fallback, file string) bool {
	return globs.Match(file) || len(globs) == 0 && strings.HasPrefix(file, fallback+"/")
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}
