package openspec

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pawlspec/pawl/story/capability"
)

// A trial is a change tried against the main specs. Validating and archiving
// both read it, which is why whatever validates also archives.
type trial struct {
	// form holds the faults of the writing, and fit those that keep it from being merged.
	form, fit Issues
	merges    []*merge
}

func (p *Project) try(ctx context.Context, change string) trial {
	var t trial
	metaPath := p.Path("changes", change, metadataFile)
	meta, err := p.metadata(change)
	t.fit.unreadable(metaPath, err)
	size := 0
	for _, name := range p.Capabilities(change) {
		delta, err := p.Delta(change, name)
		if t.fit.unreadable(p.SpecPath(change, name), err) {
			continue
		}
		size += delta.Size()
		checkDelta(t.form.in(delta.Path), delta)
		var faults Issues
		checkOperations(faults.in(delta.Path), delta)
		if spec, err := p.Spec(name); !faults.unreadable(p.SpecPath("", name), err) && !faults.Fail(false) {
			m := p.merge(&faults, change, meta, spec, delta)
			p.checkOvertaken(ctx, faults.in(delta.Path), change, meta, m)
			t.merges = append(t.merges, m)
		}
		t.fit = append(t.fit, faults...)
	}
	p.checkLayout(&t.fit, change)
	files := p.Files(p.SpecsDir(change))
	switch {
	case meta.SkipSpecs && len(files) > 0:
		t.fit.in(files[0]).add(Error, 1, "skip-specs", "remove that key, or the files under specs/", "%s sets skip_specs, yet the change has files under specs/", metadataFile)
	case meta.SkipSpecs:
		t.form.in(metaPath).add(Info, 1, "skip-specs", "", "skip_specs is set, so the change needs no delta")
	case size == 0 && !t.fit.Fail(false):
		t.form.in(p.anchor(change)).add(Error, 1, noDeltas,
			`write specs/CAPABILITY/spec.md with "## ADDED Requirements"; if no behaviour changes, set "skip_specs: true" in `+metadataFile, "change %q has no delta", change)
	}
	p.checkTasks(&t.form, change)
	return t
}

const noDeltas = "no-deltas"

// anchor returns the file that stands for a change as a whole.
func (p *Project) anchor(change string) string {
	home := p.Path("changes", change)
	if files := p.Files(home); len(files) > 0 && !p.Has(home+"/proposal.md") {
		return files[0]
	} else if data, _ := p.Read(home + "/" + metadataFile); len(files) == 0 && data != nil {
		return home + "/" + metadataFile
	}
	return home + "/proposal.md"
}

// checkLayout finds deltas in places where no merge would look.
func (p *Project) checkLayout(out *Issues, change string) {
	home, specs := p.Path("changes", change), p.SpecsDir(change)
	for _, file := range p.Files(home) {
		rest, inSpecs := strings.CutPrefix(file, specs+"/")
		switch {
		case !inSpecs && path.Base(file) == "proposal.md" && path.Dir(file) != home && !p.Has(home+"/proposal.md") && len(p.Files(specs)) == 0:
			out.in(file).add(Error, 1, "nested-change", "move it directly under "+p.Path("changes"), "this change lies within the folder %q, which is read as one change", change)
		case !inSpecs || strings.HasSuffix(rest, "/spec.md") || !strings.EqualFold(path.Ext(rest), ".md"):
		case rest == "spec.md":
			out.in(file).add(Error, 1, "misplaced-delta", "move it to "+specs+"/CAPABILITY/spec.md", "this delta names no capability, so it would not be merged")
		default:
			doc, err := p.Doc(file)
			if out.unreadable(file, err) {
				continue
			}
			name := path.Dir(rest)
			if name == "." {
				name = strings.TrimSuffix(rest, path.Ext(rest))
			}
			if sections := capability.NewDelta(name, doc).Sections; len(sections) > 0 {
				out.in(file).add(Error, sections[0].Line(), "misplaced-delta", "move it to "+p.SpecPath(change, name), "only a file named spec.md is merged")
			}
		}
	}
}

// checkDelta judges the writing of a delta.
func checkDelta(out fileIssues, d *capability.Delta) {
	for _, n := range d.Outside {
		out.add(Warning, n.Line, "outside-delta", `move it under "## ADDED Requirements" or "## MODIFIED Requirements"`, "requirement %q is under no section of a delta, so it would not be merged", n.Name)
	}
	for _, h := range d.Dividers {
		out.add(Info, h.Line(), "stray-heading", `if it is a requirement, write "### Requirement: NAME"`, "%q is not a requirement, and will not be merged", h.Title)
	}
	var requirements []capability.Requirement
	for _, block := range slices.Concat(d.Added, d.Modified) {
		r := block.Requirement
		r.Scenarios = slices.DeleteFunc(slices.Clone(r.Scenarios), func(s capability.Scenario) bool { return s.Level != 4 })
		checkRequirement(out, d.Doc, r)
		requirements = append(requirements, r)
	}
	checkNamesakes(out, requirements)
}

// checkOperations finds what keeps a delta from being merged into any spec.
func checkOperations(out fileIssues, d *capability.Delta) {
	checkFence(out, Error, d.Doc)
	for _, n := range d.Unpaired {
		out.add(Error, n.Line, "unpaired-rename", "follow each FROM: line with its TO: line", "the rename of %q lacks its other half", n.Name)
	}
	if len(d.Sections) == 0 {
		out.add(Error, 1, "empty-delta", `put requirements under "## ADDED Requirements", or MODIFIED, REMOVED or RENAMED; keep other notes outside specs/`, "the file has no section of a delta")
	} else if d.Size() == 0 {
		out.add(Error, d.Sections[0].Line(), "empty-delta", `add a "### Requirement: NAME"`, "no section of this delta names a requirement")
	}
	type use struct{ operation, name string }
	lines := map[use]int{}
	// note records that an operation names a requirement, unless one of its rivals has.
	note := func(operation, name string, line int, rivals ...string) {
		for _, rival := range append(rivals, operation) {
			if first := lines[use{rival, name}]; first != 0 {
				remedy := "keep one of the two"
				if rival == "RENAMED FROM" && operation == "MODIFIED" {
					remedy = "modify it under its new name"
				}
				out.add(Error, line, "conflicting-operations", remedy, "requirement %q is under %s here, and under %s on line %d", name, operation, rival, first)
				return
			}
		}
		lines[use{operation, name}] = line
	}
	renamed := map[string]int{}
	for _, r := range d.Renamed {
		note("RENAMED FROM", r.From.Name, r.From.Line)
		note("RENAMED TO", r.To.Name, r.To.Line)
		renamed[capability.Fold(r.From.Name)] = r.From.Line
	}
	for _, b := range d.Added {
		note("ADDED", b.Name, b.Line(), "RENAMED TO")
	}
	for _, b := range d.Modified {
		note("MODIFIED", b.Name, b.Line(), "ADDED", "RENAMED FROM")
	}
	for _, r := range d.Removed {
		if line := renamed[capability.Fold(r.Name)]; line != 0 {
			lines[use{"RENAMED FROM", r.Name}] = line
		}
		note("REMOVED", r.Name, r.Line(), "ADDED", "MODIFIED", "RENAMED FROM")
	}
}
