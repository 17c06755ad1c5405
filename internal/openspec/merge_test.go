package openspec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/pawlspec/pawl/internal/seeded"
	"github.com/pawlspec/pawl/story/capability"
)

// A writer makes up Markdown in which no two lines of prose are the same.
type writer struct {
	*rapid.T
	n int
}

func (w *writer) word() string {
	w.n++
	return fmt.Sprintf("%s%d.", rapid.SampledFrom([]string{"w", "需求", "é"}).Draw(w.T, "script"), w.n)
}

func (w *writer) chance(label string) bool { return rapid.Bool().Draw(w.T, label) }

// aside returns text that a person adds around the structure.
func (w *writer) aside() string {
	shape := rapid.SampledFrom([]string{"", "", "\n\n", "\n> %s  \n", "\n<!-- %s -->\n", "\n~~~\n## Requirements\n### Requirement: %s\n~~~\n", "\n---\n"}).Draw(w.T, "aside")
	return strings.ReplaceAll(shape, "%s", w.word())
}

func (w *writer) requirement(name string, scenarios []string) string {
	text := fmt.Sprintf("### Requirement: %s\nIt SHALL %s\n%s", name, w.word(), w.aside())
	for _, s := range scenarios {
		text += fmt.Sprintf("#### Scenario: %s\n- **WHEN** %s\n- **THEN** %s\n", s, w.word(), w.word())
	}
	return text
}

// A story is a spec and a delta, with what their merge must show.
type story struct {
	spec, delta string
	kept        []string // runs of the spec that stay byte for byte, in order
	brought     []string // blocks of the delta
	scenarios   []string // all that the spec has afterwards
	drops       bool     // the delta leaves out a scenario without saying so
}

func makeStory(w *writer) story {
	var s story
	var modified, removed, renamed, disowned string
	keep := func(text string) { s.spec, s.kept = s.spec+text, append(s.kept, strings.TrimRight(text, "\n")) }
	keep("# Cap\n" + w.aside() + "## Purpose\n" + w.word() + "\n" + w.aside() + "## Requirements\n" + w.aside())
	for range rapid.IntRange(1, 5).Draw(w.T, "requirements") {
		name, scenarios := w.word(), []string{w.word(), w.word()}
		text := w.requirement(name, scenarios)
		switch rapid.SampledFrom([]string{"keep", "modify", "remove", "rename"}).Draw(w.T, "operation") {
		case "keep":
			keep(text + w.aside())
		case "remove":
			s.spec, removed, scenarios = s.spec+text+w.aside(), removed+"### Requirement: "+name+"\n", nil
		case "rename":
			heading, body, _ := strings.Cut(text, "\n")
			s.spec, renamed = s.spec+heading+"\n", renamed+fmt.Sprintf("- FROM: `%s`\n- TO: `### Requirement: %s`\n", heading, w.word())
			keep(body + w.aside())
		case "modify":
			s.spec += text
			if w.chance("a note") { // one after the last step outlives the block
				keep("\n" + w.word() + "\n" + w.aside())
			}
			switch rapid.IntRange(0, 7).Draw(w.T, "loss") {
			case 0:
				s.drops, scenarios = true, scenarios[1:]
			case 1, 2:
				disowned, scenarios = disowned+"- #### Scenario: "+scenarios[0]+"\n", scenarios[1:]
			}
			block := w.requirement(name, scenarios)
			modified, s.brought = modified+block, append(s.brought, block)
		}
		s.scenarios = append(s.scenarios, scenarios...)
	}
	if w.chance("a last section") {
		keep("## Notes\n" + w.word() + "\n" + w.aside())
	}
	s.scenarios = append(s.scenarios, w.word())
	added := w.requirement(w.word(), s.scenarios[len(s.scenarios)-1:])
	s.brought = append(s.brought, added)
	s.delta = strings.Join(rapid.Permutation([]string{"## ADDED Requirements\n" + added, "## MODIFIED Requirements\n" + modified,
		"## REMOVED Requirements\n" + removed, "## RENAMED Requirements\n" + renamed, "## REMOVED Scenarios\n" + disowned}).Draw(w.T, "sections"), "")
	return s
}

