package contract

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/internal/config"
	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
	"github.com/pawlspec/pawl/story/feature"
)

func featureKind() *Kind {
	return &Kind{
		Name: FeatureKind, Owner: featureOwner, Slug: featureSlug,
		Roots:      func(cfg *config.Config) []string { return rootsOf(cfg.Paths.Features, ".") },
		Unrecorded: unrecordedFeature, Read: readFeature, Mirror: mirrorFeatures,
	}
}

func featureOwner(cfg *config.Config, file string) string {
	if !hasSuffixFold(file, ".feature") && !hasSuffixFold(file, ".feature.md") {
		return ""
	}
	foreign := func(folder string) bool {
		return folder == "testdata" || folder == "vendor" || folder == "node_modules" || folder != "." && folder[0] == '.'
	}
	if globs := cfg.Paths.Features; globs.Match(file) || under(cfg.Paths.Specs, "specs", file) ||
		len(globs) == 0 && !slices.ContainsFunc(strings.Split(path.Dir(file), "/"), foreign) {
		return file
	}
	return ""
}

func featureSlug(file string) string {
	name := path.Base(file)
	return name[:max(strings.LastIndex(strings.ToLower(name), ".feature"), 0)]
}

func scenariosOf(f *feature.File) []Scenario {
	all := make([]Scenario, len(f.Scenarios))
	for i, s := range f.Scenarios {
		all[i] = Scenario{
			Key: s.Name, Title: s.Title, File: f.Path, Line: s.Line, Heading: s.Heading, Tags: s.Tags, Steps: s.Steps,
			Claims: []string{featureSlug(f.Path) + "/" + s.Title, f.Title + "/" + s.Title},
		}
		if _, row, ok := strings.Cut(s.Name, s.Title+": "); ok && s.Line != s.Heading {
			all[i].Title += ": " + row
		}
	}
	return all
}

// scenariosIn returns what it can read of a file's scenarios.
func scenariosIn(file string, data []byte) []Scenario {
	f, err := feature.Parse(file, data)
	if err != nil {
		return nil
	}
	return scenariosOf(f)
}

func unrecordedFeature(b *Board, c *Contract) (Phase, error) {
	data, err := b.Read(c.Path)
	if data == nil || err != nil {
		return "", err
	}
	if hasTagLine(data, feature.Draft) || hasTagLine(data, feature.WIP) {
		return Draft, nil
	}
	if c.Unapproved = c.Changed && len(b.skippedApproval(c, data)) > 0; c.Unapproved {
		return Draft, nil
	}
	if c.Changed && b.Config.Workflow.Approvals {
		if _, err := feature.Parse(c.Path, data); err != nil {
			return Draft, nil //nolint:nilerr // reading it will say what is wrong
		}
	}
	return Done, nil
}

// skippedApproval returns the keys of the scenarios of a changed feature that have come to
// look done with no approval: those that were tagged at the base, or all of a new file.
func (b *Board) skippedApproval(c *Contract, data []byte) []string {
	f, changed := b.file(c.Path)
	if !changed || !b.Config.Workflow.Approvals || b.FinishedHere(c) || b.consented(c.Record, c.Path, data) {
		return nil
	}
	var keys []string
	tagged, known := map[string]bool{}, map[string]bool{}
	for _, s := range scenariosIn(c.Path, f.Before()) {
		tagged[s.Key], tagged[s.Digest()] = s.Unfinished(), tagged[s.Digest()] || s.Unfinished()
		known[s.Digest()] = known[s.Digest()] || !s.Unfinished()
	}
	wasDraft := f.Before() != nil && !slices.Contains(slices.Collect(maps.Values(known)), true) && mentionsPhase(f.Before())
	isNew := f.Before() == nil && !b.adopted(c.Path)
	for _, s := range scenariosIn(c.Path, data) {
		if !known[s.Digest()] && (tagged[s.Key] || tagged[s.Digest()] || wasDraft || isNew && !b.doneAtBase()[s.Digest()]) {
			keys = append(keys, s.Key)
		}
	}
	return keys
}

