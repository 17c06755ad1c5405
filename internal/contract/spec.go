package contract

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/story/feature"
)

// A prose spec is specs/<slug>/spec.md. Lane test writes its features.

const specTag = "@spec:"

func specKind() *Kind {
	return &Kind{
		Name: SpecKind, Owner: specOwner, Slug: func(file string) string { return path.Base(path.Dir(file)) },
		Roots:      func(cfg *config.Config) []string { return rootsOf(cfg.Paths.Specs, "specs") },
		Unrecorded: unrecordedSpec, Read: readSpec, Mirror: mirrorSpec,
		Free: func(cfg *config.Config, file string) (bool, bool) {
			free := hasSuffixFold(file, ".md") && under(cfg.Paths.Specs, "specs", file)
			return free, free && strings.EqualFold(path.Base(file), "tasks.md")
		},
	}
}

func specOwner(cfg *config.Config, file string) string {
	if hasSuffixFold(file, "/spec.md") && under(cfg.Paths.Specs, "specs", file) && !strings.Contains("/"+file, "/openspec/") {
		return file
	}
	return ""
}

// belongs reports whether a feature is one of a spec's: it lies in the spec's
// folder, is named after it, or is tagged @spec:<slug>.
func belongs(spec, file string, data []byte) bool {
	slug := path.Base(path.Dir(spec))
	return strings.HasPrefix(file, path.Dir(spec)+"/") || featureSlug(file) == slug || hasTagLine(data, specTag+slug)
}

// specOf returns the approved, unfinished spec to which a feature belongs, or "".
func (b *Book) specOf(file string, data []byte) string {
	for _, s := range b.Standings {
		if s.Kind == SpecKind && s.Phase != Done && featureOwner(b.Config, file) != "" && belongs(s.Path, file, data) {
			return s.Path
		}
	}
	return ""
}

func unrecordedSpec(b *Board, c *Contract) (Phase, error) {
	data, err := b.Read(c.Path)
	if data == nil || err != nil {
		return "", err
	}
	if hasTagLine(data, feature.Draft) || hasTagLine(data, feature.WIP) {
		return Draft, nil
	}
	f, _ := b.file(c.Path)
	wasDraft := hasTagLine(f.Before(), feature.Draft) || hasTagLine(f.Before(), feature.WIP)
	c.Unapproved = c.Changed && b.Config.Workflow.Approvals && !b.FinishedHere(c) && (wasDraft || f.Before() == nil && !b.adopted(c.Path)) && !b.consented(c.Record, c.Path, data)
	if c.Unapproved {
		return Draft, nil
	}
	return Done, nil
}

func readSpec(b *Board, c *Contract) error {
	c.Files = []string{c.Path}
	doc, err := b.parseMarkdown(c)
	if doc == nil {
		return err
	}
	c.section(doc, "Scope", true)
	criteria := c.section(doc, "Acceptance criteria", true)
	c.section(doc, "Edge cases", false)
	c.section(doc, "Decisions", false)
	if len(criteria) == 0 && len(itemsUnder(doc, "Acceptance criteria")) > 0 {
		c.fault("empty", c.Path, "number them 1., 2., 3., so that scenarios can claim them", "the acceptance criteria have no numbers")
	}
	if c.Phase == Draft {
		b.budget(c, len(criteria), "criteria")
	} else {
		c.Faults = nil // a person has approved it as it is
	}
	files, err := b.readSpecFeatures(c)
	if c.Phase.InFlight() && err == nil {
		b.vet(c, files)
		c.vetClaims(criteria)
	}
	return err
}

func (b *Board) readSpecFeatures(c *Contract) ([]*feature.File, error) {
	var files []*feature.File
	var all []Scenario
	for _, file := range b.featuresOf(c.Path) {
		f, err := b.parseFeature(c, file)
		if err != nil {
			return nil, err
		}
		if c.Later = append(c.Later, file); f != nil {
			files = append(files, f)
		}
	}
	feature.Distinguish(files)
	for _, f := range files {
		all = append(all, scenariosOf(f)...)
	}
	anyTagged := slices.ContainsFunc(all, Scenario.Unfinished)
	for _, s := range all {
		s.Claims = append(s.Claims, c.Kind.Slug(c.Path)+"/"+s.Title)
		_, recorded := c.Record.Scenarios[s.Key]
		if f, changed := b.file(s.File); s.Unfinished() || recorded || !anyTagged && len(c.Record.Scenarios) == 0 || changed && f.Before() == nil && !anyTagged {
			c.Scenarios = append(c.Scenarios, s)
		} else {
			c.Others = append(c.Others, s)
		}
	}
	for _, file := range c.Later {
		c.Replaces = append(c.Replaces, b.replaced(c, file)...)
	}
	return files, nil
}

// criterionIn reads a tag such as @AC-2, @ac2 or @2.
func criterionIn(tag string) (int, bool) {
	number, err := strconv.ParseUint(strings.TrimLeft(strings.TrimPrefix(strings.ToLower(tag[1:]), "ac"), "-:_"), 10, 31)
	return int(number), err == nil
}

func (c *Contract) vetClaims(criteria []item) {
	claimed := map[int]bool{}
	for _, s := range slices.Concat(c.Scenarios, c.Others) {
		for _, tag := range s.Tags {
			n, ok := criterionIn(tag)
			if ok && !claimed[n] && !slices.ContainsFunc(criteria, func(it item) bool { return it.number == n }) {
				c.fault("criterion", s.At(), "tag it with the number of the criterion that it shows", "%s claims a criterion that %s does not have", tag, c.Path)
			}
			claimed[n] = claimed[n] || ok
		}
	}
	for _, it := range criteria {
		if !claimed[it.number] {
			slug := c.Kind.Slug(c.Path)
			c.fault("criterion", event.At(c.Path, it.line),
				"write a scenario tagged @AC-"+strconv.Itoa(it.number)+" in a feature tagged @wip "+specTag+slug+"; if it cannot be asserted, run: "+escalate(c.Name),
				"no scenario claims criterion %d", it.number)
		}
	}
}

func mirrorSpec(b *Board, c *Contract, phase Phase, holds []Scenario) (map[string][]byte, error) {
	contents, err := mirrorFeatures(b, c, phase, holds)
	if phase == Draft || phase == Specified && c.Phase == Draft {
		// The features are lane test's, so they are never drafts; and which of them a new round changes is not known yet.
		contents = map[string][]byte{}
	}
	data, readErr := b.Read(c.Path)
	if err != nil || readErr != nil || data == nil {
		return contents, errors.Join(err, readErr)
	}
	t := newText(c.Path, data)
	if hasTagLine(data, feature.Draft) || hasTagLine(data, feature.WIP) {
		t.mirror(phase)
	} else if !strings.HasPrefix(t.lines[0], "---") {
		t.tag(1, phaseTags(phase)...)
	}
	contents[c.Path] = t.bytes()
	return contents, nil
}