func TestArchivingLosesNoText(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		w := &writer{T: rt}
		s := makeStory(w)
		eol, bom := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, "line end"), rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(rt, "BOM")
		saved := func(text string) string { return strings.ReplaceAll(text, "\n", eol) }
		if w.chance("no last line end") {
			s.spec = strings.TrimRight(s.spec, "\n")
		}
		p := project(t, files{specPath: bom + saved(s.spec), deltaPath: s.delta, "changes/c/.notes": "hidden"})
		valid := !p.Issues(t.Context(), Item{ID: "c", Kind: ChangeKind}).Fail(false)
		a, err := p.Archive(t.Context(), "c", today, ArchiveOptions{})
		if err != nil || valid == s.drops || a.Issues.Fail(false) == valid || !valid && len(a.Edits()) > 0 {
			rt.Fatalf("drops=%v valid=%v, and archiving gives %v, %v", s.drops, valid, a.Issues, err)
		}
		if !valid {
			return
		}
		after := map[string][]byte{}
		for _, e := range a.Edits() {
			after[e.Path] = e.New
		}
		if string(after[a.To+"/specs/cap/spec.md"]) != s.delta || string(after[a.To+"/.notes"]) != "hidden" {
			rt.Fatalf("the change did not move whole: %q", after)
		}
		merged := string(after[p.Path(specPath)])
		rest := merged
		for _, text := range slices.Concat([]string{bom}, s.kept) {
			var found bool
			if _, rest, found = strings.Cut(rest, saved(text)); !found {
				rt.Fatalf("%q is lost or out of order in\n%s", text, merged)
			}
		}
		for _, text := range s.brought {
			if !strings.Contains(merged, saved(strings.TrimSpace(text))) {
				rt.Fatalf("%q did not arrive in\n%s", text, merged)
			}
		}
		next := Of(p.With(after))
		spec, _ := next.Spec("cap")
		var scenarios []string
		for _, e := range spec.Entries() {
			scenarios = append(scenarios, e.Name)
		}
		if issues := next.Issues(t.Context(), Item{ID: "cap", Kind: SpecKind}); issues.Fail(false) || !slices.Equal(scenarios, s.scenarios) {
			rt.Fatalf("got scenarios %q, want %q; issues %v in\n%s", scenarios, s.scenarios, issues, merged)
		}
	})
}

// Whatever the two texts, a merge that is allowed keeps a sound spec sound, and each scenario
// that the delta does not name.
func FuzzMerge(f *testing.F) {
	spec := head + requirement("A", "a") + requirement("B", "b") + "\n> note\n## More\n"
	f.Add(spec, "## MODIFIED Requirements\n"+requirement("A", "a", "c")+"## REMOVED Requirements\n- `### Requirement: B`\n")
	f.Add(spec, "## RENAMED Requirements\nFROM: ### Requirement: A\nTO: ### Requirement: C\n## ADDED Requirements\n"+requirement("A", "d")+"### Other\n```\nx\n```\n")
	empty := project(f, nil)
	f.Fuzz(func(t *testing.T, spec, delta string) {
		p := Of(empty.With(map[string][]byte{empty.Path(specPath): append([]byte{}, spec...), empty.Path(deltaPath): append([]byte{}, delta...)}))
		tried, item := p.try(t.Context(), "c"), Item{ID: "cap", Kind: SpecKind}
		if p.Issues(t.Context(), item).Fail(false) || tried.form.Fail(false) || tried.fit.Fail(false) {
			return
		}
		m := tried.merges[0]
		next := Of(empty.With(map[string][]byte{m.spec.Path: []byte(m.text)}))
		if issues := next.Issues(t.Context(), item); issues.Fail(false) {
			t.Fatalf("%v in\n%s", issues, m.text)
		}
		merged, _ := next.Spec("cap")
		for _, old := range m.spec.Entries() {
			if !strings.Contains(delta, old.Name) && !strings.Contains(delta, old.Requirement.Name) &&
				!slices.ContainsFunc(merged.Entries(), func(e capability.Entry) bool { return e.Name == old.Name && e.Content() == old.Content() }) {
				t.Fatalf("scenario %q is lost in\n%s", old.Name, m.text)
			}
		}
	})
}

func FuzzAChangeIsJudgedWhateverItsOtherFilesHold(f *testing.F) {
	f.Add("schema: mine\nrules: {specs: [a]}\n", "name: mine\nversion: 1\nartifacts:\n- {id: a, generates: a.md, requires: [a]}\n", "## 1. A\n- [x] 1.1 a\n- [] 1.1 b\n")
	empty := project(f, nil)
	f.Fuzz(func(t *testing.T, config, schema, tasks string) {
		p := Of(empty.With(map[string][]byte{
			empty.Path("config.yaml"): append([]byte{}, config...), empty.Path("changes/c/.openspec.yaml"): append([]byte{}, config...),
			empty.Path("schemas/mine/schema.yaml"): append([]byte{}, schema...),
			empty.Path("changes/c/tasks.md"):       append([]byte{}, tasks...), empty.Path("changes/c/proposal.md"): append([]byte{}, tasks...),
		}))
		if issues := p.Issues(t.Context(), Item{ID: "c", Kind: ChangeKind}); !issues.Fail(false) && !p.SkipsSpecs("c") && !strings.Contains(config, "mine") {
			t.Errorf("a change with no delta passes: %v", issues)
		}
	})
}