func readFeature(b *Board, c *Contract) error {
	c.Files = []string{c.Path}
	f, err := b.parseFeature(c, c.Path)
	if f == nil {
		return err
	}
	c.Title, c.Sections = f.Title, decisionsIn(f.Source.Data)
	var skipped []string
	if c.Phase == Draft {
		skipped = b.skippedApproval(c, []byte(f.Source.Data))
	}
	for _, s := range scenariosOf(f) {
		_, recorded := c.Record.Scenarios[s.Key]
		if s.Unfinished() || slices.Contains(skipped, s.Key) || recorded && (c.Phase != Draft || c.Record.Phase == Draft) {
			c.Scenarios = append(c.Scenarios, s)
		} else {
			c.Others = append(c.Others, s)
		}
	}
	if len(c.Scenarios) == 0 && c.Phase != Done && c.Record.Phase == Draft {
		c.Scenarios, c.Others = c.Others, nil
	}
	c.Replaces = b.replaced(c, c.Path)
	if c.Phase == Draft {
		b.vet(c, []*feature.File{f})
	}
	return nil
}

// parseFeature returns nil, and notes the fault, if the file is missing or malformed.
func (b *Board) parseFeature(c *Contract, file string) (*feature.File, error) {
	data, err := b.Read(file)
	if data == nil || err != nil {
		return nil, err
	}
	f, err := feature.Parse(file, data)
	if fault, ok := errors.AsType[*feature.Error](err); ok {
		c.fault("syntax", event.At(file, fault.Line), "correct it", "%s", fault.Cause)
		return nil, nil
	}
	return f, err
}

// replaced returns the titles of a file's finished scenarios that are gone since the base, or edited without a tag.
func (b *Board) replaced(c *Contract, file string) []string {
	f, changed := b.file(file)
	if !changed {
		return nil
	}
	present := map[string]bool{}
	for _, s := range slices.Concat(c.Scenarios, c.Others) {
		present[s.Digest()] = true
	}
	var titles []string
	for _, s := range scenariosIn(file, f.Before()) {
		same := func(other Scenario) bool { return other.Key == s.Key }
		switch {
		case s.Unfinished() || present[s.Digest()]:
		case slices.ContainsFunc(c.Scenarios, same):
			titles = append(titles, s.Title+" (rewritten above)")
		case slices.ContainsFunc(c.Others, same):
			titles = append(titles, s.Title+" (edited, and not tagged)")
		default:
			titles = append(titles, s.Title+" (removed)")
		}
	}
	return titles
}

// decisionsIn reads the comment that starts with "# Decisions:".
func decisionsIn(source string) []Section {
	var items []string
	inside := false
	for line := range strings.Lines(store.Lines([]byte(source))) {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		comment = strings.TrimSpace(comment)
		if head, rest, _ := strings.Cut(comment, ":"); isComment && strings.EqualFold(head, "decisions") {
			inside, comment = true, strings.TrimSpace(rest)
		}
		item, bullet := strings.CutPrefix(comment, "- ")
		switch inside = inside && isComment; {
		case !inside || comment == "" || comment == "-":
		case bullet || len(items) == 0 || !strings.Contains(line, "#  "):
			items = append(items, item)
		default:
			items[len(items)-1] += " " + item
		}
	}
	if items == nil {
		return nil
	}
	return []Section{{"Decisions", items}}
}

// mirrorFeatures retags the files of a contract's scenarios.
func mirrorFeatures(b *Board, c *Contract, phase Phase, holds []Scenario) (map[string][]byte, error) {
	contents := map[string][]byte{}
	for _, file := range slices.Concat(c.Files, c.Later) {
		data, err := b.Read(file)
		if err != nil {
			return nil, err
		}
		f, err := feature.Parse(file, data)
		if data == nil || err != nil || featureOwner(b.Config, file) == "" {
			continue
		}
		t, add := newText(file, data), map[int][]string{}
		own := slices.DeleteFunc(slices.Clone(c.Scenarios), func(s Scenario) bool { return s.File != file })
		for _, s := range own {
			if !s.Unfinished() && len(own) == len(f.Scenarios) && !slices.ContainsFunc(own, Scenario.Unfinished) {
				add[f.Line] = phaseTags(phase)
			} else if !s.Unfinished() {
				add[s.Heading] = phaseTags(phase)
			}
		}
		for _, s := range holds {
			// The rows of an outline share its tags.
			fails := func(row Scenario) bool {
				return row.Heading == s.Heading && !slices.ContainsFunc(holds, func(h Scenario) bool { return h.Key == row.Key })
			}
			if s.File == file && !slices.Contains(s.Tags, Holds) && !slices.Contains(add[s.Heading], Holds) && !slices.ContainsFunc(own, fails) {
				add[s.Heading] = append(add[s.Heading], Holds)
			}
		}
		t.mirror(phase)
		for line := len(t.lines); line > 0; line-- {
			t.tag(line, add[line]...)
		}
		contents[file] = t.bytes()
	}
	return contents, nil
}
