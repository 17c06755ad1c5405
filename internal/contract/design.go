package contract

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/near"
	"github.com/pawlspec/pawl/internal/store"
)

// A Decision is one numbered statement of a design.
type Decision struct {
	Number    int
	At        string
	Verifiers []Verifier
}

// A Verifier is what would fail if a decision were not kept.
type Verifier struct {
	// Kind is one of VerifierKinds.
	Kind string
	Name string
}

func (v Verifier) String() string { return v.Kind + " " + v.Name }

// VerifierKinds are the things that a decision may name.
func VerifierKinds() []string { return []string{"feature", "test", "layer", "lint", "contract"} }

func designKind() *Kind {
	return &Kind{
		Name: DesignKind, Slug: func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) },
		Owner: func(cfg *config.Config, file string) string {
			if hasSuffixFold(file, ".md") && under(cfg.Paths.Designs, "designs", file) {
				return file
			}
			return ""
		},
		Roots:      func(cfg *config.Config) []string { return rootsOf(cfg.Paths.Designs, "designs") },
		Unrecorded: unrecordedDesign, Read: readDesign,
	}
}

var (
	designTitle = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^#\s+design\s*:`) })
	verifiedBy  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\**verified\s+by\**\s*:\**`) })
)

// unrecordedDesign leaves alone the other Markdown that a project keeps in the same folder.
func unrecordedDesign(b *Board, c *Contract) (Phase, error) {
	data, err := b.Read(c.Path)
	text := store.Lines(data)
	adopted := b.Config.Workflow.Approvals || len(b.Config.Paths.Designs) > 0
	if verifiedBy().MatchString(text) && (adopted || designTitle().MatchString(text)) || adopted && designTitle().MatchString(text) {
		return Draft, err
	}
	return "", err
}

func readDesign(b *Board, c *Contract) error {
	c.Files = []string{c.Path}
	doc, err := b.parseMarkdown(c)
	if doc == nil {
		return err
	}
	c.section(doc, "Context", false)
	decisions := c.section(doc, "Decisions", true)
	if len(decisions) == 0 && len(itemsUnder(doc, "Decisions")) > 0 {
		c.fault("empty", c.Path, "number them 1., 2., 3.", "the decisions have no numbers")
	}
	how := "add a line `Verified by: KIND NAME`, where KIND is " + strings.Join(VerifierKinds(), ", ")
	for _, it := range decisions {
		d := Decision{Number: it.number, At: event.At(c.Path, it.line)}
		for _, written := range verifiersIn(it.lines) {
			kind, name, _ := strings.Cut(written, " ")
			kind, name = strings.ToLower(strings.TrimSuffix(kind, ":")), strings.Trim(name, "` ")
			switch {
			case !slices.Contains(VerifierKinds(), kind):
				c.fault("verifier", d.At, near.Hint(kind, VerifierKinds()), "decision %d is verified by %q, and %q is not a kind of verifier", d.Number, written, kind)
			case strings.HasPrefix(name, placeholder):
				c.fault("placeholder", d.At, how, "decision %d still has the template's TODO for what verifies it", d.Number)
			case name == "":
				c.fault("verifier", d.At, how, "decision %d does not say which %s verifies it", d.Number, kind)
			default:
				d.Verifiers = append(d.Verifiers, Verifier{kind, name})
			}
		}
		if len(verifiersIn(it.lines)) == 0 {
			c.fault("unverified", d.At, how, "decision %d names nothing that verifies it", d.Number)
		}
		c.Decisions = append(c.Decisions, d)
	}
	if c.Phase == Draft {
		b.budget(c, len(decisions), "decisions")
	}
	for i := range c.Faults {
		c.Faults[i].Check = "designs"
	}
	return nil
}

// verifiersIn returns what follows each "Verified by:", split at semicolons.
func verifiersIn(lines []string) []string {
	var found []string
	for _, line := range lines {
		for _, list := range verifiedBy().Split(line, -1)[1:] {
			for written := range strings.SplitSeq(list, ";") {
				if written = strings.TrimRight(strings.TrimSpace(written), "."); written != "" {
					found = append(found, written)
				}
			}
		}
	}
	return found
}
